"""Which writes a job may send. Nothing that the model or a page says has a part in it, except to forbid."""

import hashlib
import re
from collections.abc import Iterator, Sequence
from urllib.parse import unquote, urlsplit

from capabilities.basics import Json, Policy
from capabilities.codecs.json import as_json
from capabilities.codecs.tree import as_text, leaves
from capabilities.registry.discovery.vocabulary import DRASTIC
from capabilities.runs.delegation import Approval
from capabilities.web.names import name_words
from capabilities.web.text import comparable, words
from vault.redaction import MASK

_NAMING_AN_ACTION = frozenset(words("act action button cmd command do method op operation query submit task"))
_SWITCHED_OFF = ("", "0", "false", "no", "null", "off")
_ANEW_EACH_TIME = re.compile(rf"\((a token from the site|from the vault|a new \w+)\)|{re.escape(MASK)}|")


def objection(approval: Approval, policy: Policy, writes: Sequence[Json], caption: str) -> str:
    """Why the writes may not go, if so. `caption` is the tool's title, or the label of what was clicked."""
    if policy == "deny":
        return "this key may not write"
    if approval == "suggest":
        return 'the approval was "suggest", and it needs "auto-edit" or "full-auto"'
    said = [*name_words(caption), *(word for write in writes for word in _telling_words(write))]
    if approval == "auto-edit" and (word := next((each for each in said if each in DRASTIC), None)):
        return f'the approval was "auto-edit", and a write that says "{word}" needs "full-auto"'
    return ""


def label_of(write: Json) -> str:
    return f"{write['method']} {write['url'][:200]}"


def fingerprint(write: Json) -> str:
    """The same for a write whether a page or a tool sends it."""
    values = sorted(comparable(text) for _, text in _fields(write) if not _ANEW_EACH_TIME.fullmatch(text))
    return hashlib.sha256(as_json([write["method"], unquote(write["url"]), values]).encode()).hexdigest()[:20]


def _fields(write: Json) -> Iterator[tuple[str, str]]:
    for path, value in leaves([write.get("query", {}), write.get("body", {})]):
        yield ".".join(map(str, path[1:])), "" if value is None else as_text(value)


def _telling_words(write: Json) -> Iterator[str]:
    """A note that says "remove the stain" removes nothing, so a value counts only where it can be an order."""
    yield from name_words(f"{write['method'].lower()} {unquote(urlsplit(write['url']).path)}")
    for name, text in _fields(write):
        if text.lower() not in _SWITCHED_OFF:
            yield from (named := name_words(name))
            said = name_words(text[:2000])
            yield from said if len(said) == 1 or not _NAMING_AN_ACTION.isdisjoint(named) else ()
