"""Names for tools, operations, bindings and fields."""

import re

from capabilities import lexicon
from capabilities.web.text import fold

_FILLER = lexicon.word_set("identifiers.filler")
_CAMEL_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])")


def name_words(name: str) -> list[str]:
    """The ASCII words of an identifier, in any case style."""
    return re.findall(r"[a-z0-9]+", fold(_CAMEL_HUMP.sub(" ", name)))


def plain_name(name: str) -> str:
    """A name without case or separators, as the lexicon spells it."""
    return "".join(name_words(name))


def identifier(text: str, fallback: str, longest: int = 30) -> str:
    """Make a snake_case name from as many whole words as fit."""
    every_word = name_words(text)
    telling = [word for word in every_word if word not in _FILLER]
    name = ""
    for word in telling or every_word:
        if name and len(name) + 1 + len(word) > longest:
            break
        name = f"{name}_{word}" if name else word[:longest]
    if not name:
        return fallback
    return f"{fallback}_{name}" if name[0].isdigit() else name


def related(one: str, other: str) -> bool:
    """Whether two names share a word, as customerId and id do."""
    return not _singulars(one).isdisjoint(_singulars(other))


def _singulars(name: str) -> set[str]:
    return {word.removesuffix("s") for word in name_words(name)}
