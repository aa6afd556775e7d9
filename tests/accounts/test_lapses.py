"""Sessions that end, passwords that are wrong, and runs that wait for a person."""

import re
from concurrent.futures import ThreadPoolExecutor

import httpx2
import pytest
from starlette.responses import JSONResponse, Response

from tests.support.club import PASSWORD, TOTP_ADDRESS, open_club
from tests.support.club_tasks import learn, record, save_login, titles
from tests.support.servers import free_port, unbrowse, wait_until

WINTER = ["Winter River", "Winter Café"]
PERSON = httpx2.Client(trust_env=False, follow_redirects=True, timeout=60)


def learned(server, club, path=None):
    tool = learn(server, record(club, path).har())["id"]
    club.sessions.clear()
    club.tries.clear()
    return tool


def together(server, tool, count=12):
    with ThreadPoolExecutor(count) as pool:
        return list(pool.map(lambda _: server.run(tool, {"title": "Winter"}), range(count)))


def finished(server, run):
    return wait_until(
        lambda: (now := server.rest("GET", f"/runs/{run['runId']}").json())["phase"] == "finished" and now
    )


def without_login(server, club):
    tool = learned(server, club)
    assert server.rest("POST", "/logins/remove", json={"origin": club.url}).json() == {"removed": 1}
    return tool


@pytest.mark.parametrize("path", ["/loans?q=Silent", "/api/loans?q=Silent"])
@pytest.mark.parametrize("lapse", ["401", "403", "404", "redirect", "login_page", "anonymous"])
def test_any_sign_of_a_lapse_causes_one_sign_in(server, lapse, path):
    with open_club(lapse=lapse) as club:
        recorder = record(club, path)
        tool = learn(server, recorder.har())["id"]
        club.sessions.clear()
        club.tries.clear()
        assert [titles(run) for run in together(server, tool)] == [WINTER] * 12
        assert titles(server.run(tool, {"title": "Zither"})) == []
        assert club.tries == [True]


@pytest.mark.parametrize(
    "kind", [{}, {"lapse": "anonymous"}, {"style": "bearer", "lapse": "anonymous"}, {"style": "basic"}], ids=str
)
def test_a_wrong_password_is_tried_once_until_it_is_saved_anew(server, kind):
    with open_club(**kind) as club:
        tool = learned(server, club)
        save_login(server, club, password="a wrong one 1")
        runs = together(server, tool) + together(server, tool, 2)
        assert {run["status"] for run in runs} == {"input_required"} and club.tries == [False]
        assert server.rest("GET", "/logins").json()["logins"][0]["status"] == "refused"
        assert server.rest("GET", f"/learned/{tool}").json()["hints"]["health"] == "needs_sign_in"
        save_login(server, club)
        assert [titles(finished(server, run)) for run in runs] == [WINTER] * 14 and club.tries.count(False) == 1


def test_an_example_that_strangers_see_too_does_not_make_the_tool_public(server):
    with open_club(lapse="anonymous") as club:
        own_loans = club.loans_of
        club.loans_of = lambda member, query: ["Silent Leaflet"] if query == "Silent" else own_loans(member, query)
        recorder = record(club, "/api/me")
        recorder.send("/api/loans?q=Silent")
        tool = learn(server, recorder.har())["id"]
        club.tries.clear()
        assert [titles(server.run(tool, {"title": title})) for title in ("Silent", "Zither")] == [
            ["Silent Leaflet"],
            [],
        ]
        assert club.tries == []
        club.sessions.clear()
        assert titles(server.run(tool, {"title": "Winter"})) == WINTER and club.tries == [True]


def test_a_strangers_part_of_the_answer_is_not_taken_for_the_whole(server):
    with open_club(lapse="anonymous") as club:

        def for_strangers(request, data):
            if request.url.path == "/api/loans" and not club.member(request):
                return JSONResponse({"loans": [{"title": "Winter Leaflet"}] if "Winter" in request.url.query else None})
            return None

        club.override = for_strangers
        assert titles(server.run(learned(server, club, "/api/loans?q=Silent"), {"title": "Winter"})) == WINTER


def test_a_site_in_trouble_is_not_a_refusal_and_is_not_hammered(server):
    with open_club() as club:
        tool = learned(server, club)
        club.override = lambda request, data: data and Response("down", 503)
        assert server.run(tool, {"title": "Winter"})["error"]["code"] == "site_error"
        club.override = None
        assert titles(server.run(tool, {"title": "Winter"})) == WINTER
        club.sessions.clear()
        club.override = lambda request, data: data and Response("down", 503)
        codes = [server.run(tool, {"title": "Winter"})["error"]["code"] for _ in range(5)]
        assert codes == ["site_error"] * 3 + ["site_busy"] * 2


def test_a_page_that_the_account_may_not_see_costs_no_sign_in(server):
    with open_club() as club:
        tool = learn(server, record(club).har())["id"]
        club.tries.clear()
        for answer, code in ((JSONResponse({}, 404), "not_found"), (JSONResponse({}, 401), "site_refused")):
            club.override = lambda request, data, answer=answer: "Vault" in request.url.query and answer
            assert server.run(tool, {"title": "Vault"})["error"]["code"] == code
        assert club.tries == []


def test_a_broken_tool_signs_in_once_and_no_more(server):
    with open_club() as club:
        tool = learned(server, club)
        club.override = lambda request, data: request.url.path == "/loans" and Response("gone", 404)
        assert {server.run(tool, {"title": "Winter"})["error"]["code"] for _ in range(4)} == {"not_found"}
        assert club.tries == [True]


def test_a_person_types_the_login_on_a_page_that_works_once(server):
    with open_club() as club:
        tool = without_login(server, club)
        run, other = (
            server.tool("unbrowse.run", capability=tool, input={"title": "Winter"}),
            server.run(tool, {"title": "Café"}),
        )
        asked, url = run["requirements"][0], run["signIn"]["url"]
        assert (run["status"], asked["kind"], asked["interactionUrl"]) == ("input_required", "authentication", url)
        refused = server.tool("unbrowse.resume", runId=run["runId"], answers={"password": PASSWORD})["error"]
        assert "never passed through a run" in refused["message"]
        shown = PERSON.get(url)
        assert club.url in shown.text and "default-src 'none'" in shown.headers["content-security-policy"]
        assert PERSON.get(url[:-1] + "x").status_code == 404
        assert PERSON.post(url, data={"username": "ada"}).status_code == 422
        again = PERSON.post(url, data={"username": "aad", "password": "a slip 123"})
        assert "refused the saved login" in again.text and str(again.url) != url and "a slip" not in again.text
        assert PERSON.post(url, data={"username": "ada", "password": PASSWORD}).status_code == 404
        assert "the task has finished" in PERSON.post(again.url, data={"username": "ada", "password": PASSWORD}).text
        assert titles(server.tool("unbrowse.inspect", runId=run["runId"])) == WINTER
        assert titles(finished(server, other)) == ["Winter Café"] and club.tries == [False, True]
        assert len(server.rest("GET", "/logins").json()["logins"]) == 1


def test_the_page_does_not_switch_a_run_to_another_account(server):
    with open_club() as club:
        tool = learned(server, club)
        club.passwords["ada"] = "changed on the site"
        run = server.run(tool, {"title": "Winter"})
        assert (
            PERSON.post(run["signIn"]["url"], data={"username": "bo", "password": club.passwords["bo"]}).status_code
            == 422
        )
        PERSON.post(run["signIn"]["url"], data={"password": "changed on the site"})
        assert titles(finished(server, run)) == WINTER


def test_a_site_that_begins_to_give_strangers_an_empty_list_is_noticed(server):
    with open_club(lapse="401") as club:
        tool = learned(server, club, "/api/loans?q=Silent")
        club.lapse = "anonymous"
        assert titles(server.run(tool, {"title": "Winter"})) == WINTER


def test_a_wrong_setup_key_is_named_as_the_cause(server):
    with open_club(second_factor="mail") as club:
        tool = learned(server, club)
        club.devices.clear()
        save_login(server, club, totp=TOTP_ADDRESS)
        assert all("--totp" in run["signIn"]["message"] for run in together(server, tool, 2)) and club.tries == [True]


def test_an_old_sessions_plain_cookies_are_not_sent_with_the_password(server):
    with open_club(doubts_strays=True) as club:
        assert titles(server.run(learned(server, club), {"title": "Winter"})) == WINTER and len(club.tries) == 1


def test_a_code_by_mail_is_asked_for_and_the_device_is_remembered(server):
    with open_club(second_factor="mail") as club:
        tool = learned(server, club)
        assert len(club.mailbox) == 1  # learning sent no mail of its own
        assert titles(server.run(tool, {"title": "Winter"})) == WINTER and len(club.mailbox) == 1
        club.sessions.clear()
        club.devices.clear()
        run, *others = together(server, tool, 3)
        asked = run["requirements"][0]
        assert (asked["kind"], asked["affectedAction"], len(club.mailbox)) == ("verification", "code", 2)

        def respond(code, revision):
            response = {"requirement_id": run["requirements"][-1]["id"], "action": "accept", "values": {"code": code}}
            body = {"expected_state_revision": revision, "responses": [response]}
            return server.rest("POST", f"/runs/{run['runId']}/responses", json=body)

        assert respond(club.mailbox[-1], run["stateRevision"] - 1).status_code == 409
        run = respond("wrong1", run["stateRevision"]).json()
        assert "did not take that code" in run["signIn"]["message"]
        assert "the task has finished" in PERSON.post(run["signIn"]["url"], data={"code": club.mailbox[-1]}).text
        assert [titles(finished(server, each)) for each in (run, *others)] == [WINTER] * 3
        assert len(club.mailbox) == 2 and not re.search(
            rf'"{club.mailbox[-1]}"', server.rest("GET", f"/runs/{run['runId']}").text
        )


def test_a_waiting_run_can_be_declined_or_cancelled(server):
    with open_club() as club:
        tool = without_login(server, club)
        one, two = together(server, tool, 2)
        decline = [{"requirementId": one["requirements"][0]["id"], "action": "decline"}]
        assert server.tool("unbrowse.resume", runId=one["runId"], responses=decline)["status"] == "cancelled"
        assert server.tool("unbrowse.cancel", runId=two["runId"])["status"] == "cancelled"
        assert server.tool("unbrowse.resume", runId=two["runId"])["error"]["code"] == "stale_revision"
        assert {PERSON.get(run["signIn"]["url"]).status_code for run in (one, two)} == {404}


def test_a_link_outlives_a_restart_but_not_its_time(home):
    port = free_port()
    with open_club() as club:
        with unbrowse(home, port=port) as server:
            tool = without_login(server, club)
            lasting = server.run(tool, {"title": "Winter"})
        with unbrowse(home, port=port, input_wait_seconds=0.3) as server:
            brief = server.run(tool, {"title": "Winter"})
            assert finished(server, brief)["status"] == "expired"
            assert PERSON.get(brief["signIn"]["url"]).status_code == 404
            PERSON.post(lasting["signIn"]["url"], data={"username": "ada", "password": PASSWORD})
            assert titles(finished(server, lasting)) == WINTER
        with unbrowse(home) as server:
            assert titles(server.run(tool, {"title": "Winter"})) == WINTER and club.tries == [True]
