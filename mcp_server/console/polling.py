"""Keep a page up to date with something that tells nobody when it changes."""

import asyncio
import json
from collections.abc import AsyncIterator, Awaitable, Callable

from sse_starlette import EventSourceResponse, ServerSentEvent
from starlette.responses import Response

from capabilities.basics import Json

_POLL_SECONDS = 0.5


def polled_stream(look: Callable[[], Awaitable[Json]], seconds: float = _POLL_SECONDS) -> Response:
    """Send what `look` gives whenever it differs, until its `stage` is empty."""

    async def changes() -> AsyncIterator[ServerSentEvent]:
        sent = None
        while True:
            if (now := await look()) != sent:
                sent = now
                yield ServerSentEvent(json.dumps(now))
            if not now["stage"]:
                return
            await asyncio.sleep(seconds)

    return EventSourceResponse(changes())
