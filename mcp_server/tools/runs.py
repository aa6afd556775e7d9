"""Tools that start and follow runs, and each learned capability as a tool."""

from pydantic import Field

from capabilities.basics import Arguments, Caller, Json
from capabilities.core import Core
from capabilities.harness.slots import input_schema
from capabilities.registry.capability import Capability
from capabilities.runs.request import RunRequest, Selection
from capabilities.runs.run import Run
from mcp_server.tools.answers import shortened
from mcp_server.tools.definition import Tool

_SELECT = {
    "type": "array",
    "items": {"type": "string"},
    "description": 'Keep only these parts of the result, e.g. ["items[].{name,price}"].',
}


class Cancel(Arguments):
    run_id: str


class Inspect(Cancel):
    select: Selection = Field(default_factory=list)


def _answer(run: Run, selection: list[str]) -> Json:
    view = run.describe(selection, with_events=False)
    return shortened({key: value for key, value in view.items() if value is not None and value != []}, selection)


async def start(core: Core, caller: Caller, request: RunRequest) -> Json:
    return _answer(await core.runner.start(caller, request), request.select)


async def inspect(core: Core, caller: Caller, request: Inspect) -> Json:
    return _answer(await core.runner.get(caller.workspace_id, request.run_id), request.select)


async def cancel(core: Core, caller: Caller, request: Cancel) -> Json:
    return _answer(await core.runner.cancel(caller.workspace_id, request.run_id), [])


async def call_capability(core: Core, caller: Caller, capability: Capability, arguments: Json) -> Json:
    inputs = dict(arguments)
    selection = None if "select" in capability.harness.slots else inputs.pop("select", None)
    return await start(
        core, caller, RunRequest.parse({"capability": capability.id, "input": inputs, "select": selection})
    )


def capability_input_schema(capability: Capability) -> Json:
    schema = input_schema(capability.harness.slots)
    schema["properties"].setdefault("select", _SELECT)
    return schema


def capability_output_schema(capability: Capability) -> Json:
    """It holds for every status, and for a refused call."""
    text = {"type": "string"}
    properties = {
        "runId": text,
        "status": text,
        "verified": {"type": "boolean"},
        "result": {"type": "object", **capability.result_schema},
        "error": {"type": "object", "properties": {"code": text, "message": text}},
    }
    return {"type": "object", "properties": properties}


TOOLS = [
    Tool(
        "unbrowse.run",
        "Run a learned capability over plain HTTP, in milliseconds and with no browser. Give its id as `capability`, "
        "with its `input`; each is also listed as a my__ tool. With only a `task`, it answers with the capabilities "
        "that exist. `succeeded` means that the answer passed its checks; a failure says what to do next.",
        RunRequest,
        start,
        read_only=True,
        unlisted=("accountRefs", "authorizationRef", "egress", "executionPlane", "interactionMode"),
    ),
    Tool(
        "unbrowse.inspect",
        "Get a run's status and result. Use it for a run that was still working, or with `select` to read the rest "
        "of a result that was shortened.",
        Inspect,
        inspect,
        read_only=True,
    ),
    Tool("unbrowse.cancel", "Stop a run that is still working.", Cancel, cancel),
]
