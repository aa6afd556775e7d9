"""Find the record that a write edits: in data that the page loaded, in the page's own scripts, or in a form."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from capabilities import lexicon
from capabilities.codecs.tree import JsonPath, as_text, leaves
from capabilities.compiler.graph.step import Step, new_step
from capabilities.compiler.matching.data_records import id_key_of, is_outside_lists, matching_an_input, objects_in
from capabilities.compiler.matching.selectors import by_attribute
from capabilities.compiler.sources.candidate import EvidenceKind, binding_name
from capabilities.compiler.sources.context import SourceContext
from capabilities.compiler.sources.kinds.edits.conversions import is_telling
from capabilities.compiler.sources.kinds.edits.parts import RecordPart
from capabilities.compiler.sources.kinds.edits.samples import RecordedWrite, Sent
from capabilities.compiler.sources.kinds.inputs import find_inputs
from capabilities.errors import Problem
from capabilities.harness.model import Binding, Condition
from capabilities.harness.queries import every, to_json_path
from capabilities.harness.values import BindingValue, SlotValue, bindings_in, slots_in
from capabilities.recording.model import Exchange
from capabilities.web.embedded import data_in
from capabilities.web.forms import form_data
from capabilities.web.names import plain_name, related
from capabilities.web.text import contains

_TARGET_IDS = lexicon.phrase("fields.target_ids")
_OWN_IDS = lexicon.word_set("fields.record_ids") | lexicon.word_set("fields.addressed_ids")
_MOST_LATER_READS, _MOST_RECORDS = 10, 4


@dataclass(frozen=True)
class Record:
    whole: RecordPart
    samples: Sequence[RecordedWrite]
    """Those in which it was found."""
    is_edited: bool = True
    """False if the write makes a new record out of it."""
    others: Sequence[RecordPart] = ()
    """More of the same record, from other responses."""


@dataclass(frozen=True)
class _PossibleRecord:
    """Something in an earlier response that may be the record."""

    source: Step
    root: Binding
    path: JsonPath
    data: Any


def is_about_a_record(write: Step) -> bool:
    """Whether its method or its address says that it changes a record that an input has picked."""
    segments = [each for each in write.fields if each.zone == "path" and each.text][-1:]
    ids = [*segments, *(each for each in write.fields if each.zone != "headers" and each.name in _OWN_IDS)]
    if write.request.method in ("PUT", "PATCH"):
        ids += [each for each in write.fields if each.zone == "path"]
    is_new = any(write.ranks.get(each.where) == EvidenceKind.WRITE_ANSWER for each in ids)
    is_picked = not is_new and any(bindings_in(write.values.get(each.where)) for each in ids)
    is_picked |= write.url is not None and write.request.method in ("PUT", "PATCH")
    return is_picked and write.response.status != 201 and write.request.method != "DELETE"


def form_of(write: Step, samples: Sequence[RecordedWrite], context: SourceContext) -> Record | None:
    """The form that the write takes its untouched fields from."""
    if not (prefill := write.prefill):
        return None
    page = next(each for each in context.earlier.steps if each.id == prefill.source)
    root = Binding(source=page.id, form=prefill.css, each=prefill.each, where=prefill.where, json_path="$")
    return _in_samples(RecordPart(page, root, ()), samples, context)


class RecordSearch:
    def __init__(self, write: Step, body: Sent, samples: Sequence[RecordedWrite], context: SourceContext) -> None:
        self._write, self._body, self._samples, self._context = write, body, samples, context
        members = list(body.members())
        self._names = {plain_name(each.name) for each in members if not isinstance(each.data, dict) or not each.data}
        self._names -= _OWN_IDS | {""}
        self._in_path = [each.text for each in write.fields if each.zone == "path" and each.text]
        self._ids = {*self._in_path, *(each.text for each in write.fields if related(each.name, _TARGET_IDS))} - {""}
        self._own_ids = {*self._in_path[-1:], *(each.text for each in write.fields if each.name in _OWN_IDS)}
        self._inputs = {as_text(each) for each in context.graph.inputs.values()}
        # A repetition disproves an input's place if the old content before it differs.
        found = {**find_inputs(write, context), **write.values} if len(samples) > 1 else write.values
        carried = slots_in([value for where, value in found.items() if where[0] == body.where[0]])
        self._carried = [as_text(context.graph.inputs[name]) for name in carried & context.graph.inputs.keys()]
        sent = (each.value for each in write.fields if each.zone == body.where[0])
        self._telling = {as_text(value) for value in sent if is_telling(value)} - self._ids - self._inputs

    def find(self) -> Record | None:
        """The one that has the most in common with the write, and of equals the latest and innermost."""
        scored = [(score, each) for each in self._sightings() if (score := self._score(each))]
        scored.sort(key=lambda entry: (entry[0], entry[1].source.number, len(entry[1].path)), reverse=True)
        found: list[Record] = []
        for _, sighting in scored:
            is_more = self._is_named(sighting) and all(sighting.source is not each.whole.source for each in found)
            if len(found) < _MOST_RECORDS and (not found or is_more) and (part := self._part(sighting)):
                record = _in_samples(part, found[0].samples if found else self._samples, self._context)
                if record and (not found or len(record.samples) == len(found[0].samples)):
                    found.append(replace(record, is_edited=not self._is_created or self._was_changed(sighting)))
        return replace(found[0], others=[each.whole for each in found[1:]]) if found else None

    def _sightings(self) -> Iterator[_PossibleRecord]:
        for source in self._context.recent_data():
            root, data = Binding(source=source.id), source.response.data
            if isinstance(data, list) and source.path == self._write.path and isinstance(self._body.data, list):
                yield _PossibleRecord(source, root, (), data)
            yield from (_PossibleRecord(source, root, path, each) for path, each in objects_in(data))
        for page in self._context.recent_pages():
            for name, block in data_in(page.response).items():
                root = Binding(source=page.id, embedded=name)
                yield from (_PossibleRecord(page, root, path, each) for path, each in objects_in(block))
            if not self._write.prefill:
                yield from self._forms_on(page)
        for source in self._context.earlier.steps[::-1] if isinstance(self._body.data, str) else ():
            if source.path == self._write.path and source.is_task_read and source.response.is_plain_text:
                yield _PossibleRecord(source, Binding(source=source.id, part="body"), (), source.response.text)
                break

    @staticmethod
    def _forms_on(page: Step) -> Iterator[_PossibleRecord]:
        for form in page.response.css("form"):
            data = form_data(form)
            selectors = (f"form:has({by_attribute('', 'name', name)})" for name in data)
            if css := next((each for each in selectors if len(page.response.css(each)) == 1), None):
                yield _PossibleRecord(page, Binding(source=page.id, form=css), (), data)

    def _is_named(self, sighting: _PossibleRecord) -> bool:
        """Whether the write has its id or its address."""
        if sighting.source.path == self._write.path and not sighting.source.is_document and not sighting.path:
            return sighting.source.request.method == "GET"
        is_part_of_a_row = not is_outside_lists(sighting.path) and not isinstance(sighting.path[-1], int)
        return not is_part_of_a_row and not self._keys_of(sighting).isdisjoint(self._ids)

    @staticmethod
    def _keys_of(sighting: _PossibleRecord) -> set[str]:
        data = sighting.data if isinstance(sighting.data, dict) else {}
        return {as_text(value) for key, value in data.items() if key in _OWN_IDS}

    def _score(self, sighting: _PossibleRecord) -> int:
        """Zero if nothing shows that the write starts from it."""
        is_named = self._is_named(sighting)
        if not (is_named or is_outside_lists(sighting.path)):
            return 0
        own = list(leaves(sighting.data))
        keys = {key for path, each in objects_in(sighting.data) if is_outside_lists(path) for key in each}
        names = len(self._names & {plain_name(key) for key in keys})
        texts = {as_text(value) for path, value in own if is_named or is_outside_lists(path)}
        copies = len(self._telling & texts)
        # An addition to a text has the old text at one end.
        copies += any(is_telling(old) and _is_extended(old, sent) for old in texts for sent in self._long_texts)
        has_most_names = names * 2 > len(self._names)
        if sighting.root.form:
            is_filled = copies or (sighting.source.inputs and has_most_names)
            return names + copies if is_filled and not self._is_created else 0
        if self._was_changed(sighting):
            is_it = True
        elif self._is_created:
            is_it = is_named and has_most_names and bool(copies)
        elif is_named:
            has_its_address = sighting.source.path == self._write.path and not sighting.source.is_document
            is_it = bool(names or copies) or (has_its_address and self._write.request.method != "POST")
            is_it &= self._write.request.method != "POST" or bool(copies) or self._is_the_target(sighting)
        else:
            is_it = (has_most_names and bool(copies)) or (copies > 1 and bool(sighting.source.inputs))
        return (1 + is_named + names + 2 * copies) * is_it

    @cached_property
    def _long_texts(self) -> list[str]:
        return [each.text for each in self._write.fields if each.text in self._telling]

    def _is_the_target(self, sighting: _PossibleRecord) -> bool:
        """Whether a POST is about it, and not about something that belongs to it."""
        keys = self._keys_of(sighting)
        if sighting.source.path == self._write.path or keys & self._own_ids:
            return True
        holders = (each for step in self._later for _, each in objects_in(step.response.data) if self._shows(each, {}))
        return bool(keys & set(self._in_path)) and all(as_text(each.get(id_key_of(each))) in keys for each in holders)

    @cached_property
    def _later(self) -> list[Step]:
        """The write and the reads after it, recorded or sent since, as far as they gave data."""
        graph = self._context.graph
        recorded = [step for step in graph.steps[self._write.number + 1 :] if step.role != "assumed"]
        since = [
            new_step(len(graph.steps), [Exchange(each.at, "fetch", each.request, each.response)], effect="read")
            for each in graph.lesson.findings.later_reads
            if not each.control
        ]
        # The recording's come last and so count first: the record may have changed again since.
        reads = [[step for step in steps if step.response.has_data][:_MOST_LATER_READS] for steps in (since, recorded)]
        return [*reads[0], *[self._write] * self._write.response.has_data, *reads[1]]

    @cached_property
    def _is_created(self) -> bool:
        response = self._write.response
        if response.status == 201 or not response.has_data or self._write.request.method != "POST":
            return response.status == 201
        new = next((each for _, each in objects_in(response.data) if id_key_of(each)), {})
        if not self._shows(new, {}) or as_text(new[key := id_key_of(new)]) in self._write.sent:
            return False
        # The write may name the record by a second id.
        earlier = (each for step in self._context.recent_data() for _, each in objects_in(step.response.data))
        return not any(old.get(key) == new[key] and len(old.keys() & new.keys()) * 2 > len(new) for old in earlier)

    def _shows(self, new: dict[str, Any], old: dict[str, Any]) -> bool:
        """Whether one of its own fields has an input that the write carried, and did not before."""
        texts = ((key, as_text(value)) for key, value in new.items() if not _holds_objects(value))
        return any(
            contains(text, each) and not contains(as_text(old.get(key)), each)
            for key, text in texts
            for each in self._carried
        )

    def _after(self, sighting: _PossibleRecord) -> dict[str, Any] | None:
        """The same thing, in the last response that has it after the write."""
        if not isinstance(old := sighting.data, dict):
            return None
        key, source = id_key_of(old), sighting.source.request
        for step in reversed(self._later):
            is_same_read = (step.request.url, step.request.body) == (source.url, source.body)
            if not (is_same_read or self._is_named(sighting)):
                continue
            for path, new in objects_in(step.response.data):
                is_alike = len(new.keys() & old.keys()) * 2 > len(old)
                if is_alike and (new.get(key) == old[key] if key else is_same_read and path == sighting.path):
                    return new
        return None

    def _was_changed(self, sighting: _PossibleRecord) -> bool:
        after = self._after(sighting) if self._carried and self._write.response.status != 201 else None
        return after is not None and self._shows(after, sighting.data)

    def _part(self, sighting: _PossibleRecord) -> RecordPart | None:
        """None for a row of a list that no input picks."""
        source, root, path, after = sighting.source, sighting.root, sighting.path, self._after(sighting)
        if is_outside_lists(path):
            whole = root if root.part else root.model_copy(update={"json_path": to_json_path(path)})
            return RecordPart(source, whole, (), after=after)
        if not (key := id_key_of(sighting.data)):
            return None
        own_id, rows, picks = to_json_path((key,)), root.model_copy(update={"each": every(path)}), {}
        sent = (self._write.values.get(e.where) for e in self._write.fields if e.text == as_text(sighting.data[key]))
        wanted = next((each for each in sent if self._can_pick(each, source)), None)
        if isinstance(wanted, BindingValue):
            picks[wanted.binding] = self._write.bindings[wanted.binding]
        elif wanted is None:
            if not (by_input := matching_an_input(sighting.data, self._context.graph.inputs)):
                return None
            # The id is picked once, so that one choice serves every field.
            picking = rows.model_copy(update={"where": by_input, "json_path": own_id})
            picks[name := binding_name(key, picking)] = picking
            wanted = BindingValue(binding=name)
        whole = rows.model_copy(update={"where": Condition(json_path=own_id, equals=wanted), "json_path": "$"})
        return RecordPart(source, whole, (), picks=picks, after=after)

    def _can_pick(self, value: object, source: Step) -> bool:
        """Whether it is known by the time that the list has been read."""
        if not isinstance(value, BindingValue):
            return isinstance(value, SlotValue)
        binding = self._write.bindings[value.binding]
        is_in_time = any(each.id == binding.source for each in self._context.earlier.steps[: source.number + 1])
        return is_in_time and not bindings_in(binding)


def _holds_objects(value: object) -> bool:
    return any(isinstance(each, dict) for each in (value if isinstance(value, list) else [value]))


def _is_extended(old: str, new: str) -> bool:
    old, new = old.replace("\r\n", "\n").strip(), new.replace("\r\n", "\n").strip()
    return len(new) > len(old) > 0 and (new.startswith(old) or new.endswith(old))


def _in_samples(part: RecordPart, samples: Sequence[RecordedWrite], context: SourceContext) -> Record | None:
    found = []
    for sample in samples:
        try:
            value = sample.read(part.root, part.picks, context.earlier.steps)
        except Problem:
            value = None
        if value is not None:
            found.append((sample, value))
        elif not sample.is_repetition:
            return None
    return Record(replace(part, values=tuple(value for _, value in found)), [sample for sample, _ in found])
