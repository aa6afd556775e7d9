"""A list as its records alone, read page by page. No page is kept once its records have been taken."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from capabilities.basics import Json
from capabilities.codecs.json import to_json
from capabilities.errors import Problem
from capabilities.replay.outputs import RecordReader
from capabilities.replay.page_walk import PageWalk
from capabilities.replay.paging import Paginator, rows_of
from capabilities.replay.rows import Rows, text_and_link
from capabilities.web.messages import Response

SKIP_ITEMS = "skipItems"
"""In `nextInputs`: how many of the first page's records an earlier call has had."""
MOST_ITEMS = 250_000
LARGEST_LIST = 32 << 20
"""As JSON. A list that is longer than either goes on in `nextInputs`."""
_MOST_EMPTY_PAGES = 50


@dataclass(frozen=True)
class ListExtent:
    """How much of a list a caller wants. Without `max_items`, the tool's own input says how many pages."""

    max_items: int | None = None
    skip_items: int = 0
    most_pages: int | None = None
    ends_at: float | None = None
    """When to stop and give what there is, in seconds since the epoch."""


@dataclass(frozen=True)
class _RecordRows(Rows):
    """Gives a walk what tells the rows apart, which their outputs alone may not, and keeps the last page's records."""

    own: Rows = field(default_factory=Rows)
    reader: RecordReader | None = None
    last: list[Any] = field(default_factory=list)

    def read(self, response: Response) -> list[Any]:
        if self.reader is None:
            self.last[:] = self.own.read(response)
            return list(self.last)
        self.reader.turn_to(response)
        read = [(row, record) for row in self.reader.rows() if (record := self.reader.record(row)) is not None]
        self.last[:] = [record for _, record in read]
        return [text_and_link(row.nodes[0], response) if row.nodes else _keyed(row.key, row.data) for row, _ in read]


def _keyed(key: str | None, data: Any) -> Any:
    return data if key is None else [key, data]


@dataclass
class RecordGatherer:
    paginator: Paginator
    reader: RecordReader | None
    """Without it, the records are the tool's own rows."""
    extent: ListExtent
    now: Callable[[], float]
    report: Callable[[Json], None]
    """Is told how far the list has come, after each further page."""
    _items: list[Any] = field(default_factory=list)
    _size: int = 0

    async def gather(self, first: Response) -> Json:
        place = _RecordRows(own=rows_of(self.paginator.harness.answer), reader=self.reader)
        walk = await self.paginator.begin(first, place)
        pages, empty_pages, unskipped = 1, 0, self.extent.skip_items
        here: Json = {}  # the inputs that lead to the walk's last page
        stop: Json = {}
        while True:
            new, unskipped = walk.new[-1][unskipped:], max(0, unskipped - len(walk.new[-1]))
            if (taken := self._take([place.last[index] for index in new])) < len(new):
                return self._result(walk, self._going_on(here, new[taken]), is_cut=True)
            following = self.paginator.next_inputs(walk)
            empty_pages = 0 if walk.new[-1] else empty_pages + 1
            will_fail = bool(self.reader and self.reader.misordered)
            if will_fail or self._has_enough(pages) or empty_pages > _MOST_EMPTY_PAGES:
                break
            walk.release_pages()
            try:
                if not await walk.advance():
                    break
            except Problem as problem:
                if self.extent.max_items is None:
                    raise
                stop = {"stoppedBy": problem.to_json()}  # the pages so far may have taken an hour
                break
            pages, here = pages + 1, following
            self.report({"items": len(self._items) + len(walk.new[-1]), "pages": pages, "total": walk.total})
        following = self.paginator.next_inputs(walk)
        return self._result(walk, following and self._going_on(following, 0), is_cut=bool(stop)) | stop

    def _going_on(self, page: Json, index: int) -> Json:
        """The inputs for a call that begins at this record of this page. They replace the caller's own."""
        paging = self.paginator.harness.answer.paging
        if self.extent.max_items and not (paging and paging.start):
            return {SKIP_ITEMS: self.extent.skip_items + len(self._items)}
        return page | ({SKIP_ITEMS: index} if index or self.extent.skip_items else {})

    def _take(self, records: list[Any]) -> int:
        records = records[: (self.extent.max_items or MOST_ITEMS) - len(self._items)]
        self._items += records
        self._size += len(to_json(records)) if self.extent.max_items else 0
        return len(records)

    def _has_enough(self, pages: int) -> bool:
        extent = self.extent
        if extent.max_items is None:
            return pages >= self.paginator.pages_asked
        is_late = extent.ends_at is not None and self.now() >= extent.ends_at
        is_full = len(self._items) >= extent.max_items or self._size >= LARGEST_LIST
        return is_late or is_full or pages == extent.most_pages

    def _result(self, walk: PageWalk, following: Json, *, is_cut: bool) -> Json:
        # An element among the rows that has none of the fields may be a record in another form.
        is_all_read = self.reader is None or not self.reader.passed_over or walk.total == walk.seen.count
        is_complete = walk.is_complete and is_all_read and not (is_cut or self.paginator.leaves_rows_out)
        result: Json = {"items": self._items, "complete": is_complete and not walk.surplus}
        if walk.surplus:
            result["warning"] = f"The site counts {walk.surplus} fewer. Some rows may be advertisements, or new since."
        if walk.total is not None:
            result["total"] = walk.total
        return result | ({"nextInputs": following} if following else {})
