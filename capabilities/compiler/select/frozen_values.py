"""Find the values that a read's tool would send for every input, and that may be the example's alone."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from capabilities.compiler.graph.graph import Graph
from capabilities.compiler.graph.step import Step
from capabilities.compiler.matching.ids import is_a_setting, is_stray_id, names_an_id
from capabilities.compiler.matching.spellings import is_short
from capabilities.compiler.sources.constants import differs_elsewhere, stands_in_a_script, values_elsewhere
from capabilities.web.fields import ORDINARY_HEADERS, Field
from capabilities.web.text import excerpt, is_number, same
from vault.recognition import looks_random


@dataclass(frozen=True)
class FrozenValue:
    step: Step
    place: Field
    reason: str
    is_suspect: bool
    """There is evidence that it changes. Otherwise it only has the look of an id."""

    @property
    def note(self) -> str:
        value = f"{self.step.name_of(self.place)[:40]}={excerpt(self.place.text, 40)}"
        return f"Nothing explains {value} in {self.step.label}, and {self.reason}."


def frozen_values(chain: Sequence[Step], graph: Graph) -> Iterator[FrozenValue]:
    for step in chain:
        for place in step.unexplained:
            if place.where in step.left_out or (place.zone == "headers" and place.name in ORDINARY_HEADERS):
                continue
            if differs_elsewhere(place, step, graph):
                yield FrozenValue(step, place, "it was different for other inputs", is_suspect=True)
            elif step.inputs and not values_elsewhere(place, step, graph) and _may_be_an_id(place, step, graph):
                if _belongs_to_the_record(place, step, graph):
                    yield FrozenValue(step, place, "it seems to belong to the example's record", is_suspect=True)
                else:
                    yield FrozenValue(step, place, "every run sends it. If it may change, name it as an input", False)


def _may_be_an_id(place: Field, step: Step, graph: Graph) -> bool:
    """Whether it looks like one, and nothing shows that it is the site's own or the teacher's."""
    text = place.text
    is_opaque = looks_random(text) and (place.zone == "path" or names_an_id(place.name))
    if not (is_stray_id(place) or is_opaque) or is_a_setting(place) or "extensions" in place.where:
        return False
    if any(same(text, entered) for entered in graph.entered_values) or stands_in_a_script(place, step, graph):
        return False
    plain = [each for each in graph.before(step) if not each.inputs and each.hops[0] is not step.hops[0]]
    if any((step.name_of(place), text) == (each.name_of(e), e.text) for each in plain for e in each.fields):
        return False
    return is_short(text) or not (graph.is_in_a_script(text) or any(_holds(text, each) for each in plain))


def _belongs_to_the_record(place: Field, step: Step, graph: Graph) -> bool:
    """Whether it was first sent after an answer to the inputs, and such an answer has it."""
    answers = [each for each in graph.before(step) if each.inputs and each.hops[0] is not step.hops[0]]
    if not answers or any(place.text in each.sent for each in answers[:1]):
        return False
    if is_number(place.text) and is_short(place.text):
        return any(_names_as_id(place.text, each) for each in (*answers, step))
    return any(_holds(place.text, each) for each in (*answers, step))


def _names_as_id(text: str, step: Step) -> bool:
    return any(str(value) == text and names_an_id(str(path[-1:])) for path, value in step.response.leaves())


def _holds(text: str, step: Step) -> bool:
    return bool(re.search(rb"(?<![A-Za-z0-9])%s(?![A-Za-z0-9])" % re.escape(text.encode()), step.response.body))
