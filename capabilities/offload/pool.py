"""The worker processes. One is started when a read needs it, and ends itself when it has been idle for a while."""

import asyncio
import contextlib
import os
import pickle
import subprocess
import sys
import threading
import time
from concurrent.futures import Future, ThreadPoolExecutor

from capabilities.errors import Problem
from capabilities.offload.protocol import (
    IDLE_SECONDS,
    MOST_MEMORY,
    WORK_SECONDS,
    Observation,
    ReadJob,
    ReadOutcome,
    read_message,
    write_message,
)
from capabilities.replay.execution import Observer
from capabilities.web.messages import Request, Response, Transport

_MOST_WORKERS = min(4, max(2, os.cpu_count() or 1))
_MOST_LONG_LISTS = 4
# A heap only grows, so a worker that has read more than this is not kept.
_MOST_BYTES_FOR_REUSE = 1 << 20
_REUSE_SECONDS = IDLE_SECONDS - 5


class _WorkerProcess:
    def __init__(self) -> None:
        command = [sys.executable, "-P", "-m", "capabilities.offload.worker"]
        self.process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        assert self.process.stdin and self.process.stdout
        self.stdin, self.stdout = self.process.stdin, self.process.stdout
        self.idle_since = 0.0
        threading.Thread(target=self.process.wait, daemon=True).start()  # or it would stay as a zombie

    @property
    def is_usable(self) -> bool:
        return self.process.returncode is None and time.monotonic() - self.idle_since < _REUSE_SECONDS

    def end(self) -> None:
        self.process.kill()
        for pipe in (self.stdin, self.stdout):
            with contextlib.suppress(OSError):
                pipe.close()


class _Conversation:
    """One job with one worker. It blocks, so it has a thread, and only the requests go back to the event loop."""

    def __init__(self, job: ReadJob, send: Transport, observe: Observer) -> None:
        self._job, self._send, self._observe = job, send, observe
        self._loop = asyncio.get_running_loop()
        self._worker: _WorkerProcess | None = None
        self._sending: Future[Response | Problem] | None = None
        self._is_cancelled = False
        self._guard = threading.Lock()

    def hold(self, idle: list[_WorkerProcess]) -> ReadOutcome:
        worker = self._worker = _take_from(idle)
        is_reusable = False
        try:
            outcome = self._talk_to(worker)
            is_reusable = (
                not self._job.recipe.extent
                and sum(len(each.body) for each in outcome.progress.responses.values()) < _MOST_BYTES_FOR_REUSE
            )
            return outcome
        except (EOFError, OSError, pickle.UnpicklingError):
            limits = f"{WORK_SECONDS} s and {MOST_MEMORY >> 30} GiB"
            message = (
                f"The site's answer is too large or too deeply nested to read in {limits}. Ask for less, if you can."
            )
            raise Problem("too_large", message) from None
        finally:
            with self._guard:
                self._worker, worker.idle_since = None, time.monotonic()
                if is_reusable and not self._is_cancelled:
                    idle.append(worker)
                else:
                    worker.end()

    def cancel(self) -> None:
        with self._guard:
            self._is_cancelled = True
            if self._sending:
                self._sending.cancel()
            if self._worker:
                self._worker.process.kill()

    def _talk_to(self, worker: _WorkerProcess) -> ReadOutcome:
        write_message(worker.stdin, self._job)
        while not isinstance(message := read_message(worker.stdout), ReadOutcome):
            with self._guard:
                if self._is_cancelled:
                    raise EOFError
                if isinstance(message, Observation):
                    self._loop.call_soon_threadsafe(self._observe, message.kind, message.payload)
                    continue
                self._sending = asyncio.run_coroutine_threadsafe(self._answer(message), self._loop)
            write_message(worker.stdin, self._sending.result())
        return message

    async def _answer(self, request: Request) -> Response | Problem:
        try:
            return await self._send(request)
        except Problem as problem:
            return problem


def _take_from(idle: list[_WorkerProcess]) -> _WorkerProcess:
    with contextlib.suppress(IndexError):
        while not (worker := idle.pop()).is_usable:
            worker.end()
        return worker
    return _WorkerProcess()


_threads = ThreadPoolExecutor(_MOST_WORKERS, "offloaded-read")
# A whole list may take an hour, mostly in waiting for the site, and must not keep the other reads from a worker.
_threads_for_long_lists = ThreadPoolExecutor(_MOST_LONG_LISTS, "offloaded-list")
_idle_workers: list[_WorkerProcess] = []


async def run_in_worker(job: ReadJob, send: Transport, observe: Observer) -> ReadOutcome:
    """Wait for a free worker, and run the job there. Raises a Problem if the worker passes its limits."""
    conversation = _Conversation(job, send, observe)
    try:
        threads = _threads_for_long_lists if job.recipe.extent and job.recipe.extent.max_items else _threads
        return await asyncio.wrap_future(threads.submit(conversation.hold, _idle_workers))
    finally:
        conversation.cancel()
