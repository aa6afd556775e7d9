"""Collects the explanation of one edit, and makes a candidate of it."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property

from capabilities.compiler.graph.step import Step
from capabilities.compiler.sources.candidate import Candidate, EvidenceKind, binding_name
from capabilities.compiler.sources.context import SourceContext
from capabilities.compiler.sources.kinds.edits.parts import RecordPart
from capabilities.compiler.sources.kinds.edits.records import Record
from capabilities.compiler.sources.kinds.edits.scripts import Scripts
from capabilities.harness.model import Binding, Guard, Prefill
from capabilities.harness.values import Value, bindings_in, slots_in
from capabilities.web.fields import Where
from capabilities.web.text import excerpt

TEACH_AGAIN = "Nothing was sent. Teach the task on this record"


@dataclass
class Plan:
    write: Step
    record: Record
    context: SourceContext
    values: dict[Where, Value] = field(default_factory=dict)
    edits: dict[Where, object] = field(default_factory=dict)
    places: list[Where] = field(default_factory=list)
    entered: set[Where] = field(default_factory=set)
    bindings: dict[str, Binding] = field(default_factory=dict)
    needs: list[Step] = field(default_factory=list)
    guards: list[Guard] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    prefill: Prefill | None = None
    obstacle: str = ""
    accounted_for: set[object] = field(default_factory=set)
    """The identity of each part of the record that the write is known to send back or to change."""

    @cached_property
    def parts(self) -> list[RecordPart]:
        """All of the record, the main response's outermost first."""
        wholes = (self.record.whole, *self.record.others)
        return [part for whole in wholes for part in sorted([whole, *whole.members()], key=lambda e: len(e.path))]

    @cached_property
    def scripts(self) -> Scripts:
        return Scripts(self.context.graph)

    @cached_property
    def picking_inputs(self) -> frozenset[str]:
        whole = self.record.whole
        sources = (each for each in self.context.earlier.steps if each.id in {b.source for b in whole.picks.values()})
        return whole.source.inputs.union(slots_in([whole.root, dict(whole.picks)]), *(each.inputs for each in sources))

    def values_at(self, where: Where) -> dict[Where, Value]:
        """What other sources have found at a place and inside it."""
        return {at: value for at, value in self.write.values.items() if at[: len(where)] == where}

    def inputs_at(self, where: Where) -> set[str]:
        """The inputs that a place carries, itself or by a pick, apart from those that pick the record."""
        values = self.values_at(where)
        return slots_in([values, [self.write.bindings[name] for name in bindings_in(values)]]) - self.picking_inputs

    def bind(self, part: RecordPart, hint: str = "", **more: object) -> str:
        binding = part.binding(**more)
        name = binding_name(hint or part.name or "record", binding)
        self.bindings |= {**part.picks, name: binding}
        picked_from = {each.source for each in part.picks.values()}
        self.needs += [part.source, *(each for each in self.context.earlier.steps if each.id in picked_from)]
        return name

    def put(self, where: Where, value: Value) -> None:
        """Make the place one field with this value, whatever was inside it."""
        self.places.append(where)
        self.values[where], self.edits[where] = value, ""

    def guard(self, value: Value, message: str, **demand: object) -> None:
        guard = Guard.model_validate({"before": self.write.id, "value": value, "message": message, **demand})
        if all(guard.value != each.value for each in self.guards):
            self.guards.append(guard)

    def give_up(self, name: str, cause: str) -> None:
        self.obstacle = self.obstacle or f"{self.write.label} sends {quoted([name or 'a body'])}, {cause}."

    def candidate(self) -> Candidate:
        return Candidate(
            EvidenceKind.RECORD_COPY,
            tuple(self.places),
            self.values,
            bindings=self.bindings,
            needs=tuple(self.needs),
            edits=self.edits,
            prefill=self.prefill,
            entered=frozenset(self.entered),
            guards=tuple(self.guards),
            obstacle=self.obstacle,
            remarks=tuple(self.notes),
            holds_elsewhere=True,
        )


def quoted(names: Iterable[str]) -> str:
    """A few of the site's names, for a message."""
    first, *rest = dict.fromkeys(names)
    shown = ", ".join(excerpt(name, 40) for name in (first, *rest[:3]))
    return f"{shown} and more" if rest[3:] else shown
