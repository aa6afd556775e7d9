"""Replay a site's sign-in over HTTP. Nothing that the site answers here is ever shown to a caller."""

from typing import Protocol

from capabilities.errors import Problem
from capabilities.harness.flow import Flow, FlowOperation
from capabilities.harness.values import secrets_in
from capabilities.replay.bindings import resolve_binding
from capabilities.replay.error_responses import detect_error
from capabilities.replay.login_responses import asks_for_code, is_refusal
from capabilities.replay.reader import Reader
from capabilities.replay.redirects import RedirectFollower
from capabilities.replay.requests import build_request
from capabilities.replay.session_secrets import SessionSecrets, withheld
from capabilities.replay.values import Scope
from capabilities.web.messages import Request, Response, Transport
from capabilities.web.urls import origin_of, resolve
from vault.login import Login
from vault.redaction import Redactor
from vault.site_session import SiteSession

_PROOFS = frozenset({"password", "basic", "totp"})


class LoginRefused(Exception):
    """The site turned the login down."""

    def __init__(self, field: str = "password") -> None:
        self.field = field


class NeedsBrowser(Exception):
    """The sign-in is not as it was learned. That says nothing against the login."""


class NeedsPerson(Exception):
    """The site wants what no program may give: an approval, a passkey or a CAPTCHA."""


class SignInHooks(Protocol):
    """What a sign-in needs from the one who runs it."""

    async def before_password(self, origin: str) -> None: ...

    async def code(self, origin: str) -> str:
        """A one-time code. Raises Refused when it is asked again and has no better one."""


class _LoginCustody(SessionSecrets):
    def __init__(self, login: Login) -> None:
        super().__init__()
        self.origins: set[str] = set()
        self._login = login
        self._redact = Redactor.masking(login.hidden_values)

    def outgoing(self, request: Request) -> Request:
        origin = origin_of(request.url)
        if origin not in self._login.origins and (request.body or self._redact(request.url) != request.url):
            raise withheld(origin)
        if origin in self._login.origins:
            self.origins.add(origin)
            return super().outgoing(request)
        return request


class HttpSignIn:
    def __init__(self, flow: Flow, login: Login, attempt: SignInHooks, send: Transport) -> None:
        self._flow, self._login, self._attempt = flow, login, attempt
        self._custody = _LoginCustody(login)
        self._visit = RedirectFollower(send, self._custody)
        self._scope = Scope({}, self._bind, self._reveal)
        self._responses: dict[str, Response] = {}
        self._code = ""

    @staticmethod
    def can_serve(flow: Flow, login: Login) -> bool:
        """A password or a token that would leave the login's origins is the site's own page's to send."""
        return bool(flow.operations) and flow.origins <= set(login.origins)

    async def run(self, old: SiteSession) -> SiteSession:
        last = Response("", 0)
        for operation in self._flow.operations:
            if operation.when is None or Reader(last).holds(operation.when, self._scope):
                is_proof = bool(_PROOFS & secrets_in(operation))
                last = await (self._prove(operation, old) if is_proof else self._prepare(operation))
            self._responses[operation.id] = last
        try:
            tokens = self._tokens()
        except Problem:
            raise LoginRefused from None
        for check in self._flow.outcome:
            if not Reader(self._responses[check.source], self._custody.cookies).holds(check, self._scope):
                raise LoginRefused
        return SiteSession(
            cookies=tuple(self._custody.jar.all()), origins=frozenset(self._custody.origins), tokens=tokens
        )

    async def _prepare(self, operation: FlowOperation) -> Response:
        response = await self._visit.fetch(self._request(operation))
        self._raise_if_unable(response)
        return response

    async def _prove(self, operation: FlowOperation, old: SiteSession) -> Response:
        # Added only now: a session that is still alive would have kept the site from showing its form.
        own = {cookie.key for cookie in self._custody.jar.all()}
        marks = {check.cookie for check in self._flow.outcome}
        self._custody.jar.add(
            c for c in old.cookies if c.may_remember_the_device and c.key not in own and c.name not in marks
        )
        wanted = secrets_in(operation)
        while True:
            origin = origin_of(self._request(operation).url)
            if "totp" in wanted:
                self._code = await self._attempt.code(origin)
            if wanted & {"password", "basic"}:
                await self._attempt.before_password(origin)
            request = self._request(operation)
            response = await self._visit.fetch(request)
            was_redirected = self._visit.was_redirected
            if not was_redirected:
                self._raise_if_unable(response)
            is_refused = is_refusal(response, was_redirected)
            if wanted & _PROOFS == {"totp"} and (is_refused or asks_for_code(response)):
                if response.format == "html":  # the form is shown again, with new hidden fields
                    self._responses[next(reversed(self._responses))] = response
                continue
            if self._code_comes_next(operation, response):
                return response
            if asks_for_code(response) or (response.status in (404, 405) and not was_redirected):
                raise NeedsBrowser
            if is_refused:
                raise LoginRefused
            return response

    def _code_comes_next(self, operation: FlowOperation, response: Response) -> bool:
        later = self._flow.operations[self._flow.operations.index(operation) + 1 :]
        return any(each.when and Reader(response).holds(each.when, self._scope) for each in later)

    def _raise_if_unable(self, response: Response) -> None:
        symptom = detect_error(response, tolerate=("error_page",))
        if symptom and symptom.code == "challenge":
            raise NeedsPerson
        if symptom and symptom.code in ("site_error", "site_busy"):
            # Without the site's words, which may repeat what it was sent.
            raise Problem(
                symptom.code, f"{origin_of(response.url)} answered {response.status} to the sign-in. Try later."
            )

    def _request(self, operation: FlowOperation) -> Request:
        try:
            url = resolve(self._flow.page, self._scope.text(operation.url)) or ""
            request = build_request(operation, url, self._scope)
        except Problem:
            raise NeedsBrowser from None
        if not url or (secrets_in(operation) and origin_of(url) not in self._login.origins):
            raise NeedsBrowser
        return request

    def _tokens(self) -> dict[str, dict[str, str]]:
        tokens: dict[str, dict[str, str]] = {}
        for token in self._flow.tokens:
            for origin in token.origins:
                tokens.setdefault(origin, {})[token.name] = self._scope.text(token.value)
        return tokens

    def _bind(self, name: str) -> object:
        binding = self._flow.bindings[name]
        response = self._responses[binding.source] if binding.source else Response("", 0)
        return resolve_binding(name, binding, Reader(response, self._custody.cookies), self._scope)

    def _reveal(self, name: str) -> str:
        return self._code if name == "totp" else self._login.value(name) or ""
