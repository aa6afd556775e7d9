"""A scrape uses the saved login, notices a lapse, and shows no secret."""

import json

import pytest
from starlette.responses import HTMLResponse, JSONResponse, Response

from tests.pages.documents import XLSX, pdf_of, workbook_of
from tests.pages.test_scrape import refusal, scrape
from tests.support.club import OTHER_PASSWORD, PASSWORD, open_club

EVERY_FORMAT = ["markdown", "html", "text", "links", "raw"]


def save(server, origin, **login):
    login = login or {"username": "ada", "password": PASSWORD}
    return server.rest("POST", "/logins", json={"origin": origin, **login}).json()["login"]["ref"]


@pytest.mark.parametrize("lapse", ["redirect", "login_page", "none"])
def test_it_signs_in_once_and_again_after_a_lapse(server, lapse):
    with open_club(lapse=lapse) as club:
        save(server, club.url)
        for tries in (1, 1, 2):
            if tries == 2:
                club.sessions.clear()
            page = scrape(server, f"{club.url}/loans")
            assert "Winter Café" in page["markdown"] and page["metadata"]["signedIn"] and club.tries == [True] * tries
        assert "Winter Café" not in str(scrape(server, f"{club.url}/loans", fresh=True))
        assert refusal(server, f"{club.url}/logout") == "not_a_read"


def test_a_public_page_is_no_reason_to_sign_in_each_time(server):
    with open_club() as club:
        rules = HTMLResponse('<a href="/login">Log in</a><h1>Rules</h1>')
        club.override = lambda request, _: rules if request.url.path == "/rules" else None
        save(server, club.url)
        pages = [scrape(server, f"{club.url}/rules") for _ in range(3)]
        assert all("# Rules" in page["markdown"] and not page["metadata"]["signedIn"] for page in pages)
        assert club.tries == [True]


def test_no_format_and_no_document_shows_a_secret(server):
    def documents(request, _):
        if request.url.path not in ("/card.pdf", "/card.xlsx"):
            return None
        if not club.member(request):
            return club.turn_away(request)
        token = request.cookies[club.cookie]
        if request.url.path == "/card.pdf":
            return Response(pdf_of(f"Pass {token}"), media_type="application/pdf")
        return Response(workbook_of(Card={"A1": "Pass", "B1": token, "C1": PASSWORD}), media_type=XLSX)

    with open_club(override=documents) as club:
        save(server, club.url)
        answers = [scrape(server, f"{club.url}/card.{kind}", formats=EVERY_FORMAT[:3]) for kind in ("pdf", "xlsx")]
        answers += [scrape(server, f"{club.url}/echo", formats=EVERY_FORMAT, render=how) for how in ("auto", "always")]
        assert all("••••••" in each["markdown"] for each in answers) and club.tries == [True]
        answers.append(server.rest("POST", "/map", json={"url": f"{club.url}/echo"}).json())
        answers += [server.rest("GET", f"/runs/{each['runId']}").json() for each in answers]
        said = json.dumps(answers) + server.log
        assert not [secret for secret in ("rd%22%20", "+&%/", "+&amp;%/", "redacted0", *club.issued) if secret in said]


def test_an_app_that_keeps_its_token_in_the_browser(server):
    with open_club(style="bearer") as club:
        assert refusal(server, club.url) == "login_required"
        save(server, club.url)
        assert scrape(server, club.url)["markdown"] == "Find"
        club.lapse = "401"
        assert "Winter Café" in scrape(server, f"{club.url}/api/loans?q=winter")["markdown"]
        assert club.tries == [True]


def test_basic_and_a_choice_of_logins(server):
    with open_club(style="basic") as club:
        assert "unbrowse login" in scrape(server, f"{club.url}/loans")["error"]["message"]
        save(server, club.url)
        other = save(server, club.url, username="bo", password=OTHER_PASSWORD)
        assert other in scrape(server, f"{club.url}/loans")["error"]["message"]
        assert "Silent Meadow" in scrape(server, f"{club.url}/loans", accountRefs=[other])["markdown"]


def test_a_refused_password_is_tried_once(server):
    with open_club() as club:
        save(server, club.url, username="ada", password="not-the-password-1")
        assert [refusal(server, f"{club.url}/loans") for _ in range(2)] == ["login_required"] * 2
        assert club.tries == [False]


def test_a_page_that_takes_no_token_does_not_spoil_the_login(server, site):
    async def api(request):
        is_known = request.headers.get("authorization") == "Bearer k3y-58f2b7c1d9e0"
        return JSONResponse({"loans": 2}) if is_known else JSONResponse({}, 401)

    save(server, site.url, token="k3y-58f2b7c1d9e0")
    assert refusal(server, site.put("/home", "<h1>Log in</h1><form><input type=password></form>")) == "login_required"
    assert scrape(server, site.put("/api/loans", api))["markdown"] == '{"loans":2}'
