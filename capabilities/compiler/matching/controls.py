"""A form's checkboxes, lists and radio buttons as inputs: true or false, or one of the labels that a person sees."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from selectolax.lexbor import LexborNode

from capabilities import lexicon
from capabilities.compiler.matching.selectors import by_attribute
from capabilities.harness.model import Slot
from capabilities.harness.values import Lookup, Scalar, SlotValue
from capabilities.recording.model import RecordedAction
from capabilities.web.fields import Field
from capabilities.web.forms import form_fields
from capabilities.web.page import ancestors, label_of
from capabilities.web.text import same

_UNTICKED = lexicon.word_set("fields.unticked")
# The labels become part of the tool's schema, which an agent has to read.
_MOST_CHOICES, _LONGEST_LABEL = 60, 100


@dataclass(frozen=True)
class Control:
    label: str
    table: dict[str, str | None]
    """What is sent for each choice."""
    chosen: Scalar
    was_changed: bool

    def slot(self, **more: object) -> Slot:
        kind = {"type": "boolean"} if self.chosen is True else {"enum": tuple(self.table)}
        return Slot.model_validate({"description": self.label, **kind, **more})

    def value(self, name: str) -> SlotValue:
        return SlotValue(slot=name, via=(Lookup(lookup=self.table),))

    def name_among(self, actions: Sequence[RecordedAction]) -> str | None:
        """The name that the teacher gave it."""
        ticks = (each for each in actions if each.action == "check" and each.input)
        return next((each.input for each in ticks if same(each.label, self.label)), None)


def control_behind(place: Field, fields: Sequence[Field], forms: Iterable[LexborNode]) -> Control | None:
    """The control that sent one of a request's fields."""
    is_alone = len(place.where) == 2 and sum(each.where[:2] == place.where for each in fields) == 1
    if place.zone not in ("query", "form", "multipart") or not is_alone:
        return None
    return next(filter(None, (control_in(form, place.name, place.text) for form in forms)), None)


def ticks_a_lone_box(action: RecordedAction, forms: Iterable[LexborNode]) -> bool:
    """Whether the action's input is "tick it or not". Among several boxes of one name, the input is which."""
    if action.action != "check" or action.value in _UNTICKED:
        return False
    return any(
        len(form.css(by_attribute("", "name", box.attributes["name"] or ""))) == 1
        for form in forms
        for box in form.css("input[type=checkbox i][name]")
        if same(_label(box, form), action.label)
    )


def control_in(form: LexborNode, name: str, sent: str) -> Control | None:
    if not (nodes := form.css(by_attribute("", "name", name))):
        return None
    first, kinds = nodes[0], [(node.attributes.get("type") or node.tag or "").lower() for node in nodes]
    was_changed = form_fields(form).get(name) != [sent]
    if kinds == ["checkbox"] and first.attributes.get("value", "on") == sent:
        return Control(_label(first, form), {"true": sent, "false": None}, True, was_changed)
    if kinds == ["select"] and "multiple" not in first.attributes:
        caption, options = _label(first, form), first.css("option:not([disabled])")
        choices = [(label_of(each), each.attributes.get("value", label_of(each))) for each in options]
    elif set(kinds) == {"radio"}:
        caption, choices = "", [(_label(each, form), each.attributes.get("value", "on")) for each in nodes]
    else:
        return None
    table: dict[str, str | None] = {label: value or "" for label, value in choices if 0 < len(label) <= _LONGEST_LABEL}
    chosen = next((label for label, value in table.items() if value == sent), None)
    are_distinct = len(dict(choices)) == len(choices)
    if chosen and are_distinct and 1 < len(table) <= _MOST_CHOICES:
        return Control(caption, table, chosen, was_changed)
    return None


def _label(node: LexborNode, form: LexborNode) -> str:
    own_id = node.attributes.get("id")
    label = form.css_first(by_attribute("label", "for", own_id)) if own_id else None
    label = label or next((each for each in ancestors(node) if each.tag == "label"), None)
    text = label_of(label) if label else ""
    if node.tag == "select":  # a label around a list also holds the chosen option
        text = text.replace(label_of(node), "")
    return (node.attributes.get("aria-label") or text.strip())[:_LONGEST_LABEL]
