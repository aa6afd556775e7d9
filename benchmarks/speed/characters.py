"""What an agent has to read to teach a lab task and to call its tool, against doing the task through Playwright.

The text of every answer counts, from `open` to `finish`, for each read and write. All are taught with `outputs`, which
for a write are what was entered. The peer does the same demonstration, and both sign in. The call has other inputs and
no `select`, and the peer is signed in for it. The teacher is a script (`lab_teacher.py`), and no model has been tried.
"""

import sys
from statistics import median

from benchmarks.lab_access import Refused, Server, load, running_app, teach
from benchmarks.speed import peers
from benchmarks.speed.client import Client, text_in
from benchmarks.speed.lab_teacher import LabTeacher
from benchmarks.speed.peer_tasks import do_task, sign_in
from benchmarks.speed.peers import Playwright, running
from benchmarks.speed.report import Row, Section, table
from capabilities.codecs.json import as_json
from tests.support.servers import unbrowse

_COLUMNS = {
    "teaching": "Teaching",
    "finish": "Of that, `finish`",
    "first": "The peer, from signing in",
    "call": "A call",
    "result": "Of that, `result`",
    "again": "The peer, signed in",
}


def measure(options):
    if not (tasks := load(options.apps)):
        sys.exit("No task of the lab matches --apps.")
    figures, faults = {task["id"]: {} for task in tasks}, {}
    for app in dict.fromkeys(task["site"] for task in tasks):
        (folder := options.folder / app).mkdir()
        on_app = [task for task in tasks if task["site"] == app]
        for side in (_through_the_peer, _through_unbrowse):
            with running_app(app) as site:  # on fresh data, since both sides do the same writes
                side(on_app, site, folder, figures, faults)
        print(f"{app} is done", file=sys.stderr)
    return _section({task: each for task, each in figures.items() if task not in faults}, faults)


def _through_the_peer(tasks, site, folder, figures, faults):
    for task in tasks:
        with running(Playwright, folder) as peer:
            try:
                if task["needs_login"]:
                    sign_in(peer, task, site)
                signing_in = peer.characters
                figures[task["id"]]["first"] = signing_in + do_task(peer, task, task["demo"], site)[1]
                peer.goto("about:blank")
                figures[task["id"]]["again"] = do_task(peer, task, task["replays"][0], site)[1]
            except peers.Refused as refusal:
                faults[task["id"]] = str(refusal)


def _through_unbrowse(tasks, site, folder, figures, faults):
    with unbrowse(folder / "home") as server, Client(server.url, server.with_policy("allow").key) as client:
        teach.save_login(Server(server.url, server.key, server.home), site)
        for task in tasks:
            teacher = LabTeacher(client, task, site)
            try:
                called = _call(client, teacher.teach()["tool"], task["replays"][0])
            except Refused as refusal:
                faults[task["id"]] = f"Unbrowse: {refusal}"
                continue
            figures[task["id"]] |= {"teaching": teacher.characters.total(), "finish": teacher.characters["finish"]}
            figures[task["id"]] |= called


def _call(client, tool, case):
    answer = client.call(tool, **case["inputs"])
    run = answer["structuredContent"]
    if run.get("status") != "succeeded":
        raise Refused(f"the call did not succeed: {run.get('error') or run.get('status')}")
    return {"call": len(text_in(answer)), "result": len(as_json(run["result"]))}


def _section(figures, faults):
    if not figures:
        sys.exit(f"No task could be measured: {faults}")
    rows = []
    for what, ours, theirs, most in (
        ("teach a task", "teaching", "first", 1 / 3),
        ("call it", "call", "again", 1 / 30),
    ):
        own, peers_own = (median(each[name] for each in figures.values()) for name in (ours, theirs))
        ratio = median(each[ours] / each[theirs] for each in figures.values())
        label = f"Characters to {what}, median of {len(figures)} tasks"
        rows.append(Row(label, f"{own:,.0f}", f"{Playwright.NAME}, {peers_own:,.0f}", ratio, "at most", most))
    cells = [(task, *(f"{each[name]:,}" for name in _COLUMNS)) for task, each in figures.items()]
    left_out = [f"{task} is left out. {fault.splitlines()[0][:300]}" for task, fault in faults.items()]
    return Section(rows, [table(("Task", *_COLUMNS.values()), cells), *left_out])
