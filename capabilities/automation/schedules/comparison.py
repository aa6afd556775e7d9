"""Compare a run's records with those that were last seen. Nothing here touches a store or a site."""

from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field
from typing import Any

from capabilities.automation.schedules.relative_times import without_relative_times
from capabilities.automation.schedules.request import MOST_RECORDS
from capabilities.basics import Json, digest_of
from capabilities.errors import Problem
from capabilities.harness.choices import choose_from
from capabilities.web.text import squeeze


@dataclass(frozen=True)
class SeenRecords:
    """A schedule's row holds the last of these by its fields' names."""

    records: list[Any]
    is_list: bool = True
    is_whole: bool = True
    """Nothing says that the list goes on."""
    is_proved_whole: bool = False


@dataclass
class RecordChanges:
    added: list[Any] = field(default_factory=list)
    removed: list[Any] = field(default_factory=list)
    changed: list[Json] = field(default_factory=list)

    def __bool__(self) -> bool:
        return bool(self.added or self.removed or self.changed)


def require_fields(records: Sequence[Any], key: Sequence[str]) -> None:
    """A key that no record has would make them all one."""
    fields = {name for record in records if isinstance(record, dict) for name in record}
    for name in key:
        if records and name not in fields:
            raise Problem("invalid_request", f"key: no record has {name!r}; {choose_from(name, sorted(fields))}.")


def _compared(value: Any, ignored: Collection[str], rewrite: Callable[[str], str]) -> Any:
    if isinstance(value, dict):
        kept = ((name, each) for name, each in value.items() if name not in ignored and each is not None)
        return {name: _compared(each, ignored, rewrite) for name, each in kept}
    if isinstance(value, list):  # a new order is no change, at any depth
        return sorted(digest_of(_compared(each, ignored, rewrite)) for each in value)
    if isinstance(value, float) and value.is_integer():
        return int(value)
    return rewrite(squeeze(value)) if isinstance(value, str) else value


def identity_of(record: Any, key: Sequence[str]) -> object:
    """What a record has in common with its earlier and later selves."""
    parts = [record.get(name) for name in key] if isinstance(record, dict) else [record]
    if all(part is None for part in parts):  # it has no key, and so is like no other record
        return [None, record]
    return [_compared(part, (), str) for part in parts]


def _paired(
    old: Sequence[Any], new: Sequence[Any], identity: Callable[[Any], object]
) -> tuple[list[tuple[Any, Any]], list[Any], list[Any]]:
    """Pair those of one identity, in order. Return the pairs, and what is left of each side."""
    places = defaultdict[str, list[int]](list)
    for place in reversed(range(len(old))):
        places[digest_of(identity(old[place]))].append(place)
    pairs, unpaired, taken = [], [], set[int]()
    for record in new:
        if waiting := places.get(digest_of(identity(record))):
            taken.add(place := waiting.pop())
            pairs.append((old[place], record))
        else:
            unpaired.append(record)
    return pairs, [record for place, record in enumerate(old) if place not in taken], unpaired


def compare(
    before: SeenRecords, now: SeenRecords, key: Sequence[str], ignore: Collection[str]
) -> tuple[RecordChanges, SeenRecords]:
    """Return the changes, and what to compare the next run with."""
    _, old, new = _paired(before.records, now.records, lambda record: _compared(record, ignore, str))
    if old and new:
        _, old, new = _paired(old, new, lambda record: _compared(record, ignore, without_relative_times))
    pairs: list[tuple[Any, Any]] = []
    if key:
        pairs, old, new = _paired(old, new, lambda record: identity_of(record, key))
    elif not (before.is_list or now.is_list):
        pairs, old, new = _paired(old, new, lambda _: None)
    changes = RecordChanges(new, old, [{"before": was, "after": after} for was, after in pairs])
    # A tool that could once tell that it had the whole list, and now cannot, may well have missed some of it.
    if now.is_whole and (now.is_proved_whole or not before.is_proved_whole):
        return changes, now
    changes.removed = []
    remembered = [*now.records, *old][:MOST_RECORDS]
    return changes, SeenRecords(remembered, now.is_list, now.is_whole, before.is_proved_whole)
