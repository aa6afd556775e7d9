"""Find the fields that an answer's records lack, and tell one list of records from another."""

import hashlib
import json
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from selectolax.lexbor import LexborNode

from capabilities.codecs.tree import as_text
from capabilities.harness.model import Check, Result
from capabilities.replay.reader import Reader
from capabilities.replay.results import read_items
from capabilities.web.page import label_of

MISSING: Any = object()


def records_of(each: str | None, reader: Reader, result: Result) -> list[Any]:
    """The records of data at `each`, or else those of a page as the result gives them."""
    if each:
        return reader.items(each)
    return read_items(result.items, reader.response) if result.items and reader.response.is_page else []


def field_values(record: Any, keys: Sequence[str]) -> Iterator[Any]:
    """A field's values, through any lists on the way. A null or an empty list on the way says nothing about it."""
    if not keys:
        yield record
    elif isinstance(record, list):
        for each in record:
            yield from field_values(each, keys)
    elif isinstance(record, dict) and keys[0] in record:
        yield from field_values(record[keys[0]], keys[1:])
    elif record is not None:
        yield MISSING


def is_filled(value: object) -> bool:
    return value is not MISSING and bool(as_text(value).strip())


def lacking_fields(check: Check, reader: Reader, result: Result) -> list[str]:
    """The check's fields that no record has. With no records, none is lacking."""
    records = records_of(check.each, reader, result)
    lacking = []
    for name in (*check.fields, *check.filled):
        is_lacking = False
        for value in field_values(records, name.split(".")):
            is_lacking = not is_filled(value) if name in check.filled else value is MISSING
            if not is_lacking:
                break
        if is_lacking:
            lacking.append(name)
    return lacking


def text_of_item(item: Any) -> str:
    return label_of(item) if isinstance(item, LexborNode) else as_text(item)


def items_fingerprint(items: Iterable[Any]) -> str:
    """Equal for the same records in any order."""
    return hashlib.sha256(json.dumps(sorted(map(text_of_item, items))).encode()).hexdigest()[:32]
