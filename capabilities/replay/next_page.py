"""Find a list's next page in a response, and make the operation that asks for it."""

import re
from collections.abc import Iterator
from urllib.parse import parse_qsl, unquote_plus, urlsplit

from capabilities import lexicon
from capabilities.codecs.tree import as_text
from capabilities.harness.model import Operation, Pages
from capabilities.harness.queries import regex
from capabilities.harness.values import slots_in
from capabilities.replay.reader import Reader
from capabilities.replay.values import Scope
from capabilities.web.messages import Response
from capabilities.web.urls import identity, resolve

NEXT_IN_HEADER = r'<([^>]+)>[^,]*rel="?next'
_PAGE_IN_PATH = re.compile(rf"(/({lexicon.alternatives('identifiers.page_in_path')})[/-]?\d+)?(\.html?)?/?$")
_PATH_ENDING = re.compile(r"(/index)?(\.\w{3,4})?/?$")


def first_position(pages: Pages) -> int:
    """The number or offset of the list's first page."""
    return int(pages.by != "offset") if pages.first is None else pages.first


def next_on(page: Response, pages: Pages, row_count: int) -> str:
    """What the page has at the place of `next`. A link must keep the path, since "next" may be the next article."""
    found = list(filter(None, map(as_text, Reader(page).read(pages.next)))) if pages.next else []
    if pages.numbered:
        return min(_numbered_next(page, pages, found, row_count), key=lambda url: _distance(url, page.url), default="")
    if page.is_page and pages.next and pages.next.attribute == "href":
        found = [url for url in found if has_the_path_of(page, url) and identity(url) != identity(page.url)]
    return next(iter(found), "")


def has_the_path_of(page: Response, url: str) -> bool:
    return _PAGE_IN_PATH.sub("", urlsplit(url).path) == _PAGE_IN_PATH.sub("", urlsplit(page.url).path)


def _numbered_next(page: Response, pages: Pages, links: list[str], row_count: int) -> Iterator[str]:
    """The links whose number follows the page's own, whatever their labels say."""
    own_path, own = _split_number(page.url, pages.numbered or "")
    current = first_position(pages) if own is None else own
    # An offset goes up by the page's size, which the caller may have set.
    following = {current + pages.step, current + row_count} - {current} if pages.step > 1 else {current + 1}
    for url in filter(None, (resolve(page.url, link) for link in links)):
        path, number = _split_number(url, pages.numbered or "")
        # A first page's address may leave out the defaults that stand before the number, as in /list/1/2.
        is_same_list = path == own_path or (own is None and re.fullmatch(rf"{re.escape(own_path)}(/\d+)+", path))
        if number in following and is_same_list:
            yield url


def _split_number(url: str, pattern: str) -> tuple[str, int | None]:
    """An address's path without the page's number, and that number."""
    parts = urlsplit(url)
    match = regex(pattern).search(f"{parts.path}?{parts.query}")
    path = parts.path[: match.start()] + parts.path[match.end() :] if match else parts.path
    digits = match.group(1) if match else ""
    return _PATH_ENDING.sub("", path, count=1), int(digits) if re.fullmatch(r"\d{1,9}", digits or "") else None


def _distance(url: str, other: str) -> int:
    """In how many parameters two addresses differ. A link that also sorts or filters is not the pager's."""
    return len(set(identity(url)[2]) ^ set(identity(other)[2]))


def at_link(operation: Operation, url: str, page_url: str, scope: Scope) -> Operation:
    """The list's operation at a link to another page. An input that the site's link forgets is put back."""
    own, linked = ({name for name, _ in parse_qsl(urlsplit(e).query, keep_blank_values=True)} for e in (page_url, url))
    forgotten = {
        name: value
        for name, value in operation.query.items()
        # One that a redirect has taken out of the page's own address is there in another form.
        if slots_in(value) and name in own - linked and not _holds(url, as_text(scope.data(value)))
    }
    kept = {key: getattr(operation, key) for key in ("headers", "cookies", "embedded", "charset")}
    return Operation(id=operation.id, effect="read", method="GET", url=url, query=forgotten).model_copy(update=kept)


def _holds(url: str, text: str) -> bool:
    parts = urlsplit(url)
    return not text or text in [*map(unquote_plus, parts.path.split("/")), *(v for _, v in parse_qsl(parts.query))]
