"""HTML forms as a browser would send them, and the messages that sites show beside them."""

import re

from selectolax.lexbor import LexborNode

from capabilities import lexicon
from capabilities.web.page import Page, descendants, label_of, selected_options

_NOT_SENT = frozenset({"submit", "button", "reset", "image", "file"})
_ERRORS = f":is({', '.join(lexicon.entries('markup.errors'))}):not(a, button, label, option)"
_HIDDEN = "[hidden], [hidden] *, template *, script, style"
_OBJECTION = re.compile(rf"\b({lexicon.alternatives('write_responses.objection')})\b", re.IGNORECASE)
_LONGEST_MESSAGE = 400


def form_fields(form: LexborNode) -> dict[str, list[str]]:
    """What the form sends if nothing in it is touched. A field that sends nothing has an empty list."""
    fields: dict[str, list[str]] = {}
    for node in form.css(":is(input, select, textarea)[name]:not([disabled])"):
        name, kind = node.attributes["name"], (node.attributes.get("type") or "").lower()
        if name and not (node.tag == "input" and kind in _NOT_SENT):
            fields.setdefault(name, []).extend(_values_of(node, kind))
    return fields


def form_data(form: LexborNode) -> dict[str, object]:
    """The form as a script sees it: a text for a field, true or false for a lone box, and a list for several."""
    controls: dict[str, list[LexborNode]] = {}
    for node in form.css(":is(input, select, textarea)[name]:not([disabled])"):
        controls.setdefault(node.attributes["name"] or "", []).append(node)
    data: dict[str, object] = {}
    for name, values in form_fields(form).items():
        nodes = controls[name]
        kinds = sorted((node.attributes.get("type") or "").lower() for node in nodes)
        is_one = len(nodes) == 1 or set(kinds) == {"radio"} or kinds == ["checkbox", "hidden"]
        if not is_one or name.endswith("[]") or any("multiple" in node.attributes for node in nodes):
            data[name] = values
        elif "checkbox" in kinds:  # a hidden field beside it sends the value for "no"
            data[name] = len(values) == len(nodes)
        else:
            data[name] = "".join(values).replace("\r\n", "\n")
    return data


def _values_of(node: LexborNode, kind: str) -> list[str]:
    attributes = node.attributes
    if node.tag == "textarea":
        return [node.text().replace("\n", "\r\n")]
    if node.tag == "select":
        return [option.attributes.get("value", label_of(option)) or "" for option in selected_options(node)]
    if kind in ("checkbox", "radio"):
        return [attributes.get("value", "on") or ""] if "checked" in attributes else []
    return [attributes.get("value") or ""]


def names_in(form: LexborNode, selector: str) -> set[str]:
    return {node.attributes["name"] or "" for node in form.css(f":is({selector})[name]")}


def hidden_names(form: LexborNode) -> set[str]:
    return names_in(form, "input[type=hidden i]") - names_in(form, "input:not([type=hidden i]), select, textarea")


def is_objection(text: str) -> bool:
    return bool(_OBJECTION.search(text))


def error_messages(page: Page) -> list[str]:
    """The innermost elements that are marked as errors, and alerts that object."""
    marked = page.document.css(f"{_ERRORS}:not({_HIDDEN})")
    inner = (node for node in marked if not descendants(node, f"{_ERRORS}, input, select, textarea"))
    alerts = (label_of(node) for node in page.document.css(f"[role=alert]:not({_HIDDEN})"))
    messages = dict.fromkeys(
        [*(label_of(node) for node in inner if node.tag != "input"), *filter(is_objection, alerts)]
    )
    return [text for text in messages if re.search(r"[^\W\d]{2}", text) and len(text) <= _LONGEST_MESSAGE]
