"""Tools that start and follow runs."""

from pydantic import Field

from capabilities.basics import Arguments, Caller, Json
from capabilities.core import Core
from capabilities.registry.capability import Capability
from capabilities.runs.answers import Answers, is_repeat
from capabilities.runs.reconciler import Reconciliation
from capabilities.runs.request import RunRequest, Selection
from capabilities.runs.run import Run
from mcp_server.descriptions.tool_schemas import run_request
from mcp_server.no_effect import OF_A_RUN
from mcp_server.tools.answers import shortened
from mcp_server.tools.definition import BuiltInTool

_WAIT_MS = 50_000
_CLOSED_REQUIREMENT_KEYS = ("id", "revision", "kind", "affectedAction", "state")
# Beside a few records these would be most of the answer. unbrowse.inspect has them.
_BOOKKEEPING = frozenset(
    {"workspaceId", "principalId", "phase", "stateRevision", "cost", "evidenceRefs", "createdAt", "durationMs"}
    | {"capabilityId", "harnessRevision"}
)


class RunIdArguments(Arguments):
    run_id: str


class InspectArguments(RunIdArguments):
    select: Selection = Field(default_factory=list, description="Keep only these parts of the result.")


class ResumeArguments(Answers, InspectArguments):
    pass


class ReconcileArguments(Reconciliation, RunIdArguments):
    pass


def _brief_requirement(requirement: Json) -> Json:
    if requirement["state"] != "open":
        return {key: requirement[key] for key in _CLOSED_REQUIREMENT_KEYS}
    # An approval's `reason` says in words what its `writes` would repeat.
    return {key: value for key, value in requirement.items() if key != "writes"}


def answer_of(viewer: Caller | None, run: Run, selection: list[str], *, is_whole: bool = False) -> Json:
    view = run.describe(viewer, selection, with_events=False)
    view["requirements"] = [_brief_requirement(each) for each in view["requirements"]]
    if run.has_outputs and run.status == "succeeded" and run.request.capability and not is_whole:
        view = {key: value for key, value in view.items() if key not in _BOOKKEEPING}
    return shortened({key: value for key, value in view.items() if value is not None and value != []}, selection)


async def start(core: Core, caller: Caller, request: RunRequest) -> Json:
    return answer_of(caller, await core.runner.start(caller, request), request.select)


async def inspect(core: Core, caller: Caller, request: InspectArguments) -> Json:
    return answer_of(caller, await core.runner.get(caller.workspace_id, request.run_id), request.select, is_whole=True)


async def cancel(core: Core, caller: Caller, request: RunIdArguments) -> Json:
    return answer_of(caller, await core.waiting_runs.cancel(caller, request.run_id), [])


async def resume(core: Core, caller: Caller, request: ResumeArguments) -> Json:
    if request.idempotency_key and is_repeat(await core.runner.get(caller.workspace_id, request.run_id), request):
        return answer_of(caller, await core.runner.get(caller.workspace_id, request.run_id, _WAIT_MS), request.select)
    return answer_of(caller, await core.waiting_runs.respond(caller, request.run_id, request), request.select)


async def reconcile(core: Core, caller: Caller, request: ReconcileArguments) -> Json:
    return answer_of(caller, await core.reconciler.reconcile(caller, request.run_id, request.outcome), [])


async def call_capability(core: Core, caller: Caller, capability: Capability, arguments: Json) -> Json:
    return await start(core, caller, run_request(capability, arguments))


TOOLS = [
    BuiltInTool(
        "unbrowse.run",
        "Run a capability. Give `capability` with its `input`, or a `task` in words. With a `targetUrl` that no tool "
        "covers, it reads that page or uses the site's search, and keeps that as a tool. `succeeded` means that the "
        "outcome was checked; a failure says what to do next. A list is whole only with `complete: true`. One with "
        "`nextInputs` goes on: call again with those added, or give `maxItems`. On "
        "`input_required`, answer its open `requirements` with unbrowse.resume, or give the user their "
        "`interactionUrl`. On `outcome_unknown` a write may have landed: never run it again, call unbrowse.reconcile.",
        RunRequest,
        start,
        read_key=True,
        destructive=True,
        hosted=OF_A_RUN,
        undescribed=("input", "format", "timeoutMs", "targetUrl", "allowedDestinations"),
    ),
    BuiltInTool(
        "unbrowse.inspect",
        "Get a run that was still working, or with `select` the rest of a shortened result.",
        InspectArguments,
        inspect,
        undescribed=("select",),
        read_only=True,
        read_key=True,
    ),
    BuiltInTool(
        "unbrowse.resume",
        "Answer what an `input_required` run asks for: a missing input, one of its `options`, a one-time code, or "
        "approval of a write. Approve only what the user has asked for. An earlier answer can be given anew. Never "
        "send a password: the user types it at `signIn.url`, the run then goes on by itself, and unbrowse.inspect "
        "has its result.",
        ResumeArguments,
        resume,
        read_key=True,
        hosted=("idempotencyKey",),
        undescribed=("select",),
        destructive=True,
    ),
    BuiltInTool(
        "unbrowse.cancel",
        "Stop a run from sending anything more. Its `knownEffects` say what it has sent, which is not undone.",
        RunIdArguments,
        cancel,
        read_key=True,
    ),
    BuiltInTool(
        "unbrowse.reconcile",
        "Settle an `outcome_unknown` run by reading the site again. It sends no write. Until the run is settled, "
        "the same write is refused. Never guess `outcome`: a wrong not_landed lets the write be made twice.",
        ReconcileArguments,
        reconcile,
    ),
]
