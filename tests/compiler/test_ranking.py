"""How one explanation is chosen among several, and that choosing changes nothing that was there."""

import copy
from dataclasses import fields

import pytest
from hypothesis import given
from hypothesis import strategies as st

from capabilities.compiler.emit.reads import draft_reads
from capabilities.compiler.emit.writes import draft_write
from capabilities.compiler.graph.build import as_read, as_write, build_graph
from capabilities.compiler.graph.examples import with_examples
from capabilities.compiler.lesson import Lesson
from capabilities.compiler.login.detection import split_off_sign_in
from capabilities.compiler.sources import registry
from capabilities.compiler.sources.candidate import Candidate, EvidenceKind, by_binding
from capabilities.compiler.sources.ranking import choose
from capabilities.compiler.sources.tracing import trace
from capabilities.errors import Problem
from capabilities.harness.model import Binding
from capabilities.harness.values import SlotValue
from capabilities.recording.har import read_har
from tests.support.hars import compiled, entry, har
from tests.support.recordings import NAMES, load

GRAPH = build_graph(
    read_har(
        har(entry("/ids", {"old": "A-1", "new": "B-2"}), entry("/s", {}, "POST", {"a": {"b": "B-2", "c": 1}, "d": 2}))
    ),
    Lesson(),
)
SOURCE, STEP = GRAPH.steps
PLACES = [("json",), ("json", "a"), ("json", "a", "b"), ("json", "a", "c"), ("json", "d")]


def constant(evidence, where, text="x"):
    return Candidate(evidence, (where,), {where: text})


def overlap(one, other):
    return any(a[: len(b)] == b or b[: len(a)] == a for a in one.places for b in other.places)


@given(st.lists(st.builds(constant, st.sampled_from(EvidenceKind), st.sampled_from(PLACES)), max_size=8))
def test_a_candidate_loses_only_to_one_that_is_at_least_as_strong(proposed):
    chosen = choose(STEP, proposed, GRAPH)
    assert not any(overlap(one, other) for one in chosen for other in chosen if one is not other)
    for loser in (each for each in proposed if all(each is not winner for winner in chosen)):
        assert any(overlap(loser, winner) and winner.evidence >= loser.evidence for winner in chosen)


def test_among_equals_the_first_wins():
    first, second = (constant(EvidenceKind.INPUT, ("json", "d"), text) for text in "12")
    assert choose(STEP, [first, second], GRAPH) == [first]


def test_an_earlier_rounds_explanation_gives_way_only_to_a_stronger_one():
    step = constant(EvidenceKind.INPUT, ("json", "a", "b")).applied_to(STEP)
    assert not choose(step, [constant(EvidenceKind.INPUT, ("json", "a"))], GRAPH)
    (stronger,) = choose(step, [constant(EvidenceKind.FORM, ("json", "a"))], GRAPH)
    assert stronger.applied_to(step).values == {("json", "a"): "x"}


def test_a_binding_that_does_not_give_the_recorded_value_is_passed_over():
    place = next(each for each in STEP.fields if each.name == "b")
    wrong, right = (
        by_binding(evidence, place, "id", Binding(source=SOURCE.id, json_path=path), SOURCE, expected=place.text)
        for evidence, path in ((EvidenceKind.FORM, "$.old"), (EvidenceKind.SESSION, "$.new"))
    )
    assert choose(STEP, [wrong, right], GRAPH) == [right]


def test_a_new_source_needs_only_to_be_listed(monkeypatch):
    def propose(step, context):
        for name, example in context.graph.inputs.items():
            for place in (each for each in step.fields if each.text == f"x{example}x"):
                yield Candidate(EvidenceKind.INPUT, (place.where,), {place.where: SlotValue(slot=name)})

    search = har(entry("/api/search?q=xkettlex", {"hits": ["Jade Kettle"]}))
    with pytest.raises(Problem, match="No request in the recording holds"):
        compiled(search, query="kettle")
    monkeypatch.setattr(registry, "INPUTS", [[*registry.INPUTS[0], propose]])
    assert compiled(search, query="kettle").harness.operations[0].query == {"q": SlotValue(slot="query")}


def state_of(graph):
    steps = [
        {each.name: getattr(step, each.name) for each in fields(step) if each.name != "hops"} for step in graph.steps
    ]
    return copy.deepcopy((steps, graph.inputs, graph.slots, graph.notes, list(graph.added)))


@pytest.mark.parametrize("name", [name for name in NAMES if name.startswith(("reads/", "writes/"))])
def test_no_stage_changes_the_graph_that_it_is_given(name):
    recording, lesson = load(name)
    graph = with_examples(split_off_sign_in(build_graph(recording, lesson)))
    before = state_of(graph)
    prepare, draft = (as_write, draft_write) if name.startswith("writes/") else (as_read, draft_reads)
    traced = trace(prepare(graph))
    after_tracing = state_of(traced)
    assert draft(traced)
    assert (state_of(graph), state_of(traced)) == (before, after_tracing)
