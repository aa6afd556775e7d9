"""A search on a site that takes 40 ms over each request: as a tool, as a rendered tool, and in the peers' browsers.

A peer opens the page, fills the search and sends it. The rendered tool does the same, and is slower because each run
has a new browser context.
"""

import asyncio
import contextlib
from functools import partial
from itertools import cycle

import yaml

from benchmarks.speed.browser_actions import CODES, OurBrowser, PeerBrowser, steps_for
from benchmarks.speed.client import Client, text_in
from benchmarks.speed.peers import AgentBrowser, Playwright, running
from benchmarks.speed.report import Row, Section, ms
from benchmarks.speed.timing import in_turns, medians, timed
from mcp_server.demo.shop import shop
from tests.support.servers import hosting, unbrowse

_DELAY = 0.04


async def _distant_shop(scope, receive, send):
    await asyncio.sleep(_DELAY)
    await shop(scope, receive, send)


def _search_in(open_browser, query):
    browser = open_browser()
    for *step, wanted in list(steps_for(query).values())[:2]:
        page = browser.step(*step)
        assert wanted in page or browser.comes_to_show(wanted), page
    return browser


def _as_rendered(server, tool):
    """The same tool with the actions that it keeps for a repair in place of its request."""
    harness = yaml.safe_load(server.rest("GET", f"/learned/{tool['id']}/harness.yaml").text)
    visit = harness.pop("repair")
    harness |= {"operations": [visit], "outcome": [{"from": visit["id"], "format": "html"}], "result": None}
    harness["metadata"]["name"], harness["slots"] = "rendered", {"query": harness["slots"]["query"]}
    return server.rest("POST", "/learned", json=harness).raise_for_status().json()


def measure(options):
    with contextlib.ExitStack() as stack:
        url = f"http://127.0.0.1:{stack.enter_context(hosting(_distant_shop))}/"
        server = stack.enter_context(unbrowse(options.folder / "home"))
        client = stack.enter_context(Client(server.url, server.key))
        lessons = []
        for _ in range(options.rounds + 1):  # the first starts the browser and the compiler
            showing, browser = timed(_search_in, partial(OurBrowser, client, url), "tent")
            learning, tool = timed(browser.finish, inputs={"query": "tent"}, effect="read")
            lessons.append((showing, learning))

        def call(name, queries):
            seconds, result = timed(client.call, name, query=(query := next(queries)))
            assert CODES[query] in text_in(result), result
            return seconds

        tools = {"http": tool, "rendered": _as_rendered(server, tool)}
        ways = {name: partial(call, each["tool"], cycle(CODES)) for name, each in tools.items()}
        for kind in (Playwright, AgentBrowser):
            browser = partial(PeerBrowser, stack.enter_context(running(kind, options.folder)), url)
            ways[kind.NAME] = partial(
                lambda opens, queries: timed(_search_in, opens, next(queries))[0], browser, cycle(CODES)
            )
        took = medians(in_turns(ways, 3 * options.rounds, warm_up=1))
    took |= medians(dict(zip(("showing", "learning"), zip(*lessons[1:], strict=True), strict=True)))

    def row(what, ours, other, label, ratio):
        return Row(what, ms(took[ours]), f"{label}, {ms(took[other])}", ratio(took[ours], took[other]))

    faster, share = (lambda ours, other: other / ours), (lambda ours, other: ours / other)
    rows = [
        row("A site 40 ms away, times faster", "http", each.NAME, each.NAME, faster)
        for each in (Playwright, AgentBrowser)
    ]
    rows.append(row("The same as a rendered tool, times faster", "rendered", Playwright.NAME, Playwright.NAME, faster))
    rows.append(row("Learning that search, with its proof", "learning", "showing", "showing it", share))
    return Section(rows)
