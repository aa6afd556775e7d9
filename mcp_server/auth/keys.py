"""Workspaces and their keys. A key is shown once, and stored only as a digest."""

import hmac
import math
import re
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Annotated, Any

from pydantic import AfterValidator, Field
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
_LAST_USE_PRECISION_MS = 60_000


def _check_workspace_name(name: str) -> str:
    # Dots alone would be read as a step in the console's addresses.
    if not (re.fullmatch(r"[\w.-]{1,64}", name) and name not in (".", "..")):
        raise ValueError("use up to 64 letters, digits, dots, hyphens and underscores, with no spaces")
    return name


class NewKey(Arguments):
    name: str = Field(default="", max_length=100)
    workspace: Annotated[str, AfterValidator(_check_workspace_name)] = DEFAULT_WORKSPACE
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
    last_use = key.last_used_at.label("lastUsedAt")
    return select(*columns, *others, last_use).join_from(api_keys, workspaces).order_by(key.id)


class Keys:
    """The operator's token lasts as long as the process, and acts in the default workspace."""

    def __init__(self, node: ClusterNode, operator_token: str, default_workspace_id: str) -> None:
        self.tickets = Tickets(node.database)
        self.default_workspace_id = default_workspace_id
        self.on_revoked: list[Callable[[Caller], Awaitable[None]]] = []
        """Each is told of a key that this node has revoked."""
        self._node = node
        self._database = node.database
        self._operator_digest = digest(operator_token)
        self._operator = Bearer(Caller(default_workspace_id, OPERATOR))
        self._cache: dict[str, Bearer] = {}
        self._use_noted_at: dict[str, int] = {}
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
        if not ((bearer := cache.get(hashed)) and bearer.expires_at > now_ms()):
            return None
        self.note_use(bearer.caller)
        return bearer

    def note_use(self, caller: Caller) -> None:
        """Store when a key was last used. That is done once a minute at most, and no request waits for it."""
        key_id, now = caller.principal_id, now_ms()
        if caller.is_owner or now - self._use_noted_at.get(key_id, 0) < _LAST_USE_PRECISION_MS:
            return
        self._use_noted_at[key_id] = now
        change = update(api_keys).filter_by(id=key_id).values(last_used_at=now)
        self._database.queue(lambda connection: connection.execute(change), caller.workspace_id)

    async def _look_up(self, token: str) -> Bearer | None:
        if token.startswith(KEY_PREFIX):
            caller = await self._active(digest=digest(token))
            return Bearer(caller) if caller else None
        if (ticket := await self.tickets.find("access", token)) and (caller := await self._active(id=ticket.key_id)):
            return Bearer(caller, ticket.content["audience"], ticket.expires_at)
        return None

    async def holder_of(self, key: str) -> Caller | None:
        """Look up a key that a person has typed."""
        if caller := await self._active(digest=digest(key.strip())):
            self.note_use(caller)
        return caller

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
        """Revoke a key, and with it its links, its sessions in the console, and whatever waits under it."""
        revoked = await self._change(key_id, revoked_at=func.coalesce(api_keys.c.revoked_at, now_ms()))
        its_tickets = delete(tickets).where(tickets.c.key_id.in_([key.principal_id for key in revoked]))
        await self._database.write(lambda connection: connection.execute(its_tickets))
        for key in revoked:
            for listener in self.on_revoked:
                await listener(key)

    async def set_policy(self, key_id: str, policy: Policy) -> None:
        await self._change(key_id, policy=policy)

    async def _change(self, key_id: str, **columns: object) -> list[Caller]:
        """Change a key, and with it the OAuth clients that it has let in."""
        change = update(api_keys).where(or_(api_keys.c.id == key_id, api_keys.c.parent_id == key_id)).values(columns)
        returning = change.returning(api_keys.c.workspace_id, api_keys.c.id)
        if not (rows := await self._node.write(lambda connection: connection.execute(returning).all(), "keys")):
            raise Problem("not_found", "No key has that id. `unbrowse keys list` shows the ids.")
        await self._clear_cache()
        return [Caller(*row) for row in rows]

    async def _clear_cache(self, _: str = "") -> None:
        self._cache = {}
