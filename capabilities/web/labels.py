"""Find a value by the label beside it: a form's caption, a term, a heading at the side, or "Maker:" in a line."""

from collections.abc import Iterable, Iterator
from itertools import islice

from selectolax.lexbor import LexborNode

from capabilities.web.page import ancestors, label_of
from capabilities.web.text import squeeze

_CONTROLS = "input:not([type=hidden i]), select, textarea"
_NO_LABELS = frozenset({"option", "title", "textarea", "button"})
LONGEST_LABEL = 60


def as_label(text: str) -> str:
    return squeeze(text).strip(":\uff1a* ")


def labels_in(roots: Iterable[LexborNode]) -> dict[str, list[LexborNode]]:
    """The text nodes that are short enough to be a label, by what they say."""
    found: dict[str, list[LexborNode]] = {}
    for root in roots:
        for node in root.traverse(include_text=True):
            if node.is_text_node and (label := as_label(node.text_content or "")) and len(label) <= LONGEST_LABEL:
                found.setdefault(label, []).append(node)
    return found


def values_beside(label: LexborNode) -> Iterator[LexborNode | str]:
    """What a label's text node is the label of: an element, the rest of its line, or nothing."""
    node = label
    for outer in ancestors(label):
        if outer.tag in _NO_LABELS:
            return
        if outer.tag == "label" and (control := _control_of(outer)):
            yield control
            return
        if any(each.tag != "svg" and as_label(each.text()) for each in _following(node)) or _has_more(outer, label):
            break
        node = outer
    if node.tag == "th" and _is_a_column_heading(node):
        return
    following = _following(node)
    if following and following[0].is_element_node and following[-1].is_element_node:
        yield following[0]
    elif following:
        yield squeeze("".join(_rest_of_line(node))).lstrip(":\uff1a ")


def _has_more(outer: LexborNode, label: LexborNode) -> bool:
    """Whether the element holds more than the label. An icon in a term or a heading belongs to the label."""
    has_value = outer.tag not in ("dt", "th", "label") and outer.css_first(f"img, {_CONTROLS}") is not None
    return has_value or as_label(outer.text()) != as_label(label.text_content or "")


def _control_of(label: LexborNode) -> LexborNode | None:
    if not (target := label.attributes.get("for")):
        return label.css_first(_CONTROLS)
    *_, root = ancestors(label)
    return next((each for each in root.css(_CONTROLS) if each.id == target), None)


def _is_a_column_heading(cell: LexborNode) -> bool:
    return cell.parent is not None and all(each.tag != "td" for each in cell.parent.iter())


def _siblings_after(node: LexborNode) -> Iterator[LexborNode]:
    sibling = node.next
    while sibling is not None and sibling.tag != "br":
        if sibling.is_element_node or sibling.is_text_node:
            yield sibling
        sibling = sibling.next


def _following(node: LexborNode) -> list[LexborNode]:
    telling = (each for each in _siblings_after(node) if each.is_element_node or as_label(each.text_content or ""))
    return list(islice(telling, 2))


def _rest_of_line(label: LexborNode) -> Iterator[str]:
    for each in _siblings_after(label):
        if each.is_element_node and each.tag == label.tag:  # the next label
            return
        yield label_of(each) if each.is_element_node else each.text_content or ""
