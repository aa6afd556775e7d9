"""What a caller may also set on a list: which pages to read, and the site's own sort, limit and filters."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from capabilities import lexicon
from capabilities.codecs.tree import JsonPath, as_text
from capabilities.compiler.graph.graph import Graph, recent_forms, top_pages
from capabilities.compiler.graph.step import Step
from capabilities.compiler.matching.controls import control_behind
from capabilities.compiler.matching.data_records import core_of
from capabilities.compiler.matching.derived_values import OFFSETS, PAGE, PAGES, SIZES, is_count, number_as_sent
from capabilities.compiler.matching.selectors import by_attribute
from capabilities.compiler.outputs.next_page import UNSEEN_NEXT_LINK, cursor_place, next_in_data, next_link
from capabilities.effects.request_facts import key_of
from capabilities.harness.model import Items, Paging, Reading, Slot
from capabilities.harness.queries import to_json_path
from capabilities.harness.values import Arithmetic, SlotValue, Value
from capabilities.replay.paging import MOST_PAGES
from capabilities.web.fields import Field, Where
from capabilities.web.names import identifier, related
from capabilities.web.text import unique_name

_ORDERS = lexicon.word_set("paging.orders")
_PAGES_WITH_ORDERS = 3  # the list of orders is on the results' page, or just before it
_MOST_ORDERS = 30  # they become part of the tool's schema


@dataclass(frozen=True)
class ListOptions:
    goal: Step
    """With the options' slots in its request."""
    slots: Mapping[str, Slot]
    paging: Paging | None
    is_guess: bool
    """The cursor's field was not in the recording, so only a trial can show that the site takes it."""


def options_for(goal: Step, items: Items | None, graph: Graph) -> ListOptions:
    builder = _OptionsBuilder(goal, graph)
    if not goal.is_download:
        path, core = core_of(goal.response.data)
        if items and not items.pairs:
            builder.add_for_page()
        elif isinstance(core, list):
            builder.add_for_data(path)
        builder.add_filters()
    goal = replace(goal.edited(builder.new_fields), values={**goal.values, **builder.values})
    return ListOptions(goal, builder.slots, builder.paging, builder.is_guess)


class _OptionsBuilder:
    def __init__(self, goal: Step, graph: Graph) -> None:
        self.slots: dict[str, Slot] = {}
        self.values: dict[Where, Value] = {}
        self.new_fields: dict[Where, None] = {}
        self.paging: Paging | None = None
        self.is_guess = False
        self._goal, self._graph = goal, graph
        named = (each for each in goal.unexplained if each.zone != "headers" and isinstance(each.where[-1], str))
        self._free = [each for each in named if each.text and each.where not in goal.left_out]
        sent = (value for value in goal.values.values() if isinstance(value, SlotValue) and related(value.slot, PAGE))
        self._page_input = next((value for value in sent if as_text(graph.inputs[value.slot]).isdecimal()), None)

    def add_for_page(self) -> None:
        seen = next_link(self._goal.response)
        is_search = any(where[0] in ("query", "form") for where in self._goal.values)
        if self._page_input:
            self._page_by("number", seen, start=SlotValue(slot=self._page_input.slot))
        elif seen or is_search:
            self._page_by("link", seen or UNSEEN_NEXT_LINK, start=self._first_linked_page())
        self._add_order_and_limit(takes_limit=True)

    def add_for_data(self, path: JsonPath) -> None:
        # An offset that is worked out from a page holds only for the recorded size.
        via = self._page_input.via if self._page_input else ()
        self._add_order_and_limit(takes_limit=not any(isinstance(each, Arithmetic) and each.times > 1 for each in via))
        size_field = next((each for each in self._free if is_count(each, SIZES) and int(each.text)), None)
        size = self.values.get(size_field.where, int(size_field.text)) if size_field else None
        number, offset = (next((e for e in self._free if is_count(e, names)), None) for names in (PAGES, OFFSETS))
        found, rows = next_in_data(self._goal.response), to_json_path(path)
        following = found.place if found else None
        if self._page_input:
            self._page_by("number", following, start=SlotValue(slot=self._page_input.slot), json_path=rows, size=size)
        elif number:
            start = self._offer(number, "page", _page_slot(int(number.text), min(1, int(number.text))))
            self._page_by("number", following, start=start, json_path=rows, size=size)
        elif offset:
            skipped = Slot(type="integer", default=int(offset.text), minimum=0, description="Where the list begins.")
            self._page_by("offset", following, start=self._offer(offset, "offset", skipped), json_path=rows, size=size)
        elif found:
            cursor = cursor_place(self._goal, found.key)
            if found.said.startswith(("http", "/", "?")) or not (found.said or cursor):
                self._page_by("link", following, start=self._first_linked_page(), json_path=rows)
            elif cursor:
                where, self.is_guess = cursor
                start = self._add_slot(
                    "cursor", Slot(optional=True, description="From an earlier result's nextInputs.")
                )
                self.values[where], self.new_fields[where] = start, None
                self._page_by("cursor", following, start=start, json_path=rows)

    def add_filters(self) -> None:
        """What the teacher chose in a form would otherwise narrow every answer, unseen."""
        forms = list(recent_forms(self._graph.before(self._goal))) if self._free else []
        for place in (each for each in self._free if each.where not in self.values):
            if (control := control_behind(place, self._goal.fields, forms)) and control.was_changed:
                named = control.name_among(self._graph.recording.actions)
                name = named or identifier(control.label or place.name, "filter")
                self.values[place.where] = control.value(
                    self._add_slot(name, control.slot(default=control.chosen)).slot
                )

    def _add_order_and_limit(self, *, takes_limit: bool) -> None:
        for place in self._free:
            if takes_limit and is_count(place, SIZES) and int(place.text) > 1:
                limit = Slot(type="integer", default=int(place.text), minimum=1, description="Records on a page.")
                self._offer(place, identifier(place.name, "limit"), limit)
            elif key_of(place) in _ORDERS and isinstance(place.value, str):
                listed = self._orders_for(place)
                told = "The order, in the site's own words. The site may ignore one that it does not know."
                order = Slot(default=place.text, enum=listed, description="The order." if listed else told)
                self._offer(place, identifier(place.name, "sort"), order)

    def _orders_for(self, place: Field) -> tuple[str, ...]:
        for page in top_pages(self._graph.steps)[-_PAGES_WITH_ORDERS:]:
            options = page.response.css(f"{by_attribute('select', 'name', place.name)} option")
            if place.text in (listed := [each.attributes.get("value") or "" for each in options]):
                return tuple(dict.fromkeys(filter(None, listed)))[:_MOST_ORDERS]
        return ()

    def _first_linked_page(self) -> SlotValue | None:
        return None if self._goal.url else self._add_slot("page", _page_slot(1, 1, MOST_PAGES))

    def _add_slot(self, name: str, slot: Slot) -> SlotValue:
        name = unique_name(name, [*self._graph.inputs, *self.slots, "select"])
        self.slots[name] = slot
        return SlotValue(slot=name)

    def _offer(self, place: Field, name: str, slot: Slot) -> SlotValue:
        """Put a new slot in a field's place."""
        value = self._add_slot(name, slot)
        self.values[place.where] = SlotValue(
            slot=value.slot, via=number_as_sent(place) if slot.type == "integer" else ()
        )
        return value

    def _page_by(self, by: str, following: Reading | None, **parts: object) -> None:
        count = Slot(type="integer", default=1, minimum=1, maximum=MOST_PAGES, description="How many pages to gather.")
        self.paging = Paging.model_validate(
            {"by": by, "next": following, "count": self._add_slot("pages", count), **parts}
        )


def _page_slot(default: int, least: int, most: int | None = None) -> Slot:
    return Slot(type="integer", default=default, minimum=least, maximum=most, description="Which page to begin with.")
