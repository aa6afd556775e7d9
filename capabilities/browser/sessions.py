"""All open sessions: kept apart by workspace, capped in number, and closed when idle."""

import asyncio
import contextlib
import time
from collections.abc import AsyncIterator, Callable, Sequence
from typing import Generic

from patchright.async_api import BrowserContext, Error

from capabilities.basics import Caller
from capabilities.browser.chromium import Chromium
from capabilities.browser.owner_approval import HeldWrite, OwnerApproval
from capabilities.browser.session import BrowserSession, SessionRules
from capabilities.browser.session_account import AccountT, SessionAccounts
from capabilities.egress.gate import Gate
from capabilities.errors import Problem
from capabilities.web.messages import Transport
from capabilities.web.urls import require_web_url

_CALL_SECONDS = 90
_IDLE_CHECK_SECONDS = 5
_HAND_BACK_SECONDS, _HAND_BACK_POLL_SECONDS = 30, 0.1
_AGAIN = "Open a new session with unbrowse_browse_open."


class BrowserSessions(Generic[AccountT]):
    def __init__(
        self,
        chromium: Chromium,
        gate: Gate,
        accounts: SessionAccounts[AccountT],
        most: int,
        idle_seconds: float,
        held_page_url: Callable[[str], str],
        send: Transport,
    ) -> None:
        self._held_page, self._send = held_page_url, send
        self.gate = gate
        self._chromium, self._accounts = chromium, accounts
        self._most, self._idle_seconds = most, idle_seconds
        self._open: dict[str, BrowserSession[AccountT]] = {}
        self._opening = self._private_contexts = 0
        self._last_used = time.monotonic()

    @contextlib.asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        reaper = asyncio.create_task(self._close_idle_sessions())
        try:
            yield
        finally:
            reaper.cancel()
            await self._chromium.close()

    async def open(
        self,
        caller: Caller,
        url: str,
        task: str,
        refs: Sequence[str],
        is_fresh: bool,
        rules: SessionRules | None = None,
    ) -> str:
        """Returns the session's id. Without `rules`, a restricted key's writes are left to the owner."""
        require_web_url(url)
        await self._accounts.require(caller.workspace_id, refs)
        if rules is None and caller.is_restricted:
            rules = OwnerApproval(caller.policy, self._held_page, self._send)
        await self._make_room(caller)
        self._opening += 1
        try:
            context = await self._chromium.new_context()
            session = BrowserSession(context, self.gate, self._accounts, caller, task, refs, rules)
        finally:
            self._opening -= 1
        self._open[session.id] = session
        try:
            async with self.use(caller, session.id):
                await session.open(url, is_fresh)
        except BaseException:
            await asyncio.shield(self.close(session))
            raise
        return session.id

    async def _make_room(self, caller: Caller) -> None:
        spare = [session for session in self._open.values() if session.is_abandonable and not session.lock.locked()]
        if spare and len(self._open) + self._opening >= self._most:
            await self.close(spare[0])
        live = [session for session in self._open.values() if not session.has_crashed]
        if len(live) + self._opening >= self._most:
            own = ", ".join(each.id for each in self.of(caller.workspace_id) if not (each.job_id or each.opened_by))
            advice = f"Finish or close one of yours: {own}." if own and not caller.job_id else "Try again later."
            raise Problem(
                "too_many_sessions", f"All {self._most} browser sessions are in use (UNBROWSE_MAX_SESSIONS). {advice}"
            )

    @contextlib.asynccontextmanager
    async def use(self, caller: Caller, session_id: str) -> AsyncIterator[BrowserSession[AccountT]]:
        """Lock a session for one call of an agent."""
        session = self.find(caller.workspace_id, session_id)
        if session.opened_by or session.job_id != caller.job_id:
            raise Problem(
                "forbidden", f"This session is {'a person' if session.opened_by else 'the agent'}'s. {_AGAIN}"
            )
        require_rights(caller, session)
        await self._wait_for_hand_back(session)
        async with self.locked(session):
            yield session

    async def _wait_for_hand_back(self, session: BrowserSession[AccountT]) -> None:
        """A call that has waited was meant for the page as it was, so it is refused. A job can wait for ever."""
        if not session.controlled_by:
            return
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(None if session.job_id else _HAND_BACK_SECONDS):
                while session.controlled_by and self.is_open(session.id):
                    await asyncio.sleep(_HAND_BACK_POLL_SECONDS)
        if session.controlled_by:
            raise Problem("taken_over", "A person has taken this browser over, so nothing was done. Try again later.")
        advice = "They may have done part of the task. Take a new snapshot before you act."
        raise Problem(
            "taken_over", f"A person used this browser and has handed it back. This call did nothing. {advice}"
        )

    @contextlib.asynccontextmanager
    async def locked(self, session: BrowserSession[AccountT]) -> AsyncIterator[None]:
        """Lock a session for one call. A crash or a hang ends that session alone."""
        async with session.lock:
            self.find(session.workspace_id, session.id)
            try:
                if session.has_crashed:
                    raise Error("crashed")
                async with asyncio.timeout(_CALL_SECONDS):
                    yield
            except Exception as error:
                # patchright reports the death of its own driver as a bare Exception.
                if not (session.has_crashed or isinstance(error, Error | TimeoutError) or type(error) is Exception):
                    raise
                await self.close(session)
                raise Problem(
                    "browser_crashed", f"The page crashed or stopped responding, and this session is lost. {_AGAIN}"
                ) from None
            finally:
                session.last_used = self._last_used = time.monotonic()

    @contextlib.asynccontextmanager
    async def private_context(self) -> AsyncIterator[BrowserContext]:
        """A context that no caller can look at, and that does not count as a session."""
        self._private_contexts += 1
        try:
            async with await self._chromium.new_context() as context:
                yield context
        finally:
            self._private_contexts -= 1
            self._last_used = time.monotonic()

    def count(self) -> int:
        return len(self._open)

    def is_open(self, session_id: str) -> bool:
        return session_id in self._open

    def of(self, workspace_id: str) -> list[BrowserSession[AccountT]]:
        return [each for each in self._open.values() if each.workspace_id == workspace_id and not each.has_crashed]

    def lessons(self) -> list[BrowserSession[AccountT]]:
        """The sessions that an agent has open for teaching."""
        return [each for each in self._open.values() if not (each.job_id or each.opened_by or each.has_crashed)]

    def held(self) -> list[HeldWrite]:
        """The writes that wait for the owner, in every workspace."""
        all_rules = (session.rules for session in self._open.values())
        return [held for rules in all_rules if isinstance(rules, OwnerApproval) for held in rules.held]

    async def discard(self, workspace_id: str, session_id: str) -> None:
        session = self.find(workspace_id, session_id)
        if session.opened_by:
            raise Problem("forbidden", "This session is a person's.")
        await self.close(session)

    async def close(self, session: BrowserSession) -> None:
        if self._open.pop(session.id, None):
            await session.close()

    def find(self, workspace_id: str, session_id: str) -> BrowserSession[AccountT]:
        session = self._open.get(session_id)
        if session is None or session.workspace_id != workspace_id:
            idle = f"{self._idle_seconds:g} s"
            cause = f"No such session: it was finished, or closed after {idle} without a call."
            restart = "A lesson outlasts a clean restart, after which it can only be finished. A kill loses it."
            raise Problem("not_found", f"{cause} {_AGAIN} {restart}")
        return session

    async def _close_idle_sessions(self) -> None:
        while True:
            await asyncio.sleep(min(_IDLE_CHECK_SECONDS, self._idle_seconds / 4))
            long_ago = time.monotonic() - self._idle_seconds
            for session in list(self._open.values()):
                if session.last_used < long_ago and not session.lock.locked():
                    await self.close(session)
            if not (self._open or self._opening or self._private_contexts) and self._last_used < long_ago:
                await self._chromium.close()


def require_rights(caller: Caller, session: BrowserSession) -> None:
    if caller.is_restricted and not (session.rules and session.rules.key_policy in (caller.policy, "deny")):
        raise Problem("forbidden", f"This session was opened with more rights than this key has. {_AGAIN}")
