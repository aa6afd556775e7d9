"""Source: a preference in a cookie that a script set, or that was there before the recording. It stays as it was."""

from collections.abc import Iterator
from urllib.parse import unquote

from capabilities.compiler.graph.step import Step
from capabilities.compiler.sources.candidate import Candidate, EvidenceKind
from capabilities.compiler.sources.context import SourceContext
from capabilities.web.fields import cookies_sent
from capabilities.web.preferences import is_preference_cookie


def propose(step: Step, context: SourceContext) -> Iterator[Candidate]:
    graph = context.graph
    if graph.is_write:
        return
    for name, value in cookies_sent(step.request).items():
        if is_preference_cookie(name, value) and all(each.cookies_set.get(name) != value for each in graph.steps):
            where, note = ("cookies", name), f"Kept the cookie {name[:40]}={unquote(value)}, which may be a choice."
            yield Candidate(EvidenceKind.SESSION, (where,), {where: unquote(value)}, note=note)
