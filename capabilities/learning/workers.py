"""The compiler's processes. One is kept for a moment, since it takes longer to start than most lessons do."""

import asyncio
import contextlib
import os
from collections.abc import Callable
from typing import TypeVar

import anyio
import anyio.to_process

from capabilities.errors import Problem, overloaded

T = TypeVar("T")
COMPILE_SECONDS = 600
_PROCESSES = 2
_MOST_WAITING = 32
_IDLE_SECONDS = 20


class WorkerPool:
    def __init__(self) -> None:
        self._limiter = anyio.CapacityLimiter(_PROCESSES)
        self._idle_count = 0
        self._idle_timer: asyncio.Task[None] | None = None

    async def run(self, work: Callable[..., T], *arguments: object, is_large: bool = False) -> T:
        """Call `work` in a worker process. After a large lesson that is ended at once, since its heap only grows."""
        if self._limiter.statistics().tasks_waiting >= _MOST_WAITING:
            raise overloaded("lessons waiting")
        async with self._limiter:
            self._idle_count = max(0, self._idle_count - 1)
            try:
                with anyio.fail_after(COMPILE_SECONDS):
                    return await anyio.to_process.run_sync(work, *arguments, cancellable=True)
            except (TimeoutError, anyio.BrokenWorkerProcess):
                message = f"The compiler ran out of memory, or of its {COMPILE_SECONDS} s. Record only the task itself."
                raise Problem("too_large", message) from None
            finally:
                self._idle_count += 1
                if self._idle_timer:
                    self._idle_timer.cancel()
                self._idle_timer = asyncio.create_task(self._end_idle_processes(0 if is_large else _IDLE_SECONDS))

    async def _end_idle_processes(self, seconds: float) -> None:
        await asyncio.sleep(seconds)
        while self._idle_count:
            self._idle_count -= 1
            with contextlib.suppress(anyio.BrokenWorkerProcess):  # anyio has no other way to end an idle one
                await anyio.to_process.run_sync(os._exit, 0, cancellable=True)
