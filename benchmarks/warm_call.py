"""A warm tool call against the same search in a browser. Run it as `.venv/bin/python -m benchmarks.warm_call`.

Every way is timed in the same run, in turns, and must produce the expected answer.
"""

import argparse
import asyncio
import json
import statistics
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

import httpx2
from patchright.async_api import async_playwright

from capabilities.browser.installation import find_browser
from mcp_server.demo.shop import shop
from mcp_server.demo.walkthrough import call, mcp_client, search_in_browser
from tests.support.datasette import datasette
from tests.support.servers import hosting, unbrowse

TARGET = 30
CALLS_PER_ROUND = 10


@dataclass
class Task:
    name: str
    start: str
    request: str
    answers: dict[str, str]
    """Each query, and text that only its answer has. The first is the demonstration."""


async def measure(task, client, browser, http, rounds):
    session = (await search_in_browser(client, task.start, next(iter(task.answers))))["sessionId"]
    tool = (await call(client, "unbrowse_browse_finish", sessionId=session))["capability"]["tool"]

    async def browse_tools(query):
        page = await search_in_browser(client, task.start, query)
        return page["text"], call(client, "unbrowse_browse_close", sessionId=page["sessionId"], discard=True)

    async def scripted_browser(query):
        context = await browser.new_context()
        page = await context.new_page()
        await page.goto(task.start, wait_until="domcontentloaded")
        await page.get_by_role("searchbox").fill(query)
        async with page.expect_navigation(wait_until="domcontentloaded"):
            await page.keyboard.press("Enter")
        return await page.inner_text("body"), context.close()

    async def learned_tool(query):
        return json.dumps((await call(client, tool, query=query))["result"]), asyncio.sleep(0)

    async def bare_request(query):
        return (await http.get(task.request + query)).text, asyncio.sleep(0)

    repeats = {browse_tools: 1, scripted_browser: 1, learned_tool: CALLS_PER_ROUND, bare_request: CALLS_PER_ROUND}
    times = {way.__name__: [] for way in repeats}
    queries = list(task.answers)[1:]
    for number in range(rounds + 1):
        query = queries[number % len(queries)]
        for way, count in repeats.items():
            for _ in range(count):
                began = time.perf_counter()
                text, tidy_up = await way(query)
                elapsed = time.perf_counter() - began
                await tidy_up
                assert task.answers[query] in text, f"{way.__name__} did not answer {query!r}"
                if number:  # the first round warms everything up
                    times[way.__name__].append(elapsed * 1000)
            await asyncio.sleep(0.5)  # a closing tab would otherwise take a core from the next way
    return {name: statistics.median(values) for name, values in times.items()}


async def compare(tasks, server, rounds):
    async with (
        async_playwright() as playwright,
        mcp_client(server.url, server.key) as client,
        httpx2.AsyncClient(trust_env=False, follow_redirects=True, limits=httpx2.Limits(keepalive_expiry=2)) as http,
    ):
        browser = await playwright.chromium.launch(
            executable_path=find_browser(None, playwright.chromium.executable_path),
            args=["--no-proxy-server", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"],
        )
        return {task.name: await measure(task, client, browser, http, rounds) for task in tasks}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=15)
    rounds = parser.parse_args().rounds
    with (
        tempfile.TemporaryDirectory() as folder,
        hosting(shop) as port,
        datasette(Path(folder)) as city,
        unbrowse(Path(folder) / "home") as server,
    ):
        shop_url, trees = f"http://127.0.0.1:{port}", f"{city}/city/trees"
        tasks = [
            Task(
                "Demo shop", shop_url, f"{shop_url}/search?q=", {"tent": "CS-120", "flask": "CS-108", "stove": "CS-116"}
            ),
            Task(
                "Datasette",
                trees,
                f"{trees}?_filter_column=&_search=",
                {"Alder": "TAG1780", "Rowan": "TAG1754", "Willow": "TAG1767"},
            ),
        ]
        medians = asyncio.run(compare(tasks, server, rounds))
    print("| Site | Learned tool | Browse tools | Scripted browser | Bare request |\n|---|---|---|---|---|")
    for name, ms in medians.items():
        tool = ms["learned_tool"]
        browsers = " | ".join(
            f"{ms[way]:.0f} ms, {ms[way] / tool:.0f} times" for way in ("browse_tools", "scripted_browser")
        )
        print(f"| {name} | {tool:.1f} ms | {browsers} | {ms['bare_request']:.1f} ms |")
    return any(ms["browse_tools"] < TARGET * ms["learned_tool"] for ms in medians.values())


if __name__ == "__main__":
    sys.exit(main())
