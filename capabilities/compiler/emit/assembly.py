"""Put a chain of steps together as a harness."""

from collections.abc import Mapping, Sequence

from capabilities.compiler.emit.naming import readable_names, renamed
from capabilities.compiler.graph.graph import Graph
from capabilities.compiler.graph.operations import operation_of
from capabilities.compiler.graph.step import Step
from capabilities.compiler.matching.slots import slots_for
from capabilities.compiler.outputs.scans import with_scans
from capabilities.harness.model import API_VERSION, Check, Harness, Metadata, Operation
from capabilities.harness.values import bindings_in
from capabilities.replay.error_responses import detect_error


def assemble(
    chain: Sequence[Step], operations: Sequence[Operation], checks: Sequence[Check], metadata: Metadata, graph: Graph
) -> tuple[Harness, Mapping[str, str]]:
    """The harness, and the name that each step's id has in it."""
    bindings = {name: binding for step in chain for name, binding in step.bindings.items()}
    operations, bindings = with_scans(operations, bindings, chain, graph)
    names = readable_names(operations, bindings)
    harness = Harness(
        api_version=API_VERSION,
        kind="Capability",
        metadata=metadata,
        slots=slots_for(graph.inputs, operations),
        operations=renamed(tuple(operations), names),
        bindings={names[name]: renamed(binding, names) for name, binding in bindings.items()},
        guards=renamed(tuple(guard for step in chain for guard in step.guards), names),
        outcome=renamed(tuple(checks), names),
    )
    return harness, names


def revised(harness: Harness, **parts: object) -> Harness:
    """The harness with other parts, which are held to the language's limits."""
    return Harness.model_validate({**dict(harness), **parts})


def read_operation(step: Step) -> Operation:
    """A page on the way may always look like a login page, and still hand out what the task needs."""
    error = detect_error(step.response)
    if error and error.code in ("login_required", "challenge", "error_page") and not step.inputs:
        return operation_of(step).model_copy(update={"tolerate": (error.code,)})
    return operation_of(step)


def without_unused_bindings(harness: Harness) -> Harness:
    used = bindings_in([harness.operations, harness.guards, harness.outcome])
    used |= bindings_in([harness.bindings[name] for name in used])
    return harness.model_copy(update={"bindings": {name: b for name, b in harness.bindings.items() if name in used}})
