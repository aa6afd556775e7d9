"""Record a task that a person does by hand: the traffic, what they did, and the page that they ended on."""

import asyncio
import contextlib
import json
import time
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

from patchright.async_api import Error, Page

from capabilities import lexicon
from capabilities.basics import Json
from capabilities.browser.elements import ROLES
from capabilities.browser.locators import ROW_TEXT
from capabilities.browser.snapshot import text_of
from capabilities.browser.visible_html import VisibleHtml
from capabilities.browser.window import Window
from capabilities.recording.model import Exchange, RecordedAction, Recording
from capabilities.web.messages import REDIRECTS, Response
from capabilities.web.urls import is_web_url

_WORLD = "unbrowse"
_READ_SECONDS = 5
_QUIET_SECONDS = 0.4


def _script() -> str:
    """A call of the function in recorder.js, with what it shares with this side."""
    function = Path(__file__).with_suffix(".js").read_text(encoding="utf-8")
    roles, code_field = json.dumps(sorted(ROLES)), json.dumps(lexicon.alternatives("login_forms.code_field"))
    return f"({function})({{roles: {roles}, rowText: {ROW_TEXT}, codeField: {code_field}}})"


class _Recorder:
    def __init__(self, window: Window) -> None:
        self.actions: list[RecordedAction] = []
        self.shown = ""
        self.page: Response | None = None
        self._window, self._visible, self._tab = window, VisibleHtml(), window.context.pages[0]

    async def watch(self, tab: Page) -> None:
        self._tab, capture = tab, self._window.capture
        tab.on("download", lambda download: capture.note_download(download.url, download.suggested_filename))
        tab.on("websocket", capture.watch_socket)
        with contextlib.suppress(Error):  # a pop-up may close at once
            await capture.prepare(tab)
            await capture.uploads.watch(tab)
            devtools = await self._window.context.new_cdp_session(tab)
            devtools.on("Runtime.bindingCalled", lambda event: self._note(tab, json.loads(event["payload"])))
            await devtools.send("Page.enable")
            await devtools.send("Runtime.enable")
            await devtools.send("Runtime.addBinding", {"name": "report", "executionContextName": _WORLD})
            early = {"source": _script(), "worldName": _WORLD, "runImmediately": True}
            await devtools.send("Page.addScriptToEvaluateOnNewDocument", early)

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

    def _note(self, tab: Page, done: Json) -> None:
        self._tab = tab
        if done["action"] == "typed":  # a field's keystrokes are one action, from the first on
            last = max(place for place, each in enumerate(self.actions) if each.action == "fill")
            self.actions[last] = replace(self.actions[last], value=done["value"])
            return
        if (before := done.pop("before")) is not None and done["action"] != "press" and not done.get("vault"):
            self._visible.note(done["action"], done["url"], before)
        self.actions.append(RecordedAction(**done))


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
