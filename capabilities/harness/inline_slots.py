"""Turn some of a harness's slots into constants."""

from collections.abc import Collection, Mapping
from typing import Any

from capabilities.harness.model import Harness
from capabilities.harness.values import Concat, Node, Scalar, SlotValue, slots_in


def explained(harness: Harness, inputs: Collection[str]) -> Harness:
    """The unexplained values that are not named as inputs become constants."""
    changed = _with_constants(harness, {n: slot.example for n, slot in harness.unexplained.items() if n not in inputs})
    slots = {name: slot.model_copy(update={"unexplained": False}) for name, slot in changed.slots.items()}
    return changed.model_copy(update={"slots": slots})


def without_paging(harness: Harness) -> Harness:
    paging = harness.answer.paging
    own = {name for name in slots_in([paging.start, paging.count] if paging else []) if name not in harness.examples}
    unpaged = harness.model_copy(update={"result": harness.answer.model_copy(update={"paging": None})})
    return _with_constants(unpaged, {name: harness.slots[name].default for name in own})


def without_options(harness: Harness) -> Harness:
    unpaged = without_paging(harness)
    return _with_constants(
        unpaged, {name: slot.default for name, slot in unpaged.slots.items() if not slot.is_required}
    )


def _with_constants(harness: Harness, constants: Mapping[str, Scalar | None]) -> Harness:
    """A field whose constant is None is left out."""

    def is_void(thing: object) -> bool:
        return isinstance(thing, SlotValue) and constants.get(thing.slot, "") is None

    def inlined(thing: Any) -> Any:
        if isinstance(thing, SlotValue) and thing.slot in constants:
            value = constants[thing.slot]
            return Concat(concat=(value,), via=thing.via) if thing.via and value is not None else value
        if isinstance(thing, Node):
            return thing.model_copy(update={key: inlined(value) for key, value in thing})
        if isinstance(thing, dict):
            return {key: inlined(value) for key, value in thing.items() if not is_void(value)}
        return type(thing)(map(inlined, thing)) if isinstance(thing, list | tuple) else thing

    changed: Harness = inlined(harness)
    return changed.model_copy(update={"slots": {n: slot for n, slot in harness.slots.items() if n not in constants}})
