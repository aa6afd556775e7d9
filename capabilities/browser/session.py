"""One recorded session: its own cookies, tabs and dialogs."""

import asyncio
import contextlib
import re
import time
from collections.abc import Coroutine, Sequence
from dataclasses import replace
from typing import Any
from urllib.parse import urljoin

from patchright.async_api import BrowserContext, Dialog, Download, Error, Locator, Page

from capabilities.accounts.browser_account import BrowserAccount
from capabilities.accounts.vault import Vault
from capabilities.basics import Json, node_local_id
from capabilities.browser.actions import BrowserAction, act_on, choose_file
from capabilities.browser.capture import NAVIGATION_MS, Capture
from capabilities.browser.locators import ROW_TEXT, position_among_twins
from capabilities.browser.owner_approval import Restraint
from capabilities.browser.secret_fields import refuse_pasting, refuse_typing
from capabilities.browser.snapshot import PageSnapshot, take_snapshot
from capabilities.browser.visible_html import VisibleHtml
from capabilities.codecs.tree import FileInput
from capabilities.egress.gate import Gate
from capabilities.errors import Problem
from capabilities.recording.model import RecordedAction, Recording, html_response
from capabilities.web.text import excerpt, squeeze
from capabilities.web.urls import is_web_url, origin_of, require_web_url, resolve
from vault.redaction import Redactor

_ACTION_MS = 5_000
_QUIET_SECONDS = 0.1
# Long enough for the usual pause before a type-ahead request.
_FINAL_QUIET_SECONDS = 0.4
_MOST_TABS = 10
_LONGEST_ROW = 300
_TAB_REF = re.compile(r"tab(\d+)")
_ACCEPT, _DISMISS, _REPLY = "dialog-accept", "dialog-dismiss", "dialog-text"


class BrowserSession:
    def __init__(
        self, context: BrowserContext, gate: Gate, vault: Vault, workspace_id: str, task: str, refs: Sequence[str]
    ) -> None:
        self.id = node_local_id("session")
        self.workspace_id = workspace_id
        self.lock = asyncio.Lock()
        self.last_used = time.monotonic()
        self.has_crashed = False
        self.restraint: Restraint | None = None
        self.job_id: str | None = None
        self.is_abandonable = False
        """Its teacher has finished and learned nothing, and may never come back."""
        self._context, self._gate, self._task = context, gate, task
        self._capture, self._visible = Capture(context), VisibleHtml()
        self.account = BrowserAccount(vault, context, self._capture, workspace_id, refs, self.id)
        self._redact = Redactor({})
        self._tabs: list[Page] = []
        self._visited: list[Page] = []
        self._actions: list[RecordedAction] = []
        self._elements: dict[str, Json] = {}
        self._notices: list[str] = []
        self._dialog: Dialog | None = None
        self._dialog_reply: str | None = None
        self._dialog_opened = asyncio.Event()
        self._background: set[asyncio.Task[Any]] = set()
        context.set_default_timeout(_ACTION_MS)
        context.set_default_navigation_timeout(NAVIGATION_MS)
        context.on("dialog", self._on_dialog)
        context.on("close", self._on_crash)

    async def open(self, url: str, is_fresh: bool) -> None:
        if self.restraint:
            await self.restraint.watch(self._context, self._capture, self.account)
        if not is_fresh and (notice := await self.account.resume(url)):
            self._notices.append(notice)
        page = await self._context.new_page()
        self._adopt(page)
        self._context.on("page", self._on_new_tab)
        await self._capture.prepare(page)
        if self.restraint and self.restraint.limits_pages:
            self.account.interceptor.objection_to_page = self.restraint.objection_to
            await self.account.interceptor.watch(page)
        await self.act(BrowserAction(session_id=self.id, action="goto", value=url))

    async def close(self) -> None:
        for task in self._background:
            task.cancel()
        with contextlib.suppress(Exception):
            await asyncio.wait_for(self.account.learn_the_verdict(is_over=True), _ACTION_MS / 1000)
        with contextlib.suppress(Exception):  # the browser, or its driver, may be gone already
            await asyncio.wait_for(self._context.close(), _ACTION_MS / 1000)

    async def act(self, act: BrowserAction, file: FileInput | None = None) -> None:
        ref = (act.ref or "").removeprefix("@")
        known, began = self._elements.get(ref, {}), time.time()
        self.is_abandonable = False
        done = RecordedAction(began * 1000, act.action) if self._dialog else await self._about_to(act, known, file)
        try:
            filled = await self._attempt(act, ref, file)
            if url := self._capture.challenged:
                await self.account.answer_challenge(self._page, url)
                await self._attempt(BrowserAction(session_id=self.id, action="goto", value=url), "")
            if url := self._capture.challenged:
                await self.account.answer_challenge(self._page, url)  # the second time, it is a refusal
        except Problem as refusal:
            raise Problem(refusal.code, self._redact(refusal.message)) from None
        if act.action != "wait":
            self._actions.append(replace(done, vault=filled or ""))
        if problem := self._capture.navigation_problem(self._gate):
            self._notices.append(problem.message)
        while self.account.interceptor.stopped:
            self._notices.append(self.account.interceptor.stopped.pop().message)

    async def _about_to(self, act: BrowserAction, known: Json, file: FileInput | None) -> RecordedAction:
        """With what it takes to find the element again."""
        page, row, value = self._page, "", str(file or "") or act.value or act.key or ""
        nth = position_among_twins(known, list(self._elements.values())) if known else None
        if nth is not None:
            with contextlib.suppress(Error, Problem):
                row = squeeze(await (await self._element(known["ref"])).evaluate(ROW_TEXT))[:_LONGEST_ROW]
        if not act.vault:
            await self._visible.before(act.action, page)
        if act.action == "goto" and is_web_url(page.url):
            value = urljoin(page.url, value) if resolve(page.url, value) else value
        role, label = known.get("role", ""), known.get("name", "")
        return RecordedAction(
            time.time() * 1000, act.action, role, label, value, act.name or "", "", page.url, nth or 0, row
        )

    async def _attempt(self, act: BrowserAction, ref: str, file: FileInput | None = None) -> str | None:
        began, filled = time.time(), None
        self._capture.failed_navigation = self._capture.challenged = None
        try:
            filled = await (
                self._answer_dialog(act, ref) if self._dialog else self._unless_dialog(self._perform(act, ref, file))
            )
        except Error as error:
            await asyncio.sleep(_QUIET_SECONDS)  # the reason arrives as an event of its own
            if self.has_crashed or "Connection closed" in error.message:
                raise
            if not (self._capture.challenged or "Download is starting" in error.message):
                raise self._capture.navigation_problem(self._gate) or _action_problem(
                    act, error, self._redact
                ) from None
        await self._unless_dialog(self._capture.settle(began, _QUIET_SECONDS))
        return filled

    async def look(self) -> tuple[PageSnapshot, Json]:
        """The page, and whatever else the teacher should know: tabs, a dialog, notices."""
        if not self._dialog and (refusal := await self.account.learn_the_verdict()):
            self._notices.append(refusal)
        redact = self._redact = await self.account.redactor()
        view = None if self._dialog else await self._unless_dialog(self._look_steadily())
        extras: Json = {}
        if self._dialog:
            message = redact(self._dialog.message)
            view = PageSnapshot(
                redact(self._page.url), text=message, elements=_dialog_elements(self._dialog.type, message)
            )
            extras["dialog"] = {"type": self._dialog.type, "message": message[:500]}
        tabs = [
            {"ref": f"tab{n}", "url": redact(tab.url)[:200], "current": tab is self._page}
            for n, tab in enumerate(self._tabs, 1)
            if not tab.is_closed()
        ]
        if self._capture.is_full:
            self._notices.append(
                "The recording is full, so new requests are not kept. Start a new session for the task."
            )
        if self.restraint:
            self._notices += dict.fromkeys(self.restraint.notices)
            self.restraint.notices.clear()
        notices = [redact(notice)[:400] for notice in self._notices[-5:]]
        extras |= ({"tabs": tabs} if len(tabs) > 1 else {}) | ({"notices": notices} if notices else {})
        assert view is not None
        self._elements, self._notices = {element["ref"]: element for element in view.elements}, []
        return view, extras

    async def recording(self) -> Recording:
        """Everything so far, and the page as it now stands."""
        shown, page = None, None
        if self._dialog:
            await self._answer_dialog(BrowserAction(session_id=self.id, action="click", ref=_DISMISS), _DISMISS)
        await self._capture.settle(time.time() - 1, _FINAL_QUIET_SECONDS)
        self._redact = await self.account.redactor()
        if any(not tab.is_closed() for tab in self._tabs) and (
            view := await self._unless_dialog(self._look_steadily())
        ):
            shown = view.text
            if is_web_url(view.url):
                with contextlib.suppress(Error):  # it navigated while being read
                    body = (await self._visible.read(self._page)).body
                    page = html_response(view.url, self._redact.in_markup(body).decode())
        return Recording(await self._capture.exchanges(), tuple(self._actions), shown, self._task, page)

    async def keep_sign_in(self) -> None:
        pages = [tab.url for tab in self._visited if not tab.is_closed() and is_web_url(tab.url)]
        if pages:
            await self.account.keep(origin_of(pages[-1]))

    @property
    def _page(self) -> Page:
        for tab in reversed(self._visited):
            if not tab.is_closed():
                return tab
        raise Problem("action_failed", "The page closed its last tab. Finish or close the session.")

    async def _perform(self, act: BrowserAction, ref: str, file: FileInput | None) -> str | None:
        """Returns the fields of the login that it filled."""
        page = self._page
        if act.action == "autofill":
            names = await self.account.autofill(page)
            self._notices.append(f"Filled from the vault: {', '.join(names)}. Now send the form.")
            return " ".join(names)
        if act.vault:
            await self.account.fill(page, await (await self._element(ref)).element_handle(), act.vault)
            return act.vault
        await self._refuse_unsafe_typing(act, ref)
        if tab := _TAB_REF.fullmatch(ref):
            if not 0 < int(tab[1]) <= len(self._tabs) or self._tabs[int(tab[1]) - 1].is_closed():
                raise Problem("stale_ref", f"There is no {ref}. Take a new snapshot.")
            self._visited.append(self._tabs[int(tab[1]) - 1])
            await self._page.bring_to_front()
        elif act.action == "goto":
            url = (resolve(page.url, act.value or "") if is_web_url(page.url) else None) or act.value or ""
            await page.goto(require_web_url(url), wait_until="domcontentloaded")
        elif act.action == "back":
            await self._go_back(page)
        elif act.action == "wait":
            await asyncio.sleep(act.ms / 1000)
        elif file:
            await self._capture.uploads.watch(page)
            await choose_file(await self._element(ref), file)
        elif ref:
            await act_on(await self._element(ref), act, self._redact)
        elif act.action == "press":
            await page.keyboard.press(act.key or act.value or "")
        else:
            await page.mouse.wheel(0, -900 if act.value == "up" else 900)
        return None

    async def _refuse_unsafe_typing(self, act: BrowserAction, ref: str) -> None:
        if act.action in ("fill", "press"):
            key = (act.key or act.value or "") if act.action == "press" else None
            refuse_pasting(key or "")
            focused = (frame.locator("input:focus") for frame in self._page.frames)
            for element in [await self._element(ref)] if ref else [e for each in focused for e in await each.all()]:
                await refuse_typing(element, key, self.account.secrets)

    async def _go_back(self, page: Page) -> None:
        url = page.url
        await page.go_back(wait_until="domcontentloaded")
        if page.url == url and page is not self._tabs[0]:
            await page.close()  # a new tab has no history: going back means leaving it

    async def _element(self, ref: str) -> Locator:
        element = self._page.locator(f"aria-ref={ref}")
        # Acting on a stale ref would wait out the whole timeout.
        with contextlib.suppress(Error):
            if ref in self._elements and await element.count():
                return element
        raise Problem("stale_ref", f"No element has the ref {ref} now. Take a new snapshot, and use a ref from it.")

    async def _look_steadily(self) -> PageSnapshot:
        for _ in range(3):
            try:
                return await take_snapshot(self._page, self._redact, self.account.filled.values())
            except Error:
                await self._capture.settle(time.time(), _QUIET_SECONDS)  # it navigated while being read
        return await take_snapshot(self._page, self._redact, self.account.filled.values())

    async def _unless_dialog(self, work: Coroutine[Any, Any, Any]) -> Any:
        """An open dialog freezes its page, so the work is left waiting until the teacher has answered."""
        task, opened = self._spawn(work), self._spawn(self._dialog_opened.wait())
        await asyncio.wait([task, opened], return_when=asyncio.FIRST_COMPLETED)
        opened.cancel()
        return task.result() if task.done() else None

    def _spawn(self, work: Coroutine[Any, Any, Any]) -> "asyncio.Task[Any]":
        task = asyncio.create_task(work)
        self._background.add(task)
        task.add_done_callback(self._background.discard)
        task.add_done_callback(lambda done: done.cancelled() or done.exception())
        return task

    async def _answer_dialog(self, act: BrowserAction, ref: str) -> None:
        assert self._dialog is not None
        if (act.action, ref) == ("fill", _REPLY):
            self._dialog_reply = act.value
        elif act.action == "click" and ref in (_ACCEPT, _DISMISS):
            dialog, reply, self._dialog, self._dialog_reply = self._dialog, self._dialog_reply, None, None
            self._dialog_opened.clear()
            await (
                dialog.accept(dialog.default_value if reply is None else reply) if ref == _ACCEPT else dialog.dismiss()
            )
        else:
            raise Problem("action_failed", f"A dialog is open. Click {_ACCEPT} or {_DISMISS} first.")

    def _on_dialog(self, dialog: Dialog) -> None:
        if dialog.type == "alert":
            self._notices.append(f"The page showed an alert: {excerpt(dialog.message, 10_000)}")
        if dialog.type in ("alert", "beforeunload") or self._dialog:
            self._spawn(dialog.dismiss() if dialog.type in ("confirm", "prompt") else dialog.accept())
        else:
            self._dialog = dialog
            self._dialog_opened.set()

    def _adopt(self, page: Page) -> None:
        self._tabs.append(page)
        self._visited.append(page)
        page.on("crash", self._on_crash)
        page.on("download", self._on_download)
        page.on("websocket", self._capture.watch_socket)

    def _on_download(self, download: Download) -> None:
        self._capture.note_download(download.url, download.suggested_filename)
        name = excerpt(download.suggested_filename)
        self._notices.append(f"The page offered the file {name}. Finish now, and the tool will return that file.")

    def _on_new_tab(self, page: Page) -> None:
        if sum(not tab.is_closed() for tab in self._tabs) >= _MOST_TABS:
            self._notices.append(f"A new tab was closed: a session may have {_MOST_TABS}.")
            self._spawn(page.close())
            return
        self._adopt(page)
        self._spawn(self._capture.prepare(page))
        if self.account.interceptor.basic or self.account.interceptor.objection_to_page:
            self._spawn(self.account.interceptor.watch(page))

    def _on_crash(self, _: object) -> None:
        self.has_crashed = True


def _dialog_elements(kind: str, message: str) -> list[Json]:
    reply = [{"ref": _REPLY, "role": "textbox", "name": message[:200]}] if kind == "prompt" else []
    return [
        *reply,
        {"ref": _ACCEPT, "role": "button", "name": "OK"},
        {"ref": _DISMISS, "role": "button", "name": "Cancel"},
    ]


def _action_problem(act: BrowserAction, error: Error, redact: Redactor) -> Problem:
    reasons = re.findall(r"intercepts pointer events|element is not \w+", error.message)
    cause = (
        reasons[-1].replace("intercepts pointer events", "another element covers it")
        if reasons
        else redact(error.message).splitlines()[0]
    )
    return Problem(
        "action_failed",
        f"Could not {act.action}: {cause[:200].rstrip('.')}. Take a new snapshot to see the page as it is.",
    )
