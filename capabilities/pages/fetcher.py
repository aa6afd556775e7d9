"""Get the page at an address: signed in where a login is saved, and in a browser where the page needs one.

A stranger asks first. That answer shows where the site signs in, and what a lapsed session would be given.
"""

import time
from dataclasses import dataclass, field, replace
from functools import partial
from secrets import token_hex
from urllib.parse import urlsplit

from capabilities.accounts.runner import AccountCall, AccountRunner
from capabilities.accounts.sign_in.required import SignInRequired, was_refused
from capabilities.accounts.vault import Vault
from capabilities.basics import Json
from capabilities.errors import Problem
from capabilities.harness.model import SignIn
from capabilities.harness.values import SESSION
from capabilities.offload.reads import try_read
from capabilities.pages.addresses import at_origin, may_write, not_a_read
from capabilities.pages.documents import document_kind
from capabilities.pages.isolation import IsolatedWork
from capabilities.pages.requests import OneOffRequest
from capabilities.pages.signs import (
    BRIEF_PAGE,
    addresses_a_stranger,
    filling_of,
    is_login_wall,
    is_same_page,
    shows_nothing,
    without_way_back,
)
from capabilities.pages.visits import PageTransport, harness_for, in_words_for_a_page
from capabilities.replay.browser_fallback import was_blocked
from capabilities.replay.error_responses import login_required
from capabilities.replay.execution import Execution
from capabilities.replay.session_secrets import SessionSecrets
from capabilities.replay.trials import NOT_ASKED, Trial
from capabilities.runs.dispatcher import Dispatcher
from capabilities.runs.run import Run
from capabilities.web.messages import Response
from capabilities.web.urls import origin_of, site_of
from vault.login import Login
from vault.site_session import SiteSession

# After a new session has been shown a stranger's page, such a page is no reason to sign in again for this long.
_TRUSTED_SECONDS = 900
_CLIENT_ROUTES = ("/", "!")
"""How the fragment of an address begins when it names a page to the site's scripts."""
_BROWSER_FAILURES = ("browser_unavailable", "browser_crashed", "site_timeout")


@dataclass(frozen=True)
class ObtainedPage:
    response: Response
    secrets: SessionSecrets
    """They must mask whatever is made from the response."""
    is_signed_in: bool
    """An account asked, and was given something else than a stranger is."""
    warning: str = ""


@dataclass(frozen=True)
class _PageVisit:
    trial: Trial
    transport: PageTransport
    is_signed_in: bool = False

    @property
    def problem(self) -> Problem | None:
        last = self.trial.last_response
        problem = self.trial.problem
        return problem and in_words_for_a_page(problem, self.transport.asked, last.status if last else 0)

    @property
    def page(self) -> ObtainedPage:
        """Raises the visit's problem, if it had one."""
        if problem := self.problem:
            raise problem
        assert self.trial.answer and self.trial.execution
        secrets, warning = self.trial.execution.session_secrets, ""
        if blocked := self.transport.blocked:
            cause = f"The page was kept from sending {secrets.shown(blocked[-1])}, which may write."
            warning = f"{cause} It lacks whatever that would have loaded."
        return ObtainedPage(self.trial.answer, secrets, self.is_signed_in, warning)


def _judge(response: Response, asked: str, text_as_sent: str = "") -> Json:
    """All that is asked of a page, in one call, since a large one is parsed in another process. Empty for a file."""
    if document_kind(response) or not response.is_page:
        return {}
    page = response.page
    return {
        "isLoginWall": is_login_wall(asked, response),
        "filling": filling_of(page),
        "showsNothing": shows_nothing(page, text_as_sent),
        "isForStrangers": addresses_a_stranger(asked, response),
        "briefText": page.text if len(page.text) < BRIEF_PAGE else "",
    }


@dataclass(frozen=True)
class PageFetcher:
    dispatcher: Dispatcher
    accounts: AccountRunner
    vault: Vault
    isolated: IsolatedWork
    _trusted_since: dict[str, float] = field(default_factory=dict)
    """By the id of a login."""

    async def fetch(self, run: Run, request: OneOffRequest) -> ObtainedPage:
        """Return the page, or raise a Problem. What only stands in for the page is never returned."""
        visit = await self._visit(run, request, in_browser=False)
        if request.render != "never" and was_blocked(visit.trial, harness_for(request.url, in_browser=False)):
            run.record_decision("The site turned the request away, so a browser sent it.")
            try:
                return await self._render(run, request, "")
            except Problem as problem:
                raise (visit.problem if problem.code in NOT_ASKED and visit.problem else problem) from None
        page = visit.page
        if not (judged := await self._judged(page, request)):
            return page
        filling = "empty" if urlsplit(request.url).fragment.startswith(_CLIENT_ROUTES) else judged["filling"]
        if request.render == "always" or (request.render == "auto" and filling != "whole"):
            try:
                return await self._render(run, request, judged["briefText"])
            except Problem as problem:
                if problem.code not in _BROWSER_FAILURES or request.render == "always" or filling == "empty":
                    raise
        if filling == "empty":
            cause = "The page shows next to nothing without a browser."
            raise Problem("empty_page", f"{cause} Leave `render` at auto.")
        if judged["briefText"]:
            await self._refuse_a_page_for_unknown_addresses(run, page.response)
        if filling == "doubtful":
            return replace(page, warning="The page's scripts were not run, and may add to it.")
        return page

    async def _judged(self, page: ObtainedPage, request: OneOffRequest, text_as_sent: str = "") -> Json:
        judged = await self.isolated.if_large(_judge, page.response, request.url, text_as_sent)
        if judged.get("isLoginWall"):  # one that was too large for the transport to look at
            raise in_words_for_a_page(login_required(page.response), request.url, page.response.status)
        return judged

    async def _render(self, run: Run, request: OneOffRequest, text_as_sent: str) -> ObtainedPage:
        page = (await self._visit(run, request, in_browser=True)).page
        if (await self._judged(page, request, text_as_sent))["showsNothing"]:
            cause = "The page shows next to nothing in a browser too, where it may send only what plainly reads."
            raise Problem("empty_page", f"{cause} Look at it with unbrowse_browse_open.")
        return page

    async def _refuse_a_page_for_unknown_addresses(self, run: Run, response: Response) -> None:
        """A site may say "no such page" with a 200, in any language. It then says the same of a made-up address."""
        origin = origin_of(response.url)

        async def has_the_same_text(url: str) -> bool:
            answer = (await self._as_a_stranger(run, url, in_browser=False)).trial
            return not answer.problem and answer.result.get("text") == response.page.whole_text

        front = f"{origin}/"
        if is_same_page(response.url, front) or not await has_the_same_text(f"{origin}/{token_hex(8)}"):
            return
        if not await has_the_same_text(front):  # or the site has only this one page
            cause = f"{site_of(origin)} sent the page that it has for unknown addresses."
            raise Problem("not_found", f"{cause} Check the address; unbrowse_map lists the site's pages.")

    async def _as_a_stranger(self, run: Run, url: str, *, in_browser: bool) -> _PageVisit:
        send = PageTransport(partial(self.dispatcher.request, run, None), url)
        return _PageVisit(
            await try_read(Execution(harness_for(url, in_browser=in_browser), {}, send, run.record)), send
        )

    async def _visit(self, run: Run, request: OneOffRequest, *, in_browser: bool) -> _PageVisit:
        url = request.url
        login = None if request.fresh else await self._login_for(run, url)
        if login and may_write(url, is_signed_in=True):
            raise not_a_read(url, is_signed_in=True)
        stranger = await self._as_a_stranger(run, url, in_browser=in_browser)
        if request.fresh or (stranger.trial.code in NOT_ASKED and not stranger.transport.opened):
            return stranger
        # The login may be for the site's own spelling of its address: with https, or with www.
        moved = (each for each in stranger.transport.opened if origin_of(each) != origin_of(url))
        if not login and (spelled := next((each for each in moved if site_of(each) == site_of(url)), None)):
            url = at_origin(origin_of(spelled), url)
            login = await self._login_for(run, url)
        if login is None:
            if request.account_refs:
                raise Problem("invalid_input", f"None of accountRefs is a login for {origin_of(url)}.")
            return stranger
        try:
            return await self._as_an_account(run, url, login, stranger, in_browser=in_browser)
        except SignInRequired as required:
            raise _cannot_sign_in(required) from None

    async def _login_for(self, run: Run, url: str) -> Login | None:
        logins = await self.vault.accounts_for(run.workspace_id, origin_of(url), run.account_refs)
        if len(logins) > 1:
            choices = ", ".join(f"{login.ref} ({login.caption})" for login in logins)
            raise Problem("login_required", f"{site_of(url)} has several logins. Give one as accountRefs: {choices}.")
        return logins[0] if logins else None

    async def _as_an_account(
        self, run: Run, url: str, login: Login, stranger: _PageVisit, *, in_browser: bool
    ) -> _PageVisit:
        origin = origin_of(url)
        may_lapse_unnoticed = await self._may_lapse_unnoticed(login, stranger)
        sign_in = SignIn(
            origin=origin, page=_login_page(url, stranger), anonymous_view=may_lapse_unnoticed, in_browser=in_browser
        )
        harness = harness_for(url, in_browser=in_browser, sign_in=sign_in, authorization=_secret_for(login, stranger))
        send = PageTransport(partial(self.dispatcher.request, run, None), url, (origin, *login.origins))
        call = AccountCall(harness, {}, login, send, run.id, run.record)
        trial = await (self._with_token(call) if _has_only_a_token(login) else self.accounts.run(call))
        differs = _content_of(trial) != _content_of(stranger.trial)
        if may_lapse_unnoticed and not (differs or trial.problem):
            self._trusted_since[login.id] = time.monotonic()
        return _PageVisit(trial, send, differs)

    async def _may_lapse_unnoticed(self, login: Login, stranger: _PageVisit) -> bool:
        """Whether strangers are given a page of their own, so that the account's must differ from it."""
        since, answer = self._trusted_since.get(login.id), stranger.trial.answer
        if stranger.trial.problem or answer is None or (since and time.monotonic() - since < _TRUSTED_SECONDS):
            return False
        return bool((await self.isolated.if_large(_judge, answer, stranger.transport.asked)).get("isForStrangers"))

    async def _with_token(self, call: AccountCall) -> Trial:
        """A token is often only for the site's API, so a page that does not take it is no refusal of the login."""
        login, origin = call.login, call.sign_in.origin
        if self.vault.logins.status(login).refused_by:
            raise was_refused(origin, origin, login, "token")
        kept = await self.vault.sessions.get(login, origin)
        self.vault.audit.record(login, "sent", origin, call.actor, ["token"])
        return await try_read(call.execution(kept.session if kept else SiteSession(), {}, is_main=True))


def _content_of(trial: Trial) -> object:
    """What tells two answers apart. A file's is its bytes."""
    is_a_file = trial.answer and not trial.problem and not trial.answer.is_structured
    return trial.answer.body if trial.answer and is_a_file else trial.outcome


def _has_only_a_token(login: Login) -> bool:
    return "token" in login.secrets and "password" not in login.secrets


def _secret_for(login: Login, stranger: _PageVisit) -> str:
    """The secret for the Authorization header, if the site has asked for one."""
    refusal = stranger.transport.last_response
    is_unauthorized = refusal is not None and refusal.status == 401
    if refusal and is_unauthorized and "password" in login.secrets:
        is_ours = site_of(refusal.url) == site_of(stranger.transport.asked)
        if is_ours and refusal.header("www-authenticate").lower().startswith("basic"):
            return "basic"
    return f"{SESSION}authorization" if is_unauthorized or _has_only_a_token(login) else ""


def _login_page(url: str, stranger: _PageVisit) -> str | None:
    """Where a stranger was asked to sign in. The sign-in must not lead back to the page, which may be a download."""
    refusal = stranger.transport.last_response
    if stranger.trial.code != "login_required" or refusal is None or not refusal.is_page:
        return None
    own = [each for each in stranger.transport.opened if origin_of(each) == origin_of(url)]
    if not own or (origin_of(refusal.url) != origin_of(url) and is_same_page(own[-1], url)):
        return None
    return without_way_back(url, own[-1])


def _cannot_sign_in(required: SignInRequired) -> Problem:
    """A one-off read cannot wait for a person, as other runs do."""
    command = f"unbrowse login {required.login_origin}"
    advice = f"A person can save the login with `{command}`, or sign in by hand by adding --browser."
    return Problem("login_required", f"{required.situation} {advice} With `fresh`, the page is read signed out.")
