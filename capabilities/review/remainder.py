"""Name every difference between two harnesses that no other finding explains.

It compares whole documents, so a key that the language gains is covered without a rule of its own.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from capabilities.basics import Json
from capabilities.harness.model import Harness
from capabilities.harness.values import KeyPath
from capabilities.review.checks import CHECK_KEYS
from capabilities.review.findings import FindingKind, HarnessChange
from capabilities.review.pairs import ABSENT, described, differences, document, dotted, pair_up, spelled, value_at

_LISTS = ("operations", "steps", "guards", "outcome")


@dataclass(frozen=True)
class _Difference:
    name: KeyPath
    old: object
    new: object
    old_place: KeyPath | None
    new_place: KeyPath | None
    """An entry of a list may have moved, or be in one version only."""


def remaining_changes(old: Harness, new: Harness, found: Sequence[HarnessChange]) -> Iterator[HarnessChange]:
    explained = {(each.is_in_old, place) for each in found for place in each.explained_places}
    for difference in _differences(old, new):
        if _is_explained(difference, explained):
            continue
        kind, message = _verdict(new, difference)
        is_in_old = difference.new is ABSENT
        place = difference.old_place if is_in_old else difference.new_place
        quote = f"{dotted(difference.name)}: {described(difference.old, difference.new)}"
        yield HarnessChange(kind, place or (), message, quote, is_in_old)


def _verdict(new: Harness, difference: _Difference) -> tuple[FindingKind, str]:
    if difference.name == ("metadata", "name"):
        return "change", "The tool is renamed. An import adds the new one, and the old one stays live until deleted"
    if difference.name in (("metadata", "title"), ("metadata", "description")) and (new.writes or new.steps):
        return "write", "A tool that may write is described differently to those who call and approve it"
    if difference.name[0] == "operations" and new.sign_in:
        return "change", "What the tool requests while signed in has changed"
    if difference.new is ABSENT:
        return "change", "Removed"
    return "change", "Added" if difference.old is ABSENT else "Changed"


def _differences(old: Harness, new: Harness) -> Iterator[_Difference]:
    empty: Json = {"slots": {}, "bindings": {}}
    yield from _within(_Difference((), empty | document(old, *_LISTS), empty | document(new, *_LISTS), (), ()))
    for section in _LISTS:
        # The server fills in a step's effect.
        ignored = ("effect",) if section == "steps" else ()
        before, after = ([document(each, *ignored) for each in getattr(side, section)] for side in (old, new))
        yield from _list_differences(section, before, after)


def _list_differences(section: str, old: list[Json], new: list[Json]) -> Iterator[_Difference]:
    has_ids = section in ("operations", "steps")
    pairs = pair_up(old, new, lambda each: each["id"]) if has_ids else pair_up(old, new, spelled, *CHECK_KEYS)
    for index, entry in enumerate(new):
        added = _Difference((section, entry.get("id", index)), ABSENT, entry, None, (section, index))
        was = pairs.get(index)
        yield from _within(added if was is None else replace(added, old=old[was], old_place=(section, was)))
    for index in sorted(set(range(len(old))) - set(pairs.values())):
        yield _Difference((section, old[index].get("id", index)), old[index], ABSENT, (section, index), None)
    order = [pairs[index] for index in sorted(pairs)]
    if order != sorted(order):  # of checks too, since the first that fails names the error
        before, after = (", ".join(str(old[at].get("id", at)) for at in each) for each in (sorted(order), order))
        yield _Difference((section, "order"), before, after, None, (section, "order"))


def _within(whole: _Difference) -> Iterator[_Difference]:
    if whole.old is ABSENT:
        yield whole
        return
    for path in differences(whole.old, whole.new):
        places = ((*(place or ()), *path) for place in (whole.old_place, whole.new_place))
        yield _Difference((*whole.name, *path), value_at(whole.old, path), value_at(whole.new, path), *places)


def _is_explained(difference: _Difference, explained: set[tuple[bool, KeyPath]]) -> bool:
    for is_in_old, place in ((True, difference.old_place), (False, difference.new_place)):
        if place and any((is_in_old, place[: end + 1]) in explained for end in range(len(place))):
            return True
    if difference.old is ABSENT and isinstance(difference.new, dict) and difference.new and difference.new_place:
        parts = (
            replace(difference, new=each, old_place=None, new_place=(*difference.new_place, key))
            for key, each in difference.new.items()
        )
        return all(_is_explained(part, explained) for part in parts)
    return False
