"""URL-encoded forms and query strings."""

import re
from collections.abc import Mapping
from typing import Any
from urllib.parse import quote, unquote_plus, urlencode

from capabilities.codecs.base import TextCodec, ZoneCodec
from capabilities.codecs.body import RawBody
from capabilities.codecs.tree import from_pairs, to_pairs

_TWO_FIELDS_OR_MORE = re.compile(r"[\w.\[\]%$:-]+=[^&\s]*(&[\w.\[\]%$:-]+=[^&\s]*)+")


class FormCodec(TextCodec, ZoneCodec):
    name = zone = "form"
    media_types = ("application/x-www-form-urlencoded",)
    is_for_responses = False
    is_flat = True

    def decode(self, text: str) -> Any:
        return read_query(text)

    def encode(self, data: Any) -> str:
        return urlencode(list(to_pairs(data)))

    def escape(self, text: str) -> str:
        return quote(text, safe="")

    def is_value(self, text: str) -> bool:
        return bool(_TWO_FIELDS_OR_MORE.fullmatch(text))

    def read(self, body: RawBody) -> Any:
        return read_query(body.content.decode(errors="replace"), body.charset)

    def write_request(self, data: Any, charset: str | None) -> tuple[str, bytes]:
        return self.media_types[0], write_query(data, charset).replace("%20", "+").encode()


def read_query(text: str, charset: str | None = None) -> dict[str, object]:
    """Read names and values. A name with no `=` has the value None."""
    parts = (part.partition("=") for part in text.split("&") if part)
    return from_pairs(
        (unescape(name, charset), unescape(value, charset) if equals else None) for name, equals, value in parts
    )


def write_query(fields: Mapping[str, object], charset: str | None) -> str:
    def escaped(text: str, safe: str = "") -> str:
        # As in a browser, a character that the charset lacks is sent as its HTML reference.
        return quote(text, safe, charset or "utf-8", "xmlcharrefreplace")

    return "&".join(
        escaped(name, "[]") + ("" if fields[name] is None else "=" + escaped(value)) for name, value in to_pairs(fields)
    )


def unescape(text: str, charset: str | None) -> str:
    """Undo URL encoding. Escapes that are not UTF-8 are in the page's own charset."""
    try:
        return unquote_plus(text, errors="strict")
    except UnicodeDecodeError:
        return unquote_plus(text, charset or "utf-8")
