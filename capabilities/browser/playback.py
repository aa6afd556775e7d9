"""Repeat recorded actions in a browser, and read the page that they end on."""

import asyncio
import contextlib
import re
import time
from dataclasses import replace

from patchright.async_api import BrowserContext, Error, Locator, Page
from patchright.async_api import Response as PageResponse

from capabilities.browser.actions import BrowserAction, act_on
from capabilities.browser.capture import Capture
from capabilities.browser.interceptor import Interceptor
from capabilities.browser.locators import locate, not_there
from capabilities.browser.request_filter import Traffic
from capabilities.browser.secret_fields import refuse_pasting, refuse_typing
from capabilities.browser.snapshot import take_snapshot
from capabilities.browser.storage_state import cookies_of, restore
from capabilities.browser.visible_html import VisibleHtml
from capabilities.egress.gate import Gate
from capabilities.errors import ConnectionBroke, NeverSent, Problem
from capabilities.recording.model import RecordedAction, Recording
from capabilities.recording.sessions import tokens_in
from capabilities.replay.error_responses import detect_error
from capabilities.web.cookies import as_headers
from capabilities.web.messages import Request, Response, Transport
from capabilities.web.rendering import BUSY, Rendering, ResolvedAction
from capabilities.web.urls import is_web_url, origin_of
from vault.redaction import Redactor
from vault.site_session import SiteSession

_ACTION_MS = 5_000
_QUIET_SECONDS = 0.15
_ELEMENT_SECONDS = 6
# Longer than the usual pause before a search as you type.
_STILL_SECONDS = 0.6
_REACTION_SECONDS = 2
_RESTLESS_SECONDS = 5
_CHALLENGE_SECONDS = 8
_MOST_TRIES = 3


class _Stuck(Exception):
    """An element did not come. The page, its argument, shows why."""


class Playback:
    def __init__(self, context: BrowserContext, gate: Gate, request: Request, rendering: Rendering) -> None:
        self._context, self._gate, self._request, self._rendering = context, gate, request, rendering
        self._capture, self._visible = Capture(context), VisibleHtml()
        self._traffic = Traffic(context, rendering, self._capture, None)
        self._done: list[RecordedAction] = []
        self._status = 200
        context.set_default_timeout(_ACTION_MS)
        context.on("dialog", lambda dialog: dialog.accept())
        context.on("response", self._note_status)

    async def read(self) -> Response:
        moves = await self._begin()
        try:
            typing = max((index for index, move in enumerate(moves) if move.action == "fill"), default=len(moves))
            await self._make(moves[:typing])
            before = await self._when_still() if typing < len(moves) else None
            # A page whose index is still loading takes no notice of what is typed.
            for _ in range(_MOST_TRIES):
                await self._make(moves[typing:])
                page = await self._when_still(unlike=before)
                if before is None or page.page.text != before.page.text or not _can_repeat(moves[typing:]):
                    break
        except _Stuck as stuck:
            page = stuck.args[0]
        if self._traffic.refusal:
            raise self._traffic.refusal
        return await self._handed_over(page)

    async def write(self, send: Transport) -> Response:
        """The site's answer to the last write. Raises NeverSent only if none can have left."""
        traffic, failure = self._traffic, None
        try:
            moves = await self._begin()
            await self._make(moves[:1])
            traffic.send_write = send
            await self._make(moves[1:])
            await self._when_still()
        except _Stuck as stuck:
            failure = detect_error(stuck.args[0])
        except Problem as problem:
            failure = problem
        except Error:
            failure = Problem("browser_crashed", "The browser stopped responding.")
        traffic.send_write = None
        while None in traffic.answers:
            await asyncio.sleep(0.02)
        left = [each for each in traffic.answers if not isinstance(each, NeverSent)]
        may_have_spoken = traffic.has_a_socket and len(self._done) > 1
        if not (left or may_have_spoken):
            failure = traffic.refusal or failure or Problem("rejected", "The page sent nothing. Check the inputs.")
            raise NeverSent(failure.code, failure.message)
        answers = [each for each in left if isinstance(each, Response)]
        is_mixed = len(left) > 1 and any(each.status >= 400 for each in answers)
        if len(answers) < len(left) or is_mixed or (failure and not answers):
            raise ConnectionBroke("site_unreachable", "The page did not get through all of its steps.")
        return answers[-1] if answers else Response(self._request.url, 202)

    async def recording(self) -> Recording:
        shown, page = await take_snapshot(self._page, Redactor({}), ()), await self._visible.read(self._page)
        return Recording(await self._capture.exchanges(), tuple(self._done), shown.text, page=page)

    @property
    def _page(self) -> Page:
        if not self._context.pages:
            raise Problem("unexpected_response", "The page closed itself. Teach the task again.")
        return self._context.pages[-1]

    async def _begin(self) -> tuple[ResolvedAction, ...]:
        await restore(self._context, self._rendering.session)
        await self._traffic.watch()
        page = await self._context.new_page()
        await self._capture.prepare(page)
        if (basic := self._request.header("authorization")).startswith("Basic "):
            interceptor = Interceptor(self._context, list)
            interceptor.basic[origin_of(self._request.url)] = basic
            await interceptor.watch(page)
        moves = self._rendering.moves
        return moves if moves[0].action == "goto" else (ResolvedAction("goto", value=self._request.url), *moves)

    async def _make(self, moves: tuple[ResolvedAction, ...]) -> None:
        for move in moves:
            element = await self._element(move) if move.role else None
            began, url = time.time(), self._page.url
            try:
                await self._do(move, element)
            except Error:
                cause = f"Could not {move.action} on the page. If the site has changed, teach the task again."
                raise self._capture.navigation_problem(self._gate) or Problem("unexpected_response", cause) from None
            done = RecordedAction(began * 1000, move.action, move.role, move.name, move.value, url=url, nth=move.nth)
            self._done.append(done)
            await self._capture.settle(began, _QUIET_SECONDS)
            if problem := self._capture.navigation_problem(self._gate):
                raise problem

    async def _do(self, move: ResolvedAction, element: Locator | None) -> None:
        page = self._page
        if move.action == "press":
            refuse_pasting(move.value)
        if move.action == "goto":
            await self._capture.load(page, move.value, self._gate, "domcontentloaded")
        elif move.action == "back":
            await page.go_back(wait_until="domcontentloaded")
        elif element is None and move.action == "press":
            await page.keyboard.press(move.value)
        elif element is None:
            await page.mouse.wheel(0, -900 if move.value == "up" else 900)
        else:
            if move.action == "fill":
                await refuse_typing(element, None, ())
            await self._visible.before(move.action, page)
            act = BrowserAction.model_validate(
                {"sessionId": "", "action": move.action, "ref": "e0", "value": move.value}
            )
            try:
                await act_on(element, act, Redactor({}))
            except Problem as problem:
                raise Problem("not_found" if move.is_entered else "unexpected_response", problem.message) from None

    async def _element(self, move: ResolvedAction) -> Locator:
        began = time.monotonic()
        while True:
            with contextlib.suppress(Error):  # it navigated while being read
                if element := await locate(self._page, move):
                    return element
            waited = time.monotonic() - began
            if waited > _REACTION_SECONDS and detect_error(page := await self._when_still()):
                raise _Stuck(page)
            if waited > _ELEMENT_SECONDS:
                raise self._traffic.refusal or not_there(move)
            await asyncio.sleep(0.1)

    async def _when_still(self, unlike: Response | None = None) -> Response:
        """Once the network and the page have come to rest. `unlike` is the page before the inputs."""
        began = changed = time.monotonic()
        last: Response | None = None
        while True:
            await self._capture.settle(time.time() - _RESTLESS_SECONDS, 0)
            with contextlib.suppress(Error):  # it navigated while being read
                page, now = await self._visible.read(self._page, self._status), time.monotonic()
                changed = changed if last and last.body == page.body else now
                last, symptom = page, detect_error(page)
                is_unmoved = unlike is not None and page.page.text == unlike.page.text
                patience = (
                    _CHALLENGE_SECONDS if symptom and symptom.code == "challenge" else _REACTION_SECONDS * is_unmoved
                )
                if set(re.findall(BUSY, page.page.text)) - set(re.findall(BUSY, unlike.page.text if unlike else "")):
                    patience = _CHALLENGE_SECONDS
                if now - began > patience and (now - changed > _STILL_SECONDS or now - began > _RESTLESS_SECONDS):
                    return page
            if time.monotonic() - began > 2 * _CHALLENGE_SECONDS:
                raise Problem("site_timeout", "The page did not come to rest. Try again later.")
            await asyncio.sleep(0.1)

    def _note_status(self, response: PageResponse) -> None:
        with contextlib.suppress(Error):  # a popup's first request has no frame yet
            if response.request.is_navigation_request() and response.frame.parent_frame is None:
                self._status = response.status if response.status >= 400 else 200

    async def _handed_over(self, page: Response) -> Response:
        """With the cookies that the visit changed, and without any secret that it was given on the way."""
        if not is_web_url(page.url):
            raise Problem("unexpected_response", "The actions did not end on a page of the site.")
        had, cookies = self._rendering.session.cookies, await cookies_of(self._context)
        session = SiteSession(cookies=cookies, tokens=tokens_in(self._capture.take_news()))
        redact = Redactor.masking(session.hidden_values if had or self._rendering.session.storage else ())
        headers = (*page.headers, *as_headers([each for each in cookies if each not in had], page.url))
        return replace(page, url=page.url.partition("#")[0], headers=headers, body=redact.in_markup(page.body))


def _can_repeat(moves: tuple[ResolvedAction, ...]) -> bool:
    return all(move.action in ("fill", "press") for move in moves)
