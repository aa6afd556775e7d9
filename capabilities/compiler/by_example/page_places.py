"""Find a value in a page, and say where it is in ways that may hold for other records."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any

from selectolax.lexbor import LexborNode

from capabilities.caching import cached_property
from capabilities.compiler.by_example.field_place import FieldPlace
from capabilities.compiler.by_example.neighbours import ElementKind, excluding_neighbours
from capabilities.compiler.by_example.spellings import Speller, Spelling
from capabilities.compiler.matching.selectors import Selectors, by_attribute, tag_of
from capabilities.compiler.output_example import start_of
from capabilities.harness.model import Output
from capabilities.replay.output_places import Places, Row
from capabilities.web.labels import values_beside
from capabilities.web.page import OWN_TEXT, ancestors, without_struck_text
from capabilities.web.tables import by_column, table_around
from capabilities.web.text import words

_MOST_ELEMENTS, _MOST_SIGHTINGS, _MOST_CLASSES, _DEEPEST = 30_000, 12, 3, 4
_WITHOUT_VALUES = frozenset({"html", "head", "body", "option", "link", "path", "use", "tbody", "table", "form"})
_NO_VALUES = frozenset({"class", "style", "type", "role", "for", "name", "rel", "target", "colspan", "data-new"})
_NAMING_ATTRIBUTES = ("itemprop", "property", "name", "data-testid", "data-label", "data-field", "headers")
_LABEL_TAGS = frozenset({"dt", "th", "label"})
_AROUND = frozenset({"head", "nav", "footer", "search"})
_HIGHLIGHTS = frozenset({"b", "em", "i", "mark", "strong", "u"})


@dataclass(frozen=True)
class Spot:
    """One text of a page: an element's, an attribute's, or the rest of a line after a label."""

    node: LexborNode
    text: str
    attribute: str | None = None
    label: str | None = None

    @property
    def is_text(self) -> bool:
        return self.attribute is None and self.label is None


@dataclass(frozen=True)
class ValueSighting:
    spot: Spot
    spellings: list[Spelling]


@dataclass
class PageSearch:
    """Within one row, or the whole page."""

    places: Places
    row: Row
    speller: Speller
    selectors: Selectors

    @cached_property
    def spots(self) -> list[Spot]:
        elements = (node for root in self.row.nodes for node in root.traverse() if node.is_element_node)
        found = [spot for node in islice(elements, _MOST_ELEMENTS) for spot in self._spots_of(node)]
        for label, text_node, value in self._labelled:
            if isinstance(value, str) and text_node.parent:
                found.append(Spot(text_node.parent, value, label=label))
        return found

    def _spots_of(self, node: LexborNode) -> Iterator[Spot]:
        if node.tag in _WITHOUT_VALUES:
            return
        text, own = (self.places.value_of(node, Output(attribute=each)) or "" for each in (None, OWN_TEXT))
        yield Spot(node, text)
        if own and own != text and node.tag != "textarea":
            yield Spot(node, own, OWN_TEXT)
        for name, given in node.attributes.items():
            is_an_icon = name == "class" and not text
            if given and given != text and (name not in _NO_VALUES or is_an_icon):
                yield Spot(node, self.places.value_of(node, Output(attribute=name)) or "", name)

    @cached_property
    def _labelled(self) -> list[tuple[str, LexborNode, LexborNode | str]]:
        """A text that is made of the example's own words is a value, and no label."""
        labels = (each for each in self.row.labels.items() if not self.speller.varying.issuperset(words(each[0])))
        return [(label, node, value) for label, nodes in labels for node in nodes[:2] for value in values_beside(node)]

    def sightings(self, expected: Any) -> list[ValueSighting]:
        """Where the value is the whole of a text, and the innermost elements that have it in a longer one."""
        spots = (each for each in self.spots if each.attribute != "class" or isinstance(expected, bool))
        if type(expected) in (int, float):
            spots = (replace(each, text=without_struck_text(each.node)) if each.is_text else each for each in spots)
        found = [ValueSighting(spot, ways) for spot in spots if (ways := self.speller.spellings(expected, spot.text))]
        if isinstance(expected, list | bool) or (isinstance(expected, str) and start_of(expected)):
            return found
        shortest: dict[int, int] = {}  # for each element, the length of the shortest text inside it that has the value
        for spot in (each.spot for each in found if each.spot.is_text and not _is_a_highlight(each.spot.node)):
            for outer in ancestors(spot.node):
                shortest[outer.mem_id] = min(shortest.get(outer.mem_id, len(spot.text)), len(spot.text))

        def is_innermost(sighting: ValueSighting) -> bool:
            inner = shortest.get(sighting.spot.node.mem_id) if sighting.spot.is_text else None
            return inner is None or (inner >= len(sighting.spot.text) and not sighting.spellings[0].is_part)

        return list(filter(is_innermost, found))

    def candidates(self, expected: Any, outside: Collection[int] = ()) -> Iterator[FieldPlace]:
        """`outside` has the ids of a list's rows. A value in one, or in a form, is then not the whole page's."""
        sightings = [
            each for each in self.sightings(expected) if not (outside and _is_in_a_row_or_form(each.spot.node, outside))
        ]
        if isinstance(expected, bool):
            yield from self._by_class(expected)
        else:
            sightings.sort(
                key=lambda each: (
                    each.spellings[0].is_part,
                    _is_around(each.spot.node),
                    each.spot.attribute is not None,
                )
            )
            del sightings[_MOST_SIGHTINGS:]
        for sighting in sightings:
            is_cut_short = isinstance(expected, str) and start_of(expected)
            for place in self.places_of(sighting.spot, is_list=isinstance(expected, list)):
                # Of a text that the teacher has cut short, the longest is meant.
                own = replace(place, looseness=-len(sighting.spot.text)) if is_cut_short else place
                if not (isinstance(expected, bool) and place.output.label and not place.is_labelled):
                    yield from map(own.spelled, sighting.spellings)

    def _by_class(self, expected: bool) -> Iterator[FieldPlace]:
        """A row may say that it is done or unread by one of its classes."""
        for name in (
            (self.row.nodes[0].attributes.get("class") or "").split() if expected and not self.row.is_whole else ()
        ):
            if name.replace("-", "").replace("_", "").isalnum() and name.isascii():
                output = Output(
                    type="boolean", attribute="class", pattern=f"(?:^| )({name})(?: |$)", means={name: True}
                )
                yield FieldPlace(output, (name,), needs_a_name=True)

    def places_of(self, spot: Spot, *, is_list: bool = False) -> Iterator[FieldPlace]:
        node, is_around = spot.node, self.row.is_whole and _is_around(spot.node)
        if spot.label is not None:
            if self._is_marked_as_a_label(spot.label):
                yield FieldPlace(Output(label=spot.label), (spot.label,), is_labelled=True, is_around=is_around)
            return
        own_names = self._names_of(spot)
        looseness = 4 * _is_a_highlight(node) + (node.tag != "h1") + (self.row.is_whole and node.tag == "a")
        holders = list(self._holders(node))
        names = (*(name for _, name, _, is_sure in holders if is_sure), *own_names)
        kind = None if is_list else ElementKind.of(node)
        for holder, name, place, is_sure in holders:
            for css, is_positional in self._selectors_for(node, [holder], is_list=is_list):
                output = place.model_copy(update={"css": css, "attribute": spot.attribute})
                # The cell as a whole may also have a badge or a button, in other rows.
                yield FieldPlace(
                    output,
                    (name, *own_names),
                    is_sure,
                    is_positional or not is_sure,
                    is_around,
                    looseness + (css is None) + 2 * (not is_sure),
                    element_kind=ElementKind.of(holder) if place.element else kind,
                )
        for css, is_positional in self._selectors_for(node, self.row.nodes, is_list=is_list):
            output = Output(css=css, attribute=spot.attribute)
            is_by_own_mark = len(self._marks_of(node)) > 1 and not is_positional and css not in (None, tag_of(node))
            found = FieldPlace(output, names, False, is_positional, is_around, looseness)
            yield replace(found, element_kind=kind, is_by_own_mark=is_by_own_mark)

    def _holders(self, node: LexborNode) -> Iterator[tuple[LexborNode, str, Output, bool]]:
        """The cell or the labelled element around a node: with its name, its place, and whether that is surely one."""
        around = {each.mem_id: each for each in (node, *islice(ancestors(node), _DEEPEST + 2))}
        first = self.row.nodes[0]
        headings = self.places.headings(first)
        for heading, cell in zip(headings, by_column(first) if headings else (), strict=False):
            if heading and cell.mem_id in around and headings.count(heading) == 1:
                yield cell, heading, Output(column=heading), True
        for label, _, value in self._labelled:
            if isinstance(value, str) or value.mem_id not in around or _is_a_cell_of_a_list(value, self.places):
                continue
            if self._is_marked_as_a_label(label):
                yield value, label, Output(label=label), True
                continue
            # Any other text may also stand in a record that lacks the field, with something else after it.
            tag = tag_of(value)
            for element in (*(f"{tag}.{each}" for each in self.selectors.classes(value)[:1]), tag):
                yield value, label, Output(label=label, element=element), False

    def _is_marked_as_a_label(self, label: str) -> bool:
        node = self.row.labels[label][0]
        after = node.parent.next if node.parent else None
        has_colon = (node.text_content or "").rstrip().endswith((":", "\uff1a"))
        has_colon = has_colon or bool(
            after and after.is_text_node and (after.text_content or "").lstrip().startswith(":")
        )
        return has_colon or any(each.tag in _LABEL_TAGS for each in islice(ancestors(node), 3))

    def _names_of(self, spot: Spot) -> tuple[str, ...]:
        names = [spot.attribute[len("data-") :]] if spot.attribute and spot.attribute.startswith("data-") else []
        for node in (spot.node, *islice(ancestors(spot.node), 1)):
            if node is spot.node or not any(node.mem_id == each.mem_id for each in self.row.nodes):
                names += [node.attributes.get(each) or "" for each in (*_NAMING_ATTRIBUTES, "id")]
                names += self.selectors.classes(node)
        return tuple(filter(None, names))

    def _selectors_for(
        self, node: LexborNode, roots: Sequence[LexborNode], *, is_list: bool
    ) -> Iterator[tuple[str | None, bool]]:
        """Each with whether it counts siblings."""
        ids = {each.mem_id for each in roots}
        if node.mem_id in ids and len(roots) == 1:
            yield None, False
            return
        chain: list[LexborNode] = []
        for each in (node, *ancestors(node)):
            if each.mem_id in ids:
                chain += [each] * (len(roots) > 1)
                break
            chain.append(each)
        own = self._marks_of(node)
        named = [(each, marks[0]) for each in chain[1:] if len(marks := self._marks_of(each)) > 1][:2]
        found = [*own, *(f"{mark} {own[0]}" for _, mark in named)]
        if len(own) > 1 and not is_list:
            found.append(excluding_neighbours(own[0], ElementKind.of(node), [[node]]))
        if len(chain) > 1:
            found.append(" > ".join(self._marks_of(each)[0] for each in reversed(chain[:_DEEPEST])))
        yield from ((each, False) for each in dict.fromkeys(found))
        if not any(_is_a_later_row(each, self.places) for each in chain):
            yield self._by_position(chain, roots, is_list=is_list), True

    def _marks_of(self, node: LexborNode) -> list[str]:
        """Selectors for the element by itself. The last is its bare tag."""
        tag, attributes = tag_of(node), node.attributes
        named = [
            by_attribute(tag, each, given)
            for each in _NAMING_ATTRIBUTES
            if self.selectors.is_stable(given := (attributes.get(each) or "").replace(":", "-"))
            and given == attributes[each]
        ]
        own_id = [f"{tag}#{node.id}"] if self.selectors.is_stable(node.id or "") else []
        return [*named, *own_id, *(f"{tag}.{each}" for each in self.selectors.classes(node)[:_MOST_CLASSES]), tag]

    def _by_position(self, chain: list[LexborNode], roots: Sequence[LexborNode], *, is_list: bool) -> str:
        """From the nearest element that is the only one of its kind."""
        steps: list[str] = []
        for node in chain:
            mark = self._marks_of(node)[0]
            if self.row.is_whole and steps and mark != tag_of(node) and len(roots[0].css(mark)) == 1:
                return " > ".join([mark, *reversed(steps)])
            if any(node.mem_id == each.mem_id for each in roots):
                index = [each.mem_id for each in roots].index(node.mem_id)
                return " > ".join(
                    [" + ".join(self._marks_of(each)[0] for each in roots[: index + 1]), *reversed(steps)]
                )
            twins = [each for each in node.parent.iter() if each.tag == node.tag] if node.parent else [node]
            step = tag_of(node)
            if len(twins) > 1 and not (is_list and not steps):
                step += f":nth-of-type({[each.mem_id for each in twins].index(node.mem_id) + 1})"
                # If a record lacks this part, its neighbour must not be taken for it.
                others = {name for each in twins for name in self.selectors.classes(each)[:1]}
                step += "".join(
                    f":not(.{name})" for name in sorted(others - set(self.selectors.classes(node)))[:_MOST_CLASSES]
                )
            steps.append(step)
        return " > ".join([*([] if self.row.is_whole else [tag_of(roots[0])]), *reversed(steps)])


def _is_around(node: LexborNode) -> bool:
    is_a_control = node.tag in ("input", "select", "label")
    for each in ancestors(node):
        is_a_search = each.tag == "form" and (each.attributes.get("method") or "get").lower() == "get"
        if each.tag in _AROUND or (is_a_search and is_a_control and each.attributes.get("action") is not None):
            return True
        if each.attributes.get("role") in ("navigation", "search"):
            return True
    return False


def _is_in_a_row_or_form(node: LexborNode, rows: Collection[int]) -> bool:
    return any(each.mem_id in rows or each.tag in ("form", "select", "input", "a") for each in (node, *ancestors(node)))


def _is_a_highlight(node: LexborNode) -> bool:
    """A search marks the words that it has matched, and those are others each time."""
    marks = (node.attributes.get("class") or "").lower()
    return node.tag == "mark" or (
        (node.tag in _HIGHLIGHTS or node.tag == "span") and any(each in marks for each in ("hit", "match", "highlight"))
    )


def _is_a_cell_of_a_list(node: LexborNode, places: Places) -> bool:
    """The cell before it is another value of the record, and no label."""
    return node.tag == "td" and node.parent is not None and len(places.headings(node.parent)) > 2


def _is_a_later_row(node: LexborNode, places: Places) -> bool:
    """In another answer, another record stands in the third row."""
    if node.tag != "tr" or not places.headings(node) or (table := table_around(node)) is None:
        return False
    first = table.css_first("tbody > tr:has(td)")
    return first is not None and first.mem_id != node.mem_id
