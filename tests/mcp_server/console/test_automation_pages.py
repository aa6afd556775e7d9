"""The pages of batches, workflows and schedules."""

import re
import threading

import pytest
from patchright.sync_api import expect
from selectolax.lexbor import LexborHTMLParser

from tests.mcp_server.console.browsing import MARKUP, check_accessibility, press, shows, visit
from tests.support import desk_tasks
from tests.support.automation import add_schedule, add_workflow, fire, grant, start_batch, stopped, tally, upload
from tests.support.desk_tasks import ending, now, teach
from tests.support.servers import wait_until
from tests.support.visitors import Visitor


@pytest.fixture
def note(server, desk):
    return teach(server, desk, desk_tasks.add_note)


@pytest.fixture
def person(server):
    """The owner, with another workspace selected than the test's."""
    with Visitor(base_url=server.console) as visitor:
        yield visitor.enter(server.operator)


@pytest.fixture
def chain(server, shop, note):
    find = {"id": "find", "capability": shop.search_tool(server), "input": {"query": {"slot": "q"}}}
    log = {"id": "log", "capability": note, "each": {"from": "find", "json": "$.items[*]"}}
    inputs = {"customer": "Ada Quill", "text": {"concat": ["Ask about ", {"item": "$.name"}]}}
    return add_workflow(server, [find, log | {"input": inputs}], {"q": {}})


def notes(*texts):
    return [{"customer": "Ada Quill", "text": text} for text in texts]


def path_of(batch):
    return f"/batches/{batch['batchId']}"


def found(response, selector):
    return LexborHTMLParser(response.text).css(selector)


def test_a_sheet_becomes_a_batch_that_is_approved_followed_and_retried(owner, server, desk, note):
    markup = MARKUP.replace('"', '""')
    sheet = f'customer,text\nAda Quill,First\nAda Quill,"{markup}{"W" * 200}"\nBo Marsh,Last\n'
    owner.goto(f"{server.console}/tools/{note}")
    owner.get_by_text("For each row of a sheet").click()
    owner.get_by_label("Sheet").set_input_files({"name": "a.csv", "mimeType": "text/csv", "buffer": sheet.encode()})
    owner.get_by_role("button", name="Start the batch").dblclick()
    shows(owner, "approval to send 3 rows")
    (batch,) = server.rest("GET", "/batches").json()["batches"]
    visit(owner, "Runs")
    owner.locator(f".waiting a[href$='{batch['batchId']}']").click()
    gates = {"First": threading.Event(), "Last": threading.Event()}

    def hold_or_refuse(request):
        if not (gate := gates.get(request.data["body"])):
            return "before_403"
        gate.wait(30)
        return None

    desk.fault = hold_or_refuse
    press(owner, "Approve")
    shows(owner, "It is working")
    gates["First"].set()
    shows(owner, "2 of 3 rows done")
    expect(owner.locator("progress")).to_have_attribute("value", "2")
    gates["Last"].set()
    failed = owner.locator("section", has_text="Failed or in doubt").locator("tbody tr")
    expect(failed).to_contain_text(re.compile(r"Line 3.*failed.*<img src=x.*403", re.DOTALL))
    for path in ("/batches", path_of(batch)):
        check_accessibility(owner, f"{server.console}{path}")
    visit(owner, "Line 3")
    visit(owner, "a batch")
    desk.fault = lambda request: None
    press(owner, "Retry")
    shows(owner, "3 of 3 rows done")
    assert tally(stopped(server, batch)) == ("finished", {"succeeded": 3}) and len(desk.notes) == 3


def test_only_the_owner_approves_and_only_what_the_page_showed(person, server, desk, note):
    restricted = server.with_policy("owner")
    batch = start_batch(restricted, note, notes("Hi"))
    url = batch["requirements"][0]["interactionUrl"]
    with Visitor(follow_redirects=True) as holder, Visitor(follow_redirects=True) as stranger:
        assert not found(holder.enter(restricted).get(url), "[value=approve]")
        assert holder.press(url, "approve").status_code == 409
        stranger.enter(server.in_new_workspace())
        assert {stranger.get(url + rest).status_code for rest in ("", "/events", "/report")} == {404}
        assert not found(stranger.get(f"{server.url}/console/runs"), ".waiting")
    shown = person.fields(url)
    assert "cancelled" in person.press(url, "cancel").text
    person.press(url, "retry")
    assert stopped(server, batch)["status"] == "input_required"
    for action in ("approve", "retry"):
        assert person.post(url, data=shown | {"action": action}).status_code == 409
    assert desk.received == [] and person.press(url, "approve").status_code == 200
    assert tally(stopped(server, batch)) == ("finished", {"succeeded": 1})
    assert "Ada Quill" in person.get(f"{url}/report?format=csv", follow_redirects=True).text
    assert person.get(f"{url}/report?format=xlsx", follow_redirects=True).content.startswith(b"PK")


def test_a_form_that_is_sent_twice_starts_one_batch_and_a_bad_sheet_none(trusted, desk, note):
    with Visitor(base_url=trusted.console) as person:
        form = person.enter(trusted).fields(f"/tools/{note}")

        def send(sheet):
            return person.post(f"/tools/{note}/batches", data=form | {"sheet": upload(trusted, sheet)})

        refused = send(b"customer,text\nAda Quill,\n")
        assert refused.status_code == 422 and "line 2" in refused.text
        assert len({send(b"customer,text\nAda Quill,Hi\n").headers["location"] for _ in range(2)}) == 1


def test_rows_come_page_by_page_and_by_status(person, server, shop):
    batch = start_batch(server, shop.product_tool(server), [{"sku": "none"}, *[{"sku": "0041"}] * 52])
    first = person.get(path_of(batch), params={"status": "succeeded"})
    assert len(found(first, ".rows tbody tr")) == 50 and "Jade Kettle" in first.text
    second = person.get(server.url + found(first, "a[href*=cursor]")[0].attrs["href"])
    assert [each.text() for each in found(second, ".rows a")] == ["Row 52", "Row 53"]
    assert person.get(path_of(batch), params={"status": "lost"}).status_code == 422


def test_a_dry_run_shows_what_a_tool_and_a_workflow_would_send(person, server, note, chain):
    for tool, rows, said in ((note, notes("Hi"), 'body: "Hi"'), (chain, [{"q": "Oak"}], '"Ask about Oak Tray"')):
        page = person.get(path_of(start_batch(server, tool, rows, dryRun=True)), params={"status": "previewed"})
        assert said in found(page, ".rows pre")[0].text() and found(page, "[data-count=done]")[0].text() == "1"


def test_a_workflows_row_counts_the_records_of_its_last_step(person, trusted, chain):
    assert "2 records" in person.get(path_of(start_batch(trusted, chain, [{"q": "Kettle"}]))).text


def test_a_batch_that_pauses_or_needs_a_login_says_so(person, trusted, desk, note):
    desk.fault = lambda request: "before_403"
    paused = start_batch(trusted, note, notes(*"abcdef"))
    assert "5 rows in a row" in person.get(path_of(paused)).text
    person.press(path_of(paused), "approve")
    assert tally(stopped(trusted, paused)) == ("finished", {"failed": 6})
    tool = trusted.add(desk.url, "account", signIn={"origin": desk.url})
    asking = start_batch(trusted, tool, [{}])
    (link,) = found(person.get(path_of(asking)), ".waiting a.primary")
    assert link.attrs["href"] == asking["requirements"][0]["interactionUrl"]
    listed = [
        each.attrs["href"] for each in found(person.get("/runs"), ".waiting a") if "a batch of account" in each.text()
    ]
    assert listed == [f"/console/@{trusted.workspace}{path_of(asking)}"]


def test_a_workflow_shows_its_steps_and_is_approved_and_settled(owner, server, shop, desk, chain):
    shop.products[0]["name"] = f"Kettle {MARKUP}"
    check_accessibility(owner, f"{server.console}/tools/{chain}")
    shows(owner, "For each of $.items[*] of 'find'")
    shows(owner, 'text is "Ask about " + $.name of the item')
    run, steps = server.run(chain, {"q": "Kettle"}), owner.locator(".steps > li")
    owner.goto(url := f"{server.console}/runs/{run['runId']}")
    desk.fault = lambda request: "before_reset" if "Iron" in request.data["body"] else None
    press(owner, "Approve")
    shows(owner, "Did it land?")
    expect(steps.first.get_by_role("cell", name=f"Kettle {MARKUP}")).to_be_visible()
    expect(steps.last).to_contain_text(re.compile("outcome unknown.*1 of 2 succeeded", re.DOTALL))
    check_accessibility(owner, url)
    expect(steps.last.locator("details a")).to_have_count(2)
    steps.last.locator("details a").first.click()
    visit(owner, "a workflow's run")
    press(owner, "It did not land")
    shows(owner, "interrupted")
    assert ending(now(server, run)) == ("failed", "interrupted") and len(desk.notes) == 1


def test_a_declined_workflow_has_no_step_that_still_waits(person, server, chain):
    page = person.press(f"/runs/{server.run(chain, {'q': 'Oak'})['runId']}", "decline")
    assert [each.text() for each in found(page, ".steps h3 .badge")] == ["succeeded", "cancelled"]


def test_a_schedule_is_run_plotted_paused_and_deleted(owner, server, shop):
    timing = {"cron": "0 8 29 2 *", "timezone": "Europe/Berlin"}
    tool = shop.search_tool(server)
    watch = add_schedule(server, tool, title=MARKUP, key=["sku"], **timing)
    kettle = {"sku": "1", "name": MARKUP + "W" * 200, "price": "$40"}
    shop.products = [kettle, {"sku": "2", "name": "Tray"}]
    fire(server, watch)
    shop.products = [kettle | {"price": "$36.50"}, {"sku": "3", "name": "Cup"}]
    check_accessibility(owner, f"{server.console}/schedules")
    shows(owner, "At 08:00")
    shows(owner, "(Europe/Berlin)")
    visit(owner, MARKUP)
    press(owner, "Run now")
    shows(owner, "1 changed, 1 added, 1 removed")
    assert [owner.locator(tag).all_inner_texts() for tag in ("del", "ins")] == [["$40"], ["$36.50"]]
    expect(owner.get_by_role("img", name=re.compile(r"price over time.*from \$40 to \$36\.50"))).to_be_visible()
    check_accessibility(owner, owner.url)
    owner.locator("h2 a").click()
    visit(owner, "a schedule")
    press(owner, "Pause")
    shows(owner, "none while it is paused")
    press(owner, "Resume")
    expect(owner.locator("h1")).to_contain_text("active")
    press(owner, "Delete")
    shows(owner, "There are no schedules yet")


def test_a_second_click_does_not_run_a_schedules_write_again(person, server, desk, note):
    schedule = add_schedule(server, note, input=notes("Hi")[0], authorizationRef=grant(server, note))
    path = f"/schedules/{schedule['scheduleId']}"
    form = person.fields(path) | {"action": "run"}
    assert person.post(path, data=form).status_code == 303
    wait_until(lambda: server.rest("GET", path).json().get("last"))
    assert person.post(path, data=form).status_code == 303
    assert person.post(path, data=form | {"once": "another tab"}).status_code == 409 and len(desk.received) == 1
    with Visitor(base_url=person.base_url) as stranger:
        stranger.enter(server.in_new_workspace())
        assert {stranger.get(path + rest).status_code for rest in ("", "/events")} == {404}
