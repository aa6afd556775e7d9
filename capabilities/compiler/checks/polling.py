"""Learn when a job is done, from the requests by which a page asked after it.

A job's status may stand beside its rows, or at an address of its own that nothing else needs. If the page asked
several times, the last answer differs from the others in what says "done". If the job was done at once, one answer has
to do, and it takes another sign to tell the job's status from a record's.
"""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace

from capabilities import lexicon
from capabilities.compiler.checks.evidence import GuessedPoll, Sample
from capabilities.compiler.checks.job_states import (
    DONE,
    MOST_STATUS_VALUES,
    changes_in,
    finished_states,
    holding,
    job_states,
    says_done,
)
from capabilities.compiler.graph.counterparts import counterparts
from capabilities.compiler.graph.graph import Graph
from capabilities.compiler.graph.step import Step
from capabilities.compiler.matching.ids import is_stray_id
from capabilities.compiler.matching.recorded import resolved
from capabilities.compiler.sources.tracing import explain_session
from capabilities.harness.model import Binding, Check, Condition, Operation, Until
from capabilities.harness.values import bindings_in, slots_in
from capabilities.replay.notices import notices_in
from capabilities.replay.reader import Reader
from capabilities.web.text import words
from capabilities.web.urls import without_query

_ALL_IS_WELL = lexicon.word_set("answers.all_is_well")
_CACHE_BUSTER = re.compile(r"[\d.]{10,}")
_ACCEPTED = 202
_MOST_STEPS_BACK = 200


@dataclass(frozen=True)
class Poll:
    until: Until
    guess: GuessedPoll | None = None
    """Set if only an experiment can show whether this is a job."""
    is_likely: bool = True


def with_status_polls(graph: Graph, ends: Collection[int], sources: Sequence[int]) -> Graph:
    """The graph in which each step that fetches a job's result needs the poll that came before it.

    `sources` are the steps that the tool may send.
    """
    for step in (each for each in graph.chain(ends) if each.inputs or each.bindings):
        asked = {_question(each) for each in graph.chain([step.number])}
        earlier = [graph[number] for number in sources if number < step.number][-_MOST_STEPS_BACK:]
        starts = _starts(step, graph).keys()
        for poll in reversed(earlier):
            if poll.fault or _question(poll) in asked or not poll.inputs <= step.inputs:
                continue
            is_related = _follows(step, poll, graph) or poll.needs & starts or (starts and _share_an_id(poll, step))
            if not (is_related and _is_only_a_status(poll, graph)):
                continue
            explained = explain_session(graph, [poll.number], sources)
            if poll_of(explained[poll.number], explained):
                graph = explained.with_step(replace(explained[step.number], needs=step.needs | {poll.number}))
                break
    return graph


def end_of_polling(step: Step, graph: Graph) -> Until | None:
    poll = poll_of(step, graph)
    return poll.until if poll and poll.is_likely else None


def poll_checks(chain: Sequence[Step], operations: Sequence[Operation]) -> Iterator[Check]:
    """A job that is over may have an error to report, and still have left some rows."""
    for step, operation in zip(chain, operations, strict=True):
        if operation.until and step.response.has_data and not notices_in(Reader(step.response), None, "errors"):
            yield Check(source=step.id, forbids="errors")


def poll_of(step: Step, graph: Graph) -> Poll | None:
    """How the step is repeated, if it asks after a job. A picked record may be in any state, so it is none."""
    if step.is_download or step.embedded or any(each.where or each.link for each in step.bindings.values()):
        return None
    starts = _starts(step, graph)
    start = graph[max(starts)] if starts else None
    *earlier, last = _repeats(step, graph)
    if start is None:
        # With no job to name, it is a poll only if the page asked again by itself.
        earlier = [each for each in earlier if step.inputs and not _has_action_between(each, last, graph)]
    elif start.was_redirected and start.response.url == step.request.url:
        earlier.insert(0, start)
    statuses = {_ACCEPTED, *(each.response.status for each in earlier)}
    pending = tuple(sorted(statuses - {last.response.status, 0, 200}))
    if earlier:
        before = [each.response for each in earlier if each.response.status not in pending]
        changes = changes_in(last.response, before, graph) if before else []
        is_telling = start or len(earlier) > 1 or _has_grown(last, earlier[0]) or any(map(says_done, changes))
        if is_telling and (changes := _in_every_recording(changes, step, graph)):
            return Poll(_until(changes, pending))
        if len(before) < len(earlier) and (start or earlier[0].response.status == _ACCEPTED):
            return Poll(_until(finished_states(last.response, graph, named_only=True), pending))
    if start is None or slots_in(step.values):
        return None
    if any(poll_of(graph[number], graph) for number in step.needs):  # the job is over by then
        return None
    return _single_poll(step, start, starts[start.number], pending, graph)


def _single_poll(step: Step, start: Step, handle: Binding, pending: tuple[int, ...], graph: Graph) -> Poll | None:
    # The start may have said "queued" where this answer says "done". Its own "ok" is about the call.
    waiting = {s.place: s.text for s in job_states(start.response, graph) if s.text.lower() not in _ALL_IS_WELL}
    states = [state for state in job_states(step.response, graph) if not state.text.isdigit()]
    changed = [state for state in states if waiting.get(state.place, state.text) != state.text]
    finished = finished_states(step.response, graph, named_only=bool(changed)) or holding(changed)
    finished = _in_every_recording(finished, step, graph)
    if start.response.status == _ACCEPTED or (finished and any(state.is_named for state in changed)):
        return Poll(_until(finished, pending))
    if not finished:
        return None
    is_done = any(
        DONE.intersection(words(f"{each.equals} {each.json_path if each.equals == 'true' else ''}"))
        for each in finished
    )
    may_start = start.effect != "read"
    until, recorded = _until(finished, pending), resolved(handle, start.response, graph.inputs)
    guess = None if is_done and may_start else GuessedPoll(until, start.id, handle, recorded)
    return Poll(until, guess, is_likely=is_done or may_start)


def _in_every_recording(conditions: Sequence[Condition], step: Step, graph: Graph) -> list[Condition]:
    """Those that the last such request of each further recording met too. The others depend on the inputs."""
    lasts = ((other, twin) for other in graph.others for twin in counterparts(step, other.steps)[-1:])
    twins = [Sample(other.inputs, twin.response) for other, twin in lasts if twin.is_answered]
    return [condition for condition in conditions if all(twin.meets(condition) for twin in twins)]


def _until(conditions: Sequence[Condition], pending: tuple[int, ...]) -> Until:
    if len(conditions) == 1:
        return Until(**dict(conditions[0]), pending=pending)
    return Until(all_of=tuple(conditions), pending=pending)


def _question(step: Step) -> object:
    texts = []
    for each in step.fields:
        is_a_cache_buster = _CACHE_BUSTER.fullmatch(each.text) and not slots_in(step.values.get(each.where))
        if each.zone != "headers" and not is_a_cache_buster:
            texts.append(each.text)
    return step.request.method, without_query(step.request.url), step.embedded, tuple(texts)


def _repeats(step: Step, graph: Graph) -> list[Step]:
    """The steps that asked the same, with this one, in order."""
    url, asked = without_query(step.request.url), _question(step)
    same_address = (each for each in graph.steps if each.request.url.startswith(url) and not each.is_before_sign_in)
    return [each for each in same_address if _question(each) == asked] or [step]


def _starts(step: Step, graph: Graph) -> dict[int, Binding]:
    """The steps that named what this one asks for, by number, each with how that id or address is read."""
    sent = [step.url, *(value for where, value in step.values.items() if where[0] not in ("headers", "cookies"))]
    handles = [step.bindings[name] for name in sorted(bindings_in(sent))]
    starts = {}
    for start in (graph[number] for number in sorted(step.needs)):
        may_start = start.inputs or start.effect != "read" or start.response.status == _ACCEPTED
        if may_start and (own := [each for each in handles if each.source == start.id and not each.where]):
            starts[start.number] = own[0]
    return starts


def _share_an_id(one: Step, other: Step) -> bool:
    return any(is_stray_id(place) and place.text in other.sent for place in one.fields)


def _follows(step: Step, poll: Step, graph: Graph) -> bool:
    """Whether the page went on to the step by itself, after it had asked again and again about the same inputs."""
    return bool(poll.inputs) and not _has_action_between(poll, step, graph) and len(_repeats(poll, graph)) > 1


def _has_action_between(one: Step, other: Step, graph: Graph) -> bool:
    return any(one.sent_at < action.at <= other.sent_at for action in graph.recording.actions)


def _is_only_a_status(step: Step, graph: Graph) -> bool:
    is_brief = step.response.has_data and sum(1 for _ in step.response.leaves()) <= MOST_STATUS_VALUES
    return is_brief or len(_repeats(step, graph)) > 1


def _has_grown(last: Step, first: Step) -> bool:
    return len(words(last.response.visible_text)) > len(words(first.response.visible_text))
