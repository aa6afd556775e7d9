"""The browse tools, in real Chromium."""

import json

import psutil
import pytest

from tests.support.hars import search_har
from tests.support.servers import unbrowse, wait_until
from tests.support.teacher import Teacher


def test_elements_have_full_names_values_and_states(server, library):
    with Teacher(server, library.url + "/controls") as teacher:
        teacher.act("select", "Loan", value="l")
        teacher.act("check", "Large print")
        assert teacher.element("Front page")["role"] == "link"
        assert (teacher.element("Loan")["value"], teacher.element("Loan")["options"]) == ("Long", ["Short", "Long"])
        assert teacher.element("Large print")["checked"] and teacher.element("Renew")["disabled"]
        assert [each["name"] for each in teacher.call("snapshot", role="button", find="FIN")["elements"]] == ["Find"]
        assert "Short" in teacher.attempt("select", "Loan", value="Forever")["error"]["message"]


def test_a_password_is_neither_shown_nor_taken(server, library):
    with Teacher(server, library.url + "/controls") as teacher:
        assert teacher.attempt("fill", "PIN", value="guess")["error"]["code"] == "login_required"
        assert teacher.attempt("press", "PIN", key="a")["error"]["code"] == "login_required"
        assert "hunter2" not in json.dumps([teacher.snapshot, teacher.call("finish")])


def test_a_ref_takes_an_at_sign_and_a_stale_one_is_refused(server, library):
    with Teacher(server, library.url + "/controls") as teacher:
        ref = teacher.element("Vanish")["ref"]
        assert "error" not in teacher.call("act", action="click", ref=f"@{ref}")
        assert teacher.call("act", action="click", ref=ref)["error"]["code"] == "stale_ref"


def test_frames_and_shadow_roots_are_seen_and_acted_in(server, library):
    with Teacher(server, library.url + "/frames") as teacher:
        assert "Welcome to the library" in teacher.snapshot["text"] and "In the shade" in teacher.snapshot["text"]
        assert teacher.element("Shadow")["role"] == "button"
        inner = [each["ref"] for each in teacher.snapshot["elements"] if each["name"] == "Find a book"][1]
        teacher.call("act", action="fill", ref=inner, value="orchard", name="query")
        assert "Golden Orchard" in teacher.call("act", action="press", ref=inner, key="Enter")["text"]
        tool = teacher.call("finish")["capability"]["id"]
    assert server.run(tool, {"query": "hollow river"})["result"]["items"][0]["title"] == "Hollow River"


def test_a_new_tab_becomes_current_and_is_recorded(server, library):
    with Teacher(server, library.url + "/tabs") as teacher:
        opened = teacher.act("click", "Rivers")
        assert "Silent River" in opened["text"] and [tab["current"] for tab in opened["tabs"]] == [False, True]
        assert teacher.act("click", ref="tab1")["url"].endswith("/tabs")
        teacher.act("click", ref="tab2")
        assert teacher.call("finish", inputs={"query": "river"})["capability"]["lifecycle"] == "validated"


def test_going_back_leaves_a_new_tab(server, library):
    with Teacher(server, library.url + "/tabs") as teacher:
        teacher.act("click", "Rivers")
        assert teacher.act("back")["url"].endswith("/tabs")
        assert teacher.act("goto", value="/authors")["url"].endswith("/authors")
        assert teacher.act("back")["url"].endswith("/tabs")


def test_dialogs_are_the_teachers_to_answer(server, library):
    with Teacher(server, library.url + "/dialogs") as teacher:
        assert "Mind the step" in teacher.act("click", "Alert")["notices"][0]
        assert teacher.act("click", "Confirm")["dialog"] == {"type": "confirm", "message": "Sure?"}
        assert "dialog is open" in teacher.attempt("back")["error"]["message"]
        assert "declined" in teacher.act("click", "Cancel")["text"]
        teacher.act("click", "Prompt")
        teacher.act("fill", "Who?", value="Ada")
        assert "hello Ada" in teacher.act("click", "OK")["text"]


def test_a_body_survives_the_navigation_that_follows_it(server, library):
    with Teacher(server, library.url + "/app/leaves") as teacher:
        teacher.act("fill", "Term", value="orchard")
        assert teacher.act("click", "Go")["url"].endswith("/authors")
        trace = server.rest("GET", f"/traces/{teacher.call('finish')['traceId']}").json()
    assert all(exchange["response"]["body"] for exchange in trace["exchanges"])
    assert json.loads(next(e for e in trace["exchanges"] if e["kind"] == "fetch")["response"]["body"])["total"] == 4


def test_a_long_page_is_read_in_parts_and_nothing_is_lost(server, library):
    with Teacher(server, library.url + "/long") as teacher:
        text, names, snapshot = "", [], {"nextTextOffset": 0}
        while "nextTextOffset" in snapshot:
            snapshot = teacher.call("snapshot", textOffset=snapshot["nextTextOffset"])
            text += snapshot["text"]
            assert len(json.dumps(snapshot, separators=(",", ":"))) < 20_000
        snapshot = {"nextElementOffset": 0}
        while "nextElementOffset" in snapshot:
            snapshot = teacher.call("snapshot", find="Entry", elementOffset=snapshot["nextElementOffset"])
            names += [element["name"] for element in snapshot["elements"]]
    assert text.count("says little") == 1500
    assert names == [f"Entry {n}" for n in range(1500)]


def test_sessions_share_no_cookies_and_belong_to_one_workspace(server, library):
    url = library.url + "/trap/cookie"
    with Teacher(server, url) as first, Teacher(server, url) as second:
        assert "Seen before: False" in second.snapshot["text"]
        assert "Seen before: True" in first.act("goto", value=url)["text"]
        for verb in ("snapshot", "finish", "close"):
            answer = server.in_new_workspace().tool(f"unbrowse.browse.{verb}", sessionId=first.session)
            assert answer["error"]["code"] == "not_found"


@pytest.mark.parametrize(
    "url", ["file:///etc/hostname", "chrome://version", "javascript:1", "view-source:http://127.0.0.1/"]
)
def test_only_web_addresses_open(server, library, url):
    assert server.tool("unbrowse.browse.open", url=url)["error"]["code"] == "invalid_request"
    with Teacher(server, library.url) as teacher:
        assert teacher.attempt("goto", value=url)["error"]["code"] == "invalid_request"


def test_sessions_are_capped_and_closed_when_idle(home, library):
    with unbrowse(home, max_sessions=1, session_idle_seconds=3) as server:
        first = Teacher(server, library.url)
        refusal = server.tool("unbrowse.browse.open", url=library.url)["error"]
        assert refusal["code"] == "too_many_sessions" and first.session in refusal["message"]
        wait_until(lambda: "sessionId" in server.tool("unbrowse.browse.open", url=library.url))
        assert first.call("snapshot")["error"]["code"] == "not_found"


def test_no_process_is_spent_on_the_browsers_own_toolbar(server, library):
    with Teacher(server, library.url):
        lines = [str(each.as_dict(["cmdline"])) for each in psutil.Process(server.process.pid).children(recursive=True)]
    renderers = [line for line in lines if "--type=renderer" in line]
    assert renderers and not any("--top-chrome-webui" in line for line in renderers)


@pytest.mark.parametrize("victim", ["--remote-debugging-pipe", "--type=renderer", "run-driver"])
def test_a_crash_costs_only_the_sessions_in_it(home, library, victim):
    with unbrowse(home) as server:
        tool, teacher = server.add(library.url), Teacher(server, library.url)
        children = psutil.Process(server.process.pid).children(recursive=True)
        victims = [child for child in children if victim in str(child.as_dict(["cmdline"]))]
        assert victims
        for process in victims:
            process.kill()
        assert teacher.attempt("click", "Authors")["error"]["code"] == "browser_crashed"
        assert server.run(tool)["status"] == "succeeded"
        assert "Welcome" in Teacher(server, library.url).snapshot["text"]


def test_without_a_browser_the_server_says_what_to_install_and_still_learns(home, library):
    with unbrowse(home, browser_path=home / "missing") as server:
        error = server.tool("unbrowse.browse.open", url=library.url)["error"]
        assert error["code"] == "browser_unavailable" and "unbrowse install-browser" in error["message"]
        learned = server.tool("unbrowse.learn", har=search_har(library.url), inputs={"query": "silent river"})
        assert learned["lifecycle"] == "validated"
