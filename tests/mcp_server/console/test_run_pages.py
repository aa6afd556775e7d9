"""The pages of runs and schedules, in Chromium."""

import json
import re

import pytest
import yaml
from patchright.sync_api import expect

from tests.mcp_server.console.browsing import MARKUP, check_accessibility, press, shows, visit
from tests.support import desk_tasks, teacher
from tests.support.automation import start_batch
from tests.support.desk_tasks import ending, now, teach
from tests.support.diary import open_diary
from tests.support.hars import entry, har
from tests.support.visitors import Visitor

STORY = "First line\nSecond line, " + "which goes on " * 40 + "to its end."


def open_run(tab, server, run):
    tab.goto(f"{server.console}/runs/{run['runId']}")


def test_a_read_shows_its_records_or_says_that_there_are_none_and_is_run_again(owner, server, desk):
    kettle = {"id": 1, "name": "Jade Kettle", "story": STORY} | {f"size_{each}": MARKUP for each in "abcdefgh"}

    def answer_to(query):
        facets = [{"value": f"Brand {number}", "count": number} for number in range(4)]
        return {"took": 3, "facets": facets, "hits": [kettle, kettle | {"id": 2}] if query in "Jade Kettle" else []}

    desk.read_fault = lambda request: (200, answer_to(request.query.get("q", "")))
    lesson = {"har": har(entry(f"{desk.url}/api/search?q=Kettle", answer_to("Kettle"))), "title": "Find teaware"}
    tool = server.rest("POST", "/learn", json=lesson | {"inputs": {"query": "Kettle"}}).json()["id"]
    run = server.run(tool, {"query": "Jade"})
    open_run(owner, server, run)
    expect(owner.locator("h1")).to_contain_text("Find teaware")
    expect(owner.get_by_role("columnheader")).to_have_text(list(kettle))
    assert owner.get_by_role("cell").nth(2).inner_text() == STORY
    check_accessibility(owner, owner.url)
    expect(owner.get_by_text("Scroll sideways")).to_be_visible()
    press(owner, "Run again")
    expect(owner.locator(".above")).not_to_contain_text(run["runId"])
    assert [now(server, each)["status"] for each in server.rest("GET", "/runs").json()["runs"]] == ["succeeded"] * 2
    assert desk.reads[-1][1] == "/api/search" and "Jade" in owner.locator("dd").last.inner_text()

    open_run(owner, server, server.run(tool, {"query": "Teapot"}))
    shows(owner, "It found no records")
    expect(owner.get_by_role("table")).to_have_count(0)
    expect(owner.locator("pre")).to_be_hidden()


def test_values_that_could_not_be_read_are_named_with_what_the_site_showed(owner, server):
    with open_diary({"Pump seal": "25.03.2027", "Pump valve": "26.03.2027"}) as diary:
        lesson = {"har": har(entry(f"{diary.url}/?q=Pump", diary.html("Pump"))), "inputs": {"query": "Pump"}}
        outputs = [{"task": "Pump seal", "due": "2027-03-25"}]
        tool = server.rest("POST", "/learn", json=lesson | {"outputs": outputs}).json()["id"]
        diary.tasks["Pump hose"] = "&lt;b&gt;soon"
        open_run(owner, server, server.run(tool, {"query": "Pump"}))
    shows(owner, "The outcome was checked, but some values could not be read.")
    expect(owner.locator(".notice").first).to_contain_text(re.compile("“due” could not be read.*“<b>soon”"))
    expect(owner.get_by_text("Scroll sideways")).to_be_hidden()


def test_a_write_in_a_browser_is_shown_for_approval_in_words(owner, server, desk):
    tool = teach(server, desk, desk_tasks.add_note)
    harness = yaml.safe_load(server.tool("unbrowse_manage", capability=tool, action="export")["harness"])
    write = next(each for each in harness["operations"] if each["effect"] == "write")
    actions = [
        {"action": "select", "role": "combobox", "name": "Customer", "value": {"slot": "customer"}},
        {"action": "fill", "role": "textbox", "name": "Note", "value": {"slot": "text"}},
    ]
    permit = f"POST {desk.url}/api/notes"
    by_browser = {"effect": "write", "method": "GET", "url": f"{desk.url}/", "actions": actions, "permits": [permit]}
    harness["operations"][harness["operations"].index(write)] = {"id": write["id"]} | by_browser
    updated = server.tool("unbrowse_manage", capability=tool, action="update", harness=json.dumps(harness))
    assert "error" not in updated, updated
    run = server.run(tool, {"customer": "Ada Quill", "text": "One\nTwo"})
    open_run(owner, server, run)
    asked = owner.locator("form.waiting pre")
    expect(asked).to_contain_text(r'text: "One\nTwo"')
    expect(asked).to_contain_text(f'a browser that opens {desk.url}/ and does this there: "select Customer Ada Quill"')
    expect(asked).to_contain_text(f'the page may send: "{permit}"')
    assert '"maySend"' in json.dumps(run)
    server.tool("unbrowse.cancel", runId=run["runId"])


def test_a_key_that_only_reads_runs_a_read_again_and_no_write(server, desk):
    read = server.run(server.add(f"{desk.url}/tickets", "tickets"), {})
    write = server.run(teach(server, desk, desk_tasks.delete_ticket), {"ticket": "Door sticks"})
    with Visitor(base_url=server.console) as person:
        fields = person.enter(server.with_policy("read")).fields(f"/runs/{read['runId']}")
        answers = [person.post(f"/runs/{run['runId']}/again", data={"csrf": fields["csrf"]}) for run in (read, write)]
    assert [answer.headers["location"].split("/")[-2] for answer in answers] == ["runs", "tools"]
    assert len(server.rest("GET", "/runs").json()["runs"]) == 3 and desk.received == []
    server.tool("unbrowse.cancel", runId=write["runId"])


def test_a_deletion_names_its_record_and_ends_in_words(owner, server, desk):
    server.run(teach(server, desk, desk_tasks.delete_ticket), {"ticket": "Door sticks"})
    visit(owner, "Runs")
    owner.locator(".waiting").get_by_role("link", name="Approve delete_ticket", exact=True).click()
    shows(owner, 'For the record "Door sticks Open')
    press(owner, "Approve")
    shows(owner, "The write has landed.")
    expect(owner.locator("pre")).to_be_hidden()
    visit(owner, "Run again")
    expect(owner.locator("[name='input.ticket']")).to_have_value("Door sticks")
    assert len(desk.received) == 1


def noting_tool(server, desk, example):
    tool = teach(server, desk, desk_tasks.add_note)
    harness = yaml.safe_load(server.tool("unbrowse_manage", capability=tool, action="export")["harness"])
    harness["slots"]["text"]["example"] = example
    assert "error" not in server.tool("unbrowse_manage", capability=tool, action="update", harness=json.dumps(harness))
    return tool


@pytest.mark.parametrize("example", ["Call back\non Monday", "Call back " * 10])
def test_an_input_that_was_taught_with_a_paragraph_takes_several_lines(owner, server, desk, example):
    owner.goto(f"{server.console}/tools/{noting_tool(server, desk, example)}")
    expect(owner.locator("input[name='input.customer']")).to_be_visible()
    expect(owner.locator("textarea[name='input.text']")).to_have_value("")
    open_run(owner, server, server.run(owner.url.rpartition("/")[2], {"customer": "Ada Quill"}))
    owner.get_by_label("text").press_sequentially("One\nTwo")
    press(owner, "Continue")
    press(owner, "Approve")
    shows(owner, "The outcome was checked")
    assert desk.notes[-1]["body"] == "One\nTwo"


def test_line_breaks_survive_running_a_write_again(owner, server, desk):
    text = "\nDear Ada,\n\n" + "Grüße,\n" * 500  # too long for an address
    run = server.run(teach(server, desk, desk_tasks.add_note), {"customer": "Ada Quill", "text": text})
    open_run(owner, server, run)
    press(owner, "Decline")
    visit(owner, "Run again")
    press(owner, "Run")
    press(owner, "Approve")
    expect(owner.locator("h1 .badge")).to_have_text("succeeded")
    assert desk.notes[-1]["body"] == text


def test_deleting_a_tool_leaves_only_its_doubts_waiting(tab, server, desk):
    tool, note = teach(server, desk, desk_tasks.add_note), {"customer": "Ada Quill", "text": "Call back"}
    waiting, batch = server.run(tool, note), start_batch(server, tool, [note | {"text": "A row"}])
    desk.fault = lambda request: "before_502"
    in_doubt = server.with_policy("allow").run(tool, note | {"text": "Lost"})
    server.rest("DELETE", f"/learned/{tool}")
    tab.goto(server.rest("POST", "/console/links").json()["url"])
    open_run(tab, server, waiting)
    shows(tab, "The tool was deleted while this run waited")
    tab.goto(f"{server.console}/batches/{batch['batchId']}")
    shows(tab, "Its tool has been deleted")
    expect(tab.get_by_role("button", name="Retry")).to_have_count(0)
    visit(tab, "Runs")
    expect(tab.locator(".waiting b")).to_have_text(["Did it land?"])
    visit(tab, "Did it land?")
    press(tab, "It did not land")
    expect(tab.locator("h1 .badge")).to_have_text("failed")
    assert ending(now(server, in_doubt)) == ("failed", "not_landed")


def test_a_doubt_is_explained_read_again_and_settled_only_once_confirmed(owner, server, desk):
    trusted, note = server.with_policy("allow"), {"customer": "Ada Quill", "text": "Call back"}
    tool = teach(server, desk, desk_tasks.add_note)
    desk.fault = lambda request: "before_502" if request.route == "/api/notes" else None
    run = trusted.run(tool, note)
    open_run(owner, server, trusted.run(tool, note))
    expect(owner.locator(".notice.bad")).to_contain_text("Settle it on its run's page first.")
    visit(owner, "Open the run that blocks it")
    expect(owner.locator(".above")).to_contain_text(run["runId"])
    expect(owner.locator("form.waiting")).to_contain_text(re.compile("Why it is in doubt: .*502"))
    expect(owner.locator("form.waiting")).not_to_contain_text("unbrowse_reconcile")
    expect(owner.get_by_role("link", name=desk.url)).to_have_attribute("href", desk.url)
    desk.read_fault = lambda request: (503, {})
    press(owner, "Read the site again")
    expect(owner.locator("form .notice")).to_contain_text("still in doubt. The site could not be read")
    check_accessibility(owner, owner.url)

    hesitant = owner.context.new_page()  # which dismisses every dialog
    open_run(hesitant, server, run)
    for choice in ("It landed", "It did not land"):
        press(hesitant, choice)
    assert now(server, run)["status"] == "outcome_unknown"
    hesitant.close()
    desk.read_fault = lambda request: None
    press(owner, "It did not land")
    expect(owner.locator(".columns .badge").last).to_have_text("did not land")
    assert ending(now(server, run)) == ("failed", "not_landed")


def test_runs_are_picked_by_tool_key_and_time(owner, server, library):
    shelves, authors = server.add(f"{library.url}/api/books", "shelves"), server.add(library.url, "authors")
    other = server.with_policy("deny")
    first, *_, last = server.run(shelves), server.run(authors), other.run(shelves)
    before_last = server.rest("GET", "/runs", params={"until": last["createdAt"], "capability": shelves}).json()
    assert [each["runId"] for each in before_last["runs"]] == [first["runId"]]
    visit(owner, "Runs")
    listed = owner.locator("td.lead a")
    expect(listed).to_have_text(["shelves", "authors", "shelves"])
    owner.get_by_label("Tool").select_option(label="shelves")
    owner.get_by_label("Begun").select_option("hour")
    press(owner, "Show")
    expect(listed).to_have_count(2)
    owner.goto(f"{owner.url}&limit=1")
    visit(owner, "Older runs")
    expect(listed).to_have_attribute("href", re.compile(first["runId"]))
    owner.get_by_label("Key").select_option(other.key_id)
    press(owner, "Show")
    expect(listed).to_have_attribute("href", re.compile(last["runId"]))
    shows(owner, server.rest("GET", "/runs").json()["runs"][0]["keyName"])
    owner.get_by_label("Before").fill("2020-01-01T00:00")
    press(owner, "Show")
    shows(owner, "No run fits")


def test_a_schedule_that_has_changed_is_not_deleted_from_an_older_page(owner, server, library):
    wanted = {"capability": server.add(f"{library.url}/api/books", "shelves"), "cron": "0 3 1 1 *"}
    path = f"/schedules/{server.rest('POST', '/schedules', json=wanted).json()['scheduleId']}"
    owner.goto(server.console + path)
    expect(owner.locator("h1")).to_have_text(re.compile(r"^shelves\s+active"))
    assert server.rest("PATCH", path, json={"title": "Stock"}).status_code == 200
    press(owner, "Delete")
    shows(owner, "has changed since the page was drawn")
    assert server.rest("GET", path).status_code == 200
    press(owner, "Delete")
    shows(owner, "There are no schedules yet")


def test_a_part_of_a_list_says_so_and_leads_to_the_rest(owner, server, library):
    tool = teacher.teach(server, f"{library.url}/paged?q=Silent", [], inputs={"query": "Silent"})
    open_run(owner, server, server.run(tool, {"query": "Silent"}))
    shows(owner, "The site has more records than these")
    first = owner.get_by_role("cell").first.inner_text()
    press(owner, "Get the next records")
    expect(owner.get_by_role("cell").first).not_to_have_text(first)
