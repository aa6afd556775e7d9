"""Look for the example in one response, whether that is a page, data or plain text."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any

from selectolax.lexbor import LexborNode

from capabilities.caching import cached_property
from capabilities.codecs.tree import JsonPath, as_text, leaves
from capabilities.compiler.by_example.data_places import DataSearch
from capabilities.compiler.by_example.field_place import FieldPlace
from capabilities.compiler.by_example.page_places import PageSearch
from capabilities.compiler.by_example.page_rows import PageList, RowFinder
from capabilities.compiler.by_example.spellings import Speller
from capabilities.compiler.lesson import Inputs
from capabilities.compiler.matching.data_records import core_of
from capabilities.compiler.matching.page_records import find_items, rows_selector
from capabilities.compiler.matching.selectors import Selectors
from capabilities.compiler.output_example import Example
from capabilities.harness.model import Condition, Reading, Result
from capabilities.harness.queries import to_json_path
from capabilities.harness.values import SlotValue
from capabilities.replay.output_places import KEY, Places, Row
from capabilities.replay.paging import rows_of
from capabilities.web.page import label_of
from capabilities.web.tables import by_column
from capabilities.web.text import same, words

_MOST_WORDS_IN_A_NAME, _MOST_PICKS, _MOST_KEYS = 4, 4, 3


@dataclass(frozen=True)
class FoundList:
    row: Row
    """The example's."""
    selectors: Sequence[str]
    with_siblings: bool = False


@dataclass
class ResponseSearch:
    places: Places
    inputs: Inputs
    speller: Speller
    selectors: Selectors
    result: Result | None
    """The tool's, if this is the response that it returns."""
    shown: str = ""

    @classmethod
    def of(
        cls, places: Places, example: Example, inputs: Inputs, result: Result | None = None, shown: str = ""
    ) -> "ResponseSearch":
        values = [*inputs.values(), *(leaf for _, leaf in leaves(dict(example.fullest)) if not isinstance(leaf, bool))]
        # A long text has common words too, and those say nothing of the example.
        names = [
            text for text in map(as_text, values) if len(text.split()) <= _MOST_WORDS_IN_A_NAME and "/" not in text
        ]
        varying = frozenset(word for text in names for word in words(text)) - set(words(" ".join(example.names)))
        speller = Speller(places.response.language, not places.response.is_page, varying)
        return cls(places, inputs, speller, Selectors(varying), result, shown)

    @cached_property
    def _page(self) -> PageSearch | None:
        return PageSearch(self.places, self.places.whole, self.speller, self.selectors) if self.places.root else None

    @cached_property
    def _data(self) -> DataSearch | None:
        whole = self.places.whole
        return None if whole.data is None else DataSearch(whole, replace(self.speller, is_data=True))

    @cached_property
    def _row_finder(self) -> RowFinder:
        assert self.places.root is not None
        items = find_items(self.places.response.page, self.inputs.values())
        known = self.places.root.css(rows_selector(items)) if items else []
        return RowFinder(self.places.root, self.selectors, frozenset(node.mem_id for node in known), self.shown)

    @cached_property
    def _known_list(self) -> str | None:
        """The JSONPath of what looks most like the data's records."""
        if self.result and (own := rows_of(self.result).json_path):
            return own
        path, core = core_of(self.places.whole.data)
        return to_json_path(path) if isinstance(core, list) else None

    def has(self, value: Any) -> bool:
        found = (search.sightings(value) for search in (self._page, self._data) if search)
        return any(found) or bool(self._data and self._data.keys_that_are(value))

    def texts(self) -> Iterator[tuple[str, str]]:
        """Each text of the response, with what the site calls it."""
        for spot in self._page.spots if self._page else ():
            if spot.attribute is None:
                yield spot.label or spot.node.attributes.get("class") or "", spot.text
        for path, leaf in leaves(self._data.row.data) if self._data else ():
            yield next((key for key in reversed(path) if isinstance(key, str)), ""), as_text(leaf)

    def lists(self, record: Mapping[str, Any]) -> list[FoundList]:
        """The lists that have this record. True and false stand in too many places to find it by."""
        telling = {name: value for name, value in record.items() if not isinstance(value, bool)}
        found = []
        if page := self._page:
            nodes = {name: [each.spot.node for each in page.sightings(value)] for name, value in telling.items()}
            found += [each for listed in self._row_finder.lists(nodes) if (each := self._on_the_page(listed))]
        if data := self._data:
            paths = {
                name: [*(path for path, _ in data.sightings(value)), *data.keys_that_are(value)]
                for name, value in telling.items()
            }
            found += [FoundList(self._row_at(path), each) for path, each in data.lists(paths, self._known_list)]
        return found

    def _on_the_page(self, listed: PageList) -> FoundList | None:
        selectors = self._row_finder.selectors_for(listed)
        rows = self.places.rows(selectors[0], with_siblings=listed.with_siblings) if selectors else []
        row = next((each for each in rows if each.nodes[0].mem_id == listed.row.mem_id), None)
        return FoundList(row, selectors, listed.with_siblings) if row else None

    def _row_at(self, path: JsonPath) -> Row:
        data = self.places.whole.data
        for key in path:
            data = data[key]
        return Row(data=data, key=path[-1] if isinstance(path[-1], str) else None)

    def candidates(self, value: Any, row: Row) -> Iterator[FieldPlace]:
        if row.nodes:
            page = self._page if row.is_whole else PageSearch(self.places, row, self.speller, self.selectors)
            yield from page.candidates(value) if page else ()
        if row.data is not None:
            yield from DataSearch(row, replace(self.speller, is_data=True)).candidates(value)

    def candidates_for_one(self, value: Any) -> Iterator[FieldPlace]:
        """For a single record: in the row of a list that the inputs pick, or anywhere."""
        for listed in [] if isinstance(value, bool) else self.lists({"": value})[:_MOST_PICKS]:
            yield from self._picked(value, listed)
        for listed in self._lists_with_an_input() if isinstance(value, bool) else ():
            yield from self._picked(value, listed)
        yield from self.candidates(value, self.places.whole)

    def _lists_with_an_input(self) -> list[FoundList]:
        return [each for example in self.inputs.values() for each in self.lists({"": as_text(example)})[:1]]

    def _picked(self, value: Any, listed: FoundList) -> Iterator[FieldPlace]:
        each, row = listed.selectors[0], listed.row
        if row.nodes and row.nodes[0].css_first("h1"):  # it is a part of the record's own page
            return
        is_a_record = (
            len(as_text(row.data) or row.nodes[0].text().strip()) > len(as_text(value)) + 2
            if row.nodes or row.data
            else False
        )
        conditions: list[Condition | None] = list(islice(self._conditions(row), 2)) if is_a_record else []
        is_the_answer = each == f"{self._known_list}[*]" or bool(row.nodes and self.places.headings(row.nodes[0]))
        if is_the_answer and len(self.places.rows(each)) == 1:
            conditions.append(None)
        for index, where in enumerate(conditions if not listed.with_siblings else ()):
            for found in self.candidates(value, row):
                yield replace(found.moved(each=each, where=where), looseness=found.looseness + index)
        yield from self._under_its_name(value, listed)

    def _under_its_name(self, value: Any, listed: FoundList) -> Iterator[FieldPlace]:
        """A table may have a row for each of one record's fields, with the field's name in its first cell."""
        row = listed.row
        cells = by_column(row.nodes[0]) if row.nodes and self.places.headings(row.nodes[0]) else []
        if cells and (name := label_of(cells[0])) and not self.speller.varying.issuperset(words(name)):
            where = Condition(css="tr > :first-child", equals=name)
            for found in self.candidates(value, row):
                yield replace(found.moved(each=listed.selectors[0], where=where), names=(name,), needs_a_name=True)

    def _conditions(self, row: Row) -> Iterator[Condition]:
        """That the row has an input as one of its values."""
        for name, example in self.inputs.items():
            wanted, text = SlotValue(slot=name), as_text(example)
            for path, leaf in leaves(row.data) if row.data is not None else ():
                if same(as_text(leaf), text):
                    yield Condition(json_path=to_json_path(path), equals=wanted)
            for node in _innermost_with(text, row.nodes[0]) if row.nodes else ():
                yield Condition(css=self.selectors.within(node, row.nodes[0]), equals=wanted)

    def candidates_beside(self, value: Any, row: Row, rows: Sequence[Row]) -> Iterator[FieldPlace]:
        """For a list's field that its rows lack: in another list's row that one of their values names, or in no row."""
        own = [(place, as_text(leaf)) for place, leaf in _keys_in(row)]
        for listed in self.lists({"": value})[:_MOST_PICKS] if self._data and not isinstance(value, bool) else ():
            others = self.places.rows(each := listed.selectors[0])
            for key, leaf in _keys_in(listed.row):
                is_unique = len({as_text(self.places.read(key, other)) for other in others}) == len(others)
                for in_row in [place for place, text in own if text == as_text(leaf) and is_unique][:_MOST_KEYS]:
                    for found in self.candidates(value, listed.row):
                        names = (*found.names, in_row.json_path or "")
                        yield replace(found.moved(each=each, key=key, key_in_row=in_row), names=names)
        if isinstance(value, bool):
            return
        in_rows = {node.mem_id for each in rows for node in each.nodes}
        fixed = [
            *(self._page.candidates(value, in_rows) if self._page else ()),
            *(self._data.candidates(value) if self._data else ()),
        ]
        yield from (
            each for each in fixed if not (each.is_positional or each.is_around or "[" in (each.output.json_path or ""))
        )


def _keys_in(row: Row) -> Iterator[tuple[Reading, Any]]:
    if row.key is not None:
        yield Reading(attribute=KEY), row.key
    for path, leaf in leaves(row.data) if row.data is not None else ():
        if not isinstance(leaf, bool | float | None) and leaf != "":
            yield Reading(json_path=to_json_path(path)), leaf


def _innermost_with(text: str, row: LexborNode) -> list[LexborNode]:
    found = [node for node in islice(row.traverse(), 1, None) if node.is_element_node and same(node.text(), text)]
    return found[-1:]
