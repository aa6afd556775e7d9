"""What each step of a workflow's run has come to, with its runs and its result."""

from dataclasses import dataclass
from typing import Any

from capabilities.automation.records import records_in
from capabilities.automation.workflows.step_runs import StepRun, runs_by_step
from capabilities.basics import Json
from capabilities.core import Core
from capabilities.runs.run import Run
from capabilities.runs.states import FINAL, IN_PROGRESS
from mcp_server.console.record_tables import RecordTable, table_of, unread_warnings
from mcp_server.console.titles import titles_of

_MOST_RUNS = 100
_MOST_RECORDS = 20


@dataclass(frozen=True)
class StepProgress:
    id: str
    capability_id: str
    title: str
    status: str
    report: Json
    """Its counts. Empty until the step has ended or stopped."""
    runs: list[StepRun]
    runs_left_out: int
    table: RecordTable | None
    unread: list[str]


async def _tools_by_step(core: Core, run: Run) -> dict[str, str]:
    """The steps that have not begun are known only from the harness, which may have been deleted."""
    if run.capability_id and (harness := await core.catalog.pinned(*run.pinned_revision)):
        return {step.id: step.capability for step in harness.steps}
    return {report["id"]: report["capabilityId"] for report in run.steps}


def _status_of(run: Run, report: Json, has_runs: bool) -> str:
    """A report is not rewritten when its question is answered or declined, so the run's status counts."""
    if report.get("status") in FINAL:
        return str(report["status"])
    return run.status if report or (has_runs and run.status in IN_PROGRESS) else "not_begun"


def _table_and_unread(result: Any) -> tuple[RecordTable | None, list[str]]:
    results = [each for each in (result if isinstance(result, list) else [result]) if isinstance(each, dict)]
    records = [record for each in results for record in records_in(each)[0]]
    unread = dict.fromkeys(warning for each in results for warning in unread_warnings(each))
    return table_of(records, _MOST_RECORDS), list(unread)[:_MOST_RECORDS]


async def progress_of(core: Core, run: Run) -> list[StepProgress]:
    """Empty unless the run is a workflow's."""
    if not (tools := await _tools_by_step(core, run)):
        return []
    reports, results = {report["id"]: report for report in run.steps}, (run.result or {}).get("steps", {})
    all_runs, steps = await runs_by_step(core.database, run), []
    titles = await titles_of(core, run.workspace_id, tools.values())
    for step_id, capability_id in tools.items():
        report, runs = reports.get(step_id, {}), all_runs.get(step_id, [])
        status = _status_of(run, report, bool(runs))
        if report and status != report["status"]:
            report = report | {"succeeded": sum(each.status == "succeeded" for each in runs)}
        # Those that did not succeed come first, so that none of them is cut off.
        shown = sorted(runs, key=lambda each: each.status == "succeeded")[:_MOST_RUNS]
        table, unread = _table_and_unread(results.get(step_id))
        left_out = len(runs) - len(shown)
        steps.append(
            StepProgress(step_id, capability_id, titles[capability_id], status, report, shown, left_out, table, unread)
        )
    return steps
