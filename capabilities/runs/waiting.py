"""Runs that wait for a person or a caller. Waiting is a row's state, so it costs nothing and survives a restart."""

import asyncio
import contextlib
import hmac
from collections.abc import AsyncIterator

from capabilities.accounts.requests import NewLogin, Removal
from capabilities.accounts.vault import Vault
from capabilities.basics import Caller, now_ms
from capabilities.errors import Problem
from capabilities.runs.ledger import Ledger
from capabilities.runs.requirements import Answers, Requirement, State, stale
from capabilities.runs.run import Run
from capabilities.runs.runner import Runner
from capabilities.signing_in.authenticator import Authenticator
from vault.login import REF_PREFIX, Login

_ANSWER_MS = 50_000
_PERSON = "person"


class Waiting:
    def __init__(self, ledger: Ledger, runner: Runner, vault: Vault, authenticator: Authenticator) -> None:
        self._ledger, self._runner, self._vault, self._authenticator = ledger, runner, vault, authenticator
        self._turn = asyncio.Lock()
        """Whoever changes a waiting run reads it under this, so two answers at once have one winner."""
        self._links_in_use: set[str] = set()
        vault.logins.listeners.append(self._on_login)

    @contextlib.asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        sweeper = asyncio.create_task(self._expire_forever())
        try:
            yield
        finally:
            sweeper.cancel()

    async def respond(self, caller: Caller, run_id: str, answers: Answers) -> Run:
        async with self._turn:
            run = await self._runner.get(caller.workspace_id, run_id)
            requirement = run.open_requirement
            if requirement is None or answers.expected_state_revision not in (None, run.state_revision):
                raise stale(f"It is {run.status}, at stateRevision {run.state_revision}.")
            action, value = answers.to(requirement)
            if action == "decline":
                await self._end(run, requirement, "declined", caller.principal_id)
            elif action == "accept":
                await self._accept(run, requirement, requirement.check(value), caller.principal_id)
        return await self._runner.get(caller.workspace_id, run_id, _ANSWER_MS)

    async def cancel(self, caller: Caller, run_id: str) -> Run:
        async with self._turn:
            run = await self._runner.get(caller.workspace_id, run_id)
            if requirement := run.open_requirement:
                await self._end(run, requirement, "superseded", caller.principal_id)
                return run
        return await self._runner.interrupt(caller.workspace_id, run_id)

    async def behind_link(self, token: str) -> tuple[Run, Requirement]:
        run = await self._ledger.find_anywhere(token.partition(".")[0])
        requirement = run.open_requirement if run else None
        own = requirement.url.rpartition("/")[2] if requirement else ""
        if not (run and requirement and own and hmac.compare_digest(own.encode(), token.encode())):
            raise Problem("not_found", "This link has been used, or has expired. Run the tool again for a new one.")
        return run, requirement

    async def answer_link(self, token: str, typed: dict[str, str]) -> Run:
        """What a person typed on the sign-in page. Returns the run once it has ended or needs something else."""
        run, requirement = await self.behind_link(token)
        if token in self._links_in_use:
            raise Problem("not_found", "This link is being used. Go back to where you started the task.")
        self._links_in_use.add(token)
        try:
            if requirement.kind == "verification":
                answer = requirement.check(typed.get("code"))
            else:
                answer = (await self._save_typed(run, requirement, typed)).ref
            async with self._turn:
                with contextlib.suppress(Problem):  # something else has answered it meanwhile
                    await self._accept(*await self.behind_link(token), answer, _PERSON)
        finally:
            self._links_in_use.discard(token)
        return await self._runner.get(run.workspace_id, run.id, _ANSWER_MS)

    async def _save_typed(self, run: Run, requirement: Requirement, typed: dict[str, str]) -> Login:
        """A run that has an account keeps it. Only a name that has never worked can be corrected."""
        person, origin, logins = Caller(run.workspace_id, _PERSON), requirement.login_origin, self._vault.logins
        given = NewLogin.parse({"origin": origin, **typed})
        if requirement.login_field not in given.secrets:
            raise Problem("invalid_request", f"Give the {requirement.login_field.replace('totp', 'setup key')}.")
        refs = [option["value"] for option in requirement.options]
        for old in [each for each in await logins.at(run.workspace_id, origin) if each.ref in refs and each.names]:
            standing = logins.standing(old)
            if not given.username or given.username.casefold() in old.names:
                given = given.model_copy(update={n: old.secrets.get(n, "") for n in ("username", "email")})
            elif standing.refused_by and not (standing.has_worked or run.request.account_refs):
                await self._vault.remove(person, Removal(ref=old.ref))
            else:
                advice = "Leave the username empty. To add another account, use `unbrowse login`."
                raise Problem("invalid_request", f"This task runs as {old.caption}, and that is another name. {advice}")
        return (await self._vault.save(person, given, announce=False))[0]

    async def _accept(self, run: Run, requirement: Requirement, answer: str, actor: str) -> None:
        """A login or a code serves every run that was waiting for it."""
        if requirement.kind == "verification":
            login_id = requirement.options[0]["value"].removeprefix(REF_PREFIX)
            self._authenticator.give_code(login_id, requirement.origin, answer)
        others = await self._to_wake(run.workspace_id) if answer and requirement.kind != "choice" else []
        requirement.account = "" if requirement.kind == "verification" else answer
        await self._go_on(run, requirement, actor)
        for other in (other for other in others if other.id != run.id):
            its = other.open_requirement
            if its and (its.kind, its.origin, its.options) == (
                requirement.kind,
                requirement.origin,
                requirement.options,
            ):
                its.account = requirement.account if not other.request.account_refs else ""
                await self._go_on(other, its, actor)

    async def _on_login(self, login: Login) -> None:
        async with self._turn:
            for run in await self._to_wake(login.workspace_id):
                its = run.open_requirement
                is_for_it = its and (not its.options or its.options[0]["value"] == login.ref)
                if (
                    its
                    and is_for_it
                    and its.kind == "authentication"
                    and {its.origin, its.login_origin} & set(login.origins)
                ):
                    await self._go_on(run, its, _PERSON)

    async def _to_wake(self, workspace_id: str) -> list[Run]:
        self._runner.answers_given[workspace_id] += 1
        return await self._ledger.waiting(workspace_id)

    async def _go_on(self, run: Run, requirement: Requirement, actor: str) -> None:
        run.settle(requirement, "answered", actor)
        run.move_to("working")
        await self._runner.take_up(run)

    async def _end(self, run: Run, requirement: Requirement, state: State, actor: str) -> None:
        run.settle(requirement, state, actor)
        late = Problem("timeout", f"Nobody answered in time. {requirement.situation} Run the tool again.")
        run.move_to("expired", problem=late) if state == "expired" else run.move_to("cancelled")
        await self._ledger.update(run)

    async def _expire_forever(self) -> None:
        while True:
            next_at = now_ms() + self._runner.asking.shortest_wait_seconds * 1000
            async with self._turn:
                for run in await self._ledger.waiting():
                    if (requirement := run.requirements[-1]).expiration <= now_ms():
                        await self._end(run, requirement, "expired", "server")
                    else:
                        next_at = min(next_at, requirement.expiration)
            await asyncio.sleep((next_at - now_ms()) / 1000)
