"""A result that is records and nothing else, and the check that the site still has their fields."""

from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass

from capabilities.basics import Json
from capabilities.codecs.tree import as_text
from capabilities.errors import Problem
from capabilities.harness.model import Harness, Result
from capabilities.replay.clock import Clock
from capabilities.replay.output_places import Row
from capabilities.replay.outputs import RecordReader
from capabilities.replay.page_walk import MOST_PAGES
from capabilities.replay.paging import Paginator, first_page_inputs, rows_of
from capabilities.replay.record_lists import ListExtent, RecordGatherer
from capabilities.web.messages import Response
from capabilities.web.shown_dates import ORDER_IN_WORDS, orders_fitting
from capabilities.web.text import excerpt, same
from capabilities.web.urls import site_of

_CHANGED = "Try later; if the site has changed, teach the task again."


def lists_records(harness: Harness) -> bool:
    """Whether the tool is known to give a list, before it has run."""
    spec = harness.answer
    if harness.writes or spec.file:
        return False
    if spec.outputs:
        return spec.outputs.each is not None
    return bool(spec.paging or spec.end or (spec.items and not spec.items.pairs))


@dataclass(frozen=True)
class RecordResult:
    paginator: Paginator
    responses: Mapping[str, Response]
    extent: ListExtent | None
    clock: Clock
    report: Callable[[Json], None]
    lost_in: Callable[[Mapping[str, object]], Awaitable[set[str] | None]]
    """Runs the tool, and gives the fields that none of its records has. None if it has no records."""

    @property
    def _spec(self) -> Result:
        return self.paginator.harness.answer

    @property
    def _answer(self) -> Response:
        return self.responses[self._spec.source]

    async def read(self, *, is_empty: bool, jumped_to: str) -> Json:
        """`jumped_to` is the heading of the page that a search went straight to."""
        spec = self._spec
        if is_empty and lists_records(self.paginator.harness):
            return {"items": [], "complete": bool(spec.end and (spec.end.size or spec.end.total))}
        if is_empty:
            raise Problem("not_found", f"{site_of(self._answer.url)} lists no record for these inputs. Check them.")
        if jumped_to:
            return self._only_hit(jumped_to)
        reader = RecordReader(spec.outputs, spec, self.responses, self.paginator.scope) if spec.outputs else None
        if reader and reader.outputs.each is None:
            result = await self._one_record(reader)
        else:
            gatherer = RecordGatherer(self.paginator, reader, self.extent or ListExtent(), self.clock.now, self.report)
            result = await gatherer.gather(self._answer)
        if reader:
            self._require_date_orders(reader)
            self._require_rows(reader)
            await self._require_fields(reader)
        return result | ({"unread": reader.unread} if reader and reader.unread else {})

    def _only_hit(self, heading: str) -> Json:
        url = self._answer.url
        if self._spec.outputs:
            cause = f"The search went straight to the page {excerpt(heading)}, so there is no list."
            raise Problem("no_list", f"{cause} Search for less, or read {url}.")
        return {"items": [{"title": heading, "href": url}], "complete": False}

    async def _one_record(self, reader: RecordReader) -> Json:
        """If the inputs pick it from a list, that is read until the record is there."""
        picks = [each for each in reader.picked_from_the_answer() if each.where]
        if picks and self._spec.paging:
            walk = await self.paginator.begin(self._answer, rows_of(self._spec))
            for _ in range(MOST_PAGES):
                reader.turn_to(walk.pages[-1])
                if reader.items_for(picks[0], Row()) or not await walk.advance():
                    break
                walk.release_pages()
        reader.require_one_record()
        return {"record": reader.records(reader.rows())[0]}

    def _require_date_orders(self, reader: RecordReader) -> None:
        """Nulls would hide that the tool is wrong, and an answer with no day past the 12th would still be swapped."""
        for name, text in reader.misordered.items():
            declared, shown = reader.outputs.fields[name].date_order, orders_fitting(text)[0]
            cause = (
                f"The tool reads {name} as {ORDER_IN_WORDS[declared or '']}, and {site_of(self._answer.url)} shows "
                f"{excerpt(text)}, which is {ORDER_IN_WORDS[shown]}. Dates from earlier runs may be wrong too."
            )
            advice = f"Teach it again, or set the field's `dateOrder` to {shown} and correct its `example`."
            raise Problem("unexpected_response", f"{cause} {advice} If the site mixes both, take the field as text.")

    def _require_rows(self, reader: RecordReader) -> None:
        """One row with none of the fields may say that nothing was found. Several are records in another form."""
        if reader.row_count > reader.passed_over:
            return
        end = self._spec.end  # it is proved only if the tool's own rows are those of the outputs
        own_rows = rows_of(self._spec).read(self._answer) if end and (end.size or end.total or end.signs) else []
        if max(reader.passed_over, len(own_rows)) > 1:
            cause = f"The rows that {site_of(self._answer.url)} lists have none of the outputs."
            raise Problem("unexpected_response", f"{cause} {_CHANGED}", {"lost": list(reader.outputs.fields)})

    async def _require_fields(self, reader: RecordReader) -> None:
        """One answer cannot tell a field that these records lack from one that has moved. The example's can."""
        harness, fields, site = self.paginator.harness, reader.outputs.fields, site_of(self._answer.url)
        # What a tool without inputs lists changes from day to day.
        doubted = [name for name in reader.lost if harness.examples or not fields[name].optional]
        if not doubted:
            return
        also_lost = set(doubted) if self._is_the_example() else await self.lost_in(harness.examples)
        if also_lost is None:
            also_lost = {name for name in doubted if reader.row_count > 1 and not fields[name].optional}
        # A table without the column has not left it blank: it calls it something else.
        also_lost |= {name for name in doubted if reader.lacks_column(fields[name])}
        if lost := [name for name in doubted if name in also_lost]:
            said = [
                f" Where {name} was, it has {excerpt(reader.unread[name][0])}."
                for name in lost
                if name in reader.unread
            ]
            cause = f"No record from {site} has {', '.join(lost)} any more.{''.join(said)}"
            raise Problem("unexpected_response", f"{cause} {_CHANGED}", {"lost": lost})
        if reader.outputs.each is None and not reader.filled:
            raise Problem("not_found", f"What {site} gives for these inputs has none of the outputs. Check them.")

    def _is_the_example(self) -> bool:
        harness, inputs = self.paginator.harness, self.paginator.scope.inputs
        example = {**harness.defaults, **first_page_inputs(harness), **harness.examples}
        return inputs.keys() == example.keys() and all(same(as_text(inputs[n]), as_text(example[n])) for n in inputs)
