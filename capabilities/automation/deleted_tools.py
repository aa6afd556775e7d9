"""End the runs and batches that wait for an answer when their tool is deleted, since no answer could help them."""

import contextlib
from dataclasses import dataclass

from sqlalchemy import Table, select

from capabilities.automation.batches.service import Batches
from capabilities.basics import OPERATOR, PUBLIC, Caller
from capabilities.errors import Problem, StaleRevision
from capabilities.runs.ledger import Ledger
from capabilities.store.tables import batches, capabilities, runs

_REASON = "The tool was deleted while this run waited. Nothing was written to the site."


@dataclass(frozen=True)
class DeletedToolSweeper:
    ledger: Ledger
    batches: Batches

    async def sweep(self) -> None:
        """Every workspace is looked at, since a published tool's copy goes with it."""
        # Batches first: one whose row's run has ended would ask whether to go on.
        for workspace_id, batch_id in await self._waiting_without_a_tool(batches):
            await self.batches.cancel(Caller(workspace_id, OPERATOR), batch_id)
        for workspace_id, run_id in await self._waiting_without_a_tool(runs):
            run = await self.ledger.get(workspace_id, run_id)
            if run.status == "input_required" and not run.journal.has_begun:
                run.move_to("cancelled", problem=Problem("no_capability", _REASON))
                with contextlib.suppress(StaleRevision):  # it has been answered, and fails as it goes on
                    await self.ledger.save(run)

    async def _waiting_without_a_tool(self, table: Table) -> list[tuple[str, str]]:
        its_tool = select(capabilities.c.id).where(
            capabilities.c.id == table.c.capability_id, capabilities.c.workspace_id.in_([table.c.workspace_id, PUBLIC])
        )
        query = select(table.c.workspace_id, table.c.id).filter_by(status="input_required")
        query = query.where(table.c.capability_id.is_not(None), ~its_tool.exists())
        return await self.ledger.node.database.read(lambda connection: list(connection.execute(query).tuples()))
