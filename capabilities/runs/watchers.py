"""Wake whoever waits for a row to change."""

import asyncio
import contextlib
from collections import defaultdict
from collections.abc import Iterator

from capabilities.cluster.node import ANY


class Watchers:
    def __init__(self) -> None:
        self._by_subject: defaultdict[str, set[asyncio.Event]] = defaultdict(set)

    def wake(self, subjects: str) -> None:
        """Wake the watchers of these subjects, which are separated by spaces."""
        woken = list(self._by_subject) if subjects == ANY else subjects.split()
        for subject in woken:
            for watcher in self._by_subject.get(subject, ()):
                watcher.set()

    @contextlib.contextmanager
    def watching(self, subject: str) -> Iterator[asyncio.Event]:
        changed = asyncio.Event()
        self._by_subject[subject].add(changed)
        try:
            yield changed
        finally:
            self._by_subject[subject].discard(changed)
            if not self._by_subject[subject]:
                del self._by_subject[subject]


async def wait_until_set(changed: asyncio.Event, deadline: float | None) -> bool:
    """Wait for the event, and say whether it came before the deadline, which is on the loop's clock."""
    with contextlib.suppress(TimeoutError):
        async with asyncio.timeout_at(deadline):
            await changed.wait()
    return changed.is_set()
