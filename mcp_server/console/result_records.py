"""Find the records that a result is about. A site's own JSON may also have facets, menus and counts."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from capabilities.automation.records import fields_of
from capabilities.basics import Json
from capabilities.codecs.tree import as_text
from capabilities.compiler.matching.data_records import IDENTIFYING_KEYS
from capabilities.harness.model import Result
from capabilities.harness.queries import to_json_path
from capabilities.web.text import contains

_SAMPLED = 20
_SHORTEST_TELLING_INPUT = 3  # a page number is in any list
_OF_A_PAGE = {"title", "text", "links"}


@dataclass(frozen=True)
class FoundRecords:
    path: tuple[str, ...]
    records: list[Any]
    is_list: bool


def records_about(result: Json, spec: Result | None, inputs: Json) -> FoundRecords:
    """`spec` is the tool's description of its result, if that is known."""
    for name in ("items", "records"):
        if isinstance(result.get(name), list):
            return FoundRecords((name,), result[name], is_list=True)
    if isinstance(result.get("record"), dict):
        return FoundRecords(("record",), [result["record"]], is_list=False)
    if result.keys() >= _OF_A_PAGE:
        return FoundRecords((), [{"title": result["title"], "text": result["text"]}], is_list=False)
    asked = [text for text in map(as_text, inputs.values()) if len(text) >= _SHORTEST_TELLING_INPUT]

    def evidence(found: FoundRecords) -> tuple[bool, bool, int, int]:
        return _is_paged(found, spec), _repeats_an_input(found, asked), _width(found, spec), len(found.records)

    return max(_candidates(result, ()), key=evidence, default=FoundRecords((), [result], is_list=False))


def _candidates(data: Json, path: tuple[str, ...]) -> Iterator[FoundRecords]:
    """Each list that keys alone lead to, and each object with an id or a name of its own."""
    if not IDENTIFYING_KEYS.isdisjoint(data):
        yield FoundRecords(path, [data], is_list=False)
    for name, value in data.items():
        if isinstance(value, dict):
            yield from _candidates(value, (*path, name))
        elif isinstance(value, list) and (len(data) == 1 or all(isinstance(each, dict) for each in value)):
            yield FoundRecords((*path, name), value, is_list=True)


def _is_paged(found: FoundRecords, spec: Result | None) -> bool:
    """The tool's path begins at the response, of which the result may be a part."""
    paged = spec.paging.json_path if spec and spec.paging else None
    return bool(found.is_list and paged and paged.removesuffix("[*]").endswith(to_json_path(found.path)[1:]))


def _repeats_an_input(found: FoundRecords, asked: Sequence[str]) -> bool:
    """Whether most of the records show what was asked for. An object does not do so by holding a list that does."""
    sample = found.records[:_SAMPLED]
    if not found.is_list:
        sample = [[value for value in sample[0].values() if not isinstance(value, dict | list)]]
    texts = [as_text(record) for record in sample]
    return any(2 * sum(contains(text, each) for text in texts) > len(texts) for each in asked)


def _width(found: FoundRecords, spec: Result | None) -> int:
    """How many fields the records have. For an empty list, how many they had when the tool was taught."""
    if found.records:
        return len({name for record in found.records[:_SAMPLED] for name in fields_of(record)})
    schema: Any = spec.json_schema if spec else None
    for key in (*(key for name in found.path for key in ("properties", name)), "items", "properties"):
        schema = schema.get(key) if isinstance(schema, dict) else None
    return len(schema) if isinstance(schema, dict) else 0
