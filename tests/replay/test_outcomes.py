"""A 200 is not a success: once a tool is learned, the site starts to send other things."""

import pytest
from starlette.responses import HTMLResponse, JSONResponse, RedirectResponse, Response

from tests.support.in_process import learned
from tests.support.library import BOOKS, cards, details, matching, page
from tests.support.market_tasks import recorded
from tests.support.recordings import load

ORIGIN = "http://127.0.0.1:8001"
"""Of the library, in the recordings."""
LOGIN = '<h1>Sign in</h1><form method="post"><input name="u"><input type="password" name="p"></form>'
CHALLENGE = '<title>Just a moment...</title><div class="cf-turnstile" data-sitekey="x"></div>'
ANYWHERE = {
    "error page": (lambda: page("<h1>Something went wrong</h1><p>Sorry.</p>", "Error", "winter"), "error_page"),
    "login page": (lambda: page(LOGIN, query="winter"), "login_required"),
    "challenge": (lambda: HTMLResponse(CHALLENGE), "challenge"),
    "challenge as 403": (lambda: HTMLResponse(CHALLENGE, 403), "challenge"),
    "apology in another language": (
        lambda: page("<h1>Results</h1><p>Störung</p>", query="winter"),
        "unexpected_response",
    ),
    "nothing at all": (lambda: Response(media_type="text/html"), "unexpected_response"),
    "401": (lambda: Response(status_code=401), "login_required"),
    "429": (lambda: Response(status_code=429, headers={"retry-after": "70"}), "site_busy"),
    "503": (lambda: Response(status_code=503), "site_error"),
}
OF_ONE_TOOL = {
    ("search", "the example's answer"): (
        lambda: page(f"<h1>Results</h1>{cards(matching('river'))}", query="river"),
        "wrong_answer",
    ),
    ("search", "every book"): (lambda: page(f"<h1>Results</h1>{cards(BOOKS)}"), "wrong_answer"),
    ("search", "the query above a list that ignores it"): (
        lambda: page(f"<h1>Results</h1>{cards(BOOKS)}", query="winter"),
        "wrong_answer",
    ),
    ("record", "another record"): (lambda: details(BOOKS[5]), "wrong_answer"),
    ("titled", "the example's page"): (lambda: details(BOOKS[0]), "wrong_answer"),
    ("api", "another query's rows"): (lambda: JSONResponse({"total": 4, "books": matching("golden")}), "wrong_answer"),
    ("api", "every book"): (lambda: JSONResponse({"total": 16, "books": BOOKS}), "wrong_answer"),
    ("api", "an error in json"): (lambda: JSONResponse({"error": "index offline", "books": []}), "error_page"),
    ("api", "another shape"): (lambda: JSONResponse({"version": 2, "hits": []}), "unexpected_response"),
    ("api record", "another record"): (lambda: JSONResponse(BOOKS[5]), "wrong_answer"),
}
TOOLS = {
    "search": ("reads/library_search_page", "winter"),
    "record": ("reads/library_record_by_id", "114"),
    "titled": ("reads/library_record_by_title", "winter-cafe"),
    "api": ("reads/library_search_api", "winter"),
    "api record": ("reads/library_record_api", "114"),
}
"""For each tool, its recording and an input other than the example."""
CASES = {(tool, name): case for tool in TOOLS for name, case in ANYWHERE.items()} | OF_ONE_TOOL


@pytest.mark.parametrize(("tool", "name"), CASES)
def test_it_is_no_success(library, tool, name):
    (recording, value), (respond, code) = TOOLS[tool], CASES[tool, name]
    learned_tool = learned(library, recording)
    assert learned_tool.run(value=value)
    library.override = lambda request: respond()
    assert learned_tool.failure(value=value).code == code


@pytest.mark.parametrize(("tool", "name"), [case for case in CASES if case[0] == "search" or "challenge" in case[1]])
def test_a_run_that_is_no_success_has_no_result(server, library, tool, name):
    """The server also tries a challenge in the browser, and a busy site again."""
    (recording, value), (respond, code) = TOOLS[tool], CASES[tool, name]
    shown, lesson = load(recording)
    # From a HAR, since a tool that was taught in the browser would try to repair itself after each failure.
    har = recorded(library, shown.exchanges[0].request.url.removeprefix(ORIGIN))
    tool_id = server.rest("POST", "/learn", json={"har": har, "inputs": lesson.inputs}).json()["id"]
    assert server.run(tool_id, {"value": value})["verified"] is True
    library.override = lambda request: respond()
    run = server.run(tool_id, {"value": value})
    assert (run["status"], run["verified"], run["result"]) == ("failed", False, None)
    assert run["error"]["code"] == code, run["error"]


def test_a_redirect_to_a_page_that_exists_is_no_success(library):
    tool = learned(library, "reads/library_record_by_title")
    library.override = lambda request: request.url.path == "/t/gone" and RedirectResponse("/t/golden-river")
    assert tool.failure(value="gone").code == "wrong_answer"


@pytest.mark.parametrize("query", ["error", "not found", "captcha", "sign in"])
def test_searching_for_an_alarming_word_is_no_failure(library, query):
    tool = learned(library, "reads/library_search_page")
    library.override = lambda request: page(f"<h1>Results</h1>{cards([])}", f"{query} - Library", query)
    assert tool.run(value=query)["items"] == []


def test_failures_of_the_site_show_in_the_hints_and_typing_mistakes_do_not(server, library):
    tool = server.add(library.url + "/authors")

    def health():
        return server.rest("GET", f"/capabilities/{tool}").json()["hints"]["health"]

    assert health() == "untested"
    server.run(tool)
    server.run(tool, {"typo": 1})
    assert health() == "healthy"
    library.override = lambda request: Response(status_code=500)
    for _ in range(3):
        server.run(tool)
    assert health() == "failing"
