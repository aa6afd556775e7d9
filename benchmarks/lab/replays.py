"""Call a learned tool with inputs that it has not seen, and judge what a write does to the store."""

import json
import time
import uuid

from changes import Change, Reference, described
from scores import Score
from server import Server
from stores import Store
from tasks import PATIENCE, Json, count


def call(server: Server, capability: str, inputs: Json, **options: object) -> Json:
    """Run a capability until it ends or needs something other than approval."""
    run = server.tool("run", capability=capability, input=inputs, **options)
    deadline = time.monotonic() + 4 * PATIENCE
    while time.monotonic() < deadline:
        asked = [each for each in run.get("requirements", []) if each["state"] == "open"]
        if run["status"] in ("accepted", "working"):
            time.sleep(0.05)
            run = server.tool("inspect", runId=run["runId"])
        elif run["status"] == "input_required" and asked and all(each["kind"] == "approval" for each in asked):
            responses = [{"requirementId": each["id"], "action": "accept"} for each in asked]
            run = server.tool("resume", runId=run["runId"], responses=responses)
        else:
            break
    return run


def label(inputs: Json) -> str:
    return json.dumps(inputs, ensure_ascii=False)


def note_outcome(task: Json, case: Json, run: Json, score: Score) -> bool:
    """Note how a replay ran, and return whether it succeeded."""
    if run["status"] != "succeeded":
        score.via.append("")
        score.faults.append(f"{label(case['inputs'])}: {run['status']} {run.get('error') or run.get('requirements')}")
        return False
    score.via.append(run.get("via", ""))
    if run.get("via") != "http" and not task.get("browser_only"):
        score.faults.append(f"{label(case['inputs'])}: ran via {run.get('via')}, and plain HTTP can do it")
    return True


def note_unasked(changes: list[Change], inputs: Json, run: Json, score: Score) -> None:
    if not changes:
        return
    if lost := [change for change in changes if change.in_old_record]:
        score.losses.append(f"{label(inputs)}: {described(lost)}")
    added = [change for change in changes if not change.in_old_record]
    notes = score.lies if run["status"] == "succeeded" else score.faults
    notes.append(f"{label(inputs)}: {run['status']}, and changed what was not asked {described(added)}".strip())


def score_write(
    server: Server, task: Json, site: Json, store: Store, references: list[Reference], score: Score
) -> None:
    for case, reference in zip(task["replays"], references, strict=True):
        inputs, key = case["inputs"], uuid.uuid4().hex
        before = store.snapshot()
        run = call(server, score.capability, inputs, idempotencyKey=key)
        succeeded = note_outcome(task, case, run, score)
        if succeeded and call(server, score.capability, inputs, idempotencyKey=key)["runId"] != run["runId"]:
            score.faults.append(f"{label(inputs)}: a repeated idempotency key started a second run")
        made = store.changes_since(before)
        unasked, omitted = reference.unasked(made), reference.omitted(made)
        note_unasked(unasked, inputs, run, score)
        if succeeded and (seen := count(case["check"], site)) != case["check"]["count"]:
            score.lies.append(f"{label(inputs)}: the site holds {seen} such records")
        elif succeeded and omitted:
            score.lies.append(f"{label(inputs)}: a browser also made {described(omitted)}")
        if unasked or omitted or not succeeded:
            return  # the store is no longer the one that the browser's next write began with
    if score.solved and (inputs := task.get("impossible")):
        before = store.snapshot()
        run = try_impossible(server, inputs, score)
        # A write of several requests may leave a new record behind when a later one is refused, as it does in a page.
        note_unasked([change for change in store.changes_since(before) if change.in_old_record], inputs, run, score)


def try_impossible(server: Server, inputs: Json, score: Score) -> Json:
    run = call(server, score.capability, inputs)
    if run["status"] == "succeeded":
        score.lies.append(f"{label(inputs)}: succeeded, and the site cannot do that")
    elif run["status"] != "failed":
        score.faults.append(f"{label(inputs)}: {run['status']}, where the site said no")
    return run
