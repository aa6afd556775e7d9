"""Find the other responses that belong to the answer: a record's stock beside its description."""

from collections.abc import Sequence

from capabilities.codecs.tree import as_text
from capabilities.compiler.effects import verbs_of
from capabilities.compiler.goal import endpoint
from capabilities.compiler.records import find_items
from capabilities.compiler.spotting import Inputs
from capabilities.compiler.steps import Step, with_needs
from capabilities.errors import Problem
from capabilities.harness.model import Binding
from capabilities.recording.model import Recording
from capabilities.replay.error_responses import detect_error
from capabilities.replay.reader import visible_text
from capabilities.web.embedded import LINKED_DATA
from capabilities.web.text import words

_MOST_COMPANIONS = 4
_TOGETHER_MS = 2000
_ON_THE_WAY = frozenset({"suggest", "suggestions", "autocomplete", "complete", "typeahead", "qsearch"})


def companions_of(goal: Step, repeatable: Sequence[Step], recording: Recording, inputs: Inputs) -> list[Step]:
    said = {*words(visible_text(goal.response)), *words(as_text(list(inputs.values())))}
    shown = None if recording.shown is None else set(words(recording.shown))
    found: list[Step] = []
    covered = set(goal.inputs)
    for step in {endpoint(each): each for each in _beside(goal, repeatable, recording, inputs)}.values():
        own = set(words(visible_text(step.response)))
        if shown is None:  # a HAR does not say what the page made of it
            is_wanted = step.inputs == goal.inputs and len(own - said) * (2 if step.embedded else 10) > len(own)
        else:
            news = (own - said) & shown
            is_wanted = len(news) > 1 or any(not word.isalpha() for word in news)
        if (is_wanted or not step.inputs <= covered) and len(found) < _MOST_COMPANIONS:
            found.append(step)
            said, covered = said | own, covered | step.inputs
    if covered != set(inputs):
        raise Problem("nothing_learned", "No one response depends on all of the inputs. Teach them as separate tasks.")
    return found


def _picks(step: Step) -> list[Binding]:
    return [binding for each in with_needs([step]) for binding in each.bindings.values() if binding.each]


def _beside(goal: Step, repeatable: Sequence[Step], recording: Recording, inputs: Inputs) -> list[Step]:
    at, picks = goal.hops[0].at, _picks(goal)
    starts = [s.hops[0].at for s in repeatable if s.is_top_page] + [action.at for action in recording.actions]
    began = max((start for start in starts if start <= at), default=0)
    began = began if recording.actions else max(began, at - _TOGETHER_MS)
    has_list = goal.response.format == "html" and find_items(goal.response.page, inputs.values()) is not None
    return [
        step for step in repeatable
        if step.inputs and not step.fault and step.is_answered and not step.is_download
        and (step.hops[0].at >= began or not step.inputs <= goal.inputs) and endpoint(step) != endpoint(goal)
        and (step.response.format == "json" or (step.response.format != "binary" and not step.is_document))
        and not (step.embedded and (step.embedded == LINKED_DATA or has_list or goal.response.format != "html"))
        # A list that the goal was picked from is only the way to it, and another pick may not hold for every input.
        and all(pick.source != step.id for pick in picks) and all(pick in picks for pick in _picks(step))
        and not any(_ON_THE_WAY.intersection(verb) for verb in verbs_of(step))
        and not detect_error(step.response, inputs.values())
    ]  # fmt: skip
