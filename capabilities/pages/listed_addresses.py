"""The addresses in one response: a page's links, or a sitemap's entries, as XML or as lines, packed or not."""

import io
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from urllib.parse import unquote_plus, urlsplit
from xml.etree import ElementTree

from capabilities.basics import Json
from capabilities.errors import Problem
from capabilities.pages.addresses import may_write
from capabilities.pages.formats import links_of
from capabilities.pages.limits import LARGEST_SITEMAP, MOST_SITEMAP_REQUESTS
from capabilities.replay.session_secrets import SessionSecrets
from capabilities.web.compression import inflate
from capabilities.web.messages import Response
from capabilities.web.text import fold
from capabilities.web.urls import is_web_url, resolve, site_of

_LONGEST_ADDRESS = 2048  # the sitemap protocol's limit
_FEW_ADDRESSES = 500
_GZIP = b"\x1f\x8b"


@dataclass(frozen=True)
class AddressFilter:
    sites: frozenset[str]
    search: str
    is_signed_in: bool = False

    def admits(self, url: str, label: str = "") -> bool:
        if len(url) > _LONGEST_ADDRESS or site_of(url) not in self.sites:
            return False
        parts = urlsplit(url)
        said = fold(unquote_plus(f"{parts.path}?{parts.query}") + f" {label}")
        return all(word in said for word in fold(self.search).split()) and not may_write(
            url, is_signed_in=self.is_signed_in
        )


def is_quick_to_read(response: Response) -> bool:
    """Whether it has few addresses to judge. Packing, UTF-16 and XML's entities hide how many there are."""
    body = response.body
    is_disguised = body.startswith(_GZIP) or b"<!ENTITY" in body or b"\0" in body
    return not is_disguised and body.count(b"http") + body.count(b"href") + body.count(b"<loc") < _FEW_ADDRESSES


def read_links(response: Response, wanted: AddressFilter, most: int, secrets: SessionSecrets) -> Json:
    """Return `{pages}`: the first `most` that are wanted, of the page itself and those that it links to."""
    links = {secrets.shown(response.url): ""} | links_of(response, secrets)
    return {"pages": list(islice((url for url, label in links.items() if wanted.admits(url, label)), most))}


def read_sitemap(response: Response, wanted: AddressFilter, most: int) -> Json:
    """Return `{pages, sitemaps}`, with the first `most` pages that are wanted."""
    body = inflate(response.body, LARGEST_SITEMAP + 1) if response.body.startswith(_GZIP) else response.body
    if body is None or len(body) > LARGEST_SITEMAP:
        raise Problem("too_large", f"It is damaged, or holds more than {LARGEST_SITEMAP >> 20} MiB.")
    pages: dict[str, None] = {}
    sitemaps: list[str] = []
    for kind, reference in _entries(body.removeprefix(b"\xef\xbb\xbf").lstrip()):
        url = resolve(response.url, reference)
        if url and kind == "sitemap" and len(sitemaps) <= MOST_SITEMAP_REQUESTS:
            sitemaps.append(url)
        elif url and kind == "url" and wanted.admits(url):
            pages[url] = None
            if len(pages) >= most:
                break
    return {"pages": list(pages), "sitemaps": sitemaps}


def _entries(body: bytes) -> Iterator[tuple[str, str]]:
    if body.startswith(b"http"):
        yield from (("url", line) for line in body.decode(errors="replace").split() if is_web_url(line))
        return
    try:
        elements = ElementTree.iterparse(io.BytesIO(body), ("start", "end"))
        if _name(next(elements)[1]) not in ("urlset", "sitemapindex"):
            raise ValueError
        for event, element in elements:
            if event == "end" and _name(element) in ("url", "sitemap"):
                # Only a child: an image's address is a `loc` too.
                yield from ((_name(element), each.text) for each in element if _name(each) == "loc" and each.text)
                element.clear()
    except (ElementTree.ParseError, ValueError, LookupError):
        raise Problem("unexpected_response", "It is no well-formed sitemap.") from None


def _name(element: ElementTree.Element) -> str:
    return element.tag.rpartition("}")[2]
