"""What still needs a tool, and would be left without it if the tool were deleted."""

from dataclasses import dataclass
from typing import Literal

from sqlalchemy import Connection, select

from capabilities.basics import Json
from capabilities.registry.catalog import current, load
from capabilities.runs.states import UNFINISHED
from capabilities.store.database import Database
from capabilities.store.tables import batches, revisions, runs, schedules


@dataclass(frozen=True)
class ToolUse:
    kind: Literal["run", "batch", "schedule", "workflow"]
    id: str
    status: str = ""
    title: str = ""
    inputs: Json | None = None
    created_at: int | None = None


async def uses_of(database: Database, workspace_id: str, capability_id: str) -> list[ToolUse]:
    """Its runs that have not ended or are in doubt, its open batches, its schedules, and the workflows that run it."""

    def read(connection: Connection) -> list[ToolUse]:
        finders = (_runs, _batches, _schedules, _workflows)
        return [use for find in finders for use in find(connection, workspace_id, capability_id)]

    return await database.read(read)


def _runs(connection: Connection, workspace_id: str, capability_id: str) -> list[ToolUse]:
    query = select(runs.c.id, runs.c.status, runs.c.request, runs.c.created_at).order_by(runs.c.id)
    query = query.filter_by(workspace_id=workspace_id, capability_id=capability_id)
    rows = connection.execute(query.where(runs.c.status.in_((*UNFINISHED, "outcome_unknown"))))
    return [ToolUse("run", row.id, row.status, "", row.request.get("input"), row.created_at) for row in rows]


def _batches(connection: Connection, workspace_id: str, capability_id: str) -> list[ToolUse]:
    query = select(batches.c.id, batches.c.status, batches.c.created_at).order_by(batches.c.id)
    query = query.filter_by(workspace_id=workspace_id, capability_id=capability_id)
    rows = connection.execute(query.where(batches.c.status.in_(("input_required", "working"))))
    return [ToolUse("batch", row.id, row.status, created_at=row.created_at) for row in rows]


def _schedules(connection: Connection, workspace_id: str, capability_id: str) -> list[ToolUse]:
    query = select(schedules.c.id, schedules.c.options, schedules.c.next_at).filter_by(workspace_id=workspace_id)
    query = query.where(schedules.c.options["settings", "capability"].as_string() == capability_id)
    found = []
    for row in connection.execute(query.order_by(schedules.c.id)):
        settings, status = row.options["settings"], "paused" if row.next_at is None else "active"
        found.append(ToolUse("schedule", row.id, status, settings.get("title") or "", settings.get("input")))
    return found


def _workflows(connection: Connection, workspace_id: str, capability_id: str) -> list[ToolUse]:
    has_steps = revisions.c.harness["steps"].as_string().is_not(None)
    return [
        ToolUse("workflow", workflow.id, title=workflow.harness.metadata.title)
        for workflow in load(connection, current(workspace_id).where(has_steps))
        if any(step.capability == capability_id for step in workflow.harness.steps)
    ]
