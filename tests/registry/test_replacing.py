"""No revision takes another's place in silence."""

import json
import re
import shlex

from tests.support.market_tasks import recorded
from tests.support.teacher import show
from tests.support.visitors import Visitor


def test_every_way_to_teach_names_the_revision_that_it_replaced(server, market, tmp_path):
    recording = recorded(market, "/api/goods?q=Amber+Jug&shop=north")
    lesson = {"har": recording, "inputs": {"name": "Amber Jug"}}
    first = server.rest("POST", "/learn", json=lesson).json()
    tool = first["id"]
    assert "warning" not in first

    assert f"replaced revision 1 of {tool}." in server.rest("POST", "/learn", json=lesson).json()["warning"]
    assert "replaced revision 2 " in server.tool("unbrowse.learn", **lesson)["warning"]
    assert "warning" not in server.rest("GET", f"/learned/{tool}").json()

    edited = "# mine\n" + server.rest("GET", f"/learned/{tool}/harness.yaml").text
    server.tool("unbrowse.manage", capability=tool, action="update", harness=edited)
    (tmp_path / "search.har").write_text(json.dumps(recording))
    printed = server.cli("learn", tmp_path / "search.har", "-i", "name=Amber Jug", "--replace", tool).stdout
    assert f"replaced revision 4 of {tool}, which was edited by hand" in printed
    assert server.cli(*shlex.split(re.search("`unbrowse (rollback .*?)`", printed)[1])).returncode == 0
    assert server.rest("GET", f"/learned/{tool}/harness.yaml").text == edited

    imported = server.tool("unbrowse.manage", action="import", harness=edited)
    assert "replaced revision 6 " in imported["warning"]


def test_a_lesson_in_the_browser_warns_too(server, market):
    first, second = (show(server, market.url + "/goods/310", [], inputs={"id": "310"}) for _ in range(2))
    assert "warning" not in first["capability"] and "replaced revision 1 " in second["capability"]["warning"]


def test_a_lesson_that_spares_an_edited_tool_says_that_it_made_a_second(server, market):
    lesson = {"har": recorded(market, "/api/goods?q=Amber+Jug&shop=north"), "inputs": {"name": "Amber Jug"}}
    first = server.rest("POST", "/learn", json=lesson).json()["id"]
    edited = "# mine\n" + server.rest("GET", f"/learned/{first}/harness.yaml").text
    server.tool("unbrowse.manage", capability=first, action="update", harness=edited)

    second = server.rest("POST", "/learn", json=lesson).json()
    assert second["id"] != first and f"{first} does the same task" in second["warning"]
    assert server.rest("GET", f"/learned/{first}/harness.yaml").text == edited
    with Visitor(base_url=server.console) as person:
        pages = [person.enter(server).get(f"/tools/{tool}").text for tool in (first, second["id"])]
    assert ["does the same task" in page for page in pages] == [False, True]
