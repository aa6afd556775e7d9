"""The one place that chooses among candidates.

A place goes to the candidate with the strongest evidence that holds in every recording. Among equals it goes to the
one that was proposed first, and an explanation from an earlier round gives way only to a stronger one.
"""

from collections.abc import Iterable, Iterator, Sequence

from capabilities.compiler.graph.counterparts import counterparts
from capabilities.compiler.graph.graph import Graph
from capabilities.compiler.graph.step import Step
from capabilities.compiler.matching.recorded import resolved
from capabilities.compiler.sources.candidate import Candidate
from capabilities.errors import Problem
from capabilities.harness.values import BindingValue, Concat, Generate, SecretValue, SlotValue, Value, slots_in, walk
from capabilities.replay.values import Scope
from capabilities.web.fields import Where
from capabilities.web.urls import identity, resolve


def choose(step: Step, proposed: Iterable[Candidate], graph: Graph) -> list[Candidate]:
    """The winners, in the order in which to apply them."""
    if not (candidates := sorted(proposed, key=lambda each: -each.evidence)):
        return []
    weakest_first = sorted(step.ranks, key=step.ranks.__getitem__)
    held = {part: step.ranks[where] for where in weakest_first for part in _with_parents(where)}
    taken: set[Where] = set()
    around_taken: set[Where] = set()
    chosen = []
    for candidate in candidates:
        is_free = all(
            held.get(place, 0) < candidate.evidence
            and place not in around_taken
            and taken.isdisjoint(_with_parents(place))
            for place in candidate.places
        )
        if is_free and _gives_what_was_recorded(candidate, graph) and _holds_elsewhere(candidate, step, graph):
            chosen.append(candidate)
            taken.update(candidate.places)
            around_taken.update(part for place in candidate.places for part in _with_parents(place))
    # A harness lists its bindings in the order of the request's fields.
    position = {each.where: index for index, each in enumerate(step.fields)}
    binding = [each for each in chosen if each.bindings]
    binding.sort(key=lambda each: position.get(each.places[0] if each.places else (), len(position)))
    return [*(each for each in chosen if not each.bindings), *binding]


def _with_parents(where: Where) -> Iterator[Where]:
    return (where[:depth] for depth in range(1, len(where) + 1))


def _gives_what_was_recorded(candidate: Candidate, graph: Graph) -> bool:
    if candidate.expected is None:
        return True
    (binding,), (source,) = candidate.bindings.values(), candidate.needs
    return resolved(binding, source.response, graph.inputs) == candidate.expected


def _holds_elsewhere(candidate: Candidate, step: Step, graph: Graph) -> bool:
    """Whether, in each other recording that has this request, the candidate gives what was sent there."""
    # Some differ by design from what was sent, as a whole input does from its first letters. Nothing can test those.
    if not graph.others or candidate.holds_elsewhere or not _gives(candidate, step, graph):
        return True
    for other in graph.others:
        twins = counterparts(step, other.steps)
        if twins and not any(_gives(candidate, twin, other) for twin in twins):
            return False
    return True


def _gives(candidate: Candidate, twin: Step, other: Graph) -> bool:
    """Whether the candidate, given that graph's inputs and responses, makes the values that `twin` sent."""
    sources = {source.id: counterparts(source, other.before(twin))[-1:] for source in candidate.needs}
    bound: dict[str, str] = {}
    for name, binding in candidate.bindings.items():
        # One that rests on another binding, or sends back a whole list, has no single text to compare.
        is_plain = not (binding.optional or binding.all or binding.set)
        for source in sources.get(binding.source or "", []) if is_plain else []:
            if (text := resolved(binding, source.response, other.inputs)) is None:
                return False
            bound[name] = text if candidate.url is None else resolve(source.response.url, text) or ""
    scope, sent = Scope(other.inputs, bound.__getitem__), {each.where: each.text for each in twin.fields}
    comparable = {where: value for where, value in candidate.values.items() if _is_known(value, list(bound), other)}
    try:
        if candidate.url and _is_known(candidate.url, list(bound), other):
            return identity(scope.text(candidate.url)) == identity(twin.request.url)
        return all(scope.text(value) == sent[where] for where, value in comparable.items() if where in sent)
    except Problem:
        return False


def _is_known(value: Value, bound: Sequence[str], other: Graph) -> bool:
    """Whether the value follows from that recording alone. A secret or a fresh id does not."""
    nodes = [node for _, node in walk(value) if not isinstance(node, Concat)]
    if any(isinstance(node, SecretValue | Generate) for node in nodes):
        return False
    is_read = all(node.binding in bound for node in nodes if isinstance(node, BindingValue))
    return isinstance(value, SlotValue | BindingValue | Concat) and is_read and slots_in(value) <= other.inputs.keys()
