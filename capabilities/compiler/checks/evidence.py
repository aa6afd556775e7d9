"""What is known about a task's answer when its checks are learned."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import date

from capabilities import lexicon
from capabilities.codecs.tree import as_text
from capabilities.compiler.lesson import Inputs
from capabilities.compiler.matching.recorded import recorded_scope
from capabilities.harness.model import Binding, Check, Condition, Items, Result, Until
from capabilities.harness.values import Scalar
from capabilities.replay.checks import passes
from capabilities.replay.reader import Reader
from capabilities.web.dates import readings_of, write_date
from capabilities.web.messages import Response
from capabilities.web.names import related
from capabilities.web.text import is_number, words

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
class GuessedPoll:
    """A request that asks after a job if `handle` reads that job's id. Each start of a job gives a new one."""

    until: Until
    start: str
    """The operation that gave the handle."""
    handle: Binding
    recorded: str | None
    """What it read in the recording."""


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
    live: Sample | None = None
    """The example's answer when it was proved. What differs in it changes by itself."""
    unfiltered: Mapping[str, Sample] = field(default_factory=dict)
    """For each slot, the list that the site gave when it was left out or blank, if that had records."""
    refused: frozenset[str] = frozenset()
    """Slots in which the site turned nonsense down."""
    addressed: frozenset[str] = frozenset()
    """Slots that the tool itself puts into the answer's address. In a link, the site may spell them as it likes."""
    in_paths: frozenset[str] = frozenset()
    """Slots that are part of some request's path."""
    awaited: Until | None = None
    """What the answer is waited for to say, if it is that of a job."""
    is_of_a_job: bool = False
    guessed_polls: Mapping[str, GuessedPoll] = field(default_factory=dict)
    """By operation."""

    @property
    def true_answers(self) -> list[Sample]:
        return [self.example, *filter(None, [self.live]), *self.other_examples]

    def always_meets(self, condition: Condition) -> bool:
        return all(sample.meets(condition) for sample in self.true_answers)

    def is_named_like(self, name: str, label: str) -> bool:
        """Whether a label shares a word with an input's name, or with that of the field which carries it."""
        names = f"{name} {self.carriers.get(name, '')}"
        return related(label, names) or not set(words(label)).isdisjoint(words(names))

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
    records: str | None = None
    """In data, the path of the list's records, or of the one record."""
