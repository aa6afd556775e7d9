"""Show a task once in real Chromium, then call the tool with inputs that it has not seen."""

import json
import re

import pytest
from starlette.responses import RedirectResponse

from tests.support import desk_tasks
from tests.support.library import SHELF, matching
from tests.support.teacher import Teacher, show, teach

SEARCHES = {
    "form": ("/", "Find a book", "Find"),
    "form with a session token, in another charset": ("/legacy", "Words", "Look"),
    "latin-1 form that says nothing in English": ("/annuaire", "Mot", "Aller"),
    "json with a cache-buster": ("/app/json", "Term", "Go"),
    "type-ahead": ("/app/typeahead", "Term", None),
    "json post with a token in a header": ("/app/csrf", "Term", "Go"),
    "expression inside json inside a query": ("/app/nested", "Term", "Go"),
    "graphql beside a mutation": ("/app/graphql", "Term", "Go"),
    "multipart": ("/app/multipart", "Term", "Go"),
}


def shelves(run):
    assert run["status"] == "succeeded", run["error"]
    return set(re.findall(r"SH\d+", json.dumps(run["result"])))


def of(books):
    return {book["shelf"] for book in books}


def code(run):
    assert run["status"] == "failed", run
    return run["error"]["code"]


@pytest.mark.parametrize("kind", SEARCHES)
def test_a_search_answers_new_inputs(server, library, kind):
    start, box, button = SEARCHES[kind]
    steps = [("fill", box, "Orchard"), *([("click", button)] if button else [])]
    tool = teach(server, library.url + start, steps, inputs={"query": "Orchard"}, effect="read")
    library.tokens.clear()
    library.log.clear()
    for query in ("Harbour", "winter café", "Dunn & Sons", "O'Hara", 'no "such" 100% + book/../#?'):
        assert shelves(server.run(tool, {"query": query})) == of(matching(query))
    assert not [path for _, path in library.log if "analytics" in path]


def test_finish_returns_the_pages_records_and_a_proved_tool(server, library):
    with Teacher(server, library.url) as teacher:
        teacher.act("fill", "Find a book", value="silent", name="words")
        teacher.act("press", "Find a book", key="Enter")
        finished = teacher.call("finish", title="Find books")
        assert teacher.call("snapshot")["error"]["code"] == "not_found"
    first = {"title": "Silent River", "author": "Ada Reyes", "shelf": "SH4000", "href": f"{library.url}/books/100"}
    assert finished["result"]["items"][0] == first
    assert "weekdays" not in finished["result"]["text"]
    capability = finished["capability"]
    assert capability["id"] == f"learned.{library.url.removeprefix('http://')}.find_books"
    assert (capability["inputs"][0], capability["lifecycle"], capability["readOnly"]) == ("words", "validated", True)


def test_a_link_is_picked_by_its_text(server, library):
    tool = teach(server, library.url + "/authors", [("click", "Bo Lindqvist")], inputs={"author": "Bo Lindqvist"})
    assert shelves(server.run(tool, {"author": "chloé o'hara"})) == of(matching("O'Hara"))
    assert code(server.run(tool, {"author": "Nobody"})) == "not_found"


def test_regular_links_become_one_request_that_also_reaches_unlisted_pages(server, library):
    tool = teach(server, library.url + "/titles", [("click", "Silent River")], inputs={"title": "Silent River"})
    run = server.run(tool, {"title": "Hollow Café"})
    assert (shelves(run), run["cost"]["calls"]) == ({SHELF["Hollow Café"]}, 1)


def test_an_option_is_sent_as_its_id(server, library):
    steps = [("select", "Author", "Bo Lindqvist"), ("click", "Show")]
    tool = teach(server, library.url + "/by-author", steps, inputs={"author": "Bo Lindqvist"})
    assert shelves(server.run(tool, {"author": "Dunn & Sons"})) == of(matching("Dunn"))


def test_an_option_is_looked_up_even_when_its_value_resembles_its_label(server, library):
    steps = [("fill", "Word", "river"), ("select", "Tone", "Golden"), ("click", "Show")]
    tool = teach(server, library.url + "/tones", steps, inputs={"word": "river", "tone": "Golden"})
    assert shelves(server.run(tool, {"word": "café", "tone": "Wintry"})) == {SHELF["Winter Café"]}
    assert shelves(server.run(tool, {"word": "café", "tone": "Any"})) == of(matching("café"))
    assert shelves(server.run(tool, {"word": "", "tone": "Golden"})) == of(matching("golden"))
    assert '"Any", "Golden", "Wintry"' in server.run(tool, {"word": "café", "tone": "Blue"})["error"]["message"]


def test_an_example_with_an_accent_is_found_in_a_latin_1_form(server, library):
    steps = [("fill", "Mot", "Café"), ("click", "Aller")]
    tool = teach(server, library.url + "/annuaire", steps, inputs={"word": "Café"}, effect="read")
    assert shelves(server.run(tool, {"word": "Chloé"})) == of(matching("Chloé"))


@pytest.mark.parametrize(
    ("path", "example", "some", "none"),
    [("/helpful?q=river", "river", "hollow", "moon"), ("/since?above=150", "150", "180", "999")],
)
def test_no_hits_is_an_empty_list_whatever_else_the_page_offers(server, library, path, example, some, none):
    tool = teach(server, library.url + path, [], inputs={"value": example})
    assert len(server.run(tool, {"value": some})["result"]["items"]) == 4
    assert server.run(tool, {"value": none})["result"]["items"] == []


def test_teaching_again_spares_a_tool_that_was_edited_by_hand(server, library):
    def lesson(**more):
        return teach(server, library.url + "/search?q=river", [], inputs={"q": "river"}, **more)

    tool = lesson()
    edited = server.rest("GET", f"/learned/{tool}/harness.yaml").text.replace("author:", "writer:")
    server.rest("POST", "/learned", content=edited)
    assert lesson() != tool and server.rest("GET", f"/learned/{tool}/harness.yaml").text == edited
    elsewhere = show(server, library.url + "/authors", [], replace=server.add(library.url))
    assert "cannot replace" in elsewhere["learnError"]["message"]
    assert lesson(replace=tool) == tool and "writer" not in server.rest("GET", f"/learned/{tool}/harness.yaml").text


@pytest.mark.parametrize(("start", "box", "button"), [("/", "Find a book", "Find"), ("/app/chain", "Term", "Go")])
def test_search_then_open_the_match(server, library, start, box, button):
    steps = [("fill", box, "Golden River"), ("click", button), ("click", "Golden River")]
    tool = teach(server, library.url + start, steps, inputs={"title": "Golden River"})
    run = server.run(tool, {"title": "Winter Café"})
    assert (shelves(run), run["cost"]["calls"]) == ({SHELF["Winter Café"]}, 2)
    assert code(server.run(tool, {"title": "Winter Moon"})) == "not_found"
    library.override = lambda request: (
        (path := request.url.path).endswith("/177") and RedirectResponse(path.replace("177", "107"))
    )
    assert code(server.run(tool, {"title": "Winter Café"})) == "wrong_answer"


@pytest.mark.parametrize(
    ("start", "steps"),
    [
        ("/paged?q=golden", [("click", "Next")]),
        ("/app/cursor", [("fill", "Term", "golden"), ("click", "Go"), ("click", "More")]),
    ],
)
def test_the_next_page_is_reached_by_its_live_cursor(server, library, start, steps):
    tool = teach(server, library.url + start, steps, inputs={"query": "golden"})
    assert shelves(server.run(tool, {"query": "hollow"})) == of(matching("hollow")[2:])
    assert code(server.run(tool, {"query": "hollow river"})) == "not_found"


def test_a_page_number_is_told_from_the_same_digit_elsewhere(server, library):
    tool = teach(server, library.url + "/numbered?v=3", [("click", "3")], inputs={"page": "3"})
    assert shelves(server.run(tool, {"page": 8})) == of(matching("hollow")[2:])
    assert library.log[-1] == ("GET", "/numbered?v=3&p=8")
    assert code(server.run(tool, {"page": 9})) == "wrong_answer"


def test_the_last_page_is_not_passed_off_as_a_later_one(server, library):
    tool = teach(server, library.url + "/numbered/plain?p=2", [], inputs={"page": "2"})
    assert shelves(server.run(tool, {"page": 8})) == of(matching("hollow")[2:])
    assert code(server.run(tool, {"page": 9})) == "wrong_answer"


def test_a_missing_page_sent_as_200_in_another_language_is_not_found(server, library):
    tool = teach(server, library.url + "/wiki?id=book:Silent_River", [], inputs={"title": "Silent River"})
    assert shelves(server.run(tool, {"title": "Golden Café"})) == {SHELF["Golden Café"]}
    assert code(server.run(tool, {"title": "Golden Moon"})) == "not_found"


def test_a_default_listing_is_not_passed_off_as_the_answer(server, library):
    tool = teach(server, library.url + "/genre?g=poetry", [], inputs={"genre": "poetry"})
    assert len(shelves(server.run(tool, {"genre": "crime"}))) == 3
    assert code(server.run(tool, {"genre": "cookery"})) == "not_found"


def test_a_search_that_the_site_ignores_and_the_page_does_is_rendered(server, library):
    tool = teach(
        server, f"{library.url}/app/ignored", [("fill", "Term", "River"), ("click", "Go")], inputs={"q": "River"}
    )
    run = server.run(tool, {"q": "Orchard"})
    assert (shelves(run), run["via"]) == (of(matching("Orchard")), "rendered")


def test_an_entry_is_never_picked_by_position_and_the_teacher_can_try_again(server, library):
    with Teacher(server, library.url + "/search?q=Reyes") as teacher:
        teacher.act("click", "Golden River")
        assert teacher.call("finish", inputs={"author": "Reyes"})["learnError"]["code"] == "unexplained_choice"
        tool = teacher.call("finish", inputs={"author": "Reyes", "title": "Golden River"})["capability"]["id"]
    assert shelves(server.run(tool, {"author": "Dunn", "title": "Silent Café"})) == {SHELF["Silent Café"]}


def test_learning_never_sends_a_write(server, library):
    finished = show(server, library.url + "/suggest", [("fill", "Wish", "More poetry"), ("click", "Send")])
    assert finished["capability"]["readOnly"] is False
    assert [effect["operation"] for effect in finished["knownEffects"]] == [f"POST {library.url}/suggestions"]
    assert library.log.count(("POST", "/suggestions")) == 1


def test_the_same_task_again_is_a_new_revision_not_a_twin(server, library):
    for query, title in (("river", "Find books"), ("golden", "Book search")):
        capability = show(server, f"{library.url}/search?q={query}", [], inputs={"q": query}, title=title)["capability"]
    assert capability["revision"] == 2
    assert [each["id"] for each in server.rest("GET", "/learned").json()["capabilities"]] == [capability["id"]]


def test_a_stored_trace_holds_no_session_value_and_can_be_learned_from(server, library):
    finished = show(server, library.url + "/app/csrf", [("fill", "Term", "Orchard"), ("click", "Go")])
    assert finished["capability"]["inputs"] == ["term"]
    trace = server.rest("GET", f"/traces/{finished['traceId']}")
    harness = server.rest("GET", f"/learned/{finished['capability']['id']}/harness.yaml")
    for token in library.tokens:
        assert not [text for text in (trace.text, harness.text) if token in text or token[::-1] in text]
    other = server.in_new_workspace()
    assert other.rest("GET", f"/traces/{finished['traceId']}").status_code == 404
    tool = other.tool("unbrowse.learn", traces=[trace.json()])["id"]
    assert shelves(other.run(tool, {"term": "café"})) == of(matching("café"))


def test_a_filter_that_was_chosen_becomes_an_optional_input(server, library):
    steps = [("fill", "Word", "river"), ("select", "Tone", "Golden"), ("click", "Show")]
    tool = teach(server, library.url + "/tones", steps)

    def titles(**filters):
        return [each["title"] for each in server.run(tool, {"word": "café", **filters})["result"]["items"]]

    assert (titles(), titles(tone="wintry"), len(titles(tone="Any"))) == (["Golden Café"], ["Winter Café"], 4)
    assert "one of: Any, Golden, Wintry" in server.run(tool, {"word": "café", "tone": "blue"})["error"]["message"]


@pytest.mark.parametrize("name", ["hurry", None])
def test_a_writes_box_takes_true_or_false(trusted, desk, name):
    with Teacher(trusted, f"{desk.url}/tickets/new") as teacher:
        teacher.act("fill", "Title", value="Printer jam", name="title")
        teacher.act("check", "Urgent", value="true", name=name)
        teacher.act("click", "Save")
        tool, box = teacher.call("finish")["capability"]["id"], name or "urgent"
    asking = trusted.run(tool, {"title": "Fan"})
    asking = asking if name else desk_tasks.answer(trusted, asking, urgent="input")
    assert desk_tasks.answer(trusted, asking, **{box: False})["status"] == "succeeded"
    assert trusted.run(tool, {"title": "Bulb", box: True})["status"] == "succeeded"
    assert [sent.get("urgent") for _, _, sent in desk.received] == ["on", None, "on"]


def test_an_unexplained_list_takes_one_of_its_labels(trusted, desk):
    lesson = desk_tasks.shown(desk, desk_tasks.new_ticket) | {"inputs": {"title": "Printer jam"}}
    tool = trusted.rest("POST", "/learn", json=lesson).json()["id"]
    asking = desk_tasks.answer(trusted, trusted.run(tool, {"title": "Fan"}), priority="input")
    assert desk_tasks.answer(trusted, asking, priority="normal")["status"] == "succeeded"
    assert trusted.run(tool, {"title": "Desk", "priority": "3"})["error"]["code"] == "invalid_input"
    assert [sent["priority"] for _, _, sent in desk.received] == ["2"]
