"""Run a read on the event loop while its responses are small, and in a worker from the first that is not.

A parsed page cannot cross to another process, so the worker starts over from the responses so far. The server still
sends each request, so the gate, pacing and the run's limits apply.
"""

from capabilities.basics import Json
from capabilities.errors import Problem
from capabilities.offload.pool import run_in_worker
from capabilities.offload.protocol import ReadJob
from capabilities.replay.execution import Execution
from capabilities.replay.trials import Trial, run_trial
from capabilities.web.messages import Request, Response
from capabilities.web.parsing_cost import cost_of

_MOST_IN_ALL = 4  # the pages of a list are joined in one step
_MOST_RESPONSES = 200  # each is kept until a worker has it


class _TooLargeForTheLoop(Exception):
    pass


class _Watch:
    """Stands between an execution and its transport and observer, and keeps what a worker needs to start over."""

    def __init__(self, execution: Execution) -> None:
        self.answered: list[tuple[Request, Response]] = []
        self._send, self._observe = execution.send, execution.observe
        self._cost, self._observed = 0.0, 0

    async def send(self, request: Request) -> Response:
        response = await self._send(request)
        self.answered.append((request, response))
        cost = cost_of(response)
        self._cost += cost
        if cost > 1 or self._cost > _MOST_IN_ALL or len(self.answered) > _MOST_RESPONSES:
            raise _TooLargeForTheLoop
        return response

    def observe(self, kind: str, payload: Json) -> None:
        self._observed += 1
        self._observe(kind, payload)

    def observe_if_new(self, kind: str, payload: Json) -> None:
        self._observed -= 1
        if self._observed < 0:
            self._observe(kind, payload)


async def try_read(execution: Execution) -> Trial:
    """Like `run_trial`, for an execution that has not begun."""
    if execution.harness.is_rendered:  # its requests carry callbacks, which cannot cross to another process
        return await run_trial(execution)
    watch, send, observe = _Watch(execution), execution.send, execution.observe
    execution.send, execution.observe = watch.send, watch.observe
    try:
        return await run_trial(execution)
    except _TooLargeForTheLoop:
        pass
    finally:
        execution.send, execution.observe = send, observe
    try:
        outcome = await run_in_worker(ReadJob(execution.recipe, watch.answered), send, watch.observe_if_new)
    except Problem as problem:
        return Trial(None, problem=problem, execution=execution)
    execution.progress = outcome.progress
    return Trial(execution.answer, outcome.result, outcome.problem, execution)
