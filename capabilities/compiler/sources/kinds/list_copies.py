"""Source: a list of the site's records that a script sends back, to change one of them or to act on some."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from capabilities.codecs.json import to_json
from capabilities.codecs.tree import JsonPath, Nested, as_sent, as_text
from capabilities.compiler.graph.step import Step
from capabilities.compiler.lesson import Inputs
from capabilities.compiler.matching.data_records import id_key_of, matching_an_input, members_outside_lists
from capabilities.compiler.sources.candidate import Candidate, EvidenceKind, binding_name
from capabilities.compiler.sources.context import SourceContext
from capabilities.harness.model import Binding, Condition
from capabilities.harness.queries import to_json_path
from capabilities.harness.values import BindingValue, Encode, Value, slots_in
from capabilities.web.fields import Where, data_in_body

_Records = dict[str, dict[str, Any]]


def propose(step: Step, context: SourceContext) -> Iterator[Candidate]:
    if not (context.graph.is_write and step.is_mutation):
        return
    zone, data = data_in_body(step.tree)
    for path, sent in _lists_in(data):
        for source in context.recent_data():
            for its_path, own in _lists_in(source.response.data):
                if sent.keys() <= own.keys():
                    copy = _ListCopy(
                        step, (zone, *path), sent, source, to_json_path(its_path), own, context.graph.inputs
                    )
                    yield from copy.candidates()


def _lists_in(data: object) -> Iterator[tuple[JsonPath, _Records]]:
    """Lists of records, by their ids."""
    for path, rows in members_outside_lists(data):
        if isinstance(rows, list):
            records = {as_text(row[key]): row for row in rows if isinstance(row, dict) and (key := id_key_of(row))}
            if len(records) == len(rows) > 1:
                yield path, records


@dataclass(frozen=True)
class _ListCopy:
    step: Step
    where: Where
    sent: _Records
    source: Step
    list_path: str
    own: _Records
    """The list as the site gave it."""
    inputs: Inputs

    def candidates(self) -> Iterator[Candidate]:
        changed = {key: names for key in self.sent if (names := self._changed_fields(key))}
        is_whole = self.sent.keys() == self.own.keys()
        if is_whole and len(changed) == 1:
            yield from self._with_one_changed(*changed.popitem())
        elif is_whole and not changed:
            yield self._candidate(Binding(source=self.source.id, json_path=self.list_path), {})
        elif not changed:
            yield from self._selections()

    def _changed_fields(self, key: str) -> list[str]:
        """A script may fill in empty defaults, which are no change."""
        own, sent = self.own[key], self.sent[key]
        return [name for name, value in sent.items() if (name in own or value) and as_sent(value) != own.get(name)]

    def _with_one_changed(self, key: str, names: list[str]) -> Iterator[Candidate]:
        at = (*self.where, list(self.sent).index(key))
        changes = {name: self.step.values.get((*at, name), as_sent(self.sent[key][name])) for name in names}
        # An input that the write sets cannot be what picked the record.
        if (picking := self._picking(key)) and not slots_in(picking) & slots_in(changes):
            yield self._by_picked_id(key, picking, [id_key_of(self.own[key])], json_path=self.list_path, set=changes)

    def _selections(self) -> Iterator[Candidate]:
        """One record, with all that name it."""
        for key in self.sent:
            if picking := self._picking(key):
                names = sorted({name for each in self.sent.values() for name in each if as_text(each[name]) == key})
                naming_it = {its for its, each in self.own.items() if key in (as_text(each.get(n)) for n in names)}
                if self.sent.keys() == naming_it:
                    yield self._by_picked_id(key, picking, names, json_path="$", all=True)

    def _picking(self, key: str) -> Binding | None:
        """The binding for a record's id, by an input that the record shows."""
        where = matching_an_input(self.own[key], self.inputs)
        return self._over_the_list(where, json_path=to_json_path((id_key_of(self.own[key]),))) if where else None

    def _by_picked_id(self, key: str, picking: Binding, fields: Sequence[str], **parts: Any) -> Candidate:
        """The candidate about the records that have the picked id in one of these fields."""
        picked = binding_name(id_key_of(self.own[key]), picking)
        where = Condition(json_path=f"$[{','.join(map(to_json, fields))}]", equals=BindingValue(binding=picked))
        return self._candidate(self._over_the_list(where, **parts), {picked: picking})

    def _over_the_list(self, where: Condition, **parts: Any) -> Binding:
        return Binding(source=self.source.id, each=f"{self.list_path}[*]", where=where, **parts)

    def _candidate(self, records: Binding, others: dict[str, Binding]) -> Candidate:
        name = binding_name("records", records)
        value: Value = BindingValue(binding=name)
        if len(self.where) == 1 and isinstance(body := self.step.tree[str(self.where[0])], Nested):
            value = Encode(encode=body.encoding, value=value, via=("base64",) if body.base64 else ())
        return Candidate(
            EvidenceKind.LIST_COPY,
            (self.where,),
            {self.where: value},
            bindings={**others, name: records},
            needs=(self.source,),
            edits={self.where: ""},  # one field now, whatever was inside it
        )
