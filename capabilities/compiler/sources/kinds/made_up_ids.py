"""Source: an id or a time that the page made up for one write."""

import re
from collections.abc import Iterator
from datetime import datetime

from capabilities import lexicon
from capabilities.compiler.graph.step import Step
from capabilities.compiler.matching.ids import UUID
from capabilities.compiler.sources.candidate import Candidate, EvidenceKind, by_value
from capabilities.compiler.sources.context import SourceContext
from capabilities.harness.values import Generate
from capabilities.web.dates import CLOCK_SLACK_MS

_CLIENT_IDS = lexicon.word_set("fields.client_ids")
_SHORT_ID = re.compile(r"(?=.*[a-z])(?=.+[A-Z\d])[A-Za-z\d_-]{8,40}")
_UTC_TIME = re.compile(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d+)?Z")


def propose(step: Step, context: SourceContext) -> Iterator[Candidate]:
    for place in step.unexplained:
        text, is_uuid = place.text, UUID.fullmatch(place.text)
        is_an_id = is_uuid or (place.name.lower() in _CLIENT_IDS and _SHORT_ID.fullmatch(text))
        if is_an_id and (place.zone != "path" or step.request.method == "PUT") and _is_new(text, step, context):
            value = Generate(generate="uuid") if is_uuid else Generate(generate="token", like=text)
            yield by_value(EvidenceKind.MADE_UP, place, value)
        elif _is_now(text, step):
            yield by_value(EvidenceKind.CLOCK, place, Generate(generate="iso_utc"))


def _is_new(text: str, step: Step, context: SourceContext) -> bool:
    earlier = (each for each in context.earlier.steps if not each.role)
    if any(text in each.sent or text.encode() in each.response.body for each in earlier):
        return False
    return sum(each.text == text for each in step.fields) == 1 and not context.graph.is_in_a_script(text)


def _is_now(text: str, step: Step) -> bool:
    if not _UTC_TIME.fullmatch(text):
        return False
    try:
        return abs(datetime.fromisoformat(text).timestamp() * 1000 - step.sent_at) < CLOCK_SLACK_MS
    except ValueError:
        return False
