"""A harness in words: where each value comes from, and what is checked."""

import json
from collections.abc import Iterator

from capabilities.basics import Json
from capabilities.codecs.tree import as_text
from capabilities.harness.model import Action, Binding, Check, Condition, Harness, Operation, Reading
from capabilities.harness.phases import checks_on
from capabilities.harness.values import BindingValue, Concat, Encode, Generate, LiteralKeys, SecretValue, SlotValue, Sum
from capabilities.web.text import excerpt

_VERBS = {"equals": "is", "contains": "contains", "mentions": "mentions"}
_VERBS |= {"at_least": "is at least", "at_most": "is at most"}
_APPEARS = {
    "new": "more often than before the write",
    "changed": "unlike before the write",
    "gone": "less often than before the write",
}


def describe_requests(harness: Harness) -> list[Json]:
    return [_request(operation, harness) for operation in harness.operations]


def describe_actions(operation: Operation, harness: Harness) -> list[str]:
    return [_action(action, harness) for action in operation.actions]


def _action(action: Action, harness: Harness) -> str:
    text: str = action.action
    if action.role:
        text += f" the {action.role} called {_value(action.name, harness)}"
    if action.within:
        text += f" beside {_value(action.within, harness)}"
    if action.value:
        text += f" with {_value(action.value, harness)}"
    if action.reply is not None:
        text += f", and answer its prompt with {_value(action.reply, harness)}"
    return text


def _request(operation: Operation, harness: Harness) -> Json:
    url = operation.url if isinstance(operation.url, str) else _value(operation.url, harness)
    zones = {"path": operation.path, "query": operation.query, "header": operation.headers, "cookie": operation.cookies}
    values: dict[str, str] = {}
    for zone, data in (zones | operation.bodies).items():
        if data:
            values |= {at: _value(value, harness) for at, value in _places(data, zone)}
    if operation.prefill:
        values["the form's other fields"] = f"as {operation.prefill.css} has them in {operation.prefill.source!r}"
    parts = {"values": values, "actions": describe_actions(operation, harness)}
    parts["checks"] = [_check(check, harness) for check in checks_on(harness, operation)]
    if operation.until:
        awaited = [_condition(each, harness) for each in operation.until.conditions] or ["the site answers it"]
        parts["checks"] = [f"it is sent again until {', and '.join(awaited)}", *parts["checks"]]
    head = {"operation": operation.id, "effect": operation.effect, "method": operation.method, "url": url}
    return head | {name: part for name, part in parts.items() if part}


def _places(data: object, at: str) -> Iterator[tuple[str, object]]:
    if isinstance(data, Encode | LiteralKeys):
        yield from _places(data.value if isinstance(data, Encode) else data.literal, at)
    elif isinstance(data, dict | list | tuple) and data:
        children = data.items() if isinstance(data, dict) else enumerate(data)
        for key, value in children:
            yield from _places(value, f"{at}.{key}")
    else:
        yield at, data


def _value(value: object, harness: Harness) -> str:
    match value:
        case SlotValue():
            text = f"the input {value.slot}"
        case BindingValue():
            text = _binding(harness.bindings[value.binding], harness)
        case SecretValue():
            text = f"the vault's {value.secret}"
        case Generate():
            text = f"a new {value.generate}"
            if value.offset:
                text += f", {value.offset:+} s"
        case Concat():
            text = " + ".join(_value(part, harness) for part in value.concat)
        case Sum():
            text = " plus ".join(_value(part, harness) for part in value.sum)
        case _:
            return excerpt(value, 100) if isinstance(value, str) else json.dumps(value, default=as_text)
    steps = (each if isinstance(each, str) else json.dumps(each.to_document()) for each in value.via)
    return f"{text} (via {', '.join(steps)})" if value.via else text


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
    text = f"{_place(condition)} {next(compared, 'is there')}"
    return f"not: {text}" if condition.absent else text


def _check(check: Check, harness: Harness) -> str:
    if check.format or check.file_type:
        return f"it is {check.format or check.file_type}"
    if check.unlike:
        return "it is not what the site gave for nonsense"
    if check.unchanged:
        exempt = ", ".join([*check.unchanged.apart_from, *(f"what is added to {e}" for e in check.unchanged.added_to)])
        return "the record is the same after the write" + (f", apart from {exempt}" if exempt else "")
    if check.unlike_items:
        return "it is not the list that the site gave without the input"
    if check.fields or check.filled:
        return f"its records have {', '.join((*check.fields, *check.filled))}"
    if check.forbids:
        return f"no {check.forbids} stand beside its records"
    if check.any_of:
        text = ", or ".join(_condition(each, harness) for each in check.any_of)
    else:
        text = ", and ".join(_condition(each, harness) for each in check.all_of or [check])
    if check.each:
        text = f"in {'every' if check.every else 'some'} {check.each}, {text}"
    return f"{text}, {_APPEARS[check.appears]}" if check.appears else text
