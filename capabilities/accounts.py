"""Saved logins. They are sealed on the way in, and no caller can read one back."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import AfterValidator, Field, model_validator
from sqlalchemy import Connection, Row, delete, insert, select, update

from capabilities.basics import Arguments, Json, new_id, now_ms
from capabilities.errors import Problem
from capabilities.store.database import Database
from capabilities.store.tables import logins
from capabilities.web.urls import is_web_url, origin_of
from vault.sealing import MasterKey, Sealed, load_master_key

_REF = "vault://"
_SECRETS = ("username", "email", "password", "totp")


def _origin(url: str) -> str:
    if not is_web_url(url):
        raise ValueError("expected an origin, such as https://example.com")
    return origin_of(url)


Origin = Annotated[str, AfterValidator(_origin)]
_Secret = Annotated[str, Field(max_length=4096, repr=False)]


class NewLogin(Arguments):
    origin: Origin
    username: _Secret = ""
    email: _Secret = ""
    password: _Secret = ""
    totp: _Secret = ""
    other_origins: list[Origin] = Field(default_factory=list, max_length=20)
    label: str = Field(default="", max_length=100)

    @model_validator(mode="after")
    def _holds_something(self) -> Self:
        if not any(getattr(self, name) for name in _SECRETS):
            raise ValueError(f"give at least one of: {', '.join(_SECRETS)}")
        return self


class Removal(Arguments):
    origin: Origin | None = None
    ref: str | None = None


def _place(workspace_id: str, login_id: str, origins: list[str]) -> str:
    # The origins are bound too, so that editing a row cannot point a password at another site.
    return json.dumps(["login", workspace_id, login_id, origins])


def _content(key: MasterKey, row: Row[Any]) -> dict[str, str]:
    place = _place(row.workspace_id, row.id, [row.origin, *row.other_origins])
    content: dict[str, str] = json.loads(key.open(Sealed(row.key_id, row.wrapped_key, row.ciphertext), place))
    return content


def _account(content: dict[str, str]) -> str:
    return content.get("username") or content.get("email", "")


def _describe(key: MasterKey, row: Row[Any]) -> Json:
    content = _content(key, row)
    hints = {name: f"{content[name][0]}…" for name in ("username", "email") if name in content}
    optional = {"label": row.label, "rotatedAt": row.rotated_at}
    described = {
        "ref": _REF + row.id,
        "origin": row.origin,
        "hints": hints,
        "fields": list(content),
        "createdAt": row.created_at,
    }
    return described | {name: value for name, value in optional.items() if value}


class Accounts:
    def __init__(self, database: Database, configured_key: str | None, key_file: Path) -> None:
        self._database = database
        self._configured_key, self._key_file = configured_key, key_file

    async def master_key(self) -> MasterKey:
        in_use = await self._database.read(
            lambda connection: set(connection.scalars(select(logins.c.key_id).distinct()))
        )
        return load_master_key(self._configured_key, self._key_file, in_use)

    async def save(self, workspace_id: str, login: NewLogin) -> Json:
        """Saving again for the same origin and username updates that login."""
        key = await self.master_key()
        given = {name: value for name in _SECRETS if (value := getattr(login, name))}

        def change(connection: Connection) -> str:
            rows = connection.execute(select(logins).filter_by(workspace_id=workspace_id, origin=login.origin))
            old = next((row for row in rows.all() if _account(_content(key, row)) == _account(given)), None)
            login_id = old.id if old else new_id("login")
            others = login.other_origins or (old.other_origins if old else [])
            content = json.dumps((_content(key, old) if old else {}) | given).encode()
            sealed = asdict(key.seal(content, _place(workspace_id, login_id, [login.origin, *others])))
            row = {**sealed, "other_origins": others, "label": login.label or (old.label if old else "")}
            if old:
                connection.execute(update(logins).filter_by(id=login_id).values(rotated_at=now_ms(), **row))
            else:
                whose = {"id": login_id, "workspace_id": workspace_id, "origin": login.origin}
                connection.execute(insert(logins).values(created_at=now_ms(), **whose, **row))
            return str(login_id)

        return {"ref": _REF + await self._database.write(change), "origin": login.origin}

    async def all(self, workspace_id: str) -> list[Json]:
        key, query = await self.master_key(), select(logins).filter_by(workspace_id=workspace_id).order_by(logins.c.id)
        return await self._database.read(lambda connection: [_describe(key, row) for row in connection.execute(query)])

    async def remove(self, workspace_id: str, removal: Removal) -> int:
        if bool(removal.origin) == bool(removal.ref):
            raise Problem("invalid_request", "Give either `origin` or `ref`.")
        which = {"id": removal.ref.removeprefix(_REF)} if removal.ref else {"origin": removal.origin}
        change = delete(logins).filter_by(workspace_id=workspace_id, **which)
        return await self._database.write(lambda connection: connection.execute(change).rowcount)
