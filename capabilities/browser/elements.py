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
_ATTRIBUTE = re.compile(r"\[(\w+)=?([^\]]*)\]")
_MOST_OPTIONS = 30
_LONGEST_OPTION = 80
_LONGEST_VALUE = 500


@dataclass
class _AriaNode:
    role: str
    name: str = ""
    attributes: dict[str, str] = field(default_factory=dict)
    text: str = ""
    children: list["_AriaNode"] = field(default_factory=list)

    def descendants(self) -> Iterator["_AriaNode"]:
        for child in self.children:
            yield child
            yield from child.descendants()

    @property
    def full_name(self) -> str:
        """Its name, or else its children's text: the tree leaves out a name that is made of that."""
        if self.name or self.role.startswith("/"):
            return self.name
        return squeeze(" ".join([self.text, *(child.full_name for child in self.children)]))


def _parse(entry: object) -> _AriaNode:
    key, content = next(iter(entry.items())) if isinstance(entry, dict) else (entry, "")
    match = _KEY.match(str(key))
    role, name, attributes = match.groups("") if match else ("generic", "", "")
    node = _AriaNode(role, json.loads(name) if name.startswith('"') else name)
    node.attributes = dict(_ATTRIBUTE.findall(attributes))
    if isinstance(content, list):
        node.children = [_parse(child) for child in content]
    else:
        node.text = str(content)
    return node


def _actionable(node: _AriaNode) -> Iterator[Json]:
    for child in node.children:
        if "ref" in child.attributes and _is_actionable(child):
            yield _describe(child)
        yield from _actionable(child)


def _is_actionable(node: _AriaNode) -> bool:
    if node.role in ROLES:
        return True
    # A script can make anything clickable, and a <summary> has a name but no role.
    looks_clickable = node.attributes.get("cursor") == "pointer" or (node.role == "generic" and bool(node.name))
    return looks_clickable and not any(each.role in ROLES for each in node.descendants())


def _describe(node: _AriaNode) -> Json:
    details = _describe_field(node) if node.role in _FIELDS else {"name": node.full_name}
    states = {state: True for state in _STATES if node.attributes.get(state) in ("", "true")}
    return {"ref": node.attributes["ref"], "role": node.role, **details, **states}


def _describe_field(node: _AriaNode) -> Json:
    placeholder = next((child.text for child in node.children if child.role == "/placeholder"), "")
    details: Json = {"name": node.name or placeholder}
    options = [each for each in node.descendants() if each.role == "option" and "ref" not in each.attributes]
    chosen = [option.full_name for option in options if "selected" in option.attributes]
    typed = [node.text, *(child.text for child in node.children if child.role == "text")]
    if value := ", ".join(chosen) or "".join(typed):
        details["value"] = value[:_LONGEST_VALUE]
    if options:
        details["options"] = [option.full_name[:_LONGEST_OPTION] for option in options[:_MOST_OPTIONS]]
    if len(options) > _MOST_OPTIONS:
        details["options"].append(f"… and {len(options) - _MOST_OPTIONS} more")
    return details


def read_elements(aria_snapshot: str) -> list[Json]:
    entries = yaml.load(aria_snapshot, getattr(yaml, "CBaseLoader", yaml.BaseLoader)) or []
    return list(_actionable(_AriaNode("root", children=[_parse(entry) for entry in entries])))
