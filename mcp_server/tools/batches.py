"""The tool that starts and follows batches."""

from typing import Literal, Self

from pydantic import Field, model_validator

from capabilities.automation.batches.batch import Batch
from capabilities.automation.batches.report import report_of
from capabilities.automation.batches.request import BatchRequest
from capabilities.automation.batches.rows import BatchRow, stored_as
from capabilities.automation.samples import SAMPLE_SIZE
from capabilities.basics import Caller, Json
from capabilities.core import Core
from capabilities.runs.sheets import SheetFormat
from mcp_server.tools.answers import LARGEST_ANSWER, items_within, shortened
from mcp_server.tools.definition import BuiltInTool

_MOST_PROBLEMS = 5
_LONGEST_MESSAGE = 240
_MOST_ROWS_SHOWN = 200
_MOST_LISTED = 10
_ROOM_FOR_THE_BATCH = 5000
_SELDOM_NEEDED = ("sheet", "encoding", "resend", "cursor", "select", "maxItems", "accountRefs", "deadlineMs")
_OF_A_QUESTION = ("id", "kind", "reason", "affectedAction", "schema", "state", "interactionUrl")


class BatchArguments(BatchRequest):
    capability: str = Field(default="", max_length=400)
    batch_id: str | None = None
    action: Literal["approve", "cancel", "retry", "list"] | None = None
    format: Literal["json"] | SheetFormat | None = Field(default=None, description="Also give all rows, or a report.")
    cursor: int = Field(default=-1, ge=-1, lt=1 << 31)
    deadline_ms: int = Field(default=50_000, ge=0, le=600_000)
    expected_state_revision: int | None = None

    @model_validator(mode="after")
    def _has_one_source(self) -> Self:
        if self.batch_id or self.action == "list":
            if self.sources:
                raise ValueError("a batch's rows cannot be changed; start a new batch, without `batchId`")
        elif self.action or not self.capability:
            raise ValueError("give `batchId`, or for a new batch `capability` and no `action`")
        elif self.sources != 1:
            raise ValueError("give one of `rows`, `fileId` and `fromRun`")
        return self


async def batch(core: Core, caller: Caller, request: BatchArguments) -> Json:
    batches, workspace_id = core.batches, caller.workspace_id
    if request.action == "list":
        found = await batches.store.page(workspace_id, None, _MOST_LISTED)
        return shortened({"batches": [_in_brief(await batches.view_of(caller, each)) for each in found]})
    batch_id = request.batch_id or (await batches.start(caller, request)).id
    if request.action == "approve":
        await batches.approve(caller, batch_id, request.expected_state_revision)
    elif request.action == "retry":
        await batches.retry(caller, batch_id)
    elif request.action == "cancel":
        await batches.cancel(caller, batch_id)
    stopped = await batches.store.wait_for_stop(workspace_id, batch_id, request.deadline_ms / 1000)
    answer = _in_brief(await batches.view_of(caller, stopped))
    if problems := await batches.rows.page(batch_id, stored_as("failed", "outcome_unknown"), -1, _MOST_PROBLEMS):
        answer["firstProblems"] = list(map(_problem_of, problems))
    if stopped.status != "working" and request.format:
        answer |= await _rows_of(core, stopped, request.format, request.cursor)
    elif stopped.options.is_dry_run:
        previews = await batches.rows.page(batch_id, ["previewed"], -1, SAMPLE_SIZE)
        answer["rows"] = [_brief_row(row, stopped) for row in previews]
    return shortened(answer)


def _in_brief(view: Json) -> Json:
    view["requirements"] = [{key: each[key] for key in _OF_A_QUESTION if key in each} for each in view["requirements"]]
    return {key: value for key, value in view.items() if key != "createdAt" and value != []}


def _brief_row(row: BatchRow, batch: Batch) -> Json:
    return {key: value for key, value in row.describe(batch.options.select).items() if value is not None}


def _problem_of(row: BatchRow) -> Json:
    error = row.error or {}
    place = {"line": row.line} if row.line else {"index": row.place}
    return place | {"runId": row.run_id, "code": error["code"], "message": error["message"][:_LONGEST_MESSAGE]}


async def _rows_of(core: Core, batch: Batch, kind: Literal["json"] | SheetFormat, after: int) -> Json:
    if kind != "json":
        report = await report_of(core.batches.rows, batch, kind)
        kept = await core.files.add(batch.workspace_id, report, report.media_type, report.content, None)
        return {"files": [kept | {"url": f"{core.requirement_factory.public_url}/api/v1/files/{kept['id']}"}]}
    rows = [_brief_row(row, batch) for row in await core.batches.rows.page(batch.id, (), after, _MOST_ROWS_SHOWN + 1)]
    shown = items_within(rows[:_MOST_ROWS_SHOWN], LARGEST_ANSWER - _ROOM_FOR_THE_BATCH) or rows[:1]
    return {"rows": shown} | ({"nextCursor": shown[-1]["index"]} if len(shown) < len(rows) else {})


TOOLS = [
    BuiltInTool(
        "unbrowse.batch",
        "Run a capability for many rows: inline, of a file from unbrowse.file, or of a run. All are checked first. A "
        "write asks once: with the user's consent, call again with batchId and action approve. Rows that have landed "
        "in any batch are skipped, so a corrected sheet is safe. dryRun shows what would be sent. While `working`, "
        "call again with batchId.",
        BatchArguments,
        batch,
        destructive=True,
        read_key=True,
        unlisted=(*_SELDOM_NEEDED, "expectedStateRevision"),
    )
]
