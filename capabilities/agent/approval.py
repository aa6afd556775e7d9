"""Which writes a job may send. Nothing that the model or a page says has a part in it, except to forbid."""

import hashlib
import re
from collections.abc import Iterator, Sequence
from itertools import chain
from urllib.parse import unquote, urlsplit

from capabilities import lexicon
from capabilities.basics import Json, Policy
from capabilities.codecs.json import as_json
from capabilities.codecs.tree import as_text, leaves
from capabilities.registry.discovery.vocabulary import DRASTIC
from capabilities.runs.delegation import Approval
from capabilities.web.names import name_words
from capabilities.web.text import comparable
from vault.redaction import MASK

_ACTION_FIELDS = lexicon.word_set("agent.action_fields")
_SWITCHED_OFF = {"", *lexicon.entries("agent.switched_off")}
# How a preview shows a value that differs each time. The last alternative is the empty value.
_VARYING_VALUE = re.compile(rf"\((a token from the site|from the vault|a new \w+)\)|{re.escape(MASK)}|")


def objection(approval: Approval, policy: Policy, writes: Sequence[Json], caption: str) -> str:
    """Say why the writes may not go, if so. `caption` is the tool's title, or the label of what was clicked."""
    if policy in ("deny", "read"):
        return "this key may not write"
    if approval == "suggest":
        return 'the approval was "suggest", and it needs "auto-edit" or "full-auto"'
    if approval == "auto-edit":
        for word in chain(name_words(caption), *map(_action_words, writes)):
            if word in DRASTIC:
                return f'the approval was "auto-edit", and a write that says "{word}" needs "full-auto"'
    return ""


def label_of(write: Json) -> str:
    return f"{write['method']} {write['url'][:200]}"


def fingerprint(write: Json) -> str:
    """A digest of a write, which is the same whether a page or a tool sends it."""
    values = sorted(comparable(text) for _, text in _fields(write) if not _VARYING_VALUE.fullmatch(text))
    return hashlib.sha256(as_json([write["method"], unquote(write["url"]), values]).encode()).hexdigest()[:20]


def _fields(write: Json) -> Iterator[tuple[str, str]]:
    for path, value in leaves([write.get("query", {}), write.get("body", {})]):
        yield ".".join(map(str, path[1:])), "" if value is None else as_text(value)


def _action_words(write: Json) -> Iterator[str]:
    """The words that may say what a write does.

    A note that says "remove the stain" removes nothing, so a value counts only where it can be an order.
    """
    yield from name_words(f"{write['method'].lower()} {unquote(urlsplit(write['url']).path)}")
    for name, text in _fields(write):
        if text.lower() in _SWITCHED_OFF:
            continue
        in_name, in_value = name_words(name), name_words(text[:2000])
        yield from in_name
        if len(in_value) == 1 or not _ACTION_FIELDS.isdisjoint(in_name):
            yield from in_value
