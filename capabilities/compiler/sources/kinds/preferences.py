"""Source: a preference, such as a store or a currency, that an earlier request or a script has set for the visit."""

from collections.abc import Iterator
from urllib.parse import unquote, unquote_plus

from capabilities.compiler.graph.graph import Graph
from capabilities.compiler.graph.step import Step
from capabilities.compiler.matching.spellings import template
from capabilities.compiler.sources.candidate import Candidate, EvidenceKind, by_value
from capabilities.compiler.sources.context import SourceContext
from capabilities.compiler.sources.kinds import list_items
from capabilities.effects.preferences import sets_a_preference
from capabilities.harness.values import SlotValue, slots_in
from capabilities.web.fields import Field, cookies_sent
from capabilities.web.preferences import is_plain_cookie, names_a_preference
from capabilities.web.urls import endpoint_of


def propose(step: Step, context: SourceContext) -> Iterator[Candidate]:
    if context.graph.is_write or step.effect not in ("read", "doubt"):
        return
    earlier, inputs = context.earlier, step.inputs | slots_in(step.values)
    for name, value in cookies_sent(step.request).items():
        setters = earlier.lookup(_cookies, (name, value))
        if by_input := [setter for setter, is_an_input in setters if is_an_input]:
            if not by_input[-1].inputs <= inputs:
                inputs |= by_input[-1].inputs
                yield Candidate(EvidenceKind.SESSION, needs=(by_input[-1],))
        elif not setters and is_plain_cookie(name, value):
            yield from _from_a_script(Field(("cookies", name), unquote(value)), step, context)
    by_label = {label: setter for setter, label in earlier.lookup(_requests, endpoint_of(step.request.url)[0])}
    if by_label and not sets_a_preference(step):
        yield Candidate(EvidenceKind.SESSION, needs=tuple(by_label.values()))


def _from_a_script(cookie: Field, step: Step, context: SourceContext) -> Iterator[Candidate]:
    if is_needed := names_a_preference(cookie.name):
        yield from list_items.candidates_for(cookie, step, context)
    value = template(cookie.text, context.graph.inputs)
    # A script may also note the last search in a cookie, which decides nothing.
    if isinstance(value, SlotValue) and not is_needed:
        is_needed = not (value.slot in slots_in(step.values) or context.earlier.lookup(_inputs_sent, value.slot))
    if value and is_needed:
        yield by_value(EvidenceKind.INPUT, cookie, value)


def _can_set_one(step: Step, graph: Graph) -> bool:
    return graph.is_repeatable(step) and step.response.is_success and not (step.is_before_sign_in or step.embedded)


def _cookies(step: Step, graph: Graph) -> Iterator[tuple[tuple[str, str], bool]]:
    """Index: each cookie that the site set, and whether it holds a value that the request was given."""
    for name, value in step.cookies_set.items():
        given = (each.text for each in step.fields if each.where in step.values)
        yield (name, value), _can_set_one(step, graph) and unquote_plus(value) in given


def _requests(step: Step, graph: Graph) -> Iterator[tuple[str, str]]:
    """Index: the requests that set a preference, by their host."""
    if _can_set_one(step, graph) and sets_a_preference(step):
        yield endpoint_of(step.request.url)[0], step.label


def _inputs_sent(step: Step, graph: Graph) -> Iterator[tuple[str, None]]:
    """Index: the inputs that a read has sent, other than in a cookie."""
    if step.effect in ("read", "doubt"):
        sent = slots_in([value for where, value in step.values.items() if where[0] != "cookies"])
        yield from ((name, None) for name in sent)
