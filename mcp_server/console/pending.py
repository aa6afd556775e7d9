"""What waits for a person: runs, batches and a browser's held writes."""

from dataclasses import dataclass

from capabilities.basics import Json
from capabilities.runs.requirements import Requirement
from capabilities.runs.run import Run
from mcp_server.console.page_request import PageRequest
from mcp_server.console.titles import titles_of

_MOST_WAITING = 50


@dataclass(frozen=True)
class PendingDecision:
    path: str
    what: str
    subject: str
    inputs: Json | None = None


def _verb_for(asked: Requirement) -> str:
    if asked.is_sign_in:
        return "Sign in"
    return "Approve" if asked.kind == "approval" else "Answer"


async def _title(call: PageRequest, workspace_id: str, capability_id: str | None) -> str:
    return (await titles_of(call.core, workspace_id, [capability_id])).get(capability_id or "", "")


async def _waiting_batches(call: PageRequest, workspace_id: str | None) -> dict[str, PendingDecision]:
    found = {}
    for batch_id in await call.core.batches.store.waiting_ids(workspace_id, _MOST_WAITING):
        batch = await call.core.batches.store.find(id=batch_id)
        if batch and batch.progress.requirements and call.caller.controls(batch.principal_id):
            asked = batch.progress.requirements[0]
            what = "Go on?" if asked.about == "capability" else _verb_for(asked)
            title = await _title(call, batch.workspace_id, batch.capability_id)
            found[batch_id] = PendingDecision(f"/batches/{batch_id}", what, f"a batch of {title}")
    return found


def _without_parts(runs: list[Run], batch_ids: set[str]) -> list[Run]:
    """A batch or a workflow asks what its run asks, so only the whole is listed."""
    wholes = batch_ids | {run.id for run in runs}
    return [run for run in runs if not (run.parent and run.parent.id in wholes)]


async def pending_decisions(call: PageRequest) -> list[PendingDecision]:
    """List what waits for a person. The owner is shown that of every workspace, and a key that only reads its own."""
    workspace_id, ledger = None if call.caller.is_owner else call.workspace_id, call.core.ledger
    batches = await _waiting_batches(call, workspace_id)
    found = list(batches.values())
    for run in _without_parts(await ledger.page(workspace_id, None, _MOST_WAITING, "input_required"), set(batches)):
        if (asked := run.open_requirements) and call.caller.controls(run.principal_id):
            subject = await _title(call, run.workspace_id, run.capability_id) or run.request.task or ""
            found.append(PendingDecision(f"/runs/{run.id}", _verb_for(asked[0]), subject, run.inputs))
    for held in call.core.sessions.held():
        if call.caller.is_owner and not held.is_approved:
            found.append(PendingDecision(f"/held/{held.id}", "Approve", held.write["url"]))
    in_doubt = [] if call.caller.only_reads else await ledger.page(workspace_id, None, _MOST_WAITING, "outcome_unknown")
    for run in _without_parts(in_doubt, set()):
        subject = await _title(call, run.workspace_id, run.capability_id) or run.request.task or ""
        found.append(PendingDecision(f"/runs/{run.id}", "Did it land?", subject, run.inputs))
    return found
