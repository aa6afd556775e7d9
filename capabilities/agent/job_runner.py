"""Start, resume and cancel jobs, and see that each is worked on by one task at a time."""

import asyncio
import contextlib
import logging
from collections.abc import AsyncIterator, Coroutine, Sequence
from typing import Any

from capabilities.agent import transcript, verdict
from capabilities.agent.context import JobContext
from capabilities.agent.destinations import sites_in
from capabilities.agent.job import ACTIVE, FIRST_STEPS, Checkpoint, Job, JobRequest, ResumeJobRequest
from capabilities.agent.loop import AgentLoop
from capabilities.agent.models.chat import ChatMessage
from capabilities.agent.models.gateway import ModelGateway
from capabilities.agent.store import JobStore, Superseded
from capabilities.basics import Caller, Json, now_ms
from capabilities.core import Core
from capabilities.errors import Problem, StoreUnavailable, internal_error
from capabilities.runs.maintenance import forever
from mcp_server.auth.keys import Keys
from mcp_server.settings import Settings

log = logging.getLogger(__name__)
_TIDYING_SECONDS = 60
_OUTAGE_PAUSE_SECONDS = 1


class JobRunner:
    def __init__(self, core: Core, keys: Keys, settings: Settings) -> None:
        self.models, self.store = ModelGateway(settings), JobStore(core.node)
        self._core, self._keys, self._keep_days = core, keys, settings.keep_runs_days
        self._flights: dict[str, asyncio.Task[None]] = {}
        self._background: set[asyncio.Task[None]] = set()
        self._is_stopping = False
        core.runner.engine.serve_jobs(self._on_engines_call, settings.max_jobs)
        core.node.on("job", self._on_signal)
        core.node.on("node_gone", self._on_node_gone)

    @contextlib.asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        """A stop leaves each job as it is stored, for the next start or another node."""
        self._in_background(forever(self._tidy, _TIDYING_SECONDS))
        try:
            yield
        finally:
            self._is_stopping = True
            tasks = [*self._flights.values(), *self._background]
            for task in tasks:
                task.cancel()
            await asyncio.gather(*tasks, return_exceptions=True)
            await self.models.close()

    async def start(self, caller: Caller, request: JobRequest, job_id: str | None = None) -> Job:
        await self._core.vault.logins.require(caller.workspace_id, request.account_refs)
        job = Job(caller.workspace_id, caller.principal_id, self._with_its_model(request))
        job.id, job.progress.sites = job_id or job.id, sites_in(f"{request.task}\n{request.context}")
        job.progress.unmet = verdict.quoted_in(request.task)
        await self.store.add(job)
        self._in_background(self._queue(job))
        return job

    async def resume(self, caller: Caller, job: Job, terms: ResumeJobRequest) -> Job:
        """With a new budget, and the rights of whoever resumes it."""
        if terms.outcome and caller.is_restricted:
            raise Problem("forbidden", "This key may not write by itself, so it cannot say whether a write landed.")
        changed = terms.model_dump(include=terms.model_fields_set - {"message", "outcome", "provider", "model"})
        changed |= {"provider": terms.provider, "model": terms.model} if terms.provider and terms.model else {}
        request = self._with_its_model(job.request.model_copy(update=changed))
        messages = [ChatMessage.from_record(each.content) for each in await self.store.entries(job.id, "message")]

        def reopen(stored: Job, entries: int) -> Sequence[Json | ChatMessage]:
            if stored.status not in ("partial", "failed") or stored.epoch != job.epoch:
                raise Problem(
                    "stale_revision", f"Only a partial or a failed job can be resumed. This is {stored.status}."
                )
            progress, news = stored.progress, f'The job was resumed, with the approval "{request.approval}".'
            unconfirmed = [attempt for attempt in progress.attempts if attempt.is_unconfirmed]
            if terms.outcome and not unconfirmed:
                advice = "A run in doubt is settled with `unbrowse reconcile`."
                raise Problem(
                    "invalid_request", f"outcome: this job has no unconfirmed write from its browser. {advice}"
                )
            for attempt in unconfirmed if terms.outcome else ():
                attempt.declare(has_landed=terms.outcome == "landed")
                news += f" The caller says of {attempt.what}: {terms.outcome}."
            stored.status, stored.summary, stored.finished_at = "queued", None, None
            stored.request, stored.principal_id = request, caller.principal_id
            progress.steps = max(
                [progress.steps, *(attempt.step for attempt in progress.attempts)]
            )  # one may have broken off
            progress.checkpoint, progress.remaining = Checkpoint(entries, progress.steps + FIRST_STEPS), []
            progress.checkpoint.briefing = terms.message
            progress.sites = list(dict.fromkeys([*progress.sites, *sites_in(terms.message)]))
            return [*transcript.left_out(messages), {"type": "system", "content": news}]

        resumed = await self.store.amend(job, reopen)
        self._in_background(self._queue(resumed))
        return resumed

    async def cancel(self, job: Job) -> Job:
        def end(stored: Job, _: int) -> Sequence[Json]:
            return (
                [verdict.break_off(stored, "The job was cancelled.", is_cancelled=True)]
                if stored.status in ACTIVE
                else []
            )

        if job.status not in ACTIVE or (job := await self.store.amend(job, end)).status != "cancelled":
            return job
        await self._on_signal(f"{job.id} cancelled")
        for attempt in (each for each in job.progress.attempts if each.run_id and each.state == "waiting"):
            await self._core.waiting_runs.cancel(Caller(job.workspace_id, job.principal_id), attempt.run_id)
        return job

    def _with_its_model(self, request: JobRequest) -> JobRequest:
        return request.model_copy(update=vars(self.models.choose(request.provider, request.model)))

    async def _queue(self, job: Job) -> None:
        """Its row is stored, so it is found within the minute if the engine's own store fails now."""
        with contextlib.suppress(StoreUnavailable):
            await self._core.runner.engine.drive_job(job.id, job.epoch)

    async def _tidy(self) -> None:
        await self._recover()
        if self._keep_days:
            await self.store.prune(now_ms() - int(self._keep_days * 86_400_000))

    async def _recover(self) -> None:
        with contextlib.suppress(StoreUnavailable):  # it is tried again within the minute
            for job_id, epoch in await self.store.unclaimed():
                if job_id not in self._flights:
                    await self._core.runner.engine.drive_job(job_id, epoch)

    async def _on_node_gone(self, _: str) -> None:
        """Apart, since the heartbeat must not wait for the engine."""
        self._in_background(self._recover())

    def _in_background(self, work: Coroutine[Any, Any, None]) -> None:
        self._background.add(task := asyncio.create_task(work))
        task.add_done_callback(self._background.discard)

    async def _on_signal(self, subject: str) -> None:
        job_id, _, status = subject.partition(" ")
        if status == "cancelled" and (flight := self._flights.get(job_id)):
            flight.cancel()

    async def _on_engines_call(self, job_id: str) -> None:
        """A job that is resumed at once may find its last flight still landing."""
        if (earlier := self._flights.get(job_id)) and (job := await self.store.find(job_id)) and job.status == "queued":
            await asyncio.wait([earlier], timeout=_OUTAGE_PAUSE_SECONDS * 10)
        if self._is_stopping or not ((earlier := self._flights.get(job_id)) is None or earlier.done()):
            return
        self._flights[job_id] = flight = asyncio.create_task(self._fly(job_id))
        await asyncio.wait([flight])
        if self._flights.get(job_id) is flight:
            del self._flights[job_id]

    async def _fly(self, job_id: str) -> None:
        while True:
            try:
                if job := await self.store.take(job_id):
                    await self._core.node.catch_up()
                    await self._work(JobContext(job, self.store, self._core, self._keys))
                return
            except Superseded:
                return
            except StoreUnavailable:
                await asyncio.sleep(_OUTAGE_PAUSE_SECONDS)

    async def _work(self, context: JobContext) -> None:
        job = context.job
        try:
            await AgentLoop(context, self.models).to_the_end()
        except (Superseded, StoreUnavailable):
            raise
        except Exception:
            log.exception("job broke", extra={"jobId": job.id})
            await context.save(verdict.break_off(job, internal_error().message))
        log.info("job ended", extra={"jobId": job.id, "status": job.status, "steps": job.progress.steps})
