"""Learn what a true answer looks like when it is JSON."""

from typing import Any

from capabilities.codecs.tree import JsonPath, as_text, leaves
from capabilities.compiler.evidence import Evidence, Sample, Shape
from capabilities.harness.model import Check, Condition
from capabilities.harness.queries import json_query, to_json_path
from capabilities.harness.result_schemas import FIELD_NAME

# Protobuf's JSON leaves an empty list out.
_NOTHING_AT_ALL = Condition(pattern=r"^\s*\{\s*\}\s*$")


def _size(data: object) -> int:
    return sum(1 for _ in leaves(data))


def is_batch(data: Any) -> bool:
    """The answer to a GraphQL batch of one."""
    is_alone = isinstance(data, list) and len(data) == 1 and isinstance(data[0], dict)
    return is_alone and "data" in data[0] and data[0].keys() <= {"data", "extensions"}


def core_of(data: Any, path: JsonPath = ()) -> tuple[JsonPath, Any]:
    """The list or object inside the envelopes: the part that holds most of the values."""
    if not path and is_batch(data):
        return core_of(data[0], (0,))
    if isinstance(data, dict):
        inner = [
            (key, value) for key, value in data.items() if isinstance(value, dict | list) and FIELD_NAME.fullmatch(key)
        ]
        key, value = max(inner, key=lambda entry: _size(entry[1]), default=("", None))
        # A thing with an id or a name of its own is a record, however long its lists are.
        if key and _size(value) * 2 >= _size(data) and data.keys().isdisjoint({"id", "name", "title"}):
            return core_of(value, (*path, key))
    return path, data


def _steady_keys(records: list[Any]) -> list[str]:
    if not records or not all(isinstance(record, dict) for record in records):
        return []
    keys = [key for key in records[0] if FIELD_NAME.fullmatch(key) and all(as_text(r.get(key)) for r in records)]
    return sorted(keys, key=lambda key: key not in ("id", "name", "title"))


def json_shape(evidence: Evidence) -> Shape:
    source = evidence.result.source
    path, core = core_of(evidence.example.response.json)
    at = to_json_path(path)
    if not isinstance(core, list):
        return Shape(_record_checks(evidence, path, core), [], None, None)
    rows, is_empty = Condition(json_path=f"{at}[*]"), Condition(json_path=f"{at}[*]", absent=True)
    empties, signs = [], [Condition(json_path=at)]
    for sample in evidence.accepted.values():
        if sample.response.format == "json" and sample.meets(is_empty):
            counter = _zeroed_counter(sample, evidence.example)
            if json_query(at).find(sample.response.json).values() == [[]]:
                empties.append(sample)
            elif counter or sample.meets(_NOTHING_AT_ALL):
                empties.append(sample)
                signs.append(counter or _NOTHING_AT_ALL)
    has_list = Check(source=source, any_of=tuple(signs)) if len(signs) > 1 else Check(source=source, json_path=at)
    checks = [has_list if path else Check(source=source, pattern=r"^\s*\[")]
    for key in _steady_keys(core)[:1]:
        checks.append(
            Check(source=source, any_of=(Condition(json_path=f"{at}[*]{to_json_path((key,))[1:]}"), is_empty))
        )
    return Shape(checks, empties, is_empty, rows)


def _zeroed_counter(sample: Sample, example: Sample) -> Condition | None:
    """Some APIs leave the list out when it is empty, and say `total: 0`."""
    before = dict(leaves(example.response.json))
    zeroed = (path for path, value in leaves(sample.response.json) if as_text(value) == "0" and before.get(path))
    return next((Condition(json_path=to_json_path(path), equals=0) for path in zeroed), None)


def _record_checks(evidence: Evidence, path: JsonPath, record: object) -> list[Check]:
    source = evidence.result.source
    wanted = [to_json_path((*path, key)) for key in _steady_keys([record])] or [to_json_path(path)]
    for at in wanted:
        if any(not sample.meets(Condition(json_path=at, pattern=r"\S")) for sample in evidence.accepted.values()):
            return [Check(source=source, json_path=at, pattern=r"\S", code="not_found")]
    return [Check(source=source, json_path=wanted[0])]
