"""A job's life: its stream, its provider's faults, its budget, and stops of the server."""

import itertools
import json
import re

import pytest

from tests.support import desk_tasks
from tests.support.cluster import nodes
from tests.support.jobs import follow, record_of, resume, server_events, start, work
from tests.support.models import KEY, Refusal, Reply, act, call
from tests.support.servers import command, free_port, unbrowse, wait_until

each_wire = pytest.mark.parametrize(
    "wire", [{"provider": name, "model": "m"} for name in ("openai", "anthropic")], ids=["openai", "anthropic"]
)


def test_a_stream_is_replayed_whole_or_from_an_id_and_only_in_its_workspace(agent, model):
    model.script(Reply("Let me look.", call("unbrowse.discover", query="ponds").calls), "Nothing\nat all.")
    job = work(agent, "  Say what you know  ", project_root="/ignored")
    assert re.fullmatch("[0-9a-f]{32}", job.id) and job.steps == [("discover", True)]
    assert "".join(each["content"] for each in job.of("chunk")) == "Let me look.Nothing\nat all."
    assert job.ending == {"type": "complete", "content": "Nothing\nat all."} and "word alone" in job.told
    replayed = list(server_events(agent, "GET", f"/stream/{job.id}"))
    assert [json.loads(each.data) for each in replayed] == job.events
    assert len(list(server_events(agent, "GET", f"/stream/{job.id}", {"Last-Event-ID": replayed[-3].id}))) == 2
    assert agent.http("GET", f"/stream/{job.id}", {"Last-Event-ID": replayed[-1].id}).status_code == 204

    record, later = record_of(agent, job.id), work(agent, "Again")
    assert (record["task"], record["provider"], record["tokens"]) == ("Say what you know", "openai", 20)
    assert record["started_at"] <= record["finished_at"] and record["summary"] == "Nothing\nat all."
    assert agent.http("POST", f"/jobs/{job.id}/cancel").json() == record
    assert (
        agent.http("GET", "/jobs").json()
        == agent.http("GET", "/sessions.json").json()
        == [record_of(agent, later.id), record]
    )
    stranger = agent.in_new_workspace()
    for path in (
        "GET /jobs/{}",
        "GET /stream/{}",
        "GET /view/{}",
        "GET /share/{}",
        "POST /jobs/{}/cancel",
        "POST /jobs/{}/resume",
        "GET /acp/v1/tasks/acp-{}",
    ):
        assert stranger.http(*path.format(job.id).split()).status_code == 404
    assert stranger.http("GET", "/jobs").json() == []


@each_wire
def test_passing_faults_are_retried_and_others_fail_the_job_until_it_is_resumed(agent, model, wire):
    faults = [
        Refusal(429, {"retry-after": "0.3"}),
        Refusal(529),
        Reply("Ha", ending="broken"),
        Reply("Ha", ending="error"),
    ]
    model.script(*faults, "Hello.")
    job = work(agent, "Greet me", **wire)
    assert [(each["attempt"], each["max_attempts"]) for each in job.of("retry")] == [(n, 5) for n in range(1, 5)]
    assert job.of("retry")[0]["backoff_ms"] == 300 and job.ending == {"type": "complete", "content": "Hello."}

    for refusal, requests in ((Refusal(500), 5), (Refusal(401), 1), (Refusal(429, {"retry-after": "3600"}), 1)):
        model.script(refusal)
        job = work(agent, "Greet me", **wire)
        assert (job.ending["type"], len(model.seen), record_of(agent, job.id)["status"]) == (
            "error",
            requests,
            "failed",
        )
        assert f"Refused {refusal.status}" in job.ending["content"] and KEY not in str(job.events)
    model.script("Hello at last.")
    assert resume(agent, job.id).ending["type"] == "complete" and model.seen[0].wire == wire["provider"]


@each_wire
@pytest.mark.parametrize(
    ("script", "steps", "cause"),
    [
        ([call("unbrowse_discover", query="same")], 6, "repeated itself"),
        ([call("unbrowse_discover", query=query) for query in "ab" * 9], 7, "repeated itself"),
        ([Reply(calls=[("shell", json.dumps({"n": n})) for n in range(12)])], 8, "failed in a row"),
        ([Reply("Half a sen", call("give_up", reason="").calls, "cut")], 0, "cut the model's reply"),
        ([call("unbrowse_run", capability="no.such.tool"), "Done!"], 1, "Not all of the task"),
        ([call("plan", steps=["Count the ducks"]), "Done!"], 1, "Count the ducks"),
        ([""], 0, "no answer"),
    ],
)
def test_a_model_that_circles_fails_or_only_claims_is_partial(agent, model, wire, script, steps, cause):
    model.script(*script)
    job = work(agent, "See to the pond", **wire)
    assert (job.ending["type"], len(job.steps)) == ("partial", steps) and cause in job.ending["content"]
    assert job.ending["remaining_plan"] == record_of(agent, job.id)["remaining_plan"] != []
    model.script(call("give_up", reason="Still no."))
    assert resume(agent, job.id).ending["content"].startswith("Still no.")


def test_arguments_that_are_no_json_are_an_answer_to_the_model(agent, model):
    model.script(Reply(calls=[("unbrowse_discover", '{"query": "pond')]), call("give_up", reason="Sorry."))
    assert work(agent, "Look").steps[0] == ("discover", False)
    assert "not a JSON object" in model.seen[1].results[0]["error"]["message"]


def test_half_a_character_from_the_model_breaks_nothing(agent, model):
    model.script("Odd \ud83d\0 text")
    assert work(agent, "Speak").ending == {"type": "complete", "content": "Odd \ufffd\0 text"}


def test_the_budget_is_extended_only_for_progress(agent, model, desk):
    desk.read_fault = lambda request: (200, f"<p>Page {request.query['n']}</p>")
    tool = agent.add(desk.url, slots={"n": {}}, operation={"query": {"n": {"slot": "n"}}})
    numbers = itertools.count()

    def many(name, arguments):
        return lambda seen: Reply(calls=[(name, json.dumps(arguments(next(numbers)))) for _ in range(30)])

    model.script(many("unbrowse_run", lambda n: {"capability": tool, "input": {"n": n}}))
    job = work(agent, "Read every page", max_step_extensions=1)
    assert (len(job.steps), job.ending["type"]) == (75, "partial") and "allows no more" in job.ending["content"]
    model.script(many("plan", lambda n: {"steps": [f"Think about {n}"]}))
    job = work(agent, "Read every page")
    assert (len(job.steps), job.ending["type"]) == (50, "partial") and "nothing new" in job.ending["content"]


def test_a_cancel_ends_the_stream_and_jobs_past_the_limit_wait(agent, model):
    model.script(Reply("Hm", ending="held"))
    ids = [start(agent, f"Wait {n}") for n in range(5)]
    wait_until(lambda: len(model.seen) == 4)
    assert sorted(record_of(agent, each)["status"] for each in ids) == ["queued", *["running"] * 4]
    events = server_events(agent, "GET", f"/stream/{ids[0]}")
    assert json.loads(next(events).data) == {"type": "chunk", "content": "Hm"}
    assert agent.http("POST", f"/jobs/{ids[0]}/cancel").json()["status"] == "cancelled"
    assert [json.loads(each.data)["type"] for each in events] == ["error"]
    assert agent.http("GET", f"/stream/{ids[0]}").status_code == 404
    wait_until(lambda: len(model.seen) == 5)
    model.released.set()
    assert [follow(agent, each).ending["type"] for each in ids[1:]] == ["complete"] * 4
    assert record_of(agent, ids[0])["status"] == "cancelled"


def test_a_cancel_says_what_was_out(agent, model, desk):
    tool, desk.fault = desk_tasks.teach(agent, desk, desk_tasks.send_message), lambda request: "after_hold"
    model.script(call("unbrowse_run", capability=tool, input={"text": "Hi"}))
    job_id = start(agent, "Send hi", approval="auto-edit")
    wait_until(lambda: desk.received)
    assert f"not undone: Run {tool}" in agent.cli("jobs", "cancel", job_id).stdout


def test_the_commands_follow_a_job_and_exit_by_its_status(agent, model):
    model.script(call("give_up", reason="Too foggy."), "Clear now.")
    first = agent.cli("agent", "Look", "outside")
    job_id = re.search(r"jobs resume (\w+)", first.stderr)[1]
    assert (first.returncode, first.stdout) == (3, "") and "1. Give up" in first.stderr and "Too foggy." in first.stderr
    again = agent.cli("jobs", "resume", job_id, "Try", "again")
    assert (again.returncode, again.stdout) == (0, "Clear now.\n") and "adds: Try again" in model.seen[-1].said[-1]
    assert re.search(rf"{job_id} .* complete +Look outside", agent.cli("jobs", "list").stdout)
    assert "No job has the id none" in agent.cli("jobs", "follow", "none").stderr


def test_a_revoked_key_stops_its_job(agent, model, desk):
    tool, doomed = desk_tasks.teach(agent, desk, desk_tasks.send_message), agent.with_policy("allow")
    model.script(Reply(calls=call("unbrowse_run", capability=tool, input={"text": "Hi"}).calls, ending="held"))
    job_id = start(doomed, "Send hi", approval="full-auto")
    wait_until(lambda: model.seen)
    assert agent.operator.rest("DELETE", f"/operator/keys/{doomed.key_id}").status_code < 300
    model.released.set()
    assert "revoked" in follow(agent, job_id).ending["content"] and desk.received == []


def three_jobs_in_mid_air(server, model, desk):
    """One waits for its model, one for its tool's write, and one for a write from its browser."""
    tool = desk_tasks.teach(server, desk, desk_tasks.add_note)
    scripts = {
        "Greet": [Reply("Hello.", ending="held")],
        "Note": [call("unbrowse_run", capability=tool, input={"customer": "Bo Marsh", "text": "Kept"}), "Noted."],
        "Add": [
            call("unbrowse_browse_open", url=f"{desk.url}/tickets/new"),
            act("fill", "Title", value="Once"),
            act("click", "Save"),
        ],
    }

    def reply(seen):
        script = scripts[seen.said[0].split()[0]]
        step = script[min(len(seen.results), len(script) - 1)]
        return step(seen) if callable(step) else step

    model.script(reply)
    desk.fault = lambda request: "after_hold"
    ids = [start(server, f"{verb} it", approval="full-auto") for verb in scripts]
    wait_until(lambda: desk.notes and "Once" in desk.titles())
    return ids


def assert_they_went_on(server, desk, ids):
    greeting, note, ticket = (follow(server, each) for each in ids)
    assert greeting.ending == {"type": "complete", "content": "Hello."} and "interrupted" in greeting.told
    assert (note.steps, note.ending["type"]) == ([("run", True)], "complete"), note.events
    assert ticket.ending["type"] == "partial" and "unconfirmed" in ticket.ending["content"]
    assert sorted(route for _, route, _ in desk.received) == ["/api/notes", "/tickets/new"]


def test_jobs_outlive_kill_9_and_repeat_no_write(home, model, desk):
    with unbrowse(home, **model.settings("anthropic")) as server:
        ids = three_jobs_in_mid_air(server, model, desk)
        server.process.kill()
    model.released.set()
    with unbrowse(home, **model.settings("anthropic")) as server:
        assert_they_went_on(server, desk, ids)


def test_a_job_from_a_backup_does_not_go_on(home, model, tmp_path):
    model.script(Reply("Hm", ending="held"))
    with unbrowse(home, **model.settings()) as server:
        job_id = start(server, "Wait")
        wait_until(lambda: model.seen)
        assert command(home, "backup", tmp_path / "then.zip").returncode == 0
    assert command(home, "restore", tmp_path / "then.zip").returncode == 0
    with unbrowse(home, **model.settings()) as server:
        record = record_of(server, job_id)
    assert (record["status"], len(model.seen)) == ("cancelled", 1) and "backup" in record["summary"]


def test_another_node_streams_a_job_and_takes_it_over(tmp_path, postgres, model, desk):
    database, settings = postgres.new_database(), {"node_timeout_seconds": 3, **model.settings()}
    with nodes(tmp_path, database, [free_port()], **settings) as (first,):
        ids = three_jobs_in_mid_air(first, model, desk)
        (other := tmp_path / "other").mkdir()
        with nodes(other, database, [free_port()], **settings) as (second,):
            assert json.loads(next(server_events(second, "GET", f"/stream/{ids[0]}")).data)["type"] == "chunk"
            first.process.kill()
            model.released.set()
            assert_they_went_on(second, desk, ids)
