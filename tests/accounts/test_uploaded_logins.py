"""What becomes of the logins and sessions in a HAR file."""

import pyotp
import pytest
from starlette.responses import JSONResponse

from tests.support.club import OTHER_PASSWORD, PASSWORD, TOTP_ADDRESS, open_club
from tests.support.club_tasks import Recorder, learn, record, save_login, titles
from tests.support.servers import wait_until

WINTER = ["Winter River", "Winter Café"]
KINDS = [{}, {"lapse": "anonymous"}, {"style": "bearer", "lapse": "401"}, {"style": "bearer", "lapse": "anonymous"}]


def logins(server):
    return server.rest("GET", "/logins").json()["logins"]


def after_the_sign_in(recorder, **options):
    return recorder.har(skip=len(recorder.entries) - 1, **options)


def test_a_recorded_login_goes_to_the_vault_and_never_replaces_a_saved_one(server):
    with open_club() as club:
        document = record(club).har()
        tool = learn(server, document)
        [login] = logins(server)
        assert login["fields"] == ["username", "password"] and login["ref"] in str(tool["notes"])
        club.passwords["ada"] = "a newer one 22"
        save_login(server, club, password="a newer one 22")
        assert "password was not kept" in str(learn(server, document)["notes"])
        club.sessions.clear()
        assert titles(server.run(tool["id"], {"title": "Winter"})) == WINTER and all(club.tries)


@pytest.mark.parametrize("kind", KINDS, ids=str)
def test_a_recorded_session_serves_until_it_lapses(server, kind):
    with open_club(**kind) as club:
        tool = learn(server, after_the_sign_in(record(club)))["id"]
        assert logins(server)[0]["sessions"] == [club.url]
        assert titles(server.run(tool, {"title": "Winter"})) == WINTER
        club.sessions.clear()
        assert server.run(tool, {"title": "Winter"})["status"] == "input_required"


@pytest.mark.parametrize("kind", [*KINDS, {"style": "basic"}], ids=str)
def test_a_stripped_export_learns_and_says_that_a_login_is_needed(server, kind):
    with open_club(**kind) as club:
        tool = learn(server, after_the_sign_in(record(club), stripped=True))
        assert "a login is needed" in tool["notes"][0] and logins(server) == []
        run = server.run(tool["id"], {"title": "Winter"})
        assert run["status"] == "input_required"
        save_login(server, club)  # the sign-in was never shown, so the browser has to find it
        path = f"/runs/{run['runId']}"
        assert (
            titles(wait_until(lambda: (now := server.rest("GET", path).json())["status"] != "working" and now))
            == WINTER
        )


@pytest.mark.parametrize("kind", KINDS[::2], ids=str)
def test_a_stripped_export_that_shows_the_sign_in_needs_no_browser(server, kind):
    with open_club(**kind) as club:
        tool = learn(server, record(club).har(stripped=True))["id"]
        club.sessions.clear()
        run = server.run(tool, {"title": "Winter"})
        assert titles(run) == WINTER and run["cost"]["browserMs"] == 0


def test_a_public_page_that_was_recorded_signed_in_needs_no_login(server):
    with open_club(lapse="anonymous") as club:
        club.loans_of = lambda member, query: [f"{query} Leaflet"] * (query != "qzvxkwj")
        tool = learn(server, after_the_sign_in(record(club, "/api/loans?q=Silent")))
        assert "signIn" not in tool and logins(server) == []


def test_an_api_token_takes_the_place_of_a_recorded_one(server):
    with open_club(style="bearer", lapse="401") as club:
        tool = learn(server, after_the_sign_in(record(club)))["id"]
        club.sessions.clear()
        server.rest("POST", "/logins", json={"origin": club.url, "token": club.mint("bo")})
        assert titles(server.run(tool, {"title": "Winter"})) == ["Winter Meadow"]


def test_a_written_harness_asks_for_its_token_and_then_sends_it(server):
    with open_club(style="header", lapse="401") as club:
        club.member = lambda request: club.sessions.get(request.headers.get("x-api-key"))
        operation = {"headers": {"x-api-key": {"secret": "token"}}}
        run = server.run(server.add(f"{club.url}/api/loans?q=Winter", signIn={"origin": club.url}, operation=operation))
        page = run["signIn"]["url"].removeprefix(server.url)
        assert "--token" in run["signIn"]["message"] and "API token" in server.http("GET", page).text
        server.http("POST", page, data={"token": club.mint("ada") + " "})
        assert titles(server.rest("GET", f"/runs/{run['runId']}").json()) == WINTER


def test_an_accounts_id_is_read_afresh_or_else_binds_the_tool_to_that_account(server):
    with open_club() as club:
        shown = record(club, "/mine")
        shown.send("/people/4711/loans?q=Silent")
        tools = [learn(server, each.har())["id"] for each in (shown, record(club, "/people/4711/loans?q=Silent"))]
        bo = save_login(server, club, "bo", OTHER_PASSWORD)
        afresh, bound = (server.run(tool, {"title": "Winter"}, accountRefs=[bo]) for tool in tools)
        assert titles(afresh) == ["Winter Meadow"] and "taught as" in bound["error"]["message"]
        assert titles(server.run(tools[1], {"title": "Winter"}, accountRefs=[logins(server)[0]["ref"]])) == WINTER


def test_a_mistyped_password_before_the_right_one_changes_nothing(server):
    with open_club() as club:
        recorder = Recorder(club)
        recorder.send("/login")
        for word in ("a slip 123", PASSWORD):
            recorder.send("/login", "POST", data={"csrf": recorder.http.cookies["csrf"], "member": "ada", "word": word})
        recorder.send("/loans?q=Silent")
        assert "replayed over HTTP" in str(learn(server, recorder.har())["notes"]) and club.tries == [False, True, True]


def test_an_unproved_tool_sends_nothing_until_it_is_run(server):
    with open_club(lapse="anonymous") as club:
        document = record(club, "/api/loans?q=Silent").har()
        club.received.clear()
        club.sessions.clear()
        tool = learn(server, document, prove=False)
        assert club.received == [] and PASSWORD not in str(tool)
        assert titles(server.run(tool["id"], {"title": "Winter"})) == WINTER


def test_a_code_after_a_json_sign_in_is_replayed(server):
    with open_club(style="bearer", lapse="401") as club:

        def in_two_steps(request, data):
            if request.url.path == "/api/login" and club.check(data["email"], data["password"]):
                club.pending[ticket := club.mint(None)] = data["email"]
                return JSONResponse({"mfaRequired": True, "ticket": ticket})
            if request.url.path == "/api/verify" and pyotp.parse_uri(TOTP_ADDRESS).verify(
                data["code"], valid_window=20
            ):
                return JSONResponse({"token": club.mint(club.pending.pop(data["ticket"]))})
            return None

        club.override, recorder = in_two_steps, Recorder(club)
        ticket = recorder.send("/api/login", "POST", json={"email": "ada", "password": PASSWORD}).json()["ticket"]
        code = {"ticket": ticket, "code": pyotp.parse_uri(TOTP_ADDRESS).now()}
        token = recorder.send("/api/verify", "POST", json=code).json()["token"]
        recorder.send("/api/loans?q=Silent", headers={"authorization": f"Bearer {token}"})
        save_login(server, club, totp=TOTP_ADDRESS)
        tool = learn(server, recorder.har())["id"]
        club.sessions.clear()
        run = server.run(tool, {"title": "Winter"})
        assert titles(run) == WINTER and run["cost"]["browserMs"] == 0 and all(club.tries)
