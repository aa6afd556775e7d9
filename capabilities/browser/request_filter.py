"""What a page may send while it runs for a tool. A read changes nothing, and a write goes out once."""

import contextlib
import re
from dataclasses import dataclass, field

from patchright.async_api import BrowserContext, Error, Route

from capabilities.browser.capture import Capture
from capabilities.compiler.effects import classify, is_plain_read
from capabilities.compiler.steps import Step
from capabilities.errors import NeverSent, Problem
from capabilities.recording.model import Exchange
from capabilities.web.messages import Request, Response, Transport
from capabilities.web.rendering import Rendering
from capabilities.web.urls import is_web_url, without_query

_OF_THE_CONNECTION = re.compile(r"host|connection|content-length|content-encoding|transfer-encoding|accept-encoding")


@dataclass
class Traffic:
    context: BrowserContext
    rendering: Rendering
    capture: Capture
    send_write: Transport | None
    """None while only reads may pass. Chromium repeats a request when a connection breaks, so it sends no write."""
    answers: list[Response | Problem | None] = field(default_factory=list)
    """One for each write that may have left, which is None while it is out."""
    has_a_socket: bool = False
    refusal: Problem | None = None
    _written: set[object] = field(default_factory=set)

    async def watch(self) -> None:
        await self.context.route("**/*", self._decide)
        # The library can stop all of a page's sockets or none.
        sockets = [each.removeprefix("SOCKET ") for each in self.rendering.permits if each.startswith("SOCKET ")]
        self.has_a_socket = bool(sockets) and all(is_web_url(url) and self._may_reach(url) for url in sockets)
        if not self.has_a_socket:
            await self.context.route_web_socket(re.compile(""), lambda socket: socket.close())

    def _is_permitted(self, method: str, url: str) -> bool:
        asked = f"{method} {without_query(url)}"
        patterns = (re.escape(each).replace(r"\*", "[^/]*") for each in self.rendering.permits)
        return any(re.fullmatch(pattern, asked) for pattern in patterns)

    def _may_reach(self, url: str, *, is_needed: bool = False) -> bool:
        try:
            self.rendering.check_destination(url)
        except Problem as refusal:
            self.refusal = refusal if is_needed else self.refusal
            return False
        return True

    async def _decide(self, route: Route) -> None:
        sent = route.request
        request = Request(sent.method, sent.url, tuple(sent.headers.items()), sent.post_data_buffer or b"")
        with contextlib.suppress(Error):  # the page has gone
            if not is_web_url(sent.url):
                return await route.continue_()
            step = Step(0, [Exchange(0, "fetch", request, None)])
            is_needed = sent.resource_type in ("document", "fetch", "xhr")
            if sent.resource_type not in ("media", "font") and self._may_reach(sent.url, is_needed=is_needed):
                effect, is_permitted = classify(step, set()), self._is_permitted(sent.method, sent.url)
                is_a_read = effect in ("read", "sign_in") or (effect == "doubt" and not self.send_write)
                if is_plain_read(request) or (is_permitted and is_a_read):
                    return await route.continue_()
                which = step.label, step.operation_name
                if is_permitted and self.send_write and which not in self._written:
                    self._written.add(which)
                    return await self._write(route, request, self.send_write)
            self.capture.forget(sent)
            await route.abort("aborted")
        return None

    async def _write(self, route: Route, request: Request, send: Transport) -> None:
        request, place = as_a_write(request), len(self.answers)
        self.answers.append(None)
        try:
            self.answers[place] = answer = await send(request)
        except Problem as problem:
            self.answers[place] = problem
            self.refusal = problem if isinstance(problem, NeverSent) else self.refusal
            return await route.abort("aborted")
        return await hand_back(route, answer)


def as_a_write(request: Request) -> Request:
    """A page's request, for the server to send in its place. It has the cookies that the browser would have sent."""
    headers = tuple((name, value) for name, value in request.headers if not _OF_THE_CONNECTION.fullmatch(name))
    return Request(request.method, request.url, headers, request.body, True)


async def hand_back(route: Route, answer: Response) -> None:
    if answer.status in (307, 308):  # the browser would send it again
        return await route.abort("aborted")
    names = {name for name, _ in answer.headers if not _OF_THE_CONNECTION.fullmatch(name)}
    received = {name: "\n".join(answer.header_values(name)) for name in names}
    return await route.fulfill(status=answer.status, headers=received, body=answer.body)
