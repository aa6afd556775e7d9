"""A list that was asked for with the first letters of the input, from which that input was then picked."""

from collections.abc import Sequence

from capabilities.codecs.tree import as_text
from capabilities.compiler.effects import SEARCH_FIELDS
from capabilities.compiler.spotting import Inputs
from capabilities.compiler.steps import Step
from capabilities.harness.values import SlotValue, slots_in
from capabilities.web.text import fold


def complete_beginnings(chain: Sequence[Step], inputs: Inputs) -> None:
    """The tool sends the whole input. A whole word, as in type=glass, counts only in a search's own field."""
    by_id = {step.id: step for step in chain}
    for binding in [each for step in chain for each in step.bindings.values() if each.source in by_id]:
        source = by_id[binding.source or ""]
        for name in slots_in(binding.where) - slots_in(source.values):
            whole = fold(as_text(inputs[name]))
            for place in (each for each in source.unexplained if each.zone in ("query", "json", "form")):
                begun = fold(place.text)
                is_typed = " " in begun or whole[len(begun) :][:1].isalpha() or place.name.lower() in SEARCH_FIELDS
                if len(begun) > 1 and whole.startswith(begun) and is_typed:
                    source.values[place.where] = SlotValue(slot=name)
                    source.inputs.add(name)
