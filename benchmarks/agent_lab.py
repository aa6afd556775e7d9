"""Each lab task as two jobs, with a scripted model that takes the demo's steps. This measures the server, not a model.

python -m benchmarks.agent_lab [SITE_OR_TASK...]
"""

import re
import sys
import tempfile
import time
from pathlib import Path

from benchmarks.lab_access import count, filled, is_right, load, running_app
from capabilities.codecs.tree import as_text
from tests.support.jobs import record_of, work
from tests.support.models import call, open_model
from tests.support.servers import unbrowse

_LOOKS = 4


def locating(step, inputs):
    name, place = filled(step["name"], inputs), step.get("nth", 0)
    for look in range(_LOOKS):
        time.sleep(step.get("pause", 0) + 2 * look)
        page = yield call("unbrowse_browse_snapshot", role=step["role"], find=name)
        is_exact = name and step.get("exact", True)
        found = [each for each in page.get("elements", ()) if not is_exact or each["name"].strip() == name]
        if len(found) > place:
            return found[place]["ref"]
    yield call("give_up", reason=f"There is no {step['role']} named {name!r}.")


def demonstrating(task, site):
    inputs = task["demo"]["inputs"]
    yield call("unbrowse_browse_open", url=site["url"] + filled(task["demo"]["start"], inputs), fresh=True)
    for step in task["demo"]["steps"]:
        action, value = step["action"], filled(step.get("value", ""), inputs)
        if action == "goto":
            yield call("unbrowse_browse_act", action=action, value=site["url"] + value)
            continue
        named = re.fullmatch(r"\{(\w+)\}", step.get("value", ""))
        given = {"key": value} if action == "press" else {"value": value or None, "name": named and named[1]}
        given = {"vault": step["vault"]} if "vault" in step else given
        yield call("unbrowse_browse_act", action=action, ref=(yield from locating(step, inputs)), **given)
    for look in range(_LOOKS):
        page = yield call("unbrowse_browse_act", action="wait", ms=1000 * (look + 1))
        if task["demo"]["expect"][0] in page.get("text", ""):
            break
    yield call("unbrowse_browse_finish", goal=task["goal"], effect=task["kind"], inputs=inputs)


def playing(moves):
    def reply(seen):
        try:
            return moves.send(seen.results[-1] if seen.results else None)
        except StopIteration:
            return "Done."

    return reply


def fault_of(server, model, task, site, approval):
    words = f"{task['goal']}, at {site['url']}"
    model.script(playing(demonstrating(task, site)))
    first = work(server, words, approval=approval)
    if first.ending["type"] != "complete" or not (learned := record_of(server, first.id)["learned"]):
        return f"the first job: {first.ending['content']} {first.told}"
    case = task["replays"][0]
    model.script(call("unbrowse_run", capability=learned[0], input=case["inputs"]), "Done.")
    second = work(server, words, approval=approval)
    if second.ending["type"] != "complete" or learned[0] not in model.seen[0].said[0]:
        return f"the second job: {second.ending['content']}"
    run = server.rest("GET", f"/runs/{record_of(server, second.id)['run_ids'][0]}").json()
    check = case.get("check")
    if not (count(check, site) == check["count"] if check else is_right(as_text(run["result"]), case)):
        return "FALSELY COMPLETE"
    return "" if run["via"] == "http" or task.get("browser_only") else "the second job needed a browser"


def main(*only):
    tasks, faults = load(list(only)), []
    with (
        tempfile.TemporaryDirectory() as folder,
        open_model() as model,
        unbrowse(Path(folder, "home"), **model.settings()) as server,
    ):
        for name in dict.fromkeys(task["site"] for task in tasks):
            with running_app(name) as site:
                if site["password"]:
                    login = {part: site[part] for part in ("username", "password") if site[part]}
                    server.rest("POST", "/accounts/connections", json={"origin": site["url"], **login})
                for task in (each for each in tasks if each["site"] == name):
                    for approval in ("suggest", "full-auto") if task["kind"] == "read" else ("full-auto",):
                        fault = fault_of(server, model, task, site, approval)
                        print(f"{task['id']:<26}{approval:<11}{' '.join(fault.split())[:1500] or 'ok'}", flush=True)
                        if not fault:
                            break
                    faults.append(fault)
    print(f"{faults.count('')} of {len(faults)} tasks done by both jobs")
    return any(faults)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
