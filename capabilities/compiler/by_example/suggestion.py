"""Propose `outputs` to a teacher who gave none: the first record, with its plain fields."""

import re
from typing import Any

from capabilities.basics import Json
from capabilities.codecs.tree import leaves
from capabilities.compiler.matching.data_records import core_of
from capabilities.harness.model import Result
from capabilities.replay.paging import rows_of
from capabilities.replay.results import read_items
from capabilities.web.messages import Response
from capabilities.web.text import unique_name
from vault.recognition import is_credential

_MOST_FIELDS, _LONGEST_VALUE, _DEEPEST, _LONGEST_NAME = 8, 120, 2, 60
_PLAIN_NUMBER = re.compile(r"-?(0|[1-9]\d{0,8})(\.\d\d?)?", re.ASCII)


def suggested_outputs(result: Result, response: Response) -> Json | list[Json] | None:
    if result.file or not response.is_structured:
        return None
    if response.is_page:
        rows: list[Any] = read_items(result.items, response) if result.items else []
        is_list = not (result.items and result.items.pairs)
    else:
        is_list = bool(result.paging or result.end)
        rows = rows_of(result).read(response) if is_list else [core_of(response.data)[1]]
    record = _plain_fields(rows[0], is_typed=response.has_data) if rows else {}
    return ([record] if is_list else record) if record else None


def _plain_fields(row: object, *, is_typed: bool) -> Json:
    record: Json = {}
    for path, value in sorted(leaves(row), key=lambda each: len(each[0])):
        name = "_".join(map(str, path))[:_LONGEST_NAME] or "value"
        is_plain = len(path) <= _DEEPEST and all(isinstance(key, str) for key in path) and not name.startswith("_")
        if not is_plain or value in (None, "") or len(text := str(value)) > _LONGEST_VALUE or is_credential(name, text):
            continue
        is_a_number = not is_typed and _PLAIN_NUMBER.fullmatch(text)
        record[unique_name(name, record)] = (float(text) if "." in text else int(text)) if is_a_number else value
    return dict(list(record.items())[:_MOST_FIELDS])
