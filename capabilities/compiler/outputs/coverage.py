"""Compare what a tool would return with what its teacher saw, so that nothing is left out in silence."""

import re
from collections.abc import Iterable, Sequence

from capabilities.codecs.json import to_json
from capabilities.codecs.tree import as_text
from capabilities.compiler.graph.graph import RECENT_PAGES, Graph, top_pages
from capabilities.compiler.graph.step import Step
from capabilities.compiler.matching.page_records import find_items, rows_selector
from capabilities.harness.model import Harness, Result
from capabilities.replay.results import result_of
from capabilities.web.messages import Response
from capabilities.web.page import label_of
from capabilities.web.text import contains, excerpt, words

# How much may be missed: a few words are a clock or a greeting, and a small share is a side panel.
_FEW_WORDS, _ONE_IN = 3, 3
_MISSED_FOR_EACH_FOUND = 4  # beyond this, the screen's data came from elsewhere
_LEAST_OF_A_LIST = 1 / 8  # a response with less of a list's words is not its source
_SHORTEST_WORD = 4  # shorter ones are in any response
_MOST_LOOKED_UP, _MOST_LEFT_OUT = 200, 60  # each is searched for in every script
_RECENT_REQUESTS = 30  # the last screen came from these
_MOST_NOTES = 4  # they go into an agent's context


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
    new = sorted(filter(_is_telling, _new_words(goal, graph)))[:_MOST_LOOKED_UP]
    missed = _without_labels([word for word in new if word not in said], graph)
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


def lines_left_out(returned: object, graph: Graph) -> list[str]:
    """The lines of the last screen that are neither in this result nor the site's own wording."""
    if graph.recording.page is None:
        return []
    loaded = top_pages(graph.steps)[-RECENT_PAGES:]
    plain = [page for page in loaded if not page.inputs] if graph.inputs else loaded[:-1]
    scripts = [label_of(node) for page in loaded[-1:] if not page.inputs for node in page.response.css("script")]
    known = [as_text(list(graph.inputs.values())), to_json(returned), as_text(returned), *scripts]
    said = set(words(" ".join([*known, *(page.response.page.whole_text for page in plain)])))
    lines = {line: set(filter(_is_telling, words(line))) for line in graph.recording.page.page.text.splitlines()}
    unsaid = list(dict.fromkeys(word for own in lines.values() for word in sorted(own - said)))
    unsaid = [word for word in unsaid if not _is_run_together(word, said)]
    missed = set(_without_labels(unsaid[:_MOST_LEFT_OUT], graph))
    return [line for line, own in lines.items() if len(own & missed) * _ONE_IN >= max(len(own), 1)]


def notes_on_what_is_left_out(lines: Sequence[str], chain: Sequence[Step], graph: Graph) -> list[str]:
    """One note for each request that such lines came from, and one for the rest."""
    kept = {step.number for step in chain}
    dropped = [step for step in graph.steps if step.number not in kept and step.is_answered and not step.is_document]
    recent = [(step, set(words(step.response.visible_text))) for step in dropped[-_RECENT_REQUESTS:] if lines]
    by_source: dict[str, list[str]] = {}
    for line in lines:
        own = set(filter(_is_telling, words(line)))
        source = next((f" from {step.label}" for step, said in reversed(recent) if own <= said), "")
        by_source.setdefault(source, []).append(line)
    shown = list(by_source.items())[:_MOST_NOTES]
    return [
        f"The page also showed {excerpt(' '.join(own))}{source}, which the tool leaves out." for source, own in shown
    ]


def _is_telling(word: str) -> bool:
    return len(word) >= _SHORTEST_WORD and not word.isdecimal()


def _is_run_together(word: str, said: set[str]) -> bool:
    """The texts of two elements may meet with no space, as may a number and its unit."""
    if re.fullmatch(r"\d+[a-z]{1,3}|[a-z]+\d{1,2}", word):
        return True
    return any(word[:cut] in said and word[cut:].isalnum() for cut in range(_SHORTEST_WORD + 1, len(word)))


def _without_labels(found: list[str], graph: Graph) -> list[str]:
    for script in graph.recording.scripts:
        text = script.lower() if found else ""
        found = [word for word in found if word not in text]
    return found


def _new_words(goal: Step, graph: Graph) -> set[str]:
    """The words of the last screen that are neither the inputs nor on the site's other pages."""
    if graph.recording.page is None:
        return set()
    others = [step.response for step in top_pages(graph.steps) if step.response.url != goal.response.url]
    known = [as_text(list(graph.inputs.values())), *(each.page.whole_text for each in others[-RECENT_PAGES:])]
    return set(words(graph.recording.page.page.text)) - set(words(" ".join(known)))
