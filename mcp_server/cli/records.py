"""Print a run's records as a table, and how far a long list has come."""

import json
import shlex
from collections.abc import Iterator, Mapping
from typing import Any

from capabilities.web.text import squeeze
from mcp_server.cli.client import echo, print_table

_WIDEST_CELL = 60


def print_records(result: Mapping[str, Any]) -> bool:
    """False if the result has more than its records, which a table would hide."""
    records = [result["record"]] if "record" in result else result.get("items")
    is_records_alone = result.keys() <= {
        "record",
        "items",
        "complete",
        "total",
        "nextInputs",
        "unread",
        "stoppedBy",
        "warning",
    }
    if not (is_records_alone and isinstance(records, list) and all(isinstance(each, dict) for each in records)):
        return False
    if "record" in result:
        print_table(("FIELD", "VALUE"), [(_text(name), _text(value)) for name, value in records[0].items()])
    elif records:
        names = list(dict.fromkeys(name for record in records for name in record))
        print_table([_cell(name) for name in names], [[_cell(each.get(name)) for name in names] for each in records])
    return True


def _text(value: object) -> str:
    return "" if value is None else squeeze(value if isinstance(value, str) else json.dumps(value, ensure_ascii=False))


def _cell(value: object) -> str:
    text = _text(value)
    return text if len(text) <= _WIDEST_CELL else f"{text[: _WIDEST_CELL - 1]}…"


def remarks_on_records(result: Mapping[str, Any]) -> Iterator[str]:
    if "complete" in result and "text" not in result:
        count = result.get("count", len(result.get("items", ())))
        of = f" of {result['total']}" if result.get("total", count) != count else ""
        yield f"{count}{of} records." + (" That is all of them." if result["complete"] else " There may be more.")
    if stopped := result.get("stoppedBy"):
        yield f"It stopped early: {stopped['message']}"
    if "warning" in result:
        yield result["warning"]
    if following := result.get("nextInputs"):
        yield f"For the rest, add: {shlex.join(f'{name}={value}' for name, value in following.items())}"
    for name, texts in result.get("unread", {}).items():
        yield f"{name} is left empty where the site has {', '.join(map(repr, texts))}."


def print_progress(progress: Mapping[str, int]) -> None:
    of = f" of {progress['total']}" if "total" in progress else ""
    echo(f"{progress['items']}{of} records, from {progress['pages']} pages…", err=True)
