"""A capability at one revision, and how it is described to callers."""

import hashlib
import json
import shlex
import textwrap
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from typing import Literal

from capabilities.basics import PUBLIC_PREFIX, Caller, Json
from capabilities.errors import Problem
from capabilities.harness.frozen_content import may_hold_frozen_content
from capabilities.harness.inline_slots import without_options
from capabilities.harness.model import Harness
from capabilities.harness.result_schemas import outputs_schema
from capabilities.harness.slots import input_schema
from capabilities.harness.values import bindings_in, slots_in
from capabilities.harness.yaml_format import dump_harness, has_comments
from capabilities.web.urls import origin_of, site_of

Lifecycle = Literal["observed", "candidate", "validated", "published", "quarantined"]
_LONGEST_OUTLINE = 240
_MOST_OUTLINE_FIELDS = 12
_FILE_FIELDS = ("id", "name", "mediaType", "size", "sha256", "url")
_TEXT: Json = {"type": "string"}


@dataclass(frozen=True)
class Revision:
    """One version of a capability, as it is saved."""

    harness: Harness
    lifecycle: Lifecycle = "candidate"
    notes: Sequence[str] = ()
    dropped: Sequence[Json] = ()
    """The recording's other requests, each with the reason."""
    source: str | None = None
    """The YAML as its author wrote it, comments and all."""
    trace_id: str | None = None
    quarantine: str | None = None
    """How the site was seen to have changed."""
    was_signed_in: bool = False
    """When it was taught, whether or not the tool signs in."""
    experiments: Sequence[Json] = ()
    """What learning asked of the site, and what it left untested. The first release kept none."""
    example_result: Json | None = None
    """The lesson's own records, if it had `outputs`. It is for the teacher, and is not stored."""
    proposed_outputs: Json | list[Json] | None = None
    """For a lesson without. It is not stored either."""


HarnessParser = Callable[[Caller, bytes], Awaitable[Revision]]
"""Reads YAML that a caller wrote, and refuses what that caller may not save."""


@dataclass(frozen=True, kw_only=True)
class Capability(Revision):
    id: str
    tool_name: str
    revision: int
    published_as: str | None = None
    seen_schema: Json | None = None
    """The harness's own, widened by the results since."""
    warning: str | None = None
    """For the teacher, if this revision has just replaced another. It is not stored."""

    @property
    def is_public(self) -> bool:
        return self.id.startswith(PUBLIC_PREFIX)

    @property
    def site(self) -> str:
        return self.harness.metadata.site

    @property
    def name(self) -> str:
        return self.id.rpartition(".")[2]

    @property
    def gives_a_page(self) -> bool:
        return any(check.source == self.harness.answer.source and check.expects_page for check in self.harness.outcome)

    @property
    def yaml(self) -> str:
        return self.source or dump_harness(self.harness)

    @property
    def version(self) -> object:
        """What an editor has seen. The number alone would not do: it begins again when a tool is taught anew."""
        return [self.revision, self.yaml]

    @property
    def description(self) -> str:
        return self.harness.metadata.description or self.harness.metadata.title

    @property
    def is_destructive(self) -> bool:
        return bool(self.harness.writing_steps) or not all(write.additive for write in self.harness.writes)

    @property
    def frozen_fields(self) -> list[str]:
        return may_hold_frozen_content(self.harness)

    @property
    def result_schema(self) -> Json:
        """The JSON Schema of a result. Nothing is required, since `select` may leave anything out."""
        if self.harness.is_workflow:
            return {"properties": {"steps": {"properties": {step.id: {} for step in self.harness.steps}}}}
        answer = self.harness.answer
        schema = self.seen_schema or answer.json_schema
        if self.harness.writes and not answer.outputs and (answer.record or not self.harness.result):
            return {"properties": {}}  # it depends on which read confirms the write
        extra_fields: Json = {}
        if answer.also and not answer.outputs:
            extra_fields["also"] = {"properties": {name: {} for name in answer.also}}
        if answer.paging:
            extra_fields["nextInputs"] = {"description": "While the list goes on: the inputs that get the rest."}
        if answer.end:
            extra_fields["complete"] = {"description": "True only if the list is known to have no further rows."}
        if answer.end and answer.end.total and "total" not in _part(schema, "properties"):
            extra_fields["total"] = {"description": "The site's own count of the rows on all pages."}
        if answer.outputs:
            return {"properties": outputs_schema(answer.outputs) | (extra_fields if answer.outputs.each else {})}
        if answer.file:
            return {"properties": {"files": {"items": {"properties": {key: {} for key in _FILE_FIELDS}}}}}
        if not self.gives_a_page:
            return {"properties": _part(schema, "properties") | extra_fields}
        properties = {"title": _TEXT, "text": _TEXT, "links": _list_of(["text", "href"])}
        if answer.items:
            columns = _fields_of(_part(schema, "properties", "items"))
            properties["items"] = _list_of([*answer.items.fields, *columns])
        return {"properties": properties | extra_fields}

    @property
    def result_outline(self) -> str:
        """The result's parts, written as `select` takes them. They are the site's words, so they are bounded."""
        if self.harness.is_workflow:
            return f"steps.{{{','.join(step.id for step in self.harness.steps[:_MOST_OUTLINE_FIELDS])}}}"
        parts = []
        for name, schema in self.result_schema["properties"].items():
            fields = ",".join(_fields_of(schema)[:_MOST_OUTLINE_FIELDS])
            if name == "record" and self.harness.answer.outputs:
                parts.append(f"record.{{{','.join(list(schema['properties'])[:_MOST_OUTLINE_FIELDS])}}}")
            else:
                parts.append(f"{name}[].{{{fields}}}" if _fields_of(schema) else name)
        return textwrap.shorten(", ".join(parts), _LONGEST_OUTLINE, placeholder=" …")

    @property
    def origin(self) -> str:
        """A workflow has none."""
        urls = self.harness.urls
        return origin_of(next((url for url in urls if site_of(url) == self.site), urls[0])) if urls else ""

    def require_no_workflow(self) -> None:
        if self.harness.is_workflow:
            raise Problem("invalid_request", f"{self.id} is a workflow. Export it, edit the YAML, and update it.")

    def describe(self) -> Json:
        metadata = self.harness.metadata
        optional = {
            "warning": self.warning,
            "publishedAs": self.published_as,
            "quarantine": self.quarantine,
            "unexplained": {name: slot.example for name, slot in self.harness.unexplained.items()},
            "frozenFields": self.frozen_fields,
            "signIn": {"origin": self.harness.sign_in.origin} if self.harness.sign_in else None,
            "traceId": self.trace_id,
            "steps": [{"id": step.id, "capabilityId": step.capability} for step in self.harness.steps],
            "outputs": list(self.harness.answer.outputs.fields) if self.harness.answer.outputs else None,
            "proposedOutputs": self.proposed_outputs,
        }
        return {
            "id": self.id,
            "title": metadata.title,
            "description": self.description,
            "origin": self.origin,
            "site": metadata.site,
            "tool": self.tool_name,
            "public": self.is_public,
            "inputs": list(self.harness.inputs),
            "inputSchema": input_schema(self.harness.inputs),
            "readOnly": not self.harness.changes_a_site,
            "destructive": self.is_destructive,
            "lifecycle": self.lifecycle,
            "revision": self.revision,
            **{key: value for key, value in optional.items() if value},
        }


def replacement_warning(replaced: Capability) -> str:
    number = replaced.revision
    edited = ", which was edited by hand" if replaced.source is not None else ""
    command = f"unbrowse rollback {shlex.quote(replaced.id)} --revision {number}"
    return (
        f"This replaced revision {number} of {replaced.id}{edited}. To go back to it, run `{command}`, "
        f"or use unbrowse_manage with the action rollback and revision {number}."
    )


def second_tool_warning(edited: Capability) -> str:
    return (
        f"{edited.id} does the same task. It was edited by hand, so it stays as it is, and this is a second tool. "
        f"A lesson with `replace: {edited.id}` would take its place."
    )


def lost_comments_note(rewritten: Capability) -> str:
    """What to say when the server writes a tool's YAML anew, or nothing if it had no comments."""
    if not (rewritten.source and has_comments(rewritten.source)):
        return ""
    return f"The YAML was written anew, without its comments. They are in revision {rewritten.revision}."


def without_lineage(notes: Sequence[str], revision: int) -> Sequence[str]:
    """Drop the note with which each revision after the first says what it replaced."""
    return notes[1:] if revision > 1 else notes


def site_in(capability_id: str) -> str:
    return capability_id.partition(".")[2].rpartition(".")[0]


def _part(schema: object, *keys: str) -> Json:
    """Follow keys into a schema, which can have any shape if it was written by hand."""
    for key in keys:
        schema = schema.get(key) if isinstance(schema, dict) else None
    return schema if isinstance(schema, dict) else {}


def _fields_of(list_schema: object) -> list[str]:
    return list(_part(list_schema, "items", "properties"))


def _list_of(fields: list[str]) -> Json:
    record = {"type": "object", "properties": dict.fromkeys(fields, _TEXT), "additionalProperties": _TEXT}
    return {"type": "array", "items": record}


def shape_of_result(harness: Harness) -> list[object]:
    """A lesson with other outputs is another task: the callers of one set of fields must not be given another."""
    outputs = harness.answer.outputs
    return [sorted(outputs.fields), outputs.each is None] if outputs else []


def signature(harness: Harness) -> str:
    """A hash that is equal for two lessons of one task, whatever their headers, tokens and warm-up pages."""
    harness = without_options(harness)
    tokens = {name for name, binding in harness.bindings.items() if binding.secret}
    operations = harness.writes or [
        operation
        for operation in harness.operations
        if slots_in(operation) or bindings_in(operation) - tokens or operation.id == harness.answer.source
    ]
    chain = [
        operation.model_dump(
            mode="json", exclude_defaults=True, exclude={"id", "headers", "tolerate", "prefill", "scan"}
        )
        for operation in operations
    ]
    picks = [
        binding.model_dump(mode="json", exclude_defaults=True, exclude={"source", "jumps"})
        for name, binding in harness.bindings.items()
        if name not in tokens
    ]
    identity: list[object] = [harness.metadata.site, sorted(harness.slots), chain, picks]
    if shape := shape_of_result(harness):
        identity.append(shape)
    identity += [step.to_document() for step in harness.steps]
    return hashlib.sha256(json.dumps(identity, sort_keys=True).encode()).hexdigest()
