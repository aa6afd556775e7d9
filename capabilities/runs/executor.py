"""The one function that advances a run, whoever asks: a caller, an answer or recovery."""

import asyncio
import contextlib
import logging
import time
import traceback
from collections.abc import AsyncIterator
from dataclasses import dataclass, field, replace
from typing import Protocol

from capabilities.accounts.sign_in.required import SignInRequired
from capabilities.basics import Json
from capabilities.errors import Problem, StaleRevision, StoreUnavailable, internal_error
from capabilities.harness.inline_slots import explained
from capabilities.harness.model import Harness
from capabilities.learning.repair import Repairer
from capabilities.registry.catalog import Catalog, holder_of
from capabilities.registry.successes import SuccessRecorder
from capabilities.replay.bindings import AmbiguousBinding
from capabilities.replay.record_lists import SKIP_ITEMS
from capabilities.replay.site_changes import SiteChanged
from capabilities.replay.write_sender import OtherFieldsChanged
from capabilities.runs.delegation import Delegator
from capabilities.runs.dispatcher import Dispatcher, RunContext
from capabilities.runs.ledger import Ledger
from capabilities.runs.limits import check_budget
from capabilities.runs.permissions import WritePermissions
from capabilities.runs.reconciler import Reconciler
from capabilities.runs.repair_request import repair_request
from capabilities.runs.requirement_factory import InputRequired, RequirementFactory
from capabilities.runs.router import TaskRouter, no_capability
from capabilities.runs.run import Run
from capabilities.runs.writes import Cancelled, Previewed, WriteExecutor

log = logging.getLogger(__name__)


@dataclass
class CancelScope:
    """Lets a run's work be timed out or cancelled, up to its end or its next question."""

    run: Run | None = None
    timer: asyncio.Timeout | None = None
    is_cancelled: bool = False

    @contextlib.asynccontextmanager
    async def within(self, timeout_ms: int) -> AsyncIterator[None]:
        if self.is_cancelled:
            raise Cancelled
        try:
            async with asyncio.timeout(timeout_ms / 1000) as self.timer:
                yield
        finally:
            self.timer = None

    def cancel(self) -> None:
        """Stop the work.

        A write that has gone out is not cut off, since its answer is the best evidence of its fate.
        """
        self.is_cancelled = True
        if self.run and self.timer and not self.timer.expired() and not self.run.journal.doubted:
            self.timer.reschedule(0)


class Workflows(Protocol):
    async def advance(self, run: Run, workflow: Harness, scope: CancelScope) -> None:
        """End the run, or raise what it needs."""


@dataclass(kw_only=True)
class RunExecutor:
    ledger: Ledger
    catalog: Catalog
    dispatcher: Dispatcher
    permissions: WritePermissions
    writes: WriteExecutor
    reconciler: Reconciler
    repairer: Repairer
    requirement_factory: RequirementFactory
    router: TaskRouter
    successes: SuccessRecorder
    delegator: Delegator
    workflows: Workflows = field(init=False)
    """Set at the start. It starts runs itself, so it cannot be made before this."""

    async def advance(self, run: Run, harness: Harness | None, scope: CancelScope) -> None:
        """Take the run from where it stands to its end or its next question, and store it."""
        scope.run = run
        sign_in: SignInRequired | None = None
        started = time.perf_counter()
        if run.journal.doubted:
            await self.reconciler.conclude(run, "The server stopped before it was confirmed.", is_hurried=False)
        else:
            try:
                if run.status == "accepted":
                    run.move_to("working")
                if run.requirements:  # its key may have been revoked while it waited
                    await self.permissions.policy_of(run.principal_id)
                if harness is None:
                    harness = await self._route(run, scope)
                    started = time.perf_counter()
                if harness and harness.is_workflow:
                    await self.workflows.advance(run, harness, scope)
                elif harness:
                    run.succeed(await self._execute(run, harness, scope), len(harness.outcome))
            except (StaleRevision, StoreUnavailable):  # the row is the truth, and it may not be what is in memory
                raise
            except Exception as error:
                if isinstance(error, SignInRequired) and not (run.journal.doubted or scope.is_cancelled):
                    sign_in = error
                else:
                    await self._handle_error(run, harness, error, scope.is_cancelled)
                traceback.clear_frames(error.__traceback__)  # they hold the error, and with it the parsed pages
        run.duration_ms = round((run.duration_ms or 0) + (time.perf_counter() - started) * 1000, 1)
        if harness and run.is_verified:
            is_usual = not (run.request.max_items or run.request.format or SKIP_ITEMS in run.request.input)
            await self.successes.note_success(*run.pinned_revision, (is_usual and run.result) or {})
        if sign_in:
            await self._wait_for_sign_in(run, sign_in, scope)
        else:
            await self.ledger.save(run)

    async def _wait_for_sign_in(self, run: Run, sign_in: SignInRequired, scope: CancelScope) -> None:
        """Store the run as waiting, or go on if a login or a code has come since it found that it needs one."""
        answers = self.dispatcher.sign_in_answers
        # Under the lock that counts the answers, or a code that came just before would wake nobody.
        async with answers.lock(run.workspace_id):
            if sign_in.answers_seen in (None, answers.count(run.workspace_id)):
                run.require(self.requirement_factory.for_login(sign_in, run.id))
                await self.ledger.save(run)
                return
        await self.advance(run, await self.catalog.pinned(*run.pinned_revision), scope)

    async def _route(self, run: Run, scope: CancelScope) -> Harness | None:
        """Choose the harness for a run that has none. Return None if the agent has done the whole task."""
        if run.capability_id:
            raise no_capability(run, f"{run.capability_id} has been deleted.")
        if not self.delegator.is_chosen(run):
            try:
                async with scope.within(run.request.timeout_ms):
                    return (await self.router.route(run)).harness
            except InputRequired as required:
                await self.delegator.offer(run, required)
                raise
            except Problem as problem:
                if problem.code != "no_capability" or not await self.delegator.would_take(run):
                    raise
        return await self.delegator.hand_over(run, scope.within)

    async def _handle_error(self, run: Run, harness: Harness | None, error: Exception, is_cancelled: bool) -> None:
        """End the run, or make it wait. Whatever went wrong, a write in doubt decides the status."""
        if isinstance(error, TimeoutError):
            error = Problem("timeout", f"The run gave up after {run.request.timeout_ms} ms (timeoutMs).")
        elif not isinstance(error, Problem | InputRequired | Cancelled | Previewed):
            log.error("run broke", extra={"runId": run.id}, exc_info=error)
            error = internal_error()
        if run.journal.doubted:
            is_hurried = is_cancelled or (isinstance(error, Problem) and error.code == "timeout")
            await self.reconciler.conclude(run, str(error), is_hurried=is_hurried)
        elif isinstance(error, OtherFieldsChanged):
            run.move_to("failed", error.details, error)
        elif is_cancelled:
            run.move_to("cancelled")
        elif isinstance(error, Previewed):
            run.record_decision("This is a dry run, so nothing was sent.")
            run.move_to("cancelled", {"writes": error.writes})
        elif isinstance(error, InputRequired):
            run.require(*error.requirements)
        elif isinstance(error, AmbiguousBinding) and harness and not run.journal.has_begun:
            run.require(self.requirement_factory.for_choice(harness, error))
        else:
            assert isinstance(error, Problem)
            if isinstance(error, SiteChanged) and not (await self._quarantine_of(run)):
                run.record("QuarantineIssued", {"reason": error.sign})
                await self.catalog.quarantine(*run.pinned_revision, error.sign)
            run.move_to("failed", error.details if error.code in ("write_blocked", "no_capability") else None, error)

    async def _execute(self, run: Run, harness: Harness, scope: CancelScope) -> Json:
        is_public = holder_of(run.workspace_id, run.capability_id or "") != run.workspace_id
        if is_public and (reason := await self._quarantine_of(run)):
            advice = "It is checked again within the hour, and comes back when it passes."
            raise Problem("quarantined", f"{run.capability_id} has failed its checks: {reason} {advice}")
        if harness.writes:
            if not run.journal.has_begun and (reason := await self._quarantine_of(run)):
                raise SiteChanged(reason)
            is_owners = await self.permissions.policy_for(run) == "owner"
            if harness.unexplained:
                harness = await self._apply_explanations(run, is_owners)
        check_budget(run.request, harness)
        context = await self.dispatcher.context_for(run, harness)
        missing = [name for name, slot in harness.inputs.items() if slot.is_required and name not in context.inputs]
        if missing:
            raise InputRequired(self.requirement_factory.for_slot(harness, name) for name in missing)
        async with scope.within(run.request.timeout_ms):
            if harness.writes:
                return await self.writes.execute(context, lambda: scope.is_cancelled)
            return await self._read(context)

    async def _read(self, context: RunContext) -> Json:
        trial = await self.dispatcher.run_read(context)
        if successor := await self.repairer.successor(repair_request(self.dispatcher, context), trial):
            context.run.pin(successor)
            context = await self.dispatcher.context_for(context.run, successor.harness)
            trial = await self.dispatcher.run_read(context)
        if trial.problem:
            raise trial.problem
        return await self.dispatcher.result_of(context, trial)

    async def _quarantine_of(self, run: Run) -> str | None:
        current = await self.catalog.find(run.workspace_id, run.capability_id or "")
        return current.quarantine if current and current.revision == run.harness_revision else None

    async def _apply_explanations(self, run: Run, is_owners: bool) -> Harness:
        """Ask about the values that the demonstration left unexplained.

        The answers make a new revision, unless someone has made one meanwhile. The run moves to that revision.
        """
        capability = await self.catalog.get(run.workspace_id, run.capability_id or "")
        answers, harness = run.answers("unexplained"), capability.harness
        if open_names := [name for name in harness.unexplained if name not in answers]:
            raise InputRequired(
                self.requirement_factory.for_explanation(harness, n, run.id, is_owners=is_owners) for n in open_names
            )
        if harness.unexplained:
            notes = [
                f"{name!r} was explained as {'an input' if answers[name] == 'input' else 'a constant'}."
                for name in harness.unexplained
            ]
            harness = explained(harness, {name for name in harness.unexplained if answers[name] == "input"})
            revision = replace(capability, harness=harness, lifecycle="candidate", notes=notes, source=None)
            capability = await self.catalog.save(run.workspace_id, revision, replace=capability.id)
        run.pin(capability)
        return capability.harness
