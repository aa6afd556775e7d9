"""Tell ids and opaque values by their names and their look."""

import re
from collections.abc import Sequence

from capabilities import lexicon
from capabilities.harness.values import Concat, SlotValue, Value, walk
from capabilities.web.fields import Field
from capabilities.web.names import name_words, related

UUID = re.compile(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}", re.IGNORECASE)
CURSOR_WORDS = lexicon.word_set("paging.cursor_words")
_ID_WORDS = lexicon.word_set("fields.ids")
_NEVER_IDS = lexicon.word_set("fields.never_ids")
_STRAY_IDS = lexicon.phrase("fields.stray_ids")
_ID_IN_PATH = re.compile(r"\d+|(?=.*\d)[\w-]{8,}")
# From these lengths on, two equal values are no coincidence.
_DISTINCTIVE_TEXT, _DISTINCTIVE_WITH_DIGITS = 12, 5
_SHORTEST_ABBREVIATION = 3


def names_an_id(name: str) -> bool:
    return not _ID_WORDS.isdisjoint(name_words(name))


def could_be(key: str, place: Field, text: str) -> bool:
    """Whether a response's value under `key` is the thing in a field. A short one needs the names to agree."""
    has_digits = bool(re.search(r"\d", text))
    if names_an_id(key) and (place.zone == "path" or names_an_id(place.name) or has_digits):
        return not is_a_setting(place)
    is_distinctive = len(text) >= (_DISTINCTIVE_WITH_DIGITS if has_digits else _DISTINCTIVE_TEXT)
    return is_distinctive or related(key, place.name) or not CURSOR_WORDS.isdisjoint(name_words(key))


def is_a_setting(place: Field) -> bool:
    """Whether its name is one, such as "limit", whose number equals a record's only by chance."""
    return not _NEVER_IDS.isdisjoint(name_words(place.name))


def shared_words(name: str, keys: Sequence[str]) -> int:
    """How many words of a field's name, other than "id", are in these keys. "rev" is in "revision"."""
    known = {word.removesuffix("s") for key in keys for word in name_words(key)} - _ID_WORDS - {""}
    own = {word.removesuffix("s") or word for word in name_words(name)} - _ID_WORDS
    return sum(any(_abbreviates(one, two) or _abbreviates(two, one) for two in known) for one in own)


def _abbreviates(short: str, long: str) -> bool:
    return short == long or (len(short) >= _SHORTEST_ABBREVIATION and long.startswith(short))


def is_stray_id(place: Field) -> bool:
    """Whether an unexplained field looks like one record's id."""
    if place.zone == "path":
        return bool(_ID_IN_PATH.fullmatch(place.text))
    return place.zone != "headers" and related(place.name, _STRAY_IDS) and bool(re.search(r"[1-9]", place.text))


def holds_a_number(value: Value) -> bool:
    """Whether it is text with an input in it, and beside that what may be one record's id."""
    return isinstance(value, Concat) and any(isinstance(part, str) and re.search(r"\d", part) for part in value.concat)


def is_a_slug(value: Value | None) -> bool:
    """Only the site knows a record's slug: a namesake's has a number, and a renamed record keeps its old one."""
    spellings = (node.via for _, node in walk(value) if isinstance(node, SlotValue))
    return any("slug" in via or "unicode_slug" in via or ("lower" in via and "dashes" in via) for via in spellings)


def pattern_for(place: Field) -> str:
    """A pattern for the same part of another address, whose other segments may differ, as an account's name does."""
    if place.zone == "path":
        return f"^(?:https?://[^/]+)?(?:/[^/?]*){{{place.where[1]}}}/([^/?#]+)"
    return f"[?&]{re.escape(place.name)}=([^&#]+)"
