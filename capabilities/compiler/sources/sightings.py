"""Find a text in the responses that a request may have taken it from, with the bindings that read it there."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain, islice
from urllib.parse import quote

from selectolax.lexbor import LexborNode

from capabilities.codecs.tree import as_text
from capabilities.compiler.graph.graph import RECENT_PAGES, Graph, top_pages
from capabilities.compiler.graph.step import Step
from capabilities.compiler.matching.data_records import is_batch, is_outside_lists
from capabilities.compiler.matching.page_records import find_items, rows_selector
from capabilities.compiler.matching.patterns import as_a_whole, patterns_for
from capabilities.compiler.matching.picks import PagePick, picks_in_data, picks_on_page, values_in
from capabilities.compiler.matching.selectors import by_attribute, tag_of
from capabilities.compiler.matching.spellings import template
from capabilities.compiler.sources.context import SourceContext
from capabilities.harness.model import Binding, Condition
from capabilities.harness.queries import json_values, regex, to_json_path
from capabilities.harness.values import slots_in
from capabilities.replay.reader import WHOLE, Reader
from capabilities.web.page import ancestors, label_of
from capabilities.web.urls import identity, origin_of

_PLAIN_ATTRIBUTE = re.compile(r"[a-z][a-z0-9_-]*")
# These are about the look and the structure, and are full of small numbers.
_LAYOUT = re.compile(
    r"class|style|role|type|rel|target|lang|dir|scope|method|tabindex|width|height|(col|row)s(pan)?|(min|max)(length)?"
    r"|size|step|d|points|viewbox|fill|stroke.*|aria-.*|title|alt|placeholder|name|for"
)
_ANY_TEXT = "(?s)^.+"
_RECENT_RESPONSES = 10  # each is parsed, and a value comes from one of the last
_MOST_SIGHTINGS = 20  # a value such as 1 stands in every response, and its source is among the last
_LONGEST_VALUE = 2000  # longer text is content, and would only swell the index
_LONGEST_PART = 200  # of a value that is looked for inside a longer text


@dataclass(frozen=True)
class Sighting:
    source: Step
    keys: tuple[str, ...]
    """What the response calls the value, the nearest name last."""
    value: object
    binding: Binding | None
    """None for an entry of a list that no input picks."""
    identifies: bool = False
    """No other entry of the list has this value in this place."""
    is_encoded: bool = False
    """It stands there as part of an address."""
    is_common: bool = False
    """The list has several other entries, and all of them have this value."""
    is_wording: bool = False
    """It is a word in an address or a script that nothing ties to the record, such as "orders"."""

    @property
    def key(self) -> str:
        return self.keys[-1] if self.keys else ""

    @property
    def is_picked(self) -> bool:
        return bool(self.binding and self.binding.where)

    @property
    def is_lone(self) -> bool:
        """Whether it is in a list of data that has no other entry."""
        return bool(self.binding and self.binding.each) and not self.is_picked and self.source.response.has_data


def in_data(text: str, context: SourceContext) -> Iterator[Sighting]:
    """In the latest response first."""
    by_step: dict[int, list[Sighting]] = {}
    for source, sighting in context.earlier.lookup(values_in_data, text)[-_MOST_SIGHTINGS:]:
        by_step.setdefault(source.number, []).append(sighting)
    for sightings in reversed(by_step.values()):
        yield from sightings


def on_pages(text: str, context: SourceContext) -> Iterator[Sighting]:
    """On the latest page first."""
    for page in recent_pages(context):
        yield from page.sightings(text)


def recent_pages(context: SourceContext) -> list["PageValues"]:
    return [page for _, page in reversed(context.earlier.lookup(_pages, True)[-_RECENT_RESPONSES:])]


def page_values(step: Step, context: SourceContext) -> "PageValues":
    """For a page that offers values."""
    return context.earlier.lookup(_pages, step.id)[0][1]


def wanted_from(source: Step, graph: Graph) -> dict[str, str]:
    """The inputs that can pick from a response. One that it was not asked for is there to pick, so it comes first.

    A record that an input has picked is no list for that input.
    """
    spent = slots_in([each.where for each in source.bindings.values()])
    unspent = (each for each in graph.identifying_inputs(source).items() if each[0] not in spent)
    return dict(sorted(unspent, key=lambda each: each[0] in source.inputs))


def _is_by_chance(where: Condition, source: Step, graph: Graph) -> bool:
    """Words that are searched for elsewhere also turn up in a list that was not asked for them."""
    wanted = {name: graph.inputs[name] for name in slots_in(where.contains) - source.inputs}
    return bool(wanted) and any(template(text, wanted) for step in graph.steps for text in _sent_in_query(step))


def _sent_in_query(step: Step) -> Iterator[str]:
    return (each.text for each in step.fields if each.zone not in ("path", "headers"))


def _pages(step: Step, graph: Graph) -> Iterator[tuple[object, "PageValues"]]:
    if step.offers_values and step.response.is_page:
        page = PageValues(step, graph)
        yield from ((True, page), (step.id, page))


def values_in_data(step: Step, graph: Graph) -> Iterator[tuple[str, Sighting]]:
    """Index: the values of the entries that an input picks, and those of an answer to the inputs."""
    if not (step.offers_values and step.response.has_data):
        return
    data, seen = step.response.data, set[str]()
    for pick in picks_in_data(data, wanted_from(step, graph), is_answer=bool(step.inputs)):
        if pick.where and _is_by_chance(pick.where, step, graph):
            continue
        outer = tuple(key for key in pick.path if isinstance(key, str))[-1:]
        for keys, query, value in values_in(pick.row):
            if text := _as_offered(value):
                binding = Binding(source=step.id, each=pick.each, where=pick.where, json_path=query)
                twins = (each for row in pick.siblings for each in json_values(query, row) if each == value)
                identifies = len(pick.siblings) > 1 and len(list(islice(twins, 2))) == 1
                yield text, Sighting(step, (*outer, *keys), value, binding, identifies)
    if not step.inputs:
        return
    for path, value in step.response.leaves():
        if not (text := _as_offered(value)):
            continue
        keys = tuple(key for key in path if isinstance(key, str))
        if is_outside_lists(path[is_batch(data) :]):
            yield text, Sighting(step, keys, value, Binding(source=step.id, json_path=to_json_path(path)))
        elif (mark := f"{keys[-1:]} {text}") not in seen:
            seen.add(mark)
            yield text, Sighting(step, keys, value, None)


def _as_offered(value: object) -> str:
    text = "" if isinstance(value, bool) else as_text(value)
    return text if len(text) < _LONGEST_VALUE else ""


class PageValues:
    """What a page holds for a later request: in the rows that an input picks and, if it answers an input, anywhere."""

    def __init__(self, step: Step, graph: Graph) -> None:
        self.step, self._graph = step, graph
        self._found: dict[str, list[Sighting]] = {}
        self._texts: dict[str, list[str]] = {}

    @cached_property
    def picks(self) -> list[PagePick]:
        body = self.step.response.page.document.body
        others = [page.response for page in top_pages(self._graph.before(self.step))[-RECENT_PAGES:]]
        picks = picks_on_page(body, wanted_from(self.step, self._graph), self._graph.selectors, others) if body else []
        return [pick for pick in picks if not _is_by_chance(pick.where, self.step, self._graph)]

    @cached_property
    def attributes(self) -> list[tuple[LexborNode, str, str]]:
        """Each element with the name and the value of each attribute that may hold data."""
        return [each for node in self.step.response.css("body, body *, meta[name]") for each in _attributes_of(node)]

    @cached_property
    def addresses(self) -> dict[object, list[tuple[LexborNode, str]]]:
        """The elements that hold an address other than as a link or a form, by that address."""
        response, found = self.step.response, dict[object, list[tuple[LexborNode, str]]]()
        for node, attribute, held in self.attributes:
            is_apt = attribute not in ("href", "action") and (attribute == "src" or held.startswith(("http", "/")))
            if is_apt and (url := response.page.address(held)) and identity(url) != identity(response.url):
                found.setdefault(identity(url), []).append((node, attribute))
        return found

    @cached_property
    def _in_rows(self) -> list[tuple[PagePick, LexborNode, str | None, str]]:
        """Attributes come before text, which also has the row's number."""
        nodes = [(pick, node) for pick in self.picks for node in pick.row.css("*")]
        found: list[tuple[PagePick, LexborNode, str | None, str]] = []
        found += [(pick, *each) for pick, node in nodes for each in _attributes_of(node)]
        return found + [(pick, node, None, label_of(node)) for pick, node in nodes if not any(node.iter())]

    @cached_property
    def _listed(self) -> set[int]:
        """The rows of the page's list, if it has several."""
        page = self.step.response.page
        items = find_items(page, self._graph.inputs.values())
        rows = page.document.css(rows_selector(items)) if items else []
        return {row.mem_id for row in rows} if len(rows) > 1 else set()

    def in_picked_row(self, node: LexborNode, attribute: str | None) -> Iterator[Binding]:
        """The bindings that read a node in whichever row the input picks."""
        around = {each.mem_id for each in (node, *ancestors(node))}
        for pick in (pick for pick in self.picks if pick.row.mem_id in around):
            yield from self._in_row(pick, node, attribute)

    def anywhere(self, node: LexborNode, attribute: str) -> Iterator[Binding]:
        """The bindings that read a node outside any row. They fail if another page has several that differ."""
        tag, name = tag_of(node), node.attributes.get("name")
        selectors = [by_attribute(tag, "name", name) if name else f"{tag}[{attribute}]"]
        if not (name or self._is_listed(node)):
            selectors.append(self._graph.selectors.covering([node], self.step.response.page.document.root or node))
        for each in selectors:
            yield Binding(source=self.step.id, each=each, attribute=attribute)

    def sightings(self, text: str) -> list[Sighting]:
        if text not in self._found:
            self._found[text] = []
            for spelling in dict.fromkeys([text, quote(text, safe="")]):
                found = chain(self._in_picked_rows(spelling), self._elsewhere(spelling) if self.step.inputs else ())
                is_encoded = spelling != text
                self._found[text] += [replace(each, is_encoded=is_encoded) for each in islice(found, _MOST_SIGHTINGS)]
        return self._found[text]

    def _in_picked_rows(self, text: str) -> Iterator[Sighting]:
        for pick, node, attribute, held in self._in_rows:
            if not (text == held or (attribute and text in held)):
                continue
            ways = list(self._in_row(pick, node, attribute))
            for keys, binding in self._reading(text, held, ways, _names_of(node, attribute)):
                others = [Reader(self.step.response).read(binding, peer) for peer in pick.peers]
                identifies = any(others) and [text] not in others
                is_plain = _is_inner_word(text, held) and all(each in ([], [text]) for each in others)
                is_common = others.count([text]) == len(others) > 1
                is_wording = is_plain and text not in label_of(pick.row).split()
                yield Sighting(self.step, keys, text, binding, identifies, is_common=is_common, is_wording=is_wording)

    def _elsewhere(self, text: str) -> Iterator[Sighting]:
        step, url = self.step, self.step.response.url
        is_the_sites = step.url or (step.was_redirected and text not in step.sent)
        if is_the_sites and text in url.removeprefix(origin_of(url)):
            for keys, binding in self._reading(text, url, [Binding(source=step.id, part="url")], ()):
                yield Sighting(step, keys, text, binding, text.isdecimal(), is_wording=self._is_wording(text, url))
        standing = re.compile(as_a_whole(text))
        holders = (each for each in self.attributes if text in each[2] and standing.search(each[2]))
        # A link leads to another page, and says less of this one than an element's own data does.
        for node, attribute, held in sorted(holders, key=lambda each: each[1] == "href")[:_MOST_SIGHTINGS]:
            names, is_wording = _names_of(node, attribute), self._is_wording(text, held)
            if is_wording and not self._graph.others:
                continue
            found = self._reading(text, held, list(self.anywhere(node, attribute)), names)
            yield from (Sighting(step, keys, text, binding, is_wording=is_wording) for keys, binding in found)
            if not found and self._is_listed(node):
                yield Sighting(step, names, text, None)
        for script in (held for held in self._scripts if text in held):
            for keys, binding in self._reading(text, script, [Binding(source=step.id, each="script")], ()):
                yield Sighting(step, keys, text, binding, is_wording=self._is_wording(text, script))

    def _is_wording(self, text: str, held: str) -> bool:
        if not _is_inner_word(text, held) or re.search(rf"""[:=]\s*(["']){re.escape(text)}\1""", held):
            return False
        return not re.search(rf"(?<!\w){re.escape(text)}(?!\w)", self.step.response.page.text)

    @cached_property
    def _scripts(self) -> list[str]:
        return [label_of(node) for node in self.step.response.css("script:not([src])")]

    def _is_listed(self, node: LexborNode) -> bool:
        return any(each.mem_id in self._listed for each in (node, *ancestors(node)))

    def _in_row(self, pick: PagePick, node: LexborNode, attribute: str | None) -> Iterator[Binding]:
        for css in pick.selectors_for(node, attribute, self._graph.selectors):
            yield Binding(source=self.step.id, each=pick.each, where=pick.where, css=css, attribute=attribute)

    def _patterns(self, text: str, held: str) -> list[tuple[str, str | None]]:
        is_sought = text == held or len(text) <= _LONGEST_PART
        return list(patterns_for(text, held, self._graph.selectors.avoid)) if is_sought else []

    def _gives(self, way: Binding, pattern: str | None) -> set[str]:
        """What a binding finds with this pattern. The page is searched once, however many patterns are tried."""
        if (key := way.model_dump_json(exclude_defaults=True)) not in self._texts:
            reader, whole = Reader(self.step.response), way.model_copy(update={"pattern": _ANY_TEXT})
            picked = [pick.row for pick in self.picks if (pick.each, pick.where) == (way.each, way.where)]
            items = picked or (reader.items(way.each) if way.each else [WHOLE])
            texts = (text for item in items for text in reader.read(whole, item))
            self._texts[key] = list(dict.fromkeys(texts))
        if pattern is None:
            return set(self._texts[key])
        return {match.group(1) for held in self._texts[key] for match in regex(pattern).finditer(held)}

    def _reading(
        self, text: str, held: str, ways: Sequence[Binding], names: tuple[str, ...]
    ) -> list[tuple[tuple[str, ...], Binding]]:
        """For each name that the text has in what a node holds, the first binding that gives it and nothing else."""
        found: dict[str, Binding] = {}
        for name, pattern in self._patterns(text, held):
            for way in ways if name not in found else ():
                if self._gives(way, pattern) == {text}:
                    found[name] = way.model_copy(update={"pattern": pattern})
                    break
        return [((*names, name) if name else names, binding) for name, binding in found.items()]


def _attributes_of(node: LexborNode) -> Iterator[tuple[LexborNode, str, str]]:
    for name, value in node.attributes.items():
        if value and _PLAIN_ATTRIBUTE.fullmatch(name) and not _LAYOUT.fullmatch(name):
            yield node, name, value


def _names_of(node: LexborNode, attribute: str | None) -> tuple[str, ...]:
    if attribute in ("value", "content"):
        return (node.attributes.get("name") or "",)
    if attribute is None:
        return (node.attributes.get("class") or "",)
    return (attribute.removeprefix("data-"),) if attribute.startswith("data-") else ()


def _is_inner_word(text: str, held: str) -> bool:
    return text != held and not re.search(r"\d", text)
