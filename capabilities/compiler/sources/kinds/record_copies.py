"""Source: a record that a script sends back whole, to change one field. The rest must not stay the example's."""

from collections.abc import Iterator
from typing import Any

from capabilities import lexicon
from capabilities.codecs.tree import JsonPath, as_text
from capabilities.compiler.graph.step import Step
from capabilities.compiler.lesson import Inputs
from capabilities.compiler.matching.data_records import id_key_of, is_outside_lists, matching_an_input, objects_in
from capabilities.compiler.sources.candidate import Candidate, EvidenceKind, binding_name
from capabilities.compiler.sources.context import SourceContext
from capabilities.harness.model import Binding, Condition
from capabilities.harness.queries import every, to_json_path
from capabilities.harness.values import BindingValue, Value, slots_in
from capabilities.web.fields import Where, data_in_body
from capabilities.web.names import related
from vault.recognition import is_credential

_TARGET_IDS = lexicon.phrase("fields.target_ids")


def propose(step: Step, context: SourceContext) -> Iterator[Candidate]:
    """Only the latest copy of the record counts: the page had no older one."""
    zone, data = data_in_body(step.tree)
    if context.graph.is_write and step.is_mutation and (bodies := list(objects_in(data))):
        for source, path, record in _edited_records(step, context):
            at, body = max(bodies, key=lambda entry: len(entry[1].keys() & record.keys()))
            if candidate := _copy(step, (zone, *at), body, source, path, record, context.graph.inputs):
                yield candidate
                return


def _edited_records(step: Step, context: SourceContext) -> Iterator[tuple[Step, JsonPath, dict[str, Any]]]:
    """The records that the write names, by their id or by their address."""
    ids = {each.text for each in step.fields if each.zone == "path" or related(each.name, _TARGET_IDS)} - {""}
    for source in context.recent_data():
        has_its_address = source.path == step.path and step.response.status != 201
        for path, record in objects_in(source.response.data):
            is_part_of_a_row = not is_outside_lists(path) and not isinstance(path[-1], int)
            is_named = as_text(record.get(id_key_of(record))) in ids if id_key_of(record) else False
            if (has_its_address and not path) or (is_named and not is_part_of_a_row):
                yield source, path, record


def _copy(
    step: Step, at: Where, body: dict[str, Any], source: Step, path: JsonPath, record: dict[str, Any], inputs: Inputs
) -> Candidate | None:
    unchanged = [name for name in body if name in record and body[name] == record[name]]
    if len(body.keys() & record.keys()) * 2 <= len(body) or not set(unchanged) - {id_key_of(record)}:
        return None
    bindings: dict[str, Binding] = {}
    whole = Binding(source=source.id, json_path=to_json_path(path), optional=True)
    if path and isinstance(path[-1], int):
        # An input that the write changes cannot be what picked the record.
        cells = {name: value for name, value in record.items() if name not in body or name in unchanged}
        if not (id_key_of(record) and (by_input := matching_an_input(cells, inputs))):
            return None
        # The id is picked once, so that one choice serves every field.
        own_id = to_json_path((id_key_of(record),))
        picking = Binding(source=source.id, each=every(path), where=by_input, json_path=own_id)
        bindings[picked := binding_name(id_key_of(record), picking)] = picking
        by_id = Condition(json_path=own_id, equals=BindingValue(binding=picked))
        whole = Binding(source=source.id, each=every(path), where=by_id, json_path="$", optional=True)
    picking_inputs = source.inputs | slots_in(bindings)
    values: dict[Where, Value] = {}
    for name in unchanged:
        place = (*at, name)
        if slots_in([value for where, value in step.values.items() if where[: len(place)] == place]) <= picking_inputs:
            inner = f"{whole.json_path}{to_json_path((name,))[1:]}"
            binding = whole.model_copy(update={"json_path": inner, "secret": is_credential(name, as_text(body[name]))})
            bindings[bound := binding_name(name, binding)] = binding
            values[place] = BindingValue(binding=bound)
    edits = dict.fromkeys(values, "")  # each is one field now, whatever was inside it
    needs = (source,) if bindings else ()
    return Candidate(EvidenceKind.RECORD_COPY, tuple(values), values, bindings=bindings, needs=needs, edits=edits)
