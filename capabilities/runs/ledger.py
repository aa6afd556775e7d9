"""Runs as rows. Every change is a compare-and-set on the run's revision."""

import asyncio
from collections.abc import Callable
from dataclasses import asdict
from typing import Any

from sqlalchemy import ColumnElement, Connection, Select, case, delete, func, insert, null, select, union_all, update

from capabilities.basics import NODE_ID, Json, now_ms
from capabilities.cluster.node import ANY, ClusterNode, is_unclaimed
from capabilities.errors import Problem, StaleRevision
from capabilities.replay.journal import Journal
from capabilities.runs.request import RunRequest
from capabilities.runs.requirements import Requirement
from capabilities.runs.run import Event, Run, StoredVersion
from capabilities.runs.states import FINAL, IN_PROGRESS, TRANSITIONS, RunStatus
from capabilities.runs.usage import check_quota, debit
from capabilities.runs.watchers import Watchers, wait_until_set
from capabilities.store.tables import runs

Change = Callable[[Connection], object]
_PLAIN_COLUMNS = (
    "id", "workspace_id", "principal_id", "status", "state_revision", "capability_id", "harness_revision",
    "result", "error", "calls", "duration_ms", "created_at", "due_at",
)  # fmt: skip
_INSERT_RUN = insert(runs)
_PRUNED_AT_ONCE = 500
_DUE_LEASE_MS = 60_000
"""How long one node has a due run to itself."""
_IS_UNCLAIMED = runs.c.status.in_(IN_PROGRESS) & is_unclaimed(runs.c.node_id)
_MILESTONES = ("RunFinalized", "RequirementIssued")


def _unindexed(column: ColumnElement[str]) -> ColumnElement[str]:
    """Keep SQLite from using this column's index, which would go through nearly every run."""
    return column + ""


def _load(connection: Connection, query: Select[Any]) -> list[Run]:
    return [
        Run(
            request=RunRequest.model_validate(row["request"]),
            requirements=[Requirement(**each) for each in row["requirements"]],
            journal=Journal.from_record(row["journal"]),
            events=[Event(seq, *each) for seq, each in enumerate(row["events"], 1)],
            is_cancelled=row["is_cancelled"],
            stored=StoredVersion(row["state_revision"], len(row["events"])),
            **{name: row[name] for name in _PLAIN_COLUMNS},
        )
        for row in connection.execute(query).mappings()
    ]


def _load_one(connection: Connection, query: Select[Any]) -> Run | None:
    found = _load(connection, query)
    return found[0] if found else None


def _row(run: Run) -> Json:
    """The columns that a save may change."""
    row = {name: getattr(run, name) for name in _PLAIN_COLUMNS}
    row["requirements"] = [asdict(each) for each in run.requirements]
    row["journal"] = asdict(run.journal) if run.journal.effects else {}
    row["events"] = [(each.type, each.at, each.actor, each.build, each.payload) for each in run.events]
    row["node_id"] = NODE_ID if run.is_claimed and run.status in IN_PROGRESS else None
    row["updated_at"] = now_ms()
    if not run.blocks_the_same_write:
        row["claim"] = None
    return row


class Ledger:
    def __init__(self, node: ClusterNode) -> None:
        self.listeners: list[Callable[[Run], None]] = []
        """Each is told of a run that has been stored as ended, or as waiting."""
        self.projections: list[Callable[[Run], Change | None]] = []
        """Each gives what must be stored with a run, in the same transaction."""
        self.node, self._database = node, node.database
        self._watchers = Watchers()
        self.watching = self._watchers.watching
        """Watch a run by its id, or a status for runs that fall due."""
        self.is_closing = False
        node.on("run", self._wake)

    async def save(self, run: Run, quota: int | None = None, also: Change | None = None) -> None:
        """Store the run, and in the same transaction `also`, which may raise to have nothing stored.

        Raises StaleRevision if its row has moved on, and IntegrityError if a new run's idempotency key is taken.
        """
        row = _row(run)
        further = [each for each in (also, *(project(run) for project in self.projections)) if each]
        previous = run.stored
        # Marked now, since the writer keeps order and another save may be queued before this one is done.
        run.stored = StoredVersion(run.state_revision, len(run.events))
        new_events = {each.type for each in run.events[previous.events :]}
        expected = {"id": run.id, "state_revision": previous.revision}
        if run.events[-1].type == "OperationIntentRecorded":  # a run that was cancelled may send nothing more
            expected["is_cancelled"] = False

        def change(connection: Connection) -> None:
            if not previous.events:
                request = {"request": run.request.to_record(), "idempotency_key": run.request.idempotency_key}
                connection.execute(_INSERT_RUN, row | request)
                if quota is not None:
                    check_quota(connection, run, quota)
            elif not connection.execute(update(runs).filter_by(**expected).values(row)).rowcount:
                raise StaleRevision("Something else changed it at the same moment.")
            for each in further:
                each(connection)
            if "OutcomeVerified" in new_events:
                debit(connection, run)
            if previous.events or row["due_at"]:
                self.node.signal_in(connection, "run", f"{run.id} {row['status']}")

        try:
            await self._database.write(change, run.workspace_id)
        except Exception:
            run.stored = previous
            raise
        await self._wake(f"{run.id} {run.status}")
        if row["status"] == run.status and not new_events.isdisjoint(_MILESTONES):
            for listener in self.listeners:
                listener(run)

    async def claim(self, run_id: str) -> Run | None:
        """Take a run that is in progress, unless another node has it. Whoever had it before can store nothing more."""
        run = await self.find_anywhere(run_id)
        if run is None or run.status not in IN_PROGRESS:
            return None
        if not self._database.is_shared:
            return run
        revision = runs.c.state_revision + case((runs.c.node_id != NODE_ID, 1), else_=0)
        claim = update(runs).filter_by(id=run_id).where(_IS_UNCLAIMED).values(node_id=NODE_ID, state_revision=revision)

        def change(connection: Connection) -> Run | None:
            is_ours = connection.execute(claim).rowcount
            return _load_one(connection, select(runs).filter_by(id=run_id)) if is_ours else None

        return await self._database.write(change, run.workspace_id)

    async def lock_write(self, run: Run, write_key: str) -> Run | None:
        """Take the lock that runs of the same write share, or return the run that has it."""

        def change(connection: Connection) -> Run | None:
            if holder := _load_one(connection, select(runs).where(runs.c.claim == write_key, runs.c.id != run.id)):
                return holder
            lock = update(runs).filter_by(id=run.id, state_revision=run.stored.revision).values(claim=write_key)
            if not connection.execute(lock).rowcount:
                raise StaleRevision("Another node has taken it over.")
            return None

        return await self._database.write(change, run.workspace_id)

    async def ask_to_cancel(self, workspace_id: str, run_id: str) -> None:
        mark = update(runs).filter_by(workspace_id=workspace_id, id=run_id).where(runs.c.status.in_(IN_PROGRESS))
        if await self._database.write(lambda db: db.execute(mark.values(is_cancelled=True)).rowcount, workspace_id):
            await self.node.signal("cancel", run_id)

    async def find(self, workspace_id: str, **columns: str) -> Run | None:
        query = select(runs).filter_by(workspace_id=workspace_id, **columns)
        return await self._database.read(lambda connection: _load_one(connection, query))

    async def get(self, workspace_id: str, run_id: str) -> Run:
        if run := await self.find(workspace_id, id=run_id):
            return run
        raise Problem("not_found", f"No run has the id {run_id[:80]!r}.")

    async def find_anywhere(self, run_id: str) -> Run | None:
        """Find a run in any workspace: for the server itself, and pages that check their visitor without a key."""
        return await self._database.read(lambda connection: _load_one(connection, select(runs).filter_by(id=run_id)))

    async def page(
        self,
        workspace_id: str | None,
        before: str | None,
        limit: int,
        status: RunStatus | None,
        *,
        capability_id: str | None = None,
        principal_id: str | None = None,
        since: int = 0,
        until: int | None = None,
    ) -> list[Run]:
        """The newest runs, without their results, which may be large."""
        given = {"workspace_id": workspace_id, "status": status}
        given |= {"capability_id": capability_id, "principal_id": principal_id}
        wanted = {name: value for name, value in given.items() if value}
        columns = (null().label("result") if each is runs.c.result else each for each in runs.c)
        query = select(*columns).select_from(runs).filter_by(**wanted).order_by(runs.c.id.desc()).limit(limit)
        if since:
            query = query.where(runs.c.created_at >= since)
        if until is not None:
            query = query.where(runs.c.created_at < until)
        return await self._database.read(lambda db: _load(db, query.where(runs.c.id < before) if before else query))

    async def unclaimed_ids(self) -> list[str]:
        """List the runs in progress that no other live node has."""
        query = select(runs.c.id).where(_IS_UNCLAIMED).order_by(runs.c.id)
        return await self._database.read(lambda connection: list(connection.scalars(query)))

    async def unfinished(self) -> dict[RunStatus, int]:
        """Count the runs of each status that is not final."""
        statuses = [status for status in TRANSITIONS if status not in FINAL]
        query = select(runs.c.status, func.count()).where(runs.c.status.in_(statuses)).group_by(runs.c.status)
        return dict.fromkeys(statuses, 0) | await self._database.read(lambda db: dict(db.execute(query).tuples().all()))

    async def waiting(self, workspace_id: str) -> list[Run]:
        query = select(runs).filter_by(status="input_required").where(_unindexed(runs.c.workspace_id) == workspace_id)
        # Through the writer, which has by then stored every run that began to wait.
        return await self._database.write(lambda connection: _load(connection, query), workspace_id)

    async def concurrent_writes(self, run: Run) -> list[Journal]:
        """The same tool's other writes that may have landed since this run first looked at the site."""
        same_tool = select(runs.c.journal).where(
            _unindexed(runs.c.workspace_id) == run.workspace_id,
            runs.c.capability_id == run.capability_id,
            runs.c.id != run.id,
        )
        query = union_all(
            same_tool.where(runs.c.claim > ""), same_tool.where(runs.c.updated_at > run.journal.looked_at)
        )
        journals = map(Journal.from_record, await self._database.read(lambda db: list(db.scalars(query))))
        return [journal for journal in journals if journal.has_begun]

    def release_callers(self) -> None:
        """Give whoever waits for a run that run as it stands, since the server is stopping."""
        self.is_closing = True
        self._watchers.wake(ANY)

    async def _wake(self, subjects: str) -> None:
        self._watchers.wake(subjects)

    async def wait_for_stop(self, workspace_id: str, run_id: str, seconds: float | None) -> Run:
        """Return the run once it has ended or waits, or as it stands when the time is up."""
        deadline = None if seconds is None else asyncio.get_running_loop().time() + seconds
        with self.watching(run_id) as changed:
            while (run := await self.get(workspace_id, run_id)).status in IN_PROGRESS:
                if (deadline and self.is_closing) or not await wait_until_set(changed, deadline):
                    break
                changed.clear()
        return run

    async def when_due(self, status: RunStatus, limit: int) -> list[Run]:
        """Wait until some runs of this status are due, and return them."""
        soonest = select(func.min(runs.c.due_at)).filter_by(status=status)
        with self.watching(status) as changed:
            while (at := await self._database.read(lambda db: db.scalar(soonest))) is None or at > now_ms():
                deadline = None if at is None else asyncio.get_running_loop().time() + (at - now_ms()) / 1000
                await wait_until_set(changed, deadline)
                changed.clear()
        due = (
            select(runs).filter_by(status=status).where(runs.c.due_at <= now_ms()).order_by(runs.c.due_at).limit(limit)
        )

        def postpone(connection: Connection) -> list[Run]:
            """Load them and move their time on, so that no other node takes them too, unless this one dies."""
            found = _load(connection, due)
            later = update(runs).where(runs.c.id.in_([run.id for run in found])).values(due_at=now_ms() + _DUE_LEASE_MS)
            connection.execute(later)
            return found

        if self._database.is_shared:
            return await self._database.write(postpone)
        return await self._database.read(lambda connection: _load(connection, due))

    async def prune(self, before: int) -> None:
        """Delete old runs that have ended. One that is in doubt or waiting stays, however old it is."""
        old = (
            select(runs.c.id)
            .where(runs.c.updated_at < before, _unindexed(runs.c.status).in_(FINAL))
            .limit(_PRUNED_AT_ONCE)
        )

        removal = delete(runs).where(runs.c.id.in_(old))
        while await self._database.write(lambda connection: connection.execute(removal).rowcount) == _PRUNED_AT_ONCE:
            pass
