"""The console's pages for sites and their tools."""

import secrets
from collections import defaultdict
from dataclasses import dataclass
from urllib.parse import quote

from starlette.responses import Response

from capabilities.basics import Json
from capabilities.errors import Problem
from capabilities.harness.slots import check_inputs, input_schema
from capabilities.registry.capability import Capability
from capabilities.registry.health import hints, recent_runs
from capabilities.runs.request import RunRequest
from mcp_server.auth.audiences import mcp_path
from mcp_server.console.latency import LatencyPlot, plot_of
from mcp_server.console.page_request import PageRequest, page
from mcp_server.console.pending import pending_decisions
from mcp_server.console.request_diagram import diagram_of
from mcp_server.console.runs import RUN_WAIT_MS
from mcp_server.console.workflow_plan import plan_of
from vault.tokens import digest

_PAGE_SIZE = 60
_MOST_OTHER_SITES = 200
_INPUT_PREFIX = "input."


@dataclass(frozen=True)
class ToolStatus:
    tool: Capability
    hints: Json
    plot: LatencyPlot | None


def path_of(capability_id: str) -> str:
    return f"/tools/{quote(capability_id, ':')}"


async def _status_of(call: PageRequest, tool: Capability) -> ToolStatus:
    recent = await recent_runs(call.core.database, call.workspace_id, tool)
    return ToolStatus(tool, hints(tool, recent), plot_of(recent))


async def overview(call: PageRequest) -> Response:
    directory, cursor = call.core.directory, call.query.get("cursor")
    site = await directory.site_for(call.caller, call.query.get("site"))
    tools, following = await directory.tools(call.workspace_id, site, cursor, _PAGE_SIZE)
    by_site: defaultdict[str, list[ToolStatus]] = defaultdict(list)
    for tool in sorted(tools, key=lambda tool: (tool.is_public, tool.site)):
        by_site[tool.site].append(await _status_of(call, tool))
    others = [] if site else [each for each in await directory.sites(call.workspace_id) if each["host"] not in by_site]
    shown = {"site": site, "by_site": by_site, "others": others[:_MOST_OTHER_SITES], "following": following}
    endpoint = call.public_url + mcp_path(site)
    return call.show("tools.html", 200, waiting=await pending_decisions(call), endpoint=endpoint, **shown)


async def show_tool(call: PageRequest, status: int = 200, fault: str = "") -> Response:
    tool = await call.core.catalog.get(call.workspace_id, call.id)
    return call.show(
        "tool.html",
        status,
        fault=fault,
        tool_status=await _status_of(call, tool),
        schema=input_schema(tool.harness.inputs),
        explained=await call.core.editor.explain(call.workspace_id, tool.id),
        diagram=None if tool.harness.is_workflow else diagram_of(tool.harness),
        plan=await plan_of(call.core.catalog, call.workspace_id, tool),
        attempt=secrets.token_hex(8),
    )


async def try_tool(call: PageRequest) -> Response:
    tool = await call.core.catalog.get(call.workspace_id, call.id)
    inputs = {
        name.removeprefix(_INPUT_PREFIX): value for name, value in call.form.items() if name.startswith(_INPUT_PREFIX)
    }
    # A second click, or a reload, sends the same form and gets the same run.
    idempotency_key = digest(repr(call.form)) if tool.harness.changes_a_site else None
    options = {"deadlineMs": RUN_WAIT_MS, "idempotencyKey": idempotency_key, "accountRefs": call.form.get("account")}
    try:
        check_inputs(tool.harness.inputs, inputs)
        run = await call.core.runner.start(
            call.caller, RunRequest.parse({"capability": tool.id, "input": inputs, **options})
        )
    except Problem as problem:
        return await show_tool(call, 422, problem.message)
    return call.go_to(f"/runs/{run.id}")


async def save_harness(call: PageRequest) -> Response:
    try:
        tool = await call.core.editor.update(call.caller, call.id, call.form.get("harness", "").encode())
    except Problem as problem:
        return await show_tool(call, 422, problem.message)
    return call.go_to(path_of(tool.id))


async def relearn(call: PageRequest) -> Response:
    try:
        tool = await call.core.learner.relearn(call.caller, call.id)
    except Problem as problem:
        return await show_tool(call, 422, problem.message)
    return call.go_to(path_of(tool.id))


async def forget(call: PageRequest) -> Response:
    await call.core.catalog.remove(call.workspace_id, call.id)
    return call.go_to("")


ROUTES = [
    page("GET", "", overview),
    page("GET", "/tools/{id}", show_tool),
    page("POST", "/tools/{id}", try_tool),
    page("POST", "/tools/{id}/harness", save_harness),
    page("POST", "/tools/{id}/relearn", relearn),
    page("POST", "/tools/{id}/forget", forget),
]
