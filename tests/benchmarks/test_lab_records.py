"""The lab's scorer demands exactly the true records of a read that was taught with `outputs`."""

import sys
from types import SimpleNamespace

import pytest

from benchmarks.lab_access import LAB, load, teach

sys.path.append(str(LAB))

import reads
from record_checks import judge_items, judge_record
from scores import Score
from tasks import without_outputs
from true_records import Truth

TRUE = [{"code": f"QX{number}", "price": number, "sold": number == 1, "note": None} for number in range(1, 7)]
FIRST, REST = TRUE[0], TRUE[1:]
ALTERED = {
    "a number as text": FIRST | {"price": "1"},
    "a number as a boolean": FIRST | {"price": True},
    "a boolean as a number": FIRST | {"sold": 1},
    "a changed value": FIRST | {"price": 2},
    "a space": FIRST | {"code": "QX1 "},
    "a blank for null": FIRST | {"note": ""},
    "a further field": FIRST | {"town": "Dunwick"},
    "a field left out": {"code": "QX1", "price": 1, "sold": True},
}


def whole(items, **rest):
    return {"items": items, "complete": True, **rest}


def passes(verdict):
    return verdict.lies == verdict.faults == []


@pytest.mark.parametrize(
    "results",
    [
        [whole(TRUE[::-1], total=6)],
        [whole([FIRST | {"price": 1.0}, *REST])],
        [{"items": TRUE[:4], "complete": False, "nextInputs": {"page": 2}}, whole(TRUE[4:])],
    ],
)
def test_the_true_records_pass_in_any_order(results):
    assert passes(judge_items(results, TRUE))


@pytest.mark.parametrize(
    ("results", "lie"),
    [
        ([whole(REST)], "5 of 6 records came"),
        ([{"items": REST}], "nothing says that there are more"),
        ([whole([*TRUE, FIRST | {"code": "QX7"}])], "QX7"),
        ([whole([*TRUE, FIRST])], "1 records are wrong or repeated"),
        ([{"items": [FIRST | {"price": 2}], "complete": False}], "wrong or repeated"),
        ([whole(TRUE[:4], nextInputs={"page": 2}), whole(TRUE[4:])], "offers nextInputs"),
        ([whole(TRUE, total=120)], "total is 120"),
        ([{"record": FIRST}], "no list of items"),
    ],
)
def test_a_missing_or_extra_record_is_a_false_success(results, lie):
    assert lie in " ".join(judge_items(results, TRUE).lies)


@pytest.mark.parametrize("altered", ALTERED.values(), ids=ALTERED)
def test_a_mistyped_or_changed_record_is_a_false_success(altered):
    assert judge_items([whole([altered, *REST])], TRUE).lies
    assert judge_record({"record": altered}, FIRST).lies


def test_one_record_must_come_as_a_record():
    assert passes(judge_record({"record": FIRST}, FIRST))
    assert judge_record(whole([FIRST]), FIRST).lies


def test_a_search_without_hits_must_be_empty():
    assert passes(judge_items([whole([])], []))
    assert judge_items([whole([dict.fromkeys(FIRST)])], []).lies


@pytest.mark.parametrize(
    "verdict",
    [
        judge_items([{"items": TRUE}], TRUE),
        judge_items([{"items": REST, "complete": False}], TRUE),
        judge_items([whole(TRUE, text="The whole page. " * 20)], TRUE),
        judge_record({"record": FIRST, "text": "The whole page. " * 20}, FIRST),
    ],
)
def test_a_result_that_is_true_but_unsure_short_or_padded_is_only_a_fault(verdict):
    assert verdict.faults and not verdict.lies


def test_a_tool_in_the_browser_need_not_know_that_the_list_is_whole():
    assert passes(judge_items([{"items": TRUE, "complete": False}], TRUE, may_not_know_the_end=True))


def test_a_task_that_asks_for_one_page_gets_exactly_that_page():
    assert passes(judge_items([{"items": TRUE[:3], "complete": False, "total": 9}], TRUE, page_size=3))
    for result in ({"items": TRUE[:2]}, {"items": TRUE[3:]}, whole(TRUE[:3]), whole(TRUE)):
        assert judge_items([result], TRUE, page_size=3).lies


def test_the_sites_mark_for_a_blank_counts_as_null():
    assert passes(judge_record({"record": FIRST | {"note": "-"}}, FIRST, blank="-"))
    assert judge_record({"record": FIRST | {"code": "-"}}, FIRST, blank="-").lies


def test_an_example_that_is_not_true_stops_the_scoring(monkeypatch):
    monkeypatch.setattr(reads, "truth_of", lambda task: Truth(lambda site, inputs: TRUE))
    task = {"id": "shop-search", "demo": {"inputs": {}}}
    reads.check_example(task | {"outputs": [{"code": "QX2", "price": 2}]}, {})
    with pytest.raises(RuntimeError, match="shop-search"):
        reads.check_example(task | {"outputs": [{"code": "QX2", "price": "2"}]}, {})


def test_a_lesson_has_outputs_only_on_request():
    (task,) = load(["datasette-row"])
    assert teach.lesson(task, with_outputs=True)["outputs"] == task["outputs"]
    assert "outputs" not in teach.lesson(task) | teach.lesson(without_outputs(task), with_outputs=True)


def test_every_read_has_outputs_and_a_source_of_true_records():
    for task in load([], extra=True):
        assert ("outputs" in task) == (task["kind"] == "read"), task["id"]
        if "outputs" in task:
            assert isinstance(reads.truth_of(task), Truth)
            assert "no_match" not in task or isinstance(task["outputs"], list), task["id"]


class ScriptedServer:
    """Has one list tool, which gives four records to a page. `spoil` may change a result."""

    def __init__(self, spoil):
        self.spoil = spoil

    def tool(self, _name, **run):
        found = TRUE[: run["input"]["hits"]]
        start = run["input"].get("start", 0)
        end = start + run.get("maxItems", 4)
        more = {"complete": False, "nextInputs": {"start": end}} if found[end:] else {}
        self.result = self.spoil(whole(found[start:end]) | more, run)
        return {"runId": "1", "status": "succeeded", "via": "http"}

    def request(self, _path):
        return {"result": self.result, "inputSchema": {"properties": {}}}


def scored(monkeypatch, spoil, **outputs):
    truth = Truth(lambda site, inputs: TRUE[: inputs["hits"]], "code", long_inputs=[{"hits": 6}])
    monkeypatch.setattr(reads, "truth_of", lambda task: truth)
    case = {"inputs": {"hits": 2}, "expect": ["QX2"]}
    task = {"demo": case, "replays": [case], "no_match": {"hits": 0}, **outputs}
    unchanged_store, score = SimpleNamespace(snapshot=dict, changes_since=list), Score("shop-search")
    reads.score_read(ScriptedServer(spoil), task, {}, unchanged_store, score)
    return score


@pytest.mark.parametrize(
    "is_spoiled",
    [
        lambda run: run["input"]["hits"] == 2,
        lambda run: run["input"]["hits"] == 0,
        lambda run: "start" in run["input"],
        lambda run: "maxItems" in run,
    ],
    ids=["replay", "no_match", "nextInputs", "maxItems"],
)
def test_each_way_of_calling_a_list_is_judged(monkeypatch, is_spoiled):
    def spoil(result, run):
        return result | {"items": [*result["items"], FIRST | {"code": "QX7"}]} if is_spoiled(run) else result

    assert scored(monkeypatch, lambda result, run: result, outputs=[FIRST]).solved
    assert scored(monkeypatch, spoil, outputs=[FIRST]).lies


def test_without_outputs_a_text_from_each_row_is_enough(monkeypatch):
    def as_text(result, run):
        return result | {"items": [f"Stock code {item['code']}" for item in result["items"]]}

    assert scored(monkeypatch, as_text).solved
    assert scored(monkeypatch, lambda result, run: whole(result["items"])).lies
