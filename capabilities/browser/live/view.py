"""One session, as people watch it and as one of them uses it."""

import asyncio
import contextlib
import time
from collections.abc import AsyncIterator, Sequence
from dataclasses import dataclass
from typing import Generic

from patchright.async_api import Error

from capabilities.basics import Caller, Json, digest_of
from capabilities.browser.chromium import VIEWPORT
from capabilities.browser.live.controls import Controls, FileFinder
from capabilities.browser.live.events import Command, Event, PagePoint
from capabilities.browser.live.picking import pick
from capabilities.browser.live.screen import Screen
from capabilities.browser.session import BrowserSession
from capabilities.browser.session_account import AccountT
from capabilities.browser.sessions import BrowserSessions, require_rights
from capabilities.errors import Problem

_POLL_SECONDS = 0.03
_LONGEST_POLL_SECONDS = 15
_UNATTENDED_SECONDS = 1800
"""An open page keeps its session alive for this long after the last input."""
_MOST_NOTICES = 3


@dataclass(frozen=True)
class Viewer:
    caller: Caller
    id: str
    """Stands for one sign-in to the console. An agent may hold the same key as a person."""


@dataclass(frozen=True)
class SignInPurpose:
    origin: str
    login_ref: str = ""
    run_id: str = ""
    is_only_a_captcha: bool = False


class LiveView(Generic[AccountT]):
    def __init__(
        self, sessions: BrowserSessions[AccountT], session: BrowserSession[AccountT], sign_in: SignInPurpose | None
    ) -> None:
        self.session, self.sign_in, self.screen = session, sign_in, Screen()
        # A check for robots can notice the recorder, and a sign-in needs none.
        self.controls = Controls(session, records=sign_in is None)
        self.last_watched = self.last_attended = self._last_input = time.monotonic()
        self._sessions = sessions
        self._notices: list[str] = []
        self._typist = ""

    def require_sight(self, viewer: Viewer) -> None:
        """A picture cannot be masked, and whoever has a key can sign in to the console, an agent too."""
        session = self.session
        if viewer.caller.is_owner:
            return
        if session.opened_by not in (None, viewer.id):
            raise Problem("forbidden", "This browser is another person's.")
        require_rights(viewer.caller, session)
        if session.account.has_used_the_vault or self._typist not in ("", viewer.id):
            raise Problem(
                "forbidden", "A password has been filled in this browser, so only the server's owner may see it."
            )

    async def state(self, viewer: Viewer, picture_seen: int, version_seen: str) -> Json:
        """Wait until there is something that the viewer has not seen."""
        deadline = time.monotonic() + _LONGEST_POLL_SECONDS
        while True:
            self._sessions.find(self.session.workspace_id, self.session.id)
            if self.session.has_crashed:
                raise Problem("browser_crashed", "The page has crashed, and this browser is lost.")
            if self.session.controlled_by == viewer.id and not self.controls.watches(self.session.page):
                with contextlib.suppress(Error):  # a pop-up may close at once
                    await self.session.dialogs.unless_one_opens(self.controls.watch(self.session.page))
            await self._catch_up_with_a_resize()
            await self.screen.follow(self.session.page)
            self.require_sight(viewer)
            self._note_presence(viewer)
            state, picture = self._describe(viewer), self.screen.picture
            state["version"] = digest_of(state, [each.value for each in self.session.actions])[:16]
            if picture.number != picture_seen:
                return state | {"picture": picture.number, "jpeg": picture.jpeg}
            if state["version"] != version_seen or time.monotonic() > deadline:
                return state | {"picture": picture.number}
            await asyncio.sleep(_POLL_SECONDS)

    async def _catch_up_with_a_resize(self) -> None:
        """A navigating page may miss a resize, and Chromium may drop its picture. Nothing later would repeat either."""
        size, session = self.controls.size, self.session
        if size and not session.has_dialog and self.screen.lags_behind(size["width"]):
            with contextlib.suppress(Error):
                await session.dialogs.unless_one_opens(session.page.set_viewport_size(size))
            await self.screen.restart()

    def _note_presence(self, viewer: Viewer) -> None:
        now = self.last_watched = time.monotonic()
        if self.session.controlled_by == viewer.id and now - self._last_input < _UNATTENDED_SECONDS:
            self.session.last_used = self.last_attended = now

    def _describe(self, viewer: Viewer) -> Json:
        session, dialog = self.session, self.session.dialogs.current
        is_in_control = session.controlled_by == viewer.id
        if is_in_control:
            self._notices = [*self._notices, *session.take_notices()][-_MOST_NOTICES:]
        return {
            "url": session.page.url,
            "tabs": session.describe_tabs(),
            "isInControl": is_in_control,
            "notices": self._notices,
            "dialog": dialog and {"type": dialog.type, "message": dialog.message},
            "options": self.controls.options,
            "wantsFile": self.controls.file_chooser is not None,
        }

    @contextlib.asynccontextmanager
    async def in_use_by(self, viewer: Viewer) -> AsyncIterator[BrowserSession[AccountT]]:
        async with self._sessions.locked(self.session):
            if self.session.controlled_by != viewer.id:
                raise Problem("forbidden", "You are only watching. Take the browser over first.")
            self._last_input = time.monotonic()
            yield self.session

    async def perform(self, viewer: Viewer, events: Sequence[Event], find_file: FileFinder) -> None:
        async with self.in_use_by(viewer) as session:
            had = list(session.account.secrets)
            try:
                for event in events:
                    if event.type == "autofill" and not viewer.caller.is_owner:
                        raise Problem("forbidden", "Only the server's owner may have a saved login filled in here.")
                    if isinstance(event, Command) or event.type == "down":
                        self._notices = []
                    await self.controls.perform(event, find_file)
            finally:
                if session.account.secrets != had:
                    self._typist = viewer.id

    async def pick(self, viewer: Viewer, point: PagePoint) -> Json:
        async with self.in_use_by(viewer) as session:
            with contextlib.suppress(Error):
                if picked := await session.dialogs.unless_one_opens(pick(session, point)):
                    return dict(picked)
        raise Problem("action_failed", "The page is busy. Click the value again.")

    async def take_over(self, viewer: Viewer) -> None:
        session = self.session
        if session.job_id and viewer.caller.is_restricted:
            raise Problem("forbidden", "A job may write more freely than this key, which can therefore only watch it.")
        if session.controlled_by not in (None, viewer.id) and not viewer.caller.is_owner:
            raise Problem("forbidden", "Another person is using this browser.")
        session.controlled_by, self.last_attended = viewer.id, time.monotonic()
        async with self.in_use_by(viewer):  # once the agent's call has ended
            self.controls.by_hand.is_on = True
            await session.dialogs.unless_one_opens(self.controls.watch(session.page))

    async def hand_back(self, caller: Caller | None) -> None:
        """Give an agent its browser again. With a caller, a login that was typed meanwhile is saved in that name."""
        session = self.session
        async with self._sessions.locked(session):
            try:
                if caller:
                    await session.dialogs.unless_one_opens(session.account.keep_typed(caller))
                await session.dialogs.unless_one_opens(session.page.set_viewport_size(VIEWPORT))
            finally:
                self.controls.by_hand.is_on, self.controls.size = False, None
                session.elements, session.controlled_by = {}, None
                session.notify("A person has used this browser meanwhile, and may have done part of the task.")
