"""The session that is kept for each login at each site, sealed as the login is."""

import time
from collections.abc import Iterable
from dataclasses import asdict, dataclass, field

from sqlalchemy import Connection, delete, insert, select, update

from capabilities.accounts.keyring import Keyring, sealed_in, session_context
from capabilities.basics import now_ms
from capabilities.cluster.node import ANY, ClusterNode
from capabilities.store.tables import kept_sessions, logins
from capabilities.web.cookies import CookieJar
from vault.login import Login
from vault.sealing import MasterKey
from vault.site_session import Cookie, SiteSession

# For this long, a failure that outlasted a sign-in causes no other.
_FAILURE_SECONDS = 300


@dataclass(eq=False)
class KeptSession:
    """One sign-in's session. It stays the same object while the site renews its cookies."""

    session: SiteSession
    kept_at: int = field(default_factory=now_ms)
    is_stale: bool = False
    """Another node may have renewed its cookies, or signed in again."""
    is_confirmed: bool = False
    """Whether the site's answer to the password was sign enough that it had worked."""
    is_beyond_renewal: bool = False
    """Its refresh token gave a session that the site does not take."""
    no_cure_until: dict[str, float] = field(default_factory=dict)
    """Failures that this very sign-in was meant to cure and did not, by tool and code."""

    def failed_after_sign_in(self, failure: str) -> bool:
        return self.no_cure_until.get(failure, 0) > time.time()


class KeptSessions:
    def __init__(self, node: ClusterNode, keyring: Keyring) -> None:
        self._node, self._keyring = node, keyring
        self._cache: dict[tuple[str, str], KeptSession] = {}
        node.on("sessions", self._mark_stale)

    async def get(self, login: Login, origin: str) -> KeptSession | None:
        cached = self._cache.get((login.id, origin))
        if cached is None or cached.is_stale:
            async with self._keyring.key() as key:
                await self._load(key, login, origin)
        return self._cache.get((login.id, origin))

    async def of_login(self, login: Login) -> list[KeptSession]:
        query = select(kept_sessions.c.origin).filter_by(login_id=login.id)
        origins = await self._node.database.read(lambda connection: list(connection.scalars(query)))
        return [kept for origin in origins if (kept := await self.get(login, origin))]

    async def keep(self, login: Login, origin: str, session: SiteSession) -> KeptSession:
        old = await self.get(login, origin)
        kept = self._cache[login.id, origin] = KeptSession(session.merged_with(old.session) if old else session)
        await self._store(login, origin, kept, is_new=True)
        return kept

    async def refresh(
        self,
        login: Login,
        origin: str,
        kept: KeptSession,
        changed: Iterable[Cookie],
        left_by_browser: SiteSession | None = None,
    ) -> None:
        """Take in the new values of its cookies. Other cookies are one run's own choices, and end with it."""
        session = kept.session.as_left_by(left_by_browser) if left_by_browser else kept.session
        cookies = CookieJar(changed).applied_to(session.cookies)
        if (cookies, session) != (kept.session.cookies, kept.session):
            kept.session = session.model_copy(update={"cookies": cookies})
            await self._store(login, origin, kept, is_new=False)

    async def note_failure(self, login: Login, origin: str, kept: KeptSession, failure: str) -> None:
        kept.no_cure_until[failure] = time.time() + _FAILURE_SECONDS
        await self._store(login, origin, kept, is_new=False)

    async def drop(self, login_id: str) -> None:
        self._cache = {key: kept for key, kept in self._cache.items() if key[0] != login_id}
        await self._node.write(
            lambda db: db.execute(delete(kept_sessions).filter_by(login_id=login_id)), "sessions", login_id
        )

    async def _mark_stale(self, login_id: str) -> None:
        async with self._keyring.lock:  # not in the middle of a load
            for (owner, _), kept in self._cache.items():
                kept.is_stale |= login_id in (owner, ANY)

    async def _load(self, key: MasterKey, login: Login, origin: str) -> None:
        row_key = {"workspace_id": login.workspace_id, "login_id": login.id, "origin": origin}
        if (cached := self._cache.get((login.id, origin))) and not cached.is_stale:
            return
        row = await self._node.database.read(lambda db: db.execute(select(kept_sessions).filter_by(**row_key)).first())
        if self._cache.get((login.id, origin)) is not cached:
            return
        if row is None:
            self._cache.pop((login.id, origin), None)
            return
        session = SiteSession.model_validate_json(key.open(sealed_in(row), session_context(**row_key)))
        if cached and cached.kept_at == row.kept_at:
            cached.session, cached.no_cure_until, cached.is_stale = session, row.no_cure_until, False
        else:
            self._cache[login.id, origin] = KeptSession(session, row.kept_at, no_cure_until=row.no_cure_until)

    async def _store(self, login: Login, origin: str, kept: KeptSession, *, is_new: bool) -> None:
        """Write a session's row. Renewed cookies never take the place of a later sign-in."""
        row_key = {"workspace_id": login.workspace_id, "login_id": login.id, "origin": origin}
        async with self._keyring.key() as key:
            if self._cache.get((login.id, origin)) is not kept:
                return
            sealed = asdict(key.seal(kept.session.model_dump_json().encode(), session_context(**row_key)))
            sealed["no_cure_until"] = dict(kept.no_cure_until)

            def change(connection: Connection) -> None:
                if not is_new:
                    connection.execute(update(kept_sessions).filter_by(kept_at=kept.kept_at, **row_key).values(sealed))
                elif connection.scalar(select(logins.c.id).filter_by(id=login.id)):  # unless it was removed meanwhile
                    connection.execute(delete(kept_sessions).filter_by(**row_key))
                    connection.execute(insert(kept_sessions).values(kept_at=kept.kept_at, **row_key, **sealed))

            await self._node.write(change, "sessions", login.id)
