"""Pictures of a session's current tab, for as long as someone asks for them."""

import asyncio
import contextlib
from dataclasses import dataclass

from patchright.async_api import CDPSession, Error, Page

from capabilities.basics import Json

_QUALITY = 75
_START_SECONDS = 2


@dataclass(frozen=True)
class Picture:
    number: int
    jpeg: str
    """In base64."""


class Screen:
    def __init__(self) -> None:
        self.picture = Picture(0, "")
        self._page: Page | None = None
        self._devtools: CDPSession | None = None
        self._lock = asyncio.Lock()

    async def follow(self, page: Page) -> None:
        async with self._lock:
            if page is self._page:
                return
            await self.stop()
            with contextlib.suppress(Error, TimeoutError):  # it has closed, or shows a dialog
                async with asyncio.timeout(_START_SECONDS):
                    devtools = self._devtools = await page.context.new_cdp_session(page)
                    devtools.on("Page.screencastFrame", lambda frame: self._take(devtools, frame))
                    await devtools.send("Page.startScreencast", {"format": "jpeg", "quality": _QUALITY})
                    self._page = page

    async def stop(self) -> None:
        devtools, self._devtools, self._page = self._devtools, None, None
        if devtools:
            with contextlib.suppress(Error, TimeoutError):
                await asyncio.wait_for(devtools.detach(), _START_SECONDS)

    async def _take(self, devtools: CDPSession, frame: Json) -> None:
        if devtools is self._devtools:
            self.picture = Picture(self.picture.number + 1, frame["data"])
        # At once: Chromium drops what it draws while it waits, and that may be the page's last change.
        with contextlib.suppress(Error):
            await devtools.send("Page.screencastFrameAck", {"sessionId": frame["sessionId"]})
