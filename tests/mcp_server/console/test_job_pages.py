"""A job's page, in Chromium."""

import threading

import pytest
from patchright.sync_api import expect

from tests.mcp_server.console.browsing import MARKUP, check_accessibility, press, shows
from tests.support import desk_tasks
from tests.support.jobs import record_of, resume, run, start, work
from tests.support.models import call
from tests.support.servers import wait_until

STOP = call("give_up", reason="It needs approval.")


@pytest.fixture
def server(agent):
    return agent


def test_the_page_keeps_up_with_a_job_without_being_loaded_again(owner, agent, model, desk):
    tool, page_is_open = desk_tasks.teach(agent, desk, desk_tasks.new_ticket), threading.Event()
    desk.fault = lambda request: "before_hold"
    model.script(
        lambda seen: page_is_open.wait(30) and call("unbrowse_discover", query="tickets"),
        run(tool, title=MARKUP, priority="Low"),
        "Filed.",
    )
    job_id = start(agent, "File a ticket", approval="auto-edit")
    wait_until(lambda: record_of(agent, job_id)["status"] == "running")
    owner.goto(f"{agent.console}/jobs/{job_id}")
    shows(owner, "It waits for the model.")
    page_is_open.set()
    for text in ("1. Look for a tool: tickets", "1 step ·", 'Now: new_ticket (title: "<img'):
        shows(owner, text)
    desk.released.set()
    expect(owner.locator("h1")).to_contain_text("complete")
    expect(owner.locator(".timeline")).to_contain_text('2. new_ticket (title: "<img')


def test_only_the_ticked_write_goes_and_not_from_an_older_page(owner, agent, model, desk):
    tool = desk_tasks.teach(agent, desk, desk_tasks.new_ticket)
    tap, fan, unseen = (run(tool, title=title, priority="Low") for title in ("Tap", MARKUP, "Unseen"))
    model.script(tap, fan, STOP)
    job = work(agent, "File the tickets")
    check_accessibility(owner, f"{agent.console}/jobs/{job.id}")
    shows(owner, "Run “new_ticket” with")
    model.script(STOP)
    resume(agent, job.id)
    owner.get_by_label("Send write 1").check()
    press(owner, "Send only these, and go on")
    shows(owner, "has changed since the page was drawn")
    press(owner, "Send only these, and go on")
    shows(owner, "Tick each write")
    model.script(unseen, fan, tap, call("give_up", reason="One is filed."))
    owner.get_by_label("Send write 1").check()
    press(owner, "Send only these, and go on")
    shows(owner, "One is filed.")
    assert [data["title"] for *_, data in desk.received] == ["Tap"]
    assert record_of(agent, job.id)["approval"] == "suggest"
