"""The model's runs. The server follows each to its end, and answers for the approval of its write."""

import asyncio
import contextlib

from capabilities.agent import destinations
from capabilities.agent.approval import fingerprint, label_of, objection
from capabilities.agent.attempts import Attempt, AttemptState, comparable_inputs, same_write_in, was_sent_before
from capabilities.agent.context import JobContext
from capabilities.agent.held_writes import HeldJobWrite, held_id, hold
from capabilities.agent.tools import InspectCall, ResumeCall, RunCall
from capabilities.basics import Json
from capabilities.codecs.json import as_json
from capabilities.errors import Problem, StaleRevision
from capabilities.registry.capability import Capability
from capabilities.registry.workflows import tools_of
from capabilities.replay.preview import preview_text
from capabilities.runs.answers import Answers
from capabilities.runs.request import RunRequest
from capabilities.runs.requirements import Requirement
from capabilities.runs.run import Run
from capabilities.runs.states import IN_PROGRESS
from capabilities.web.text import excerpt

_FIELDS_FOR_THE_MODEL = ("runId", "status", "result", "error", "requirements", "warning", "truncated")
_WAIT_MS = 50_000
_REPEAT = "this job has sent the same write already"


def _needs_a_person(asked: Requirement) -> bool:
    """Whether the model may not answer. To call a recorded value a constant changes the tool for every caller."""
    return asked.is_sign_in or asked.is_owners or asked.about in ("write", "unexplained")


def new_attempt(capability: str, site: str, writes: bool, inputs: Json) -> Attempt:
    what = f"Run {capability}" + (f" with {as_json(inputs)[:200]}" if inputs else "")
    attempt = Attempt("run", "waiting", what, site, writes, "it had not ended")
    attempt.capability, attempt.inputs = capability, comparable_inputs(inputs)
    return attempt


class RunTools:
    def __init__(self, context: JobContext) -> None:
        self._context = context
        self._services = context.services
        self._workspace_id = context.job.workspace_id

    async def start(self, call: RunCall) -> Json:
        context, job = self._context, self._context.job
        step, inputs = job.progress.steps + 1, comparable_inputs(call.input)
        if interrupted := next((each for each in context.attempts if each.run_id and each.step == step), None):
            return await self._follow(interrupted, call.select)
        tool = await self._services.catalog.get(self._workspace_id, call.capability)
        await self.admit(tool)
        if earlier := same_write_in(context.attempts, tool.id, inputs):
            if earlier.state == "waiting":
                return await self._follow(earlier, call.select)
            await context.notify(f"{tool.id} was not run: {_REPEAT}.")
            return {"status": "not_repeated"}
        limits = {"allowed_destinations": job.request.allowed_destinations, "account_refs": job.request.account_refs}
        extent = {"max_items": call.max_items, "format": call.format}
        # After a restart, the key finds the run that this step had begun.
        once = {"idempotency_key": f"{job.id}.{step}", "deadline_ms": 0, "interaction_mode": "unattended"}
        request = RunRequest.parse({"capability": tool.id, "input": call.input, **extent, **limits, **once})
        run = await self._services.runner.start(await context.caller(), request)
        attempt = new_attempt(tool.id, tool.site, tool.harness.changes_a_site, call.input)
        attempt.run_id = run.id
        context.add_attempt(attempt)
        job.progress.has_seen_a_site = True
        await context.save()
        return await self._follow(attempt, call.select)

    async def admit(self, tool: Capability) -> None:
        """Refuse a tool of a site that is not the job's. A workflow's sites are those of its steps."""
        if tool.harness.writing_steps:
            steps = ", ".join(step.capability for step in tool.harness.steps)
            cause = "A job approves each write by itself, so it cannot run a workflow that writes."
            raise Problem("forbidden", f"{cause} Run its tools in turn, or with unbrowse_batch: {steps}.")
        tools = [tool]
        if tool.harness.is_workflow:
            tools = list((await tools_of(self._services.catalog, self._workspace_id, tool.harness)).values())
        for each in tools:
            destinations.admit(self._context.job, each.site)

    async def read(self, call: InspectCall) -> Json:
        return await self._follow(self.attempt_for(call.run_id), call.select)

    async def answer(self, call: ResumeCall) -> Json:
        attempt = self.attempt_for(call.run_id)
        run = await self._services.runner.get(self._workspace_id, attempt.run_id)
        if any(map(_needs_a_person, run.open_requirements)):
            raise Problem("forbidden", "Only a person can answer that.")
        # An answer to a run that has moved on is one that a restart has repeated.
        with contextlib.suppress(StaleRevision):
            given = Answers(answers=call.answers, expected_state_revision=run.state_revision)
            await self._services.waiting_runs.respond(await self._context.caller(), run.id, given, 0)
        return await self._follow(attempt, call.select)

    async def catch_up(self) -> None:
        """Bring open attempts up to date, since a person may have approved or settled a run meanwhile."""
        for attempt in self._run_attempts("waiting", "in_doubt"):
            if run := await self._services.ledger.find(self._workspace_id, id=attempt.run_id):
                self._update(attempt, run)

    async def withdraw_questions(self) -> None:
        """Cancel the waiting runs that only the model would have answered."""
        for attempt in self._run_attempts("waiting"):
            run = await self._services.ledger.find(self._workspace_id, id=attempt.run_id)
            if run and run.open_requirements and not any(map(_needs_a_person, run.open_requirements)):
                self._update(attempt, await self._services.waiting_runs.cancel(await self._context.caller(), run.id))

    def _run_attempts(self, *states: AttemptState) -> list[Attempt]:
        return [each for each in self._context.attempts if each.run_id and each.state in states]

    def attempt_for(self, run_id: str) -> Attempt:
        if attempt := next((each for each in self._context.attempts if each.run_id and each.run_id == run_id), None):
            return attempt
        raise Problem("not_found", "This job has no run with that id.")

    async def wait_for(self, attempt: Attempt) -> Run:
        """Wait until the run ends or asks something other than approval."""
        while True:
            run = await self._services.runner.get(self._workspace_id, attempt.run_id, _WAIT_MS)
            asked = next(iter(run.open_requirements), None)
            if run.status in IN_PROGRESS:
                await asyncio.sleep(0.1)
            elif not (asked and asked.kind == "approval" and await self._answer_approval(attempt, run, asked)):
                break
        self._update(attempt, run)
        if run.status == "succeeded" and attempt.kind == "run":
            await self._keep_files(run)
        return run

    async def _keep_files(self, run: Run) -> None:
        if "files" in (run.result or {}):  # which a site's own data may have too
            harness = await self._services.catalog.pinned(*run.pinned_revision)
            if run.request.format or (harness and harness.answer.file):
                await self._context.keep_files((run.result or {})["files"])

    async def _follow(self, attempt: Attempt, selection: list[str]) -> Json:
        """Wait for the run, and describe it for the model."""
        context, earlier_state = self._context, attempt.state
        run = await self.wait_for(attempt)
        asked = next(iter(run.open_requirements), None)
        described = self._services.built_in_tools.describe_run(run, selection)
        answer = {name: value for name, value in described.items() if name in _FIELDS_FOR_THE_MODEL}
        if asked and _needs_a_person(asked):
            await context.log(f"{attempt.what}: {attempt.why}")
            return {"runId": run.id, "error": {"code": "needs_a_person", "message": attempt.why}}
        if run.status == "outcome_unknown":
            answer["error"] = {"code": run.status, "message": "It may have landed. Only a person can settle that."}
            if earlier_state != "in_doubt":
                context.stop("A write may have landed, so nothing more was sent.")
        elif run.error and run.error["code"] == "forbidden":
            await context.notify(f"The write of {attempt.capability} was rejected. {run.error['message']}")
        elif run.status in ("cancelled", "expired"):
            answer["error"] = {"code": "not_done", "message": attempt.why}
        elif attempt.state == "unneeded" and attempt.writes:
            return {"runId": run.id, "status": "not_needed", "message": attempt.why}
        return answer

    async def _answer_approval(self, attempt: Attempt, run: Run, asked: Requirement) -> bool:
        """Approve or decline the run's write. Return False if that is left to the server's owner."""
        context, caller = self._context, await self._context.caller()
        attempt.requests = [label_of(write) for write in asked.writes]
        attempt.fingerprints = [fingerprint(write) for write in asked.writes]
        pinned = await self._services.catalog.pinned(self._workspace_id, attempt.capability, run.harness_revision or 0)
        caption = pinned.metadata.title if pinned else attempt.capability
        others = [each for each in context.attempts if each is not attempt]
        same = same_write_in(others, attempt.capability, comparable_inputs(run.inputs))
        is_a_repeat = was_sent_before(others, attempt.fingerprints) or bool(same and same.may_have_landed)
        # The requirement's digest covers the tool, the account and the inputs too.
        write_id, preview = held_id(asked.value), preview_text(asked.writes)
        approval = context.approval_for(write_id)
        cause = _REPEAT if is_a_repeat else objection(approval, caller.policy, asked.writes, caption)
        if asked.is_owners and not cause:
            return False
        if cause:
            attempt.state = "aside" if is_a_repeat else "failed"  # the first try stands for its repeat
            attempt.code, attempt.why = "declined", f"it was not sent, since {cause}."
            if not is_a_repeat:
                hold(
                    context.job.progress.held,
                    HeldJobWrite(write_id, attempt.what, f"{asked.situation}\n{asked.details}"),
                )
            await context.notify(f"A write was rejected, since {cause}. It would have sent:\n{preview}")
        else:
            attempt.has_left = True
            await context.note_sending(write_id, preview)
        with contextlib.suppress(StaleRevision):
            given = Answers(answers={"approval": not cause}, expected_state_revision=run.state_revision)
            await self._services.waiting_runs.respond(caller, run.id, given, 0)
        return True

    def _update(self, attempt: Attempt, run: Run) -> None:
        earlier_state, error = attempt.state, run.error or {}
        attempt.has_left, attempt.inputs = run.journal.has_begun, comparable_inputs(run.inputs)
        if run.status == "succeeded":
            attempt.state = "done"
        elif error.get("code") == "already_done":  # the tool's own check has found the change on the site
            attempt.state, attempt.why = "unneeded", "the site already shows it."
        elif run.status == "outcome_unknown" or (run.status in IN_PROGRESS and attempt.has_left):
            attempt.state = "in_doubt"
            attempt.why = f"it may have landed. Settle that with `unbrowse reconcile {run.id}`."
        elif asked := next(iter(run.open_requirements), None):
            page = self._services.requirement_factory.run_page_url(run.id)
            whom = f"a person, at {page}" if _needs_a_person(asked) else "an answer"
            attempt.state, attempt.why = "waiting", f"it needs {whom}. {asked.situation}"
        elif error:
            attempt.state = "misformed" if error["code"] == "invalid_input" else "failed"
            attempt.code, attempt.why = error["code"], f"{error['code']}, {excerpt(error['message'], 300)}"
        elif run.status == "cancelled" and earlier_state == "waiting":
            attempt.state, attempt.why = "failed", "it was cancelled before it had what it asked for."
