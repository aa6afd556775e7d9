"""Start runs, and see that each is advanced by one task at a time.

That task is the server's own, so a caller that disconnects cancels nothing. A run's id and its outcome are on disk
before any caller sees them. A read runs at once; whatever writes, has waited or was cut short goes through the engine.
"""

import asyncio
import contextlib
import logging
from collections.abc import AsyncIterator, Callable, Coroutine
from dataclasses import dataclass
from functools import partial
from typing import Any

from sqlalchemy.exc import IntegrityError

from capabilities.accounts.vault import Vault
from capabilities.basics import Caller
from capabilities.errors import Problem, StaleRevision, StoreUnavailable, overloaded
from capabilities.registry.capability import Capability, site_in
from capabilities.runs.engine import DurableEngine
from capabilities.runs.executor import CancelScope, RunExecutor
from capabilities.runs.request import RunRequest
from capabilities.runs.run import Run
from capabilities.runs.states import IN_PROGRESS
from capabilities.runs.usage import Meter
from capabilities.runs.watchers import within
from capabilities.web.urls import require_web_url

log = logging.getLogger(__name__)
_STOPPING_SECONDS = 5
_OUTAGE_PAUSE_SECONDS = 1


@dataclass(frozen=True)
class _Flight:
    turn: CancelScope
    task: "asyncio.Task[None]"


class Runner:
    def __init__(self, executor: RunExecutor, vault: Vault, meter: Meter, most_at_once: int) -> None:
        self._executor, self._ledger, self._catalog = executor, executor.ledger, executor.catalog
        self._vault, self._meter, self._most, self._node = vault, meter, most_at_once, executor.ledger.node
        self.engine = DurableEngine(self._node.database.url, self._on_engines_call, most_at_once)
        self._flights: dict[str, _Flight] = {}
        self._background: set[asyncio.Task[None]] = set()
        self._starting = 0
        self._is_stopping = False
        self._node.on("cancel", self._cancel_here)
        self._node.on("lapsed", self._stop_writing)
        self._node.on("node_gone", self._on_node_gone)

    @contextlib.asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        async with self.engine.running():
            try:
                yield
            finally:
                self._is_stopping = True
                flights = list(self._flights.values())
                # A write that is out gets a moment to be answered, so that a restart seldom leaves one in doubt.
                if sending := [each.task for each in flights if each.turn.run and each.turn.run.journal.doubted]:
                    await asyncio.wait(sending, timeout=_STOPPING_SECONDS)
                tasks = [*(flight.task for flight in flights), *self._background]
                for task in tasks:
                    task.cancel()
                await asyncio.gather(*tasks, return_exceptions=True)

    async def start(self, caller: Caller, request: RunRequest) -> Run:
        """The finished run, or the run as it stands when the caller's deadline has passed."""
        if max(self._starting, len(self._flights)) >= self._most:
            raise overloaded("runs at work (UNBROWSE_MAX_RUNS)")
        self._starting += 1
        try:
            return await self._start(caller, request)
        finally:
            self._starting -= 1

    async def _start(self, caller: Caller, request: RunRequest) -> Run:
        if not (request.capability or request.task or request.target_url):
            raise Problem("invalid_request", "Say what to run: give `capability` with its `input`, or a `task`.")
        if request.target_url and not request.capability:
            require_web_url(request.target_url)
        try:
            capability = (
                await self._catalog.get(caller.workspace_id, request.capability) if request.capability else None
            )
        except Problem as problem:  # its message may name other sites' tools
            raise caller.beyond_its_site() if caller.site else problem from None
        if caller.site and caller.site != (capability and capability.site):
            raise caller.beyond_its_site()
        await self._vault.logins.require(caller.workspace_id, request.account_refs)
        run = Run(caller.workspace_id, caller.principal_id, request)
        whence = {"site": caller.site, "byJob": caller.job_id}
        run.record("RunAccepted", {name: value for name, value in whence.items() if value}, actor=caller.principal_id)
        if capability:
            run.request = request.model_copy(update={"capability": capability.id})
            run.pin(capability)
        run.is_held = not run.journal.effects
        quota = await self._meter.quota_of(caller.workspace_id)
        if not (request.idempotency_key or run.journal.effects or quota is not None):
            self._fly(run.id, partial(self._advance_at_once, run, capability), run)
            return await self.get(run.workspace_id, run.id, request.deadline_ms)
        if run.journal.effects:  # first, so that a caller who is told of a fault has no run that goes on later
            await asyncio.shield(self.engine.warm_up())
        # Shielded, so that a stored run is never left with nothing to advance it.
        run_id = await asyncio.shield(self._admit(run, capability, quota))
        return await self.get(run.workspace_id, run_id, request.deadline_ms)

    async def get(self, workspace_id: str, run_id: str, deadline_ms: int = 0) -> Run:
        flight = self._flights.get(run_id)
        run = flight and flight.turn.run
        if not (flight and run and run.workspace_id == workspace_id and not run.stored.events):
            return await self._ledger.wait_for_stop(workspace_id, run_id, deadline_ms / 1000)
        with self._ledger.watching(f"{run_id} ends") as has_ended:
            flight.task.add_done_callback(lambda _: has_ended.set())
            if not self._ledger.is_closing:
                await within(has_ended, asyncio.get_running_loop().time() + deadline_ms / 1000)
        if flight.task.done():
            flight.task.result()
        if run.status in IN_PROGRESS:
            await self._ledger.save(run)
        if run.status not in IN_PROGRESS:
            await asyncio.shield(flight.task)
        return run

    async def require_on(self, site: str, workspace_id: str, run_id: str) -> None:
        if site_in((await self.get(workspace_id, run_id)).capability_id or "") != site:
            raise Problem("not_found", f"No run on {site} has the id {run_id[:80]!r}.")

    async def take_up(self, run: Run) -> None:
        """Store a run that has been answered, and have it advanced. Raises Stale if another answer has won."""

        async def both() -> None:
            await self._ledger.save(run)
            await self._hand_over(run.id)

        await asyncio.shield(both())

    async def recover(self) -> None:
        """A row is stored before the engine hears of it, so the rows say what is unfinished."""
        for run_id in await self._ledger.in_motion():
            if run_id not in self._flights:
                await self.engine.drive(run_id)

    async def interrupt(self, workspace_id: str, run_id: str) -> None:
        await self._ledger.ask_to_cancel(workspace_id, run_id)
        await self._cancel_here(run_id)

    async def _cancel_here(self, run_id: str) -> None:
        if flight := self._flights.get(run_id):
            flight.turn.cancel()

    async def _stop_writing(self, _: str) -> None:
        """Once this has returned, nothing that was begun before the node's silence can still be sent."""
        writing = [each.task for each in self._flights.values() if each.turn.run and each.turn.run.journal.effects]
        for task in writing:
            task.cancel()
        await asyncio.gather(*writing, return_exceptions=True)

    async def _on_node_gone(self, node_id: str) -> None:
        """Apart, since the heartbeat must not wait for the engine."""
        self._in_background(self._take_over(node_id))

    def _in_background(self, work: Coroutine[Any, Any, None]) -> None:
        self._background.add(task := asyncio.create_task(work))
        task.add_done_callback(self._background.discard)

    async def _take_over(self, node_id: str) -> None:
        with contextlib.suppress(StoreUnavailable):  # housekeeping finds them within the minute
            await self.recover()
            await self.engine.take_over(node_id)

    async def _admit(self, run: Run, capability: Capability | None, quota: int | None) -> str:
        """The run that will serve the request: this one, or the one that holds its idempotency key."""
        try:
            await self._ledger.save(run, quota)
        except IntegrityError:
            first = await self._ledger.find(run.workspace_id, idempotency_key=run.request.idempotency_key or "")
            if first is None or not first.request.asks_the_same_as(run.request):
                message = "This idempotency key was used for another request. Use a new key."
                raise Problem("idempotency_conflict", message) from None
            return first.id
        if run.journal.effects:
            await self._hand_over(run.id)
        else:
            self._fly(run.id, partial(self._advance_at_once, run, capability), run)
        return run.id

    async def _hand_over(self, run_id: str) -> None:
        """Its row is stored, and that is enough to go on with if the engine's own store fails."""
        try:
            await self.engine.drive(run_id)
        except StoreUnavailable:
            self._in_background(self._on_engines_call(run_id))

    def _fly(
        self, run_id: str, work: Callable[[CancelScope], Coroutine[Any, Any, None]], run: Run | None = None
    ) -> _Flight:
        turn = CancelScope(run)
        flight = self._flights[run_id] = _Flight(turn, asyncio.create_task(work(turn)))
        flight.task.add_done_callback(lambda _: self._flights.get(run_id) is flight and self._flights.pop(run_id))
        return flight

    async def _on_engines_call(self, run_id: str) -> None:
        """Until the run is at rest, or another node's."""
        while not self._is_stopping:
            if (earlier := self._flights.get(run_id)) and not earlier.task.done():
                await asyncio.wait([earlier.task])
                continue
            await asyncio.wait([task := self._fly(run_id, partial(self._resume, run_id)).task])
            if not task.cancelled() and not isinstance(error := task.exception(), StaleRevision):
                if not isinstance(error, StoreUnavailable):
                    return
                await asyncio.sleep(_OUTAGE_PAUSE_SECONDS)

    async def _resume(self, run_id: str, turn: CancelScope) -> None:
        try:
            if run := await self._ledger.take(run_id):
                await self._node.catch_up()
                turn.is_cancelled |= run.is_cancelled
                await self._advance(run, None, turn)
        except (StaleRevision, StoreUnavailable):
            raise
        except Exception:
            log.exception("run could not be stored, and will be taken up again", extra={"runId": run_id})

    async def _advance_at_once(self, run: Run, capability: Capability | None, turn: CancelScope) -> None:
        try:
            await self._advance(run, capability, turn)
        except (StaleRevision, StoreUnavailable):
            if not run.stored.events:
                raise
            self._in_background(self._on_engines_call(run.id))

    async def _advance(self, run: Run, capability: Capability | None, turn: CancelScope) -> None:
        where = run.workspace_id, run.capability_id or ""
        harness = capability.harness if capability else await self._catalog.pinned(*where, run.harness_revision or 0)
        run.is_held = True
        await self._executor.advance(run, harness, turn)
        run.is_held = False
        if run.status == "input_required":
            self.engine.warm_up()
