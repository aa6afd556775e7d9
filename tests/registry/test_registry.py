"""What workspaces share: published tools, the starter pack, and packs."""

import json

import pytest
from starlette.responses import HTMLResponse

from capabilities.harness.pack_files import read_pack, write_pack
from capabilities.registry.packs import STARTER_PACK
from tests.learning.test_indexing import refs
from tests.support import desk_tasks
from tests.support.club import open_club
from tests.support.club_tasks import save_login
from tests.support.servers import command, unbrowse, wait_until
from tests.support.stand_ins import FRONT_PAGE, open_stand_ins, pointed_at
from tests.support.teacher import Teacher, teach

TOP = "public.news.ycombinator.com.top_stories"


def publish(server, tool, **inputs):
    return server.rest("POST", f"/learned/{tool}/publish", json={"inputs": inputs} if inputs else None)


def search_at(server, gazette):
    tool = server.do("search for Harbour", targetUrl=gazette.url)["capabilityId"]
    server.rest("PATCH", f"/learned/{tool}", json={"title": "Search gazette stories like Harbour"})
    return tool


def described(server, tool):
    return server.rest("GET", f"/capabilities/{tool}").json()


@pytest.fixture
def published(server, gazette):
    tool = search_at(server, gazette)
    yield tool, publish(server, tool).json()
    server.rest("DELETE", f"/learned/{tool}")


def test_a_published_copy_is_scrubbed_and_serves_every_workspace(server, gazette, published):
    (tool, copy), other = published, server.in_new_workspace()
    assert (copy["id"], copy["lifecycle"]) == (f"public.{gazette.host}.search", "published")
    assert described(server, tool)["publishedAs"] == copy["id"] and len(server.listed()) == 1
    pages = [f"/learned/{copy['id']}{part}" for part in ("", "/harness.yaml", "/explanation", "/skill.md")]
    for path in (*pages, f"/sites/{gazette.host}/openapi.json"):
        answer = other.rest("GET", path)
        assert answer.status_code == 200 and "harbour" not in answer.text.lower() and "ws_" not in answer.text
    assert other.listed() == [] and other.rest("GET", f"/learned/{tool}").status_code == 404
    assert refs(other.do("search gazette stories for Quarry Weather")) == ["GZ170"]
    assert other.listed() == [copy["tool"]] and refs(other.tool(copy["tool"], query="Orchard Council")) == ["GZ149"]
    assert [each["id"] for each in server.discover("search gazette stories", site=gazette.host)["capabilities"]] == [
        tool
    ]
    assert other.tool("unbrowse.manage", capability=copy["id"], action="forget") == {"removed": copy["id"]}
    assert other.listed() == [] and refs(other.run(copy["id"], {"query": "Orchard Council"})) and other.listed()


def test_only_its_publisher_or_the_operator_changes_a_published_copy(server, gazette, published):
    (tool, copy), other = published, server.in_new_workspace()
    source = other.rest("GET", f"/learned/{copy['id']}/harness.yaml").text
    attempts = [
        other.rest("PUT", f"/learned/{copy['id']}/harness.yaml", content=source),
        other.rest("PATCH", f"/learned/{copy['id']}", json={"title": "Mine"}),
        other.rest("POST", f"/learned/{copy['id']}/rollback"),
        other.rest("DELETE", f"/learned/{copy['id']}/publish"),
        publish(other, copy["id"]),
        publish(server.with_policy("deny"), tool),
        server.operator.rest("DELETE", f"/learned/{TOP}/publish"),
    ]
    assert [answer.status_code for answer in attempts] == [403] * len(attempts)
    twin = publish(other, other.rest("POST", "/learned", content=source).json()["id"], query="Quarry").json()
    assert twin["id"] == f"{copy['id']}_2" and twin["inputSchema"]["properties"]["query"]["examples"] == ["Quarry"]
    assert publish(server, tool, query="Orchard").json()["revision"] == 2
    assert server.operator.rest("DELETE", f"/learned/{twin['id']}/publish").json() == {"removed": twin["id"]}
    assert other.run(copy["id"], {"query": "Quarry"})["verified"] and copy["id"] in server.cli("unpublish", tool).stdout
    assert copy["tool"] not in other.listed() and described(server, tool)["lifecycle"] == "validated"


def test_forgetting_a_tool_withdraws_its_copy(server, published):
    tool, copy = published
    server.rest("DELETE", f"/learned/{tool}")
    assert server.in_new_workspace().rest("GET", f"/capabilities/{copy['id']}").status_code == 404


@pytest.mark.parametrize("path", ["", "/publish"])
def test_a_run_that_waits_ends_with_the_copy(server, published, path):
    (tool, copy), other = published, server.in_new_workspace()
    run = other.run(copy["id"])
    assert run["status"] == "input_required"
    server.rest("DELETE", f"/learned/{tool}{path}")
    assert desk_tasks.ending(desk_tasks.now(other, run)) == ("cancelled", "no_capability")


def test_a_copy_must_pass_with_inputs_that_the_lesson_did_not_have(server, gazette):
    slots, url = {"id": {"example": "100"}}, f"{gazette.url}/articles"
    tool = server.add(url, metadata={"site": gazette.host}, slots=slots, operation={"path": [{"slot": "id"}]})
    for inputs in ({}, {"id": "100"}, {"id": "5"}):
        assert publish(server, tool, **inputs).json()["error"]["code"] == "proof_failed"
    assert server.run(tool, {"id": "163"})["verified"]
    copy = publish(server, tool).json()
    assert "163" not in json.dumps(copy["inputSchema"]) and gazette.paths[-1] == "/articles/163"
    server.rest("DELETE", f"/learned/{tool}")


def test_what_is_not_a_public_read_is_not_published(server, desk, gazette):
    tools = {
        "It writes": desk_tasks.teach(server, desk, desk_tasks.add_customer),
        "needs a login": server.add(gazette.url, "own", signIn={"origin": gazette.url}),
        "only reads": server.add(f"{gazette.url}/orders", "posting", operation={"method": "POST"}),
        "private link": server.add(f"{gazette.url}/share/k3J9xQ2mZp7Lw4Rt8Vb1", "shared"),
        "email address": server.add(gazette.url, "mailed", operation={"query": {"u": "dana@corp.test"}}),
        "credential": server.add(gazette.url, "keyed", operation={"query": {"api_key": "k81hd72hs0"}}),
    }
    for cause, tool in tools.items():
        error = publish(server, tool).json()["error"]
        assert error["code"] == "not_publishable" and cause in error["message"]
    assert gazette.log == []


def test_what_was_taught_signed_in_is_not_published_though_it_needs_no_login(server):
    with open_club() as club:
        save_login(server, club)
        club.override = lambda request, data: (
            request.url.path == "/news" and HTMLResponse("<main><h1>News</h1>The hall is shut for repairs.</main>")
        )
        with Teacher(server, club.url) as teacher:
            teacher.act("autofill")
            teacher.act("click", "Log in")
            teacher.act("goto", value=f"{club.url}/news")
            tool = teacher.call("finish", effect="read")["capability"]
        source = server.rest("GET", f"/learned/{tool['id']}/harness.yaml").text
        server.rest("PUT", f"/learned/{tool['id']}/harness.yaml", content=source)
        assert "signIn" not in tool and "signed in" in publish(server, tool["id"]).json()["error"]["message"]


def test_a_tool_taught_in_the_browser_is_published_without_its_actions(server, market):
    tool = teach(server, market.url, [("fill", "Goods", "Cobalt"), ("click", "Find")], inputs={"words": "Cobalt"})
    source = server.rest("GET", f"/learned/{publish(server, tool).json()['id']}/harness.yaml").text
    assert "repair" not in source and "Cobalt" not in source
    server.rest("DELETE", f"/learned/{tool}")


def test_the_schedule_quarantines_and_restores(home, gazette):
    with unbrowse(home, reverify_hours=0.3 / 3600) as server:
        copy, other = publish(server, search_at(server, gazette)).json()["id"], server.in_new_workspace()
        assert other.run(copy, {"query": "Quarry"})["verified"]
        empty = gazette._page("Results", "<p>No results.</p>")
        for broken in (HTMLResponse("<h1>Moved</h1>", 410), empty):
            gazette.override = lambda request, broken=broken: broken
            wait_until(lambda: described(other, copy)["lifecycle"] == "quarantined")
            assert other.run(copy, {"query": "Quarry"})["error"]["code"] == "quarantined" and other.listed()
            assert other.discover("search gazette stories", site=gazette.host)["abstained"]
            gazette.override = lambda request: None
            wait_until(lambda: described(other, copy)["lifecycle"] == "published")
        assert other.run(copy, {"query": "Quarry"})["verified"]
        assert (
            other.rest("GET", "/usage").json()["verifiedCalls"]
            == len(other.rest("GET", "/runs?status=succeeded").json()["runs"])
            == 2
        )


def test_the_starter_pack_contacts_nobody_until_it_is_run(home, tmp_path, gazette):
    with open_stand_ins() as sites:
        files = {name: pointed_at(source, sites.url) for name, source in read_pack(STARTER_PACK).items()}
        write_pack(tmp_path / "pack", files)
        with unbrowse(home, starter_pack=tmp_path / "pack", reverify_hours=0.2 / 3600) as server:
            publish(server, search_at(server, gazette))
            seen = len(gazette.log)
            wait_until(lambda: len(gazette.log) > seen + 1)  # the schedule has been round twice
            assert server.rest("GET", "/sites").json()["total"] == 7 and server.discover("Hacker News")["recommended"]
            assert described(server, TOP)["hints"]["health"] == "untested" and sites.log == []
            run = server.do("top stories on Hacker News", interactionMode="unattended", idempotencyKey="hn-1")
            assert [hit["title"] for hit in run["result"]["hits"]] == FRONT_PAGE
            assert (
                described(server, TOP)["lifecycle"] == "published" and described(server, TOP)["tool"] in server.listed()
            )
            wait_until(lambda: len(sites.log) > 1)
    with unbrowse(home) as server:
        assert (described(server, TOP)["revision"], described(server, TOP)["hints"]["health"]) == (2, "untested")
    with unbrowse(home, starter_pack="none") as server:
        assert [each["host"] for each in server.rest("GET", "/sites").json()["sites"]] == [gazette.host]


@pytest.mark.parametrize(
    ("task", "tool", "inputs"),
    [
        ("top 5 stories on Hacker News", "top_stories", {"limit": 5}),
        ("search Hacker News for rust compilers", "search_stories", {"query": "rust compilers"}),
        ("Hacker News stories about Wikipedia", "search_stories", {"query": "Wikipedia"}),
        ("search wikipedia for tidal power", "search_articles", {"query": "tidal power"}),
        ("Wikipedia summary of Grace Hopper", "article_summary", {"title": "Grace Hopper"}),
        ("What's the weather in New York?", "weather_forecast", {"place": "New York"}),
        ("convert 100 USD to EUR", "convert_currency", {"amount": 100, "from_currency": "USD", "to_currency": "EUR"}),
        ("search Stack Overflow for asyncio timeout", "search_questions", {"query": "asyncio timeout"}),
    ],
)
def test_plain_tasks_reach_the_starter_pack(server, task, tool, inputs):
    run = server.do(task)
    assert run.get("capabilityId", "").endswith(f".{tool}") and run["error"]["code"] == "destination_refused", run
    assert [event["payload"]["inputs"] for event in run["events"] if "inputs" in event["payload"]] == [inputs]


def test_a_starter_pack_with_a_mistake_stops_the_start(home, tmp_path):
    write_pack(tmp_path / "pack", {"bad.yaml": "kind: Capability"})
    assert "UNBROWSE_STARTER_PACK: bad.yaml: line 1" in command(home, "serve", starter_pack=tmp_path / "pack").stderr


def test_a_pack_moves_tools_whole_and_changes_nothing_twice(server, gazette, desk, tmp_path):
    tools, other, folder = (
        [search_at(server, gazette), desk_tasks.teach(server, desk, desk_tasks.add_note)],
        server.in_new_workspace(),
        tmp_path / "pack",
    )
    assert server.cli("pack", "export", folder).returncode == 0
    path = folder / gazette.host.replace(":", "_") / "search.yaml"
    path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n") + b"# Ours\r\n---\r\n")
    assert server.cli("pack", "export", folder).returncode == 0 and b"# Ours" in path.read_bytes()
    write_pack(folder, {".github/workflows/check.yml": "on: push", "README.md": "Our tools"})
    assert sorted(other.cli("pack", "import", folder).stdout.split()) == sorted(["added", "added", *tools])
    assert refs(other.run(tools[0], {"query": "Quarry Weather"})) == ["GZ170"]
    files = read_pack(folder)
    assert {each["outcome"] for each in server.rest("POST", "/pack", json={"files": files}).json()["imported"]} == {
        "unchanged"
    }
    edited = {name: source.replace("title: Search", "title: Sift") for name, source in files.items()}
    for extra, said in (("kind: Capabilty", '"new.yaml":1:'), (path.read_text("utf-8-sig"), "the site and name of")):
        assert (
            said in other.rest("POST", "/pack", json={"files": edited | {"new.yaml": extra}}).json()["error"]["message"]
        )
    assert described(other, tools[0])["revision"] == 1
    assert sorted(
        each["outcome"] for each in other.rest("POST", "/pack", json={"files": edited}).json()["imported"]
    ) == ["unchanged", "updated"]


def test_a_sites_name_cannot_lead_out_of_the_packs_folder(server, gazette):
    server.add(gazette.url, metadata={"site": ".."})
    assert list(server.rest("GET", "/pack").json()["files"]) == ["_./probe.yaml"]
