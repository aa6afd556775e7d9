"""Explain a value that varies with the inputs by the earlier response that held it: an id, a cursor, an option."""

import re
from collections.abc import Container, Iterator
from dataclasses import dataclass, field
from typing import Any

from selectolax.lexbor import LexborNode

from capabilities.codecs.tree import JsonPath, as_text, leaves
from capabilities.compiler.json_shape import is_batch
from capabilities.compiler.links import resolves
from capabilities.compiler.selectors import by_attribute, tag_of
from capabilities.compiler.spotting import Inputs, is_short, telling_inputs
from capabilities.compiler.steps import Step
from capabilities.harness.model import Binding, Condition
from capabilities.harness.queries import every, to_json_path
from capabilities.harness.values import BindingValue, Concat, SlotValue, Value
from capabilities.web.fields import Field, Where
from capabilities.web.names import name_words, related
from capabilities.web.page import ancestors, label_of
from capabilities.web.pairs import caption_of
from capabilities.web.text import contains, same
from capabilities.web.urls import without_query
from vault.recognition import is_credential

_ID_WORDS = frozenset({"id", "ids", "pk", "key", "slug", "uuid", "code", "ref", "handle", "sku"})
_CURSOR_WORDS = frozenset({"next", "cursor", "after", "continuation"})
_EXTENSION = re.compile(r"(.+?)(\.[a-z]{2,5})?")
_MOST_SIGHTINGS = 20


def _is_distinctive(text: str) -> bool:
    return len(text) >= 12 or (len(text) >= 5 and bool(re.search(r"\d", text)))


def could_be(key: str, place: Field, text: str) -> bool:
    """A short value is the same thing in both places only if the names agree."""
    key_words, place_words = set(name_words(key)), set(name_words(place.name))
    if key_words & _ID_WORDS and (place.zone == "path" or place_words & _ID_WORDS or re.search(r"\d", text)):
        return not (place_words & {"limit", "size", "page", "offset", "count", "v", "version"})
    return _is_distinctive(text) or related(key, place.name) or bool(key_words & _CURSOR_WORDS)


def _at(data: Any, path: JsonPath) -> Any:
    for key in path:
        data = data[key]
    return data


def as_recorded(name: str, place: Field, found: object) -> BindingValue:
    """The binding, with the JSON type that the request had."""
    if place.zone in ("path", "headers") or isinstance(place.value, str) == isinstance(found, str):
        return BindingValue(binding=name)
    return BindingValue(binding=name, via=("text",) if isinstance(place.value, str) else ("number",))


@dataclass
class Picks:
    inputs: Inputs
    _in_json: dict[str, list[tuple[Step, JsonPath]]] = field(default_factory=dict)
    _in_html: dict[str, list[tuple[Step, str, Binding]]] = field(default_factory=dict)

    def remember(self, step: Step) -> None:
        response = step.response
        if response.format == "json":
            for path, value in leaves(response.json):
                if value and value is not True and len(text := as_text(value)) < 2000:
                    self._in_json.setdefault(text, []).append((step, path))
        elif response.format == "html":
            for text, key, binding in self._offered_by_page(step):
                self._in_html.setdefault(text, []).append((step, key, binding))

    def explain(self, step: Step, *, must_be_picked: bool = True, spared: Container[Where] = ()) -> None:
        """An entry that no input picks spoils a read. In a write, it is left for the owner to explain."""
        for place in (each for each in step.fields if step.url is None or each.zone not in ("path", "query")):
            spotted = step.values.get(place.where)
            # An id that merely resembles the input, as a slug does, is safer taken from the site.
            is_guess = isinstance(spotted, Concat) and place.zone == "path"
            is_guess |= isinstance(spotted, SlotValue) and "slug" in spotted.via
            # So is an option's value, which only happens to resemble its label.
            is_guess |= any(
                binding.where and key == place.name for _, key, binding in self._in_html.get(place.text, [])
            )
            is_open = spotted is None or (is_guess and not isinstance(spotted, BindingValue))
            if place.zone != "headers" and place.text and is_open and place.where not in spared:
                self.explain_value(step, place, must_be_picked)

    def explain_value(self, step: Step, place: Field, must_be_picked: bool) -> None:
        match = _EXTENSION.fullmatch(place.text) if place.zone == "path" else None
        unpicked = None
        for text, suffix in dict.fromkeys(
            [(place.text, ""), (match[1], match[2] or "") if match else (place.text, "")]
        ):
            for source, key, binding, found in self._candidates(text, place, step):
                if binding and resolves(binding, source, self.inputs) == text:
                    bound: Value = as_recorded(step.bind(place.name or key, binding, source), place, found)
                    step.values[place.where] = Concat(concat=(bound, suffix)) if suffix else bound
                    return
                if source.inputs and set(name_words(key)) & _ID_WORDS:
                    unpicked = source
        if unpicked and place.where not in step.values and must_be_picked:
            step.depend_on(unpicked)
            step.fault = (
                f"{step.label} opens one entry of a list, and no input says which entry to pick. "
                "Name that entry's text as another input, or end the task at the list."
            )

    def _candidates(self, text: str, place: Field, step: Step) -> Iterator[tuple[Step, str, Binding | None, object]]:
        reversed_offers = self._in_html.get(text, [])[: -_MOST_SIGHTINGS - 1 : -1]
        for source, key, binding in sorted(reversed_offers, key=lambda offer: len(offer[0].inputs)):
            is_chosen = binding.where is not None and place.zone == "cookies"
            if (binding.where or text not in source.sent) and (could_be(key, place, text) or is_chosen):
                yield source, key, binding, text
        for source, path in reversed(self._in_json.get(text, [])[-_MOST_SIGHTINGS:]):
            key = next((part for part in reversed(path) if isinstance(part, str)), "")
            if text not in source.sent and could_be(key, place, text):
                found = _at(source.response.json, path)
                for candidate in (*self._from_json(source, path, place, step), None):
                    yield source, key, candidate, found

    def _from_json(self, source: Step, path: JsonPath, place: Field, step: Step) -> Iterator[Binding]:
        indexes = [depth for depth, key in enumerate(path) if isinstance(key, int)][is_batch(source.response.json) :]
        if not indexes:
            if source.inputs:
                yield Binding(
                    source=source.id, json_path=to_json_path(path), secret=is_credential(place.name, place.text)
                )
            return
        depth = indexes[-1]
        rows, row = _at(source.response.json, path[:depth]), _at(source.response.json, path[: depth + 1])
        each = every(path[: depth + 1])
        inner = to_json_path(path[depth + 1 :])
        cells = [(to_json_path(at), as_text(value)) for at, value in leaves(row) if all(isinstance(k, str) for k in at)]
        wanted = telling_inputs(self.inputs, source)
        for name, text in wanted.items():
            apt = [cell for cell, _ in cells if not is_short(text) or related(cell, f"{name} id number name code key")]
            for cell in (cell for cell, shown in cells if cell != inner and same(shown, text) and cell in apt):
                where = Condition(json_path=cell, equals=SlotValue(slot=name))
                yield Binding(source=source.id, each=each, where=where, json_path=inner)
        if not source.inputs:
            return
        if (
            path[depth] == len(rows) - 1
            and without_query(source.request.url) == without_query(step.request.url)
            and (set(name_words(place.name)) & {*_CURSOR_WORDS, "since", "from", "max", "before", "last"})
        ):
            yield Binding(source=source.id, json_path=to_json_path((*path[:depth], -1, *path[depth + 1 :])))
        for name, text in wanted.items():
            for cell in (cell for cell, shown in cells if cell != inner and contains(shown, text)):
                where = Condition(json_path=cell, contains=SlotValue(slot=name))
                yield Binding(source=source.id, each=each, where=where, json_path=inner)
        if len(rows) == 1:
            yield Binding(source=source.id, each=each, json_path=inner)

    def _offered_by_page(self, step: Step) -> Iterator[tuple[str, str, Binding]]:
        document = step.response.page.document
        for node in document.css("option, button[value], [data-id], [data-value]"):
            for name, example in self.inputs.items():
                if same(label_of(node), as_text(example)):
                    each, key, attribute = _choice(node)
                    where = Condition(equals=SlotValue(slot=name))
                    binding = Binding(source=step.id, each=each, where=where, attribute=attribute)
                    yield node.attributes.get(attribute, label_of(node)) or "", key, binding
        for node in document.css("input:is([type=radio i], [type=checkbox i])[name][value]"):
            for name in (name for name, example in self.inputs.items() if same(caption_of(node), as_text(example))):
                key, where = node.attributes["name"] or "", Condition(attribute="label", equals=SlotValue(slot=name))
                binding = Binding(
                    source=step.id, each=by_attribute("input", "name", key), where=where, attribute="value"
                )
                yield node.attributes["value"] or "", key, binding
        for node in document.css("input[type=hidden][name][value]") if step.inputs else []:
            name, value = node.attributes["name"] or "", node.attributes["value"] or ""
            if re.search(r"\d", value) and len(value) > 1:
                css = by_attribute("input", "name", name)
                yield (
                    value,
                    name,
                    Binding(source=step.id, css=css, attribute="value", secret=is_credential(name, value)),
                )


def _choice(node: LexborNode) -> tuple[str, str, str]:
    """For one of several things to choose from: their selector, their name, and the attribute with the value."""
    attribute = next(
        name for name in ("value", "data-id", "data-value") if name in node.attributes or node.tag == "option"
    )
    owner = next((each for each in (node, *ancestors(node)) if each.tag in ("select", "button")), None)
    name = owner.attributes.get("name") if owner else None
    if owner and name:
        return by_attribute(tag_of(owner), "name", name) + (" option" if node.tag == "option" else ""), name, attribute
    for key in ("id", "aria-label") if owner and node.tag == "option" else ():
        if owner and (text := owner.attributes.get(key)) and not re.search(r"\d\d|:", text):
            return f"{by_attribute('select', key, text)} option", "id", attribute
    return "option" if node.tag == "option" else f"{tag_of(node)}[{attribute}]", "id", attribute
