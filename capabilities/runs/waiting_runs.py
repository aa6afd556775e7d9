"""Runs that wait for a person or a caller. Waiting is a row's state, so it costs nothing and survives a restart."""

import contextlib
import hmac

from capabilities.accounts.requests import NewLogin, Removal
from capabilities.accounts.sign_in.coordinator import SignInCoordinator
from capabilities.accounts.vault import Vault
from capabilities.basics import Caller
from capabilities.errors import Problem, StaleRevision
from capabilities.runs.answers import Answers, CheckedAnswer, apply, check_answers
from capabilities.runs.executor import RunExecutor
from capabilities.runs.requirements import Requirement
from capabilities.runs.run import Run
from capabilities.runs.runner import Runner
from capabilities.runs.sign_in_links import run_id_in
from capabilities.runs.states import IN_PROGRESS, UNFINISHED
from vault.login import REF_PREFIX, Login

_WAIT_AFTER_ANSWER_MS = 50_000
_WAIT_AFTER_CANCEL_MS = 2_000
_PERSON = "person"


class WaitingRuns:
    def __init__(self, executor: RunExecutor, runner: Runner, vault: Vault, sign_ins: SignInCoordinator) -> None:
        self._ledger, self._requirements = executor.ledger, executor.requirement_factory
        self._permissions = executor.permissions
        self._runner, self._vault, self._sign_ins = runner, vault, sign_ins
        self._links_in_use: set[str] = set()
        vault.logins.listeners.append(self._on_login)

    async def respond(
        self, caller: Caller, run_id: str, answers: Answers, deadline_ms: int = _WAIT_AFTER_ANSWER_MS
    ) -> Run:
        run = await self._runner.get(caller.workspace_id, run_id)
        caller.require_control_of(run.principal_id)
        checked = check_answers(run, answers, caller)
        if not any(answer.requirement.about == "login" and answer.action == "accept" for answer in checked):
            await self.apply(run, checked, caller.principal_id)
        elif len(checked) == 1:
            await self._accept_login(run, checked[0].requirement, checked[0].value, caller.principal_id)
        else:
            raise Problem("invalid_request", "Answer the question about the login by itself.")
        return await self._runner.get(caller.workspace_id, run_id, deadline_ms)

    async def cancel(self, caller: Caller, run_id: str) -> Run:
        """Cancel a run. A write that is out cannot be called back, so its run stays `working` until it is answered."""
        run = await self._runner.get(caller.workspace_id, run_id)
        caller.require_control_of(run.principal_id)
        while run.status in UNFINISHED:
            if run.status in IN_PROGRESS:
                await self._runner.interrupt(caller.workspace_id, run_id)
                if (
                    run := await self._runner.get(caller.workspace_id, run_id, _WAIT_AFTER_CANCEL_MS)
                ).status in IN_PROGRESS:
                    break
                continue
            run.record_decision("The run was cancelled while it waited.", caller.principal_id)
            run.move_to("cancelled")
            with contextlib.suppress(StaleRevision):
                await self._ledger.save(run)
            run = await self._runner.get(caller.workspace_id, run_id)
        return run

    async def cancel_those_of(self, key: Caller) -> None:
        """End the waiting runs of a key that has been revoked."""
        for run in await self._ledger.waiting(key.workspace_id):
            if run.principal_id == key.principal_id and run.status == "input_required":
                run.record_decision("The run's key was revoked while it waited.")
                run.move_to("cancelled")
                with contextlib.suppress(StaleRevision):  # it has been answered, and fails as it goes on
                    await self._ledger.save(run)

    async def find_by_link(self, token: str) -> tuple[Run, Requirement]:
        run = await self._ledger.find_anywhere(run_id_in(token))
        requirement = run.sign_in_requirement if run else None
        own = requirement.url.rpartition("/")[2] if requirement else ""
        if not (run and requirement and own and hmac.compare_digest(own.encode(), token.encode())):
            raise Problem("not_found", "This link has been used, or has expired. Run the tool again for a new one.")
        # This also refuses a revoked key's link. One that only reads may have seen its link under an earlier policy.
        if await self._permissions.only_reads(run.principal_id) and requirement.kind == "authentication":
            advice = "Save it under Logins in the console, or with `unbrowse login`, and the run goes on."
            cause = f"This run's key only reads, so its link cannot save a login for {requirement.login_origin}."
            raise Problem("forbidden", f"{cause} {advice}")
        return run, requirement

    async def answer_link(self, token: str, typed: dict[str, str]) -> Run:
        """Take what a person typed on the sign-in page. Return the run once it has ended or needs something else."""
        run, requirement = await self.find_by_link(token)
        if token in self._links_in_use:
            raise Problem("not_found", "This link is being used. Go back to where you started the task.")
        self._links_in_use.add(token)
        try:
            if requirement.kind == "verification":
                answer = requirement.check(typed.get("code"))
            else:
                answer = (await self._save_login(run, requirement, typed)).ref
            with contextlib.suppress(Problem):  # something else has answered it meanwhile
                await self._accept_login(*await self.find_by_link(token), answer, _PERSON)
        finally:
            self._links_in_use.discard(token)
        return await self._runner.get(run.workspace_id, run.id, _WAIT_AFTER_ANSWER_MS)

    async def go_on_signed_in(self, run_id: str, login: Login) -> None:
        """Let a run that still waits, as for a code, use the session that a person has made by hand."""
        run = await self._runner.get(login.workspace_id, run_id)
        if asked := run.sign_in_requirement:
            asked.account = login.ref
            with contextlib.suppress(StaleRevision):
                await self.apply(run, [CheckedAnswer(asked)], _PERSON)

    async def _save_login(self, run: Run, requirement: Requirement, typed: dict[str, str]) -> Login:
        """Save a typed login. A run that has an account keeps it: only a name that never worked can be corrected."""
        person = Caller(run.workspace_id, _PERSON)
        origin, logins = requirement.login_origin, self._vault.logins
        given = NewLogin.parse({"origin": origin, **typed})
        if requirement.login_field not in given.secrets:
            raise Problem("invalid_request", f"Give the {requirement.login_field.replace('totp', 'setup key')}.")
        refs = [option["value"] for option in requirement.options]
        for old in [each for each in await logins.at(run.workspace_id, origin) if each.ref in refs and each.names]:
            status = logins.status(old)
            if not given.username or given.username.casefold() in old.names:
                given = given.model_copy(update={n: old.secrets.get(n, "") for n in ("username", "email")})
            elif status.refused_by and not (status.has_worked or run.request.account_refs):
                await self._vault.remove(person, Removal(ref=old.ref))
            else:
                advice = "Leave the username empty. To add another account, use `unbrowse login`."
                raise Problem("invalid_request", f"This task runs as {old.caption}, and that is another name. {advice}")
        return (await self._vault.save(person, given, announce=False))[0]

    async def _accept_login(self, run: Run, requirement: Requirement, answer: str, actor: str) -> None:
        """Give a login or a code to this run, and to every other that was waiting for it."""
        if requirement.kind == "verification":
            login_id = requirement.options[0]["value"].removeprefix(REF_PREFIX)
            await self._sign_ins.give_code(login_id, requirement.origin, answer)
        others = await self._waiting_for_sign_in(run.workspace_id) if answer and requirement.is_sign_in else []
        requirement.account = "" if requirement.kind == "verification" else answer
        await self.apply(run, [CheckedAnswer(requirement)], actor)
        question = requirement.kind, requirement.origin, requirement.options
        for other, asked in others:
            if other.id != run.id and (asked.kind, asked.origin, asked.options) == question:
                asked.account = requirement.account if not other.request.account_refs else ""
                with contextlib.suppress(StaleRevision):
                    await self.apply(other, [CheckedAnswer(asked)], actor)

    async def _on_login(self, login: Login) -> None:
        for run, asked in await self._waiting_for_sign_in(login.workspace_id):
            is_for_it = not asked.options or asked.options[0]["value"] == login.ref
            if is_for_it and asked.kind == "authentication" and {asked.origin, asked.login_origin} & set(login.origins):
                with contextlib.suppress(StaleRevision):
                    await self.apply(run, [CheckedAnswer(asked)], _PERSON)

    async def _waiting_for_sign_in(self, workspace_id: str) -> list[tuple[Run, Requirement]]:
        """List the runs that wait for a login or a code, and have those still at work look again before they wait."""
        await self._vault.answers.announce(workspace_id)
        return [(run, asked) for run in await self._ledger.waiting(workspace_id) if (asked := run.sign_in_requirement)]

    async def apply(self, run: Run, checked: list[CheckedAnswer], actor: str) -> None:
        """Put in answers whose authority has been checked."""
        apply(run, checked, actor, self._requirements.expiration)
        if run.status == "working":
            await self._runner.resume(run)
        else:
            await self._ledger.save(run)
