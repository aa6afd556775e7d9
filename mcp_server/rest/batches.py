"""Routes for batches."""

from typing import Literal

from pydantic import Field
from starlette.responses import Response

from capabilities.automation.batches.report import report_of
from capabilities.automation.batches.request import MOST_ROWS, BatchRequest
from capabilities.automation.batches.rows import ShownStatus, stored_as
from capabilities.basics import Arguments, Json
from capabilities.errors import Problem
from capabilities.runs.sheets import MEDIA_TYPES, SheetFormat
from mcp_server.rest.endpoints import ApiCall, Contract, PageQuery, attachment, route
from unbrowse_client import shapes


class _Wait(Arguments):
    deadline_ms: int = Field(default=0, ge=0, le=600_000, description="How long to wait while it is working.")


class _NewBatch(BatchRequest, _Wait):
    pass


class _Approval(_Wait):
    expected_state_revision: int | None = None


class _RowsQuery(Arguments):
    format: Literal["json"] | SheetFormat = "json"
    status: ShownStatus | None = None
    limit: int = Field(default=MOST_ROWS, ge=1, le=MOST_ROWS, description="For json. Without it, all come at once.")
    cursor: int = Field(default=-1, ge=-1, le=MOST_ROWS, description="The `nextCursor` of the page before.")


async def start_batch(call: ApiCall) -> Json:
    asked = _NewBatch.parse(body := await call.json())
    if key := call.request.headers.get("idempotency-key"):
        if asked.idempotency_key not in (None, key):
            raise Problem("invalid_request", "The Idempotency-Key header and idempotencyKey differ. Send one of them.")
        asked = _NewBatch.parse(body | {"idempotencyKey": key})
    batch = await call.core.batches.start(call.caller, asked)
    return await call.core.batches.describe(call.caller, batch.id, asked.deadline_ms)


async def list_batches(call: ApiCall) -> Json:
    asked, batches = PageQuery.parse(call.query), call.core.batches
    found = await batches.store.page(call.workspace_id, asked.cursor, asked.limit + 1)
    shown = [await batches.view_of(call.caller, batch) for batch in found[: asked.limit]]
    return {"batches": shown, "nextCursor": shown[-1]["batchId"] if len(found) > asked.limit else None}


async def get_batch(call: ApiCall) -> Json:
    return await call.core.batches.describe(call.caller, call.id, _Wait.parse(call.query).deadline_ms)


async def approve_batch(call: ApiCall) -> Json:
    asked = _Approval.parse(await call.json())
    await call.core.batches.approve(call.caller, call.id, asked.expected_state_revision)
    return await call.core.batches.describe(call.caller, call.id, asked.deadline_ms)


async def retry_batch(call: ApiCall) -> Json:
    asked = _Wait.parse(await call.json())
    await call.core.batches.retry(call.caller, call.id)
    return await call.core.batches.describe(call.caller, call.id, asked.deadline_ms)


async def cancel_batch(call: ApiCall) -> Json:
    await call.core.batches.cancel(call.caller, call.id)
    return await call.core.batches.describe(call.caller, call.id)


async def get_batch_rows(call: ApiCall) -> Json | Response:
    asked, batches = _RowsQuery.parse(call.query), call.core.batches
    batch, statuses = await batches.store.get(call.workspace_id, call.id), stored_as(asked.status)
    if (kind := asked.format) != "json":
        report = await report_of(batches.rows, batch, kind, statuses)
        return attachment(report, report.media_type)
    rows = await batches.rows.page(batch.id, statuses, asked.cursor, asked.limit + 1)
    more = {"nextCursor": rows[asked.limit - 1].place} if len(rows) > asked.limit else {}
    return {"rows": [row.describe(batch.options.select) for row in rows[: asked.limit]]} | more


_ONE = shapes.Batch
_START = Contract("Run a tool for each of many rows", _ONE, _NewBatch, headers=("Idempotency-Key",))
_ROWS = Contract(
    "Get a batch's rows, or its report as a file",
    shapes.BatchRows,
    query=_RowsQuery,
    also_gives=tuple((200, media_type) for media_type in MEDIA_TYPES.values()),
)
ROUTES = [
    route("POST", "/batches", start_batch, _START, read_key=True),
    route("GET", "/batches", list_batches, Contract("List batches, newest first", shapes.Batches, query=PageQuery)),
    route("GET", "/batches/{id}", get_batch, Contract("Get a batch, or wait for it", _ONE, query=_Wait)),
    route("GET", "/batches/{id}/rows", get_batch_rows, _ROWS),
    route(
        "POST",
        "/batches/{id}/approve",
        approve_batch,
        Contract("Let a waiting batch go on", _ONE, _Approval),
        read_key=True,
    ),
    route(
        "POST",
        "/batches/{id}/cancel",
        cancel_batch,
        Contract("Stop a batch from sending anything more", _ONE),
        read_key=True,
    ),
    route(
        "POST",
        "/batches/{id}/retry",
        retry_batch,
        Contract("Take up the rows that have not landed", _ONE, _Wait),
        read_key=True,
    ),
]
