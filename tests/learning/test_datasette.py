"""The whole path on a third-party application: real Chromium, the official MCP client, and Datasette from PyPI."""

import json

import pytest
from patchright.sync_api import sync_playwright

from capabilities.browser.installation import find_browser
from mcp_server.demo.walkthrough import call, mcp_client, search_in_browser
from tests.support.datasette import TREES, datasette
from tests.support.teacher import teach


@pytest.fixture(scope="module")
def trees(tmp_path_factory):
    with datasette(tmp_path_factory.mktemp("datasette")) as url:
        yield f"{url}/city/trees"


def tags(run):
    return [item["tag"] for item in run["result"]["items"]]


def tags_with(word):
    return [tag for _, species, park, tag in TREES if word in species or word in park]


@pytest.mark.anyio
async def test_a_search_shown_once_is_an_mcp_tool(server, trees):
    async with mcp_client(server.url, server.key) as client:
        page = await search_in_browser(client, trees, "Alder")
        finished = await call(client, "unbrowse_browse_finish", sessionId=page["sessionId"], title="Search trees")
        assert tags(finished) == tags_with("Alder")
        tool = finished["capability"]["tool"]
        assert tool in [listed.name for listed in (await client.list_tools()).tools]
        for query in ("Épicéa", "Rowan", "Baobab"):
            assert tags(await call(client, tool, query=query)) == tags_with(query)


def test_a_row_by_its_id(server, trees):
    tool = teach(server, f"{trees}/7", [], inputs={"id": "7"})
    assert server.run(tool, {"id": 44})["result"]["items"] == [
        {"id": "44", "species": "Willow", "park": "Mill & Weir", "tag": "TAG1572"}
    ]
    assert server.run(tool, {"id": 999})["error"]["code"] == "not_found"


def test_the_next_page_from_a_har_that_another_recorder_made(server, trees, tmp_path):
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=find_browser(None, playwright.chromium.executable_path),
            args=["--no-proxy-server", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"],
        )
        with browser.new_context(record_har_path=tmp_path / "trees.har") as context:
            page = context.new_page()
            page.goto(f"{trees}?park=North+Green")
            with page.expect_navigation():
                page.get_by_role("link", name="Next page").click()
    lesson = {"har": json.loads((tmp_path / "trees.har").read_text()), "inputs": {"park": "North Green"}}
    learned = server.rest("POST", "/learn", json=lesson)
    assert learned.status_code == 201, learned.text
    for park in ("Mill & Weir", "St Anne's"):
        assert tags(server.run(learned.json()["id"], {"park": park})) == tags_with(park)[12:]
