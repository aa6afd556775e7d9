"""Searches that go straight to the one match. A demonstration shows only the list, or only the jump."""

import re
from urllib.parse import urlsplit

from capabilities.codecs.tree import as_text
from capabilities.compiler.spotting import Inputs
from capabilities.compiler.steps import Step
from capabilities.harness.model import Binding, Check, Condition, Harness
from capabilities.harness.values import BindingValue, SlotValue, slots_in
from capabilities.web.page import label_of
from capabilities.web.text import contains

# The parser misreads `:is(li, tr) a` where the link is no direct child.
_LISTED_LINKS = "a[href]:is(li *, tr *, article *, h2 *, h3 *, dt *, [class*=result] *):not(nav *, header *, footer *)"


def after_a_jump(search: Step, inputs: Inputs, number: int) -> Step | None:
    """The match as a step of its own, which another input may have to pick from a list."""
    asked, landed = (urlsplit(hop.request.url) for hop in (search.hops[0], search.hops[-1]))
    names = slots_in([value for where, value in search.values.items() if where[0] in ("query", "form")])
    if len(names) != 1 or search.response.format != "html" or asked.path.rstrip("/") == landed.path.rstrip("/"):
        return None
    name, heading = names.pop(), search.response.page.content.css_first("h1")
    text = as_text(inputs[name])
    is_a_list = contains(landed.query, text) or re.search(r"search|result", landed.path)
    if is_a_list or not (heading and contains(label_of(heading), text)):
        return None
    match = Step(number, search.hops[-1:], effect="read")
    where = Condition(contains=SlotValue(slot=name))
    link = Binding(source=search.id, each=_LISTED_LINKS, where=where, attribute="href", jumps=True)
    match.url = BindingValue(binding=match.bind("link", link, search))
    return match


def allowing_jumps(harness: Harness, goal: Step) -> Harness:
    """Only where the checks ask the page's heading for the input, since a search may also jump to "no results"."""
    operation = next(each for each in harness.operations if each.id == harness.answer.source)
    if not isinstance(operation.url, BindingValue):
        return harness
    link = harness.bindings[operation.url.binding]
    search = next(each for each in harness.operations if each.id == link.source)
    names = slots_in(link) & slots_in([search.query, search.form])
    is_named = any(check.css == "h1" and slots_in(check) & names for check in harness.outcome)
    was_redirected = any(len(each.hops) > 1 for each in goal.needs if each.inputs)
    if not (link.jumps or (is_named and not was_redirected)) or not isinstance(search.url, str):
        return harness
    at_the_search = f"^{re.escape(search.url)}([?]|$)"
    elsewhere = Check(source=operation.id, part="url", pattern=at_the_search, absent=True, code="not_found")
    is_apart = not re.search(at_the_search, goal.response.url)
    bindings = {**harness.bindings, operation.url.binding: link.model_copy(update={"jumps": True})}
    return harness.model_copy(update={"bindings": bindings, "outcome": (*harness.outcome, *[elsewhere] * is_apart)})
