"""What is known about a task's answer when its checks are learned."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import date

from capabilities import lexicon
from capabilities.codecs.tree import as_text
from capabilities.compiler.lesson import Inputs
from capabilities.compiler.matching.recorded import recorded_scope
from capabilities.harness.model import Check, Condition, Items, Result
from capabilities.harness.values import Scalar
from capabilities.replay.checks import passes
from capabilities.replay.reader import Reader
from capabilities.web.dates import readings_of, write_date
from capabilities.web.messages import Response
from capabilities.web.names import related
from capabilities.web.text import is_number

_PAGE = lexicon.phrase("paging.page_or_letter")


def nonsense_like(example: Scalar) -> Scalar:
    """A value of the same kind that no site knows."""
    if is_number(as_text(example)):
        return "987654321" if isinstance(example, str) else 987654321
    for layout in readings_of(as_text(example)).values():
        return write_date(date(1971, 3, 17), layout)
    return "qzvxkwj"


@dataclass(frozen=True)
class Sample:
    """One answer of the site, and the inputs that it was for."""

    inputs: Inputs
    response: Response

    def meets(self, condition: Condition) -> bool:
        return Reader(self.response).holds(condition, recorded_scope(self.inputs))

    def passes(self, check: Check, result: Result) -> bool:
        return passes(check, Reader(self.response), recorded_scope(self.inputs), result)


@dataclass(frozen=True)
class Evidence:
    result: Result
    example: Sample
    carriers: Mapping[str, str]
    """For each slot that is sent as it is, the name of its field; "" for a path segment."""
    typed: frozenset[str]
    """Slots that were entered in a form, rather than clicked or part of an address."""
    titles: frozenset[str]
    """Slots that picked an entry from a list of results or of names, and so name the page that it opens."""
    is_surely_read: bool
    """Only then may inputs that nobody asked for be sent."""
    accepted: Mapping[str, Sample] = field(default_factory=dict)
    """For each slot, what the site answered to nonsense in it, if that looked like an answer."""
    error_pages: tuple[Response, ...] = ()
    is_rendered: bool = False
    is_picked: bool = False
    """The answer is about one entry that an input picked, so any list in it may as well be empty."""
    other_examples: tuple[Sample, ...] = ()
    """True answers from further recordings. A check that one of them fails is not learned."""

    def always_meets(self, condition: Condition) -> bool:
        return all(sample.meets(condition) for sample in (self.example, *self.other_examples))

    @property
    def rows(self) -> Items | None:
        """A page's list, which labelled values are not."""
        items = self.result.items
        return None if items is None or items.pairs else items

    def is_ordered(self, name: str) -> bool:
        """For a number or a date, nonsense is only a wider or narrower range."""
        text = as_text(self.example.inputs[name])
        return is_number(text) or bool(readings_of(text))

    def is_page_number(self, name: str) -> bool:
        return is_number(as_text(self.example.inputs[name])) and related(f"{name} {self.carriers.get(name)}", _PAGE)


@dataclass(frozen=True)
class Shape:
    """What any true answer looks like."""

    checks: list[Check]
    empties: list[Sample]
    """Answers that are truly empty. Every check must let them pass."""
    is_empty: Condition | None
    rows: Condition | None
    """Where the answer's records are."""
    only_suggests: tuple[Condition, ...] = ()
    """When all of these hold, the records are suggestions beside a notice that nothing matched."""
