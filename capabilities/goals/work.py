"""How the jobs, runs, batches and schedules of a goal stand. It is read from their own rows each time, never copied."""

from collections import Counter, defaultdict
from dataclasses import dataclass, replace
from typing import Any, Literal

from sqlalchemy import Connection, Select, func, select

from capabilities.agent import cautions
from capabilities.agent.job import JobProgress
from capabilities.automation.batches.rows import shown_as
from capabilities.automation.samples import counted
from capabilities.store.tables import batch_rows, batches, jobs, runs, schedules

Outlook = Literal["needs_attention", "under_way", "unchecked", "succeeded", "other"]
TABLE_OF = {"session": jobs, "job": jobs, "run": runs, "batch": batches, "schedule": schedules}
_OUTLOOKS: dict[str, Outlook] = {
    **dict.fromkeys(("failed", "failing", "partial", "input_required", "outcome_unknown"), "needs_attention"),
    **dict.fromkeys(("queued", "running", "accepted", "working", "active"), "under_way"),
    **dict.fromkeys(("complete", "succeeded"), "succeeded"),
}


@dataclass(frozen=True)
class LinkedWork:
    status: str
    title: str = ""
    capability_id: str | None = None
    detail: str = ""
    has_caveat: bool = False
    """It is a complete job that is not all checked, as `detail` says."""

    @property
    def outlook(self) -> Outlook:
        return "unchecked" if self.has_caveat else _OUTLOOKS.get(self.status, "other")


DELETED = LinkedWork("deleted")


def _jobs(connection: Connection, ids: Select[Any]) -> dict[str, LinkedWork]:
    query = select(*jobs.c["id", "status", "request", "progress"])
    found = {}
    for row in connection.execute(query.where(jobs.c.id.in_(ids))):
        work = LinkedWork(row.status, row.request["task"])
        if row.status == "complete":
            progress = JobProgress.from_record(row.progress)
            caution = cautions.caution(progress.attempts, is_already_so=progress.is_already_so)
            caveat = cautions.caveat(progress.attempts, is_already_so=progress.is_already_so)
            work = replace(work, detail=caution, has_caveat=bool(caveat))
        found[row.id] = work
    return found


def _runs(connection: Connection, ids: Select[Any]) -> dict[str, LinkedWork]:
    query = select(runs.c.id, runs.c.status, runs.c.capability_id, runs.c.request).where(runs.c.id.in_(ids))
    found = {}
    for row in connection.execute(query):
        asked = row.request.get("task") or row.request.get("target_url") or ""
        found[row.id] = LinkedWork(row.status, "" if row.capability_id else asked, row.capability_id)
    return found


def _batch_status(status: str, rows: Counter[str], *, is_dry_run: bool) -> str:
    """A batch is `finished` even if every row has failed, so its rows decide."""
    if rows["outcome_unknown"] and status in ("finished", "cancelled"):
        return "outcome_unknown"
    if status != "finished":
        return status
    if is_dry_run:
        return "dry_run"
    if rows["failed"] or rows["pending"]:
        return "partial" if rows["succeeded"] else "failed"
    return "succeeded" if rows["succeeded"] else "skipped"


def _batches(connection: Connection, ids: Select[Any]) -> dict[str, LinkedWork]:
    # Before the rows, so that a batch which ends between the two queries is not judged by its earlier rows.
    columns = (batches.c.id, batches.c.status, batches.c.capability_id, batches.c.options)
    linked = connection.execute(select(*columns).where(batches.c.id.in_(ids))).all()
    groups = (batch_rows.c.batch_id, batch_rows.c.status)
    tally = select(*groups, func.count()).where(batch_rows.c.batch_id.in_(ids)).group_by(*groups)
    counts = defaultdict[str, Counter[str]](Counter)
    for batch_id, status, number in connection.execute(tally):
        counts[batch_id][shown_as(status)] += number
    found = {}
    for batch in linked:
        rows = counts[batch.id]
        others = [f"{number} {name.replace('_', ' ')}" for name, number in sorted(rows.items()) if name != "succeeded"]
        detail = ", ".join([f"{rows['succeeded']} of {counted(rows.total(), 'row')} succeeded", *others])
        status = _batch_status(batch.status, rows, is_dry_run=batch.options["is_dry_run"])
        found[batch.id] = LinkedWork(status, "", batch.capability_id, detail)
    return found


def _schedules(connection: Connection, ids: Select[Any]) -> dict[str, LinkedWork]:
    query = select(*schedules.c["id", "options", "next_at", "is_waiting", "failures", "last"])
    found = {}
    for row in connection.execute(query.where(schedules.c.id.in_(ids))):
        status = "active" if row.next_at else "paused"
        if row.is_waiting or row.failures:
            status = "input_required" if row.is_waiting else "failing"
        detail = f"last run: {row.last['status'].replace('_', ' ')}" if row.last else "no run yet"
        settings = row.options["settings"]
        found[row.id] = LinkedWork(status, settings.get("title") or "", settings["capability"], detail)
    return found


def work_among(connection: Connection, ids: Select[Any]) -> dict[str, LinkedWork]:
    """By id. No two kinds of work have ids of the same form."""
    found: dict[str, LinkedWork] = {}
    for read in (_jobs, _runs, _batches, _schedules):
        found |= read(connection, ids)
    return found
