"""Take known secrets out of text, however a site has spelled them."""

import base64
import html
import json
import re
import secrets
import unicodedata
from collections.abc import Iterable, Mapping
from functools import lru_cache
from html.entities import codepoint2name
from typing import Any, Self
from urllib.parse import quote, quote_plus

import re2

MASK = "••••••"
STAND_IN_PREFIX = "redacted0"
_BASE64_URL_SAFE = {"+": "-", "/": "_"}
_SHORT_ESCAPES = {" ": {"+", "&nbsp;"}, "'": {"''", "\\'", "&apos;"}, '"': {'\\"'}, "\\": {"\\\\"}, "/": {"\\/"}}
_MOST_SYMBOLS = 64
# RE2, since these patterns would backtrack without end on a page of backslashes.
_OPTIONS = re2.Options()
_OPTIONS.encoding, _OPTIONS.case_sensitive, _OPTIONS.longest_match = re2.Options.Encoding.LATIN1, False, True
_OPTIONS.max_mem, _OPTIONS.log_errors = 64 << 20, False
_ORDINARY = re.compile(r"[A-Za-z]{1,11}|\d{1,9}|.{1,5}", re.DOTALL)


def stand_in() -> str:
    """A replacement that still looks like a token, so that its way through a recording can be followed."""
    return STAND_IN_PREFIX + secrets.token_hex(8)


def is_distinctive(secret: str) -> bool:
    """Whether it can be replaced anywhere. A password such as `admin` is also a path, and part of other words."""
    return not _ORDINARY.fullmatch(secret)


def _encodings(character: str) -> set[bytes]:
    """Its bytes in a page, which may also be in capitals, decomposed, or in an old charset."""
    forms = {character, character.swapcase(), unicodedata.normalize("NFD", character)}
    return {*(form.encode(errors="surrogatepass") for form in forms), character.encode("cp1252", "ignore")} - {b""}


def _escapes(character: str) -> set[str]:
    """How a URL, JSON, a script, HTML or YAML may write it."""
    code = ord(character)
    units = character.encode("utf-16-be", "surrogatepass").hex(" ", 2).split()
    found = {f"&#{code};", f"&#{code:03};", f"&#x{code:x};", "".join(f"\\u{unit}" for unit in units), f"\\x{code:02x}"}
    found |= {"".join(f"%{byte:02x}" for byte in each) for each in _encodings(character)}
    if code in codepoint2name:
        found.add(f"&{codepoint2name[code]};")
    return found | _SHORT_ESCAPES.get(character, set())


@lru_cache(maxsize=1024)
def _character(character: str, depth: int) -> bytes:
    """A pattern for it under up to `depth` encodings, one inside the other."""
    if character.isascii() and character.isalnum():
        return character.encode()
    choices = ["".join(f"\\x{byte:02x}" for byte in each).encode() for each in _encodings(character)]
    if depth:
        choices += [b"".join(_character(part, depth - 1) for part in each) for each in _escapes(character)]
    return b"(?:%s)" % b"|".join(choices)


@lru_cache(maxsize=1024)
def _pattern(spelling: str, is_base64: bool) -> Any:
    # Only a secret of a person's making has few enough symbols to follow each through two encodings.
    depth = 2 if sum(not (each.isascii() and each.isalnum()) for each in spelling) <= _MOST_SYMBOLS else 1
    parts = []
    for piece in re.findall(r" +|.", spelling, re.DOTALL):
        url_safe = _BASE64_URL_SAFE.get(piece) if is_base64 else None
        part = _character(piece[0], depth)
        if piece[0] == " ":  # a page shows several spaces as one
            part = b"(?:%s|\\s)+" % part
        parts.append(b"(?:%s|%s)" % (part, url_safe.encode()) if url_safe else part)
    return re2.compile(b"".join(parts), _OPTIONS)


@lru_cache(maxsize=1024)
def _spellings(secret: str) -> tuple[tuple[bytes, str, bool], ...]:
    """The secret in clear and in base64, each as its anchor, its text and whether it is base64."""
    raw = secret.encode(errors="surrogatepass")
    found = [(secret.strip(), False)]
    for offset in range(3):  # inside longer base64 text, it may start at any of three places
        encoded = base64.b64encode(bytes(offset) + raw).decode()
        start, end = (0, 2, 3)[offset], (offset + len(raw)) * 4 // 3  # the part that its neighbours do not affect
        found.append((encoded[start:end], True))
    return tuple((_anchor(text), text, is_base64) for text, is_base64 in found)


def _anchor(text: str) -> bytes:
    """Its longest run of letters and digits, which no encoding changes, for a quick first search."""
    runs: list[str] = re.findall(r"[A-Za-z0-9]*", text)
    return max(runs, key=len).lower().encode()


@lru_cache(maxsize=1024)
def _as_a_word(secret: str) -> str:
    """A pattern for the secret, but not as part of an address or a longer word, nor as the name of a field."""
    spellings = {secret, quote(secret, safe=""), quote_plus(secret), html.escape(secret), json.dumps(secret)[1:-1]}
    word = "|".join(map(re.escape, sorted(spellings, key=len, reverse=True)))
    return rf'(?<![\w/.@-])(?<!type=")(?<!name=")(?:{word})(?![\w/@=-]|\.\w|":)'


class Redactor:
    """Replaces each secret with its stand-in."""

    def __init__(self, stand_ins: Mapping[str, str]) -> None:
        longest_first = sorted((secret for secret in stand_ins if secret.strip()), key=len, reverse=True)
        self._distinctive = [(secret, stand_ins[secret]) for secret in longest_first if is_distinctive(secret.strip())]
        self._ordinary = [(secret, stand_ins[secret]) for secret in longest_first if not is_distinctive(secret.strip())]

    @classmethod
    def masking(cls, values: Iterable[str]) -> Self:
        return cls(dict.fromkeys(values, MASK))

    def in_markup(self, data: bytes) -> bytes:
        """Replace only the distinctive secrets, so that what is left still parses and links as it did."""
        lowered = data.lower() if self._distinctive else b""
        for secret, replacement in self._distinctive:
            for anchor, spelling, is_base64 in _spellings(secret):
                if anchor in lowered:
                    data = _pattern(spelling, is_base64).sub(replacement.encode(), data)
        return data

    def finds(self, data: bytes) -> bool:
        return self.in_markup(data) != data

    def may_find(self, json_text: str) -> bool:
        """A quick look at a whole document, before its strings are gone through one by one."""
        return self.finds(json_text.encode(errors="replace")) or any(
            json.dumps(secret, ensure_ascii=False)[1:-1] in json_text for secret, _ in self._ordinary
        )

    def __call__(self, text: str) -> str:
        text = self.in_markup(text.encode(errors="surrogatepass")).decode(errors="surrogatepass")
        for secret, replacement in self._ordinary:
            text = re.sub(_as_a_word(secret), replacement, text)
        return text

    def in_bytes(self, data: bytes) -> bytes:
        data = self.in_markup(data)
        for secret, replacement in self._ordinary:
            data = re.sub(_as_a_word(secret).encode(), replacement.encode(), data)
        return data

    def in_json(self, data: Any) -> Any:
        if isinstance(data, dict):
            return {self.in_markup(key.encode()).decode(): self.in_json(value) for key, value in data.items()}
        if isinstance(data, list):
            return [self.in_json(item) for item in data]
        return self(data) if isinstance(data, str) else data
