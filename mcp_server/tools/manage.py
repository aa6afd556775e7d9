"""The tool that explains a capability, and edits it."""

from typing import Literal, Self

from pydantic import Field, model_validator

from capabilities.basics import Arguments, Caller, Json
from capabilities.core import Core
from capabilities.errors import Problem
from mcp_server.tools.answers import LARGEST_ANSWER, shortened, size
from mcp_server.tools.definition import BuiltInTool
from mcp_server.tools.progress import current_activity

_ACTION_BY_ARGUMENT = {"harness": "update", "title": "rename", "revision": "rollback"}


class ManageArguments(Arguments):
    capability: str = Field(max_length=400, description="Its id, or its tool's name.")
    action: Literal["explain", "export", "update", "rename", "rollback", "relearn", "forget"]
    harness: str | None = Field(default=None, description="update: the whole YAML from export, with your changes.")
    title: str | None = Field(default=None, max_length=200, description="rename: the tool is named after it.")
    revision: int | None = Field(default=None, ge=1, lt=1 << 31, description="rollback: by default, the one before.")

    @model_validator(mode="after")
    def _has_what_it_needs(self) -> Self:
        for name, action in _ACTION_BY_ARGUMENT.items():
            if getattr(self, name) is not None and self.action != action:
                raise ValueError(f"`{name}` goes with the action {action}")
            if getattr(self, name) is None and self.action == action != "rollback":
                raise ValueError(f"{action} needs `{name}`")
        return self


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
        "Look into a capability, or change it. explain: where each value comes from, what is "
        "checked and was tested, what was dropped, and its revisions. export: its harness as YAML, to edit and send "
        "back with update. rename: a new title and tool name; the id stays. rollback: an earlier revision. "
        "relearn: from its recording; no write is sent. forget: "
        "delete it and its recordings for good. To teach it afresh, pass its id as `replace` when you finish or learn.",
        ManageArguments,
        manage,
        destructive=True,
    )
]
