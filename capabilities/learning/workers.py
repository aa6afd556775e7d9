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
_MOST_WAITING = 32
_IDLE_SECONDS = 20


class WorkerPool:
    def __init__(self) -> None:
        self._places, self._idle = anyio.CapacityLimiter(2), 0
        self._retiring: asyncio.Task[None] | None = None

    async def run(self, work: Callable[..., T], *arguments: object, is_large: bool = False) -> T:
        """After a large lesson the process is ended at once, since its heap would only grow."""
        if self._places.statistics().tasks_waiting >= _MOST_WAITING:
            raise overloaded("lessons waiting")
        async with self._places:
            self._idle = max(0, self._idle - 1)
            try:
                with anyio.fail_after(COMPILE_SECONDS):
                    return await anyio.to_process.run_sync(work, *arguments, cancellable=True)
            except (TimeoutError, anyio.BrokenWorkerProcess):
                message = f"The compiler ran out of memory, or of its {COMPILE_SECONDS} s. Record only the task itself."
                raise Problem("too_large", message) from None
            finally:
                self._idle += 1
                if self._retiring:
                    self._retiring.cancel()
                self._retiring = asyncio.create_task(self._retire(0 if is_large else _IDLE_SECONDS))

    async def _retire(self, seconds: float) -> None:
        await asyncio.sleep(seconds)
        while self._idle:
            self._idle -= 1
            with contextlib.suppress(anyio.BrokenWorkerProcess):  # anyio has no other way to end an idle one
                await anyio.to_process.run_sync(os._exit, 0, cancellable=True)
