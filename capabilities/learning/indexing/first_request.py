"""Serve a task on a page that no tool covers: read the page or use the site's search, and keep that as a tool."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from urllib.parse import urlsplit

from capabilities.basics import Json
from capabilities.codecs.tree import as_text
from capabilities.errors import Problem
from capabilities.harness.model import Metadata, Slot
from capabilities.learning.indexing.crawl_policy import BudgetExceeded, reports_a_change
from capabilities.learning.indexing.explorer import QUERY, FetchedPage, SiteExplorer
from capabilities.learning.indexing.site_search import query_in, trial_words
from capabilities.learning.indexing.url_match import tool_for_url
from capabilities.registry.capability import Capability
from capabilities.registry.discovery.inputs import extract_inputs
from capabilities.registry.discovery.query import QUOTED, ParsedQuery
from capabilities.registry.discovery.summaries import ToolSummary
from capabilities.registry.discovery.typed_values import names_in
from capabilities.replay.reader import visible_text
from capabilities.replay.trials import NOT_ASKED
from capabilities.web.names import identifier
from capabilities.web.text import contains, excerpt, mentions, words
from capabilities.web.urls import origin_of, site_of, without_query

_LEAST_TEXT = 20
_ABOUT_ANY_PAGE = "Reads, opens or summarises the content, text, title and links that this page or URL says or shows."
_SEARCHING = frozenset({"search", "look", "lookup", "query"})


@dataclass(frozen=True)
class ChosenTool:
    capability: Capability
    inputs: Json
    reason: str


def _card(url: str, title: str, description: str, **slots: Slot) -> ToolSummary:
    return ToolSummary("", site_of(url), title, description, slots, writes=False)


def _subject_of(task: str, url: str) -> list[str]:
    return extract_inputs(task.replace(url, ""), _card(url, "Read the page", _ABOUT_ANY_PAGE)).unused


def is_about_the_page(task: str, url: str) -> bool:
    """It asks for nothing but the page, so no tool for other pages of the site is meant."""
    wish = ParsedQuery(task)
    return not (_subject_of(task, url) or wish.orders_a_change() or _SEARCHING.intersection(wish.verbs))


async def serve_first_request(
    scout: SiteExplorer, url: str, task: str, given: Json, known: Sequence[Capability]
) -> ChosenTool:
    """`known` are the site's tools. It fails as no_capability, unless the site could not be asked."""
    wish = ParsedQuery(task)
    # "The kettle in my basket" has no verb to go by, and need not be a question.
    if wish.orders_a_change() or (wish.action is None and {"i", "me", "my"} & set(words(task))):
        raise Problem("no_capability", "The task may change something, and a write is only learned from being shown.")
    if not given and is_about_the_page(task, url) and (served := _by_a_known_tool(url, known)):
        return served
    try:
        return await _serve(scout, url, task, given, known)
    except Problem as problem:
        if isinstance(problem, BudgetExceeded) or problem.code in NOT_ASKED:
            raise
        raise Problem("no_capability", problem.message) from None


def _by_a_known_tool(url: str, known: Sequence[Capability], remark: str = "") -> ChosenTool | None:
    found = tool_for_url(url, known)
    return found and ChosenTool(*found, f"Chose {found[0].id}, which reads that very address.{remark}")


async def _serve(scout: SiteExplorer, url: str, task: str, given: Json, known: Sequence[Capability]) -> ChosenTool:
    if given.keys() - {QUERY}:
        raise Problem("no_capability", f'Without a tool, the only input is "{QUERY}", for the site\'s search.')
    in_url, verbs, without_url = query_in(url), ParsedQuery(task).verbs, task.replace(url, "")
    seen = await scout.open(url, inputs=[in_url])
    searching = _card(url, "Search the site", "Finds results.", **{QUERY: Slot()})
    names = [next(filter(None, each)) for each in QUOTED.findall(task)] or names_in(without_url)
    is_a_search = bool(given or _SEARCHING.intersection(verbs))
    filled = extract_inputs(without_url, searching)
    query = as_text(given.get(QUERY) or filled.inputs.get(QUERY))
    text = f"{seen.response.url} {visible_text(seen.response)} {seen.response.page.title}"
    absent = [word for word in _subject_of(task, url) if not mentions(text, word)]
    if in_url and not (is_a_search and query):
        query = in_url
    elif not is_a_search:
        # What the page does not speak of is searched for, if the task plainly names it.
        lacking = [name for name in names if not contains(text, name)]
        query = (query if "find" in verbs else "") or next(iter(lacking), "") if absent else ""
    if query:
        capability = await _learn_search(scout, seen, query, in_url)
        reason = f"No tool fitted, so the site's search was found and used for {excerpt(query)}, as {capability.id}."
        reason += f" These words were not used: {excerpt(', '.join(filled.unused))}." * bool(filled.unused)
        return ChosenTool(capability, {next(iter(capability.harness.examples)): query}, reason)
    if is_a_search:
        raise Problem("no_capability", "It is not plain what to search for. Put the words in quotes.")
    remark = f" The page does not mention {excerpt(', '.join(absent))}." if absent else ""
    remark += f" The address led to {without_query(seen.response.url)[:200]}." * seen.was_moved
    if served := _by_a_known_tool(seen.response.url, known, remark):
        return served
    capability = await learn_page(scout, seen)
    return ChosenTool(capability, {}, f"The page itself was read, as {capability.id}.{remark}")


async def _learn_search(scout: SiteExplorer, seen: FetchedPage, query: str, in_url: str) -> Capability:
    if in_url:
        return await scout.learn_results(seen, in_url, seen.exchanges[0].request.url)
    searches, front = await scout.searches_from(seen), f"{origin_of(seen.response.url)}/"
    if not searches and seen.response.url != front:
        searches = await scout.searches_from(seen := await scout.open(front))
    if not searches:
        raise Problem("no_capability", "The site has no search that works without a script or a POST.")
    # The caller's words may find nothing, which is an answer but teaches no tool.
    return await scout.learn_search(seen, searches[0], [query, *trial_words(seen.response)])


async def learn_page(scout: SiteExplorer, seen: FetchedPage) -> Capability:
    """The tool goes to where the address led, so that a link which changes something is not followed again."""
    url, response, seen = seen.response.url, seen.response, replace(seen, exchanges=seen.exchanges[-1:])
    if reports_a_change(response):
        raise Problem("not_a_read", "The page reports a change, so it was opened only once. Look at the site.")
    if response.format == "html" and len(response.page.text) < _LEAST_TEXT:
        raise Problem("nothing_learned", "The page shows next to nothing without its scripts.")
    site, parts = site_of(url), urlsplit(url)
    place = parts.path.rstrip("/") + f"?{parts.query}" * bool(parts.query)
    title = response.page.title if response.format == "html" else ""
    about = Metadata(
        name=f"read_{identifier(place, 'page', longest=20) if place else 'front_page'}",
        title=f"Read {site}{place}"[:200],
        site=site,
        description=f"Reads the page {excerpt(title or place or '/', 80)}.",
    )
    return await scout.learn(seen, {}, about)
