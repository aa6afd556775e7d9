"""How a response shows that a write has happened: the checks, learned from a page or a record that has it."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from selectolax.lexbor import LexborNode

from capabilities.codecs.tree import JsonPath, as_text, leaves
from capabilities.compiler.edits import id_key_of, objects_in
from capabilities.compiler.selectors import Selectors, by_attribute
from capabilities.compiler.spotting import Inputs, is_short, template
from capabilities.harness.model import Check, Condition
from capabilities.harness.queries import every, to_json_path
from capabilities.harness.values import BindingValue, SlotValue, slots_in
from capabilities.web.messages import Response
from capabilities.web.names import related
from capabilities.web.page import ancestors, descendants, label_of
from capabilities.web.text import contains, occurrences, same, squeeze, words

_DEEPEST_FIELD = 3
_PROSE_WORDS = 3
_STATE_WORD = re.compile(r"[^\W\d][^\d]{0,30}")


@dataclass(frozen=True)
class Sought:
    """What a write sent."""

    inputs: Inputs
    written: frozenset[str]
    """The inputs that it carried itself. The others only picked what it was done to."""
    keys: Mapping[str, set[str]] = field(default_factory=dict)
    """For each input, the names under which the write and its answer had it."""
    picked: Mapping[str, tuple[str, str]] = field(default_factory=dict)
    """By its recorded value: a picked id's binding, and the name that it was sent under."""
    constants: Mapping[str, object] = field(default_factory=dict)


def signs_in(response: Response, before: Response | None, sought: Sought) -> Iterator[list[Check]]:
    """The most telling first. The checks have no source yet."""
    if response.format == "json":
        yield from _in_records(response, before, sought)
    elif response.format == "html":
        yield from _in_rows(response, before, sought)
        yield from _in_fields(response, sought)
        yield from _in_text(response.page.without_notices.text, before, sought)
    elif response.format == "text":
        yield from _in_text(response.text, before, sought)


def _check(**parts: object) -> Check:
    return Check.model_validate({"from": "read", "appears": "new", **parts})


def _fields_of(record: dict[str, Any]) -> dict[JsonPath, object]:
    return {p: v for p, v in leaves(record) if len(p) <= _DEEPEST_FIELD and all(isinstance(key, str) for key in p)}


def _shown_in(record: dict[str, Any], sought: Sought) -> list[Condition]:
    conditions, fields = [], sorted(_fields_of(record).items(), key=lambda entry: len(entry[0]))
    # A record's own lists, such as its labels, count once one of its plain fields has shown that it is the record.
    is_it = any(same(as_text(value), as_text(sought.inputs[name])) for _, value in fields for name in sought.written)
    fields += [(p, v) for p, v in leaves(record) if is_it and len(p) <= 2 * _DEEPEST_FIELD and int in map(type, p)]
    for name, example in sought.inputs.items():
        named = " ".join([name, *sought.keys.get(name, ())])
        own = [
            (path, as_text(value)) for path, value in fields if not is_short(example) or related(str(path[-1]), named)
        ]
        own.sort(key=lambda entry: not related(str(entry[0][-1]), named))
        slot, text = SlotValue(slot=name), as_text(example)
        spelled = ((p, slot if same(shown, text) else template(shown, {name: example})) for p, shown in own)
        found = [Condition(json_path=every(path), equals=v) for path, v in spelled if isinstance(v, SlotValue)]
        found.sort(key=lambda condition: condition.equals != slot)
        found += [
            Condition(json_path=every(p), contains=slot) for p, s in own if not is_short(example) and contains(s, text)
        ]
        conditions += found[:1]
    return conditions


def _in_records(response: Response, before: Response | None, sought: Sought) -> Iterator[list[Check]]:
    found = [
        (path, record, shown) for path, record in objects_in(response.json) if (shown := _shown_in(record, sought))
    ]
    found.sort(key=lambda entry: (len(entry[2]), len(entry[0])), reverse=True)
    earlier = list(objects_in(before.json)) if before and before.format == "json" else []
    for path, record, shown in found[:5]:
        key, is_edit, conditions = id_key_of(record), False, list(shown)
        for at, value in _fields_of(record).items():
            binding, sent_as = sought.picked.get(as_text(value), ("", ""))
            is_itself = at == (key,) and bool(slots_in(shown) - sought.written)
            if binding and (is_itself or (len(at) == 1 and at != (key,) and at[0] == sent_as)):
                conditions.append(Condition(json_path=to_json_path(at), equals=BindingValue(binding=binding)))
                is_edit |= is_itself
        if not slots_in(conditions) & sought.written:
            twins = (
                old for at, old in earlier if every(at) == every(path) and (not key or old.get(key) == record[key])
            )
            conditions, is_edit = [*conditions, *_changes(record, next(twins, None), sought)], True
        depth = max((index + 1 for index, part in enumerate(path) if isinstance(part, int)), default=0)
        inner = to_json_path(path[depth:])
        conditions = [each.model_copy(update={"json_path": inner + (each.json_path or "$")[1:]}) for each in conditions]
        if depth:
            yield [_check(each=every(path[:depth]), allOf=conditions, appears="changed" if is_edit else "new")]
        else:
            yield [_check(allOf=conditions, appears="changed")]
    for path, value in leaves(response.json):
        for name in sought.written if path and isinstance(path[-1], int) else ():
            if same(as_text(value), as_text(sought.inputs[name])):
                yield [_check(each=every(path), equals=SlotValue(slot=name))]


def _changes(record: dict[str, Any], old: dict[str, Any] | None, sought: Sought) -> Iterator[Condition]:
    """A flag or a status that the write set. Times and counters differ every time."""
    was = _fields_of(old) if old else {}
    for path, value in _fields_of(record).items():
        is_state = isinstance(value, bool) or (isinstance(value, str) and _STATE_WORD.fullmatch(value))
        if is_state and (was.get(path) != value if old else sought.constants.get(str(path[-1])) == value):
            yield Condition.model_validate({"json": to_json_path(path), "equals": value})


def expected_in(before: Response, sought: Sought, subject: str) -> Iterator[list[Check]]:
    """For a list or a record that was read only before the write: where the write's own field names would show."""

    def conditions(known: set[str] | None, at: str = "$") -> list[Condition]:
        keys = {name: sorted(sought.keys[name] if known is None else known & sought.keys[name]) for name in sought.keys}
        return [
            Condition(json_path=at + to_json_path((found[0],))[1:], equals=SlotValue(slot=name))
            for name, found in keys.items()
            if found
        ]

    places = [((), before.json), *(((*path, k), v) for path, each in objects_in(before.json) for k, v in each.items())]
    for path, value in ((path, value) for path, value in places if all(isinstance(key, str) for key in path)):
        is_about_it = related(
            " ".join(map(str, [before.url.partition("?")[0].rpartition("/")[2], *path[-2:]])), subject
        )
        is_its_list = is_about_it and isinstance(value, list) and all(isinstance(row, dict) for row in value)
        if is_its_list and (found := conditions({key for row in value for key in row} if value else None)):
            yield [_check(each=f"{to_json_path(path)}[*]", allOf=found)]
        is_picked = isinstance(value, dict) and as_text(value.get(id_key_of(value) or "")) in sought.picked
        if is_picked and (found := conditions(set(value), to_json_path(path))):
            yield [_check(allOf=found, appears="changed")]


def _in_rows(response: Response, before: Response | None, sought: Sought) -> Iterator[list[Check]]:
    page, selectors = response.page.without_notices, Selectors.avoiding(sought.inputs.values())
    texts = {name: as_text(value) for name, value in sought.inputs.items()}
    anchor = max(sought.written or texts, key=lambda name: len(texts[name]), default=None)
    holders = [n for n in page.content.css("*") if contains(label_of(n), texts[anchor])] if anchor else []
    innermost = [node for node in holders if not any(child in holders for child in node.iter())]
    found = []
    for row in filter(None, (_row_around(node, selectors) for node in innermost[:5])):
        conditions = [shown for name in texts if (shown := _in_row(row, name, sought, selectors))]
        each = selectors.covering([n for n in (row.parent or row).iter() if n.tag == row.tag], page.content)
        if not slots_in(conditions) & sought.written and before and before.format == "html":
            old = (n for n in before.page.document.css(each) if contains(label_of(n), texts[anchor or ""]))
            if changes := _changed_cells(row, next(old, None), selectors):
                found.append(_check(each=each, allOf=[*conditions, *changes], appears="changed"))
        if conditions:
            found.append(_check(each=each, allOf=conditions))
    yield from ([check] for check in sorted(found, key=lambda check: -len(check.all_of)))


def _row_around(node: LexborNode, selectors: Selectors) -> LexborNode | None:
    for each in [node, *ancestors(node)][:6]:
        if each.css_first("h1") or each.parent is None or each.parent.tag == "thead":
            return None
        marks = selectors.classes(each)[:1]
        twins = [n for n in each.parent.iter() if n.tag == each.tag and selectors.classes(n)[:1] == marks]
        if each.tag in ("tr", "li", "article") or (each.tag == "div" and marks and len(twins) > 1):
            return each
    return None


def _in_row(row: LexborNode, name: str, sought: Sought, selectors: Selectors) -> Condition | None:
    """Prose that was written may come back as several paragraphs, so it is looked for in the whole row."""
    text = as_text(sought.inputs[name])
    cells = [node for node in (*descendants(row, "*"), row) if same(label_of(node), text)]
    cells.sort(key=lambda node: label_of(node) != text)
    if cells and (name not in sought.written or len(words(text)) < _PROSE_WORDS):
        return Condition(css=selectors.within(cells[0], row) or None, equals=SlotValue(slot=name))
    return Condition(contains=SlotValue(slot=name)) if contains(label_of(row), text) and not is_short(text) else None


def _changed_cells(row: LexborNode, old: LexborNode | None, selectors: Selectors) -> list[Condition]:
    cells = (node for node in descendants(row, "*") if old and not descendants(node, "*"))
    fresh = [n for n in cells if _STATE_WORD.fullmatch(label_of(n)) and not contains(label_of(old or n), label_of(n))]
    return [Condition(css=selectors.within(node, row), equals=label_of(node)) for node in fresh[:1]]


def _in_fields(response: Response, sought: Sought) -> Iterator[list[Check]]:
    """A record's page may be its form, filled with what the site has stored."""
    places = (
        (name, by_attribute(":is(input, select, textarea)", "name", key))
        for name in sorted(sought.written)
        for key in sorted(sought.keys.get(name, ()))
    )
    conditions = [
        Condition(css=css, equals=SlotValue(slot=name))
        for name, css in places
        if any(same(label_of(node), as_text(sought.inputs[name])) for node in response.page.document.css(css))
    ]
    if conditions and slots_in(conditions) == sought.written:
        yield [_check(allOf=conditions, appears="changed")]


def _in_text(text: str, before: Response | None, sought: Sought) -> Iterator[list[Check]]:
    was = "" if before is None else before.page.without_notices.text if before.format == "html" else before.text
    examples = {
        name: as_text(sought.inputs[name]) for name in sorted(sought.written) if not is_short(sought.inputs[name])
    }
    # With no page from before to compare, a word in another case is more likely the site's own.
    fresh = (name for name, each in examples.items() if occurrences(text, each) > occurrences(was, each))
    if shown := [name for name in fresh if before or squeeze(examples[name]) in squeeze(text)]:
        yield [_check(part="text", contains=SlotValue(slot=name)) for name in shown]
    elif before and not sought.written:
        lines = (line for line in text.splitlines() if _STATE_WORD.fullmatch(line) and not contains(was, line))
        yield from ([_check(part="text", contains=line, appears="changed")] for line in list(lines)[:1])
