"""Learn how a response shows that it answers *this* input.

The example may repeat an input by design (a search box) or by luck (a title that resembles the address).
Only the first kind is demanded of every answer. Of the second, the check asks that the example's own
answer does not come back for another input.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from capabilities import lexicon
from capabilities.codecs.tree import as_text
from capabilities.compiler.checks.evidence import Evidence, Sample, Shape
from capabilities.compiler.checks.row_checks import row_checks
from capabilities.compiler.matching.data_records import is_batch
from capabilities.compiler.matching.selectors import by_attribute, tag_of
from capabilities.compiler.matching.spellings import date_format, is_short
from capabilities.harness.model import Check, Condition
from capabilities.harness.queries import to_json_path
from capabilities.harness.result_schemas import FIELD_NAME
from capabilities.harness.values import SlotValue
from capabilities.replay.reader import Reader
from capabilities.web.dates import FORMATS, readings_of
from capabilities.web.names import related
from capabilities.web.page import TEXT_FIELDS, label_of
from capabilities.web.text import contains, is_number, same

_N_OF_M = rf"\pL+ (\d+) ?(?:/|{lexicon.alternatives('paging.out_of')}) ?\d+(?:[^/\d]|$)"
_CURRENT_PAGE = lexicon.entries("paging.current_page")
_ADDRESSED_IDS = lexicon.phrase("fields.addressed_ids")
_DATELINES = ":is(h1, h2, h3, caption, p):not(li *, td *, article *)"


@dataclass(frozen=True)
class _Echo:
    """A place where the example's answer repeats an input."""

    condition: Condition
    by_design: bool


def input_checks(name: str, evidence: Evidence, shape: Shape) -> list[Check]:
    example, nonsense = evidence.example, evidence.accepted.get(name)
    echoes = [echo for echo in _echoes(name, evidence) if evidence.always_meets(echo.condition)]
    confirmed = [echo for echo in echoes if nonsense and nonsense.meets(echo.condition)]
    in_rows = list(row_checks(name, evidence, shape))
    if certain := confirmed or [echo for echo in echoes if echo.by_design]:
        # A site can repeat the query above a list that ignores it.
        headed = [e.condition for e in certain[1:] if e.condition.css == "h1" and _is_an_id(name, evidence)]
        demands = (_any_of(evidence, shape, each) for each in (certain[0].condition, *headed))
        in_rows = [check for check in in_rows if check.has_second_opinion or evidence.is_of_a_job]
        return [*demands, *_in_a_dateline(name, evidence, shape), *in_rows]
    checks = [*_in_pager(name, evidence, shape), *_in_a_dateline(name, evidence, shape), *in_rows]
    lucky = [echo.condition for echo in echoes[:1]]
    if lucky and not checks:
        checks.append(_any_of(evidence, shape, lucky[0], _not_the_examples(lucky[0], name, example)))
    # A site that cannot answer often redirects to a page that it has. Page 1, though, often loses its number.
    address = Condition(part="url", contains=SlotValue(slot=name))
    is_sent = name in evidence.addressed and not (evidence.carriers[name] and is_short(example.inputs[name]))
    if is_sent and example.meets(address):
        checks.append(_any_of(evidence, shape, address, *lucky))
    return checks


def _echoes(name: str, evidence: Evidence) -> Iterator[_Echo]:
    if evidence.result.file:
        return _in_file_name(name, evidence)
    return _in_page(name, evidence) if evidence.example.response.is_page else _in_data(name, evidence)


def _any_of(evidence: Evidence, shape: Shape, *conditions: Condition) -> Check:
    """The check that one of the conditions holds, or else that the answer is truly empty."""
    if shape.is_empty and not all(any(map(sample.meets, conditions)) for sample in shape.empties):
        conditions = (*conditions, shape.is_empty)
    demand = {"any_of": conditions} if len(conditions) > 1 else dict(conditions[0])
    return Check.model_validate({"from": evidence.result.source, "code": "wrong_answer", **demand})


def _not_the_examples(echo: Condition, name: str, example: Sample) -> Condition:
    texts = map(as_text, Reader(example.response).read(echo))
    shown = next(text for text in texts if contains(text, as_text(example.inputs[name])))
    return echo.model_copy(update={"contains": None, "equals": shown, "absent": True})


def _is_an_id(name: str, evidence: Evidence) -> bool:
    value = evidence.example.inputs[name]
    carrier = evidence.carriers.get(name)
    is_addressed = carrier == "" or related(carrier or "", "id")
    # A long number that was typed, and led to one record rather than to a list, was that record's.
    is_looked_up = name in evidence.typed and not (is_short(value) or evidence.rows or readings_of(as_text(value)))
    return bool(re.fullmatch(r"[A-Z-]*\d[\dA-Z-]*", as_text(value))) and (is_addressed or is_looked_up)


def _in_a_dateline(name: str, evidence: Evidence, shape: Shape) -> Iterator[Check]:
    """Asked for a day that it does not have, a site may show the nearest, and say so in its own format."""
    example, readings = evidence.example, readings_of(as_text(evidence.example.inputs[name]))
    if len(readings) != 1 or not example.response.is_page or evidence.result.file:
        return
    (given,) = readings.values()
    spelled = (SlotValue(slot=name, via=(date_format(layout, given),)) for layout in FORMATS if "MMM" in layout)
    conditions = [Condition(css=_DATELINES, contains=each) for each in spelled]
    if shown := list(filter(example.meets, conditions)):
        yield _any_of(evidence, shape, *shown)


def _in_page(name: str, evidence: Evidence) -> Iterator[_Echo]:
    page, slot = evidence.example.response.page, SlotValue(slot=name)
    value = evidence.example.inputs[name]
    # In a browser, a field holds what was typed into it whether or not the page took any notice.
    fields = [] if evidence.is_rendered else page.document.css(f"select, {TEXT_FIELDS}")
    for field in fields:
        field_name = field.attributes.get("name")
        is_plausible = not is_short(value) or name in evidence.typed or field_name == evidence.carriers.get(name)
        if field_name and is_plausible and same(label_of(field), as_text(value)):
            yield _Echo(
                Condition(css=by_attribute(tag_of(field), "name", field_name), equals=slot), name in evidence.typed
            )
    is_id = _is_an_id(name, evidence)
    if is_id or not is_short(value):
        yield _Echo(Condition(css="h1", contains=slot), is_id or name in evidence.titles)
        yield _Echo(Condition(part="title", contains=slot), is_id)
        if not evidence.rows:  # in a list, these are the records' own headings
            yield _Echo(Condition(css="h2, h3", contains=slot), False)
    if is_id and not is_short(value):
        yield _Echo(Condition(part="text", contains=slot), True)


def _in_file_name(name: str, evidence: Evidence) -> Iterator[_Echo]:
    named = Condition(header="content-disposition", contains=SlotValue(slot=name))
    yield _Echo(named, _is_an_id(name, evidence) and not is_short(evidence.example.inputs[name]))


def _in_data(name: str, evidence: Evidence) -> Iterator[_Echo]:
    value, slot = evidence.example.inputs[name], SlotValue(slot=name)
    carrier, in_batch = evidence.carriers.get(name, name), is_batch(evidence.example.response.data)
    for path, leaf in evidence.example.response.leaves():
        # A key that is data, as in versions["1.1.0"], is another one in the next answer.
        is_single = all(isinstance(key, str) and not _is_data(key, evidence) for key in path[in_batch:])
        if path[in_batch:] and is_single and same(as_text(leaf), as_text(value)):
            key = str(path[-1])
            is_named = related(key, name) or related(key, carrier) or (not carrier and related(key, _ADDRESSED_IDS))
            if is_named or not is_short(value):
                is_its_own = name in evidence.carriers or name in evidence.titles
                by_design = is_its_own and (is_named or as_text(leaf) == as_text(value))
                yield _Echo(Condition(json_path=to_json_path(path), equals=slot), by_design)


def _is_data(key: str, evidence: Evidence) -> bool:
    return not FIELD_NAME.fullmatch(key) or any(same(key, as_text(each)) for each in evidence.example.inputs.values())


def _in_pager(name: str, evidence: Evidence, shape: Shape) -> Iterator[Check]:
    """Asked for a page past the end, many sites send the last one."""
    if not is_number(as_text(evidence.example.inputs[name])):
        return
    places = [Condition(css=css, pattern=r"^\d+$") for css in _CURRENT_PAGE]
    if evidence.is_page_number(name):
        places += [Condition(css=css, pattern=_N_OF_M) for css in ("nav, [class*=pag]", "body")]
    for place in places:
        if evidence.example.meets(current := place.model_copy(update={"equals": SlotValue(slot=name)})):
            yield _any_of(evidence, shape, current, place.model_copy(update={"absent": True}))
            return
