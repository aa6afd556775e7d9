"""Start runs, and hand them to the supervisor.

A run's task is the server's own, so a caller that disconnects cancels nothing. A run's id and its outcome are on disk
before any caller sees them. A read runs at once; whatever writes, has waited or was cut short goes through DBOS.
"""

import asyncio
from collections.abc import Callable
from dataclasses import asdict

from sqlalchemy import Connection
from sqlalchemy.exc import IntegrityError

from capabilities.accounts.vault import Vault
from capabilities.basics import Caller, cancel_all, now_ms
from capabilities.errors import Problem, StaleRevision, StoreUnavailable, overloaded
from capabilities.registry.capability import Capability, site_in
from capabilities.runs.engine import DurableEngine
from capabilities.runs.executor import CancelScope, RunExecutor
from capabilities.runs.recovery import note_recovery
from capabilities.runs.request import RunRequest
from capabilities.runs.run import Run
from capabilities.runs.states import IN_PROGRESS
from capabilities.runs.supervisor import Supervisor, WorkKind
from capabilities.runs.usage import Meter
from capabilities.runs.watchers import wait_until_set
from capabilities.web.urls import require_web_url

_SITE_PLACES_PER_FREE_PLACE = 3


class Runner:
    def __init__(
        self, *, executor: RunExecutor, engine: DurableEngine, vault: Vault, meter: Meter, max_runs: int
    ) -> None:
        self._executor = executor
        self._ledger = executor.ledger
        self._catalog = executor.catalog
        self._node = executor.ledger.node
        self._engine = engine
        self._vault = vault
        self._meter = meter
        self._max_runs = max_runs
        self._scopes: dict[str, CancelScope] = {}
        """For each run that this node is advancing, by its id."""
        self._open_calls = 0
        self._began_at = now_ms()
        kind = WorkKind(
            name="run",
            concurrency=max_runs,
            bypass_queue_if_alone=True,
            advance=self._claim_and_advance,
            conflict=StaleRevision,
            unclaimed_ids=self._ledger.unclaimed_ids,
            needs_grace=self._has_a_write_out,
        )
        self._supervisor = Supervisor(kind, engine, self._node)
        self.running = self._supervisor.running
        self.in_background = self._supervisor.in_background
        self._node.on("cancel", self._cancel_here)
        self._node.on("lapsed", self._stop_writes)

    async def start(self, caller: Caller, request: RunRequest) -> Run:
        """Start a run. Return it once it ends or waits, or as it stands when the caller's deadline has passed."""
        if max(self._open_calls, len(self._supervisor.tasks)) >= self._max_runs:
            raise overloaded("runs at work (UNBROWSE_MAX_RUNS)")
        self._open_calls += 1
        try:
            return await self._start(caller, request)
        finally:
            self._open_calls -= 1

    async def get(self, workspace_id: str, run_id: str, deadline_ms: int = 0) -> Run:
        """Return a run, after waiting up to the deadline for it to end or to ask something."""
        scope = self._scopes.get(run_id)
        run = scope.run if scope else None
        if run is None or run.workspace_id != workspace_id or run.has_a_row:
            stored = await self._ledger.wait_for_stop(workspace_id, run_id, deadline_ms / 1000)
            stored.progress = run.progress if run else None
            return stored
        task = self._supervisor.tasks[run_id]
        # Through the ledger's watchers, which a stop of the server wakes.
        with self._ledger.watching(f"{run_id} ends") as has_ended:
            task.add_done_callback(lambda _: has_ended.set())
            if not self._ledger.is_closing:
                await wait_until_set(has_ended, asyncio.get_running_loop().time() + deadline_ms / 1000)
        if task.done():
            task.result()
        if run.status in IN_PROGRESS:  # its id is about to be handed out
            await self._ledger.save(run)
        if run.status not in IN_PROGRESS:  # it may have ended during that save
            await asyncio.shield(task)
        return run

    async def start_part(
        self,
        caller: Caller,
        capability: Capability,
        request: RunRequest,
        with_it: Callable[[Connection, str], object] | None = None,
    ) -> Run:
        """Start a run for a batch, a workflow or a schedule, which limit their own runs. `outcome_of` waits for it.

        `with_it` is given the run's id, in the transaction that first stores it. If that raises, there is no run.
        """
        if self._ledger.is_closing:  # the stop cancels whoever waits here
            await asyncio.Future()
        if caller.site and capability.site != caller.site:
            raise caller.beyond_its_site()
        run = _new_run(caller, request, capability)
        run.is_claimed = True
        quota = await self._meter.quota_of(caller.workspace_id)

        async def store_and_start() -> None:
            await self._ledger.save(run, quota, (lambda db: with_it(db, run.id)) if with_it else None)
            self._start_here(run, capability)

        if with_it or request.idempotency_key or run.journal.effects or quota is not None:
            storing = asyncio.create_task(store_and_start())
            # A caller that was cancelled no longer takes its error, and asyncio would log that.
            storing.add_done_callback(lambda done: done.cancelled() or done.exception())
            await asyncio.shield(storing)
        else:
            self._start_here(run, capability)
        return run

    async def outcome_of(self, run: Run) -> Run:
        """Wait until a run has ended or asks something, however long that takes."""
        if task := self._supervisor.tasks.get(run.id):
            await asyncio.wait([task])
            if not run.has_a_row:
                task.result()
            if task.cancelled():
                self._supervisor.advance_here(run.id)
        if run.status not in IN_PROGRESS and run.stored.events == len(run.events):
            return run
        return await self._ledger.wait_for_stop(run.workspace_id, run.id, seconds=None)

    async def require_on(self, site: str, workspace_id: str, run_id: str) -> None:
        run = await self.get(workspace_id, run_id)
        if site_in(run.capability_id or "") != site:
            raise Problem("not_found", f"No run on {site} has the id {run_id[:80]!r}.")

    async def resume(self, run: Run) -> None:
        """Store a run that has been answered, and queue it. Raises StaleRevision if another answer has won."""

        async def save_and_enqueue() -> None:
            await self._ledger.save(run)
            await self._enqueue(run.id)

        await asyncio.shield(save_and_enqueue())

    async def interrupt(self, workspace_id: str, run_id: str) -> None:
        await self._ledger.ask_to_cancel(workspace_id, run_id)
        await self._cancel_here(run_id)

    async def _start(self, caller: Caller, request: RunRequest) -> Run:
        if not (request.capability or request.task or request.target_url):
            raise Problem("invalid_request", "Say what to run: give `capability` with its `input`, or a `task`.")
        if request.target_url and not request.capability:
            require_web_url(request.target_url)
        capability = await self._requested_capability(caller, request)
        if capability:
            self._require_room_for(capability.site)
        await self._vault.logins.require(caller.workspace_id, request.account_refs)
        run = _new_run(caller, request, capability)
        quota = await self._meter.quota_of(caller.workspace_id)
        if not (request.idempotency_key or run.journal.effects or quota is not None):
            self._start_here(run, capability)
            return await self.get(run.workspace_id, run.id, request.deadline_ms)
        if run.journal.effects:  # first, so that a caller who is told of a fault has no run that goes on later
            await asyncio.shield(self._engine.launch())
        # Shielded, so that a stored run is never left with nothing to advance it.
        run_id = await asyncio.shield(self._store_and_start(run, capability, quota))
        return await self.get(run.workspace_id, run_id, request.deadline_ms)

    def _require_room_for(self, site: str) -> None:
        """A site that has stalled must leave places for the others, however many such sites there are."""
        free = self._max_runs - len(self._scopes)
        if len(self._scopes) < free * _SITE_PLACES_PER_FREE_PLACE:
            return
        taken = sum(site_in(each.run.capability_id or "") == site for each in self._scopes.values() if each.run)
        if taken >= free * _SITE_PLACES_PER_FREE_PLACE:
            raise overloaded(f"runs at work on {site} (three quarters of UNBROWSE_MAX_RUNS)")

    async def _requested_capability(self, caller: Caller, request: RunRequest) -> Capability | None:
        capability = None
        if request.capability:
            try:
                capability = await self._catalog.get(caller.workspace_id, request.capability)
            except Problem:
                if not caller.site:  # the message may name other sites' tools
                    raise
        if caller.site and (capability is None or capability.site != caller.site):
            raise caller.beyond_its_site()
        return capability

    async def _store_and_start(self, run: Run, capability: Capability | None, quota: int | None) -> str:
        """Return the id of the run that serves the request: this one, or the one that holds its idempotency key."""
        try:
            await self._ledger.save(run, quota)
        except IntegrityError:
            first = await self._ledger.find(run.workspace_id, idempotency_key=run.request.idempotency_key or "")
            if first is None or not first.request.asks_the_same_as(run.request):
                message = "This idempotency key was used for another request. Use a new key."
                raise Problem("idempotency_conflict", message) from None
            return first.id
        if run.journal.effects:
            await self._enqueue(run.id)
        else:
            self._start_here(run, capability)
        return run.id

    async def _enqueue(self, run_id: str) -> None:
        try:
            await self._supervisor.enqueue(run_id)
        except StoreUnavailable:  # the row is stored, and that is enough to go on with
            self._supervisor.advance_here(run_id)

    def _start_here(self, run: Run, capability: Capability | None) -> None:
        scope = self._scopes[run.id] = CancelScope(run)  # now, since `get` looks for it before the task has begun

        async def advance() -> None:
            try:
                await self._advance(run, capability, scope)
            except (StaleRevision, StoreUnavailable):
                if not run.has_a_row:
                    raise
                self._supervisor.advance_here(run.id)
            finally:
                del self._scopes[run.id]

        self._supervisor.start_task(run.id, advance())

    async def _claim_and_advance(self, run_id: str) -> None:
        scope = self._scopes[run_id] = CancelScope()  # before the row is read, so that no cancel falls between
        try:
            if run := await self._ledger.claim(run_id):
                await self._node.catch_up()
                scope.is_cancelled |= run.is_cancelled
                run.is_claimed = True
                if run.events[-1].at < self._began_at:
                    note_recovery(run)
                    await self._ledger.save(run)
                if run.status in IN_PROGRESS:
                    await self._advance(run, None, scope)
        finally:
            del self._scopes[run_id]

    async def _advance(self, run: Run, capability: Capability | None, scope: CancelScope) -> None:
        harness = capability.harness if capability else await self._catalog.pinned(*run.pinned_revision)
        run.is_claimed = True
        await self._executor.advance(run, harness, scope)
        run.is_claimed = False
        if run.status == "input_required":  # its answer will go through DBOS
            self._engine.launch()

    def _has_a_write_out(self, run_id: str) -> bool:
        """Whether a write awaits its answer. A stop gives it a moment, so that a restart seldom leaves one in doubt."""
        scope = self._scopes.get(run_id)
        return bool(scope and scope.run and scope.run.journal.doubted)

    async def _cancel_here(self, run_id: str) -> None:
        if scope := self._scopes.get(run_id):
            scope.cancel()

    async def _stop_writes(self, _: str) -> None:
        """Stop the runs that write, so that nothing that was begun before this node's silence can still be sent."""
        run_ids = [run_id for run_id, scope in self._scopes.items() if scope.run and scope.run.journal.effects]
        await cancel_all(self._supervisor.tasks[run_id] for run_id in run_ids)


def _new_run(caller: Caller, request: RunRequest, capability: Capability | None) -> Run:
    run = Run(caller.workspace_id, caller.principal_id, request)
    origin = {"site": caller.site, "byJob": caller.job_id, "parent": caller.parent and asdict(caller.parent)}
    run.record("RunAccepted", {name: value for name, value in origin.items() if value}, actor=caller.principal_id)
    if capability:
        run.request = request.model_copy(update={"capability": capability.id})
        run.pin(capability)
    run.is_claimed = not run.journal.effects
    return run
