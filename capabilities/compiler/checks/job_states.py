"""Find the places in an answer that say how far a job has come."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from capabilities import lexicon
from capabilities.codecs.tree import as_text
from capabilities.compiler.checks.status_checks import is_passing_key, is_status_key, states_in
from capabilities.compiler.graph.graph import Graph
from capabilities.compiler.matching.data_records import core_of, members_outside_lists
from capabilities.compiler.matching.selectors import Selectors
from capabilities.harness.model import Condition
from capabilities.harness.queries import to_json_path
from capabilities.web.messages import Response
from capabilities.web.page import label_of
from capabilities.web.text import mentions, words

DONE = lexicon.word_set("answers.done")
_FLAGS = ("true", "false")
_LONGEST_STATE = 60
MOST_STATUS_VALUES = 12  # an answer with more is about a record, not about a job
_REFRESH = "meta[http-equiv=refresh i]"


@dataclass(frozen=True)
class State:
    """What one place in an answer says."""

    place: Condition
    text: str
    is_named: bool


def says_done(change: Condition) -> bool:
    """A page may also ask twice by mistake, and be told that the second answer came from a cache."""
    name = change.json_path or change.css or ""
    is_a_state = change.equals in _FLAGS or (change.equals is not None and is_status_key((name,)))
    return is_a_state and not is_passing_key((name,))


def job_states(response: Response, graph: Graph) -> list[State]:
    """What the answer says that could be a job's state. What repeats an input is not."""
    if response.has_data:
        states = states_in(response).items()
        found = [State(Condition(json_path=to_json_path(path)), text, is_status_key(path)) for path, text in states]
    elif response.is_page:
        found = list(_states_on_page(response, graph.selectors))
    else:
        found = []
    if not (found or response.has_data or response.is_binary) and _is_a_state(text := response.visible_text.strip()):
        found = [State(Condition(part="text"), text, False)]
    examples = [text for text in map(as_text, graph.inputs.values()) if words(text) and not text.isdigit()]
    return [state for state in found if not any(mentions(state.text, example) for example in examples)]


def _states_on_page(response: Response, selectors: Selectors) -> Iterator[State]:
    for node in response.page.content.css("[id], [class], h1, h2"):
        text = label_of(node)
        if _is_a_state(text) and not node.css("li, td"):
            css = selectors.signature([node])
            if len(response.css(css)) == 1:
                yield State(Condition(css=css), text, is_status_key((css,)))


def _is_a_state(text: str) -> bool:
    return len(text) < _LONGEST_STATE and bool(words(text)) and not re.search(r"\d", text)


def holding(states: Sequence[State]) -> list[Condition]:
    return [state.place.model_copy(update={"equals": state.text}) for state in states]


def changes_in(last: Response, before: Sequence[Response], graph: Graph) -> list[Condition]:
    """What the last answer says and those before it did not, of the surest kind that there is."""
    waiting = [response for response in before if response.body != last.body]
    if not waiting:
        return []
    was = [job_states(response, graph) for response in waiting]
    states, changed = job_states(last, graph), []
    for state in states:
        said = [old.text for olds in was for old in olds if old.place == state.place]
        if said and said[0] != state.text and (state.is_named or not state.text.isdigit() or state.text == "100"):
            changed.append(state)
    named = [state for state in changed if state.is_named and not state.text.isdigit()]
    worded = [state for state in changed if state.text not in _FLAGS and not state.text.isdigit()]
    flags = [state for state in changed if state.text in _FLAGS]
    if surest := named or worded[:1] or flags or changed:
        # A job that is over may still have failed, and say so in another field.
        return holding([*surest, *(s for s in states if s not in surest and _tells_the_outcome(s, last))])
    return _signs_of_waiting(last, waiting[0], graph)


def _tells_the_outcome(state: State, last: Response) -> bool:
    return last.has_data and (state.is_named or state.text.lower() in DONE) and not state.text.isdigit()


def _signs_of_waiting(last: Response, first: Response, graph: Graph) -> list[Condition]:
    """With no state that changed, the job is done when its result has come, or what stood in for it has gone."""
    if last.is_page:
        if first.css(_REFRESH) and not last.css(_REFRESH):
            return [Condition(css=_REFRESH, absent=True)]
        gone = (state.place for state in job_states(first, graph) if not last.css(state.place.css or "*"))
        return [place.model_copy(update={"absent": True}) for place in gone][:1]
    if not (last.has_data and first.has_data):
        return []
    if named := finished_states(last, graph, named_only=True):
        known = holding(job_states(first, graph))
        if any(each not in known for each in named):
            return named
    had = {path for path, value in members_outside_lists(first.data) if value is not None}
    new = (path for path, value in members_outside_lists(last.data) if value is not None and path not in had)
    return [Condition(json_path=to_json_path(path)) for path in new if path][:1]


def finished_states(response: Response, graph: Graph, *, named_only: bool) -> list[Condition]:
    """What one answer of a finished job says of its state: the fields named for that, or else all that could be."""
    states = job_states(response, graph)
    if named := [state for state in states if state.is_named and not state.text.isdigit()]:
        return holding(named)
    if named_only or not response.has_data:
        return []
    has_rows = isinstance(core_of(response.data)[1], list)
    if not has_rows and sum(1 for _ in response.leaves()) > MOST_STATUS_VALUES:
        return []
    return holding([state for state in states if not state.text.isdigit() or state.text == "100"])
