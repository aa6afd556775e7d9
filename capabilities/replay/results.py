"""What a run returns."""

import hashlib
import json
from collections.abc import Iterator, Sequence
from typing import Any

from capabilities.codecs.tree import as_text
from capabilities.harness.model import Items, Part, Result
from capabilities.harness.queries import json_query, json_values
from capabilities.replay.reader import Reader
from capabilities.web.downloads import file_result
from capabilities.web.embedded import as_page, linked_data
from capabilities.web.messages import Response
from capabilities.web.page import label_of
from capabilities.web.pairs import read_pairs
from capabilities.web.tables import read_table


def read_items(items: Items, response: Response) -> list[dict[str, str]]:
    page = response.page
    if items.table:
        return [record for table in page.content.css(items.table) for record in read_table(page, table)]
    if items.pairs:
        return [record for node in page.document.css(items.pairs) if (record := read_pairs(node))]
    reader = Reader(response)
    records = []
    for node in page.content.css(items.each or ""):
        found = {name: reader.read(reading, node) for name, reading in items.fields.items()}
        record = {name: as_text(values[0]) for name, values in found.items() if values}
        records.append(record or {"text": label_of(node)})
    return records


def without_hidden(page: Response, selectors: Sequence[str]) -> Response:
    is_hiding = selectors and page.css(", ".join(selectors))
    return as_page(page, page.page.without(selectors).document.html) if is_hiding else page


def page_result(response: Response, items: Items | None) -> dict[str, Any]:
    page = response.page
    result: dict[str, Any] = {"title": page.title, "text": page.text, "links": page.links}
    if page.aside:
        result["aside"] = page.aside
    if data := linked_data(response):
        result["data"] = data
    if items:
        result["items"] = read_items(items, response)
    return result


def result_of(part: Part, response: Response) -> dict[str, Any]:
    """Make the result, always an object: a list comes back under `items`, and any other value under `value`."""
    if isinstance(part, Result) and part.file:
        return file_result(response)
    if response.is_page:
        response = without_hidden(response, part.hidden)
        result = page_result(response, part.items)
        if isinstance(part, Result) and part.whole:
            result["text"] = response.page.whole_text
        return result
    if not response.has_data:
        return {"text": response.text}
    path = part.json_path or "$"
    found = json_values(path, response.data)
    data = next(iter(found), None) if json_query(path).singular_query() else found
    return data if isinstance(data, dict) else {"items" if isinstance(data, list) else "value": data}


def lists_nothing(result: dict[str, Any], *, is_page: bool) -> bool:
    """Whether a result has lists, and all of them are empty."""
    lists = list(_lists_in(result.get("items") if is_page else result))
    return bool(lists) and not any(lists)


def _lists_in(data: object) -> Iterator[list[object]]:
    if isinstance(data, list):
        yield data
    elif isinstance(data, dict):
        for value in data.values():
            yield from _lists_in(value)


def fingerprint(result: dict[str, Any], response: Response) -> str:
    """Hash an answer. A page's records stand for the page, whose other text may hold a clock."""
    content = (result.get("items") or result.get("text") or result.get("record")) if response.is_page else result
    if "also" in result:
        content = [content, result["also"]]
    return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()[:32]
