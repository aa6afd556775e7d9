"""What callers do with batches, and what hands a batch to a worker."""

import asyncio
import contextlib

from sqlalchemy.exc import IntegrityError

from capabilities.automation.batches.approval import BatchApproval, question_to_go_on
from capabilities.automation.batches.batch import Batch
from capabilities.automation.batches.intake import BatchIntake
from capabilities.automation.batches.request import BatchRequest
from capabilities.automation.batches.rows import BatchRows, reopen_failed
from capabilities.automation.batches.store import BatchStore, StaleBatch
from capabilities.automation.batches.worker import BatchWorker
from capabilities.automation.samples import counted
from capabilities.automation.services import Services
from capabilities.basics import Caller, Json, now_ms
from capabilities.errors import Problem, StoreUnavailable
from capabilities.runs.engine import DurableEngine
from capabilities.runs.ledger import Change
from capabilities.runs.run import Run
from capabilities.runs.supervisor import Supervisor, WorkKind

_BATCHES_AT_ONCE = 8


class Batches:
    def __init__(self, services: Services, engine: DurableEngine, intake: BatchIntake) -> None:
        self._services, self._intake = services, intake
        self.store = BatchStore(services.ledger)
        self.rows = BatchRows(services.ledger.node.database)
        self._approval = BatchApproval(services, self.rows)
        kind = WorkKind(
            name="batch_job",
            concurrency=_BATCHES_AT_ONCE,
            advance=self._advance,
            conflict=StaleBatch,
            unclaimed_ids=self.store.unclaimed_ids,
        )
        self._supervisor = Supervisor(kind, engine, services.ledger.node)
        self.running = self._supervisor.running
        services.ledger.listeners.append(self._on_run_stopped)

    async def start(
        self, caller: Caller, request: BatchRequest, allowed_destinations: list[str] | None = None
    ) -> Batch:
        batch, tool, rows = await self._intake.prepare(caller, request, allowed_destinations)
        needs_approval = await self._approval.is_needed(batch, tool)

        async def store_and_start() -> Batch:
            try:
                await self.store.add(batch, rows)
            except IntegrityError:
                return await self._first_with_its_key(batch)
            if needs_approval and (asked := await self._approval.request(batch, tool)):
                batch.move_to("input_required", asked)
                with contextlib.suppress(StaleBatch):  # a worker has found it, and asks by itself
                    await self.store.save(batch)
            else:
                await self._enqueue(batch.id)
            return batch

        return await asyncio.shield(store_and_start())

    async def describe(self, caller: Caller, batch_id: str, deadline_ms: int = 0) -> Json:
        """Describe a batch, after waiting up to the deadline for it to end or to ask something."""
        batch = await self.store.wait_for_stop(caller.workspace_id, batch_id, deadline_ms / 1000)
        return await self.view_of(caller, batch)

    async def view_of(self, caller: Caller, batch: Batch) -> Json:
        view = batch.describe(caller, counts := await self.rows.counts(batch.id))
        if counts["skipped"] and batch.options.key and (differing := await self.rows.count_in_conflict(batch.id)):
            warning = f"Skipped for the key, though other values differ: {counted(differing, 'row')}. See the report."
            view["warning"] = f"{view.get('warning', '')} {warning}".strip()
        return view

    async def approve(self, caller: Caller, batch_id: str, expected_revision: int | None = None) -> None:
        batch = await self._for_an_answer(caller, batch_id)
        if expected_revision not in (None, batch.state_revision):
            raise StaleBatch
        if batch.options.is_dry_run and batch.status == "finished":
            raise Problem("invalid_request", "A dry run sends nothing. Start the batch again without `dryRun`.")
        if batch.status == "cancelled":
            raise Problem("stale_revision", "The batch has been cancelled. Use `retry` to take it up again.")
        if batch.status != "input_required":
            return
        asked, progress = batch.progress.requirements[0], batch.progress
        if asked.is_owners and not caller.is_owner:
            raise Problem("forbidden", f"Only the server's owner can answer this, at {asked.url}.")
        if asked.about == "write" and asked.expiration > now_ms():  # otherwise the worker asks anew
            progress.approved_by, progress.approved_tools = "owner" if caller.is_owner else "caller", asked.value
        elif asked.about == "capability" and asked.value:
            progress.accepted_failures.append(asked.value)
        await self._resume(batch)

    async def retry(self, caller: Caller, batch_id: str) -> None:
        """Take up the rows that failed or were never begun. What has landed, or may have, is not sent again."""
        batch = await self._for_an_answer(caller, batch_id)
        if batch.status == "working":
            raise Problem("still_working", "The batch is still working. Retry its failed rows once it has ended.")
        tool = await self._services.catalog.get(batch.workspace_id, batch.capability_id)
        batch.progress.accepted_failures = []
        await self._resume(batch, reopen_failed(batch.id, partial_too=tool.harness.is_workflow))

    async def cancel(self, caller: Caller, batch_id: str) -> None:
        """Begin no further row, and withdraw the approval. A write that is out is not cut off."""
        caller.require_control_of((await self.store.get(caller.workspace_id, batch_id)).principal_id)
        while (batch := await self.store.get(caller.workspace_id, batch_id)).status in ("working", "input_required"):
            batch.move_to("cancelled")
            batch.progress.approved_by, batch.progress.approved_tools = None, ""
            with contextlib.suppress(StaleBatch):
                await self.store.save(batch)
        if task := self._supervisor.tasks.get(batch_id):
            task.cancel()
        run_ids = [row.run_id or "" async for row in self.rows.each(batch_id, ["working"])]
        await asyncio.gather(*(self._services.waiting_runs.cancel(caller, run_id) for run_id in run_ids))

    async def _for_an_answer(self, caller: Caller, batch_id: str) -> Batch:
        batch = await self.store.get(caller.workspace_id, batch_id)
        if not caller.may_act_for(batch.principal_id):
            raise Problem("forbidden", "This key may not write by itself, so it cannot answer for another key's batch.")
        if job_id := batch.options.job_id:
            advice = "Resume the job, or give the batch's report as a new batch's file."
            raise Problem("forbidden", f"This batch is the agent's, in the job {job_id}. {advice}")
        return batch

    async def _first_with_its_key(self, batch: Batch) -> Batch:
        first = await self.store.find(workspace_id=batch.workspace_id, idempotency_key=batch.idempotency_key or "")
        if first is None or first.options.digest != batch.options.digest:
            raise Problem("idempotency_conflict", "This idempotency key was used for another batch. Use a new key.")
        return first

    async def _resume(self, batch: Batch, also: Change | None = None) -> None:
        async def save_and_enqueue() -> None:
            await self.store.save(batch, also)
            await self._enqueue(batch.id)

        batch.move_to("working")
        await asyncio.shield(save_and_enqueue())

    async def _enqueue(self, batch_id: str) -> None:
        try:
            await self._supervisor.enqueue(batch_id)
        except StoreUnavailable:  # the row is stored, and that is enough to go on with
            self._supervisor.advance_here(batch_id)

    async def _advance(self, batch_id: str) -> None:
        while batch := await self.store.claim(batch_id):
            await BatchWorker(self._services, self.store, self._approval, batch).work()
            await self._go_on_if_signed_in(batch_id)

    def _on_run_stopped(self, run: Run) -> None:
        if run.requirements and (parent := run.parent) and parent.row is not None:
            self._supervisor.in_background(self._go_on_if_signed_in(parent.id))

    async def _go_on_if_signed_in(self, batch_id: str) -> None:
        """Resume a batch that waits with a row's run, once that run no longer asks the same."""
        batch = await self.store.find(id=batch_id)
        asked = next(iter(batch.progress.requirements), None) if batch else None
        if not (batch and asked and asked.about == "login"):
            return
        runs = [
            await self._services.ledger.get(batch.workspace_id, row.run_id or "")
            async for row in self.rows.each(batch_id, ["working"])
        ]
        if any(each.id == asked.id for run in runs for each in run.open_requirements):
            return
        with contextlib.suppress(StaleBatch):
            if asked.expiration > now_ms():
                await self._resume(batch)
            else:  # going on would only ask again, for ever
                batch.move_to("input_required", question_to_go_on(f"Nobody answered in time. {asked.situation}", ""))
                await self.store.save(batch)
