"""Runs as rows, and what those rows say about a capability's health."""

from dataclasses import asdict, fields
from typing import Any

from sqlalchemy import Connection, Select, func, insert, select, update

from capabilities.basics import Json
from capabilities.runs.request import RunRequest
from capabilities.runs.requirements import Requirement
from capabilities.runs.run import Event, Run
from capabilities.runs.states import IN_MOTION
from capabilities.store.database import Database
from capabilities.store.tables import events, runs

_COLUMNS = [field.name for field in fields(Run) if field.name not in ("request", "events", "requirements")]
_INSERT_RUN, _INSERT_EVENTS = insert(runs), insert(events)
_RECENT = 50
# A mistyped input says nothing about the tool.
_CALLERS_FAULTS = frozenset({"invalid_input", "not_found", "ambiguous", "guard_failed", "budget_exceeded"})


def _load(connection: Connection, query: Select[Any]) -> list[Run]:
    found = {
        row["id"]: Run(
            request=RunRequest.model_validate(row["request"]),
            requirements=[Requirement(**each) for each in row["requirements"]],
            **{name: row[name] for name in _COLUMNS},
        )
        for row in connection.execute(query).mappings()
    }
    for row in connection.execute(select(events).where(events.c.run_id.in_(found)).order_by(events.c.seq)):
        found[row.run_id].events.append(Event(row.seq, row.type, row.at, row.actor, row.build, row.payload))
    return list(found.values())


def _row(run: Run) -> Json:
    return {name: getattr(run, name) for name in _COLUMNS} | {"requirements": list(map(asdict, run.requirements))}


class Ledger:
    def __init__(self, database: Database) -> None:
        self._database = database

    async def add(self, run: Run) -> None:
        """Raises IntegrityError if its idempotency key is taken."""
        row = _row(run)
        row |= {"request": run.request.to_record(), "idempotency_key": run.request.idempotency_key}
        log = [{"run_id": run.id, **vars(event)} for event in run.events]

        def change(connection: Connection) -> None:
            connection.execute(_INSERT_RUN, row)
            connection.execute(_INSERT_EVENTS, log)

        await self._database.write(change)

    async def update(self, run: Run) -> None:
        row = _row(run)
        log = [{"run_id": run.id, **vars(event)} for event in run.events]

        def change(connection: Connection) -> None:
            connection.execute(update(runs).filter_by(id=run.id).values(row))
            stored = connection.scalar(select(func.count()).select_from(events).filter_by(run_id=run.id))
            if log[stored:]:
                connection.execute(_INSERT_EVENTS, log[stored:])

        await self._database.write(change)

    async def find(self, workspace_id: str, **columns: str) -> Run | None:
        query = select(runs).filter_by(workspace_id=workspace_id, **columns)
        return next(iter(await self._database.read(lambda connection: _load(connection, query))), None)

    async def page(self, workspace_id: str, before: str | None, limit: int) -> list[Run]:
        query = select(runs).filter_by(workspace_id=workspace_id).order_by(runs.c.id.desc()).limit(limit)
        return await self._database.read(lambda db: _load(db, query.where(runs.c.id < before) if before else query))

    async def find_anywhere(self, run_id: str) -> Run | None:
        """For a sign-in link, which comes with no key and has a secret of its own."""
        return next(iter(await self._database.read(lambda db: _load(db, select(runs).filter_by(id=run_id)))), None)

    async def in_motion(self) -> list[Run]:
        return await self._database.read(lambda db: _load(db, select(runs).where(runs.c.status.in_(IN_MOTION))))

    async def waiting(self, workspace_id: str | None = None) -> list[Run]:
        whose = {"workspace_id": workspace_id} if workspace_id else {}
        query = select(runs).filter_by(status="input_required", **whose)
        # Through the writer, which has by then stored every run that began to wait.
        return await self._database.write(lambda connection: _load(connection, query))

    async def hints(self, workspace_id: str, capability_id: str, revision: int) -> Json:
        query = (
            select(runs.c.status, runs.c.error, runs.c.duration_ms, runs.c.requirements)
            .filter_by(workspace_id=workspace_id, capability_id=capability_id, harness_revision=revision)
            .order_by(runs.c.id.desc())
            .limit(_RECENT)
        )
        rows = await self._database.read(lambda connection: connection.execute(query).all())
        telling = [
            r
            for r in rows
            if r.status == "succeeded" or (r.status == "failed" and r.error["code"] not in _CALLERS_FAULTS)
        ]
        times = sorted(row.duration_ms for row in telling if row.status == "succeeded")
        rate = round(len(times) / len(telling), 2) if telling else None
        is_failing = len(telling) >= 3 and all(row.status == "failed" for row in telling[:3])
        health = "untested" if rate is None else "failing" if is_failing else "healthy" if rate >= 0.9 else "degraded"
        asked = rows[0].requirements[-1:] if rows else []
        is_locked_out = any(each["kind"] == "authentication" and each["state"] != "answered" for each in asked)
        return {
            "health": "needs_sign_in" if is_locked_out else health,
            "state": "warm" if times else "cold",
            "latencyMs": {
                name: times[int(share * len(times))] if times else None for name, share in (("p50", 0.5), ("p95", 0.95))
            },
            "successRate": rate,
            "next": "unbrowse.browse.open" if is_failing else "unbrowse.run",
        }
