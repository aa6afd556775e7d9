"""Ask a site how one of its lists goes on, and how it ends.

A candidate is kept only if it gives rows that follow the first page's. Whatever the trials do not show is left out of
the `ListEnd`, so that a run claims no more than was seen.
"""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from capabilities.codecs.tree import as_text
from capabilities.compiler.matching.data_records import IDENTIFYING_KEYS
from capabilities.compiler.matching.derived_values import OFFSETS, PAGES, SIZES
from capabilities.compiler.matching.selectors import Selectors
from capabilities.compiler.outputs.next_links import NEXT_KEY, UNSEEN_NEXT_LINK, Proposal, beside_the_rows, linked_pages
from capabilities.compiler.outputs.page_fields import constants_of, counting_fields, cursor_pages, name_at
from capabilities.errors import Problem
from capabilities.harness.model import EndSign, Harness, ListEnd, Operation, Pages, Reading, Result
from capabilities.harness.phases import sources_of
from capabilities.harness.queries import to_json_path
from capabilities.harness.values import bindings_in, slots_in
from capabilities.learning.proof.totals import CountedList, find_total
from capabilities.learning.proof.trials import TrialRunner
from capabilities.learning.proof.wider_inputs import wider_inputs
from capabilities.replay.execution import Execution
from capabilities.replay.next_page import first_position, next_on
from capabilities.replay.page_walk import PageWalk, is_round, total_on
from capabilities.replay.rows import Rows, id_key_in, keys_of, new_among
from capabilities.replay.trials import NOT_ASKED
from capabilities.web.fields import Where
from capabilities.web.messages import Response
from capabilities.web.names import plain_name, related

Inputs = Mapping[str, object]
# Each of these is a request.
_MOST_CANDIDATES, _MOST_WALKED = 6, 8
_FAR_PAST_THE_END = 99_999


@dataclass(frozen=True)
class FirstPage:
    inputs: Inputs
    response: Response
    rows: list[Any]
    execution: Execution | None = None

    @property
    def is_unfiltered(self) -> bool:
        return any(each in ("", None) for each in self.inputs.values())


@dataclass(frozen=True)
class ListFindings:
    paging: Pages | None
    """What was seen to give further rows."""
    end: ListEnd
    longest: FirstPage
    walk: PageWalk | None
    is_refuted: bool
    """The proposed paging gave the first page's rows again, or others that are no second page."""

    @property
    def summary(self) -> str:
        count = len(self.longest.rows)
        if self.paging and self.walk:
            found = f"By {self.paging.by}: {len(self.walk.pages)} pages gave {len(self.walk.rows)} different rows."
        else:
            found = f"No second page was found, and the longest list had {count} rows."
        ends = ["the site's total is reached"] if self.end.total else []
        ends += [_ENDS[sign] for sign in self.end.signs if sign in _ENDS]
        ends += [f"a page has fewer than {self.end.size} rows"] if self.end.size else []
        return f"{found} " + (f"A list is complete when {', or '.join(ends)}." if ends else "None is called complete.")


_ENDS = {
    "no_next": "nothing leads on",
    "empty": "the next page is empty",
    "repeat": "the next page repeats rows",
    "whole": "its length is no round number, since it is part of one record",
}


def up_to(harness: Harness, operation: Operation) -> Harness:
    """The reads as far as this one, with the checks that hold whatever the inputs are."""
    needed = sources_of(harness, operation)
    before = harness.operations[: [each.id for each in harness.operations].index(operation.id)]
    sides = {part.source for part in harness.answer.also.values()} - needed
    operations = (*(op for op in before if op.id not in sides), operation.model_copy(update={"scan": None}))
    ids = {each.id for each in operations}
    outcome = tuple(c for c in harness.outcome if c.source in ids and not (slots_in(c) or c.unlike or c.control))
    guards = tuple(guard for guard in harness.guards if guard.before in ids)
    result = Result(source=operation.id)
    if harness.answer.source == operation.id:
        result = harness.answer.model_copy(update={"also": {}, "paging": None, "end": None})
    elif harness.sign_in:
        harness = harness.model_copy(update={"sign_in": harness.sign_in.model_copy(update={"shows": None})})
    return harness.model_copy(update={"operations": operations, "outcome": outcome, "guards": guards, "result": result})


@dataclass
class ListProbe:
    harness: Harness
    """From `up_to`: its last operation gives the list."""
    place: Rows
    trials: TrialRunner
    is_surely_read: bool
    """Otherwise only the example and the proposed paging are sent."""
    names: Sequence[str] = ()
    """Parameters from the site's scripts."""
    samples: list[FirstPage] = field(default_factory=list)
    _tried: list[tuple[Pages, int]] = field(default_factory=list)
    _refuted: list[Pages] = field(default_factory=list)

    @property
    def operation(self) -> Operation:
        return self.harness.operations[-1]

    def add_answer(self, inputs: Inputs, response: Response) -> None:
        """An answer that another experiment has had."""
        self.samples.append(FirstPage(inputs, response, self.place.read(response)))

    async def first_page(self, inputs: Inputs) -> FirstPage | None:
        try:
            return await self._ask(inputs)
        except Problem:
            return None

    async def learn(
        self, example: FirstPage, proposed: Pages | None, *, is_fixed: bool = False, others: Sequence[Inputs] = ()
    ) -> ListFindings | None:
        """With `is_fixed`, no other paging is looked for. None means that the site could not be asked."""
        longest = example
        try:
            walk = await self._follow(example, proposed, is_fixed)
            for wider in (
                wider_inputs(self.harness, example.inputs, example.rows, others) if self.is_surely_read else ()
            ):
                if walk:
                    break
                if (sample := await self._ask(wider)) and len(sample.rows) >= len(longest.rows):
                    longest, walk = sample, await self._follow(sample, proposed, is_fixed)
            if not (walk or is_fixed) and self.is_surely_read and not self._has_all_by_its_total(longest):
                walk = await self._guess(longest)
            signs = await self._signs(walk, longest) if walk else ()
        except Problem:
            return None
        paging = self._with_flag(walk) if walk else None
        if walk and paging != walk.paging:
            signs = ("no_next", *signs)
        total = self._total(walk, longest)
        if not (walk or total or proposed) and self.is_surely_read and self._is_part_of_a_record(example):
            signs = ("whole",)
        end = ListEnd(total=total, size=self._full_size(walk), signs=signs)
        return ListFindings(paging, end, longest, walk, proposed in self._refuted)

    async def _ask(self, inputs: Inputs) -> FirstPage | None:
        """An input that is None is left out."""
        trial = await self.trials.run(self.harness, {name: each for name, each in inputs.items() if each is not None})
        if trial.problem and trial.code in NOT_ASKED:
            raise trial.problem
        if trial.problem or trial.answer is None:
            return None
        rows = [] if trial.result.get("items") == [] and self.place.items else self.place.read(trial.answer)
        self.samples.append(FirstPage(inputs, trial.answer, rows, trial.execution))
        return self.samples[-1]

    def _is_part_of_a_record(self, example: FirstPage) -> bool:
        """As a folder's files are: the address names one thing, and nothing in it counts the list or leads on."""
        data, path, operation = example.response.data, self.place.json_path or "$", self.operation
        if not isinstance(data, dict) or IDENTIFYING_KEYS.isdisjoint(data) or path.count(".") != 1:
            return False
        is_addressed = bool(slots_in(operation.path) or bindings_in(operation.path)) and not slots_in(operation.query)
        has_a_limit = any(name_at(where) in SIZES for where in constants_of(operation))
        may_count = any(
            type(each) is int and each >= len(example.rows) for key, each in data.items() if key not in IDENTIFYING_KEYS
        )
        says_more = any(
            NEXT_KEY.fullmatch(plain_name(key)) or (isinstance(each, bool) and related(key, path))
            for key, each in data.items()
        )
        return is_addressed and not (has_a_limit or may_count or says_more)

    async def _follow(self, first: FirstPage, proposed: Pages | None, is_fixed: bool) -> PageWalk | None:
        """Try the proposed paging, and then what the answer itself offers."""
        if not first.rows:
            return None
        offered = [Proposal(proposed, True)] if proposed else []
        if self.is_surely_read and not is_fixed:
            linked = linked_pages(first.response, first.rows)
            # A link that was only expected gives way to one that is there.
            offered = [*linked[:1], *offered, *linked[1:]] if _is_only_expected(proposed) else [*offered, *linked]
            offered += cursor_pages(self.operation, first.response, first.rows, self.place.json_path or "$", self.names)
        apt = (each for each in offered if not each.pages.next or next_on(first.response, each.pages, len(first.rows)))
        for proposal in [each for each in apt if (each.pages, len(first.rows)) not in self._tried][:_MOST_CANDIDATES]:
            self._tried.append((proposal.pages, len(first.rows)))
            is_doubtful = not proposal.is_declared and proposal.pages.by == "link"
            if is_doubtful and self._shorter_lists_with_next(proposal.pages, len(first.rows), least=0):
                continue
            if walk := await self._walk(first, proposal.pages):
                return walk
        return None

    async def _walk(self, first: FirstPage, pages: Pages) -> PageWalk | None:
        """Read on for a few pages. None if the second does not follow the first."""
        walk = PageWalk(self.place, pages, None, lambda target: self._turn(first, pages, walk.pages[-1], target))
        walk.begin(first.response)
        try:
            while len(walk.pages) < _MOST_WALKED and await walk.advance():
                if len(walk.pages) == 2 and not _follows_on(walk):
                    self._refuted.append(pages)
                    return None
        except Problem as problem:
            if problem.code in NOT_ASKED:
                raise
            walk.stop = "error"
        if len(walk.pages) == 1 and (walk.stop == "repeat" or (walk.stop == "error" and pages.by == "link")):
            self._refuted.append(pages)
        return walk if len(walk.pages) > 1 else None

    async def _turn(self, first: FirstPage, pages: Pages, before: Response, target: str | int) -> Response:
        assert first.execution is not None
        return await first.execution.fetch_page(self.operation, pages, before, target)

    async def rows_at(self, first: FirstPage, pages: Pages, position: int) -> list[Any] | None:
        """The rows at a number or an offset. None stands for an error."""
        try:
            return self.place.read(await self._turn(first, pages, first.response, position))
        except Problem as problem:
            if problem.code in NOT_ASKED:
                raise
            return [] if problem.code == "not_found" else None

    async def _guess(self, first: FirstPage) -> PageWalk | None:
        """Try the fields that might count pages or rows, where the answer offers no way on."""
        if len(first.rows) < 2:
            return None
        may_guess = first.response.has_data or is_round(len(first.rows))
        for where in counting_fields(self.operation, first.response, self.names, may_guess=may_guess)[
            :_MOST_CANDIDATES
        ]:
            if (pages := await self._counting(first, where)) and (walk := await self._walk(first, pages)):
                if await self._changes_by_itself(first, pages):
                    return None
                # A field by an unknown name may be a filter, whose values give other rows too.
                is_even = walk.lengths[0] == walk.lengths[1] or is_round(walk.lengths[0])
                is_known = pages.by == "offset" or name_at(where) in PAGES | OFFSETS
                if is_known or is_even or self._total(walk, first) or self._with_flag(walk) != pages:
                    return walk
        return None

    async def _changes_by_itself(self, first: FirstPage, pages: Pages) -> bool:
        """Rows that hold the time are new in every answer, whatever is sent as the page."""
        again = await self.rows_at(first, pages, first_position(pages)) or []
        return len(new_among(again, first.rows)) * 2 > len(first.rows)

    async def _counting(self, first: FirstPage, where: Where) -> Pages | None:
        """Whether a field counts pages or rows, and from 0 or 1, shows in what 1 and 2 give."""
        pages, id_key = Pages(by="number", field=where), id_key_in(first.rows)
        own = keys_of(first.rows, id_key)
        at_two = await self.rows_at(first, pages, 2)
        if at_two is not None and keys_of(at_two, id_key) == own:
            return None
        at_one = keys_of(await self.rows_at(first, pages, 1) or [], id_key)
        start, second = (1, keys_of(at_two or [], id_key)) if at_one == own else (0, at_one)
        if not second:
            return None
        return Pages(by="offset" if second[: len(own) - 1] == own[1:] else "number", field=where, first=start)

    async def _signs(self, walk: PageWalk, first: FirstPage) -> tuple[EndSign, ...]:
        """How the list ended, or for a long one how the site answers for a page far past the end."""
        pages, size = walk.paging, walk.lengths[0]
        assert pages is not None
        signs: list[EndSign] = [walk.stop] if walk.stop else []
        is_always_there = walk.stop or self._shorter_lists_with_next(pages, size, least=1)
        if pages.next and not is_always_there and (walk.goes_on or not self._may_lead_on(walk)):
            signs.append("no_next")
        if pages.by in ("number", "offset") and not signs:
            rows = await self.rows_at(first, pages, first_position(pages) + _FAR_PAST_THE_END)
            signs.append("error" if rows is None else "repeat" if rows else "empty")
        return tuple(signs)

    def _may_lead_on(self, walk: PageWalk) -> bool:
        """Whether a full last page names a next one in some other way, so that `next` only fitted the first pages."""
        last = walk.pages[-1]
        is_full = walk.lengths[-1] >= walk.lengths[0]
        return is_full and any(each.is_declared for each in linked_pages(last, self.place.read(last)))

    def _shorter_lists_with_next(self, pages: Pages, size: int, *, least: int) -> bool:
        shorter = (each for each in self.samples if least <= len(each.rows) < size)
        return any(next_on(each.response, pages, len(each.rows)) for each in shorter)

    def _with_flag(self, walk: PageWalk) -> Pages | None:
        """The paging with a value that was seen to say whether there is more, such as `has_more`."""
        pages, last = walk.paging, walk.pages[-1]
        if pages is None or pages.next:
            return pages
        ends = [each.response for each in self.samples if 0 < len(each.rows) < walk.lengths[0]]
        middles, ends = (walk.pages[:-1], [*ends, last]) if walk.stop else (walk.pages, ends)
        for place in _flags(walk.pages[0]) if ends else ():
            flagged = pages.model_copy(update={"next": place})
            # Of two pages, "is the first" would pass for "has more", unless a short list is there to tell them apart.
            is_told_apart = len(middles) > 1 or len(ends) > 1
            says_more = [bool(next_on(each, flagged, 0)) for each in (*middles, *ends)]
            if is_told_apart and all(says_more[: len(middles)]) and not any(says_more[len(middles) :]):
                return flagged
        return pages

    def _full_size(self, walk: PageWalk | None) -> int | None:
        """A cap on a list is at least as high as the longest one. A search may have a lower cap than the whole list."""
        if walk:
            return walk.lengths[0] if len(set(walk.lengths[:-1])) == 1 else None
        return max((len(each.rows) for each in self.samples if not each.is_unfiltered), default=0) or None

    def _has_all_by_its_total(self, first: FirstPage) -> bool:
        total = self._total(None, first)
        return total is not None and total_on(first.response, total) == len(first.rows)

    def _total(self, walk: PageWalk | None, longest: FirstPage) -> Reading | None:
        size = self._full_size(walk) or 0
        by_rows = {as_text(each.rows): each for each in self.samples if not (walk and each is longest)}
        lists = [CountedList([e.response], len(e.rows), len(e.rows), len(e.rows) < size) for e in by_rows.values()]
        if walk:
            lists.append(CountedList(walk.pages, walk.lengths[0], len(walk.rows), not walk.goes_on))
        return find_total(lists, Selectors.avoiding(longest.inputs.values()))


def _is_only_expected(proposed: Pages | None) -> bool:
    return proposed is not None and proposed.next == UNSEEN_NEXT_LINK


def _follows_on(walk: PageWalk) -> bool:
    """Whether the second page is one: no longer than the first, and not the first in another order or with more."""
    first, second = walk.lengths[:2]
    # A link that filters or sorts gives the same rows, though perhaps with other links or more buttons.
    rows, next_rows = (walk.place.read(page) for page in walk.pages[:2])
    marks = Counter(mark for row in rows for mark in _marks_of(row) if walk.pages[0].is_page)
    known = {mark for mark, times in marks.items() if times == 1}
    repeated = max(second - len(walk.new[1]), sum(not known.isdisjoint(_marks_of(row)) for row in next_rows))
    return (
        repeated < second
        and repeated * 2 < max(first, 3)
        and (second <= first or (walk.paging is not None and walk.paging.by == "cursor"))
    )


def _marks_of(row: object) -> set[str]:
    """What a page's row says, and where it leads."""
    if not isinstance(row, dict):
        return set()
    return {as_text([value for key, value in row.items() if "href" not in key]), row.get("href", "")} - {""}


def _flags(page: Response) -> Iterator[Reading]:
    for path, value in beside_the_rows(page).items():
        if isinstance(value, bool):
            yield Reading(json_path=to_json_path(path), pattern=f"^{as_text(value)}$")
