"""Source: the time at which a request was sent, as a Unix time."""

from collections.abc import Iterator

from capabilities.compiler.graph.step import REMOVED, Step
from capabilities.compiler.matching.derived_values import number_as_sent
from capabilities.compiler.sources.candidate import Candidate, EvidenceKind, by_value
from capabilities.compiler.sources.context import SourceContext
from capabilities.harness.values import Generate
from capabilities.web.dates import CLOCK_SLACK_MS, UNIX_TIME
from capabilities.web.fields import Field, Where


def propose(step: Step, context: SourceContext) -> Iterator[Candidate]:
    for place in step.unexplained:
        if value := _reading(place, step):
            yield by_value(EvidenceKind.CLOCK, place, value)
    # A bare `?1700000000000` is a name with no value, and names are fixed. `_` does the same job.
    query, stand_in = step.tree["query"], ("query", "_")
    for name in (name for name, text in query.items() if text is None):
        if value := _reading(Field(("query", name), name), step):
            edits: dict[Where, object] = {("query", name): REMOVED}
            if "_" in query:
                yield Candidate(EvidenceKind.CLOCK, edits=edits)
            else:
                yield Candidate(EvidenceKind.CLOCK, values={stand_in: value}, edits={**edits, stand_in: name})


def _reading(place: Field, step: Step) -> Generate | None:
    if not UNIX_TIME.fullmatch(place.text):
        return None
    in_seconds = len(place.text) == 10
    if abs(int(place.text) * (1000 if in_seconds else 1) - step.sent_at) > CLOCK_SLACK_MS:
        return None
    return Generate(generate="unix_seconds" if in_seconds else "unix_ms", via=number_as_sent(place))
