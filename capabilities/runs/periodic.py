"""Repeat a task for as long as the server runs, whatever goes wrong in it."""

import asyncio
import logging
from collections.abc import Callable, Coroutine
from typing import Any

from capabilities.errors import StoreUnavailable

log = logging.getLogger(__name__)
PeriodicTask = Callable[[], Coroutine[Any, Any, object]]
MAINTENANCE_SECONDS = 60
_OUTAGE_RETRY_SECONDS = 3


async def repeat(task: PeriodicTask, seconds: float) -> None:
    while True:
        retry_seconds = await run_logged(task)
        await asyncio.sleep(seconds if retry_seconds is None else retry_seconds)


async def run_logged(task: PeriodicTask) -> float | None:
    """Run the task once. If it fails, log that and return the seconds until the next try."""
    try:
        await task()
    except StoreUnavailable as problem:
        log.warning("Housekeeping failed, and will be tried again. %s", problem.message.partition(".")[0])
        return _OUTAGE_RETRY_SECONDS
    except Exception:
        log.exception("housekeeping failed, and will be tried again")
        return MAINTENANCE_SECONDS
    return None
