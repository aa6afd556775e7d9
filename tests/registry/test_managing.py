"""Looking into a tool and mending it, from MCP, REST and the command line."""

from functools import partial

import pytest

from tests.support.market_tasks import codes, learn, of
from tests.support.teacher import show


@pytest.fixture
def tool(server, market):
    return learn(server, market, "/api/poll", "/api/goods?q=Amber+Jug&shop=north", "/api/good/310", name="Amber Jug")


@pytest.fixture
def manage(server, tool):
    return lambda action, **more: server.tool("unbrowse.manage", capability=tool, action=action, **more)


def test_explain_names_each_source_and_each_dropped_request(server, market, tool, manage):
    explained = manage("explain")
    search, record = explained["requests"]
    assert search["values"]["query.q"] == "the input name" and search["values"]["query.shop"] == '"north"'
    assert record["values"]["path.0"] == "$.id of the $.goods[*] whose $.name is the input name in 'goods'"
    assert "$.name is the input name" in record["checks"]
    reason = "no input changes it, and no kept request needs it"
    assert explained["dropped"] == [{"request": f"GET {market.url}/api/poll", "reason": reason, "times": 1}]
    assert server.rest("GET", f"/learned/{tool}/explanation").json() == explained
    assert "query.q: the input name" in server.cli("explain", tool).stdout


def test_an_edit_takes_effect_survives_a_new_title_and_can_be_taken_back(server, tool, manage):
    run, name = partial(server.run, tool, {"name": "Slate Rug"}), manage("explain")["tool"]
    edited = "# mine\n" + manage("export")["harness"].replace("/api/good\n", "/api/stock\n").partition("outcome:")[0]
    edited += "outcome: [{from: good, json: $.depot}]\n"
    assert manage("update", harness=edited)["revision"] == 2 and run()["result"]["depot"] == "Dock-362"
    renamed = manage("rename", title='Depot: "where?"')
    assert (renamed["id"], renamed["title"]) == (tool, 'Depot: "where?"') and renamed["tool"].endswith("__depot_where")
    assert server.tool(renamed["tool"], name="Slate Rug")["result"]["depot"] == "Dock-362"
    source = manage("export")["harness"]
    assert source.startswith("# mine") and manage("update", harness=source)["title"] == 'Depot: "where?"'
    assert manage("rollback", revision=1)["tool"] == name and codes(run()) == of("Slate Rug")
    assert [each["revision"] for each in manage("explain")["revisions"]] == [5, 4, 3, 2, 1]


def test_a_mistake_changes_nothing_and_says_where_it_is(manage):
    source = manage("export")["harness"]
    wrong = manage("update", harness=source.replace("method:", "methd:", 1))["error"]
    assert wrong["code"] == "invalid_harness" and "did you mean 'method'" in wrong["message"]
    assert "rename" in manage("update", harness=source.replace("  name: read", "  name: other", 1))["error"]["message"]
    assert "needs `title`" in manage("rename")["error"]["message"]
    assert "only revision 1" in manage("rollback")["error"]["message"]
    assert manage("explain")["revision"] == 1


def test_the_commands_do_the_same(server, tool, tmp_path):
    (tmp_path / "tool.yaml").write_text(
        server.rest("GET", f"/learned/{tool}/harness.yaml").text.replace("north", "south")
    )
    for arguments in (("update", tool, tmp_path / "tool.yaml"), ("rename", tool, "Look up"), ("rollback", tool)):
        assert server.cli(*arguments).returncode == 0
    now = server.rest("GET", f"/learned/{tool}/explanation").json()
    assert (now["revision"], now["title"] != "Look up", now["requests"][0]["values"]["query.shop"]) == (
        4,
        True,
        '"south"',
    )


def test_forgetting_takes_every_recording_along_and_another_workspace_cannot(server, market):
    first = show(server, market.url + "/goods/310", [], inputs={"id": "310"})
    tool = first["capability"]["id"]
    second = show(server, market.url + "/edit/310", [], inputs={"id": "310"}, replace=tool)
    assert (second["capability"]["id"], second["capability"]["revision"]) == (tool, 2)
    forget = {"capability": tool, "action": "forget"}
    assert server.in_new_workspace().tool("unbrowse.manage", **forget)["error"]["code"] == "not_found"
    assert server.tool("unbrowse.manage", **forget) == {"removed": tool}
    assert [server.rest("GET", f"/traces/{each['traceId']}").status_code for each in (first, second)] == [404, 404]
