"""Records, laid out as a table. No text is cut, and the table says what it leaves out."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from capabilities.automation.records import fields_of
from capabilities.basics import Json
from capabilities.codecs.tree import as_text, leaves
from capabilities.harness.model import Result
from mcp_server.console.result_records import FoundRecords, records_about

_MOST_ROWS = 100
_MOST_COLUMNS = 200  # records that are keyed by ids have a column for each


@dataclass(frozen=True)
class RecordTable:
    columns: list[str]
    rows: list[list[str]]
    total: int
    columns_left_out: int = 0
    is_one_record: bool = False
    """It is no list, and so is shown as fields."""


def cell_text(value: Any) -> str:
    """A value with parts has a line for each."""
    if isinstance(value, dict):
        return "\n".join(f"{'.'.join(map(str, path))}: {as_text(leaf)}" for path, leaf in leaves(value))
    if isinstance(value, list):
        has_parts = any(isinstance(each, dict | list) for each in value)
        return ("\n\n" if has_parts else "\n").join(map(cell_text, value))
    return as_text(value)


def table_of(records: Sequence[Any], most_rows: int = _MOST_ROWS, *, is_list: bool = True) -> RecordTable | None:
    shown = [fields_of(record) for record in records[:most_rows]]
    names = list(dict.fromkeys(name for each in shown for name in each))
    columns = names[:_MOST_COLUMNS]
    rows = [[cell_text(each.get(name)) for name in columns] for each in shown]
    return RecordTable(columns, rows, len(records), len(names) - len(columns), not is_list) if columns else None


def result_table(result: Json | None, spec: Result | None = None, inputs: Json | None = None) -> RecordTable | None:
    """Lay out the records that a result is about. The tool's `spec` and the run's `inputs` help to find them."""
    return table_for(records_about(result or {}, spec, inputs or {}))


def table_for(found: FoundRecords) -> RecordTable | None:
    return table_of(found.records, is_list=found.is_list)


def unread_in(result: Json) -> dict[str, list[str]]:
    """The texts that a tool could not read, by field. A site's own JSON may have an `unread` that is a count."""
    unread = result.get("unread")
    if not (isinstance(unread, dict) and result.keys() & {"items", "record"}):
        return {}
    return {
        name: texts
        for name, texts in unread.items()
        if texts and isinstance(texts, list) and all(isinstance(each, str) for each in texts)
    }


def unread_warnings(result: Json) -> list[str]:
    """An empty cell would say that the site has no value there."""
    return [
        f"“{name}” could not be read, and is left empty, where the site shows values like “{'”, “'.join(texts)}”."
        for name, texts in unread_in(result).items()
    ]


def list_warnings(result: Json) -> list[str]:
    """What a table of a list's records would hide by itself."""
    warnings = [result["warning"]] if isinstance(result.get("warning"), str) and "complete" in result else []
    if "nextInputs" in result:
        total = f", {result['total']} in all" if isinstance(result.get("total"), int) else ""
        return [*warnings, f"The site has more records than these{total}."]
    if result.get("complete") is False:
        return [*warnings, "The tool cannot tell whether these are all the records."]
    return warnings
