"""Start, advance and finish runs, whoever asks.

A run is advanced in a task of the server's own, so a caller that disconnects cancels nothing.
Its id and its outcome are on disk before any caller sees them.
"""

import asyncio
import contextlib
import logging
import time
from collections import Counter
from collections.abc import AsyncIterator
from dataclasses import dataclass, field
from functools import partial

from sqlalchemy.exc import IntegrityError

from capabilities.accounts.vault import Vault
from capabilities.basics import Caller, Json
from capabilities.errors import Problem, internal_error
from capabilities.harness.model import Harness
from capabilities.harness.slots import check_inputs
from capabilities.registry.capability import Capability
from capabilities.registry.catalog import Catalog
from capabilities.replay.execution import Execution
from capabilities.runs.ledger import Ledger
from capabilities.runs.limits import check_budget, check_destination
from capabilities.runs.request import RunRequest
from capabilities.runs.requirements import Asking, Requirement
from capabilities.runs.run import Run
from capabilities.runs.states import IN_MOTION
from capabilities.signing_in.execution import Call, SignedIn
from capabilities.signing_in.needs import Needs
from capabilities.web.messages import Request, Response, Transport
from capabilities.web.urls import is_web_url

log = logging.getLogger(__name__)
_MOST_SUGGESTED = 20


@dataclass
class _Flight:
    run: Run
    is_stored: bool
    task: "asyncio.Task[None]" = field(init=False)
    timer: asyncio.Timeout | None = None
    is_cancelled: bool = False


class Runner:
    def __init__(
        self, ledger: Ledger, catalog: Catalog, vault: Vault, signed_in: SignedIn, send: Transport, asking: Asking
    ) -> None:
        self._ledger, self._catalog, self._vault, self._signed_in = ledger, catalog, vault, signed_in
        self._send, self.asking = send, asking
        self.answers_given: Counter[str] = Counter()
        """Logins and codes, by workspace. A run does not begin to wait for one that came while it was working."""
        self._flights: dict[str, _Flight] = {}

    @contextlib.asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        """Reads that a stop cut short are safe to send again, so they are taken up at the next start."""
        for run in await self._ledger.in_motion():
            run.record("DecisionRecorded", {"reason": "The server restarted, so the read began again."})
            await self.take_up(run)
        try:
            yield
        finally:
            tasks = [flight.task for flight in self._flights.values()]
            for task in tasks:
                task.cancel()
            await asyncio.gather(*tasks, return_exceptions=True)

    async def start(self, caller: Caller, request: RunRequest) -> Run:
        """The finished run, or the run as it stands when the caller's deadline has passed."""
        if not (request.capability or request.task or request.target_url):
            raise Problem("invalid_request", "Say what to run: give `capability`, with its `input`.")
        if request.authorization_ref:
            raise Problem("invalid_request", "This version runs reads only, so leave out authorizationRef.")
        await self._vault.logins.require(caller.workspace_id, request.account_refs)
        capability = await self._catalog.get(caller.workspace_id, request.capability) if request.capability else None
        run = Run(caller.workspace_id, caller.principal_id, request)
        run.record("RunAccepted", {}, actor=caller.principal_id)
        if capability:
            run.request = request.model_copy(update={"capability": capability.id})
            run.capability_id, run.harness_revision = capability.id, capability.revision
            run.record("PackagePinned", {"capabilityId": capability.id, "harnessRevision": capability.revision})
        # Shielded, so that a key is never left taken by a run that nothing advances.
        admitted = (
            await asyncio.shield(self._admit(run, capability))
            if request.idempotency_key
            else await self._admit(run, capability)
        )
        return await self._wait(admitted, request.deadline_ms)

    async def take_up(self, run: Run) -> None:
        """Advance a stored run from its first operation, on the revision that it is pinned to."""
        harness = await self._catalog.pinned(run.workspace_id, run.capability_id or "", run.harness_revision or 0)
        await self._ledger.update(run)
        self._launch(run, harness, is_stored=True, unproved=True)

    async def get(self, workspace_id: str, run_id: str, deadline_ms: int = 0) -> Run:
        flight = self._flights.get(run_id)
        if flight and flight.run.workspace_id == workspace_id:
            return await self._wait(flight.run, deadline_ms)
        if run := await self._ledger.find(workspace_id, id=run_id):
            return run
        raise Problem("not_found", f"No run has the id {run_id[:80]!r}.")

    async def interrupt(self, workspace_id: str, run_id: str) -> Run:
        run = await self.get(workspace_id, run_id)
        if (flight := self._flights.get(run_id)) and run.status in IN_MOTION:
            flight.is_cancelled = True
            if flight.timer and not flight.timer.expired():
                flight.timer.reschedule(0)
            await asyncio.shield(flight.task)
        return run

    async def _admit(self, run: Run, capability: Capability | None) -> Run:
        """The run that will serve the request: this one, or the one that holds its idempotency key."""
        if key := run.request.idempotency_key:
            try:
                await self._ledger.add(run)
            except IntegrityError:
                first = await self._ledger.find(run.workspace_id, idempotency_key=key)
                if first is None or not first.request.asks_the_same_as(run.request):
                    message = "This idempotency key was used for another request. Use a new key."
                    raise Problem("idempotency_conflict", message) from None
                return await self.get(run.workspace_id, first.id)
        unproved = capability is not None and capability.lifecycle == "candidate"
        self._launch(run, capability.harness if capability else None, bool(key), unproved)
        return run

    def _launch(self, run: Run, harness: Harness | None, is_stored: bool, unproved: bool) -> None:
        flight = self._flights[run.id] = _Flight(run, is_stored)
        flight.task = asyncio.create_task(self._advance(flight, harness, unproved))
        flight.task.add_done_callback(lambda _: self._flights.get(run.id) is flight and self._flights.pop(run.id))

    async def _wait(self, run: Run, deadline_ms: int) -> Run:
        if flight := self._flights.get(run.id):
            await asyncio.wait([flight.task], timeout=deadline_ms / 1000)
            if run.status in IN_MOTION and not flight.is_stored:
                await self._store(flight)
            if run.status not in IN_MOTION:
                await asyncio.shield(flight.task)
        return run

    async def _store(self, flight: _Flight) -> None:
        # The writer keeps order, so an update queued after this insert cannot overtake it.
        was_stored, flight.is_stored = flight.is_stored, True
        await (self._ledger.update if was_stored else self._ledger.add)(flight.run)

    async def _advance(self, flight: _Flight, harness: Harness | None, unproved: bool) -> None:
        run, began = flight.run, time.perf_counter()
        try:
            if harness is None:
                run.move_to("failed", await self._next_steps(run), _no_capability())
            else:
                run.move_to("succeeded", await self._execute(flight, harness))
        except TimeoutError:
            late = Problem(
                "timeout", f"The run gave up after {run.request.timeout_ms} ms. Try again, or raise timeoutMs."
            )
            if flight.is_cancelled:  # a cancellation is a timeout brought forward
                run.move_to("cancelled")
            else:
                run.move_to("failed", problem=late)
        except Needs as needs:
            run.require(Requirement.of(needs, run.id, self.asking))
        except Problem as problem:
            run.move_to("failed", problem=problem)
        except Exception:
            log.exception("run %s broke", run.id)
            run.move_to("failed", problem=internal_error())
        run.duration_ms = round((time.perf_counter() - began) * 1000, 1)
        await self._store(flight)
        if unproved and run.status == "succeeded":
            await self._catalog.mark_validated(run.workspace_id, run.capability_id or "", run.harness_revision or 0)

    async def _execute(self, flight: _Flight, harness: Harness) -> Json:
        run = flight.run

        async def send(request: Request) -> Response:
            check_destination(run.request, request.url)
            run.calls += 1
            return await self._send(request)

        inputs = check_inputs(harness.slots, run.request.input)
        check_budget(run.request, harness)
        if flight.is_cancelled:
            raise TimeoutError
        if run.status == "accepted":
            run.move_to("working")
        async with asyncio.timeout(run.request.timeout_ms / 1000) as flight.timer:
            if harness.sign_in is None:
                return await Execution(harness, inputs, send, run.record).run()
            while True:
                seen = self.answers_given[run.workspace_id]
                try:
                    login = await self._signed_in.choose(run.workspace_id, harness, run.account_refs)
                    limit = partial(check_destination, run.request)
                    return await self._signed_in.run(Call(harness, inputs, login, send, run.id, run.record, limit))
                except Needs:
                    if seen == self.answers_given[run.workspace_id]:
                        raise

    async def _next_steps(self, run: Run) -> Json:
        run.record(
            "DecisionRecorded", {"reason": "No capability was named, and this version does not choose one by task."}
        )
        url = run.request.target_url
        known = (await self._catalog.all(run.workspace_id))[-_MOST_SUGGESTED:]
        return {
            "next": {"tool": "unbrowse.browse.open"} | ({"url": url} if url and is_web_url(url) else {}),
            "capabilities": [
                {"id": each.id, "title": each.harness.metadata.title, "inputs": list(each.harness.slots)}
                for each in known
            ],
        }


def _no_capability() -> Problem:
    advice = "Run one of result.capabilities by its id, or teach the task with unbrowse_browse_open."
    return Problem("no_capability", f"No capability was named for this task. {advice}")
