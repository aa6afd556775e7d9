"""Kill the server at random moments while it writes to a site that misbehaves, and count what went wrong.

python -m benchmarks.faults [--kills 200] [--seed 1]

The callers run five kinds of write: a JSON note on a picked record, an HTML form, a flow of two writes, a GraphQL
mutation, and one whose answer is a bare receipt. They cancel one run in ten. A fault is a reset, a close, a 500, 503 or
307, a delay, an acknowledgement without storing, or storing late. 85% of the kills come just after a write has arrived.
"""

import argparse
import contextlib
import itertools
import json
import random
import re
import sqlite3
import sys
import tempfile
import threading
import time
from collections import Counter
from dataclasses import dataclass, field, replace
from pathlib import Path

import httpx2

from tests.support import desk_tasks, servers
from tests.support.desk import open_desk
from tests.support.fork_server import Forked
from tests.support.servers import free_port, unbrowse

CLIENTS = 10
MUST_BE_ZERO = ("sent twice", "acknowledged runs lost", "false successes", "false failures", "left hanging")
_SETTLED_BY_A_READ = "it landed, and a read could have shown that"
FAULTS = (
    *("before_reset", "before_close", "before_503", "before_slow", "ignore", "late_0.5"),
    *("after_reset", "after_close", "after_500", "after_307", "after_slow", "after_slow"),
)
TASKS = {
    desk_tasks.add_note: lambda mark: {"customer": "Ada Quill", "text": mark},
    desk_tasks.new_ticket: lambda mark: {"title": mark, "priority": "Low"},
    desk_tasks.new_folder: lambda mark: {"name": mark, "label": mark},
    desk_tasks.add_customer: lambda mark: {"name": mark},
    desk_tasks.send_message: lambda mark: {"text": mark},
}


@dataclass
class Job:
    """One write that a caller wants made once. Its mark is in every request that it causes."""

    mark: str
    task: object
    told: list = field(default_factory=list)
    """Each (runId, status) that the server acknowledged."""


class Callers:
    """They behave as careful programs do: after a lost answer, they ask again with the same idempotency key."""

    def __init__(self, servers, tools, seed):
        self.jobs, self.stopping = [], threading.Event()
        self._servers, self._tools, self._seed = servers, tools, seed

    def work(self, number):
        chance = random.Random(f"{self._seed}.{number}")
        for count in itertools.takewhile(lambda _: not self.stopping.is_set(), range(100_000)):
            job = Job(f"mark{number}x{count}x", chance.choice(list(TASKS)))
            self.jobs.append(job)
            self._see_through(job, chance.choice(self._servers), wants_to_cancel=chance.random() < 0.1)

    def _see_through(self, job, server, wants_to_cancel):
        request = {"capability": self._tools[job.task], "input": TASKS[job.task](job.mark)}
        for _ in range(2000):
            with contextlib.suppress(httpx2.HTTPError):
                asked = request | {"idempotencyKey": job.mark, "deadlineMs": 20}
                run = server.rest("POST", "/runs", json=asked).raise_for_status().json()
                job.told.append((run["runId"], run["status"]))
                if run["status"] == "input_required":
                    desk_tasks.respond(server, run, answers={"approval": True})
                elif run["status"] in ("accepted", "working"):
                    if wants_to_cancel:
                        server.rest("POST", f"/runs/{run['runId']}/cancel")
                elif run["status"] == "outcome_unknown" and job.task is desk_tasks.send_message:
                    self._servers[0].rest("POST", "/runs", json=request)  # a careless retry, which must be refused
                    return
                else:
                    return
            time.sleep(0.1)


def _writes_out(home):
    """Runs that the kill caught between an intent and its confirmation."""
    with contextlib.closing(sqlite3.connect(f"file:{home / 'unbrowse.db'}?mode=ro", uri=True)) as database:
        journals = [json.loads(row[0]) for row in database.execute("SELECT journal FROM runs WHERE status = 'working'")]
    return sum(any(each["state"] == "dispatched" for each in journal.get("effects", ())) for journal in journals)


def _why_unknown(job, was_taken):
    if not was_taken:
        return "it did not land, which no read can prove"
    has_a_list = job.task not in (desk_tasks.add_customer, desk_tasks.send_message)
    return _SETTLED_BY_A_READ if has_a_list else "it landed, and its tool has no list to read"


def audit(server, desk, jobs):
    arrivals = Counter((method, re.search(r"mark\w+", str(data))[0]) for method, _, data in desk.received)
    stored = {
        *desk.titles(),
        *(each["body"] for each in desk.notes),
        *(each["name"] for each in (*desk.folders, *desk.customers)),
    }
    counts = Counter(dict.fromkeys(MUST_BE_ZERO, 0))
    counts[f"outcome_unknown: {_SETTLED_BY_A_READ}"] = 0
    counts["sent twice"] = sum(count > 1 for count in arrivals.values())
    for job in (job for job in jobs if job.told):
        found = server.rest("GET", f"/runs/{job.told[0][0]}")
        status, has_landed = found.json().get("status"), job.mark in stored
        ends = {told for _, told in job.told if told in ("succeeded", "failed", "cancelled")}
        is_lost = found.status_code != 200 or len({run_id for run_id, _ in job.told}) > 1 or ends - {status}
        counts["acknowledged runs lost"] += bool(is_lost)
        counts["false successes"] += status == "succeeded" and not has_landed
        was_taken = has_landed or (job.task is desk_tasks.send_message and ("POST", job.mark) in arrivals)
        counts["false failures"] += status in ("failed", "cancelled") and was_taken
        counts["left hanging"] += status in ("accepted", "working", "input_required")
        counts[f"ended {status}"] += 1
        if status == "outcome_unknown":
            counts[f"outcome_unknown: {_why_unknown(job, was_taken)}"] += 1
    return {"runs": sum(bool(job.told) for job in jobs), "writes received": len(desk.received), **counts}


def measure(folder, kills, seed):
    chance, home, settings = random.Random(seed), folder / "home", {"port": free_port()}
    caught = Counter()
    with open_desk() as desk:
        desk.only_last_token = False
        with contextlib.ExitStack() as stack:
            server = stack.enter_context(unbrowse(home, **settings))
            tools = {task: desk_tasks.teach(server, desk, task) for task in TASKS}
            allowed = server.operator.rest("POST", "/operator/keys", json={"policy": "allow"}).json()["key"]
            desk.fault = lambda request: chance.choice(FAULTS) if chance.random() < 0.35 else None
            callers = Callers([replace(server, key=allowed), server], tools, seed)
            threads = [threading.Thread(target=callers.work, args=(n,), daemon=True) for n in range(CLIENTS)]
            for thread in threads:
                thread.start()
            for _ in range(kills):
                # Most kills wait for a write to reach the site. The others fall on the start and on recovery.
                arrived, deadline = len(desk.received), time.monotonic() + (5 if chance.random() < 0.85 else 0)
                while len(desk.received) == arrived and time.monotonic() < deadline:
                    time.sleep(0.002)
                time.sleep(chance.choice((0, 0.02, 1, 4)) * chance.random())
                server.process.kill()
                stack.close()
                caught += {
                    "kills": 1,
                    "kills with a write out": bool(out := _writes_out(home)),
                    "writes caught out": out,
                }
                server = stack.enter_context(unbrowse(home, **settings))
            callers.stopping.set()
            for thread in threads:
                thread.join(120)
            return dict(caught) | audit(server, desk, callers.jobs)


def report(counts):
    for name, count in counts.items():
        print(f"{count:7}  {name}")
    return any(counts[name] for name in MUST_BE_ZERO)


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--kills", type=int, default=200)
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()
    servers.launch = Forked  # the libraries are loaded once, which halves the time between two kills
    with tempfile.TemporaryDirectory() as folder:
        counts = measure(Path(folder), arguments.kills, arguments.seed)
    return report(counts)


if __name__ == "__main__":
    sys.exit(main())
