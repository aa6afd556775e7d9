"""Source: an id from a write's picked address. It belongs to the picked record, wherever a read has it again."""

import re
from collections.abc import Iterator

from capabilities.compiler.graph.step import Step
from capabilities.compiler.matching.ids import pattern_for
from capabilities.compiler.sources.candidate import Candidate, EvidenceKind, by_binding, to_recorded_type
from capabilities.compiler.sources.context import SourceContext
from capabilities.harness.values import BindingValue


def propose(step: Step, context: SourceContext) -> Iterator[Candidate]:
    if step.effect != "read":
        return
    for write in context.accepted_writes():
        if not isinstance(write.url, BindingValue):
            continue
        address = write.bindings[write.url.binding]
        source = next(each for number in write.needs if (each := context.earlier.steps[number]).id == address.source)
        parts = {each.text: each for each in reversed(write.fields) if each.zone in ("path", "query")}
        for place in step.unexplained:
            if place.zone != "headers" and place.text in parts and re.search(r"\d", place.text):
                binding = address.model_copy(update={"pattern": pattern_for(parts[place.text])})
                via = to_recorded_type(place, place.text)
                yield by_binding(
                    EvidenceKind.PICKED_ITEM, place, "target_id", binding, source, expected=place.text, via=via
                )
