"""What a caller may also set on a list: which pages to read, and the site's own knobs, such as sort and limit."""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from capabilities.codecs.tree import JsonPath, as_text, leaves
from capabilities.compiler.controls import control_behind
from capabilities.compiler.deriving import OFFSETS, PAGES, SIZES, is_count, key_of
from capabilities.compiler.json_shape import core_of
from capabilities.compiler.selectors import by_attribute
from capabilities.compiler.spotting import Inputs
from capabilities.compiler.steps import Step
from capabilities.harness.model import Items, Paging, Reading, Slot
from capabilities.harness.queries import to_json_path
from capabilities.harness.values import SlotValue, Transform, Value
from capabilities.recording.model import RecordedAction
from capabilities.replay.paging import MOST_PAGES, NEXT_IN_HEADER, next_on
from capabilities.web.fields import Field, Nested, Where
from capabilities.web.names import identifier, name_words, related
from capabilities.web.text import unique_name

_ORDERS = frozenset({"sort", "sortby", "sortorder", "sortdir", "order", "orderby", "ordering", "dir", "direction"})
_CURSORS = ("cursor", "after", "pagetoken", "startingafter", "continuation", "continuationtoken", "nexttoken", "marker")
_NEXT_KEY = re.compile(r"next(page)?(cursor|token|url|link|href|uri)?|endcursor|cursor|continuation(token)?")
_NEXT_LINKS = (
    "a[rel~=next], link[rel~=next]",
    "a[class*=next i], [class*=next i] > a, a[aria-label*=next i], a[title*=next i]",
    'a:lexbor-contains("next" i), a:lexbor-contains("older" i), a:lexbor-contains("more" i)',
    'a:lexbor-contains("\u203a"), a:lexbor-contains("→")',
)
_AFTER_THE_CURRENT = ":is([aria-current], [class*=current], [class*=this-page], .active)"
_BY_NUMBERS = (f"{_AFTER_THE_CURRENT} + a", f"{_AFTER_THE_CURRENT} + * > a", f":has(> {_AFTER_THE_CURRENT}) + * > a")
_UNSEEN_NEXT = 'a[rel~=next], a[class*=next i], [class*=next i] > a, a:lexbor-contains("Next")'


@dataclass
class Options:
    slots: dict[str, Slot] = field(default_factory=dict)
    values: dict[Where, Value] = field(default_factory=dict)
    paging: Paging | None = None
    is_guess: bool = False
    """The cursor's field was not in the recording, so only a trial can show that the site takes it."""


class _Offering:
    def __init__(self, goal: Step, inputs: Inputs, pages: Collection[Step]) -> None:
        self.options = Options()
        self._goal, self._inputs, self._pages = goal, inputs, pages
        self._free = [each for each in goal.unexplained if each.zone not in ("path", "headers") and each.text]
        self._free = [e for e in self._free if isinstance(e.where[-1], str) and e.where not in goal.left_out]
        own = ((where, v) for where, v in goal.values.items() if isinstance(v, SlotValue))
        self._own_page = next(
            (v for _, v in own if related(v.slot, "page") and as_text(inputs[v.slot]).isdecimal()), None
        )

    def of_page(self, is_search: bool) -> None:
        seen = next(self._next_links(), None)
        if self._own_page:
            self._page_by("number", seen, start=SlotValue(slot=self._own_page.slot))
        elif seen or is_search:
            start = None if self._goal.url else self._slot("page", _page_slot(1, 1, MOST_PAGES))
            self._page_by("link", seen or Reading(css=_UNSEEN_NEXT, attribute="href"), start=start)
        self._knobs(takes_size=True)

    def of_json(self, path: JsonPath) -> None:
        size = next((each for each in self._free if is_count(each, SIZES) and int(each.text)), None)
        # An offset that is worked out from a page holds only for the recorded size.
        is_tied = self._own_page is not None and any(getattr(each, "times", 1) > 1 for each in self._own_page.via)
        self._knobs(takes_size=not is_tied)
        known = {"json_path": to_json_path(path)}
        known |= {"size": self.options.values.get(size.where, int(size.text))} if size else {}  # type: ignore[dict-item]
        number, offset = (next((e for e in self._free if is_count(e, names)), None) for names in (PAGES, OFFSETS))
        following, said, key = self._next_in_json()
        if self._own_page:
            self._page_by("number", following, start=SlotValue(slot=self._own_page.slot), **known)
        elif number:
            start = self._bound(number, "page", _page_slot(int(number.text), min(1, int(number.text))))
            self._page_by("number", following, start=start, **known)
        elif offset:
            skipped = Slot(type="integer", default=int(offset.text), minimum=0, description="Where the list begins.")
            self._page_by("offset", following, start=self._bound(offset, "offset", skipped), **known)
        elif following and (said.startswith(("http", "/", "?")) or (not said and not self._cursor_place(key))):
            first = None if self._goal.url else self._slot("page", _page_slot(1, 1, MOST_PAGES))
            self._page_by("link", following, start=first, json_path=known["json_path"])
        elif following and (where := self._cursor_place(key)):
            cursor = self._slot("cursor", Slot(optional=True, description="From an earlier result's nextInputs."))
            self.options.values[where] = cursor
            self._page_by("cursor", following, start=cursor, json_path=known["json_path"])

    def of_filters(self, steps: Sequence[Step], actions: Sequence[RecordedAction]) -> None:
        """What the teacher chose in a form would otherwise narrow every answer, unseen."""
        for place in (each for each in self._free if each.where not in self.options.values):
            if (control := control_behind(place, self._goal, steps)) and control.was_changed:
                name = control.name_among(actions) or identifier(control.label or place.name, "filter")
                self.options.values[place.where] = control.value(
                    self._slot(name, control.slot(default=control.chosen)).slot
                )

    def _next_links(self) -> Iterator[Reading]:
        response = self._goal.response
        for css in (*_NEXT_LINKS, *_BY_NUMBERS):
            is_apt = css not in _BY_NUMBERS or all(
                node.text(strip=True).isdecimal() for node in response.page.document.css(css)
            )
            if is_apt and next_on(response, link := Reading(css=css, attribute="href")):
                yield link

    def _next_in_json(self) -> tuple[Reading | None, str, str]:
        """Where the response says how it goes on, what it says there, and under which key."""
        response = self._goal.response
        if match := re.search(NEXT_IN_HEADER, response.header("link")):
            return Reading(header="link", pattern=NEXT_IN_HEADER), match[1], ""
        said = {
            path: value for path, value in leaves(response.json) if int not in map(type, path[1:]) and len(path) < 7
        }
        for path, value in sorted(said.items(), key=lambda leaf: not leaf[1]):
            key = str(path[-2] if path[-1:] == ("href",) and len(path) > 1 else path[-1] if path else "")
            if _NEXT_KEY.fullmatch("".join(name_words(key))) and not isinstance(value, bool):
                at = to_json_path(path)
                if (*path[:-1], "hasNextPage") in said and len(path) > 1:
                    at = f"{to_json_path(path[:-2])}[?@.hasNextPage == true]{to_json_path(path[-1:])[1:]}"
                return Reading(json_path=at), as_text(value), key
        return None, "", ""

    def _cursor_place(self, key: str) -> Where | None:
        """A field that was sent empty, a variable that the query declares, or else a guess from the response's key."""
        goal = self._goal
        if goal.url or any(key_of(each) in _CURSORS and each.text for each in goal.fields):
            return None
        for where in _empty_places(goal.tree, ()):
            if "".join(name_words(str(where[-1]))) in _CURSORS:
                return where
        for query in (each for each in goal.fields if each.name == "query" and each.zone == "json"):
            holder = _at(goal.tree, query.where[:-1])
            declared = re.search(r"\$(after|cursor)\s*:", query.text)
            if declared and isinstance(holder.get("variables"), dict):
                holder["variables"][declared[1]] = None
                return *query.where[:-1], "variables", declared[1]
        name = re.sub(r"^next_?(.)", lambda match: match[1].lower(), key)
        body = "json" if isinstance(goal.tree.get("json"), dict) and "query" not in goal.tree["json"] else "query"
        if "".join(name_words(name)) not in _CURSORS or (body == "query" and goal.request.method != "GET"):
            return None
        self.options.is_guess = True
        goal.tree[body][name] = None
        return body, name

    def _knobs(self, *, takes_size: bool) -> None:
        for place in self._free:
            if takes_size and is_count(place, SIZES) and int(place.text) > 1:
                limit = Slot(type="integer", default=int(place.text), minimum=1, description="Records on a page.")
                self._bound(place, identifier(place.name, "limit"), limit)
            elif key_of(place) in _ORDERS and isinstance(place.value, str):
                listed = self._choices_for(place)
                told = "The order, in the site's own words. The site may ignore one that it does not know."
                order = Slot(default=place.text, enum=listed, description="The order." if listed else told)
                self._bound(place, identifier(place.name, "sort"), order)

    def _choices_for(self, place: Field) -> tuple[str, ...]:
        for page in self._pages:
            options = page.response.page.document.css(f"{by_attribute('select', 'name', place.name)} option")
            if place.text in (listed := [each.attributes.get("value") or "" for each in options]):
                return tuple(dict.fromkeys(filter(None, listed)))[:30]
        return ()

    def _slot(self, name: str, slot: Slot) -> SlotValue:
        name = unique_name(name, [*self._inputs, *self.options.slots, "select"])
        self.options.slots[name] = slot
        return SlotValue(slot=name)

    def _bound(self, place: Field, name: str, slot: Slot) -> SlotValue:
        value = self._slot(name, slot)
        via: tuple[Transform, ...] = ("text",) if place.zone == "json" and isinstance(place.value, str) else ()
        self.options.values[place.where] = value.model_copy(update={"via": via if slot.type == "integer" else ()})
        return value

    def _page_by(self, by: str, following: Reading | None, **parts: object) -> None:
        count = Slot(type="integer", default=1, minimum=1, maximum=MOST_PAGES, description="How many pages to gather.")
        given = {"by": by, "next": following, "count": self._slot("pages", count), **parts}
        self.options.paging = Paging.model_validate(given)


def _page_slot(default: int, least: int, most: int | None = None) -> Slot:
    return Slot(type="integer", default=default, minimum=least, maximum=most, description="Which page to begin with.")


def _at(tree: Any, where: Where) -> Any:
    for key in where:
        tree = tree[key].data if isinstance(tree[key], Nested) else tree[key]
    return tree


def _empty_places(tree: Any, where: Where) -> Iterator[Where]:
    if isinstance(tree, Nested):
        yield from _empty_places(tree.data, where)
    elif isinstance(tree, dict | list):
        for key, value in tree.items() if isinstance(tree, dict) else enumerate(tree):
            yield from _empty_places(value, (*where, key))
    elif tree in (None, "") and where[0] != "path":
        yield where


def options_for(
    goal: Step, items: Items | None, inputs: Inputs, steps: Sequence[Step], actions: Sequence[RecordedAction]
) -> Options:
    pages = [step for step in steps if step.is_top_page and step.response.format == "html"][-3:]
    offering = _Offering(goal, inputs, pages)
    if goal.is_download:
        return offering.options
    if goal.response.format == "html" and items and not items.pairs:
        offering.of_page(is_search=any(where[0] in ("query", "form") for where in goal.values))
    elif goal.response.format == "json" and isinstance((core := core_of(goal.response.json))[1], list):
        offering.of_json(core[0])
    offering.of_filters(steps, actions)
    return offering.options
