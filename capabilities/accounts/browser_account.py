"""A browser session's use of the vault: what it may fill, what it must mask, and what it keeps at the end."""

import asyncio
import contextlib
import math
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from patchright.async_api import BrowserContext, ElementHandle, Page

from capabilities.accounts.audit import AuditAction
from capabilities.accounts.kept_sessions import KeptSession
from capabilities.accounts.sign_in.forms import find_login_forms, shows_login_form
from capabilities.accounts.typed_logins import TypedLogin, last_sign_in
from capabilities.accounts.vault import Vault
from capabilities.basics import Caller
from capabilities.browser.capture import Capture
from capabilities.browser.interceptor import Interceptor
from capabilities.browser.secret_fields import SAVE_ADVICE, fill_from_vault
from capabilities.browser.session_account import TypedPassword
from capabilities.browser.storage_state import cookies_of, restore, restore_in_tab, session_of
from capabilities.compiler.lesson import SignedInWith
from capabilities.compiler.login.detection import was_accepted
from capabilities.errors import Problem
from capabilities.recording.model import Recording
from capabilities.recording.sessions import tokens_in
from capabilities.web.urls import origin_of, site_of
from vault.login import Login
from vault.redaction import Redactor
from vault.site_session import ACCOUNT_ID, SiteSession

# A site may refuse a password without saying so, and lock the account after a few tries.
_MOST_PASSWORDS = 3
_MOST_LOGINS_LISTED = 20
_ORIGIN_AND_IS_SIGN_UP = """(element) => {
  const input = element.control ?? element, passwords = input.form?.querySelectorAll("[type=password]") ?? [];
  return [self.origin, input.autocomplete === "new-password" || passwords.length > 1];
}"""


@dataclass(frozen=True)
class _FilledPassword:
    """A password that has been filled, and that the site has not yet been seen to accept or refuse."""

    login: Login
    origin: str
    is_sign_up: bool
    at: float = field(default_factory=lambda: time.time() * 1000)


class BrowserAccount:
    """Implements `browser.session_account.SessionAccount`, which describes the methods."""

    def __init__(
        self,
        vault: Vault,
        context: BrowserContext,
        capture: Capture,
        interceptor: Interceptor,
        workspace_id: str,
        refs: Sequence[str],
        actor: str,
    ) -> None:
        self.login: Login | None = None
        """The one that was last used."""
        self.filled: dict[str, str] = {}
        self._vault, self._context, self._capture, self._interceptor = vault, context, capture, interceptor
        self._workspace_id, self._refs, self._actor = workspace_id, refs, actor
        self._named: str | None = None
        self._hidden: set[str] = set()
        self._resumed: KeptSession | None = None
        self._resumed_origin = ""
        self._pending: _FilledPassword | None = None
        self._typed: list[TypedPassword] = []
        self._has_signed_in = self._has_used_the_vault = False
        self._passwords_sent = 0
        self._sign_in_after = 0.0
        interceptor.check_resending = self._check_resending

    @property
    def secrets(self) -> list[str]:
        saved = (value for login in self._interceptor.logins for value in login.hidden_values)
        return [*saved, *(each.password for each in self._typed)]

    @property
    def has_used_the_vault(self) -> bool:
        return self._has_used_the_vault

    @property
    def _masked(self) -> set[str]:
        return self._hidden | {each.password for each in self._typed}

    @property
    def for_lesson(self) -> SignedInWith:
        saved = self.login.secrets if self.login else {}
        fields = {name: saved[name] for name in ("username", "email") if saved.get(name)}
        if self._resumed and self._resumed.session.account_id:
            fields[ACCOUNT_ID] = self._resumed.session.account_id
        return SignedInWith(fields | self.filled, frozenset(self._masked), self._resumed_origin, self._sign_in_after)

    @contextlib.contextmanager
    def using(self, ref: str | None) -> Iterator[None]:
        """Fill from this login, if one is named. The session then keeps to it."""
        self._named = ref
        try:
            yield
        finally:
            self._named = None

    async def resume(self, url: str) -> str | None:
        own = origin_of(url)
        # An address with and without www. is one site, and one of the two usually redirects.
        other = own.replace("://www.", "://") if "://www." in own else own.replace("://", "://www.")
        for origin in (own, other):
            logins = await self._vault.accounts_for(self._workspace_id, origin, self._refs)
            if len(logins) > 1:
                return f"The session starts signed out. {_several_logins(logins, origin).message}"
            if logins and (kept := await self._vault.sessions.get(logins[0], origin)):
                await restore(self._context, kept.session)
                self._use(logins[0], "session_used", origin)
                self._resumed, self._resumed_origin = kept, origin
                self._hidden.update(kept.session.hidden_values)
                return f"The session starts from the kept sign-in of {logins[0].ref}. If it has lapsed, use autofill."
        return None

    async def resume_in_tab(self, page: Page) -> None:
        if self._resumed:
            await restore_in_tab(page, self._resumed.session)

    async def fill(self, page: Page, element: ElementHandle, name: str) -> None:
        origin, is_sign_up = await element.evaluate(_ORIGIN_AND_IS_SIGN_UP)
        login = await self._login_at(origin)
        await self._put(page, login, origin, [element], name, is_sign_up)

    async def autofill(self, page: Page) -> list[str]:
        forms = await find_login_forms(page)
        if not forms:
            advice = "Go to the login form first, or fill its fields one by one with `vault`."
            raise Problem("action_failed", f"This page shows no login field. {advice}")
        with_login = [form for form in forms if await self._vault.logins.at(self._workspace_id, form.origin)]
        first = (with_login or forms)[0]
        login = await self._login_at(first.origin)
        wants_sign_up = self._vault.logins.status(login).is_unregistered
        fitting = [each for each in with_login if each.origin == first.origin and each.is_sign_up == wants_sign_up]
        form = fitting[0] if fitting else first
        names = [name for name in form.names if login.has(name)]
        for name in names or form.names:  # with none to fill, this says which field the login lacks
            await self._put(page, login, form.origin, form.named(name), name, form.is_sign_up)
        return names

    async def answer_challenge(self, page: Page, url: str) -> None:
        origin = origin_of(url)
        if origin in self._interceptor.basic and self.login:
            del self._interceptor.basic[origin]
            await self._vault.logins.note_refusal(self.login, origin, self._actor, "http")
        login = await self._login_at(origin)
        self._require(login, "password")
        self._use(login, "sent", origin, "username", "password")
        self._interceptor.basic[origin] = login.value("basic") or ""
        self._has_signed_in = True
        await self._interceptor.watch(page)

    async def redactor(self) -> Redactor:
        if self._interceptor.logins:
            tokens = tokens_in(self._capture.take_newly_ended())
            self._hidden.update(SiteSession(cookies=await cookies_of(self._context), tokens=tokens).hidden_values)
        return Redactor.masking(self._masked)

    def note_typed(self, typed: TypedPassword, *, is_edit: bool) -> None:
        self._typed = [*(self._typed[:-1] if is_edit else self._typed), typed]

    async def typed_login(self) -> TypedLogin | None:
        """The login that a person has signed in with. While a form still asks for one, it may be a wrong one."""
        if not self._typed or await shows_login_form(self._context):
            return None
        names = self.login.names if self.login else None
        typed = await asyncio.to_thread(last_sign_in, self._typed, await self._capture.exchanges(), names)
        if typed and not typed.names:  # it may be a shared link's, and would replace an account's
            saved = await self._vault.logins.at(self._workspace_id, typed.given.origin)
            return None if any(login.names for login in saved) else typed
        return typed

    async def keep_typed(self, caller: Caller) -> None:
        if typed := await self.typed_login():
            login, _ = await self._vault.save(caller, typed.given, announce=False)
            await self._vault.logins.note_success(login)
            self.login, self._has_signed_in, self._sign_in_after = login, True, typed.at
            self._interceptor.logins.append(login)
            self._hidden.update(login.hidden_values)
            self.filled |= typed.given.secrets

    async def check_password(self, *, is_over: bool = False) -> str | None:
        """A password that the site has refused is not sent again, from anywhere."""
        if (pending := self._pending) is None:
            return None
        since = Recording(tuple(each for each in await self._capture.exchanges() if each.at >= pending.at))
        password = pending.login.secrets["password"]
        is_accepted = await asyncio.to_thread(was_accepted, since, password, pending.is_sign_up, is_over)
        if is_accepted is None or self._pending is not pending:
            return None
        self._pending = None
        self._passwords_sent += 1
        if is_accepted:
            self._has_signed_in = True
            await self._vault.logins.note_success(pending.login)
        elif not pending.is_sign_up:
            self._interceptor.refused.add(password)
            await self._vault.logins.note_refusal(pending.login, pending.origin, self._actor, "browser")
            return _refused(pending.login).message
        return None

    async def _check_resending(self) -> Problem | None:
        """The site may be refusing the password just now, and a second try would count against the account."""
        await self.check_password()
        if (pending := self._pending) is None:
            return None
        posts = (each for each in await self._capture.exchanges() if each.at >= pending.at and each.request.body)
        if any(each.response for each in posts):
            return None
        cause = "The form was not sent again, since the site has not answered the first try of the password."
        return Problem("login_required", f"{cause} Wait for it, or fill the password anew.")

    async def keep(self, origin: str) -> None:
        await self.check_password(is_over=True)
        if self.login is None:
            return
        if self._has_signed_in:
            session = await session_of(self._context, await self._capture.exchanges())
            await self._vault.keep_session(self.login, origin, session, self._actor)
        # Unless a later sign-in has replaced the session that this one began with.
        elif self._resumed and self._resumed is await self._vault.sessions.get(self.login, self._resumed_origin):
            session = await session_of(self._context, await self._capture.exchanges())
            session = _with_earlier_tokens(session, self._resumed.session)
            await self._vault.keep_session(self.login, self._resumed_origin, session, self._actor)

    async def _put(
        self, page: Page, login: Login, origin: str, fields: list[ElementHandle], name: str, is_sign_up: bool
    ) -> None:
        self._require(login, name)
        if name == "password":
            if self._passwords_sent >= _MOST_PASSWORDS and not is_sign_up:
                advice = "The site may be refusing it without saying so. Have a person check the login."
                raise Problem("login_required", f"This session has sent the password {_MOST_PASSWORDS} times. {advice}")
            self._interceptor.refused.discard(login.secrets["password"])  # it has been saved anew
        value = await self._vault.totp_code(login) if name == "totp" else login.value(name) or ""
        self._use(login, "filled", origin, name)
        if name == "totp":
            self._hidden.add(value)
        await fill_from_vault(fields, login.origins, name, value)
        if name in ("password", "token"):
            await self._interceptor.watch_form(page, await fields[0].owner_frame())
        self.filled[name] = value
        if name == "password":
            self._interceptor.note_password_filled()
            self._pending = _FilledPassword(
                login, origin, is_sign_up or self._vault.logins.status(login).is_unregistered
            )
            self._sign_in_after = math.inf if self._pending.is_sign_up else self._pending.at

    def _require(self, login: Login, name: str) -> None:
        site = site_of(login.origins[0])
        if not login.has(name):
            advice = "Ask the person for the code, and fill it as a value." if name == "totp" else SAVE_ADVICE
            raise Problem(
                "login_required", f"The login for {site} has no {name}. {advice.format(origin=login.origins[0])}"
            )
        if name == "password" and self._vault.logins.status(login).refused_by:
            raise _refused(login)

    def _use(self, login: Login, action: AuditAction, origin: str, *fields: str) -> None:
        self._has_used_the_vault |= not {"password", "token"}.isdisjoint(fields)
        self.login = login
        if login not in self._interceptor.logins:
            self._interceptor.logins.append(login)
        self._hidden.update(login.hidden_values)
        self._vault.audit.record(login, action, origin, self._actor, fields)

    async def _login_at(self, origin: str) -> Login:
        saved = await self._vault.logins.at(self._workspace_id, origin)
        chosen = [login for login in saved if login.is_among(self._refs)] if self._refs else saved
        chosen = [login for login in chosen if self.login and login.id == self.login.id] or chosen
        if self._named and chosen:
            chosen = _the_named(chosen, self._named, origin)
        if len(chosen) > 1:
            raise _several_logins(chosen, origin)
        if not chosen:
            whose = "None of accountRefs belongs" if saved else "No saved login belongs"
            advice = SAVE_ADVICE.format(origin=origin)
            remark = await self._vault.logins.near_miss(self._workspace_id, origin)
            raise Problem("login_required", f"{whose} to {origin}, which is asking.{remark} {advice} Then try again.")
        return chosen[0]


@dataclass(frozen=True)
class BrowserAccounts:
    """Gives each browser session its account."""

    vault: Vault

    async def require(self, workspace_id: str, refs: Sequence[str]) -> None:
        await self.vault.logins.require(workspace_id, refs)

    def for_session(
        self,
        context: BrowserContext,
        capture: Capture,
        interceptor: Interceptor,
        workspace_id: str,
        refs: Sequence[str],
        session_id: str,
    ) -> BrowserAccount:
        return BrowserAccount(self.vault, context, capture, interceptor, workspace_id, refs, session_id)


def _with_earlier_tokens(session: SiteSession, earlier: SiteSession) -> SiteSession:
    """A visit need not use all the tokens and origins of the session that it began with."""
    origins = {*earlier.tokens, *session.tokens}
    tokens = {origin: earlier.tokens.get(origin, {}) | session.tokens.get(origin, {}) for origin in origins}
    return session.model_copy(update={"tokens": tokens, "origins": session.origins | earlier.origins})


def _refused(login: Login) -> Problem:
    advice = f"It is not tried again until a person saves it anew, with `unbrowse login {login.origins[0]}`."
    return Problem("login_required", f"{site_of(login.origins[0])} has refused the saved login. {advice}")


def _the_named(usable: Sequence[Login], ref: str, origin: str) -> list[Login]:
    """A session does not change accounts, or one's cookies would be kept as the other's."""
    if named := [login for login in usable if login.is_among([ref])]:
        return named
    cause = f"At {origin}, this session can use only {', '.join(login.ref for login in usable[:_MOST_LOGINS_LISTED])}."
    raise Problem("invalid_request", f"{cause} For another of its logins, open a session with that in accountRefs.")


def _several_logins(logins: Sequence[Login], origin: str) -> Problem:
    listed = ", ".join(f"{login.ref} ({login.caption})" for login in logins[:_MOST_LOGINS_LISTED])
    return Problem("ambiguous", f"{origin} has several logins. Open the session with one in accountRefs: {listed}.")
