"""A batch's rows and counts as its page shows them. Unlike the API, it tells a previewed row from a pending one."""

from dataclasses import dataclass
from typing import Any, Literal

from capabilities.automation.batches.rows import OPEN, SENT_BEFORE, BatchRow, stored_as
from capabilities.automation.records import fields_of, last_step_records, records_in
from capabilities.automation.samples import counted, step_lines
from capabilities.basics import Json
from capabilities.codecs.tree import as_text
from capabilities.replay.preview import preview_text

RowFilter = Literal["succeeded", "previewed", "failed", "outcome_unknown", "skipped", "pending"]
_MOST_FIELDS = 6


@dataclass(frozen=True)
class ShownRow:
    place: int
    name: str
    """Its line in the sheet, or else its number."""
    inputs: Json
    status: str
    run_id: str | None
    message: str
    preview: str


def stored_statuses(chosen: RowFilter | None) -> list[str]:
    if chosen == "previewed":
        return [chosen]
    return list(OPEN) if chosen == "pending" else stored_as(chosen)


def counts_by_filter(batch_counts: Json) -> dict[str, int]:
    """The number of rows for each filter, with `total` and `done`."""
    counts = dict(batch_counts)
    counts["outcome_unknown"] = counts.pop("outcomeUnknown")
    previewed = counts.get("previewed", 0)
    pending = counts["pending"] - previewed
    return counts | {"previewed": previewed, "pending": pending, "done": counts["total"] - pending}


def dry_run_text(writes: list[Json]) -> str:
    """A tool's preview lists requests, and a workflow's lists steps."""
    if all("method" in write for write in writes):
        return preview_text(writes)
    steps = (step_lines(write["step"], write["capabilityId"], write["inputs"]) for write in writes)
    return "\n".join(line for lines in steps for line in lines)


def _summary(records: list[Any], is_list: bool) -> str:
    if is_list:
        return counted(len(records), "record")
    fields = list(fields_of(records[0]).items())[:_MOST_FIELDS]
    return ", ".join(f"{name}: {as_text(value)[:60]}" for name, value in fields)


def shown_row(row: BatchRow, selection: list[str], *, is_workflow: bool) -> ShownRow:
    view, message, preview = row.describe(selection), "", ""
    if row.error:
        message = row.error["message"]
    elif row.status == "skipped":
        message = SENT_BEFORE
    elif row.status == "previewed":
        preview = dry_run_text(view["result"]["writes"])
    elif row.status == "succeeded" and row.result:
        message = _summary(*(last_step_records(row.result) if is_workflow else records_in(view["result"])))
    name = f"Line {row.line}" if row.line else f"Row {row.place + 1}"
    status = row.status if row.status in ("previewed", "working") else view["status"]
    return ShownRow(row.place, name, row.input, status, row.run_id, message, preview)
