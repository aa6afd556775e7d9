"""The compiler's entry: recordings and a lesson become drafts. It is pure, and each stage returns a new value.

Given further recordings and `Lesson.findings`, the stages keep only the explanations, answers, writes, records and
checks that hold for all of them. The sign-in comes from the first recording alone.
"""

import contextlib
from collections.abc import Sequence
from dataclasses import replace

from pydantic import ValidationError

from capabilities.compiler.draft import Draft
from capabilities.compiler.emit.reads import draft_reads
from capabilities.compiler.emit.rendered import goes_over_a_socket
from capabilities.compiler.emit.repetition import with_plan
from capabilities.compiler.emit.writes import draft_write
from capabilities.compiler.graph.build import as_read, as_write, build_graph, may_write
from capabilities.compiler.graph.counterparts import counterparts
from capabilities.compiler.graph.effects import require_effect, with_effects
from capabilities.compiler.graph.examples import with_examples
from capabilities.compiler.graph.graph import Graph
from capabilities.compiler.graph.input_guessing import differences
from capabilities.compiler.graph.step import Step
from capabilities.compiler.lesson import Findings, Lesson, Repetition
from capabilities.compiler.login.detection import split_off_sign_in
from capabilities.compiler.select.declared_writes import overlooked_writes
from capabilities.compiler.select.unclaimed_writes import refuse_unclaimed_writes
from capabilities.compiler.select.writes import writes_the_task
from capabilities.compiler.sources.tracing import trace
from capabilities.errors import Problem, describe_invalid
from capabilities.recording.model import Recording
from capabilities.recording.redaction import secrets_of
from vault.redaction import Redactor


def compile_recordings(recordings: Sequence[Recording], lesson: Lesson) -> list[Draft]:
    """Drafts in order of likelihood: at least one, or a Problem with the cause. Only the last can be rendered.

    Each stage keeps only what also explains the lesson's repetitions. Further `recordings` can only say what the
    inputs are, or stand in for a first one that teaches nothing.
    """
    first, *others = recordings
    if not others:
        return _compile(first, lesson)
    is_named = lesson.inputs or any(action.input for action in first.actions)
    if not is_named and (inputs := differences(_graph_of(first, lesson), _graph_of(others[0], lesson))):
        remark = f"The inputs are what differs between the first two recordings: {', '.join(inputs)}."
        return _noting(remark, _compile(first, replace(lesson, inputs=inputs)))
    problems = []
    for number, recording in enumerate(recordings, 1):
        try:
            drafts = _compile(recording, lesson)
        except Problem as problem:
            problems.append(problem)
        else:
            return _noting(f"Learned from recording {number} of {len(recordings)}; the others were not used.", drafts)
    raise problems[0]


def writes_sent(recording: Recording, lesson: Lesson) -> list[Step]:
    """What a demonstration itself sent that may have changed the site."""
    graph = _graph_of(recording, lesson)
    with contextlib.suppress(Problem):
        graph = with_examples(graph)
    graph = with_effects(graph)
    if lesson.effect == "write":
        with contextlib.suppress(Problem):
            return _traced_as_write(graph, ()).possible_writes
    return trace(graph).possible_writes


def _compile(recording: Recording, lesson: Lesson) -> list[Draft]:
    try:
        twins = [_graph_of_repetition(each, lesson) for each in lesson.findings.repetitions]
        graph = _traced(with_effects(with_examples(_graph_of(recording, lesson))), twins)
        return with_plan([draft_write(graph)] if graph.is_write else draft_reads(graph), graph)
    except ValidationError as error:
        raise Problem("nothing_learned", f"The task does not fit into a harness: {describe_invalid(error)}.") from None
    except Problem as problem:
        redact = Redactor.masking({*secrets_of(recording), *lesson.account.hidden})
        raise Problem(problem.code, redact(problem.message), redact.in_json(problem.details)) from None


def _graph_of(recording: Recording, lesson: Lesson) -> Graph:
    return split_off_sign_in(build_graph(recording, lesson))


def _graph_of_repetition(repetition: Repetition, lesson: Lesson) -> Graph:
    own_lesson = replace(lesson, inputs=repetition.inputs, findings=Findings(), outputs=None)
    return with_effects(with_examples(_graph_of(repetition.recording, own_lesson)))


def _traced(graph: Graph, others: Sequence[Graph]) -> Graph:
    """The graph traced as a write if the teacher says so, or if it turns out to be one, and else as a read."""
    effect = graph.lesson.effect
    # Nothing says what a socket's message does, and a request in doubt is a write.
    is_write = effect == "write" or (effect is None and goes_over_a_socket(graph))
    if is_write or (effect is None and any(map(may_write, graph.steps))):
        traced = _traced_as_write(graph, others)
        if is_write or writes_the_task(traced):
            return traced
    if effect is None:
        require_effect(graph)
    traced = trace(replace(as_read(graph), others=tuple(map(as_read, others))))
    refuse_unclaimed_writes(traced)
    return traced


def _traced_as_write(graph: Graph, others: Sequence[Graph]) -> Graph:
    traced = trace(replace(as_write(graph), others=tuple(map(as_write, others))))
    if graph.lesson.effect != "write" or not (found := overlooked_writes(traced)):
        return traced
    writes = [step for step in graph.steps if any(step.hops[0] is each.hops[0] for each in found)]
    twins = []
    for other in others:
        twins.append(_declared(other, [twin for step in writes for twin in counterparts(step, other.steps)[-1:]]))
    return trace(replace(as_write(_declared(graph, writes)), others=tuple(map(as_write, twins))))


def _declared(graph: Graph, writes: Sequence[Step]) -> Graph:
    return graph.with_steps(replace(step, known_effect="write") if step in writes else step for step in graph.steps)


def _noting(remark: str, drafts: Sequence[Draft]) -> list[Draft]:
    return [replace(draft, notes=[remark, *draft.notes]) for draft in drafts]
