"""Give a harness the outputs that have been chosen."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from capabilities.basics import Json
from capabilities.compiler.by_example.choice import choose
from capabilities.compiler.by_example.date_orders import with_tested_date_orders
from capabilities.compiler.by_example.field_place import SiteAnswer
from capabilities.compiler.by_example.proposal import OutputProposal, propose
from capabilities.compiler.matching.recorded import recorded_scope
from capabilities.compiler.output_example import OutputsRefused
from capabilities.errors import Problem
from capabilities.harness.inline_slots import without_paging
from capabilities.harness.lint import lint
from capabilities.harness.model import Harness, ListEnd, Result
from capabilities.harness.phases import confirming_read
from capabilities.replay.outputs import RecordReader
from capabilities.replay.paging import rows_of


@dataclass(frozen=True)
class Narrowed:
    harness: Harness
    notes: Sequence[str]
    record_count: int
    """How many different records the places were tried on."""
    result: Json
    """The records of the example's own answer."""


def narrowed(
    harness: Harness, proposal: OutputProposal, others: Sequence[SiteAnswer] = (), empties: Sequence[SiteAnswer] = ()
) -> Narrowed:
    spec = Result(source=confirming_read(harness) or "", record=True) if harness.writes else harness.answer
    choice = choose(proposal, spec, others, empties)
    choice = with_tested_date_orders(choice, proposal.example, spec, [*proposal.answers, *others])
    spec = spec.model_copy(update={"outputs": choice.outputs, "json_schema": None})
    readers = [
        RecordReader(choice.outputs, spec, each.responses, recorded_scope(each.inputs))
        for each in (*proposal.answers, *others)
    ]
    records = [reader.records(reader.rows()) for reader in readers]
    unread = {"unread": readers[0].unread} if readers[0].unread else {}
    harness, notes = harness.model_copy(update={"result": spec}), list(choice.notes)
    if choice.record_count == 1 and not harness.writes:
        notes.append("The outputs were seen in one record alone. `examples` with other inputs would test their places.")
    if choice.outputs.each is None:
        if not (harness.writes or readers[0].picked_from_the_answer()):
            _refuse_one_of_many(proposal, harness.answer, others)
        is_picked = any(each.where for each in readers[0].picked_from_the_answer())
        return Narrowed(
            harness if is_picked or not (spec.paging or spec.end) else _as_one_page(harness),
            notes,
            choice.record_count,
            {"record": records[0][0]} | unread,
        )
    own_counts = [len(rows_of(spec).read(reader.responses[spec.source])) for reader in readers]
    if spec.end and own_counts != list(map(len, records)):
        notes.append("These records are not the rows whose end was tested, so the list is never called complete.")
        unproved = ListEnd(json_path=spec.end.json_path)
        harness = harness.model_copy(update={"result": spec.model_copy(update={"end": unproved})})
    return Narrowed(harness, notes, choice.record_count, {"items": records[0]} | unread)


def _refuse_one_of_many(proposal: OutputProposal, spec: Result, others: Sequence[SiteAnswer]) -> None:
    """If the record is a row of the tool's list, and no input says which, the first would be given for any search."""
    if not (spec.paging or spec.end):
        return
    try:
        as_a_list = propose(replace(proposal.example, is_list=True), spec, proposal.answers)
        outputs = choose(as_a_list, spec, others).outputs
    except Problem:
        return
    for answer in (*proposal.answers, *others) if not outputs.sources else ():
        reader = RecordReader(outputs, spec, answer.responses, recorded_scope(answer.inputs))
        whole = [record for record in reader.records(reader.rows()) if None not in record.values()]
        if len(whole) > 1 and len(reader.rows()) == len(rows_of(spec).read(answer.responses[spec.source])):
            cause = f"The answer lists {len(whole)} such records, and no input is the whole of a value in this one."
            raise OutputsRefused("output_ambiguous", f"{cause} For all of them, give it in a list: [{{…}}].")


def _as_one_page(harness: Harness) -> Harness:
    unpaged = without_paging(harness)
    # Paging that was seen to work stays, for the day that the tool is given a list as its outputs.
    paging, end = harness.answer.paging, harness.answer.end
    return harness if (paging and (paging.skip or (end and end.signs))) or lint(unpaged) else unpaged
