"""A batch's rows. Each follows its run, in the transaction that stores that run."""

from collections.abc import AsyncIterator, Sequence
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

from sqlalchemy import Connection, and_, bindparam, func, or_, select, update

from capabilities.basics import Json
from capabilities.errors import Problem
from capabilities.harness.selection import select as select_parts
from capabilities.runs.ledger import Change
from capabilities.runs.run import Run
from capabilities.runs.states import IN_PROGRESS
from capabilities.store.database import Database
from capabilities.store.tables import batch_rows

ShownStatus = Literal["pending", "succeeded", "failed", "outcome_unknown", "skipped"]
RowStatus = ShownStatus | Literal["working", "previewed", "partial"]
"""A `partial` row has failed after something of it had landed."""
OPEN: tuple[RowStatus, ...] = ("pending", "working")
_SHOWN_AS: dict[str, ShownStatus] = {"working": "pending", "previewed": "pending", "partial": "failed"}
_COUNTED_AS = {"outcome_unknown": "outcomeUnknown"}
_READ_AT_ONCE = 200
SENT_BEFORE = "A row with this key has succeeded before."
OTHER_VALUES = Problem("already_done", "A row with this key has succeeded with other values. These were not sent.")
_IS_THE_ROW = and_(batch_rows.c.batch_id == bindparam("batch"), batch_rows.c.place == bindparam("row"))
_FOLLOW_RUN = update(batch_rows).where(
    _IS_THE_ROW, or_(batch_rows.c.status == "pending", batch_rows.c.run_id == bindparam("run"))
)


class NewRow(NamedTuple):
    input: Json
    line: int | None = None
    cells: list[str] | None = None


@dataclass(frozen=True)
class BatchRow:
    batch_id: str
    place: int
    line: int | None
    cells: list[str] | None
    input: Json
    status: RowStatus
    run_id: str | None
    result: Json | None
    error: Json | None

    def describe(self, selection: list[str]) -> Json:
        is_selected = selection and self.result and self.status in ("succeeded", "skipped")
        return {
            "index": self.place,
            **({"line": self.line} if self.line else {}),
            "input": self.input,
            "status": shown_as(self.status),
            "runId": self.run_id,
            "result": select_parts(self.result or {}, selection)[0] if is_selected else self.result,
            "error": self.error,
        }


def shown_as(stored: str) -> str:
    return _SHOWN_AS.get(stored, stored)


def stored_as(*statuses: ShownStatus | None) -> list[str]:
    return [*filter(None, statuses), *(stored for stored, shown in _SHOWN_AS.items() if shown in statuses)]


def _status_after(run: Run) -> RowStatus:
    if run.status == "input_required":
        return "working"
    if run.status == "succeeded" or run.status == "outcome_unknown":
        return run.status
    if run.journal.has_begun:
        return "partial"
    if run.status == "failed":
        return "skipped" if run.error and run.error["code"] == "already_done" else "failed"
    return "previewed" if run.result and "writes" in run.result else "pending"


def follow_run(run: Run) -> Change | None:
    parent = None if run.status in IN_PROGRESS else run.parent
    if parent is None or parent.row is None:
        return None
    values = {"batch": parent.id, "row": parent.row, "run": run.id, "run_id": run.id}
    outcome: Json = {"status": _status_after(run), "result": run.result, "error": run.error}
    if outcome["status"] == "partial" and not run.error:
        outcome["error"] = {"code": "interrupted", "message": "It was cancelled after something of it had landed."}
    return lambda connection: connection.execute(_FOLLOW_RUN, values | outcome)


def set_row(row: BatchRow, **values: Any) -> Change:
    change = update(batch_rows).filter_by(batch_id=row.batch_id, place=row.place).values(values)
    return lambda connection: connection.execute(change)


def end_declined_row(row: BatchRow, run_id: str, problem: Problem | None, *only: RowStatus) -> Change:
    """End a row whose run a job has declined: as failed, or without a problem as skipped. It is otherwise pending."""
    outcome: Json = {"status": "failed" if problem else "skipped", "error": problem and problem.to_json()}
    change = update(batch_rows).filter_by(batch_id=row.batch_id, place=row.place, run_id=run_id).values(outcome)
    return lambda connection: connection.execute(change.where(batch_rows.c.status.in_(only)))


def reopen_failed(batch_id: str, *, partial_too: bool) -> Change:
    """Make failed rows pending again, and those that only another batch's doubt had held back."""
    is_held_back = (batch_rows.c.status == "outcome_unknown") & (
        batch_rows.c.error["code"].as_string() == "write_blocked"
    )
    has_failed = batch_rows.c.status.in_(("failed", "partial") if partial_too else ("failed",))
    reopened = update(batch_rows).filter_by(batch_id=batch_id).where(has_failed | is_held_back)
    return lambda db: db.execute(reopened.values(status="pending", run_id=None, result=None, error=None))


@dataclass(frozen=True)
class BatchRows:
    database: Database

    async def page(self, batch_id: str, statuses: Sequence[str], after: int, limit: int) -> list[BatchRow]:
        query = select(batch_rows).filter_by(batch_id=batch_id).where(batch_rows.c.place > after)
        if statuses:
            query = query.where(batch_rows.c.status.in_(statuses))
        query = query.order_by(batch_rows.c.place).limit(limit)
        return await self.database.read(lambda db: [BatchRow(**row) for row in db.execute(query).mappings()])

    async def each(self, batch_id: str, statuses: Sequence[str] = (), after: int = -1) -> AsyncIterator[BatchRow]:
        """In order, with only a page of them in memory."""
        while rows := await self.page(batch_id, statuses, after, _READ_AT_ONCE):
            after = rows[-1].place
            for row in rows:
                yield row

    async def count_in_conflict(self, batch_id: str) -> int:
        """The rows that were skipped for their key, though they differ from the row that was sent."""
        query = select(func.count()).select_from(batch_rows).filter_by(batch_id=batch_id, status="skipped")
        query = query.where(batch_rows.c.error["message"].as_string() == OTHER_VALUES.message)
        return await self.database.read(lambda connection: connection.scalar(query)) or 0

    async def counts(self, batch_id: str) -> Json:
        query = select(batch_rows.c.status, func.count()).filter_by(batch_id=batch_id).group_by(batch_rows.c.status)

        def count(connection: Connection) -> Json:
            counts = dict.fromkeys(("total", "succeeded", "failed", "outcomeUnknown", "skipped", "pending"), 0)
            for status, number in connection.execute(query):
                shown = shown_as(status)
                counts[_COUNTED_AS.get(shown, shown)] += number
                counts["total"] += number
                if status == "previewed":  # they are among the pending
                    counts["previewed"] = number
            return counts

        return await self.database.read(count)
