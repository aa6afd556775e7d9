"""The time, as replay reads it and waits for it."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from dataclasses import dataclass


@dataclass(frozen=True)
class Clock:
    """The real clock, unless a test passes its own. Both functions count in seconds."""

    now: Callable[[], float] = time.time
    sleep: Callable[[float], Awaitable[object]] = asyncio.sleep


REAL_CLOCK = Clock()
