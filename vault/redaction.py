"""Tell secrets by where they stand, and take them out of text."""

import html
import json
import re
import secrets
from collections.abc import Iterable
from urllib.parse import quote, quote_plus

_PASSWORD_NAME = re.compile(r"passw(or)?d|passphrase|passcode|(^|[^a-z])(pass|pwd|pw)$", re.IGNORECASE)
_CREDENTIAL_NAME = re.compile(
    r"token|secret|csrf|xsrf|nonce|signature|credential|authorization|authentic|sess(ion)?[-_]?(id|key)?$"
    r"|(api|access|auth|app|private|subscription)[-_]?key|(^|[^a-z])(auth|jwt|sid|sig)([^a-z]|$)",
    re.IGNORECASE,
)
_JWT = re.compile(r"eyJ[\w-]+\.[\w-]+\.[\w-]*")
_TOKEN = re.compile(r"(?=.*\d)(?=.*[A-Za-z])[\w+/=.:|%~$!*-]{16,}", re.ASCII)
_SHORTEST_CREDENTIAL = 6


def names_password(name: str) -> bool:
    return bool(_PASSWORD_NAME.search(name))


def looks_random(value: str) -> bool:
    """Whether a machine, rather than a person, seems to have made this value up."""
    return bool(_TOKEN.fullmatch(value))


def is_credential(name: str, value: str) -> bool:
    """Whether a field or header with this name and value could let someone act as the person who sent it."""
    if names_password(name):
        return bool(value)
    if _CREDENTIAL_NAME.search(name):
        return len(value) >= _SHORTEST_CREDENTIAL
    return bool(_JWT.fullmatch(value)) or (name.lower() == "key" and looks_random(value))


def stand_in() -> str:
    """A replacement that still looks like a token, so that its way through a recording can be followed."""
    return f"redacted0{secrets.token_hex(8)}"


class Redactor:
    """Replaces each secret, in every common encoding, with one stand-in of its own."""

    def __init__(self, values: Iterable[str]) -> None:
        self._stand_ins: dict[str, str] = {}
        for value in filter(None, values):
            replacement = self._stand_ins.get(value) or stand_in()
            for spelling in (
                value,
                quote(value, safe=""),
                quote_plus(value),
                html.escape(value),
                json.dumps(value)[1:-1],
            ):
                self._stand_ins.setdefault(spelling, replacement)
        self._longest_first = sorted(self._stand_ins, key=len, reverse=True)

    def __call__(self, text: str) -> str:
        for spelling in self._longest_first:
            text = text.replace(spelling, self._stand_ins[spelling])
        return text
