"""The MCP edge, through the official client in both protocol eras and over every transport."""

import contextlib
import json
import re

import anyio
import httpx2
import pytest
from mcp import Client, StdioServerParameters
from mcp.client.streamable_http import streamable_http_client
from mcp_types import ToolListChangedNotification
from starlette.responses import JSONResponse

from tests.support.hars import search_har
from tests.support.servers import UNBROWSE, environment

ERAS = {"2026-07-28": "auto", "2025-11-25": "legacy"}


@contextlib.asynccontextmanager
async def connected(server, way, mode, **options):
    async with httpx2.AsyncClient(
        headers={"Authorization": f"Bearer {server.key}"}, timeout=60, trust_env=False
    ) as http:
        if way.startswith("stdio"):
            variables = environment(server.home, api_key=server.key)
            transport = StdioServerParameters(command=UNBROWSE[0], args=[*UNBROWSE[1:], *way.split()], env=variables)
        else:
            transport = streamable_http_client(server.url + way, http_client=http)
        async with Client(transport, mode=mode, **options) as client:
            yield client


def lesson(library):
    return {"har": search_har(library.url), "inputs": {"query": "silent river"}, "title": "Find books"}


@pytest.mark.anyio
@pytest.mark.parametrize("era", ERAS)
@pytest.mark.parametrize("way", ["/mcp", "/api/mcp", "stdio"])
async def test_learn_list_and_call(server, library, way, era):
    async with connected(server, way, ERAS[era]) as client:
        assert client.protocol_version == era
        name = (await client.call_tool("unbrowse_learn", lesson(library))).structured_content["tool"]
        tool = next(tool for tool in (await client.list_tools()).tools if tool.name == name)
        assert tool.input_schema["required"] == ["query"] and tool.annotations.read_only_hint
        assert "books[].{id,title,author,shelf}" in tool.description
        assert "shelf" in tool.output_schema["properties"]["result"]["properties"]["books"]["items"]["properties"]

        found = await client.call_tool(name, {"query": "hollow café", "select": ["books[].{title}"]})
        assert found.structured_content["result"] == {"books": [{"title": "Hollow Café"}], "complete": True, "total": 1}
        assert json.loads(found.content[0].text) == found.structured_content and not found.is_error

        refused = await client.call_tool(name, {"qeury": "hollow"})
        assert refused.is_error and refused.structured_content["runId"]
        assert '"qeury" is not an input' in refused.structured_content["error"]["message"]

        # The client enforces the output schema, and the site is free to change a field's type.
        library.override = lambda request: JSONResponse(
            {"total": "1", "books": [{"id": "x", "title": "Odd", "author": 7, "shelf": [1]}]}
        )
        assert (await client.call_tool(name, {"query": "odd"})).structured_content["status"] == "succeeded"


@pytest.mark.anyio
@pytest.mark.parametrize("way", ["/mcp", "stdio"])
async def test_a_2026_client_hears_of_a_new_tool(server, library, way):
    async with connected(server, way, "auto") as client, client.listen(tools_list_changed=True) as changes:
        before = await client.list_tools()
        await client.call_tool("unbrowse_learn", lesson(library))
        with anyio.fail_after(30):
            await anext(aiter(changes))
        assert len((await client.list_tools()).tools) == len(before.tools) + 1


@pytest.mark.anyio
@pytest.mark.parametrize("way", ["/mcp", "stdio"])
async def test_a_2025_client_hears_of_a_new_tool(server, library, way):
    heard = anyio.Event()

    async def on_message(message):
        if isinstance(message, ToolListChangedNotification):
            heard.set()

    async with connected(server, way, "legacy", message_handler=on_message) as client:
        assert client.server_capabilities.tools.list_changed
        await client.list_tools()
        await client.call_tool("unbrowse_learn", lesson(library))
        with anyio.fail_after(30):
            await heard.wait()


@pytest.mark.parametrize("version", ["2025-03-26", "2025-06-18", "2025-11-25"])
def test_each_2025_version_is_spoken_and_its_session_is_tied_to_its_key(server, version):
    params = {"protocolVersion": version, "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}}
    headers = {"Accept": "application/json, text/event-stream"}
    opened = server.http(
        "POST", "/mcp", headers, json={"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": params}
    )
    assert f'"protocolVersion":"{version}"' in opened.text
    headers["Mcp-Session-Id"], ping = opened.headers["mcp-session-id"], {"jsonrpc": "2.0", "id": 2, "method": "ping"}
    assert server.http("POST", "/mcp", headers, json=ping).status_code == 200
    assert server.in_new_workspace().http("POST", "/mcp", headers, json=ping).status_code == 404


@pytest.mark.parametrize(
    ("style", "pattern"), [("", r"[\w-]{1,50}"), ("flat", r"(?!.*__)[\w-]{1,50}"), ("dotted", r"unbrowse\..*|my__.*")]
)
def test_names_suit_each_client_and_every_spelling_is_accepted(server, library, style, pattern):
    for ending in ("one", "two"):
        server.add(library.url, name=f"a_name_that_is_far_too_long_for_any_client_{ending}")
    tools = server.rpc("tools/list", {}, f"/mcp?names={style}")["result"]["tools"]
    names = [tool["name"] for tool in tools]
    assert len(set(names)) == len(names) and all(re.fullmatch(pattern, name) for name in names)
    assert server.tool(names[-1])["capabilityId"].endswith("_two")
    assert not re.search(r'"\$ref"|"\$defs"', json.dumps(tools)) and not any("anyOf" in t["inputSchema"] for t in tools)


def test_mistakes_in_a_call_are_named(server):
    assert "Unknown tool" in server.rpc("tools/call", {"name": "nothing", "arguments": {}})["error"]["message"]
    assert "'capabilty'" in server.tool("unbrowse_run", capabilty="x")["error"]["message"]
    assert "runId" in server.tool("unbrowse.inspect")["error"]["message"]
    assert "needs `ref`" in server.tool("unbrowse.browse.act", sessionId="x", action="click")["error"]["message"]


def test_a_long_result_is_shortened_and_its_advice_leads_to_all_of_it(server, library):
    rows = [{"id": n, "note": "é" * 40} for n in range(900)]
    library.override = lambda request: JSONResponse({"total": 900, "rows": rows})
    answer = server.tool("unbrowse.run", capability=server.add(library.url))
    assert answer["result"]["total"] == 900
    gathered = answer["result"]["rows"]
    while "truncated" in answer:
        assert len(json.dumps(answer, ensure_ascii=False, separators=(",", ":")).encode()) < 20_000
        rest = re.search(r"rows\[\d+:\]", answer["truncated"]["next"])[0]
        answer = server.tool("unbrowse.inspect", runId=answer["runId"], select=[rest])
        gathered += answer["result"]["rows"]
    assert gathered == rows == server.rest("GET", f"/runs/{answer['runId']}").json()["result"]["rows"]
