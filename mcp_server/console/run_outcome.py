"""What came of a run, in the terms of its page: its result, its writes, or its doubt."""

from dataclasses import dataclass

from capabilities.automation.samples import counted
from capabilities.harness.model import Harness
from capabilities.replay.journal import WriteEffect
from capabilities.runs.reconciler import ADVICE_IN_DOUBT, STILL_UNSETTLED
from capabilities.runs.run import Run
from capabilities.web.urls import is_web_url, origin_of
from mcp_server.console.batch_rows import dry_run_text
from mcp_server.console.record_tables import RecordTable, table_for, table_of
from mcp_server.console.result_records import records_about

_WRITE_STATES = {"unstarted": "not_sent", "dispatched": "sent", "uncertain": "in_doubt"}


@dataclass(frozen=True)
class ShownResult:
    words: str = ""
    table: RecordTable | None = None
    other_fields: RecordTable | None = None
    """The plain values beside the records, in a site's own JSON."""
    preview: str = ""


@dataclass(frozen=True)
class Doubt:
    cause: str
    site_url: str
    rereads: int
    last_read_at: int
    last_finding: str


def shown_result(run: Run, harness: Harness | None) -> ShownResult:
    result = run.result or {}
    if run.is_dry_run and run.status == "cancelled" and "writes" in result:
        return ShownResult("This was a dry run. It would send:", preview=dry_run_text(result["writes"]))
    if run.error and run.error["code"] == "other_fields_changed":
        return ShownResult("These fields have changed too.", table_of(result["changedFields"]))
    if run.status != "succeeded" or run.steps:
        return ShownResult()
    found = records_about(result, harness.answer if harness else None, run.inputs)
    if run.journal.effects:
        words = "The write has landed." if run.is_verified else "The write was declared to have landed."
        # Anything else is the whole of the page or the list that confirmed it.
        return ShownResult(words, table_for(found) if found.path in (("record",), ("records",)) else None)
    table, where = table_for(found), f" in “{found.path[-1]}”" if found.path not in ((), ("items",)) else ""
    if table is None:
        words = f"It found no records{where}."
    else:
        words = (
            f"{counted(table.total, 'record')}{where}, with {counted(len(table.columns), 'field')}."
            if found.is_list
            else ""
        )
    if found.path in ((), ("items",), ("record",)):
        return ShownResult(words, table)
    plain = {name: value for name, value in result.items() if not isinstance(value, dict | list)}
    return ShownResult(words, table, table_of([plain], is_list=False))


def write_state(run: Run, effect: WriteEffect) -> str:
    """The journal says `rejected` of any write that did not land, whether or not the site refused it."""
    if effect.state == "rejected":
        return "did_not_land" if was_in_doubt(run) else "refused"
    return _WRITE_STATES.get(effect.state, effect.state)


def was_in_doubt(run: Run) -> bool:
    return any(event.type == "RunFinalized" and event.payload["status"] == "outcome_unknown" for event in run.events)


def doubt_of(run: Run) -> Doubt:
    """For a workflow, give the run of the step that it stopped at, since that is the one that is read again."""
    request = run.journal.doubted.request if run.journal.doubted else ""
    message = run.error["message"] if run.error else ""
    cause = message.removeprefix(f"{request} was sent, and may have landed.").removesuffix(ADVICE_IN_DOUBT).strip()
    url = request.partition(" ")[2]
    rereads = [event for event in run.events if str(event.payload.get("reason")).startswith(STILL_UNSETTLED)]
    return Doubt(
        cause=cause,
        site_url=origin_of(url) if is_web_url(url) else "",
        rereads=len(rereads),
        last_read_at=rereads[-1].at if rereads else 0,
        last_finding=rereads[-1].payload["reason"].removeprefix(STILL_UNSETTLED).strip() if rereads else "",
    )
