"""Searches that go straight to the one match. A demonstration shows only the list, or only the jump."""

import re
from urllib.parse import urlsplit

from capabilities import lexicon
from capabilities.codecs.tree import as_text
from capabilities.compiler.graph.graph import Graph
from capabilities.compiler.graph.step import Step, new_step
from capabilities.compiler.sources.candidate import EvidenceKind, by_address
from capabilities.harness.model import Binding, Check, Condition, Harness
from capabilities.harness.values import BindingValue, SlotValue, slots_in
from capabilities.web.page import label_of
from capabilities.web.text import contains

_RESULT_PATH = re.compile(lexicon.alternatives("answers.result_paths"))
# The parser misreads `:is(li, tr) a` where the link is no direct child.
_LISTED_LINKS = "a[href]:is(li *, tr *, article *, h2 *, h3 *, dt *, [class*=result] *):not(nav *, header *, footer *)"


def after_a_jump(search: Step, graph: Graph) -> Step | None:
    """The match as a step of its own, which another input may have to pick from a list."""
    asked, landed = (urlsplit(hop.request.url) for hop in (search.hops[0], search.hops[-1]))
    names = slots_in([value for where, value in search.values.items() if where[0] in ("query", "form")])
    if len(names) != 1 or not search.response.is_page or asked.path.rstrip("/") == landed.path.rstrip("/"):
        return None
    name, heading = names.pop(), search.response.page.content.css_first("h1")
    text = as_text(graph.inputs[name])
    is_a_list = contains(landed.query, text) or _RESULT_PATH.search(landed.path)
    if is_a_list or not (heading and contains(label_of(heading), text)):
        return None
    where = Condition(contains=SlotValue(slot=name))
    link = Binding(source=search.id, each=_LISTED_LINKS, where=where, attribute="href", jumps=True)
    match = new_step(len(graph.steps), search.hops[-1:], effect="read")
    return by_address(EvidenceKind.LINK, "link", link, search).applied_to(match)


def allowing_jumps(harness: Harness, goal: Step, graph: Graph) -> Harness:
    """Only where the checks ask the page's heading for the input, since a search may also jump to "no results"."""
    operation = next(each for each in harness.operations if each.id == harness.answer.source)
    if not isinstance(operation.url, BindingValue):
        return harness
    link = harness.bindings[operation.url.binding]
    search = next(each for each in harness.operations if each.id == link.source)
    names = slots_in(link) & slots_in([search.query, search.form])
    is_named = any(check.css == "h1" and slots_in(check) & names for check in harness.outcome)
    was_redirected = any(graph[number].was_redirected for number in goal.needs if graph[number].inputs)
    if not (link.jumps or (is_named and not was_redirected)) or not isinstance(search.url, str):
        return harness
    outcome, at_the_search = list(harness.outcome), f"^{re.escape(search.url)}([?]|$)"
    if not re.search(at_the_search, goal.response.url):
        outcome.append(Check(source=operation.id, part="url", pattern=at_the_search, absent=True, code="not_found"))
    bindings = {**harness.bindings, operation.url.binding: link.model_copy(update={"jumps": True})}
    return harness.model_copy(update={"bindings": bindings, "outcome": tuple(outcome)})
