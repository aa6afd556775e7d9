"""Source: the box or list behind a write's unexplained value. Its slot then takes what a person would choose."""

from collections.abc import Iterator

from capabilities.compiler.graph.graph import recent_forms
from capabilities.compiler.graph.step import Step
from capabilities.compiler.matching.controls import control_behind
from capabilities.compiler.sources.candidate import Candidate, EvidenceKind
from capabilities.compiler.sources.context import SourceContext
from capabilities.harness.values import SlotValue, walk


def propose(step: Step, context: SourceContext) -> Iterator[Candidate]:
    graph = context.graph
    if not (step.is_mutation and graph.slots):
        return
    uses = [node.slot for each in graph.steps for _, node in walk(each.values) if isinstance(node, SlotValue)]
    for place in step.fields:
        value = step.values.get(place.where)
        if not (isinstance(value, SlotValue) and value.slot in graph.slots and uses.count(value.slot) == 1):
            continue
        if control := control_behind(place, step.fields, recent_forms(context.earlier.steps)):
            named = control.name_among(graph.recording.actions)  # a teacher who names a box has explained it
            name, slot = named or value.slot, control.slot(example=control.chosen, unexplained=not named)
            values = {place.where: control.value(name)}
            yield Candidate(EvidenceKind.FORM_CONTROL, (place.where,), values, slots={name: slot})
