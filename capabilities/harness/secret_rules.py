"""Mistakes in where a tool uses the vault. A site could be made to publish a misplaced secret as content."""

from collections.abc import Iterator

from capabilities.harness.model import Harness
from capabilities.harness.values import SESSION, KeyPath, LintError, SecretValue, bindings_in, slots_in, walk
from capabilities.web.urls import is_web_url, origin_of
from vault.recognition import names_credential
from vault.site_session import ACCOUNT_ID

_ALLOWED_ANYWHERE = ("username", "email", SESSION + ACCOUNT_ID)


def secret_errors(harness: Harness) -> Iterator[LintError]:
    sign_in = harness.sign_in
    if sign_in and sign_in.page and not (is_web_url(sign_in.page) and origin_of(sign_in.page) == sign_in.origin):
        yield ("signIn", "page"), f"expected a whole URL on {sign_in.origin}"
    if sign_in and (slots_in(sign_in) or bindings_in(sign_in)):
        yield ("signIn",), "nothing here can depend on a slot or a binding"
    for path, node in walk(harness):
        if isinstance(node, SecretValue) and (message := _misuse_of(harness, path, node.secret)):
            yield (*path, "secret"), message


def _misuse_of(harness: Harness, path: KeyPath, name: str) -> str | None:
    if name in ("password", "totp"):
        return f"only the site's sign-in is given the {name}; add 'signIn', and the tool runs signed in"
    if name not in (*_ALLOWED_ANYWHERE, "token", "basic") and not name.startswith(SESSION):
        return "not a secret. Valid choices: username, email, token, basic, session.NAME; write data as {literal: …}"
    if harness.sign_in is None:
        return "say whose login this is, with signIn: {origin: …}"
    if path[0] != "operations" and path[:2] != ("signIn", "witness"):
        return "a secret can stand only in an operation"
    if "cookies" in path[:4]:
        return "the session's cookies are sent anyway"
    field = next(str(key) for key in reversed(path) if isinstance(key, str) and key != "concat").lower()
    if name.startswith(SESSION) and name not in _ALLOWED_ANYWHERE and name != SESSION + field:
        return f"this token can stand only in a header or field called {name.removeprefix(SESSION)!r}"
    if name == "basic" and (path[2:] != ("headers", path[-1]) or field != "authorization"):
        return "this is the whole value of the Authorization header"
    if name == "token" and not (names_credential(field) or field == "key"):
        return "a token can stand only in a header or field that is named for one, such as Authorization or api_key"
    return None
