"""Tie requests to the actions that caused them.

A request belongs to the last action before it, so one that a timer sent counts as that action's too. A HAR has no
actions, and nothing in it has a cause.
"""

from capabilities.compiler.graph.graph import Graph
from capabilities.compiler.graph.step import Step
from capabilities.recording.model import RecordedAction


def action_behind(step: Step, graph: Graph) -> RecordedAction | None:
    return next((action for action in reversed(graph.recording.actions) if action.at <= step.sent_at), None)


def steps_caused_by(action: RecordedAction, graph: Graph) -> list[Step]:
    """The steps from this action until the next one, with those made from them, such as a write's landing."""
    end = min((later.at for later in graph.recording.actions if later.at > action.at), default=float("inf"))
    return [step for step in graph.steps if action.at <= step.sent_at < end]
