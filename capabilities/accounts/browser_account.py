"""The vault as one recorded session sees it: what it may fill, what it must mask, and what it keeps at the end."""

import asyncio
import math
import time
from collections.abc import Sequence
from dataclasses import dataclass, field

from patchright.async_api import BrowserContext, ElementHandle, Page

from capabilities.accounts.audit import AuditAction
from capabilities.accounts.kept_sessions import KeptSession
from capabilities.accounts.sign_in.forms import find_login_forms
from capabilities.accounts.vault import Vault
from capabilities.browser.capture import Capture
from capabilities.browser.interceptor import Interceptor
from capabilities.browser.secret_fields import SAVE_ADVICE, put
from capabilities.browser.storage_state import cookies_of, restore, session_of
from capabilities.compiler.lesson import SignedInWith
from capabilities.compiler.sign_in import was_accepted
from capabilities.errors import Problem
from capabilities.recording.model import Recording
from capabilities.recording.sessions import tokens_in
from capabilities.web.urls import origin_of, site_of
from vault.login import Login
from vault.redaction import Redactor
from vault.site_session import ACCOUNT_ID, SiteSession

_MOST_PASSWORDS = 3
_KIND = """(element) => {
  const input = element.control ?? element, passwords = input.form?.querySelectorAll("[type=password]") ?? [];
  return [self.origin, input.autocomplete === "new-password" || passwords.length > 1];
}"""


@dataclass(frozen=True)
class _FilledPassword:
    """A password that has been filled, and whose fate is not known yet."""

    login: Login
    origin: str
    is_sign_up: bool
    at: float = field(default_factory=lambda: time.time() * 1000)


class BrowserAccount:
    def __init__(
        self,
        vault: Vault,
        context: BrowserContext,
        capture: Capture,
        workspace_id: str,
        refs: Sequence[str],
        actor: str,
    ) -> None:
        self.login: Login | None = None
        """The one that was last used."""
        self.filled: dict[str, str] = {}
        self.interceptor = Interceptor(context, lambda: self._used)
        self._vault, self._context, self._capture = vault, context, capture
        self._workspace_id, self._refs, self._actor = workspace_id, refs, actor
        self._used: list[Login] = []
        self._hidden: set[str] = set()
        self._began_with: tuple[str, KeptSession] | None = None
        self._typed: _FilledPassword | None = None
        self._has_signed_in = False
        self._passwords_sent = 0
        self._sign_in_after = 0.0

    @property
    def secrets(self) -> list[str]:
        return [value for login in self._used for value in login.hidden_values]

    @property
    def for_lesson(self) -> SignedInWith:
        names = {
            name: value for name in ("username", "email") if self.login and (value := self.login.secrets.get(name))
        }
        origin, kept = self._began_with or ("", None)
        ids = {ACCOUNT_ID: kept.session.account_id} if kept and kept.session.account_id else {}
        return SignedInWith(names | ids | self.filled, frozenset(self._hidden), origin, self._sign_in_after)

    async def resume(self, url: str) -> str | None:
        """Start from the kept session, if there is one. Returns what the teacher should know."""
        own = origin_of(url)
        # An address with and without www. is one site, and one of the two usually redirects.
        twin = own.replace("://www.", "://") if "://www." in own else own.replace("://", "://www.")
        for origin in (own, twin):
            logins = await self._vault.accounts_for(self._workspace_id, origin, self._refs)
            if len(logins) > 1:
                return f"The session starts signed out. {_which_one(logins, origin).message}"
            if logins and (kept := await self._vault.sessions.get(logins[0], origin)):
                await restore(self._context, kept.session)
                self._use(logins[0], "session_used", origin)
                self._began_with = origin, kept
                self._hidden.update(kept.session.hidden_values)
                return f"The session starts from the kept sign-in of {logins[0].ref}. If it has lapsed, use autofill."
        return None

    async def fill(self, page: Page, element: ElementHandle, name: str) -> None:
        origin, is_sign_up = await element.evaluate(_KIND)
        login = await self._login_at(origin)
        await self._put(page, login, origin, [element], name, is_sign_up)

    async def autofill(self, page: Page) -> list[str]:
        """Returns the names of the fields that were filled."""
        forms = await find_login_forms(page)
        if not forms:
            advice = "Go to the login form first, or fill its fields one by one with `vault`."
            raise Problem("action_failed", f"This page shows no login field. {advice}")
        own = [form for form in forms if await self._vault.logins.at(self._workspace_id, form.origin)] or forms
        login = await self._login_at(own[0].origin)
        is_new = self._vault.logins.standing(login).is_unregistered
        form = next((each for each in own if each.origin == own[0].origin and each.is_sign_up == is_new), own[0])
        names = [name for name in form.names if name in login.secrets or (name != "totp" and login.value(name))]
        for name in names or form.names:
            await self._put(page, login, form.origin, form.named(name), name, form.is_sign_up)
        return names

    async def answer_challenge(self, page: Page, url: str) -> None:
        """HTTP Basic has no form. The next requests to this origin carry the login."""
        origin = origin_of(url)
        if origin in self.interceptor.basic and self.login:
            del self.interceptor.basic[origin]
            await self._vault.logins.note_refusal(self.login, origin, self._actor, "http")
        login = await self._login_at(origin)
        self._require(login, "password")
        self._use(login, "sent", origin, "username", "password")
        self.interceptor.basic[origin] = login.value("basic") or ""
        self._has_signed_in = True
        await self.interceptor.watch(page)

    async def redactor(self) -> Redactor:
        if self._used:
            tokens = tokens_in(self._capture.take_news())
            self._hidden.update(SiteSession(cookies=await cookies_of(self._context), tokens=tokens).hidden_values)
        return Redactor.masking(self._hidden)

    async def learn_the_verdict(self, *, is_over: bool = False) -> str | None:
        """A password that the site has refused is not sent again, from anywhere. Returns a notice of that."""
        if (typed := self._typed) is None:
            return None
        since = Recording(tuple(each for each in await self._capture.exchanges() if each.at >= typed.at))
        password = typed.login.secrets["password"]
        verdict = await asyncio.to_thread(was_accepted, since, password, typed.is_sign_up, is_over)
        if verdict is None:
            return None
        self._typed = None
        self._passwords_sent += 1
        if verdict:
            self._has_signed_in = True
            await self._vault.logins.note_success(typed.login)
        elif not typed.is_sign_up:
            self.interceptor.refused.add(password)
            await self._vault.logins.note_refusal(typed.login, typed.origin, self._actor, "browser")
            return _refused(typed.login).message
        return None

    async def keep(self, origin: str) -> None:
        """`origin` is the site that the teacher ended on."""
        await self.learn_the_verdict(is_over=True)
        began_at, began = self._began_with or ("", None)
        is_new = self._has_signed_in
        if self.login is None or not (
            is_new or (began and began is await self._vault.sessions.get(self.login, began_at))
        ):
            return
        session = await session_of(self._context, await self._capture.exchanges())
        if began and not is_new:
            older = began.session.tokens
            tokens = {at: older.get(at, {}) | session.tokens.get(at, {}) for at in {*older, *session.tokens}}
            session = session.model_copy(update={"tokens": tokens, "origins": session.origins | began.session.origins})
        await self._vault.keep_session(self.login, origin if is_new else began_at, session, self._actor)

    async def _put(
        self, page: Page, login: Login, origin: str, fields: list[ElementHandle], name: str, is_sign_up: bool
    ) -> None:
        self._require(login, name)
        if name == "password":
            if self._passwords_sent >= _MOST_PASSWORDS and not is_sign_up:
                advice = "The site may be refusing it without saying so. Have a person check the login."
                raise Problem("login_required", f"This session has sent the password {_MOST_PASSWORDS} times. {advice}")
            self.interceptor.refused.discard(login.secrets["password"])  # it has been saved anew
        value = await self._vault.totp_code(login) if name == "totp" else login.value(name) or ""
        self._use(login, "filled", origin, name)
        if name == "totp":
            self._hidden.add(value)
        await put(fields, login.origins, name, value)
        if name in ("password", "token"):
            await self.interceptor.watch_form(page, await fields[0].owner_frame())
        self.filled[name] = value
        if name == "password":
            self._typed = _FilledPassword(
                login, origin, is_sign_up or self._vault.logins.standing(login).is_unregistered
            )
            self._sign_in_after = math.inf if self._typed.is_sign_up else self._typed.at

    def _require(self, login: Login, name: str) -> None:
        site = site_of(login.origins[0])
        if not (name in login.secrets or login.value(name)):
            advice = "Ask the person for the code, and fill it as a value." if name == "totp" else SAVE_ADVICE
            raise Problem(
                "login_required", f"The login for {site} has no {name}. {advice.format(origin=login.origins[0])}"
            )
        if name == "password" and self._vault.logins.standing(login).refused_by:
            raise _refused(login)

    def _use(self, login: Login, action: AuditAction, origin: str, *fields: str) -> None:
        self.login = login
        self._used += [login] * (login not in self._used)
        self._hidden.update(login.hidden_values)
        self._vault.audit.record(login, action, origin, self._actor, fields)

    async def _login_at(self, origin: str) -> Login:
        saved = await self._vault.logins.at(self._workspace_id, origin)
        chosen = [login for login in saved if login.is_among(self._refs)] if self._refs else saved
        chosen = [login for login in chosen if self.login and login.id == self.login.id] or chosen
        if len(chosen) > 1:
            raise _which_one(chosen, origin)
        if not chosen:
            whose = "None of accountRefs belongs" if saved else "No saved login belongs"
            advice = SAVE_ADVICE.format(origin=origin)
            remark = await self._vault.logins.near_miss(self._workspace_id, origin)
            raise Problem("login_required", f"{whose} to {origin}, which is asking.{remark} {advice} Then try again.")
        return chosen[0]


def _refused(login: Login) -> Problem:
    advice = f"It is not tried again until a person saves it anew, with `unbrowse login {login.origins[0]}`."
    return Problem("login_required", f"{site_of(login.origins[0])} has refused the saved login. {advice}")


def _which_one(logins: Sequence[Login], origin: str) -> Problem:
    listed = ", ".join(f"{login.ref} ({login.caption})" for login in logins[:20])
    return Problem("ambiguous", f"{origin} has several logins. Open the session with one in accountRefs: {listed}.")
