"""Fetch the further pages of a list, and join them."""

import copy
import re
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import urlsplit

from capabilities import lexicon
from capabilities.codecs.tree import as_text
from capabilities.errors import Problem
from capabilities.harness.model import Paging, Reading, Result
from capabilities.harness.queries import json_query
from capabilities.replay.reader import Reader
from capabilities.replay.results import read_items, result_of
from capabilities.replay.values import Scope
from capabilities.web.embedded import as_response
from capabilities.web.messages import Response
from capabilities.web.urls import identity

MOST_PAGES = 50
NEXT_IN_HEADER = r'<([^>]+)>[^,]*rel="?next'
_PAGE_IN_PATH = re.compile(rf"(/({lexicon.alternatives('identifiers.page_in_path')})[/-]?\d+)?(\.html?)?/?$")
FetchPage = Callable[[Mapping[str, object], str | None], Awaitable[Response]]
"""Fetches and checks the answer once more: with other inputs, or at another address."""


def next_on(page: Response, place: Reading) -> str:
    """Find the next page's link or cursor. A link must keep the path, since "next" may be the next article."""
    found = list(filter(None, map(as_text, Reader(page).read(place))))
    if page.is_page and place.attribute == "href":
        own = _PAGE_IN_PATH.sub("", urlsplit(page.url).path)
        found = [url for url in found if _PAGE_IN_PATH.sub("", urlsplit(url).path) == own]
        found = [url for url in found if identity(url) != identity(page.url)]
    return next(iter(found), "")


@dataclass
class Paginator:
    result: Result
    paging: Paging
    scope: Scope
    fetch_page: FetchPage
    _items_read: dict[Response, list[Any]] = field(default_factory=dict)

    async def gather(self, first: Response) -> dict[str, Any]:
        """The result, with `nextInputs` while the list goes on."""
        paging, page = self.paging, first
        position = self._number(paging.start) if paging.by in ("number", "offset") else 1
        while paging.by == "link" and position < self._number(paging.start):
            following = await self._after(page, position) if self._goes_on(page) else None
            if following is None:
                raise Problem("not_found", f"The list ends at page {position}.")
            position, page = position + 1, following
        pages, goes_on = [page], self._goes_on(page)
        while goes_on and len(pages) < self._number(paging.count):
            if following := await self._after(pages[-1], position):
                position = self._position_after(pages[-1], position)
                pages.append(following)
            goes_on = following is not None and self._goes_on(following)
        result = dict(self._joined(pages))
        if len(pages) > 1:
            result["pagesRead"] = len(pages)
        if goes_on:
            result["nextInputs"] = self._inputs_after(pages[-1], position)
        return result

    def _number(self, value: Any) -> int:
        text = self.scope.text(value)
        return int(text) if text.isdecimal() else 1

    def _rows(self, page: Response) -> list[Any]:
        if page.is_page:
            if page not in self._items_read:
                self._items_read[page] = read_items(self.result.items, page) if self.result.items else []
            return self._items_read[page]
        found = Reader(page).items(self.paging.json_path or "$")
        return found[0] if found and isinstance(found[0], list) else []

    def _next(self, page: Response) -> str:
        return next_on(page, self.paging.next) if self.paging.next else ""

    def _goes_on(self, page: Response) -> bool:
        if self.paging.next and not self._next(page):
            return False
        return len(self._rows(page)) >= max(1, self._number(self.paging.size))

    def _position_after(self, page: Response, position: int) -> int:
        return position + (len(self._rows(page)) if self.paging.by == "offset" else 1)

    def _inputs_after(self, page: Response, position: int) -> dict[str, object]:
        following = self._next(page) if self.paging.by == "cursor" else self._position_after(page, position)
        return {(self.paging.start or self.paging.count).slot: following}

    async def _after(self, page: Response, position: int) -> Response | None:
        """Fetch the next page, if any. Past the end a site may send nothing, an error, or the last page again."""
        try:
            if self.paging.by == "link":
                following = await self.fetch_page({}, self._next(page))
            else:
                following = await self.fetch_page(self._inputs_after(page, position), None)
        except Problem as problem:
            if problem.code != "not_found":
                raise
            return None
        return following if self._rows(following) not in ([], self._rows(page)) else None

    def _joined(self, pages: list[Response]) -> dict[str, Any]:
        if len(pages) == 1 and (self.result.file or not self._items_read.get(pages[0])):
            return result_of(self.result, pages[0])
        rows = [row for page in pages for row in self._rows(page)]
        if pages[0].is_page:
            each = [result_of(self.result.model_copy(update={"items": None}), page) for page in pages]
            links = {(link["text"], link["href"]): link for result in each for link in result["links"]}
            text = "\n".join(result["text"] for result in each)
            return each[0] | {"text": text, "links": list(links.values()), "items": rows}
        envelope = copy.deepcopy(pages[-1].data)  # the last page's, so that the site's own cursor is current
        inner: Any = json_query(self.paging.json_path or "$").find(envelope).values()[0]
        inner[:] = rows
        return result_of(self.result, as_response(pages[-1], envelope))
