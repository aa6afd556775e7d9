"""Find a value in a tree of data, and the list that has the example's record."""

import json
import re
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import islice, product
from typing import Any

from capabilities.codecs.tree import JsonPath, leaves
from capabilities.compiler.by_example.field_place import FieldPlace
from capabilities.compiler.by_example.spellings import Speller, Spelling
from capabilities.compiler.matching.data_records import objects_in
from capabilities.compiler.output_example import agrees
from capabilities.harness.model import Output
from capabilities.harness.queries import json_values, to_json_path
from capabilities.harness.result_schemas import FIELD_NAME
from capabilities.replay.output_places import KEY, Row
from capabilities.web.text import words

_MOST_LEAVES, _MOST_SIGHTINGS, _MOST_PATHS, _LONGEST_NAME = 200_000, 20, 12, 40


@dataclass(frozen=True)
class _PathStep:
    """One way to write one step of a path."""

    text: str
    is_positional: bool = False
    name: str = ""


@dataclass(frozen=True)
class DataSearch:
    """Within one row, or the whole of the data."""

    row: Row
    speller: Speller

    def sightings(self, expected: Any) -> list[tuple[JsonPath, list[Spelling]]]:
        found = (
            (path, self.speller.spellings(expected, leaf)) for path, leaf in islice(leaves(self.row.data), _MOST_LEAVES)
        )
        return [(path, ways) for path, ways in found if ways]

    def keys_that_are(self, expected: Any) -> list[JsonPath]:
        """The paths of the members whose key is the value."""
        keyed = (
            (*path, key) for path, each in objects_in(self.row.data) for key in each if self.is_keyed_by_data(each, key)
        )
        return [path for path in keyed if not isinstance(expected, list) and agrees(expected, path[-1])]

    def candidates(self, expected: Any) -> Iterator[FieldPlace]:
        if self.row.key is not None:
            yield from map(
                FieldPlace(Output(attribute=KEY), ("name", "key", "id")).spelled,
                self.speller.spellings(expected, self.row.key),
            )
        sightings = sorted(self.sightings(expected), key=lambda each: (each[1][0].is_part, len(each[0])))
        for path, spellings in sightings if isinstance(expected, bool) else sightings[:_MOST_SIGHTINGS]:
            for place in self.places_of(path):
                yield from map(place.spelled, spellings)
        for path, each in objects_in(self.row.data) if isinstance(expected, list) else ():
            if agrees(expected, list(each)):
                yield from (place.moved(attribute=KEY, all=True) for place in self.places_of(path))

    def places_of(self, path: JsonPath) -> Iterator[FieldPlace]:
        ways, holder = [], self.row.data
        for key in path:
            ways.append(list(self._steps(holder, key)))
            holder = holder[key]
        keys = [key for key in path if isinstance(key, str)]
        for steps in islice(product(*ways), _MOST_PATHS):
            names = (
                [step.name for step in steps if step.name][-1:] + keys[-1:] + [" ".join(keys[-2:])] * (len(keys) > 1)
            )
            is_positional = any(step.is_positional for step in steps)
            output = Output(json_path="$" + "".join(step.text for step in steps))
            yield FieldPlace(output, tuple(names), is_positional=is_positional, looseness=len(path))

    def _steps(self, holder: Any, key: str | int) -> Iterator[_PathStep]:
        if isinstance(key, str):
            if self.is_keyed_by_data(holder, key):
                yield _PathStep("[*]")
            yield _PathStep(to_json_path((key,))[1:], is_positional=self.is_keyed_by_data(holder, key))
            return
        yield _PathStep("[*]")
        item = holder[key]
        if isinstance(item, dict) and (len(holder) > 1 or len(item) == 2):  # as in [{name: "Colour", value: "jade"}]
            for field, label in islice((each for each in item.items() if self._is_a_name(each[1])), 2):
                yield _PathStep(
                    f"[?@{to_json_path((field,))[1:]} == {json.dumps(label, ensure_ascii=False)}]", name=label
                )
        if key == 0 or not isinstance(item, dict) or not _are_alike(holder):
            yield _PathStep(f"[{key}]", is_positional=True)
        if key == len(holder) - 1 and key and isinstance(item, dict):
            yield _PathStep("[-1]", is_positional=True)

    def _is_a_name(self, value: object) -> bool:
        is_short = isinstance(value, str) and 0 < len(value) <= _LONGEST_NAME and not any(map(str.isdecimal, value))
        return is_short and self.speller.varying.isdisjoint(words(str(value)))

    def is_keyed_by_data(self, holder: Mapping[str, Any], key: str) -> bool:
        """Whether the object lists things by their ids or names, so that another answer has other keys."""
        is_the_examples = bool(words(key)) and self.speller.varying.issuperset(words(key))
        are_records = isinstance(holder[key], dict) and _are_alike(list(holder.values()))
        return (are_records or len(holder) == 1) and (is_the_examples or not FIELD_NAME.fullmatch(key))

    def lists(self, sightings: Mapping[str, list[JsonPath]], known: str | None) -> list[tuple[JsonPath, list[str]]]:
        """The path of each row that has the most of the fields, with that of its list. The likeliest first."""
        counts = Counter(
            row for paths in sightings.values() for row in {row for path in paths for row in self._rows_around(path)}
        )
        fullest = [row for row, count in counts.items() if count == max(counts.values())]
        # A group's name and one of its records are no record together.
        groups = {
            row[:depth]
            for row, count in counts.items()
            if count > 1 and len(self._at(row[:-1])) > 2
            for depth in range(len(row))
        }
        if all(row in groups for row in fullest):
            most = max((count for row, count in counts.items() if row not in groups), default=0)
            fullest = [row for row, count in counts.items() if count == most and row not in groups]
        own = {next(reversed(list(self._rows_around(path))), ()) for paths in sightings.values() for path in paths}
        rows = [row for row in fullest if to_json_path(row[:-1]) == known and (row in own or len(sightings) == 1)]
        rows = rows or [row for row in fullest if not any(other[: len(row)] == row != other for other in fullest)]
        rows.sort(key=lambda row: -len(self._at(row[:-1])))
        return [(row, self._paths_of_list(row, known)) for row in rows[:_MOST_PATHS]]

    def _at(self, path: JsonPath) -> Any:
        data = self.row.data
        for key in path:
            data = data[key]
        return data

    def _rows_around(self, path: JsonPath) -> Iterator[JsonPath]:
        for depth, key in enumerate(path):
            holder = self._at(path[:depth])
            if isinstance(key, str):
                is_a_map = len(holder) > 1 and isinstance(holder[key], dict) and _are_alike(list(holder.values()))
                is_listed = is_a_map or self.is_keyed_by_data(holder, key)
            else:  # a list in a list is one record's values, unless it has records itself
                is_listed = isinstance(holder[key], dict | list) or not (depth and isinstance(path[depth - 1], int))
            if is_listed:
                yield path[: depth + 1]

    def _paths_of_list(self, row: JsonPath, known: str | None) -> list[str]:
        exact = to_json_path(row[:-1])
        if exact == known:
            return [f"{exact}[*]"]
        steps = (
            "[*]"
            if (
                _are_alike(self._at(row[:depth]))
                if isinstance(key, int)
                else self.is_keyed_by_data(self._at(row[:depth]), key)
            )
            else to_json_path((key,))[1:]
            for depth, key in enumerate(row[:-1])
        )
        listed = f"${''.join(steps)}[*]"
        # A position is not gone by where it makes no difference: a stream may have another event before this one.
        anywhere = re.sub(r"\[\d+\]", "[*]", listed)
        return [anywhere if json_values(anywhere, self.row.data) == json_values(listed, self.row.data) else listed]


def _are_alike(items: list[Any]) -> bool:
    if not all(isinstance(each, dict) for each in items):
        return all(isinstance(each, list) for each in items)
    return all(
        2 * len(each.keys() & items[0].keys()) > len(each.keys() | items[0].keys()) for each in items[:_MOST_SIGHTINGS]
    )
