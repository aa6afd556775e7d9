"""Learn how a list's records agree with an input, so that a list which ignores it is no answer.

A record may also match on what the list does not show. So when some disagree, the check asks for a second opinion:
the site must find nothing for nonsense, and its unfiltered list must be another one.
"""

from collections.abc import Iterator
from typing import Any

from capabilities.codecs.tree import as_text, leaves
from capabilities.compiler.checks.evidence import Evidence, Sample, Shape, nonsense_like
from capabilities.compiler.matching.data_records import is_outside_lists
from capabilities.compiler.matching.recorded import recorded_scope
from capabilities.compiler.matching.spellings import is_short
from capabilities.harness.model import Check, Condition, Reading
from capabilities.harness.queries import to_json_path
from capabilities.harness.values import Scalar, SlotValue
from capabilities.replay.answer_records import items_fingerprint, text_of_item
from capabilities.replay.reader import Reader
from capabilities.web.page import label_of
from capabilities.web.tables import split_rows
from capabilities.web.text import contains, mentions, words

_NEARLY_ALL = 0.8  # a search may also find a few records by a field that it does not show
_MOST_CELLS = 60


def rows_repeat(name: str, evidence: Evidence, shape: Shape) -> int:
    """How many of the example's records hold the input, if nearly all do."""
    value = evidence.example.inputs[name]
    if is_short(value) or name not in evidence.carriers:
        return 0
    rows = rows_of(evidence.example, shape)
    holding = sum(contains(text_of_item(row), as_text(value)) for row in rows)
    return holding if holding >= _NEARLY_ALL * len(rows) else 0


def may_filter(name: str, evidence: Evidence, shape: Shape) -> bool:
    """Whether the input is sent as it is, and the example's list could have been narrowed by it."""
    is_sent = name in evidence.carriers and not isinstance(evidence.example.inputs[name], bool)
    return is_sent and not evidence.is_page_number(name) and bool(rows_of(evidence.example, shape))


def row_checks(name: str, evidence: Evidence, shape: Shape) -> Iterator[Check]:
    if name not in evidence.carriers:
        yield from _showing_the_label(name, evidence, shape)
    if not (may_filter(name, evidence, shape) and (agreement := _agreement(name, evidence, shape))):
        return
    source, nonsense = evidence.result.source, evidence.accepted.get(name)
    strict = _of_every_row(agreement, evidence, shape)
    baseline = _baseline(name, strict, evidence, shape)
    harmless = all(sample.passes(strict, evidence.result) for sample in filter(None, [*shape.empties, nonsense]))
    # A row that does not match may be an advertisement, which nonsense brings too. Only a trial can tell.
    harmless = harmless and bool(
        nonsense or name in evidence.refused or evidence.example.passes(strict, evidence.result)
    )
    is_a_bound = agreement.at_least is not None or agreement.at_most is not None
    if evidence.is_surely_read and harmless and not is_a_bound:
        control = {name: nonsense_like(evidence.example.inputs[name])}
        # A site that refuses nonsense cannot show by it that it heeds the input.
        is_refused = name in evidence.refused and bool(baseline)
        yield strict.model_copy(update={"control": {} if is_refused else control, "baseline": baseline})
        return
    if agreement.mentions is not None and shape.rows is not None:
        some = shape.rows.model_copy(update={"mentions": agreement.mentions})
        conditions = (some, *filter(None, [shape.is_empty]))
        demand = {"any_of": conditions} if shape.is_empty else dict(some)
        yield Check(source=source, code="wrong_answer", **demand)
    if baseline:
        yield strict.model_copy(update={"baseline": baseline})


def unlike_unfiltered(name: str, evidence: Evidence, shape: Shape) -> Iterator[Check]:
    """For an input that the records do not show: they must not be the list that the site gave without it."""
    sample = evidence.unfiltered.get(name)
    if sample is None or evidence.is_ordered(name) or name in evidence.refused:
        return
    fingerprint = items_fingerprint(rows_of(sample, shape))
    if all(items_fingerprint(rows_of(each, shape)) != fingerprint for each in evidence.true_answers):
        control = {name: nonsense_like(evidence.example.inputs[name])}
        source = evidence.result.source
        yield Check(source=source, each=_each(shape), unlike_items=fingerprint, control=control, code="wrong_answer")


def _showing_the_label(name: str, evidence: Evidence, shape: Shape) -> Iterator[Check]:
    """An input that picks an option is sent as its id, so the only other list to compare with is the example's."""
    value, rows, slot = evidence.example.inputs[name], rows_of(evidence.example, shape), SlotValue(slot=name)
    if len(rows) < 2 or is_short(value) or not evidence.is_surely_read:
        return
    for _, cell in _cells(evidence, rows[0]):
        if _always_holds(Condition(**dict(cell), equals=slot), evidence, shape):
            strict = _of_every_row(Condition(**dict(cell), mentions=slot), evidence, shape)
            yield strict.model_copy(update={"baseline": {name: value}})
            return


def _of_every_row(condition: Condition, evidence: Evidence, shape: Shape) -> Check:
    return Check(source=evidence.result.source, each=_each(shape), every=True, code="wrong_answer", **dict(condition))


def _always_holds(condition: Condition, evidence: Evidence, shape: Shape) -> bool:
    answers = (sample for sample in evidence.true_answers if sample not in shape.empties)
    return all(all(_meeting(condition, sample, shape, sample)) for sample in answers)


def _each(shape: Shape) -> str:
    return (shape.rows.css or shape.rows.json_path or "") if shape.rows else ""


def rows_of(sample: Sample, shape: Shape) -> list[Any]:
    return Reader(sample.response).items(_each(shape)) if shape.rows else []


def _meeting(condition: Condition, sample: Sample, shape: Shape, inputs_of: Sample) -> list[bool]:
    reader, scope = Reader(sample.response), recorded_scope(inputs_of.inputs)
    return [reader.holds(condition, scope, row) for row in rows_of(sample, shape)]


def _wider_lists(name: str, evidence: Evidence, shape: Shape) -> list[Sample]:
    """The lists that the site gave when this input did not narrow them."""
    samples = filter(None, (evidence.accepted.get(name), evidence.unfiltered.get(name)))
    return [sample for sample in samples if sample not in shape.empties and rows_of(sample, shape)]


def _baseline(name: str, strict: Check, evidence: Evidence, shape: Shape) -> dict[str, Scalar | None]:
    """The input for which the site gave records that disagree with the example. None leaves it out."""
    for sample in _wider_lists(name, evidence, shape):
        if not all(_meeting(strict, sample, shape, evidence.example)):
            return {name: sample.inputs.get(name)}
    # The unfiltered list may happen to begin with the example's records.
    return {name: evidence.unfiltered[name].inputs.get(name)} if name in evidence.unfiltered else {}


def _agreement(name: str, evidence: Evidence, shape: Shape) -> Condition | None:
    example, slot = evidence.example, SlotValue(slot=name)
    value, rows = example.inputs[name], rows_of(example, shape)
    cells = _cells(evidence, rows[0])
    named = [cell for label, cell in cells if evidence.is_named_like(name, label)]
    for cell in named:
        if _always_holds(is_equal := Condition(**dict(cell), equals=slot), evidence, shape):
            is_exact = is_short(value) or evidence.is_ordered(name)
            return is_equal if is_exact else Condition(**dict(cell), mentions=slot)
    if not is_short(value):
        # A search may stem its words, and find them apart or in another order.
        parts = words(as_text(value))
        holding = sum(all(mentions(text_of_item(row), part) for part in parts) for row in rows)
        if rows_repeat(name, evidence, shape) or (not evidence.is_ordered(name) and holding >= _NEARLY_ALL * len(rows)):
            return Condition(mentions=slot)
    if as_text(value) == str(len(rows)):  # it may be the list's length, which its ids or ranks stay within
        return None
    comparisons = ("equals", "at_least", "at_most") if evidence.is_ordered(name) else ("equals",)
    for cell in (*named, *(cell for _, cell in cells)):
        for comparison in comparisons:
            condition = Condition.model_validate({**dict(cell), comparison: slot})
            if not _always_holds(condition, evidence, shape):
                continue
            if _explains_the_filter(condition, name, cell in named, evidence, shape):
                return condition
    return None


def _explains_the_filter(condition: Condition, name: str, is_named: bool, evidence: Evidence, shape: Shape) -> bool:
    """Whether the records of a wider list that meet the condition are those that the example kept."""
    example = evidence.example
    kept = set(map(text_of_item, rows_of(example, shape)))
    at_the_bound = condition.model_copy(update={"at_least": None, "at_most": None, "equals": SlotValue(slot=name)})
    for wider in _wider_lists(name, evidence, shape):
        meets, texts = _meeting(condition, wider, shape, example), list(map(text_of_item, rows_of(wider, shape)))
        # "More than 50" leaves out a record that is at least 50.
        may_be_left_out = _meeting(at_the_bound, wider, shape, example)
        agrees = all(m == (text in kept) or at for m, text, at in zip(meets, texts, may_be_left_out, strict=True))
        if not all(meets) and (is_named or (agrees and any(meets))):
            return True
    return False


def _cells(evidence: Evidence, row: Any) -> list[tuple[str, Reading]]:
    """The places in a record, each with its name."""
    items, response = evidence.rows, evidence.example.response
    if not response.is_page:
        paths = [path for path, _ in leaves(row) if path and is_outside_lists(path)]
        return [(" ".join(map(str, path)), Reading(json_path=to_json_path(path))) for path in paths[:_MOST_CELLS]]
    if items and items.table:
        tables = response.css(items.table)
        heading_row = split_rows(tables[0])[0] if tables else None
        headings = [label_of(cell) for cell in heading_row.iter()] if heading_row else []
        names = [*headings, *[""] * (len(list(row.iter())) - len(headings))][:_MOST_CELLS]
        return [(name, Reading(css=f"tr > :nth-child({number})")) for number, name in enumerate(names, 1)]
    return [(name, cell) for name, cell in (items.fields if items else {}).items() if cell.css and not cell.attribute]
