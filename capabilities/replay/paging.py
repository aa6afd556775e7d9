"""The result of a list: the pages that the caller asked for, and what is known of the rest."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

from capabilities.codecs.tree import as_text
from capabilities.errors import Problem
from capabilities.harness.model import Harness, Paging, Result
from capabilities.replay.next_page import first_position
from capabilities.replay.page_walk import PageWalk, TurnPage
from capabilities.replay.results import result_of
from capabilities.replay.rows import Rows
from capabilities.replay.values import Scope
from capabilities.web.messages import Response


def rows_of(result: Result) -> Rows:
    paths = (part.json_path for part in (result.paging, result.end) if part)
    return Rows(next(filter(None, paths), None), result.items, hidden=result.hidden)


def first_page_inputs(harness: Harness) -> dict[str, int]:
    """With `skip`, the input for the start has no default, so that a run can tell whether its caller gave one."""
    paging = harness.result.paging if harness.result else None
    if paging and paging.skip and paging.start and paging.by in ("number", "offset"):
        return {paging.start.slot: first_position(paging)}
    return {}


def with_completeness(result: dict[str, Any], is_complete: bool, total: int | None = None) -> dict[str, Any]:
    """Add what the server knows. A field of the site's own by one of these names is not lost."""
    if result.get("complete", is_complete) is not is_complete:
        result = result | {"siteComplete": result["complete"]}
    return result | {"complete": is_complete} | ({} if total is None or "total" in result else {"total": total})


@dataclass
class Paginator:
    harness: Harness
    scope: Scope
    given: Collection[str]
    """The inputs that the run was given."""
    turn: TurnPage

    async def gather(self, first: Response) -> dict[str, Any]:
        """The result, with `nextInputs` while the list goes on."""
        walk = await self.begin(first, rows_of(self.harness.answer))
        while len(walk.pages) < self.pages_asked and await walk.advance():
            pass
        result = dict(self._joined(walk))
        if len(walk.pages) > 1:
            result["pagesRead"] = len(walk.pages)
        if following := self.next_inputs(walk):
            result["nextInputs"] = following
        if self.harness.answer.end:
            result = with_completeness(result, walk.is_complete and not self.leaves_rows_out, walk.total)
        return result

    async def begin(self, first: Response, place: Rows) -> PageWalk:
        """A walk that stands at the first page that the caller has asked for."""
        spec, paging = self.harness.answer, self.harness.answer.paging
        numbers = frozenset(as_text(value) for name, value in self.scope.inputs.items() if name not in self._own_inputs)
        walk = PageWalk(place, paging, spec.end, self.turn, self._number(paging and paging.size, 0), numbers)
        if paging is None:
            return walk.begin(first)
        await self._go_to_the_start(walk, paging, first, self._skipped)
        return walk

    @property
    def pages_asked(self) -> int:
        paging = self.harness.answer.paging
        return self._number(paging.count, 1) if paging else 1

    @property
    def leaves_rows_out(self) -> bool:
        """Whether the list begins later than at its first row, though the caller has not said so."""
        paging = self.harness.answer.paging
        return paging is not None and (bool(self._skipped) or self._begins_later_unasked(paging))

    def next_inputs(self, walk: PageWalk) -> dict[str, object]:
        paging = self.harness.answer.paging
        if not (paging and walk.goes_on):
            return {}
        return {(paging.start or paging.count).slot: walk.following if paging.by == "cursor" else walk.next_position}

    @property
    def _own_inputs(self) -> set[str]:
        paging = self.harness.answer.paging
        return {part.slot for part in (paging.start, paging.count) if part} if paging else set()

    @property
    def _skipped(self) -> int:
        paging = self.harness.answer.paging
        return 0 if paging is None or self._own_inputs & set(self.given) else paging.skip

    async def _go_to_the_start(self, walk: PageWalk, paging: Paging, first: Response, skipped: int) -> None:
        start = self._number(paging.start, first_position(paging))
        walk.begin(first, start)
        if paging.by == "link":
            skipped += self._number(paging.start, 1) - 1
        elif paging.by == "cursor":
            walk.rows_before = None if self.scope.text(paging.start) else 0
        elif before := max(0, start - first_position(paging)):
            size = 1 if paging.by == "offset" else walk.asked_size or (walk.end and walk.end.size)
            walk.rows_before = before * size if size else None
        for passed in range(1, skipped + 1):
            if not await walk.advance():
                ends = "ends at" if walk.is_complete or walk.stop else "shows no way past"
                raise Problem("not_found", f"The list {ends} page {passed}.")
            walk.release_pages()
        if skipped:
            walk.drop_earlier_pages()

    def _begins_later_unasked(self, paging: Paging) -> bool:
        default = self.harness.defaults.get(paging.start.slot) if paging.start else None
        is_counted = paging.by in ("number", "offset")
        return is_counted and default == self._number(paging.start, -1) != first_position(paging)

    def _number(self, value: Any, otherwise: int) -> int:
        text = self.scope.text(value)
        return int(text) if text.isdecimal() else otherwise

    def _joined(self, walk: PageWalk) -> dict[str, Any]:
        spec, pages = self.harness.answer, walk.pages
        if not (pages[0].is_page and walk.rows) or spec.file:
            return result_of(spec, pages[0] if pages[0].is_page else walk.joined())
        each = [result_of(spec.model_copy(update={"items": None}), page) for page in pages]
        links = {(link["text"], link["href"]): link for result in each for link in result["links"]}
        text = "\n".join(result["text"] for result in each)
        return each[0] | {"text": text, "links": list(links.values()), "items": walk.rows}
