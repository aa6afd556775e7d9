"""Count verified runs by workspace and month, and hold each workspace to its quota."""

from dataclasses import dataclass
from datetime import UTC, datetime
from decimal import Decimal

from sqlalchemy import Connection, bindparam, insert, select, update

from capabilities.basics import PUBLIC, Json
from capabilities.cluster.node import ClusterNode
from capabilities.errors import Problem
from capabilities.runs.run import Run
from capabilities.runs.states import FINAL, TRANSITIONS
from capabilities.store.tables import runs, usage, workspaces

_MICROS = 1_000_000
_COUNTS = ("verified_calls", "rendered_runs", "passthrough_micros")
_DEBIT = (
    update(usage)
    .where(usage.c.workspace_id == bindparam("whose"), usage.c.month == bindparam("when"))
    .values({name: usage.c[name] + bindparam(f"more_{name}") for name in _COUNTS})
)


def _this_month() -> str:
    return f"{datetime.now(UTC):%Y-%m}"


def debit(connection: Connection, run: Run) -> None:
    """Count a verified run, in the transaction that stores its success."""
    month = _this_month()
    price = Decimal(str(run.passthrough["value"])) if run.passthrough else 0
    counts = {
        "verified_calls": 1,
        "rendered_runs": int(run.via == "rendered"),
        "passthrough_micros": round(price * _MICROS),
    }
    more = {f"more_{name}": amount for name, amount in counts.items()}
    if not connection.execute(_DEBIT, {"whose": run.workspace_id, "when": month, **more}).rowcount:
        connection.execute(insert(usage).values(workspace_id=run.workspace_id, month=month, **counts))


def check_quota(connection: Connection, run: Run, quota: int) -> None:
    """Refuse a new run, in the transaction that stores it, if the quota has no room.

    Each run that may yet succeed keeps a place.
    """
    workspace_id = run.workspace_id
    used = connection.scalar(select(usage.c.verified_calls).filter_by(workspace_id=workspace_id, month=_this_month()))
    # Apart from the workspace, so that the index on the status is used: few runs have one of these.
    unfinished = select(runs.c.workspace_id).where(runs.c.status.in_(TRANSITIONS.keys() - FINAL), runs.c.id != run.id)
    others = list(connection.scalars(unfinished)).count(workspace_id)
    if (used or 0) >= quota:
        advice = "It begins anew each month (UTC), and the operator can raise it with `unbrowse quota`."
        raise Problem("quota_exceeded", f"This workspace has used its quota of {quota} verified calls. {advice}")
    if (used or 0) + others >= quota:
        advice = "Try again when they have ended, or cancel or reconcile them."
        raise Problem("quota_exceeded", f"What is left of the quota is held by {others} unfinished runs. {advice}")


@dataclass(frozen=True)
class UsageOptions:
    quota: int | None
    """For a workspace that has none of its own."""
    render_price: float
    currency: str


class Meter:
    def __init__(self, node: ClusterNode, options: UsageOptions) -> None:
        self._node, self._database, self._options = node, node.database, options
        self._quotas: dict[str, int | None] = {PUBLIC: None}
        node.on("quotas", self._clear_cache)

    async def _clear_cache(self, _: str = "") -> None:
        self._quotas = {PUBLIC: None}

    async def quota_of(self, workspace_id: str) -> int | None:
        if workspace_id not in (known := self._quotas):
            query = select(workspaces.c.quota).filter_by(id=workspace_id)
            own = await self._database.read(lambda connection: connection.scalar(query))
            known[workspace_id] = self._options.quota if own is None else own
        return known[workspace_id]

    async def set_quota(self, workspace: str, quota: int | None) -> Json:
        query = select(workspaces.c.id).filter_by(name=workspace).where(workspaces.c.id != PUBLIC)
        if not (workspace_id := await self._database.read(lambda connection: connection.scalar(query))):
            raise Problem("not_found", "No workspace has that name. `unbrowse keys list` shows them.")
        change = update(workspaces).filter_by(id=workspace_id).values(quota=quota)
        await self._node.write(lambda connection: connection.execute(change), "quotas")
        await self._clear_cache()
        return await self.describe(workspace_id)

    async def describe(self, workspace_id: str) -> Json:
        month, quota = _this_month(), await self.quota_of(workspace_id)
        query = select(*(usage.c[name] for name in _COUNTS)).filter_by(workspace_id=workspace_id, month=month)
        calls, rendered, micros = await self._database.read(lambda db: db.execute(query).first()) or (0, 0, 0)
        return {
            "month": month,
            "verifiedCalls": calls,
            "renderedRuns": rendered,
            "passthrough": {"value": micros / _MICROS, "currency": self._options.currency},
            "quota": quota,
            "remaining": None if quota is None else max(0, quota - calls),
        }
