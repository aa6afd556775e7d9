"""Tools for one-off reads."""

from pydantic import Field

from capabilities.basics import Caller, Json
from capabilities.core import Core
from capabilities.pages.requests import MapRequest, ScrapeRequest
from mcp_server.tools.answers import shortened
from mcp_server.tools.definition import BuiltInTool


class ScrapeArguments(ScrapeRequest):
    country: str | None = Field(default=None, description="Has no effect.")


async def scrape(core: Core, caller: Caller, request: ScrapeRequest) -> Json:
    return shortened(await core.scraper.scrape(caller, request))


async def map_site(core: Core, caller: Caller, request: MapRequest) -> Json:
    return shortened(await core.site_mapper.map(caller, request))


TOOLS = [
    BuiltInTool(
        "unbrowse.scrape",
        "Read any page, PDF or sheet once, signed in if a login is saved. Keeps no tool.",
        ScrapeArguments,
        scrape,
        hosted=("country",),
        read_only=True,
        read_key=True,
        unlisted=("accountRefs", "deadlineMs"),
    ),
    BuiltInTool(
        "unbrowse.map",
        "List a site's pages, from its sitemaps and this page's links.",
        MapRequest,
        map_site,
        read_only=True,
        read_key=True,
        unlisted=("render", "fresh", "accountRefs", "deadlineMs"),
    ),
]
