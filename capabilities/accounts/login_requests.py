"""An agent's request for a login, which a person answers on a one-time page. The agent never sees what is typed."""

import hmac
from dataclasses import asdict, dataclass, replace
from typing import Literal

from sqlalchemy import Connection, delete, func, insert, select, update

from capabilities.accounts.requests import NewLogin, WantedLogin
from capabilities.accounts.vault import Vault
from capabilities.basics import DAY_MS, Caller, new_id, now_ms
from capabilities.errors import Problem
from capabilities.store.database import Database
from capabilities.store.tables import tickets
from vault.login import Login
from vault.tokens import digest, mint

_KIND = "login_request"
_MOST_WAITING = 100
_PERSON = "person"
_GONE = "This link has been used, or has expired. Ask your agent for a new one."


@dataclass(frozen=True)
class LoginRequest:
    id: str
    workspace_id: str
    origin: str
    fields: list[str]
    reason: str
    link_digest: str
    created_at: int
    expires_at: int
    status: Literal["pending", "fulfilled", "declined", "expired"] = "pending"
    ref: str = ""

    @property
    def needed(self) -> list[str]:
        """Beside a password, an authenticator's key is optional: the account may have none."""
        return [name for name in self.fields if name != "totp" or "password" not in self.fields]


@dataclass(frozen=True)
class LoginRequests:
    """Each is kept as a ticket until a day after its link has expired, so that its outcome can still be asked for."""

    database: Database
    vault: Vault

    async def add(self, caller: Caller, wanted: WantedLogin, expires_at: int) -> tuple[LoginRequest, str]:
        """Return the request, and the token of its link."""
        request_id, workspace_id, now = new_id("cr"), caller.workspace_id, now_ms()
        token = mint(f"{request_id}.")
        fields: list[str] = list(dict.fromkeys(wanted.fields))
        request = LoginRequest(
            request_id, workspace_id, wanted.origin, fields, wanted.reason, digest(token), now, expires_at
        )
        waiting = select(func.count()).select_from(tickets).filter_by(kind=_KIND, used_at=None)
        waiting = waiting.where(
            tickets.c.expires_at > now + DAY_MS, tickets.c.content["workspace_id"].as_string() == workspace_id
        )

        def change(connection: Connection) -> None:
            connection.execute(delete(tickets).where(tickets.c.kind == _KIND, tickets.c.expires_at <= now))
            if (connection.scalar(waiting) or 0) >= _MOST_WAITING:
                raise Problem("rate_limited", f"{_MOST_WAITING} login requests are waiting. Use one of their links.")
            row = {"digest": _row_key(request_id), "kind": _KIND, "content": asdict(request)}
            key_id = None if caller.is_owner else caller.principal_id  # revoking the key deletes its tickets
            connection.execute(insert(tickets).values(expires_at=expires_at + DAY_MS, key_id=key_id, **row))

        await self.database.write(change)
        return request, token

    async def find(self, workspace_id: str, request_id: str) -> LoginRequest | None:
        request = await self._stored(request_id)
        return await self._as_it_stands(request) if request and request.workspace_id == workspace_id else None

    async def by_link(self, token: str) -> LoginRequest:
        """Get the request that a link is for, while it can be answered."""
        request = await self._stored(token.partition(".")[0])
        if not (request and hmac.compare_digest(request.link_digest, digest(token))):
            raise Problem("not_found", _GONE)
        if (await self._as_it_stands(request)).status != "pending":
            raise Problem("not_found", _GONE)
        return request

    async def fulfil(self, request: LoginRequest, given: NewLogin) -> None:
        as_login = Login("", request.workspace_id, (request.origin,), given.secrets)
        if lacking := [name for name in request.needed if not as_login.has(name)]:
            raise Problem("invalid_request", f"Give the {lacking[0].replace('totp', 'setup key')}.")
        await self._use_link(request)
        try:
            login, _ = await self.vault.save(Caller(request.workspace_id, _PERSON), given)
        except Problem:  # the person can correct it, and send the form again
            await self._change(request, used_at=None)
            raise
        await self._settle(replace(request, status="fulfilled", ref=login.ref))

    async def decline(self, request: LoginRequest) -> None:
        await self._use_link(request)
        await self._settle(replace(request, status="declined"))

    async def _as_it_stands(self, request: LoginRequest) -> LoginRequest:
        """The person may have saved the login in another way, such as `unbrowse login`."""
        if request.status != "pending":
            return request
        since, until = request.created_at, request.expires_at
        for login in await self.vault.logins.saved_between(request.workspace_id, request.origin, since, until):
            if all(map(login.has, request.needed)):
                return await self._settle(replace(request, status="fulfilled", ref=login.ref))
        return replace(request, status="expired") if until <= now_ms() else request

    async def _stored(self, request_id: str) -> LoginRequest | None:
        query = select(tickets.c.content).filter_by(digest=_row_key(request_id)).where(tickets.c.expires_at > now_ms())
        content = await self.database.read(lambda connection: connection.scalar(query))
        return LoginRequest(**content) if content else None

    async def _use_link(self, request: LoginRequest) -> None:
        mark = update(tickets).filter_by(digest=_row_key(request.id), used_at=None).values(used_at=now_ms())
        if not await self.database.write(lambda connection: connection.execute(mark).rowcount):
            raise Problem("not_found", _GONE)

    async def _settle(self, request: LoginRequest) -> LoginRequest:
        await self._change(request, content=asdict(request), used_at=now_ms())
        return request

    async def _change(self, request: LoginRequest, **columns: object) -> None:
        change = update(tickets).filter_by(digest=_row_key(request.id)).values(columns)
        await self.database.write(lambda connection: connection.execute(change))


def _row_key(request_id: str) -> str:
    return digest(f"{_KIND} {request_id!a}")
