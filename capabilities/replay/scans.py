"""Look through a list that an operation gives: by its pages, or by the site's search."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass

from capabilities.codecs.tree import as_text
from capabilities.errors import Problem
from capabilities.harness.model import Binding, ListSearch, Operation, Pages, Scan
from capabilities.harness.request_fields import with_field
from capabilities.replay.bindings import Coverage, has_match
from capabilities.replay.page_walk import MOST_PAGES, PAST_THE_END, PageWalk
from capabilities.replay.reader import Reader
from capabilities.replay.rows import Rows
from capabilities.replay.values import Scope
from capabilities.web.messages import Response

FetchPage = Callable[[Operation, Pages | None, Response, str | int | None], Awaitable[Response]]
"""Sends an operation for the page with this link, cursor or number, or with no paging as it is."""


@dataclass(frozen=True)
class ScannedList:
    response: Response
    """All the rows that were read, as if they had come at once."""
    coverage: Coverage


def searching(operation: Operation, search: ListSearch) -> Operation:
    if search.url:
        operation = operation.model_copy(update={"url": search.url, "path": (), "query": {}})
    return with_field(operation, search.field, search.value)


@dataclass(frozen=True)
class Scanner:
    scan: Scan
    picks: Sequence[Binding]
    """What the inputs choose from this list."""
    scope: Scope
    fetch_page: FetchPage

    async def read(self, operation: Operation, first: Response) -> ScannedList:
        walk = self._walk(operation, first)
        if self.scan.search and not (walk.is_complete or self._may_stop(first)):
            hits = await self._search(searching(operation, self.scan.search), first)
            # A search may not cover what the pick goes by, so only a hit settles anything.
            if hits and self._has_picks(hits.response, is_exact=False):
                return hits
        return await self._finish(walk)

    async def _search(self, operation: Operation, listed: Response) -> ScannedList | None:
        try:
            hits = await self._finish(self._walk(operation, await self.fetch_page(operation, None, listed, None)))
        except Problem as problem:
            if problem.code not in {"not_found", *PAST_THE_END}:
                raise
            return None
        return ScannedList(hits.response, Coverage(hits.coverage.row_count, is_whole=False, is_cut=True))

    def _walk(self, operation: Operation, first: Response) -> PageWalk:
        async def turn(target: str | int) -> Response:
            return await self.fetch_page(operation, self.scan.paging, walk.pages[-1], target)

        numbers = frozenset(map(as_text, self.scope.inputs.values()))
        walk = PageWalk(Rows.of_each(self.scan.each), self.scan.paging, self.scan.end, turn, numbers=numbers)
        return walk.begin(first)

    async def _finish(self, walk: PageWalk) -> ScannedList:
        while len(walk.pages) < MOST_PAGES and not self._may_stop(walk.pages[-1]) and await walk.advance():
            pass
        return ScannedList(walk.joined(), Coverage(len(walk.rows), walk.is_complete, walk.is_cut))

    def _may_stop(self, page: Response) -> bool:
        return self.scan.until == "match" and self._has_picks(page, is_exact=True)

    def _has_picks(self, page: Response, *, is_exact: bool) -> bool:
        reader = Reader(page)
        return bool(self.picks) and all(has_match(pick, reader, self.scope, is_exact=is_exact) for pick in self.picks)
