"""Record a task that a person does by hand: the traffic, what they did, and the page that they ended on."""

import asyncio
import contextlib
import time
from itertools import pairwise

from patchright.async_api import Error, Page

from capabilities.browser.actions_by_hand import ActionsByHand
from capabilities.browser.snapshot import text_of
from capabilities.browser.visible_html import VisibleHtml
from capabilities.browser.window import Window
from capabilities.recording.model import Exchange, RecordedAction, Recording
from capabilities.web.messages import REDIRECTS, Response
from capabilities.web.urls import is_web_url

_READ_SECONDS = 5
_QUIET_SECONDS = 0.4


class _Recorder:
    def __init__(self, window: Window) -> None:
        self.actions: list[RecordedAction] = []
        self.shown = ""
        self.page: Response | None = None
        self._window, self._visible, self._tab = window, VisibleHtml(), window.context.pages[0]
        self.by_hand = ActionsByHand(self.actions, self._visible, self._on_action)

    async def watch(self, tab: Page) -> None:
        self._tab, capture = tab, self._window.capture
        tab.on("download", lambda download: capture.note_download(download.url, download.suggested_filename))
        tab.on("websocket", capture.watch_socket)
        with contextlib.suppress(Error):  # a pop-up may close at once
            await capture.prepare(tab)
            await capture.uploads.watch(tab)
            await self.by_hand.watch(tab)

    async def read_page(self) -> None:
        """Read the tab that was last used. Closing the others one by one does not make them the answer."""
        tab = self._tab
        with contextlib.suppress(Error, TimeoutError):  # it is navigating, has closed, or shows a dialog
            async with asyncio.timeout(_READ_SECONDS):
                if is_web_url(tab.url):
                    self.shown, self.page = await text_of(tab), await self._visible.read(tab)

    async def return_to_opener(self, tab: Page) -> None:
        """When a pop-up closes, go on with the tab that opened it."""
        opener = await tab.opener()

        def on_close(_: Page) -> None:
            if opener and self._tab is tab:
                self._tab = opener

        tab.on("close", on_close)

    def _on_action(self, tab: Page) -> None:
        self._tab = tab


def _typed_addresses(exchanges: tuple[Exchange, ...], first: str) -> list[RecordedAction]:
    """The addresses typed into the address bar. The browser marks those requests, though not over plain HTTP."""
    pages = [each for each in exchanges if each.kind == "document"]
    redirects = {each.at for before, each in pairwise(pages) if before.response and before.response.status in REDIRECTS}
    typed = (each for each in pages[1:] if each.request.header("sec-fetch-site") == "none" and each.at not in redirects)
    return [RecordedAction(each.at - 1, "goto", value=each.request.url) for each in typed if each.request.url != first]


async def record_by_hand(window: Window, url: str) -> Recording:
    recorder, began = _Recorder(window), time.time() * 1000
    await recorder.watch(window.context.pages[0])
    window.context.on("page", recorder.watch)
    window.context.on("page", recorder.return_to_opener)
    await window.show(url)
    async for _ in window.ticks():
        if window.is_done.is_set():
            await window.capture.settle(time.time() - 1, _QUIET_SECONDS)
        await recorder.read_page()
    exchanges = await window.capture.exchanges()
    actions = [RecordedAction(began, "goto", value=url), *recorder.actions, *_typed_addresses(exchanges, url)]
    return Recording(exchanges, tuple(sorted(actions, key=lambda each: each.at)), recorder.shown, "", recorder.page)
