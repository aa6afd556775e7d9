"""A place where one field of the example stands, and what speaks for it before any other record is looked at."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from capabilities.compiler.by_example.neighbours import ElementKind
from capabilities.compiler.by_example.spellings import Spelling
from capabilities.harness.model import Output
from capabilities.web.messages import Response
from capabilities.web.text import words

_PLACE_KEYS = ("json_path", "css", "attribute", "column", "label", "element")


@dataclass(frozen=True)
class SiteAnswer:
    """What the site gave for some inputs."""

    inputs: Mapping[str, Any]
    responses: Mapping[str, Response] = field(repr=False)
    """By operation."""
    shown: str = field(default="", repr=False)
    """The text of the page, if a browser was there."""


@dataclass(frozen=True)
class FieldPlace:
    output: Output
    names: tuple[str, ...] = ()
    """What the site calls the place, the most telling first: a key, a heading, a label or a class."""
    is_labelled: bool = False
    """The place is found by such a name, and not by how the page is laid out."""
    is_positional: bool = False
    is_around: bool = False
    """It is in the page's head, menus or search form, which repeat the question."""
    looseness: int = 0
    needs_a_name: bool = False
    element_kind: ElementKind | None = None
    """That of the example's element at `element`, or else at `css`. None if the place is not one element."""
    is_by_own_mark: bool = False
    """The place is found by a class, an id or a name of the value's own element."""

    def spelled(self, spelling: Spelling) -> "FieldPlace":
        output = spelling.output.model_copy(update={key: getattr(self.output, key) for key in _PLACE_KEYS})
        looseness = self.looseness + spelling.looseness
        return replace(self, output=output, looseness=looseness, needs_a_name=spelling.needs_a_name)

    def moved(self, **keys: Any) -> "FieldPlace":
        return replace(self, output=self.output.model_copy(update=keys))

    def likeness_to(self, name: str) -> int:
        """2 if the site calls the place what the teacher calls the field, 1 if the names share a word, or else 0."""
        own = _name_words(name)
        signs = self.output.means if self.output.attribute is None else ()
        theirs = [each for each in map(_name_words, (*self.names, *signs)) if each]
        if any("".join(each) == "".join(own) for each in theirs):
            return 2
        return int(any(_share_a_word(own, each) for each in theirs))


def _name_words(name: str) -> list[str]:
    spaced = "".join(f" {b}" if a.islower() and b.isupper() else b for a, b in zip(f" {name}", name, strict=False))
    return [word.removesuffix("s") or word for word in words(spaced)]


def _share_a_word(one: Iterable[str], other: list[str]) -> bool:
    """A word also counts at the start or the end of a longer one, as in "surname". "is" and "in" are too short."""
    pairs = ((a, b) if len(a) <= len(b) else (b, a) for a in one for b in other)
    return any(
        (a == b and (len(a) > 2 or a == "id")) or (len(a) > 3 and (b.startswith(a) or b.endswith(a))) for a, b in pairs
    )
