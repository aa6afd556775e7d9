"""Run a harness once, from its first request to its checked result."""

from collections.abc import Callable, Mapping
from typing import Any

from capabilities.errors import ConnectionBroke, Problem
from capabilities.harness.model import Check, Harness, Operation
from capabilities.replay.bindings import resolve_binding
from capabilities.replay.checks import enforce_guard, is_declared_empty, passes
from capabilities.replay.custody import Custody
from capabilities.replay.failures import failure_of
from capabilities.replay.reading import Reader
from capabilities.replay.requests import build_request
from capabilities.replay.results import result_of
from capabilities.replay.symptoms import find_symptom
from capabilities.replay.values import Scope
from capabilities.replay.visit import Visit
from capabilities.web.messages import Request, Response, Transport
from capabilities.web.text import as_text
from capabilities.web.urls import origin_of, resolve, site_of, without_query

Observer = Callable[[str, dict[str, Any]], None]


class Execution:
    """`responses` stays readable after a failure, which is how proving learns what a failure looks like."""

    def __init__(
        self,
        harness: Harness,
        inputs: Mapping[str, object],
        send: Transport,
        observe: Observer = lambda *_: None,
        new_custody: Callable[[], Custody] = Custody,
    ) -> None:
        self.responses: dict[str, Response] = {}
        self.custody = new_custody()
        self._harness, self._send, self._observe, self._new_custody = harness, send, observe, new_custody
        self._scope = Scope(inputs, self._bind, lambda name: self.custody.secret(name, self._origin))
        self._visit = Visit(send, self.custody)
        self._origin = ""

    @property
    def answer(self) -> Response | None:
        return self.responses.get(self._harness.answer.source)

    async def run(self) -> dict[str, Any]:
        """The result, or a Problem. There is no result that has not passed every check."""
        try:
            result: dict[str, Any] = self.custody.shown(await self._run())
        except Problem as problem:
            raise Problem(problem.code, self.custody.shown(problem.message)) from None
        return result

    async def _run(self) -> dict[str, Any]:
        for operation in self._harness.operations:
            for guard in self._harness.guards:
                if guard.before == operation.id:
                    enforce_guard(guard, self._scope)
            url = self._url_of(operation)
            self._origin = origin_of(url)
            request = build_request(operation, url, self._scope)
            sent = {"operation": operation.id, "method": request.method, "url": without_query(request.url)}
            self._observe("DispatchStarted", sent)
            response = self.responses[operation.id] = await self._fetch(operation, request)
            seen = {"operation": operation.id, "status": response.status, "bytes": len(response.body)}
            self._observe("ObservationRecorded", seen)
            await self._verify(operation, response)
        self._observe("OutcomeVerified", {"checks": len(self._harness.outcome)})
        wanted = self._harness.answer
        reader = Reader(self.responses[wanted.source], self.custody.cookies)
        result = result_of(wanted, reader.response)
        return result | {"items": []} if is_declared_empty(wanted, reader, self._scope) else result

    async def _fetch(self, operation: Operation, request: Request) -> Response:
        try:
            return await self._visit.fetch(request)
        except ConnectionBroke:
            if operation.effect != "read":
                raise
            # A site may close an idle connection just as it is used again.
            return await self._visit.fetch(request)

    def _url_of(self, operation: Operation) -> str:
        if isinstance(operation.url, str):
            return operation.url
        url = resolve(next(reversed(self.responses.values())).url, self._scope.text(operation.url))
        known = [*self._harness.urls, *(response.url for response in self.responses.values())]
        if url is None or origin_of(url) not in map(origin_of, known):
            target = origin_of(url) if url else "something that is not a web address"
            message = (
                f"The link for {operation.id!r} leads to {target}, outside this tool's site, so it was not followed."
            )
            raise Problem("destination_refused", message)
        return url

    def _bind(self, name: str) -> object:
        binding = self._harness.bindings[name]
        response = self.responses[binding.source] if binding.source else Response("", 0)
        value = resolve_binding(name, binding, Reader(response, self.custody.cookies), self._scope)
        logged = {} if binding.secret else {"value": _loggable(self.custody.shown(value))}
        self._observe("BindingResolved", {"binding": name} | logged)
        return value

    async def _verify(self, operation: Operation, response: Response) -> None:
        if symptom := find_symptom(response, self._scope.inputs.values(), operation.tolerate):
            raise symptom
        reader = Reader(response, self.custody.cookies)
        mark = self._harness.sign_in and self._harness.sign_in.shows
        if mark and operation.id == self._harness.answer.source and not reader.holds(mark, self._scope):
            raise Problem("login_required", f"{site_of(response.url)} sent the page as it shows it to a stranger.")
        for check in self._harness.outcome:
            if check.source != operation.id or passes(check, reader, self._scope, self._harness.answer):
                continue
            if not (check.control and await self._control_passes(check)):
                raise failure_of(check, response, self._scope)

    async def _control_passes(self, doubted: Check) -> bool:
        """A search may match on what it does not show. If nonsense finds nothing, the site does heed the input."""
        outcome = tuple(
            check.model_copy(update={"control": {}})
            for check in self._harness.outcome
            if check is doubted or not check.control
        )
        harness = self._harness.model_copy(update={"outcome": outcome})
        try:
            inputs = {**self._scope.inputs, **doubted.control}
            await Execution(harness, inputs, self._send, self._observe_control, self._new_custody).run()
        except Problem as problem:
            return problem.code == "not_found"
        return True

    def _observe_control(self, kind: str, payload: dict[str, Any]) -> None:
        if kind != "OutcomeVerified":
            self._observe(kind, payload | {"control": True})


def _loggable(value: object) -> str:
    return as_text(value).partition("?")[0][:200]
