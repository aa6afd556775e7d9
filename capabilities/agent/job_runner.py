"""Start, resume and cancel jobs, and hand them to the supervisor."""

import contextlib
import logging
from collections.abc import AsyncIterator, Sequence

from capabilities.agent import recall, transcript, verdict
from capabilities.agent.context import JobContext
from capabilities.agent.destinations import sites_in
from capabilities.agent.job import ACTIVE, FIRST_STEPS, Checkpoint, Job, JobRequest, ResumeJobRequest
from capabilities.agent.loop import AgentLoop
from capabilities.agent.models.chat import ChatMessage
from capabilities.agent.models.gateway import ModelGateway
from capabilities.agent.services import AgentServices
from capabilities.agent.store import JobStore, Superseded
from capabilities.agent.tools import function_definitions
from capabilities.basics import DAY_MS, Caller, Json, now_ms
from capabilities.errors import Problem, StoreUnavailable, internal_error
from capabilities.runs.periodic import MAINTENANCE_SECONDS, repeat
from capabilities.runs.supervisor import Supervisor, WorkKind
from capabilities.web.text import excerpt

log = logging.getLogger(__name__)


class JobRunner:
    def __init__(self, services: AgentServices, models: ModelGateway, *, max_jobs: int, keep_days: float) -> None:
        self.models = models
        self.store = JobStore(services.node)
        self.functions = function_definitions(services.built_in_tools)
        self._services = services
        self._keep_days = keep_days
        kind = WorkKind(
            name="job",
            concurrency=max_jobs,
            advance=self._claim_and_advance,
            conflict=Superseded,
            unclaimed_ids=self.store.unclaimed_ids,
        )
        self._supervisor = Supervisor(kind, services.engine, services.node)
        services.node.on("job", self._on_signal)

    @contextlib.asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        async with contextlib.aclosing(self.models), self._supervisor.running():
            if self._keep_days:
                self._supervisor.in_background(repeat(self._prune, MAINTENANCE_SECONDS))
            yield

    async def start(self, caller: Caller, request: JobRequest, job_id: str | None = None) -> Job:
        await self._services.vault.logins.require(caller.workspace_id, request.account_refs)
        job = Job(caller.workspace_id, caller.principal_id, self._with_chosen_model(request))
        job.id = job_id or job.id
        job.progress.sites = sites_in(f"{request.task}\n{request.context}")
        job.progress.unmet = verdict.named_in(request.task)
        await self.store.add(job)
        self._supervisor.in_background(self._enqueue(job.id))
        return job

    async def resume(self, caller: Caller, job: Job, wanted: ResumeJobRequest) -> Job:
        """Queue a partial or failed job again, with a new budget and the rights of whoever resumes it."""
        if wanted.outcome and caller.is_restricted:
            raise Problem("forbidden", "This key may not write by itself, so it cannot say whether a write landed.")
        not_options = {"message", "outcome", "approve", "provider", "model"}
        changed = wanted.model_dump(include=wanted.model_fields_set - not_options)
        if wanted.provider and wanted.model:
            changed |= {"provider": wanted.provider, "model": wanted.model}
        request = self._with_chosen_model(job.request.model_copy(update=changed))
        messages = await self.store.messages(job.id)

        def reopen(stored: Job, log_length: int) -> Sequence[Json | ChatMessage]:
            if stored.status not in ("partial", "failed") or stored.epoch != job.epoch:
                message = f"Only a partial or a failed job can be resumed. This is {stored.status}."
                raise Problem("stale_revision", message)
            news = f'The job was resumed, with the approval "{request.approval}".'
            news += _approve_held(stored, wanted.approve)
            if wanted.outcome:
                news += _declare_outcome(stored, wanted.outcome)
            stored.request, stored.principal_id = request, caller.principal_id
            _reset_for_resume(stored, log_length, wanted.message)
            return [*transcript.results_for_unanswered(messages), {"type": "system", "content": news}]

        resumed = await self.store.amend(job, reopen)
        self._supervisor.in_background(self._enqueue(job.id))
        return resumed

    async def cancel(self, job: Job) -> Job:
        def end(stored: Job, _: int) -> Sequence[Json]:
            if stored.status not in ACTIVE:
                return []
            return [verdict.abort(stored, "The job was cancelled.", is_cancelled=True)]

        if job.status not in ACTIVE:
            return job
        job = await self.store.amend(job, end)
        if job.status == "cancelled":
            await self._on_signal(f"{job.id} cancelled")
            await self._stop_batches(job)
            for attempt in job.progress.attempts:
                if attempt.run_id and attempt.state == "waiting":
                    await self._services.waiting_runs.cancel(Caller(job.workspace_id, job.principal_id), attempt.run_id)
            await recall.leave_episode(self._services.memories, job)
        return job

    async def _stop_batches(self, job: Job) -> None:
        """Their rows would otherwise wait for an answer that never comes."""
        for attempt in job.progress.attempts:
            if attempt.batch_id and attempt.state == "waiting":
                await self._services.batches.stop(job.workspace_id, job.principal_id, attempt.batch_id)

    def _with_chosen_model(self, request: JobRequest) -> JobRequest:
        return request.model_copy(update=vars(self.models.choose(request.provider, request.model)))

    async def _enqueue(self, job_id: str) -> None:
        with contextlib.suppress(StoreUnavailable):  # the row is stored, so it is found within the minute
            await self._supervisor.enqueue(job_id)

    async def _prune(self) -> None:
        await self.store.prune(now_ms() - int(self._keep_days * DAY_MS))

    async def _on_signal(self, subject: str) -> None:
        job_id, _, status = subject.partition(" ")
        if status == "cancelled" and (task := self._supervisor.tasks.get(job_id)):
            task.cancel()

    async def _claim_and_advance(self, job_id: str) -> None:
        if not (job := await self.store.claim(job_id)):
            return
        await self._services.node.catch_up()
        context = JobContext(job, self.store, self._services)
        try:
            await AgentLoop(context, self.models, self.functions).run()
        except (Superseded, StoreUnavailable):
            raise
        except Exception:
            log.exception("job broke", extra={"jobId": job.id})
            await context.save(verdict.abort(job, internal_error().message))
            await recall.leave_episode(self._services.memories, job)
        await self._stop_batches(job)
        log.info("job ended", extra={"jobId": job.id, "status": job.status, "steps": job.progress.steps})


def _approve_held(job: Job, write_ids: Sequence[str]) -> str:
    """Approve these held writes and no others, and return that as text for the job's log."""
    held = job.progress.held
    if unknown := set(write_ids) - {each.id for each in held}:
        raise Problem("invalid_request", f"approve: {excerpt(min(unknown))} is not among this job's held_writes.")
    for each in held:
        each.is_approved = each.id in write_ids
    return "".join(f" The caller approves: {each.what}." for each in held if each.is_approved)


def _declare_outcome(job: Job, outcome: str) -> str:
    """Settle the job's unconfirmed writes on the caller's word, and return that as text for its log."""
    unconfirmed = [attempt for attempt in job.progress.attempts if attempt.is_unconfirmed]
    if not unconfirmed:
        advice = "A run in doubt is settled with `unbrowse reconcile`."
        raise Problem("invalid_request", f"outcome: this job has no unconfirmed write from its browser. {advice}")
    for attempt in unconfirmed:
        attempt.declare(has_landed=outcome == "landed")
    return "".join(f" The caller says of {attempt.what}: {outcome}." for attempt in unconfirmed)


def _reset_for_resume(job: Job, log_length: int, message: str) -> None:
    job.status, job.summary, job.finished_at = "queued", None, None
    progress = job.progress
    # A step that broke off has made an attempt, and has not been counted.
    progress.steps = max([progress.steps, *(attempt.step for attempt in progress.attempts)])
    progress.checkpoint = Checkpoint(first_entry=log_length, step_limit=progress.steps + FIRST_STEPS, briefing=message)
    progress.remaining = []
    progress.sites = list(dict.fromkeys([*progress.sites, *sites_in(message)]))
