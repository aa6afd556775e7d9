"""Add to a read's evidence what its operations show: where the inputs stand in addresses, and what is waited for."""

from collections.abc import Sequence
from dataclasses import replace

from capabilities.compiler.checks.evidence import Evidence
from capabilities.compiler.checks.polling import poll_of
from capabilities.compiler.graph.graph import Graph
from capabilities.compiler.graph.step import Step
from capabilities.harness.model import Harness
from capabilities.harness.values import slots_in


def with_operations(evidence: Evidence, harness: Harness, chain: Sequence[Step], graph: Graph) -> Evidence:
    """`chain` has the step of each of the harness's operations."""
    names = {step.id: operation.id for step, operation in zip(chain, harness.operations, strict=True)}
    answer = next(operation for operation in harness.operations if operation.id == harness.answer.source)
    guessed_polls = {}
    for step in chain:
        if (poll := poll_of(step, graph)) and poll.guess:
            guessed_polls[names[step.id]] = replace(poll.guess, start=names[poll.guess.start])
    return replace(
        evidence,
        addressed=frozenset(slots_in([answer.path, answer.query])),
        in_paths=frozenset(slots_in([operation.path for operation in harness.operations])),
        awaited=answer.until,
        is_of_a_job=any(operation.until for operation in harness.operations),
        guessed_polls=guessed_polls,
    )
