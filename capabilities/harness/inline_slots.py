"""Turn some of a harness's slots into constants."""

from collections.abc import Collection, Mapping
from typing import Any

from capabilities.harness.model import Harness
from capabilities.harness.values import Concat, Node, Scalar, SlotValue, slots_in


def explained(harness: Harness, inputs: Collection[str]) -> Harness:
    """Make inputs of the unexplained values that are named, and constants of the others."""
    constants = {name: slot.example for name, slot in harness.unexplained.items() if name not in inputs}
    changed = _with_constants(harness, constants)
    slots = {name: slot.model_copy(update={"unexplained": False}) for name, slot in changed.slots.items()}
    return changed.model_copy(update={"slots": slots})


def without_paging(harness: Harness) -> Harness:
    paging = harness.answer.paging
    paging_slots = slots_in([paging.start, paging.count]) if paging else set()
    unpaged = harness.model_copy(update={"result": harness.answer.model_copy(update={"paging": None, "end": None})})
    defaults = {name: harness.slots[name].default for name in paging_slots - harness.examples.keys()}
    return _with_constants(unpaged, defaults)


def without_outputs(harness: Harness) -> Harness:
    if harness.answer.outputs is None:
        return harness
    return harness.model_copy(update={"result": harness.answer.model_copy(update={"outputs": None})})


def without_options(harness: Harness) -> Harness:
    unpaged = without_paging(harness)
    defaults = {name: slot.default for name, slot in unpaged.slots.items() if not slot.is_required}
    return _with_constants(unpaged, defaults)


def _with_constants(harness: Harness, constants: Mapping[str, Scalar | None]) -> Harness:
    """Put constants in the place of slots. A field whose constant is None is left out."""

    def is_left_out(part: object) -> bool:
        return isinstance(part, SlotValue) and constants.get(part.slot, "") is None

    def inlined(part: Any) -> Any:
        if isinstance(part, SlotValue) and part.slot in constants:
            value = constants[part.slot]
            return Concat(concat=(value,), via=part.via) if part.via and value is not None else value
        if isinstance(part, Node):
            return part.model_copy(update={key: inlined(value) for key, value in part})
        if isinstance(part, dict):
            return {key: inlined(value) for key, value in part.items() if not is_left_out(value)}
        return type(part)(map(inlined, part)) if isinstance(part, list | tuple) else part

    changed: Harness = inlined(harness)
    return changed.model_copy(update={"slots": {n: slot for n, slot in harness.slots.items() if n not in constants}})
