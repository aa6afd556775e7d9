"""What a capability's recent runs say about it."""

from typing import Any

from sqlalchemy import Row, select

from capabilities.basics import Json, now_ms
from capabilities.registry.capability import Capability
from capabilities.registry.catalog import holder_of
from capabilities.store.database import Database
from capabilities.store.tables import runs

RunRow = Row[*tuple[Any, ...]]
_RECENT_RUNS = 50
_COOL_DOWN_MS = 60_000
_FAILURES_IN_A_ROW = 3
_HEALTHY_RATE = 0.9
# A mistyped input, or a write that was not allowed, says nothing about the tool.
_CALLERS_FAULTS = frozenset(
    {"invalid_input", "not_found", "not_seen", "ambiguous", "guard_failed", "budget_exceeded"}
    | {"forbidden", "quarantined", "rejected", "already_done", "write_blocked"}
)


async def recent_runs(database: Database, workspace_id: str, capability: Capability) -> list[RunRow]:
    """List a capability's runs, newest first. For a public tool, these are this workspace's and the schedule's."""
    of_this_revision = select(
        runs.c.id, runs.c.status, runs.c.error, runs.c.duration_ms, runs.c.requirements, runs.c.updated_at
    )
    of_this_revision = of_this_revision.filter_by(capability_id=capability.id, harness_revision=capability.revision)
    workspaces = {workspace_id, holder_of(workspace_id, capability.id)}
    queries = [
        of_this_revision.filter_by(workspace_id=each).order_by(runs.c.id.desc()).limit(_RECENT_RUNS)
        for each in workspaces
    ]
    rows = await database.read(lambda connection: [row for query in queries for row in connection.execute(query)])
    return sorted(rows, key=lambda row: row.id, reverse=True)[:_RECENT_RUNS]


async def recent_inputs(database: Database, workspace_id: str, capability_id: str) -> list[Json]:
    """The different inputs for which the workspace's latest runs of a tool have succeeded, newest first."""
    query = select(runs.c.request).filter_by(workspace_id=workspace_id, capability_id=capability_id, status="succeeded")
    requests = await database.read(lambda db: list(db.scalars(query.order_by(runs.c.id.desc()).limit(_RECENT_RUNS))))
    inputs = [each.get("input", {}) for each in requests]
    return [each for index, each in enumerate(inputs) if each not in inputs[:index]]


def reflects_on_tool(run: RunRow) -> bool:
    is_tools_fault = run.status == "failed" and run.error["code"] not in _CALLERS_FAULTS
    return is_tools_fault or run.status in ("succeeded", "outcome_unknown")


def hints(capability: Capability, rows: list[RunRow]) -> Json:
    """Sum up a capability's health and speed, for a caller who is choosing a tool."""
    counted = [row for row in rows if reflects_on_tool(row)]
    times = sorted(row.duration_ms for row in counted if row.status == "succeeded")
    rate = round(len(times) / len(counted), 2) if counted else None
    latest = counted[:_FAILURES_IN_A_ROW]
    is_failing = len(latest) == _FAILURES_IN_A_ROW and all(row.status != "succeeded" for row in latest)
    if capability.quarantine:
        health = "excluded"
    elif rows and _lacks_a_login(rows[0]):
        health = "needs_sign_in"
    elif rows and _has_just_met_a_busy_site(rows[0]):
        health = "cooling_down"
    elif rate is None:
        health = "untested"
    elif is_failing:
        health = "failing"
    else:
        health = "healthy" if rate >= _HEALTHY_RATE else "degraded"
    warmth = "warm" if times else "cold"
    return {
        "health": health,
        "state": "rendered" if capability.harness.is_rendered else warmth,
        "latencyMs": {"p50": _percentile(times, 0.5), "p95": _percentile(times, 0.95)},
        "successRate": rate,
        "next": "unbrowse.browse.open" if is_failing or capability.quarantine else "unbrowse.run",
    }


def _lacks_a_login(run: RunRow) -> bool:
    return any(last["kind"] == "authentication" and last["state"] != "answered" for last in run.requirements[-1:])


def _has_just_met_a_busy_site(run: RunRow) -> bool:
    return bool(run.error and run.error["code"] == "site_busy" and run.updated_at > now_ms() - _COOL_DOWN_MS)


def _percentile(ordered: list[float], share: float) -> float | None:
    return ordered[int(share * len(ordered))] if ordered else None
