"""HTTP requests and responses, the same whether recorded or live."""

import re
import time
from collections.abc import Awaitable, Callable, Iterator
from dataclasses import dataclass
from email.utils import mktime_tz, parsedate_tz
from functools import cached_property
from typing import Any, Literal

from selectolax.lexbor import LexborHTMLParser, LexborNode

from capabilities.codecs.body import parse_content_type, python_charset
from capabilities.codecs.json import NOT_JSON, parse_json
from capabilities.codecs.registry import is_textual
from capabilities.codecs.tree import JsonPath, as_text, leaves
from capabilities.web.page import Page
from capabilities.web.rendering import Rendering

Headers = tuple[tuple[str, str], ...]
Format = Literal["html", "json", "text", "binary"]
REDIRECTS = frozenset({301, 302, 303, 307, 308})
_CHARSET_TAGS = "meta[charset], meta[http-equiv=content-type i]"
# What sites put around JSON: a guard against its being run as a script, or a JSONP callback.
_WRAPPED = re.compile(
    r"\s*(?:\)\]\}'?,?|while ?\((?:1|true)\);|for ?\(;;\);|\{\} ?&&|throw 1;[^\n\[{]*"
    r"|(?:/\*\*/ ?)?(?:typeof [\w$.]+ === 'function' && )?(?P<call>[\w$.]{1,100}\())\s*(?=[\[{])"
)
_MARKUP = re.compile(
    rb"(\xef\xbb\xbf)?\s*(<!--.{0,500}?-->\s*)*<(!doctype html|html|head|body|title|form)\b", re.I | re.S
)


class _Message:
    headers: Headers

    def header_values(self, name: str) -> list[str]:
        return [value for key, value in self.headers if key.lower() == name.lower()]

    def header(self, name: str) -> str:
        return next(iter(self.header_values(name)), "")

    @property
    def media_type(self) -> str:
        return parse_content_type(self.header("content-type"))[0]


@dataclass(frozen=True)
class Request(_Message):
    method: str
    url: str
    headers: Headers = ()
    body: bytes = b""
    is_write: bool = False
    """It goes on a connection of its own, and nothing sends it again."""
    rendering: Rendering | None = None


@dataclass(frozen=True)
class Response(_Message):
    url: str
    status: int
    headers: Headers = ()
    body: bytes = b""
    is_recoded: bool = False
    """A recorder has turned the body into UTF-8, whatever the site declared."""

    def __reduce__(self) -> tuple[Any, ...]:
        # The cached documents cannot cross to another process.
        return Response, (self.url, self.status, self.headers, self.body, self.is_recoded)

    @property
    def retry_after(self) -> float | None:
        """The seconds that the site asks to be left alone for."""
        given = self.header("retry-after").strip()
        if given.isdecimal():
            return float(given)
        date = parsedate_tz(given)
        return max(0, mktime_tz(date) - time.time()) if date else None

    @property
    def _codec(self) -> str | None:
        return "utf-8" if self.is_recoded else python_charset(parse_content_type(self.header("content-type"))[1])

    @cached_property
    def charset(self) -> str:
        """What the site declared, which is also what a browser sends this page's forms in."""
        declared = parse_content_type(self.header("content-type"))[1]
        meta = None if declared or self.format != "html" else self.page.document.css_first(_CHARSET_TAGS)
        if meta:
            given = meta.attributes
            declared = parse_content_type(given.get("content") or f"text/html; charset={given.get('charset')}")[1]
        return declared or "utf-8"

    @property
    def text(self) -> str:
        """Not kept: decoding is quick, and a long recording would be held twice."""
        return self.body.decode(self._codec or "utf-8", "replace").removeprefix("\ufeff")

    @cached_property
    def json(self) -> Any:
        wrapped = _WRAPPED.match(text := self.text)
        inner = text[wrapped.end() :] if wrapped else text
        return parse_json(inner.rstrip().removesuffix(";").removesuffix(")") if wrapped and wrapped["call"] else inner)

    @cached_property
    def format(self) -> Format:
        media_type = self.media_type
        is_binary = bool(media_type) and not is_textual(media_type)
        if (is_binary or media_type == "text/csv") and _MARKUP.match(self.body[:2000]):
            return "html"  # a login or error page, under the name of the file that was asked for
        if is_binary:
            return "binary"
        start = (text := self.text)[:200].lstrip()[:1]
        # Sites often label JSON as HTML or plain text.
        if (start in ("{", "[") or "json" in media_type or _WRAPPED.match(text)) and self.json is not NOT_JSON:
            return "json"
        return "html" if "html" in media_type or (not media_type and start == "<") else "text"

    @cached_property
    def page(self) -> Page:
        return Page(self.url, LexborHTMLParser(self.text if self._codec else self.body, encoding=True))

    @property
    def is_page(self) -> bool:
        return self.format == "html"

    @property
    def has_data(self) -> bool:
        return self.format == "json"

    @property
    def is_binary(self) -> bool:
        return self.format == "binary"

    @property
    def data(self) -> Any:
        """The body as a tree of values, or None if it has none."""
        return self.json if self.has_data else None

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
