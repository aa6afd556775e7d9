"""Schemas of results. Clients enforce them, so each names what was seen, in `description`, and forbids nothing."""

import re
from collections.abc import Iterator
from typing import Any

from capabilities.harness.model import Output, Outputs

Schema = dict[str, Any]
FIELD_NAME = re.compile(r"[A-Za-z_@$][A-Za-z_-]{0,39}\d?")
_DEEPEST = 4
_MOST_FIELDS = 30
_SAMPLED_ITEMS = 20
_JSON_TYPES = {str: "string", bool: "boolean", int: "number", float: "number", list: "array", dict: "object"}
_SCALAR_SCHEMAS: dict[type, Schema] = {kind: {"description": _JSON_TYPES[kind]} for kind in (str, bool, int, float)}
_TYPE_NAMES = frozenset({*_JSON_TYPES.values(), "integer"})


def loose_schema(data: object) -> Schema:
    return widened({}, data)


def _types_in(schema: Schema) -> list[str]:
    """Read the types out of a generated description. An author's own description names none."""
    named = str(schema.get("description", "")).split(" or ")
    if _TYPE_NAMES.issuperset(named):
        return named
    return ["object"] if schema.keys() == {"properties"} else []


def widened(schema: Schema, data: object, depth: int = 0) -> Schema:
    """Add this value's fields and types. The result is the same object if there are no new ones."""
    if data is None:
        return schema
    kind, known = _JSON_TYPES[type(data)], _types_in(schema)
    changes: Schema = {}
    if depth < _DEEPEST and isinstance(data, dict) and isinstance(fields := schema.get("properties", {}), dict):
        if (wider := _widened_fields(fields, data, depth + 1)) is not fields:
            changes["properties"] = wider
    elif depth < _DEEPEST and isinstance(data, list) and isinstance(first := schema.get("items", {}), dict):
        item = first
        for each in _unlike(data[:_SAMPLED_ITEMS]):
            item = widened(item, each, depth + 1)
        if item is not first:
            changes["items"] = item
    is_new = kind not in known and not (type(data) is int and "integer" in known)
    is_blank = not schema and "properties" not in changes
    if is_new and (known or is_blank):
        changes = {"description": " or ".join([*known, kind])} | changes
    return schema | changes if changes else schema


def _unlike(items: list[Any]) -> Iterator[Any]:
    """Without the flat records whose keys and types an earlier one has. Most lists have one such shape."""
    seen = set()
    for item in items:
        shape = (*item, *map(type, item.values())) if isinstance(item, dict) else None
        if shape is None or shape not in seen or list in shape or dict in shape:
            seen.add(shape)
            yield item


def _widened_fields(fields: Schema, data: dict[str, object], depth: int) -> Schema:
    for name, value in data.items():
        old = fields.get(name)
        if old == _SCALAR_SCHEMAS.get(type(value), ...):  # by far the usual case, and every run comes through here
            continue
        if old is None and len(fields) < _MOST_FIELDS and FIELD_NAME.fullmatch(name) and not name.startswith("$"):
            fields = fields | {name: widened({}, value, depth)}
        elif isinstance(old, dict) and (new := widened(old, value, depth)) is not old:
            fields = fields | {name: new}
    return fields


def with_types(schema: object) -> Schema:
    """Add `type`, which generated clients want. An author's other keywords are left out: they may be unsound."""
    if not isinstance(schema, dict):
        return {}
    kinds = _types_in(schema)
    typed: Schema = {}
    stated = schema.get("type")
    if stated and all(each in (*_TYPE_NAMES, "null") for each in (stated if isinstance(stated, list) else [stated])):
        typed["type"] = stated
    elif kinds:
        typed["type"] = [*dict.fromkeys(kinds), "null"]
    if isinstance(schema.get("description"), str) and not kinds:
        typed["description"] = schema["description"]
    if isinstance(fields := schema.get("properties"), dict):
        typed["properties"] = {name: with_types(each) for name, each in fields.items()}
    if "items" in schema:
        typed["items"] = with_types(schema["items"])
    return typed


def outputs_schema(outputs: Outputs) -> Schema:
    """The `properties` of a result with outputs. Their types are exact. None is required, for `select`'s sake."""
    fields = {name: _output_schema(output) for name, output in outputs.fields.items()}
    record = {"type": "object", "properties": fields, "additionalProperties": False}
    return {"items": {"type": "array", "items": record}} if outputs.each else {"record": record}


def _output_schema(output: Output) -> Schema:
    kind = output.type if output.type in ("number", "boolean") else "string"
    said = {"date": {"format": "date"}, "datetime": {"description": "YYYY-MM-DDTHH:mm:ss"}}.get(output.type, {})
    if output.is_list:
        return {"type": ["array", "null"], "items": {"type": kind, **said}}
    return {"type": [kind, "null"], **said}
