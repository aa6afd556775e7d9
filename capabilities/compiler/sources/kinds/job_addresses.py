"""Source: the id in the address that a read was told to come back to, by a `Location` header or a redirect."""

from collections.abc import Iterator

from capabilities.compiler.graph.graph import Graph
from capabilities.compiler.graph.step import Step
from capabilities.compiler.matching.ids import is_stray_id, pattern_for
from capabilities.compiler.sources.candidate import Candidate, EvidenceKind, by_binding
from capabilities.compiler.sources.context import SourceContext
from capabilities.harness.model import Binding
from capabilities.web.fields import Field, decode, fields_of
from capabilities.web.messages import Request
from capabilities.web.urls import resolve, without_query


def propose(step: Step, context: SourceContext) -> Iterator[Candidate]:
    if context.graph.is_write:
        return
    for place in (each for each in step.unexplained if each.zone != "headers"):
        for start, (address, named) in context.earlier.lookup(_named_ids, place.text)[-1:]:
            # Any page may be redirected, so only a request for that address, or one below it, is known to follow it.
            if start.was_redirected and not step.request.url.startswith(without_query(address)):
                continue
            where = {"part": "url"} if start.was_redirected else {"header": "location"}
            binding = Binding.model_validate({"from": start.id, "pattern": pattern_for(named), **where})
            yield by_binding(EvidenceKind.EARLIER_RESPONSE, place, "job", binding, start, expected=place.text)


def _named_ids(step: Step, graph: Graph) -> Iterator[tuple[str, tuple[str, Field]]]:
    """Index: the ids in the address that a step's answer named, and that the step did not send itself."""
    location = step.response.url if step.was_redirected else step.response.header("location")
    may_start_a_job = graph.is_repeatable(step) and (step.inputs or step.effect != "read")
    if may_start_a_job and location and (address := resolve(step.request.url, location)):
        for place in fields_of(decode(Request("GET", address))):
            if place.zone in ("path", "query") and is_stray_id(place) and place.text not in step.sent:
                yield place.text, (address, place)
