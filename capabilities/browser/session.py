"""One recorded session: its own cookies, tabs and dialogs."""

import asyncio
import contextlib
import hashlib
import re
import time
from collections.abc import Coroutine, Sequence
from dataclasses import replace
from typing import Any, Generic, Protocol
from urllib.parse import urljoin

from patchright.async_api import BrowserContext, Download, Error, Locator, Page

from capabilities.basics import Caller, Json, Policy, node_local_id
from capabilities.browser.actions import BrowserStep, act_on, action_problem, choose_file, options_of, scroll_page
from capabilities.browser.capture import NAVIGATION_MS, Capture
from capabilities.browser.changes import KnownPage
from capabilities.browser.dialogs import DISMISS, Dialogs, action_on_dialog, dialog_elements
from capabilities.browser.interceptor import Interceptor, PageCheck
from capabilities.browser.locators import ROW_TEXT, index_among_namesakes
from capabilities.browser.page_setup import LoadingWait
from capabilities.browser.request_filter import PausedRequest, RequestFilter
from capabilities.browser.secret_fields import refuse_pasting, refuse_typing
from capabilities.browser.session_account import AccountT, SessionAccounts
from capabilities.browser.snapshot import PageSnapshot, take_snapshot
from capabilities.browser.visible_html import VisibleHtml
from capabilities.codecs.tree import FileInput
from capabilities.effects.request_policy import RequestPolicy
from capabilities.egress.gate import Gate
from capabilities.errors import Problem
from capabilities.recording.model import TYPING, RecordedAction, Recording, html_response
from capabilities.web.text import excerpt, squeeze, whole_characters
from capabilities.web.urls import is_web_url, origin_of, require_web_url, resolve
from vault.redaction import Redactor

_ACTION_MS = 5_000
_QUIET_SECONDS = 0.1
# Long enough for the usual pause before a type-ahead request.
_FINAL_QUIET_SECONDS = 0.4
_MOST_TABS = 10
_MOST_NOTICES = 5
_LONGEST_NOTICE = 400
_LONGEST_ROW = 300
_LONGEST_LABEL = 200
_LONGEST_DIALOG_MESSAGE = 500
_SNAPSHOT_RETRIES = 3
_TAB_REF = re.compile(r"tab(\d+)")
_FIELD_TEXT = "(field) => String(field.value ?? field.innerText)"
_SOCKET_NOTICE = "A WebSocket was not opened: this session may not write freely, and a socket could."


class SessionRules(Protocol):
    """The limits of a session that may not write freely: those of a restricted key, or of a job."""

    @property
    def key_policy(self) -> Policy:
        """The rights that the session was opened with."""

    @property
    def request_policy(self) -> RequestPolicy: ...

    @property
    def check_page(self) -> PageCheck | None:
        """Checks each page's address, if not all sites may be opened."""

    async def review(self, paused: PausedRequest, session: "BrowserSession") -> None:
        """Allow, block or send a request that may write."""


class BrowserSession(Generic[AccountT]):
    def __init__(
        self,
        context: BrowserContext,
        gate: Gate,
        accounts: SessionAccounts[AccountT],
        caller: Caller,
        task: str,
        refs: Sequence[str],
        rules: SessionRules | None,
    ) -> None:
        self.id = node_local_id("session")
        self.workspace_id, self.job_id = caller.workspace_id, caller.job_id
        self.rules = rules
        self.lock = asyncio.Lock()
        self.last_used = time.monotonic()
        self.has_crashed = False
        self.is_abandonable = False
        """Its teacher has finished and learned nothing, and may never come back."""
        self.opened_by: str | None = None
        """The person whose browser this is, if no agent opened it."""
        self.controlled_by: str | None = None
        """The person who has the mouse and the keyboard."""
        self.context, self._gate, self.task = context, gate, task
        self.capture, self.visible = Capture(context), VisibleHtml()
        self._loading = LoadingWait()
        self.interceptor = Interceptor(context)
        self.account = accounts.for_session(context, self.capture, self.interceptor, self.workspace_id, refs, self.id)
        self._redact = Redactor({})
        self._tabs: list[Page] = []
        self._visited: list[Page] = []
        self.actions: list[RecordedAction] = []
        self.elements: dict[str, Json] = {}
        """By ref, as the page was last read."""
        self.known = KnownPage()
        self._notices: list[str] = []
        self._blocked_notices: list[str] = []
        self._urls_before_action: list[str] = []
        self.dialogs = Dialogs(self._spawn, self.notify)
        self._background: set[asyncio.Task[Any]] = set()
        context.set_default_timeout(_ACTION_MS)
        context.set_default_navigation_timeout(NAVIGATION_MS)
        context.on("dialog", self.dialogs.on_dialog)
        context.on("close", self._on_crash)

    async def open(self, url: str, is_fresh: bool) -> None:
        if self.rules:
            await self._filter_requests(self.rules)
        if not is_fresh and (notice := await self.account.resume(url)):
            self.notify(notice)
        page = await self.context.new_page()
        self._add_tab(page)
        self.context.on("page", self._on_new_tab)
        await self.capture.prepare(page)
        await self.account.resume_in_tab(page)
        if self.rules and self.rules.check_page:
            self.interceptor.check_page = self.rules.check_page
            await self.interceptor.watch(page)
        await self.act(BrowserStep(action="goto", value=url))

    async def _filter_requests(self, rules: SessionRules) -> None:
        async def may_reach(paused: PausedRequest) -> bool:
            return not (paused.is_navigation and rules.check_page and await rules.check_page(paused.request.url))

        await RequestFilter(
            rules.request_policy,
            self.capture,
            may_reach,
            review=lambda paused: rules.review(paused, self),
            passwords=lambda: self.account.secrets,
            on_blocked_socket=lambda: self.note_blocked(_SOCKET_NOTICE),
        ).install(self.context)

    def notify(self, notice: str) -> None:
        self._notices.append(notice)

    def note_blocked(self, notice: str) -> None:
        """Tell the teacher, in the next snapshot, of something that was not sent."""
        if notice not in self._blocked_notices:
            self._blocked_notices.append(notice)

    @property
    def has_navigated(self) -> bool:
        """Whether a tab's address has changed since the last action began. A wait is no action."""
        return self._tab_urls() != self._urls_before_action

    @property
    def has_dialog(self) -> bool:
        return self.dialogs.current is not None

    @property
    def tab(self) -> int:
        """The current tab's number."""
        return self._tabs.index(self.page) + 1

    def _tab_urls(self) -> list[str]:
        return [page.url.rstrip("#") for page in self.context.pages]

    async def close(self) -> None:
        for task in self._background:
            task.cancel()
        with contextlib.suppress(Exception):
            await asyncio.wait_for(self.account.check_password(is_over=True), _ACTION_MS / 1000)
        with contextlib.suppress(Exception):  # the browser, or its driver, may be gone already
            await asyncio.wait_for(self.context.close(), _ACTION_MS / 1000)

    async def act(self, act: BrowserStep, file: FileInput | None = None) -> None:
        ref = (act.ref or "").removeprefix("@")
        self.is_abandonable = False
        await self._check_password()  # a refusal may have come since the last snapshot
        if act.action != "wait":
            self._urls_before_action = self._tab_urls()
        if self.dialogs.current:
            recorded = action_on_dialog(act, ref)
        else:
            recorded = await self._record(act, self.elements.get(ref, {}), file)
        try:
            filled = await self._attempt(act, ref, file)
            if url := self.capture.challenged:
                await self.account.answer_challenge(self.page, url)
                await self._attempt(BrowserStep(action="goto", value=url), "")
            if url := self.capture.challenged:
                await self.account.answer_challenge(self.page, url)  # the second time, it is a refusal
        except Problem as refusal:
            raise Problem(refusal.code, self._redact(refusal.message)) from None
        if act.action != "wait":
            self.actions.append(replace(recorded, vault=filled or ""))
        if problem := self.capture.navigation_problem(self._gate):
            self.notify(problem.message)
        while self.interceptor.stopped:
            self.notify(self.interceptor.stopped.pop().message)

    async def _check_password(self) -> None:
        if not self.dialogs.current and (refusal := await self.account.check_password()):
            self.notify(refusal)

    async def _record(self, act: BrowserStep, known: Json, file: FileInput | None) -> RecordedAction:
        """Describe an action before it is done, with what it takes to find its element again."""
        page = self.page
        value = str(file or "") or act.value or act.key or ""
        nth = index_among_namesakes(known, list(self.elements.values())) if known else None
        row = "" if nth is None else whole_characters((await self._row_text(known["ref"]))[:_LONGEST_ROW])
        if not act.vault:
            await self.visible.note_before(act.action, page)
        if act.action == "goto" and is_web_url(page.url) and resolve(page.url, value):
            value = urljoin(page.url, value)
        role, label = known.get("role", ""), known.get("name", "")
        kept = await self._text_kept_by(act, known)
        details: Json = {"input": act.name or "", "url": page.url, "row": row, "kept": kept}
        if file:
            details["digest"] = hashlib.sha256(file.content).hexdigest()
        if act.action == "select" and known:
            with contextlib.suppress(Error, Problem):
                details["options"] = await options_of(await self.element(known["ref"]))
        return RecordedAction(time.time() * 1000, act.action, role, label, value, nth=nth or 0, **details)

    async def _row_text(self, ref: str) -> str:
        with contextlib.suppress(Error, Problem):
            return squeeze(await (await self.element(ref)).evaluate(ROW_TEXT))
        return ""

    async def row_of(self, ref: str) -> str:
        """The text of the row or card that an element is in, fit to be shown."""
        return self._redact(whole_characters(await self._row_text(ref)))

    async def _text_kept_by(self, act: BrowserStep, known: Json) -> str:
        """What a field holds, if a fill is about to type it again with more."""
        if act.action == "fill" and act.value and known.get("value"):
            with contextlib.suppress(Error, Problem):
                held: str = await (await self.element(known["ref"])).evaluate(_FIELD_TEXT)
                return held.strip() if held.strip() in act.value else ""
        return ""

    async def _attempt(self, act: BrowserStep, ref: str, file: FileInput | None = None) -> str | None:
        began, filled = time.time(), None
        self.capture.failed_navigation = self.capture.challenged = None
        try:
            if self.dialogs.current:
                await self.dialogs.answer(act, ref)
            else:
                filled = await self.dialogs.unless_one_opens(self._perform(act, ref, file))
        except Error as error:
            await asyncio.sleep(_QUIET_SECONDS)  # the reason arrives as an event of its own
            if self.has_crashed or "Connection closed" in error.message:
                raise
            if not (self.capture.challenged or "Download is starting" in error.message):
                problem = self.capture.navigation_problem(self._gate) or action_problem(act, error, self._redact)
                raise problem from None
        await self.dialogs.unless_one_opens(self._settle(began))
        return filled

    async def _settle(self, since: float) -> None:
        await self.capture.settle_after_input(self._visited[-1], since, _QUIET_SECONDS)
        if await self._loading.until_loaded(self._visited[-1]):
            await self.capture.settle(since, _QUIET_SECONDS)

    async def read(self) -> PageSnapshot:
        """The page, or the dialog over it. Its refs are the ones that an action can use."""
        await self._check_password()
        redact = self._redact = await self.account.redactor()
        snapshot: PageSnapshot | None = (
            None if self.dialogs.current else await self.dialogs.unless_one_opens(self._snapshot())
        )
        if self.dialogs.current:
            message = redact(whole_characters(self.dialogs.current.message))
            elements = dialog_elements(self.dialogs.current.type, message)
            snapshot = PageSnapshot(redact(self.page.url), text=message, elements=elements)
        assert snapshot is not None
        self.elements = {element["ref"]: element for element in (*snapshot.elements, *snapshot.other_elements)}
        return snapshot

    async def look(self) -> tuple[PageSnapshot, Json]:
        """The page, and whatever else the teacher should know: tabs, a dialog, notices."""
        snapshot = await self.read()
        extras: Json = {}
        if self.dialogs.current:
            extras["dialog"] = {"type": self.dialogs.current.type, "message": snapshot.text[:_LONGEST_DIALOG_MESSAGE]}
        tabs = self.describe_tabs()
        if len(tabs) > 1:
            extras["tabs"] = tabs
        if notices := self.take_notices():
            extras["notices"] = notices
        return snapshot, extras

    def describe_tabs(self) -> list[Json]:
        return [
            {"ref": f"tab{n}", "url": self._redact(tab.url)[:_LONGEST_LABEL], "current": tab is self.page}
            for n, tab in enumerate(self._tabs, 1)
            if not tab.is_closed()
        ]

    def take_notices(self) -> list[str]:
        notices = self._notices
        if self.capture.is_full:
            notices.append("The recording is full, so new requests are not kept. Start a new session for the task.")
        notices += self._blocked_notices
        self._notices, self._blocked_notices = [], []
        return [self._redact(whole_characters(notice))[:_LONGEST_NOTICE] for notice in notices[-_MOST_NOTICES:]]

    async def recording(self) -> Recording:
        """Everything so far, and the page as it now stands."""
        shown, page = None, None
        if self.dialogs.current:
            await self.dialogs.answer(BrowserStep(action="click", ref=DISMISS), DISMISS)
        await self.capture.settle(time.time() - 1, _FINAL_QUIET_SECONDS)
        self._redact = await self.account.redactor()
        has_tab = any(not tab.is_closed() for tab in self._tabs)
        if has_tab and (snapshot := await self.dialogs.unless_one_opens(self._snapshot())):
            shown = snapshot.shown(self.actions)
            if is_web_url(snapshot.url):
                with contextlib.suppress(Error):  # it navigated while being read
                    body = (await self.visible.read(self.page)).body
                    page = html_response(snapshot.url, self._redact.in_markup(body).decode())
        return Recording(await self.capture.exchanges(), tuple(self.actions), shown, self.task, page)

    async def keep_sign_in(self) -> None:
        pages = [tab.url for tab in self._visited if not tab.is_closed() and is_web_url(tab.url)]
        if pages:
            await self.account.keep(origin_of(pages[-1]))

    @property
    def page(self) -> Page:
        for tab in reversed(self._visited):
            if not tab.is_closed():
                return tab
        raise Problem("action_failed", "The page closed its last tab. Finish or close the session.")

    async def _perform(self, act: BrowserStep, ref: str, file: FileInput | None) -> str | None:
        """Do the action, and return the names of the login's fields that it filled."""
        page = self.page
        if act.action == "autofill":
            names = await self.account.autofill(page)
            self.notify(f"Filled from the vault: {', '.join(names)}. Now send the form.")
            return " ".join(names)
        if act.vault:
            await self.account.fill(page, await (await self.element(ref)).element_handle(), act.vault)
            return act.vault
        await self._refuse_unsafe_typing(act, ref)
        if tab := _TAB_REF.fullmatch(ref):
            await self._switch_to_tab(int(tab[1]), ref)
        elif act.action == "goto":
            url = act.value or ""
            if is_web_url(page.url):
                url = resolve(page.url, url) or url
            await page.goto(require_web_url(url), wait_until="domcontentloaded")
        elif act.action == "back":
            await self._go_back(page)
        elif act.action == "wait":
            await asyncio.sleep(act.ms / 1000)
        elif file:
            await self.capture.uploads.watch(page)
            await choose_file(await self.element(ref), file)
        elif ref:
            await act_on(await self.element(ref), act, self._redact)
        elif act.action == "press":
            await page.keyboard.press(act.key or act.value or "")
        else:
            await scroll_page(page, act.value)
        return None

    async def _refuse_unsafe_typing(self, act: BrowserStep, ref: str) -> None:
        if act.action not in (*TYPING, "press"):
            return
        key: str | None = None if act.action == "fill" else act.action  # adding to a field edits it, as a key does
        if act.action == "press":
            key = act.key or act.value or ""
            refuse_pasting(key)
        if ref:
            elements = [await self.element(ref)]
        else:
            elements = [each for frame in self.page.frames for each in await frame.locator("input:focus").all()]
        for element in elements:
            await refuse_typing(element, key, self.account.secrets)

    async def _switch_to_tab(self, number: int, ref: str) -> None:
        if not 0 < number <= len(self._tabs) or self._tabs[number - 1].is_closed():
            raise Problem("stale_ref", f"There is no {ref}. Take a new snapshot.")
        self._visited.append(self._tabs[number - 1])
        await self.page.bring_to_front()

    async def _go_back(self, page: Page) -> None:
        url = page.url
        await page.go_back(wait_until="domcontentloaded")
        if page.url == url and page is not self._tabs[0]:
            await page.close()  # a new tab has no history: going back means leaving it

    async def element(self, ref: str) -> Locator:
        element = self.page.locator(f"aria-ref={ref}")
        # Acting on a stale ref would wait out the whole timeout.
        with contextlib.suppress(Error):
            if ref in self.elements and await element.count():
                return element
        raise Problem("stale_ref", f"No element has the ref {ref} now. Take a new snapshot, and use a ref from it.")

    async def _snapshot(self) -> PageSnapshot:
        for _ in range(_SNAPSHOT_RETRIES):
            try:
                return await take_snapshot(self.page, self._redact, self.account.filled.values())
            except Error:
                await self.capture.settle(time.time(), _QUIET_SECONDS)  # it navigated while being read
        return await take_snapshot(self.page, self._redact, self.account.filled.values())

    def _spawn(self, work: Coroutine[Any, Any, Any]) -> "asyncio.Task[Any]":
        task = asyncio.create_task(work)
        self._background.add(task)
        task.add_done_callback(self._background.discard)
        task.add_done_callback(lambda done: done.cancelled() or done.exception())  # or asyncio would log it
        return task

    def _add_tab(self, page: Page) -> None:
        self._tabs.append(page)
        self._visited.append(page)
        page.on("crash", self._on_crash)
        page.on("download", self._on_download)
        page.on("websocket", self.capture.watch_socket)

    def _on_download(self, download: Download) -> None:
        self.capture.note_download(download.url, download.suggested_filename)
        name = excerpt(download.suggested_filename)
        self.notify(f"The page offered the file {name}. Finish now, and the tool will return that file.")

    def _on_new_tab(self, page: Page) -> None:
        if sum(not tab.is_closed() for tab in self._tabs) >= _MOST_TABS:
            self.notify(f"A new tab was closed: a session may have {_MOST_TABS}.")
            self._spawn(page.close())
            return
        self._add_tab(page)
        self._spawn(self.capture.prepare(page))
        if self.interceptor.basic or self.interceptor.check_page:
            self._spawn(self.interceptor.watch(page))

    def _on_crash(self, _: object) -> None:
        self.has_crashed = True
