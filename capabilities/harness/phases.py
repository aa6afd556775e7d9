"""The three parts of a harness that writes: the reads that open it, the writes, and the reads that confirm them."""

from dataclasses import dataclass
from typing import Self

from capabilities.harness.model import Check, Harness, Operation, Prefill
from capabilities.harness.values import BindingValue, slots_in, walk

Reads = tuple[Operation, ...]


@dataclass(frozen=True)
class Phases:
    opening: Reads
    middle: tuple[Operation, ...]
    """From the first write to the last, with any reads between them."""
    confirmations: tuple[Reads, ...]
    """Each can confirm the write by itself: first the plain reads together, then each fallback."""

    @classmethod
    def of(cls, harness: Harness) -> Self:
        operations = harness.operations
        writes = [index for index, operation in enumerate(operations) if operation.effect == "write"]
        after = operations[writes[-1] + 1 :]
        groups = [tuple(read for read in after if not read.fallback)]
        groups += [(read,) for read in after if read.fallback]
        checked = (group for group in groups if checks_on(harness, *group))
        return cls(operations[: writes[0]], operations[writes[0] : writes[-1] + 1], tuple(checked))


def confirming_read(harness: Harness) -> str | None:
    """The id of the read that is the first to show what a write has done."""
    always = {check.source for check in harness.outcome if not check.if_given}
    first = next(iter(Phases.of(harness).confirmations), ())
    return next((read.id for read in reversed(first) if read.id in always), None)


def checks_on(harness: Harness, *operations: Operation) -> list[Check]:
    """The checks on these responses. One with `unchanged` compares two responses, and is not among them."""
    sources = {operation.id for operation in operations}
    return [check for check in harness.outcome if check.source in sources and not check.unchanged]


def is_about_one_field(check: Check) -> bool:
    """Whether a confirming read's check compares a field with an input, and says itself what is wrong if it fails."""
    return bool(check.message and not check.appears and slots_in(check.equals))


def sources_of(harness: Harness, part: object) -> set[str]:
    """The operations whose responses this part of a harness needs, however indirectly."""
    return _upstream(harness, part)[0]


def bindings_behind(harness: Harness, part: object) -> set[str]:
    """The bindings that this part of a harness needs, however indirectly."""
    return _upstream(harness, part)[1]


def bindings_fed_by(harness: Harness, *, slot: str = "", binding: str = "") -> list[str]:
    """The bindings that may change when this slot or this binding does."""

    def depends(name: str) -> bool:
        operations, bindings = _upstream(harness, BindingValue(binding=name))
        slots = slots_in([operation for operation in harness.operations if operation.id in operations])
        slots |= slots_in([harness.bindings[each] for each in bindings])
        return slot in slots or binding in bindings - {name}

    return [name for name in harness.bindings if depends(name)]


def rests_on_a_write(harness: Harness, part: object) -> bool:
    return not sources_of(harness, part).isdisjoint(operation.id for operation in harness.writes)


def _upstream(harness: Harness, part: object) -> tuple[set[str], set[str]]:
    """Return the operations and the bindings that a part needs."""
    by_id = {operation.id: operation for operation in harness.operations}
    operations, bindings, pending = set[str](), set[str](), [part]
    while pending:
        for _, node in walk(pending.pop()):
            source = node.source if isinstance(node, Prefill) else None
            if isinstance(node, BindingValue) and node.binding not in bindings:
                bindings.add(node.binding)
                pending.append(harness.bindings[node.binding])
                source = harness.bindings[node.binding].source
            if source and source not in operations:
                operations.add(source)
                pending.append(by_id[source])
    return operations, bindings


def opening_of(harness: Harness) -> Harness | None:
    """The reads before the first write, as a tool of their own. They show that the session is alive."""
    reads, sign_in = Phases.of(harness).opening, harness.sign_in
    if not reads and sign_in:
        page = Operation(id="session", effect="read", method="GET", url=sign_in.page or f"{sign_in.origin}/")
        reads = (sign_in.witness or page,)
        if sign_in.witness or not (sign_in.shows or sign_in.page):
            sign_in = sign_in.model_copy(update={"anonymous_view": True, "witness": None, "shows": None})
    if not reads:
        return None
    guards = tuple(guard for guard in harness.guards if any(guard.before == read.id for read in reads))
    parts = {"operations": reads, "outcome": tuple(checks_on(harness, *reads)), "guards": guards}
    return harness.model_copy(update={**parts, "sign_in": sign_in, "result": None})
