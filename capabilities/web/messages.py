"""HTTP requests and responses, the same whether recorded or live."""

import time
from collections.abc import Awaitable, Callable, Iterator
from dataclasses import dataclass
from email.utils import mktime_tz, parsedate_tz
from functools import cached_property
from typing import Any

from selectolax.lexbor import LexborNode

from capabilities.codecs import registry
from capabilities.codecs.base import Codec
from capabilities.codecs.body import RawBody, decode_text, parse_content_type, python_charset
from capabilities.codecs.html import HtmlCodec
from capabilities.codecs.tree import JsonPath, as_text, leaves
from capabilities.web.page import Page
from capabilities.web.rendering import Rendering

Headers = tuple[tuple[str, str], ...]
REDIRECTS = frozenset({301, 302, 303, 307, 308})
RESENDING_REDIRECTS = frozenset({307, 308})
"""These ask for the same method and body at the new address."""
_CHARSET_TAGS = "meta[charset], meta[http-equiv=content-type i]"


class _HttpMessage:
    headers: Headers

    def header_values(self, name: str) -> list[str]:
        name = name.lower()
        return [value for key, value in self.headers if key.lower() == name]

    def header(self, name: str) -> str:
        return next(iter(self.header_values(name)), "")

    @property
    def media_type(self) -> str:
        return parse_content_type(self.header("content-type"))[0]


@dataclass(frozen=True)
class Request(_HttpMessage):
    method: str
    url: str
    headers: Headers = ()
    body: bytes = b""
    is_write: bool = False
    """It goes on a connection of its own, and nothing sends it again."""
    rendering: Rendering | None = None


@dataclass(frozen=True)
class Response(_HttpMessage):
    """Its body is a page, a tree of data, plain text or binary. It is decoded once, when first asked for."""

    url: str
    status: int
    headers: Headers = ()
    body: bytes = b""
    is_recoded: bool = False
    """A recorder has turned the body into UTF-8, whatever the site declared."""

    def __reduce__(self) -> tuple[Any, ...]:
        # The cached documents cannot cross to another process.
        return Response, (self.url, self.status, self.headers, self.body, self.is_recoded)

    def as_served(self) -> "Response":
        """A recorded response in the charset that its headers declare, to be handed on as bytes."""
        if not self.is_recoded:
            return self
        body = self.text.encode(python_charset(self.charset) or "utf-8", "xmlcharrefreplace")
        return Response(self.url, self.status, self.headers, body)

    @property
    def is_success(self) -> bool:
        return 200 <= self.status < 300

    @property
    def retry_after(self) -> float | None:
        """The seconds that the site asks to be left alone for."""
        given = self.header("retry-after").strip()
        if given.isdecimal():
            return float(given)
        date = parsedate_tz(given)
        return max(0, mktime_tz(date) - time.time()) if date else None

    @property
    def _body_charset(self) -> str | None:
        return "utf-8" if self.is_recoded else python_charset(parse_content_type(self.header("content-type"))[1])

    def _raw_body(self) -> RawBody:
        return RawBody(self.body, self.header("content-type"), self._body_charset)

    @cached_property
    def _decoded(self) -> tuple[Codec, Any]:
        return registry.read_response(self._raw_body())

    @property
    def codec(self) -> Codec:
        return self._decoded[0]

    @cached_property
    def charset(self) -> str:
        """What the site declared, which is also what a browser sends this page's forms in."""
        declared = parse_content_type(self.header("content-type"))[1]
        meta = None if declared or not self.is_page else self.page.document.css_first(_CHARSET_TAGS)
        if meta:
            given = meta.attributes
            declared = parse_content_type(given.get("content") or f"text/html; charset={given.get('charset')}")[1]
        return declared or "utf-8"

    @property
    def text(self) -> str:
        """The body as text. It is not kept: decoding is quick, and a long recording would be held twice."""
        return decode_text(self.body, self._body_charset)

    @property
    def format(self) -> str:
        """The codec's name, for a harness's `format` check."""
        return self.codec.name

    @cached_property
    def page(self) -> Page:
        """The body as a page. Any other body is parsed as HTML, as a browser would show it."""
        codec = self.codec if self.is_page else HtmlCodec()
        return Page(self.url, codec.read(self._raw_body()))

    @property
    def is_page(self) -> bool:
        return self.codec.model == "page"

    @property
    def has_data(self) -> bool:
        return self.codec.model == "data"

    @property
    def is_structured(self) -> bool:
        return self.is_page or self.has_data

    @property
    def is_plain_text(self) -> bool:
        return self.codec.model == "text"

    @property
    def is_binary(self) -> bool:
        return self.codec.model == "binary"

    @property
    def is_malformed(self) -> bool:
        """Whether its content type promises data that its body does not hold."""
        promised = registry.for_media_type(self.media_type)
        return bool(promised and promised.is_for_responses and promised.model == "data") and not self.has_data

    @property
    def data(self) -> Any:
        """The body as a tree of values, or None if it has none."""
        return self._decoded[1]

    @property
    def visible_text(self) -> str:
        """What the body says to a reader."""
        if self.is_page:
            return self.page.text
        return as_text(self.data) if self.has_data else self.text

    def leaves(self) -> Iterator[tuple[JsonPath, object]]:
        """Each value in the body's data, with its path."""
        return leaves(self.data) if self.has_data else iter(())

    def css(self, selector: str) -> list[LexborNode]:
        """The elements that match, if the body is a page."""
        return self.page.document.css(selector) if self.is_page else []


Transport = Callable[[Request], Awaitable[Response]]
"""Sends one request and follows no redirect. It raises Problem when no response comes."""
