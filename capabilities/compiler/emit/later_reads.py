"""The reads that proving sends after the demonstration's write, as a harness that is never stored."""

from dataclasses import replace

from capabilities.compiler.checks.evidence import nonsense_like
from capabilities.compiler.checks.reads_around import ReadsAround
from capabilities.compiler.checks.safe_reads import is_safe_to_send, reads_to_send
from capabilities.compiler.draft import PlannedRead, ReadPlan
from capabilities.compiler.emit.assembly import assemble
from capabilities.compiler.graph.operations import operation_of
from capabilities.compiler.graph.step import Step
from capabilities.compiler.lesson import Inputs
from capabilities.compiler.matching.spellings import is_short
from capabilities.compiler.sources.tracing import explain_session
from capabilities.harness.model import Metadata
from capabilities.harness.values import bindings_in, slots_in

_MOST_SOURCES = 30  # with the reads themselves, they fit into a harness


def plan_later_reads(reads: ReadsAround, metadata: Metadata) -> ReadPlan | None:
    """Each asks for what it asked for in the demonstration, and gets its tokens afresh."""
    if not (chosen := reads_to_send(reads)):
        return None
    graph = reads.graph
    earlier = [step for step in graph.before(reads.writes[0]) if step.is_answered and is_safe_to_send(step, reads)]
    graph = replace(graph, steps=tuple(_with_recorded_picks(step, graph.inputs) for step in graph.steps), others=())
    numbers = range(len(graph.steps), len(graph.steps) + len(chosen))
    for number, step in zip(numbers, chosen, strict=True):
        graph = graph.with_step(replace(_with_recorded_picks(step, graph.inputs), number=number))
    graph = explain_session(graph, numbers, [step.number for step in earlier[-_MOST_SOURCES:]])
    chain = graph.chain(numbers)
    harness, names = assemble(chain, [operation_of(step) for step in chain], [], metadata, graph)
    planned = []
    for number, step in zip(numbers, chosen, strict=True):
        written = {name for name in reads.written.carried if not is_short(graph.inputs[name])}
        box = reads.searches.get(step)
        varied = {box.input} if box else written
        asked = slots_in(graph[number].values) & varied
        control = {name: nonsense_like(graph.inputs[name]) for name in sorted(asked)}
        *sources, own = (names[each.id] for each in graph.chain([number]))
        planned.append(
            PlannedRead(own, frozenset(sources), step.request, control, {box.input: box.held} if box else {})
        )
    return ReadPlan(harness, tuple(planned))


def _with_recorded_picks(step: Step, inputs: Inputs) -> Step:
    """The write may have renamed or removed the entry that was picked, so it is not picked again."""
    values = {at: each for at, each in step.values.items() if not bindings_in(each) and slots_in(each) <= inputs.keys()}
    ranks = {where: step.ranks[where] for where in values}
    return replace(step, url=None, values=values, ranks=ranks, bindings={}, needs=frozenset())
