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

MASK = "••••••"
STAND_IN_PREFIX = "redacted0"
_BASE64_TWINS = {"+": "-", "/": "_"}
_ORDINARY = re.compile(r"[A-Za-z]{1,11}|\d{1,9}|.{1,5}", re.DOTALL)


def stand_in() -> str:
    """A replacement that still looks like a token, so that its way through a recording can be followed."""
    return STAND_IN_PREFIX + secrets.token_hex(8)


def is_distinctive(secret: str) -> bool:
    """A password such as `admin` is also a path, a class name and part of other words."""
    return not _ORDINARY.fullmatch(secret)


def _escapes(character: str) -> set[bytes]:
    """Patterns for one character in a URL, JSON, a script, HTML or YAML, also when one is nested in another."""
    code, units = ord(character), character.encode("utf-16-be", "surrogatepass").hex(" ", 2).split()
    encodings = {
        character.encode(errors="surrogatepass"),
        unicodedata.normalize("NFD", character).encode(errors="ignore"),
    }
    encodings |= {character.encode("cp1252", "ignore")}
    names = "|".join(
        filter(None, [codepoint2name.get(code), {"'": "apos"}.get(character), f"#0*{code}", f"#x0*{code:x}"])
    )
    found = {f"&(?:amp;)?(?:{names});", "".join(rf"(?:\\|%5c){{1,4}}u{unit}" for unit in units), rf"\\x{code:02x}"}
    found |= {"(?:%5c){0,3}" + "".join(f"%(?:25){{0,2}}{byte:02x}" for byte in each) for each in encodings if each}
    found |= {" ": {r"\+", "%2b", r"\s", "&nbsp;"}, "'": {"''"}}.get(character, set())
    return {each.encode() for each in found} | {rb"\\{0,7}" + re.escape(each) for each in encodings if each}


@lru_cache(maxsize=1024)
def _pattern(spelling: str, is_base64: bool) -> re.Pattern[bytes]:
    parts = []
    for piece in re.findall(r"[A-Za-z0-9]+| +|.", spelling, re.DOTALL):
        if piece.isascii() and piece.isalnum():
            parts.append(piece.encode())
            continue
        twin = _BASE64_TWINS.get(piece, piece) if is_base64 else piece[0].swapcase()[0]
        longest_first = sorted(_escapes(piece[0]) | _escapes(twin), key=len, reverse=True)
        # A page shows several spaces as one.
        parts.append(b"(?:%s){1,%d}" % (b"|".join(longest_first), len(piece)))
    return re.compile(b"".join(parts), re.IGNORECASE)


@lru_cache(maxsize=1024)
def _spellings(secret: str) -> tuple[tuple[bytes, str, bool], ...]:
    """Each with its longest run of letters and digits, which no encoding changes, for a quick first look."""
    raw = secret.encode(errors="surrogatepass")
    found = [(secret.strip(), False)]
    for offset in range(3):  # inside longer base64 text, it may start at any of three places
        encoded = base64.b64encode(bytes(offset) + raw).decode()
        found.append((encoded[(0, 2, 3)[offset] : (offset + len(raw)) * 4 // 3], True))
    return tuple(
        (max(re.findall(r"[A-Za-z0-9]*", text), key=len).lower().encode(), text, is_base64) for text, is_base64 in found
    )


@lru_cache(maxsize=1024)
def _as_a_word(secret: str) -> str:
    """Not as part of an address or a longer word, nor as the name of a field."""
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
        """Only the distinctive secrets, so that what is left still parses and links as it did."""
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
