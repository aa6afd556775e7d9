"""Sign in, once for all the calls that are waiting.

A sign-in is a task of the server's own, since it may outlast the run that caused it while a person fetches a code.
Each try of a password is counted on disk before the password is sent, and a refusal blocks the next one.
"""

import asyncio
import contextlib
import time
from collections.abc import AsyncIterator
from dataclasses import dataclass, field

from capabilities.accounts.kept_sessions import KeptSession
from capabilities.accounts.sign_in.in_browser import WrongOrigin
from capabilities.accounts.sign_in.over_http import HttpSignIn, LoginRefused, NeedsBrowser, NeedsPerson
from capabilities.accounts.sign_in.required import Needs, needs_login, needs_person, was_refused
from capabilities.accounts.vault import Vault
from capabilities.browser.sessions import BrowserSessions
from capabilities.cluster.node import ClusterNode
from capabilities.errors import Problem
from capabilities.harness.flow import Flow
from capabilities.harness.model import SignIn
from capabilities.harness.values import secrets_in
from capabilities.web.messages import Transport
from capabilities.web.urls import site_of
from vault.login import Login
from vault.site_session import SiteSession

CODE_SECONDS = 600
_MOST_CODES = 3


def _turn_of(login_id: str) -> str:
    """One login may serve several sites. While its sign-in waits for a code, the note says which code, and where."""
    return f"sign-in {login_id}"


def _needs_code(login: Login, origin: str, number: int) -> Needs:
    said = "did not take that code" if number > 1 else "asks for a one-time code, as sent by email or SMS"
    advice = "A person can type it on the run's sign-in page, or you can pass it to unbrowse_resume as `code`."
    return Needs("verification", f"{site_of(origin)} {said}.", advice, origin, [login])


@dataclass
class _SignInAttempt:
    vault: Vault
    node: ClusterNode
    login: Login
    actor: str
    site_origin: str
    has_sent_password: bool = False
    codes_given: int = 0
    wants_code: asyncio.Event = field(default_factory=asyncio.Event)
    answers: asyncio.Queue[str] = field(default_factory=asyncio.Queue)
    browser_ms: float = 0

    async def before_password(self, origin: str) -> None:
        self.has_sent_password = True
        tries = self.vault.logins.standing(self.login).tries + 1
        self.vault.audit.record(self.login, "sent", origin, self.actor, [*self.login.hints, "password"])
        await self.vault.logins.note(self.login, tries=tries, tried_at=time.time())

    async def code(self, origin: str) -> str:
        self.codes_given += 1
        has_seed = "totp" in self.login.secrets
        if has_seed and self.codes_given > 1:
            raise LoginRefused("totp")
        if self.codes_given > _MOST_CODES:
            raise Problem(
                "site_refused", f"{site_of(origin)} took none of {_MOST_CODES} codes. Run the tool again for a new one."
            )
        if has_seed:
            self.vault.audit.record(self.login, "sent", origin, self.actor, ["totp"])
            return await self.vault.totp_code(self.login)
        await self.node.set_lock_note(_turn_of(self.login.id), f"{self.codes_given} {self.site_origin}")
        self.wants_code.set()
        try:
            return await asyncio.wait_for(self.answers.get(), CODE_SECONDS)
        except TimeoutError:
            raise Problem("timeout", "No code was given in time. Run the tool again for a new one.") from None


@dataclass(frozen=True)
class RenewedSession:
    kept: KeptSession
    used_password: bool = False
    browser_ms: float = 0


class SignInCoordinator:
    def __init__(self, vault: Vault, send: Transport, sessions: BrowserSessions, node: ClusterNode) -> None:
        self._vault, self._send, self._sessions, self._node = vault, send, sessions, node
        self._flights: dict[tuple[str, str], tuple[_SignInAttempt, asyncio.Task[RenewedSession]]] = {}
        node.on("code", self._take_code)

    @contextlib.asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        try:
            yield
        finally:
            tasks = [task for _, task in self._flights.values()]
            for task in tasks:
                task.cancel()
            await asyncio.gather(*tasks, return_exceptions=True)

    async def renew(self, login: Login, wanted: SignIn, stale: KeptSession | None, actor: str) -> RenewedSession:
        """A session that is newer than `stale`, whoever made it."""
        key = login.id, wanted.origin
        if key not in self._flights:
            attempt = _SignInAttempt(self._vault, self._node, login, actor, wanted.origin)
            task = asyncio.create_task(self._renew(attempt, wanted, stale))
            self._flights[key] = attempt, task
            task.add_done_callback(lambda done: (self._flights.pop(key), done.cancelled() or done.exception()))
        attempt, task = self._flights[key]
        asking = asyncio.create_task(attempt.wants_code.wait())
        try:
            await asyncio.wait([task, asking], return_when=asyncio.FIRST_COMPLETED)
        finally:
            asking.cancel()
        if task.done():
            return task.result()
        raise _needs_code(login, wanted.origin, attempt.codes_given)

    async def give_code(self, login_id: str, origin: str, code: str) -> None:
        """With no sign-in waiting, as after a restart, the code is of no use: the next sign-in asks for its own."""
        await self._take_code(given := f"{login_id} {origin} {code}")
        if asked := await self._node.lock_note(_turn_of(login_id)):
            await self._node.signal("code", given[:1000])
            for _ in range(30):  # until that node has it, or the run would be asked for it again
                if await self._node.lock_note(_turn_of(login_id)) != asked:
                    break
                await asyncio.sleep(0.1)

    async def _take_code(self, given: str) -> None:
        login_id, origin, code = given.split(" ", 2)
        attempt, _ = self._flights.get((login_id, origin), (None, None))
        if attempt and attempt.wants_code.is_set():
            attempt.wants_code.clear()
            attempt.answers.put_nowait(code)
            await self._node.set_lock_note(_turn_of(login_id), "")

    async def rehearse(self, login: Login, flow: Flow, *, password_works: bool) -> SiteSession | None:
        """Try a flow that has just been learned. None if it could not be tried, and Refused if it failed."""
        if await self._node.is_locked(_turn_of(login.id)):
            return None  # another sign-in may be waiting minutes for a code
        async with self._node.lock(_turn_of(login.id)):
            standing, needed = self._vault.logins.standing(login), secrets_in(flow.operations)
            has_all = all(login.value(name) or name in login.secrets for name in needed)
            if standing.refused_by or standing.seconds_to_wait or not (has_all and HttpSignIn.can_serve(flow, login)):
                return None
            old = await self._vault.sessions.get(login, flow.origin)
            attempt = _SignInAttempt(self._vault, self._node, login, "proving", flow.origin)
            signing_in = HttpSignIn(flow, login, attempt, self._send)
            try:
                session = await signing_in.run(old.session if old else SiteSession())
            except LoginRefused:
                if not password_works:
                    await self._vault.logins.note_refusal(login, flow.login_origin, "proving", "http")
                raise
            except (NeedsBrowser, NeedsPerson):
                raise LoginRefused from None
            except Problem:
                return None
            self._vault.audit.record(login, "signed_in", flow.origin, "proving")
            return session

    async def _renew(self, attempt: _SignInAttempt, wanted: SignIn, stale: KeptSession | None) -> RenewedSession:
        origin = wanted.origin

        def ask_as_its_holder_does(note: str) -> None:
            if note.endswith(f" {origin}"):
                raise _needs_code(attempt.login, origin, int(note.split()[0]))

        async with self._node.lock(_turn_of(attempt.login.id), ask_as_its_holder_does):
            login = attempt.login = await self._vault.logins.current(attempt.login) or attempt.login
            kept = await self._vault.sessions.get(login, origin)
            if kept and kept is not stale:
                return RenewedSession(kept)
            unshown = Flow(origin=origin, login_origin=origin, page=wanted.page or f"{origin}/")
            flow = await self._vault.flows.get(login.workspace_id, origin) or unshown
            self._check_readiness(login, flow)
            session = await self._sign_in(attempt, flow, kept.session if kept else SiteSession(), wanted)
            self._vault.audit.record(login, "signed_in", origin, attempt.actor)
            kept = await self._vault.sessions.keep(login, origin, session)
            kept.is_confirmed = attempt.has_sent_password and bool(attempt.browser_ms or flow.outcome or flow.tokens)
            if kept.is_confirmed:
                await self._vault.logins.note_success(login)
            return RenewedSession(kept, attempt.has_sent_password, attempt.browser_ms)

    def _check_readiness(self, login: Login, flow: Flow) -> None:
        standing, site = self._vault.logins.standing(login), site_of(flow.origin)
        if "password" not in login.secrets:
            why = f"The session with {site} has lapsed, and no password is saved."
            raise needs_person(why, flow.origin, flow.login_origin, login)
        if {"username", "email"} & secrets_in(flow.operations) and not login.names:
            raise needs_login(f"The login for {site} has no username.", flow.origin, flow.login_origin, login)
        if standing.refused_by:
            raise was_refused(flow.origin, flow.login_origin, login, standing.refused_field)
        if wait := standing.seconds_to_wait:
            advice = (
                f"So that the account is not locked, the next try is in {wait:.0f} s, or when the login is saved anew."
            )
            raise Problem("site_busy", f"{standing.tries} sign-ins to {site} in a row came to nothing. {advice}")

    async def _sign_in(self, attempt: _SignInAttempt, flow: Flow, old: SiteSession, wanted: SignIn) -> SiteSession:
        login, logins = attempt.login, self._vault.logins
        insists = logins.standing(login).prefers_browser or wanted.in_browser
        by_browser = insists or not HttpSignIn.can_serve(flow, login)
        try:
            if not by_browser:
                with contextlib.suppress(NeedsBrowser):
                    return await self._over_http(attempt, flow, old)
            by_browser, began = True, time.perf_counter()
            try:
                session = await self._sessions.sign_in(flow, login, attempt, old, wanted.page)
            except Problem as problem:
                if problem.code != "browser_unavailable" or not (insists and HttpSignIn.can_serve(flow, login)):
                    raise
                by_browser = False
                return await self._over_http(attempt, flow, old)
            attempt.browser_ms = round((time.perf_counter() - began) * 1000)
            return session
        except LoginRefused as refusal:
            await logins.note_refusal(
                login, flow.login_origin, attempt.actor, "browser" if by_browser else "http", refusal.field
            )
            raise was_refused(flow.origin, flow.login_origin, login, refusal.field) from None
        except NeedsPerson:
            why = f"Signing in to {site_of(flow.origin)} takes an approval, a passkey or a CAPTCHA."
            raise needs_person(why, flow.origin, flow.login_origin, login) from None
        except WrongOrigin as error:
            asker = str(error)
            await self._vault.flows.save(
                login.workspace_id, flow.for_browser_only().model_copy(update={"login_origin": asker})
            )
            why = f"{site_of(flow.origin)} signs in at {asker}, which is not among the origins of {login.ref}."
            raise needs_login(why, flow.origin, asker) from None

    async def _over_http(self, attempt: _SignInAttempt, flow: Flow, old: SiteSession) -> SiteSession:
        return await HttpSignIn(flow, attempt.login, attempt, self._send).run(old)
