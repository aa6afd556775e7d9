"""What the ways to sign in share: the hooks that they call, and the failures that they raise."""

from typing import Protocol


class SignInHooks(Protocol):
    async def before_password(self, origin: str) -> None: ...

    async def code(self, origin: str) -> str:
        """A one-time code. Raises LoginRefused when it is asked again and has no better one."""


class LoginRefused(Exception):
    """The site turned the login down."""

    def __init__(self, field: str = "password") -> None:
        self.field = field


class BrowserRequired(Exception):
    """The sign-in is not as it was learned. That says nothing against the login."""


class PersonRequired(Exception):
    """The site wants what no program may give: an approval, a passkey or a CAPTCHA."""


class WrongOrigin(Exception):
    """The password is asked for at an origin that the login does not belong to."""

    def __init__(self, origin: str) -> None:
        self.origin = origin
