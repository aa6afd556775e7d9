"""Names for tools, operations, bindings and fields."""

import re

from capabilities.web.text import fold

_FILLER = frozenset("a an and at by for from get in into is it its of on one or s some that the their to with".split())  # noqa: SIM905
_CAMEL_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])")


def name_words(name: str) -> list[str]:
    """The ASCII words of an identifier, in any case style."""
    return re.findall(r"[a-z0-9]+", fold(_CAMEL_HUMP.sub(" ", name)))


def identifier(text: str, fallback: str, longest: int = 30) -> str:
    """Whole words that fit, in snake_case."""
    everything = name_words(text)
    name = ""
    for word in [word for word in everything if word not in _FILLER] or everything:
        if name and len(name) + 1 + len(word) > longest:
            break
        name = f"{name}_{word}" if name else word[:longest]
    return (f"{fallback}_{name}" if name[0].isdigit() else name) if name else fallback


def related(one: str, other: str) -> bool:
    """Whether two names share a word, as customerId and id do."""
    return bool({word.removesuffix("s") for word in name_words(one)} & {w.removesuffix("s") for w in name_words(other)})
