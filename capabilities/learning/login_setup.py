"""Settle whether a new tool needs a login, and get it a session to be proved in."""

from dataclasses import dataclass, field, replace

from capabilities.accounts.requests import NewLogin
from capabilities.accounts.runner import AccountCall, AccountRunner
from capabilities.accounts.sign_in.coordinator import SignInCoordinator
from capabilities.accounts.sign_in.over_http import LoginRefused
from capabilities.accounts.sign_in.required import Needs
from capabilities.accounts.vault import Vault
from capabilities.basics import Caller
from capabilities.compiler.access import Access
from capabilities.compiler.draft import Draft
from capabilities.compiler.evidence import Sample
from capabilities.errors import Problem
from capabilities.harness.model import Harness
from capabilities.harness.phases import opening_of
from capabilities.harness.values import SecretValue
from capabilities.recording.sessions import is_scrubbed
from capabilities.replay.execution import Execution
from capabilities.replay.reader import visible_text
from capabilities.replay.trials import NOT_ASKED, Trial, run_trial
from capabilities.web.messages import Transport
from capabilities.web.text import words
from vault.login import Login
from vault.site_session import SiteSession

_PROVING = "proving"


@dataclass
class PreparedDrafts:
    drafts: list[Draft]
    notes: list[str] = field(default_factory=list)
    call: AccountCall | None = None
    session: SiteSession = field(default_factory=SiteSession)
    why_unproved: str = ""


class LoginSetup:
    def __init__(
        self, vault: Vault, authenticator: SignInCoordinator, signed_in: AccountRunner, send: Transport
    ) -> None:
        self._vault, self._authenticator, self._signed_in, self._send = vault, authenticator, signed_in, send

    async def admit(self, caller: Caller, drafts: list[Draft], login: Login | None, *, prove: bool) -> PreparedDrafts:
        """`login` is the one that the recorded browser used."""
        draft, access = drafts[0], drafts[0].access
        needs_login = draft.harness.sign_in is not None
        if draft.harness.writes and not needs_login and access.is_stripped:
            needs_login = await self._write_needs_login(caller, draft, prove=prove)
        elif prove and not draft.harness.writes and access.need != "certain" and (needs_login or access.is_stripped):
            needs_login, drafts = await self._ask_as_a_stranger(drafts)
        admitted = PreparedDrafts([each.in_form(signed_in=needs_login) for each in drafts])
        if not needs_login:
            return admitted
        password_works = login is not None
        login = (
            await self._complete(caller, login, access) if login else await self._adopt(caller, access, admitted.notes)
        )
        if access.flow and not await self._vault.flows.get(caller.workspace_id, access.origin):
            await self._vault.flows.save(caller.workspace_id, access.flow)
        harness = admitted.drafts[0].harness
        try:
            # The recording does not say whose it is, so any of the site's logins will do for the proof.
            login = login or next(iter(await self._vault.accounts_for(caller.workspace_id, access.origin)), None)
            login = login or await self._signed_in.choose(caller.workspace_id, harness, ())
            if prove:
                reads = (opening_of(harness) if harness.writes else None) or harness
                admitted.call = AccountCall(reads, harness.examples, login, self._send, _PROVING)
                admitted.notes += await self._rehearse(admitted.call, access, password_works)
                if failure := (await self._signed_in.run(admitted.call, also=harness)).problem:
                    raise failure
        except Problem as problem:
            if problem.code == "login_required":
                admitted.why_unproved = f"a login is needed. {problem.situation if isinstance(problem, Needs) else ''}"
                command = f"unbrowse login {access.login_origins[0]}"
                admitted.notes.append(f"Save the login with `{command}`, or run the tool to get a sign-in page.")
            elif problem.code in NOT_ASKED:
                admitted.why_unproved = problem.message
            # Proving meets any other failure again, and reports it.
        if login and (kept := await self._vault.sessions.get(login, access.origin)):
            admitted.session = kept.session
        return admitted

    async def _write_needs_login(self, caller: Caller, draft: Draft, *, prove: bool) -> bool:
        """For an export with its cookies taken out. A stranger cannot try the write, only the reads that open it."""
        if await self._vault.accounts_for(caller.workspace_id, draft.access.origin):
            return True
        opening = opening_of(draft.harness) if prove else None
        trial = await run_trial(Execution(opening, opening.examples, self._send)) if opening else Trial(None)
        return trial.code == "login_required" or (trial.answer is not None and trial.answer.status == 403)

    async def _ask_as_a_stranger(self, drafts: list[Draft]) -> tuple[bool, list[Draft]]:
        """For a recording that shows no sign-in, whose cookies may be anyone's or may have been taken out."""
        draft, access = drafts[0], drafts[0].access
        public, own = draft.in_form(signed_in=False).harness, draft.in_form(signed_in=True).harness
        trial = await run_trial(Execution(public, public.examples, self._send))
        if trial.code in NOT_ASKED or (trial.problem and draft.is_signed):
            return access.need == "likely", drafts
        if trial.answer and trial.answer.header("www-authenticate").lower().startswith("basic"):
            signed_in = (each.in_form(signed_in=True) for each in drafts)
            return True, [replace(each, harness=_with_basic(each.harness)) for each in signed_in]
        if trial.problem or not trial.answer:
            is_forbidden = trial.answer is not None and trial.answer.status == 403 and trial.code != "challenge"
            return trial.code == "login_required" or is_forbidden or access.need == "likely", drafts
        if own.sign_in and own.sign_in.shows:
            return not Sample({}, trial.answer).meets(own.sign_in.shows), drafts
        if access.need == "likely":
            call = AccountCall(own, own.examples, Login("", "", (access.origin,), {}), self._send, _PROVING)
            recorded = await run_trial(call.execution(access.session, own.examples))
            if not recorded.problem and recorded.outcome != trial.outcome:
                return True, drafts
        return _has_lost_most(draft, trial), drafts

    async def _complete(self, caller: Caller, login: Login, access: Access) -> Login:
        """The teacher may have typed the username, of a login that was saved without one."""
        names = {name: value for name, value in access.secrets.items() if name != "password"}
        if login.names or not names:
            return login
        return await self._vault.logins.name(caller, login, names)

    async def _adopt(self, caller: Caller, access: Access, notes: list[str]) -> Login | None:
        """What the recording holds goes to the vault. It never replaces a saved password or a kept session."""
        if is_scrubbed(access.session.model_dump_json() + "".join(access.secrets.values())):
            return None
        origins = access.login_origins if access.secrets else (access.origin,)
        has_session = bool(access.session.hidden_values)
        if not (access.secrets or has_session):
            return None
        given = NewLogin.parse(
            {"origin": origins[0], "otherOrigins": origins[1:], "session": access.session, **access.secrets}
        ).model_copy(update={"session": None})
        login = await self._vault.logins.find(caller.workspace_id, given)
        if not access.secrets and await self._vault.accounts_for(caller.workspace_id, access.origin):
            notes.append("The recording's own session was not kept: the site has a saved login.")
            return None
        if login and login.secrets.get("password") not in (None, given.password):
            notes.append(f"The recording's password was not kept: {login.ref} has another.")
        elif not login or "password" not in login.secrets or not login.names:
            has_others = login is not None and bool(login.secrets.keys() & {"totp", "token"})
            saved = given.model_copy(update={"other_origins": []}) if has_others else given
            login, _ = await self._vault.save(caller, saved)
            notes.append(f"The recording's {'login' if given.password else 'session'} is in the vault, as {login.ref}.")
        if has_session and not await self._vault.sessions.get(login, access.origin):
            await self._vault.keep_session(login, access.origin, access.session, caller.principal_id)
        return login

    async def _rehearse(self, call: AccountCall, access: Access, password_works: bool) -> list[str]:
        """A flow takes the place of the site's present one only when it has been seen to work."""
        flow, login, workspace_id = access.flow, call.login, call.login.workspace_id
        if flow is None or call.harness.is_rendered:
            return []
        try:
            session = await self._authenticator.rehearse(login, flow, password_works=password_works)
            trial = await run_trial(call.execution(session, call.inputs)) if session else Trial(None)
            needs_browser = trial.code in ("login_required", "site_refused")
        except LoginRefused:
            if not password_works:
                return ["The sign-in did not work when it was replayed."]
            session, needs_browser = None, True
        if needs_browser:
            await self._vault.flows.save(workspace_id, flow.for_browser_only())
            return ["Signing in needs the browser: the same requests do not give a session without one."]
        if session or password_works:
            await self._vault.flows.save(workspace_id, flow)
        if session:
            await self._vault.sessions.keep(login, access.origin, session)
            await self._vault.logins.note_success(login, prefers_browser=False)
            return ["The sign-in was replayed over HTTP. It runs again whenever the session has lapsed."]
        if beyond := sorted(flow.origins - set(login.origins)) if flow.operations else None:
            return [f"Signing in needs the browser until {login.ref} has {', '.join(beyond)} in otherOrigins."]
        return []


def _has_lost_most(draft: Draft, trial: Trial) -> bool:
    assert trial.answer is not None and draft.evidence is not None
    recorded, live = (len(words(visible_text(each))) for each in (draft.evidence.example.response, trial.answer))
    return live * 3 < recorded


def _with_basic(harness: Harness) -> Harness:
    basic = {"authorization": SecretValue(secret="basic")}
    operations = tuple(op.model_copy(update={"headers": {**op.headers, **basic}}) for op in harness.operations)
    return harness.model_copy(update={"operations": operations})
