"""What a caller may also set on a list: the site's own sort, limit and filters."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from capabilities import lexicon
from capabilities.compiler.graph.graph import Graph, recent_forms, top_pages
from capabilities.compiler.graph.step import Step
from capabilities.compiler.matching.controls import control_behind
from capabilities.compiler.matching.derived_values import PAGE, SIZES, is_count, number_as_sent
from capabilities.compiler.matching.selectors import by_attribute
from capabilities.compiler.outputs.paging import rows_in
from capabilities.effects.request_facts import key_of
from capabilities.harness.model import Items, Slot
from capabilities.harness.values import Arithmetic, SlotValue, Value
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


def options_for(goal: Step, items: Items | None, graph: Graph) -> ListOptions:
    builder = _OptionsBuilder(goal, graph)
    if not goal.is_download:
        if (items and not items.pairs) or (goal.response.has_data and rows_in(goal, graph)):
            builder.add_order_and_limit()
        builder.add_filters()
    return ListOptions(replace(goal, values={**goal.values, **builder.values}), builder.slots)


class _OptionsBuilder:
    def __init__(self, goal: Step, graph: Graph) -> None:
        self.slots: dict[str, Slot] = {}
        self.values: dict[Where, Value] = {}
        self._goal, self._graph = goal, graph
        named = (each for each in goal.unexplained if each.zone != "headers" and isinstance(each.where[-1], str))
        self._free = [each for each in named if each.text and each.where not in goal.left_out]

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

    def add_order_and_limit(self) -> None:
        # An offset that is worked out from a page holds only for the recorded size.
        sent = (each for each in self._goal.values.values() if isinstance(each, SlotValue) and related(each.slot, PAGE))
        takes_limit = not any(isinstance(step, Arithmetic) and step.times > 1 for each in sent for step in each.via)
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
