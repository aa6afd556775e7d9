"""A form with numbered rows. The example's number means another row in another record."""

import re

from capabilities.codecs.tree import is_blank
from capabilities.compiler.graph.step import REMOVED
from capabilities.compiler.matching.data_records import matching_an_input
from capabilities.compiler.sources.kinds.edits.guards import demand_as_in_example
from capabilities.compiler.sources.kinds.edits.plan import Plan
from capabilities.harness.model import FormRow

_NUMBERED = re.compile(r"(.*[\[_.:$-]\d+[\]_.:$-]+\[?)(\D+)")


def explain_rows(plan: Plan, zone: str) -> set[str]:
    """Name the row that the write fills or changes by what is in it. Returns the fields that this settles."""
    form, write = plan.record.whole, plan.write
    changed = {name: match for name in write.tree[zone] if (match := _NUMBERED.fullmatch(name))}
    prefixes = {match[1] for match in changed.values()}
    if not (changed and write.prefill and (form.source.inputs or _has_filled_rows(plan, prefixes))):
        return set()
    if len(prefixes) == 1 and (row := _row(plan, zone, prefixes.pop(), list(changed))):
        plan.prefill = write.prefill.model_copy(update={"row": row})
        return set(changed)
    empty = [name for name in changed if is_blank(form.child(name).example)]
    for name in empty:
        demand_as_in_example(plan, form.child(name), "The example added a row in its place.")
    return set(empty)


def _has_filled_rows(plan: Plan, prefixes: set[str]) -> bool:
    shapes = {_shape(each) for each in prefixes}
    filled = (_NUMBERED.fullmatch(name) for name, value in plan.record.whole.example.items() if value)
    return any(match and _shape(match[1]) in shapes for match in filled)


def _row(plan: Plan, zone: str, prefix: str, changed: list[str]) -> FormRow | None:
    fields = plan.record.whole.example
    if not all(name in fields for name in changed):
        return None  # a script has added the row
    cells = {name.removeprefix(prefix): value for name, value in fields.items() if name.startswith(prefix)}
    sent = plan.write.tree[zone]
    taken = plan.picking_inputs.union(
        *(plan.inputs_at((zone, name)) for name in sent if sent[name] != fields.get(name))
    )
    inputs = {name: each for name, each in plan.context.graph.inputs.items() if name not in taken}
    for field, value in cells.items():
        if (found := matching_an_input({field: value}, inputs)) and found.equals:
            if prefix + field in sent:  # it holds the input only because the input names the row
                plan.places.append((zone, prefix + field))
                plan.edits[zone, prefix + field] = REMOVED
            return FormRow(prefix=prefix, field=field, equals=found.equals)
    for name in changed:
        column = {key: value for key, value in fields.items() if _shape(key) == _shape(name)}
        first_empty = next((key for key, value in column.items() if value == ""), "")
        if first_empty == name and len(column) > 1 and plan.inputs_at((zone, name)) and _is_new(prefix, fields):
            return FormRow(prefix=prefix, field=name.removeprefix(prefix), equals="")
    return None


def _is_new(prefix: str, fields: dict[str, object]) -> bool:
    """Whether the row has only defaults: nothing that the form's last row lacks."""
    last = {_shape(name): value for name, value in fields.items()}
    return all(value == last[_shape(name)] for name, value in fields.items() if name.startswith(prefix))


def _shape(name: str) -> str:
    return re.sub(r"\d+", "0", name)
