"""Find the other responses that belong to a read's answer: a record's stock beside its description."""

from collections.abc import Iterator, Sequence

from capabilities import lexicon
from capabilities.codecs.tree import as_text
from capabilities.compiler.graph.counterparts import is_in_every_recording
from capabilities.compiler.graph.graph import Graph
from capabilities.compiler.graph.step import Step
from capabilities.compiler.matching.page_records import find_items
from capabilities.compiler.select.goals import no_one_response
from capabilities.effects.classification import says
from capabilities.harness.model import Binding
from capabilities.replay.error_responses import detect_error
from capabilities.web.embedded import LINKED_DATA
from capabilities.web.text import words

_TYPE_AHEAD = lexicon.word_set("effects.type_ahead")
_MOST_COMPANIONS = 4  # each is a request in every run
_TOGETHER_MS = 2000  # a HAR has no clicks, so one screen's requests are known by their times
# A HAR does not say what the page showed, so a response counts if one in this many of its words is new.
_NEW_IN_A_RESPONSE, _NEW_IN_PAGE_DATA = 10, 2


def companions_of(goal: Step, repeatable: Sequence[Step], graph: Graph) -> list[Step]:
    if goal.is_download:
        return []
    said = {*words(goal.response.visible_text), *words(as_text(list(graph.inputs.values())))}
    shown = set(words(graph.recording.shown or ""))
    found: list[Step] = []
    covered = goal.inputs
    for step in {each.endpoint: each for each in _beside(goal, repeatable, graph)}.values():
        own = set(words(step.response.visible_text))
        if graph.recording.shown is None:
            one_in = _NEW_IN_PAGE_DATA if step.embedded else _NEW_IN_A_RESPONSE
            is_wanted = step.inputs == goal.inputs and len(own - said) * one_in > len(own)
        else:
            new = (own - said) & shown
            is_wanted = len(new) > 1 or any(not word.isalpha() for word in new)
        if (is_wanted or not step.inputs <= covered) and len(found) < _MOST_COMPANIONS:
            found.append(step)
            said, covered = said | own, covered | step.inputs
    if covered != graph.inputs.keys():
        raise no_one_response()
    return found


def _picks(step: Step, graph: Graph) -> list[Binding]:
    return [binding for each in graph.chain([step.number]) for binding in each.bindings.values() if binding.each]


def _beside(goal: Step, repeatable: Sequence[Step], graph: Graph) -> Iterator[Step]:
    """The sound answers that depend on an input and belong to the goal's screen."""
    actions, examples, picks = graph.recording.actions, graph.inputs.values(), _picks(goal, graph)
    starts = [step.sent_at for step in repeatable if step.is_top_page] + [action.at for action in actions]
    began = max((start for start in starts if start <= goal.sent_at), default=0)
    if not actions:
        began = max(began, goal.sent_at - _TOGETHER_MS)
    takes_page_data = goal.response.is_page and find_items(goal.response.page, examples) is None
    for step in repeatable:
        if not step.inputs or step.fault or not step.is_answered or step.is_download or step.endpoint == goal.endpoint:
            continue
        if step.sent_at < began and step.inputs <= goal.inputs:
            continue
        if not step.response.has_data and (step.response.is_binary or step.is_document):
            continue
        if step.embedded and (step.embedded == LINKED_DATA or not takes_page_data):
            continue
        # A list that the goal was picked from is only the way to it, and another pick may not hold for every input.
        if any(pick.source == step.id for pick in picks) or any(pick not in picks for pick in _picks(step, graph)):
            continue
        if not (says(step, _TYPE_AHEAD) or detect_error(step.response, examples)) and is_in_every_recording(
            step, graph
        ):
            yield step
