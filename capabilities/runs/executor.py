"""The one function that advances a run, whoever asks: a caller, an answer or recovery."""

import asyncio
import contextlib
import logging
import time
from collections.abc import AsyncIterator
from dataclasses import dataclass, replace

from capabilities.accounts.sign_in.required import Needs
from capabilities.basics import Json
from capabilities.errors import Problem, StaleRevision, StoreUnavailable, internal_error
from capabilities.harness.inline_slots import explained
from capabilities.harness.model import Harness
from capabilities.learning.repair import Repairer
from capabilities.registry.catalog import Catalog, holder_of
from capabilities.registry.successes import SuccessRecorder
from capabilities.replay.bindings import AmbiguousBinding
from capabilities.replay.site_changes import SiteChanged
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
from capabilities.runs.writes import Cancelled, WriteExecutor

log = logging.getLogger(__name__)


@dataclass
class CancelScope:
    """One stretch of a run's work, up to its end or its next question."""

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
        """A write that has gone out is not cut off, since its answer is the best evidence of its fate."""
        self.is_cancelled = True
        if self.run and self.timer and not self.timer.expired() and not self.run.journal.doubted:
            self.timer.reschedule(0)


@dataclass(frozen=True)
class RunExecutor:
    ledger: Ledger
    catalog: Catalog
    dispatcher: Dispatcher
    permissions: WritePermissions
    writes: WriteExecutor
    reconciler: Reconciler
    repairing: Repairer
    requirement_factory: RequirementFactory
    router: TaskRouter
    experience: SuccessRecorder
    delegator: Delegator

    async def advance(self, run: Run, harness: Harness | None, turn: CancelScope) -> None:
        """It is on disk, and no longer in motion, when this returns."""
        turn.run, began = run, time.perf_counter()
        if run.journal.doubted:
            await self.reconciler.conclude(run, "The server stopped before it was confirmed.", is_hurried=False)
        else:
            try:
                if run.status == "accepted":
                    run.move_to("working")
                if harness is None:
                    harness, began = await self._routed(run, turn), time.perf_counter()
                if harness:
                    run.succeed(await self._work(run, harness, turn), len(harness.outcome))
            except (StaleRevision, StoreUnavailable):  # the row is the truth, and it may not be what is in memory
                raise
            except Exception as error:
                await self._stop(run, harness, error, turn.is_cancelled)
        run.duration_ms = round((run.duration_ms or 0) + (time.perf_counter() - began) * 1000, 1)
        if harness and run.is_verified:
            pinned = run.workspace_id, run.capability_id or "", run.harness_revision or 0
            await self.experience.note_success(*pinned, run.result or {})
        await self.ledger.save(run)

    async def _routed(self, run: Run, turn: CancelScope) -> Harness | None:
        """There is none if the agent has done all of it."""
        if run.capability_id:
            raise no_capability(run, f"{run.capability_id} has been deleted.")
        if not self.delegator.is_chosen(run):
            try:
                async with turn.within(run.request.timeout_ms):
                    return (await self.router.route(run)).harness
            except InputRequired as asks:
                await self.delegator.offer(run, asks)
                raise
            except Problem as problem:
                if problem.code != "no_capability" or not await self.delegator.would_take(run):
                    raise
        return await self.delegator.hand_over(run, turn.within)

    async def _stop(self, run: Run, harness: Harness | None, error: Exception, is_cancelled: bool) -> None:
        """Whatever went wrong, a write in doubt decides the status."""
        if isinstance(error, TimeoutError):
            error = Problem("timeout", f"The run gave up after {run.request.timeout_ms} ms (timeoutMs).")
        elif not isinstance(error, Problem | InputRequired | Cancelled):
            log.error("run broke", extra={"runId": run.id}, exc_info=error)
            error = internal_error()
        if run.journal.doubted:
            is_hurried = is_cancelled or (isinstance(error, Problem) and error.code == "timeout")
            await self.reconciler.conclude(run, str(error), is_hurried=is_hurried)
        elif is_cancelled:
            run.move_to("cancelled")
        elif isinstance(error, InputRequired):
            run.require(*error.requirements)
        elif isinstance(error, Needs):
            run.require(self.requirement_factory.for_login(error, run.id))
        elif isinstance(error, AmbiguousBinding) and harness and not run.journal.has_begun:
            run.require(self.requirement_factory.for_choice(harness, error))
        else:
            assert isinstance(error, Problem)
            if isinstance(error, SiteChanged) and not (await self._quarantine_of(run)):
                run.record("QuarantineIssued", {"reason": error.sign})
                await self.catalog.quarantine(
                    run.workspace_id, run.capability_id or "", run.harness_revision or 0, error.sign
                )
            run.move_to("failed", error.details if error.code in ("write_blocked", "no_capability") else None, error)

    async def _work(self, run: Run, harness: Harness, turn: CancelScope) -> Json:
        is_on_loan = holder_of(run.workspace_id, run.capability_id or "") != run.workspace_id
        if is_on_loan and (sign := await self._quarantine_of(run)):
            advice = "It is checked again within the hour, and comes back when it passes."
            raise Problem("quarantined", f"{run.capability_id} has failed its checks: {sign} {advice}")
        if harness.writes:
            if not run.journal.has_begun and (sign := await self._quarantine_of(run)):
                raise SiteChanged(sign)
            is_owners = await self.permissions.policy_for(run) == "owner"
            harness = await self._explained(run, harness, is_owners) if harness.unexplained else harness
        check_budget(run.request, harness)
        context = await self.dispatcher.context_for(run, harness)
        if missing := [
            name for name, slot in harness.inputs.items() if slot.is_required and name not in context.inputs
        ]:
            raise InputRequired(self.requirement_factory.for_slot(harness, name) for name in missing)
        async with turn.within(run.request.timeout_ms):
            if harness.writes:
                return await self.writes.carry_out(context, lambda: turn.is_cancelled)
            return await self._read(context)

    async def _read(self, context: RunContext) -> Json:
        trial = await self.dispatcher.answer(context)
        if successor := await self.repairing.successor(repair_request(self.dispatcher, context), trial):
            context.run.pin(successor)
            context = await self.dispatcher.context_for(context.run, successor.harness)
            trial = await self.dispatcher.answer(context)
        if trial.problem:
            raise trial.problem
        return await self.dispatcher.delivered(context, trial)

    async def _quarantine_of(self, run: Run) -> str | None:
        current = await self.catalog.find(run.workspace_id, run.capability_id or "")
        return current.quarantine if current and current.revision == run.harness_revision else None

    async def _explained(self, run: Run, harness: Harness, is_owners: bool) -> Harness:
        """The answers make a new revision, unless someone has made one meanwhile. The run moves to it."""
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
