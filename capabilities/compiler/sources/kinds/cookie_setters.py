"""Source: the steps that first set a request's cookies. A cookie is no reason to repeat a possible write."""

from collections.abc import Iterator

from capabilities.compiler.graph.step import Step
from capabilities.compiler.sources.candidate import Candidate, EvidenceKind
from capabilities.compiler.sources.context import SourceContext
from capabilities.web.fields import cookies_sent

_LEAST_RENEWALS = 3  # two values may be one before a sign-in and one after


def propose(step: Step, context: SourceContext) -> Iterator[Candidate]:
    # A step that is needed anyway comes first.
    sources = [*(each for each in context.repeatable if each.number in step.needs), *context.repeatable]
    for name, value in cookies_sent(step.request).items():
        setters = [each for each in sources if name in each.cookies_set]
        sets_it_too = name in step.cookies_set
        renewals = len({each.cookies_set[name] for each in setters}) + sets_it_too
        if renewals >= _LEAST_RENEWALS and (sets_it_too or len(setters) * 2 > len(sources)):
            # It is renewed all the time, and would otherwise tie each request to the one before it.
            apt = [each for each in setters if name not in cookies_sent(each.request)]
        elif step.request.method != "GET" or step.cookies_set.get(name) != value or step.inputs:
            apt = [each for each in setters if each.cookies_set[name] == value]
        else:
            continue
        if apt and apt[0].effect == "read" and not apt[0].fault:
            yield Candidate(EvidenceKind.EARLIER_RESPONSE, follows=(apt[0],))
