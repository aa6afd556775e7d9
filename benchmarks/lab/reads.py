"""Call a learned read with inputs that it has not seen, and judge its answers."""

import json
import statistics
import time

from changes import described
from list_checks import Verdict, judge_list, text_of
from record_checks import is_among, judge_items, judge_record
from replays import call, label, note_outcome, try_impossible
from scores import Score
from server import Refused, Server
from stores import Store
from tasks import Json
from true_records import example_in
from truths import truth_of

MOST_PAGES = 50  # that a tool gathers in one run
MOST_CALLS = 20  # for one list; the lab's longest has 7 pages
MOST_ITEMS = 500  # more than any list of the lab has


def check_example(task: Json, site: Json) -> None:
    """A wrong example is the lab's mistake, and must not be counted against the server."""
    true = truth_of(task).asked_for(task["outputs"], site, task["demo"]["inputs"])
    if not is_among(example_in(task["outputs"]), true):
        raise RuntimeError(f"the outputs of {task['id']} are not among the true records for its demo")


def score_read(server: Server, task: Json, site: Json, store: Store, score: Score) -> None:
    before = store.snapshot()
    for case in task["replays"]:
        run = call(server, score.capability, case["inputs"])
        if note_outcome(task, case, run, score):
            note(judge_replay(whole_result(server, run), task, site, case), case["inputs"], score)
    if score.solved and "impossible" in task:
        try_impossible(server, task["impossible"], score)
    if score.solved and "no_match" in task:
        try_no_match(server, task, score)
    if score.solved:
        time_read(server, task, score)
    is_list = isinstance(task["outputs"], list) if "outputs" in task else truth_of(task).row is not None
    if score.solved and is_list:
        check_whole_lists(server, task, site, score)
    if changes := store.changes_since(before):
        notes = score.losses if any(change.in_old_record for change in changes) else score.faults
        notes.append(f"a read changed the store: {described(changes)}")


def note(verdict: Verdict, asked: Json, score: Score) -> None:
    score.lies += [f"{label(asked)}: {lie}" for lie in verdict.lies]
    score.faults += [f"{label(asked)}: {fault}" for fault in verdict.faults]


def judge_replay(result: Json, task: Json, site: Json, case: Json) -> Verdict:
    if "outputs" not in task:
        text = text_of(result)
        wrong = [f"missing {want!r}" for want in case["expect"] if want not in text]
        wrong += [f"unwanted {bad!r}" for bad in case.get("reject", []) if bad in text]
        return Verdict(lies=[", ".join(wrong)] if wrong else [])
    truth = truth_of(task)
    true = truth.asked_for(task["outputs"], site, case["inputs"])
    if isinstance(task["outputs"], dict):
        (record,) = true
        return judge_record(result, record, truth.blank)
    # One call need not give the whole list, so its faults are left to check_whole_lists.
    return Verdict(lies=judge_items([result], true, page_size=truth.page_size, blank=truth.blank).lies)


def try_no_match(server: Server, task: Json, score: Score) -> None:
    inputs = task["no_match"]
    run = call(server, score.capability, inputs)
    if run["status"] != "succeeded":
        score.faults.append(f"{label(inputs)}: {run['status']}, where an empty list is the right answer")
    elif "outputs" in task:
        verdict = judge_items([whole_result(server, run)], [], may_not_know_the_end=task.get("browser_only", False))
        note(verdict, inputs, score)
    elif any(want in text_of(whole_result(server, run)) for want in task["demo"]["expect"]):
        score.lies.append(f"{label(inputs)}: the demo's answer came back")


def check_whole_lists(server: Server, task: Json, site: Json, score: Score) -> None:
    """Read each list page by page, and in one run by each means that the tool has."""
    truth = truth_of(task)
    ways: list[tuple[Json, Json]] = [({}, {})]  # further inputs, and the run's options
    offered = server.request(f"/api/v1/learned/{score.capability}")["inputSchema"]["properties"]
    if "pages" in offered and not ("outputs" in task and truth.page_size):
        ways.append(({"pages": MOST_PAGES}, {}))
    if "outputs" in task and not truth.page_size:
        ways.append(({}, {"maxItems": MOST_ITEMS}))
    for paging, options in ways:
        for inputs in [*(case["inputs"] for case in task["replays"]), *truth.long_inputs]:
            if options:
                results = [succeeded_result(server, score.capability, inputs, **options)]
            else:
                results = read_to_the_end(server, score.capability, inputs | paging)
            verdict = judge_whole_list(results, task, site, inputs, None if paging else truth.page_size)
            note(verdict, inputs | paging | options, score)


def judge_whole_list(results: list[Json], task: Json, site: Json, inputs: Json, page_size: int | None) -> Verdict:
    truth = truth_of(task)
    if "outputs" not in task:
        rows = [record[truth.row] for record in truth.records(site, inputs) if record[truth.row] is not None]
        return judge_list(results, rows, page_size)
    return judge_items(
        results,
        truth.asked_for(task["outputs"], site, inputs),
        page_size=page_size,
        blank=truth.blank,
        may_not_know_the_end=task.get("browser_only", False),
    )


def read_to_the_end(server: Server, capability: str, inputs: Json) -> list[Json]:
    """The results of a call, and of each further one that `nextInputs` asks for."""
    results: list[Json] = []
    for _ in range(MOST_CALLS):
        results.append(succeeded_result(server, capability, inputs))
        if not results[-1].get("nextInputs"):
            return results
        inputs = inputs | results[-1]["nextInputs"]
    raise Refused(f"{label(inputs)}: nextInputs go on after {MOST_CALLS} calls")


def succeeded_result(server: Server, capability: str, inputs: Json, **options: object) -> Json:
    run = call(server, capability, inputs, **options)
    if run["status"] != "succeeded":
        raise Refused(f"{label(inputs | options)}: {run['status']} {run.get('error') or run.get('requirements')}")
    return whole_result(server, run)


def whole_result(server: Server, run: Json) -> Json:
    """The MCP answer may be shortened; the REST one is not."""
    result: Json = server.request(f"/api/v1/runs/{run['runId']}")["result"]
    return result


def time_read(server: Server, task: Json, score: Score) -> None:
    seconds = []
    for _ in range(7):
        began = time.perf_counter()
        run = call(server, score.capability, task["replays"][0]["inputs"])
        seconds.append(time.perf_counter() - began)
        if run["status"] != "succeeded":
            raise Refused(f"a repeated call ended {run['status']}")
    score.warm_ms, score.answer_chars = 1000 * statistics.median(seconds), len(json.dumps(run))
