"""Carry a person's input out in a session's current tab."""

import contextlib
import hashlib
import time
from collections.abc import Awaitable, Callable

from patchright.async_api import ElementHandle, Error, FileChooser, Page, ViewportSize

from capabilities.browser.actions import BrowserStep, file_payload
from capabilities.browser.actions_by_hand import ActionsByHand
from capabilities.browser.dialogs import ACCEPT, DISMISS, REPLY
from capabilities.browser.live.elements import element_at, focused_element
from capabilities.browser.live.events import Command, Event, Key, Mouse, Resize, Text, Wheel
from capabilities.browser.live.passwords import mark_password_fields, password_in
from capabilities.browser.secret_fields import refuse_pasting
from capabilities.browser.session import BrowserSession
from capabilities.codecs.tree import FileInput
from capabilities.errors import Problem
from capabilities.recording.model import RecordedAction

FileFinder = Callable[[str], Awaitable[FileInput]]
_MOST_OPTIONS = 2000
_OPTIONS = """(select) => select.localName === "select" && !select.disabled && !select.multiple && select.size < 2
  ? [...select.options].filter((each) => !each.disabled && !each.hidden).map((each) => each.label) : null"""
_LEAVES_A_FIELD = ("Enter", "Tab", "Shift+Tab")
_OPENS_A_LIST = (" ", "Alt+ArrowDown", "F4")


class Controls:
    def __init__(self, session: BrowserSession, *, records: bool) -> None:
        self.options: list[str] | None = None
        """Those of the list that the person has opened. Chromium would draw it outside the page."""
        self.file_chooser: FileChooser | None = None
        self.size: ViewportSize | None = None
        self.is_typing = False
        """Whether the last click went into a field, for which a phone should bring up its keyboard."""
        self.by_hand = ActionsByHand(session.actions, session.visible)
        self._session, self._records = session, records
        self._select: ElementHandle | None = None
        self._is_editing_password = False
        self._watched: set[Page] = set()

    async def perform(self, event: Event, find_file: FileFinder) -> None:
        session = self._session
        if isinstance(event, Key):
            refuse_pasting(event.key)  # the clipboard there is every session's
        try:
            if isinstance(event, Command):
                await self._command(event, find_file)
            elif not session.has_dialog:
                await session.dialogs.unless_one_opens(self._give_to_page(event))
        except Error:  # a page that is navigating takes no input, and a key may have no name in the driver
            if session.has_crashed:
                raise
            if isinstance(event, Command):
                raise Problem("action_failed", "The page changed meanwhile. Check it, and try again.") from None

    def watches(self, page: Page) -> bool:
        return page in self._watched

    async def watch(self, page: Page) -> None:
        if not self.watches(page):
            self._watched.add(page)
            if self.size:  # tabs share a window, which would take this one's size
                await page.set_viewport_size(self.size)
            page.on("filechooser", self._on_file_chooser)
            if self._records:
                await self.by_hand.watch(page)

    def _on_file_chooser(self, chooser: FileChooser) -> None:
        if self._session.controlled_by:
            self.file_chooser = chooser

    async def _give_to_page(self, event: Mouse | Wheel | Key | Text | Resize) -> None:
        await self.watch(page := self._session.page)
        match event:
            case Mouse():
                await self._mouse(page, event)
            case Wheel():
                await page.mouse.move(event.x, event.y)
                await page.mouse.wheel(event.dx, event.dy)
            case Key() | Text():
                await self._type(page, event)
            case Resize():
                self.size = {"width": event.width, "height": event.height}
                await page.set_viewport_size(self.size)

    async def _mouse(self, page: Page, event: Mouse) -> None:
        await page.mouse.move(event.x, event.y)
        if event.type == "down":
            self.options = self.file_chooser = element = None
            self._is_editing_password = False
            with contextlib.suppress(Error):
                element, _, _ = await element_at(page, event.x, event.y)
            if element:
                await mark_password_fields(element)
            if not (element and await self._opens_a_list(element)):
                await page.mouse.down(button=event.button, click_count=event.clicks)
        elif event.type == "up" and self.options is None:
            self.is_typing = False
            await page.mouse.up(button=event.button, click_count=event.clicks)
            if focused := await focused_element(page):
                self.is_typing = await focused.evaluate("(element) => element.matches(':read-write')")

    async def _type(self, page: Page, event: Key | Text) -> None:
        """The field is found first and read afterwards, since the page may move the focus on."""
        if not (field := await focused_element(page)):
            return
        await mark_password_fields(field)
        typed_at = time.time() * 1000
        if isinstance(event, Text):
            await page.keyboard.insert_text(event.text)
        elif event.key in _OPENS_A_LIST and await self._opens_a_list(field):
            return
        elif len(event.key) == 1:
            await page.keyboard.type(event.key)
        else:
            await page.keyboard.press(event.key)
        if isinstance(event, Key) and event.key in _LEAVES_A_FIELD:
            self._is_editing_password = False
        elif typed := await password_in(field, typed_at):
            self._session.account.note_typed(typed, is_edit=self._is_editing_password)
            self._is_editing_password = True

    async def _opens_a_list(self, element: ElementHandle) -> bool:
        if (options := await element.evaluate(_OPTIONS)) is not None:
            await element.focus()
            self._select, self.options = element, options[:_MOST_OPTIONS]
        return options is not None

    async def _command(self, command: Command, find_file: FileFinder) -> None:
        session, value = self._session, command.value
        select, chooser = self._select, self.file_chooser
        self._select = self.options = self.file_chooser = None
        if session.has_dialog and command.type not in ("accept", "dismiss"):
            raise Problem("action_failed", "The page has asked a question. Answer it first.")
        match command.type:
            case "goto":
                await session.act(BrowserStep(action="goto", value=value))
            case "reload":  # as an address, or a form's write would go again
                await session.act(BrowserStep(action="goto", value=session.page.url.partition("#")[0]))
            case "back" | "autofill":
                await session.act(BrowserStep(action=command.type))
            case "tab":
                await session.act(BrowserStep.parse({"action": "click", "ref": f"tab{value}"}))
            case "accept" | "dismiss" if session.has_dialog:
                if value:
                    await session.act(BrowserStep(action="fill", ref=REPLY, value=value))
                await session.act(BrowserStep(action="click", ref=ACCEPT if command.type == "accept" else DISMISS))
            case "choose" if select:
                await self._choose(select, value)
            case "upload" if chooser:
                await self._upload(chooser, await find_file(value))

    async def _choose(self, select: ElementHandle, label: str) -> None:
        """Choose as an agent would, so that the action is recorded with the list's options."""
        session = self._session
        await session.read()
        for ref in [ref for ref, each in session.elements.items() if each["role"] == "combobox"]:
            if await (await session.element(ref)).evaluate("(element) => element.matches(':focus')"):
                await session.act(BrowserStep(action="select", ref=ref, value=label))
                return
        await select.select_option(label=label)

    async def _upload(self, chooser: FileChooser, file: FileInput) -> None:
        session = self._session
        label = await chooser.element.evaluate("(field) => field.checkVisibility() ? field.computedName ?? '' : null")
        role, actions = "button", session.actions
        if label is None and actions and actions[-1].action == "click":  # a hidden field is reached by its button
            opener = actions.pop()
            role, label = opener.role, opener.label
        await session.capture.uploads.watch(session.page)
        url, digest = session.page.url, hashlib.sha256(file.content).hexdigest()
        actions.append(
            RecordedAction(time.time() * 1000, "upload", role, label or "", str(file), url=url, digest=digest)
        )
        await chooser.set_files(file_payload(file))
