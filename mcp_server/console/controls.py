"""What the viewer's key may do with a run or a batch, so that a page offers nothing that would be refused."""

from capabilities.automation.batches.batch import Batch
from capabilities.basics import Caller
from capabilities.errors import Problem
from capabilities.runs.answers import may_answer_for
from capabilities.runs.reconciler import may_declare
from capabilities.runs.requirements import Requirement
from capabilities.runs.run import Run
from mcp_server.console.page_request import PageRequest


def _may_accept(caller: Caller, asked: Requirement) -> bool:
    if asked.is_owners:
        return caller.is_owner
    return caller.may_write or asked.kind != "approval"


def run_actions(caller: Caller, run: Run) -> set[str]:
    """The values of the form's `action` that the key may send."""
    if run.status == "outcome_unknown":
        declared = {outcome for outcome in ("landed", "not_landed") if may_declare(caller, run, outcome)}
        return set() if caller.only_reads else {"look", *declared}
    if not caller.controls(run.principal_id):
        return set()
    actions, asked = {"cancel"}, run.open_requirements
    if all(may_answer_for(run, each, caller) for each in asked):
        actions.add("decline")
        if all(_may_accept(caller, each) for each in asked):
            actions.add("accept")
    return actions


def batch_actions(caller: Caller, batch: Batch) -> set[str]:
    if not caller.controls(batch.principal_id):
        return set()
    actions = {"cancel"}
    if caller.may_act_for(batch.principal_id):
        actions.add("retry")
        if all(_may_accept(caller, each) for each in batch.progress.requirements):
            actions.add("approve")
    return actions


async def sign_in_link(call: PageRequest, asked: Requirement | None, asker_id: str) -> str:
    """The one-time link, if the viewer may have it and it would work."""
    if not (asked and asked.is_sign_in and asked.url_for(call.caller, asker_id) == asked.url):
        return ""
    try:
        is_refused = asked.kind == "authentication" and await call.core.permissions.only_reads(asker_id)
    except Problem:  # the key has been revoked
        return ""
    return "" if is_refused else asked.url
