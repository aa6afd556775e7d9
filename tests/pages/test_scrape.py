"""A scrape gives the page, or says why not, and is held to a run's limits."""

import asyncio
import operator
import re
import sys
from datetime import date

import pytest
from starlette.responses import HTMLResponse, JSONResponse, RedirectResponse

from capabilities.errors import Problem
from capabilities.pages.isolation import IsolatedWork
from tests.pages.documents import XLSX, pdf_of, workbook_of
from tests.runs.test_usage import limit, used

ARTICLE = """<!doctype html><title>Kettles</title><nav><a href="/about">About us</a></nav><main><h1>Jade Kettle</h1>
<p>Costs <b>401</b> crowns. See <a href="care#lid">its care</a>.<span hidden>Old price</span></p>
<table><tr><th>Size<th>Litres<tr><td>Small<td>1</table><img src="k.png" alt="A kettle"></main>
<footer>Since 1911</footer>"""
SHELL = '<!doctype html><title>App</title><h1>Anwendung für Teekessel</h1><div id="app"></div><script>%s</script>'
FILLS = 'fetch("/stock").then((r) => r.json()).then((stock) => app.textContent = stock.left + " are left")'
PNG = b"\x89PNG\r\n\x1a\n" + bytes(range(256))


def scrape(server, url, **options):
    return server.rest("POST", "/scrape", json={"url": url, **options}).json()


def refusal(server, url, **options):
    return scrape(server, url, **options)["error"]["code"]


def test_a_page_comes_in_each_format_and_leaves_no_tool(server, site):
    url = site.put("/goods/kettle", ARTICLE)
    page = scrape(server, url, formats=["markdown", "html", "text", "links", "raw"])
    assert page["markdown"] == (
        f"# Jade Kettle\n\nCosts **401** crowns. See [its care]({site.url}/goods/care#lid).\n\n"
        f"| Size | Litres |\n| --- | --- |\n| Small | 1 |\n\n![A kettle]({site.url}/goods/k.png)"
    )
    assert page["text"].startswith("Jade Kettle\nCosts 401 crowns.") and page["html"].startswith("<h1>Jade Kettle")
    assert (page["links"], page["raw"]) == ([f"{site.url}/goods/care"], ARTICLE)
    assert page["metadata"] == {
        "status": 200, "title": "Kettles", "url": url, "mediaType": "text/html", "via": "http", "signedIn": False,
    }  # fmt: skip
    whole = server.tool("unbrowse_scrape", url=url, onlyMainContent=False)
    assert whole.keys() == {"runId", "markdown", "metadata"}
    assert "About us" in whole["markdown"] and "Since 1911" in whole["markdown"] and "Old" not in whole["markdown"]
    assert server.rest("GET", "/learned").json()["capabilities"] == []
    assert scrape(server, site.put("/stock", JSONResponse({"left": 3})))["markdown"] == '{"left":3}'
    assert scrape(server, site.put("/note", "BM is how a bitmap begins", "text/plain"))["markdown"].startswith("BM")
    assert url in scrape(server, site.put("/old", RedirectResponse(url)))["warning"]


def test_a_long_page_is_read_on_without_asking_the_site_again(server, site):
    url = site.put("/long", "<h1>Log</h1>" + "".join(f"<p>Entry {number} é</p>" for number in range(5000)))
    answer = server.tool("unbrowse.scrape", url=url)
    text, run_id = answer["markdown"], answer["runId"]
    while "truncated" in answer:
        rest = re.search(r"markdown\[\d+:\]", answer["truncated"]["next"])[0]
        answer = server.tool("unbrowse.inspect", runId=run_id, select=[rest])
        text += answer["result"]["markdown"]
    assert text == "\n\n".join(["# Log", *(f"Entry {number} é" for number in range(5000))])
    assert site.received == ["GET /long"]


@pytest.mark.parametrize(
    ("answer", "code"),
    [
        (HTMLResponse(ARTICLE, 404), "not_found"),
        (HTMLResponse(ARTICLE, 500), "site_error"),
        ("<title>Page not found</title><h1>Page not found</h1>", "not_found"),
        ("<title>Just a moment...</title><h1>Verify you are human</h1>", "challenge"),
        ("<h1>Anmeldung</h1><form><input name=n><input type=password></form>", "login_required"),
        (RedirectResponse("/tor?weiter=/page"), "login_required"),
        (RedirectResponse("/large"), "login_required"),
        (SHELL % FILLS, "empty_page"),
        ("<p>Loading…</p><script src=/app.js></script>", "empty_page"),
        ("", "empty_page"),
    ],
)
def test_what_stands_in_for_a_page_is_refused(server, site, answer, code):
    site.put("/tor", "<h1>Nur für Mitglieder</h1><form method=post><input name=post><button>Weiter</button></form>")
    site.put("/large", f"<style>{' ' * 600_000}</style><p>{'Hinweis. ' * 90}</p><form><input type=password></form>")
    error = scrape(server, site.put("/page", answer), render="never")["error"]
    assert error["code"] == code and "teach" not in error["message"]
    assert server.rest("GET", f"/runs/{error['details']['runId']}").json()["status"] == "failed"
    assert used(server)["verifiedCalls"] == 0


def test_a_page_for_unknown_addresses_is_known_in_any_language(server, site):
    site.otherwise = "<h1>Sivua ei löytynyt</h1><p>Tarkista osoite.</p>"
    assert "Tarkista" in scrape(server, f"{site.url}/all-alike")["markdown"]
    site.put("/", "<h1>Tervetuloa</h1>")
    assert refusal(server, f"{site.url}/missing") == "not_found"
    assert scrape(server, site.put("/brief", "<h1>Suljettu</h1>"))["markdown"] == "# Suljettu"


def test_a_browser_fills_a_shell_and_sends_no_write(server, site):
    site.put("/stock", JSONResponse({"left": 3}))
    writes = 'fetch("/orders", {method: "POST", body: "n=1"}); fetch("/orders/7/delete"); '
    page = scrape(server, site.put("/app", SHELL % (writes + FILLS)))
    assert page["markdown"].endswith("3 are left") and page["metadata"]["via"] == "rendered"
    assert not [each for each in site.received if "/orders" in each] and used(server)["renderedRuns"] == 1
    assert f"{site.url}/orders" in page["warning"]
    assert refusal(server, site.put("/broken", SHELL % "")) == "empty_page"


def test_a_browser_is_used_only_where_a_script_has_a_gap_to_fill(server, site):
    prose = f"<h1>Stock</h1><p>{'Kettles come in three sizes. ' * 30}</p>"
    whole = site.put("/whole", f"{prose}<script>document.body.append('Added ' + 'later')</script>")
    assert scrape(server, whole)["metadata"]["via"] == "http"
    assert "Added later" in scrape(server, whole, render="always")["markdown"]
    gap = site.put("/gap", f"{prose}<p id=n></p><script>document.getElementById('n').append(6 * 7)</script>")
    assert scrape(server, gap)["markdown"].endswith("42")
    assert "scripts were not run" in scrape(server, gap, render="never")["warning"]


def test_an_address_that_may_write_is_not_opened(server, site):
    for path in ("/orders/7/delete", "/cart/add?item=3", "/index.php?action=unsubscribe&token=8f3kq0z7x1w9v5b2"):
        assert refusal(server, site.url + path) == "not_a_read"
    assert refusal(server, site.put("/short", RedirectResponse("/orders/7/cancel"))) == "not_a_read"
    assert site.received == ["GET /short"]
    assert "Jade" in scrape(server, site.put("/wiki/Star", ARTICLE))["markdown"]


def test_documents_come_as_text(server, site):
    pdf = site.put("/terms", pdf_of("Pay within 30 days.", "Returns are free."), "application/octet-stream")
    assert scrape(server, pdf, render="always")["markdown"] == "Pay within 30 days.\n\nReturns are free."
    cells = {"A1": "Name", "B1": "Due", "C1": "Price", "A2": "Jade | Gold", "B2": date(2026, 3, 4), "C2": 401}
    sheet = site.put("/stock", workbook_of(Stock=cells, Empty={}), XLSX)
    table = "| Name | Due | Price |\n| --- | --- | --- |\n| Jade \\| Gold | 2026-03-04 | 401 |"
    assert scrape(server, sheet)["markdown"] == f"## Stock\n\n{table}"
    values = site.put("/stock.csv", 'Name;Due;Price\r\n"Jade | Gold";2026-03-04;401\r\n', "text/csv")
    assert scrape(server, values)["markdown"] == table
    login = "<!doctype html><h1>Log in</h1><form><input type=password></form>"
    assert refusal(server, site.put("/report.pdf", login, "application/pdf")) == "login_required"


@pytest.mark.parametrize(
    ("content", "media_type", "formats", "warning"),
    [
        (PNG, "image/png", ["markdown"], ""),
        (pdf_of("Text"), "application/pdf", ["raw"], ""),
        (pdf_of(""), "application/pdf", ["markdown"], "no text"),
        (b"%PDF-1.7 and no more", "application/pdf", ["markdown"], "damaged"),
        (workbook_of(Stock={"A1": 1})[:900], XLSX, ["markdown"], "damaged"),
    ],
    ids=["image", "raw", "scan", "damaged PDF", "damaged sheet"],
)
def test_what_has_no_text_comes_as_a_file(server, site, content, media_type, formats, warning):
    page = scrape(server, site.put("/file", content, media_type), formats=formats)
    assert page[formats[0]] == "" and warning in page.get("warning", "")
    assert server.rest("GET", f"/files/{page['files'][0]['id']}").content == content


def test_documents_past_the_limits_are_refused(server, site):
    assert "2,000 pages" in scrape(server, site.put("/a", pdf_of(*"a" * 2001), "application/pdf"))["error"]["message"]
    wide = workbook_of(Stock={"A1": 1, "CV20000": 2})
    assert "1,000,000 cells" in scrape(server, site.put("/b", wide, XLSX))["error"]["message"]
    assert refusal(server, site.put("/c", workbook_of(Stock={"A1": 1, "XFD1048576": 2}), XLSX)) == "too_large"


def test_it_is_held_to_a_runs_limits(server, site):
    async def slow(request):
        await asyncio.sleep(1)
        return ARTICLE

    url = site.put("/", ARTICLE)
    by_name = url.replace("127.0.0.1", "localhost")  # which the tests' allow list lacks
    assert refusal(server, by_name) == "destination_refused" and site.received == []
    assert refusal(server, site.put("/away", RedirectResponse(by_name))) == "destination_refused"
    for bad in ({"url": "kettles"}, {"url": f"{url}\0"}, {"url": url, "formats": ["pdf"]}, {"url": url, "formats": []}):
        assert refusal(server, **bad) == "invalid_request"
    for bad in (url.replace("127.", "127 "), url.replace("//", "//ada:word@")):
        assert refusal(server, bad) == "invalid_request"
    assert refusal(server, site.put("/slow", slow), deadlineMs=50) == "timeout"

    tool_site = server.rest("GET", f"/learned/{server.add(url)}").json()["site"]
    made = server.operator.rest("POST", "/operator/keys", json={"workspace": server.workspace, "site": tool_site})
    as_site = {"Authorization": f"Bearer {made.json()['key']}"}
    for path in ("/scrape", "/map"):
        assert server.rest("POST", path, json={"url": url}, headers=as_site).status_code == 403

    limit(server, 1)
    assert "Jade" in scrape(server.with_policy("deny"), url)["markdown"]
    site.received.clear()
    assert refusal(server, url) == "quota_exceeded" and site.received == []


def test_the_command(server, site, tmp_path):
    assert server.cli("scrape", site.put("/", ARTICLE)).stdout.startswith("# Jade Kettle\n")
    image = site.put("/k.png", PNG, "image/png")
    assert "--out FILE" in server.cli("scrape", image).stderr
    assert server.cli("scrape", image, "--out", tmp_path / "k").returncode == 0 and (tmp_path / "k").read_bytes() == PNG


@pytest.mark.anyio
@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux limits a process's memory.")
async def test_work_that_takes_too_much_memory_is_refused():
    with pytest.raises(Problem, match="2 GiB"):
        await IsolatedWork().always(operator.mul, [0], 1 << 29)
