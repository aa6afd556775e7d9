"""Changing a tool in the console: its harness, its title, its revisions, and deleting it.

Each form names the revision that its page showed. The catalogue compares that again as it saves.
"""

import asyncio

from starlette.responses import JSONResponse, Response

from capabilities.automation.tool_uses import ToolUse, uses_of
from capabilities.basics import Json
from capabilities.errors import Problem
from capabilities.registry.capability import Capability, without_lineage
from capabilities.runs.states import IN_PROGRESS
from mcp_server.console.line_diff import hunks_between
from mcp_server.console.page_request import PageRequest, page
from mcp_server.console.tools import draw_tool, path_after_teaching, path_of, show_tool


def _status_for(problem: Problem) -> int:
    return 409 if problem.code == "stale_revision" else 422


def _mistakes_in(problem: Problem) -> list[Json]:
    return problem.details if problem.code == "invalid_harness" and problem.details else [{"message": problem.message}]


async def _tool_as_seen(call: PageRequest) -> Capability:
    tool = await call.core.catalog.own(call.workspace_id, call.id)
    call.require_unchanged(tool.version)
    return tool


async def check_harness(call: PageRequest) -> Response:
    tool = await call.core.catalog.own(call.workspace_id, call.id)
    try:
        await call.core.editor.checked(call.caller, tool, call.form.get("harness", "").encode())
    except Problem as problem:
        return JSONResponse({"mistakes": _mistakes_in(problem)})
    return JSONResponse({"mistakes": []})


async def save_harness(call: PageRequest) -> Response:
    text = call.form.get("harness", "")
    if not (tool := await call.core.catalog.find(call.workspace_id, call.id)):
        return await _show_conflict(call, text)
    try:
        call.require_unchanged(tool.version)
        await call.core.editor.update(call.caller, tool.id, text.encode(), based_on=tool)
    except Problem as problem:
        if problem.code in ("stale_revision", "not_found"):
            return await _show_conflict(call, text)
        return await draw_tool(call, tool, 422, draft=text, mistakes=_mistakes_in(problem))
    return call.go_to(path_of(tool.id))


async def _show_conflict(call: PageRequest, text: str) -> Response:
    """Give the person's text back, beside what has become of the tool."""
    if not (tool := await call.core.catalog.find(call.workspace_id, call.id)):
        return call.show("tool_gone.html", 409, draft=text)
    hunks = await asyncio.to_thread(hunks_between, tool.yaml, text)
    return await draw_tool(call, tool, 409, draft=text, is_conflict=True, hunks=hunks)


async def rename(call: PageRequest) -> Response:
    try:
        tool = await _tool_as_seen(call)
        await call.core.editor.rename(call.workspace_id, tool.id, call.form.get("title", ""), based_on=tool)
    except Problem as problem:
        return await show_tool(call, _status_for(problem), problem.message)
    return call.go_to(path_of(tool.id))


async def relearn(call: PageRequest) -> Response:
    try:
        learned = await call.core.learner.relearn(call.caller, (await _tool_as_seen(call)).id)
    except Problem as problem:
        return await show_tool(call, _status_for(problem), problem.message)
    return call.go_to(path_after_teaching(learned))


async def _revision_named(call: PageRequest, tool: Capability) -> Capability:
    number = call.request.path_params["number"]
    is_a_number = number.isdecimal() and len(number) < 10
    if is_a_number and (found := await call.core.catalog.at_revision(call.workspace_id, tool.id, int(number))):
        return found
    raise Problem("not_found", f"That is no revision of this tool. Its newest is {tool.revision}.")


async def show_revision(call: PageRequest, status: int = 200, fault: str = "") -> Response:
    tool = await call.core.catalog.get(call.workspace_id, call.id)
    shown = await _revision_named(call, tool)
    before = await call.core.catalog.at_revision(call.workspace_id, tool.id, shown.revision - 1)
    return call.show(
        "tool_revision.html",
        status,
        fault=fault,
        tool=tool,
        tool_version=tool.version,
        shown=shown,
        notes=without_lineage(shown.notes, shown.revision),
        its_changes=await asyncio.to_thread(hunks_between, before.yaml, shown.yaml) if before else [],
        going_back=await asyncio.to_thread(hunks_between, tool.yaml, shown.yaml),
    )


async def roll_back(call: PageRequest) -> Response:
    try:
        tool = await _tool_as_seen(call)
        wanted = await _revision_named(call, tool)
        await call.core.editor.roll_back(call.workspace_id, tool.id, wanted.revision, based_on=tool)
    except Problem as problem:
        return await show_revision(call, _status_for(problem), problem.message)
    return call.go_to(path_of(tool.id))


def _deletion_version(tool: Capability, uses: list[ToolUse]) -> object:
    """Runs in progress do not count, or a busy tool could never be deleted."""
    lasting = [use.id for use in uses if not (use.kind == "run" and use.status in IN_PROGRESS)]
    return [tool.version, lasting]


async def confirm_deletion(call: PageRequest, status: int = 200, fault: str = "") -> Response:
    tool = await call.core.catalog.own(call.workspace_id, call.id)
    uses = await uses_of(call.core.database, call.workspace_id, tool.id)
    seen = _deletion_version(tool, uses)
    return call.show("tool_deletion.html", status, fault=fault, tool=tool, uses=uses, deletion_version=seen)


async def forget(call: PageRequest) -> Response:
    tool = await call.core.catalog.own(call.workspace_id, call.id)
    uses = await uses_of(call.core.database, call.workspace_id, tool.id)
    try:
        call.require_unchanged(_deletion_version(tool, uses))
        await call.core.catalog.remove(call.workspace_id, tool.id, based_on=tool)
    except Problem as problem:
        return await confirm_deletion(call, _status_for(problem), problem.message)
    return call.go_to("")


ROUTES = [
    page("POST", "/tools/{id}/check", check_harness),
    page("POST", "/tools/{id}/harness", save_harness),
    page("POST", "/tools/{id}/title", rename),
    page("POST", "/tools/{id}/relearn", relearn),
    page("GET", "/tools/{id}/revisions/{number}", show_revision),
    page("POST", "/tools/{id}/revisions/{number}", roll_back),
    page("GET", "/tools/{id}/forget", confirm_deletion),
    page("POST", "/tools/{id}/forget", forget),
]
