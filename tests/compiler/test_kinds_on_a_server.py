"""The kinds of read that need the server or its browser: to be shown, kept, limited, or given as a file."""

import pytest

from tests.support.market import CODE
from tests.support.market_tasks import codes, learn, of, recorded
from tests.support.teacher import show, teach

PAGED = (
    "/api/number?q=Lamp&page=1&limit=2",
    "/api/offset?q=Lamp&offset=0&limit=2",
    "/api/cursor?q=Lamp&cursor=",
    "/api/cursor?q=Lamp",
    "/api/link?q=Lamp",
)


def test_awkward_text_reaches_the_site_as_it_was_given(server, market):
    tool = learn(server, market, "/api/filtered?$filter=sold eq false and contains(name,'Cobalt')", words="Cobalt")
    for words in ("Crème", "D'Or", "R&D 50%", 'no "such" + thing/'):
        assert codes(server.run(tool, {"words": words})) == of(words)


@pytest.mark.parametrize("first_page", PAGED)
def test_a_budget_limits_the_pages_that_are_gathered(server, market, first_page):
    tool = learn(server, market, first_page, words="Lamp")
    two = server.run(tool, {"words": "Rug", "pages": 2})
    within = server.run(tool, {"words": "Rug", "pages": 9}, budget={"maxOperations": 2})
    assert (codes(within), within["result"], within["cost"]["calls"]) == (of("Rug")[:4], two["result"], 2)


def test_what_the_teacher_saw_is_returned_though_the_page_hides_it_at_first(server, market):
    run = server.run(teach(server, market.url + "/veiled/310", [], inputs={"id": "310"}), {"id": "316"})
    assert (codes(run), run["via"]) == ([CODE["Amber Rug"]], "http")


def test_with_no_inputs_two_recordings_show_what_varies(server, market):
    two = [
        recorded(market, f"/api/filtered?$filter=sold eq false and contains(name,'{w}')") for w in ("Cobalt", "Lamp")
    ]
    learned = server.rest("POST", "/learn", json={"har": two}).json()
    assert codes(server.run(learned["id"], {learned["inputs"][0]: "Slate"})) == of("Slate")


def test_the_same_task_by_another_way_improves_the_one_capability(server, market):
    steps, lesson = [("fill", "Term", "Cobalt"), ("click", "Go")], {"inputs": {"words": "Cobalt"}}
    tool = teach(server, market.url + "/app/plain", steps, title="Find goods", **lesson)
    again = server.rest("POST", "/learn", json={"har": recorded(market, "/api/goods?q=Cobalt"), **lesson}).json()
    assert (again["id"], again["revision"], again["title"]) == (tool, 2, "Find goods")
    assert server.rest("GET", f"/learned/{tool}/explanation").json()["repair"]
    other_way = {"har": recorded(market, "/search?q=Cobalt"), "title": "Find goods", **lesson}
    assert server.rest("POST", "/learn", json=other_way).json()["id"] == tool


def test_a_busy_application_leaves_one_request_to_its_sibling_host(server, market):
    steps = [("fill", "Term", "Cobalt"), ("click", "Go")]
    finished = show(server, market.url + "/app/busy", steps, inputs={"words": "Cobalt"}, effect="read")
    tool = finished["capability"]["id"]
    market.log.clear()
    run = server.run(tool, {"words": "R&D 50%"})
    assert (codes(run), run["via"], market.log) == (of("R&D"), "http", [("GET", "/api/goods")])
    dropped = server.rest("GET", f"/learned/{tool}/explanation").json()["dropped"]
    assert {each["request"].rpartition("/")[2] for each in dropped} >= {"autosave", "preview", "suggest", "310"}


def test_an_answer_may_take_two_responses(server, market):
    steps = [("fill", "Term", "Cobalt"), ("click", "Go"), ("click", "Cobalt Lamp")]
    tool = teach(server, market.url + "/app/parts", steps, inputs={"words": "Cobalt", "name": "Cobalt Lamp"})
    run = server.run(tool, {"words": "Amber", "name": "Amber Rug"})
    assert codes(run) == [CODE["Amber Rug"]] and "Dock-317" in str(run["result"])


def test_a_link_is_picked_by_a_number_among_its_rows_words(server, market):
    tool = learn(server, market, "/papers", f"/invoices/{CODE['Amber Jug']}.pdf", paper="3410")
    assert server.run(tool, {"paper": "3443"})["result"]["files"][0]["name"] == f"{CODE['Amber Lamp']}.pdf"
