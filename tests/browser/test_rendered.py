"""Tools that need a browser: for the page's own work, for a signature, or to be let in."""

import pytest

from tests.support.market_apps import signature
from tests.support.market_tasks import codes, failure, learn, of, recorded
from tests.support.teacher import Teacher, teach

STEPS, LESSON = [("fill", "Term", "Cobalt"), ("click", "Go")], {"inputs": {"words": "Cobalt"}, "effect": "read"}
CHECK = "<title>Just a moment</title><script>document.cookie = 'cleared=1; path=/'; location.reload()</script>"
CAPTCHA = "<title>Are you a robot?</title><div class=g-recaptcha>Tick the box</div>"


@pytest.mark.parametrize("app", ["local", "signed", "socket", "packed", "drawn"])
def test_the_actions_are_repeated_in_a_browser(server, market, app):
    tool = teach(server, f"{market.url}/app/{app}", STEPS, **LESSON)
    market.log.clear()
    run = server.run(tool, {"words": "R&D 50%"})
    assert (codes(run), run["via"], run["verified"]) == (of("R&D"), "rendered", True) and run["cost"]["browserMs"] > 0
    assert server.rest("GET", f"/learned/{tool}").json()["hints"]["state"] == "rendered"
    assert all(method == "GET" for method, _ in market.log)
    if app == "local":
        assert codes(server.run(tool, {"words": "Tin"})) == []
        market.gatekeeper = lambda request: CAPTCHA
        assert failure(server.run(tool, {"words": "Rug"})) == "challenge"


def test_a_page_that_says_it_is_working_is_waited_for(server, market):
    with Teacher(server, f"{market.url}/app/slow") as teacher:
        teacher.act("fill", "Term", value="Cobalt")
        teacher.act("click", "Go")
        teacher.act("wait", ms=1500)
        tool = teacher.call("finish", **LESSON)["capability"]["id"]
    assert codes(server.run(tool, {"words": "Slate"})) == of("Slate")


@pytest.mark.parametrize("prove", [True, False])
@pytest.mark.parametrize("request_sent", ["/api/goods?q=", f"/api/signed?q=Cobalt&sig={signature('Cobalt')}"])
def test_a_har_cannot_teach_that(server, market, request_sent, prove):
    refused = server.rest("POST", "/learn", json={"har": recorded(market, request_sent), "prove": prove, **LESSON})
    assert refused.json()["error"]["code"] == "typed_input_unused" and "browse tools" in refused.text


def test_a_signed_write_is_approved_sent_once_and_read_back(server, market):
    tool = teach(server, market.url + "/app/wishes", STEPS, inputs={"wish": "Cobalt"}, effect="write")
    asked = server.run(tool, {"wish": "A tin drum"})
    assert (asked["status"], market.wishes) == ("input_required", ["Cobalt"])
    run = server.tool("unbrowse.resume", runId=asked["runId"], answers={"approval": True})
    assert (run["status"], run["via"], market.wishes) == ("succeeded", "rendered", ["Cobalt", "A tin drum"])
    assert [effect["request"] for effect in run["knownEffects"]] == [f"POST {market.url}/api/signed"]


def test_a_blocked_read_tries_the_browser_once_and_a_captcha_is_reported(server, market):
    tool = learn(server, market, "/search?q=Cobalt", words="Cobalt")
    market.gatekeeper = lambda request: "cleared" not in request.cookies and (403, CHECK)
    run = server.run(tool, {"words": "Slate"})
    assert (codes(run), run["via"]) == (of("Slate"), "rendered")
    market.gatekeeper = lambda request: (403, CAPTCHA)
    run = server.run(tool, {"words": "Slate"})
    assert failure(run) == "challenge" and [each["type"] for each in run["events"]].count("CaptureRecorded") == 1


def test_a_key_that_may_not_write_cannot_permit_a_page_to(server, market):
    visit = {
        "actions": [{"action": "click", "role": "button", "name": "Go"}],
        "permits": [f"POST {market.url}/api/signed"],
    }
    with pytest.raises(AssertionError, match="may not write"):
        server.with_policy("deny").add(market.url + "/app/wishes", operation=visit)
