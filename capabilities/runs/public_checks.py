"""Run each public tool on a schedule: quarantine one that fails, and restore it when it passes."""

import contextlib
from dataclasses import dataclass
from typing import Any

from sqlalchemy import Connection, Row, case, select, update

from capabilities.basics import PUBLIC, Caller, Json, now_ms
from capabilities.errors import Problem
from capabilities.registry.catalog import Catalog, if_current
from capabilities.replay.results import lists_nothing
from capabilities.runs.request import RunRequest
from capabilities.runs.runner import Runner
from capabilities.store.database import Database
from capabilities.store.tables import publications

_SCHEDULE = Caller(PUBLIC, "schedule")
_LONGEST_POLL_SECONDS = 30
# One failure may be a bad moment, so it is confirmed soon. After that, the tool is wanted back soon.
_AFTER_ONE_FAILURE_MS = 60_000
_IN_QUARANTINE_MS = 3_600_000


@dataclass(frozen=True, kw_only=True)
class PublicToolChecker:
    database: Database
    catalog: Catalog
    runner: Runner
    every_ms: int
    """How often a tool that works is checked. 0 is never."""

    @property
    def poll_seconds(self) -> float:
        """The time between two looks at what is due."""
        return min(_LONGEST_POLL_SECONDS, self.every_ms / 2000) if self.every_ms else _LONGEST_POLL_SECONDS

    async def check_those_due(self) -> None:
        if not self.every_ms:
            return
        pauses = {0: self.every_ms, 1: min(self.every_ms, _AFTER_ONE_FAILURE_MS)}
        pause = case(pauses, value=publications.c.failures, else_=min(self.every_ms, _IN_QUARANTINE_MS))
        due = select(publications).where(publications.c.checked_at + pause <= now_ms())

        def take_one(connection: Connection) -> Row[*tuple[Any, ...]] | None:
            """Mark the most overdue as checked, so that a round that overlaps this one leaves it alone."""
            if row := connection.execute(due.order_by(publications.c.checked_at).limit(1)).first():
                connection.execute(
                    update(publications).filter_by(capability_id=row.capability_id).values(checked_at=now_ms())
                )
            return row

        for _ in await self.database.read(lambda db: db.execute(due).all()):
            if row := await self.database.write(take_one):
                with contextlib.suppress(Problem):  # it has been withdrawn
                    await self._check(row.capability_id, row.inputs, row.failures)

    async def _check(self, capability_id: str, inputs: Json, failures: int) -> None:
        capability = await self.catalog.get(PUBLIC, capability_id)
        run = await self.runner.start(
            _SCHEDULE, RunRequest(capability=capability_id, input=inputs, deadline_ms=600_000)
        )
        # With no inputs, an empty list may be the truth. Inputs that found something should do so still.
        is_empty = bool(inputs) and lists_nothing(run.result or {}, is_page=capability.gives_a_page)
        has_passed = run.is_verified and not is_empty
        state: Json
        if has_passed:
            state = {"lifecycle": "published", "quarantine": None}
        elif is_empty:
            state = {"lifecycle": "quarantined", "quarantine": "Its example no longer finds anything."}
        else:
            ending = run.error["code"] if run.error else run.status
            state = {"lifecycle": "quarantined", "quarantine": f"Its last check ended as {ending}."}
        changes_lifecycle = (has_passed or failures > 0) and state["lifecycle"] != capability.lifecycle

        def change(connection: Connection) -> None:
            noted = {"checked_at": now_ms(), "failures": 0 if has_passed else failures + 1}
            connection.execute(update(publications).filter_by(capability_id=capability_id).values(noted))
            if changes_lifecycle:
                connection.execute(if_current(PUBLIC, capability_id, capability.revision).values(state))

        await self.catalog.change(change, PUBLIC if changes_lifecycle else None)
