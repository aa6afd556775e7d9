"""What a task's writes sent, in the terms in which a later read may show it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from capabilities.codecs.tree import as_text
from capabilities.compiler.graph.graph import Graph
from capabilities.compiler.graph.step import Step
from capabilities.compiler.lesson import Inputs
from capabilities.compiler.matching.recorded import resolved
from capabilities.harness.values import BindingValue, SlotValue, slots_in
from capabilities.web.text import same


@dataclass(frozen=True)
class Written:
    inputs: Inputs
    carried: frozenset[str]
    """The inputs that the writes carried themselves. The others only picked what they were done to."""
    keys: Mapping[str, set[str]] = field(default_factory=dict)
    """For each input, the names under which the write and its answer had it."""
    picked: Mapping[str, tuple[str, str]] = field(default_factory=dict)
    """By its recorded value: a picked id's binding, and the name that it was sent under."""
    constants: Mapping[str, object] = field(default_factory=dict)
    chosen: frozenset[str] = frozenset()
    """The carried inputs that are one of a form's options, and so are shared by many records."""


def picked_ids(writes: Sequence[Step], graph: Graph) -> dict[str, str]:
    """The recorded value of each binding that picks one entry of a list."""
    found = {}
    for write in writes:
        sources = {graph[number].id: graph[number].response for number in write.needs}
        for name, binding in write.bindings.items():
            is_a_pick = binding.each and not (binding.optional or binding.all or binding.set)
            if is_a_pick and (text := resolved(binding, sources[binding.source or ""], graph.inputs)):
                found[name] = text
    return found


def written_by(writes: Sequence[Step], inputs: Inputs, ids: Mapping[str, str]) -> Written:
    keys: dict[str, set[str]] = {}
    picked: dict[str, tuple[str, str]] = {}
    constants: dict[str, object] = {}
    in_bodies, in_paths, chosen = set[str](), set[str](), set[str]()
    for write in writes:
        for key, change in (entry for binding in write.bindings.values() for entry in binding.set.items()):
            keys |= {name: {key} for name in slots_in(change)}
            in_bodies |= slots_in(change)
        for place in (each for each in write.fields if each.zone != "headers"):
            value = write.values.get(place.where)
            (in_paths if place.zone == "path" else in_bodies).update(slots_in(value))
            if value is None:
                constants[place.name] = place.value
            elif isinstance(value, SlotValue) and place.name:
                keys.setdefault(value.slot, set()).add(place.name)
            elif isinstance(value, BindingValue) and (write.bindings[value.binding].each or "").endswith("option"):
                for name in slots_in(write.bindings[value.binding]):
                    keys.setdefault(name, set()).add(place.name)
                    in_bodies.add(name)
                    chosen.add(name)
            elif isinstance(value, BindingValue) and value.binding in ids:
                picked[ids[value.binding]] = value.binding, place.name
    carried = frozenset(in_bodies or (in_paths if writes[-1].request.method == "PUT" else ()))
    for path, leaf in writes[-1].response.leaves():
        for name in carried - keys.keys():
            if path and same(as_text(leaf), as_text(inputs[name])):
                keys[name] = {str(path[-1])}
    return Written(inputs, carried, keys, picked, constants, frozenset(chosen))
