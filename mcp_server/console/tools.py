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
from capabilities.runs.health import hints, recent_runs
from capabilities.runs.request import RunRequest
from mcp_server.auth.audiences import mcp_path
from mcp_server.console.latency import LatencyPlot, plot_of
from mcp_server.console.page_request import PageRequest, page
from mcp_server.console.request_diagram import chain_of
from mcp_server.console.responses import go_to
from mcp_server.console.runs import PATIENCE_MS, waiting_for
from vault.tokens import digest

_PAGE = 60
_FIELD = "input."


@dataclass(frozen=True)
class ToolStatus:
    tool: Capability
    hints: Json
    plot: LatencyPlot | None


def path_of(capability_id: str) -> str:
    return f"/tools/{quote(capability_id, ':')}"


async def _standing(visit: PageRequest, tool: Capability) -> ToolStatus:
    recent = await recent_runs(visit.core.database, visit.workspace_id, tool)
    return ToolStatus(tool, hints(tool, recent), plot_of(recent))


async def overview(visit: PageRequest) -> Response:
    listing, cursor = visit.core.directory, visit.query.get("cursor")
    site = await listing.site_for(visit.caller, visit.query.get("site"))
    tools, following = await listing.tools(visit.workspace_id, site, cursor, _PAGE)
    by_site: defaultdict[str, list[ToolStatus]] = defaultdict(list)
    for tool in sorted(tools, key=lambda tool: (tool.is_public, tool.site)):
        by_site[tool.site].append(await _standing(visit, tool))
    others = [] if site else [each for each in await listing.sites(visit.workspace_id) if each["host"] not in by_site]
    shown = {"site": site, "by_site": by_site, "others": others[:200], "following": following}
    endpoint = visit.public_url + mcp_path(site)
    return visit.show("tools.html", 200, waiting=await waiting_for(visit), endpoint=endpoint, **shown)


async def show_tool(visit: PageRequest, status: int = 200, fault: str = "") -> Response:
    tool = await visit.core.catalog.get(visit.workspace_id, visit.id)
    return visit.show(
        "tool.html",
        status,
        fault=fault,
        standing=await _standing(visit, tool),
        schema=input_schema(tool.harness.inputs),
        explained=await visit.core.editor.explain(visit.workspace_id, tool.id),
        chain=chain_of(tool.harness),
        attempt=secrets.token_hex(8),
    )


async def try_tool(visit: PageRequest) -> Response:
    tool = await visit.core.catalog.get(visit.workspace_id, visit.id)
    inputs = {name.removeprefix(_FIELD): value for name, value in visit.form.items() if name.startswith(_FIELD)}
    # A second click, or a reload, sends the same form and gets the same run.
    once = digest(repr(visit.form)) if tool.harness.writes else None
    options = {"deadlineMs": PATIENCE_MS, "idempotencyKey": once, "accountRefs": visit.form.get("account")}
    try:
        check_inputs(tool.harness.inputs, inputs)
        run = await visit.core.runner.start(
            visit.caller, RunRequest.parse({"capability": tool.id, "input": inputs, **options})
        )
    except Problem as problem:
        return await show_tool(visit, 422, problem.message)
    return go_to(f"/runs/{run.id}")


async def save_harness(visit: PageRequest) -> Response:
    try:
        tool = await visit.core.editor.update(visit.caller, visit.id, visit.form.get("harness", "").encode())
    except Problem as problem:
        return await show_tool(visit, 422, problem.message)
    return go_to(path_of(tool.id))


async def forget(visit: PageRequest) -> Response:
    await visit.core.catalog.remove(visit.workspace_id, visit.id)
    return go_to("")


ROUTES = [
    page("GET", "", overview),
    page("GET", "/tools/{id}", show_tool),
    page("POST", "/tools/{id}", try_tool),
    page("POST", "/tools/{id}/harness", save_harness),
    page("POST", "/tools/{id}/forget", forget),
]
