"""One visit to a site: its searches first, since their results lead to its pages."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from urllib.parse import urlsplit

from capabilities.codecs.tree import as_text
from capabilities.errors import Problem
from capabilities.harness.model import Metadata
from capabilities.learning.indexing.crawl_policy import reports_a_change
from capabilities.learning.indexing.explorer import FetchedPage, SiteExplorer, ends_the_visit, name_of_site
from capabilities.learning.indexing.first_request import learn_page
from capabilities.learning.indexing.site_search import SiteSearch, searches_on, trial_words
from capabilities.learning.indexing.url_patterns import UrlPattern, links_on, patterns_in, without_scripts
from capabilities.registry.capability import Capability
from capabilities.web.names import identifier
from capabilities.web.text import excerpt
from capabilities.web.urls import identity, site_of, without_query

_MOST_PAGES, _MOST_SEARCHES, _MOST_PATTERNS = 8, 3, 6


@dataclass
class Crawl:
    scout: SiteExplorer
    on_change: Callable[[], Awaitable[None]]
    found: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    _pages: list[FetchedPage] = field(default_factory=list)
    _suspects: set[str] = field(default_factory=set)

    async def run(self, url: str) -> None:
        start = await self.scout.open(url)
        self._pages.append(start)
        await self._look_around(start)
        searches: dict[object, tuple[FetchedPage, SiteSearch]] = {}
        for seen in self._pages:
            offered = await self.scout.searches_from(seen) if seen is start else searches_on(seen.response)
            searches |= {each.place: (seen, each) for each in offered if each.place not in searches}
        if not searches:
            self.notes.append("No search was found. One that is sent by POST or by a script has to be taught.")
        for seen, search in list(searches.values())[:_MOST_SEARCHES]:
            await self._try(f"the search at {without_query(search.url_for(''))}", self._learn_search(seen, search))
        linked = (link for seen in self._pages for link in links_on(seen.response, in_content=True))
        for pattern in patterns_in(linked)[:_MOST_PATTERNS]:
            await self._try(f"the pages {excerpt(pattern.template)}", self._learn_pattern(pattern))
        if not self.found:
            await self._try("the page itself", learn_page(self.scout, start))

    async def _look_around(self, start: FetchedPage) -> None:
        """The pages nearest the top, and one of each kind: lists are there."""
        links = [link for link in links_on(start.response) if identity(link) != identity(start.response.url)]
        repeats = {
            url for pattern in patterns_in(links) if pattern.subject.strip() for url in list(pattern.urls.values())[1:]
        }
        nearest = sorted(
            (link for link in links if link not in repeats),
            key=lambda url: (bool(urlsplit(url).query), url.rstrip("/").count("/")),
        )
        for link in nearest[:_MOST_PAGES]:
            try:
                seen = await self.scout.open(link)
            except Problem as problem:
                if ends_the_visit(problem):
                    raise
                continue
            if seen.was_moved or reports_a_change(seen.response):
                self._suspects.add(link)
            if seen.response.format == "html" and site_of(seen.response.url) == site_of(start.response.url):
                self._pages.append(seen)

    async def _try(self, what: str, learning: Awaitable[Capability]) -> None:
        try:
            capability = await learning
        except Problem as problem:
            if ends_the_visit(problem):
                raise
            self.notes.append(f"Left out {what[:200]}: {problem.message}")
        else:
            self.found += [capability.id] * (capability.id not in self.found)
        await self.on_change()

    async def _learn_search(self, seen: FetchedPage, search: SiteSearch) -> Capability:
        # A search that only one page offers is of that page's own list.
        is_local = seen is not self._pages[0]
        words = trial_words(*(each.response for each in ([seen] if is_local else self._pages)))
        capability = await self.scout.learn_search(seen, search, words)
        word = as_text(next(iter(capability.harness.examples.values())))
        self._pages.append(await self.scout.open(search.url_for(word), inputs=[word]))
        return capability

    async def _learn_pattern(self, pattern: UrlPattern) -> Capability:
        # The longest value is the least likely to stand elsewhere in the address by chance.
        value, other = sorted(pattern.urls, key=len, reverse=True)[:2]
        seen = await self.scout.open(pattern.urls[value]) if self._suspects.isdisjoint(pattern.urls.values()) else None
        if not seen or seen.was_moved or reports_a_change(seen.response):
            raise Problem("not_a_read", "The first one led elsewhere, or reported a change, so no other was opened.")
        subject = identifier(without_scripts(pattern.subject), "page", longest=20)
        site, title = site_of(pattern.urls[value]), seen.response.page.title if seen.response.format == "html" else ""
        about = Metadata(
            name=f"read_{subject}",
            title=f"Read {subject.replace('_', ' ')} on {name_of_site(seen)}",
            site=site,
            description=f"Reads a page at {excerpt(pattern.template, 80)}"
            + f", such as {excerpt(title, 60)}" * bool(title),
        )
        return await self.scout.learn(seen, {pattern.slot: value}, about, other={pattern.slot: other})
