"""What a teacher sends, and the work that is done on it in a worker process."""

import gzip
import json
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, Field, WithJsonSchema, model_validator

from capabilities.basics import Arguments, Json
from capabilities.codecs.json import parse_document
from capabilities.codecs.tree import as_text
from capabilities.compiler.draft import Draft
from capabilities.compiler.lesson import Findings, Lesson, Report, SignedInWith
from capabilities.compiler.matching.page_records import find_records
from capabilities.compiler.output_example import Example
from capabilities.compiler.pipeline import compile_recordings, writes_sent
from capabilities.errors import Problem
from capabilities.harness.values import Scalar
from capabilities.recording.files import read_file
from capabilities.recording.har import read_har
from capabilities.recording.model import Recording
from capabilities.recording.redaction import scrub
from capabilities.recording.trace import read_trace, write_trace
from capabilities.registry.capability import Capability
from capabilities.replay.results import page_result
from capabilities.store.spool import SpooledFile
from capabilities.web.text import words
from vault.redaction import Redactor

_MOST_EFFECTS = 20  # they go into an agent's context
Examples = Annotated[dict[str, Scalar], WithJsonSchema({"type": "object"})]
_Documents = Annotated[
    Any, WithJsonSchema({"anyOf": [{"type": "object"}, {"type": "array", "items": {"type": "object"}}]})
]


def _checked_example(given: Any) -> Any:
    if given is not None:
        Example.parse(given)
    return given


OutputExample = Annotated[_Documents, AfterValidator(_checked_example)]


class Teaching(Arguments):
    title: str = Field(default="", max_length=200, description="A few words that name the tool.")
    goal: str = Field(default="", max_length=1000, description="What it achieves; the tool's description.")
    inputs: Examples = Field(
        default_factory=dict,
        max_length=20,
        description="Each input's name and the exact value used this time, typed, picked, clicked or in "
        'a URL: {"query": "kettle"}.',
    )
    outputs: OutputExample = Field(
        default=None,
        description="One record as the page shows it, or [{…}] for a list. The tool returns just these fields, with "
        "these types. Write dates as YYYY-MM-DD.",
    )
    examples: list[Examples] = Field(
        default_factory=list,
        max_length=3,
        description='Real inputs to test with, unlike the first: [{"query": "teapot"}]. No write is '
        "sent. Default: taken from the site.",
    )
    effect: Literal["read", "write"] | None = Field(
        default=None, description="read if the task changes nothing, write if it creates, changes or deletes."
    )
    replace: str | None = Field(default=None, description="Id of a capability to teach afresh.")
    extend: str | None = Field(
        default=None, description="Id of a capability that gets the new inputs as optional ones."
    )

    @model_validator(mode="after")
    def _names_one_tool(self) -> Self:
        if self.replace and self.extend:
            raise ValueError("give either `replace` or `extend`")
        return self

    @property
    def lesson(self) -> Lesson:
        outputs = None if self.outputs is None else Example.parse(self.outputs)
        return Lesson(self.inputs, self.goal, self.title, self.effect, examples=tuple(self.examples), outputs=outputs)


class LearnRequest(Teaching):
    har: _Documents = Field(default=None, description="A HAR, or a list of them.")
    traces: _Documents = Field(default=None, description="Traces recorded by the browse tools.")
    file_ids: list[str] = Field(default_factory=list, max_length=20, description="Large recordings, once uploaded.")
    prove: bool = Field(default=True, description="Try it on the live site first.")


@dataclass(frozen=True)
class Compiled:
    drafts: list[Draft]
    teaching: Teaching
    prove: bool = True


@dataclass(frozen=True)
class Demonstrated:
    result: Json | None
    effects: list[Json]
    gzipped_trace: bytes
    compiled: Compiled | Problem


def _listed(documents: Any) -> list[Any]:
    return [] if documents is None else documents if isinstance(documents, list) else [documents]


def compile_upload(
    upload: SpooledFile | Json, files: Sequence[SpooledFile], report: Report, findings: Findings
) -> Compiled | LearnRequest:
    """A request that names files is handed back, for the server to find them."""
    report("reading", 0, 1)
    request = LearnRequest.parse(
        parse_document(upload.read(), "The request's body") if isinstance(upload, SpooledFile) else upload
    )
    if request.file_ids and (request.har or request.traces):
        raise Problem("invalid_request", "Give either `fileIds`, or `har` and `traces`.")
    if request.file_ids and not files:
        return request
    recordings = [*map(read_har, _listed(request.har)), *map(read_trace, _listed(request.traces))]
    recordings += [read_file(each.name, each.read()) for each in files]
    if not recordings:
        raise Problem("invalid_request", "Give a recording, as `har`, `traces` or `fileIds`.")
    teaching = Teaching.model_construct(**{name: getattr(request, name) for name in Teaching.model_fields})
    wants_proof = request.prove
    del request  # the parsed documents are larger than the recordings
    return Compiled(
        compile_recordings(recordings, replace(teaching.lesson, report=report, findings=findings)),
        teaching,
        wants_proof,
    )


def compile_demonstration(recording: Recording, teaching: Teaching, account: SignedInWith) -> Demonstrated:
    """Compile what was shown in the server's browser. Its page and its trace are kept even if nothing is learned."""
    redact, lesson, page = Redactor.masking(account.hidden), replace(teaching.lesson, account=account), recording.page
    result = redact.in_json(page_result(page, find_records(page.page, teaching.inputs.values()))) if page else None
    gzipped = gzipped_trace(recording, account)
    compiled: Compiled | Problem
    try:
        compiled = Compiled(compile_recordings([recording], lesson), teaching)
    except Problem as problem:
        compiled = problem
    return Demonstrated(result, redact.in_json(_effects(recording, lesson)), gzipped, compiled)


def gzipped_trace(recording: Recording, account: SignedInWith) -> bytes:
    return gzip.compress(json.dumps(write_trace(scrub(recording, account.hidden))).encode(), compresslevel=3)


def read_stored_trace(trace: bytes) -> Recording:
    return read_trace(json.loads(trace))


def teaching_of(old: Capability) -> Teaching:
    """What its teacher must have said. An input with no example is the compiler's, which offers it again."""
    harness = old.harness
    inputs = {name: slot.example for name, slot in harness.inputs.items()}
    return Teaching(
        goal=harness.metadata.description,
        title=harness.metadata.title,
        inputs={name: example for name, example in inputs.items() if example is not None},
        outputs=example.given if (example := Example.of(harness.answer.outputs)) else None,
        effect="write" if harness.writes else "read",
        replace=old.id,
    )


def shows_the_same(trace: bytes, result: Json | None) -> bool:
    """Whether a page still says much of what it said at the end of an earlier trace."""
    page = read_stored_trace(trace).page
    said = set(words(page.page.text)) if page else set()
    return len(said.intersection(words(as_text(result)))) * 2 > len(said)


def _effects(recording: Recording, lesson: Lesson) -> list[Json]:
    """A demonstration's own writes, as a run's `knownEffects`."""
    sent = writes_sent(recording, lesson)[:_MOST_EFFECTS]
    return [
        {"operation": step.label, "state": "dispatched", "intentId": f"demonstration.{step.number}"} for step in sent
    ]
