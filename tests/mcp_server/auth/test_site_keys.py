"""A key that is issued for one site reaches only that site."""

from dataclasses import replace

import pytest

from mcp_server.app import REST_ROUTES
from tests.support.servers import HTTP

OWN = "/api/v1/sites/library.test/mcp"


@pytest.fixture
def tools(server, library):
    return server.add(library.url, "own"), server.add(library.url, "other", metadata={"site": "other.test"})


@pytest.fixture
def limited(server, tools):
    made = server.operator.rest("POST", "/operator/keys", json={"workspace": server.workspace, "site": "Library.test"})
    return replace(server, key=made.json()["key"])


def call(server, name, **arguments):
    answer = server.rpc("tools/call", {"name": name, "arguments": arguments}, OWN)
    return answer["result"]["structuredContent"] if "result" in answer else answer


def test_it_runs_its_own_sites_tools(limited, tools):
    run = limited.rest("POST", "/sites/library.test/call/own", json={}).json()
    assert run["status"] == "succeeded" and limited.rest("GET", f"/runs/{run['runId']}").status_code == 200
    assert limited.rest("GET", "/me").json()["site"] == "library.test"
    offered = {each["function"]["name"] for each in limited.rest("GET", "/functions").json()["tools"]}
    assert offered == {each["name"] for each in limited.rpc("tools/list", {}, OWN)["result"]["tools"]}
    assert not any("other" in name or "browse_" in name.removeprefix("unbrowse_") for name in offered)


def test_no_route_or_tool_leads_it_to_another_site(server, limited, tools, library):
    run, other = server.run(tools[1])["runId"], tools[1]
    file = server.rest("POST", "/files?name=a.txt", content=b"private").json()["id"]
    library.log.clear()
    reached = set()
    for route in REST_ROUTES:
        own_id = run if route.path.startswith("/api/v1/runs") else file if "/files" in route.path else other
        path = route.path.format(id=own_id, host="other.test", tool="other", name="my__other_test__other")
        answer = limited.http(
            min(route.methods), f"{path}?name=b.txt" if path.endswith("files") else path, json={"capability": other}
        )
        if answer.is_success and "error" not in answer.json():
            reached.add(route.path.removeprefix("/api/v1"))
    assert reached <= {"/me", "/functions", "/files", "/openapi.json"}
    for path in ("/mcp", "/api/mcp", "/api/v1/sites/other.test/mcp", "/metrics"):
        assert limited.http("GET" if path == "/metrics" else "POST", path).status_code == 403
    assert limited.rest("GET", "/functions?site=other.test").status_code == 403
    for name, arguments in {
        "my__other_test__other": {},
        "unbrowse_run": {"capability": other},
        "unbrowse_inspect": {"runId": run},
        "unbrowse_browse_open": {"url": library.url},
    }.items():
        assert call(limited, name, **arguments)["error"], name
    assert limited.rest("POST", f"/sites/library.test/call/{other}", json={}).status_code == 404
    assert "error" in limited.rpc("resources/read", {"uri": f"unbrowse://files/{file}"}, OWN)
    assert library.log == []


def test_it_does_not_open_the_console(limited):
    assert HTTP.post(f"{limited.url}/console/enter", data={"key": limited.key}).status_code == 403
