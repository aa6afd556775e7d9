"""The agent as the run engine sees it: the one who takes a task that no capability serves."""

import contextlib
from dataclasses import dataclass

from capabilities.agent.attempts import Attempt
from capabilities.agent.job import JobRequest
from capabilities.agent.job_runner import JobRunner
from capabilities.basics import Caller, Json
from capabilities.codecs.json import as_json
from capabilities.errors import Problem
from capabilities.replay.journal import EffectState, WriteEffect
from capabilities.runs.delegation import Approval, JobReport
from capabilities.runs.ledger import Ledger
from capabilities.runs.run import Run


@dataclass(frozen=True)
class JobDelegate:
    daemon: JobRunner
    ledger: Ledger

    async def begin(self, job_id: str, run: Run, approval: Approval) -> None:
        asked = run.request
        if not await self.daemon.store.find(job_id):
            task = {
                "task": f"{asked.task}" + (f"\nStart at {asked.target_url}" if asked.target_url else ""),
                "context": f"Values: {as_json(asked.input)}" if asked.input else "",
            }
            limits = {"allowed_destinations": asked.allowed_destinations, "account_refs": asked.account_refs}
            request = JobRequest.parse({**task, "approval": approval, **limits})
            await self.daemon.start(Caller(run.workspace_id, run.principal_id), request, job_id)

    async def wait(self, job_id: str) -> None:
        async with contextlib.aclosing(self.daemon.store.changes(job_id)) as changes:
            async for _ in changes:
                pass

    async def end(self, job_id: str) -> JobReport:
        if not (job := await self.daemon.store.find(job_id)):
            raise Problem("agent_stopped", "The agent's job has been deleted.")
        job = await self.daemon.cancel(job)
        progress, effects, answers = job.progress, list[WriteEffect](), dict[str, Json]()
        has_written = any(attempt.writes and attempt.state == "done" for attempt in progress.attempts)
        for attempt in progress.attempts:
            answer = attempt.answer
            if attempt.run_id and (run := await self.ledger.find(job.workspace_id, id=attempt.run_id)):
                effects += [effect for effect in run.journal.effects if effect.may_have_landed]
                answer = {"input": run.inputs, "result": run.result}
            elif attempt.kind == "page_write" and attempt.may_have_landed:
                effects.append(_as_effect(attempt))
            if answer and attempt.state == "done" and attempt.writes == has_written:
                answers[as_json([attempt.capability, attempt.inputs])] = {"capability": attempt.capability, **answer}
        # A run is in doubt about its last write alone, so that is the place for one that nothing has confirmed.
        effects.sort(key=lambda effect: effect.state != "confirmed")
        learned, is_complete = progress.learned[-1] if progress.learned else None, job.status == "complete"
        return JobReport(is_complete, job.summary or "", progress.tokens, effects, learned, list(answers.values()))


def _as_effect(attempt: Attempt) -> WriteEffect:
    state: EffectState = "confirmed" if attempt.state == "done" else "uncertain"
    return WriteEffect(
        f"step_{attempt.step}", state=state, request=attempt.what, is_acknowledged=attempt.state == "done"
    )
