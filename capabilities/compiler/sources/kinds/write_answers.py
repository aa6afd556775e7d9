"""Source: a value that the site chose when it was written to, such as a new record's id or its slug."""

import re
from collections.abc import Iterator

from capabilities.codecs.tree import as_text
from capabilities.compiler.graph.graph import Graph
from capabilities.compiler.graph.step import REMOVED, Step
from capabilities.compiler.matching.ids import could_be, holds_a_number, pattern_for
from capabilities.compiler.sources.candidate import Candidate, EvidenceKind, by_binding, to_recorded_type
from capabilities.compiler.sources.context import SourceContext
from capabilities.harness.model import Binding
from capabilities.harness.queries import to_json_path
from capabilities.harness.values import SlotValue
from capabilities.web.fields import Field, Where, data_in_body
from vault.recognition import names_credential


def propose(step: Step, context: SourceContext) -> Iterator[Candidate]:
    if not context.graph.is_write:
        return
    if messages := _messages_in(step):
        yield Candidate(EvidenceKind.WRITE_ANSWER, messages, edits=dict.fromkeys(messages, REMOVED))
    writes = context.accepted_writes()
    # This twin of a landing page takes its slug from the site, which may spell it in its own way.
    last = ("path", max((index for index, segment in enumerate(step.path) if segment), default=0))
    slug = last if step.role == "named" and last in step.values else None
    for place in step.fields:
        is_open = place.where == slug or place.where not in step.values or holds_a_number(step.values[place.where])
        if not (writes and is_open and place.text and place.zone != "headers"):
            continue
        # What was in use before the first write is not its doing.
        uses = context.earlier.lookup(_parts_of_addresses, _part_of_address(step, place))
        if uses and uses[0][0].number <= writes[0].number:
            continue
        for write in reversed(writes):
            for binding, found in _offers(write, place, step, is_slug=place.where == slug):
                hint, via = place.name or "new_id", to_recorded_type(place, found)
                yield by_binding(EvidenceKind.WRITE_ANSWER, place, hint, binding, write, expected=place.text, via=via)
    if slug:  # if the site did not name it, the twin is no different from the landing, and keeps the recorded text
        yield Candidate(EvidenceKind.WRITE_ANSWER, (slug,))


def _messages_in(step: Step) -> tuple[Where, ...]:
    """A redirect may pass "Saved" on in its query, and the page would say it for anyone."""
    if step.role not in ("named", "landing"):
        return ()
    sentences = (
        ("query", name) for name, text in step.tree["query"].items() if isinstance(text, str) and " " in text.strip()
    )
    return tuple(where for where in sentences if not isinstance(step.values.get(where), SlotValue))


def _offers(write: Step, place: Field, step: Step, *, is_slug: bool) -> Iterator[tuple[Binding, object]]:
    """The places in a write's answer that may hold a field's value, the shallowest first."""
    is_its_record = (step.name_of(place) if place.zone == "path" else "") == write.path[-1]
    if place.text in write.sent and not (is_its_record or is_slug):
        return
    said = [(path, value) for path, value in write.response.leaves() if not any(isinstance(k, int) and k for k in path)]
    said.sort(key=lambda leaf: len(leaf[0]))
    for path, value in said:
        key = str(path[-1]) if path else "id"
        is_equal = as_text(value) == place.text and not isinstance(value, bool)
        if is_equal and (is_its_record or could_be(key, place, place.text)):
            yield Binding(source=write.id, json_path=to_json_path(path), secret=names_credential(key)), value
    if place.zone in ("path", "query") and (is_slug or re.search(r"\d", place.text)):
        addresses = [{"part": "url"} if write.was_redirected else {"header": "location"}]
        addresses += [{"json": to_json_path(path)} for path, value in said if as_text(value).startswith(("/", "http"))]
        for address in addresses:
            yield Binding.model_validate({"from": write.id, "pattern": pattern_for(place), **address}), place.text


def _part_of_address(step: Step, place: Field) -> tuple[object, ...]:
    if place.zone == "path":
        return tuple(step.path[: int(place.where[1]) + 1])
    _, body = data_in_body(step.tree)
    operation = as_text(body.get("operationName") or body.get("query")) if isinstance(body, dict) else ""
    return (*step.path, operation, place.where, place.text)


def _parts_of_addresses(step: Step, graph: Graph) -> Iterator[tuple[object, None]]:
    if not step.is_before_sign_in:
        yield from ((_part_of_address(step, place), None) for place in step.fields)
