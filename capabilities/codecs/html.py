"""HTML pages."""

import re

from selectolax.lexbor import LexborHTMLParser

from capabilities.codecs.base import Codec
from capabilities.codecs.body import RawBody

_MARKUP = re.compile(
    rb"(\xef\xbb\xbf)?\s*(<!--.{0,500}?-->\s*)*<(!doctype html|html|head|body|title|form)\b", re.I | re.S
)
_SNIFFED_BYTES = 2000


class HtmlCodec(Codec):
    name = "html"
    media_types = ("text/html",)
    model = "page"

    def handles(self, media_type: str) -> bool:
        return "html" in media_type

    def is_response(self, body: RawBody) -> bool:
        if body.is_labelled_binary or body.media_type == "text/csv":
            # A login or error page may come under the type of the file that was asked for.
            return bool(_MARKUP.match(body.content[:_SNIFFED_BYTES]))
        return self.handles(body.media_type) if body.media_type else body.first_character == "<"

    def read(self, body: RawBody) -> LexborHTMLParser:
        # Given bytes, the parser finds the charset in the page's own meta tag.
        return LexborHTMLParser(body.text if body.charset else body.content, encoding=True)
