"""A recording as steps: requests that could matter, each with the response that its redirects ended in."""

import json
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Literal
from urllib.parse import unquote_plus, urlsplit

from capabilities.codecs.body import python_charset
from capabilities.codecs.form import unescape
from capabilities.codecs.json import parse_json
from capabilities.codecs.tree import as_text
from capabilities.harness.model import Binding, Condition, Prefill
from capabilities.harness.values import Value, slots_in
from capabilities.recording.model import Exchange, Recording
from capabilities.web.downloads import is_download
from capabilities.web.embedded import as_response, data_in
from capabilities.web.fields import Field, Where, cookies_set, decode, fields_of
from capabilities.web.messages import REDIRECTS, Request, Response
from capabilities.web.urls import identity, resolve, without_query

_MOST_PAGES_WITH_DATA = 20


@dataclass(eq=False)
class Step:
    """What was recorded, and what tracing has since worked out about it."""

    number: int
    hops: list[Exchange]
    charset: str | None = None
    """Set if its query and form are not in UTF-8."""
    effect: str = "doubt"
    url: Value | None = None
    values: dict[Where, Value] = field(default_factory=dict)
    left_out: set[Where] = field(default_factory=set)
    bindings: dict[str, Binding] = field(default_factory=dict)
    needs: set["Step"] = field(default_factory=set)
    inputs: set[str] = field(default_factory=set)
    """Every input that this step depends on, by itself or through the steps that it needs."""
    fault: str = ""
    """Why the step could not be repeated for other inputs."""
    is_signed_out: bool = False
    """It came before the end of a sign-in."""
    is_vouched_for: bool = False
    """The teacher has said that the task writes, and only this step can have."""
    role: Literal["", "landing", "named", "assumed"] = ""
    """For a read that is made from a write's answer: see `receipts`."""
    prefill: Prefill | None = None
    buttons: set[Where] = field(default_factory=set)
    entered: set[Where] = field(default_factory=set)
    """Fields of a form that the person changed."""
    until: Condition | None = None
    embedded: str | None = None
    """It stands for the data that the page before it carries under this name."""

    @property
    def id(self) -> str:
        return f"step{self.number}".replace("-", "_")

    @property
    def request(self) -> Request:
        return self.hops[0].request

    @property
    def response(self) -> Response:
        return self.hops[-1].response or Response(self.hops[-1].request.url, 0)

    @property
    def is_document(self) -> bool:
        return self.hops[0].kind == "document"

    @property
    def is_top_page(self) -> bool:
        is_framed = self.request.header("sec-fetch-dest") == "iframe"
        return self.is_document and not (is_framed or self.embedded or self.is_download)

    @property
    def is_answered(self) -> bool:
        return 200 <= self.response.status < 300 and bool(self.response.body)

    @property
    def is_download(self) -> bool:
        response = self.response
        is_file = response.status == 200 and is_download(response)
        return is_file and (self.is_document or response.format not in ("json", "html"))

    @property
    def operation_name(self) -> str:
        """What tells it from other requests to the same address."""
        named = (each for each in self.fields if each.name in ("operationName", "sha256Hash", "method", "action"))
        queries = (each for each in self.fields if each.name == "query" and each.where not in self.values)
        return next((each.text[:80] for each in (*named, *queries) if each.zone != "headers"), "")

    @property
    def label(self) -> str:
        name = next((each.text[:60] for each in self.fields if each.name == "operationName"), "")
        return f"{self.request.method} {without_query(self.request.url)[:120]}" + (f" ({name})" if name else "")

    @cached_property
    def tree(self) -> dict[str, Any]:
        return decode(self.request, python_charset(self.charset))

    @property
    def fields(self) -> list[Field]:
        return list(fields_of(self.tree))

    @property
    def unexplained(self) -> list[Field]:
        zones = ("path", "query") if self.url else ()
        return [each for each in self.fields if each.where not in self.values and each.zone not in zones]

    @cached_property
    def sent(self) -> set[str]:
        return {each.text for each in self.fields}

    @cached_property
    def cookies_set(self) -> dict[str, str]:
        return {name: value for hop in self.hops if hop.response for name, value in cookies_set(hop.response).items()}

    def bind(self, hint: str, binding: Binding, source: "Step | None") -> str:
        """Record that a value comes from an earlier step. The name is made readable at assembly."""
        name = f"{hint}#{self.number}.{len(self.bindings)}"
        self.bindings[name] = binding
        if source:
            self.depend_on(source)
        self.inputs |= slots_in(binding)
        return name

    def depend_on(self, source: "Step") -> None:
        self.needs.add(source)
        self.inputs |= source.inputs
        self.fault = self.fault or source.fault


def steps_of(recording: Recording) -> list[Step]:
    steps: list[Step] = []
    awaited: dict[object, Step] = {}
    for exchange in (part for each in recording.exchanges for part in _unbatched(each)):
        request, response = exchange.request, exchange.response
        if exchange.kind not in ("document", "fetch") or request.method in ("OPTIONS", "CONNECT"):
            continue
        if step := awaited.pop(identity(request.url), None):
            step.hops.append(exchange)
        else:
            steps.append(step := Step(len(steps), [exchange]))
        if response and response.status in REDIRECTS and (target := resolve(request.url, response.header("location"))):
            awaited[identity(target)] = step
    pages = [step for step in steps if step.is_document]
    for previous, step in zip(pages[:1] + pages, pages, strict=False):
        step.charset = _legacy_charset(previous.response, step.request)
    return steps


def _unbatched(exchange: Exchange) -> Iterator[Exchange]:
    """Each operation of a GraphQL batch, as a batch of one. They share a request only by their timing."""
    request, response = exchange.request, exchange.response
    asked = parse_json(request.body) if request.body.startswith(b"[") else None
    answers = response.json if asked and response and response.format == "json" else None
    if not (
        response and isinstance(asked, list) and isinstance(answers, list) and len(asked) == len(answers) > 1
    ) or not all(isinstance(each, dict) and each.keys() & {"query", "operationName"} for each in asked):
        yield exchange
    else:
        for one, answer in zip(asked, answers, strict=True):
            alone = replace(request, body=json.dumps([one]).encode())
            yield replace(exchange, request=alone, response=as_response(response, [answer]))


def add_embedded(steps: list[Step]) -> None:
    """After each of the last pages, a step for the data that it carries."""
    pages = [
        s for s in steps if s.is_document and s.is_answered and s.response.format == "html" and not s.is_signed_out
    ]
    for page in reversed(pages[-_MOST_PAGES_WITH_DATA:]):
        largest = sorted(data_in(page.response).items(), key=lambda entry: len(as_text(entry[1])))[-2:]
        for name, data in largest:
            last = replace(page.hops[-1], response=as_response(page.response, data))
            steps.insert(page.number + 1, Step(0, [*page.hops[:-1], last], page.charset, embedded=name))
    for number, step in enumerate(steps):
        step.number = number


def _legacy_charset(page: Response, request: Request) -> str | None:
    """A form is sent in its page's charset, unless the page or the request shows otherwise."""
    sent = urlsplit(request.url).query + request.body.decode(errors="replace")
    codec = python_charset(page.charset) if sent else None
    if (
        not codec
        or codec.startswith("utf")
        or page.format != "html"
        or page.page.document.css_first("form[accept-charset*=utf-8 i]")
    ):
        return None
    return page.charset if unescape(sent, codec) == unquote_plus(sent, codec) else None


def with_needs(steps: Iterable[Step]) -> list[Step]:
    """These steps and all that they need, in the recorded order."""
    found: set[Step] = set()
    pending = list(steps)
    while pending:
        if (step := pending.pop()) not in found:
            found.add(step)
            pending += step.needs
    return sorted(found, key=lambda step: step.number)
