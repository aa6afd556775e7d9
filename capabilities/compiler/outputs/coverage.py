"""Compare what a tool would return with what its teacher saw, so that nothing is left out in silence."""

from collections.abc import Iterable

from capabilities.codecs.tree import as_text
from capabilities.compiler.graph.graph import RECENT_PAGES, Graph, top_pages
from capabilities.compiler.graph.step import Step
from capabilities.compiler.matching.page_records import find_items, rows_selector
from capabilities.harness.model import Harness, Result
from capabilities.replay.results import result_of
from capabilities.web.messages import Response
from capabilities.web.page import label_of
from capabilities.web.text import contains, words

# How much may be missed: a few words are a clock or a greeting, and a small share is a side panel.
_FEW_WORDS, _ONE_IN = 3, 3
_MISSED_FOR_EACH_FOUND = 4  # beyond this, the screen's data came from elsewhere
_LEAST_OF_A_LIST = 1 / 8  # a response with less of a list's words is not its source
_SHORTEST_WORD = 4  # shorter ones are in any response
_MOST_LOOKED_UP = 200  # each is searched for in every script


def with_all_that_was_shown(result: Result, goal: Step, graph: Graph) -> Result:
    """A script may bring to light what the page has hidden, or move what stands beside its main content."""
    if not goal.response.is_page or result.file:
        return result
    new, returned = _new_words(goal, graph), words(as_text(result_of(result, goal.response)))
    missed = new.intersection(words(goal.response.page.whole_text)).difference(returned)
    return result.model_copy(update={"whole": len(missed) >= max(_FEW_WORDS, len(new) / _ONE_IN)})


def misses_most(answers: Iterable[Step], goal: Step, graph: Graph) -> bool:
    """Whether the data on the last screen came from elsewhere. A word from the site's scripts is a label."""
    if not graph.inputs or goal.is_download:
        return False
    said = {word for step in answers for word in words(f"{step.response.text} {as_text(step.response.data)}")}
    telling = (word for word in _new_words(goal, graph) if len(word) >= _SHORTEST_WORD and not word.isdecimal())
    new = sorted(telling)[:_MOST_LOOKED_UP]
    missed = [word for word in new if word not in said]
    for script in graph.recording.scripts:
        text = script.lower() if missed else ""
        missed = [word for word in missed if word not in text]
    return len(missed) >= 2 * _FEW_WORDS and len(missed) > _MISSED_FOR_EACH_FOUND * len(said.intersection(new))


def misses_the_list(harness: Harness, answer: Response, graph: Graph) -> bool:
    """Whether the page ended on a list of matches, and the answer holds little of it."""
    if graph.recording.page is None or harness.answer.also or harness.answer.file:
        return False
    page, examples = graph.recording.page.page, [as_text(each) for each in harness.examples.values()]
    items = find_items(page, examples)
    rows = [label_of(row) for row in page.content.css(rows_selector(items))] if items else []
    if len(rows) < 2 or not any(all(contains(row, each) for row in rows) for each in examples):
        return False
    listed = set(words(" ".join(rows))) - set(words(" ".join(examples)))
    return len(listed.intersection(words(answer.visible_text))) < len(listed) * _LEAST_OF_A_LIST


def _new_words(goal: Step, graph: Graph) -> set[str]:
    """The words of the last screen that are neither the inputs nor on the site's other pages."""
    if graph.recording.page is None:
        return set()
    others = [step.response for step in top_pages(graph.steps) if step.response.url != goal.response.url]
    known = [as_text(list(graph.inputs.values())), *(each.page.whole_text for each in others[-RECENT_PAGES:])]
    return set(words(graph.recording.page.page.text)) - set(words(" ".join(known)))
