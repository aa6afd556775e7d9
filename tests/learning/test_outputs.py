"""Outputs by example, whole lists, and a tool that grows: through the real server and browser."""

import csv
import io
import json
import zipfile
from types import SimpleNamespace

import jsonschema
import pytest
from python_calamine import CalamineWorkbook

from tests.support.hars import entry, har
from tests.support.small_sites import small_site
from tests.support.stockroom import Stockroom, item
from tests.support.teacher import show, teach

SEARCH = [("fill", "Search", "kettle"), ("click", "Go")]
KETTLE = {"name": "Kettle E4", "price": 128}


@pytest.fixture
def stock():
    site = Stockroom()
    with small_site(site) as site.url:
        yield site


def from_har(server, stock, path="/?q=kettle", **lesson):
    asked = SimpleNamespace(path=path.partition("?")[0], query={"q": "kettle", "offset": "0"}, method="GET")
    lesson = {"har": har(entry(stock.url + path, stock(asked))), "inputs": {"query": "kettle"}, **lesson}
    return server.rest("POST", "/learn", json=lesson).json()


def run(server, tool, inputs, **options):
    return server.rest("POST", "/runs", json={"capability": tool, "input": inputs, **options}).json()


def manage(server, tool, action, **arguments):
    return server.tool("unbrowse.manage", capability=tool, action=action, **arguments)


def test_a_taught_record_gives_typed_records_and_a_lost_field_is_repaired_or_fails(server, stock):
    finished = show(server, stock.url, SEARCH, inputs={"query": "kettle"}, outputs=[KETTLE])
    assert finished["result"] == {"items": stock.records("name", "price", query="kettle")[:10]}
    tool = finished["capability"]
    answer = server.tool(tool["tool"], query="Ladle B")
    assert answer["result"] == {"items": stock.records("name", "price", query="Ladle B"), "complete": True}
    assert answer.keys() == {"runId", "status", "verified", "via", "result"}
    (listed,) = [each for each in server.rpc("tools/list", {})["result"]["tools"] if each["name"] == tool["tool"]]
    jsonschema.validate(answer, listed["outputSchema"])
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate({"result": {"items": [{"price": "128"}]}}, listed["outputSchema"])
    assert run(server, tool["id"], {"query": "zzz"})["result"]["items"] == []

    stock.price_heading = "Cost"
    repaired = run(server, tool["id"], {"query": "Ladle B"})
    assert (repaired["harnessRevision"], repaired["result"]) == (2, answer["result"])
    stock.shows_prices = False
    assert run(server, tool["id"], {"query": "Ladle B"})["status"] == "failed"


def test_a_field_that_one_record_lacks_is_null_and_one_that_all_have_lost_fails(server, stock):
    stock.items[3]["note"] = "Dented"
    lesson = {"inputs": {"id": "4"}, "examples": [{"id": "5"}], "outputs": {"town": "Elm & Ford", "note": "Dented"}}
    tool = teach(server, f"{stock.url}/items/4", [], **lesson)
    assert run(server, tool, {"id": "6"})["result"] == {"record": {"town": "Dunwick", "note": None}}
    stock.items[3]["note"] = ""
    failed = run(server, tool, {"id": "6"})
    assert failed["status"] == "failed" and "has note any more" in failed["error"]["message"]


def test_one_record_of_a_search_is_refused_unless_an_input_names_it(server, stock):
    refused = from_har(server, stock, outputs=KETTLE)["error"]
    assert refused["code"] == "output_ambiguous" and "in a list" in refused["message"]


def test_a_full_page_whose_cursor_has_been_renamed_is_not_complete(server, stock):
    tool = from_har(server, stock, "/feed?q=kettle", outputs=[KETTLE])["id"]
    assert run(server, tool, {"query": "e"}, maxItems=500)["result"]["complete"] is True
    stock.cursor_key = "more"
    assert run(server, tool, {"query": "e"}, maxItems=500)["result"]["complete"] is False


def test_a_column_that_only_this_answer_lacks_fails_the_run(server, stock):
    tool = from_har(server, stock, outputs=[KETTLE])["id"]
    stock.price_heading_for = {"ladle": "Cost"}
    assert "has price any more" in run(server, tool, {"query": "ladle"})["error"]["message"]


def test_more_rows_than_the_site_counts_are_not_passed_off_as_the_list(server, stock):
    tool = from_har(server, stock, "/api?q=kettle&offset=0", outputs=[KETTLE])["id"]
    stock.advertised = [item(900) | {"name": "Kettle E4 offer"}]
    result = run(server, tool, {"query": "Kettle E4"})["result"]
    assert result["complete"] is False and "counts 1 fewer" in result["warning"]


def test_a_list_inside_one_record_is_complete_unless_its_length_is_round(server):
    def folder(asked):
        name = asked.path.rpartition("/")[2]
        count = {"tools": 12, "toys": 12, "tins": 20}.get(name)
        return count and {"name": name, "files": [{"name": f"{name}-{n}.txt", "size": n} for n in range(count)]}

    with small_site(folder) as url:
        recorded = entry(f"{url}/folders/tools", folder(SimpleNamespace(path="/tools")))
        lesson = {"har": har(recorded), "inputs": {"folder": "tools"}, "outputs": [{"file": "tools-3.txt"}]}
        tool = server.rest("POST", "/learn", json=lesson).json()["id"]
        assert [run(server, tool, {"folder": each})["result"]["complete"] for each in ("toys", "tins")] == [True, False]


def test_a_lesson_for_other_fields_leaves_the_first_tool_as_it_is(server, stock):
    first, second = (
        from_har(server, stock, outputs=[each], title="Stock")["id"] for each in (KETTLE, {"town": "Elm & Ford"})
    )
    assert first != second and run(server, first, {"query": "Kettle E4"})["result"]["items"] == [KETTLE]


def test_a_value_that_is_not_there_is_refused_and_the_lesson_can_be_finished_again(server, stock):
    refused = from_har(server, stock, outputs=[KETTLE | {"name": "Ketle E4"}])["error"]
    assert refused["code"] == "output_not_found" and "Kettle E4" in refused["message"]
    assert "Give one record" in from_har(server, stock, outputs=["name"])["error"]["message"]


def test_a_lesson_without_outputs_proposes_some_and_manage_narrows_the_tool(server, stock):
    tool = from_har(server, stock)
    assert "text" in run(server, tool["id"], {"query": "teapot"})["result"]
    assert manage(server, tool["id"], "outputs", outputs=tool["proposedOutputs"])["outputs"] == [
        "name",
        "town",
        "price",
        "href",
    ]
    # This record is from the run, and not from the lesson.
    assert manage(server, tool["id"], "outputs", outputs=[{"thing": "Teapot C2", "euros": 114}])["revision"] == 3
    assert run(server, tool["id"], {"query": "Trowel D3"})["result"] == {
        "items": [{"thing": "Trowel D3", "euros": 121}],
        "complete": True,
    }


@pytest.mark.parametrize("path", ["/?q=kettle", "/api?q=kettle&offset=0"])
@pytest.mark.parametrize("outputs", [[{"town": "Elm & Ford"}], None])
def test_max_items_goes_through_a_list_with_no_row_lost_or_twice(server, stock, path, outputs):
    tool, inputs, towns = from_har(server, stock, path, outputs=outputs)["id"], {"query": "e"}, []
    for _ in range(4):
        result = run(server, tool, inputs, maxItems=27, select=["items[].town"])["result"]
        assert result["complete"] is ("nextInputs" not in result) and len(result["items"]) <= 27
        towns += result["items"]
        inputs |= result.get("nextInputs", {})
    assert result["complete"] and towns == stock.records("town")


def test_a_long_list_reads_past_fifty_pages_and_keeps_what_it_has_when_the_site_fails(server, stock):
    tool = from_har(server, stock, outputs=[KETTLE])["id"]
    stock.items, stock.fails_from_page = [item(number) for number in range(1, 2301)], 221
    first = run(server, tool, {"query": "e"}, maxItems=5000)
    result = first["result"]
    assert (len(result["items"]), result["complete"], result["stoppedBy"]["code"]) == (2200, False, "site_error")
    assert len(first["events"]) < 150
    stock.fails_from_page = 0
    rest = run(server, tool, {"query": "e", **result["nextInputs"]}, maxItems=5000)["result"]
    assert rest["complete"] and result["items"] + rest["items"] == stock.records("name", "price")
    assert len(run(server, tool, {"query": "e"}, maxItems=5000, budget={"maxOperations": 3})["result"]["items"]) == 30


def test_a_file_has_the_records_and_no_formula(server, stock):
    tool = from_har(server, stock, outputs=[KETTLE])["id"]
    names = ['=HYPERLINK("http://x.test")&"zq"', "+1 zq", "@zq", "<r><t>zq</t></r>", "0042 zq", "Müller, zq"]
    for each, name in zip(stock.items, names, strict=False):
        each["name"] = name
    wanted = stock.records("name", "price", query="zq")

    def content(kind):
        result = run(server, tool, {"query": "zq"}, format=kind)["result"]
        assert (result["count"], result["complete"], "items" in result) == (6, True, False)
        return server.rest("GET", f"/files/{result['files'][0]['id']}").content

    assert [json.loads(line) for line in content("jsonl").splitlines()] == wanted
    rows = list(csv.reader(io.StringIO(content("csv").decode("utf-8-sig"))))
    assert [row[0] for row in rows] == ["name", *(f"'{name}" for name in names[:3]), *names[3:]]
    book = content("xlsx")
    cells = CalamineWorkbook.from_filelike(io.BytesIO(book)).get_sheet_by_index(0).to_python()
    assert cells == [["name", "price"], *([each["name"], each["price"]] for each in wanted)]
    assert b"<f>" not in zipfile.ZipFile(io.BytesIO(book)).read("xl/worksheets/sheet1.xml")


def test_extend_adds_an_optional_filter_and_keeps_paging_outputs_and_a_repair(server, stock):
    tool = teach(server, stock.url, SEARCH, inputs={"query": "kettle"}, outputs=[KETTLE])
    steps = [*SEARCH, ("fill", "Town", "Kirk"), ("click", "Filter")]
    extended = show(server, stock.url, steps, inputs={"query": "kettle", "town": "Kirk"}, extend=tool)["capability"]
    assert (extended["id"], extended["inputSchema"]["required"]) == (tool, ["query"])
    for heading in ("Price", "Cost"):
        stock.price_heading = heading
        for filters in ({"query": "e"}, {"query": "e", "town": "Dunwick"}):
            result = run(server, tool, filters, maxItems=500)["result"]
            assert result == {"items": stock.records("name", "price", **filters), "complete": True}
    refused = show(server, f"{stock.url}/items/4", [], inputs={"id": "4"}, extend=tool)["learnError"]
    assert refused["code"] == "cannot_extend"


def test_manage_changes_inputs_and_a_renamed_tool_answers_to_its_old_name(server, stock):
    tool = from_har(server, stock, outputs=[KETTLE], title="Find stock")
    changed = manage(server, tool["id"], "inputs", inputs={"query": {"optional": True, "rename": "words"}})
    assert changed["inputSchema"]["required"] == []
    assert len(run(server, tool["id"], {}, maxItems=500)["result"]["items"]) == len(stock.items)
    assert manage(server, tool["id"], "inputs", inputs={"words": {"default": "Ladle B1"}})["revision"] == 3
    assert manage(server, tool["id"], "rename", title="Look up stock")["tool"] != tool["tool"]
    assert server.tool(tool["tool"])["result"]["items"] == stock.records("name", "price", query="Ladle B1")
    for inputs, cause in [
        ({"word": {"optional": True}}, "did you mean"),
        ({"words": {"rename": "page"}}, "Two inputs"),
        ({"pages": {"default": "x"}}, "must be an integer"),
    ]:
        assert cause in manage(server, tool["id"], "inputs", inputs=inputs)["error"]["message"]
    source = manage(server, tool["id"], "export")["harness"].replace("name: find_stock", "name: copy")
    assert server.tool("unbrowse.manage", action="import", harness=source)["id"].endswith(".copy")


EDIT = [("fill", "Price", "777"), ("click", "Save")]


def test_an_edit_offers_its_forms_other_fields_and_returns_the_record(trusted, stock):
    tool = teach(trusted, f"{stock.url}/items/4", EDIT, inputs={"id": "4", "price": "777"}, effect="write")
    record, before = stock.items[6], dict(stock.items[6])
    assert (
        "cannot be left out" in manage(trusted, tool, "inputs", inputs={"id": {"optional": True}})["error"]["message"]
    )
    result = trusted.run(tool, {"id": "7", "price": "50"})["result"]
    assert record == before | {"price": 50}
    assert result == {
        "record": {"price": "50", "note": "", "town": "Elm & Ford", "sold": "false", "href": f"{stock.url}/items/7"}
    }
    # The price is the same, so only the other fields can show that this has landed.
    assert (
        trusted.run(tool, {"id": "7", "price": "50", "note": "Dented", "town": "Kirk", "sold": True})["status"]
        == "succeeded"
    )
    assert record == before | {"price": 50, "note": "Dented", "town": "Kirk", "sold": True}
    assert trusted.run(tool, {"id": "7", "price": "50", "sold": False})["status"] == "succeeded"
    assert record == before | {"price": 50, "note": "Dented", "town": "Kirk"}
    assert trusted.run(tool, {"id": "7", "price": "50", "note": "Dented"})["error"]["code"] == "already_done"
    stock.ignores_notes = True
    assert trusted.run(tool, {"id": "7", "price": "51", "note": "Mended"})["status"] == "outcome_unknown"


def test_a_write_with_outputs_returns_those(trusted, stock):
    lesson = {"inputs": {"id": "4", "price": "777"}, "effect": "write", "outputs": {"name": "Kettle E4", "price": 777}}
    tool = teach(trusted, f"{stock.url}/items/4", EDIT, **lesson)
    assert trusted.run(tool, {"id": "7", "price": "50"})["result"] == {"record": {"name": "Trowel H7", "price": 50}}
    assert manage(trusted, tool, "outputs", outputs={"town": "Elm & Ford"})["outputs"] == ["town"]
    assert trusted.run(tool, {"id": "8", "price": "51"})["result"] == {"record": {"town": "Kirk"}}
    assert len(stock.posts) == 3


def test_an_amount_among_the_other_fields_is_sent_as_the_form_writes_it(trusted, stock):
    lesson = {"inputs": {"id": "4", "note": "Dented"}, "effect": "write"}
    stock.has_decimal_commas = True
    tool = teach(trusted, f"{stock.url}/items/4", [("fill", "Note", "Dented"), ("click", "Save")], **lesson)
    assert trusted.run(tool, {"id": "7", "note": "New", "price": 12.5})["status"] == "succeeded"
    assert stock.items[6]["price"] == 12.5
