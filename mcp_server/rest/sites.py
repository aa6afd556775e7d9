"""Routes that offer one site's tools. Its MCP server is in `tools/`."""

from functools import partial

from pydantic import Field
from starlette.responses import Response

from capabilities.basics import PUBLIC, Arguments, Json
from capabilities.errors import Problem
from capabilities.registry.capability import Capability
from capabilities.web.text import words
from capabilities.web.urls import as_site
from mcp_server.descriptions.site_api import CALL_HEADERS, site_document
from mcp_server.descriptions.skills import site_skill
from mcp_server.descriptions.tool_schemas import description_of, input_schema_of, output_schema_of, run_request
from mcp_server.rest.endpoints import MARKDOWN, ApiCall, Contract, for_its_site, route
from mcp_server.rest.runs import start_and_describe
from unbrowse_client import shapes


class _SiteListQuery(Arguments):
    q: str = Field(default="", max_length=2000, description="Part of a host, or what a site's tools do.")
    limit: int = Field(default=50, ge=1, le=1000)
    offset: int = Field(default=0, ge=0)


async def list_sites(call: ApiCall) -> Json:
    wanted, sites = _SiteListQuery.parse(call.query), await call.core.directory.sites(call.workspace_id)
    if part := "".join(words(as_site(wanted.q) if "." in wanted.q else wanted.q)):
        by_name = [each for each in sites if part in "".join(words(each["host"]))]
        # A search by task may cost a call to a provider, which someone with no key must not cause.
        sites = by_name if by_name or call.workspace_id == PUBLIC else await _for_a_task(call, sites, wanted.q)
    return {"total": len(sites), "sites": sites[wanted.offset :][: wanted.limit]}


async def _for_a_task(call: ApiCall, sites: list[Json], task: str) -> list[Json]:
    hosts = [match.tool.site for match in await call.core.tool_search.matches(call.workspace_id, task) if match.fits]
    return sorted((each for each in sites if each["host"] in hosts), key=lambda each: hosts.index(each["host"]))


async def _site(call: ApiCall) -> tuple[str, list[Capability]]:
    site = await call.core.directory.require_site(call.workspace_id, call.request.path_params["host"])
    return site, await call.core.directory.on_site(call.workspace_id, site)


async def get_site(call: ApiCall) -> Json:
    site, found = await _site(call)
    tools = [
        {
            "id": each.id,
            "name": each.tool_name,
            "title": each.harness.metadata.title,
            "description": description_of(each),
            "inputSchema": input_schema_of(each),
            "outputSchema": output_schema_of(each),
            "readOnly": not each.harness.changes_a_site,
            "public": each.is_public,
            "lifecycle": each.lifecycle,
        }
        for each in found
    ]
    return {"host": site, "tools": tools}


async def get_site_openapi(call: ApiCall) -> Json:
    return site_document(*await _site(call), call.public_url)


async def get_site_skill(call: ApiCall) -> Response:
    return Response(site_skill(*await _site(call), call.public_url), media_type=MARKDOWN)


async def call_tool(call: ApiCall) -> Json:
    named, arguments = call.request.path_params, await call.json()
    capability = await call.core.directory.tool_on_site(call.workspace_id, as_site(named["host"]), named["tool"])
    if not isinstance(arguments, dict):
        raise Problem("invalid_request", "Give the tool's inputs as a JSON object.")
    deadline = call.request.headers.get("x-unbrowse-deadline-ms")
    return await start_and_describe(call, run_request(capability, arguments, deadlineMs=deadline))


_CALL = Contract("Run a site's tool", shapes.Run, shapes.Object, headers=CALL_HEADERS)
_site_route = partial(route, site_key=for_its_site)
ROUTES = [
    route("GET", "/sites", list_sites, Contract("List the sites that have tools", shapes.Sites, query=_SiteListQuery)),
    _site_route("GET", "/sites/{host}", get_site, Contract("List a site's tools", shapes.Site)),
    _site_route("GET", "/sites/{host}/openapi.json", get_site_openapi, Contract("Get a site's OpenAPI", shapes.Object)),
    _site_route("GET", "/sites/{host}/skill.md", get_site_skill, Contract("Get a site as an Agent Skill", MARKDOWN)),
    _site_route("POST", "/sites/{host}/call/{tool}", call_tool, _CALL, read_key=True),
]
