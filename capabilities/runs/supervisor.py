"""See that each stored piece of work is advanced to its end, by one task at a time. Runs and jobs both use this.

DBOS queues the work, limits how much of it a node does at once, and queues it again after a crash. Three things are
left to do here:

- DBOS may call twice for one id, so calls are merged into one task, which can be cancelled at once.
- A row is stored before DBOS hears of it, and a read never goes through DBOS. The rows are therefore searched for
  work that nobody has: at the start, once a minute, and when a node is gone.
- DBOS does not notice that a node has died, and must be told.
"""

import asyncio
import contextlib
import logging
from collections.abc import AsyncIterator, Awaitable, Callable, Coroutine
from dataclasses import dataclass
from functools import partial
from typing import Any

from capabilities.basics import cancel_all
from capabilities.cluster.node import ClusterNode
from capabilities.errors import StoreUnavailable
from capabilities.runs.engine import DurableEngine, WorkHandler
from capabilities.runs.periodic import MAINTENANCE_SECONDS, repeat, run_logged

log = logging.getLogger(__name__)
_OUTAGE_RETRY_SECONDS = 1
_STOP_GRACE_SECONDS = 5


@dataclass(frozen=True, kw_only=True)
class WorkKind:
    name: str
    """DBOS's queue and workflow are named after it, so it must never change."""
    concurrency: int
    """How many pieces one node takes from the queue at a time."""
    bypass_queue_if_alone: bool = False
    """Start at once on a lone server. This is for work whose caller waits, and is refused if there is too much."""
    advance: WorkHandler
    """Claim the row and work on it until it ends or waits. Do nothing if it has ended, or another node has it."""
    conflict: type[Exception]
    """What `advance` raises if someone else has changed the row. It is then called again."""
    unclaimed_ids: Callable[[], Awaitable[list[str]]]
    """List the unfinished rows that no other live node has."""
    needs_grace: Callable[[str], bool] = lambda _: False
    """Whether a stop should give this piece a moment to end by itself."""


class Supervisor:
    def __init__(self, kind: WorkKind, engine: DurableEngine, node: ClusterNode) -> None:
        self.tasks: dict[str, asyncio.Task[None]] = {}
        """The task of each piece of work that this node is advancing, by the work's id."""
        self._kind = kind
        self._engine = engine
        self._needs_another_try: dict[str, bool] = {}
        self._background: set[asyncio.Task[object]] = set()
        self._is_stopping = False
        engine.add_queue(kind.name, self._supervise, kind.concurrency, bypass_if_alone=kind.bypass_queue_if_alone)
        node.on("node_gone", self._on_node_gone)

    @contextlib.asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        """Recover unfinished work. A stop leaves each row as it is stored, for the next start or another node."""
        self.in_background(repeat(self._enqueue_unclaimed, MAINTENANCE_SECONDS))
        try:
            yield
        finally:
            self._is_stopping = True
            if finishing := [task for work_id, task in self.tasks.items() if self._kind.needs_grace(work_id)]:
                await asyncio.wait(finishing, timeout=_STOP_GRACE_SECONDS)
            await cancel_all([*self.tasks.values(), *self._background])

    async def enqueue(self, work_id: str) -> None:
        """Have some node advance a stored row. Raises StoreUnavailable if the queue cannot be written."""
        await self._engine.enqueue(self._kind.name, work_id)

    def advance_here(self, work_id: str) -> None:
        """Advance a stored row on this node, without the queue."""
        self.in_background(self._supervise(work_id))

    def start_task(self, work_id: str, work: Coroutine[Any, Any, None]) -> asyncio.Task[None]:
        """Begin work at once, whether it has a row yet or not. A call from the queue waits until it has ended."""
        task = self.tasks[work_id] = asyncio.create_task(work)

        def forget(_: object) -> None:
            if self.tasks.get(work_id) is task:
                del self.tasks[work_id]

        task.add_done_callback(forget)
        return task

    def in_background(self, work: Coroutine[Any, Any, object]) -> None:
        """Run a coroutine that nobody waits for, and cancel it at the stop."""
        task = asyncio.create_task(work)
        self._background.add(task)
        task.add_done_callback(self._background.discard)

    async def _supervise(self, work_id: str) -> None:
        """Advance a row until it ends, waits or is another node's.

        A second call for the same row only asks the first to look at it again, so it holds no place in the queue.
        """
        is_supervised = work_id in self._needs_another_try
        self._needs_another_try[work_id] = True
        if is_supervised:
            return
        try:
            while self._needs_another_try[work_id] and not self._is_stopping:
                earlier = self.tasks.get(work_id)
                if earlier and not earlier.done():
                    await asyncio.wait([earlier])
                    continue
                self._needs_another_try[work_id] = False
                if await self._was_interrupted(work_id):
                    self._needs_another_try[work_id] = True
        finally:
            del self._needs_another_try[work_id]

    async def _was_interrupted(self, work_id: str) -> bool:
        """Call `advance` once, and say whether it must be called again."""
        task = self.start_task(work_id, self._kind.advance(work_id))
        await asyncio.wait([task])
        if task.cancelled():
            return True
        error = task.exception()
        if isinstance(error, StoreUnavailable):
            await asyncio.sleep(_OUTAGE_RETRY_SECONDS)
            return True
        if isinstance(error, self._kind.conflict):
            return True
        if error:
            name = self._kind.name
            message = "%s could not be stored, and will be taken up again"
            log.error(message, name, exc_info=error, extra={f"{name}Id": work_id})
        return False

    async def _enqueue_unclaimed(self) -> None:
        idle = [work_id for work_id in await self._kind.unclaimed_ids() if work_id not in self.tasks]
        if not idle:  # asking DBOS would launch it
            return
        queued = await self._engine.queued_ids(self._kind.name)
        for work_id in idle:
            if work_id not in queued:
                await self.enqueue(work_id)

    async def _on_node_gone(self, node_id: str) -> None:
        # In the background, since the heartbeat must not wait for DBOS.
        self.in_background(run_logged(partial(self._take_over, node_id)))

    async def _take_over(self, node_id: str) -> None:
        await self._engine.requeue_work_of(node_id)
        await self._enqueue_unclaimed()
