"""The console's pages for runs: following one, answering it, approving its write and settling its doubt."""

import json
from collections.abc import AsyncIterator
from dataclasses import dataclass

from sse_starlette import EventSourceResponse, ServerSentEvent
from starlette.responses import Response

from capabilities.basics import Json
from capabilities.browser.owner_approval import HeldWrite
from capabilities.codecs.tree import as_text
from capabilities.errors import Problem
from capabilities.runs.answers import Answers
from capabilities.runs.reconciler import Reconciliation
from capabilities.runs.run import Run
from capabilities.runs.states import FINAL, TRANSITIONS
from mcp_server.console.page_request import PageRequest, page
from mcp_server.console.responses import go_to
from mcp_server.console.timeline import timeline_of
from mcp_server.downloads import downloads_in
from mcp_server.rest.runs import RunListQuery

PATIENCE_MS = 1000
"""After this, the run's page is shown, and follows it."""
_MOST_WAITING = 50
_MOST_ROWS, _MOST_COLUMNS, _LONGEST_CELL = 100, 8, 200


@dataclass(frozen=True)
class PendingDecision:
    path: str
    what: str
    subject: str
    inputs: Json | None = None


async def waiting_for(visit: PageRequest) -> list[PendingDecision]:
    """The owner is shown what waits in every workspace."""
    whose, ledger = None if visit.caller.is_owner else visit.workspace_id, visit.core.ledger
    found = []
    for run in await ledger.page(whose, None, _MOST_WAITING, "input_required"):
        if asked := run.open_requirements:
            what = "Sign in" if asked[0].is_sign_in else "Approve" if asked[0].kind == "approval" else "Answer"
            found.append(
                PendingDecision(f"/runs/{run.id}", what, run.capability_id or run.request.task or "", run.inputs)
            )
    held = [each for each in visit.core.sessions.held() if visit.caller.is_owner and not each.is_approved]
    doubted = await ledger.page(whose, None, _MOST_WAITING, "outcome_unknown")
    found += [PendingDecision(f"/held/{each.id}", "Approve", each.write["url"]) for each in held]
    return found + [
        PendingDecision(f"/runs/{run.id}", "Did it land?", run.capability_id or "", run.inputs) for run in doubted
    ]


async def list_runs(visit: PageRequest) -> Response:
    asked = RunListQuery.parse({name: value for name, value in visit.query.items() if value})
    runs = await visit.core.ledger.page(visit.workspace_id, asked.cursor, asked.limit + 1, asked.status)
    following = runs[-2].id if len(runs) > asked.limit else None
    shown = {"runs": runs[: asked.limit], "following": following, "chosen": asked.status, "statuses": TRANSITIONS}
    return visit.show("runs.html", 200, waiting=await waiting_for(visit), **shown)


async def _run_of(visit: PageRequest) -> Run:
    run = await visit.core.ledger.find_anywhere(visit.id)
    if run is None or run.workspace_id not in visit.workspaces:
        raise Problem("not_found", "There is no such run. A finished one is deleted after a while.")
    return run


def _stage(run: Run) -> str:
    """While this stays the same, the page has only its timeline to bring up to date."""
    return " ".join([run.status, str(run.state_revision) * (run.status == "input_required")])


def _table(result: Json | None) -> Json | None:
    """Its `items`, or else its longest list of records. A page's links are not what was asked for."""
    lists = {
        name: value
        for name, value in (result or {}).items()
        if name != "links" and isinstance(value, list) and all(isinstance(each, dict) for each in value)
    }
    records = lists.get("items") or max(lists.values(), key=len, default=[])
    columns = list(dict.fromkeys(name for each in records[:_MOST_ROWS] for name in each))[:_MOST_COLUMNS]
    rows = [
        ["" if each.get(name) is None else as_text(each[name])[:_LONGEST_CELL] for name in columns]
        for each in records[:_MOST_ROWS]
    ]
    return {"columns": columns, "rows": rows, "total": len(records)} if columns else None


async def show_run(visit: PageRequest, status: int = 200, fault: str = "") -> Response:
    run = await _run_of(visit)
    files = downloads_in(run.describe(with_events=False))
    return visit.show(
        "run.html",
        status,
        fault=fault,
        run=run,
        timeline=timeline_of(run),
        stage=None if run.status in FINAL else _stage(run),
        files=files,
        table=None if files else _table(run.result),
    )


async def decide(visit: PageRequest) -> Response:
    run, form = await _run_of(visit), visit.form
    caller, action, core = visit.within(run.workspace_id).caller, form.get("action", ""), visit.core
    try:
        if action == "cancel":
            await core.waiting_runs.cancel(caller, run.id)
        elif action in ("accept", "decline"):
            responses = [
                {"requirementId": each.id, "action": action, "value": form.get(each.id)}
                for each in run.open_requirements
            ]
            # The revision that the page was drawn at, so that the answer is to what the person saw.
            answers = Answers.parse({"expectedStateRevision": form.get("revision", -1), "responses": responses})
            await core.waiting_runs.respond(caller, run.id, answers, PATIENCE_MS)
        else:
            outcome = Reconciliation.parse({"outcome": None if action == "look" else action}).outcome
            await core.reconciler.reconcile(caller, run.id, outcome)
    except Problem as problem:
        return await show_run(visit, 409, problem.message)
    return go_to(f"/runs/{run.id}")


async def follow(visit: PageRequest) -> Response:
    run, ledger = await _run_of(visit), visit.core.ledger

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


def _held(visit: PageRequest) -> HeldWrite:
    visit.require_owner()
    if not (held := next((each for each in visit.core.sessions.held() if each.id == visit.id), None)):
        raise Problem("not_found", "There is nothing to decide here any more.")
    return held


async def show_held(visit: PageRequest) -> Response:
    return visit.show("held.html", held=_held(visit))


async def approve_held(visit: PageRequest) -> Response:
    _held(visit).is_approved = True
    return go_to(f"/held/{visit.id}")


ROUTES = [
    page("GET", "/runs", list_runs),
    page("GET", "/runs/{id}", show_run),
    page("POST", "/runs/{id}", decide),
    page("GET", "/runs/{id}/events", follow),
    page("GET", "/held/{id}", show_held),
    page("POST", "/held/{id}", approve_held),
]
