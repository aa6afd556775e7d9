"""Pictures of a session's current tab, for as long as someone asks for them."""

import asyncio
import contextlib
import time
from dataclasses import dataclass

from patchright.async_api import CDPSession, Error, Page

from capabilities.basics import Json

_QUALITY = 75
_START_SECONDS = 2
_RESIZE_SECONDS = 1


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
        self._width, self._was_in_step_at = 0, time.monotonic()

    def lags_behind(self, width: int) -> bool:
        """Whether the picture has had another width for longer than a resize takes. It says so once in that time."""
        now = time.monotonic()
        is_late = self._width != width and now - self._was_in_step_at > _RESIZE_SECONDS
        if is_late or self._width == width:
            self._was_in_step_at = now
        return is_late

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

    async def restart(self) -> None:
        """The next `follow` begins anew, which always gives a picture."""
        async with self._lock:
            await self.stop()

    async def stop(self) -> None:
        devtools, self._devtools, self._page = self._devtools, None, None
        if devtools:
            with contextlib.suppress(Error, TimeoutError):
                await asyncio.wait_for(devtools.detach(), _START_SECONDS)

    async def _take(self, devtools: CDPSession, frame: Json) -> None:
        if devtools is self._devtools:
            self.picture = Picture(self.picture.number + 1, frame["data"])
            self._width = round(frame["metadata"]["deviceWidth"])
        # At once: Chromium drops what it draws while it waits, and that may be the page's last change.
        with contextlib.suppress(Error):
            await devtools.send("Page.screencastFrameAck", {"sessionId": frame["sessionId"]})
