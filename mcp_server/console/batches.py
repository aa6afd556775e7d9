"""The console's pages for batches: starting one from a sheet, following it, deciding on it, and its report."""

from functools import partial
from typing import Literal

from pydantic import Field
from starlette.responses import Response

from capabilities.automation.batches.batch import Batch
from capabilities.automation.batches.report import report_of
from capabilities.automation.batches.request import MOST_ROWS, BatchRequest
from capabilities.automation.batches.rows import stored_as
from capabilities.automation.batches.store import StaleBatch
from capabilities.basics import Arguments, Json
from capabilities.errors import Problem
from mcp_server.console.batch_rows import RowFilter, counts_by_filter, shown_row, stored_statuses
from mcp_server.console.controls import batch_actions, sign_in_link
from mcp_server.console.page_request import PageRequest, page
from mcp_server.console.polling import polled_stream
from mcp_server.console.responses import HEADERS
from mcp_server.console.titles import titles_of
from mcp_server.console.tools import show_tool
from mcp_server.rest.endpoints import PageQuery, attachment

_ROWS_ON_A_PAGE = 50
_MOST_TROUBLED = 10


class _RowsShown(Arguments):
    status: RowFilter | None = None
    cursor: int = Field(default=-1, ge=-1, le=MOST_ROWS)


class _ReportQuery(Arguments):
    format: Literal["csv", "xlsx"] = "csv"


class _BatchDecision(Arguments):
    action: Literal["approve", "retry", "cancel"]
    revision: int = -1
    """The one that the page was drawn at, so that the answer is to what the person saw."""


async def list_batches(call: PageRequest) -> Response:
    asked = PageQuery.parse(call.query)
    found = await call.core.batches.store.page(call.workspace_id, asked.cursor, asked.limit + 1)
    shown = [(batch, counts_by_filter(await call.core.batches.rows.counts(batch.id))) for batch in found[: asked.limit]]
    titles = await titles_of(call.core, call.workspace_id, (batch.capability_id for batch in found))
    following = found[-2].id if len(found) > asked.limit else None
    return call.show("batches.html", batches=shown, titles=titles, following=following)


async def start(call: PageRequest) -> Response:
    form = call.form
    try:
        if "sheet" not in form:
            raise Problem("invalid_request", "Choose a sheet. Sending it needs JavaScript.")
        # A second click, or a reload, sends the same key and gets the same batch.
        given = {"fileId": form["sheet"], "dryRun": "dry_run" in form, "idempotencyKey": form.get("batch_key")}
        batch = await call.core.batches.start(call.caller, BatchRequest.parse(given | {"capability": call.id}))
    except Problem as problem:
        return await show_tool(call, 422, problem.message)
    return call.go_to(f"/batches/{batch.id}")


async def _batch_of(call: PageRequest) -> Batch:
    batch = await call.core.batches.store.find(id=call.id)
    if batch is None or batch.workspace_id not in call.workspaces:
        raise Problem("not_found", "There is no such batch. A finished one is deleted after a while.")
    call.move_to(batch.workspace_id)
    return batch


def _stage(batch: Batch) -> str:
    """A key for the batch's state, empty once it has ended. While it stays the same, only the counts change."""
    if batch.status == "input_required":
        return f"{batch.status} {batch.state_revision}"
    return batch.status if batch.status == "working" else ""


async def show_batch(call: PageRequest, status: int = 200, fault: str = "") -> Response:
    batch, rows = await _batch_of(call), call.core.batches.rows
    asked = _RowsShown.parse({name: value for name, value in call.query.items() if value})
    found = await rows.page(batch.id, stored_statuses(asked.status), asked.cursor, _ROWS_ON_A_PAGE + 1)
    # Doubt comes first, since nothing but a person may end it.
    troubled = await rows.page(batch.id, stored_as("outcome_unknown"), -1, _MOST_TROUBLED)
    troubled += await rows.page(batch.id, stored_as("failed"), -1, _MOST_TROUBLED)
    view = await call.core.batches.view_of(call.caller, batch)
    shown = partial(shown_row, selection=batch.options.select, is_workflow=batch.options.is_workflow)
    return call.show(
        "batch.html",
        status,
        fault=fault,
        batch=batch,
        titles=await titles_of(call.core, batch.workspace_id, [batch.capability_id]),
        has_tool=await call.core.catalog.find(batch.workspace_id, batch.capability_id) is not None,
        stage=_stage(batch),
        actions=batch_actions(call.caller, batch),
        sign_in_link=await sign_in_link(call, next(iter(batch.progress.requirements), None), batch.principal_id),
        warning=view.get("warning"),
        counts=counts_by_filter(view["counts"]),
        asking_row=next(iter(await rows.page(batch.id, ["working"], -1, 1)), None),
        troubled=[shown(row) for row in troubled],
        rows=[shown(row) for row in found[:_ROWS_ON_A_PAGE]],
        query=asked,
        has_more=len(found) > _ROWS_ON_A_PAGE,
    )


async def decide(call: PageRequest) -> Response:
    batch, batches = await _batch_of(call), call.core.batches
    try:
        decision = _BatchDecision.parse(call.form)
        if decision.action == "cancel":
            await batches.cancel(call.caller, batch.id)
        elif decision.action == "approve":
            await batches.approve(call.caller, batch.id, decision.revision)
        elif decision.revision == batch.state_revision:
            await batches.retry(call.caller, batch.id)
        else:
            raise StaleBatch
    except StaleBatch:
        return await show_batch(call, 409, "The batch had moved on, so nothing was changed. This is how it stands now.")
    except Problem as problem:
        return await show_batch(call, 409, problem.message)
    return call.go_to(f"/batches/{batch.id}")


async def follow(call: PageRequest) -> Response:
    await _batch_of(call)

    async def look() -> Json:
        if batch := await call.core.batches.store.find(id=call.id):
            return {"stage": _stage(batch), "counts": counts_by_filter(await call.core.batches.rows.counts(batch.id))}
        return {"stage": ""}

    return polled_stream(look)


async def download_report(call: PageRequest) -> Response:
    report = await report_of(call.core.batches.rows, await _batch_of(call), _ReportQuery.parse(call.query).format)
    response = attachment(report, report.media_type)
    response.headers.update(HEADERS)
    return response


ROUTES = [
    page("GET", "/batches", list_batches),
    page("POST", "/tools/{id}/batches", start),
    page("GET", "/batches/{id}", show_batch),
    page("POST", "/batches/{id}", decide),
    page("GET", "/batches/{id}/events", follow),
    page("GET", "/batches/{id}/report", download_report),
]
