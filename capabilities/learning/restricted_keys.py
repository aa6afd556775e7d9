"""Keep a key that may not write from getting a write sent by calling it a read."""

from dataclasses import replace

from capabilities.basics import Caller
from capabilities.compiler.draft import Draft, ReadPlan
from capabilities.effects.declared_reads import doubtful_read, is_surely_read
from capabilities.errors import Problem
from capabilities.harness.model import Harness, Operation
from capabilities.registry.sample_requests import sample_request


def refuse_disguised_writes(caller: Caller, harness: Harness) -> None:
    if caller.is_restricted and (what := doubtful_read(harness, sample_request)):
        cause = f"This key may not write, so its word does not make {what} a read."
        raise Problem("forbidden", f"{cause} Teach it as a write, or have the operator teach it.")


def within_rights(caller: Caller, draft: Draft) -> Draft:
    """Limit the draft to what this key may have sent, since proving sends its reads and its witnesses."""
    if not caller.is_restricted:
        return draft
    harness = _without_permits(draft.harness)
    refuse_disguised_writes(caller, harness)
    witnesses = tuple(each for each in draft.access.witnesses if is_surely_read(each, sample_request))
    access = replace(draft.access, witnesses=witnesses)
    plan = draft.plan
    if plan and plan.visit:
        looking = plan.visit.operation.model_copy(update={"permits": ()})
        plan = replace(plan, visit=replace(plan.visit, operation=looking))
    draft = replace(draft, read_plan=draft.read_plan and _plain_reads(draft.read_plan))
    return replace(draft, harness=harness, other_form=_without_permits(draft.other_form), access=access, plan=plan)


def _plain_reads(plan: ReadPlan) -> ReadPlan:
    doubtful = {each.id for each in plan.harness.operations if not is_surely_read(each, sample_request)}
    reads = tuple(each for each in plan.reads if doubtful.isdisjoint({each.operation, *each.follows}))
    return replace(plan, reads=reads)


def _without_permits(harness: Harness) -> Harness:
    def plain(operation: Operation) -> Operation:
        return operation.model_copy(update={"permits": ()}) if operation.effect == "read" else operation

    repair = plain(harness.repair) if harness.repair else None
    return harness.model_copy(update={"operations": tuple(map(plain, harness.operations)), "repair": repair})
