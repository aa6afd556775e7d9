"""The transport for every request, which hands those that need a browser to one."""

import asyncio
from collections.abc import Callable

from patchright.async_api import Error

from capabilities.browser.playback import Playback
from capabilities.browser.relay import relay
from capabilities.browser.sessions import BrowserSessions
from capabilities.egress.gate import Gate
from capabilities.errors import ConnectionBroke, NeverSent, Problem
from capabilities.recording.model import Recording
from capabilities.web.messages import Request, Response, Transport

_VISIT_SECONDS = 90
_AT_ONCE = 4


class Renderer:
    def __init__(self, sessions: BrowserSessions, gate: Gate, over_http: Transport) -> None:
        self._sessions, self._gate, self._over_http = sessions, gate, over_http
        self._places = asyncio.Semaphore(_AT_ONCE)

    async def __call__(self, request: Request, keep: Callable[[Recording], None] | None = None) -> Response:
        """`keep` is given the recording of a visit."""
        if (rendering := request.rendering) is None:
            return await self._over_http(request)
        has_begun = False
        try:
            async with self._places, self._sessions.own_context() as context, asyncio.timeout(_VISIT_SECONDS):
                has_begun = True
                if not rendering.moves:
                    return await relay(context, self._gate, request, rendering)
                performance = Playback(context, self._gate, request, rendering)
                response = await (performance.write(self._over_http) if request.is_write else performance.read())
                if keep:
                    keep(await performance.recording())
                return response
        except Problem as problem:
            raise problem if has_begun else NeverSent(*problem.args) from None
        except (Error, TimeoutError):
            broke = ConnectionBroke if request.is_write and has_begun else NeverSent
            raise broke("browser_crashed", "The browser stopped responding.") from None
