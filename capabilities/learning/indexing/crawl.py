"""One crawl of a site: its searches first, since their results lead to its pages."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from urllib.parse import urlsplit

from capabilities.codecs.tree import as_text
from capabilities.compiler.matching.search_forms import SiteSearch, searches_on
from capabilities.effects.links import reports_a_change
from capabilities.errors import Problem
from capabilities.learning.indexing.crawl_policy import ends_the_crawl
from capabilities.learning.indexing.explorer import FetchedPage, SiteExplorer
from capabilities.learning.indexing.page_tools import describe_kind, learn_page
from capabilities.learning.indexing.refusals import refuse_a_demand_to_sign_in
from capabilities.learning.indexing.site_search import trial_words
from capabilities.learning.indexing.url_patterns import UrlPattern, links_on, patterns_in
from capabilities.registry.capability import Capability
from capabilities.web.text import excerpt
from capabilities.web.urls import identity, site_of, without_query

# Each of these costs requests, of which a crawl has few.
_MOST_PAGES = 8
_MOST_SEARCHES = 3
_MOST_PATTERNS = 6


@dataclass
class Crawl:
    explorer: SiteExplorer
    on_progress: Callable[[], Awaitable[None]]
    found: list[str] = field(default_factory=list)
    """The ids of the site's tools."""
    notes: list[str] = field(default_factory=list)
    _pages: list[FetchedPage] = field(default_factory=list)
    _suspect_links: set[str] = field(default_factory=set)
    """Those that may have changed something when they were opened."""

    async def run(self, url: str) -> None:
        start = await self.explorer.fetch(url)
        self._pages.append(start)
        await self._fetch_nearby_pages(start)
        searches = await self._find_searches(start)
        if not searches:
            self.notes.append("No search was found. One that is sent by POST or by a script has to be taught.")
        for page, search in searches[:_MOST_SEARCHES]:
            await self._try(f"the search at {without_query(search.url_for(''))}", self._learn_search(page, search))
        links = [link for page in self._pages for link in links_on(page.response, in_content=True)]
        for pattern in patterns_in(links)[:_MOST_PATTERNS]:
            await self._try(f"the pages {excerpt(pattern.template)}", self._learn_pattern(pattern))
        if not self.found:
            await self._try("the page itself", self._learn_page(start))

    async def _fetch_nearby_pages(self, start: FetchedPage) -> None:
        """Fetch the pages nearest the top, and only one of each kind: lists are there."""
        links = [link for link in links_on(start.response) if identity(link) != identity(start.response.url)]
        repeats: set[str] = set()
        for pattern in patterns_in(links):
            if pattern.subject.strip():
                repeats.update(list(pattern.urls.values())[1:])
        nearest = sorted((link for link in links if link not in repeats), key=_distance_from_top)
        for link in nearest[:_MOST_PAGES]:
            try:
                page = await self.explorer.fetch(link)
            except Problem as problem:
                if ends_the_crawl(problem):
                    raise
                continue
            if _may_have_changed_something(page):
                self._suspect_links.add(link)
            if page.response.is_page and site_of(page.response.url) == site_of(start.response.url):
                self._pages.append(page)

    async def _find_searches(self, start: FetchedPage) -> list[tuple[FetchedPage, SiteSearch]]:
        """List each search with the first page that offers it."""
        searches: dict[object, tuple[FetchedPage, SiteSearch]] = {}
        for page in self._pages:
            offered = await self.explorer.find_searches(page) if page is start else searches_on(page.response)
            searches |= {search.key: (page, search) for search in offered if search.key not in searches}
        return list(searches.values())

    async def _try(self, what: str, attempt: Awaitable[Capability]) -> None:
        try:
            capability = await attempt
        except Problem as problem:
            if ends_the_crawl(problem):
                raise
            self.notes.append(f"Left out {what[:200]}: {problem.message}")
        else:
            if capability.id not in self.found:
                self.found.append(capability.id)
        await self.on_progress()

    async def _learn_page(self, page: FetchedPage) -> Capability:
        await refuse_a_demand_to_sign_in(self.explorer, page)
        return await learn_page(self.explorer, page)

    async def _learn_search(self, page: FetchedPage, search: SiteSearch) -> Capability:
        # A search that the start page does not offer is of its own page's list.
        sources = self._pages if page is self._pages[0] else [page]
        capability = await self.explorer.learn_search(page, search, trial_words(*(each.response for each in sources)))
        word = as_text(next(iter(capability.harness.examples.values())))
        self._pages.append(await self.explorer.fetch(search.url_for(word), inputs=[word]))
        return capability

    async def _learn_pattern(self, pattern: UrlPattern) -> Capability:
        # The longest value is the least likely to stand elsewhere in the address by chance.
        value, other_value = sorted(pattern.urls, key=len, reverse=True)[:2]
        url = pattern.urls[value]
        page = await self.explorer.fetch(url) if self._suspect_links.isdisjoint(pattern.urls.values()) else None
        if not page or _may_have_changed_something(page):
            raise Problem("not_a_read", "The first one led elsewhere, or reported a change, so no other was opened.")
        await refuse_a_demand_to_sign_in(self.explorer, page)
        metadata = describe_kind(page, pattern.subject, pattern.template)
        other_inputs = {pattern.slot: other_value}
        return await self.explorer.learn(page, {pattern.slot: value}, metadata, other_inputs=other_inputs)


def _distance_from_top(url: str) -> tuple[bool, int]:
    return bool(urlsplit(url).query), url.rstrip("/").count("/")


def _may_have_changed_something(page: FetchedPage) -> bool:
    return page.was_redirected or reports_a_change(page.response)
