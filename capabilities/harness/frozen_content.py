"""Find the fields of a stored write that may hold the example record's content, and would give it to every record."""

import re
from collections.abc import Iterator

from capabilities import lexicon
from capabilities.harness.inline_slots import explained
from capabilities.harness.model import Harness, Operation
from capabilities.harness.phases import sources_of
from capabilities.harness.values import (
    BindingValue,
    Concat,
    Encode,
    KeyPath,
    LiteralKeys,
    Node,
    bindings_in,
    slots_in,
    walk,
)
from capabilities.web.names import related

_PROTOCOL = lexicon.phrase("fields.protocol")
_OWN_IDS = lexicon.word_set("fields.target_ids")
_BLANKS: tuple[object, ...] = (None, "", 0, "0", "false", [], {})
_LINES = re.compile(r"\w.*\n|\n.*\w", re.DOTALL)
_WORDS_OR_ENTRIES = re.compile(r"\w\W*\s\W*\w|\w[,;|]\s*$|^\s*[,;|]\s*\w")
_GRAPHQL_KEYS = ("query", "operationName", "extensions")


def may_hold_frozen_content(harness: Harness) -> list[str]:
    """The names of such fields, with dots for nesting. Those that a write lists in `constants` are meant."""
    names = (name for write in harness.writes for name in _written_out(write, harness) if name not in write.constants)
    return list(dict.fromkeys(names))


def with_constants_declared(harness: Harness) -> Harness:
    """List each write's written-out fields as meant, with those that the owner may yet call constants."""
    answered = explained(harness, ())
    names = {write.id: tuple(dict.fromkeys(_written_out(write, answered))) for write in answered.writes}
    operations = tuple(each.model_copy(update={"constants": names.get(each.id, ())}) for each in harness.operations)
    return harness.model_copy(update={"operations": operations})


def _written_out(write: Operation, harness: Harness) -> Iterator[str]:
    for action in write.actions:
        if action.action == "fill" and isinstance(action.value, Concat) and _holds(action.value, _LINES):
            yield action.name if isinstance(action.name, str) and action.name else action.role
    body = next(iter(write.bodies.values()), None)
    copies_a_record = any(harness.bindings[name].optional for name in bindings_in(body))
    is_edit = not write.additive and (copies_a_record or _is_about_a_record(write, body, harness))
    # In a write that only names a record, the constants are what it does.
    carries_an_input = bool(slots_in([body, [harness.bindings[name] for name in bindings_in(body)]]))
    for path, value in _members(body, ()):
        name = str(path[-1]) if path else ""
        if body is None or (path and path[0] in _GRAPHQL_KEYS):
            continue
        if isinstance(value, Concat):
            is_frozen = not bindings_in(value) and _holds(value, _WORDS_OR_ENTRIES if is_edit else _LINES)
            is_frozen &= is_edit or not write.additive or write.prefill is not None
        elif isinstance(value, list) and value:
            is_read = any(isinstance(item, BindingValue) and item.spread for item in value)
            is_frozen = is_edit and not is_read
        elif isinstance(value, Node) or write.prefill or not is_edit:
            is_frozen = False  # with `prefill`, the form gives what the teacher did not touch
        elif value in _BLANKS:
            is_frozen = copies_a_record or (carries_an_input and len(list(_members(body, ()))) > 1)
        else:
            is_frozen = copies_a_record and bool(slots_in(body)) and not related(name, _PROTOCOL)
        if is_frozen:
            yield ".".join(map(str, path)) or "body"


def _is_about_a_record(write: Operation, body: object, harness: Harness) -> bool:
    if write.method in ("PUT", "PATCH"):
        return True
    if write.prefill:
        pages = sources_of(harness, write.prefill)
        return bool(slots_in([each for each in harness.operations if each.id in pages])) or any(
            slots_in(binding) for binding in harness.bindings.values() if binding.source in pages
        )
    own_ids = (value for path, value in _members(body, ()) if path and path[-1] in _OWN_IDS)
    return any(
        bindings_in(node) or slots_in(node) for _, node in walk([write.url, write.path, write.query, list(own_ids)])
    )


def _holds(text: Concat, pattern: re.Pattern[str]) -> bool:
    return any(isinstance(part, str) and pattern.search(part) for part in text.concat)


def _members(data: object, path: KeyPath) -> Iterator[tuple[KeyPath, object]]:
    """Each value that is no mapping with members of its own."""
    if isinstance(data, Encode | LiteralKeys):
        yield from _members(data.value if isinstance(data, Encode) else data.literal, path)
    elif isinstance(data, dict) and data:
        for key, value in data.items():
            yield from _members(value, (*path, key))
    elif isinstance(data, list) and data and not path:  # a batch of requests
        for item in data:
            yield from _members(item, path)
    else:
        yield path, data
