"""Requests are tied to the actions that caused them."""

from dataclasses import replace

from capabilities.compiler.graph.build import build_graph
from capabilities.compiler.graph.causes import action_behind, steps_caused_by
from capabilities.compiler.lesson import Lesson
from capabilities.recording.har import read_har
from capabilities.recording.model import RecordedAction
from tests.support.hars import entry, har

RECORDING = read_har(
    har(entry("/", "<p>Notes</p>"), entry("/notes", {"id": 7}, "POST", {"text": "Tea"}), entry("/notes", [{"id": 7}]))
)


def test_a_request_belongs_to_the_last_action_before_it():
    page, write, _ = (exchange.at for exchange in RECORDING.exchanges)
    actions = RecordedAction(page, "goto"), RecordedAction(write - 20, "fill"), RecordedAction(write - 10, "click")
    graph = build_graph(replace(RECORDING, actions=actions), Lesson())
    assert [action_behind(step, graph).action for step in graph.steps] == ["goto", "click", "click"]
    assert [[step.number for step in steps_caused_by(action, graph)] for action in actions] == [[0], [], [1, 2]]


def test_nothing_in_a_har_has_a_cause():
    graph = build_graph(RECORDING, Lesson())
    assert action_behind(graph[1], graph) is None
