"""Work out what a write tool would send, without sending it, and where that differs from what a page sent."""

import contextlib
from collections.abc import Mapping, Sequence

from capabilities.codecs.tree import as_text
from capabilities.compiler.lesson import Inputs
from capabilities.compiler.repetition import InputPlan
from capabilities.harness.model import Harness
from capabilities.harness.phases import Phases
from capabilities.learning.proof.trials import TrialRunner
from capabilities.recording.model import Exchange
from capabilities.recording.plain_exchanges import plain_exchanges
from capabilities.web.fields import Where, decode, fields_of
from capabilities.web.messages import Request, Response
from capabilities.web.soft_navigation import without_client_state
from capabilities.web.text import contains, same, words
from capabilities.web.urls import identity, origin_of

Difference = tuple[int, Where]
"""Which of the writes, and the place in it."""


class _NeedsTheWrite(Exception):
    """The tool reads what only a write that was really sent could have made."""


async def writes_that_it_would_send(
    harness: Harness,
    inputs: Mapping[str, object],
    seen: Sequence[Exchange],
    shown: Sequence[Exchange],
    trials: TrialRunner,
) -> list[Request]:
    """Its reads get the answers that the page has `seen`, so that tokens agree, and its writes those of the `shown`.

    The list ends early if the tool cannot go on without a real answer.
    """
    stopped: list[Request] = []
    seen = plain_exchanges(seen)

    async def send(request: Request) -> Response:
        if request.is_write:
            stopped.append(request)
            answer = shown[min(len(stopped), len(shown)) - 1].response
            return answer.as_served() if answer else Response(request.url, 204)
        if answer := _recorded_answer(request, seen):
            return answer.as_served()
        if stopped:
            raise _NeedsTheWrite
        return await trials.send(request)

    execution, phases = trials.execution(harness, {**harness.examples, **inputs}, send), Phases.of(harness)
    with contextlib.suppress(_NeedsTheWrite), execution.masking():
        for operation in (*phases.opening, *phases.middle):
            if operation.effect == "read":
                await execution.read(operation)
            else:
                request = await execution.prepare(operation)
                await execution.write(operation, request, execution.session_secrets.outgoing(request))
    return stopped


def _recorded_answer(request: Request, seen: Sequence[Exchange]) -> Response | None:
    def essence(sent: Request) -> object:
        is_plain_page = not any(map(sent.header, ("rsc", "x-inertia", "hx-request")))
        return sent.method, identity(sent.url), is_plain_page, _values(sent) if sent.body else None

    wanted = essence(request)
    whole = (each for each in reversed(seen) if each.response and not each.lacks_response_body)
    return next((each.response for each in whole if essence(each.request) == wanted), None)


def differences(by_tool: Sequence[Request], by_page: Sequence[Request]) -> set[Difference]:
    """A blank that the tool leaves out is none. Headers are not compared: a browser adds its own."""
    found: set[Difference] = set()
    for index in range(max(len(by_tool), len(by_page))):
        own, pages = (_values(sent[index]) if index < len(sent) else {} for sent in (by_tool, by_page))
        found |= {
            (index, where)
            for where in own.keys() | pages.keys()
            if own.get(where, "" if where in pages else None) != pages.get(where)
        }
    return found


def inputs_left_out(
    shown: Sequence[Request], rehearsed: Sequence[Request], inputs: Mapping[str, InputPlan], given: Inputs
) -> list[str]:
    """The inputs that the demonstration's writes had as they were typed, and that a rehearsal's writes lack."""
    before, now = [_values(each) for each in shown], [_values(each) for each in rehearsed]
    sent, lacking = [text for values in now for text in values.values()], []
    for name, plan in inputs.items():
        example = as_text(plan.example)
        new_words = set(words(as_text(given.get(name, example)))) - set(words(example))
        if not new_words or any(contains(text, word) for text in sent for word in new_words):
            continue
        fields = zip(before, now, strict=False)
        in_its_place = [new.get(at, "") for old, new in fields for at, text in old.items() if same(text, example)]
        # A page may respell a value. It would not respell one that was made up to be like the example.
        is_like_the_example = plan.is_made_up and given[name] in plan.others
        if in_its_place and (is_like_the_example or not any(in_its_place)):
            lacking.append(name)
    return lacking


def _values(request: Request) -> dict[Where, str]:
    fields = (each for each in fields_of(decode(without_client_state(request))) if each.zone != "headers")
    values = {each.where: each.text.replace("\r\n", "\n").strip() for each in fields}
    return {("method",): request.method, ("origin",): origin_of(request.url), **values}
