"""Ways to take a read's true records from the application's store, its own API or its seed data."""

import json
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

from lab import DIRECT
from tasks import PATIENCE, Json, query, state_folder

RecordSource = Callable[[Json, Json], list[Json]]
"""From the site and a call's inputs to the records. They may have more fields than the task's `outputs`."""

DESCRIPTION = re.compile(r"Made by (?P<maker>.+) in (?P<town>.+)\. Stock code (?P<code>\w+)\. Costs (?P<price>\d+) ")


@dataclass
class Truth:
    records: RecordSource
    row: str | None = None  # the field that tells a list's row in a result that was taught without `outputs`
    long_inputs: list[Json] = field(default_factory=list)  # further inputs, with more records than the demo or a page
    page_size: int | None = None  # for a task that asks for one page; `records` then go from that page to the end
    blank: str | None = None  # what the site gives for a value that a record lacks; it counts as null

    def asked_for(self, outputs: Json | list[Json], site: Json, inputs: Json) -> list[Json]:
        """The records, with only the fields of `outputs`."""
        return [{name: record[name] for name in example_in(outputs)} for record in self.records(site, inputs)]


def example_in(outputs: Json | list[Json]) -> Json:
    return outputs[0] if isinstance(outputs, list) else outputs


def sql(db: str, statement: str, /, **columns: Callable[[Any], object]) -> RecordSource:
    """`columns` has the name and the type of each selected column, in order."""

    def records(site: Json, inputs: Json) -> list[Json]:
        return [
            {
                name: None if cell is None else kind(cell)
                for (name, kind), cell in zip(columns.items(), row, strict=True)
            }
            for row in query(site["name"], db, statement, inputs)
        ]

    return records


def api(site: Json, path: str, **parameters: object) -> Any:
    with DIRECT.open(f"{site['url']}{path}?{urlencode(parameters)}", timeout=PATIENCE) as response:
        return json.load(response)


def stored(site: Json, path: str) -> Path:
    return state_folder(site["name"]) / path


def collapsed(text: str) -> str:
    return " ".join(text.split())


def facts_in(text: str) -> Json:
    """The maker, town, code and price in a text that holds a made-up item's description."""
    if not (found := DESCRIPTION.search(text)):
        raise ValueError(f"no item is described in {text!r}")
    return found.groupdict() | {"price": int(found["price"])}


def item_page(file: Path) -> Json:
    """A file that has an item's name as its heading, and then its description."""
    text = file.read_text()
    return {"title": text.splitlines()[0].strip("=# "), **facts_in(text)}


def pages_with_query(folder: str) -> RecordSource:
    return lambda site, inputs: [
        item_page(file) for file in stored(site, folder).iterdir() if inputs["query"] in file.read_text()
    ]
