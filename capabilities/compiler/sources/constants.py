"""The evidence for and against a value being the same for every input."""

import re
from collections.abc import Iterator

from capabilities.compiler.graph.counterparts import counterparts
from capabilities.compiler.graph.graph import Graph
from capabilities.compiler.graph.step import Step
from capabilities.compiler.sources.context import History
from capabilities.web.fields import Field, fields_of


def values_elsewhere(place: Field, step: Step, graph: Graph) -> list[set[str]]:
    """What stood in this place in each other recording that has the request."""
    found = []
    for other in graph.others:
        twins = counterparts(step, other.steps)
        if texts := {e.text for twin in twins for e in fields_of(twin.recorded_tree) if e.where == place.where}:
            found.append(texts)
    return found


def differs_elsewhere(place: Field, step: Step, graph: Graph) -> bool:
    return any(place.text not in texts for texts in values_elsewhere(place, step, graph))


def is_sent_for_any_input(place: Field, step: Step, earlier: History) -> bool:
    """Whether an earlier request that no input changes had the same value under the same name."""
    return bool(earlier.lookup(_sent_without_inputs, (step.name_of(place), place.text)))


def stands_in_a_script(place: Field, step: Step, graph: Graph) -> bool:
    """Whether the site's scripts have the value with its name. By itself, a short one is in any script."""
    name, text = re.escape(step.name_of(place)), re.escape(place.text)
    pattern = f"{name}/{text}" if place.zone == "path" else rf"""{name}["']?\s?[:=]\s?["']?{text}"""
    found = re.compile(rf"{pattern}(?![\w-])", re.IGNORECASE if place.zone == "headers" else 0)
    return any(place.text in script and found.search(script) for script in graph.recording.scripts)


def _sent_without_inputs(step: Step, graph: Graph) -> Iterator[tuple[tuple[str, str], None]]:
    if step.offers_values and not step.inputs:
        yield from (((step.name_of(each), each.text), None) for each in step.unexplained)
