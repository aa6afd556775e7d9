"""The durable engine. This is the only module that knows DBOS.

A workflow is a fixed shell around one function, with a run's or a job's id as its only argument. It may call that
function more than once, so the row says what is left to do.
"""

import asyncio
import contextlib
import contextvars
import secrets
import time
from collections.abc import AsyncIterator, Callable, Coroutine
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

from sqlalchemy import URL

from capabilities.basics import NODE_ID
from capabilities.store.engines import IMPATIENT, as_problem, is_postgres, postgres_engine, sqlite_engine

T = TypeVar("T")
Chore = Callable[[], Coroutine[Any, Any, object]]
Advance = Callable[[str], Coroutine[Any, Any, None]]
# DBOS would otherwise hash the source, and leave an older release's pending runs behind.
_VERSION = "1"
_QUEUE, _JOB_QUEUE = "runs", "jobs"
_LAUNCH_LOCK = 0x756E62726F777365


@dataclass(frozen=True)
class _Starters:
    run: Callable[[str], None]
    job: Callable[[str, str], None]


class DurableEngine:
    def __init__(self, url: URL, advance: Advance, most_at_once: int) -> None:
        self.is_shared = is_postgres(url)
        self._url, self._advance, self._most = url, advance, most_at_once
        self._schedules: dict[str, tuple[int, Chore]] = {}
        self._advance_job: Advance | None = None
        self._most_jobs = 1
        self._launching: asyncio.Future[_Starters] | None = None
        self._closing = contextlib.ExitStack()

    @contextlib.asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        try:
            yield
        finally:
            if self._launching:
                await asyncio.wait([self._launching])
                await asyncio.to_thread(self._closing.close)

    def schedule(self, name: str, seconds: float, chore: Chore) -> None:
        """Before the launch. Each time, one of the nodes does it."""
        self._schedules[name] = min(30, max(1, round(seconds))), chore

    def serve_jobs(self, advance: Advance, most_at_once: int) -> None:
        """Before the launch. Jobs have a queue of their own, since each waits for runs."""
        self._advance_job, self._most_jobs = advance, most_at_once

    def warm_up(self) -> "asyncio.Future[_Starters]":
        """It is launched when first needed, which a lone server that only reads is spared."""
        if self._launching is None or (self._launching.done() and self._launching.exception()):
            self._closing.close()
            self._launching = asyncio.ensure_future(_in_thread(self._launch, asyncio.get_running_loop()))
        return self._launching

    async def drive(self, run_id: str) -> None:
        """Returns once the engine has the run on disk."""
        await _in_thread((await asyncio.shield(self.warm_up())).run, run_id)

    async def drive_job(self, job_id: str, epoch: int) -> None:
        """Asking again in the same epoch queues nothing more."""
        await _in_thread((await asyncio.shield(self.warm_up())).job, job_id, f"{job_id}.{epoch}.{NODE_ID}")

    async def take_over(self, node_id: str) -> None:
        from dbos import DBOS

        await asyncio.shield(self.warm_up())
        await _in_thread(DBOS.recover_workflows, [node_id])

    async def forget_finished(self) -> None:
        if self._launching and self._launching.done() and not self._launching.exception():
            await _in_thread(_forget_finished)

    def _launch(self, loop: asyncio.AbstractEventLoop) -> _Starters:
        from dbos import DBOS, DBOSConfig, DBOSPortableJSONSerializer, SetWorkflowID

        config: DBOSConfig = {
            "name": "unbrowse",
            "application_version": _VERSION,
            "serializer": DBOSPortableJSONSerializer(),
            "max_executor_threads": self._most + self._most_jobs + len(self._schedules),
            "log_level": "ERROR",
        }
        if self.is_shared:
            engine = postgres_engine(self._url, IMPATIENT, pool_size=4, max_overflow=4, pool_pre_ping=True)
            # It would log a traceback for each poll of an outage, which the heartbeat reports in one line.
            config |= {"executor_id": NODE_ID, "use_listen_notify": False, "log_level": "CRITICAL"}
            config["system_database_url"] = self._url.render_as_string()
        else:
            # A file of its own, so that its polling never makes the ledger's one writer wait.
            own = Path(self._url.database or "")
            engine = sqlite_engine(self._url.set(database=str(own.with_stem(f"{own.stem}-engine"))), "NORMAL")
        self._closing.callback(engine.dispose)
        DBOS(config=config | {"system_database_engine": engine})
        self._closing.callback(DBOS.destroy, destroy_registry=True)

        def on_the_loop(work: Coroutine[Any, Any, object]) -> None:
            """Outside the workflow's context, or DBOS would take its calls for steps."""
            contextvars.Context().run(asyncio.run_coroutine_threadsafe, work, loop).result()

        @DBOS.workflow(name="advance_run", max_recovery_attempts=None)
        def advance_run(run_id: str) -> None:
            on_the_loop(self._advance(run_id))

        @DBOS.workflow(name="advance_job", max_recovery_attempts=None)
        def advance_job(job_id: str) -> None:
            if self._advance_job:
                on_the_loop(self._advance_job(job_id))

        @DBOS.workflow(name="do_chore", max_recovery_attempts=None)
        def do_chore(_: Any, name: str) -> None:
            on_the_loop(self._schedules[name][1]())

        def start(run_id: str) -> None:
            with SetWorkflowID(f"{run_id}.{secrets.token_hex(4)}"):
                if not self.is_shared:
                    DBOS.start_workflow(advance_run, run_id)
                    return
                DBOS.enqueue_workflow(_QUEUE, advance_run, run_id)
            DBOS.wake_queue(_QUEUE)

        def start_job(job_id: str, workflow_id: str) -> None:
            with SetWorkflowID(workflow_id):
                DBOS.enqueue_workflow(_JOB_QUEUE, advance_job, job_id)
            DBOS.wake_queue(_JOB_QUEUE)

        def launch() -> None:
            DBOS.launch()
            DBOS.register_queue(_JOB_QUEUE, worker_concurrency=self._most_jobs, polling_interval_sec=1)

        if not self.is_shared:
            launch()
            return _Starters(start, start_job)
        with engine.connect().execution_options(isolation_level="AUTOCOMMIT") as alone:
            # Not a waiting statement: an index that is being built concurrently would wait for that in turn.
            while not alone.exec_driver_sql(f"SELECT pg_try_advisory_lock({_LAUNCH_LOCK})").scalar():
                time.sleep(0.1)
            try:
                launch()
                DBOS.register_queue(_QUEUE, worker_concurrency=self._most, polling_interval_sec=0.5)
                DBOS.apply_schedules(
                    [
                        {
                            "schedule_name": name,
                            "workflow_fn": do_chore,
                            "schedule": f"*/{seconds} * * * * *",
                            "context": name,
                        }
                        for name, (seconds, _) in self._schedules.items()
                    ]
                )
            finally:
                alone.invalidate()
        return _Starters(start, start_job)


async def _in_thread(work: Callable[..., T], *arguments: object) -> T:
    try:
        return await asyncio.to_thread(work, *arguments)
    except Exception as error:
        raise as_problem(error) from error.__cause__


def _forget_finished() -> None:
    from dbos import DBOS

    while done := DBOS.list_workflows(status=["SUCCESS", "ERROR"], limit=500, load_input=False, load_output=False):
        DBOS.delete_workflows([each.workflow_id for each in done])
