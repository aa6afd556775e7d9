"""A run's cookies and secrets, kept apart from its harness, which handles only stand-ins.

A secret in a response becomes a stand-in before any binding, check or result can read it. A stand-in in a request
becomes the secret at the last moment, on each hop, and only for an origin that the secret belongs to.
Masking only the result would let a pattern read a secret out one letter at a time.
"""

import json
import re
from collections.abc import Callable, Collection
from dataclasses import replace
from functools import partial
from typing import Any
from urllib.parse import quote, unquote

from capabilities.codecs import registry
from capabilities.errors import Problem
from capabilities.harness.values import SESSION
from capabilities.web.cookies import CookieJar
from capabilities.web.messages import Request, Response
from capabilities.web.urls import endpoint_of, origin_of
from vault.login import Login
from vault.recognition import split_scheme
from vault.redaction import MASK, Redactor, stand_in
from vault.site_session import ACCOUNT_ID, Cookie, SiteSession, cookie_secrets


def withheld(origin: str) -> Problem:
    advice = "If it belongs to the site, save the login again with that origin in otherOrigins."
    return Problem("destination_refused", f"A secret would have gone to {origin}, so nothing was sent. {advice}")


class SessionSecrets:
    """The secrets of a run with no login: only the cookies that it collects."""

    def __init__(self) -> None:
        self.jar = CookieJar()
        self.left_by_browser: SiteSession | None = None

    def secret(self, name: str, origin: str) -> str:
        """What `{secret: name}` gives in a request to this origin."""
        return ""

    def cookies(self, name: str) -> list[str]:
        return [cookie.value for cookie in self.jar.all() if cookie.name == name]

    def outgoing(self, request: Request) -> Request:
        if request.rendering:
            rendering = replace(request.rendering, session=self._browser_session(), keep_storage=self._keep_storage)
            request = replace(request, rendering=rendering)
        if not (cookie := self.jar.header_for(request.url)):
            return request
        if chosen := request.header("cookie"):  # an operation's own choice takes the place of the session's
            names = {pair.partition("=")[0] for pair in chosen.split("; ")}
            cookie = "; ".join([*(pair for pair in cookie.split("; ") if pair.partition("=")[0] not in names), chosen])
        others = (header for header in request.headers if header[0] != "cookie")
        return replace(request, headers=(*others, ("cookie", cookie)))

    def _keep_storage(self, session: SiteSession) -> None:
        self.left_by_browser = session

    def _browser_session(self) -> SiteSession:
        return SiteSession(cookies=tuple(self.jar.all()))

    def incoming(self, response: Response) -> Response:
        return response

    def shown(self, data: Any) -> Any:
        """Mask data that is about to leave the run."""
        return data


class AccountSecrets(SessionSecrets):
    """The secrets of a run that is signed in: its login, and the session's cookies and tokens."""

    def __init__(self, login: Login, origin: str, session: SiteSession, *, is_anonymous: bool = False) -> None:
        """`is_anonymous` asks for the same account's pages as a stranger would."""
        super().__init__()
        self.jar.add(() if is_anonymous else session.cookies)
        self._login, self._session, self._is_anonymous = login, session, is_anonymous
        self._known_origins = {origin, *login.origins, *session.origins}
        self._prefix = stand_in()
        self._stand_ins = dict.fromkeys(login.hidden_values, f"{self._prefix}x0x")
        self._restorable: dict[str, tuple[str, set[str]]] = {}  # by stand-in: the secret, and where it may go
        for owner, named in session.tokens.items():
            for name, value in named.items():
                if name != ACCOUNT_ID:
                    self._hide(split_scheme(value)[1], {owner})
        self._hide_cookies()

    def secret(self, name: str, origin: str) -> str:
        allowed = self._login.origins if name in ("basic", "token") else self._known_origins
        if origin not in allowed:
            raise withheld(origin)
        if name == SESSION + ACCOUNT_ID:
            return self._session.account_id
        if name in ("username", "email"):
            return self._login.value(name) or ""
        stored = self._session.tokens.get(origin, {}).get(name.removeprefix(SESSION), "")
        if self._is_anonymous:
            return ""
        if name.startswith(SESSION) and (stored or not self._uses_saved_token(origin)):
            return self._hide_token(stored, origin)
        value = self._login.value("basic" if name == "basic" else "token") or ""
        if name == SESSION + "authorization" and " " not in value:
            value = f"Bearer {value}"
        return self._hide_token(value, origin)

    def cookies(self, name: str) -> list[str]:
        found = []
        for cookie in self.jar.all():
            if cookie.name != name:
                continue
            if cookie.is_secret:
                # It ends in an escape, so that `urldecode` turns it into the stand-in of the decoded cookie.
                handle = f"{self._prefix}x{len(self._restorable) + 1}x"
                self._restorable[handle + "%2E"] = cookie.value, self._scope_of(cookie)
                self._restorable[handle + "."] = unquote(cookie.value), self._scope_of(cookie)
                found.append(handle + "%2E")
            else:
                found.append(cookie.value)
        return found

    def outgoing(self, request: Request) -> Request:
        origin = origin_of(request.url)
        # A site can be made to put a secret into the address that it redirects to.
        if origin not in self._login.origins:
            barred = self._secrets_barred_from(origin)
            if barred.finds(request.url.encode() + request.body):
                raise withheld(origin)
        if origin not in self._known_origins and self._knows_host_of(origin):
            return self._restored(request, origin)  # another port or scheme is another server, and gets no cookies
        return super().outgoing(self._restored(request, origin))

    def incoming(self, response: Response) -> Response:
        self._hide_cookies()
        redact = Redactor(self._stand_ins).in_markup
        # One pass over everything but the body, since most responses hold no secret at all.
        head = "\n".join([response.url, *(value for _, value in response.headers)]).encode()
        url, *values = redact(head).decode(errors="replace").split("\n")
        body = redact(response.body)
        headers = tuple(zip((name for name, _ in response.headers), values, strict=False))
        return replace(response, url=url, headers=headers, body=body)

    def shown(self, data: Any) -> Any:
        # Decoding may have brought a secret to light, and a password that is a plain word is found only here.
        redact, text = Redactor.masking(self._stand_ins), json.dumps(data, ensure_ascii=False)
        if self._prefix not in text and not redact.may_find(text):
            return data
        return redact.in_json(json.loads(re.sub(rf"{self._prefix}x\d+x(%2E)?", MASK, text)))

    def _browser_session(self) -> SiteSession:
        stored = SiteSession() if self._is_anonymous else self._session
        stored = stored.as_left_by(self.left_by_browser) if self.left_by_browser else stored
        return stored.model_copy(update={"cookies": tuple(self.jar.all())})

    def _knows_host_of(self, origin: str) -> bool:
        return any(endpoint_of(known)[0] == endpoint_of(origin)[0] for known in self._known_origins)

    def _uses_saved_token(self, origin: str) -> bool:
        secrets = self._login.secrets
        return "token" in secrets and origin in self._login.origins and not self._session.tokens

    def _hide_token(self, value: str, origin: str) -> str:
        scheme, token = split_scheme(value)
        return scheme + self._hide(token, {origin}) if token else ""

    def _hide(self, value: str, origins: Collection[str]) -> str:
        """Return a secret's stand-in, and let it be restored for these origins."""
        known = (handle for handle, (held, _) in self._restorable.items() if held == value and handle.endswith("x"))
        handle = next(known, f"{self._prefix}x{len(self._restorable) + 1}x")
        self._restorable[handle] = value, {*origins, *self._restorable.get(handle, ("", ()))[1]}
        # A password keeps the stand-in that is never restored, even where the site also uses it as a token.
        self._stand_ins.setdefault(value, handle)
        return handle

    def _hide_cookies(self) -> None:
        for cookie in self.jar.all():
            for value in cookie_secrets([cookie]):
                self._hide(value, self._scope_of(cookie))

    def _scope_of(self, cookie: Cookie) -> set[str]:
        """Where a cookie may go: its own hosts, and wherever the site's pages copied it into a header."""
        spellings = {cookie.value, unquote(cookie.value)}
        copied = {origin for origin, named in self._session.tokens.items() if spellings & set(named.values())}
        return {origin for origin in self._known_origins if cookie.covers(endpoint_of(origin)[0])} | copied

    def _secrets_barred_from(self, origin: str) -> Redactor:
        allowed = {value for value, origins in self._restorable.values() if origin in origins}
        return Redactor.masking(self._stand_ins.keys() - allowed)

    def _restored(self, request: Request, origin: str) -> Request:
        def restore(text: str, encode: Callable[[str], str]) -> str:
            if self._prefix not in text:
                return text
            for handle, (value, origins) in self._restorable.items():
                if encode(handle) in text and origin not in origins:
                    raise withheld(origin)
                text = text.replace(encode(handle), encode(value))
            return text

        in_body = partial(registry.escape_for, request.media_type)
        return replace(
            request,
            url=restore(request.url, _in_url),
            headers=tuple((name, restore(value, str)) for name, value in request.headers),
            body=restore(request.body.decode(errors="surrogateescape"), in_body).encode(errors="surrogateescape"),
        )


def _in_url(text: str) -> str:
    return quote(text, safe="")
