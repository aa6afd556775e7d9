"""Explain a request by the link that led to it.

A link is followed afresh on every run, unless the links beside it show that the input alone makes the address.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from selectolax.lexbor import LexborNode

from capabilities.codecs.tree import as_text, leaves
from capabilities.compiler.operations import operation_of
from capabilities.compiler.records import find_items, rows_selector
from capabilities.compiler.selectors import Selectors
from capabilities.compiler.spotting import SPELLINGS, Inputs, Spotter, telling_inputs, wording
from capabilities.compiler.steps import Step
from capabilities.errors import Problem
from capabilities.harness.model import Binding, Condition
from capabilities.harness.queries import to_json_path
from capabilities.harness.values import BindingValue, Concat, SlotValue, Value, slots_in
from capabilities.replay.bindings import resolve_binding
from capabilities.replay.paging import NEXT_IN_HEADER
from capabilities.replay.reader import Reader
from capabilities.replay.requests import build_request
from capabilities.replay.values import Scope
from capabilities.web.page import ancestors, descendants, label_of
from capabilities.web.text import contains, excerpt, is_number, same
from capabilities.web.urls import identity, resolve

_MOST_NEIGHBOURS = 50


def recorded_scope(inputs: Inputs) -> Scope:
    return Scope(inputs, lambda name: "")


def resolves(binding: Binding, source: Step, inputs: Inputs) -> str | None:
    """What a binding would have given in the recording: the test that every learned binding must pass."""
    try:
        return as_text(resolve_binding("", binding, Reader(source.response), recorded_scope(inputs)))
    except Problem:
        return None


@dataclass
class Links:
    inputs: Inputs
    spotter: Spotter
    _anchors: dict[object, tuple[Step, list[LexborNode]]] = field(default_factory=dict)
    _in_data: dict[object, tuple[Step, Binding]] = field(default_factory=dict)
    _everywhere: set[object] = field(default_factory=set)

    def remember(self, step: Step) -> None:
        response = step.response
        own = {identity(hop.request.url) for hop in step.hops}
        if response.format == "html":
            found: dict[object, list[LexborNode]] = {}
            for anchor in response.page.document.css("a[href]"):
                if (url := response.page.address(anchor.attributes["href"])) and identity(url) not in own:
                    found.setdefault(identity(url), []).append(anchor)
            self._anchors.update({address: (step, anchors) for address, anchors in found.items()})
            if not step.inputs:
                self._everywhere.update(found)
        if step.inputs:
            for reference, binding in _addresses_in_data(step):
                if (url := resolve(response.url, reference)) and identity(url) not in own:
                    self._in_data[identity(url)] = step, binding

    def explain(self, step: Step) -> None:
        address = identity(step.request.url)
        if step.request.method != "GET":
            return
        if address in self._in_data:
            self._follow(step, *self._in_data[address])
        elif address in self._anchors:
            source, anchors = self._anchors[address]
            if not any(self._by_input(step, source, anchor) for anchor in anchors) and source.inputs:
                self._by_fixed_text(step, source, max(anchors, key=lambda anchor: bool(label_of(anchor))))

    @property
    def _selectors(self) -> Selectors:
        return Selectors.avoiding(self.inputs.values())

    def _follow(self, step: Step, source: Step, binding: Binding) -> bool:
        found = resolves(binding, source, self.inputs)
        url = found and resolve(source.response.url, found)
        if not url or identity(url) != identity(step.request.url):
            return False
        step.values = {where: value for where, value in step.values.items() if where[0] == "headers"}
        step.url = BindingValue(binding=step.bind("link", binding, source))
        return True

    def _by_input(self, step: Step, source: Step, anchor: LexborNode) -> bool:
        """The link's own text, or a cell beside it, is one of the inputs."""
        label, kin = label_of(anchor), self._selectors.kin(anchor)
        for name, example in self.inputs.items():
            text, slot = as_text(example), SlotValue(slot=name)
            if not contains(label, text):
                continue
            worded = slot if same(label, text) else wording(label, {name: example})
            neighbours = _neighbours(source, anchor, kin, worded, is_number(text))
            if (not source.inputs or is_number(text)) and self._is_regular(step, source, name, neighbours):
                return True
            # Words around the input belong to the list if its other links have them too.
            is_exact = worded == slot or bool(neighbours) or (worded is not None and not source.inputs)
            where = Condition(equals=worded) if is_exact else Condition(contains=slot)
            if self._follow(step, source, Binding(source=source.id, each=kin, where=where, attribute="href")):
                return True
        if slots_in(step.values) and not source.inputs:
            return False
        return any(self._follow(step, source, binding) for binding in self._by_row(source, anchor))

    def _by_row(self, source: Step, anchor: LexborNode) -> Iterator[Binding]:
        selectors = self._selectors
        wanted = telling_inputs(self.inputs, source)
        for row in list(ancestors(anchor))[:4]:
            if row.tag not in ("tr", "li", "article", "div") or row.css_first(
                "h1, table" if row.tag == "tr" else "h1, form, ul, ol, table"
            ):
                continue
            for cell in sorted(descendants(row, "*")[:100], key=lambda cell: label_of(cell) not in wanted.values()):
                for name in (name for name, text in wanted.items() if same(label_of(cell), text)):
                    where = Condition(css=selectors.within(cell, row), equals=SlotValue(slot=name))
                    link = selectors.within(anchor, row)
                    yield Binding(source=source.id, each=selectors.kin(row), where=where, css=link, attribute="href")
            for name in (name for name, text in wanted.items() if row.tag != "div" and contains(label_of(row), text)):
                where, link = Condition(contains=SlotValue(slot=name)), selectors.within(anchor, row)
                if not source.inputs and re.search(r"\d", wanted[name]):  # among other words, as in "Invoice INV-7"
                    yield Binding(source=source.id, each=selectors.kin(row), where=where, css=link, attribute="href")

    def _is_regular(self, step: Step, source: Step, name: str, neighbours: dict[str, str]) -> bool:
        """Whether one spelling of the input gives every neighbour's address. If so, the step takes that spelling."""
        # The first page of a list often has no number in its address.
        neighbours = {text: href for text, href in neighbours.items() if text != "1"}
        if name not in slots_in(step.values):
            return False
        if not neighbours:
            return is_number(as_text(self.inputs[name])) or not _has_stray_ids(step, source)
        for via in (None, *SPELLINGS):
            values = self.spotter.spot(step, via)
            operation = operation_of(step, values)
            try:
                scopes = ((recorded_scope({**self.inputs, name: text}), href) for text, href in neighbours.items())
                if all(
                    identity(build_request(operation, str(operation.url), s).url) == identity(href)
                    for s, href in scopes
                ):
                    step.values = values
                    return True
            except Problem:
                continue
        return False

    def _by_fixed_text(self, step: Step, source: Step, anchor: LexborNode) -> None:
        """A link such as "Next", on a page that depends on the inputs."""
        address, label = identity(step.request.url), label_of(anchor)
        if address in self._everywhere:
            return
        page = source.response.page
        items = find_items(page, self.inputs.values())
        rows = page.content.css(rows_selector(items)) if items else []
        listed = (page.address(link.attributes["href"]) for row in rows for link in row.css("a[href]"))
        is_record = address in map(identity, filter(None, listed))
        if is_record and not any(where[0] == "path" for where in step.values):
            only_hit = Binding(source=source.id, each=self._selectors.kin(anchor), attribute="href")
            if len(rows) > 1 or not self._follow(step, source, only_hit):
                step.depend_on(source)
                step.fault = (
                    f"The link {excerpt(label, 60)} was picked from a list, and no input says which entry to pick. "
                    "Name its text as another input, or end the task at the list."
                )
        elif not step.values or _has_stray_ids(step, source):
            candidates = [
                Binding(source=source.id, link=label),
                Binding(source=source.id, each="a[rel~=next]", attribute="href"),
                Binding(
                    source=source.id, each=self._selectors.kin(anchor), where=Condition(equals=label), attribute="href"
                ),
            ]
            if not any(self._follow(step, source, binding) for binding in candidates):
                step.depend_on(source)
                step.fault = f"Several links are called {excerpt(label, 60)}, and no input says which one to follow."


def _has_stray_ids(step: Step, source: Step) -> bool:
    """Whether the address holds a cursor or an id that neither the inputs nor the previous address explain."""
    others = (each.text for each in step.unexplained if each.zone != "headers" and each.text not in source.sent)
    return any(re.search(r"\d", text) or len(text) > 20 for text in others)


def _neighbours(source: Step, anchor: LexborNode, kin: str, worded: Value | None, numeric: bool) -> dict[str, str]:
    """For each link like this one, the input that would pick it and its address."""
    if worded is None:
        return {}
    parts = worded.concat if isinstance(worded, Concat) else (worded,)
    pattern = re.compile("".join(re.escape(part) if isinstance(part, str) else "(.+)" for part in parts))
    page, found = source.response.page, {}
    for other in page.document.css(kin)[:_MOST_NEIGHBOURS]:
        match, href = pattern.fullmatch(label_of(other)), page.address(other.attributes.get("href"))
        if match and href and label_of(other) != label_of(anchor) and (is_number(match[1]) or not numeric):
            found[match[1]] = href
    return found


def _addresses_in_data(step: Step) -> Iterator[tuple[str, Binding]]:
    """Addresses that an API hands out, as it does for the next page."""
    response = step.response
    if match := re.search(NEXT_IN_HEADER, response.header("link")):
        yield match[1], Binding(source=step.id, header="link", pattern=NEXT_IN_HEADER)
    for path, value in leaves(response.json) if response.format == "json" else ():
        if isinstance(value, str) and value.startswith(("http", "/")) and all(isinstance(key, str) for key in path):
            yield value, Binding(source=step.id, json_path=to_json_path(path))
