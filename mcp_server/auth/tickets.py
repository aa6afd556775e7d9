"""Secrets that expire: links, console sessions, and OAuth's codes and tokens. Each is stored as a digest."""

from dataclasses import dataclass
from typing import Literal

from sqlalchemy import Connection, delete, insert, select, update

from capabilities.basics import Json, now_ms
from capabilities.store.database import Database
from capabilities.store.tables import tickets
from vault.tokens import digest, mint

TicketKind = Literal[
    "link", "session", "applicant", "client", "consent", "code", "access", "refresh", "pairing", "assertion", "form"
]
_HOUR, _DAY = 3600, 86_400
SECONDS: dict[TicketKind, int] = {
    "link": 300, "session": 7 * _DAY, "applicant": _DAY, "client": 365 * _DAY,
    "consent": 900, "code": 120, "access": _HOUR, "refresh": 90 * _DAY, "pairing": 600, "assertion": 2 * _HOUR,
    "form": 7 * _DAY,
}  # fmt: skip
_ANONYMOUS_KINDS: tuple[TicketKind, ...] = ("applicant", "consent", "pairing", "assertion")
_MOST_ANONYMOUS = 1000


@dataclass(frozen=True)
class Ticket:
    key_id: str | None
    content: Json
    expires_at: int
    used_at: int | None


def _digest(kind: TicketKind, token: str) -> str:
    return digest(f"{kind} {token.encode(errors='replace').decode()}")


def _add(connection: Connection, kind: TicketKind, token: str, content: Json, key_id: str | None) -> None:
    row = {"digest": _digest(kind, token), "kind": kind, "key_id": key_id, "content": content}
    of_its_kind, now = tickets.c.kind == kind, now_ms()
    connection.execute(delete(tickets).where(of_its_kind, tickets.c.expires_at <= now))
    connection.execute(insert(tickets).values(expires_at=now + SECONDS[kind] * 1000, **row))
    if kind in _ANONYMOUS_KINDS:  # strangers must not be able to fill the disk
        newest = select(tickets.c.digest).where(of_its_kind).order_by(tickets.c.expires_at.desc())
        connection.execute(delete(tickets).where(tickets.c.digest.in_(newest.offset(_MOST_ANONYMOUS))))


class Tickets:
    def __init__(self, database: Database) -> None:
        self._database = database

    async def issue(self, kind: TicketKind, content: Json, key_id: str | None = None, token: str = "") -> str:
        """Store a ticket and return its token. A token that is given stops standing for whatever it did."""
        token = token or mint(f"ub_{kind}_")

        def change(connection: Connection) -> None:
            connection.execute(delete(tickets).filter_by(digest=_digest(kind, token)))
            _add(connection, kind, token, content, key_id)

        await self._database.write(change)
        return token

    async def claim(self, kind: TicketKind, token: str) -> bool:
        """Remember a token that somebody else has made, and say whether it is new."""

        def change(connection: Connection) -> bool:
            if connection.scalar(select(tickets.c.kind).filter_by(digest=_digest(kind, token))):
                return False
            _add(connection, kind, token, {}, None)
            return True

        return await self._database.write(change)

    async def find(self, kind: TicketKind, token: str) -> Ticket | None:
        """Look up a ticket, also a used one, so that a second use can be told from a guess."""
        query = select(tickets.c.key_id, tickets.c.content, tickets.c.expires_at, tickets.c.used_at)
        query = query.where(tickets.c.digest == _digest(kind, token), tickets.c.expires_at > now_ms())
        row = await self._database.read(lambda connection: connection.execute(query).first())
        return Ticket(*row) if row else None

    async def use(self, kind: TicketKind, token: str) -> Ticket | None:
        """Mark a ticket as used, and return it. Of any number of tries, one gets it."""
        mark = update(tickets).filter_by(digest=_digest(kind, token), used_at=None).values(used_at=now_ms())
        is_first = await self._database.write(lambda connection: connection.execute(mark).rowcount)
        return await self.find(kind, token) if is_first else None

    async def amend(self, kind: TicketKind, token: str, content: Json) -> bool:
        """Replace the content of a ticket that is still unused. It lasts no longer for that."""
        unused = update(tickets).filter_by(digest=_digest(kind, token), used_at=None).values(content=content)
        return bool(await self._database.write(lambda connection: connection.execute(unused).rowcount))

    async def withdraw(self, kind: TicketKind, token: str | None = None) -> int:
        """Delete one ticket, or all of a kind."""
        change = delete(tickets).filter_by(kind=kind)
        if token is not None:
            change = delete(tickets).filter_by(digest=_digest(kind, token))
        return await self._database.write(lambda connection: connection.execute(change).rowcount)
