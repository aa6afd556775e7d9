"""Routes that find capabilities, and share them."""

from typing import Any
from urllib.parse import quote

from pydantic import Field
from starlette.responses import Response

from capabilities.basics import Arguments, Json
from capabilities.harness.slots import input_schema
from capabilities.registry.discovery.search import Discovery
from mcp_server.descriptions.skills import capability_skill, skill_name
from mcp_server.no_effect import OF_AN_INDEXING, with_warning
from mcp_server.rest.endpoints import API, MARKDOWN, ApiCall, Contract, route
from mcp_server.tools.indexing import NewIndexing, describe_indexing
from unbrowse_client import shapes


class _Publication(Arguments):
    inputs: dict[str, Any] = Field(default_factory=dict, description="To try the copy with. They become its examples.")


class _PackQuery(Arguments):
    site: str | None = None


class _NewPack(Arguments):
    files: dict[str, str] = Field(max_length=5000, description="Each harness as YAML, by its file's name.")


async def discover(call: ApiCall) -> Json:
    request = Discovery.parse(await call.json())
    return with_warning(await call.core.views.discover(call.caller, request), request, ["minVersion"])


async def list_skills(call: ApiCall) -> Json:
    skills = []
    for each in await call.core.directory.offered(call.workspace_id):
        url = f"{call.public_url}{API}/learned/{quote(each.id, ':')}"
        about = {"id": each.id, "name": skill_name(each.site, each.name), "title": each.harness.metadata.title}
        about |= {"description": each.description, "site": each.site}
        use = {
            "public": each.is_public,
            "readOnly": not each.harness.changes_a_site,
            "inputSchema": input_schema(each.harness.inputs),
        }
        skills.append({**about, **use, "skillUrl": f"{url}/skill.md", "harnessUrl": f"{url}/harness.yaml"})
    return {"skills": skills}


async def get_skill(call: ApiCall) -> Response:
    capability = await call.core.catalog.get(call.workspace_id, call.id)
    return Response(capability_skill(capability, call.public_url), media_type=MARKDOWN)


async def publish(call: ApiCall) -> Json:
    inputs = _Publication.parse(await call.json()).inputs
    return await call.core.views.describe(
        call.workspace_id, await call.core.public_registry.publish(call.caller, call.id, inputs)
    )


async def withdraw(call: ApiCall) -> Json:
    return {"removed": await call.core.public_registry.withdraw(call.caller, call.id)}


async def export_pack(call: ApiCall) -> Json:
    return {"files": await call.core.packs.export(call.workspace_id, _PackQuery.parse(call.query).site)}


async def import_pack(call: ApiCall) -> Json:
    return {"imported": await call.core.packs.take_in(call.caller, _NewPack.parse(await call.json()).files)}


async def start_indexing(call: ApiCall) -> Json:
    request = NewIndexing.parse(await call.json())
    indexing_id = await call.core.indexer.start(call.workspace_id, request.url)
    return with_warning(await describe_indexing(call.core, call.workspace_id, indexing_id), request, OF_AN_INDEXING)


async def get_indexing(call: ApiCall) -> Json:
    return await describe_indexing(call.core, call.workspace_id, call.id)


ROUTES = [
    route(
        "POST",
        "/capabilities/search",
        discover,
        Contract("Find the tools for a task", shapes.Discovered, Discovery),
        read_key=True,
    ),
    route("GET", "/skills", list_skills, Contract("List every capability as a skill", shapes.Skills)),
    route("GET", "/learned/{id}/skill.md", get_skill, Contract("Get a capability as an Agent Skill", MARKDOWN)),
    route("POST", "/learned/{id}/publish", publish, Contract("Publish a copy", shapes.Capability, _Publication)),
    route("DELETE", "/learned/{id}/publish", withdraw, Contract("Withdraw the published copy", shapes.Removed)),
    route("GET", "/pack", export_pack, Contract("Export harnesses", shapes.Pack, query=_PackQuery)),
    route("POST", "/pack", import_pack, Contract("Import harnesses, all or none", shapes.ImportedPack, _NewPack)),
    route("POST", "/index", start_indexing, Contract("Index a site", shapes.Indexing, NewIndexing, status=202)),
    route("GET", "/index/{id}", get_indexing, Contract("Follow the indexing of a site", shapes.Indexing)),
]
