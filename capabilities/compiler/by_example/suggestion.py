"""Propose `outputs` to a teacher who gave none: the first record, with its plain fields."""

import re
from datetime import date
from typing import Any

from capabilities.basics import Json
from capabilities.codecs.tree import leaves
from capabilities.compiler.matching.data_records import core_of
from capabilities.harness.model import Result
from capabilities.replay.paging import rows_of
from capabilities.replay.results import read_items
from capabilities.web.messages import Response
from capabilities.web.shown_dates import moment_in
from capabilities.web.shown_numbers import number_in
from capabilities.web.text import unique_name
from vault.recognition import is_credential

_MOST_FIELDS, _LONGEST_VALUE, _DEEPEST, _LONGEST_NAME = 8, 120, 2, 60
_MOST_DATE_WORDS = 3
# With a currency's sign at most. A code may begin with a zero, or be longer.
_AMOUNT = re.compile(r"[$\u00a3\u00a5\u20a0-\u20bf]? ?-?(0|[1-9][0-9.,]{0,8})([.,][0-9]{1,2})? ?[$\u20a0-\u20bf]?")


def suggested_outputs(result: Result, response: Response) -> Json | list[Json] | None:
    if result.file or not response.is_structured:
        return None
    if response.is_page:
        rows: list[Any] = read_items(result.items, response) if result.items else []
        is_list = not (result.items and result.items.pairs)
    else:
        is_list = bool(result.paging or result.end)
        rows = rows_of(result).read(response) if is_list else [core_of(response.data)[1]]
    record = _plain_fields(rows[0], response.language if response.is_page else None) if rows else {}
    return ([record] if is_list else record) if record else None


def _plain_fields(row: object, language: str | None) -> Json:
    """`language` is None for data, which has its own types."""
    record: Json = {}
    for path, value in sorted(leaves(row), key=lambda each: len(each[0])):
        name = "_".join(map(str, path))[:_LONGEST_NAME] or "value"
        is_plain = len(path) <= _DEEPEST and all(isinstance(key, str) for key in path) and not name.startswith("_")
        if not is_plain or value in (None, "") or len(text := str(value)) > _LONGEST_VALUE or is_credential(name, text):
            continue
        record[unique_name(name, record)] = value if language is None else _typed(text, language)
    return dict(list(record.items())[:_MOST_FIELDS])


def _typed(text: str, language: str) -> str | int | float:
    if (number := number_in(text, None) if _AMOUNT.fullmatch(text) else None) is not None:
        return float(number) if number % 1 else int(number)
    day = moment_in(text, None, language) if len(text.split()) <= _MOST_DATE_WORDS and not text.isdecimal() else None
    return day.isoformat() if type(day) is date else text
