"""The console's pages for runs: following one, answering it, approving its write and settling its doubt."""

import json
from collections.abc import AsyncIterator

from sse_starlette import EventSourceResponse, ServerSentEvent
from starlette.responses import Response

from capabilities.browser.owner_approval import HeldWrite
from capabilities.errors import Problem
from capabilities.runs.answers import Answers
from capabilities.runs.reconciler import Reconciliation
from capabilities.runs.run import Run
from capabilities.runs.states import FINAL, TRANSITIONS
from mcp_server.console.page_request import PageRequest, page
from mcp_server.console.pending import pending_decisions
from mcp_server.console.record_tables import result_table
from mcp_server.console.timeline import timeline_of
from mcp_server.console.workflow_progress import progress_of
from mcp_server.downloads import downloads_in
from mcp_server.rest.runs import RunListQuery

RUN_WAIT_MS = 1000
"""After this, the run's page is shown, and follows it."""


async def list_runs(call: PageRequest) -> Response:
    asked = RunListQuery.parse({name: value for name, value in call.query.items() if value})
    runs = await call.core.ledger.page(call.workspace_id, asked.cursor, asked.limit + 1, asked.status)
    following = runs[-2].id if len(runs) > asked.limit else None
    shown = {"runs": runs[: asked.limit], "following": following, "chosen": asked.status, "statuses": TRANSITIONS}
    return call.show("runs.html", 200, waiting=await pending_decisions(call), **shown)


async def _run_of(call: PageRequest) -> Run:
    run = await call.core.ledger.find_anywhere(call.id)
    if run is None or run.workspace_id not in call.workspaces:
        raise Problem("not_found", "There is no such run. A finished one is deleted after a while.")
    call.move_to(run.workspace_id)
    return run


def _stage(run: Run) -> str:
    """A key for the run's state. While it stays the same, the page has only its timeline to bring up to date."""
    return f"{run.status} {run.state_revision if run.status == 'input_required' else ''} {len(run.steps)}"


async def show_run(call: PageRequest, status: int = 200, fault: str = "") -> Response:
    run = await _run_of(call)
    files = downloads_in(run.describe(with_events=False))
    return call.show(
        "run.html",
        status,
        fault=fault,
        run=run,
        timeline=timeline_of(run),
        stage=None if run.status in FINAL else _stage(run),
        files=files,
        table=None if files else result_table(run.result),
        steps=await progress_of(call.core, run),
    )


async def decide(call: PageRequest) -> Response:
    run = await _run_of(call)
    form, core = call.form, call.core
    action = form.get("action", "")
    try:
        if action == "cancel":
            await core.waiting_runs.cancel(call.caller, run.id)
        elif action in ("accept", "decline"):
            responses = [
                {"requirementId": each.id, "action": action, "value": form.get(each.id)}
                for each in run.open_requirements
            ]
            # The revision that the page was drawn at, so that the answer is to what the person saw.
            answers = Answers.parse({"expectedStateRevision": form.get("revision", -1), "responses": responses})
            await core.waiting_runs.respond(call.caller, run.id, answers, RUN_WAIT_MS)
        else:
            outcome = Reconciliation.parse({"outcome": None if action == "look" else action}).outcome
            await core.reconciler.reconcile(call.caller, run.id, outcome)
    except Problem as problem:
        return await show_run(call, 409, problem.message)
    return call.go_to(f"/runs/{run.id}")


async def follow(call: PageRequest) -> Response:
    run, ledger = await _run_of(call), call.core.ledger

    async def changes() -> AsyncIterator[ServerSentEvent]:
        with ledger.watching(run.id) as changed:
            while True:
                changed.clear()
                now = await ledger.get(run.workspace_id, run.id)
                yield ServerSentEvent(json.dumps({"stage": _stage(now), "timeline": timeline_of(now)}))
                if now.status in FINAL:
                    return
                await changed.wait()

    return EventSourceResponse(changes())


def _held(call: PageRequest) -> HeldWrite:
    call.require_owner()
    if not (held := next((each for each in call.core.sessions.held() if each.id == call.id), None)):
        raise Problem("not_found", "There is nothing to decide here any more.")
    return held


async def show_held(call: PageRequest) -> Response:
    return call.show("held.html", held=_held(call))


async def approve_held(call: PageRequest) -> Response:
    _held(call).is_approved = True
    return call.go_to(f"/held/{call.id}")


ROUTES = [
    page("GET", "/runs", list_runs),
    page("GET", "/runs/{id}", show_run),
    page("POST", "/runs/{id}", decide),
    page("GET", "/runs/{id}/events", follow),
    page("GET", "/held/{id}", show_held),
    page("POST", "/held/{id}", approve_held),
]
