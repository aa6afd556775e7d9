"""Learn the checks that show a write, from a page or a record that has it."""

import re
from collections.abc import Iterator, Sequence
from decimal import Decimal
from typing import Any

from selectolax.lexbor import LexborNode

from capabilities.codecs.tree import JsonPath, as_text, leaves
from capabilities.compiler.checks.labelled_values import under_their_labels
from capabilities.compiler.checks.written import Written
from capabilities.compiler.matching.data_records import id_key_of, is_outside_lists, members_outside_lists, objects_in
from capabilities.compiler.matching.selectors import Selectors, by_attribute
from capabilities.compiler.matching.spellings import is_short, template
from capabilities.harness.model import Check, Condition
from capabilities.harness.queries import every, to_json_path
from capabilities.harness.values import Arithmetic, BindingValue, Concat, SlotValue, slots_in
from capabilities.web.messages import Response
from capabilities.web.names import related
from capabilities.web.page import ancestors, descendants, label_of
from capabilities.web.text import contains, is_number, occurrences, same, squeeze, words

_DEEPEST_FIELD = 3  # anything deeper is another record's
_MOST_TRIED = 5  # records or rows that hold an input; each is tried on several responses
_ROW_DEPTH = 6  # anything further out is a section and no row
_PROSE_WORDS = 3  # from here on, a site may break the text into paragraphs
_POSITION_OUTSIDE_A_TABLE = re.compile(r"((?:^| )(?!t[dh]\b)[^ :]+):nth-of-type\(\d+\)")
_STATE_WORD = re.compile(r"[^\W\d][^\d]{0,30}")


def checks_showing(written: Written, response: Response, before: Response | None) -> Iterator[list[Check]]:
    """Each set of checks that may show the write, the most telling first."""
    if response.has_data:
        yield from _in_records(response, before, written)
        if before and not written.inputs:
            yield from _in_settings(response, before, written)
    elif response.is_page:
        yield from _in_rows(response, before, written)
        yield from _in_fields(response, written)
        yield from under_their_labels(response, written)
        yield from _in_text(response.page.without_notices.text, before, written)
    elif response.is_plain_text:
        yield from _in_text(response.text, before, written)


def expected_in(before: Response, written: Written, subject: str) -> Iterator[list[Check]]:
    """For a list or a record that was read only before the write: where the write's own field names would show."""

    def conditions(known: set[str] | None, at: str = "$") -> list[Condition]:
        apt = {name: keys if known is None else known & keys for name, keys in written.keys.items()}
        paths = {name: at + to_json_path((min(keys),))[1:] for name, keys in apt.items() if keys}
        return [Condition(json_path=path, equals=SlotValue(slot=name)) for name, path in paths.items()]

    endpoint = before.url.partition("?")[0].rpartition("/")[2]
    for path, value in members_outside_lists(before.data):
        if isinstance(value, list) and all(isinstance(row, dict) for row in value):
            is_about_it = related(" ".join(map(str, [endpoint, *path[-2:]])), subject)
            if is_about_it and (found := conditions({key for row in value for key in row} if value else None)):
                yield [_check(each=f"{to_json_path(path)}[*]", allOf=found)]
        is_picked = isinstance(value, dict) and as_text(value.get(id_key_of(value))) in written.picked
        if is_picked and (found := conditions(set(value), to_json_path(path))):
            yield [_check(allOf=found, appears="changed")]


def _check(**parts: object) -> Check:
    return Check.model_validate({"from": "read", "appears": "new", **parts})


def _fields_of(record: dict[str, Any]) -> dict[JsonPath, object]:
    return {path: value for path, value in leaves(record) if len(path) <= _DEEPEST_FIELD and is_outside_lists(path)}


def _shown_in(record: dict[str, Any], written: Written) -> list[Condition]:
    """A condition for each input that the record shows."""
    fields = sorted(_fields_of(record).items(), key=lambda entry: len(entry[0]))
    # A record's own lists, such as its labels, count once one of its plain fields has shown that it is the record.
    if any(same(as_text(value), as_text(written.inputs[name])) for _, value in fields for name in written.carried):
        fields += [
            (at, value) for at, value in leaves(record) if len(at) <= 2 * _DEEPEST_FIELD and not is_outside_lists(at)
        ]
    conditions = []
    for name, example in written.inputs.items():
        slot, text, names = SlotValue(slot=name), as_text(example), " ".join([name, *written.keys.get(name, ())])
        named = [(at, as_text(value)) for at, value in fields if related(str(at[-1]), names)]
        others = [(at, as_text(value)) for at, value in fields if not related(str(at[-1]), names)]
        apt = named if is_short(example) else named + others
        apt.sort(key=lambda field: field[1] != text)  # a slug may equal the example's name, and not another's
        spelled = [(at, slot if same(shown, text) else template(shown, {name: example})) for at, shown in apt]
        found = [Condition(json_path=every(at), equals=value) for at, value in spelled if isinstance(value, SlotValue)]
        found.sort(key=lambda condition: condition.equals != slot)
        if not is_short(example):
            escaped = SlotValue(slot=name, via=("html",))
            in_markup = (at for at, value in spelled if isinstance(value, Concat) and escaped in value.concat)
            found += [Condition(json_path=every(at), contains=escaped) for at in in_markup]
            found += [Condition(json_path=every(at), contains=slot) for at, shown in apt if contains(shown, text)]
        cents = SlotValue(slot=name, via=(Arithmetic(times=100),))
        found += [Condition(json_path=every(at), equals=cents) for at, shown in named if _is_in_cents(shown, text)]
        conditions += found[:1]
    return conditions


def _is_in_cents(shown: str, amount: str) -> bool:
    return shown.isdecimal() and is_number(amount) and Decimal(shown) == Decimal(amount) * 100 != 0


def _in_records(response: Response, before: Response | None, written: Written) -> Iterator[list[Check]]:
    found = [(path, each, shown) for path, each in objects_in(response.data) if (shown := _shown_in(each, written))]
    found.sort(key=lambda entry: (len(entry[2]), len(entry[0])), reverse=True)
    earlier = list(objects_in(before.data)) if before else []
    for path, record, shown in found[:_MOST_TRIED]:
        key, is_edit, conditions, picked_at = id_key_of(record), False, list(shown), []
        for at, value in _fields_of(record).items():
            binding, sent_as = written.picked.get(as_text(value), ("", ""))
            is_own_id = bool(key) and at == (key,)
            is_the_target = is_own_id and bool(slots_in(shown) - written.carried)
            if binding and (is_the_target or (at == (sent_as,) and not is_own_id)):
                conditions.append(Condition(json_path=to_json_path(at), equals=BindingValue(binding=binding)))
                is_edit |= is_the_target
                picked_at += [] if is_own_id else [at]
        if not slots_in(conditions) & written.carried:
            twins = (
                old for at, old in earlier if every(at) == every(path) and (not key or old.get(key) == record[key])
            )
            conditions += _changed_states(record, next(twins, None), written, picked_at)
            is_edit = True
        depth = max((index + 1 for index, part in enumerate(path) if isinstance(part, int)), default=0)
        inner = to_json_path(path[depth:])
        conditions = [each.model_copy(update={"json_path": inner + (each.json_path or "$")[1:]}) for each in conditions]
        if depth:
            yield [_check(each=every(path[:depth]), allOf=conditions, appears="changed" if is_edit else "new")]
        else:
            yield [_check(allOf=conditions, appears="changed")]
    for path, value in response.leaves():
        for name in sorted(written.carried):
            if path and isinstance(path[-1], int) and same(as_text(value), as_text(written.inputs[name])):
                yield [_check(each=every(path), equals=SlotValue(slot=name))]


def _in_settings(response: Response, before: Response, written: Written) -> Iterator[list[Check]]:
    """A task with no inputs has no record to pick."""
    is_comparable = isinstance(response.data, dict) and isinstance(before.data, dict)
    if is_comparable and (states := _changed_states(response.data, before.data, written)):
        yield [_check(allOf=states, appears="changed")]


def _changed_states(
    record: dict[str, Any], old: dict[str, Any] | None, written: Written, picked_at: Sequence[JsonPath] = ()
) -> list[Condition]:
    """A flag or a status that the write set. Times and counters differ every time, so only their being there counts."""
    was = _fields_of(old) if old else {}
    now, states, filled = _fields_of(record), [], []
    # What changes along with a value that an input picks, such as its colour, is different for another pick.
    follows_a_pick = bool(old) and any(was.get(path) != now[path] for path in picked_at)
    for path, value in now.items():
        was_sent = value is not None and written.constants.get(str(path[-1])) == value
        if follows_a_pick and not was_sent:
            continue
        is_a_word = isinstance(value, bool) or (isinstance(value, str) and _STATE_WORD.fullmatch(value))
        if (was.get(path) != value and (is_a_word or was_sent)) if old else (is_a_word and was_sent):
            states.append(Condition.model_validate({"json": to_json_path(path), "equals": value}))
        elif old and (was.get(path) is None) != (value is None):
            filled.append(Condition(json_path=to_json_path(path), absent=value is None))
    return states or filled


def _in_rows(response: Response, before: Response | None, written: Written) -> Iterator[list[Check]]:
    page, selectors = response.page.without_notices, Selectors.avoiding(written.inputs.values())
    texts = [as_text(each) for name, each in written.inputs.items() if name in written.carried or not written.carried]
    if not (longest := max(texts, key=len, default="")):
        return
    holders = [node for node in page.content.css("*") if contains(label_of(node), longest)]
    innermost = [node for node in holders if not any(child in holders for child in node.iter())]
    found = []
    for row in filter(None, (_row_around(node, selectors, before) for node in innermost[:_MOST_TRIED])):
        conditions = [shown for name in written.inputs if (shown := _in_row(row, name, written, selectors))]
        each = selectors.covering([node for node in (row.parent or row).iter() if node.tag == row.tag], page.content)
        if before and not slots_in(conditions) & written.carried:
            old = next((node for node in before.css(each) if contains(label_of(node), longest)), None)
            if old and (changed := _changed_cell(row, old, selectors)):
                found.append(_check(each=each, allOf=[*conditions, changed], appears="changed"))
        if conditions:
            found.append(_check(each=each, allOf=conditions))
    yield from ([check] for check in sorted(found, key=lambda check: -len(check.all_of)))


def _row_around(node: LexborNode, selectors: Selectors, before: Response | None) -> LexborNode | None:
    for each in [node, *ancestors(node)][:_ROW_DEPTH]:
        if each.css_first("h1") or each.parent is None or each.parent.tag == "thead":
            return None
        marks = selectors.classes(each)[:1]
        twins = [twin for twin in each.parent.iter() if twin.tag == each.tag and selectors.classes(twin)[:1] == marks]
        if len(twins) == 1 and marks and before:  # a search's only hit, where the list had many
            twins = before.css(f"{selectors.signature([each.parent])} > {selectors.signature([each])}")
        if each.tag in ("tr", "li", "article") or (each.tag == "div" and marks and len(twins) > 1):
            return each
    return None


def _in_row(row: LexborNode, name: str, written: Written, selectors: Selectors) -> Condition | None:
    """Prose that was written may come back as several paragraphs, so it is looked for in the whole row."""
    text = as_text(written.inputs[name])
    cells = [node for node in (*descendants(row, "*"), row) if same(label_of(node), text)]
    # A wrapper around the title may hold a badge in another row.
    cells.sort(key=lambda node: (label_of(node) != text, node.tag == "div"))
    if cells and (name not in written.carried or len(words(text)) < _PROSE_WORDS):
        # A table's columns keep their places. An added label is the fourth in one row, and the first in another.
        css = _POSITION_OUTSIDE_A_TABLE.sub(r"\1", selectors.within(cells[0], row))
        return Condition(css=css or None, equals=SlotValue(slot=name))
    return Condition(contains=SlotValue(slot=name)) if contains(label_of(row), text) and not is_short(text) else None


def _changed_cell(row: LexborNode, old: LexborNode, selectors: Selectors) -> Condition | None:
    for node in descendants(row, "*"):
        is_a_state = not descendants(node, "*") and _STATE_WORD.fullmatch(label_of(node))
        if is_a_state and not contains(label_of(old), label_of(node)):
            return Condition(css=selectors.within(node, row), equals=label_of(node))
    return None


def fields_holding(response: Response, written: Written) -> list[Condition]:
    """A record's page may be its form, filled with what the site has stored."""
    conditions = []
    for name in sorted(written.carried):
        for key in sorted(written.keys.get(name, ())):
            css = by_attribute(":is(input, select, textarea)", "name", key)
            if any(same(label_of(node), as_text(written.inputs[name])) for node in response.css(css)):
                conditions.append(Condition(css=css, equals=SlotValue(slot=name)))
    return conditions


def _in_fields(response: Response, written: Written) -> Iterator[list[Check]]:
    conditions = fields_holding(response, written)
    if conditions and slots_in(conditions) == written.carried:
        yield [_check(allOf=conditions, appears="changed")]


def _has_left(written: Written, was: str, text: str) -> bool:
    """Whether the page has lost the record. What is new on it is then the next record, or a word for "nothing"."""
    names = (as_text(each) for each in written.inputs.values() if not is_short(each))
    return any(occurrences(was, name) > occurrences(text, name) for name in names)


def _in_text(text: str, before: Response | None, written: Written) -> Iterator[list[Check]]:
    was = ""
    if before:
        was = before.page.without_notices.text if before.is_page else before.text
    examples = {
        name: as_text(written.inputs[name]) for name in sorted(written.carried) if not is_short(written.inputs[name])
    }
    fresh = (name for name, each in examples.items() if occurrences(text, each) > occurrences(was, each))
    # With no page from before to compare, a word in another case is more likely the site's own.
    if shown := [name for name in fresh if before or squeeze(examples[name]) in squeeze(text)]:
        yield [_check(part="text", contains=SlotValue(slot=name)) for name in shown]
    elif before and not written.carried and not _has_left(written, was, text):
        states = [line for line in text.splitlines() if _STATE_WORD.fullmatch(line) and not contains(was, line)]
        yield from ([_check(part="text", contains=line, appears="changed")] for line in states[:1])
