"""Run a harness's reads, from its first request to its checked result."""

import contextlib
import weakref
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any
from urllib.parse import urlsplit

from selectolax.lexbor import LexborNode

from capabilities.codecs import registry
from capabilities.codecs.event_stream import has_line
from capabilities.codecs.tree import as_text
from capabilities.errors import ConnectionBroke, Problem
from capabilities.harness.model import Binding, Check, Harness, Operation, Pages, Paging, Prefill, Result, Scan
from capabilities.harness.optional_inputs import for_inputs
from capabilities.harness.phases import checks_on
from capabilities.harness.request_fields import field_at, with_field
from capabilities.harness.values import BindingValue, slots_in
from capabilities.replay.bindings import resolve_binding
from capabilities.replay.check_failures import failure_of
from capabilities.replay.checks import enforce_guard, passes
from capabilities.replay.clock import REAL_CLOCK, Clock
from capabilities.replay.error_responses import detect_error
from capabilities.replay.next_page import at_link
from capabilities.replay.page_walk import MOST_PAGES
from capabilities.replay.paging import Paginator, first_page_inputs
from capabilities.replay.polling import poll
from capabilities.replay.read_result import heading_jumped_to, read_result
from capabilities.replay.reader import Reader
from capabilities.replay.record_lists import ListExtent
from capabilities.replay.record_results import RecordResult
from capabilities.replay.records import forms_at, in_its_row
from capabilities.replay.redirects import RedirectFollower
from capabilities.replay.requests import build_request
from capabilities.replay.results import result_of
from capabilities.replay.scans import ScannedList, Scanner
from capabilities.replay.second_opinions import SITE_TROUBLE, SecondOpinions
from capabilities.replay.server_actions import with_current_action
from capabilities.replay.session_secrets import SessionSecrets
from capabilities.replay.values import Scope
from capabilities.web.embedded import as_response, data_in
from capabilities.web.forms import form_fields
from capabilities.web.messages import Request, Response, Transport
from capabilities.web.parsing_cost import parse_aside
from capabilities.web.soft_navigation import page_address
from capabilities.web.urls import origin_of, resolve, site_of, without_query

Observer = Callable[[str, dict[str, Any]], None]
LIST_PROGRESS = "ListProgress"
"""An observation that is shown while the run works, and is no event."""
_LONGEST_LOGGED_VALUE = 200


@dataclass(frozen=True)
class BindingDecisions:
    """What has been settled about a run's bindings, by name."""

    choices: Mapping[str, str] = field(default_factory=dict)
    """Which of several entries the caller means. It must still be on offer."""
    pins: Mapping[str, object] = field(default_factory=dict)
    """Values that are not looked up again."""


@dataclass(frozen=True)
class ExecutionRecipe:
    """What it takes to begin an execution anew in another process."""

    harness: Harness
    inputs: Mapping[str, object]
    new_session_secrets: Callable[[], SessionSecrets]
    decided: BindingDecisions
    generated: Mapping[str, object]
    extent: ListExtent | None = None

    def start(self, send: Transport, observe: Observer) -> "Execution":
        execution = Execution(self.harness, self.inputs, send, observe, self.new_session_secrets, self.decided)
        execution.scope.generated.update(self.generated)
        execution.extent = self.extent
        return execution


@dataclass(frozen=True)
class ExecutionProgress:
    """What an execution has gathered."""

    responses: dict[str, Response]
    requests_sent: int
    session_secrets: SessionSecrets
    scanned: dict[str, ScannedList]
    jumped: set[str]
    generated: dict[str, object]


class Execution:
    """One pass through a harness. `responses` outlasts a failure, so that proving can learn what one looks like."""

    def __init__(
        self,
        harness: Harness,
        inputs: Mapping[str, object],
        send: Transport,
        observe: Observer = lambda *_: None,
        new_session_secrets: Callable[[], SessionSecrets] = SessionSecrets,
        decided: BindingDecisions | None = None,
        clock: Clock = REAL_CLOCK,
    ) -> None:
        self.responses: dict[str, Response] = {}
        self.requests_sent = 0
        self.extent: ListExtent | None = None
        """If it is set, a list's result is its records alone."""
        self.observe, self.clock = observe, clock
        self.session_secrets = new_session_secrets()
        defaults: dict[str, object] = {**harness.defaults, **first_page_inputs(harness)}
        # A cycle would keep each parsed page until the collector runs, and the collector cannot see a page's size.
        own = weakref.proxy(self)
        bind, reveal = partial(Execution._bind, own), partial(Execution._reveal, own)
        self.scope = Scope(defaults | dict(inputs), bind, reveal, clock.now)
        self.harness = for_inputs(harness, self.scope.inputs)
        self.send, self._new_session_secrets = send, new_session_secrets
        self._decided = decided or BindingDecisions()
        self._origin = ""  # of the request that is being built
        self._jumped: set[str] = set()  # the operations that were redirected to another path
        self._pages: dict[str, Response] = {}
        self._given = inputs
        self._is_far_in_a_list = False
        self._scanned: dict[str, ScannedList] = {}

    @property
    def answer(self) -> Response | None:
        return self.responses.get(self.harness.answer.source)

    @property
    def recipe(self) -> ExecutionRecipe:
        return ExecutionRecipe(
            self.harness, dict(self._given), self._new_session_secrets, self._decided, self.scope.generated, self.extent
        )

    @property
    def progress(self) -> ExecutionProgress:
        return ExecutionProgress(
            self.responses, self.requests_sent, self.session_secrets, self._scanned, self._jumped, self.scope.generated
        )

    @progress.setter
    def progress(self, made: ExecutionProgress) -> None:
        self.responses, self.requests_sent = made.responses, made.requests_sent
        self.session_secrets, self._scanned, self._jumped = made.session_secrets, made.scanned, made.jumped
        self.scope.generated.update(made.generated)

    @property
    def _redirects(self) -> RedirectFollower:
        return RedirectFollower(self.send, self.session_secrets)

    def continued(self, harness: Harness, pins: Mapping[str, object] | None = None) -> "Execution":
        """Go on from here with the same cookies, in a session that is known to be alive."""
        decided = self._decided if pins is None else replace(self._decided, pins=pins)
        return self._fork(harness.model_copy(update={"sign_in": None}), self.scope.inputs, decided)

    def _fork(self, harness: Harness, inputs: Mapping[str, object], decided: BindingDecisions) -> "Execution":
        fork = Execution(harness, inputs, self.send, self.observe, lambda: self.session_secrets, decided, self.clock)
        fork.responses, fork._scanned = dict(self.responses), dict(self._scanned)
        return fork

    @contextlib.contextmanager
    def masking(self) -> Iterator[None]:
        """Mask the secrets in any Problem raised inside: its message may quote the site, and the site a secret."""
        try:
            yield
        except Problem as problem:
            problem.message, problem.details = self.session_secrets.shown([problem.message, problem.details])
            problem.args = problem.code, problem.message, problem.details
            raise problem from None

    async def run(self) -> dict[str, Any]:
        """Return a result that has passed every check, or raise a Problem."""
        with self.masking():
            spec, missing = self.harness.answer, set[str]()
            extras = {part.source for part in spec.also.values()} - {spec.source}
            for operation in self.harness.operations:
                try:
                    await self.read(operation)
                except Problem as problem:
                    if problem.code != "not_found" or operation.id not in extras:
                        raise
                    missing.add(operation.id)
            for source in missing:
                self.responses.pop(source, None)
            result = await self._result(spec)
            if spec.also and not spec.outputs:
                also = {
                    name: None if part.source in missing else result_of(part, self.responses[part.source])
                    for name, part in spec.also.items()
                }
                result = result | {"also": also}
            shown: dict[str, Any] = self.session_secrets.shown(result)
        return shown

    async def _result(self, spec: Result) -> dict[str, Any]:
        reader = self.reader_of(spec.source)
        operation = next(each for each in self.harness.operations if each.id == spec.source)
        turn = partial(self.fetch_page, operation, spec.paging, reader.response)
        paginator = Paginator(self.harness, self.scope, self._given, turn)
        records = RecordResult(paginator, self.responses, self.extent, self.clock, self._report, self._lost_in)
        return await read_result(records, reader, has_jumped=spec.source in self._jumped)

    def _report(self, progress: dict[str, Any]) -> None:
        self._is_far_in_a_list = progress["pages"] >= MOST_PAGES
        self.observe(LIST_PROGRESS, progress)

    async def _lost_in(self, inputs: Mapping[str, object]) -> set[str] | None:
        """The outputs that no record has for these inputs. None if there is no record to tell."""
        control = self._control(self.harness, inputs)
        try:
            result = await control.run()
        except Problem as problem:
            if problem.code in SITE_TROUBLE:
                raise
            return set(problem.details["lost"]) if problem.details and "lost" in problem.details else None
        return set() if result.get("items") or result.get("record") else None

    async def fetch_page(
        self, operation: Operation, paging: Pages | None, before: Response, target: str | int | None
    ) -> Response:
        """Fetch and check the page of an operation's list that has this link, cursor, number or offset."""
        harness, inputs = self.harness, self.scope.inputs
        operation = operation.model_copy(update={"scan": None})
        if paging and paging.by == "link":
            operation = at_link(
                operation, self._within_site(str(target), before.url, operation), before.url, self.scope
            )
        elif isinstance(paging, Paging) and paging.start:
            inputs = {**inputs, paging.start.slot: target}
        elif paging:
            is_text = isinstance(field_at(operation, paging.field), str)
            operation = with_field(operation, paging.field, str(target) if is_text else target)
        # A link need not repeat the inputs, and what a scan looks for is on only one of its pages.
        if not isinstance(paging, Paging) or paging.by == "link":
            is_scan = harness.writes or operation.id != harness.answer.source
            outcome = (check for check in harness.outcome if (check.format if is_scan else not slots_in(check)))
            harness = harness.model_copy(update={"outcome": tuple(outcome)})
        following = self._fork(harness, inputs, self._decided)
        if self._is_far_in_a_list:  # a run keeps its events, and there may be thousands of pages
            following.observe = lambda *_: None
        try:
            await following.read(operation)
        finally:
            self.requests_sent += following.requests_sent
        return following.responses[operation.id]

    async def _scan(self, operation: Operation, scan: Scan) -> Response:
        bindings = (each for each in self.harness.bindings.values() if each.source == operation.id)
        picks = [each for each in bindings if each.each and slots_in(each.where)]
        # A read that confirms a write looks for the record that its checks name.
        for check in (each for each in checks_on(self.harness, operation) if each.appears and each.each):
            naming = (each for each in check.all_of if slots_in(each) and slots_in(each) <= slots_in(scan.search))
            picks += [Binding(each=check.each, where=each) for each in naming]
        scanned = await Scanner(scan, picks, self.scope, self.fetch_page).read(operation, self.responses[operation.id])
        self._scanned[operation.id], self.responses[operation.id] = scanned, scanned.response
        return scanned.response

    async def read(self, operation: Operation) -> None:
        await self.fetch(operation)
        await self.verify(operation)

    async def fetch(self, operation: Operation) -> Response:
        """Send a read with the built-in checks alone, repeat it until its `until` holds, and go through its pages."""
        self._scanned.pop(operation.id, None)
        response = await self._poll(operation)
        return await self._scan(operation, operation.scan) if operation.scan else response

    async def _poll(self, operation: Operation) -> Response:
        if operation.until is None:
            return await self._fetch_once(operation)

        async def ask() -> Reader:
            await self._fetch_once(operation)
            return self.reader_of(operation.id)

        return await poll(operation.until, ask, self.scope, self.clock)

    async def _fetch_once(self, operation: Operation) -> Response:
        assert operation.effect == "read"
        request = self.request_for(operation)
        response = self._fetched_before(operation, request) or await self._get(operation, request)
        self.responses[operation.id] = response
        if operation.until and response.status in operation.until.pending:
            return response
        if error := detect_error(response, self.scope.inputs.values(), operation.tolerate):
            raise error
        if operation.stream_end and not has_line(response.body, operation.stream_end):
            raise Problem("site_unreachable", f"The stream from {site_of(response.url)} broke off. Try again later.")
        if operation.embedded:
            data = data_in(response).get(operation.embedded) if response.is_page else None
            if data is None:
                cause = f"The page no longer carries its data in {operation.embedded!r}."
                raise Problem("unexpected_response", f"{cause} Try later; if it has changed, teach the task again.")
            response = self.responses[operation.id] = as_response(response, data)
        return response

    def _fetched_before(self, operation: Operation, request: Request) -> Response | None:
        """The page that a search jumped to, or the one whose data is wanted."""
        if operation.embedded and request.method == "GET" and request.url in self._pages:
            return self._pages[request.url]
        link = self.harness.bindings[operation.url.binding] if isinstance(operation.url, BindingValue) else None
        landing = self.responses.get(link.source or "") if link and link.jumps else None
        return landing if landing and landing.url == request.url and landing.is_page else None

    async def _get(self, operation: Operation, request: Request) -> Response:
        self._note_dispatch(operation, request)
        try:
            response = await self._redirects.fetch(request)
        except ConnectionBroke:
            # A site may close an idle connection just as it is used again.
            response = await self._redirects.fetch(request)
        if urlsplit(response.url).path.rstrip("/") != urlsplit(request.url).path.rstrip("/"):
            self._jumped.add(operation.id)
            response = await self._login_page_behind(replace(request, url=response.url), response) or response
        self._note_response(operation, response, response.status)
        await parse_aside(response)
        self._pages = {request.url: response} if request.method == "GET" else {}
        return response

    async def _login_page_behind(self, request: Request, response: Response) -> Response | None:
        """A login page's data does not show that it is one. Its plain page does."""
        if (address := page_address(request, response)) is None:
            return None
        page = await self._redirects.fetch(Request("GET", address))
        error = detect_error(page)
        return page if error and error.code == "login_required" else None

    async def write(
        self, operation: Operation, request: Request, outgoing: Request
    ) -> tuple[Response, Response | None]:
        self._note_dispatch(operation, request)
        answer, landing = await self._redirects.write(request, outgoing)
        self._note_response(operation, landing or answer, answer.status)
        await parse_aside(landing or answer)
        return answer, landing

    async def verify(self, operation: Operation) -> None:
        reader = self.reader_of(operation.id)
        signed_in = self.harness.sign_in.shows if self.harness.sign_in else None
        if signed_in and operation.id == self.harness.answer.source and not reader.holds(signed_in, self.scope):
            raise Problem(
                "login_required", f"{site_of(reader.response.url)} sent the page as it shows it to a stranger."
            )
        has_jumped = operation.id == self.harness.answer.source and operation.id in self._jumped
        if has_jumped and heading_jumped_to(self.harness, reader.response, self.scope):
            return
        second_opinions = SecondOpinions(self.harness, self.scope, self._rerun)
        for check in self.harness.outcome:
            is_compared = check.appears or check.unchanged  # with a read on the other side of a write
            if check.source != operation.id or is_compared or passes(check, reader, self.scope, self.harness.answer):
                continue
            if not await second_opinions.overrule(check, reader):
                raise failure_of(check, reader.response, self.scope, self.harness.answer)

    def request_for(self, operation: Operation) -> Request:
        for guard in self.harness.guards:
            if guard.before == operation.id:
                enforce_guard(guard, self.scope)
        url, operation = self.url_of(operation), self._with_checked_format(operation)
        self._origin = origin_of(url)
        prefilled = form_fields(self.form_of(operation.prefill)) if operation.prefill else None
        request = build_request(in_its_row(operation, prefilled or {}, self.scope), url, self.scope, prefilled)
        return self._from_its_page(request, operation)

    def _with_checked_format(self, operation: Operation) -> Operation:
        """A check that demands a format also says how to read the response."""
        if operation.format is None:
            for check in self.harness.outcome:
                if (
                    check.source == operation.id
                    and check.format
                    and not registry.is_basic(registry.response_codecs()[check.format])
                ):
                    return operation.model_copy(update={"format": check.format})
        return operation

    async def prepare(self, write: Operation) -> Request:
        """A write's request, with all that has to be looked up before it is sent."""
        return await with_current_action(self.request_for(write), self._redirects.fetch)

    def _from_its_page(self, request: Request, operation: Operation) -> Request:
        """A `referer` that is only an origin stands for the page that the run has come from, if it has loaded one."""
        if not (referer := request.header("referer")) or urlsplit(referer).path != "/":
            return request
        loaded = [
            each.id for each in self.harness.operations if "accept" not in each.headers and each.id != operation.id
        ]
        sources = [*loaded, operation.prefill.source] if operation.prefill else loaded
        pages = [self.responses[name].url for name in sources if name in self.responses]
        if not pages or not (pages[-1].startswith(referer) and request.url.startswith(referer) and pages[-1].isascii()):
            return request
        headers = tuple((name, pages[-1] if name == "referer" else value) for name, value in request.headers)
        return replace(request, headers=headers)

    def reader_of(self, source: str) -> Reader:
        if source not in self.responses:
            raise Problem("interrupted", f"The answer to {source!r} was lost, and the run cannot go on without it.")
        return Reader(self.responses[source], self.session_secrets.cookies)

    def form_of(self, prefill: Prefill) -> LexborNode:
        reader = self.reader_of(prefill.source)
        forms = forms_at(reader, prefill.css, prefill.each, prefill.where, self.scope)
        if not forms:
            raise failure_of(Check(source=prefill.source, css=prefill.css), reader.response, self.scope)
        return forms[0]

    def url_of(self, operation: Operation) -> str:
        if isinstance(operation.url, str):
            return operation.url
        latest = self._known_urls()[-1]
        return self._within_site(self.scope.text(operation.url), latest, operation)

    def _known_urls(self) -> list[str]:
        return [*self.harness.urls, *(response.url for response in self.responses.values())]

    def _within_site(self, link: str, base: str, operation: Operation) -> str:
        url = resolve(base, link)
        if url is None or origin_of(url) not in map(origin_of, self._known_urls()):
            target = origin_of(url) if url else "something that is not a web address"
            message = (
                f"The link for {operation.id!r} leads to {target}, outside this tool's site, so it was not followed."
            )
            raise Problem("destination_refused", message)
        return url

    def _note_dispatch(self, operation: Operation, request: Request) -> None:
        self.requests_sent += 1
        sent = {"operation": operation.id, "method": request.method, "url": without_query(request.url)}
        self.observe("DispatchStarted", sent)

    def _note_response(self, operation: Operation, response: Response, status: int) -> None:
        self.responses[operation.id] = response
        self.observe("ObservationRecorded", {"operation": operation.id, "status": status, "bytes": len(response.body)})

    def _reveal(self, name: str) -> str:
        return self.session_secrets.secret(name, self._origin)

    def _bind(self, name: str) -> object:
        if name in self._decided.pins:
            return self._decided.pins[name]
        binding = self.harness.bindings[name]
        reader = (
            self.reader_of(binding.source) if binding.source else Reader(Response("", 0), self.session_secrets.cookies)
        )
        if binding.jumps and binding.source in self._jumped:
            value: object = reader.response.url
        else:
            chosen, scanned = self._decided.choices.get(name), self._scanned.get(binding.source or "")
            value = resolve_binding(name, binding, reader, self.scope, chosen, scanned.coverage if scanned else None)
        logged = {} if binding.secret else {"value": _loggable(self.session_secrets.shown(value))}
        self.observe("BindingResolved", {"binding": name} | logged)
        return value

    async def _rerun(self, harness: Harness, inputs: Mapping[str, object]) -> Mapping[str, Response]:
        control = self._control(harness, inputs)
        await control.run()
        return control.responses

    def _control(self, harness: Harness, inputs: Mapping[str, object]) -> "Execution":
        return Execution(harness, inputs, self.send, self._observe_control, self._new_session_secrets, clock=self.clock)

    def _observe_control(self, kind: str, payload: dict[str, Any]) -> None:
        if kind != LIST_PROGRESS:
            self.observe(kind, payload | {"control": True})


def _loggable(value: object) -> str:
    return as_text(value).partition("?")[0][:_LONGEST_LOGGED_VALUE]
