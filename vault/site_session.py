"""What a site hands out at sign-in, in a form that both the browser and replay can use.

A token is known by the header or field that carries it. A sign-in over HTTP, the browser and a HAR then all give the
same kind of session, and a tool does not depend on which it was.
"""

import time
from collections.abc import Iterable, Mapping
from typing import Literal, Self
from urllib.parse import unquote, urlsplit

from pydantic import BaseModel, ConfigDict, Field
from pydantic.alias_generators import to_camel

from vault.recognition import is_credential, looks_random, split_scheme

ACCOUNT_ID = "account_id"
"""Kept beside the tokens: the site's own id for the account, which is no secret."""
_SHORTEST_DEVICE_TOKEN = 12
_SHORTEST_NAMED_SECRET = 8
# Scripts can read a cookie that is not HttpOnly, so a short one is more likely an id than a secret.
_SHORTEST_READABLE_SECRET = 24
_STORAGES = ("storage", "session_storage", "databases")
_DAY_SECONDS = 24 * 3600


class _CamelCaseModel(BaseModel):
    model_config = ConfigDict(alias_generator=to_camel, validate_by_name=True, frozen=True)


class Cookie(_CamelCaseModel):
    name: str
    value: str = Field(repr=False)
    domain: str
    """A leading dot takes in the subdomains."""
    path: str = "/"
    expires: float = -1
    http_only: bool = False
    secure: bool = False
    same_site: Literal["Strict", "Lax", "None"] = "Lax"

    @property
    def key(self) -> tuple[str, str, str]:
        return self.domain, self.path, self.name

    @property
    def is_secret(self) -> bool:
        """Whether it must be masked. A cookie may also hold a language or a product, which answers must keep."""
        value = self.value.strip('"')
        is_named = is_credential(self.name, value) and len(value) >= _SHORTEST_NAMED_SECRET
        return is_named or (looks_random(value) and (self.http_only or len(value) >= _SHORTEST_READABLE_SECRET))

    @property
    def has_expired(self) -> bool:
        return 0 < self.expires <= time.time()

    @property
    def outlives_sessions(self) -> bool:
        return self.expires > time.time() + _DAY_SECONDS

    @property
    def may_remember_the_device(self) -> bool:
        """Whether to send it with a sign-in. A short one, such as the account's id, only makes a site doubt that."""
        return self.outlives_sessions and len(self.value) >= _SHORTEST_DEVICE_TOKEN

    def covers(self, host: str) -> bool:
        return host == self.domain.strip(".[]") or (self.domain.startswith(".") and host.endswith(self.domain))


def cookie_secrets(cookies: Iterable[Cookie]) -> list[str]:
    values = [cookie.value.strip('"') for cookie in cookies if cookie.is_secret]
    return [*values, *map(unquote, values)]


class SiteSession(_CamelCaseModel):
    cookies: tuple[Cookie, ...] = ()
    origins: frozenset[str] = frozenset()
    """Where the cookies were used. Cookies alone do not tell one port of a host from another."""
    tokens: dict[str, dict[str, str]] = Field(default_factory=dict, repr=False)
    """By the origin that the site sent them to, and then by the name of their header or field."""
    storage: dict[str, dict[str, str]] = Field(default_factory=dict, repr=False)
    """Each origin's localStorage."""
    session_storage: dict[str, dict[str, str]] = Field(default_factory=dict, repr=False)
    databases: dict[str, dict[str, str]] = Field(default_factory=dict, repr=False)
    """Each origin's IndexedDB databases by name, as JSON."""

    @property
    def has_storage(self) -> bool:
        return bool(self.storage or self.session_storage or self.databases)

    def with_tokens(self, tokens: Mapping[str, Mapping[str, str]]) -> Self:
        """The session with these tokens in place of their namesakes, in its storage too."""
        merged = {
            origin: {**self.tokens.get(origin, {}), **tokens.get(origin, {})} for origin in {*self.tokens, *tokens}
        }
        renewed = self.model_copy(update={"tokens": merged})
        return renewed.model_copy(update={kind: renewed._storage_from(self, kind) for kind in _STORAGES})

    def as_left_by(self, browser: "SiteSession") -> Self:
        """The session after a visit, with the storage and the tokens that the visit ended on."""
        storages = {kind: getattr(self, kind) | getattr(browser, kind) for kind in _STORAGES}
        return self.with_tokens(browser.tokens).model_copy(update=storages)

    @property
    def hidden_values(self) -> list[str]:
        tokens = (value for named in self.tokens.values() for name, value in named.items() if name != ACCOUNT_ID)
        return [*cookie_secrets(self.cookies), *(split_scheme(value)[1] for value in tokens)]

    @property
    def account_id(self) -> str:
        return next((named[ACCOUNT_ID] for named in self.tokens.values() if ACCOUNT_ID in named), "")

    def merged_with(self, old: "SiteSession") -> Self:
        """This session, with what is still of use from the one before it."""
        new_hosts = {urlsplit(origin).hostname or "" for origin in self.origins - old.origins}
        own = {cookie.key for cookie in self.cookies}
        lasting = [
            cookie for cookie in old.cookies
            if cookie.outlives_sessions and cookie.key not in own and not any(map(cookie.covers, new_hosts))
        ]  # fmt: skip
        return self.model_copy(
            update={
                "cookies": (*self.cookies, *lasting),
                "origins": self.origins | {o for o in old.origins if not self._has_cookies_for(o)},
                **{kind: getattr(self, kind) or self._storage_from(old, kind) for kind in _STORAGES},
            }
        )

    def _has_cookies_for(self, origin: str) -> bool:
        return any(cookie.covers(urlsplit(origin).hostname or "") for cookie in self.cookies)

    def _storage_from(self, old: "SiteSession", kind: str) -> dict[str, dict[str, str]]:
        """The old storage with the new tokens in place of the old, since a sign-in over HTTP runs no scripts."""
        storage = {origin: dict(items) for origin, items in getattr(old, kind).items()}
        for origin, named in old.tokens.items():
            for name, stale in named.items():
                if name != ACCOUNT_ID and (fresh := self.tokens.get(origin, {}).get(name)):
                    before, after = split_scheme(stale)[1], split_scheme(fresh)[1]
                    for items in storage.values():
                        items.update({key: value.replace(before, after) for key, value in items.items()})
        return storage
