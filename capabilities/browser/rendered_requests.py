"""Filters a page's requests while it runs for a tool. A read changes nothing, and each write is sent once."""

from dataclasses import replace

from patchright.async_api import BrowserContext

from capabilities.browser.capture import Capture
from capabilities.browser.request_filter import PausedRequest, RequestFilter
from capabilities.effects.classification import classify
from capabilities.effects.request_policy import RENDERED_READ, RENDERED_WRITE, RequestPolicy
from capabilities.errors import NeverSent, Problem
from capabilities.web.messages import Response, Transport
from capabilities.web.rendering import Rendering
from capabilities.web.urls import is_web_url

_SOCKET_PERMIT = "SOCKET "
# A refused image or script does not explain why a run failed, but one of these does.
_ESSENTIAL_RESOURCES = ("document", "fetch", "xhr")


class RenderedRequests:
    def __init__(self, rendering: Rendering, capture: Capture) -> None:
        self._rendering = rendering
        self.write_results: list[Response | Problem | None] = []
        """One for each write that may have left, which is None until it is answered."""
        self.refusal: Problem | None = None
        sockets = [each.removeprefix(_SOCKET_PERMIT) for each in rendering.permits if each.startswith(_SOCKET_PERMIT)]
        self.allows_sockets = bool(sockets) and all(is_web_url(url) and not self._refusal_of(url) for url in sockets)
        self._send: Transport | None = None
        self._written: set[tuple[str, str]] = set()
        self._filter = RequestFilter(
            self._with_permits(RENDERED_READ), capture, self._may_reach, self._send_once, on_blocked=self._note_blocked
        )

    async def install(self, context: BrowserContext) -> None:
        await self._filter.install(context)

    def allow_writes(self, send: Transport) -> None:
        self._send, self._filter.policy = send, self._with_permits(RENDERED_WRITE)

    def block_writes(self) -> None:
        self._send, self._filter.policy = None, self._with_permits(RENDERED_READ)

    def _with_permits(self, policy: RequestPolicy) -> RequestPolicy:
        return replace(policy, permits=self._rendering.permits, allows_sockets=self.allows_sockets)

    def _refusal_of(self, url: str) -> Problem | None:
        try:
            self._rendering.check_destination(url)
        except Problem as refusal:
            return refusal
        return None

    def _note_blocked(self, paused: PausedRequest) -> None:
        if paused.resource_type in _ESSENTIAL_RESOURCES and classify(facts := paused.facts) != "telemetry":
            self._rendering.note_blocked(facts.label)

    async def _may_reach(self, paused: PausedRequest) -> bool:
        refusal = self._refusal_of(paused.request.url)
        if refusal and paused.resource_type in _ESSENTIAL_RESOURCES:
            self.refusal = refusal
        return refusal is None

    async def _send_once(self, paused: PausedRequest) -> None:
        facts = paused.facts
        operation = facts.label, facts.operation_name
        if self._send is None or operation in self._written:
            await paused.block()
            return
        self._written.add(operation)
        index = len(self.write_results)
        self.write_results.append(None)
        try:
            response = await self._send(paused.as_write())
        except Problem as problem:
            self.write_results[index] = problem
            if isinstance(problem, NeverSent):
                self.refusal = problem
            await paused.abort()
        else:
            self.write_results[index] = response
            await paused.fulfill(response)
