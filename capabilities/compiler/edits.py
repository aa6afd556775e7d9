"""A script that changes one field often sends the whole record back. The rest must not stay the example's."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from capabilities.codecs.tree import JsonPath, as_text
from capabilities.compiler.spotting import Inputs
from capabilities.compiler.steps import Step
from capabilities.harness.model import Binding, Condition
from capabilities.harness.queries import every, to_json_path
from capabilities.harness.values import BindingValue, SlotValue, slots_in
from capabilities.web.names import related
from capabilities.web.text import same
from vault.recognition import is_credential

_MOST_SOURCES = 20


def objects_in(data: object, path: JsonPath = ()) -> Iterator[tuple[JsonPath, dict[str, Any]]]:
    if isinstance(data, dict):
        yield path, data
    for key, value in data.items() if isinstance(data, dict) else enumerate(data) if isinstance(data, list) else ():
        yield from objects_in(value, (*path, key))


def id_key_of(record: dict[str, Any]) -> str | None:
    return next((key for key in ("id", "_id", "uuid", "pk", "key") if as_text(record.get(key))), None)


@dataclass(frozen=True)
class _Record:
    source: Step
    path: JsonPath
    data: dict[str, Any]


def explain_by_record(step: Step, reads: Sequence[Step], inputs: Inputs) -> None:
    bodies = [(("json", *path), body) for path, body in objects_in(step.tree.get("json"))]
    sources = (each for each in reversed(reads[-_MOST_SOURCES:]) if bodies and each.response.format == "json")
    records = (_Record(source, *found) for source in sources for found in objects_in(source.response.json))
    for record in (each for each in records if _is_edited(each, step)):
        where, body = max(bodies, key=lambda entry: len(entry[1].keys() & record.data.keys()))
        kept = [name for name in body if name in record.data and body[name] == record.data[name]]
        is_copy = len(body.keys() & record.data.keys()) * 2 > len(body) and set(kept) - {id_key_of(record.data)}
        # An input that the write changes cannot be what picked the record.
        unchanged = {name: value for name, value in record.data.items() if name not in body or name in kept}
        if is_copy and (found := _way_to(record, unchanged, step, inputs)):
            whole, picking = found
            for name in kept:
                under = [at for at in step.values if at[: len(where) + 1] == (*where, name)]
                if slots_in([step.values[at] for at in under]) <= picking:
                    path, is_secret = (
                        f"{whole.json_path}{to_json_path((name,))[1:]}",
                        is_credential(name, as_text(body[name])),
                    )
                    binding = whole.model_copy(update={"json_path": path, "secret": is_secret})
                    step.values = {at: value for at, value in step.values.items() if at not in under}
                    body[name] = ""  # one value now, whatever was inside it
                    step.values[(*where, name)] = BindingValue(binding=step.bind(name, binding, record.source))
            return


def _is_edited(record: _Record, step: Step) -> bool:
    if any(isinstance(part, int) for part in record.path[:-1]) and not isinstance(record.path[-1], int):
        return False
    own_id = as_text(record.data.get(id_key_of(record.data) or ""))
    has_its_address = (
        not record.path and record.source.tree["path"] == step.tree["path"] and step.response.status != 201
    )
    ids = (each.text for each in step.fields if each.zone == "path" or related(each.name, "id uuid pk key"))
    return has_its_address or (bool(own_id) and own_id in ids)


def _way_to(record: _Record, cells: dict[str, Any], step: Step, inputs: Inputs) -> tuple[Binding, set[str]] | None:
    """A binding for the whole record, and the inputs that pick it. In a list, one choice of id serves every field."""
    source, path, key = record.source, record.path, id_key_of(record.data)
    if not (path and isinstance(path[-1], int)):
        return Binding(source=source.id, json_path=to_json_path(path), optional=True), source.inputs
    shown = (
        (cell, name) for name in inputs for cell, value in cells.items() if same(as_text(value), as_text(inputs[name]))
    )
    cell, name = next(shown, ("", ""))
    if not (key and name):
        return None
    by_input, own_id = Condition(json_path=to_json_path((cell,)), equals=SlotValue(slot=name)), to_json_path((key,))
    picked = step.bind(key, Binding(source=source.id, each=every(path), where=by_input, json_path=own_id), source)
    by_id = Condition(json_path=own_id, equals=BindingValue(binding=picked))
    return Binding(source=source.id, each=every(path), where=by_id, json_path="$", optional=True), {
        *source.inputs,
        name,
    }
