"""Writes through a record's own form, shown by hand in fields that have no labels."""

import json

import pytest

from tests.support.by_hand import at_the_window
from tests.support.tracker import open_tracker

NEW = {"title": "Scanner overheats", "status": "chatting", "note": "It smells of smoke"}
OTHER = {"title": "Lift is stuck", "status": "resolved", "note": "Between two floors"}


@pytest.fixture
def tracker():
    with open_tracker() as tracker:
        yield tracker


def shown_by_hand(server, home, url, inputs, last_page=None):
    named = [each for name, value in inputs.items() for each in ("--input", f"{name}={value}")]
    arguments = ("record", url, "--json", "--effect", "write", *named)
    with at_the_window(home, *arguments, base_url=server.url, api_key=server.key) as (tab, finish):
        for name in (each for each in ("title", "note") if each in inputs):
            tab.locator(f"[name={name}]").fill(inputs[name])
        if "status" in inputs:
            tab.locator("[name=status]").press_sequentially(inputs["status"][0])
        with tab.expect_navigation():
            tab.locator("[type=submit]").click()
        if last_page:
            tab.goto(last_page)
        return finish()


def taught(*arguments):
    ended = shown_by_hand(*arguments)
    assert ended.returncode == 0, ended.stderr
    return json.loads(ended.stdout)["id"]


def stored(issue):
    return {"title": issue["title"], "status": issue["status"], "note": "".join(issue["notes"])}


def rehearsals(server, tool):
    experiments = server.tool("unbrowse.manage", capability=tool, action="explain")["experiments"]
    return [each for each in experiments if "what the page sends" in each["question"]]


def test_a_browser_finds_each_field_again_among_those_of_other_tags(trusted, home, tracker):
    tracker.is_signed = True
    run = trusted.run(taught(trusted, home, f"{tracker.url}/new", NEW), OTHER)
    assert (run["via"], stored(tracker.issues[-1]), tracker.writes) == ("rendered", OTHER, 2)


def test_a_rehearsal_that_misses_a_field_teaches_nothing(trusted, home, tracker):
    tracker.gains_a_field = True
    tool = taught(trusted, home, f"{tracker.url}/new", NEW)
    (rehearsal,) = rehearsals(trusted, tool)
    assert rehearsal["outcome"] == "untested" and "lacked 'note'" in rehearsal["detail"]
    run = trusted.run(tool, OTHER)
    assert (run["status"], run["via"], stored(tracker.issues[-1])) == ("succeeded", "http", OTHER)


def test_no_tool_is_kept_whose_browser_misses_a_field(trusted, home, tracker):
    tracker.gains_a_field = tracker.is_signed = True
    ended = shown_by_hand(trusted, home, f"{tracker.url}/new", NEW)
    assert ended.returncode == 1 and "lacked 'note'" in ended.stderr and tracker.writes == 1


def test_a_choice_that_the_site_overrules_is_no_success(trusted, home, tracker):
    closing = {"issue": "1", "status": "resolved", "note": "Swapped the roller"}
    tool = taught(trusted, home, f"{tracker.url}/issue/1", closing)
    assert trusted.run(tool, closing | {"issue": "2"})["status"] == "succeeded"
    run = trusted.run(tool, closing | {"note": "Closing for good"})
    assert (run["status"], tracker.issues[0]["status"]) == ("outcome_unknown", "chatting")
    assert "only in part. The site has another value for 'status'." in run["error"]["message"]


def test_an_edit_is_confirmed_by_its_field_and_not_by_the_history(trusted, home, tracker):
    tool = taught(trusted, home, f"{tracker.url}/issue/1", {"issue": "1", "title": "Toner leaves grey stripes"})
    assert trusted.run(tool, {"issue": "2", "title": "Router drops packets"})["error"]["code"] == "already_done"
    assert trusted.run(tool, {"issue": "2", "title": "Router"})["status"] == "succeeded"
    assert (tracker.issues[1]["title"], tracker.writes) == ("Router", 2)


def test_a_new_records_own_form_is_asked_for_what_the_list_does_not_show(trusted, home, tracker):
    tool = taught(trusted, home, f"{tracker.url}/new", NEW, tracker.url)
    assert trusted.run(tool, OTHER)["status"] == "succeeded"
    run = trusted.run(tool, OTHER | {"title": "Re: lift"})
    assert (run["status"], tracker.issues[-1]["status"]) == ("outcome_unknown", "unread")
    assert "another value for 'status'" in run["error"]["message"]
