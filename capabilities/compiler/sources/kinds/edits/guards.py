"""Where the source of a value is not known, a run stops unless the record is as the example's was in that respect."""

from collections.abc import Sequence

from capabilities.codecs.tree import as_text, is_blank
from capabilities.compiler.sources.kinds.edits.conversions import is_same
from capabilities.compiler.sources.kinds.edits.parts import RecordPart
from capabilities.compiler.sources.kinds.edits.plan import TEACH_AGAIN, Plan, quoted
from capabilities.compiler.sources.kinds.edits.samples import ABSENT, Sent
from capabilities.harness.values import BindingValue, Encode


def guard_unknown_source(plan: Plan, sent: Sent) -> None:
    """For a value that could be a constant, or could have come from a field that nothing else accounts for."""
    suspects = [part for part in free_fields(plan) if _could_give(part, sent)]
    # A script that renames a field has both names.
    if plan.scripts.mentions(sent.name):
        suspects = [part for part in suspects if plan.scripts.mentions(part.name)]
    for part in suspects:
        demand_as_in_example(plan, part, f"It may be what the page sends as {quoted([sent.name])}.")


def free_fields(plan: Plan) -> list[RecordPart]:
    """The record's fields that the write is not known to send back or to change, and that never differed."""
    whole, known = plan.record.whole, plan.accounted_for
    inner = {each.identity for part in plan.parts if part.identity in known for each in part.members()}
    return [
        part
        for part in whole.members()
        if part.identity not in known | inner
        and not (part.names() or part.is_secret or part.decoded() is not part)
        and all(is_same(value, part.example) for value in part.values)
        and (part.after is None or is_same(part.after, part.example))
    ]


def demand_as_in_example(plan: Plan, part: RecordPart, why: str) -> None:
    message = f"This record's {quoted([part.label])} is not as the example's was. {why} {TEACH_AGAIN}."
    demand = {"blank": True} if is_blank(part.example) else {"one_of": (as_text(part.example),)}
    plan.guard(BindingValue(binding=plan.bind(part)), message, **demand)


def demand_no_new_fields(plan: Plan, part: RecordPart, sent_names: Sequence[str]) -> None:
    """A site that leaves empty fields out of a record has more fields than the example shows."""
    rest = BindingValue(binding=plan.bind(part, "other_fields", without=tuple(sorted({*part.names(), *sent_names}))))
    message = f"This record has fields that the example's lacked, and they could be lost. {TEACH_AGAIN}."
    plan.guard(rest, message, blank=True)


def demand_no_objects(plan: Plan, part: RecordPart) -> None:
    """An empty field does not show whether the page sends an object as it is, or only its id."""
    cause = f"This record's {quoted([part.label])} holds objects, and the example did not show how they are sent."
    as_json = Encode(encode="json", value=BindingValue(binding=plan.bind(part)))
    plan.guard(as_json, f"{cause} {TEACH_AGAIN}.", pattern=r"^(?:[^\[{]|\[[^{]|\{\})")


def _could_give(part: RecordPart, sent: Sent) -> bool:
    old, new = part.example, sent.example
    if sent.is_flat and isinstance(new, str):
        new = {"0": 0, "1": 1, "false": False, "true": True, "on": True}.get(new, new)
    if isinstance(old, bool):  # it may be sent turned round
        return new in (0, 1, ABSENT) or (sent.is_flat and new == "")
    if new is not ABSENT and not is_blank(new):
        return as_text(old) == as_text(new)
    if old is None or new is None or new is ABSENT:
        return is_blank(old)
    return is_blank(old) and (type(old) is type(new) or (old in ("", []) and new in ("", [])) or old == new)
