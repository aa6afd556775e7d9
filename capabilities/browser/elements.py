"""The things on a page that one can act on, read from its accessibility tree."""

import asyncio
import contextlib
import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field

import yaml
from patchright.async_api import Error, Page

from capabilities.basics import Json
from capabilities.web.text import squeeze

ROLES = frozenset(
    {
        "button", "checkbox", "combobox", "link", "listbox", "menuitem", "menuitemcheckbox", "menuitemradio", "option",
        "radio", "searchbox", "slider", "spinbutton", "switch", "tab", "textbox", "treeitem",
    }
)  # fmt: skip
FIELDS = frozenset({"combobox", "listbox", "searchbox", "slider", "spinbutton", "textbox"})
_PARTS = frozenset({"row", "cell", "gridcell", "rowheader", "columnheader", "heading", "listitem", "article"})
_LONGEST_CAPTION = 60
_STATES = ("checked", "disabled", "expanded", "selected")
_KEY = re.compile(r'([\w/-]+)(?: ("(?:[^"\\]|\\.)*"|/.*/))?((?: \[[^\]]*\])*)')
_ATTRIBUTE = re.compile(r"\[([\w-]++)=?([^\][]*+)\]")
_PRIVATE_USE = re.compile("[\ue000-\uf8ff\U000f0000-\U0010fffd]")
_MOST_OPTIONS = 30
_LONGEST_OPTION = 80
LONGEST_VALUE = 500
_MOST_NAMELESS, _NAME_MS = 60, 500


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
        return without_icons(squeeze(" ".join([self.text, *(child.full_name for child in self.children)])))


def without_icons(name: str) -> str:
    """An icon font's characters are in Unicode's private area. They stay in a name that has nothing else."""
    return (squeeze(_PRIVATE_USE.sub(" ", name)) if _PRIVATE_USE.search(name) else "") or name


def label_of(element: Json) -> str:
    """What a teacher is told that the element is called."""
    return str(element["name"] or element.get("caption", ""))


def _parse(entry: object) -> _AriaNode:
    key, content = next(iter(entry.items())) if isinstance(entry, dict) else (entry, "")
    match = _KEY.match(str(key))
    role, name, attributes = match.groups("") if match else ("generic", "", "")
    node = _AriaNode(role, without_icons(json.loads(name) if name.startswith('"') else name))
    node.attributes = dict(_ATTRIBUTE.findall(attributes))
    if isinstance(content, list):
        node.children = [_parse(child) for child in content]
    else:
        node.text = str(content)
    return node


@dataclass
class PageElements:
    actionable: list[Json] = field(default_factory=list)
    others: list[Json] = field(default_factory=list)
    """Rows, headings, images, regions and texts. A script may have made any of them clickable, with no sign of that."""
    _last_text: str = ""

    def add_inside(self, node: _AriaNode, is_in_a_control: bool = False, is_hidden: bool = False) -> None:
        for child in node.children:
            is_for_no_one = is_hidden or "aria-hidden" in child.attributes
            is_control = "ref" in child.attributes and _is_actionable(child)
            if is_control:
                marks = {"ariaHidden": True} if is_for_no_one else {}
                self.actionable.append(self._with_caption(_describe(child)) | marks)
            elif "ref" in child.attributes and not is_in_a_control and (child.role != "generic" or child.text):
                name = child.full_name if child.role in _PARTS or child.text else child.name
                self.others.append({"ref": child.attributes["ref"], "role": child.role, "name": name})
            if is_control or child.role in ("row", "heading"):
                self._last_text = ""
            elif not child.role.startswith("/") and not is_in_a_control:
                self._last_text = child.name or child.text or self._last_text
            self.add_inside(child, is_in_a_control or child.role in ROLES, is_for_no_one)

    def _with_caption(self, element: Json) -> Json:
        """A person takes the text before a nameless field for its label."""
        is_nameless = element["role"] in FIELDS and not element["name"]
        is_brief = 0 < len(self._last_text) <= _LONGEST_CAPTION
        return element | {"caption": self._last_text} if is_nameless and is_brief else element


def _is_actionable(node: _AriaNode) -> bool:
    if node.role in ROLES:
        return True
    # A script can make anything clickable, and a <summary> has a name but no role.
    has_a_pointer = node.attributes.get("cursor") == "pointer"
    if has_a_pointer and node.role in ("row", "heading"):
        return True
    looks_clickable = has_a_pointer or (node.role == "generic" and bool(node.name))
    return looks_clickable and not any(each.role in ROLES for each in node.descendants())


def _describe(node: _AriaNode) -> Json:
    details = _describe_field(node) if node.role in FIELDS else {"name": node.full_name}
    states = {state: True for state in _STATES if node.attributes.get(state) in ("", "true")}
    return {"ref": node.attributes["ref"], "role": node.role, **details, **states}


def _describe_field(node: _AriaNode) -> Json:
    placeholder = next((child.text for child in node.children if child.role == "/placeholder"), "")
    details: Json = {"name": node.name or placeholder}
    options = [each for each in node.descendants() if each.role == "option" and "ref" not in each.attributes]
    chosen = [option.full_name for option in options if "selected" in option.attributes]
    typed = [node.text, *(child.text for child in node.children if child.role in ("text", "generic"))]
    if value := ", ".join(chosen) or "".join(typed):
        details["value"] = value[:LONGEST_VALUE]
    if options:
        details["options"] = [option.full_name[:_LONGEST_OPTION] for option in options[:_MOST_OPTIONS]]
    if len(options) > _MOST_OPTIONS:
        details["options"].append(f"… and {len(options) - _MOST_OPTIONS} more")
    return details


def read_elements(aria_snapshot: str) -> PageElements:
    entries = yaml.load(aria_snapshot, getattr(yaml, "CBaseLoader", yaml.BaseLoader)) or []
    elements = PageElements()
    elements.add_inside(_AriaNode("root", children=[_parse(entry) for entry in entries]))
    return elements


async def restore_names(page: Page, elements: list[Json]) -> None:
    """Playwright's tree loses the name of a control that has an empty icon before its text. `wasNameless` marks it."""

    async def restore(element: Json) -> None:
        with contextlib.suppress(Error):  # it has gone
            text = await page.locator(f"aria-ref={element['ref']}").inner_text(timeout=_NAME_MS)
            if text.strip():
                element.update(name=without_icons(squeeze(text)), wasNameless=True)

    nameless = [each for each in elements if not each["name"] and each["role"] in ROLES - FIELDS]
    await asyncio.gather(*map(restore, nameless[:_MOST_NAMELESS]))
