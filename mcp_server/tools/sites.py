"""The tool that says what the workspace has for each site."""

from collections import defaultdict

from pydantic import Field

from capabilities.basics import Arguments, Caller, Json
from capabilities.core import Core
from capabilities.web.urls import as_site, site_of
from mcp_server.tools.answers import shortened
from mcp_server.tools.credentials import origins_of
from mcp_server.tools.definition import BuiltInTool

_OF_A_TOOL = ("id", "tool", "title", "inputs", "public", "readOnly", "lifecycle", "signIn")


class SitesArguments(Arguments):
    site: str = Field(default="", max_length=4000, description="A host or a URL.")


async def list_sites(core: Core, caller: Caller, request: SitesArguments) -> Json:
    counts = {each["host"]: each["toolCount"] for each in await core.directory.sites(caller.workspace_id)}
    logins: defaultdict[str, list[Json]] = defaultdict(list)
    for login in await core.vault.logins.describe_all(caller.workspace_id):
        for host in set(map(site_of, origins_of(login))):
            has_session = host in map(site_of, login["sessions"])
            logins[host].append({"ref": login["ref"], "status": login["status"], "hasSession": has_session})
    hosts = [as_site(request.site)] if request.site else sorted({*counts, *logins})
    sites = [{"host": host, "toolCount": counts.get(host, 0), "logins": logins[host]} for host in hosts]
    if request.site:
        found = await core.directory.on_site(caller.workspace_id, hosts[0]) if hosts[0] in counts else []
        described = [each.describe() for each in found]
        sites[0]["tools"] = [{key: each[key] for key in _OF_A_TOOL if key in each} for each in described]
    return shortened({"sites": sites})


TOOLS = [
    BuiltInTool(
        "unbrowse.sites",
        "List the sites that have tools or saved logins, and whether a sign-in is kept. With `site`, also its tools.",
        SitesArguments,
        list_sites,
        read_only=True,
        read_key=True,
    )
]
