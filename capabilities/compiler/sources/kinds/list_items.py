"""Source: an id, a cursor or an option from an earlier response. An entry is picked by an input, never by position."""

import re
from collections.abc import Iterator
from functools import reduce
from operator import getitem

from selectolax.lexbor import LexborNode

from capabilities import lexicon
from capabilities.codecs.tree import JsonPath, as_text, leaves
from capabilities.compiler.graph.graph import Graph
from capabilities.compiler.graph.step import Step
from capabilities.compiler.matching.data_records import is_batch, is_outside_lists
from capabilities.compiler.matching.ids import CURSOR_WORDS, could_be, names_an_id
from capabilities.compiler.matching.selectors import by_attribute, tag_of
from capabilities.compiler.matching.spellings import is_short
from capabilities.compiler.sources.candidate import Candidate, EvidenceKind, by_binding, to_recorded_type
from capabilities.compiler.sources.context import SourceContext
from capabilities.compiler.sources.kinds.created_ids import fields_created_by
from capabilities.harness.model import Binding, Condition
from capabilities.harness.queries import every, to_json_path
from capabilities.harness.values import Concat, SlotValue
from capabilities.web.fields import Field, Where
from capabilities.web.names import name_words, related
from capabilities.web.page import ancestors, label_of
from capabilities.web.pairs import caption_of
from capabilities.web.text import contains, same
from capabilities.web.urls import without_query
from vault.recognition import is_credential

_AFTER_THE_LAST = CURSOR_WORDS | lexicon.word_set("paging.after_the_last")
_PICKING_CELLS = lexicon.phrase("fields.picking")
_WITH_EXTENSION = re.compile(r"(.+?)(\.[a-z]{2,5})")
# A value such as 1 stands in every response, and its source is among the last.
_MOST_SIGHTINGS, _MOST_CREATIONS = 20, 50
_LONGEST_VALUE = 2000  # longer text is content, and would only swell the index
_Offer = tuple[Step, str, object, list[Binding]]
"""A step that holds a value, the value's name and type there, and the ways to read it."""


def propose(step: Step, context: SourceContext) -> Iterator[Candidate]:
    graph = context.graph
    if not graph.inputs or not graph.may_be_in_the_tool(step):
        return
    # An entry that no input picks spoils a read. In a write, it is left for the owner to explain.
    must_be_picked = step.effect == "read" or not graph.is_write
    created = set() if graph.is_write else _created_on_the_side(step, context)
    for place in step.explainable:
        if place.zone != "headers" and place.text and place.where not in created and _is_open(place, step, context):
            yield from candidates_for(place, step, context, must_be_picked=must_be_picked)


def candidates_for(place: Field, step: Step, context: SourceContext, *, must_be_picked: bool) -> Iterator[Candidate]:
    splits = [(place.text, "")]
    if place.zone == "path" and (match := _WITH_EXTENSION.fullmatch(place.text)):
        splits.append((match[1], match[2]))
    unpicked = None
    for text, suffix in splits:
        for source, key, found, bindings in _offers(text, place, step, context):
            hint, via = place.name or key, to_recorded_type(place, found)
            for each in bindings:
                yield by_binding(
                    EvidenceKind.PICKED_ITEM, place, hint, each, source, expected=text, via=via, suffix=suffix
                )
            if source.inputs and names_an_id(key):
                unpicked = source
    if unpicked and must_be_picked:
        fault = (
            f"{step.label} opens one entry of a list, and no input says which entry to pick. "
            "Name that entry's text as another input, or end the task at the list."
        )
        yield Candidate(EvidenceKind.NONE, (place.where,), needs=(unpicked,), fault=fault)


def _created_on_the_side(step: Step, context: SourceContext) -> set[Where]:
    makers = context.earlier.lookup(_by_status, 201)[-_MOST_CREATIONS:]
    return {each.where for maker, _ in makers for each in fields_created_by(maker, step) if each.zone != "path"}


def _is_open(place: Field, step: Step, context: SourceContext) -> bool:
    """A value that merely resembles its input, as a slug or an option's value does, is safer taken from the site."""
    value = step.values.get(place.where)
    if value is None or (isinstance(value, Concat) and place.zone == "path"):
        return True
    is_an_option = any(b.where and key == place.name for _, (key, b) in context.earlier.lookup(_on_pages, place.text))
    return is_an_option or (isinstance(value, SlotValue) and "slug" in value.via)


def _offers(text: str, place: Field, step: Step, context: SourceContext) -> Iterator[_Offer]:
    """Pages come before data, a page that depends on fewer inputs first, and otherwise the latest."""
    on_pages = reversed(context.earlier.lookup(_on_pages, text)[-_MOST_SIGHTINGS:])
    for source, (key, binding) in sorted(on_pages, key=lambda offer: len(offer[0].inputs)):
        is_chosen = binding.where is not None and place.zone == "cookies"
        if (binding.where or text not in source.sent) and (could_be(key, place, text) or is_chosen):
            yield source, key, text, [binding]
    for source, (path, found) in reversed(context.earlier.lookup(_in_data, text)[-_MOST_SIGHTINGS:]):
        key = next((part for part in reversed(path) if isinstance(part, str)), "")
        if text not in source.sent and could_be(key, place, text):
            yield source, key, found, list(_ways_to(path, source, place, step, context.graph))


def _ways_to(path: JsonPath, source: Step, place: Field, step: Step, graph: Graph) -> Iterator[Binding]:
    """The bindings that may lead to a place in a response's data, the surest first."""
    data = source.response.data
    positions = [depth for depth, key in enumerate(path) if isinstance(key, int)][1 if is_batch(data) else 0 :]
    if not positions:
        if source.inputs:
            yield Binding(source=source.id, json_path=to_json_path(path), secret=is_credential(place.name, place.text))
        return
    depth = positions[-1]
    rows = reduce(getitem, path[:depth], data)
    each, inner = every(path[: depth + 1]), to_json_path(path[depth + 1 :])
    cells = {to_json_path(at): as_text(value) for at, value in leaves(rows[path[depth]]) if is_outside_lists(at)}
    cells.pop(inner, None)
    wanted = graph.identifying_inputs(source)
    for name, text in wanted.items():
        for cell, shown in cells.items():
            if same(shown, text) and (not is_short(text) or related(cell, f"{name} {_PICKING_CELLS}")):
                where = Condition(json_path=cell, equals=SlotValue(slot=name))
                yield Binding(source=source.id, each=each, where=where, json_path=inner)
    if not source.inputs:
        return
    goes_on = without_query(source.request.url) == without_query(step.request.url) and path[depth] == len(rows) - 1
    if goes_on and not _AFTER_THE_LAST.isdisjoint(name_words(place.name)):
        yield Binding(source=source.id, json_path=to_json_path((*path[:depth], -1, *path[depth + 1 :])))
    for name, text in wanted.items():
        for cell in (cell for cell, shown in cells.items() if contains(shown, text)):
            where = Condition(json_path=cell, contains=SlotValue(slot=name))
            yield Binding(source=source.id, each=each, where=where, json_path=inner)
    if len(rows) == 1:
        yield Binding(source=source.id, each=each, json_path=inner)


def _by_status(step: Step, graph: Graph) -> Iterator[tuple[int, None]]:
    yield step.response.status, None


def _in_data(step: Step, graph: Graph) -> Iterator[tuple[str, tuple[JsonPath, object]]]:
    """Index: each value in a response's data, by its text."""
    if step.offers_values:
        for path, value in step.response.leaves():
            if value and value is not True and len(text := as_text(value)) < _LONGEST_VALUE:
                yield text, (path, value)


def _on_pages(step: Step, graph: Graph) -> Iterator[tuple[str, tuple[str, Binding]]]:
    """Index: the values of the choices that an input names, and a page's hidden ids, each with its name."""
    if not step.offers_values:
        return

    def slots_named(label: str) -> list[SlotValue]:
        return [SlotValue(slot=name) for name, example in graph.inputs.items() if same(label, as_text(example))]

    for node in step.response.css("option, button[value], [data-id], [data-value]"):
        for slot in slots_named(label_of(node)):
            each, key, attribute = _choice(node)
            binding = Binding(source=step.id, each=each, where=Condition(equals=slot), attribute=attribute)
            yield node.attributes.get(attribute, label_of(node)) or "", (key, binding)
    for node in step.response.css("input:is([type=radio i], [type=checkbox i])[name][value]"):
        for slot in slots_named(caption_of(node)):
            key, where = node.attributes["name"] or "", Condition(attribute="label", equals=slot)
            binding = Binding(source=step.id, each=by_attribute("input", "name", key), where=where, attribute="value")
            yield node.attributes["value"] or "", (key, binding)
    for node in step.response.css("input[type=hidden][name][value]"):
        key, value = node.attributes["name"] or "", node.attributes["value"] or ""
        if step.inputs and re.search(r"\d", value) and len(value) > 1:
            css = by_attribute("input", "name", key)
            yield value, (key, Binding(source=step.id, css=css, attribute="value", secret=is_credential(key, value)))


def _choice(node: LexborNode) -> tuple[str, str, str]:
    """For one of several things to choose from: their selector, their name, and the attribute with the value."""
    is_option = node.tag == "option"
    attribute = next(name for name in ("value", "data-id", "data-value") if is_option or name in node.attributes)
    owner = next((each for each in (node, *ancestors(node)) if each.tag in ("select", "button")), None)
    if owner and (name := owner.attributes.get("name")):
        return by_attribute(tag_of(owner), "name", name) + (" option" if is_option else ""), name, attribute
    if not is_option:
        return f"{tag_of(node)}[{attribute}]", "id", attribute
    for key in ("id", "aria-label"):
        # Digits or a colon show an id that a framework makes anew for each page.
        if owner and (text := owner.attributes.get(key)) and not re.search(r"\d\d|:", text):
            return f"{by_attribute('select', key, text)} option", "id", attribute
    return "option", "id", attribute
