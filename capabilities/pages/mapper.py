"""List a site's pages, from one page's links and from the site's sitemaps. No page that is listed is opened."""

import asyncio
from collections import deque
from dataclasses import dataclass, field, replace
from functools import partial

from protego import Protego

from capabilities.basics import Caller, Json, now_ms
from capabilities.errors import Problem
from capabilities.learning.indexing.crawl_policy import USER_AGENT, LimitedTransport, ends_the_crawl
from capabilities.pages.fetcher import ObtainedPage, PageFetcher
from capabilities.pages.isolation import IsolatedWork
from capabilities.pages.limits import MOST_SITEMAP_REQUESTS
from capabilities.pages.listed_addresses import AddressFilter, is_quick_to_read, read_links, read_sitemap
from capabilities.pages.one_off_runs import OneOffRunner
from capabilities.pages.requests import MapRequest
from capabilities.replay.redirects import RedirectFollower
from capabilities.replay.session_secrets import SessionSecrets
from capabilities.runs.run import Run
from capabilities.web.messages import Request, Response, Transport
from capabilities.web.urls import identity, origin_of, resolve, site_of, without_query

_ROBOTS_BYTES = 500 << 10  # the least that RFC 9309 asks a crawler to read
# The sitemaps are left at this share of the deadline, so that what they have given can still be returned.
_SHARE_OF_THE_DEADLINE = 0.9
_MOST_WARNINGS = 3


@dataclass
class _SiteListing:
    """The addresses found so far, and what kept others from being found."""

    wanted: AddressFilter
    limit: int
    urls: dict[object, str] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)
    has_a_sitemap: bool = False

    @property
    def is_full(self) -> bool:
        return len(self.urls) > self.limit

    def add(self, urls: list[str]) -> None:
        for url in urls:
            self.urls.setdefault(identity(url), url)


@dataclass(frozen=True)
class SiteMapper:
    runner: OneOffRunner
    fetcher: PageFetcher
    isolated: IsolatedWork

    async def map(self, caller: Caller, request: MapRequest) -> Json:
        return await self.runner.run(caller, request, "map", partial(self._map, request))

    async def _map(self, request: MapRequest, run: Run) -> Json:
        listing = _SiteListing(AddressFilter(frozenset({site_of(request.url)}), request.search), request.limit)
        url, failure = request.url, None
        try:
            url = await self._add_links(listing, await self.fetcher.fetch(run, request))
        except Problem as problem:
            failure = None if problem.code == "empty_page" else problem  # a page with a search box alone is there
            listing.warnings.append(f"The page's links are missing: {problem.message}")
        send = LimitedTransport(partial(self.fetcher.dispatcher.request, run, None), MOST_SITEMAP_REQUESTS)
        left_ms = run.created_at + request.deadline_ms * _SHARE_OF_THE_DEADLINE - now_ms()
        try:
            async with asyncio.timeout(left_ms / 1000):
                await self._add_sitemaps(listing, origin_of(url), send)
        except TimeoutError:
            listing.warnings.append("The time ran out before all sitemaps were read. Raise deadlineMs.")
        except Problem as problem:
            listing.warnings.append(f"Not all sitemaps were read. {problem.message}")
        if failure and not listing.has_a_sitemap:
            raise failure
        urls = list(listing.urls.values())[: request.limit]
        result: Json = {"urls": urls, "complete": not (listing.is_full or listing.warnings)}
        if listing.warnings:
            result["warning"] = " ".join(listing.warnings[:_MOST_WARNINGS])
        return result

    async def _add_links(self, listing: _SiteListing, page: ObtainedPage) -> str:
        """Return the page's address. If a redirect has led to another site, that one is listed too."""
        response = page.response
        listing.wanted = replace(listing.wanted, sites=listing.wanted.sites | {site_of(response.url)})
        wanted = replace(listing.wanted, is_signed_in=page.is_signed_in)
        work = self.isolated.if_large if is_quick_to_read(response) else self.isolated.always
        listing.add((await work(read_links, response, wanted, listing.limit + 1, page.secrets))["pages"])
        return response.url

    async def _add_sitemaps(self, listing: _SiteListing, origin: str, send: Transport) -> None:
        if listing.is_full:
            return
        robots = await _get(f"{origin}/robots.txt", send)
        rules = Protego.parse(robots.body[:_ROBOTS_BYTES].decode(errors="replace") if robots.status == 200 else "")
        named = [url for each in rules.sitemaps if (url := resolve(robots.url, each))]
        guess = f"{origin}/sitemap.xml"
        queue = deque(named or ([guess] if rules.can_fetch(guess, USER_AGENT) else []))
        seen = set()
        while queue and not listing.is_full:
            if (url := queue.popleft()) in seen:
                continue
            seen.add(url)
            try:
                queue += await self._add_sitemap(listing, await _get(url, send), is_a_guess=not named and url == guess)
            except Problem as problem:
                if ends_the_crawl(problem) and origin_of(url) == origin:
                    raise
                listing.warnings.append(f"The sitemap {without_query(url)[:200]} was left out. {problem.message}")

    async def _add_sitemap(self, listing: _SiteListing, response: Response, *, is_a_guess: bool) -> list[str]:
        """Add a sitemap's pages, and return the sitemaps that it names."""
        if is_a_guess and (response.status in (403, 404, 410) or (response.is_success and _is_html(response))):
            return []
        if not response.is_success:
            raise Problem("site_error", f"The site answered {response.status}.")
        work = self.isolated.if_large if is_quick_to_read(response) else self.isolated.always
        found = await work(read_sitemap, response, listing.wanted, listing.limit + 1)
        listing.has_a_sitemap = True
        listing.add(found["pages"])
        return list(found["sitemaps"])


def _is_html(response: Response) -> bool:
    return response.media_type == "text/html" and b"<loc>" not in response.body


async def _get(url: str, send: Transport) -> Response:
    return await RedirectFollower(send, SessionSecrets()).fetch(Request("GET", url))
