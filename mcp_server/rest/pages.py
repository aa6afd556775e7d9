"""Routes for one-off reads."""

from capabilities.basics import Json
from capabilities.pages.requests import MapRequest, ScrapeRequest
from mcp_server.rest.endpoints import ApiCall, Contract, route
from unbrowse_client import shapes


async def scrape(call: ApiCall) -> Json:
    return await call.core.scraper.scrape(call.caller, ScrapeRequest.parse(await call.json()))


async def map_site(call: ApiCall) -> Json:
    return await call.core.site_mapper.map(call.caller, MapRequest.parse(await call.json()))


ROUTES = [
    route("POST", "/scrape", scrape, Contract("Read a page once", shapes.ScrapedPage, ScrapeRequest)),
    route("POST", "/map", map_site, Contract("List a site's pages", shapes.SiteMap, MapRequest)),
]
