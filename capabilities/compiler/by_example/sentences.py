"""Patterns that cut a value out of a longer text, by the words around it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

import re2

from capabilities.web.text import fold

_UNSPACED = "\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff"
_TOKEN = re.compile(rf"[{_UNSPACED}]|(?:(?![{_UNSPACED}])[^\W_])+|\s+|.", re.DOTALL)
_MOST_WORDS, _MOST_LINES = 2, 10
_REACH = 60


@dataclass(frozen=True)
class _Context:
    pattern: str
    words: int
    """The start or the end of a line counts as one."""


@dataclass(frozen=True)
class Cut:
    pattern: str
    looseness: int
    """Among patterns that do as well on the records at hand, the one with the least is likeliest to hold."""


def cuts_for(text: str, start: int, end: int, varying: frozenset[str], shape: str = "") -> Iterator[Cut]:
    """`shape` matches such a value by itself, as for a number. Any other needs something on both sides to end at.

    `varying` holds the words that belong to the example, and so cannot be gone by.
    """
    lefts = list(_contexts(text[max(0, start - _REACH) : start], varying, is_before=True, is_whole=start <= _REACH))
    rights = list(_contexts(text[end : end + _REACH], varying, is_before=False, is_whole=len(text) - end <= _REACH))
    if shape:
        for left in (_Context("", 0), *lefts):
            for right in (_Context("", 0), *rights):
                looseness = (
                    abs(left.words + right.words - 1) * 2 + (not left.words) + bool(left.pattern and right.pattern)
                )
                yield Cut(f"{left.pattern}({shape}){right.pattern}", looseness)
        return
    for left in lefts:
        for right in rights:
            looseness = sum(3 if each.words == 0 else each.words - 1 for each in (left, right))
            yield Cut(f"{left.pattern}(.+?){right.pattern}", looseness)
    # Lines of their own, as a text under its heading is, have no words around them.
    if text[:start].endswith("\n") and (lines := text.count("\n", 0, start)) <= _MOST_LINES:
        yield Cut(f"^(?:.*\\n){{{lines}}}((?s:.+))", 1)
        yield Cut(f"^(?:.*\\n){{{lines}}}(.+)", 2)


def shape_of(text: str) -> str:
    """A pattern for texts like this one: digits where it has digits, and letters where it has letters."""
    parts = re.findall(r"\d+|[^\W\d_]+\.?|\s+|.", text)
    return "".join(
        "[0-9]+" if part[0].isdecimal() else r"\pL+\.?" if part[0].isalpha() else _literal(part) for part in parts
    ).removesuffix(r"\.?")


def stands_alone(text: str, start: int, end: int) -> bool:
    """Whether this part of the text is made of whole words."""
    return not any(_is_inside_a_word(text, index) for index in (start, end))


def _is_inside_a_word(text: str, index: int) -> bool:
    return 0 < index < len(text) and len(_TOKEN.findall(pair := text[index - 1 : index + 1])) == 1 and pair.isalnum()


def _literal(token: str) -> str:
    if token.isspace():
        return r"\s+" if token.isascii() else r"[\s\pZ]+"
    return str(re2.escape(token)) if token.isascii() else token


def _contexts(text: str, varying: frozenset[str], *, is_before: bool, is_whole: bool) -> Iterator[_Context]:
    """What stands on one side of the value, with one more mark or word each time."""
    tokens = _TOKEN.findall(text)
    parts: list[str] = []
    words, has_mark = 0, False

    def context(edge: str = "") -> _Context:
        ordered, is_at_an_end = [*parts, edge], "^" in edge or "$" in edge
        return _Context("".join(reversed(ordered) if is_before else ordered), max(words, is_at_an_end))

    for token in reversed(tokens) if is_before else tokens:
        if "\n" in token or "\r" in token:
            yield context("(?m:^)[ \\t]*" if is_before else "(?m:[ \\t\\r]*$)")
            return
        if token[0].isalnum() and (re.search(r"\d", token) or fold(token) in varying):
            if token.isdecimal() and not (words or has_mark):
                parts.append("[0-9]")
                yield context()
            return
        parts.append(_literal(token))
        if token[0].isalnum():
            words += 1
            yield context(r"\b" if token.isascii() else "")
            if words == _MOST_WORDS:
                return
        elif not (token.isspace() or words or has_mark):
            has_mark = True
            yield context()
    if is_whole:
        yield context("^" if is_before else "$")
