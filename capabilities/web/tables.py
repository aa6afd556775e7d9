"""HTML tables as records, with fields named after their column headings."""

import re

from selectolax.lexbor import LexborNode

from capabilities.web.page import Page, ancestors, label_of
from capabilities.web.text import FieldNames, squeeze, whole_number

_WIDEST_SPAN = 50
_COUNT = re.compile(r"\W*+\d(\W*$|\d*+\s*+[-\u2013]\s*+\d)")
_SORT_ARROWS = re.compile("[\u2190-\u21ff\u25b2-\u25c5\u2b06\u2b07\ufe0f]")


def _cells(row: LexborNode) -> list[LexborNode]:
    return [cell for cell in row.iter() if cell.tag in ("td", "th")]


def _span(cell: LexborNode) -> int:
    return max(1, min(whole_number(cell.attributes.get("colspan") or "") or 1, _WIDEST_SPAN))


def _rows(table: LexborNode, section: str) -> list[LexborNode]:
    return [row for part in table.iter() if part.tag == section for row in part.iter() if row.tag == "tr"]


def _holds_data(row: LexborNode) -> bool:
    # A row of one wide cell is a divider, or says that there are no rows.
    cells = _cells(row)
    return len(cells) > 1 or (len(cells) == 1 and _span(cells[0]) == 1)


def split_rows(table: LexborNode) -> tuple[LexborNode | None, list[LexborNode]]:
    """Return the row of headings, if there is one, and the rows of data."""
    head, rows = _rows(table, "thead"), _rows(table, "tbody")
    if not head and rows and all(cell.tag == "th" for cell in _cells(rows[0])):
        head, rows = rows[:1], rows[1:]
    return (head[-1] if head else None), [row for row in rows if _holds_data(row)]


def heading_of(cell: LexborNode) -> str:
    """A column's heading without what sorting and paging add beside its link: an arrow, a rank or a count of rows."""
    link = next((each for each in cell.css("a, button") if any(map(str.isalpha, each.text()))), None)
    if link is None:
        return squeeze(_SORT_ARROWS.sub("", label_of(cell)))
    own = {node.mem_id for node in link.traverse(include_text=True)}
    texts = (node for node in cell.traverse(include_text=True) if node.is_text_node)
    kept = (
        node.text_content or "" for node in texts if node.mem_id in own or not _COUNT.match(node.text_content or "")
    )
    return squeeze(_SORT_ARROWS.sub("", " ".join(kept)))


def by_column(row: LexborNode) -> list[LexborNode]:
    """A row's cells, each once for every column that it spans."""
    return [cell for cell in _cells(row) for _ in range(_span(cell))]


def table_around(node: LexborNode) -> LexborNode | None:
    return next((each for each in ancestors(node) if each.tag == "table"), None)


def headings_of(table: LexborNode) -> list[str]:
    heading_row, _ = split_rows(table)
    return [heading_of(cell) for cell in by_column(heading_row)] if heading_row else []


def _column_names(heading_row: LexborNode) -> list[str]:
    labels = map(heading_of, by_column(heading_row))
    names = FieldNames()
    return [names.add(label, f"column_{number}") for number, label in enumerate(labels, 1)]


def read_table(page: Page, table: LexborNode) -> list[dict[str, str]]:
    heading_row, rows = split_rows(table)
    names = _column_names(heading_row) if heading_row else []
    records = []
    for row in rows:
        record: dict[str, str] = {}
        column = 0
        for cell in _cells(row):
            name = names[column] if column < len(names) else f"column_{column + 1}"
            if (text := label_of(cell)) or not name.startswith("column_"):
                record[name] = text
            column += _span(cell)
        link = row.css_first("a[href]")
        if link and (href := page.address(link.attributes["href"])):
            record.setdefault("href", href)
        records.append(record)
    return records
