"""Say in a read's draft what it leaves out of its lesson, and which values it cannot explain."""

from collections.abc import Sequence
from dataclasses import replace

from capabilities.compiler.draft import Draft, UnexplainedValue
from capabilities.compiler.emit.drafts import redactor_for
from capabilities.compiler.graph.graph import Graph
from capabilities.compiler.graph.step import Step
from capabilities.compiler.outputs.coverage import lines_left_out, notes_on_what_is_left_out
from capabilities.compiler.select.actions import ends_with_a_pick_in_the_page, notes_on_actions, refuse_lost_record
from capabilities.compiler.select.frozen_values import frozen_values
from capabilities.harness.values import SlotValue, walk
from capabilities.replay.results import result_of

_MOST_NAMED = 5  # they go into an agent's context


def with_omissions(draft: Draft, chain: Sequence[Step], pages: Sequence[Step], graph: Graph) -> Draft:
    """`chain` has a step for each operation, and `pages` are those of the list that the lesson turned to."""
    harness = draft.harness
    names = {step.number: operation.id for step, operation in zip(chain, harness.operations, strict=True)}
    responses = {names[step.number]: step.response for step in chain}
    reflected = [*chain, *pages]
    refuse_lost_record(reflected, graph)
    lines = []
    if not (harness.answer.file or graph.lesson.outputs):
        parts = (harness.answer, *harness.answer.also.values())
        returned = [result_of(part, responses[part.source]) for part in parts]
        lines = lines_left_out([*returned, *(result_of(harness.answer, page.response) for page in pages[1:])], graph)
    # A page size or a cursor has become an optional input.
    optional = {node.slot for _, node in walk(harness.operations) if isinstance(node, SlotValue)} - graph.inputs.keys()
    frozen = [each for each in frozen_values(chain, graph) if each.place.name not in optional]
    notes = [
        *(each.note for each in frozen[:_MOST_NAMED]),
        *notes_on_actions(reflected, graph),
        *notes_on_what_is_left_out(lines, chain, graph),
    ]
    suspects = (each for each in frozen if each.is_suspect)
    return replace(
        draft,
        notes=[*map(redactor_for(harness, draft.access, graph), notes), *draft.notes],
        unexplained=tuple(UnexplainedValue(names[each.step.number], each.place.where) for each in suspects),
        picks_in_the_page=ends_with_a_pick_in_the_page(reflected, graph),
    )
