"""Find the same request in another recording of the task, where its values may differ."""

from collections.abc import Iterable

from capabilities.compiler.graph.graph import Graph
from capabilities.compiler.graph.step import Step
from capabilities.web.fields import fields_of


def layout_of(step: Step) -> object:
    """All that a request has in common with its repeats, apart from its path."""
    places = frozenset(each.where for each in fields_of(step.recorded_tree) if each.zone not in ("headers", "path"))
    return step.request.method, step.is_document, step.graphql_name, step.embedded, places


def counterparts(step: Step, others: Iterable[Step]) -> list[Step]:
    """Those with the same layout whose path is the most alike. A longer path must share a segment."""
    layout, path = layout_of(step), step.path
    alike = [other for other in others if len(other.path) == len(path) and layout_of(other) == layout]
    distances = [sum(one != two for one, two in zip(path, other.path, strict=True)) for other in alike]
    least = min(distances, default=0)
    nearest = [other for other, distance in zip(alike, distances, strict=True) if distance == least]
    return nearest if least < max(2, len(path)) else []


def is_in_every_recording(step: Step, graph: Graph) -> bool:
    return all(counterparts(step, other.steps) for other in graph.others)
