"""Several steps in one call, and answers with only what changed, in real Chromium."""

import json

import pytest

from tests.support.desk import PASSWORD
from tests.support.small_sites import small_site
from tests.support.teacher import Teacher

MENU = "".join(f'<p><a href="/{name}">{name}</a></p>' for name in ("Home", "Stock", "Orders", "People", "Help"))


def click(label, **more):
    return {"action": "click", "label": label, **more}


def fill(label, value, **more):
    return {"action": "fill", "role": "textbox", "label": label, "value": value, **more}


def names(answer):
    return [each["name"] for each in answer["elements"]]


def pages(**bodies):
    return small_site(lambda asked: f"<!doctype html>{MENU}{bodies.get(asked.path[1:], asked.path[1:] + ' page')}")


def test_one_call_signs_in_and_sends_a_form_and_teaches_a_tool(trusted, desk):
    desk.needs_login = True
    trusted.rest("POST", "/accounts/connections", json={"origin": desk.url, "username": "ada", "password": PASSWORD})
    steps = [
        {"action": "click", "role": "button"},
        click("new ticket", role="link"),
        fill("Title", "Roof leaks", name="title"),
        {"action": "select", "label": "Priority", "value": "High", "name": "priority"},
        click("Save"),
    ]
    with Teacher(trusted, f"{desk.url}/login", snapshot="changes") as teacher:
        fields = zip(teacher.snapshot["elements"], ("username", "password"), strict=False)
        login = [{"action": "fill", "ref": field["ref"], "vault": part} for field, part in fields]
        answer = teacher.call("act", steps=login + steps)
        assert answer["done"] == 7 and "Saved Roof leaks." in answer["text"] and "error" not in answer, answer
        tool = teacher.call("finish")["capability"]["id"]
    run = trusted.run(tool, {"title": "Tap drips", "priority": "Low"})
    assert run["status"] == "succeeded", run
    assert [(each["title"], each["priority"]) for each in desk.tickets.values()][2:] == [
        ("Roof leaks", "3"),
        ("Tap drips", "1"),
    ]


@pytest.mark.parametrize("shown_on", ["Lamp flickers", "Door sticks"])
def test_a_lesson_that_appends_keeps_each_records_own_text(trusted, desk, shown_on):
    desk.tickets[13] = {"title": "Gate squeaks", "priority": "1", "body": "North side\r\n\r\n  Oil & <grease> "}
    before = {number: dict(ticket) for number, ticket in desk.tickets.items()}
    append = {"action": "append", "label": "Body", "value": "\nRang the fitter", "name": "note"}
    with Teacher(trusted, f"{desk.url}/tickets") as teacher:
        assert teacher.call("act", steps=[click(shown_on, name="ticket"), append, click("Save")])["done"] == 3
        tool = teacher.call("finish")["capability"]["id"]
    run = trusted.run(tool, {"ticket": "Gate squeaks", "note": "Parts ordered"})
    assert run["status"] == "succeeded", run
    added = {shown_on: "\r\nRang the fitter", "Gate squeaks": "\r\nParts ordered"}
    assert desk.tickets == {n: old | {"body": old["body"] + added.get(old["title"], "")} for n, old in before.items()}


def test_an_ambiguous_label_stops_the_steps_and_its_choices_lead_on(server, desk):
    with Teacher(server, f"{desk.url}/tickets/11") as teacher:
        steps = [{"action": "goto", "value": "/tickets"}, click("Delete"), click("New ticket")]
        answer = teacher.call("act", steps=steps)
        assert (answer["done"], answer["error"]["code"], desk.received) == (1, "ambiguous", [])
        assert answer["url"].endswith("/tickets") and answer["error"]["message"].startswith("Step 2 (click)")
        (choice,) = (each for each in answer["error"]["message"].split("; ") if "Door sticks" in each)
        answer = teacher.call("act", steps=[{"action": "click", "ref": choice.split()[0]}])
    assert desk.titles() == ["Lamp flickers"] and "Door sticks" in answer["removed"]


def test_a_label_is_waited_for_and_never_taken_for_a_longer_one(server):
    late = "setTimeout(() => out.innerHTML = '<button onclick=this.remove()>Delete all</button>', 1000)"
    with pages(a=f'<button onclick="{late}">More</button><p id=out>') as url, Teacher(server, f"{url}/a") as teacher:
        assert teacher.call("act", steps=[click("More"), click("Delete all")])["done"] == 2
        answer = teacher.call("act", steps=[click("More"), click("Delete")])
        assert answer["done"] == 1 and 'button "Delete all"' in answer["error"]["message"]
        assert names(answer) == ["Delete all"]


def test_changes_leave_out_the_menu_whose_refs_still_work(server):
    bodies = {"Stock": "<p>Kettle<p>In stock<p>12<p><button>Order</button>", "Orders": "<p>Ladle<p>In stock<p>7"}
    with pages(**bodies) as url, Teacher(server, f"{url}/Home") as teacher:
        answer = teacher.call("act", steps=[click("Stock")])
        assert (answer["text"], names(answer)) == ("Kettle\nIn stock\n12\nOrder", ["Order"])
        gone = answer["elements"][0]["ref"]
        answer = teacher.attempt("click", "Orders", snapshot="changes")
        assert (answer["url"], answer["text"], names(answer)) == (f"{url}/Orders", "Ladle\nIn stock\n7", [])
        assert teacher.call("act", action="click", ref=gone)["error"]["code"] == "stale_ref"
        assert teacher.attempt("click", "Help", snapshot="none").keys() == {"sessionId", "url"}
        assert teacher.call("act", action="wait", ms=0, snapshot="changes")["text"] == "Help page"
        whole = teacher.call("act", action="wait", ms=0)
        assert whole.keys() == {"sessionId", "url", "title", "text", "elements"} and len(whole["elements"]) == 5


@pytest.mark.parametrize("record", ["<tr><td>Item {0}<td>Code {0}", "<tr><td><p>Item {0}<p>Code {0}<p>In stock"])
def test_a_search_shows_its_hits_although_the_list_before_had_them(server, record):
    def listing(numbers):
        return f"<p>{len(numbers)} found<table>{''.join(map(record.format, numbers))}</table><p>End of {len(numbers)}"

    with pages(Home=listing(range(9)), Stock=listing([3, 4, 5])) as url, Teacher(server, f"{url}/Home") as teacher:
        text = teacher.call("act", steps=[click("Stock")])["text"]
    assert text.count("Item") == 3 and "People" not in text


def test_filling_a_field_of_a_long_page_answers_with_that_field(server, library):
    with Teacher(server, library.url + "/long", snapshot="changes") as teacher:
        first = teacher.snapshot
        assert len(json.dumps(first)) < 6000 and "more elements" in first["truncated"]
        rest = teacher.call("snapshot", textOffset=first["nextTextOffset"], snapshot="changes")
        assert rest["elements"] == [] and rest["nextTextOffset"] == len(first["text"] + rest["text"])
        assert teacher.call("snapshot")["text"].startswith(first["text"] + rest["text"])
        answer = teacher.call("act", steps=[fill("Find a book", "orchard")])
        assert answer["text"] == "" and [each["value"] for each in answer["elements"]] == ["orchard"]


def test_the_controls_of_many_rows_do_not_crowd_out_a_form(server):
    rows = "<p><input type=checkbox aria-label=Pick><button>Remove</button>" * 200
    body = f"{rows}<input aria-label=Note><input type=submit value=Send>"
    with pages(a=body) as url, Teacher(server, f"{url}/a", snapshot="changes") as teacher:
        assert names(teacher.snapshot)[-2:] == ["Note", "Send"] and len(names(teacher.snapshot)) < 50


def test_rows_that_never_fitted_are_shown_when_a_filter_leaves_them(server):
    rows = "".join(f"<p>Row {n} of the long list</p>" for n in range(600))
    body = f"<button onclick=\"[...document.querySelectorAll('div p')].slice(0, 595).map(p => p.remove())\">Last</button><div>{rows}</div>"  # noqa: E501
    with pages(a=body) as url, Teacher(server, f"{url}/a") as teacher:
        assert teacher.call("act", steps=[click("Last")])["text"].count("Row 59") == 5


def test_alerts_and_dialogs_are_told_whatever_the_snapshot(server, library):
    with Teacher(server, library.url + "/dialogs") as teacher:
        answer = teacher.call("act", steps=[click("Alert"), click("Confirm"), click("Prompt")], snapshot="none")
        assert answer["done"] == 2 and "dialog is open" in answer["error"]["message"]
        assert "Mind the step" in answer["notices"][0] and names(answer) == ["OK", "Cancel"]
        answer = teacher.call("act", steps=[click("Cancel"), click("Prompt"), fill("Who?", "Ada"), click("OK")])
        assert (answer["text"], answer["elements"]) == ("hello Ada", [])


def test_a_ref_is_not_used_in_a_tab_that_it_is_not_from(server):
    bodies = {"a": '<a href="/b" target=_blank>Open</a>', "b": "<button onclick=this.remove()>Erase</button>"}
    with pages(**bodies) as url, Teacher(server, f"{url}/a") as teacher:
        step = {"action": "click", "ref": teacher.element("Open")["ref"]}
        answer = teacher.call("act", steps=[step, step])
    assert (answer["done"], answer["error"]["code"]) == (1, "stale_ref") and names(answer)[-1] == "Erase"


def test_a_step_types_no_password(server, library):
    with Teacher(server, library.url + "/controls") as teacher:
        answer = teacher.call("act", steps=[{"action": "append", "label": "PIN", "value": "1"}])
    assert answer["error"]["code"] == "login_required" and "hunter2" not in json.dumps(answer)


@pytest.mark.parametrize(
    ("given", "said"),
    [
        ({}, "give `steps`, or one `action`"),
        ({"steps": [click("Go")], "action": "back"}, "`action` belongs inside a step"),
        ({"steps": [click("Go"), {"action": "fill", "label": "Title"}]}, "steps[1]: fill needs `value`"),
        ({"steps": [click("Go", ref="e1")]}, "not both"),
        ({"steps": [click("Go", lable="x")]}, "'lable'"),
        ({"steps": [click("Go")] * 31}, "at most 30"),
    ],
)
def test_misformed_steps_are_refused_before_any_is_done(server, given, said):
    assert said in server.tool("unbrowse.browse.act", sessionId="x", **given)["error"]["message"]
