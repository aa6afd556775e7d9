"""Tell which of the passwords that a person has typed in a session signed them in."""

import math
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from capabilities.accounts.requests import NewLogin
from capabilities.browser.session_account import TypedPassword
from capabilities.compiler.graph.build import build_graph
from capabilities.compiler.lesson import Lesson, SignedInWith
from capabilities.compiler.login.detection import split_off_sign_in
from capabilities.recording.model import Exchange, RecordedAction, Recording
from capabilities.recording.sessions import origins_in, session_in


@dataclass(frozen=True)
class TypedLogin:
    given: NewLogin
    at: float

    @property
    def names(self) -> set[str]:
        return {name.casefold() for name in (self.given.username, self.given.email) if name}


def last_sign_in(
    passwords: Sequence[TypedPassword], exchanges: Sequence[Exchange], signed_in_as: Collection[str] | None
) -> TypedLogin | None:
    """Someone who is signed in also types other people's passwords, as when they add a user.

    So a password for another name counts only if the site answered it with a new session.
    """
    found = None
    for typed, until in zip(passwords, [*(each.at for each in passwords[1:]), math.inf], strict=True):
        so_far = tuple(each for each in exchanges if each.at < until)
        login = _accepted(typed, so_far)
        if login and (signed_in_as is None or login.names & set(signed_in_as) or _has_new_session(so_far, typed.at)):
            found, signed_in_as = login, login.names
    return found


def _accepted(typed: TypedPassword, exchanges: tuple[Exchange, ...]) -> TypedLogin | None:
    if typed.is_sign_up or not typed.origin:
        return None
    recording = Recording(exchanges, (RecordedAction(typed.at, "fill", vault="password"),))
    account = SignedInWith({"password": typed.password}, sign_in_after=typed.at)
    if not (sign_in := split_off_sign_in(build_graph(recording, Lesson(account=account))).sign_in):
        return None
    names = {name: text for name, text in sign_in.found.items() if name in ("username", "email")}
    fields = {"origin": typed.origin, **(names or {"username": typed.name}), "password": typed.password}
    return TypedLogin(NewLogin.parse(fields), typed.at)


def _has_new_session(exchanges: Sequence[Exchange], since: float) -> bool:
    origins, earlier = origins_in(exchanges), [each for each in exchanges if each.at < since]
    return bool(set(session_in(exchanges, origins).hidden_values) - set(session_in(earlier, origins).hidden_values))
