"""Whether the server is there, and who it is. It answers even without the database."""

import asyncio
import contextlib
from dataclasses import dataclass
from pathlib import Path

from starlette.requests import Request
from starlette.responses import JSONResponse, Response

from capabilities import __version__
from capabilities.agent.embedding_indexes import EmbeddingIndexes
from capabilities.agent.models.gateway import ModelGateway
from capabilities.basics import PUBLIC, Caller, Json
from capabilities.core import Core
from capabilities.errors import StoreUnavailable
from capabilities.store.disk_space import require_room
from capabilities.voice.transcriber import Transcriber
from mcp_server.auth.keys import Keys
from vault.tokens import proof_of

_DATABASE_TIMEOUT_SECONDS = 2


@dataclass(frozen=True)
class Health:
    operator_token: str
    core: Core
    keys: Keys
    indexes: EmbeddingIndexes
    models: ModelGateway
    transcriber: Transcriber
    home: Path

    async def readiness(self, request: Request) -> Response:
        """The middleware has seen that the database answers."""
        await require_room(self.core.database, self.home)
        return await self.report(request)

    async def report(self, request: Request) -> Response:
        # The command line asks for proof before it trusts this port with the operator's token.
        challenge = request.query_params.get("challenge")
        proof = {"proof": proof_of(self.operator_token, challenge)} if challenge else {}
        about = {"status": "ok", "service": "unbrowse", "version": __version__, "embedding": self.indexes.health()}
        return JSONResponse(about | proof | await self._blocks_for_a_key(request))

    async def _blocks_for_a_key(self, request: Request) -> Json:
        """There are none for a site's key or an OAuth token, or while the database cannot vouch for the key."""
        scheme, _, token = request.headers.get("authorization", "").partition(" ")
        if scheme.lower() == "bearer":
            with contextlib.suppress(StoreUnavailable, TimeoutError):
                async with asyncio.timeout(_DATABASE_TIMEOUT_SECONDS):
                    await self.core.node.catch_up()
                    bearer = await self.keys.bearer(token.strip())
                    if bearer and bearer.audience is None and not bearer.caller.site:
                        return await self._blocks(bearer.caller)
        return {}

    async def _blocks(self, caller: Caller) -> Json:
        return {
            "provider": self._provider(),
            "voice": self.transcriber.health(),
            "api_token": _api_token(caller),
            "embedding": await self.indexes.counts(caller.workspace_id),
            "graph": await self._tool_index(caller.workspace_id),
            "memory": await self.core.memories.status(caller.workspace_id),
            "skillforge": await self._own_tools(caller.workspace_id),
        }

    def _provider(self) -> Json:
        """Describe the agent's model as it is configured. The provider is not called."""
        choice, missing = self.models.default, self.models.missing_setting
        state = {"status": "not_configured", "hint": f"Set {missing}."} if missing else {"status": "configured"}
        if choice is None:
            return {**state, "name": None, "model": None, "local": None}
        is_local = self.models.providers[choice.provider].is_local
        return {**state, "name": choice.provider, "model": choice.model, "local": is_local}

    async def _tool_index(self, workspace_id: str) -> Json:
        """Count what discovery searches: the workspace's tools and the public ones."""
        by_site = await self.core.catalog.count_by("site", workspace_id, PUBLIC)
        return {"status": "ready" if by_site else "empty", "tools": sum(by_site.values()), "sites": len(by_site)}

    async def _own_tools(self, workspace_id: str) -> Json:
        counts = await self.core.catalog.count_by("lifecycle", workspace_id)
        return {"status": "ready" if counts else "empty", "tools": sum(counts.values()), "by_lifecycle": counts}


def _api_token(caller: Caller) -> Json:
    """A key lasts until it is revoked. Only the operator's token is new at each start."""
    return {
        "status": "valid",
        "id": caller.principal_id,
        "policy": caller.policy,
        "outlives_restart": not caller.is_owner,
    }
