"""Do work that a site's answer can make costly in a process of its own, under limits on time and memory."""

import asyncio
import json
import pickle
import subprocess
import sys
from collections.abc import Callable

import anyio

from capabilities.basics import Json
from capabilities.errors import Problem
from capabilities.pages.limits import MOST_MEMORY, WORK_SECONDS
from capabilities.web.messages import Response
from capabilities.web.parsing_cost import cost_of

_PROCESSES = 2
_COMMAND = (sys.executable, "-P", "-m", "capabilities.pages.worker")
_ANSWER_TOO_LARGE = (
    f"The site's answer could not be read in {WORK_SECONDS} s and {MOST_MEMORY >> 30} GiB. "
    "For a document, the format `raw` gives the file itself."
)


class IsolatedWork:
    """Calls a function, which must be one that pickle can name."""

    def __init__(self, *, processes: int = _PROCESSES, seconds: int = WORK_SECONDS, limits_memory: bool = True) -> None:
        self._slots = asyncio.Semaphore(processes)
        self._command = (*_COMMAND, str(seconds), str(MOST_MEMORY if limits_memory else 0))

    async def if_large(self, work: Callable[..., Json], response: Response, *arguments: object) -> Json:
        if cost_of(response) <= 1:
            return work(response, *arguments)
        return await self.always(work, response, *arguments)

    async def always(self, work: Callable[..., Json], *arguments: object, too_large: str = _ANSWER_TOO_LARGE) -> Json:
        """`too_large` is the message for work that passes the limits."""
        async with self._slots:
            job = pickle.dumps((work, arguments))
            ended = await anyio.run_process(self._command, input=job, stderr=subprocess.DEVNULL, check=False)
        if ended.returncode:
            raise Problem("too_large", too_large)
        # JSON, and not a pickle: that process has run parsers in C on what a site sent.
        answer = json.loads(ended.stdout)
        if "error" in answer:
            raise Problem(**answer["error"])
        result: Json = answer["result"]
        return result
