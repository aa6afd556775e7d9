"""Find the records in a tree of data."""

from collections.abc import Iterator, Mapping
from typing import Any

from capabilities import lexicon
from capabilities.codecs.tree import JsonPath, as_text, leaves
from capabilities.compiler.lesson import Inputs
from capabilities.harness.model import Condition
from capabilities.harness.queries import to_json_path
from capabilities.harness.result_schemas import FIELD_NAME
from capabilities.harness.values import SlotValue
from capabilities.web.text import same

_ID_KEYS = lexicon.entries("fields.record_ids")
IDENTIFYING_KEYS = lexicon.word_set("fields.identifying")


def is_outside_lists(path: JsonPath) -> bool:
    """Whether a path leads to the same thing in every answer. A position in a list does not."""
    return all(isinstance(key, str) for key in path)


def objects_in(data: object, path: JsonPath = ()) -> Iterator[tuple[JsonPath, dict[str, Any]]]:
    if isinstance(data, dict):
        yield path, data
        for key, value in data.items():
            yield from objects_in(value, (*path, key))
    elif isinstance(data, list):
        for index, value in enumerate(data):
            yield from objects_in(value, (*path, index))


def members_outside_lists(data: object) -> Iterator[tuple[JsonPath, Any]]:
    """The data itself, and each value that keys alone lead to."""
    yield (), data
    for path, each in objects_in(data):
        if is_outside_lists(path):
            yield from (((*path, key), value) for key, value in each.items())


def id_key_of(record: Mapping[str, Any]) -> str:
    return next((key for key in _ID_KEYS if as_text(record.get(key))), "")


def matching_an_input(cells: Mapping[str, Any], inputs: Inputs) -> Condition | None:
    """The condition that picks a record by the first input that one of its cells holds."""
    for name, example in inputs.items():
        if alike := [cell for cell, value in cells.items() if same(as_text(value), as_text(example))]:
            cell = max(alike, key=lambda each: as_text(cells[each]) == as_text(example))
            return Condition(json_path=to_json_path((cell,)), equals=SlotValue(slot=name))
    return None


def is_graphql_envelope(data: Any) -> bool:
    return isinstance(data, dict) and "data" in data and data.keys() <= {"data", "extensions"}


def is_batch(data: Any) -> bool:
    """Whether it is the answer to a GraphQL batch of one."""
    return isinstance(data, list) and len(data) == 1 and is_graphql_envelope(data[0])


def core_of(data: Any, path: JsonPath = ()) -> tuple[JsonPath, Any]:
    """The list or object inside the envelopes: the part that holds most of the values."""
    if not path and is_batch(data):
        return core_of(data[0], (0,))
    # A thing with an id or a name of its own is a record, however long its lists are.
    if isinstance(data, dict) and IDENTIFYING_KEYS.isdisjoint(data):
        inner = [key for key, value in data.items() if isinstance(value, dict | list) and FIELD_NAME.fullmatch(key)]
        largest = max(inner, key=lambda key: _size(data[key]), default="")
        if largest and _size(data[largest]) * 2 >= _size(data):
            return core_of(data[largest], (*path, largest))
    return path, data


def _size(data: object) -> int:
    return sum(1 for _ in leaves(data))
