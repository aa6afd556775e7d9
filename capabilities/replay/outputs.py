"""Read the records that a harness's `outputs` describe."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

from capabilities.basics import Json
from capabilities.codecs.tree import as_text
from capabilities.errors import Problem
from capabilities.harness.model import Output, Outputs, Reading, Result
from capabilities.harness.values import slots_in
from capabilities.replay.output_places import Places, Row
from capabilities.replay.output_values import Unreadable, date_in_another_order, typed_value
from capabilities.replay.values import Scope
from capabilities.web.messages import Response
from capabilities.web.text import excerpt

_MOST_UNREAD, _LONGEST_UNREAD = 3, 80


@dataclass
class RecordReader:
    """Reads the records of one answer, page by page, and notes what none of them had."""

    outputs: Outputs
    result: Result
    responses: Mapping[str, Response]
    scope: Scope
    filled: set[str] = field(default_factory=set)
    """The fields that some record has."""
    unread: dict[str, list[str]] = field(default_factory=dict)
    """For each field, a few of the texts that were not of its type."""
    misordered: dict[str, str] = field(default_factory=dict)
    """For each field whose `dateOrder` is wrong, a date that proves it."""
    row_count: int = 0
    passed_over: int = 0
    """Rows with none of the fields' places."""
    _places: dict[str, Places] = field(default_factory=dict)
    _indexes: dict[str, dict[str, list[Row]]] = field(default_factory=dict)

    @property
    def lost(self) -> list[str]:
        return [name for name in self.outputs.fields if name not in self.filled] if self.row_count else []

    def places(self, source: str | None = None) -> Places | None:
        source = source or self.result.source
        if source not in self._places and source in self.responses:
            self.turn_to(self.responses[source], source)
        return self._places.get(source)

    def turn_to(self, page: Response, source: str | None = None) -> Places:
        """Read from this response, in the place of the one that its operation gave first."""
        source = source or self.result.source
        self._places[source] = Places(page, self.result.hidden if source == self.result.source else ())
        self._indexes = {}
        return self._places[source]

    def rows(self) -> list[Row]:
        places, each = self.places(), self.outputs.each
        if places is None:
            return []
        return places.rows(each, with_siblings=self.outputs.with_siblings) if each else [places.whole]

    def records(self, rows: Iterable[Row]) -> list[Json]:
        return [record for row in rows if (record := self.record(row)) is not None]

    def record(self, row: Row) -> Json | None:
        """None for an element that is no record, as one that divides the others or loads more."""
        self.row_count += 1
        record, has_a_place = {}, False
        for name, output in self.outputs.fields.items():
            found = self.found(output, row)
            has_a_place = has_a_place or bool(found)
            try:
                record[name] = self.value(output, found)
            except Unreadable as unreadable:
                record[name] = None
                self._note_unread(name, str(unreadable))
                if text := date_in_another_order(output, found):
                    self.misordered.setdefault(name, text)
            if record[name] not in (None, []) and (found or not output.means):
                self.filled.add(name)
        if row.nodes and not row.is_whole and not has_a_place:
            self.passed_over += 1
            return None
        return record

    def value(self, output: Output, found: list[Any]) -> Any:
        places = self.places(output.source)
        response = places.response if places else Response("", 0)
        return typed_value(output, found, response.language, is_data=not response.is_page or bool(output.json_path))

    def found(self, output: Output, row: Row) -> list[Any]:
        """What stands at the field's place, for this row of the result."""
        if (places := self.places(output.source)) is None:
            return []
        if output.each is None:
            return places.read(output, places.whole if output.source else row)
        return [value for item in self.items_for(output, row) for value in places.read(output, item)]

    def items_for(self, output: Output, row: Row) -> list[Row]:
        """The items of a field's own `each` that belong to this row, or that the inputs pick."""
        places, own = self.places(output.source), self.places()
        if places is None or own is None or output.each is None:
            return []
        if output.key and output.key_in_row:
            index = self._index(places, output.each, output.key)
            return [item for key in _keys(own, output.key_in_row, row) for item in index.get(key, ())]
        items = places.rows(output.each)
        if output.where is None:
            return items
        matches = places.reader.test_of(output.where, self.scope)
        return [item for item in items if matches(item.item)]

    def _index(self, places: Places, each: str, key: Reading) -> dict[str, list[Row]]:
        name = f"{id(places)} {each} {key}"
        if name not in self._indexes:
            self._indexes[name] = {}
            for item in places.rows(each):
                for text in _keys(places, key, item):
                    self._indexes[name].setdefault(text, []).append(item)
        return self._indexes[name]

    def _note_unread(self, name: str, text: str) -> None:
        texts = self.unread.setdefault(name, [])
        if len(texts) < _MOST_UNREAD and text[:_LONGEST_UNREAD] not in texts:
            texts.append(text[:_LONGEST_UNREAD])

    def lacks_column(self, output: Output) -> bool:
        """Whether the rows stand under headings, and the field's is not among them."""
        places = self.places()
        headings = [each for row in self.rows()[:1] if places and row.nodes for each in places.headings(row.nodes[0])]
        return bool(output.column and headings) and output.column not in headings

    def picked_from_the_answer(self) -> list[Output]:
        """The fields of the row that the inputs name, or of the only row. A row that has a fixed name is a label."""
        fields = [each for each in self.outputs.fields.values() if each.where is None or slots_in(each.where)]
        return [each for each in fields if each.each and not each.key and each.source in (None, self.result.source)]

    def require_one_record(self) -> None:
        """Where the answer is a list, the record is the one row that the inputs name. No other stands in for it."""
        for output in self.picked_from_the_answer()[:1]:
            count = len(self.items_for(output, Row()))
            asked = ", ".join(excerpt(as_text(self.scope.inputs.get(n)), 60) for n in sorted(slots_in(output.where)))
            if count == 0:
                raise Problem("not_found", f"The site lists no record for {asked or 'these inputs'}. Check them.")
            if count > 1:
                advice = "Narrow the inputs, or give the tool `outputs` as a list, [{…}], to get them all."
                raise Problem("ambiguous", f"The site lists {count} records for {asked or 'these inputs'}. {advice}")


def _keys(places: Places, key: Reading, row: Row) -> list[str]:
    return [text for each in places.read(key, row) if (text := as_text(each))]
