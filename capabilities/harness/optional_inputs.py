"""A harness as it is for one run, which is given some of its optional inputs and not others."""

from collections.abc import Collection

from capabilities.harness.model import Check, Condition, Harness, Operation
from capabilities.harness.phases import Phases, checks_on
from capabilities.harness.values import SlotValue


def for_inputs(harness: Harness, given: Collection[str]) -> Harness:
    """Without the conditions and form fields of the inputs that are not given. It changes nothing a second time."""
    conditional = [each for check in harness.outcome for each in (check, *check.all_of) if each.if_given]
    if not conditional:
        return harness
    outcome = tuple(_check_for(check, given) for check in harness.outcome if _counts(check, given))
    specific = harness.model_copy(update={"outcome": outcome})
    if not harness.writes:
        return specific
    after = {read.id for reads in Phases.of(harness).confirmations for read in reads}
    # A read that only shows an optional field is not sent without it, and one that does not show it cannot confirm it.
    needless = {op.id for op in harness.operations if op.id in after and not checks_on(specific, op)}
    needless &= {check.source for check in harness.outcome if check.if_given}
    if any(check.if_given and check.source in after for check in outcome):
        needless |= {op.id for op in harness.operations if op.fallback}
    operations = tuple(_with_given_fields(op, given) for op in harness.operations if op.id not in needless)
    outcome = tuple(check for check in outcome if check.source not in needless)
    return harness.model_copy(update={"operations": operations, "outcome": outcome})


def _counts(condition: Condition, given: Collection[str]) -> bool:
    return condition.if_given is None or condition.if_given in given


def _check_for(check: Check, given: Collection[str]) -> Check:
    changes: dict[str, object] = {"all_of": tuple(each for each in check.all_of if _counts(each, given))}
    if rule := check.unchanged:
        changed = (name for name, slot in rule.set_by.items() if slot in given)
        changes["unchanged"] = rule.model_copy(update={"apart_from": (*rule.apart_from, *changed), "set_by": {}})
    return check.model_copy(update=changes)


def _with_given_fields(operation: Operation, given: Collection[str]) -> Operation:
    """The form's own value is then sent."""
    if not (operation.prefill and operation.form_fields):
        return operation
    fields = {
        name: value
        for name, value in operation.form_fields.items()
        if not isinstance(value, SlotValue) or value.slot in given
    }
    return operation.model_copy(update={"form" if operation.form is not None else "multipart": fields})
