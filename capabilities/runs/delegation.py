"""Hand a task that no capability serves to the agent, and give the run only what was then checked."""

import hashlib
import json
import secrets
from collections.abc import Callable, Sequence
from contextlib import AbstractAsyncContextManager
from dataclasses import dataclass
from functools import partial
from typing import Literal, Protocol

from capabilities.basics import Json
from capabilities.errors import Problem
from capabilities.harness.model import Harness
from capabilities.registry.capability import Capability
from capabilities.registry.catalog import Catalog
from capabilities.registry.discovery.query import ParsedQuery
from capabilities.replay.journal import WriteEffect
from capabilities.runs.ledger import Ledger
from capabilities.runs.permissions import WritePermissions
from capabilities.runs.request import RunRequest
from capabilities.runs.requirement_factory import InputRequired, RequirementFactory
from capabilities.runs.run import Run
from capabilities.runs.states import IN_PROGRESS
from capabilities.runs.writes import Cancelled
from capabilities.web.text import comparable, excerpt

Approval = Literal["suggest", "auto-edit", "full-auto"]
_AGENT = "agent"
_PROVED = ("validated", "published")
_DEFAULT_TIMEOUT_MS = RunRequest().timeout_ms
_AGENT_TIMEOUT_MS = 900_000  # in place of the default, which is meant for a few requests


@dataclass(frozen=True)
class JobReport:
    """What a job that has ended did, by the server's own records."""

    is_complete: bool
    summary: str
    tokens: int
    effects: Sequence[WriteEffect]
    learned: str | None
    answers: Sequence[Json]
    """Each `capability`, `input` and `result` that it got: of its writes, if it made any."""


def task_in_words(request: RunRequest, write_json: Callable[[Json], str]) -> tuple[str, str]:
    """Word a run's request as an instruction, and a line with its values if it has any."""
    instruction = request.task or ""
    if request.target_url:
        instruction += f"\nStart at {request.target_url}"
    values = f"Values: {write_json(request.input)}" if request.input else ""
    return instruction, values


def _task_for_people(request: RunRequest) -> str:
    """The task as it is shown for approval. The stored lock of a delegated write is a digest of this text."""
    instruction, values = task_in_words(request, partial(json.dumps, ensure_ascii=False))
    return f"{instruction}\n{values}" if values else instruction


class Delegate(Protocol):
    async def begin(self, job_id: str, run: Run, approval: Approval) -> None:
        """Start a job for the run's task, unless a job has that id already."""

    async def wait(self, job_id: str) -> None: ...

    async def end(self, job_id: str) -> JobReport:
        """Report what the job did. Cancel it first if it is still at work."""


@dataclass(kw_only=True)
class Delegator:
    ledger: Ledger
    catalog: Catalog
    permissions: WritePermissions
    requirement_factory: RequirementFactory
    agent: Delegate | None = None
    """Set at the start, if the server has a model."""

    async def would_take(self, run: Run) -> bool:
        """Whether the agent may be given the run's task."""
        # A budget counts requests, and nobody can say how many a browser will make.
        if not (self.agent and run.request.task) or run.by_job or run.request.budget or run.request.authorization_ref:
            return False
        try:
            if not ParsedQuery(run.request.task).plainly_changes_a_site:
                return not await self.permissions.only_reads(run.principal_id)
            return await self.permissions.policy_for(run) != "owner"
        except Problem:
            return False

    async def hand_over(self, run: Run, within: Callable[[int], AbstractAsyncContextManager[None]]) -> Harness | None:
        """Have the agent do the task. Return the read that checks its answer, or None if the run has succeeded."""
        if self.agent is None:
            raise Problem("no_capability", "The task was handed to the agent, which no longer has a model.")
        approval = await self._approval(run)
        if not (job_id := run.handed_to):
            if approval != "suggest":
                await self._lock(run)
            job_id = secrets.token_hex(16)
            run.record_decision(f"The agent has the task, as job {job_id}.", jobId=job_id)
            run.state_revision += 1
            await self.ledger.save(run)
        await self.agent.begin(job_id, run, approval)
        timeout_ms = _AGENT_TIMEOUT_MS if run.request.timeout_ms == _DEFAULT_TIMEOUT_MS else run.request.timeout_ms
        cause = "The agent did not finish the task."
        try:
            async with within(timeout_ms):
                await self.agent.wait(job_id)
        except (TimeoutError, Cancelled):
            cause = f"The agent was stopped before it had finished (timeoutMs is {timeout_ms})."
        report = await self.agent.end(job_id)
        await self._record_report(run, report)
        summary = f"Its job {job_id} says: {excerpt(report.summary, 1000)}"
        if not report.is_complete or run.journal.doubted:
            raise Problem("agent_stopped", f"{cause} {summary}")
        answers = report.answers
        if not report.effects:
            tools = await self._checked_reads(run, answers)
            if not tools:
                message = f"No tool stands behind the agent's answer, so it is not checked. {summary}"
                raise Problem("agent_stopped", message)
            if len(tools) == 1:
                reason = f"Ran {tools[0].id} with the agent's inputs, to check its answer."
                run.record_decision(reason, inputs=answers[0]["input"])
                run.pin(tools[0])
                return tools[0].harness
        if len(answers) == 1:
            run.succeed(answers[0]["result"] or {}, checks=1)
        else:
            run.succeed({"parts": list(answers)}, checks=len(answers))
        return None

    def is_chosen(self, run: Run) -> bool:
        return bool(run.handed_to) or run.answers("capability").get("capability") == _AGENT

    async def offer(self, run: Run, required: InputRequired) -> None:
        """Add the agent to a choice among tools that may or may not fit."""
        for choice in required.requirements:
            if choice.about == "capability" and await self.would_take(run):
                label = "None of these: let the server's agent do it"
                choice.options.append({"id": _AGENT, "label": label, "value": _AGENT})
                choice.reason = f"{choice.situation} Choose one of the options."

    async def _checked_reads(self, run: Run, answers: Sequence[Json]) -> list[Capability]:
        """The tools that gave these answers, or none unless all can be trusted.

        A single one is checked by being run again. Several answers are taken as they came, so from proved tools only.
        """
        tools = []
        for answer in answers:
            tool = await self.catalog.find(run.workspace_id, answer["capability"])
            if tool is None or tool.harness.changes_a_site or (len(answers) > 1 and tool.lifecycle not in _PROVED):
                return []
            tools.append(tool)
        return tools

    async def _approval(self, run: Run) -> Approval:
        query = ParsedQuery(run.request.task or "")
        if not query.plainly_changes_a_site:
            return "suggest"
        if not (run.handed_to or run.answers("write") or await self.permissions.policy_for(run) == "allow"):
            raise InputRequired([self.requirement_factory.for_hand_over(_task_for_people(run.request))])
        return "full-auto" if query.is_drastic else "auto-edit"

    async def _lock(self, run: Run) -> None:
        """Lock out other runs of the same task. With no tool to compare, the same words stand for the same write."""
        words = f"{run.workspace_id} {comparable(_task_for_people(run.request))}"
        await self.ledger.save(run)
        if holder := await self.ledger.lock_write(run, hashlib.sha256(words.encode()).hexdigest()):
            is_at_work = holder.status in IN_PROGRESS
            advice = "is being done" if is_at_work else "may have landed. Settle it with unbrowse_reconcile"
            message = f"Nothing was sent: the same task, in {holder.id}, {advice}."
            raise Problem("write_blocked", message, {"blockedBy": holder.id})

    async def _record_report(self, run: Run, report: JobReport) -> None:
        said = f"The agent's own words, which are not checked: {excerpt(report.summary, 2000)}"
        run.record_decision(said, tokens=report.tokens)
        run.journal.effects = list(report.effects)
        if report.learned and (tool := await self.catalog.find(run.workspace_id, report.learned)):
            made = {"capabilityId": tool.id, "harnessRevision": tool.revision, "lifecycle": tool.lifecycle}
            run.record("CandidateCompiled", made)
