"""Tell a client that a long call is alive. Many give a call more time for each report."""

import asyncio
import contextlib
import itertools
from collections.abc import Iterator
from contextvars import ContextVar
from dataclasses import dataclass

import anyio
import mcp_types as types

from mcp_server.tools.notifications import Context

_INTERVAL_SECONDS = 1
_ACTIVITIES = {
    **dict.fromkeys(("finish", "close", "learn"), "Learning the task, and trying the tool"),
    **dict.fromkeys(("open", "act", "snapshot"), "Waiting for the page"),
}


@dataclass
class Activity:
    """What the call is doing now. It is a `Report`, and one that a worker process can be given."""

    text: str = ""

    def __call__(self, stage: str, done: int, total: int) -> None:
        self.text = stage[:1].upper() + stage[1:]


_current: ContextVar[Activity] = ContextVar("activity")


def current_activity() -> Activity:
    return _current.get(Activity())


@contextlib.contextmanager
def report_progress(context: Context, params: types.CallToolRequestParams) -> Iterator[None]:
    """Report the seconds so far, with no total: nothing says how long a site will take."""
    if (params.meta or {}).get("progress_token") is None:
        yield
        return
    name = params.name.replace(".", "_")
    activity = Activity(_ACTIVITIES.get(name.removeprefix("unbrowse_").removeprefix("browse_"), "Running"))
    token = _current.set(activity)

    async def report() -> None:
        with contextlib.suppress(anyio.BrokenResourceError, anyio.ClosedResourceError):
            for seconds in itertools.count(_INTERVAL_SECONDS, _INTERVAL_SECONDS):
                await asyncio.sleep(_INTERVAL_SECONDS)
                await context.session.report_progress(seconds, message=f"{activity.text} ({seconds} s)")

    reporter = asyncio.create_task(report())
    try:
        yield
    finally:
        reporter.cancel()
        _current.reset(token)
