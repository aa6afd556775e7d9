"""Ask the sources about a graph's steps. Each function returns a new graph that knows more."""

import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace

from capabilities.codecs.tree import as_text
from capabilities.compiler.graph.build import may_write
from capabilities.compiler.graph.graph import Graph
from capabilities.compiler.graph.step import Step
from capabilities.compiler.graph.write_responses import was_rejected
from capabilities.compiler.sources import registry
from capabilities.compiler.sources.candidate import Candidate
from capabilities.compiler.sources.context import History, SourceContext
from capabilities.compiler.sources.ranking import choose
from capabilities.effects.classification import classify
from capabilities.errors import Problem
from capabilities.harness.values import slots_in

# A long recording has its set-up at the start and its task at the end. Parsing all between would take minutes.
_FIRST_STEPS, _LAST_STEPS = 50, 150
_SHORTEST_MARK = 3  # a shorter part of an input is in every response
_LONGEST_CHAIN = 20  # each is a request in every run


def trace(graph: Graph) -> Graph:
    """Work out, for every step in turn, its effect, and which inputs it depends on and how."""
    done: list[Step] = []
    context = SourceContext(graph, History(graph, done))
    last_write = next((step.number for step in reversed(graph.steps) if graph.is_write and may_write(step)), None)
    for recorded in graph.steps:
        graph.lesson.report("tracing", recorded.number, len(graph.steps))
        is_later = last_write is not None and (recorded.role or recorded.number > last_write)
        step = replace(recorded, follows_the_writes=True) if is_later else recorded
        step, _ = _explain(step, registry.INPUTS, context)
        step = _classified(step, graph, done)
        if not (graph.is_write and step.is_before_sign_in):
            step, _ = _explain(step, registry.DEPENDENCIES, context)
            step = _with_own_inputs(step, graph)
        done.append(replace(step, offers_values=True) if _offers_values(step, graph) else step)
    return replace(graph, steps=tuple(done))


def trace_unrecorded(step: Step, graph: Graph, earlier: Sequence[Step]) -> Step:
    """Trace a request that the recording lacks, as if it had been sent after these steps."""
    context = SourceContext(graph, History(graph, earlier))
    step = replace(step, follows_the_writes=True)
    step = _classified(_explain(step, registry.INPUTS, context)[0], graph, earlier)
    return _with_own_inputs(_explain(step, registry.DEPENDENCIES, context)[0], graph)


def explain_writes(graph: Graph, writes: Iterable[int]) -> Graph:
    for number in writes:
        graph = _explain_in(graph, number, registry.WRITES)
    return graph


def explain_session(graph: Graph, ends: Collection[int], repeatable: Collection[int]) -> Graph:
    """Explain the tokens and cookies of these steps, and then of those that they turn out to need."""
    done: set[int] = set()
    while pending := [step.number for step in graph.chain(ends) if step.number not in done]:
        for number in pending:
            earlier = [graph[each] for each in sorted(repeatable) if each < number]
            graph = _explain_in(graph, number, registry.SESSION, repeatable=earlier)
            done.add(number)
            # Stop early for a read, whose chain may be a thousand pages of a list. A sign-in has no limit.
            if graph.account is not None and not graph.is_write:
                refuse_long_chain(done)
    return graph


def explain_chain(graph: Graph, ends: Collection[int]) -> Graph:
    """Explain what is left in these steps and in those that they need."""
    for sources in registry.CHAIN:
        for step in graph.chain(ends):
            graph = _explain_in(graph, step.number, [sources], chain=graph.chain(ends))
    return graph


def refuse_long_chain(chain: Collection[object]) -> None:
    if len(chain) > _LONGEST_CHAIN:
        cause = f"The task rests on more than {_LONGEST_CHAIN} requests."
        raise Problem("nothing_learned", f"{cause} Show a shorter way to it.")


def _explain(step: Step, rounds: registry.Rounds, context: SourceContext) -> tuple[Step, list[Candidate]]:
    """The step as the winning candidates explain it, and those candidates."""
    winners = []
    for sources in rounds:
        proposed = [candidate for propose in sources for candidate in propose(step, context)]
        for candidate in choose(step, proposed, context.graph):
            step = candidate.applied_to(step)
            winners.append(candidate)
    return step, winners


def _explain_in(
    graph: Graph, number: int, rounds: registry.Rounds, repeatable: Sequence[Step] = (), chain: Sequence[Step] = ()
) -> Graph:
    context = SourceContext(graph, History(graph, graph.before(graph[number])), repeatable, chain)
    step, winners = _explain(graph[number], rounds, context)
    if not winners:
        return graph
    new_slots = {name: slot for candidate in winners for name, slot in candidate.slots.items()}
    slots = {name: slot for name, slot in graph.slots.items() if name not in new_slots} | new_slots
    notes = dict.fromkeys([*graph.notes, *(candidate.note for candidate in winners if candidate.note)])
    return replace(graph.with_step(_with_own_inputs(step, graph)), slots=slots, notes=tuple(notes))


def _classified(step: Step, graph: Graph, earlier: Sequence[Step]) -> Step:
    effect = classify(step, graph.password_names)
    if step.is_before_sign_in and effect in ("write", "doubt") and not slots_in(step.values):
        effect = "sign_in"
    step = replace(step, effect=effect)
    if graph.is_write and step.is_mutation and step.sent and not step.is_superseded and not was_rejected(step, earlier):
        return replace(step, is_accepted_write=True)
    return step


def _with_own_inputs(step: Step, graph: Graph) -> Step:
    own = slots_in(step.values).intersection(graph.inputs)
    return step if own <= step.inputs else replace(step, inputs=step.inputs | own)


def _offers_values(step: Step, graph: Graph) -> bool:
    if graph.is_write:
        is_apt = step.is_readable_answer and step.effect != "write"
    else:
        is_apt = step.is_answered and graph.is_repeatable(step)
    if not (is_apt and graph.inputs):
        return False
    if step.inputs or not _FIRST_STEPS <= step.number < len(graph.steps) - _LAST_STEPS:
        return True
    # Only the longest plain part of an input is looked for, since a page or JSON may escape or fold the rest.
    marks = (max(re.findall("[a-z0-9]*", as_text(each).lower()), key=len) for each in graph.inputs.values())
    body = step.response.body.lower()
    return any(mark.encode() in body for mark in marks if len(mark) >= _SHORTEST_MARK)
