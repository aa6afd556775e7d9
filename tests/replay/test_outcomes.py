"""A 200 is not a success: once a tool is learned, the site starts to send other things."""

import pytest
from starlette.responses import HTMLResponse, JSONResponse, RedirectResponse, Response

from tests.support.library import BOOKS, cards, details, matching, page
from tests.support.shoppers import recorded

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
    "search": ("/search?q=river", "river", "winter"),
    "record": ("/books/100", "100", "114"),
    "titled": ("/t/silent-river", "silent-river", "winter-cafe"),
    "api": ("/api/books?q=river", "river", "winter"),
    "api record": ("/api/books/100", "100", "114"),
}
CASES = {(tool, name): case for tool in TOOLS for name, case in ANYWHERE.items()} | OF_ONE_TOOL


@pytest.fixture(scope="module")
def taught(shared_server, shared_library):
    server = shared_server.in_new_workspace()
    # From a HAR, since a tool that was taught in the browser would try to repair itself after each failure.
    lessons = {
        name: {"har": recorded(shared_library, path), "inputs": {"value": example}, "title": name}
        for name, (path, example, _) in TOOLS.items()
    }
    return server, {name: server.rest("POST", "/learn", json=lesson).json()["id"] for name, lesson in lessons.items()}


@pytest.mark.parametrize(("tool", "name"), CASES)
def test_it_is_no_success(taught, library, tool, name):
    server, ids = taught
    respond, code = CASES[tool, name]
    assert server.run(ids[tool], {"value": TOOLS[tool][2]})["verified"] is True
    library.override = lambda request: respond()
    run = server.run(ids[tool], {"value": TOOLS[tool][2]})
    assert (run["status"], run["verified"], run["result"]) == ("failed", False, None)
    assert run["error"]["code"] == code, run["error"]


def test_a_redirect_to_a_page_that_exists_is_no_success(taught, library):
    server, ids = taught
    library.override = lambda request: request.url.path == "/t/gone" and RedirectResponse("/t/golden-river")
    assert server.run(ids["titled"], {"value": "gone"})["error"]["code"] == "wrong_answer"


@pytest.mark.parametrize("query", ["error", "not found", "captcha", "sign in"])
def test_searching_for_an_alarming_word_is_no_failure(taught, library, query):
    server, ids = taught
    library.override = lambda request: page(f"<h1>Results</h1>{cards([])}", f"{query} - Library", query)
    assert server.run(ids["search"], {"value": query})["result"]["items"] == []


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
