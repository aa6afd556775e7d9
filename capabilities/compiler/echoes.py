"""Learn how a response shows that it answers *this* input.

The example may repeat an input by design (a search box) or by luck (a title that resembles the address).
Only the first kind is demanded of every answer. Of the second, the check asks that the example's own
answer does not come back for another input.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from capabilities.compiler.evidence import Evidence, Shape
from capabilities.compiler.naming import related
from capabilities.compiler.selectors import by_attribute, tag_of
from capabilities.compiler.spotting import is_short
from capabilities.harness.model import Condition
from capabilities.harness.queries import to_json_path
from capabilities.harness.values import SlotValue
from capabilities.replay.reading import Reader
from capabilities.web.page import TEXT_FIELDS, label_of
from capabilities.web.text import as_text, contains, is_number, leaves, same

_CURRENT_PAGE = ("[aria-current]", "[class*=current]", "[class*=active]", "[class*=this-page]")
Alternatives = tuple[Condition, ...]


@dataclass(frozen=True)
class _Echo:
    condition: Condition
    by_design: bool


def echo_checks(name: str, evidence: Evidence, shape: Shape) -> list[Alternatives]:
    """Each entry is one check, which holds if any of its conditions does."""
    example, nonsense = evidence.example, evidence.accepted.get(name)
    finders = {"html": _in_page, "json": _in_json}
    finder = finders.get(example.response.format)
    echoes = [echo for echo in (finder(name, evidence) if finder else ()) if example.meets(echo.condition)]
    confirmed = [echo for echo in echoes if nonsense and nonsense.meets(echo.condition)]
    if certain := confirmed or [echo for echo in echoes if echo.by_design]:
        return [(certain[0].condition,)]
    checks = [*_in_pager(name, evidence), *_in_every_row(name, evidence, shape)]
    for echo in echoes[:1] if not checks else []:
        shown = next(
            text
            for found in Reader(example.response).read(echo.condition)
            if contains(text := as_text(found), as_text(example.inputs[name]))
        )
        checks.append(
            (echo.condition, echo.condition.model_copy(update={"contains": None, "equals": shown, "absent": True}))
        )
    # A site that cannot answer often redirects to a page that it has.
    address = Condition(part="url", contains=SlotValue(slot=name))
    is_first_page = evidence.carriers.get(name) and is_short(example.inputs[name])
    if example.meets(address) and not is_first_page:
        checks.append((address, *(echo.condition for echo in echoes[:1])))
    return checks


def _is_an_id(name: str, evidence: Evidence) -> bool:
    value = evidence.example.inputs[name]
    carrier = evidence.carriers.get(name)
    is_addressed = carrier == "" or related(carrier or "", "id")
    return bool(re.fullmatch(r"[A-Z-]*\d[\dA-Z-]*", as_text(value))) and is_addressed


def _in_page(name: str, evidence: Evidence) -> Iterator[_Echo]:
    page, slot = evidence.example.response.page, SlotValue(slot=name)
    value = evidence.example.inputs[name]
    for field in page.document.css(f"select, {TEXT_FIELDS}"):
        field_name = field.attributes.get("name")
        is_plausible = not is_short(value) or name in evidence.typed or field_name == evidence.carriers.get(name)
        if field_name and is_plausible and same(label_of(field), as_text(value)):
            yield _Echo(
                Condition(css=by_attribute(tag_of(field), "name", field_name), equals=slot), name in evidence.typed
            )
    is_id = _is_an_id(name, evidence)
    if is_id or not is_short(value):
        yield _Echo(Condition(css="h1", contains=slot), is_id)
        yield _Echo(Condition(part="title", contains=slot), is_id)
        yield _Echo(Condition(css="h2, h3", contains=slot), False)
    if is_id and not is_short(value):
        yield _Echo(Condition(part="text", contains=slot), True)


def _in_json(name: str, evidence: Evidence) -> Iterator[_Echo]:
    value, slot = evidence.example.inputs[name], SlotValue(slot=name)
    carrier = evidence.carriers.get(name, name)
    for path, leaf in leaves(evidence.example.response.json):
        if path and all(isinstance(key, str) for key in path) and same(as_text(leaf), as_text(value)):
            key = str(path[-1])
            is_named = related(key, name) or related(key, carrier) or (not carrier and related(key, "id pk slug key"))
            if is_named or not is_short(value):
                yield _Echo(
                    Condition(json_path=to_json_path(path), equals=slot), is_named or as_text(leaf) == as_text(value)
                )


def _in_pager(name: str, evidence: Evidence) -> Iterator[Alternatives]:
    """Asked for a page past the end, many sites send the last one."""
    if is_number(as_text(evidence.example.inputs[name])):
        for css in _CURRENT_PAGE:
            if evidence.example.meets(current := Condition(css=css, equals=SlotValue(slot=name))):
                yield current, Condition(css=css, pattern=r"^\d+$", absent=True)
                return


def _in_every_row(name: str, evidence: Evidence, shape: Shape) -> Iterator[Alternatives]:
    value = evidence.example.inputs[name]
    if shape.rows is None or is_short(value):
        return
    rows = Reader(evidence.example.response).read(shape.rows)
    if (
        rows
        and sum(contains(as_text(row), as_text(value)) for row in rows) >= 0.8 * len(rows)
        and name in evidence.carriers
    ):
        mentioned = shape.rows.model_copy(update={"mentions": SlotValue(slot=name)})
        yield (mentioned, shape.is_empty) if shape.is_empty else (mentioned,)
