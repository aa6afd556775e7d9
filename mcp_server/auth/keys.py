"""Workspaces and their keys. A key is shown once, and stored only as a digest."""

import hmac
import math
from dataclasses import dataclass
from typing import Any

from pydantic import Field
from sqlalchemy import Connection, Select, delete, func, insert, or_, select, update

from capabilities.basics import OPERATOR, PUBLIC, Arguments, Caller, Json, Policy, new_id, now_ms
from capabilities.cluster.node import ClusterNode
from capabilities.errors import Problem
from capabilities.store.tables import api_keys, tickets, workspaces
from capabilities.web.urls import Site
from mcp_server.auth.tickets import Tickets
from vault.tokens import KEY_PREFIX, digest, mint

DEFAULT_WORKSPACE = "default"
_MOST_CACHED = 10_000
# The last characters of a shorter key would give too much of it away.
_LONGEST_KEY_WITHOUT_HINT = 30


class NewKey(Arguments):
    name: str = Field(default="", max_length=100)
    workspace: str = Field(default=DEFAULT_WORKSPACE, pattern=r"^[\w.-]{1,64}$")
    policy: Policy = "ask"
    site: Site | None = None


@dataclass(frozen=True)
class Bearer:
    caller: Caller
    audience: str | None = None
    """For an OAuth token, the path of the MCP endpoint that it is for, or "" for any of them."""
    expires_at: float = math.inf


def _workspace_id(connection: Connection, name: str) -> str:
    workspace_id: str | None = connection.scalar(select(workspaces.c.id).filter_by(name=name))
    if workspace_id is None:
        workspace_id = new_id("ws")
        connection.execute(insert(workspaces).values(id=workspace_id, name=name, created_at=now_ms()))
    return workspace_id


def _select_keys() -> Select[Any]:
    key = api_keys.c
    columns = (key.id, key.name, workspaces.c.name.label("workspace"), key.hint, key.policy, key.site)
    others = (key.client_id.label("clientId"), key.created_at.label("createdAt"), key.revoked_at.label("revokedAt"))
    return select(*columns, *others).join_from(api_keys, workspaces).order_by(key.id)


class Keys:
    """The operator's token lasts as long as the process, and acts in the default workspace."""

    def __init__(self, node: ClusterNode, operator_token: str, default_workspace_id: str) -> None:
        self.tickets = Tickets(node.database)
        self.default_workspace_id = default_workspace_id
        self._node = node
        self._database = node.database
        self._operator_digest = digest(operator_token)
        self._operator = Bearer(Caller(default_workspace_id, OPERATOR))
        self._cache: dict[str, Bearer] = {}
        node.on("keys", self._clear_cache)

    @classmethod
    async def open(cls, node: ClusterNode, operator_token: str) -> "Keys":
        return cls(node, operator_token, await node.database.write(lambda db: _workspace_id(db, DEFAULT_WORKSPACE)))

    async def bearer(self, token: str) -> Bearer | None:
        """Look up the operator's token, a key, or an OAuth access token."""
        if len(self._cache) > _MOST_CACHED:
            self._cache = {}
        hashed, cache = digest(token), self._cache
        if hmac.compare_digest(hashed, self._operator_digest):
            return self._operator
        if hashed not in cache and (found := await self._look_up(token)):
            # A revocation during the read replaced the cache, so a stale row lands in the old one.
            cache[hashed] = found
        return bearer if (bearer := cache.get(hashed)) and bearer.expires_at > now_ms() else None

    async def _look_up(self, token: str) -> Bearer | None:
        if token.startswith(KEY_PREFIX):
            caller = await self._active(digest=digest(token))
            return Bearer(caller) if caller else None
        if (ticket := await self.tickets.find("access", token)) and (caller := await self._active(id=ticket.key_id)):
            return Bearer(caller, ticket.content["audience"], ticket.expires_at)
        return None

    async def holder_of(self, key: str) -> Caller | None:
        """Look up a key that a person has typed."""
        return await self._active(digest=digest(key.strip()))

    async def with_id(self, key_id: str | None) -> Caller | None:
        return await self._active(id=key_id)

    async def _active(self, **which: str | None) -> Caller | None:
        query = select(api_keys.c.workspace_id, api_keys.c.id, api_keys.c.policy, api_keys.c.site)
        row = await self._database.read(lambda db: db.execute(query.filter_by(revoked_at=None, **which)).first())
        return Caller(*row) if row else None

    async def create_the_first(self, key: str | None) -> str | None:
        async with self._node.lock("first key"):
            if await self._database.read(lambda connection: connection.scalar(select(func.count(api_keys.c.id)))):
                return None
            return str((await self.create(NewKey(name="first key"), key))["key"])

    async def create(self, wanted: NewKey, key: str | None = None) -> Json:
        secret = key or mint(KEY_PREFIX)
        hint = f"{KEY_PREFIX}…{secret[-4:] if len(secret) > _LONGEST_KEY_WITHOUT_HINT else ''}"
        return await self._insert(wanted, digest=digest(secret), hint=hint) | {"key": secret}

    async def admit_client(self, wanted: NewKey, client_id: str, parent_id: str | None) -> str:
        """Give an OAuth client a key whose secret nobody has, so that it is listed, limited and revoked like any."""
        made = await self._insert(
            wanted, digest=digest(mint("")), hint="OAuth", client_id=client_id, parent_id=parent_id
        )
        return str(made["id"])

    async def _insert(self, wanted: NewKey, **columns: str | None) -> Json:
        row = {"id": new_id("key"), "created_at": now_ms(), **wanted.model_dump(exclude={"workspace"}), **columns}

        def change(connection: Connection) -> Json:
            connection.execute(insert(api_keys).values(workspace_id=_workspace_id(connection, wanted.workspace), **row))
            return dict(connection.execute(_select_keys().where(api_keys.c.id == row["id"])).mappings().one())

        return await self._database.write(change)

    async def all(self) -> list[Json]:
        return await self._database.read(
            lambda connection: [dict(row) for row in connection.execute(_select_keys()).mappings()]
        )

    async def workspace_names(self) -> dict[str, str]:
        query = select(workspaces.c.id, workspaces.c.name).where(workspaces.c.id != PUBLIC).order_by(workspaces.c.id)
        return await self._database.read(lambda connection: {row.id: row.name for row in connection.execute(query)})

    async def revoke(self, key_id: str) -> None:
        await self._change(key_id, revoked_at=func.coalesce(api_keys.c.revoked_at, now_ms()))
        await self._database.write(lambda connection: connection.execute(delete(tickets).filter_by(key_id=key_id)))

    async def set_policy(self, key_id: str, policy: Policy) -> None:
        await self._change(key_id, policy=policy)

    async def _change(self, key_id: str, **columns: object) -> None:
        """Change a key, and with it the OAuth clients that it has let in."""
        change = update(api_keys).where(or_(api_keys.c.id == key_id, api_keys.c.parent_id == key_id)).values(columns)
        if not await self._node.write(lambda connection: connection.execute(change).rowcount, "keys"):
            raise Problem("not_found", "No key has that id. `unbrowse keys list` shows the ids.")
        await self._clear_cache()

    async def _clear_cache(self, _: str = "") -> None:
        self._cache = {}
