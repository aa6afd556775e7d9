"""The record that a teacher gives as `outputs`."""

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from capabilities.basics import Json
from capabilities.codecs.tree import as_text
from capabilities.errors import Problem
from capabilities.harness.model import MOST_OUTPUTS, Outputs
from capabilities.web.text import excerpt, fold, squeeze

ISO_DAY = re.compile(r"\d{4}-\d\d-\d\d")
ISO_MOMENT = re.compile(r"\d{4}-\d\d-\d\d[T ]\d\d:\d\d(:\d\d(\.\d{1,9})?)?(Z|[+-]\d\d:?\d\d)?")
_ELLIPSIS = re.compile(r"(.{15,}?) ?(…|\.\.\.)", re.DOTALL)
_MOST_RECORDS, _MOST_ENTRIES, _LONGEST_NAME, _LONGEST_VALUE = 5, 50, 64, 10_000
_SHAPE = 'Give one record, as in {"name": "Jade Kettle", "price": 401}, or for a list [{…}].'


class OutputsRefused(Problem):
    """No other way to run the task would mend this. Only the teacher can."""


@dataclass(frozen=True)
class Example:
    records: tuple[Mapping[str, Any], ...]
    is_list: bool

    @classmethod
    def parse(cls, given: object) -> "Example":
        """Raises ValueError with a sentence for the teacher."""
        records: list[Any] = given if isinstance(given, list) else [given]
        if not records or not all(isinstance(each, dict) and each for each in records):
            raise ValueError(_SHAPE)
        example = cls(tuple(records[:_MOST_RECORDS]), isinstance(given, list))
        if len(example.names) > MOST_OUTPUTS:
            raise ValueError(f"A record has {MOST_OUTPUTS} fields at most.")
        for name in example.names:
            _require_a_value(name, [record.get(name) for record in example.records])
        return example

    @classmethod
    def of(cls, outputs: Outputs | None) -> "Example | None":
        """What a tool was taught with. None if its harness does not say."""
        if outputs is None or any(each.example is None for each in outputs.fields.values()):
            return None
        record = {
            name: list(e.example) if isinstance(e.example, tuple) else e.example for name, e in outputs.fields.items()
        }
        return cls((record,), outputs.each is not None)

    @property
    def given(self) -> Json | list[Json]:
        return list(map(dict, self.records)) if self.is_list else dict(self.records[0])

    @property
    def names(self) -> list[str]:
        return list(dict.fromkeys(name for record in self.records for name in record))

    @property
    def fullest(self) -> Mapping[str, Any]:
        """The record with the most values, without its blanks."""
        filled = ({name: each for name, each in record.items() if not is_blank(each)} for record in self.records)
        return max(filled, key=len)


def is_blank(value: object) -> bool:
    return value is None or value == [] or (isinstance(value, str) and not value.strip())


def _require_a_value(name: str, values: list[Any]) -> None:
    called = excerpt(name, _LONGEST_NAME)
    if not 0 < len(name) <= _LONGEST_NAME or not name.isprintable():
        raise ValueError(f"The name {called} must have 1 to {_LONGEST_NAME} printable characters.")
    if all(map(is_blank, values)):
        raise ValueError(f"{called} is blank, so its place cannot be found. Give a record that has it.")
    for value in (each for each in values if not is_blank(each)):
        entries = value if isinstance(value, list) else [value]
        if not all(isinstance(each, str | int | float) and not is_blank(each) for each in entries):
            raise ValueError(f"{called} must be a text, a number, true or false, or a list of those. {_SHAPE}")
        is_huge = any(
            not isinstance(each, str) and not (abs(each) < 10**30 and math.isfinite(each)) for each in entries
        )
        if is_huge or len(entries) > _MOST_ENTRIES or len(as_text(value)) > _LONGEST_VALUE:
            raise ValueError(f"{called} is too long. Of a long text, give the start and end it with an ellipsis.")


def plain(text: str) -> str:
    """A stylesheet may change the case of what a page shows."""
    return squeeze(text).casefold()


def start_of(text: str) -> str:
    """The start of a text that the teacher has cut short, or "" if it is whole."""
    return cut[1] if (cut := _ELLIPSIS.fullmatch(text.strip())) else ""


def agrees(expected: Any, got: Any) -> bool:
    """Whether a field's value is the one that the teacher gave."""
    if is_blank(expected) or is_blank(got):
        return is_blank(expected) and is_blank(got)
    if isinstance(expected, list):
        return isinstance(got, list) and len(got) == len(expected) and all(map(agrees, _sorted(expected), _sorted(got)))
    if not isinstance(expected, str):
        return isinstance(got, bool) == isinstance(expected, bool) and bool(got == expected)
    if not isinstance(got, str):
        return False
    if ISO_MOMENT.fullmatch(expected) and ISO_MOMENT.fullmatch(got):
        return _to_the_minute(expected) == _to_the_minute(got)
    return plain(got) == plain(expected) or bool(
        start_of(expected) and plain(got).startswith(plain(start_of(expected)))
    )


def _sorted(values: list[Any]) -> list[Any]:
    return sorted(values, key=lambda each: fold(as_text(each)))


def _to_the_minute(text: str) -> datetime | str:
    try:
        return datetime.fromisoformat(text).replace(second=0, microsecond=0, tzinfo=None)
    except ValueError:
        return text
