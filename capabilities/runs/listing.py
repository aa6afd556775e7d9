"""List a workspace's runs."""

from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Annotated

from pydantic import BeforeValidator, Field
from sqlalchemy import select

from capabilities.basics import OPERATOR, OWNER, Arguments
from capabilities.registry.catalog import Catalog
from capabilities.runs.ledger import Ledger
from capabilities.runs.run import Run
from capabilities.runs.states import RunStatus
from capabilities.store.tables import api_keys

_Id = Annotated[str, Field(max_length=400, pattern=r"^[^\x00]*$")]


def _as_unix_ms(given: object) -> object:
    if not isinstance(given, str) or given.isdecimal():
        return given
    try:
        moment = datetime.fromisoformat(given)
    except ValueError:
        raise ValueError("expected Unix milliseconds, or a time such as 2026-03-04T09:00Z") from None
    return int(moment.replace(tzinfo=moment.tzinfo or UTC).timestamp() * 1000)


_Time = Annotated[
    int, Field(ge=0, le=2**53, description="Unix milliseconds, or an ISO date."), BeforeValidator(_as_unix_ms)
]


class RunFilter(Arguments):
    capability: _Id | None = None
    status: RunStatus | None = None
    since: _Time = 0
    key_id: _Id | None = None
    limit: int = Field(default=50, ge=1, le=200)
    cursor: _Id | None = None


class RunPeriodFilter(RunFilter):
    """With an end to the period, for which the MCP tool's definition has no room."""

    until: _Time | None = None


@dataclass(frozen=True)
class RunLister:
    ledger: Ledger
    catalog: Catalog

    async def key_names(self, workspace_id: str) -> dict[str, str]:
        """What to call each `principal_id` of the workspace's runs: a key's name, or else its hint."""
        query = select(api_keys.c.id, api_keys.c.name, api_keys.c.hint, api_keys.c.client_id).filter_by(
            workspace_id=workspace_id
        )
        keys = await self.ledger.node.database.read(lambda db: db.execute(query.order_by(api_keys.c.id)).all())
        names = {OWNER: "the owner", OPERATOR: "the operator"}
        for key in keys:
            # An OAuth client chooses its own name, and must not pass for a key or for the owner.
            names[key.id] = f"{key.name} (OAuth)" if key.client_id else key.name or key.hint
        return names

    async def newest(self, workspace_id: str, asked: RunFilter) -> tuple[list[Run], bool]:
        """Return one page of runs, without their results, and whether there are more."""
        # It may be a tool's name, or the id of a tool that has been deleted.
        known = await self.catalog.find(workspace_id, asked.capability) if asked.capability else None
        runs = await self.ledger.page(
            workspace_id,
            asked.cursor,
            asked.limit + 1,
            asked.status,
            capability_id=known.id if known else asked.capability,
            principal_id=asked.key_id,
            since=asked.since,
            until=asked.until if isinstance(asked, RunPeriodFilter) else None,
        )
        return runs[: asked.limit], len(runs) > asked.limit
