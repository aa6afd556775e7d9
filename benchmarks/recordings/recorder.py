"""Record the lab's tasks: TASK.trace.json through the browse tools, TASK.har in a plain browser, and TASK.lesson."""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks.lab_access import LAB, Refused, Server, load, running_app, teach
from tests.support.servers import unbrowse


def make(cache, only):
    """Returns whether every task was recorded."""
    if not (tasks := load(only)):
        sys.exit("No site or task of the lab has that name. `benchmarks/lab/sites list` gives the sites.")
    cache.mkdir(exist_ok=True)
    for task in tasks:
        (cache / f"{task['id']}.lesson").write_text(json.dumps(teach.lesson(task)))
    recorded = []
    with tempfile.TemporaryDirectory() as folder, unbrowse(Path(folder, "home")) as started:
        server = Server(started.url, started.key, started.home)
        for name in dict.fromkeys(task["site"] for task in tasks):
            with running_app(name) as site:
                teach.save_login(server, site)
                recorded += [_record_trace(server, task, site, cache) for task in tasks if task["site"] == name]
    hars = subprocess.run([sys.executable, LAB / "record.py", "--demos-only", "--hars", cache, *only], check=False)
    return all(recorded) and hars.returncode == 0


def _record_trace(server, task, site, cache):
    try:
        trace_id = teach.demonstrate(server, task, site)["traceId"]
    except Refused as error:
        print(f"{task['id']:<26} trace     {error}", flush=True)
        return False
    (cache / f"{task['id']}.trace.json").write_text(json.dumps(server.request(f"/api/v1/traces/{trace_id}")))
    print(f"{task['id']:<26} trace     ok", flush=True)
    return True
