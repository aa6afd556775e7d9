"""Fields that a script may have worked out from the rest of its request, so that no other request can reuse them."""

import re
from collections.abc import Iterator, Sequence

from capabilities import lexicon
from capabilities.compiler.graph.graph import Graph
from capabilities.compiler.graph.step import Step
from capabilities.compiler.matching.ids import UUID
from capabilities.harness.values import SecretValue, slots_in
from capabilities.web.fields import ORDINARY_HEADERS, Field, cookies_sent
from vault.recognition import looks_random

_SIGNATURE = re.compile(lexicon.alternatives("fields.signatures"), re.IGNORECASE)
_SHORTEST_SIGNATURE = 6  # `signed=true` is a flag


def computed_fields(chain: Sequence[Step], graph: Graph) -> Iterator[Field]:
    """The opaque fields that stand in no response, script, cookie or other request."""
    for step in (step for step in chain if step.inputs or step.effect == "write"):
        for place in (each for each in step.explainable if each.zone != "path"):
            value = step.values.get(place.where)
            is_open = value is None or isinstance(value, SecretValue) or not slots_in(value) <= step.inputs
            is_opaque = looks_random(place.text) or (is_signature(place) and len(place.text) >= _SHORTEST_SIGNATURE)
            is_usual = place.name in (*ORDINARY_HEADERS, "authorization", "sha256Hash") or UUID.fullmatch(place.text)
            if is_open and is_opaque and not is_usual and not _stands_elsewhere(place.text, step, graph):
                yield place


def is_signature(place: Field) -> bool:
    return bool(_SIGNATURE.search(place.name))


def _stands_elsewhere(text: str, step: Step, graph: Graph) -> bool:
    if graph.is_in_a_script(text) or any(text in value for value in cookies_sent(step.request).values()):
        return True
    others = (s for s in graph.steps if (s.request.url, s.request.body) != (step.request.url, step.request.body))
    return any(
        text in each.sent or text.encode() in each.response.body or any(text == v for _, v in each.response.headers)
        for each in others
    )
