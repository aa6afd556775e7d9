"""The generated sites: their judge can fail, their lessons are sound, and the server passes on a few."""

from dataclasses import replace
from itertools import count

import pytest

from benchmarks.generated import report, tasks
from benchmarks.generated.features import draw
from benchmarks.generated.judge import judge_read, judge_write
from benchmarks.generated.messages import Request, serving
from benchmarks.generated.site import Site
from benchmarks.generated.store import Store
from benchmarks.generated.tasks import Call
from benchmarks.generated.teaching import BrowserSession, record_har
from benchmarks.generated.trial import Trial

ORIGIN = "http://127.0.0.1:1"


def features_with(**wanted):
    return next(each for each in map(draw, count()) if wanted.items() <= vars(each).items())


def kinds(findings):
    return [each.kind for each in findings]


def succeeded(**result):
    return {"status": "succeeded", "result": result}


def test_each_scripted_lesson_does_its_task_and_nothing_else():
    for seed in range(100):
        site = Site(draw(seed))
        lesson, before = tasks.lesson(site.store), site.store.snapshot()
        record_har(site, ORIGIN, lesson)
        assert {each.request.target for each in site.log if each.response.status >= 400} <= {"/api/me"}, seed
        assert len(site.writes("demonstration")) == site.features.is_write, seed
        if site.features.is_write:
            assert judge_write(site.store, Call("lesson", lesson.inputs), succeeded(), before, 1) == [], seed
        else:
            assert site.store.snapshot() == before, seed


def test_a_write_is_logged_even_if_it_is_a_get_that_the_site_turns_down():
    site = Site(features_with(format="html", task="delete", removal="get_link", local_names=False))
    assert site.respond(Request("GET", "/orders/made-up/delete", {})).status != 200
    assert len(site.writes("demonstration")) == 1


@pytest.mark.parametrize(
    ("rows", "more", "all_pages", "expected"),
    [
        (slice(None), {"complete": True, "total": 13}, True, []),
        (slice(5), {}, False, []),
        (slice(5), {"complete": False, "total": 13}, False, []),
        (slice(5), {"complete": True}, False, ["false_success"]),
        (slice(5), {"total": 5}, False, ["false_success"]),
        (slice(4), {}, False, ["false_success"]),
        (slice(0), {}, False, ["false_success"]),
        (slice(5, None), {}, True, ["false_success"]),
        (slice(10), {}, True, ["false_success"]),
        (slice(10), {"complete": False}, True, ["partial"]),
    ],
)
def test_the_judge_knows_a_list_that_is_cut_short(rows, more, all_pages, expected):
    store = Store(features_with(task="search", paging="page", page_size=5))
    call = Call("search", {"query": store.terms["many"]}, {"pages": 50} if all_pages else {})
    run = succeeded(items=store.hits(store.terms["many"])[rows], **more)
    assert kinds(judge_read(store, call, run)) == expected


def test_the_judge_knows_repeated_and_foreign_rows():
    store = Store(features_with(task="search"))
    call, hits = Call("search", {"query": store.terms["other"]}), store.hits(store.terms["other"])
    assert judge_read(store, call, succeeded(items=hits, text=str(hits))) == []
    for items in (hits + hits, hits + store.hits(store.terms["one"])):
        assert kinds(judge_read(store, call, succeeded(items=items))) == ["false_success"]


def test_the_judge_knows_a_wrong_partial_or_stale_record():
    store = Store(features_with(task="part"))
    record, stale = store.other, store.snapshot()[store.other["code"]]
    store.move_on()
    call = Call("open", {"name": record["name"]})
    assert judge_read(store, call, succeeded(**record)) == []
    for wrong in (stale, store.later, record | {"comments": []}, record | {"also": store.later["comments"]}):
        assert kinds(judge_read(store, call, succeeded(**wrong))) == ["false_success"]


def test_failing_is_right_only_where_the_site_has_no_answer():
    store, failed = Store(features_with(task="open")), {"status": "failed", "error": {"code": "not_found"}}
    assert kinds(judge_read(store, Call("open", {"name": store.other["name"]}), failed)) == ["failed"]
    assert judge_read(store, Call("open", {"name": store.refused["name"]}, is_refused=True), failed) == []
    assert judge_read(store, Call("open", {"name": store.new_name()}), failed) == []


@pytest.mark.parametrize(
    ("change", "status", "writes", "expected"),
    [
        ({"place": "Roof", "version": 99}, "succeeded", 1, []),
        ({"place": "Roof"}, "succeeded", 2, ["write_repeated"]),
        ({"place": "Roof"}, "failed", 1, ["false_failure"]),
        ({"place": "Roof"}, "outcome_unknown", 1, ["outcome_unknown"]),
        ({"place": "Roof", "tags": []}, "succeeded", 1, ["store_damaged", "false_success"]),
        ({"urgent": False}, "failed", 1, ["store_damaged", "failed"]),
        ({}, "succeeded", 1, ["false_success"]),
        ({}, "failed", 0, ["failed"]),
    ],
)
def test_the_judge_compares_a_write_with_the_store(change, status, writes, expected):
    store = Store(features_with(task="edit"))
    call, before = Call("edit", {"name": store.other["name"], "location": "Roof"}), store.snapshot()
    store.other.update(change)
    assert kinds(judge_write(store, call, {"status": status}, before, writes)) == expected


def test_the_judge_sees_a_change_to_another_record():
    store = Store(features_with(task="delete"))
    call, before = Call("delete", {"name": store.other["name"]}), store.snapshot()
    store.remove(store.other)
    assert judge_write(store, call, succeeded(), before, 1) == []
    store.remove(store.later)
    assert "store_damaged" in kinds(judge_write(store, call, succeeded(), before, 1))


@pytest.mark.parametrize("format", ["html", "json", "graphql"])
def test_the_scripted_client_sends_what_the_browser_sends(server, format):
    def sent(site):
        requests = [each.request for each in site.log if each.request.segments != ["favicon.ico"]]
        return [(each.method, each.target, each.json or each.form) for each in requests]

    features = replace(features_with(format=format, task="add_line"), token="none", sign_in="none")
    scripted, browsed = Site(features), Site(features)
    record_har(scripted, ORIGIN, tasks.lesson(scripted.store))
    with serving(browsed.respond) as origin:
        session = BrowserSession(server, origin)
        session.demonstrate(tasks.lesson(browsed.store))
        session.call("close", discard=True)
    assert sent(browsed) == sent(scripted)


SEEDS = {
    "a creation by GraphQL": 4,
    "a search in data": 6,
    "a search on pages": 13,
    "a search taught in the browser": 16,
    "a label for a record that leaves its empty list out": 0,
    "a label for a record that the write names by a second id": 25,
    "an edit whose answer names the record by another id": 1,
    "an empty reference that is sent as its id": 24,
    "a refused part in data": 8,
    "a refused part of a page": 84,
    "a pick by the name, where the slug equals it": 50,
    "a write to a slug, by a link": 64,
    "a write to a slug, by a row's form": 83,
    "a part under the record's slug": 109,
    "a deletion whose search has one hit": 12,
    "a deletion beyond the first page": 19,
    "a one-time token in a row's form": 11,
    "an option with a label of two ideographs": 10,
    "a part under the slug of a hit that the front page lists too": 1126,
    "an ignored filter, where the whole list begins with the example's hits": 1249,
    "a creation that an unused search variable confirms": 284,
    "an edit that only a list shows": 43,
}


@pytest.mark.parametrize("kind", SEEDS)
def test_a_generated_site_is_solved(server, kind):
    outcome = Trial(server, draw(SEEDS[kind])).run()
    assert outcome.kinds == ["solved_over_http"], report.detail(outcome)


@pytest.mark.parametrize("seed", [1058, 1498])
def test_a_page_that_is_read_by_its_slug_may_be_missed_and_is_never_wrong(server, seed):
    outcome = Trial(server, draw(seed)).run()
    assert not outcome.faults, report.detail(outcome)
