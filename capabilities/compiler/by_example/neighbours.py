"""Keep a field's place from giving the element next to it, which moves up in a record that lacks the field.

Another class alone does not make another field: it may be a state or a colour. Two kinds of element are two fields
if some record has them side by side.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from selectolax.lexbor import LexborNode

from capabilities.compiler.matching.selectors import Selectors

_MOST_EXCLUDED = 3
_SELECTORS = Selectors(frozenset())


@dataclass(frozen=True)
class ElementKind:
    classes: tuple[str, ...]
    has_children: bool

    @classmethod
    def of(cls, node: LexborNode) -> "ElementKind":
        return cls(tuple(_SELECTORS.classes(node)), any(each.is_element_node for each in node.iter()))

    def covers(self, other: "ElementKind") -> bool:
        """`badge green` covers `badge red`, but `badge` does not cover `badge topic`, nor a link a bare text."""
        is_named_alike = other.classes[:1] == self.classes[:1] and len(other.classes) <= len(self.classes)
        return is_named_alike and other.has_children == self.has_children


def excluding_neighbours(selector: str, own: ElementKind, found: Iterable[Sequence[LexborNode]]) -> str:
    """`own` is the kind of the example's element, and `found` has what the selector gives in each record."""
    field_classes, neighbours = set(own.classes), list[tuple[str, ...]]()
    for nodes in filter(None, found):
        node = next((each for each in nodes if own.covers(ElementKind.of(each))), nodes[0])
        siblings = [ElementKind.of(each) for each in node.parent.iter() if each.tag == node.tag] if node.parent else []
        if any(map(own.covers, siblings)):  # otherwise the record lacks the field, or has it in another state
            field_classes.update(ElementKind.of(node).classes)
            neighbours += [each.classes for each in siblings if not own.covers(each)]
    excluded = set[str]()
    for classes in neighbours:
        is_ruled_out = any(f":not(.{name})" in selector for name in classes)
        if not is_ruled_out and _has_the_classes_of(selector, classes):
            excluded.update([name for name in classes if name not in field_classes][:1])
    return selector + "".join(f":not(.{name})" for name in sorted(excluded)[:_MOST_EXCLUDED])


def _has_the_classes_of(selector: str, classes: Sequence[str]) -> bool:
    """Whether an element with these classes could be what the selector's last step finds."""
    step = selector.rpartition(" ")[2].partition(":")[0]
    return "#" not in step and "[" not in step and set(step.split(".")[1:]) <= set(classes)
