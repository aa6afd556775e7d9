"""Fields that a script may have worked out from the rest of its request, so that no other request can reuse them."""

import re
from collections.abc import Iterator, Sequence

from capabilities.compiler.generated import UUID
from capabilities.compiler.steps import Step
from capabilities.harness.values import SecretValue, slots_in
from capabilities.web.fields import ORDINARY_HEADERS, Field, cookies_sent
from vault.recognition import looks_random

_SIGNATURE = re.compile(r"sig(n|ned|nature)?($|[^a-z])|hmac|(^|[^a-z])mac$|checksum|digest", re.IGNORECASE)


def computed_fields(chain: Sequence[Step], steps: Sequence[Step], scripts: Sequence[str]) -> Iterator[Field]:
    """Those that stand in no response, script, cookie or other request."""
    for step in (step for step in chain if step.inputs or step.effect == "write"):
        for place in step.fields:
            value = step.values.get(place.where)
            is_open = value is None or isinstance(value, SecretValue) or not slots_in(value) <= step.inputs
            is_opaque = looks_random(place.text) or (is_signature(place) and len(place.text) >= 6)
            if not (is_open and is_opaque) or place.zone == "path" or (step.url and place.zone == "query"):
                continue
            is_usual = place.name in (*ORDINARY_HEADERS, "authorization", "sha256Hash") or UUID.fullmatch(place.text)
            if not is_usual and not _stands_elsewhere(place.text, step, steps, scripts):
                yield place


def is_signature(place: Field) -> bool:
    return bool(_SIGNATURE.search(place.name))


def _stands_elsewhere(text: str, step: Step, steps: Sequence[Step], scripts: Sequence[str]) -> bool:
    if any(text in each for each in (*scripts, *cookies_sent(step.request).values())):
        return True
    others = (each for each in steps if (each.request.url, each.request.body) != (step.request.url, step.request.body))
    return any(
        text in each.sent or text.encode() in each.response.body or any(text == v for _, v in each.response.headers)
        for each in others
    )
