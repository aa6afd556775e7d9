"""An edit as each recording has it. An explanation is kept only if it gives what was sent in all of them."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from capabilities.codecs import registry
from capabilities.codecs.tree import Nested, as_sent
from capabilities.compiler.graph.counterparts import counterparts
from capabilities.compiler.graph.graph import Graph
from capabilities.compiler.graph.step import Step
from capabilities.harness.model import Binding
from capabilities.replay.bindings import resolve_binding
from capabilities.replay.reader import Reader
from capabilities.replay.values import Scope
from capabilities.web.fields import Where

ABSENT: Any = object()
"""The value of a field that a request did not have."""


@dataclass(frozen=True)
class RecordedWrite:
    """The write, in the demonstration or in a repetition."""

    graph: Graph
    write: Step
    is_repetition: bool = False

    def read(self, binding: Binding, bindings: Mapping[str, Binding], sources: Sequence[Step]) -> Any:
        """What a binding gives in this recording, or a Problem. `sources` are steps of the demonstration."""
        source = next((each for each in sources if each.id == binding.source), None)
        if source and self.is_repetition:
            source = next(reversed(counterparts(source, self.graph.before(self.write))), None)
        if source is None:
            return None
        scope = Scope(self.graph.inputs, lambda name: self.read(bindings[name], bindings, sources))
        return resolve_binding("", binding, Reader(source.response), scope)


def samples_of(write: Step, graph: Graph) -> list[RecordedWrite]:
    """The demonstration comes first."""
    twins = ((other, twin) for other in graph.others for twin in counterparts(write, other.steps)[-1:])
    return [RecordedWrite(graph, write), *(RecordedWrite(other, twin, True) for other, twin in twins)]


@dataclass(frozen=True, eq=False)
class Sent:
    """A place in the write, with its value in each sample."""

    where: Where
    values: tuple[Any, ...]
    is_flat: bool = False
    """It is a form's field, or all of a form's fields: it has only texts."""

    @staticmethod
    def zone_of(zone: str, samples: Sequence[RecordedWrite]) -> "Sent":
        values = tuple(each.write.recorded_tree.get(zone, ABSENT) for each in samples)
        return Sent((zone,), values, zone in ("query", "form", "multipart"))

    @property
    def name(self) -> str:
        return next((key for key in reversed(self.where[1:]) if isinstance(key, str)), "")

    @property
    def example(self) -> Any:
        return as_sent(self.values[0])

    @property
    def data(self) -> Any:
        """The example, opened if it is a text that holds data."""
        return _opened(self.values[0])

    def child(self, key: str | int) -> "Sent":
        first = self.values[0]
        is_flat = registry.text_codecs()[first.encoding].is_flat if isinstance(first, Nested) else self.is_flat
        return Sent((*self.where, key), tuple(_member(_opened(each), key) for each in self.values), is_flat)

    def names(self) -> list[str]:
        """Those of any sample."""
        return list(dict.fromkeys(key for each in map(_opened, self.values) if isinstance(each, dict) for key in each))

    def as_lists(self) -> "Sent":
        """For a field that a form may send any number of times."""
        lists = ([] if each is ABSENT else each if isinstance(each, list) else [each] for each in self.values)
        return replace(self, values=tuple(lists))

    def members(self) -> Iterator["Sent"]:
        """Every place inside, down to the lists."""
        for key in self.names():
            yield (child := self.child(key))
            yield from child.members()
        if isinstance(self.data, list) and len(self.where) == 1:  # a batch of requests
            for index in range(len(self.data)):
                yield from self.child(index).members()


def _opened(value: Any) -> Any:
    return value.data if isinstance(value, Nested) else value


def _member(value: Any, key: str | int) -> Any:
    if isinstance(value, dict):
        return value.get(key, ABSENT)
    return value[key] if isinstance(value, list) and isinstance(key, int) and key < len(value) else ABSENT
