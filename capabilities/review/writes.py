"""What a new version of a harness may change on a site that the old one did not."""

from collections.abc import Iterator, Mapping
from itertools import takewhile

from capabilities.basics import Json
from capabilities.effects.declared_reads import is_surely_read
from capabilities.errors import Problem
from capabilities.harness.model import Harness, Operation
from capabilities.harness.phases import bindings_behind, sources_of
from capabilities.harness.values import KeyPath, slots_in
from capabilities.registry.sample_requests import sample_request
from capabilities.review.findings import FindingKind, HarnessChange
from capabilities.review.pairs import address_of, differences, document, dotted, requests_of

_SAFE_METHODS = ("GET", "HEAD")


def write_changes(old: Harness, new: Harness, tools: Mapping[str, Harness]) -> Iterator[HarnessChange]:
    """`tools` are the pack's, by the names that a step may call them."""
    yield from _operation_changes(old, new)
    yield from _step_changes(old, new, tools)
    trigger = new.metadata.webhook_trigger
    if trigger and trigger != old.metadata.webhook_trigger and (new.writes or new.steps):
        yield HarnessChange("write", ("metadata", "webhookTrigger"), "A webhook can now start this tool", trigger)


def _operation_changes(old: Harness, new: Harness) -> Iterator[HarnessChange]:
    before = {(place[0], each.id): each for place, each in requests_of(old).items()}
    kept_ids = {each.id for each in new.operations}
    replaces_a_read = any(each.method in _SAFE_METHODS and each.id not in kept_ids for each in old.operations)
    for place, operation in requests_of(new).items():
        was = before.pop((place[0], operation.id), None)
        address = address_of(operation)
        if was and was.effect == "write" and operation.effect == "read":
            message = "A write is now called a read, and would be sent without approval"
            yield HarnessChange("write", (*place, "effect"), message, address)
        elif operation.effect == "write" and not (was and was.effect == "write"):
            yield HarnessChange("write", place, "A new write", address)
        elif operation.effect == "write" or _may_write(operation):
            what = "A write" if operation.effect == "write" else "A read that may write"
            if not was:
                quote = ", ".join([address, *operation.permits])
                yield HarnessChange("write", place, "Only the harness's word says that this new request reads", quote)
            elif changed := _changed_places(old, was, new, operation, place):
                quote, named = _listed(address, changed, place), tuple(each for each in changed if len(each) > 1)
                yield HarnessChange("write", changed[0], f"{what} has changed", quote, explains=named)
        elif operation.method not in _SAFE_METHODS and (was.method != operation.method if was else replaces_a_read):
            message = "A read now has a method that may write, and would be sent without approval"
            yield HarnessChange("write", (*place, "method"), message, address)
    for index, operation in enumerate(old.operations):
        if operation.effect == "write" and ("operations", operation.id) in before:
            yield HarnessChange("write", ("operations", index), "A write is removed", address_of(operation), True)
    if _are_reordered([each.id for each in old.writes], [each.id for each in new.writes]):
        yield HarnessChange("write", ("operations", "order"), "The writes are sent in another order")


def _may_write(read: Operation) -> bool:
    try:
        return bool(read.permits) or not is_surely_read(read, sample_request)
    except (Problem, ValueError):  # its request cannot be built without a run
        return True


def _changed_places(old: Harness, was: Operation, new: Harness, now: Operation, place: KeyPath) -> list[KeyPath]:
    """Where a request differs, or anything that its values come from."""
    changed = differences(document(was), document(now), place)
    before, after = _origins_of_values(old, was), _origins_of_values(new, now)
    positions = {each.id: index for index, each in enumerate(new.operations)}
    for (section, name), part in after.items():
        at = (section, positions[name] if section == "operations" else name)
        changed += differences(before.get((section, name)), part, at)
    if not changed and before.keys() - after.keys():  # an earlier read is gone
        return [("operations",)]
    return changed


def _origins_of_values(harness: Harness, operation: Operation) -> dict[tuple[str, str], Json]:
    bindings = {name: harness.bindings[name] for name in sorted(bindings_behind(harness, operation))}
    # Any earlier read may set a cookie, such as the account to act on.
    earlier = takewhile(lambda each: each is not operation, harness.operations)
    source_ids = sources_of(harness, operation) | {each.id for each in earlier if each.effect == "read"}
    sources = [each for each in harness.operations if each.id in source_ids]
    parts = {("bindings", name): document(each) for name, each in bindings.items()}
    parts |= {("operations", each.id): document(each) for each in sources}
    return parts | _slot_values(harness, [operation, bindings, sources])


def _slot_values(harness: Harness, part: object) -> dict[tuple[str, str], Json]:
    """What a part's inputs give without the caller's word. Their limits count as checks."""
    return {
        ("slots", name): document(
            harness.slots[name], "description", "example", "enum", "pattern", "minimum", "maximum"
        )
        for name in sorted(slots_in(part))
    }


def _only_reads(tool: Harness | None) -> bool:
    """By its own requests. A step's `effect` is only its author's word, and a tool outside the pack is unknown."""
    if tool is None or tool.is_workflow:
        return False
    return not any(each.effect == "write" or _may_write(each) for each in requests_of(tool).values())


def _step_changes(old: Harness, new: Harness, tools: Mapping[str, Harness]) -> Iterator[HarnessChange]:
    before = {step.id: step for step in old.steps}
    may_write = [not _only_reads(tools.get(step.capability)) for step in new.steps]
    for index, step in enumerate(new.steps):
        place: KeyPath = ("steps", index)
        if not (was := before.pop(step.id, None)):
            if may_write[index]:
                yield HarnessChange("write", place, "A new step, whose tool may write", step.capability)
            else:
                yield HarnessChange("change", place, "A new step, whose tool only reads", step.capability)
            continue
        changed = differences(document(was, "effect", "select"), document(step, "effect", "select"), place)
        old_slots = _slot_values(old, was)
        for at, slot in _slot_values(new, step).items():
            changed += differences(old_slots.get(at), slot, at)
        if not changed:
            continue
        if may_write[index] or not _only_reads(tools.get(was.capability)):
            message = "A step has changed, and its tool may write"
        elif any(may_write[index:]):  # which may take its values from this one
            message = "A step has changed, and a later one may write"
        else:
            continue
        quote = _listed(step.capability, changed, place)
        yield HarnessChange("write", changed[0], message, quote, explains=tuple(changed))
    for index, step in enumerate(old.steps):
        if step.id in before:
            kind: FindingKind = "change" if _only_reads(tools.get(step.capability)) else "write"
            yield HarnessChange(kind, ("steps", index), "A step is removed", step.capability, True)
    if any(may_write) and _are_reordered([each.id for each in old.steps], [each.id for each in new.steps]):
        yield HarnessChange("write", ("steps", "order"), "The steps are run in another order")


def _are_reordered(old: list[str], new: list[str]) -> bool:
    return [each for each in old if each in new] != [each for each in new if each in old]


def _listed(what: str, changed: list[KeyPath], own: KeyPath) -> str:
    names = (dotted(each[len(own) :] if each[: len(own)] == own else each) for each in changed)
    return f"{', '.join(names)} in {what}"
