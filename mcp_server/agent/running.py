"""The model's runs. The server follows each to its end, and answers for the approval of its write."""

import asyncio
import contextlib

from capabilities.basics import Json
from capabilities.codecs.json import as_json
from capabilities.errors import Problem, Stale
from capabilities.replay.preview import preview_text
from capabilities.runs.answers import Answers
from capabilities.runs.request import RunRequest
from capabilities.runs.requirements import Requirement
from capabilities.runs.run import Run
from capabilities.runs.states import IN_MOTION
from capabilities.web.text import excerpt
from mcp_server.agent import destinations
from mcp_server.agent.approval import fingerprint, label_of, objection
from mcp_server.agent.deeds import Deed, compared, same_write_in, was_sent_before
from mcp_server.agent.shift import Shift
from mcp_server.agent.tools import Answering, Call, Reading
from mcp_server.tools.runs import answer_of

_FOR_THE_MODEL = ("runId", "status", "result", "error", "requirements", "warning", "truncated")
_WAIT_MS = 50_000
_REPEAT = "this job has sent the same write already"


def _is_for_a_person(asked: Requirement) -> bool:
    """To call a recorded value a constant changes the tool for every caller."""
    return asked.is_sign_in or asked.is_owners or asked.about in ("write", "unexplained")


class Running:
    def __init__(self, shift: Shift) -> None:
        self._shift, self._core, self._workspace_id = shift, shift.core, shift.job.workspace_id

    async def start(self, call: Call) -> Json:
        shift, job = self._shift, self._shift.job
        step, inputs = job.progress.steps + 1, compared(call.input)
        if cut_short := next((each for each in shift.deeds if each.run_id and each.step == step), None):
            return await self._follow(cut_short, call.select)
        tool = await self._core.catalog.get(self._workspace_id, call.capability)
        destinations.admit(job, tool.site)
        if earlier := same_write_in(shift.deeds, tool.id, inputs):
            if earlier.state == "waiting":
                return await self._follow(earlier, call.select)
            await shift.tell_both(f"{tool.id} was not run: {_REPEAT}.")
            return {"status": "not_repeated"}
        limits = {"allowed_destinations": job.request.allowed_destinations, "account_refs": job.request.account_refs}
        # After a restart, the key finds the run that this step had begun.
        once = {"idempotency_key": f"{job.id}.{step}", "deadline_ms": 0, "interaction_mode": "unattended"}
        request = RunRequest.parse({"capability": tool.id, "input": call.input, **limits, **once})
        run = await self._core.runner.start(await shift.caller(), request)
        what = f"Run {tool.id}" + (f" with {as_json(call.input)[:200]}" if call.input else "")
        deed = Deed("run", "waiting", what, tool.site, bool(tool.harness.writes), "it had not ended")
        deed.run_id, deed.capability, deed.inputs = run.id, tool.id, inputs
        shift.note(deed)
        job.progress.has_seen_a_site = True
        await shift.save()
        return await self._follow(deed, call.select)

    async def read(self, reading: Reading) -> Json:
        return await self._follow(self._own(reading.run_id), reading.select)

    async def answer(self, answering: Answering) -> Json:
        deed = self._own(answering.run_id)
        run = await self._core.runner.get(self._workspace_id, deed.run_id)
        if any(map(_is_for_a_person, run.open_requirements)):
            raise Problem("forbidden", "Only a person can answer that.")
        # An answer to a run that has moved on is one that a restart has repeated.
        with contextlib.suppress(Stale):
            given = Answers(answers=answering.answers, expected_state_revision=run.state_revision)
            await self._core.waiting.respond(await self._shift.caller(), run.id, given, 0)
        return await self._follow(deed, answering.select)

    async def catch_up(self) -> None:
        """A person may have approved or settled a run meanwhile."""
        for deed in [each for each in self._shift.deeds if each.run_id and each.state in ("waiting", "in_doubt")]:
            if run := await self._core.ledger.find(self._workspace_id, id=deed.run_id):
                self._note(deed, run)

    async def withdraw_questions(self) -> None:
        """Those that only the model would have answered."""
        for deed in [each for each in self._shift.deeds if each.run_id and each.state == "waiting"]:
            run = await self._core.ledger.find(self._workspace_id, id=deed.run_id)
            if run and run.open_requirements and not any(map(_is_for_a_person, run.open_requirements)):
                self._note(deed, await self._core.waiting.cancel(await self._shift.caller(), run.id))

    def _own(self, run_id: str) -> Deed:
        if deed := next((each for each in self._shift.deeds if each.run_id and each.run_id == run_id), None):
            return deed
        raise Problem("not_found", "This job has no run with that id.")

    async def _follow(self, deed: Deed, selection: list[str]) -> Json:
        shift = self._shift
        while True:
            run = await self._core.runner.get(self._workspace_id, deed.run_id, _WAIT_MS)
            asked = next(iter(run.open_requirements), None)
            if run.status in IN_MOTION:
                await asyncio.sleep(0.1)
            elif not (asked and asked.kind == "approval" and await self._decide(deed, run, asked)):
                break
        was = deed.state
        self._note(deed, run)
        answer = {name: value for name, value in answer_of(run, selection).items() if name in _FOR_THE_MODEL}
        if asked and _is_for_a_person(asked):
            await shift.tell(f"{deed.what}: {deed.why}")
            return {"runId": run.id, "error": {"code": "needs_a_person", "message": deed.why}}
        if run.status == "outcome_unknown":
            answer["error"] = {"code": run.status, "message": "It may have landed. Only a person can settle that."}
            if was != "in_doubt":
                shift.stop("A write may have landed, so nothing more was sent.")
        elif run.error and run.error["code"] == "forbidden":
            await shift.tell_both(f"The write of {deed.capability} was rejected. {run.error['message']}")
        elif run.status in ("cancelled", "expired"):
            answer["error"] = {"code": "not_done", "message": deed.why}
        return answer

    async def _decide(self, deed: Deed, run: Run, asked: Requirement) -> bool:
        """Whether the run has been answered."""
        shift, caller = self._shift, await self._shift.caller()
        deed.requests, deed.fingerprints = list(map(label_of, asked.writes)), list(map(fingerprint, asked.writes))
        pinned = await self._core.catalog.pinned(self._workspace_id, deed.capability, run.harness_revision or 0)
        caption = pinned.metadata.title if pinned else deed.capability
        is_a_repeat = was_sent_before([each for each in shift.deeds if each is not deed], deed.fingerprints)
        cause = _REPEAT if is_a_repeat else objection(shift.job.request.approval, caller.policy, asked.writes, caption)
        if asked.is_owners and not cause:
            return False
        if cause:
            # The first one stands for both.
            deed.state, deed.why = "aside" if is_a_repeat else "failed", f"it was not sent, since {cause}."
            await shift.tell_both(
                f"A write was rejected, since {cause}. It would have sent:\n{preview_text(asked.writes)}"
            )
        else:
            deed.has_left = True
            # This also makes sure that the job has not been cancelled.
            await shift.tell(f'Sending, under "{shift.job.request.approval}":\n{preview_text(asked.writes)}')
        with contextlib.suppress(Stale):
            given = Answers(answers={"approval": not cause}, expected_state_revision=run.state_revision)
            await self._core.waiting.respond(caller, run.id, given, 0)
        return True

    def _note(self, deed: Deed, run: Run) -> None:
        was, error = deed.state, run.error or {}
        deed.has_left, deed.inputs = run.journal.has_begun, compared(run.inputs)
        if run.status == "succeeded":
            deed.state = "done"
        elif run.status == "outcome_unknown" or (run.status in IN_MOTION and deed.has_left):
            deed.state, deed.why = "in_doubt", f"it may have landed. Settle that with `unbrowse reconcile {run.id}`."
        elif asked := next(iter(run.open_requirements), None):
            page = self._core.asking.owners_page(run.id)
            whom = f"a person, at {page}" if _is_for_a_person(asked) else "an answer"
            deed.state, deed.why = "waiting", f"it needs {whom}. {asked.situation}"
        elif error:
            deed.state = "misformed" if error["code"] == "invalid_input" else "failed"
            deed.why = f"{error['code']}, {excerpt(error['message'], 300)}"
        elif run.status == "cancelled" and was == "waiting":
            deed.state, deed.why = "failed", "it was cancelled before it had what it asked for."
