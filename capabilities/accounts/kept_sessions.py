"""The session that is kept for each login at each site, sealed as the login is."""

import time
from collections.abc import Iterable
from dataclasses import asdict, dataclass, field

from sqlalchemy import Connection, delete, insert, select, update

from capabilities.accounts.keyring import Keyring, sealed_in, session_place
from capabilities.basics import now_ms
from capabilities.cluster.node import ANY, ClusterNode
from capabilities.store.tables import kept_sessions, logins
from vault.login import Login
from vault.sealing import MasterKey
from vault.site_session import Cookie, SiteSession

_NO_CURE_SECONDS = 300


@dataclass(eq=False)
class KeptSession:
    """One sign-in's session. It stays the same object while the site renews its cookies."""

    session: SiteSession
    kept_at: int = field(default_factory=now_ms)
    is_stale: bool = False
    """Another node may have renewed its cookies, or signed in again."""
    is_confirmed: bool = False
    """Whether the site's answer to the password was sign enough that it had worked."""
    no_cure_until: dict[str, float] = field(default_factory=dict)
    """Failures that this very sign-in was meant to cure and did not, by tool and code."""


class KeptSessions:
    def __init__(self, node: ClusterNode, keyring: Keyring) -> None:
        self._node, self._keyring = node, keyring
        self._known: dict[tuple[str, str], KeptSession] = {}
        node.on("sessions", self._doubt)

    async def get(self, login: Login, origin: str) -> KeptSession | None:
        known = self._known.get((login.id, origin))
        if known is None or known.is_stale:
            async with self._keyring.key() as key:
                await self._load(key, login, origin)
        return self._known.get((login.id, origin))

    async def keep(self, login: Login, origin: str, session: SiteSession) -> KeptSession:
        old = await self.get(login, origin)
        kept = self._known[login.id, origin] = KeptSession(session.following(old.session) if old else session)
        await self._store(login, origin, kept, is_new=True)
        return kept

    async def refresh(self, login: Login, origin: str, kept: KeptSession, changed: Iterable[Cookie]) -> None:
        """Take in the new values of its cookies. Other cookies are one run's own choices, and end with it."""
        newer = {cookie.key: cookie for cookie in changed}
        if any(cookie.key in newer for cookie in kept.session.cookies):
            cookies = tuple(newer.get(cookie.key, cookie) for cookie in kept.session.cookies)
            kept.session = kept.session.model_copy(update={"cookies": cookies})
            await self._store(login, origin, kept, is_new=False)

    async def note_no_cure(self, login: Login, origin: str, kept: KeptSession, failure: str) -> None:
        kept.no_cure_until[failure] = time.time() + _NO_CURE_SECONDS
        await self._store(login, origin, kept, is_new=False)

    async def drop(self, login_id: str) -> None:
        self._known = {key: kept for key, kept in self._known.items() if key[0] != login_id}
        await self._node.write(
            lambda db: db.execute(delete(kept_sessions).filter_by(login_id=login_id)), "sessions", login_id
        )

    async def _doubt(self, login_id: str) -> None:
        async with self._keyring.lock:  # not in the middle of a load
            for (owner, _), kept in self._known.items():
                kept.is_stale |= login_id in (owner, ANY)

    async def _load(self, key: MasterKey, login: Login, origin: str) -> None:
        which = {"workspace_id": login.workspace_id, "login_id": login.id, "origin": origin}
        if (known := self._known.get((login.id, origin))) and not known.is_stale:
            return
        row = await self._node.database.read(lambda db: db.execute(select(kept_sessions).filter_by(**which)).first())
        if self._known.get((login.id, origin)) is not known:
            return
        if row is None:
            self._known.pop((login.id, origin), None)
            return
        session = SiteSession.model_validate_json(key.open(sealed_in(row), session_place(**which)))
        if known and known.kept_at == row.kept_at:
            known.session, known.no_cure_until, known.is_stale = session, row.no_cure_until, False
        else:
            self._known[login.id, origin] = KeptSession(session, row.kept_at, no_cure_until=row.no_cure_until)

    async def _store(self, login: Login, origin: str, kept: KeptSession, *, is_new: bool) -> None:
        """Renewed cookies never take the place of a later sign-in."""
        which = {"workspace_id": login.workspace_id, "login_id": login.id, "origin": origin}
        async with self._keyring.key() as key:
            if self._known.get((login.id, origin)) is not kept:
                return
            sealed = asdict(key.seal(kept.session.model_dump_json().encode(), session_place(**which)))
            sealed["no_cure_until"] = dict(kept.no_cure_until)

            def change(connection: Connection) -> None:
                if not is_new:
                    connection.execute(update(kept_sessions).filter_by(kept_at=kept.kept_at, **which).values(sealed))
                elif connection.scalar(select(logins.c.id).filter_by(id=login.id)):  # unless it was removed meanwhile
                    connection.execute(delete(kept_sessions).filter_by(**which))
                    connection.execute(insert(kept_sessions).values(kept_at=kept.kept_at, **which, **sealed))

            await self._node.write(change, "sessions", login.id)
