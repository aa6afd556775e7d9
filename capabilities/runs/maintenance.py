"""What the server does on its own: take up unfinished runs, end overdue waits, look again at doubt, and prune."""

import asyncio
import contextlib
import logging
from collections.abc import AsyncIterator
from dataclasses import dataclass
from functools import partial

from capabilities.basics import now_ms
from capabilities.errors import StaleRevision, StoreUnavailable
from capabilities.runs.engine import Chore
from capabilities.runs.ledger import Ledger
from capabilities.runs.public_checks import PublicToolChecker
from capabilities.runs.reconciler import Reconciler
from capabilities.runs.runner import Runner
from capabilities.store.files import FileStore

log = logging.getLogger(__name__)
_TIDYING_SECONDS = 60
_OUTAGE_SECONDS = 3
_LOOKS_AT_ONCE = 4


@dataclass(frozen=True)
class Maintenance:
    ledger: Ledger
    runner: Runner
    reconciler: Reconciler
    files: FileStore
    keep_days: float
    public_checks: PublicToolChecker
    index_the_next: Chore

    @contextlib.asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        """Each chore is called again when it returns. Those on a schedule are done by one node at a time."""
        chores: list[tuple[Chore, float]] = [
            (each, 0) for each in (self._expire, self._look_again, self.index_the_next)
        ]
        chores.append((self._recover, _TIDYING_SECONDS))
        scheduled = {
            "prune": (self._prune, _TIDYING_SECONDS),
            "recheck": (self.public_checks.check_those_due, self.public_checks.seconds),
        }
        if (engine := self.runner.engine).is_shared:
            for name, (chore, seconds) in scheduled.items():
                engine.schedule(name, seconds, partial(_once, chore))
            await engine.warm_up()
        else:
            chores += scheduled.values()
        tasks = [asyncio.create_task(forever(*each)) for each in chores]
        try:
            yield
        finally:
            for task in tasks:
                task.cancel()
            await asyncio.gather(*tasks, return_exceptions=True)

    async def _recover(self) -> None:
        await self.runner.recover()
        self.files.spool.prune()

    async def _prune(self) -> None:
        if self.keep_days:
            before = now_ms() - int(self.keep_days * 86_400_000)
            await self.ledger.prune(before)
            await self.files.prune(before)
        await self.runner.engine.forget_finished()

    async def _expire(self) -> None:
        for run in await self.ledger.when_due("input_required", most=100):
            run.expire_if_late()
            with contextlib.suppress(StaleRevision):
                await self.ledger.save(run)

    async def _look_again(self) -> None:
        await asyncio.gather(
            *map(self.reconciler.look_again, await self.ledger.when_due("outcome_unknown", _LOOKS_AT_ONCE))
        )


async def forever(chore: Chore, seconds: float) -> None:
    while True:
        pause = await _once(chore)
        await asyncio.sleep(seconds if pause is None else pause)


async def _once(chore: Chore) -> float | None:
    """After a failure, the seconds until the next try."""
    try:
        await chore()
    except StoreUnavailable as problem:
        log.warning("Housekeeping failed, and will be tried again. %s", problem.message.partition(".")[0])
        return _OUTAGE_SECONDS
    except Exception:
        log.exception("housekeeping failed, and will be tried again")
        return _TIDYING_SECONDS
    return None
