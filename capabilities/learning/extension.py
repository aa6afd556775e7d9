"""Add a lesson's new inputs to a tool that exists, as optional ones. The tool keeps its paging, checks and outputs."""

import contextlib
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from capabilities.codecs.tree import as_text
from capabilities.compiler.emit.assembly import without_unused_bindings
from capabilities.compiler.outputs.paging import answering
from capabilities.errors import Problem
from capabilities.harness.inline_slots import without_outputs
from capabilities.harness.input_changes import InputChange, only_if_given, with_changed_inputs
from capabilities.harness.lint import lint
from capabilities.harness.model import Check, Harness, Operation, Slot
from capabilities.harness.phases import sources_of
from capabilities.harness.request_fields import ZONES
from capabilities.harness.values import BindingValue, Encode, Lookup, Node, SlotValue, bindings_in, slots_in
from capabilities.harness.yaml_format import dump_harness
from capabilities.learning.proof.trials import TrialRunner
from capabilities.registry.capability import Capability, Revision, lost_comments_note, without_lineage
from capabilities.replay.paging import rows_of
from capabilities.replay.reader import Reader
from capabilities.replay.rows import new_among
from capabilities.replay.trials import Trial
from capabilities.web.text import excerpt

_MOST_OPTIONS = 100  # they become part of the tool's schema
_SEPARATELY = "Leave out `extend`, for a tool of its own."


def added_inputs(old: Harness, new: Harness) -> list[str]:
    """Those that the lesson named or chose. The tool keeps its own paging."""
    paging = new.answer.paging
    own = slots_in([paging.start, paging.count, paging.size]) if paging else set()
    return [name for name in new.inputs if name not in old.slots and name not in own]


async def with_extension(tool: Capability, lesson: Revision, trials: TrialRunner) -> Revision:
    harness = await _extended(tool.harness, lesson.harness, trials)
    if (outputs := lesson.harness.answer.outputs) and not outputs.sources:
        harness = harness.model_copy(update={"result": harness.answer.model_copy(update={"outputs": outputs})})
    added = ", ".join(name for name in harness.slots if name not in tool.harness.slots)
    trials.log.passed(
        "Can the tool take the new inputs?", f"With {added} it gave the lesson's rows, and without them its own."
    )
    note = f"Added the optional inputs {added}. {lost_comments_note(tool)}".strip()
    notes = [note, *without_lineage(tool.notes, tool.revision)]
    source = tool.source and dump_harness(harness)
    return replace(lesson, harness=harness, notes=notes, dropped=tool.dropped, source=source, proposed_outputs=None)


def with_inputs_of(old: Harness, new: Harness) -> Harness:
    """A tool that is learned again keeps its inputs as its owner has made them, wherever its requests allow that."""
    lacking = [name for name in added_inputs(new, old) if not old.slots[name].is_required]
    with contextlib.suppress(Problem):
        if lacking and not (new.writes or new.is_rendered):
            new = next(grafts(new, old, lacking), new)
    for name, slot in old.inputs.items():
        if name in new.inputs and new.slots[name].is_required and not slot.is_required:
            with contextlib.suppress(Problem):
                new = with_changed_inputs(new, {name: InputChange(optional=slot.optional, default=slot.default)})
    return new


async def _extended(old: Harness, new: Harness, trials: TrialRunner) -> Harness:
    """The first graft that answers the old example as the tool does, and the lesson's as the lesson's own tool does."""
    if old.writes or new.writes or old.is_rendered or new.is_rendered or bool(old.sign_in) < bool(new.sign_in):
        raise _refusal(
            "Only a read over plain HTTP can be extended, by a lesson of the same kind and with the same login."
        )
    if not (added := added_inputs(old, new)):
        raise Problem(
            "invalid_request", "The lesson has no input that the tool lacks. Name the new filter in `inputs`."
        )
    plain = without_outputs(old)
    before, taught = await trials.run(plain, old.examples), await trials.run(without_outputs(new), new.examples)
    if problem := before.problem or taught.problem:
        raise Problem(problem.code, f"The two could not be compared: {problem.message}")
    new = _with_listed_options(new, added, taught)
    # The lesson need not have used the tool's own inputs.
    inputs = {**dict.fromkeys(old.examples.keys() - new.examples.keys(), ""), **_values_for(added, old, new)}
    for graft in grafts(old, new, added):
        unfiltered, filtered = (
            await trials.run(without_outputs(graft), old.examples),
            await trials.run(without_outputs(graft), inputs),
        )
        if _has_the_rows_of(before, unfiltered, old, old) and _has_the_rows_of(taught, filtered, new, old):
            return graft
    raise _refusal(f"With {', '.join(added)} in its request, the tool does not give what the lesson gave.")


def _with_listed_options(lesson: Harness, added: list[str], taught: Trial) -> Harness:
    """An option that the lesson looks up on each run becomes one of a fixed list, which can be left out."""
    assert taught.execution is not None
    responses, operation, slots = taught.execution.responses, answering(lesson), dict(lesson.slots)
    for name, pick in lesson.bindings.items():
        wanted = pick.where.equals if pick.where else None
        if not (
            isinstance(wanted, SlotValue)
            and wanted.slot in added
            and pick.each
            and pick.where
            and pick.source in responses
        ):
            continue
        reader = Reader(responses[pick.source])
        pairs = ((reader.read(pick.where, item), reader.read(pick, item)) for item in reader.items(pick.each))
        codes: dict[str, str | None] = {as_text(label[0]): as_text(code[0]) for label, code in pairs if label and code}
        if 1 < len(codes) <= _MOST_OPTIONS:
            slots[wanted.slot] = slots[wanted.slot].model_copy(update={"enum": tuple(codes)})
            operation = _with_lookup(operation, name, SlotValue(slot=wanted.slot, via=(Lookup(lookup=codes),)))
    operations = tuple(operation if each.id == operation.id else each for each in lesson.operations)
    return without_unused_bindings(lesson.model_copy(update={"operations": operations, "slots": slots}))


def _with_lookup(part: Any, binding: str, value: SlotValue) -> Any:
    if isinstance(part, BindingValue) and part.binding == binding:
        return value.model_copy(update={"via": (*value.via, *part.via)})
    if isinstance(part, Node):
        return part.model_copy(update={key: _with_lookup(each, binding, value) for key, each in part})
    return {key: _with_lookup(each, binding, value) for key, each in part.items()} if isinstance(part, dict) else part


def _values_for(added: list[str], old: Harness, new: Harness) -> dict[str, object]:
    return {
        name: value for name, value in {**new.defaults, **new.examples}.items() if name in added or name in old.examples
    }


def _refusal(cause: str) -> Problem:
    return Problem("cannot_extend", f"{cause} {_SEPARATELY}")


def _has_the_rows_of(expected: Trial, got: Trial, expected_by: Harness, got_by: Harness) -> bool:
    """The two may differ in their order and in the size of a page, so one need only have the other's rows."""
    if got.problem or not (expected.answer and got.answer):
        return False
    place = rows_of(got_by.answer if got_by.answer.end else expected_by.answer)
    wanted, rows = place.read(expected.answer), place.read(got.answer)
    if not wanted:
        return expected.outcome == got.outcome
    is_cut = "nextInputs" in expected.result or "nextInputs" in got.result
    fewer, more = sorted((_without_links(wanted), _without_links(rows)), key=len)
    return bool(fewer) and not new_among(fewer, more) and (is_cut or len(rows) == len(wanted))


def _without_links(rows: list[Any]) -> list[Any]:
    """A row's link may carry the filters that led to it."""
    return [
        {key: value for key, value in row.items() if key != "href"} if isinstance(row, dict) else row for row in rows
    ]


def grafts(old: Harness, new: Harness, added: list[str]) -> Iterator[Harness]:
    """With the new inputs' fields alone, and then also with the constants that came with them."""
    target, source = answering(old), answering(new)
    if (target.method, target.url, target.path) != (source.method, source.url, source.path) or not isinstance(
        source.url, str
    ):
        raise _refusal("The lesson's list comes from another address than the tool's.")
    if elsewhere := slots_in([new.bindings, [op for op in new.operations if op is not source]]).intersection(added):
        raise _refusal(
            f"{', '.join(sorted(elsewhere))} takes a request of its own, which the tool would always have to send."
        )
    for with_constants in (False, True):
        slots: dict[str, Slot] = {name: _as_offered(new.slots[name]) for name in added}
        zones = {
            zone: _merged(getattr(target, zone), getattr(source, zone), slots, with_constants)
            for zone in ZONES.values()
            if zone != "path"
        }
        operation: Operation = target.model_copy(update=zones)
        parts = {
            "slots": old.slots | slots,
            "operations": tuple(operation if op is target else op for op in old.operations),
            "outcome": (*old.outcome, *_checks_of(new, added, old)),
        }
        graft = old.model_copy(update=parts)
        if not lint(graft) and sources_of(graft, operation) == sources_of(old, target):
            yield graft


def _as_offered(slot: Slot) -> Slot:
    """An example would be sent in every trial of the tool, so it stands in the description."""
    example = f" For example: {excerpt(as_text(slot.example), 100)}." if slot.example is not None else ""
    keys = {
        "optional": True,
        "example": None,
        "default": None,
        "description": (slot.description[:380] + example).strip(),
    }
    return slot.model_copy(update=keys)


def _merged(own: Any, taught: Any, added: dict[str, Slot], with_constants: bool) -> Any:
    """The tool's fields with the lesson's new ones. A constant that an input replaces becomes its default."""
    if isinstance(taught, SlotValue) and taught.slot in added:
        if isinstance(own, str | int | float) and (default := _given_for(own, taught, added[taught.slot])) is not None:
            added[taught.slot] = added[taught.slot].model_copy(update={"optional": False, "default": default})
        return own if slots_in(own) else taught
    if isinstance(taught, dict) and isinstance(own, dict | None):
        merged = dict(own or {})
        for key, value in taught.items():
            is_constant = not (slots_in(value) or bindings_in(value))
            if slots_in(value) & added.keys() or (key in merged and isinstance(value, dict | Encode)):
                merged[key] = _merged(merged.get(key), value, added, with_constants)
            elif with_constants and is_constant and not slots_in(merged.get(key)):
                merged[key] = value
        return merged if merged or own is not None else None
    if isinstance(taught, Encode) and isinstance(own, Encode):
        return own.model_copy(update={"value": _merged(own.value, taught.value, added, with_constants)})
    return own


def _given_for(sent: str | float, value: SlotValue, slot: Slot) -> Any:
    """The input for which this is sent, if there is one."""
    for step in value.via:
        if table := getattr(step, "lookup", None):
            return next((label for label, code in table.items() if code == as_text(sent) and label in slot.enum), None)
    return sent if not value.via and sent != "" and slot.type == "string" and isinstance(sent, str) else None


def _checks_of(new: Harness, added: list[str], old: Harness) -> Iterator[Check]:
    """The lesson's checks that the site has heeded a new input."""
    for check in new.outcome:
        named = slots_in(check) | check.control.keys() | check.baseline.keys()
        if check.source == new.answer.source and len(named) == 1 and named <= set(added) and not bindings_in(check):
            yield only_if_given(check, *named).model_copy(update={"source": old.answer.source})
