"""CSS selectors that should still hold when the same page is made for another input."""

import json
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from selectolax.lexbor import LexborNode

from capabilities import lexicon
from capabilities.codecs.tree import as_text
from capabilities.web.names import name_words
from capabilities.web.page import ancestors

_HAND_WRITTEN = re.compile(r"[A-Za-z][A-Za-z_-]*")
_STATE = lexicon.word_set("answers.state_classes")
# How many ancestors a selector names. With more, any change to the layout would break it.
_LONGEST_CHAIN, _KIN_ANCESTORS = 5, 2


def by_attribute(tag: str, attribute: str, value: str) -> str:
    return f"{tag}[{attribute}={json.dumps(value, ensure_ascii=False)}]"


def form_with(field_name: str) -> str:
    return f"form:has({by_attribute('input', 'name', field_name)})"


def tag_of(node: LexborNode) -> str:
    return node.tag if node.tag and re.fullmatch(r"[a-z][a-z0-9-]*", node.tag) else "*"


@dataclass(frozen=True)
class Selectors:
    """`avoid` holds the words of the example inputs, which pages like to put into class names."""

    avoid: frozenset[str]

    @classmethod
    def avoiding(cls, examples: Iterable[object]) -> "Selectors":
        return cls(frozenset(word for example in examples for word in name_words(as_text(example))))

    def is_stable(self, name: str) -> bool:
        return bool(_HAND_WRITTEN.fullmatch(name)) and (self.avoid | _STATE).isdisjoint(name_words(name))

    def classes(self, node: LexborNode) -> list[str]:
        return [name for name in (node.attributes.get("class") or "").split() if self.is_stable(name)]

    def signature(self, nodes: Sequence[LexborNode]) -> str:
        """What the nodes have in common, without their ancestors."""
        first = nodes[0]
        tag, attributes = tag_of(first), first.attributes
        if tag in ("body", "main"):
            return tag
        if attributes.get("role") == "main":
            return "[role=main]"
        if all(node.mem_id == first.mem_id for node in nodes) and self.is_stable(first.id or ""):
            return f"{tag}#{first.id}"
        shared = [name for name in self.classes(first) if all(name in self.classes(node) for node in nodes)]
        return ".".join([tag, *shared[:1]])

    def covering(self, nodes: Sequence[LexborNode], root: LexborNode) -> str:
        """Grown through the ancestors until it names something, and matches nothing else under the root."""
        selector, level = self.signature(nodes), list(nodes)
        wanted = {node.mem_id for node in nodes}
        for _ in range(_LONGEST_CHAIN):
            is_named = any(mark in selector for mark in ".#[") or selector.startswith(("main", "body"))
            if is_named and all(found.mem_id in wanted for found in root.css(selector)):
                break
            level = [parent for node in level if (parent := next(ancestors(node), None))]
            if len(level) < len(nodes) or len({parent.tag for parent in level}) > 1 or level[0].tag == "html":
                break
            selector = f"{self.signature(level)} > {selector}"
        return selector

    def kin(self, node: LexborNode) -> str:
        """Matches a node and its counterparts in the neighbouring rows."""
        parts = [self._tag_and_class(each) for each in list(ancestors(node))[:_KIN_ANCESTORS]]
        return " > ".join([*(part for part in reversed(parts) if not part.startswith(("html", "body"))), tag_of(node)])

    def _tag_and_class(self, node: LexborNode) -> str:
        return ".".join([tag_of(node), *self.classes(node)[:1]])

    def within(self, node: LexborNode, row: LexborNode) -> str:
        """Finds a node inside its row, and its counterpart inside any other row."""
        parts = []
        for each in (node, *ancestors(node)):
            if each.mem_id == row.mem_id:
                break
            part = self._tag_and_class(each)
            twins = [twin.mem_id for twin in (each.parent or each).iter() if twin.tag == each.tag]
            alike = [twin for twin in (each.parent or each).iter() if twin.tag == each.tag and twin.css_matches(part)]
            is_alone = len(alike if "." in part else twins) < 2
            parts.append(part if is_alone else f"{part}:nth-of-type({twins.index(each.mem_id) + 1})")
        return " > ".join(reversed(parts))
