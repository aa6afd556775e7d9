"""The console's pages for sites and their tools."""

import secrets
from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from urllib.parse import quote

from starlette.responses import Response

from capabilities.basics import Json
from capabilities.codecs.tree import as_text
from capabilities.errors import Problem
from capabilities.harness.slots import check_inputs, input_schema
from capabilities.registry.capability import Capability, without_lineage
from capabilities.registry.directory import by_ids
from capabilities.registry.health import hints, recent_runs, reflects_on_tool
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
_LONGEST_QUERY = 200
_INPUT_PREFIX = "input."


@dataclass(frozen=True)
class ToolStatus:
    tool: Capability
    hints: Json
    plot: LatencyPlot | None
    unplotted: Counter[str]
    """How the recent runs stand that say nothing about the tool itself, such as one that found nothing."""

    @property
    def health(self) -> str:
        if self.hints["health"] != "untested":
            return str(self.hints["health"])
        return "not_judged" if self.unplotted else "not_run_yet"  # "untested" would seem to deny its proof


def path_of(capability_id: str) -> str:
    return f"/tools/{quote(capability_id, ':')}"


def path_after_teaching(tool: Capability) -> str:
    """The tool's page, which then warns of a revision that the lesson replaced."""
    return path_of(tool.id) + (f"?replaced={tool.revision - 1}" if tool.revision > 1 else "")


async def _status_of(call: PageRequest, tool: Capability) -> ToolStatus:
    recent = await recent_runs(call.core.database, call.workspace_id, tool)
    others = (run for run in recent if not reflects_on_tool(run))
    unplotted = Counter(run.error["code"] if run.status == "failed" else run.status for run in others)
    return ToolStatus(tool, hints(tool, recent), plot_of(recent), unplotted)


async def overview(call: PageRequest) -> Response:
    directory, cursor = call.core.directory, call.query.get("cursor")
    site = await directory.site_for(call.caller, call.query.get("site"))
    if query := call.query.get("q", "").strip():
        return await _search(call, query, site)
    tools, following = await directory.tools(call.workspace_id, site, cursor, _PAGE_SIZE)
    by_site: defaultdict[str, list[ToolStatus]] = defaultdict(list)
    for tool in sorted(tools, key=lambda tool: (tool.is_public, tool.site)):
        by_site[tool.site].append(await _status_of(call, tool))
    others = [] if site else [each for each in await directory.sites(call.workspace_id) if each["host"] not in by_site]
    shown = {"site": site, "by_site": by_site, "others": others[:_MOST_OTHER_SITES], "following": following}
    endpoint = call.public_url + mcp_path(site)
    return call.show("tools.html", 200, waiting=await pending_decisions(call), endpoint=endpoint, **shown)


async def _search(call: PageRequest, query: str, site: str | None) -> Response:
    """Those whose name has the text come first, since discovery knows only whole words."""
    if len(query) > _LONGEST_QUERY or "\0" in query:
        raise Problem("invalid_request", f"A search is plain text of at most {_LONGEST_QUERY} characters.")
    core, workspace_id = call.core, call.workspace_id
    ids = await core.directory.named_like(workspace_id, query, site, _PAGE_SIZE)
    ids += [match.tool.id for match in await core.views.tool_search.matches(workspace_id, query, site)]
    ids = list(dict.fromkeys(ids))[:_PAGE_SIZE]
    tools = await core.database.read(lambda connection: by_ids(connection, workspace_id, ids))
    found = [await _status_of(call, tool) for tool in tools]
    endpoint = call.public_url + mcp_path(site)
    return call.show("tools.html", 200, site=site, endpoint=endpoint, query=query, found=found, most=_PAGE_SIZE)


async def show_tool(call: PageRequest, status: int = 200, fault: str = "") -> Response:
    return await draw_tool(call, await call.core.catalog.get(call.workspace_id, call.id), status, fault=fault)


async def draw_tool(call: PageRequest, tool: Capability, status: int, **content: object) -> Response:
    catalog, is_learned = call.core.catalog, tool.source is None and not tool.is_public
    return call.show(
        "tool.html",
        status,
        tool_status=await _status_of(call, tool),
        tool_version=tool.version,
        notes=without_lineage(tool.notes, tool.revision),
        endpoint=call.public_url + mcp_path(tool.site),
        schema=input_schema(tool.harness.inputs),
        given=await _inputs_to_show(call),
        explained=await call.core.editor.explain(call.workspace_id, tool.id),
        diagram=None if tool.harness.is_workflow else diagram_of(tool.harness),
        plan=await plan_of(catalog, call.workspace_id, tool),
        edited_tool=await catalog.edited_for_same_task(call.workspace_id, tool.harness) if is_learned else None,
        attempt=secrets.token_hex(8),
        **content,
    )


def inputs_in(fields: Mapping[str, str]) -> dict[str, str]:
    return {name.removeprefix(_INPUT_PREFIX): text for name, text in fields.items() if name.startswith(_INPUT_PREFIX)}


async def _inputs_to_show(call: PageRequest) -> dict[str, str]:
    """What was typed, or what a link gives. "Run again" names its run, whose inputs may be too long for an address."""
    if not call.form and (run_id := call.query.get("again")):
        run = await call.core.ledger.get(call.workspace_id, run_id)
        return {name: as_text(value) for name, value in run.inputs.items()}
    return inputs_in(call.form or call.query)


async def try_tool(call: PageRequest) -> Response:
    tool = await call.core.catalog.get(call.workspace_id, call.id)
    inputs = inputs_in(call.form)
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


ROUTES = [
    page("GET", "", overview),
    page("GET", "/tools/{id}", show_tool),
    page("POST", "/tools/{id}", try_tool),
]
