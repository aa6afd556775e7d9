"""Rebuild the history of the numbers in a schedule's records, from its changes and what it last saw.

Only changes are stored, so a value is taken to hold from one to the next. Where a change does not begin with the value
that the one before left, the schedule was edited in between. Nothing is known of that time, and the history has a gap.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from capabilities.automation.records import fields_of
from capabilities.automation.schedules.comparison import identity_of
from capabilities.automation.schedules.request import ScheduleSettings
from capabilities.basics import Json, digest_of
from capabilities.codecs.tree import as_text
from capabilities.web.shown_numbers import decimal_sign_in, number_in
from mcp_server.console.record_changes import differs, label_of

MOST_FIELDS = 4
MOST_RECORDS = 6
_LARGEST = 1e30
_NOT_WORDING = re.compile(r"[\d\s.,'\u2019+\u2212\u2013-]|s\b")


class HistoryPoint(NamedTuple):
    at: int
    number: float | None
    """None from when the record was gone, had no number there, or was not watched."""
    text: str


@dataclass(frozen=True)
class Series:
    label: str
    points: list[HistoryPoint]


@dataclass(frozen=True)
class NumberHistory:
    by_field: dict[str, list[Series]]
    """Those that changed last come first."""
    series_left_out: int


class _RecordEvent(NamedTuple):
    """A record's values by their paths. They are None on the side where it was not in the list."""

    at: int
    before: Json | None
    after: Json | None


def _values_in(record: Json, ignore: Sequence[str], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for name, value in record.items():
        if name in ignore:
            continue
        if isinstance(value, dict):
            yield from _values_in(value, ignore, f"{prefix}{name}.")
        elif not isinstance(value, list):
            yield prefix + name, value


def _identity(record: Any, key: Sequence[str]) -> str:
    """A schedule without a key follows one record."""
    return digest_of(identity_of(record, key)) if key else ""


def _number(value: Any, decimal_sign: str | None) -> float | None:
    number = number_in(value, decimal_sign) if isinstance(value, str) else value
    return None if number is None or isinstance(number, bool) or not abs(number) < _LARGEST else float(number)


def _decimal_signs(records: Iterable[Json]) -> dict[str, str]:
    """1,299 can be read only if another value of its field shows how the site writes decimals."""
    signs: dict[str, str] = {}
    for record in records:
        for path, value in record.items():
            if path not in signs and isinstance(value, str) and (sign := decimal_sign_in(value)):
                signs[path] = sign
    return signs


def _has_moved(path: str, before: Any, after: Any, decimal_sign: str | None) -> bool:
    """Whether these are two amounts of one thing. "Room 4" and "Suite 5" are not, and nor are "2 days ago" and 3."""
    if before == after:
        return False
    old, new = _number(before, decimal_sign), _number(after, decimal_sign)
    if old is None or new is None or old == new:
        return False
    wordings = {_NOT_WORDING.sub("", value) if isinstance(value, str) else "" for value in (before, after)}
    return len(wordings) == 1 and differs(path, before, after, ())


def _points(events: Sequence[_RecordEvent], path: str, decimal_sign: str | None, start: int) -> list[HistoryPoint]:
    def point(at: int, values: Json | None) -> HistoryPoint:
        if values is None:
            return HistoryPoint(at, None, "not in the list")
        return HistoryPoint(at, _number(values.get(path), decimal_sign), as_text(values.get(path))[:60] or "none")

    points = [point(start, events[0].before)]
    for event in events:
        before, after, last = point(event.at, event.before), point(event.at, event.after), points[-1]
        if before.number != last.number:
            points += [HistoryPoint(last.at, None, "not known"), before]
        if after.number != before.number:
            points.append(after)
    return points if points[0].number is not None else points[1:]


def history_of(
    changes: Sequence[Json], present: Sequence[Any], settings: ScheduleSettings, start: int, end: int
) -> NumberHistory:
    """`changes` come oldest first, and `present` are the records as they were at `end`."""
    key, events, labels = settings.key, defaultdict[str, list[_RecordEvent]](list), dict[str, str]()

    def values(record: Any) -> Json:
        return dict(_values_in(fields_of(record), settings.ignore))

    for change in changes:
        for pair in change["changed"]:
            identity = _identity(pair["after"], key)
            events[identity].append(_RecordEvent(change["at"], values(pair["before"]), values(pair["after"])))
            labels[identity] = label_of(fields_of(pair["after"]), key)
        for record in change["removed"]:
            events[_identity(record, key)].append(_RecordEvent(change["at"], values(record), None))
        for record in change["added"]:
            events[_identity(record, key)].append(_RecordEvent(change["at"], None, values(record)))

    identities = [_identity(record, key) for record in present]
    holders, now = Counter(identities), dict(zip(identities, map(values, present), strict=True))
    sides = (side for each in labels for event in events[each] for side in (event.before, event.after) if side)
    signs = _decimal_signs([*now.values(), *sides])

    moved_at = defaultdict[str, dict[str, int]](dict)
    for identity in labels:
        if holders[identity] > 1:  # the records that share a key cannot be told apart
            continue
        for at, before, after in events[identity]:
            for path, value in (after or {}).items():
                if before and _has_moved(path, before.get(path), value, signs.get(path)):
                    moved_at[path][identity] = at

    by_field: dict[str, list[Series]] = {}
    for path in sorted(moved_at, key=lambda path: -max(moved_at[path].values()))[:MOST_FIELDS]:
        by_field[path] = []
        for identity, _ in Counter(moved_at[path]).most_common(MOST_RECORDS):
            last_seen = _RecordEvent(end, now.get(identity), now.get(identity))
            points = _points([*events[identity], last_seen], path, signs.get(path), start)
            by_field[path].append(Series(labels[identity], points))
    return NumberHistory(by_field, sum(map(len, moved_at.values())) - sum(map(len, by_field.values())))
