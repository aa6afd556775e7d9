"""What a browser session needs from the vault. `accounts/browser_account.py` provides it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Protocol

from patchright.async_api import BrowserContext, ElementHandle, Page
from typing_extensions import TypeVar

from capabilities.basics import Caller
from capabilities.browser.capture import Capture
from capabilities.browser.interceptor import Interceptor
from vault.redaction import Redactor


@dataclass(frozen=True)
class TypedPassword:
    """What a person has typed into a password field."""

    origin: str
    password: str = field(repr=False)
    name: str
    """What the text field before it holds."""
    is_sign_up: bool
    at: float


class SessionAccount(Protocol):
    @property
    def secrets(self) -> Sequence[str]:
        """Of the logins that the session has used."""

    @property
    def filled(self) -> Mapping[str, str]:
        """The values that were put into fields, by the vault's name for each."""

    @property
    def has_used_the_vault(self) -> bool:
        """Whether the page has been given a saved password or token, which a picture of it could then show."""

    def note_typed(self, typed: TypedPassword, *, is_edit: bool) -> None:
        """Mask a password that a person has typed. An edit replaces the last, whose beginnings are no secrets."""

    async def keep_typed(self, caller: Caller) -> None:
        """Save the login that a person has typed, if the site took it for a sign-in."""

    async def resume(self, url: str) -> str | None:
        """Start from the kept session, if there is one. Returns a notice for the teacher."""

    async def resume_in_tab(self, page: Page) -> None:
        """Give the first tab the part of that session which belongs to a tab."""

    async def fill(self, page: Page, element: ElementHandle, name: str) -> None: ...

    async def autofill(self, page: Page) -> list[str]:
        """Fill the page's login form, and return the names of the fields that were filled."""

    async def answer_challenge(self, page: Page, url: str) -> None:
        """Have the next requests to this origin carry the login, for HTTP Basic."""

    async def redactor(self) -> Redactor: ...

    async def check_password(self, *, is_over: bool = False) -> str | None:
        """Note what the site has said to the last password. Returns a notice if it was refused."""

    async def keep(self, origin: str) -> None:
        """Store the signed-in session. `origin` is the site that the teacher ended on."""


AccountT = TypeVar("AccountT", bound=SessionAccount, default=SessionAccount, covariant=True)


class SessionAccounts(Protocol[AccountT]):
    async def require(self, workspace_id: str, refs: Sequence[str]) -> None:
        """Raise a Problem if one of the refs names no login."""

    def for_session(
        self,
        context: BrowserContext,
        capture: Capture,
        interceptor: Interceptor,
        workspace_id: str,
        refs: Sequence[str],
        session_id: str,
    ) -> AccountT: ...
