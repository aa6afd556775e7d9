"""Mistakes in how a harness writes, and in how it claims to confirm that."""

from collections.abc import Iterator

from capabilities.harness.model import Harness
from capabilities.harness.phases import Phases, checks_on, rests_on_a_write, sources_of
from capabilities.harness.values import LintError

_WITH_UNCHANGED = {"from", "unchanged", "json", "css", "each", "where"}


def write_errors(harness: Harness) -> Iterator[LintError]:
    operations, writes = harness.operations, harness.writes
    after = {op.id: op for op in operations[operations.index(writes[-1]) + 1 :]} if writes else {}
    opening = {op.id for op in Phases.of(harness).opening} if writes else set()
    for index, operation in enumerate(operations):
        if operation.additive and operation.effect != "write":
            yield ("operations", index, "additive"), "only a write can be additive"
        if operation.fallback and operation.id not in after:
            yield ("operations", index, "fallback"), "only a read after the last write can be a fallback"
        needed = [after[name] for name in sources_of(harness, operation) if name in after]
        if any(operation.fallback or source.fallback for source in needed):
            yield ("operations", index), "a fallback stands alone: it shares no binding with other confirming reads"
    for index, check in enumerate(harness.outcome):
        if check.appears and check.source not in after:
            yield ("outcome", index, "appears"), "'appears' is for a read that comes after the last write"
        elif check.appears and rests_on_a_write(harness, [after[check.source], check]):
            why = "this needs the write's response, so it cannot be tried before the write; leave 'appears' out"
            yield ("outcome", index, "appears"), why
        elif check.appears and (check.absent or check.every or check.any_of or check.unlike or check.format):
            why = "'appears' counts matches, so it takes none of: absent, every, anyOf, unlike, format"
            yield ("outcome", index), why
        if check.unchanged and check.source not in opening:
            yield ("outcome", index, "unchanged"), "'unchanged' is for a read that comes before the first write"
        elif check.unchanged and check.to_document().keys() - _WITH_UNCHANGED:
            yield ("outcome", index), "'unchanged' names its record by 'json', by 'css', or by 'each' and 'where' alone"
        if check.receipt and not (writes and check.source == writes[-1].id):
            yield ("outcome", index, "receipt"), "a receipt is the response to the last write"
        if check.code == "rejected" and all(check.source != write.id for write in writes):
            yield ("outcome", index, "code"), "only a write can be rejected"
        if check.control and writes:
            yield ("outcome", index, "control"), "a tool that writes is never repeated with other inputs"
    if not writes:
        return
    for reads in Phases.of(harness).confirmations:
        checks = checks_on(harness, *reads)
        if not any(check.appears for check in checks) and not rests_on_a_write(harness, [reads, checks]):
            advice = "add 'appears: new' to a check, or read the thing that the write's response names"
            yield ("outcome", harness.outcome.index(checks[0])), f"this may have held before the write; {advice}"
