"""Source: an id from a picked address. It is the picked record's, where a write or a read after it has it again."""

import re
from collections.abc import Iterator

from capabilities.compiler.graph.step import Step
from capabilities.compiler.matching.ids import is_stray_id, pattern_for
from capabilities.compiler.sources.candidate import Candidate, EvidenceKind, by_binding, to_recorded_type
from capabilities.compiler.sources.context import SourceContext
from capabilities.harness.values import BindingValue


def propose(step: Step, context: SourceContext) -> Iterator[Candidate]:
    is_a_write = context.graph.is_write and step.is_mutation
    if not (is_a_write or step.effect == "read"):
        return
    for picked in context.recent_pages() if is_a_write else context.accepted_writes():
        if not isinstance(picked.url, BindingValue):
            continue
        address = picked.bindings[picked.url.binding]
        source = next(each for number in picked.needs if (each := context.earlier.steps[number]).id == address.source)
        parts = {each.text: each for each in reversed(picked.fields) if each.zone in ("path", "query")}
        for place in step.unexplained:
            if is_a_write and not (is_stray_id(place) and picked.inputs and place.where not in step.entered):
                continue
            if place.zone != "headers" and place.text in parts and re.search(r"\d", place.text):
                binding = address.model_copy(update={"pattern": pattern_for(parts[place.text])})
                via = to_recorded_type(place, place.text)
                yield by_binding(
                    EvidenceKind.PICKED_ITEM, place, "target_id", binding, source, expected=place.text, via=via
                )
