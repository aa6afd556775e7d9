"""The console's page for a run: following it, answering it, approving its write and settling its doubt."""

import asyncio
import json
from collections.abc import AsyncIterator
from urllib.parse import quote

from sse_starlette import EventSourceResponse, ServerSentEvent
from starlette.responses import Response

from capabilities.browser.owner_approval import HeldWrite
from capabilities.errors import Problem
from capabilities.replay.record_lists import SKIP_ITEMS
from capabilities.runs.answers import Answers
from capabilities.runs.reconciler import Reconciliation
from capabilities.runs.request import RunRequest
from capabilities.runs.run import Run
from capabilities.runs.states import FINAL
from mcp_server.console.controls import run_actions, sign_in_link
from mcp_server.console.page_request import PageRequest, page
from mcp_server.console.record_tables import list_warnings, unread_warnings
from mcp_server.console.run_outcome import Doubt, ShownResult, doubt_of, shown_result, was_in_doubt, write_state
from mcp_server.console.timeline import timeline_of
from mcp_server.console.titles import titles_of
from mcp_server.console.workflow_progress import progress_of
from mcp_server.downloads import downloads_in

RUN_WAIT_MS = 1000
"""After this, the run's page is shown, and follows it."""
_REPEATED_OPTIONS = {"max_items", "format", "account_refs", "allowed_destinations", "timeout_ms"}


async def run_of(call: PageRequest) -> Run:
    run = await call.core.ledger.find_anywhere(call.id)
    if run is None or run.workspace_id not in call.workspaces:
        raise Problem("not_found", "There is no such run. A finished one is deleted after a while.")
    call.move_to(run.workspace_id)
    return run


def _stage(run: Run) -> str:
    """A key for the run's state. While it stays the same, the page has only its timeline to bring up to date."""
    return f"{run.status} {run.state_revision if run.status == 'input_required' else ''} {len(run.steps)}"


async def _names_in(call: PageRequest, run: Run) -> dict[str, str]:
    """What to call the run's tool, and each key that may have had a part in it."""
    titles = await titles_of(call.core, run.workspace_id, [run.capability_id])
    return titles | await call.core.run_lister.key_names(run.workspace_id)


async def _doubt_in(call: PageRequest, run: Run) -> Doubt | None:
    if run.status != "outcome_unknown":
        return None
    step_run = await call.core.ledger.find(run.workspace_id, id=run.stopped_at) if run.stopped_at else None
    return doubt_of(step_run if step_run and step_run.status == run.status else run)


async def show_run(call: PageRequest, status: int = 200, fault: str = "") -> Response:
    run, catalog = await run_of(call), call.core.catalog
    files, names = downloads_in(run.describe(call.caller, with_events=False)), await _names_in(call, run)
    harness = await catalog.pinned(*run.pinned_revision) if run.capability_id else None
    is_blocked = run.error and run.error["code"] == "write_blocked"
    return call.show(
        "run.html",
        status,
        fault=fault,
        run=run,
        names=names,
        actions=run_actions(call.caller, run),
        sign_in_link=await sign_in_link(call, run.sign_in_requirement, run.principal_id),
        tool=await catalog.find(run.workspace_id, run.capability_id) if run.capability_id else None,
        timeline=timeline_of(run, names),
        stage=None if run.status in FINAL else _stage(run),
        files=files,
        warnings=[] if run.steps else list_warnings(run.result or {}),
        unread=[] if run.steps else unread_warnings(run.result or {}),
        shown=ShownResult() if files else await asyncio.to_thread(shown_result, run, harness),
        steps=await progress_of(call.core, run),
        writes=[(effect, write_state(run, effect)) for effect in run.journal.effects],
        doubt=await _doubt_in(call, run),
        was_in_doubt=was_in_doubt(run),
        blocked_by=(run.result or {}).get("blockedBy") if is_blocked else None,
    )


async def repeat(call: PageRequest, run: Run) -> Response:
    """Repeat a read. A write is begun on its tool's page, where its inputs can be checked first."""
    tool = await call.core.catalog.get(run.workspace_id, run.capability_id or "")
    if tool.harness.changes_a_site:
        return call.go_to(f"/tools/{quote(tool.id, safe=':')}?again={run.id}")
    repeated = run.request.model_dump(include=_REPEATED_OPTIONS, exclude_unset=True)
    inputs = run.inputs
    if call.form.get("page") == "next":
        inputs = {name: value for name, value in inputs.items() if name != SKIP_ITEMS}
        inputs |= (run.result or {}).get("nextInputs", {})
    request = RunRequest.parse(repeated | {"capability": tool.id, "input": inputs, "deadline_ms": RUN_WAIT_MS})
    return call.go_to(f"/runs/{(await call.core.runner.start(call.caller, request)).id}")


async def run_again(call: PageRequest) -> Response:
    run = await run_of(call)
    try:
        return await repeat(call, run)
    except Problem as problem:
        return await show_run(call, 409, problem.message)


async def decide(call: PageRequest) -> Response:
    run = await run_of(call)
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
    run, ledger = await run_of(call), call.core.ledger
    names = await _names_in(call, run)

    async def changes() -> AsyncIterator[ServerSentEvent]:
        with ledger.watching(run.id) as changed:
            while True:
                changed.clear()
                now = await ledger.get(run.workspace_id, run.id)
                yield ServerSentEvent(json.dumps({"stage": _stage(now), "timeline": timeline_of(now, names)}))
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
    page("GET", "/runs/{id}", show_run),
    page("POST", "/runs/{id}", decide),
    page("POST", "/runs/{id}/again", run_again),
    page("GET", "/runs/{id}/events", follow),
    page("GET", "/held/{id}", show_held),
    page("POST", "/held/{id}", approve_held),
]
