"""Serve a task on a page that no tool covers: read the page or use the site's search, and keep that as a tool."""

from collections.abc import Sequence
from dataclasses import dataclass

from capabilities import lexicon
from capabilities.basics import Json
from capabilities.codecs.tree import as_text
from capabilities.compiler.matching.search_forms import query_in
from capabilities.errors import Problem
from capabilities.harness.model import Slot
from capabilities.learning.indexing.crawl_policy import BudgetExceeded
from capabilities.learning.indexing.explorer import QUERY, FetchedPage, SiteExplorer
from capabilities.learning.indexing.page_tools import tool_for_page
from capabilities.learning.indexing.refusals import refuse_a_demand_to_sign_in
from capabilities.learning.indexing.site_search import trial_words
from capabilities.learning.indexing.url_match import tool_for_url
from capabilities.registry.capability import Capability
from capabilities.registry.discovery.inputs import ExtractedInputs, extract_inputs
from capabilities.registry.discovery.query import QUOTED, ParsedQuery, quoted_text
from capabilities.registry.discovery.summaries import ToolSummary, is_page_reader
from capabilities.registry.discovery.typed_values import names_in
from capabilities.replay.trials import NOT_ASKED
from capabilities.web.text import contains, excerpt, mentions, words
from capabilities.web.urls import origin_of, site_of, without_query

_ANY_PAGE = " ".join(lexicon.entries("indexing.any_page"))
_SEARCH_VERBS = lexicon.word_set("indexing.search_verbs")
_WEAK_SEARCH_VERBS = lexicon.word_set("indexing.weak_search_verbs")
_FIRST_PERSON = lexicon.word_set("indexing.first_person")


@dataclass(frozen=True)
class ChosenTool:
    capability: Capability
    inputs: Json
    reason: str


def is_about_the_page(task: str, url: str) -> bool:
    """Whether the task asks for nothing but the page, so that no tool for other pages of the site is meant."""
    parsed = ParsedQuery(task)
    return not (_subject_words(task, url) or parsed.orders_a_change() or _SEARCH_VERBS.intersection(parsed.verbs))


def known_reader(url: str, task: str, given: Json, site_tools: Sequence[Capability]) -> ChosenTool | None:
    """The tool that already reads this very page, if the task asks for no more than that."""
    return _known_tool(url, site_tools) if not given and is_about_the_page(task, url) else None


async def serve_first_request(
    explorer: SiteExplorer, url: str, task: str, given: Json, site_tools: Sequence[Capability]
) -> ChosenTool:
    """Find or learn the tool for a task. It fails as no_capability, unless the site could not be asked."""
    parsed = ParsedQuery(task)
    # "The kettle in my basket" has no verb to go by, and need not be a question.
    if parsed.orders_a_change() or (parsed.intent is None and _FIRST_PERSON.intersection(words(task))):
        raise Problem("no_capability", "The task may change something, and a write is only learned from being shown.")
    if known := known_reader(url, task, given, site_tools):
        return known
    if given.keys() - {QUERY}:
        raise Problem("no_capability", f'Without a tool, the only input is "{QUERY}", for the site\'s search.')
    try:
        return await _search_or_read(explorer, url, task, given, site_tools)
    except Problem as problem:
        if isinstance(problem, BudgetExceeded) or problem.code in NOT_ASKED:
            raise
        raise Problem("no_capability", problem.message) from None


def _inputs_for(task: str, url: str, title: str, description: str, slots: dict[str, Slot]) -> ExtractedInputs:
    """What a tool on this site would take from the task, if it existed."""
    return extract_inputs(task.replace(url, ""), ToolSummary("", site_of(url), title, description, slots, writes=False))


def _subject_words(task: str, url: str) -> list[str]:
    return _inputs_for(task, url, "Read the page", _ANY_PAGE, {}).unused


def _known_tool(url: str, site_tools: Sequence[Capability], remark: str = "") -> ChosenTool | None:
    # A tool for pages of one kind is chosen only once the page has been seen to be of that kind.
    sure = [each for each in site_tools if not (is_page_reader(each.id, each.notes) and each.harness.examples)]
    if not (found := tool_for_url(url, sure)):
        return None
    capability, inputs = found
    return ChosenTool(capability, inputs, f"Chose {capability.id}, which reads that very address.{remark}")


async def _search_or_read(
    explorer: SiteExplorer, url: str, task: str, given: Json, site_tools: Sequence[Capability]
) -> ChosenTool:
    query_in_url = query_in(url)
    page = await explorer.fetch(url, inputs=[query_in_url])
    page_text = f"{page.response.url} {page.response.visible_text} {page.response.page.title}"
    absent = [word for word in _subject_words(task, url) if not mentions(page_text, word)]
    verbs = ParsedQuery(task).verbs
    is_search = bool(given or _SEARCH_VERBS.intersection(verbs))
    extracted = _inputs_for(task, url, "Search the site", "Finds results.", {QUERY: Slot()})
    query = as_text(given.get(QUERY) or extracted.inputs.get(QUERY))
    if query_in_url and not (is_search and query):
        query = query_in_url
    elif not is_search:
        # What the page does not speak of is searched for, if the task plainly names it.
        if not absent:
            query = ""
        elif not (query and _WEAK_SEARCH_VERBS.intersection(verbs)):
            query = _name_absent_from(page_text, task, url)
    if query:
        capability = await _learn_search(explorer, page, query, query_in_url)
        reason = f"No tool fitted, so the site's search was found and used for {excerpt(query)}, as {capability.id}."
        if extracted.unused:
            reason += f" These words were not used: {excerpt(', '.join(extracted.unused))}."
        return ChosenTool(capability, {next(iter(capability.harness.examples)): query}, reason)
    if is_search:
        raise Problem("no_capability", "It is not plain what to search for. Put the words in quotes.")
    remark = f" The page does not mention {excerpt(', '.join(absent))}." if absent else ""
    if page.was_redirected:
        remark += f" The address led to {without_query(page.response.url)[:200]}."
    await refuse_a_demand_to_sign_in(explorer, page)
    if known := _known_tool(page.response.url, site_tools, remark):
        return known
    capability, inputs = await tool_for_page(explorer, page, site_tools)
    return ChosenTool(capability, inputs, f"The page itself was read, as {capability.id}.{remark}")


def _name_absent_from(page_text: str, task: str, url: str) -> str:
    names = [quoted_text(match) for match in QUOTED.finditer(task)] or names_in(task.replace(url, ""))
    return next((name for name in names if not contains(page_text, name)), "")


async def _learn_search(explorer: SiteExplorer, page: FetchedPage, query: str, query_in_url: str) -> Capability:
    if query_in_url:
        return await explorer.learn_results(page, query_in_url, page.exchanges[0].request.url)
    searches = await explorer.find_searches(page)
    front_url = f"{origin_of(page.response.url)}/"
    if not searches and page.response.url != front_url:
        page = await explorer.fetch(front_url)
        searches = await explorer.find_searches(page)
    if not searches:
        raise Problem("no_capability", "The site has no search that works without a script or a POST.")
    # The caller's words may find nothing, which is an answer but teaches no tool.
    return await explorer.learn_search(page, searches[0], [query, *trial_words(page.response)])
