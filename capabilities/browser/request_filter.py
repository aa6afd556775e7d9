"""Applies a RequestPolicy to the routes and WebSockets of a browser context."""

import contextlib
import re
from collections.abc import Awaitable, Callable, Collection
from dataclasses import dataclass

from patchright.async_api import BrowserContext, Error, Route, WebSocketRoute

from capabilities.basics import Json
from capabilities.browser.capture import Capture
from capabilities.effects.request_facts import RequestFacts
from capabilities.effects.request_policy import RequestPolicy
from capabilities.web.dates import UNIX_TIME
from capabilities.web.messages import Request, Response
from capabilities.web.urls import is_web_url, without_query
from vault.recognition import names_credential, names_password
from vault.redaction import MASK, Redactor

_CONNECTION_HEADERS = frozenset(
    {"host", "connection", "content-length", "content-encoding", "transfer-encoding", "accept-encoding"}
)


class PausedRequest:
    """A request that the browser holds until it is allowed, blocked, aborted or fulfilled."""

    def __init__(self, route: Route, capture: Capture) -> None:
        self._route, self._capture = route, capture
        source = route.request
        self.request = Request(source.method, source.url, tuple(source.headers.items()), source.post_data_buffer or b"")
        self.resource_type = source.resource_type
        self.is_navigation = source.is_navigation_request()

    @property
    def facts(self) -> RequestFacts:
        return RequestFacts.of(self.request, is_document=self.is_navigation)

    @property
    def lacks_body(self) -> bool:
        """The browser does not hand over a body that is a file or a stream."""
        return bool(self.request.header("content-type")) and self._route.request.post_data_buffer is None

    def preview(self, secrets: Collection[str]) -> Json:
        """What it would send, without secrets, and without the tokens and times that a second try would change."""
        redact, fields = Redactor.masking(secrets), {}
        for field in self.facts.fields:
            is_timestamp = field.zone == "query" and UNIX_TIME.fullmatch(field.text)
            if field.zone in ("path", "headers") or is_timestamp:
                continue
            name = ".".join(map(str, field.where[1:])) or "body"
            is_secret = names_credential(field.name) or names_password(field.name)
            name = f"{field.zone}.{name}" if name in fields else name  # or one would hide the other from the approver
            fields[name] = MASK if is_secret else redact(field.text)
        return {"method": self.request.method, "url": redact(without_query(self.request.url)), "body": fields}

    def as_write(self, authorization: str | None = None) -> Request:
        """The request, cookies included, for the server to send. Chromium would repeat it if the connection broke."""
        headers = [(name, value) for name, value in self.request.headers if name not in _CONNECTION_HEADERS]
        if authorization:
            headers.insert(0, ("authorization", authorization))
        return Request(self.request.method, self.request.url, tuple(headers), self.request.body, is_write=True)

    def record_as_sent(self, request: Request, response: Response | None) -> None:
        self._capture.note_sent_by_server(self._route.request, request, response)

    async def allow(self) -> None:
        await self._route.continue_()

    async def block(self) -> None:
        """Fail the request, and leave it out of the recording."""
        self._capture.forget(self._route.request)
        await self.abort()

    async def abort(self) -> None:
        await self._route.abort("aborted")

    async def fulfill(self, response: Response) -> None:
        """Give the page the response to a request that the server has sent in its place.

        Writes leave that way, because Chromium sends a request again when its connection breaks.
        """
        if response.status in (307, 308):  # the browser would send it again
            await self.abort()
            return
        names = {name for name, _ in response.headers} - _CONNECTION_HEADERS
        headers = {name: "\n".join(response.header_values(name)) for name in names}
        await self._route.fulfill(status=response.status, headers=headers, body=response.body)


@dataclass
class RequestFilter:
    policy: RequestPolicy
    """It may be replaced while the filter is installed, but its rule for sockets is read only once."""
    capture: Capture
    may_reach: Callable[[PausedRequest], Awaitable[bool]]
    """Checks the destination, before the policy is asked."""
    review: Callable[[PausedRequest], Awaitable[None]]
    """Settles each request that the policy marks for review."""
    passwords: Callable[[], Collection[str]] = tuple
    on_blocked_socket: Callable[[], None] = lambda: None
    on_blocked: Callable[[PausedRequest], None] = lambda paused: None

    async def install(self, context: BrowserContext) -> None:
        await context.route("**/*", self._on_request)
        if not self.policy.allows_sockets:
            await context.route_web_socket(re.compile(""), self._on_socket)

    async def _on_request(self, route: Route) -> None:
        paused = PausedRequest(route, self.capture)
        with contextlib.suppress(Error):  # the page has gone
            if not is_web_url(paused.request.url):
                await paused.allow()
            elif not await self.may_reach(paused):
                await paused.block()
            else:
                match self.policy.decide(paused.request, paused.resource_type, self.passwords()):
                    case "allow":
                        await paused.allow()
                    case "block":
                        self.on_blocked(paused)
                        await paused.block()
                    case "review":
                        await self.review(paused)

    async def _on_socket(self, socket: WebSocketRoute) -> None:
        self.on_blocked_socket()
        await socket.close()
