"""A harness in words: where each value comes from, and what is checked."""

import json
from collections.abc import Iterator

from capabilities.basics import Json
from capabilities.codecs.tree import as_text
from capabilities.harness.model import Binding, Check, Condition, Harness, Operation, Reading
from capabilities.harness.phases import checks_on
from capabilities.harness.values import BindingValue, Concat, Encode, Generate, LiteralKeys, SecretValue, SlotValue, Sum
from capabilities.web.text import excerpt

_ZONES = {"path": "path", "query": "query", "headers": "header", "cookies": "cookie", "json_body": "json"}
_ZONES |= {"form": "form", "multipart": "multipart", "body": "body"}
_VERBS = {"equals": "is", "contains": "contains", "mentions": "mentions"}
_APPEARING = {
    "new": "more often than before the write",
    "changed": "unlike before the write",
    "gone": "less often than before the write",
}


def describe_requests(harness: Harness) -> list[Json]:
    return [_request(operation, harness) for operation in harness.operations]


def describe_actions(operation: Operation, harness: Harness) -> list[str]:
    return [
        " ".join(
            [
                each.action,
                *([f"the {each.role} called {_value(each.name, harness)}"] if each.role else []),
                *([f"beside {_value(each.within, harness)}"] if each.within else []),
                *([f"with {_value(each.value, harness)}"] if each.value else []),
            ]
        )
        for each in operation.actions
    ]


def _request(operation: Operation, harness: Harness) -> Json:
    url = operation.url if isinstance(operation.url, str) else _value(operation.url, harness)
    zones = ((name, getattr(operation, key)) for key, name in _ZONES.items())
    values = {at: _value(value, harness) for name, data in zones if data for at, value in _places(data, name)}
    if operation.prefill:
        values["the form's other fields"] = f"as {operation.prefill.css} has them in {operation.prefill.source!r}"
    parts = {"values": values, "actions": describe_actions(operation, harness)}
    parts["checks"] = [_check(check, harness) for check in checks_on(harness, operation)]
    head = {"operation": operation.id, "effect": operation.effect, "method": operation.method, "url": url}
    return head | {name: part for name, part in parts.items() if part}


def _places(data: object, at: str) -> Iterator[tuple[str, object]]:
    if isinstance(data, Encode | LiteralKeys):
        yield from _places(data.value if isinstance(data, Encode) else data.literal, at)
    elif isinstance(data, dict | list | tuple) and data:
        for key, value in data.items() if isinstance(data, dict) else enumerate(data):
            yield from _places(value, f"{at}.{key}")
    else:
        yield at, data


def _value(value: object, harness: Harness) -> str:
    match value:
        case SlotValue():
            said = f"the input {value.slot}"
        case BindingValue():
            said = _binding(harness.bindings[value.binding], harness)
        case SecretValue():
            said = f"the vault's {value.secret}"
        case Generate():
            said = f"a new {value.generate}" + f", {value.offset:+} s" * bool(value.offset)
        case Concat():
            said = " + ".join(_value(part, harness) for part in value.concat)
        case Sum():
            said = " plus ".join(_value(part, harness) for part in value.sum)
        case _:
            return excerpt(value, 100) if isinstance(value, str) else json.dumps(value, default=as_text)
    steps = (each if isinstance(each, str) else json.dumps(each.to_document()) for each in value.via)
    return f"{said} (via {', '.join(steps)})" if value.via else said


def _binding(binding: Binding, harness: Harness) -> str:
    if binding.link is not None:
        return f"the link called {_value(binding.link, harness)} in {binding.source!r}"
    picked = f" whose {_condition(binding.where, harness)}" if binding.where else ""
    item = f" of {'every' if binding.all else 'the'} {binding.each}{picked}" if binding.each else ""
    if binding.set:
        changes = ", ".join(f"{at[1:]} set to {_value(value, harness)}" for at, value in _places(binding.set, ""))
        return f"{_place(binding)} in {binding.source!r}, with {changes}{item}"
    return _place(binding) + item + (f" in {binding.source!r}" if binding.source else "")


def _place(reading: Reading) -> str:
    named = {"header": reading.header, "cookie": reading.cookie, "attribute": reading.attribute}
    parts = [f"{kind} {name}" for kind, name in named.items() if name]
    place = " of ".join([*parts, *filter(None, [reading.json_path, reading.css, reading.part])]) or "text"
    return f"{place} matching {reading.pattern}" if reading.pattern else place


def _condition(condition: Condition, harness: Harness) -> str:
    compared = (f"{_VERBS[key]} {_value(value, harness)}" for key, value in condition.comparisons.items())
    said = f"{_place(condition)} {next(compared, 'is there')}"
    return f"not: {said}" if condition.absent else said


def _check(check: Check, harness: Harness) -> str:
    if check.format or check.file_type:
        return f"it is {check.format or check.file_type}"
    if check.unlike:
        return "it is not what the site gave for nonsense"
    joined = (", or " if check.any_of else ", and ").join(_condition(c, harness) for c in check.any_of or check.all_of)
    item = f"in {'every' if check.every else 'some'} {check.each}, " if check.each else ""
    return item + (joined or _condition(check, harness)) + (f", {_APPEARING[check.appears]}" if check.appears else "")
