"""Give a harness the outputs that have been chosen."""

from collections.abc import Sequence
from dataclasses import dataclass

from capabilities.basics import Json
from capabilities.compiler.by_example.choice import choose
from capabilities.compiler.by_example.field_place import SiteAnswer
from capabilities.compiler.by_example.proposal import OutputProposal
from capabilities.compiler.matching.recorded import recorded_scope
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
    spec = spec.model_copy(update={"outputs": choice.outputs, "json_schema": None})
    readers = [
        RecordReader(choice.outputs, spec, each.responses, recorded_scope(each.inputs))
        for each in (*proposal.answers, *others)
    ]
    records = [reader.records(reader.rows()) for reader in readers]
    harness, notes = harness.model_copy(update={"result": spec}), list(choice.notes)
    if choice.record_count == 1 and not harness.writes:
        notes.append("The outputs were seen in one record alone. `examples` with other inputs would test their places.")
    if choice.outputs.each is None:
        is_picked = any(each.where for each in readers[0].picked_from_the_answer())
        return Narrowed(
            harness if is_picked or not (spec.paging or spec.end) else _as_one_page(harness),
            notes,
            choice.record_count,
            {"record": records[0][0]},
        )
    own_counts = [len(rows_of(spec).read(reader.responses[spec.source])) for reader in readers]
    if spec.end and own_counts != list(map(len, records)):
        notes.append("These records are not the rows whose end was tested, so the list is never called complete.")
        unproved = ListEnd(json_path=spec.end.json_path)
        harness = harness.model_copy(update={"result": spec.model_copy(update={"end": unproved})})
    return Narrowed(harness, notes, choice.record_count, {"items": records[0]})


def _as_one_page(harness: Harness) -> Harness:
    unpaged = without_paging(harness)
    return harness if (harness.answer.paging and harness.answer.paging.skip) or lint(unpaged) else unpaged
