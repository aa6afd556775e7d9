"""A write is sent once, whatever goes wrong, and its run says no more than is known."""

import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from benchmarks import faults
from capabilities.replay.write_responses import SentWrite, assess_write
from capabilities.web.messages import Response
from tests.support import desk_tasks
from tests.support.desk import open_desk
from tests.support.desk_tasks import effects, ending, now, teach
from tests.support.servers import wait_until

NOTE = {"customer": "Ada Quill", "text": "Call back"}


def reconcile(server, run, **body):
    return server.rest("POST", f"/runs/{run['runId']}/reconcile", **({"json": body} if body else {}))


@pytest.fixture
def note(trusted, desk):
    return teach(trusted, desk, desk_tasks.add_note)


@pytest.mark.parametrize("fault", ["after_reset", "after_close", "after_500", "after_307", "after_308", "after_408"])
def test_a_lost_answer_is_settled_by_reading_the_site(trusted, desk, note, fault):
    desk.fault = lambda request: fault
    run = trusted.run(note, NOTE)
    assert (run["status"], run["verified"], effects(run)) == ("succeeded", True, ["confirmed"])
    assert len(desk.received) == 1


def test_doubt_blocks_the_same_write_until_it_is_declared(trusted, desk, note):
    desk.notes.append({"id": 9, "customerId": 1, "body": "Call back"})  # an old one proves nothing
    desk.fault = lambda request: "before_reset"
    run = trusted.run(note, NOTE)
    assert ending(run) == ("outcome_unknown", "outcome_unknown") and effects(run) == ["uncertain"]
    desk.fault = lambda request: None
    again = trusted.run(note, NOTE)
    assert ending(again) == ("failed", "write_blocked") and again["result"] == {"blockedBy": run["runId"]}
    assert trusted.run(note, NOTE | {"text": "Something else"})["status"] == "succeeded"
    assert reconcile(trusted, run).json()["status"] == "outcome_unknown" and len(desk.received) == 2
    assert trusted.rest("POST", f"/runs/{run['runId']}/cancel").json()["status"] == "outcome_unknown"
    declared = trusted.tool("unbrowse_reconcile", runId=run["runId"], outcome="not_landed")
    assert ending(declared) == ("failed", "not_landed") and effects(declared) == ["rejected"]
    assert reconcile(trusted, run, outcome="landed").status_code == 409
    assert trusted.run(note, NOTE)["status"] == "succeeded"


@pytest.mark.parametrize("way", ["by itself", "a retry", "a wrong declaration"])
def test_a_write_that_lands_late_is_found(trusted, desk, note, way):
    desk.fault = lambda request: "late"
    run = trusted.run(note, NOTE)
    assert run["status"] == "outcome_unknown"
    desk.released.set()
    wait_until(lambda: desk.notes)
    if way == "a retry":
        assert "seen to land" in trusted.run(note, NOTE)["error"]["message"]
    elif way == "a wrong declaration":
        assert reconcile(trusted, run, outcome="not_landed").json()["status"] == "succeeded"
    assert wait_until(lambda: now(trusted, run)["verified"], 20) and len(desk.received) == 1


def test_a_write_that_looks_the_same_is_not_taken_for_the_lost_one(trusted, desk):
    tool = teach(trusted, desk, desk_tasks.new_ticket)
    desk.fault = lambda request: "before_reset"
    lost = trusted.run(tool, {"title": "Fan", "priority": "Low"})
    desk.fault = lambda request: None
    assert ending(trusted.run(tool, {"title": "fan ", "priority": "LOW"})) == ("failed", "write_blocked")
    assert trusted.run(tool, {"title": "Fan", "priority": "High"})["status"] == "succeeded"
    assert reconcile(trusted, lost).json()["status"] == "outcome_unknown"


@pytest.mark.parametrize(("reads_back", "fault"), [(True, "ignore"), (False, "before_500")])
def test_the_first_write_of_a_flow_does_not_vouch_for_the_last(trusted, desk, reads_back, fault):
    tool = teach(trusted, desk, desk_tasks.tagged_folder, reads_back=reads_back)
    tag = {"tag": "old"} if reads_back else {}
    assert trusted.run(tool, {"name": "Bills"} | tag)["status"] == "succeeded"
    desk.fault = lambda request: request.command == "PATCH" and fault
    assert effects(trusted.run(tool, {"name": "Tax"} | tag)) == ["dispatched", "uncertain"]


def test_an_entry_that_has_moved_off_the_page_is_not_taken_for_deleted(trusted, desk):
    tool = teach(trusted, desk, desk_tasks.delete_ticket)
    desk.page_size, desk.fault = 2, lambda request: desk.tickets.update({13: {"title": "New"}}) or "before_500"
    assert trusted.run(tool, {"ticket": "Lamp flickers"})["status"] == "outcome_unknown"
    desk.page_size, desk.fault = 60, lambda request: "after_500"
    assert trusted.run(tool, {"ticket": "Door sticks"})["status"] == "succeeded"


def test_a_session_that_ends_just_after_the_write_is_no_rejection(trusted, desk):
    desk.needs_login = True
    tool = teach(trusted, desk, desk_tasks.new_ticket)

    def lapse_once(request):
        if desk.flash:
            desk.flash = ""
            desk.sessions.clear()

    desk.read_fault = lapse_once
    assert trusted.run(tool, {"title": "Fan", "priority": "Low"})["status"] == "succeeded" and len(desk.received) == 1


def test_a_blank_form_after_a_write_is_no_rejection(trusted, desk):
    tool = teach(trusted, desk, desk_tasks.new_ticket)
    desk.fault = lambda request: "ignore"
    desk.read_fault = lambda request: desk.flash and desk.ticket_form("/tickets/new", {})
    assert trusted.run(tool, {"title": "Fan", "priority": "Low"})["status"] == "outcome_unknown"


def test_a_bare_receipt_proves_nothing_unless_the_harness_says_so(trusted, desk):
    tool = teach(trusted, desk, desk_tasks.send_message)
    run = trusted.run(tool, {"text": "Hi"})
    assert run["status"] == "outcome_unknown" and run["knownEffects"][0]["acknowledged"]
    declared = reconcile(trusted, run, outcome="landed").json()
    assert (declared["status"], declared["verified"]) == ("succeeded", False)
    harness = trusted.rest("GET", f"/learned/{tool}/harness.yaml").text
    for wanted, result in (("true", {"queued": True}), ("false", None)):
        check = f"{{from: messages, json: $.queued, equals: {wanted}, receipt: true}}"
        trusted.rest("POST", "/learned", content=f"{harness}outcome: [{check}]")
        assert trusted.run(tool, {"text": "Hi"})["result"] == result


def test_a_link_that_writes_is_not_followed_back_to_itself(trusted, desk):
    desk.read_fault = lambda request: (302, "", {"location": "/remove/?id=7"})
    tool = trusted.add(f"{desk.url}/remove?id=7", operation={"effect": "write"}, outcome=[])
    assert trusted.run(tool)["status"] == "outcome_unknown" and len(desk.reads) == 1


def test_a_write_that_never_left_is_tried_again(trusted):
    with open_desk() as desk:
        tool = teach(trusted, desk, desk_tasks.add_customer)
    refused = trusted.run(tool, {"name": "Di Fox"})
    assert ending(refused) == ("failed", "site_unreachable") and effects(refused) == ["unstarted"]
    intents = {
        event["payload"]["intentId"] for event in refused["events"] if event["type"] == "OperationIntentRecorded"
    }
    assert len(intents) == 3
    with open_desk(int(desk.url.rpartition(":")[2]), desk):
        assert trusted.run(tool, {"name": "Di Fox"})["status"] == "succeeded" and len(desk.received) == 1


def test_a_refusal_by_status_is_definite(trusted, desk, note):
    for _ in range(2):
        run = trusted.run(note, NOTE | {"text": " "})
        assert ending(run) == ("failed", "rejected") and "body: may not be blank" in run["error"]["message"]


FORM = "<form method=post><input name=title></form>"


@pytest.mark.parametrize(
    ("content", "kind"),
    [
        ({"errors": [{"message": "Name is taken"}], "data": None}, "complaint"),
        ({"errors": [{"message": "Oops", "extensions": {"code": "INTERNAL_SERVER_ERROR"}}], "data": None}, "unclear"),
        ({"errors": [{"message": "No avatar"}], "data": {"add": {"id": 1}}}, "accepted"),
        ({"data": {"add": {"userErrors": [{"message": "Too long"}]}}}, "complaint"),
        ({"data": {"add": {"userErrors": []}}, "error": None}, "accepted"),
        ({"success": False, "message": "Internal memo exists"}, "complaint"),
        (f"<p class=invalid-feedback>Required. Please try again.</p>{FORM}", "complaint"),
        (f"<p class=error>The database timed out.</p>{FORM}", "unclear"),
        (
            f"<p role=alert>Saved.</p><p class=error>Always here</p><button class=danger>Delete</button>{FORM}",
            "accepted",
        ),
        ("<h1>Tickets</h1><p class=alert-danger>It cannot be deleted.</p>", "complaint"),
        ("<h1>Tickets</h1><b class=text-danger>Overdue</b>", "unclear"),
    ],
)
def test_what_a_200_says_of_a_write(content, kind):
    def response(body):
        is_page = isinstance(body, str)
        headers = (("content-type", "text/html" if is_page else "application/json"),)
        return Response("https://desk.test/", 200, headers, (body if is_page else json.dumps(body)).encode())

    attempt = SentWrite({"title"}, ["Internal memo"], [response(f"<p class=error>Always here</p>{FORM}")], True)
    assert assess_write(response(content), response(content), attempt).kind == kind


def test_a_site_that_cannot_be_read_is_not_written_to(trusted, desk, note):
    desk.read_fault = lambda request: request.route == "/api/notes" and (500, {"error": "Down."})
    assert ending(trusted.run(note, NOTE)) == ("failed", "site_error") and desk.received == []


def test_one_idempotency_key_is_one_write(trusted, desk, note):
    with ThreadPoolExecutor(8) as pool:
        runs = list(pool.map(lambda _: trusted.run(note, NOTE, idempotencyKey="once"), range(8)))
    assert {(run["runId"], run["status"]) for run in runs} == {(runs[0]["runId"], "succeeded")}
    other = trusted.rest(
        "POST", "/runs", json={"capability": note, "input": NOTE | {"text": "x"}, "idempotencyKey": "once"}
    )
    assert other.status_code == 409 and len(desk.received) == 1


def test_runs_of_the_same_write_take_turns(trusted, desk, note):
    desk.fault = lambda request: "before_hold"
    first, second = (trusted.run(note, NOTE, deadlineMs=500) for _ in range(2))
    assert wait_until(lambda: desk.received) and len(desk.received) == 1
    assert reconcile(trusted, first, outcome="not_landed").json()["error"]["code"] == "still_working"
    desk.released.set()
    assert wait_until(lambda: now(trusted, second)["verified"]) and now(trusted, first)["verified"]


def test_cancelling_stops_the_next_write_and_gives_the_receipt(trusted, desk):
    tool = teach(trusted, desk, desk_tasks.new_folder)
    desk.fault = lambda request: "after_hold"
    run = trusted.run(tool, {"name": "Tax", "label": "red"}, deadlineMs=0)
    wait_until(lambda: desk.received)
    receipt = trusted.rest("POST", f"/runs/{run['runId']}/cancel").json()
    assert (receipt["status"], effects(receipt)) == ("working", ["dispatched", "unstarted"])
    desk.released.set()
    assert wait_until(lambda: now(trusted, run)["status"] == "cancelled") and len(desk.received) == 1


def test_a_runs_limits_hold_for_writes(trusted, desk, note):
    assert ending(trusted.run(note, NOTE, budget={"maxOperations": 2})) == ("failed", "budget_exceeded")
    assert ending(trusted.run(note, NOTE, allowedDestinations=["shop.test"])) == ("failed", "destination_refused")
    assert desk.received == []
    desk.fault = lambda request: "before_hold"
    late = trusted.run(note, NOTE, timeoutMs=1500)
    assert late["status"] == "outcome_unknown" and "timeoutMs" in late["error"]["message"]


def test_a_read_is_tried_again_after_the_pause_that_the_site_asks_for(server, desk):
    tool, answers = server.add(f"{desk.url}/tickets"), [None, (503, "Busy"), (429, "Slow down", {"retry-after": "1"})]
    desk.read_fault = lambda request: answers.pop()
    run = server.run(tool)
    assert run["status"] == "succeeded" and run["cost"]["calls"] == 3 and "in 1.0 s" in run["routingExplanation"][0]
    desk.read_fault = lambda request: (429, "Slow down", {"retry-after": "3600"})
    assert ending(run := server.run(tool)) == ("failed", "site_busy") and run["cost"]["calls"] == 1


def test_kills_during_writes_lose_nothing_and_repeat_nothing(tmp_path):
    counts = faults.measure(tmp_path, kills=3, seed=1)
    assert {name: counts[name] for name in faults.MUST_BE_ZERO} == dict.fromkeys(faults.MUST_BE_ZERO, 0)
    assert counts["writes caught out"] and counts["ended succeeded"]
