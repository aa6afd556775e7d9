"""Add a release's data to the tests: `python -m tests.releases.make NAME CHECKOUT/.venv/bin/unbrowse`.

It uses that release through its public API, kills it with work under way, and saves what is left, once on SQLite and
once on PostgreSQL. `facts.json` has the keys and ids that the tests need, and what the release answered.
"""

import json
import shutil
import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path

from tests.releases import folders
from tests.releases.folders import CLUB, DESK
from tests.support import desk_tasks, jobs, servers
from tests.support.club_tasks import save_login, teach_signed_in
from tests.support.models import Reply, act, call
from tests.support.postgres import open_postgres
from tests.support.servers import wait_until
from tests.support.teacher import show
from tests.support.visitors import Application

NOTE = {"customer": "Ada Quill", "text": "Call back"}


def teach_at_the_desk(server, desk, task):
    lesson = json.dumps(desk_tasks.shown(desk, task)).replace(
        desk.url.removeprefix("http://"), DESK.removeprefix("http://")
    )
    learned = server.rest("POST", "/learn", json=json.loads(lesson))
    assert learned.status_code == 201, learned.text
    return learned.json()["id"]


def add_tools(server, sites):
    save_login(server, sites.club)
    loans = teach_signed_in(server, sites.club)["id"]
    note = teach_at_the_desk(server, sites.desk, desk_tasks.add_note)
    move = teach_at_the_desk(server, sites.desk, desk_tasks.move_customer)
    for title in ("Tickets", "Open tickets"):
        tickets = server.add(f"{DESK}/tickets", "tickets", metadata={"title": title, "site": "desk.test"})
    return {"loans": loans, "note": note, "move": move, "tickets": tickets}


def teach_again(server, loans):
    """Returns the id of the new revision's trace."""
    steps = [("fill", "Title", "Winter"), ("click", "Find")]
    finished = show(server, CLUB, steps, inputs={"title": "Winter"}, replace=loans)
    assert finished["capability"]["revision"] == 2, finished
    return finished["traceId"]


def add_runs(server, trusted, sites, tools):
    def started(status, run):
        assert run["status"] == status, run
        return run["runId"]

    runs = {
        "read": started("succeeded", server.run(tools["loans"], {"title": "Winter"})),
        "write": started("succeeded", trusted.run(tools["note"], NOTE | {"text": "Paid"}, idempotencyKey="once")),
        "rejected": started("failed", trusted.run(tools["note"], NOTE | {"text": " "})),
        "approval": started("input_required", server.run(tools["note"], NOTE | {"text": "Approved"})),
        "choice": started("input_required", trusted.run(tools["move"], {"customer": "Sam Lee", "city": "Oslo"})),
        "input": started("input_required", server.run(tools["loans"])),
    }
    sites.desk.fault = lambda request: "before_reset"
    runs["doubt"] = started("outcome_unknown", trusted.run(tools["note"], NOTE))
    sites.desk.fault = lambda request: None
    return runs


def add_access(server, tools):
    denied, revoked = server.with_policy("deny"), server.with_policy("allow")
    server.operator.rest("DELETE", f"/operator/keys/{revoked.key_id}")
    of_a_site = server.operator.rest("POST", "/operator/keys", json={"workspace": "default", "site": "desk.test"})
    grant = server.operator.rest("POST", "/operator/grants", json={"keyId": denied.key_id, "capability": tools["note"]})
    server.operator.rest("POST", "/operator/quota", json={"workspace": "default", "quota": 500})
    application = Application(server)
    return {
        "keys": {"deny": denied.key, "revoked": revoked.key, "site": of_a_site.json()["key"]},
        "grant": grant.json()["ref"],
        "oauth": {"client_id": application.id, "tokens": application.connect()},
    }


def add_job(server, sites, tools):
    """It has written with a tool and from its browser, and then given up."""
    sites.model.script(
        call("plan", steps=["Note it", "Open a ticket"]),
        call("unbrowse_run", capability=tools["note"], input={"customer": "Bo Marsh", "text": "By the job"}),
        call("unbrowse_browse_open", url=f"{DESK}/tickets/new"),
        act("fill", "Title", value="By the job"),
        act("click", "Save"),
        call("give_up", reason="Too foggy."),
    )
    job = jobs.work(server, "Note it, and open a ticket", approval="full-auto")
    assert job.ending["type"] == "partial" and "By the job" in sites.desk.titles(), job.events
    return job.id


def add_work_under_way(server, sites):
    """A write that the site has not answered yet, and a job whose model has not. Both are in a workspace apart."""
    server = replace(server, workspace="interrupted").with_policy("allow")
    tool = teach_at_the_desk(server, sites.desk, desk_tasks.add_note)
    sites.desk.fault = lambda request: "after_hold"
    sites.model.script(Reply("Hm", ending="held"))
    job = jobs.start(server, "Greet")
    wait_until(lambda: sites.model.seen)
    run = server.run(tool, {"customer": "Bo Marsh", "text": "Under way"}, deadlineMs=0)
    wait_until(lambda: sites.desk.notes)
    return {"key": server.key, "run": run["runId"], "job": job}


def paths_to_compare(facts):
    paths = ["/me", "/usage", "/learned", "/runs", "/logins", "/vault", f"/files/{facts['file']}"]
    paths += [f"/traces/{facts['trace']}", *(f"/runs/{run}" for run in facts["runs"].values())]
    for tool in facts["tools"].values():
        paths += [f"/learned/{tool}", f"/learned/{tool}/harness.yaml", f"/learned/{tool}/explanation"]
    return [*(f"/api/v1{path}" for path in paths), "/jobs", f"/jobs/{facts['job']}"]


def fill(server, sites):
    trusted = server.with_policy("allow")
    tools = add_tools(server, sites)
    facts = {"tools": tools, "trace": teach_again(server, tools["loans"])}
    facts |= {"runs": add_runs(server, trusted, sites, tools), **add_access(server, tools)}
    facts["keys"] |= {"ask": server.key, "allow": trusted.key}
    facts["file"] = server.rest("POST", "/files?name=plan.txt", content="Ground floor, café".encode()).json()["id"]
    facts["job"] = add_job(trusted, sites, tools)
    facts["job_events"] = jobs.follow(server, facts["job"]).events
    facts["interrupted"] = add_work_under_way(server, sites)
    facts["answers"] = {path: folders.answer_to(server, path) for path in paths_to_compare(facts)}
    facts["sites"] = {"sessions": sites.club.sessions, "notes": sites.desk.notes}
    return {"made_at": time.time_ns() // 1_000_000, **facts}


def make(folder, postgres=None):
    database_url = postgres and postgres.new_database()
    with tempfile.TemporaryDirectory() as scratch, folders.open_sites() as sites:
        home = Path(scratch, "home")
        with folders.serve(home, sites, database_url, input_wait_seconds=86_400) as server:
            facts = fill(server, sites)
            server.process.kill()
        sites.model.released.set()
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(parents=True)
        folders.save_facts(folder, facts)
        if postgres:
            folders.dump_postgres(postgres, database_url, folder)
        else:
            folders.dump_sqlite(home, folder)


def main(name, program):
    servers.UNBROWSE[:] = [Path(program).absolute()]
    make(folders.RELEASES / name / "sqlite")
    with open_postgres() as postgres:
        make(folders.RELEASES / name / "postgres", postgres)


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    main(*sys.argv[1:])
