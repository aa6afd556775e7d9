"""Run a harness as an account.

A lapsed session does not always say so. After a failure, the tool's example tells a lapse from a wrong input. Where a
site gives strangers an answer of their own, an answer counts only if a stranger is given a different one.
"""

import time
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial

from capabilities.accounts.kept_sessions import KeptSession
from capabilities.accounts.login_status import MOST_UNCLEAR_TRIES
from capabilities.accounts.sign_in.coordinator import RenewedSession, SignInCoordinator
from capabilities.accounts.sign_in.required import SignInRequired, needs_login, needs_person, was_refused
from capabilities.accounts.vault import Vault
from capabilities.basics import Json
from capabilities.cluster.node import ClusterNode
from capabilities.errors import Problem
from capabilities.harness.model import Harness, SignIn
from capabilities.offload.reads import try_read
from capabilities.replay.execution import BindingDecisions, Execution, Observer
from capabilities.replay.record_lists import ListExtent
from capabilities.replay.session_secrets import AccountSecrets
from capabilities.replay.trials import NOT_ANSWERED, Trial
from capabilities.web.cookies import changed_cookies
from capabilities.web.messages import Transport
from capabilities.web.text import contains
from capabilities.web.urls import site_of
from vault.login import Login, name_digest
from vault.site_session import Cookie, SiteSession

_MAY_BE_A_LAPSE = frozenset(
    {"login_required", "not_found", "wrong_answer", "unexpected_response", "error_page", "site_refused"}
)
# For this long after a site took a token or a Basic password, calls may send it side by side.
_ACCEPTED_SECONDS = 0.5


@dataclass(frozen=True)
class AccountCall:
    """A harness to run as one login, with all that its requests need."""

    harness: Harness
    inputs: Mapping[str, object]
    login: Login
    send: Transport
    actor: str
    observe: Observer = lambda *_: None
    check_destination: Callable[[str], None] = lambda origin: None
    decided: BindingDecisions | None = None
    extent: ListExtent | None = None

    @property
    def sign_in(self) -> SignIn:
        assert self.harness.sign_in is not None
        return self.harness.sign_in

    @property
    def example(self) -> Mapping[str, object]:
        return {**self.inputs, **self.harness.examples}

    def execution(
        self, session: SiteSession, inputs: Mapping[str, object], *, is_anonymous: bool = False, is_main: bool = False
    ) -> Execution:
        """Any execution but the main one is a control, and its events say so."""

        def observe(kind: str, payload: Json) -> None:
            self.observe(kind, payload if is_main else payload | {"control": True})

        session_secrets = partial(AccountSecrets, self.login, self.sign_in.origin, session, is_anonymous=is_anonymous)
        decided = self.decided if inputs == self.inputs else None
        execution = Execution(self.harness, inputs, self.send, observe, session_secrets, decided)
        execution.extent = self.extent if is_main else self.extent and ListExtent(max_items=1)
        return execution


class AccountRunner:
    def __init__(self, vault: Vault, coordinator: SignInCoordinator, node: ClusterNode) -> None:
        self._vault, self._coordinator, self._node = vault, coordinator, node
        self.answers = vault.answers
        self._accepted: dict[str, tuple[Login, float]] = {}

    async def choose(self, workspace_id: str, harness: Harness, refs: Sequence[str]) -> Login:
        assert harness.sign_in is not None
        origin = harness.sign_in.origin
        logins = await self._vault.accounts_for(workspace_id, origin, refs)
        if len(logins) > 1:
            advice = "Choose one with unbrowse_resume, and pass it as accountRefs from then on."
            raise SignInRequired("choice", f"{site_of(origin)} has several logins.", advice, origin, logins)
        if refs and not logins:
            raise Problem("invalid_input", f"None of accountRefs is a login for {origin}.")
        if not logins:
            login_origin = await self._vault.login_origin(workspace_id, origin)
            remark = await self._vault.logins.near_miss(workspace_id, login_origin)
            why = f"{site_of(origin)} needs a login, and none is saved.{remark}"
            raise needs_login(why, origin, login_origin, field="token" if "token" in harness.secrets else "password")
        only_for, names = harness.sign_in.only_for, logins[0].names
        if only_for and names and only_for not in map(name_digest, names):
            advice = (
                "Teach the task as this account, or take signIn.onlyFor out of the harness if the id is everyone's."
            )
            raise Problem("invalid_input", f"The tool holds an id of the account that it was taught as. {advice}")
        return logins[0]

    async def run(self, call: AccountCall, *, also: Harness | None = None) -> Trial:
        """Run the call, and sign in if need be. `also` is the write that these reads open."""
        named, saved = (also or call.harness).secrets | call.harness.secrets, call.login.secrets
        field = "password" if "basic" in named else "token"
        has_only_a_token = "token" in saved and "password" not in saved and bool(named)
        if named & {"basic", "token"} or has_only_a_token:
            return await self._with_secret(call, field)
        return await self._in_session(call)

    async def keep_renewed(
        self,
        login: Login,
        origin: str,
        before: Collection[Cookie],
        after: Collection[Cookie],
        storage: SiteSession | None = None,
    ) -> None:
        """Store what was renewed after `run`, unless another call has made a newer session since."""
        renewed = changed_cookies(before, after)
        if (renewed or storage) and (kept := await self._vault.sessions.get(login, origin)):
            had = {(cookie.key, cookie.value) for cookie in before}
            if all((cookie.key, cookie.value) in had for cookie in kept.session.cookies):
                await self._vault.sessions.refresh(login, origin, kept, renewed, storage)

    async def _in_session(self, call: AccountCall) -> Trial:
        """Try the kept session. If there is none or it has lapsed, sign in and try again."""
        kept = await self._vault.sessions.get(call.login, call.sign_in.origin)
        if kept:
            trial = await self._try_kept(call, kept)
            if kept.failed_after_sign_in(_failure_key(call, trial)):
                return _as_signed_in(call, trial)
            if not await self._has_lapsed(call, kept.session, trial):
                return _as_signed_in(call, trial)
        renewed = await self._sign_in(call, kept)
        if renewed.used_refresh_token:
            trial = await self._try_kept(call, renewed.kept)
            if not await self._has_lapsed(call, renewed.kept.session, trial):
                return _as_signed_in(call, trial)
            renewed.kept.is_beyond_renewal = True
            renewed = await self._sign_in(call, renewed.kept)
        return await self._in_new_session(call, renewed)

    async def _sign_in(self, call: AccountCall, lapsed: KeptSession | None) -> RenewedSession:
        flow = await self._vault.flows.get(call.login.workspace_id, call.sign_in.origin)
        for origin in {call.sign_in.origin, *(flow.origins if flow else ())}:
            call.check_destination(origin)
        renewed = await self._coordinator.renew(call.login, call.sign_in, lapsed, call.actor)
        cause = "The session had lapsed" if lapsed else "No session was kept"
        remedy = "renewed it" if renewed.used_refresh_token else "signed in"
        call.observe("DecisionRecorded", {"reason": f"{cause}, so the run {remedy}.", "browserMs": renewed.browser_ms})
        return renewed

    async def _in_new_session(self, call: AccountCall, renewed: RenewedSession) -> Trial:
        """Run the call after a sign-in. Its result also tells whether the sign-in has worked."""
        login, origin, kept = call.login, call.sign_in.origin, renewed.kept
        trial = await self._try_kept(call, kept)
        if kept.is_confirmed and not trial.problem:
            return trial  # the same as a stranger's answer or not, it is the account's
        is_signed_in = not await self._has_lapsed(call, kept.session, trial)
        if is_signed_in:
            if trial.code in ("", "not_found"):
                await self._vault.logins.note_success(login)
            return _as_signed_in(call, trial)
        if trial.problem and trial.code != "login_required":  # so it was no lapse, and the next call need not sign in
            await self._vault.sessions.note_failure(login, origin, kept, _failure_key(call, trial))
            return trial
        if renewed.used_password:  # nothing says that it was refused, but it may have been
            await self._vault.logins.note(login, tries=MOST_UNCLEAR_TRIES)
        why = f"{site_of(origin)} still treats the run as a stranger: the login is wrong, or the site wants more."
        raise needs_person(why, origin, await self._vault.login_origin(login.workspace_id, origin), login)

    async def _try_kept(self, call: AccountCall, kept: KeptSession) -> Trial:
        login, origin, session = call.login, call.sign_in.origin, kept.session
        self._vault.audit.record(login, "session_used", origin, call.actor)
        execution = call.execution(session, call.inputs, is_main=True)
        trial = await try_read(execution)
        secrets = execution.session_secrets
        # A site may have replaced the session's cookie, though it had nothing for these inputs.
        if trial.code in ("", "not_found"):
            changed = changed_cookies(session.cookies, secrets.jar.all())
            await self._vault.sessions.refresh(login, origin, kept, changed, secrets.left_by_browser)
        return trial

    async def _with_secret(self, call: AccountCall, field: str) -> Trial:
        """Send the secret itself with each request. Calls go one at a time, unless the site has just accepted it."""
        if not self._was_just_accepted(call.login):
            async with self._node.lock(f"first use {call.login.id}"):
                if not self._was_just_accepted(call.login):
                    return await self._send_secret(call, field)
        return await self._send_secret(call, field)

    def _was_just_accepted(self, login: Login) -> bool:
        accepted, at = self._accepted.get(login.id, (None, 0))
        return accepted == login and time.monotonic() - at < _ACCEPTED_SECONDS

    async def _send_secret(self, call: AccountCall, field: str) -> Trial:
        login, origin = call.login, call.sign_in.origin
        if field not in login.secrets:
            raise needs_login(f"The login for {site_of(origin)} has no {field}.", origin, origin, login, field)
        if self._vault.logins.status(login).refused_by:
            raise was_refused(origin, origin, login, field)
        kept = await self._vault.sessions.get(login, origin)
        session = SiteSession(cookies=kept.session.cookies, origins=kept.session.origins) if kept else SiteSession()
        self._vault.audit.record(login, "sent", origin, call.actor, [field])
        trial = await try_read(call.execution(session, call.inputs, is_main=True))
        if trial.code == "login_required" or (not trial.problem and await self._has_lapsed(call, session, trial)):
            self._accepted.pop(login.id, None)
            await self._vault.logins.note_refusal(login, origin, call.actor, "browser")
            raise was_refused(origin, origin, login, field)
        if not trial.problem:
            self._accepted[login.id] = login, time.monotonic()
            await self._vault.logins.note_success(login)
        return trial

    async def _has_lapsed(self, call: AccountCall, session: SiteSession, trial: Trial) -> bool:
        """Whether the trial shows that the site no longer knows this session."""
        if trial.problem and trial.code not in _MAY_BE_A_LAPSE:
            return False
        if await _shows_live_session(call, session, trial, call.inputs):
            return False
        if not trial.problem and (witness := call.harness.of_witness()):
            probe = replace(call, harness=witness, inputs={})
            return await self._has_lapsed(probe, session, await try_read(probe.execution(session, {})))
        if call.example != call.inputs:
            example = await try_read(call.execution(session, call.example))
            if await _shows_live_session(call, session, example, call.example):
                return False
        if trial.code == "not_found":
            # The example may be gone from the site. A stranger who is turned away in other words settles it.
            return not await _differs_for_strangers(call, session, trial, call.inputs)
        return True


async def _shows_live_session(
    call: AccountCall, session: SiteSession, own: Trial, inputs: Mapping[str, object]
) -> bool:
    if own.problem:
        return False
    # A site may begin to answer strangers after the tool was taught, and an empty list is how that looks.
    may_be_anonymous = call.sign_in.anonymous_view or (own.is_empty and not call.sign_in.shows)
    return not may_be_anonymous or await _differs_for_strangers(call, session, own, inputs)


async def _differs_for_strangers(
    call: AccountCall, session: SiteSession, own: Trial, inputs: Mapping[str, object]
) -> bool:
    anonymous = await try_read(call.execution(session, inputs, is_anonymous=True))
    if anonymous.problem and anonymous.code in NOT_ANSWERED:
        raise anonymous.problem
    return anonymous.outcome != own.outcome or any(
        _names(own, name) and not _names(anonymous, name) for name in call.login.names
    )


def _names(trial: Trial, account: str) -> bool:
    """A public page has the same content for everyone, and the account's name only for its owner."""
    return trial.answer is not None and trial.answer.is_page and contains(trial.answer.page.whole_text, account)


def _failure_key(call: AccountCall, trial: Trial) -> str:
    return f"{call.harness.metadata.name} {trial.code}"


def _as_signed_in(call: AccountCall, trial: Trial) -> Trial:
    """With a live session, a demand to sign in means that the account lacks a right."""
    if trial.code != "login_required":
        return trial
    message = f"The session with {site_of(call.sign_in.origin)} is alive, but this account may not see that."
    return replace(trial, problem=Problem("site_refused", message))
