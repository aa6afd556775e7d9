"""Let the page do a write that plain HTTP would get wrong. The reads around it stay as they are."""

from capabilities.compiler.emit.assembly import without_unused_bindings
from capabilities.harness.lint import lint
from capabilities.harness.model import Harness, Operation
from capabilities.harness.phases import Phases, sources_of
from capabilities.harness.values import slots_in


def with_write_in_browser(harness: Harness, visit: Operation) -> Harness | None:
    """The visit gives the answer of its last write, so it takes that write's place. None if that is not enough."""
    phases = Phases.of(harness)
    last, replaced = phases.middle[-1], {operation.id for operation in phases.middle[:-1]}
    later = [read for group in phases.confirmations for read in group]
    reads = {read.id: read for read in later if sources_of(harness, read).isdisjoint(replaced)}
    kept = reads.keys() | {read.id for read in phases.opening}
    write = visit.model_copy(update={"id": last.id, "additive": last.additive})
    parts = {
        "operations": (*phases.opening, write, *reads.values()),
        "outcome": tuple(check for check in harness.outcome if check.source in kept),
        "guards": tuple(guard for guard in harness.guards if guard.before in kept),
        "sign_in": harness.sign_in and harness.sign_in.model_copy(update={"in_browser": True}),
    }
    rendered = without_unused_bindings(harness.model_copy(update=parts))
    used = slots_in([rendered.operations, rendered.bindings, rendered.outcome, rendered.guards])
    rendered = rendered.model_copy(update={"slots": {n: slot for n, slot in harness.slots.items() if n in used}})
    return None if lint(rendered) else rendered
