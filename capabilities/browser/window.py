"""A visible browser on a person's own machine, whose traffic is recorded."""

import asyncio
import contextlib
from collections.abc import AsyncIterator
from dataclasses import dataclass

from patchright.async_api import BrowserContext

from capabilities.browser.capture import Capture
from capabilities.browser.chromium import BrowserOptions, Chromium
from capabilities.egress.dialer import Dialer
from capabilities.egress.gate import Gate

_TICK_SECONDS = 0.3


@dataclass(frozen=True)
class Window:
    context: BrowserContext
    capture: Capture
    gate: Gate
    is_done: asyncio.Event
    """Set when the person says so."""

    async def show(self, url: str) -> None:
        await self.capture.load(self.context.pages[0], url, self.gate, "commit")
        await self.context.pages[0].bring_to_front()  # or the keyboard stays with the address bar

    async def ticks(self) -> AsyncIterator[None]:
        """Yield again and again until the person is done, since nothing can be asked of a closed window."""
        is_last = False
        while self.context.pages and not is_last:
            await asyncio.sleep(_TICK_SECONDS)
            is_last = self.is_done.is_set()
            yield


@contextlib.asynccontextmanager
async def open_window(options: BrowserOptions, dialer: Dialer) -> AsyncIterator[Window]:
    gate = Gate(dialer)
    async with gate.running():
        chromium = Chromium(options, gate)
        try:
            context = await chromium.visible_context()
            context.on("dialog", lambda _: None)  # with no listener, the driver would answer in the person's place
            yield Window(context, Capture(context), gate, asyncio.Event())
        finally:
            await chromium.close()
