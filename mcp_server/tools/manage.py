"""The tool that explains a capability, and edits it."""

from typing import Literal, Self

from pydantic import Field, model_validator

from capabilities.basics import Arguments, Caller, Json
from capabilities.core import Core
from capabilities.errors import Problem
from capabilities.harness.input_changes import InputChanges
from capabilities.learning.lessons import OutputExample
from mcp_server.tools.answers import LARGEST_ANSWER, shortened, size
from mcp_server.tools.definition import BuiltInTool
from mcp_server.tools.progress import current_activity

_ACTIONS_BY_ARGUMENT = {
    "harness": ("update", "import"),
    "title": ("rename",),
    "revision": ("rollback",),
    "outputs": ("outputs",),
    "inputs": ("inputs",),
}
_WORKFLOW = """apiVersion: unbrowse/v1alpha1
kind: Workflow
metadata: {name: log_hits, title: Log hits}
slots: {q: {}}
steps:
- {id: find, capability: ID, input: {query: {slot: q}}}
- {id: open, capability: ID, each: {from: find, json: "$.items[*]"}, input: {id: {item: $.id}}}
- {id: log, capability: ID, each: {from: open}, input: {text: {concat: [{item: $.name}, ": ", {from: open, json: $.record.price}]}}}
"""  # noqa: E501


class ManageArguments(Arguments):
    capability: str = Field(default="", max_length=400, description="Its id, or its tool's name.")
    action: Literal[
        "explain", "outputs", "inputs", "export", "update", "import", "rename", "rollback", "relearn", "forget"
    ]
    outputs: OutputExample = Field(
        default=None, description="One record of an answer that it has given, or [{…}] for a list."
    )
    inputs: InputChanges | None = Field(
        default=None, description='{"town": {"optional": true}}; also `default`, `rename`.'
    )
    harness: str | None = Field(default=None, description="update, import: the whole YAML.")
    title: str | None = Field(default=None, max_length=200, description="rename: the tool is named after it.")
    revision: int | None = Field(default=None, ge=1, lt=1 << 31, description="rollback: by default, the one before.")

    @model_validator(mode="after")
    def _has_what_it_needs(self) -> Self:
        if not self.capability and self.action != "import":
            raise ValueError(f"{self.action} needs `capability`")
        for name, actions in _ACTIONS_BY_ARGUMENT.items():
            if getattr(self, name) is not None and self.action not in actions:
                raise ValueError(f"`{name}` goes with the action {actions[0]}")
            if getattr(self, name) is None and self.action in actions and self.action != "rollback":
                raise ValueError(f"{self.action} needs `{name}`")
        return self


class ForgetArguments(Arguments):
    capability: str = Field(min_length=1, max_length=400, description="Its id, or its tool's name.")


async def forget(core: Core, caller: Caller, request: ForgetArguments) -> Json:
    return await manage(core, caller, ManageArguments(capability=request.capability, action="forget"))


async def manage(core: Core, caller: Caller, request: ManageArguments) -> Json:
    workspace_id, name = caller.workspace_id, request.capability
    match request.action:
        case "explain":
            return shortened(await core.editor.explain(workspace_id, name))
        case "export":
            return await _export(core, workspace_id, name)
        case "forget":
            return {"removed": await core.catalog.remove(workspace_id, name)}
        case "update":
            changed = await core.editor.update(caller, name, (request.harness or "").encode(errors="replace"))
        case "import":
            changed = await core.learner.import_harness(caller, (request.harness or "").encode(errors="replace"))
        case "outputs":
            changed = await core.narrower.narrow(caller, name, request.outputs)
        case "inputs":
            changed = await core.editor.change_inputs(workspace_id, name, request.inputs or {})
        case "rename":
            changed = await core.editor.rename(workspace_id, name, request.title or "")
        case "rollback":
            changed = await core.editor.roll_back(workspace_id, name, request.revision)
        case "relearn":
            changed = await core.learner.relearn(caller, name, current_activity())
    return shortened(await core.views.describe(workspace_id, changed))


async def _export(core: Core, workspace_id: str, name: str) -> Json:
    """Give the harness, never shortened, since what comes back in an update is taken for the whole."""
    capability = await core.catalog.get(workspace_id, name)
    answer = {"id": capability.id, "revision": capability.revision, "harness": capability.yaml}
    if size(answer) > LARGEST_ANSWER:
        raise Problem("too_large", f"This harness is too long for an answer. Use `unbrowse export {capability.id}`.")
    return answer


TOOLS = [
    BuiltInTool(
        "unbrowse.manage",
        "Look into a capability, or change it. explain: its requests, checks and revisions. outputs: return just these "
        "fields, typed. export its YAML, and send it back with update; import adds one. relearn: from its recording. "
        "forget: delete it. To chain tools into one, import a workflow:\n"
        f"{_WORKFLOW}"
        "`from` reads an earlier step's result (of a step with each: for the same item). A step may also have "
        "maxItems, select, and key: [inputs] to never repeat a write.",
        ManageArguments,
        manage,
        undescribed=("capability", "revision", "title"),
        destructive=True,
        read_key=lambda asked: asked.action in ("explain", "export"),
    )
]
FORGET = BuiltInTool(
    "unbrowse.forget",
    "Delete a capability of this workspace. A public one only leaves the tool list.",
    ForgetArguments,
    forget,
    destructive=True,
)
