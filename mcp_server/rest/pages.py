"""Routes for one-off reads."""

from capabilities.basics import Json
from capabilities.pages.requests import MapRequest
from mcp_server.no_effect import with_warning
from mcp_server.rest.endpoints import ApiCall, Contract, route
from mcp_server.tools.pages import ScrapeArguments
from unbrowse_client import shapes


async def scrape(call: ApiCall) -> Json:
    request = ScrapeArguments.parse(await call.json())
    return with_warning(await call.core.scraper.scrape(call.caller, request), request, ["country"])


async def map_site(call: ApiCall) -> Json:
    return await call.core.site_mapper.map(call.caller, MapRequest.parse(await call.json()))


ROUTES = [
    route("POST", "/scrape", scrape, Contract("Read a page once", shapes.ScrapedPage, ScrapeArguments), read_key=True),
    route("POST", "/map", map_site, Contract("List a site's pages", shapes.SiteMap, MapRequest), read_key=True),
]
