"""Test the order of day and month in each date field against all the records that learning has seen."""

from collections.abc import Sequence
from dataclasses import replace

from capabilities.codecs.tree import as_text
from capabilities.compiler.by_example.choice import Choice
from capabilities.compiler.by_example.field_place import SiteAnswer
from capabilities.compiler.by_example.proposal import reader_for
from capabilities.compiler.output_example import Example, OutputsRefused
from capabilities.harness.model import Output, Result
from capabilities.replay.output_values import date_in_another_order, parts_of
from capabilities.web.shown_dates import ORDER_IN_WORDS, moment_in, orders_fitting
from capabilities.web.text import excerpt

_AS_TEXT = "give the field as the text that the page shows"


def with_tested_date_orders(choice: Choice, example: Example, result: Result, answers: Sequence[SiteAnswer]) -> Choice:
    """Refuses an example whose date the other records contradict."""
    outputs, notes = choice.outputs, list(choice.notes)
    fields = dict(outputs.fields)
    readers = [reader_for(each, result, outputs.each, with_siblings=outputs.with_siblings) for each in answers]
    for name, output in outputs.fields.items():
        if not output.date_order:
            continue
        found = [reader.found(output, row) for reader in readers for row in reader.rows()]
        texts = [as_text(part) for each in found for part in parts_of(output, each)]
        if output.date_order != "ymd" and not _tells_the_order(example, name) and any(map(orders_fitting, texts)):
            fields[name] = output.model_copy(update={"date_order": _order_shown(name, texts)})
            if not fields[name].date_order:
                notes.append(f"No record showed whether {name!r} has its day first. A date like 04/05 will be null.")
        for each in found:
            _refuse_another_order(name, fields[name], date_in_another_order(fields[name], each))
    return replace(choice, outputs=outputs.model_copy(update={"fields": fields}), notes=notes)


def _tells_the_order(example: Example, name: str) -> bool:
    """2026-03-03 does not, so the order that its place was found with is only that of the page's language."""
    values = [record.get(name) for record in example.records]
    days = [day for value in values for day in (value if isinstance(value, list) else [value]) if isinstance(day, str)]
    return any(day[5:7] != day[8:10] for day in days)


def _order_shown(name: str, texts: Sequence[str]) -> str | None:
    """None if no text needs one."""
    for text in texts:
        if len(fitting := orders_fitting(text)) == 1:
            return fitting[0]
    for text in texts:
        if orders_fitting(text) and not moment_in(text, None, ""):
            cause = f"No record shows whether {name}, as in {excerpt(text)}, has its day or its month first."
            raise OutputsRefused("output_ambiguous", f"{cause} Give a record in which they differ, or {_AS_TEXT}.")
    return None


def _refuse_another_order(name: str, output: Output, text: str | None) -> None:
    if text is None:
        return
    taught, shown = ORDER_IN_WORDS[output.date_order or ""], ORDER_IN_WORDS[orders_fitting(text)[0]]
    cause = f"{name} = {output.example} was read as {taught}, but another record has {excerpt(text)}, which is {shown}."
    advice = f"Correct the example's date. If the site mixes both, {_AS_TEXT}."
    raise OutputsRefused("output_ambiguous", f"{cause} {advice}")
