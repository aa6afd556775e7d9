"""What a capability's recent runs say about it."""

from typing import Any

from sqlalchemy import Row, select

from capabilities.basics import Json, now_ms
from capabilities.registry.capability import Capability
from capabilities.registry.catalog import holder_of
from capabilities.store.database import Database
from capabilities.store.tables import runs

RunRow = Row[*tuple[Any, ...]]
_RECENT = 50
_COOLING_MS = 60_000
# A mistyped input, or a write that was not allowed, says nothing about the tool.
_CALLERS_FAULTS = frozenset(
    {"invalid_input", "not_found", "ambiguous", "guard_failed", "budget_exceeded"}
    | {"forbidden", "quarantined", "rejected", "already_done", "write_blocked"}
)


async def recent_runs(database: Database, workspace_id: str, capability: Capability) -> list[RunRow]:
    """Newest first. For a public tool, this workspace's and the schedule's."""
    its_own = select(runs.c.id, runs.c.status, runs.c.error, runs.c.duration_ms, runs.c.requirements, runs.c.updated_at)
    its_own = its_own.filter_by(capability_id=capability.id, harness_revision=capability.revision)
    whose = {workspace_id, holder_of(workspace_id, capability.id)}
    queries = [its_own.filter_by(workspace_id=each).order_by(runs.c.id.desc()).limit(_RECENT) for each in whose]
    rows = await database.read(lambda connection: [row for query in queries for row in connection.execute(query)])
    return sorted(rows, key=lambda row: row.id, reverse=True)[:_RECENT]


def reflects_on_tool(run: RunRow) -> bool:
    is_tools_fault = run.status == "failed" and run.error["code"] not in _CALLERS_FAULTS
    return is_tools_fault or run.status in ("succeeded", "outcome_unknown")


def hints(capability: Capability, rows: list[RunRow]) -> Json:
    telling = list(filter(reflects_on_tool, rows))
    times = sorted(row.duration_ms for row in telling if row.status == "succeeded")
    rate = round(len(times) / len(telling), 2) if telling else None
    is_failing = len(telling) >= 3 and all(row.status != "succeeded" for row in telling[:3])
    health = "untested" if rate is None else "failing" if is_failing else "healthy" if rate >= 0.9 else "degraded"
    is_busy = any(
        r.error and r.error["code"] == "site_busy" and r.updated_at > now_ms() - _COOLING_MS for r in rows[:1]
    )
    health = "cooling_down" if is_busy else health
    asked = rows[0].requirements[-1:] if rows else []
    is_locked_out = any(each["kind"] == "authentication" and each["state"] != "answered" for each in asked)
    return {
        "health": "excluded" if capability.quarantine else "needs_sign_in" if is_locked_out else health,
        "state": "rendered" if capability.harness.is_rendered else "warm" if times else "cold",
        "latencyMs": {
            name: times[int(share * len(times))] if times else None for name, share in (("p50", 0.5), ("p95", 0.95))
        },
        "successRate": rate,
        "next": "unbrowse.browse.open" if is_failing or capability.quarantine else "unbrowse.run",
    }
