"""Source: the first letters of an input, which asked for the list that the input was then picked from."""

from collections.abc import Iterator

from capabilities.codecs.tree import as_text
from capabilities.compiler.graph.step import Step
from capabilities.compiler.sources.candidate import Candidate, EvidenceKind, by_value
from capabilities.compiler.sources.context import SourceContext
from capabilities.effects.classification import SEARCH_FIELDS
from capabilities.harness.values import SlotValue, slots_in
from capabilities.web.text import fold


def propose(step: Step, context: SourceContext) -> Iterator[Candidate]:
    """The tool sends the whole input."""
    if context.graph.is_write:
        return
    picks = [binding for later in context.chain for binding in later.bindings.values() if binding.source == step.id]
    for name in (name for pick in picks for name in sorted(slots_in(pick.where) - slots_in(step.values))):
        whole = fold(as_text(context.graph.inputs[name]))
        for place in (each for each in step.unexplained if each.zone in ("query", "json", "form")):
            begun = fold(place.text)
            # A whole word, as in type=glass, counts only in a search's own field.
            is_typed = " " in begun or whole[len(begun) :][:1].isalpha() or place.name.lower() in SEARCH_FIELDS
            if len(begun) > 1 and whole.startswith(begun) and is_typed:
                yield by_value(EvidenceKind.INPUT, place, SlotValue(slot=name))
