"""What only a person, or the caller, can supply before a run can go on."""

from collections.abc import Sequence
from typing import Literal

from capabilities.errors import Problem
from capabilities.web.urls import site_of
from vault.login import Login

SignInNeed = Literal["authentication", "verification", "choice"]


class SignInRequired(Problem):
    """Makes a run wait for a login, a code or a choice. Where nothing can wait, it is a plain `login_required`."""

    def __init__(
        self,
        kind: SignInNeed,
        situation: str,
        advice: str,
        origin: str,
        logins: Sequence[Login] = (),
        login_origin: str = "",
        field: str = "",
    ) -> None:
        super().__init__("login_required", f"{situation} {advice}")
        self.situation = situation
        self.kind, self.origin, self.logins = kind, origin, logins
        self.login_origin = login_origin or origin
        self.field = field or "password"
        """What the sign-in page asks for, beside the username."""
        self.answers_seen: int | None = None
        """The count of SignInAnswers before the work that raised this began."""


def needs_login(
    why: str, origin: str, login_origin: str, login: Login | None = None, field: str = ""
) -> SignInRequired:
    command = f"unbrowse login {login_origin}"
    if field in ("token", "totp"):
        command += f" --{field}"
    advice = f"A person can save the login on the run's sign-in page, or with `{command}`."
    return SignInRequired("authentication", why, advice, origin, [login] if login else [], login_origin, field)


def needs_person(why: str, origin: str, login_origin: str, login: Login) -> SignInRequired:
    advice = f"A person can sign in by hand, from the run's sign-in page or with `unbrowse login {origin} --browser`."
    return SignInRequired("authentication", why, advice, origin, [login], login_origin)


def was_refused(origin: str, login_origin: str, login: Login, field: str = "") -> SignInRequired:
    what = "the authenticator's code, so check its setup key and the clock" if field == "totp" else "the saved login"
    why = f"{site_of(login_origin)} refused {what}. It is not tried again until it is saved anew."
    return needs_login(why, origin, login_origin, login, field)
