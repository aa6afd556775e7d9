"""Send a read again and again, until the job that it asks after is done."""

import re
from collections.abc import Awaitable, Callable

from capabilities import lexicon
from capabilities.codecs.tree import as_text
from capabilities.errors import Problem
from capabilities.harness.model import Condition, Until
from capabilities.replay.clock import Clock
from capabilities.replay.reader import Reader
from capabilities.replay.values import Scope
from capabilities.web.messages import Response
from capabilities.web.text import excerpt, words
from capabilities.web.urls import site_of

# In seconds: short at first, for a job that is quick, and a minute in all.
_PAUSES = (0.25, 0.25, 0.5, 0.5, 0.5, *[1] * 8, *[2.5] * 20)
_FAILED = re.compile(rf"\b({lexicon.alternatives('answers.failed')})\b")


async def poll(until: Until, ask: Callable[[], Awaitable[Reader]], scope: Scope, clock: Clock) -> Response:
    for pause in (*_PAUSES, None):
        reader = await ask()
        response = reader.response
        if response.status not in until.pending:
            unmet = [condition for condition in until.conditions if not reader.holds(condition, scope)]
            if not unmet:
                return response
            _raise_if_failed(unmet, reader)
        if pause:
            await clock.sleep(pause)
    cause = f"{site_of(response.url)} had not finished after {sum(_PAUSES):.0f} s."
    raise Problem("site_timeout", f"{cause} Try later. Got: {excerpt(response.visible_text, 160)}")


def _raise_if_failed(unmet: list[Condition], reader: Reader) -> None:
    """This only spares the wait. A job that fails in other words is never done either."""
    for condition in unmet:
        state = as_text(reader.read(condition)) if condition.equals is not None else ""
        if _FAILED.search(" ".join(words(state))):
            cause = f"{site_of(reader.response.url)} says {excerpt(state, 60)} of the job."
            got = excerpt(reader.response.visible_text, 160)
            raise Problem("error_page", f"{cause} Check the inputs, or try later. Got: {got}")
