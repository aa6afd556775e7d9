"""What a run returns."""

import hashlib
import json
from typing import Any

from capabilities.codecs.tree import as_text
from capabilities.harness.model import Items, Part, Result
from capabilities.harness.queries import json_query, json_values
from capabilities.replay.reader import Reader
from capabilities.web.downloads import file_result
from capabilities.web.embedded import linked_data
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


def page_result(response: Response, items: Items | None) -> dict[str, Any]:
    page = response.page
    result: dict[str, Any] = {"title": page.title, "text": page.text, "links": page.links}
    result |= {name: part for name, part in (("aside", page.aside), ("data", linked_data(response))) if part}
    return result | ({"items": read_items(items, response)} if items else {})


def result_of(wanted: Part, response: Response) -> dict[str, Any]:
    """Always an object: a list comes back under `items`, and any other JSON value under `value`."""
    if isinstance(wanted, Result) and wanted.file:
        return file_result(response)
    if response.format == "html":
        is_whole = isinstance(wanted, Result) and wanted.whole
        return page_result(response, wanted.items) | ({"text": response.page.whole_text} if is_whole else {})
    if response.format != "json":
        return {"text": response.text}
    found = json_values(path := wanted.json_path or "$", response.json)
    data = (found[0] if found else None) if json_query(path).singular_query() else found
    return data if isinstance(data, dict) else {"items" if isinstance(data, list) else "value": data}


def lists_nothing(result: dict[str, Any], *, is_page: bool) -> bool:
    def lists(data: object) -> list[list[object]]:
        inner = data.values() if isinstance(data, dict) else ()
        return [data] if isinstance(data, list) else [found for each in inner for found in lists(each)]

    found = lists(result.get("items") if is_page else result)
    return bool(found) and not any(found)


def fingerprint(result: dict[str, Any], response: Response) -> str:
    """Equal for equal answers. A page's records stand for the page, whose other text may hold a clock."""
    essence = (result.get("items") or result.get("text")) if response.format == "html" else result
    essence = [essence, result["also"]] if "also" in result else essence
    return hashlib.sha256(json.dumps(essence, sort_keys=True).encode()).hexdigest()[:32]
