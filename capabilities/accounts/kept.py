"""The session that is kept for each login at each site, sealed as the login is."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass, field

from sqlalchemy import Connection, delete, insert, select

from capabilities.accounts.keyring import Keyring, sealed_in, session_place
from capabilities.basics import now_ms
from capabilities.store.database import Database
from capabilities.store.tables import kept_sessions, logins
from vault.login import Login
from vault.site_session import Cookie, SiteSession


@dataclass(eq=False)
class Kept:
    """One sign-in's session. It stays the same object while the site renews its cookies."""

    session: SiteSession
    is_confirmed: bool = False
    """Whether the site's answer to the password was sign enough that it had worked."""
    no_cure_until: dict[tuple[str, str], float] = field(default_factory=dict)
    """Failures that this very sign-in was meant to cure and did not, by tool and code."""


class KeptSessions:
    def __init__(self, database: Database, keyring: Keyring) -> None:
        self._database, self._keyring = database, keyring
        self._known: dict[tuple[str, str], Kept] = {}

    async def get(self, login: Login, origin: str) -> Kept | None:
        if (login.id, origin) not in self._known:
            query = select(kept_sessions).filter_by(workspace_id=login.workspace_id, login_id=login.id, origin=origin)
            async with self._keyring.key() as key:
                if row := await self._database.read(lambda connection: connection.execute(query).first()):
                    plain = key.open(sealed_in(row), session_place(login.workspace_id, login.id, origin))
                    self._known.setdefault((login.id, origin), Kept(SiteSession.model_validate_json(plain)))
        return self._known.get((login.id, origin))

    async def keep(self, login: Login, origin: str, session: SiteSession) -> Kept:
        old = await self.get(login, origin)
        kept = self._known[login.id, origin] = Kept(session.following(old.session) if old else session)
        await self._store(login, origin)
        return kept

    async def refresh(self, login: Login, origin: str, kept: Kept, changed: Iterable[Cookie]) -> None:
        """Take in the new values of its cookies. Other cookies are one run's own choices, and end with it."""
        newer = {cookie.key: cookie for cookie in changed}
        if any(cookie.key in newer for cookie in kept.session.cookies):
            cookies = tuple(newer.get(cookie.key, cookie) for cookie in kept.session.cookies)
            kept.session = kept.session.model_copy(update={"cookies": cookies})
            await self._store(login, origin)

    async def drop(self, login_id: str) -> None:
        self._known = {key: kept for key, kept in self._known.items() if key[0] != login_id}
        await self._database.write(lambda db: db.execute(delete(kept_sessions).filter_by(login_id=login_id)))

    async def _store(self, login: Login, origin: str) -> None:
        which = {"workspace_id": login.workspace_id, "login_id": login.id, "origin": origin}
        async with self._keyring.key() as key:
            if not (kept := self._known.get((login.id, origin))):
                return
            sealed = key.seal(kept.session.model_dump_json().encode(), session_place(**which))

            def change(connection: Connection) -> None:
                connection.execute(delete(kept_sessions).filter_by(**which))
                if connection.scalar(select(logins.c.id).filter_by(id=login.id)):  # unless it was removed meanwhile
                    connection.execute(insert(kept_sessions).values(kept_at=now_ms(), **which, **asdict(sealed)))

            await self._database.write(change)
