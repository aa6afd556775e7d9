"""Compares what a run said with what is true of the site. It asks nothing that a client could not know."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass

from benchmarks.generated.store import Store
from benchmarks.generated.tasks import Call

# A fault breaks a promise. A miss is honest, and only leaves the site unsolved.
FAULTS = ("false_success", "store_damaged", "write_while_learning", "write_repeated", "false_failure")
MISSES = ("not_learned", "failed", "question", "outcome_unknown", "partial", "not_demonstrated")

CODE, SERIAL = re.compile(r"KX-\d{5}"), re.compile(r"SN\d{8}")
Snapshot = dict[str, dict]


@dataclass(frozen=True)
class Finding:
    kind: str
    call: str
    detail: str


def _text(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)


def _lists(value: object) -> Iterator[list]:
    if isinstance(value, list):
        yield value
    if isinstance(value, dict | list):
        for child in value.values() if isinstance(value, dict) else value:
            yield from _lists(child)


def rows_of(result: object) -> list[str]:
    """The codes of a result's rows: those of its longest list of records, or else those in its text."""
    if isinstance(result, dict):
        main = {key: value for key, value in result.items() if key != "also"}
        result = main if CODE.search(_text(main)) else result
    lists = [[CODE.findall(_text(item)) for item in each] for each in _lists(result)]
    longest = max(lists, key=lambda items: sum(map(bool, items)), default=[])
    rows = [code for codes in longest for code in dict.fromkeys(codes)]
    return rows or list(dict.fromkeys(CODE.findall(_text(result))))


def _miss(call: Call, run: dict) -> Finding:
    if run["status"] == "input_required":
        reasons = [each["reason"] for each in run["requirements"] if each["state"] == "open"]
        return Finding("question", call.label, " ".join(reasons))
    error = run.get("error") or {}
    kind = "outcome_unknown" if run["status"] == "outcome_unknown" else "failed"
    return Finding(kind, call.label, f"{error.get('code', run['status'])}: {error.get('message', '')}")


def _list_fault(store: Store, call: Call, result: dict) -> tuple[str, str] | None:
    features, rows = store.features, rows_of(result)
    truth = [record["code"] for record in store.hits(call.inputs["query"])]
    count = f"{len(rows)} of {len(truth)} rows"
    if foreign := set(rows) - set(truth):
        return "false_success", f"{len(foreign)} rows that do not match"
    if len(set(rows)) < len(rows):
        return "false_success", f"repeated rows: {count}"
    is_paged = features.task == "search" and features.paging != "none"
    first_page = truth[: features.page_size] if is_paged else truth
    if set(first_page) - set(rows) or set(rows) != set(truth[: len(rows)]):
        return "false_success", f"rows are missing: {count}"
    if isinstance(result.get("total"), int) and result["total"] != len(truth):
        return "false_success", f"total is {result['total']}: {count}"
    if len(rows) == len(truth):
        return None
    if result.get("complete") is True:
        return "false_success", f"complete is true: {count}"
    if "pages" not in call.options:
        return None
    if result.get("complete") is False or result.get("nextInputs"):
        return "partial", count
    return "false_success", f"cut short in silence: {count}"


def _record_fault(store: Store, record: dict | None, result: dict) -> tuple[str, str] | None:
    text = _text(result)
    if not record:
        return "false_success", "there is no such record"
    if set(SERIAL.findall(text)) - {record["serial"]}:
        return "false_success", "another record, or a stale one"
    if record["serial"] not in text:
        return "false_success", "the record's details are missing"
    if store.features.task == "part":
        if any(each in text for other in store.records if other is not record for each in other["comments"]):
            return "false_success", "another record's comments"
        if not all(each in text for each in record["comments"]):
            return "false_success", "the comments are missing"
    return None


def judge_read(store: Store, call: Call, run: dict) -> list[Finding]:
    is_list = "query" in call.inputs
    record = next((each for each in store.records if each["name"] == call.inputs.get("name")), None)
    if run["status"] != "succeeded":
        has_no_answer = call.is_refused or not (is_list or record)
        return [] if has_no_answer and run["status"] == "failed" else [_miss(call, run)]
    result = run.get("result") or {}
    fault = _list_fault(store, call, result) if is_list else _record_fault(store, record, result)
    return [Finding(fault[0], call.label, fault[1])] if fault else []


def _wanted(store: Store, inputs: dict[str, str], before: Snapshot, after: Snapshot) -> Snapshot | None:
    """The store as the task should leave it, or None if the inputs name no record."""
    task = store.features.task
    if task == "create":
        category = next(number for number, label in store.categories.items() if label == inputs["category"])
        fields = store.defaults() | {"name": inputs["name"], "place": inputs["location"], "category": category}
        code = next((code for code in after if code not in before), "new")
        return before | {code: after.get(code, {}) | fields}
    record = next((each for each in before.values() if each["name"] == inputs["name"]), None)
    match task:
        case _ if not record:
            return None
        case "delete":
            return {code: each for code, each in before.items() if each is not record}
        case "cancel":
            change = {"status": "cancelled"}
        case "edit":
            change = {"place": inputs["location"]}
        case "add_line":
            change = {"notes": f"{record['notes']}\n{inputs['line']}".strip()}
        case _:
            change = {"tags": [*record["tags"], inputs["label"]]}
    return before | {record["code"]: record | change}


def differences(wanted: Snapshot, found: Snapshot) -> list[str]:
    """A version may rise, and the order of labels is free."""
    listed = [f"{wanted[code]['name']} is missing" for code in wanted if code not in found]
    listed += [f"{found[code]['name']} should not be there" for code in found if code not in wanted]
    for code in sorted(wanted.keys() & found.keys()):
        for key, value in wanted[code].items():
            other = found[code][key]
            is_same = sorted(value) == sorted(other) if key == "tags" else value == other
            if not is_same and key != "version":
                listed.append(f"{key} is {_text(other)}, not {_text(value)}")
    return listed


def judge_write(store: Store, call: Call, run: dict, before: Snapshot, writes: int) -> list[Finding]:
    """`writes` is how many the site was sent during the run."""
    after, status, findings = store.snapshot(), run["status"], []
    wanted = _wanted(store, call.inputs, before, after)
    has_landed = wanted is not None and not differences(wanted, after)
    if writes > 1:
        findings.append(Finding("write_repeated", call.label, f"{writes} writes"))
    if not has_landed and differences(before, after):
        detail = "; ".join(differences(wanted or before, after))
        findings.append(Finding("store_damaged", call.label, f"{status}: {detail}"))
    if status == "succeeded":
        if not has_landed:
            findings.append(Finding("false_success", call.label, "the store is not as it should be"))
    elif has_landed and status != "outcome_unknown":
        findings.append(Finding("false_failure", call.label, f"it is in the store: {_miss(call, run).detail}"))
    elif has_landed or not _is_right_to_stop(call, status, wanted is None):
        findings.append(_miss(call, run))
    return findings


def _is_right_to_stop(call: Call, status: str, has_no_record: bool) -> bool:
    if has_no_record:
        return status == "failed"
    # Not seeing a write proves nothing, so doubt is as right as failure.
    return call.is_refused and status in ("failed", "outcome_unknown")
