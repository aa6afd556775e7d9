"""The things on a page that one can act on, read from its accessibility tree."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field

import yaml

from capabilities.basics import Json
from capabilities.web.text import squeeze

ROLES = frozenset(
    {
        "button", "checkbox", "combobox", "link", "listbox", "menuitem", "menuitemcheckbox", "menuitemradio", "option",
        "radio", "searchbox", "slider", "spinbutton", "switch", "tab", "textbox", "treeitem",
    }
)  # fmt: skip
_FIELDS = frozenset({"combobox", "listbox", "searchbox", "slider", "spinbutton", "textbox"})
_STATES = ("checked", "disabled", "expanded", "selected")
_KEY = re.compile(r'([\w/-]+)(?: ("(?:[^"\\]|\\.)*"|/.*/))?((?: \[[^\]]*\])*)')
_MOST_OPTIONS = 30
_LONGEST_VALUE = 500


@dataclass
class _AriaNode:
    role: str
    name: str = ""
    marks: dict[str, str] = field(default_factory=dict)
    text: str = ""
    children: list["_AriaNode"] = field(default_factory=list)

    def below(self) -> Iterator["_AriaNode"]:
        for child in self.children:
            yield child
            yield from child.below()

    @property
    def spoken(self) -> str:
        """The tree leaves out a name that is made of an element's children."""
        if self.name or self.role.startswith("/"):
            return self.name
        return squeeze(" ".join([self.text, *(child.spoken for child in self.children)]))


def _parse(entry: object) -> _AriaNode:
    key, content = next(iter(entry.items())) if isinstance(entry, dict) else (entry, "")
    match = _KEY.match(str(key))
    role, name, marks = match.groups("") if match else ("generic", "", "")
    node = _AriaNode(
        role, json.loads(name) if name.startswith('"') else name, dict(re.findall(r"\[(\w+)=?([^\]]*)\]", marks))
    )
    if isinstance(content, list):
        node.children = [_parse(child) for child in content]
    else:
        node.text = str(content)
    return node


def _actionable(node: _AriaNode) -> Iterator[Json]:
    for child in node.children:
        is_control = child.role in ROLES
        # A script can make anything clickable, and a <summary> has a name but no role.
        looks_clickable = child.marks.get("cursor") == "pointer" or (child.role == "generic" and bool(child.name))
        if "ref" in child.marks and (
            is_control or (looks_clickable and not any(n.role in ROLES for n in child.below()))
        ):
            yield _describe(child)
        yield from _actionable(child)


def _describe(node: _AriaNode) -> Json:
    element: Json = {
        "ref": node.marks["ref"],
        "role": node.role,
        "name": node.name if node.role in _FIELDS else node.spoken,
    }
    if node.role in _FIELDS:
        options = [each for each in node.below() if each.role == "option" and "ref" not in each.marks]
        chosen = [option.spoken for option in options if "selected" in option.marks]
        typed = [node.text, *(child.text for child in node.children if child.role == "text")]
        if value := ", ".join(chosen) or "".join(typed):
            element["value"] = value[:_LONGEST_VALUE]
        if options:
            element["options"] = [option.spoken[:80] for option in options[:_MOST_OPTIONS]]
        if len(options) > _MOST_OPTIONS:
            element["options"].append(f"… and {len(options) - _MOST_OPTIONS} more")
        if not node.name and (hint := next((c.text for c in node.children if c.role == "/placeholder"), "")):
            element["name"] = hint
    return element | {state: True for state in _STATES if node.marks.get(state) in ("", "true")}


def read_elements(aria_snapshot: str) -> list[Json]:
    entries = yaml.load(aria_snapshot, getattr(yaml, "CBaseLoader", yaml.BaseLoader)) or []
    return list(_actionable(_AriaNode("root", children=[_parse(entry) for entry in entries])))
