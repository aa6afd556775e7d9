"""The live views of this node's sessions, and who may open them."""

import asyncio
import contextlib
import time
from collections.abc import AsyncIterator
from typing import Generic

from capabilities.browser.live.view import LiveView, SignInPurpose, Viewer
from capabilities.browser.session_account import AccountT
from capabilities.browser.sessions import BrowserSessions
from capabilities.errors import Problem

_CHECK_SECONDS = 5
_UNWATCHED_SECONDS = 30
_HAND_BACK_SECONDS = 120
"""Long enough to fetch a code from another app on the same phone."""


class LiveViews(Generic[AccountT]):
    def __init__(self, sessions: BrowserSessions[AccountT]) -> None:
        self._sessions = sessions
        self._views: dict[str, LiveView[AccountT]] = {}

    @contextlib.asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        checker = asyncio.create_task(self._look_after_unwatched())
        try:
            yield
        finally:
            checker.cancel()

    async def open(
        self, viewer: Viewer, url: str, account_refs: list[str], *, is_fresh: bool, sign_in: SignInPurpose | None = None
    ) -> LiveView[AccountT]:
        """Open a browser that is the viewer's own, for a lesson or for a sign-in."""
        session_id = await self._sessions.open(viewer.caller, url, "", account_refs, is_fresh)
        session = self._sessions.find(viewer.caller.workspace_id, session_id)
        session.opened_by = viewer.id
        session.take_notices()  # they are worded for an agent
        view = self._views[session_id] = LiveView(self._sessions, session, sign_in)
        await view.take_over(viewer)
        return view

    def find(self, viewer: Viewer, session_id: str) -> LiveView[AccountT]:
        session = next((each for each in self._sessions.of(viewer.caller.workspace_id) if each.id == session_id), None)
        if session is None:
            raise Problem("not_found", "That browser has been closed: its task ended, or nobody used it for a while.")
        if session_id not in self._views:
            self._views[session_id] = LiveView(self._sessions, session, None)
        self._views[session_id].require_sight(viewer)
        return self._views[session_id]

    def visible_to(self, viewer: Viewer) -> list[LiveView[AccountT]]:
        found = []
        for session in self._sessions.of(viewer.caller.workspace_id):
            with contextlib.suppress(Problem):
                if session.describe_tabs():
                    found.append(self.find(viewer, session.id))
        return found

    async def _look_after_unwatched(self) -> None:
        while True:
            await asyncio.sleep(_CHECK_SECONDS)
            for session_id, view in list(self._views.items()):
                session, now = view.session, time.monotonic()
                if not self._sessions.is_open(session_id):
                    del self._views[session_id]
                    continue
                if now - view.last_watched > _UNWATCHED_SECONDS:
                    await view.screen.stop()
                if session.controlled_by and not session.opened_by and now - view.last_attended > _HAND_BACK_SECONDS:
                    with contextlib.suppress(Problem):
                        await view.hand_back(None)
