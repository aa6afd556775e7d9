"""Every word list, as data. A language is a folder of TOML files, and a list is named `file.key`.

A list is the entries of all languages together, since nothing says which language a site or a task is in.
"""

import tomllib
from functools import cache
from importlib import resources

LANGUAGES = ("en", "es", "it", "fr", "nl", "de")


@cache
def _lists_in(language: str, topic: str) -> dict[str, list[str]]:
    file = resources.files(__name__) / language / f"{topic}.toml"
    return tomllib.loads(file.read_text(encoding="utf-8")) if file.is_file() else {}


def entries(name: str) -> tuple[str, ...]:
    """A list in its written order. English has every list, so a mistyped name fails on import."""
    topic, _, key = name.partition(".")
    if key not in _lists_in("en", topic):
        raise KeyError(f"The lexicon has no list {name!r}.")
    found = (entry for language in LANGUAGES for entry in _lists_in(language, topic).get(key, ()))
    return tuple(dict.fromkeys(found))


def word_set(name: str) -> frozenset[str]:
    return frozenset(entries(name))


def alternatives(name: str) -> str:
    """A regular expression that matches any entry, for a list whose entries are regular expressions."""
    return "|".join(entries(name))


def phrase(name: str) -> str:
    """The entries with spaces between them, for comparing word by word."""
    return " ".join(entries(name))
