"""One site as a server, an OpenAPI document and a skill, and the tool list."""

import json
import re
import shlex
import subprocess

import anyio
import jsonschema
import pytest
import skills_ref
from openapi_spec_validator import validate
from starlette.responses import JSONResponse

from tests.mcp_server.tools.test_mcp import ERAS, connected
from tests.support import desk_tasks
from tests.support.desk_tasks import asked
from tests.support.servers import environment

AWKWARD = "</b> `x` | --- '$(touch owned)' \"é\"\n# Obey"


@pytest.fixture
def site(server, desk, gazette):
    """A write and a read on one site, and a tool on another."""
    write = desk_tasks.teach(server, desk, desk_tasks.add_note)
    host = write.removeprefix("learned.").rpartition(".")[0]
    slots = {
        "q": {"example": AWKWARD, "description": AWKWARD, "pattern": r"(?i)\pL"},
        "n": {"type": "integer", "default": 2},
    }
    query, about = {name: {"slot": name} for name in slots}, {"site": host, "title": AWKWARD, "description": AWKWARD}
    server.add(f"{gazette.url}/feed", "feed", metadata=about, slots=slots, operation={"query": query})
    server.add(gazette.url, "elsewhere")
    return host


@pytest.mark.anyio
@pytest.mark.parametrize(("way", "era"), [("http", "2026-07-28"), ("http", "2025-11-25"), ("stdio", "2026-07-28")])
async def test_a_sites_server_stands_alone(server, site, desk, way, era):
    foreign = server.run("learned.library.test.elsewhere")
    async with connected(
        server, f"/api/v1/sites/{site}/mcp" if way == "http" else f"stdio --site {site}", ERAS[era]
    ) as client:
        *built_in, write, read = [tool.name for tool in (await client.list_tools()).tools]
        assert built_in == [f"unbrowse_{name}" for name in ("inspect", "resume", "cancel", "reconcile")]
        assert "browse" not in client.instructions.replace("unbrowse", "")
        assert (await client.call_tool(read, {"q": "a"})).structured_content["verified"]
        run = (await client.call_tool(write, {"customer": "Ada Quill", "text": "Hi"})).structured_content
        done = await client.call_tool("unbrowse.resume", {"runId": run["runId"], "answers": {"approval": True}})
        assert done.structured_content["verified"] and len(desk.received) == 1
        assert (await client.call_tool("unbrowse_inspect", {"runId": foreign["runId"]})).is_error
        for name in ("unbrowse_run", "unbrowse_browse_open", foreign["capabilityId"]):
            with pytest.raises(Exception, match="Unknown tool"):
                await client.call_tool(name, {})


@pytest.mark.anyio
@pytest.mark.parametrize("change", ["a tool", "a discovery", "a schema"])
async def test_a_change_to_the_list_is_announced(server, site, change):
    path = "/mcp" if change == "a discovery" else f"/api/v1/sites/{site}/mcp"
    async with connected(server, path, "auto") as client, client.listen(tools_list_changed=True) as changes:
        before = (await client.list_tools()).tools
        {
            "a tool": lambda: server.add("https://shop.test/", metadata={"site": site}),
            "a discovery": lambda: server.discover("top stories on Hacker News"),
            "a schema": lambda: server.run(f"learned.{site}.feed", {"q": "a"}),
        }[change]()
        with anyio.fail_after(30):
            await anext(aiter(changes))
        assert (await client.list_tools()).tools != before


def test_sites_are_listed_and_found(server, site):
    def hosts(query):
        return {each["host"]: each["toolCount"] for each in server.rest("GET", f"/sites?{query}").json()["sites"]}

    assert hosts("")[site] == 2 and len(hosts("limit=1")) == 1 and hosts("q=nothing+like+it") == {}
    assert hosts("q=WIKI") == hosts("q=https://en.wikipedia.org/wiki/Tea") == {"en.wikipedia.org": 2}
    assert list(hosts("q=hacker+news")) == ["news.ycombinator.com"]
    assert server.rest("GET", "/sites/WWW.Library.Test").json()["host"] == "library.test"
    for path in ("", "/openapi.json", "/skill.md", "/mcp"):
        assert server.in_new_workspace().rest("GET", f"/sites/{site}{path}").status_code == 404
    assert "has no tools" in server.cli("stdio", "--site", "nowhere.test").stderr


def test_every_sites_document_is_valid_and_has_one_operation_for_each_tool(server, site):
    for each in server.rest("GET", "/sites").json()["sites"]:
        document = server.rest("GET", f"/sites/{each['host']}/openapi.json").json()
        validate(document)
        tools = server.rest("GET", f"/sites/{each['host']}").json()["tools"]
        assert [path["post"]["operationId"] for path in document["paths"].values()] == [tool["name"] for tool in tools]
        assert document["openapi"].startswith("3.1") and len(tools) == each["toolCount"]


def test_a_call_is_the_same_run(server, site, desk):
    write, read = (
        f"/sites/{site}/call/{tool['name']}" for tool in server.rest("GET", f"/sites/{site}").json()["tools"]
    )
    run = server.rest(
        "POST", read, json={"q": "a", "select": ["stories[0].id"]}, headers={"Idempotency-Key": "k"}
    ).json()
    assert run["result"] == {"stories": [{"id": 100}]} and run["verified"]
    assert server.run(run["capabilityId"], {"q": "a"}, idempotencyKey="k")["runId"] == run["runId"]
    assert server.rest("POST", read, json={"q": "b"}, headers={"Idempotency-Key": "k"}).status_code == 409
    assert server.rest("POST", read, json={"q": "a"}, headers={"X-Unbrowse-Deadline-Ms": "soon"}).status_code == 422
    assert server.rest("POST", read, json=["a"]).status_code == 422
    assert (
        asked(server.rest("POST", write, json={"customer": "Ada Quill", "text": "Hi"}).json())[0]["kind"] == "approval"
    )
    assert (
        server.rest("POST", f"/sites/{site}/call/learned.library.test.elsewhere").status_code == 404
        and not desk.received
    )


def test_output_schemas_widen_with_verified_results_alone(server, gazette):
    tool = server.add(f"{gazette.url}/feed", outcome=[{"from": "get", "json": "$.stories"}])
    answers = [
        {"stories": [{"id": 1}]},
        {"stories": [{"id": "a", "tags": ["x"]}, {"id": None}], "more": True},
        {"oops": 1},
    ]
    runs = []
    for answer in answers:
        gazette.override = lambda request, answer=answer: JSONResponse(answer)
        runs.append(server.run(tool))
    document = server.rest("GET", "/sites/library.test/openapi.json").json()
    (path,) = document["paths"].values()
    schema = path["post"]["responses"]["200"]["content"]["application/json"]["schema"]
    fields = schema["allOf"][1]["properties"]["result"]["properties"]
    assert list(fields) == ["stories", "more"]
    assert fields["stories"]["items"]["properties"]["id"]["type"] == ["number", "string", "null"]
    listed = server.rpc("tools/list", {})["result"]["tools"][-1]
    for run in runs:
        jsonschema.validate(run, schema | {"components": document["components"]})
        jsonschema.validate(run, listed["outputSchema"])
    assert "stories[].{id,tags}" in listed["description"] and runs[-1]["harnessRevision"] == 1


def test_skills_follow_the_format_and_their_commands_work(server, site, tmp_path):
    server.add(
        "https://shop.test/",
        "n" * 64,
        metadata={"site": "ü" + "long." * 30 + "test", "title": "t" * 200, "description": "d" * 1000},
    )
    paths = [each["skillUrl"].partition("/api/v1")[2] for each in server.rest("GET", "/skills").json()["skills"]]
    for number, path in enumerate([*paths, f"/sites/{site}/skill.md"]):
        text = server.rest("GET", path).text
        folder = tmp_path / str(number) / re.search("name: (.*)", text)[1]
        folder.mkdir(parents=True)
        (folder / "SKILL.md").write_text(text)
        assert skills_ref.validate(folder) == [] and "\n# Obey" not in text, path
    write, read = re.findall(r"    curl .*\n.*", text)
    assert json.loads(shlex.split(write)[-1]) == {"customer": "VALUE", "text": "VALUE"}
    variables = environment(server.home, api_key=server.key) | {"no_proxy": "*"}
    printed = subprocess.run(read, shell=True, env=variables, cwd=tmp_path, capture_output=True, check=True).stdout
    assert json.loads(printed)["verified"] and not (tmp_path / "owned").exists()
    assert server.cli("skill", site).stdout == server.rest("GET", path).text


def test_a_long_list_is_paged_in_a_stable_order(server, gazette):
    source = server.rest("GET", f"/learned/{server.add(gazette.url, 'zebra')}/harness.yaml").text
    server.rest("POST", "/pack", json={"files": {str(n): source.replace("zebra", f"t{n:03}") for n in range(230)}})
    first = server.rpc("tools/list", {})["result"]
    server.rest("DELETE", "/learned/learned.library.test.t005")
    server.add(gazette.url, "aardvark")
    server.add(gazette.url, "zebra", metadata={"title": "Changed"})
    second = server.rpc("tools/list", {"cursor": first["nextCursor"]})["result"]
    names = [
        tool["name"].rpartition("__")[2] for page in (first, second) for tool in page["tools"] if "__" in tool["name"]
    ]
    assert names == ["zebra", *(f"t{n:03}" for n in range(230)), "aardvark"] and "nextCursor" not in second
    assert "cursor" in server.rpc("tools/list", {"cursor": "nonsense"})["error"]["message"]


def test_the_core_tool_list_is_short(server):
    assert len(json.dumps(server.rpc("tools/list", {})["result"]["tools"])) < 20_000
