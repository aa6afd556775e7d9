"""Compare what a tool would return with what its teacher saw, so that nothing is left out in silence."""

from collections.abc import Iterable, Sequence

from capabilities.codecs.tree import as_text
from capabilities.compiler.spotting import Inputs
from capabilities.compiler.steps import Step
from capabilities.harness.model import Result
from capabilities.recording.model import Recording
from capabilities.replay.results import result_of
from capabilities.web.text import words

_LEAST_MISSED = 3
_MOST_LOOKED_UP = 200
_MOST_PAGES = 5


def _news(recording: Recording, steps: Sequence[Step], goal: Step, inputs: Inputs) -> set[str]:
    """The words of the last screen that are neither the inputs nor on the site's other pages."""
    if recording.page is None:
        return set()
    others = [s for s in steps if s.is_top_page and s.response.format == "html" and s.response.url != goal.response.url]
    known = " ".join([as_text(list(inputs.values())), *(s.response.page.whole_text for s in others[-_MOST_PAGES:])])
    return set(words(recording.page.page.text)) - set(words(known))


def with_all_that_was_shown(
    result: Result, goal: Step, steps: Sequence[Step], recording: Recording, inputs: Inputs
) -> Result:
    """A script may bring to light what the page has hidden, or move what stands beside its main content."""
    if goal.response.format != "html" or result.file:
        return result
    news = _news(recording, steps, goal, inputs)
    missed = news.intersection(words(goal.response.page.whole_text)) - set(
        words(as_text(result_of(result, goal.response)))
    )
    return result.model_copy(update={"whole": len(missed) >= max(_LEAST_MISSED, len(news) / 3)})


def misses_most(
    answers: Iterable[Step], goal: Step, steps: Sequence[Step], recording: Recording, inputs: Inputs
) -> bool:
    """Whether the data on the last screen came from elsewhere. A word from the site's scripts is a label."""
    said = {word for step in answers for word in words(step.response.text)}
    said.update(
        word for step in answers if step.response.format == "json" for word in words(as_text(step.response.json))
    )
    news = sorted(word for word in _news(recording, steps, goal, inputs) if len(word) > 3 and not word.isdecimal())
    missed = [word for word in news[:_MOST_LOOKED_UP] if word not in said]
    for script in map(str.lower, recording.scripts if missed else ()):
        missed = [word for word in missed if word not in script]
    return len(missed) >= 2 * _LEAST_MISSED and len(missed) > 4 * len(said.intersection(news[:_MOST_LOOKED_UP]))
