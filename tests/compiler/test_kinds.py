"""Each kind of read is shown once, and then asked for something else."""

import time
import uuid

import pytest

from tests.support.market import CODE
from tests.support.shoppers import codes, failure, learn, of, recorded
from tests.support.teacher import show, teach

AWKWARD = ("Crème", "D'Or", "R&D 50%", 'no "such" + thing/')
GOODS = {"operationName": "Goods", "variables": {"text": "Cobalt"}}
BANNER = {"operationName": "Banner", "variables": {}}
QUERY = {"query": "query Goods($text: String) { goods(text: $text) { name code } }"}
PERSISTED = {"extensions": {"persistedQuery": {"version": 1, "sha256Hash": "a1b2" * 16}}}
SEARCHES = {
    "an anti-hijacking prefix": ["/api/guarded?q=Cobalt"],
    "jsonp": ["/api/jsonp?q=Cobalt&callback=jQuery3"],
    "an empty list that is left out": ["/api/terse?q=Cobalt"],
    "a saved view that only the example has": ["/api/views?q=Cobalt", "/api/goods?q=Cobalt&view_id=5"],
    "a filter expression": ["/api/filtered?$filter=sold eq false and contains(name,'Cobalt')"],
    "many operations at one address": [("/graphql", BANNER), ("/graphql", GOODS | QUERY), ("/graphql", BANNER)],
    "a batch": [("/graphql", [BANNER | {"query": "query Banner { banner }"}, GOODS | QUERY])],
    "a persisted query": [("/graphql", BANNER | PERSISTED), ("/graphql", GOODS | PERSISTED)],
}


@pytest.mark.parametrize("kind", SEARCHES)
def test_a_search_takes_any_text(server, market, kind):
    tool = learn(server, market, *SEARCHES[kind], words="Cobalt")
    for words in AWKWARD:
        assert codes(server.run(tool, {"words": words})) == of(words)


@pytest.mark.parametrize("kind", ["a batch", "a persisted query"])
def test_errors_in_a_200_are_no_empty_list(server, market, kind):
    run = server.run(learn(server, market, *SEARCHES[kind], words="Cobalt"), {"words": "Broken"})
    assert failure(run) == "error_page" and "rebuilding" in run["error"]["message"]


def test_another_charset_is_read(server, market):
    run = server.run(learn(server, market, "/japanese?q=Cobalt", words="Cobalt"), {"words": "Jug"})
    assert run["result"]["title"] == "商品" and run["result"]["items"][2]["name"] == "Crème Jug"


def test_a_date_is_sent_in_the_sites_format(server, market):
    tool = learn(server, market, "/api/added?on=15.03.2031", day="2031-03-15")
    assert codes(server.run(tool, {"day": "2031-03-17"})) == [CODE["Cobalt Jug"]]
    assert failure(server.run(tool, {"day": "soon"})) == "invalid_input"


def test_a_page_becomes_an_offset(server, market):
    tool = learn(server, market, "/api/offset?v=3&limit=4&offset=8", page=3)
    assert codes(server.run(tool, {"page": 2})) == of("")[4:8]


def test_a_window_follows_the_clock_and_an_id_is_made_anew(server, market):
    now = int(time.time())
    tool = learn(
        server, market, f"/api/recent?q=Cobalt&since={now - 3600}&until={now}&requestId={uuid.uuid4()}", words="Cobalt"
    )
    assert "offset: -3600" in server.rest("GET", f"/learned/{tool}/harness.yaml").text
    assert codes(server.run(tool, {"words": "Rug"})) == of("Rug")
    assert market.windows[-1][1] in (3600, 3601) and len(set(market.request_ids)) == len(market.request_ids)


@pytest.mark.parametrize("shown", ["the jump", "the list"])
def test_a_search_may_jump_to_its_one_match_or_not(server, market, shown):
    market.listed_anyway = ["Slate Rug", *["Amber Jug"] * (shown == "the list")]
    tool = learn(server, market, "/jump?q=Amber+Jug", *["/goods/310"] * (shown == "the list"), name="Amber Jug")
    for name in ("Slate Rug", "D'Or Lamp"):
        run = server.run(tool, {"name": name})
        assert (codes(run), run["result"]["title"]) == ([CODE[name]], name)
    assert failure(server.run(tool, {"name": "Tin Drum"})) == "not_found"


@pytest.mark.parametrize("kind", ["next", "nuxt", "state"])
def test_a_pages_own_state_is_the_answer(server, market, kind):
    tool = learn(server, market, f"/{kind}/310", id="310")
    assert server.run(tool, {"id": "316"})["result"] == {"id": 316, "name": "Amber Rug", "code": CODE["Amber Rug"]}
    assert failure(server.run(tool, {"id": "999"})) == "not_found"


def test_labelled_values_are_a_record_beside_the_linked_data(server, market):
    result = server.run(learn(server, market, "/goods/310", id="310"), {"id": "316"})["result"]
    assert result["items"] == [{"code": CODE["Amber Rug"], "added_on": "2031-03-16"}]
    assert result["data"] == [{"@type": "Product", "gtin": "031677"}]
    assert "sale" not in str(result) and "1902" not in str(result)


def test_a_filled_form_is_a_record(server, market):
    result = server.run(learn(server, market, "/edit/310", id="310"), {"id": "316"})["result"]
    assert result["items"] == [{"code": CODE["Amber Rug"], "note": "Fragile", "on_sale": "true"}]


def test_a_tab_that_is_not_in_front_is_content(server, market):
    assert codes(server.run(learn(server, market, "/tabs/310", id="310"), {"id": "316"})) == [CODE["Amber Rug"]]


def test_what_the_teacher_saw_is_returned_though_the_page_hides_it_at_first(server, market):
    run = server.run(teach(server, market.url + "/veiled/310", [], inputs={"id": "310"}), {"id": "316"})
    assert (codes(run), run["via"]) == ([CODE["Amber Rug"]], "http")


def test_a_filter_and_an_unmarked_menu_are_not_the_records(server, market):
    result = server.run(learn(server, market, "/filter?name=Amber+Jug", name="Amber Jug"), {"name": "Slate Rug"})[
        "result"
    ]
    assert [each["code"] for each in result["items"]] == [CODE["Slate Rug"]] and "Invoices" not in result["text"]


@pytest.mark.parametrize("choosing", ["/currency?currency=EUR", ("/currency", "currency=EUR")])
def test_a_choice_in_a_cookie_is_an_input_or_is_kept(server, market, choosing):
    def price(tool, **inputs):
        return server.run(tool, {"words": "Amber Jug", **inputs})["result"]["items"][0]["price"]

    requests = ("/", choosing, "/search?q=Cobalt")
    assert price(learn(server, market, *requests, words="Cobalt", currency="EUR"), currency="SEK") == str(310 * 13)
    assert price(learn(server, market, *requests, words="Cobalt")) == str(310 * 2)


PAGED = {
    "number": ("/api/number?q=Lamp&page=1&limit=2", {"page": 3}),
    "offset": ("/api/offset?q=Lamp&offset=0&limit=2", {"offset": 4}),
    "cursor": ("/api/cursor?q=Lamp&cursor=", {"cursor": "at4"}),
    "cursor that was not sent": ("/api/cursor?q=Lamp", {"cursor": "at4"}),
    "link": ("/api/link?q=Lamp", {"page": 3}),
}


@pytest.mark.parametrize("by", PAGED)
def test_pages_are_gathered_and_the_rest_is_named(server, market, by):
    tool, rest = learn(server, market, PAGED[by][0], words="Lamp"), PAGED[by][1]
    assert server.rest("GET", f"/learned/{tool}").json()["inputSchema"]["required"] == ["words"]
    assert codes(server.run(tool, {"words": "Rug"})) == of("Rug")[:2]
    two = server.run(tool, {"words": "Rug", "pages": 2})
    assert (codes(two), two["result"]["nextInputs"]) == (of("Rug")[:4], rest)
    assert codes(server.run(tool, {"words": "Rug", **rest})) == of("Rug")[4:]
    whole = server.run(tool, {"words": "Rug", "pages": 9})
    assert codes(whole) == of("Rug") and "nextInputs" not in whole["result"]
    within = server.run(tool, {"words": "Rug", "pages": 9}, budget={"maxOperations": 2})
    assert (within["result"], within["cost"]["calls"]) == (two["result"], 2)


def test_a_next_link_is_followed_though_the_example_had_one_page(server, market):
    tool = learn(server, market, "/search?q=Cobalt", words="Cobalt")
    first = server.run(tool, {"words": "Rug"})
    assert (codes(first), first["result"]["nextInputs"]) == (of("Rug")[:4], {"page": 2})
    assert codes(server.run(tool, {"words": "Rug", "pages": 5})) == of("Rug")
    assert failure(server.run(tool, {"words": "Rug", "page": 3})) == "not_found"


def test_recorded_knobs_are_optional_inputs(server, market):
    tool = learn(server, market, "/api/number?q=Lamp&limit=2&sort=oldest", words="Lamp")
    assert codes(server.run(tool, {"words": "Rug"})) == of("Rug")[:2]
    assert codes(server.run(tool, {"words": "Rug", "limit": 5, "sort": "newest"})) == of("Rug")[::-1][:5]


def test_with_no_inputs_what_was_typed_is_named_from_its_label(server, market):
    learned = server.rest("POST", "/learn", json={"har": recorded(market, "/", "/search?q=Cobalt")}).json()
    assert learned["inputSchema"]["required"] == ["goods"]
    assert codes(server.run(learned["id"], {"goods": "Slate"})) == of("Slate")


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


def test_a_typed_number_must_head_its_record(server, market):
    tool = learn(server, market, "/track", "/track?n=48213", order="48213")
    assert server.run(tool, {"order": "51234"})["verified"]
    market.tracked = "59999"
    assert failure(server.run(tool, {"order": "51234"})) == "wrong_answer"


def test_a_date_that_the_page_words_its_own_way_is_checked(server, market):
    tool = learn(server, market, "/day?on=2031-03-17", day="2031-03-17")
    assert codes(server.run(tool, {"day": "2031-03-14"})) == [CODE["Amber Jug"]]
    assert failure(server.run(tool, {"day": "2031-09-15"})) == "wrong_answer"


def test_a_job_is_polled_until_it_is_done(server, market):
    tool = learn(server, market, "/api/quote?q=Cobalt", *["/api/jobs/j70000"] * 3, words="Cobalt")
    assert codes(server.run(tool, {"words": "Slate"})) == of("Slate")


def test_a_link_is_picked_by_a_number_among_its_rows_words(server, market):
    tool = learn(server, market, "/papers", f"/invoices/{CODE['Amber Jug']}.pdf", paper="3410")
    assert server.run(tool, {"paper": "3443"})["result"]["files"][0]["name"] == f"{CODE['Amber Lamp']}.pdf"


def test_an_option_is_picked_from_its_own_list_though_that_has_no_name(server, market):
    tool = learn(server, market, "/sorter", "/api/sorted?hue=12&kind=13", hue="Slate", kind="Rug")
    assert codes(server.run(tool, {"hue": "Amber", "kind": "Lamp"})) == [CODE["Amber Lamp"]]
    assert failure(server.run(tool, {"hue": "Lamp", "kind": "Amber"})) == "not_found"


def test_the_first_letters_of_a_picked_name_are_not_kept(server, market):
    tool = learn(server, market, "/api/goods?q=Cobalt+L", "/api/good/322", name="Cobalt Lamp")
    assert codes(server.run(tool, {"name": "Slate Rug"})) == [CODE["Slate Rug"]]


def test_suggestions_under_a_notice_are_no_hits_though_they_share_a_word(server, market):
    tool = learn(server, market, "/suggesting?q=Cobalt", words="Cobalt")
    assert server.run(tool, {"words": "Amber Teapot"})["result"]["items"] == []


def test_a_search_that_lists_may_also_jump(server, market):
    tool = learn(server, market, "/", "/jump?q=Cobalt", words="Cobalt")
    assert codes(server.run(tool, {"words": "slate rug"})) == [CODE["Slate Rug"]]
    assert server.run(tool, {"words": "ate Ru"})["status"] == "failed"
