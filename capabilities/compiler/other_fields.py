"""Offer the other fields of an edit's form as optional inputs. One that is not given keeps the record's own value."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from selectolax.lexbor import LexborNode

from capabilities.codecs.tree import as_text
from capabilities.compiler.matching.controls import control_in
from capabilities.compiler.matching.selectors import by_attribute
from capabilities.harness.lint import lint
from capabilities.harness.model import Check, Harness, Operation, Slot
from capabilities.harness.phases import Phases
from capabilities.harness.values import SlotValue, Transform
from capabilities.web.amounts import WITH_DECIMAL_COMMA
from capabilities.web.dates import readings_of
from capabilities.web.forms import form_fields
from capabilities.web.locales import conventions_of
from capabilities.web.messages import Response
from capabilities.web.names import identifier
from capabilities.web.page import CHECKED, HIDDEN, TEXT_FIELDS, descendants
from capabilities.web.pairs import caption_of
from capabilities.web.shown_numbers import decimal_sign_in
from capabilities.web.text import same, unique_name
from vault.recognition import is_credential, names_password

_MOST_FIELDS = 20  # they become part of the tool's schema
_IN_THE_STANDARD_FORM = ("number", "range", "date", "time", "datetime-local", "month", "week")
_NO_DECIMAL_POINT = r"^[^.]*$|[^-0-9.]|\..*\."  # anything but a number such as 12.5
_RUN_OPTIONS = ("select", "format")


@dataclass(frozen=True)
class OtherField:
    name: str
    """As the form sends it."""
    slot: Slot
    via: tuple[Transform, ...] = ()


def other_fields_of(harness: Harness, page: Response) -> tuple[OtherField, ...]:
    """`page` is the recorded one with the form. None are offered unless a run compares that form before and after."""
    write = harness.writes[0]
    if not (write.prefill and _comparison(harness)) or len(forms := page.css(write.prefill.css)) != 1:
        return ()
    taken, sent = write.form_fields or {}, form_fields(forms[0])
    # The record is found again by these, so they must stay.
    naming = {
        name
        for name, values in sent.items()
        for each in harness.examples.values()
        if same("".join(values), as_text(each))
    }
    fields = (
        each for each in _fields_in(forms[0], sent, page.language) if each.name not in taken and each.name not in naming
    )
    return tuple(fields)[:_MOST_FIELDS]


def _comparison(harness: Harness) -> Check | None:
    write, *later = harness.writes
    prefill = write.prefill
    if later or write.additive or write.actions or prefill is None or prefill.each or prefill.row:
        return None
    return next(
        (e for e in harness.outcome if e.unchanged and (e.source, e.css) == (prefill.source, prefill.css)), None
    )


def _fields_in(form: LexborNode, sent: dict[str, list[str]], language: str) -> Iterator[OtherField]:
    unseen = {node.mem_id for part in descendants(form, f"template, {HIDDEN}") for node in part.traverse()}
    for node in form.css(f":is(select, input[type=checkbox i], {TEXT_FIELDS})[name]:not([disabled], [readonly])"):
        name, caption = node.attributes["name"] or "", caption_of(node)
        is_alone = len(form.css(by_attribute("", "name", name))) == 1
        value = "".join(sent.get(name, ()))
        if node.mem_id in unseen or not (is_alone and caption) or names_password(name) or is_credential(name, value):
            continue
        if node.tag == "select" or (node.attributes.get("type") or "").lower() == "checkbox":
            chosen = value if node.tag == "select" else node.attributes.get("value", "on") or ""
            if control := control_in(form, name, chosen):
                yield OtherField(name, control.slot(optional=True, description=caption[:200]), control.value(name).via)
        else:
            yield _typed_field(node, name, caption[:200], value, language)


def _typed_field(node: LexborNode, name: str, caption: str, value: str, language: str) -> OtherField:
    """A site reads a number or a date in the form in which it writes one, and may take 12.5 for 125."""
    slot, conventions = Slot(optional=True, description=caption), conventions_of(language)
    if node.tag == "textarea":
        return OtherField(name, slot, ("crlf",))
    if (node.attributes.get("type") or "").lower() in _IN_THE_STANDARD_FORM:
        return OtherField(name, slot)
    if decimal_sign_in(value) == "," and WITH_DECIMAL_COMMA.fullmatch(value):
        return OtherField(name, slot.model_copy(update={"type": "number"}), ("decimal_comma",))
    if readings_of(value):
        return OtherField(
            name, slot.model_copy(update={"description": f"{caption}, written as {re.sub('[0-9]', '0', value)}"})
        )
    if conventions and conventions.decimal_sign == "," and (value.isdecimal() or not value):
        told = f"{caption}. Write decimals with a comma."
        return OtherField(name, slot.model_copy(update={"description": told, "pattern": _NO_DECIMAL_POINT}))
    return OtherField(name, slot)


def with_other_fields(harness: Harness, fields: Sequence[OtherField]) -> Harness:
    """A field that is given must be seen in the form afterwards, and every other must be as it was."""
    if not fields or (comparison := _comparison(harness)) is None or not Phases.of(harness).confirmations:
        return harness
    write, slots = harness.writes[0], dict(harness.slots)
    assert comparison.unchanged is not None and write.prefill is not None
    form_read = next(op for op in harness.operations if op.id == comparison.source)
    again = form_read.model_copy(
        update={"id": unique_name(f"{form_read.id[:50]}_again", [op.id for op in harness.operations])}
    )
    sent, set_by, checks = dict(write.form_fields or {}), dict[str, str](), list[Check]()
    for field in fields:
        name = set_by[field.name] = unique_name(identifier(field.name, "field"), [*slots, *_RUN_OPTIONS])
        slots[name], sent[field.name] = field.slot, SlotValue(slot=name, via=field.via)
        css = f"{write.prefill.css} {by_attribute('', 'name', field.name)}"
        attribute = CHECKED if field.slot.type == "boolean" else None
        checks.append(
            Check(
                source=again.id,
                css=css,
                attribute=attribute,
                equals=SlotValue(slot=name),
                appears="changed",
                if_given=name,
            )
        )
    compared = comparison.model_copy(update={"unchanged": comparison.unchanged.model_copy(update={"set_by": set_by})})
    filled: Operation = write.model_copy(update={"form" if write.form is not None else "multipart": sent})
    parts = {
        "slots": slots,
        "operations": (*(filled if op is write else op for op in harness.operations), again),
        "outcome": (*(compared if check is comparison else check for check in harness.outcome), *checks),
    }
    wider = harness.model_copy(update=parts)
    return harness if lint(wider) else wider
