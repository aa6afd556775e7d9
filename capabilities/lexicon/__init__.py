"""Every word list, as data. A language is a folder of TOML files, and a list is named `file.key`.

A list is the entries of all languages together, since nothing says which language a site or a task is in. So a
word that means something else in English changes English sites too. Write entries in lower case, with accents. The
English file says what each list is for. The names of secrets are in `vault/recognition.py`, which cannot import this.
"""

import re
import tomllib
import unicodedata
from functools import cache
from importlib import resources

LANGUAGES = ("en", "es", "it", "fr", "nl", "de", "sv", "ja", "zh", "ru")


@cache
def _lists_in(language: str) -> dict[str, list[str]]:
    lists = {}
    for file in (resources.files(__name__) / language).iterdir():
        if file.name.endswith(".toml"):
            for key, listed in tomllib.loads(file.read_text(encoding="utf-8")).items():
                lists[f"{file.name.removesuffix('.toml')}.{key}"] = listed
    if language != "en" and (unknown := lists.keys() - _lists_in("en").keys()):
        raise KeyError(f"lexicon/{language} has the list {min(unknown)!r}, which lexicon/en lacks. Check its spelling.")
    return lists


def entries(name: str) -> tuple[str, ...]:
    """A list in its written order. An entry with accents also counts without, as most texts are compared."""
    if name not in _lists_in("en"):
        raise KeyError(f"The lexicon has no list {name!r}.")
    written = (entry for language in LANGUAGES for entry in _lists_in(language).get(name, ()))
    return tuple(dict.fromkeys(spelling for entry in written for spelling in (entry, _without_accents(entry))))


def word_set(name: str) -> frozenset[str]:
    return frozenset(entries(name))


def alternatives(name: str) -> str:
    """A regular expression that matches any entry, for a list whose entries are regular expressions."""
    return "|".join(entries(name))


def phrase(name: str) -> str:
    """The entries with spaces between them, for comparing word by word."""
    return " ".join(entries(name))


def _without_accents(text: str) -> str:
    return unicodedata.normalize("NFC", re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFD", text)))
