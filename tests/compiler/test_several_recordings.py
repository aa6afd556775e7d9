"""Given the inputs of a further recording, each stage keeps only what explains both."""

from dataclasses import replace

import pytest

from capabilities.compiler.lesson import Findings, Lesson, Repetition
from capabilities.compiler.pipeline import compile_recordings
from capabilities.errors import Problem
from capabilities.harness.values import SlotValue, slots_in
from capabilities.recording.har import read_har
from tests.support.hars import entry, har
from tests.support.recordings import NAMES, load


def alone_and_together(record, first, second, effect=None):
    """The best harness from the first recording alone, and from both. `record` gives the entries for some inputs."""
    recordings = [read_har(har(*record(**inputs))) for inputs in (first, second)]
    alone = compile_recordings(recordings[:1], Lesson(first, effect=effect))
    together = compile_recordings(
        recordings[:1], Lesson(first, effect=effect, findings=Findings((Repetition(second, recordings[1]),)))
    )
    return alone[0].harness, together[0].harness


def test_a_value_that_only_happened_to_be_the_input_is_a_constant():
    def record(query):
        return [entry(f"/api/search?q={query}&index=books", {"hits": [f"All about {query}"]})]

    alone, together = alone_and_together(record, {"query": "books"}, {"query": "kettles"})
    assert alone.operations[0].query == {"q": SlotValue(slot="query"), "index": SlotValue(slot="query")}
    assert together.operations[0].query == {"q": SlotValue(slot="query"), "index": "books"}


def test_of_two_cells_that_held_the_input_the_one_that_does_so_again_picks_the_row():
    rows = [{"id": 5101, "brand": "Jade", "name": "Jade"}, {"id": 5102, "brand": "Acme", "name": "Onyx"}]

    def record(name):
        row = next(each for each in rows if each["name"] == name)
        return [entry("/api/kettles", rows), entry(f"/api/kettles/{row['id']}", {**row, "price": 4})]

    alone, together = alone_and_together(record, {"name": "Jade"}, {"name": "Onyx"})
    assert [binding.where.json_path for binding in alone.bindings.values()] == ["$.brand"]
    assert [binding.where.json_path for binding in together.bindings.values()] == ["$.name"]


def test_a_response_that_only_one_recording_has_is_not_the_answer():
    def record(query):
        offer = entry(f"/api/offers?for={query}", {"offers": ["a long list of many other things on sale today"]})
        return [entry(f"/api/search?q={query}", {"hits": [query]}), *([offer] if query == "kettles" else [])]

    alone, together = alone_and_together(record, {"query": "kettles"}, {"query": "teapots"})
    assert "offers" in [operation.id for operation in alone.operations]
    assert [operation.id for operation in together.operations] == ["search"]


def test_a_write_that_only_one_recording_sends_is_dropped():
    def record(text):
        survey = entry("/api/survey/save", {"ok": True}, "POST", {"liked": True})
        return [
            entry("/api/notes/add", {"ok": True}, "POST", {"text": text}),
            *([survey] if text == "Call Ada" else []),
        ]

    alone, together = alone_and_together(record, {"text": "Call Ada"}, {"text": "Pay Grace"}, "write")
    assert (len(alone.writes), len(together.writes)) == (2, 1)


def test_a_check_that_another_true_answer_fails_is_not_learned():
    def record(code):
        return [entry(f"/api/stock?code={code}", {"code": "KT-100", "count": 4})]  # the other code is an old one

    alone, together = alone_and_together(record, {"code": "KT-100"}, {"code": "OLD-7"})
    assert [check.json_path for check in alone.outcome if slots_in(check)] == ["$.code"]
    assert [check.part for check in together.outcome if slots_in(check)] == ["url"]


def test_records_are_not_read_from_a_place_where_another_answer_has_none():
    def record(query):
        rows = "".join(f"<li>{query} number {n}, glazed, with a cane handle</li>" for n in range(3))
        return [entry(f"/find?q={query}", f"<title>Shop</title><main><ul class={query[0] * 3}>{rows}</ul></main>")]

    alone, together = alone_and_together(record, {"query": "kettle"}, {"query": "teapot"})
    assert alone.answer.items.each == "ul.kkk > li"
    assert together.answer.items is None


def harnesses(recordings, lesson):
    try:
        return [draft.harness for draft in compile_recordings(recordings, lesson)]
    except Problem as refusal:
        return refusal.message


@pytest.mark.parametrize("name", NAMES)
def test_a_recording_never_contradicts_itself(name):
    recording, lesson = load(name)
    both = replace(lesson, findings=Findings((Repetition(lesson.inputs, recording),)))
    assert harnesses([recording], both) == harnesses([recording], lesson)
