"""Find the credentials that a harness has written out, and keep them out of the review."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from capabilities.harness.model import Action, Harness
from capabilities.harness.values import Concat, Encode, KeyPath, LiteralKeys, SlotValue
from capabilities.review.findings import HarnessChange
from capabilities.review.pairs import requests_of, spelled
from vault.recognition import is_credential, is_session_token, looks_random, names_password, split_scheme

HIDDEN = "[hidden]"
_FIELDS_IN_TEXT = (
    re.compile(r"(?<![\w.-])([\w.-]{1,64})=([^&;#?\s]+)"),  # a query, a form or cookies
    re.compile(r'"([\w.-]{1,64})": ?"([^"]+)"'),
)
_PASSWORD_IN_URL = re.compile(r"://[^/:@\s]*:([^/@\s]+)@")
_LONG_WORD = re.compile(r"[A-Za-z0-9]{20,}")
_SHORTEST_WITHIN_A_WORD = 6


@dataclass(frozen=True)
class _SentText:
    place: KeyPath
    name: str
    value: str
    is_whole: bool = True
    """Whether it is all that stands at the place."""


def credential_changes(old: Harness, new: Harness) -> Iterator[HarnessChange]:
    known = {(each.name, each.value) for each in _credentials(old)}
    message = "This looks like a written-out secret. If it is one, revoke it, and keep the next in the vault"
    for each in {(each.place, each.value): each for each in _credentials(new)}.values():
        if (each.name, each.value) not in known:
            yield HarnessChange("secret", each.place, message, each.name, explains=None if each.is_whole else ())


def credential_values(harness: Harness) -> set[str]:
    return {each.value for each in _credentials(harness)}


def without_values(text: str, values: Iterable[str]) -> str:
    for value in sorted(values, key=len, reverse=True):
        for form in (value, spelled(value)[1:-1]):
            if len(form) >= _SHORTEST_WITHIN_A_WORD:
                text = text.replace(form, HIDDEN)
            else:
                text = re.sub(rf"(?<!\w){re.escape(form)}(?!\w)", HIDDEN, text)
    return text


def without_random_words(text: str) -> str:
    """For a key in a field whose name does not give it away."""
    return _LONG_WORD.sub(lambda word: HIDDEN if looks_random(word[0]) else word[0], text)


def _credentials(harness: Harness) -> Iterator[_SentText]:
    for text in _texts(harness):
        value = split_scheme(text.value)[1].strip()
        if _is_secret(text.name, value):
            yield _SentText(text.place, text.name, value)
            continue
        fields = [field for pattern in _FIELDS_IN_TEXT for field in pattern.findall(value)]
        fields += [("password", each) for each in _PASSWORD_IN_URL.findall(value)]
        for name, inner in fields:
            if _is_secret(name, inner):
                yield _SentText(text.place, name, inner, is_whole=False)


def _is_secret(name: str, value: str) -> bool:
    """A page's token is left out, since it is only a place in a list."""
    may_be_any = names_password(name) or name.lower() == "key"
    return is_credential(name, value) if may_be_any else is_session_token(name, value)


def _texts(harness: Harness) -> Iterator[_SentText]:
    """All that is written out to be sent, with the name of the field that it fills."""
    parts: dict[KeyPath, object] = {("slots", name): SlotValue(slot=name) for name in harness.slots}
    parts |= {("steps", index, "input"): step.input for index, step in enumerate(harness.steps)}
    parts |= {("bindings", name, "set"): binding.set for name, binding in harness.bindings.items()}
    parts["signIn", "page"] = harness.sign_in.page if harness.sign_in else None
    for place, operation in requests_of(harness).items():
        for key in ("url", "path", "query", "headers", "cookies", "actions"):
            parts[*place, key] = getattr(operation, key)
        parts |= {(*place, key): body for key, body in operation.bodies.items()}
        if operation.scan and operation.scan.search:
            parts[*place, "scan", "search", "url"] = operation.scan.search.url
    for place, part in parts.items():
        yield from _texts_in(harness, part, place, str(place[-1]))


def _texts_in(harness: Harness, part: object, place: KeyPath, name: str) -> Iterator[_SentText]:
    if isinstance(part, str) or (type(part) is int and names_password(name)):
        yield _SentText(place, name, str(part))
    elif isinstance(part, dict):
        for key, each in part.items():
            yield from _texts_in(harness, each, (*place, key), key)
    elif isinstance(part, list | tuple):
        for index, each in enumerate(part):
            yield from _texts_in(harness, each, (*place, index), name)
    elif isinstance(part, SlotValue):
        for key in ("default", "example"):
            yield from _texts_in(harness, getattr(harness.slots[part.slot], key), ("slots", part.slot, key), name)
    elif isinstance(part, Concat):
        yield from _texts_in(harness, part.concat, (*place, "concat"), name)
    elif isinstance(part, Encode):
        yield from _texts_in(harness, part.value, (*place, "value"), name)
    elif isinstance(part, LiteralKeys):
        yield from _texts_in(harness, part.literal, (*place, "literal"), name)
    elif isinstance(part, Action):
        yield from _texts_in(harness, part.value, (*place, "value"), part.name if isinstance(part.name, str) else "")
