"""Give an old harness the names of the new one, so that a rename does not look like a change wherever it is used."""

from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass
from typing import Any, TypeVar

from capabilities.harness.model import Check, Condition, Guard, Harness, Unchanged
from capabilities.harness.values import BindingValue, Node, SlotValue, walk
from capabilities.review.pairs import address_of, document, pair_up, spelled

T = TypeVar("T")


@dataclass(frozen=True)
class Renames:
    """Each new name, by the old one."""

    operations: dict[str, str]
    slots: dict[str, str]
    bindings: dict[str, str]

    def applied_to(self, harness: Harness) -> Harness:
        renamed: Harness = self._within(harness)
        operations = (op.model_copy(update={"id": self.operations.get(op.id, op.id)}) for op in renamed.operations)
        parts = {
            "operations": tuple(operations),
            "slots": _rekeyed(renamed.slots, self.slots),
            "bindings": _rekeyed(renamed.bindings, self.bindings),
        }
        return renamed.model_copy(update=parts)

    def _within(self, part: Any) -> Any:
        if isinstance(part, dict):
            return {key: self._within(each) for key, each in part.items()}
        if isinstance(part, list | tuple):
            return type(part)(map(self._within, part))
        if not isinstance(part, Node):
            return part
        fields = self._within(vars(part))
        references = (
            (Node, "source", self.operations),
            (Guard, "before", self.operations),
            (SlotValue, "slot", self.slots),
            (Condition, "if_given", self.slots),
            (BindingValue, "binding", self.bindings),
        )
        for kind, key, names in references:
            if isinstance(part, kind) and fields.get(key) in names:
                fields[key] = names[fields[key]]
        if isinstance(part, Check):
            fields |= {"control": _rekeyed(part.control, self.slots), "baseline": _rekeyed(part.baseline, self.slots)}
        if isinstance(part, Unchanged):
            fields["set_by"] = {field: self.slots.get(name, name) for field, name in part.set_by.items()}
        return part.model_copy(update=fields)


def renames_between(old: Harness, new: Harness) -> Renames:
    operations = _new_names(
        {op.id: op for op in old.operations},
        {op.id: op for op in new.operations},
        lambda op: spelled(document(op, "id")),
        address_of,
    )
    slots = _new_names(_uses_of_slots(old), _uses_of_slots(new), spelled)
    bindings = _new_names(Renames(operations, slots, {}).applied_to(old).bindings, new.bindings, spelled)
    return Renames(operations, slots, bindings)


def _new_names(old: Mapping[str, T], new: Mapping[str, T], *keys: Callable[[T], Hashable]) -> dict[str, str]:
    gone, come = [name for name in old if name not in new], [name for name in new if name not in old]
    pairs = pair_up([old[name] for name in gone], [new[name] for name in come], *keys)
    return {gone[was]: come[now] for now, was in pairs.items()}


def _uses_of_slots(harness: Harness) -> dict[str, list[list[str]]]:
    """The fields that each input fills. Checks are left out, since they may change along with the name."""
    uses: dict[str, list[list[str]]] = {name: [] for name in harness.slots}
    for place, node in walk(harness):
        if isinstance(node, SlotValue) and place[0] not in ("outcome", "guards", "repair"):
            uses[node.slot].append([key for key in place if isinstance(key, str)])
    return {name: sorted(fields) for name, fields in uses.items()}


def _rekeyed(entries: Mapping[str, T], names: Mapping[str, str]) -> dict[str, T]:
    return {names.get(name, name): each for name, each in entries.items()}
