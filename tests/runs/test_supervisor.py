"""The supervisor on real DBOS, with a kind of work whose rows are a list."""

import asyncio
import contextlib

import pytest
from sqlalchemy import URL

from capabilities.cluster.node import ClusterNode
from capabilities.runs.engine import DurableEngine
from capabilities.runs.supervisor import Supervisor, WorkKind

pytestmark = pytest.mark.anyio


class ConflictError(Exception):
    pass


class FakeWork:
    def __init__(self, *unfinished, conflicts=0):
        self.unfinished, self.conflicts, self.calls, self.may_end = list(unfinished), conflicts, [], asyncio.Event()

    async def advance(self, work_id):
        self.calls.append(work_id)
        if self.conflicts:
            self.conflicts -= 1
            raise ConflictError
        await self.may_end.wait()
        if work_id in self.unfinished:
            self.unfinished.remove(work_id)

    async def unclaimed_ids(self):
        return list(self.unfinished)


@contextlib.asynccontextmanager
async def supervising(work, folder, concurrency=2):
    engine = DurableEngine(URL.create("sqlite", database=str(folder / "work.db")))
    kind = WorkKind(
        name="batch",
        concurrency=concurrency,
        advance=work.advance,
        conflict=ConflictError,
        unclaimed_ids=work.unclaimed_ids,
    )
    supervisor = Supervisor(kind, engine, ClusterNode(None))
    async with engine.running(), supervisor.running():
        yield supervisor, engine


async def until(condition):
    async with asyncio.timeout(60):
        while not condition():
            await asyncio.sleep(0.02)


async def test_work_that_is_never_stored_does_not_launch_the_engine(tmp_path):
    work = FakeWork()
    work.may_end.set()
    async with supervising(work, tmp_path) as (supervisor, _):
        await supervisor.start_task("a", work.advance("a"))
    assert work.calls == ["a"] and not list(tmp_path.iterdir())


async def test_a_second_call_takes_no_place_in_the_queue_and_is_not_lost(tmp_path):
    work = FakeWork()
    async with supervising(work, tmp_path) as (supervisor, _):
        await supervisor.enqueue("a")
        await until(lambda: work.calls)
        await supervisor.enqueue("a")
        await supervisor.enqueue("b")
        await until(lambda: "b" in work.calls)
        assert work.calls == ["a", "b"]
        work.may_end.set()
        await until(lambda: work.calls == ["a", "b", "a"])


async def test_rows_are_found_at_the_start_and_tried_again_after_a_conflict(tmp_path):
    work = FakeWork("a", "b", "c", conflicts=1)
    async with supervising(work, tmp_path, concurrency=1) as (supervisor, engine):
        await until(lambda: len(work.calls) == 2)
        (first,) = set(work.calls)
        async with asyncio.timeout(60):
            while await engine.queued_ids("batch") != {"a", "b", "c"} - {first}:
                await asyncio.sleep(0.02)
        assert list(supervisor.tasks) == [first]
        work.may_end.set()
        await until(lambda: not work.unfinished)
    assert sorted(work.calls) == sorted([first, "a", "b", "c"])
