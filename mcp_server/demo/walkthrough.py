"""The whole path on one machine: a site, a server, a browser and the official MCP client."""

import contextlib
import statistics
import tempfile
import time
from collections.abc import AsyncIterator, Callable
from pathlib import Path

import httpx2
from mcp import Client
from mcp.client.streamable_http import streamable_http_client

from capabilities.basics import Json
from capabilities.errors import Problem
from mcp_server.demo.shop import shop
from mcp_server.server import listen, serving, start_server
from mcp_server.settings import Settings

_EXAMPLE = "tent"
_NEW_QUERIES = ("flask", "teal stove", "indigo", "canoe")
_CALLS_EACH = 5


@contextlib.asynccontextmanager
async def mcp_client(url: str, key: str) -> AsyncIterator[Client]:
    async with (
        httpx2.AsyncClient(headers={"Authorization": f"Bearer {key}"}, timeout=120, trust_env=False) as http,
        Client(streamable_http_client(f"{url}/mcp", http_client=http)) as client,
    ):
        yield client


async def call(client: Client, tool: str, /, **arguments: object) -> Json:
    answer: Json = (await client.call_tool(tool, arguments)).structured_content
    if fault := answer.get("error") or answer.get("learnError"):
        raise Problem(fault["code"], fault["message"])
    return answer


async def search_in_browser(client: Client, url: str, query: str) -> Json:
    """Open the page, type into its search box and press Enter, as an agent would. Returns the last snapshot."""
    page = await call(client, "unbrowse_browse_open", url=url)
    box = next(element["ref"] for element in page["elements"] if element["role"] == "searchbox")
    session: str = page["sessionId"]
    await call(client, "unbrowse_browse_act", sessionId=session, action="fill", ref=box, value=query, name="query")
    return await call(client, "unbrowse_browse_act", sessionId=session, action="press", ref=box, key="Enter")


def _names(result: Json) -> str:
    return ", ".join(item["name"] for item in result["items"]) or "no matches"


async def _teach_and_call(client: Client, url: str, say: Callable[[str], None]) -> None:
    # The browser's start is not part of the task, so it is kept out of the time.
    warm_up = await call(client, "unbrowse_browse_open", url=url)
    await call(client, "unbrowse_browse_close", sessionId=warm_up["sessionId"], discard=True)
    say(f"1. Showing the task once, in a recorded browser: search for {_EXAMPLE!r}.")
    began = time.perf_counter()
    session = (await search_in_browser(client, url, _EXAMPLE))["sessionId"]
    browser_ms = (time.perf_counter() - began) * 1000
    finished = await call(client, "unbrowse_browse_finish", sessionId=session, title="Search the shop")
    tool = finished["capability"]["tool"]
    say(f"   {_names(finished['result'])}\n2. Learned the tool {tool}(query).\n3. Calling it over MCP with new inputs:")
    times = []
    for query in _NEW_QUERIES:
        for _ in range(_CALLS_EACH):
            began = time.perf_counter()
            run = await call(client, tool, query=query)
            times.append((time.perf_counter() - began) * 1000)
        say(f"   {query!r:<14}{run['status']}: {_names(run['result'])}")
    tool_ms = statistics.median(times)
    say(f"\nIn the browser: {browser_ms:6.0f} ms")
    say(f"As a tool:      {tool_ms:6.1f} ms, {browser_ms / tool_ms:.0f} times faster")


async def walk_through(users_settings: Settings, say: Callable[[str], None]) -> None:
    with tempfile.TemporaryDirectory(prefix="unbrowse-demo-") as folder, listen("127.0.0.1", 0) as listener:
        site = f"127.0.0.1:{listener.getsockname()[1]}"
        # Of the user's settings, only those of the browser apply.
        settings = Settings.model_construct(
            home=Path(folder), port=0, allow_hosts=site, allow_public=False,
            browser_path=users_settings.browser_path, browser_sandbox=users_settings.browser_sandbox,
        )  # fmt: skip
        failure = None
        async with (
            serving(shop, listener),
            start_server(settings) as server,
            mcp_client(server.url, server.first_key or "") as client,
        ):
            say(f"A demo shop is at http://{site}, and a throwaway Unbrowse server at {server.url}.\n")
            try:
                await _teach_and_call(client, f"http://{site}/", say)
            except Problem as problem:
                failure = problem  # raised in here, the client's task group would wrap it
        if failure:
            raise failure
