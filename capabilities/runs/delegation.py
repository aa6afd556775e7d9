"""Hand a task that no capability serves to the agent, and give the run only what was then checked."""

import hashlib
import json
import secrets
from collections.abc import Callable, Sequence
from contextlib import AbstractAsyncContextManager
from dataclasses import dataclass
from typing import Literal, Protocol

from capabilities.basics import Json
from capabilities.errors import Problem
from capabilities.harness.model import Harness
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
_USUAL_TIMEOUT_MS, _AGENTS_TIMEOUT_MS = RunRequest().timeout_ms, 900_000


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


class Delegate(Protocol):
    async def begin(self, job_id: str, run: Run, approval: Approval) -> None:
        """Unless a job has that id already."""

    async def wait(self, job_id: str) -> None: ...

    async def end(self, job_id: str) -> JobReport:
        """It is cancelled if it is still at work."""


class Delegator:
    def __init__(
        self, ledger: Ledger, catalog: Catalog, permissions: WritePermissions, requirement_factory: RequirementFactory
    ) -> None:
        self.agent: Delegate | None = None
        self._ledger, self._catalog, self._permissions, self._requirement_factory = (
            ledger,
            catalog,
            permissions,
            requirement_factory,
        )

    async def would_take(self, run: Run) -> bool:
        """A budget counts requests, and nobody can say how many a browser will make."""
        if not (self.agent and run.request.task) or run.by_job or run.request.budget or run.request.authorization_ref:
            return False
        try:
            return (
                not ParsedQuery(run.request.task).plainly_changes_a_site
                or await self._permissions.policy_for(run) != "owner"
            )
        except Problem:
            return False

    async def hand_over(self, run: Run, within: Callable[[int], AbstractAsyncContextManager[None]]) -> Harness | None:
        """The read that is left to do, or nothing if the run has succeeded."""
        if self.agent is None:
            raise Problem("no_capability", "The task was handed to the agent, which no longer has a model.")
        approval = await self._approval(run)
        if not (job_id := run.handed_to):
            if approval != "suggest":
                await self._take_turn(run)
            job_id = secrets.token_hex(16)
            run.record("DecisionRecorded", {"reason": f"The agent has the task, as job {job_id}.", "jobId": job_id})
            run.state_revision += 1
            await self._ledger.save(run)
        await self.agent.begin(job_id, run, approval)
        timeout_ms = _AGENTS_TIMEOUT_MS if run.request.timeout_ms == _USUAL_TIMEOUT_MS else run.request.timeout_ms
        cause = "The agent did not finish the task."
        try:
            async with within(timeout_ms):
                await self.agent.wait(job_id)
        except (TimeoutError, Cancelled):
            cause = f"The agent was stopped before it had finished (timeoutMs is {timeout_ms})."
        report = await self.agent.end(job_id)
        await self._note(run, report)
        if not report.is_complete or run.journal.doubted:
            raise Problem("agent_stopped", f"{cause} Its job {job_id} says: {excerpt(report.summary, 1000)}")
        tools = [await self._catalog.find(run.workspace_id, each["capability"]) for each in report.answers]
        # One that is run again is checked by that. Several are taken as they came, from tools that have been proved.
        is_checked = all(t and not t.harness.writes and (len(tools) == 1 or t.lifecycle in _PROVED) for t in tools)
        if not (report.effects or (tools and is_checked)):
            said = f"Its job {job_id} says: {excerpt(report.summary, 1000)}"
            raise Problem("agent_stopped", f"No tool stands behind the agent's answer, so it is not checked. {said}")
        if report.effects or len(tools) > 1:
            only = (report.answers[0]["result"] or {}) if len(tools) == 1 else None
            run.succeed({"parts": list(report.answers)} if only is None else only, len(tools))
            return None
        assert tools[0] is not None
        reason = f"Ran {tools[0].id} with the agent's inputs, to check its answer."
        run.record("DecisionRecorded", {"reason": reason, "inputs": report.answers[0]["input"]})
        run.pin(tools[0])
        return tools[0].harness

    def is_chosen(self, run: Run) -> bool:
        return bool(run.handed_to) or run.answers("capability").get("capability") == _AGENT

    async def offer(self, run: Run, asks: InputRequired) -> None:
        """Beside the tools that may or may not fit."""
        for asked in (each for each in asks.requirements if each.about == "capability"):
            if await self.would_take(run):
                asked.options.append(
                    {"id": _AGENT, "label": "None of these: let the server's agent do it", "value": _AGENT}
                )
                asked.reason = f"{asked.situation} Choose one of the options."

    async def _approval(self, run: Run) -> Approval:
        wish = ParsedQuery(run.request.task or "")
        if not wish.plainly_changes_a_site:
            return "suggest"
        if not (run.handed_to or run.answers("write") or await self._permissions.policy_for(run) == "allow"):
            raise InputRequired([self._requirement_factory.for_hand_over(_in_words(run.request))])
        return "full-auto" if wish.is_drastic else "auto-edit"

    async def _take_turn(self, run: Run) -> None:
        """With no tool to compare, the same words stand for the same write."""
        words = f"{run.workspace_id} {comparable(_in_words(run.request))}"
        await self._ledger.save(run)
        if holder := await self._ledger.claim(run, hashlib.sha256(words.encode()).hexdigest()):
            advice = (
                "is being done"
                if holder.status in IN_PROGRESS
                else "may have landed. Settle it with unbrowse_reconcile"
            )
            message = f"Nothing was sent: the same task, in {holder.id}, {advice}."
            raise Problem("write_blocked", message, {"blockedBy": holder.id})

    async def _note(self, run: Run, report: JobReport) -> None:
        said = f"The agent's own words, which are not checked: {excerpt(report.summary, 2000)}"
        run.record("DecisionRecorded", {"reason": said, "tokens": report.tokens})
        run.journal.effects = list(report.effects)
        if report.learned and (tool := await self._catalog.find(run.workspace_id, report.learned)):
            made = {"capabilityId": tool.id, "harnessRevision": tool.revision, "lifecycle": tool.lifecycle}
            run.record("CandidateCompiled", made)


def _in_words(request: RunRequest) -> str:
    lines = [request.task or ""]
    lines += [f"Start at {request.target_url}"] if request.target_url else []
    lines += [f"Values: {json.dumps(request.input, ensure_ascii=False)}"] if request.input else []
    return "\n".join(lines)
