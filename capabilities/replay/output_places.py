"""Find a response's rows, and what stands at a field's place in one of them."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from selectolax.lexbor import LexborNode

from capabilities.caching import cached_property
from capabilities.harness.model import Output, Reading
from capabilities.harness.queries import is_json_path, json_values
from capabilities.replay.reader import Reader
from capabilities.web.labels import labels_in, values_beside
from capabilities.web.messages import Response
from capabilities.web.page import CHECKED, descendants, without_struck_text
from capabilities.web.tables import by_column, headings_of, table_around

KEY = "#key"
"""In place of an attribute's name: a row's key in the object that lists it, or the keys of the object at `json`."""
_TICK = Reading(attribute=CHECKED)


@dataclass
class Row:
    """What holds one record: elements of a page, or a part of data."""

    nodes: Sequence[LexborNode] = ()
    data: Any = None
    key: str | None = None
    is_whole: bool = False

    @property
    def item(self) -> Any:
        """As a `Reader` takes it."""
        return self.nodes[0] if self.nodes else self.data

    @cached_property
    def labels(self) -> dict[str, list[LexborNode]]:
        return labels_in(self.nodes)


@dataclass
class Places:
    response: Response
    hidden: Sequence[str] = ()
    """Selectors for what the site's stylesheets hide."""
    _headings: dict[int, list[str]] = field(default_factory=dict)

    @cached_property
    def reader(self) -> Reader:
        return Reader(self.response)

    @cached_property
    def root(self) -> LexborNode | None:
        if not self.response.is_page:
            return None
        is_hiding = self.hidden and self.response.css(", ".join(self.hidden))
        return (self.response.page.without(self.hidden) if is_hiding else self.response.page).visible

    @cached_property
    def whole(self) -> Row:
        data = self.response.any_data if self.response.is_structured else self.response.text
        return Row([self.root] if self.root else (), data, is_whole=True)

    def rows(self, each: str, *, with_siblings: bool = False) -> list[Row]:
        if is_json_path(each):
            return self._data_rows(each)
        nodes = self.root.css(each) if self.root else []
        starts = {node.mem_id for node in nodes}
        return [Row(_up_to_the_next(node, starts) if with_siblings else [node]) for node in nodes]

    def _data_rows(self, each: str) -> list[Row]:
        if self.whole.data is None or not each.endswith("[*]"):
            return [Row(data=item) for item in self.reader.items(each)]
        rows = []
        for holder in json_values(each.removesuffix("[*]"), self.whole.data):
            if isinstance(holder, dict):
                rows += [Row(data=item, key=key) for key, item in holder.items()]
            elif isinstance(holder, list):
                rows += [Row(data=item) for item in holder]
        return rows

    def read(self, place: Reading, row: Row) -> list[Any]:
        """Everything at the place, before its pattern. Empty if the place is not there."""
        if place.header or place.part:
            return self.reader.read(Reading(header=place.header, part=place.part))
        if place.json_path or not row.nodes:
            return _in_data(place, row)
        return [each if isinstance(each, str) else self.value_of(each, place) for each in self.holders(place, row)]

    def holders(self, place: Reading, row: Row) -> Sequence[LexborNode | str]:
        """The elements at a place in a page, or the rest of a label's line."""
        holders: Sequence[LexborNode | str] = row.nodes
        if isinstance(place, Output) and place.column is not None:
            holders = self._cell(place.column, row.nodes[0])
        if isinstance(place, Output) and place.label is not None:
            holders = [value for label in row.labels.get(place.label, ()) for value in values_beside(label)]
            if place.element:
                holders = [each for each in holders if not isinstance(each, str) and _matches(each, place.element)]
        if place.css:
            elements = [each for each in holders if not isinstance(each, str)]
            is_spread = holders is row.nodes and len(elements) > 1
            inside = (each.css(place.css) if is_spread else descendants(each, place.css) for each in elements)
            holders = [node for nodes in inside for node in nodes]
        return holders

    def value_of(self, node: LexborNode, place: Reading) -> str | None:
        if isinstance(place, Output) and place.type == "number" and place.attribute is None:
            return without_struck_text(node)
        is_a_box = node.tag == "input" and (node.attributes.get("type") or "").lower() == "checkbox"
        return self.reader.value_of(node, _TICK if is_a_box and place.attribute is None else place)

    def headings(self, row: LexborNode) -> list[str]:
        if row.tag != "tr" or (table := table_around(row)) is None:
            return []
        if table.mem_id not in self._headings:
            self._headings[table.mem_id] = headings_of(table)
        return self._headings[table.mem_id]

    def _cell(self, heading: str, row: LexborNode) -> list[LexborNode]:
        headings = self.headings(row)
        if heading not in headings:
            return []
        cells, column = by_column(row), headings.index(heading)
        # With a cell fewer, as under one that spans rows, the others are no longer where their headings are.
        return [cells[column]] if len(cells) >= len(headings) else []


def _matches(node: LexborNode, selector: str) -> bool:
    """The library's own test also holds if something inside the node matches."""
    return any(each.mem_id == node.mem_id for each in node.css(selector))


def _in_data(place: Reading, row: Row) -> list[Any]:
    if place.attribute == KEY and not place.json_path:
        return [] if row.key is None else [row.key]
    if row.data is None or place.css or (isinstance(place, Output) and (place.column or place.label)):
        return []
    found = json_values(place.json_path or "$", row.data)
    return [key for each in found if isinstance(each, dict) for key in each] if place.attribute == KEY else found


def _up_to_the_next(first: LexborNode, starts: set[int]) -> list[LexborNode]:
    nodes, sibling = [first], first.next
    while sibling is not None and sibling.mem_id not in starts:
        if sibling.is_element_node:
            nodes.append(sibling)
        sibling = sibling.next
    return nodes
