"""Saved logins. They are sealed on the way in, and no caller can read one back."""

import json
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import asdict, replace
from typing import Any

from sqlalchemy import Connection, Row, delete, insert, select, update

from capabilities.accounts.audit import Audit
from capabilities.accounts.keyring import Keyring, login_context, sealed_in
from capabilities.accounts.login_status import LoginStatus, RefusedBy
from capabilities.accounts.requests import AccountDetails, NewLogin, RecordedLogin, Registration, Removal
from capabilities.basics import Caller, Json, new_id, now_ms
from capabilities.cluster.node import ANY, ClusterNode
from capabilities.errors import Problem
from capabilities.store.tables import kept_sessions, logins
from capabilities.web.urls import site_of
from vault.login import FIELDS, REF_PREFIX, Login, new_password, told_apart
from vault.sealing import MasterKey

_CREDENTIALS = ("password", "totp", "token")


def _decrypt(key: MasterKey, row: Row[Any]) -> Login:
    origins = [row.origin, *row.other_origins]
    secrets = json.loads(key.open(sealed_in(row), login_context(row.workspace_id, row.id, origins)))
    return Login(row.id, row.workspace_id, tuple(origins), secrets, row.label)


def _same_account(saved: Sequence[Login], given: AccountDetails) -> Login | None:
    names = {name.casefold() for name in (given.username, given.email) if name}
    nameless = [login for login in saved if not login.names]
    if names:
        # A login that is only a session is waiting to be told whose it is.
        matches = [login for login in saved if login.names & names] or [each for each in nameless if not each.secrets]
    else:
        matches = list(saved) if len(saved) == 1 else nameless
    return matches[0] if matches else None


class LoginStore:
    def __init__(self, node: ClusterNode, keyring: Keyring, audit: Audit) -> None:
        self.listeners: list[Callable[[Login], Awaitable[None]]] = []
        """Each is told of a login that has been given something new to sign in with."""
        self._node, self._database, self._keyring, self._audit = node, node.database, keyring, audit
        self._by_origin: dict[tuple[str, str], list[Login]] = {}
        self._statuses: dict[str, LoginStatus] = {}
        node.on("logins", self._read_again)

    async def at(self, workspace_id: str, origin: str) -> list[Login]:
        """The logins that belong to this origin. Where there is none, the vault is not opened."""
        cache = self._by_origin
        if (workspace_id, origin) not in cache:
            if not await self._rows_at(workspace_id, origin):
                return []
            async with self._keyring.key() as key:
                rows = await self._rows_at(workspace_id, origin)
                # A change in the meantime replaced the cache, so stale rows land in the old one.
                cache[workspace_id, origin] = told_apart([_decrypt(key, row) for row in rows])
        return cache[workspace_id, origin]

    async def of_workspace(self, workspace_id: str) -> list[Login]:
        origins = {row.origin for row in await self._rows(workspace_id)}
        return list({each.id: each for origin in origins for each in await self.at(workspace_id, origin)}.values())

    async def saved_between(self, workspace_id: str, origin: str, since: int, until: int) -> list[Login]:
        """The logins of this origin that were last saved within that time."""
        rows = await self._rows_at(workspace_id, origin)
        ids = {row.id for row in rows if since < (row.rotated_at or row.created_at) <= until}
        return [login for login in await self.at(workspace_id, origin) if login.id in ids] if ids else []

    async def require(self, workspace_id: str, refs: Sequence[str]) -> None:
        rows = await self._rows(workspace_id) if refs else []
        known = {name for row in rows for name in (REF_PREFIX + row.id, row.label) if name}
        if unknown := [ref for ref in refs if ref not in known]:
            raise Problem(
                "not_found", f"No login has the ref or label {unknown[0][:80]!r}. `unbrowse vault list` shows them."
            )

    async def near_miss(self, workspace_id: str, origin: str) -> str:
        """A sentence about a login that differs only in scheme, port or www., if there is one."""
        saved = (each for row in await self._rows(workspace_id) for each in (row.origin, *row.other_origins))
        site = site_of(origin)
        host = site.partition(":")[0]
        alike = [each for each in saved if each != origin and site_of(each).partition(":")[0] == host]
        closest = min(alike, key=lambda each: site_of(each) != site, default=None)
        return f" There is one for {closest}, which is another origin." if closest else ""

    async def current(self, login: Login) -> Login | None:
        return next((each for each in await self.at(login.workspace_id, login.origins[0]) if each.id == login.id), None)

    async def describe_all(self, workspace_id: str) -> list[Json]:
        async with self._keyring.key() as key:
            query = select(kept_sessions.c.login_id, kept_sessions.c.origin).filter_by(workspace_id=workspace_id)
            kept = await self._database.read(lambda connection: connection.execute(query).all())
            rows = await self._rows(workspace_id)
            shown = _with_hints([_decrypt(key, row) for row in rows])
        return [_describe(shown[row.id], row, [origin for owner, origin in kept if owner == row.id]) for row in rows]

    async def save(self, caller: Caller, given: NewLogin) -> tuple[Login, Login | None]:
        """Save a login, and return it as it is now and as it was."""
        return await self._store(caller, given, given.secrets)

    async def register(self, caller: Caller, given: Registration) -> Login:
        return (await self._store(caller, given, given.secrets | {"password": new_password()}))[0]

    async def name(self, caller: Caller, login: Login, names: dict[str, str]) -> Login:
        """Give a username or an email to a login that has neither."""
        return (await self._store(caller, AccountDetails(origin=login.origins[0]), names))[0]

    async def find(self, workspace_id: str, account: AccountDetails) -> Login | None:
        return _same_account(await self.at(workspace_id, account.origin), account)

    async def origins_lost_by(self, workspace_id: str, given: NewLogin) -> list[str]:
        """The origins that saving this would take from the account's login."""
        if not (old := await self.find(workspace_id, given)):
            return []
        keeps_origins = any(row.has_owners_origins for row in await self._rows(workspace_id) if row.id == old.id)
        left = _origins_after(old, given, given.secrets, keeps_origins=keeps_origins)
        return [origin for origin in old.origins if origin not in left]

    async def announce(self, login: Login) -> None:
        for listener in self.listeners:
            await listener(login)

    async def remove(self, caller: Caller, removal: Removal) -> list[str]:
        """Delete logins. It needs no key, so that entries whose key is lost can be cleared away."""
        which = {"id": removal.ref.removeprefix(REF_PREFIX)} if removal.ref else {"origin": removal.origin}
        change = delete(logins).filter_by(workspace_id=caller.workspace_id, **which).returning(logins)
        rows = await self._node.write(lambda connection: connection.execute(change).all(), "logins", ANY)
        self._by_origin = {}
        for row in rows:
            self._audit.record(Login(row.id, row.workspace_id, (), {}), "removed", row.origin, caller.principal_id)
        return [row.id for row in rows]

    def status(self, login: Login) -> LoginStatus:
        return self._statuses[login.id]

    async def note(self, login: Login, **changes: Any) -> None:
        """Change a login's status, unless its secrets have been replaced since the site was asked."""
        current = await self.current(login)
        status = replace(self.status(login), **changes)
        if status != self.status(login) and current and current.secrets == login.secrets:
            self._statuses[login.id] = status

            def change(connection: Connection) -> None:
                stored = connection.scalar(select(logins.c.standing).filter_by(id=login.id)) or {}
                connection.execute(update(logins).filter_by(id=login.id).values(standing=stored | changes))

            await self._node.write(change, "logins", login.id)

    async def note_success(self, login: Login, **changes: Any) -> None:
        await self.note(login, tries=0, has_worked=True, is_unregistered=False, **changes)

    async def note_refusal(self, login: Login, origin: str, actor: str, by: RefusedBy, field: str = "password") -> None:
        self._audit.record(login, "refused", origin, actor)
        await self.note(login, refused_by=by, refused_field=field)

    async def _read_again(self, login_id: str) -> None:
        query = select(logins.c.id, logins.c.standing)
        if login_id != ANY:
            query = query.filter_by(id=login_id)
        # Through the writer, which has by then stored this node's own notes.
        rows = await self._database.write(lambda connection: connection.execute(query).all(), within=login_id)
        self._by_origin = {}
        self._statuses |= {row.id: LoginStatus(**row.standing) for row in rows}

    async def _rows_at(self, workspace_id: str, origin: str) -> list[Row[Any]]:
        return [row for row in await self._rows(workspace_id) if origin in (row.origin, *row.other_origins)]

    async def _rows(self, workspace_id: str) -> Sequence[Row[Any]]:
        query = select(logins).filter_by(workspace_id=workspace_id).order_by(logins.c.id)
        rows = await self._database.read(lambda connection: connection.execute(query).all())
        for row in rows:
            self._statuses.setdefault(row.id, LoginStatus(**row.standing))
        return rows

    async def _store(
        self, caller: Caller, given: AccountDetails, secrets: dict[str, str]
    ) -> tuple[Login, Login | None]:
        async with self._node.lock(f"logins of {caller.workspace_id}"), self._keyring.key() as key:
            rows = await self._rows_at(caller.workspace_id, given.origin)
            saved = told_apart([_decrypt(key, row) for row in rows])
            if not (old := _same_account(saved, given)):
                _require_a_name(saved, secrets)
            had_owners_origins = any(row.has_owners_origins for row in rows if old and row.id == old.id)
            before = old or Login(new_id("login"), caller.workspace_id, (given.origin,), {})
            login = _merged(before, given, secrets, keeps_origins=had_owners_origins)
            has_owners_origins = _are_listed_by_the_owner(caller, given) or (
                had_owners_origins and set(login.origins) <= set(before.origins)
            )
            status = self.status(old) if old else LoginStatus()
            if secrets.keys() & _CREDENTIALS:
                status = status.after_saving(old is not None and old.secrets == login.secrets)
            if isinstance(given, Registration):
                status = LoginStatus(is_unregistered=True)
            context = login_context(login.workspace_id, login.id, list(login.origins))
            row = asdict(key.seal(json.dumps(login.secrets).encode(), context))
            row |= {
                "origin": login.origins[0],
                "other_origins": login.origins[1:],
                "has_owners_origins": has_owners_origins,
                "label": login.label,
                "standing": asdict(status),
            }

            def change(connection: Connection) -> None:
                if old:
                    connection.execute(update(logins).filter_by(id=login.id).values(rotated_at=now_ms(), **row))
                else:
                    ids = {"id": login.id, "workspace_id": login.workspace_id}
                    connection.execute(insert(logins).values(created_at=now_ms(), **ids, **row))

            await self._node.write(change, "logins", login.id)
            self._by_origin = {}
            self._statuses[login.id] = status
        self._audit.record(login, "updated" if old else "saved", given.origin, caller.principal_id, secrets)
        return login, old


def _require_a_name(saved: Sequence[Login], secrets: dict[str, str]) -> None:
    """Refuse a password that is nobody's. A token needs no name, and nor does a site that asks only for a password."""
    is_named = bool(secrets.keys() & {"username", "email"})
    if secrets.keys() & {"password", "totp"} and not is_named and any(login.names for login in saved):
        accounts = ", ".join(login.caption for login in saved[:10])
        raise Problem("invalid_request", f"This site has several logins ({accounts}). Give this one's username.")


def _are_listed_by_the_owner(caller: Caller, given: AccountDetails) -> bool:
    return caller.is_owner and "other_origins" in given.model_fields_set and not isinstance(given, RecordedLogin)


def _with_hints(logins: Sequence[Login]) -> dict[str, Login]:
    """The logins by id, each told apart from those that its first origin has."""
    at_origin: dict[str, list[Login]] = {}
    for login in logins:
        for origin in login.origins:
            at_origin.setdefault(origin, []).append(login)
    return {
        login.id: login for origin, its in at_origin.items() for login in told_apart(its) if login.origins[0] == origin
    }


def _origins_after(
    old: Login, given: AccountDetails, secrets: dict[str, str], *, keeps_origins: bool
) -> tuple[str, ...]:
    # A new secret goes only where its giver or the owner says: any key may have listed other origins, to catch it.
    is_new = any(secrets[name] != old.secrets.get(name) for name in _CREDENTIALS if name in secrets)
    is_listed = (is_new and not keeps_origins) or "other_origins" in given.model_fields_set
    return tuple(dict.fromkeys([given.origin, *given.other_origins])) if is_listed else old.origins


def _merged(old: Login, given: AccountDetails, secrets: dict[str, str], *, keeps_origins: bool) -> Login:
    if isinstance(given, Registration) and "password" in old.secrets:
        advice = "Use it, or remove it first: a generated password would replace the only copy of the old one."
        raise Problem("invalid_request", f"{old.ref} is already saved for this account. {advice}")
    origins = _origins_after(old, given, secrets, keeps_origins=keeps_origins)
    # Otherwise anyone with a key could point a password that they do not know at a site of their own.
    kept = [name for name in _CREDENTIALS if name in old.secrets and name not in secrets]
    if kept and set(origins) - set(old.origins):
        raise Problem("invalid_request", f"To add an origin to {old.ref}, give its {' and '.join(kept)} again.")
    merged = {**old.secrets, **secrets}
    ordered = {name: merged[name] for name in FIELDS if name in merged}
    return Login(old.id, old.workspace_id, origins, ordered, given.label or old.label)


def _describe(login: Login, row: Row[Any], sessions: list[str]) -> Json:
    described = {
        "ref": login.ref,
        "origin": row.origin,
        "hints": login.hints,
        "fields": list(login.secrets),
        "status": "refused" if LoginStatus(**row.standing).refused_by else "ready",
        "sessions": sessions,
        "createdAt": row.created_at,
    }
    optional = {"otherOrigins": row.other_origins, "label": row.label, "rotatedAt": row.rotated_at}
    return described | {name: value for name, value in optional.items() if value}
