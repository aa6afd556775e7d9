"""Tools that start and follow runs, and each learned capability as a tool."""

from pydantic import Field

from capabilities.basics import Arguments, Caller, Json
from capabilities.core import Core
from capabilities.harness.slots import input_schema
from capabilities.registry.capability import Capability
from capabilities.runs.request import RunRequest, Selection
from capabilities.runs.requirements import Answers
from capabilities.runs.run import Run
from mcp_server.tools.answers import shortened
from mcp_server.tools.definition import Tool

_OPTIONS = {
    "select": 'Keep only these parts of the result, e.g. ["items[].{name,price}"].',
    "accountRefs": "Which login to use, by its vault:// ref or its label, if the site has several.",
}


class Cancel(Arguments):
    run_id: str


class Inspect(Cancel):
    select: Selection = Field(default_factory=list)


class Resume(Answers, Inspect):
    pass


def _answer(run: Run, selection: list[str]) -> Json:
    view = run.describe(selection, with_events=False)
    return shortened({key: value for key, value in view.items() if value is not None and value != []}, selection)


async def start(core: Core, caller: Caller, request: RunRequest) -> Json:
    return _answer(await core.runner.start(caller, request), request.select)


async def inspect(core: Core, caller: Caller, request: Inspect) -> Json:
    return _answer(await core.runner.get(caller.workspace_id, request.run_id), request.select)


async def cancel(core: Core, caller: Caller, request: Cancel) -> Json:
    return _answer(await core.waiting.cancel(caller, request.run_id), [])


async def resume(core: Core, caller: Caller, request: Resume) -> Json:
    return _answer(await core.waiting.respond(caller, request.run_id, request), request.select)


async def call_capability(core: Core, caller: Caller, capability: Capability, arguments: Json) -> Json:
    inputs = dict(arguments)
    options = {name: inputs.pop(name, None) for name in _OPTIONS if name not in capability.harness.slots}
    return await start(core, caller, RunRequest.parse({"capability": capability.id, "input": inputs, **options}))


def capability_input_schema(capability: Capability) -> Json:
    schema = input_schema(capability.harness.slots)
    for name in _OPTIONS if capability.harness.sign_in else ["select"]:
        schema["properties"].setdefault(
            name, {"type": "array", "items": {"type": "string"}, "description": _OPTIONS[name]}
        )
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
        "that exist. `succeeded` means that the answer passed its checks; a failure says what to do next. "
        "On `input_required`, give the user `signIn.url` to open, or answer with unbrowse.resume.",
        RunRequest,
        start,
        read_only=True,
        unlisted=("authorizationRef", "egress", "executionPlane", "interactionMode"),
    ),
    Tool(
        "unbrowse.inspect",
        "Get a run's status and result. Use it for a run that was still working, or with `select` to read the rest "
        "of a result that was shortened.",
        Inspect,
        inspect,
        read_only=True,
    ),
    Tool(
        "unbrowse.resume",
        "Answer what an `input_required` run asks for: a one-time `code`, or which `account` to use. Never send a "
        "password: the user types it at `signIn.url`, the run then goes on by itself, and "
        "unbrowse.inspect has its result.",
        Resume,
        resume,
    ),
    Tool("unbrowse.cancel", "Stop a run that is still working or waiting.", Cancel, cancel),
]
