"""Durable queues and schedules. This is the only module that knows DBOS.

A workflow is a fixed shell around one function, whose only argument is the id of a row. DBOS may call that function
more than once, so the row says what is left to do. For the same reason a workflow has no steps: a write must not go
twice. DBOS's deduplication is not used, since an outage during a dequeue would leave that id blocked.
"""

import asyncio
import contextlib
import contextvars
import secrets
import time
from collections.abc import AsyncIterator, Callable, Coroutine, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

from sqlalchemy import URL, Engine

from capabilities.basics import NODE_ID
from capabilities.runs.periodic import PeriodicTask
from capabilities.store.engines import TRANSACTION_TIMEOUTS, as_problem, is_postgres, postgres_engine, sqlite_engine

T = TypeVar("T")
WorkHandler = Callable[[str], Coroutine[Any, Any, None]]
# DBOS would otherwise hash the source, and leave an older release's pending workflows behind.
_APPLICATION_VERSION = "1"
_LAUNCH_LOCK = 0x756E62726F777365
_POLL_SECONDS = 0.5
_LONGEST_PERIOD_SECONDS = 30  # a period is written into cron's field for seconds
_DELETED_AT_ONCE = 500


@dataclass(frozen=True)
class _WorkQueue:
    """The queue for one kind of work. DBOS has stored both of these names with the work that is unfinished."""

    name: str
    workflow_name: str
    handler: WorkHandler
    concurrency: int
    is_bypassed: bool
    """Its workflows start at once, which is several times faster. DBOS still recovers them."""


class DurableEngine:
    def __init__(self, url: URL) -> None:
        self.is_shared = is_postgres(url)
        self._url = url
        self._queues: dict[str, _WorkQueue] = {}
        self._workflows: dict[str, Callable[[str], None]] = {}
        self._schedules: dict[str, tuple[int, PeriodicTask]] = {}
        self._launch: asyncio.Future[None] | None = None
        self._cleanup = contextlib.ExitStack()

    def add_queue(self, kind: str, handler: WorkHandler, concurrency: int, *, bypass_if_alone: bool) -> None:
        """Give a kind of work its own queue, before the launch. In a shared one, jobs would starve their own runs."""
        is_bypassed = bypass_if_alone and not self.is_shared
        self._queues[kind] = _WorkQueue(f"{kind}s", f"advance_{kind}", handler, concurrency, is_bypassed)

    def add_schedule(self, name: str, seconds: float, task: PeriodicTask) -> None:
        """Have one of the nodes run a task in each period. Call this before the launch."""
        self._schedules[name] = min(_LONGEST_PERIOD_SECONDS, max(1, round(seconds))), task

    @contextlib.asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        try:
            if self.is_shared:
                await self.launch()
            yield
        finally:
            if self._launch:
                await asyncio.wait([self._launch])
                await asyncio.to_thread(self._cleanup.close)

    def launch(self) -> asyncio.Future[None]:
        """Start DBOS, unless that has been done. It is put off until needed, to spare a lone server that only reads."""
        if self._launch is None or (self._launch.done() and self._launch.exception()):
            self._cleanup.close()
            self._launch = asyncio.ensure_future(_in_thread(self._start_dbos, asyncio.get_running_loop()))
        return self._launch

    async def enqueue(self, kind: str, work_id: str) -> None:
        """Queue a call of the kind's handler, and return once that is on disk."""
        await asyncio.shield(self.launch())
        await _in_thread(_enqueue, self._queues[kind], self._workflows[kind], work_id)

    async def queued_ids(self, kind: str) -> set[str]:
        """The work that waits in the kind's queue, and that no node has begun."""
        await asyncio.shield(self.launch())
        return await _in_thread(_queued_ids, self._queues[kind].workflow_name)

    async def requeue_work_of(self, node_id: str) -> None:
        """Put back what a node that is gone had taken from the queues."""
        from dbos import DBOS

        await asyncio.shield(self.launch())
        await _in_thread(DBOS.recover_workflows, [node_id])

    async def delete_finished(self) -> None:
        if self._launch and self._launch.done() and not self._launch.exception():
            await _in_thread(_delete_finished)

    def _start_dbos(self, loop: asyncio.AbstractEventLoop) -> None:
        from dbos import DBOS

        database = self._configure_dbos()
        self._workflows = {kind: _workflow_for(queue, loop) for kind, queue in self._queues.items()}

        @DBOS.workflow(name="do_chore", max_recovery_attempts=None)
        def run_scheduled(_: Any, name: str) -> None:
            _, task = self._schedules[name]
            _run_on(loop, task())

        with _launch_lock(database) if self.is_shared else contextlib.nullcontext():
            DBOS.launch()
            for queue in self._queues.values():
                if not queue.is_bypassed:
                    DBOS.register_queue(
                        queue.name, worker_concurrency=queue.concurrency, polling_interval_sec=_POLL_SECONDS
                    )
            for name, (seconds, _) in self._schedules.items():
                cron = f"*/{seconds} * * * * *"
                DBOS.apply_schedules(
                    [{"schedule_name": name, "workflow_fn": run_scheduled, "schedule": cron, "context": name}]
                )

    def _configure_dbos(self) -> Engine:
        """Create the process's one DBOS instance, and return its connection to the database."""
        from dbos import DBOS, DBOSConfig, DBOSPortableJSONSerializer

        config: DBOSConfig = {
            "name": "unbrowse",
            "application_version": _APPLICATION_VERSION,
            "serializer": DBOSPortableJSONSerializer(),
            "max_executor_threads": sum(queue.concurrency for queue in self._queues.values()) + len(self._schedules),
            "log_level": "ERROR",
        }
        if self.is_shared:
            database = postgres_engine(self._url, TRANSACTION_TIMEOUTS, pool_size=4, max_overflow=4, pool_pre_ping=True)
            # It would log a traceback for each poll of an outage, which the heartbeat reports in one line.
            config |= {"executor_id": NODE_ID, "use_listen_notify": False, "log_level": "CRITICAL"}
            config["system_database_url"] = self._url.render_as_string()
        else:
            # A file of its own, so that its polling never makes the ledger's one writer wait.
            ledger_file = Path(self._url.database or "")
            own_file = ledger_file.with_stem(f"{ledger_file.stem}-engine")
            database = sqlite_engine(self._url.set(database=str(own_file)), "NORMAL")
        self._cleanup.callback(database.dispose)
        DBOS(config=config | {"system_database_engine": database})
        self._cleanup.callback(DBOS.destroy, destroy_registry=True)
        return database


def _workflow_for(queue: _WorkQueue, loop: asyncio.AbstractEventLoop) -> Callable[[str], None]:
    from dbos import DBOS

    @DBOS.workflow(name=queue.workflow_name, max_recovery_attempts=None)
    def advance(work_id: str) -> None:
        _run_on(loop, queue.handler(work_id))

    return advance


def _run_on(loop: asyncio.AbstractEventLoop, work: Coroutine[Any, Any, object]) -> None:
    """Run a coroutine on the server's loop. It gets an empty context, or DBOS would take its calls for steps."""
    contextvars.Context().run(asyncio.run_coroutine_threadsafe, work, loop).result()


@contextlib.contextmanager
def _launch_lock(database: Engine) -> Iterator[None]:
    """Let one node at a time create DBOS's tables."""
    with database.connect().execution_options(isolation_level="AUTOCOMMIT") as connection:
        # Not a waiting statement: an index that is being built concurrently would wait for that in turn.
        while not connection.exec_driver_sql(f"SELECT pg_try_advisory_lock({_LAUNCH_LOCK})").scalar():
            time.sleep(0.1)
        try:
            yield
        finally:
            connection.invalidate()


def _enqueue(queue: _WorkQueue, workflow: Callable[[str], None], work_id: str) -> None:
    from dbos import DBOS, SetWorkflowID

    with SetWorkflowID(f"{work_id}.{secrets.token_hex(4)}"):
        if queue.is_bypassed:
            DBOS.start_workflow(workflow, work_id)
        else:
            DBOS.enqueue_workflow(queue.name, workflow, work_id)
            DBOS.wake_queue(queue.name)


def _queued_ids(workflow_name: str) -> set[str]:
    from dbos import DBOS

    queued = DBOS.list_workflows(name=workflow_name, status="ENQUEUED", load_input=False, load_output=False)
    return {each.workflow_id.partition(".")[0] for each in queued}


def _delete_finished() -> None:
    from dbos import DBOS

    while finished := DBOS.list_workflows(
        status=["SUCCESS", "ERROR"], limit=_DELETED_AT_ONCE, load_input=False, load_output=False
    ):
        DBOS.delete_workflows([each.workflow_id for each in finished])


async def _in_thread(work: Callable[..., T], *arguments: object) -> T:
    try:
        return await asyncio.to_thread(work, *arguments)
    except Exception as error:
        raise as_problem(error) from error.__cause__
