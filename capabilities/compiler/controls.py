"""A form's checkboxes, lists and radio buttons as inputs: true or false, or one of the labels that a person sees."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from selectolax.lexbor import LexborNode

from capabilities.compiler.selectors import by_attribute
from capabilities.compiler.steps import Step
from capabilities.harness.model import Slot
from capabilities.harness.values import Lookup, Scalar, SlotValue
from capabilities.recording.model import RecordedAction
from capabilities.web.fields import Field
from capabilities.web.forms import form_fields
from capabilities.web.page import ancestors, label_of
from capabilities.web.text import same

_MOST_CHOICES, _MOST_PAGES, _LONGEST_LABEL = 60, 5, 100
_BOX = "input[type=checkbox i]"


@dataclass(frozen=True)
class Control:
    label: str
    table: dict[str, str | None]
    chosen: Scalar
    was_changed: bool

    def slot(self, **more: object) -> Slot:
        kind = {"type": "boolean"} if self.chosen is True else {"enum": tuple(self.table)}
        return Slot.model_validate({"description": self.label, **kind, **more})

    def value(self, name: str) -> SlotValue:
        return SlotValue(slot=name, via=(Lookup(lookup=self.table),))

    def name_among(self, actions: Sequence[RecordedAction]) -> str | None:
        """The one that the teacher gave it."""
        return next((e.input for e in actions if e.action == "check" and e.input and same(e.label, self.label)), None)


def control_behind(place: Field, step: Step, steps: Sequence[Step]) -> Control | None:
    is_alone = len(place.where) == 2 and sum(each.where[:2] == place.where for each in step.fields) == 1
    if place.zone not in ("query", "form", "multipart") or not is_alone:
        return None
    name = str(place.where[1])
    for form in _forms(steps[: step.number]):
        nodes = form.css(by_attribute("", "name", name))
        if nodes and (found := _control(form, nodes, place.text, form_fields(form).get(name) != [place.text])):
            return found
    return None


def ticks_a_lone_box(action: RecordedAction, steps: Sequence[Step]) -> bool:
    """Its input is then whether to tick it. Among several of one name, it is which."""
    return (
        action.action == "check"
        and action.value not in ("false", "0", "off", "no")
        and any(
            len(form.css(by_attribute("", "name", box.attributes["name"] or ""))) == 1
            for form in _forms(steps)
            for box in form.css(f"{_BOX}[name]")
            if same(_label(box, form), action.label)
        )
    )


def _forms(steps: Sequence[Step]) -> Iterator[LexborNode]:
    pages = [step for step in steps if step.is_top_page and step.is_answered and step.response.format == "html"]
    return (form for page in reversed(pages[-_MOST_PAGES:]) for form in page.response.page.document.css("form"))


def _control(form: LexborNode, nodes: list[LexborNode], sent: str, was_changed: bool) -> Control | None:
    first, kinds = nodes[0], [(node.attributes.get("type") or node.tag or "").lower() for node in nodes]
    if kinds == ["checkbox"] and first.attributes.get("value", "on") == sent:
        return Control(_label(first, form), {"true": sent, "false": None}, True, was_changed)
    if kinds == ["select"] and "multiple" not in first.attributes:
        choices = [
            (label_of(each), each.attributes.get("value", label_of(each)))
            for each in first.css("option:not([disabled])")
        ]
    elif set(kinds) == {"radio"}:
        choices = [(_label(each, form), each.attributes.get("value", "on")) for each in nodes]
    else:
        return None
    table: dict[str, str | None] = {label: value or "" for label, value in choices if 0 < len(label) <= _LONGEST_LABEL}
    chosen = next((label for label, value in table.items() if value == sent), None)
    is_plain = 1 < len(table) <= _MOST_CHOICES and len(dict(choices)) == len(choices)
    return (
        Control(_label(first, form) * (kinds == ["select"]), table, chosen, was_changed)
        if chosen and is_plain
        else None
    )


def _label(node: LexborNode, form: LexborNode) -> str:
    own_id = node.attributes.get("id")
    label = form.css_first(by_attribute("label", "for", own_id)) if own_id else None
    label = label or next((each for each in ancestors(node) if each.tag == "label"), None)
    text = label_of(label).replace(label_of(node) if node.tag == "select" else "", "").strip() if label else ""
    return (node.attributes.get("aria-label") or text)[:_LONGEST_LABEL]
