"""Tell a page from the refusal that a site gives strangers in its place, whatever its words are."""

from urllib.parse import parse_qsl, unquote, urlsplit

from capabilities.errors import Problem
from capabilities.learning.indexing.crawl_policy import ends_the_crawl
from capabilities.learning.indexing.explorer import FetchedPage, SiteExplorer
from capabilities.replay.error_responses import asks_for_password
from capabilities.web.urls import origin_of, resolve


async def refuse_a_demand_to_sign_in(explorer: SiteExplorer, page: FetchedPage) -> None:
    if await _stands_in_for_another(explorer, page):
        cause = "The site asks for a login there, so what a stranger gets may not be the page."
        raise Problem("login_required", f"{cause} Teach the task signed in.")


async def _stands_in_for_another(explorer: SiteExplorer, page: FetchedPage) -> bool:
    response, asked = page.response, _path(page.exchanges[0].request.url)
    ways_back = (resolve(response.url, value) for _, value in parse_qsl(urlsplit(response.url).query) if "/" in value)
    if page.was_redirected and asked and any(url and _path(url) == asked for url in ways_back):
        return True
    if not asks_for_password(response):
        return False
    if explorer.has_login or not asked:
        return explorer.has_login
    if page.was_redirected:
        return True
    # A form that the front page has too, beside other content, stands on every page and asks for nothing.
    try:
        front = (await explorer.fetch(f"{origin_of(response.url)}/")).response
    except Problem as problem:
        if ends_the_crawl(problem):
            raise
        return True
    return not asks_for_password(front) or front.page.text == response.page.text


def _path(url: str) -> str:
    """With the query, which names the page on a site that has one path for all."""
    parts = urlsplit(url)
    return unquote(parts.path).strip("/") + parts.query
