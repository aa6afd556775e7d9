"""Go through a list's pages, with no row twice, and know whether its end has been reached.

Only a `ListEnd` can make a list complete. Without one, a walk stops where the list seems to, and claims nothing.
"""

import math
import re
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from typing import Any

from capabilities.codecs.tree import as_text
from capabilities.errors import Problem
from capabilities.harness.model import EndSign, ListEnd, Pages, Reading
from capabilities.harness.queries import json_values
from capabilities.replay.next_page import first_position, next_on
from capabilities.replay.reader import Reader
from capabilities.replay.rows import Rows, SeenRows
from capabilities.web.messages import Response

MOST_PAGES = 50
TurnPage = Callable[[str | int], Awaitable[Response]]
"""Fetches and checks the page with this link, cursor, number or offset."""
PAST_THE_END = frozenset({"site_refused", "site_error", "error_page", "unexpected_response", "wrong_answer"})
"""How a request for a page that is not there may fail, apart from `not_found`."""


def total_on(page: Response, place: Reading) -> int | None:
    for value in Reader(page).read(place)[:1]:
        if re.fullmatch(r"\d{1,12}|\d{1,3}([.,'\s]\d{3}){1,3}", text := as_text(value).strip()):
            return int(re.sub(r"\D", "", text))
    return None


def is_round(count: int) -> bool:
    """Whether a list of this length looks cut: nobody sets a page's size to 23."""
    return count >= 10 and count % 5 == 0


@dataclass
class PageWalk:
    place: Rows
    paging: Pages | None
    end: ListEnd | None
    turn: TurnPage
    asked_size: int = 0
    """How many rows the request asks for, if it says."""
    numbers: frozenset[str] = frozenset()
    """The caller's inputs. One that equals a page's length may have cut it."""
    pages: list[Response] = field(default_factory=list)
    lengths: list[int] = field(default_factory=list)
    new: list[list[int]] = field(default_factory=list)
    """For each page, the indexes of the rows that no earlier page had."""
    rows: list[Any] = field(default_factory=list)
    position: int = 1
    """Of the last page: its number or offset, or with links and cursors its place among the pages."""
    rows_before: int | None = 0
    """How many rows come before the first page at most, if that is known."""
    stop: EndSign | None = None
    """What the site gave when it was asked for one more page."""
    seen: SeenRows = field(default_factory=SeenRows)
    _stated_total: int | None = None
    _has_turned: bool = False

    def begin(self, page: Response, position: int | None = None) -> "PageWalk":
        if self.paging and self.paging.by in ("number", "offset"):
            self.position = first_position(self.paging) if position is None else position
        self._stated_total = total_on(page, self.end.total) if self.end and self.end.total else None
        rows = self.place.read(page)
        self._add(page, rows, list(range(len(rows))))
        return self

    @property
    def total(self) -> int | None:
        """The site's own count. One that is less than what has been read is something else."""
        total = self._stated_total
        return total if total is not None and total >= self.seen.count else None

    @property
    def surplus(self) -> int:
        """How many more rows have been read than the site has counted."""
        return max(0, self.seen.count - self._stated_total) if self._stated_total is not None else 0

    @property
    def following(self) -> str | int:
        """The next page's link, cursor, number or offset."""
        assert self.paging is not None
        return self._next() if self.paging.by in ("link", "cursor") else self.next_position

    @property
    def next_position(self) -> int:
        return self.position + (self.lengths[-1] if self.paging and self.paging.by == "offset" else 1)

    @property
    def goes_on(self) -> bool:
        """Whether there seems to be a next page."""
        if self.paging is None or self.stop or (self.paging.next and not self._next()):
            return False
        if self._has_sign("no_next") and self.paging.next:
            return True
        if (left := self._rows_left()) is not None and self.lengths[-1] and not self.rows_before:
            return left > 0
        if self.end and self.end.signs:
            return bool(self.lengths[-1]) and not self._is_short()
        return self.lengths[-1] >= max(1, self.asked_size) and not self._is_short()

    @property
    def is_complete(self) -> bool:
        if self.end is None or self.goes_on:
            return False
        if (left := self._rows_left()) is not None and (left > 0 or not self.rows_before):
            return left <= 0
        if self.paging and self.paging.next and not self._next():
            return (self._has_sign("no_next") and not self._may_have_lost_its_next()) or self._is_short()
        if self.stop in ("empty", "repeat") and self._has_sign(self.stop):
            return True
        if self._has_sign("whole") and not is_round(self.lengths[-1]):
            return True
        return self._is_short() and not self._has_sign("no_next")

    @property
    def is_cut(self) -> bool:
        """Whether something shows that rows are missing, which is more than not knowing the end."""
        return not self.is_complete and (self.goes_on or is_round(self.lengths[-1]) or bool(self._rows_left()))

    async def advance(self) -> bool:
        """Read one more page, if there is one. Past the end a site may send nothing, an error, or rows again."""
        was_expected = self.goes_on
        if not (was_expected or self._is_worth_asking()):
            return False
        try:
            page = await self.turn(self.following)
        except Problem as problem:
            is_the_end = problem.code in PAST_THE_END and (self._has_sign("error") or not was_expected)
            # A site that sends its last page again may say so, and then fails the check on the page's number.
            if problem.code not in ("not_found", "wrong_answer") and not is_the_end:
                raise
            self.stop = "empty" if problem.code == "not_found" else "error"
            return False
        rows = self.place.read(page)
        new = self.seen.new_among(rows)
        # Where the site says when it has more, a page may be empty and not the last.
        if not new and (rows or not self._has_sign("no_next")):
            self.stop = "repeat" if rows else "empty"
            return False
        self.position, self._has_turned = self.next_position, True
        self._add(page, rows, new)
        return True

    def drop_earlier_pages(self) -> None:
        """Go on from the last page, as if the walk had begun there."""
        kept = len(self.new[-1])
        if self.rows_before is not None:
            self.rows_before += self.seen.count - kept
        self.release_pages()
        self.seen = SeenRows()
        self.seen.add(self.rows)

    def release_pages(self) -> None:
        """Keep only the last page, which is all that going on needs."""
        del self.pages[:-1], self.lengths[:-1], self.new[:-1]
        self.rows = self.rows[len(self.rows) - len(self.new[-1]) :]

    def joined(self) -> Response:
        return self.place.joined(self.pages, self.new)

    def _add(self, page: Response, rows: list[Any], new: list[int]) -> None:
        self.pages.append(page)
        self.lengths.append(len(rows))
        self.new.append(new)
        added = [rows[index] for index in new]
        self.rows += added
        self.seen.add(added)

    def _next(self) -> str:
        return next_on(self.pages[-1], self.paging, self.lengths[-1]) if self.paging else ""

    def _has_sign(self, sign: EndSign) -> bool:
        return self.end is not None and sign in self.end.signs

    def _rows_left(self) -> int | None:
        total = self.total
        return None if total is None or self.rows_before is None else total - self.rows_before - self.seen.count

    def _is_short(self) -> bool:
        """Whether the last page has fewer rows than the site is known to send at once, and than it was asked for."""
        length = self.lengths[-1]
        may_be_cut = length > 0 and (str(length) in self.numbers or length == self.asked_size)
        return self.end is not None and length < (self.end.size or 0) and not may_be_cut

    def _may_have_lost_its_next(self) -> bool:
        """Data that ends says so with a null. A full page without the very key may be from a site that renamed it."""
        assert self.paging and self.paging.next and self.end
        path, is_full = self.paging.next.json_path, self.lengths[-1] >= (self.end.size or self.asked_size or math.inf)
        is_missing = path is not None and "[?" not in path and not json_values(path, self.pages[-1].any_data)
        return is_full and is_missing and not self._has_turned

    def _is_worth_asking(self) -> bool:
        """A site that filters after it has paged has short pages in the middle."""
        if not (self.paging and self.end and self.end.signs) or self.stop or not self.lengths[-1]:
            return False
        return (not self.paging.next or bool(self._next())) and self._rows_left() != 0
