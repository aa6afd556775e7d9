"""The checks that a new version of a harness has lost. A changed one counts, unless it is plainly no weaker."""

from collections.abc import Iterator, Sequence
from typing import Any

from capabilities.basics import Json
from capabilities.harness.model import Check, Guard, Harness, Slot
from capabilities.harness.phases import bindings_behind
from capabilities.harness.values import KeyPath, Node
from capabilities.review.findings import HarnessChange
from capabilities.review.pairs import described, differences, document, pair_up, requests_of, spelled

_REMOVED, _CHANGED = "A check is removed", "A check has changed, and may be weaker"
_ALL_DEMANDED = ("allOf", "fields", "filled")
_ONE_DEMANDED = ("anyOf", "oneOf")
_EXCUSES = ("allows", "control", "baseline", "recheckExample", "ifGiven")
_SIGN_IN_CHECKS = ("shows", "onlyFor", "anonymousView", "witness")
_COMPARISONS = ("equals", "contains", "mentions", "atLeast", "atMost")


def check_changes(old: Harness, new: Harness) -> Iterator[HarnessChange]:
    yield from _list_changes("outcome", _demands(old, old.outcome), _demands(new, new.outcome))
    yield from _list_changes("guards", _demands(old, old.guards), _demands(new, new.guards))
    if old.sign_in and new.sign_in:
        yield from _lost(old.sign_in, new.sign_in, ("signIn",), ("signIn",), *_SIGN_IN_CHECKS)
    yield from _operation_changes(old, new)
    for name, slot in new.slots.items():
        if name in old.slots:
            for key in _widened_limits(old.slots[name], slot):
                yield HarnessChange("check", ("slots", name, key), "An input may accept more", f"{key} of {name}")
    for name, binding in new.bindings.items():
        if binding.optional and name in old.bindings and not old.bindings[name].optional:
            yield HarnessChange("check", ("bindings", name, "optional"), "A value may now be missing", name)
    if old.operations and new.operations:
        before, after = document(old.answer), document(new.answer)
        for key in ("emptyWhen", "jumps"):
            if key in after and differences(before.get(key), after[key]):
                yield HarnessChange("check", ("result", key), "More answers may skip the list's checks", key)


def _demands(harness: Harness, checks: Sequence[Check | Guard]) -> list[Json]:
    """What each demands, with the bindings that it compares."""
    demands = [document(each, "message") for each in checks]
    for demand, check in zip(demands, checks, strict=True):
        if names := bindings_behind(harness, check):
            demand["bindings"] = {name: document(harness.bindings[name]) for name in names}
    return demands


def _list_changes(section: str, old: list[Json], new: list[Json]) -> Iterator[HarnessChange]:
    as_they_were = set(map(spelled, old))
    edited = {index: each for index, each in enumerate(new) if spelled(each) not in as_they_were}
    kept = set(map(spelled, new))
    lost = {
        index: each
        for index, each in enumerate(old)
        if spelled(each) not in kept and not any(_is_no_weaker(each, other) for other in edited.values())
    }
    old_places, new_places = list(lost), list(edited)
    pairs = pair_up(list(lost.values()), list(edited.values()), *CHECK_KEYS)
    successors = {old_places[was]: new_places[now] for now, was in pairs.items()}
    for index, demand in lost.items():
        if (successor := successors.get(index)) is None:
            yield HarnessChange("check", (section, index), _REMOVED, spelled(demand), True)
        else:
            places = tuple(differences(demand, new[successor], (section, successor)))
            places += tuple(each[2:] for each in places if each[2] == "bindings" and each[3:])
            yield HarnessChange("check", places[0], _CHANGED, described(demand, new[successor]), explains=places)


def _operation_id(demand: Json) -> str:
    return str(demand.get("from") or demand["before"])


def _subject(demand: Json) -> str:
    return spelled([_operation_id(demand), *(demand.get(key) for key in ("each", "json", "css", "part", "value"))])


CHECK_KEYS = (_subject, _operation_id)
"""What pairs an edited check with its old self."""


def _is_no_weaker(old: Json, new: Json) -> bool:
    # These turn a condition around, or count its matches, so a narrower one is no stricter.
    if old.keys() & {"absent", "appears", "unchanged"}:
        return False
    changed = {str(path[0]) for path in differences(old, new)}
    return all(_is_tightened(key, old.get(key), new.get(key)) for key in changed)


def _is_tightened(key: str, old: Any, new: Any) -> bool:
    if old is None:  # most other keys take the place of the check's own condition
        return key in _COMPARISONS
    if new is None:
        return key in _EXCUSES
    if key in _ALL_DEMANDED:
        return set(map(spelled, old)) <= set(map(spelled, new))
    return key in (*_ONE_DEMANDED, "allows") and set(map(spelled, new)) <= set(map(spelled, old))


def _lost(old: Node, new: Node, old_place: KeyPath, new_place: KeyPath, *keys: str) -> Iterator[HarnessChange]:
    before, after = document(old), document(new)
    for key in keys:
        if key in before and differences(before[key], after.get(key)):
            if key in after:
                yield HarnessChange(
                    "check", (*new_place, key), _CHANGED, f"{key}: {described(before[key], after[key])}"
                )
            else:
                yield HarnessChange("check", (*old_place, key), _REMOVED, f"{key}: {spelled(before[key])}", True)


def _operation_changes(old: Harness, new: Harness) -> Iterator[HarnessChange]:
    before = {(place[0], each.id): (place, each) for place, each in requests_of(old).items()}
    for place, operation in requests_of(new).items():
        old_place, was = before.get((place[0], operation.id), ((), None))
        if skipped := sorted(set(operation.tolerate) - set(was.tolerate if was else ())):
            yield HarnessChange("check", (*place, "tolerate"), "A built-in check is skipped", ", ".join(skipped))
        if was:
            yield from _lost(was, operation, old_place, place, "until")
            if operation.fallback and not was.fallback:
                message = "This read's checks now count only if the others fail"
                yield HarnessChange("check", (*place, "fallback"), message, operation.id)


def _widened_limits(old: Slot, new: Slot) -> Iterator[str]:
    if old.enum and not (new.enum and set(map(spelled, new.enum)) <= set(map(spelled, old.enum))):
        yield "enum"
    if old.pattern and new.pattern != old.pattern:
        yield "pattern"
    if old.minimum is not None and (new.minimum is None or new.minimum < old.minimum):
        yield "minimum"
    if old.maximum is not None and (new.maximum is None or new.maximum > old.maximum):
        yield "maximum"
    if old.type not in ("string", new.type) and (old.type, new.type) != ("number", "integer"):
        yield "type"
