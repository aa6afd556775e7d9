"""Compare a tool's result with what the page showed, by the words that set one input's page apart from another's."""

from collections.abc import Iterable
from dataclasses import dataclass

from capabilities.basics import Json
from capabilities.codecs.tree import as_text
from capabilities.compiler.lesson import Inputs
from capabilities.recording.model import Exchange
from capabilities.web.messages import Response
from capabilities.web.text import words

FEW_WORDS = 3  # fewer may be a clock, or a number that the page writes in its own way
_LONGEST_FORMATTED_NUMBER = 3  # the parts of a date, a time or a price
_TOLERATED_LOSS = 0.25
_LEAST_SHARE = 0.5


@dataclass(frozen=True)
class Showing:
    """One doing of a task in the browser."""

    inputs: Inputs
    page: Response
    exchanges: tuple[Exchange, ...]


@dataclass(frozen=True)
class WordsFound:
    found: frozenset[str]
    missed: frozenset[str]

    @property
    def size(self) -> int:
        return len(self.found) + len(self.missed)

    @property
    def share(self) -> float:
        return len(self.found) / self.size if self.size else 1


def telling_words(showing: Showing, other: Showing) -> frozenset[str]:
    """The words that only this page shows, and that the site sent for it. A script's own labels are not data."""
    same_for_both = {each.body for each in _answers(other.exchanges)}
    own = (each for each in _answers(showing.exchanges) if each.body not in same_for_both)
    sent = {word for each in own for word in words(f"{each.text} {as_text(each.data)}")}
    shown = set(words(showing.page.page.text)) - set(words(f"{other.page.page.text} {as_text(dict(showing.inputs))}"))
    return frozenset(word for word in shown & sent if not word.isdecimal() or len(word) > _LONGEST_FORMATTED_NUMBER)


def coverage(telling: frozenset[str], result: Json) -> WordsFound:
    returned = set(words(f"{as_text(result)} {' '.join(_keys_in(result))}"))
    return WordsFound(telling & returned, telling - returned)


def looks_answered(telling: frozenset[str], examples_telling: frozenset[str]) -> bool:
    """Whether a page says about as much of its own as the example's did, which a notice of no match does not."""
    return len(telling) >= max(FEW_WORDS, len(examples_telling) / 2)


def falls_short(other: WordsFound, example: WordsFound, *, has_more_pages: bool) -> bool:
    """Whether the tool gives little of this page, or a good deal less of it than of the example's."""
    if len(other.missed) < FEW_WORDS:
        return False
    if has_more_pages:  # the page may have been turned, or have loaded more by itself
        return other.share < _TOLERATED_LOSS * example.share
    unusual = len(other.missed) - (1 - example.share) * other.size
    return other.share < _LEAST_SHARE or unusual >= max(FEW_WORDS, _TOLERATED_LOSS * other.size)


def _answers(exchanges: Iterable[Exchange]) -> list[Response]:
    return [each.response for each in exchanges if each.response and each.kind in ("document", "fetch")]


def _keys_in(data: object) -> Iterable[str]:
    if isinstance(data, dict):
        yield from data
    for child in data.values() if isinstance(data, dict) else data if isinstance(data, list) else ():
        yield from _keys_in(child)
