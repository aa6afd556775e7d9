"""The passwords that a person has typed in one session, and the login among them that the site took."""

from capabilities.accounts.requests import NewLogin
from capabilities.browser.session_account import TypedPassword
from capabilities.compiler.graph.build import build_graph
from capabilities.compiler.lesson import Lesson, SignedInWith
from capabilities.compiler.login.detection import split_off_sign_in
from capabilities.recording.model import Exchange, RecordedAction, Recording


def signed_in_with(typed: TypedPassword, exchanges: tuple[Exchange, ...]) -> NewLogin | None:
    """The login, if the exchanges show a sign-in with this password that the site did not refuse."""
    if typed.is_sign_up or not typed.origin:
        return None
    recording = Recording(exchanges, (RecordedAction(typed.at, "fill", vault="password"),))
    account = SignedInWith({"password": typed.password}, sign_in_after=typed.at)
    if not (sign_in := split_off_sign_in(build_graph(recording, Lesson(account=account))).sign_in):
        return None
    names = {name: text for name, text in sign_in.found.items() if name in ("username", "email")}
    return NewLogin.parse({"origin": typed.origin, **(names or {"username": typed.name}), "password": typed.password})
