"""Find the read that confirms a write, by looking at the site now that the demonstration's write has landed."""

import time
from collections.abc import Mapping
from dataclasses import replace

from capabilities.compiler.draft import Draft, PlannedRead, ReadPlan
from capabilities.compiler.lesson import LaterRead
from capabilities.errors import Problem
from capabilities.harness.model import Harness, Operation
from capabilities.harness.values import SecretValue
from capabilities.learning.proof.trials import TrialRunner
from capabilities.recording.sessions import is_scrubbed
from capabilities.replay.execution import Execution
from capabilities.replay.trials import NOT_ANSWERED
from capabilities.web.urls import origin_of

_WHICH_READ = "Which read shows the write?"
_CONTROL = "Does the check fail for what was not written?"
_OTHER_FIELDS = "Can a run see that an edit keeps the other fields?"
_MOST_CONTROLS = 5


async def try_confirming_read(draft: Draft, trials: TrialRunner) -> Draft:
    """Return the draft as it compiles with what the site shows. If the site cannot be read, it stays as it is."""
    if draft.read_plan and trials.recompiler:
        trials.log.begin(_WHICH_READ)
        if later_reads := await _send(draft.read_plan, draft, trials):
            try:
                findings = replace(trials.recompiler.findings, later_reads=later_reads)
                draft = (await trials.recompiler.with_findings(findings))[0]
            except Problem as problem:
                trials.log.untested(_WHICH_READ, f"What the site showed does not fit into a tool: {problem.message}")
                return draft
    _log(draft, trials)
    return draft


async def _send(plan: ReadPlan, draft: Draft, trials: TrialRunner) -> tuple[LaterRead, ...]:
    harness = _as_the_same_account(plan.harness, draft.harness)

    def execution_with(inputs: Mapping[str, object]) -> Execution:
        execution = trials.execution(harness, {**harness.examples, **inputs}, trials.send)
        # With no account, what was written may belong to the demonstration's session, as a basket does.
        if harness.sign_in is None:
            execution.session_secrets.jar.add(c for c in draft.access.session.cookies if not is_scrubbed(c.value))
        return execution

    answers: list[LaterRead] = []
    controls: list[LaterRead] = []
    execution = execution_with({})
    try:
        for read in plan.reads:
            if not (answer := await _ask(read, harness, execution)):
                continue
            answers.append(answer)
            if read.control and answer.response.is_success and len(controls) < _MOST_CONTROLS:
                control = await _ask(read, harness, execution_with(read.control))
                controls += [replace(control, control=read.control)] if control else []
            if read.reset:
                await _ask(read, harness, execution_with(read.reset))
    except Problem:  # the site does not answer, and each further read would wait as long
        pass
    return (*answers, *controls)


async def _ask(read: PlannedRead, harness: Harness, execution: Execution) -> LaterRead | None:
    """Send a read, after those that hand out its tokens. An error is an answer too."""
    operation = next(each for each in harness.operations if each.id == read.operation)
    lacking = read.follows - execution.responses.keys()
    for each in (*(op for op in harness.operations if op.id in lacking), operation):
        try:
            await execution.fetch(each)
        except Problem as problem:
            if problem.code in NOT_ANSWERED:
                raise
    response = execution.responses.get(operation.id)
    return LaterRead(read.request, response, time.time()) if response else None


def _as_the_same_account(reads: Harness, tool: Harness) -> Harness:
    """An export may lack the Authorization header that the tool has been given."""
    given = {
        origin_of(operation.url): header
        for operation in tool.operations
        if isinstance(operation.url, str) and isinstance(header := operation.headers.get("authorization"), SecretValue)
    }

    def authorized(operation: Operation) -> Operation:
        if header := given.get(origin_of(str(operation.url))):
            return operation.model_copy(update={"headers": {**operation.headers, "authorization": header}})
        return operation

    return reads.model_copy(update={"sign_in": tool.sign_in, "operations": tuple(map(authorized, reads.operations))})


def _log(draft: Draft, trials: TrialRunner) -> None:
    log, report = trials.log, draft.confirming
    sent = sum(not each.control for each in trials.recompiler.findings.later_reads) if trials.recompiler else 0
    if report is None:
        if draft.harness.is_rendered:
            log.untested(_WHICH_READ, "The check is what the demonstration's last page showed.")
        elif sent:
            log.failed(_WHICH_READ, f"None, of {sent} sent to the site.")
        else:
            log.untested(_WHICH_READ, "No read of the recording could be sent again.")
        return
    if report.basis == "site":
        log.passed(_WHICH_READ, f"{report.read}, of {sent} sent to the site.")
    elif report.has_failed:
        log.failed(_WHICH_READ, f"{report.read} is kept, though it does not show it now. It may have been undone.")
    elif report.basis == "recording":
        log.untested(_WHICH_READ, f"{report.read} showed it in the demonstration, and was not sent again.")
    else:
        log.untested(_WHICH_READ, f"{report.read} is expected to, and could not be tried.")
    if report.control:
        log.passed(_CONTROL, report.control)
    else:
        log.untested(_CONTROL, "No such answer was seen. Each run compares with the site as it was before its write.")
    if report.record_read:
        log.passed(_OTHER_FIELDS, f"{report.record_read} shows the record before and after.")
    elif not all(write.additive for write in draft.harness.writes) and not report.is_removal:
        log.untested(_OTHER_FIELDS, "No read showed an edited record, with other fields, both before and after.")
