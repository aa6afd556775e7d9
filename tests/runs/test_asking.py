"""Runs that ask for what they lack: over REST, in a client's own interface, and on the command line."""

import json
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import httpx2
import pytest
from mcp_types import ElicitResult

from tests.mcp_server.tools.test_mcp import ERAS, connected
from tests.support import desk_tasks
from tests.support.desk_tasks import answer, asked, ending, now, respond, teach
from tests.support.servers import HTTP, unbrowse, wait_until


@pytest.fixture
def note(server, desk):
    return teach(server, desk, desk_tasks.add_note)


def names(run):
    return [each["affectedAction"] for each in asked(run)]


def test_inputs_a_choice_and_approval_are_asked_for_in_turn(server, desk, note):
    run = server.run(note)
    assert names(run) == ["customer", "text"]
    assert respond(server, run, answers={"customer": "Sam Lee", "text": ["no"]}).status_code == 422
    run = answer(server, run, customer="Sam Lee")
    assert names(run) == ["text"]
    run = answer(server, run, text="Call back")
    (choice,) = asked(run)
    assert [option["value"] for option in choice["options"]] == ["3", "4", "5"] and "Hull" in choice["options"][1][
        "label"
    ]
    assert respond(server, run, answers={choice["affectedAction"]: "1"}).status_code == 422
    run = answer(server, run, **{choice["affectedAction"]: 4})
    assert answer(server, run, approval=True)["result"]["record"]["customerId"] == 4


def test_a_changed_answer_invalidates_what_rested_on_it(server, desk, note):
    run = answer(server, server.run(note), customer="Sam Lee", text="Call back")
    run = answer(server, run, customer_id="4")
    assert respond(server, run, answers={"customer": "Bo Marsh", "approval": True}).status_code == 422
    run = answer(server, run, text="Write instead")
    assert asked(run)[0]["writes"][0]["body"] == {"customerId": 4, "body": "Write instead"}
    first = run["requirements"][0]
    run = respond(server, run, responses=[{"requirementId": first["id"], "action": "clear"}]).json()
    assert names(run) == ["customer"] and asked(run)[0]["revision"] > first["revision"]
    assert [e["payload"]["binding"] for e in run["events"] if e["type"] == "BindingInvalidated"] == ["customer_id"]
    assert asked(answer(server, run, customer="Bo Marsh"))[0]["writes"][0]["body"]["customerId"] == 2


def test_a_chosen_entry_that_has_gone_is_not_replaced(trusted, desk, note):
    run = trusted.run(note, {"customer": "Sam Lee", "text": "Call back"})
    del desk.customers[3:]
    assert [option["value"] for option in asked(answer(trusted, run, customer_id="4"))[0]["options"]] == ["3"]
    assert desk.received == []


def test_a_stale_answer_changes_nothing_and_two_at_once_have_one_winner(server, desk, note):
    run = server.run(note)
    first = {"requirementId": asked(run)[1]["id"], "expectedRevision": 1}
    for stale in (
        {"expectedStateRevision": 1, "answers": {"text": "x"}},
        {"responses": [first | {"expectedRevision": 2}]},
    ):
        assert respond(server, run, **stale).json()["error"]["code"] == "stale_revision" and now(server, run) == run
    with ThreadPoolExecutor(6) as pool:
        codes = pool.map(
            lambda n: respond(server, run, responses=[first | {"value": f"Call {n}"}]),
            range(6),
        )
        assert sorted(each.status_code for each in codes) == [200, *[409] * 5]
        answer(server, run, customer="Ada Quill")
        codes = pool.map(lambda _: respond(server, run, answers={"approval": True}), range(6))
        assert sorted(each.status_code for each in codes) == [200, *[409] * 5] and len(desk.received) == 1


def test_events_stream_with_keep_alives_and_go_on_from_the_last_one_seen(server, note):
    run = server.run(note, {"customer": "Ada Quill", "text": "Call back"})
    url, seen = f"{server.url}/api/v1/runs/{run['runId']}/events", []
    headers = {"authorization": f"Bearer {server.key}", "accept": "text/event-stream"}
    with HTTP.stream("GET", url, headers=headers | {"last-event-id": run["events"][1]["eventId"]}) as stream:
        for line in stream.iter_lines():
            if line.startswith(":"):
                respond(server, run, answers={"approval": True})
            seen += [json.loads(line[5:])] if line.startswith("data:") else []
    assert seen == now(server, run)["events"][2:] and seen[-1]["payload"] == {"status": "succeeded"}
    codes = [
        HTTP.get(url, headers=headers | {"last-event-id": last}).status_code for last in (seen[-1]["eventId"], "x")
    ]
    assert codes == [204, 422]


@pytest.mark.anyio
@pytest.mark.parametrize("era", ERAS)
@pytest.mark.parametrize("way", ["/mcp", "stdio"])
async def test_a_client_that_can_ask_its_user_is_asked(server, desk, note, way, era):
    questions, replies = [], []

    async def user(context, question):
        questions.append(question)
        if question.mode == "url":
            typed = {"username": "ada", "password": desk_tasks.PASSWORD}
            async with httpx2.AsyncClient(trust_env=False) as browser:
                assert (await browser.post(question.url, data=typed)).status_code == 200
        action, content = replies.pop(0)
        return ElicitResult(action=action, content=content)

    async def call(*answers, **arguments):
        replies[:] = answers
        return (await client.call_tool("unbrowse_run", {"capability": note, **arguments})).structured_content

    whole = {"customer": "Ada Quill", "text": "Call back"}
    async with connected(server, way, ERAS[era], elicitation_callback=user) as client:
        done = await call(
            ("accept", {"customer": "Sam Lee"}), ("accept", {"customer_id": "5"}), ("accept", {}), input={"text": "Hi"}
        )
        assert done["status"] == "succeeded" and "Ely" in json.dumps(questions[1].requested_schema)
        assert 'body: "Hi"' in questions[2].message
        assert (await call(("decline", None), input=whole))["status"] == "cancelled"
        assert (await call(("accept", {"approval": False}), input=whole))["status"] == "cancelled"
        assert (await call(("cancel", None), input=whole))["status"] == "input_required"
        assert (await call(input=whole, interactionMode="unattended"))["status"] == "input_required"
        assert len(desk.received) == 1 and len(server.rest("GET", "/runs").json()["runs"]) == 5

        desk.needs_login = True
        note = teach(server, desk, desk_tasks.add_note)
        server.rest("POST", "/logins/remove", json={"origin": desk.url})
        assert (await call(("accept", None), ("accept", {}), input=whole))["status"] == "succeeded"
        assert [question.mode for question in questions[-2:]] == ["url", "form"]


@pytest.mark.anyio
@pytest.mark.parametrize("era", ERAS)
async def test_any_other_client_gets_the_waiting_run(server, note, era):
    async with connected(server, "/mcp", ERAS[era]) as client:
        result = await client.call_tool("unbrowse_run", {"capability": note})
    assert result.structured_content["status"] == "input_required" and not result.is_error


def test_the_commands_exit_by_status(server, desk, note):
    waiting = server.cli("run", note, "customer=Ada Quill")
    run_id = waiting.stderr.split()[0]
    assert waiting.returncode == 3 and f"unbrowse resume {run_id} text=VALUE" in waiting.stderr
    desk.fault = lambda request: "before_reset"
    assert server.cli("resume", run_id, "text=Call back", "--yes").returncode == 4
    assert run_id in server.cli("runs", "--status", "outcome_unknown").stdout
    assert server.cli("reconcile", run_id, "--not-landed").returncode == 1
    desk.fault = lambda request: None
    done = server.cli("run", note, "customer=Ada Quill", "text=Call back", "--yes")
    assert done.returncode == 0 and json.loads(done.stdout)["record"]["body"] == "Call back"
    other = server.run(note)["runId"]
    assert [server.cli(command, other).returncode for command in ("inspect", "cancel")] == [3, 5]


def test_a_wait_outlasts_a_kill_and_old_runs_go_unless_unsettled(home, desk):
    with unbrowse(home) as server:
        message = teach(server, desk, desk_tasks.send_message)
        doubted = answer(server, server.run(message, {"text": "Hello"}), approval=True)
        declined = answer(server, server.run(message, {"text": "No"}), approval=False)
        waiting = server.run(message, idempotencyKey="kept")
        server.process.kill()
    with closing(sqlite3.connect(home / "unbrowse.db")) as database, database:
        database.execute("UPDATE runs SET updated_at = updated_at - 2 * 86400000")
    with unbrowse(home, keep_runs_days=1, input_wait_seconds=0.5) as server:
        wait_until(lambda: server.rest("GET", f"/runs/{declined['runId']}").status_code == 404)
        assert now(server, doubted) == doubted and server.run(message, idempotencyKey="kept") == waiting
        assert ending(server.run(message, {"text": "Hello"})) == ("failed", "write_blocked")
        assert names(answer(server, waiting, text="Later")) == ["approval"]
        wait_until(lambda: now(server, waiting)["status"] == "expired")
        assert respond(server, waiting, answers={"approval": True}).status_code == 409 and len(desk.received) == 1
