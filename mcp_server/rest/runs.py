"""Routes for runs."""

from functools import partial

from pydantic import Field

from capabilities.basics import Arguments, Json
from capabilities.errors import Problem
from capabilities.runs.answers import Answers
from capabilities.runs.listing import RunPeriodFilter
from capabilities.runs.reconciler import Reconciliation
from capabilities.runs.request import RunRequest, Selection
from mcp_server.no_effect import OF_A_RUN, with_warning
from mcp_server.rest.endpoints import ApiCall, Contract, always, for_its_runs, route
from mcp_server.rest.events import get_events
from unbrowse_client import shapes


class _RunQuery(Arguments):
    select: Selection = Field(default_factory=list)
    deadline_ms: int = Field(default=0, ge=0, le=600_000, description="How long to wait while it is working.")


async def start_run(call: ApiCall) -> Json:
    return await start_and_describe(call, RunRequest.parse(await call.json()))


async def start_and_describe(call: ApiCall, request: RunRequest) -> Json:
    if key := call.request.headers.get("idempotency-key"):
        if request.idempotency_key not in (None, key):
            raise Problem("invalid_request", "The Idempotency-Key header and idempotencyKey differ. Send one of them.")
        request = RunRequest.parse(request.model_dump() | {"idempotency_key": key})
    run = await call.core.runner.start(call.caller, request)
    return with_warning(run.describe(call.caller, request.select), request, OF_A_RUN)


async def list_runs(call: ApiCall) -> Json:
    shown, has_more = await call.core.run_lister.newest(call.workspace_id, RunPeriodFilter.parse(call.query))
    names = await call.core.run_lister.key_names(call.workspace_id)
    summaries = []
    for run in shown:
        view = run.describe(call.caller, with_events=False)
        del view["result"], view["events"]
        summaries.append(view | {"keyName": names.get(run.principal_id, run.principal_id)})
    return {"runs": summaries, "nextCursor": shown[-1].id if has_more else None}


async def get_run(call: ApiCall) -> Json:
    query = call.request.query_params
    asked = _RunQuery.parse({"select": query.getlist("select"), "deadlineMs": query.get("deadlineMs")})
    run = await call.core.runner.get(call.workspace_id, call.id, asked.deadline_ms)
    return run.describe(call.caller, asked.select)


async def cancel_run(call: ApiCall) -> Json:
    return (await call.core.waiting_runs.cancel(call.caller, call.id)).describe(call.caller)


async def respond(call: ApiCall) -> Json:
    run = await call.core.waiting_runs.respond(call.caller, call.id, Answers.parse(await call.json()))
    return run.describe(call.caller)


async def reconcile(call: ApiCall) -> Json:
    outcome = Reconciliation.parse(await call.json()).outcome
    return (await call.core.reconciler.reconcile(call.caller, call.id, outcome)).describe(call.caller)


async def get_usage(call: ApiCall) -> Json:
    return await call.core.meter.describe(call.workspace_id)


_EVENTS = Contract(
    "Get a run's events, or follow them",
    shapes.Events,
    headers=("Last-Event-ID",),
    also_gives=((200, "text/event-stream"), (204, None)),
)
_run_route = partial(route, site_key=for_its_runs)
_START = Contract("Start a run", shapes.Run, RunRequest, headers=("Idempotency-Key",))
ROUTES = [
    route("POST", "/runs", start_run, _START, site_key=always, read_key=True),
    route("GET", "/runs", list_runs, Contract("List runs, newest first", shapes.Runs, query=RunPeriodFilter)),
    _run_route("GET", "/runs/{id}", get_run, Contract("Get a run, or wait for it", shapes.Run, query=_RunQuery)),
    _run_route("GET", "/runs/{id}/events", get_events, _EVENTS),
    _run_route(
        "POST",
        "/runs/{id}/responses",
        respond,
        Contract("Answer what a run waits for", shapes.Run, Answers),
        read_key=True,
    ),
    _run_route(
        "POST",
        "/runs/{id}/cancel",
        cancel_run,
        Contract("Stop a run from sending anything more", shapes.Run),
        read_key=True,
    ),
    _run_route("POST", "/runs/{id}/reconcile", reconcile, Contract("Settle a write", shapes.Run, Reconciliation)),
    route("GET", "/usage", get_usage, Contract("Get this month's usage", shapes.Usage)),
]
