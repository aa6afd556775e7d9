"""Tools whose answer is a file."""

import base64
import hashlib

import pytest

from tests.mcp_server.tools.test_mcp import connected
from tests.support.market import CODE
from tests.support.market_tasks import failure, learn
from tests.support.teacher import teach

SLATE, PDF = CODE["Slate Rug"], b"%PDF-1.4\n\xff\x00Slate Rug"


def invoices(server, market):
    return learn(server, market, f"/invoices/{CODE['Amber Jug']}.pdf", code=CODE["Amber Jug"])


def test_a_clicked_pdf_is_returned_and_a_login_page_under_its_name_is_not(server, market):
    tool = teach(server, market.url + "/invoices", [("click", CODE["Amber Jug"])], inputs={"code": CODE["Amber Jug"]})
    (file,) = server.run(tool, {"code": SLATE})["result"]["files"]
    assert (file["name"], file["mediaType"], file["size"]) == (f"{SLATE}.pdf", "application/pdf", len(PDF))
    assert (
        file["sha256"] == hashlib.sha256(PDF).hexdigest() and file["url"] == f"{server.url}/api/v1/files/{file['id']}"
    )
    assert server.rest("GET", f"/files/{file['id']}").content == PDF
    assert server.in_new_workspace().rest("GET", f"/files/{file['id']}").status_code == 404
    market.hides_invoices = True
    assert failure(server.run(tool, {"code": SLATE})) == "login_required"


def test_an_export_is_also_given_as_text_and_may_be_empty(server, market):
    tool = learn(server, market, "/export.csv?q=Cobalt", words="Cobalt")
    result = server.run(tool, {"words": "Crème Jug"})["result"]
    assert (
        result["text"] == f"name,code,price\nCrème Jug,{CODE['Crème Jug']},328"
        and result["files"][0]["name"] == "export.csv"
    )
    assert server.run(tool, {"words": "Tin"})["result"]["text"] == "name,code,price"
    market.gatekeeper = lambda request: (200, "Export is off tonight", {"content-type": "text/csv"})
    assert failure(server.run(tool, {"words": "Jug"})) == "unexpected_response"


def test_the_command_saves_it_inside_the_folder_and_overwrites_nothing(server, market, tmp_path):
    (tmp_path / f"{SLATE}.pdf").write_text("mine")
    done = server.cli("run", invoices(server, market), f"code={SLATE}", "--out", tmp_path)
    assert done.returncode == 0, done.stderr
    assert {path.name: path.read_bytes() for path in tmp_path.iterdir()} == {
        f"{SLATE}.pdf": b"mine",
        f"{SLATE} (2).pdf": PDF,
    }


@pytest.mark.anyio
@pytest.mark.parametrize(("way", "mode"), [("/mcp", "auto"), ("stdio", "legacy")])
async def test_an_mcp_client_follows_the_resource_link(server, market, way, mode):
    tool = server.rest("GET", f"/learned/{invoices(server, market)}").json()["tool"]
    async with connected(server, way, mode) as client:
        await client.list_tools()
        link = (await client.call_tool(tool, {"code": SLATE})).content[1]
        (read,) = (await client.read_resource(link.uri)).contents
    assert (link.name, base64.b64decode(read.blob)) == (f"{SLATE}.pdf", PDF)
