"""The data that each release left behind is opened by today's server, and used. `make.py` says what is in it."""

from dataclasses import dataclass, replace

import pytest

from tests.releases import folders
from tests.releases.make import NOTE
from tests.support import jobs
from tests.support.club_tasks import titles
from tests.support.desk_tasks import answer, asked, effects, ending
from tests.support.models import call
from tests.support.servers import Server, wait_until
from tests.support.visitors import Application

FOLDERS = sorted(facts.parent for facts in folders.RELEASES.glob("*/*/facts.json"))
LISTING = {"jsonrpc": "2.0", "id": 1, "method": "tools/list"}


@dataclass(frozen=True)
class Opened:
    server: Server
    sites: folders.Sites
    facts: dict
    first_answers: dict
    """Taken before any test has changed something."""

    def with_key(self, name):
        return replace(self.server, key=self.facts["keys"][name])

    def stored_run(self, name):
        return self.server.rest("GET", f"/runs/{self.facts['runs'][name]}").json()

    def times_sent(self, text):
        return sum(text in data.values() for _, _, data in self.sites.desk.received)


@pytest.fixture(scope="module", params=FOLDERS, ids=lambda folder: f"{folder.parent.name}-{folder.name}")
def old(request, tmp_path_factory):
    postgres = request.getfixturevalue("postgres") if request.param.name == "postgres" else None
    home = tmp_path_factory.mktemp("release") / "home"
    facts, database_url = folders.restore(request.param, home, postgres)
    with folders.open_sites() as sites:
        sites.club.sessions.update(facts["sites"]["sessions"])
        sites.desk.notes += facts["sites"]["notes"]
        sites.model.script("Hello.")
        with folders.serve(home, sites, database_url, key=None) as started:
            server = replace(started, key=facts["keys"]["ask"])
            answers = {path: folders.answer_to(server, path) for path in facts["answers"]}
            # The model's script must stay as it is until this job has ended.
            jobs.follow(replace(server, key=facts["interrupted"]["key"]), facts["interrupted"]["job"])
            yield Opened(server, sites, facts, answers)


def without_additions(now, then):
    """An answer, less the fields that it has gained since the release."""
    if isinstance(now, dict) and isinstance(then, dict):
        return {name: without_additions(now[name], then[name]) for name in then if name in now}
    if isinstance(now, list) and isinstance(then, list) and len(now) == len(then):
        return list(map(without_additions, now, then))
    return now


def test_every_answer_is_the_one_that_the_release_gave(old):
    for path, then in old.facts["answers"].items():
        assert without_additions(old.first_answers[path], then) == then, path


def test_keys_keep_their_rights(old):
    note, tickets, denied = old.facts["tools"]["note"], old.facts["tools"]["tickets"], old.with_key("deny")
    assert old.with_key("revoked").rest("GET", "/me").status_code == 401
    assert old.with_key("site").run(tickets)["status"] == "succeeded"
    assert old.with_key("site").run(note, NOTE)["error"]["code"] == "forbidden"
    granted = NOTE | {"text": "Granted"}
    assert ending(denied.run(note, granted)) == ("failed", "forbidden")
    assert denied.run(note, granted, authorizationRef=old.facts["grant"])["status"] == "succeeded"


def test_an_oauth_client_stays_connected_and_registered(old):
    tokens = old.facts["oauth"]["tokens"]
    application = Application(old.server, client_id=old.facts["oauth"]["client_id"])

    def is_accepted(tokens):
        return replace(old.server, key=tokens["access_token"]).http("POST", "/mcp", json=LISTING).status_code == 200

    assert is_accepted(tokens) and is_accepted(application.refresh(tokens)) and is_accepted(application.connect())


def test_the_kept_session_is_used_and_then_the_login_signs_in(old):
    club, loans = old.sites.club, old.facts["tools"]["loans"]
    assert titles(old.server.run(loans, {"title": "Café"})) == ["Winter Café"] and club.tries == []
    club.sessions.clear()
    assert titles(old.server.run(loans, {"title": "Orchard"})) == ["Silent Orchard"] and club.tries == [True]


def test_a_tool_goes_back_to_its_earlier_revision(old):
    tickets = old.facts["tools"]["tickets"]
    assert old.server.rest("POST", f"/learned/{tickets}/rollback", json={}).json()["title"] == "Tickets"
    assert "Door sticks" in str(old.server.run(tickets)["result"])


def test_an_idempotency_key_still_gives_its_run(old):
    again = old.with_key("allow").run(old.facts["tools"]["note"], NOTE | {"text": "Paid"}, idempotencyKey="once")
    assert again["runId"] == old.facts["runs"]["write"] and old.times_sent("Paid") == 0


def test_waiting_runs_are_answered_and_finish(old):
    approved = answer(old.server, old.stored_run("approval"), approval=True)
    assert (approved["status"], effects(approved), old.times_sent("Approved")) == ("succeeded", ["confirmed"], 1)
    assert answer(old.with_key("allow"), old.stored_run("choice"), id="4")["status"] == "succeeded"
    assert [each["city"] for each in old.sites.desk.customers[2:]] == ["Bath", "Oslo", "Ely"]
    assert [each["affectedAction"] for each in asked(old.stored_run("input"))] == ["title"]
    assert titles(answer(old.server, old.stored_run("input"), title="Harbour")) == ["Silent Harbour"]


def test_a_write_in_doubt_blocks_its_repeat_until_the_site_shows_it(old):
    trusted, run_id = old.with_key("allow"), old.facts["runs"]["doubt"]
    again = trusted.run(old.facts["tools"]["note"], NOTE)
    assert ending(again) == ("failed", "write_blocked") and again["result"] == {"blockedBy": run_id}
    assert trusted.rest("POST", f"/runs/{run_id}/reconcile").json()["status"] == "outcome_unknown"
    old.sites.desk.notes.append({"id": 9, "customerId": 1, "body": NOTE["text"]})
    settled = trusted.rest("POST", f"/runs/{run_id}/reconcile").json()
    assert (settled["status"], effects(settled), old.times_sent(NOTE["text"])) == ("succeeded", ["confirmed"], 0)


def test_a_job_is_resumed_with_its_conversation_and_repeats_no_write(old):
    trusted, job_id, model = old.with_key("allow"), old.facts["job"], old.sites.model
    then = old.facts["job_events"]
    assert without_additions(jobs.follow(trusted, job_id).events, then) == then
    the_same_note = {"customer": "Bo Marsh", "text": "By the job"}
    model.script(
        call("unbrowse_run", capability=old.facts["tools"]["note"], input=the_same_note),
        call("plan", steps=[]),
        "Both are done.",
    )
    resumed = jobs.resume(trusted, job_id, outcome="landed")
    assert resumed.ending == {"type": "complete", "content": "Both are done."}, resumed.events
    assert "Too foggy." in str(model.seen[0].body) and old.times_sent("By the job") == 0


def test_work_that_was_under_way_is_finished_and_no_write_is_repeated(old):
    interrupted = old.facts["interrupted"]
    server = replace(old.server, key=interrupted["key"])
    assert jobs.follow(server, interrupted["job"]).ending == {"type": "complete", "content": "Hello."}
    assert wait_until(lambda: server.rest("GET", f"/runs/{interrupted['run']}").json()["verified"])
    assert old.times_sent("Under way") == 0
