"""A run's events as a stream. Only what is on disk is sent, so an id means the same after a restart."""

import json
from collections.abc import AsyncIterator

from sse_starlette import EventSourceResponse, ServerSentEvent
from starlette.responses import Response

from capabilities.basics import Json
from capabilities.errors import Problem
from capabilities.runs.run import Run
from capabilities.runs.states import UNFINISHED
from mcp_server.rest.endpoints import ApiCall

_KEEP_ALIVE_SECONDS = 5


async def get_events(call: ApiCall) -> Json | Response:
    run = await call.core.runner.get(call.workspace_id, call.id)
    if "text/event-stream" not in call.request.headers.get("accept", ""):
        return {"events": run.describe_events()}
    seen = _last_seen(call.request.headers.get("last-event-id", "0"), run)
    if run.status not in UNFINISHED and seen >= len(run.events):
        return Response(status_code=204)  # which tells an EventSource not to come back
    return EventSourceResponse(_stream(call, seen), ping=_KEEP_ALIVE_SECONDS)


def _last_seen(event_id: str, run: Run) -> int:
    number = event_id.removeprefix(f"{run.id}.")
    if not (number.isascii() and number.isdecimal() and len(number) < 10):
        raise Problem("invalid_request", "Last-Event-ID must be the eventId, or the seq, of one of this run's events.")
    return int(number)


async def _stream(call: ApiCall, seen: int) -> AsyncIterator[ServerSentEvent]:
    with call.core.ledger.watching(call.id) as changed:
        while True:
            changed.clear()
            run = await call.core.ledger.get(call.workspace_id, call.id)
            for event in run.describe_events()[seen:]:
                yield ServerSentEvent(json.dumps(event), id=event["eventId"])
                seen += 1
            if run.status not in UNFINISHED:
                return
            await changed.wait()
