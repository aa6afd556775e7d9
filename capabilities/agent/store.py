"""Jobs as rows, each with a log that only grows: its events for subscribers, and its conversation."""

import asyncio
from collections.abc import AsyncGenerator, Callable, Sequence
from dataclasses import asdict, dataclass
from typing import Any

from sqlalchemy import Connection, Select, delete, func, insert, select, update

from capabilities.agent.job import ACTIVE, Job, JobProgress, JobRequest
from capabilities.agent.models.chat import ChatMessage
from capabilities.basics import NODE_ID, Json, now_ms
from capabilities.cluster.node import ClusterNode, is_unclaimed
from capabilities.errors import Problem
from capabilities.runs.watchers import Watchers, wait_until_set
from capabilities.store.tables import job_log, jobs

_MOST_QUEUED = 100
_PLAIN_COLUMNS = ("id", "workspace_id", "principal_id", "status", "summary", "started_at", "finished_at", "epoch")
_IS_UNCLAIMED = jobs.c.status.in_(ACTIVE) & is_unclaimed(jobs.c.node_id)
_POLL_SECONDS = 5  # in case another node's signal is lost


class Superseded(Exception):
    """The job has been cancelled, or another node has it."""


@dataclass(frozen=True)
class JobLogEntry:
    seq: int
    kind: str
    at: int
    content: Json


def _load(connection: Connection, query: Select[Any]) -> list[Job]:
    return [
        Job(
            request=JobRequest.model_validate(row["request"]),
            progress=JobProgress.from_record(row["progress"]),
            **{name: row[name] for name in _PLAIN_COLUMNS},
        )
        for row in connection.execute(query).mappings()
    ]


def _row(job: Job) -> Json:
    nested = {"request": job.request.model_dump(mode="json"), "progress": job.progress.to_record()}
    summary = job.summary and job.summary.replace("\0", "")  # which PostgreSQL's text cannot hold
    return {name: getattr(job, name) for name in _PLAIN_COLUMNS} | nested | {"summary": summary}


def _last_seq(connection: Connection, job_id: str) -> int:
    return connection.scalar(select(func.max(job_log.c.seq)).filter_by(job_id=job_id)) or 0


def _check_queue_length(connection: Connection, workspace_id: str) -> None:
    waiting = select(func.count()).select_from(jobs).filter_by(workspace_id=workspace_id, status="queued")
    if (connection.scalar(waiting) or 0) > _MOST_QUEUED:
        raise Problem("overloaded", f"This workspace has {_MOST_QUEUED} jobs waiting. Try again when some have begun.")


class JobStore:
    def __init__(self, node: ClusterNode) -> None:
        self._node, self._database, self._watchers = node, node.database, Watchers()
        self.on_add: list[Callable[[Connection, Job], None]] = []
        """Each is called in the transaction that stores a new job."""
        node.on("job", self._wake)

    async def add(self, job: Job) -> None:
        row = _row(job)

        def change(connection: Connection) -> None:
            connection.execute(insert(jobs).values(row))
            _check_queue_length(connection, job.workspace_id)
            for also in self.on_add:
                also(connection, job)

        await self._database.write(change, job.workspace_id)

    async def save(self, job: Job, entries: Sequence[Json | ChatMessage], *, with_checkpoint: bool = True) -> None:
        """Store a job that this node has claimed, and add to its log. Raises Superseded if the claim is lost."""
        as_claimed = update(jobs).filter_by(id=job.id, epoch=job.epoch).where(jobs.c.status.in_(ACTIVE))
        row = _row(job) if with_checkpoint else {"epoch": job.epoch}

        def change(connection: Connection) -> None:
            if not connection.execute(as_claimed.values(row)).rowcount:
                raise Superseded
            self._append(connection, job, entries)

        await self._database.write(change, job.workspace_id)
        await self._wake(job.id)

    async def amend(self, job: Job, edit: Callable[[Job, int], Sequence[Json | ChatMessage]]) -> Job:
        """Change a job from outside, which ends any claim on it.

        `edit` gets the stored job and its log's length, and returns new entries. If there are none, nothing changes.
        """

        def change(connection: Connection) -> Job:
            (stored,) = _load(connection, select(jobs).filter_by(id=job.id))
            if entries := edit(stored, _last_seq(connection, job.id)):
                stored.epoch += 1
                connection.execute(update(jobs).filter_by(id=job.id).values(node_id=None, **_row(stored)))
                _check_queue_length(connection, job.workspace_id)
                self._append(connection, stored, entries)
            return stored

        amended = await self._database.write(change, job.workspace_id)
        await self._wake(job.id)
        return amended

    async def claim(self, job_id: str) -> Job | None:
        """Take an active job, unless another node has it. Whoever had it before can store nothing more."""
        claim = update(jobs).filter_by(id=job_id).where(_IS_UNCLAIMED).values(node_id=NODE_ID, epoch=jobs.c.epoch + 1)

        def change(connection: Connection) -> Job | None:
            is_ours = connection.execute(claim).rowcount
            return _load(connection, select(jobs).filter_by(id=job_id))[0] if is_ours else None

        job = await self.find(job_id)
        if job is None or job.status not in ACTIVE:
            return None
        return await self._database.write(change, job.workspace_id)

    async def find(self, job_id: str) -> Job | None:
        return next(iter(await self._database.read(lambda db: _load(db, select(jobs).filter_by(id=job_id)))), None)

    async def page(self, workspace_id: str, before: int | None, limit: int) -> list[Job]:
        query = select(jobs).filter_by(workspace_id=workspace_id).order_by(jobs.c.started_at.desc()).limit(limit)
        return await self._database.read(
            lambda db: _load(db, query.where(jobs.c.started_at < before) if before else query)
        )

    async def unclaimed_ids(self) -> list[str]:
        query = select(jobs.c.id).where(_IS_UNCLAIMED).order_by(jobs.c.started_at)
        return await self._database.read(lambda connection: list(connection.scalars(query)))

    async def messages(self, job_id: str) -> list[ChatMessage]:
        return [ChatMessage.from_record(entry.content) for entry in await self.entries(job_id, "message")]

    async def entries(self, job_id: str, kind: str | None = None, after: int = 0) -> list[JobLogEntry]:
        query = select(job_log.c.seq, job_log.c.kind, job_log.c.at, job_log.c.content).filter_by(job_id=job_id)
        query = (query.filter_by(kind=kind) if kind else query).where(job_log.c.seq > after).order_by(job_log.c.seq)
        return await self._database.read(lambda connection: [JobLogEntry(*row) for row in connection.execute(query)])

    async def changes(self, job_id: str) -> AsyncGenerator[Job, None]:
        """Yield the job now, and after each change, up to its end."""
        with self._watchers.watching(job_id) as changed:
            while job := await self.find(job_id):
                yield job
                if job.status not in ACTIVE:
                    return
                await wait_until_set(changed, asyncio.get_running_loop().time() + _POLL_SECONDS)
                changed.clear()

    async def prune(self, before: int) -> None:
        old = jobs.c.finished_at < before
        if await self._database.read(lambda connection: connection.scalar(select(jobs.c.id).where(old).limit(1))):
            await self._database.write(lambda connection: connection.execute(delete(jobs).where(old)))

    def _append(self, connection: Connection, job: Job, entries: Sequence[Json | ChatMessage]) -> None:
        for seq, entry in enumerate(entries, _last_seq(connection, job.id) + 1):
            kind, content = ("message", asdict(entry)) if isinstance(entry, ChatMessage) else ("event", entry)
            connection.execute(insert(job_log).values(job_id=job.id, seq=seq, at=now_ms(), kind=kind, content=content))
        self._node.signal_in(connection, "job", f"{job.id} {job.status}")

    async def _wake(self, subjects: str) -> None:
        self._watchers.wake(subjects)
