"""Settle whether a new tool needs a login, and get it a session to be proved in."""

from dataclasses import dataclass, field, replace

from capabilities.accounts.requests import RecordedLogin
from capabilities.accounts.runner import AccountCall, AccountRunner
from capabilities.accounts.sign_in.coordinator import SignInCoordinator
from capabilities.accounts.sign_in.protocol import LoginRefused
from capabilities.accounts.sign_in.required import SignInRequired
from capabilities.accounts.vault import Vault
from capabilities.basics import Caller
from capabilities.compiler.checks.evidence import Sample
from capabilities.compiler.draft import Draft
from capabilities.compiler.lesson import SignedInWith
from capabilities.compiler.login.access import Access
from capabilities.errors import Problem
from capabilities.harness.flow import Flow
from capabilities.harness.model import Harness
from capabilities.harness.phases import opening_of
from capabilities.harness.values import SecretValue, secrets_in
from capabilities.learning.proof.trials import TrialRunner
from capabilities.learning.recorded_account import signed_in_with
from capabilities.offload.reads import try_read
from capabilities.recording.sessions import is_scrubbed
from capabilities.replay.redirects import RedirectFollower
from capabilities.replay.session_secrets import SessionSecrets
from capabilities.replay.trials import NOT_ASKED, Trial
from capabilities.web.messages import Request, Response, Transport
from capabilities.web.soft_navigation import page_of_route
from capabilities.web.text import words
from capabilities.web.urls import identity
from vault.login import Login
from vault.recognition import identifies
from vault.site_session import SiteSession

_AUDIT_ACTOR = "proving"
# A stranger's page that is this many times shorter than the recorded one is taken for a signed-out view.
_SIGNED_OUT_SHRINKAGE = 3


@dataclass
class PreparedDrafts:
    """Drafts in their signed-in or their public form, with the account to prove them as."""

    drafts: list[Draft]
    notes: list[str] = field(default_factory=list)
    call: AccountCall | None = None
    session: SiteSession = field(default_factory=SiteSession)
    why_unproved: str = ""

    def in_the_same_form(self, draft: Draft) -> Draft:
        """A draft of the same lesson that was compiled later."""
        chosen = self.drafts[0].harness
        draft = draft.in_form(signed_in=chosen.sign_in is not None)
        return _with_basic_auth(draft) if "basic" in chosen.secrets - draft.harness.secrets else draft


class LoginSetup:
    def __init__(self, vault: Vault, sign_in: SignInCoordinator, accounts: AccountRunner, send: Transport) -> None:
        self._vault = vault
        self._sign_in = sign_in
        self._accounts = accounts
        self._send = send

    async def prepare(self, caller: Caller, drafts: list[Draft], login: Login | None, *, prove: bool) -> PreparedDrafts:
        """Choose the drafts' form, and sign in if that needs it. `login` is the one that the recorded browser used."""
        draft, access = drafts[0], drafts[0].access
        needs_login = draft.harness.sign_in is not None
        if access.offers_to_sign_in and (draft.harness.writes or not prove):
            needs_login = bool(await self._vault.accounts_for(caller.workspace_id, access.origin))
        elif draft.harness.writes:
            if not needs_login and access.is_stripped:
                needs_login = await self._write_needs_login(caller, draft, prove=prove)
            elif access.need == "likely" and prove:
                needs_login = not await self._is_a_strangers_session(caller, draft)
        elif prove and access.need != "certain" and (needs_login or access.is_stripped):
            needs_login, drafts = await self._read_needs_login(drafts)
        prepared = PreparedDrafts([each.in_form(signed_in=needs_login) for each in drafts])
        if needs_login:
            await self._get_session(prepared, caller, access, login, prove=prove)
        return prepared

    async def keep_renewed(self, prepared: PreparedDrafts, session: SiteSession) -> None:
        """Store the cookies and the tokens that the site replaced during proving."""
        if call := prepared.call:
            storage = session if session.has_storage else None
            await self._accounts.keep_renewed(
                call.login, call.sign_in.origin, prepared.session.cookies, session.cookies, storage
            )

    async def account_of(self, workspace_id: str, harness: Harness) -> SignedInWith:
        """For a stored trace, which does not say whose it is. Any of the site's logins will do."""
        logins = await self._vault.accounts_for(workspace_id, harness.sign_in.origin) if harness.sign_in else []
        return await signed_in_with(next(iter(logins), None), harness, self._vault)

    async def _write_needs_login(self, caller: Caller, draft: Draft, *, prove: bool) -> bool:
        """Decide for an export with its cookies taken out. A stranger can try only the reads that open the write."""
        if await self._vault.accounts_for(caller.workspace_id, draft.access.origin):
            return True
        reads = opening_of(draft.harness) if prove else None
        if reads is None:
            return False
        trial = await TrialRunner(self._send).run(reads)
        return trial.code == "login_required" or _is_forbidden(trial)

    async def _is_a_strangers_session(self, caller: Caller, draft: Draft) -> bool:
        """Whether any visitor is given such cookies, and is shown all that the recording's session is."""
        access, reads = draft.access, opening_of(draft.harness)
        if reads is None or draft.harness.secrets or await self._vault.accounts_for(caller.workspace_id, access.origin):
            return False
        call = AccountCall(reads, reads.examples, Login("", "", (access.origin,), {}), self._send, _AUDIT_ACTOR)
        as_stranger = call.execution(access.session, reads.examples, is_anonymous=True)
        stranger, recorded = (
            await try_read(as_stranger),
            await try_read(call.execution(access.session, reads.examples)),
        )
        given = {cookie.name for cookie in as_stranger.session_secrets.jar.all()}
        if stranger.problem or recorded.problem or not (stranger.answer and recorded.answer):
            return False
        is_the_same = _all_text(stranger.answer) == _all_text(recorded.answer)
        return is_the_same and all(
            each.name in given for each in access.session.cookies if identifies(each.name, each.value)
        )

    async def _read_needs_login(self, drafts: list[Draft]) -> tuple[bool, list[Draft]]:
        """Decide for a recording that shows no sign-in, whose cookies may be anyone's or may have been taken out."""
        draft, access = drafts[0], drafts[0].access
        is_likely = access.need == "likely"
        own = draft.in_form(signed_in=True).harness
        stranger = await TrialRunner(self._send).run(draft.in_form(signed_in=False).harness)
        if stranger.code in NOT_ASKED or (stranger.problem and draft.is_signed):
            return is_likely and not access.offers_to_sign_in, drafts
        if stranger.answer and stranger.answer.header("www-authenticate").lower().startswith("basic"):
            return True, [_with_basic_auth(each.in_form(signed_in=True)) for each in drafts]
        if stranger.problem or not stranger.answer:
            is_forbidden = _is_forbidden(stranger) and stranger.code != "challenge"
            return stranger.code == "login_required" or is_forbidden or is_likely, drafts
        if own.sign_in and own.sign_in.shows and not Sample({}, stranger.answer).meets(own.sign_in.shows):
            return True, drafts
        if is_likely:
            call = AccountCall(own, own.examples, Login("", "", (access.origin,), {}), self._send, _AUDIT_ACTOR)
            recorded = await try_read(call.execution(access.session, own.examples))
            if not recorded.problem and recorded.outcome != stranger.outcome:
                return True, drafts
        assert draft.evidence is not None
        recorded_words = _word_count(draft.evidence.example.response)
        return _word_count(stranger.answer) * _SIGNED_OUT_SHRINKAGE < recorded_words, drafts

    async def _get_session(
        self, prepared: PreparedDrafts, caller: Caller, access: Access, login: Login | None, *, prove: bool
    ) -> None:
        """Fill in the account and session of `prepared`, or why there is none."""
        workspace_id, harness = caller.workspace_id, prepared.drafts[0].harness
        password_works = login is not None
        if prove and access.flow and await self._turns_strangers_away(access.flow):
            prepared.notes.append("The recorded form with a password is not the sign-in: a stranger cannot open it.")
            access = replace(access, flow=None, secrets={}, login_origins=(access.origin,))
        if login and access.flow:
            access = replace(access, flow=access.flow.model_copy(update={"is_witnessed": True}))
        if login:
            login = await self._add_username(caller, login, access)
        else:
            login = await self._save_recorded_login(caller, access, prepared.notes)
        if access.flow and not await self._vault.flows.get(workspace_id, access.origin):
            await self._vault.flows.save(workspace_id, access.flow)
        if access.renewal:
            unshown = Flow(origin=access.origin, login_origin=access.origin, page=_first_page(harness))
            flow = await self._vault.flows.get(workspace_id, access.origin) or unshown
            await self._vault.flows.save(workspace_id, flow.model_copy(update={"renewal": access.renewal}))
        try:
            login = login or await self._any_login(workspace_id, harness, access.origin)
            if prove:
                reads = opening_of(harness) if harness.writes else None
                prepared.call = AccountCall(reads or harness, harness.examples, login, self._send, _AUDIT_ACTOR)
                prepared.notes += await self._try_flow(prepared.call, access, password_works)
                if failure := (await self._accounts.run(prepared.call, also=harness)).problem:
                    raise failure
        except Problem as problem:
            if problem.code == "login_required":
                situation = problem.situation if isinstance(problem, SignInRequired) else ""
                prepared.why_unproved = f"a login is needed. {situation}"
                command = f"unbrowse login {access.login_origins[0]}"
                prepared.notes.append(f"Save the login with `{command}`, or run the tool to get a sign-in page.")
            elif problem.code in NOT_ASKED:
                prepared.why_unproved = problem.message
            # Proving meets any other failure again, and reports it.
        if login and (kept := await self._vault.sessions.get(login, access.origin)):
            prepared.session = kept.session

    async def _turns_strangers_away(self, flow: Flow) -> bool:
        """Whether the page of the flow's form sends a stranger to another form, where the site does sign people in."""
        post = next((each for each in flow.operations if "password" in secrets_in(each)), None)
        if not (post and isinstance(post.url, str) and post.form and post is not flow.operations[0]):
            return False
        try:
            landing = await RedirectFollower(self._send, SessionSecrets()).fetch(Request("GET", flow.page))
        except Problem:
            return False
        forms = landing.css("form:has(input[type=password i])")
        targets = {identity(landing.page.address(form.attributes.get("action")) or landing.url)[1] for form in forms}
        is_elsewhere = identity(landing.url)[1] != identity(flow.page)[1]
        return is_elsewhere and bool(targets) and identity(page_of_route(post.url))[1] not in targets

    async def _any_login(self, workspace_id: str, harness: Harness, origin: str) -> Login:
        """Pick a login for a recording that does not say whose it is. Any of the site's will do for the proof."""
        logins = await self._vault.accounts_for(workspace_id, origin)
        return logins[0] if logins else await self._accounts.choose(workspace_id, harness, ())

    async def _add_username(self, caller: Caller, login: Login, access: Access) -> Login:
        """Give a login that was saved without a username the one that the teacher typed."""
        names = {name: value for name, value in access.secrets.items() if name != "password"}
        if login.names or not names:
            return login
        return await self._vault.logins.name(caller, login, names)

    async def _save_recorded_login(self, caller: Caller, access: Access, notes: list[str]) -> Login | None:
        """Put the recording's login and session into the vault, but never in place of a saved password or session."""
        if is_scrubbed(access.session.model_dump_json() + "".join(access.secrets.values())):
            return None
        has_session = bool(access.session.hidden_values)
        if not (access.secrets or has_session):
            return None
        origins = access.login_origins if access.secrets else (access.origin,)
        fields = {"origin": origins[0], "otherOrigins": origins[1:], "session": access.session, **access.secrets}
        recorded = RecordedLogin.parse(fields).model_copy(update={"session": None})
        login = await self._vault.logins.find(caller.workspace_id, recorded)
        if not access.secrets and await self._vault.accounts_for(caller.workspace_id, access.origin):
            notes.append("The recording's own session was not kept: the site has a saved login.")
            return None
        if login and login.secrets.get("password") not in (None, recorded.password):
            notes.append(f"The recording's password was not kept: {login.ref} has another.")
        elif not login or "password" not in login.secrets or not login.names:
            if login and login.secrets.keys() & {"totp", "token"}:  # a recording must not widen where those may go
                recorded = recorded.model_copy(update={"other_origins": []})
            login, _ = await self._vault.save(caller, recorded)
            what = "login" if recorded.password else "session"
            notes.append(f"The recording's {what} is in the vault, as {login.ref}.")
        if has_session and not await self._vault.sessions.get(login, access.origin):
            await self._vault.keep_session(login, access.origin, access.session, caller.principal_id)
        return login

    async def _try_flow(self, call: AccountCall, access: Access, password_works: bool) -> list[str]:
        """Replay the recorded sign-in, and return notes. It replaces the site's flow only once it is seen to work."""
        flow, login, workspace_id = access.flow, call.login, call.login.workspace_id
        if flow is None or call.harness.is_rendered:
            return []
        try:
            session = await self._sign_in.rehearse(login, flow, password_works=password_works)
            trial = await try_read(call.execution(session, call.inputs)) if session else Trial(None)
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
        if flow.operations and (unlisted := sorted(flow.origins_to_list - set(login.origins))):
            return [f"Signing in needs the browser until {login.ref} has {', '.join(unlisted)} in otherOrigins."]
        return []


def _first_page(harness: Harness) -> str:
    assert harness.sign_in is not None
    return harness.sign_in.page or f"{harness.sign_in.origin}/"


def _is_forbidden(trial: Trial) -> bool:
    return trial.answer is not None and trial.answer.status == 403


def _all_text(response: Response) -> str:
    """An account's name stands around a page's content."""
    return response.page.whole_text if response.is_page else response.visible_text


def _word_count(response: Response) -> int:
    return len(words(response.visible_text))


def _with_basic_auth(draft: Draft) -> Draft:
    basic = {"authorization": SecretValue(secret="basic")}
    operations = tuple(op.model_copy(update={"headers": {**op.headers, **basic}}) for op in draft.harness.operations)
    return replace(draft, harness=draft.harness.model_copy(update={"operations": operations}))
