"""A node among others on PostgreSQL. It is a member while it has a row, and the others delete a row that is silent."""

import asyncio
import contextlib
import logging
import time
from collections.abc import AsyncIterator, Callable, Iterator
from typing import get_args

from sqlalchemy import Connection, delete, func, insert, select

from capabilities.basics import NODE_ID, cancel_all
from capabilities.cluster.connection import CHANNEL, ControlConnection, listener_name
from capabilities.cluster.node import ANY, ChangeTopic, ClusterNode, Peer, SignalTopic, T
from capabilities.errors import StoreUnavailable
from capabilities.store.database import Database
from capabilities.store.tables import changes

log = logging.getLogger(__name__)
_CHANGES_KEPT = 10_000
_HEARTBEATS_PER_TIMEOUT = 5
_POLL_SECONDS = 0.1
_OUTAGE_SHARE = 0.7
"""Of the timeout. A longer gap between two of its own heartbeats means that this node was out of touch."""
# By the database's clock, so that the nodes' own need not agree.
_NOW = "(extract(epoch from clock_timestamp()) * 1000)::bigint"
_OUR_BACKENDS = "pg_stat_activity WHERE datname = current_database() AND application_name = %s"


class PostgresNode(ClusterNode):
    def __init__(self, database: Database, own: Peer, timeout_seconds: float) -> None:
        super().__init__(database)
        self._own, self._timeout, self._connection = own, timeout_seconds, ControlConnection(database.url)
        self._held_locks: set[str] = set()
        self._own_seqs: set[int] = set()
        self._last_seq = self._polls_begun = self._last_poll = 0
        self._polling = asyncio.Lock()

    @contextlib.asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        """Join the cluster. This must come before anything is read into memory."""
        self._last_seq = (await self._connection.execute("SELECT coalesce(max(seq), 0) FROM changes"))[0][0]
        await self._join()
        tasks = [asyncio.create_task(work) for work in (self._send_heartbeats(), self._listen())]
        try:
            yield
        finally:
            await cancel_all(tasks)
            with contextlib.suppress(StoreUnavailable):
                await self._connection.execute("DELETE FROM nodes WHERE id = %s", NODE_ID)
                await self.signal("node_gone", NODE_ID)
            await self._connection.close()

    async def write(self, change: Callable[[Connection], T], topic: ChangeTopic, subject: str = "") -> T:
        def logged(connection: Connection) -> tuple[T, int]:
            outcome = change(connection)
            seq = (connection.scalar(select(func.max(changes.c.seq))) or 0) + 1
            connection.execute(insert(changes).values(seq=seq, topic=topic, subject=subject))
            connection.execute(delete(changes).where(changes.c.seq <= seq - _CHANGES_KEPT))
            connection.execute(select(func.pg_notify(CHANNEL, f"{NODE_ID} changed ")))
            return outcome, seq

        outcome, seq = await self.database.write(logged)
        self._own_seqs.add(seq)
        return outcome

    async def announce(self, topic: ChangeTopic, subject: str) -> None:
        await self.write(lambda _: None, topic, subject)

    async def catch_up(self) -> None:
        """Handle the changes that are new. Calls that come together share one query."""
        begun_before = self._polls_begun
        async with self._polling:
            if self._last_poll > begun_before:
                return
            self._polls_begun += 1
            rows = await self._connection.execute(
                "SELECT seq, topic, subject FROM changes WHERE seq > %s ORDER BY seq", self._last_seq
            )
            news = [(topic, subject) for seq, topic, subject in rows if seq not in self._own_seqs]
            if rows and rows[0][0] != self._last_seq + 1:  # some have been pruned unseen
                news = [(topic, ANY) for topic in get_args(ChangeTopic)] + news
            for topic, subject in dict.fromkeys(news):
                await self._handle(topic, subject)
            if rows:
                self._last_seq = rows[-1][0]
                self._own_seqs = {seq for seq in self._own_seqs if seq > self._last_seq}
            self._last_poll = self._polls_begun

    def signal_in(self, connection: Connection, topic: SignalTopic, subject: str) -> None:
        connection.execute(select(func.pg_notify(CHANNEL, f"{NODE_ID} {topic} {subject}")))

    async def signal(self, topic: SignalTopic, subject: str = "") -> None:
        await self._connection.execute("SELECT pg_notify(%s, %s)", CHANNEL, f"{NODE_ID} {topic} {subject}")

    @contextlib.asynccontextmanager
    async def lock(self, name: str, on_note: Callable[[str], None] = lambda _: None) -> AsyncIterator[None]:
        take = (
            "INSERT INTO turns (name, node_id) SELECT %s, id FROM nodes WHERE id = %s ON CONFLICT (name) "
            "DO UPDATE SET note = '' WHERE turns.node_id = excluded.node_id RETURNING name"
        )
        async with super().lock(name):
            self._held_locks.add(name)
            try:
                while not await self._connection.execute(take, name, NODE_ID):
                    on_note(await self.lock_note(name))
                    await asyncio.sleep(_POLL_SECONDS)
                await self.catch_up()
                yield
            finally:
                self._held_locks.discard(name)
                with contextlib.suppress(StoreUnavailable):  # the next heartbeat gives it back
                    await self._connection.execute("DELETE FROM turns WHERE name = %s AND node_id = %s", name, NODE_ID)

    async def is_locked(self, name: str) -> bool:
        return await super().is_locked(name) or bool(
            await self._connection.execute("SELECT 1 FROM turns WHERE name = %s", name)
        )

    async def set_lock_note(self, name: str, note: str) -> None:
        await self._connection.execute(
            "UPDATE turns SET note = %s WHERE name = %s AND node_id = %s", note, name, NODE_ID
        )

    async def lock_note(self, name: str) -> str:
        rows = await self._connection.execute("SELECT note FROM turns WHERE name = %s AND node_id <> %s", name, NODE_ID)
        return str(rows[0][0]) if rows else ""

    async def peers(self) -> list[Peer]:
        return [
            Peer(*row)
            for row in await self._connection.execute("SELECT id, url, token FROM nodes WHERE id <> %s", NODE_ID)
        ]

    async def may_be_paused(self, node_id: str) -> bool:
        query = f"SELECT 1 FROM {_OUR_BACKENDS} AND NOT EXISTS (SELECT FROM nodes WHERE id = %s)"
        return bool(await self._connection.execute(query, listener_name(node_id), node_id))

    async def _handle(self, topic: str, subject: str) -> None:
        for handler in self._handlers[topic]:
            await handler(subject)

    async def _join(self) -> None:
        entry = f"INSERT INTO nodes (id, url, token, seen_at) VALUES (%s, %s, %s, {_NOW}) ON CONFLICT DO NOTHING"
        await self._connection.execute(entry, NODE_ID, self._own.url, self._own.token)

    async def _send_heartbeats(self) -> None:
        """Keep this node's row fresh, and expel nodes that are silent.

        A node judges others only after it has itself been in touch for a whole timeout, so an outage expels nobody.
        """
        in_touch_since = last = time.monotonic()
        while True:
            await asyncio.sleep(self._timeout / _HEARTBEATS_PER_TIMEOUT)
            with _logged("The heartbeat"):
                if not await self._connection.execute(
                    f"UPDATE nodes SET seen_at = {_NOW} WHERE id = %s RETURNING id", NODE_ID
                ):
                    log.warning("The other nodes had given this one up. It stops its writes, and joins again.")
                    await self._handle("lapsed", NODE_ID)
                    await self._join()
                now = time.monotonic()
                if now - last > self._timeout * _OUTAGE_SHARE:
                    in_touch_since = now
                last = now
                await self._connection.execute(
                    "DELETE FROM turns WHERE node_id = %s AND name <> ALL(%s)", NODE_ID, list(self._held_locks)
                )
                if now - in_touch_since >= self._timeout:
                    await self._expel_silent_nodes()

    async def _expel_silent_nodes(self) -> None:
        silent = f"DELETE FROM nodes WHERE seen_at < {_NOW} - %s RETURNING id"
        for (node_id,) in await self._connection.execute(silent, int(self._timeout * 1000)):
            log.warning("a silent node was given up", extra={"nodeId": node_id})
            await self._connection.execute(
                f"SELECT pg_terminate_backend(pid) FROM {_OUR_BACKENDS}", f"unbrowse {node_id}"
            )
            await self._handle("node_gone", node_id)

    async def _listen(self) -> None:
        while True:
            with _logged("Listening to the other nodes"):
                async for payload in self._connection.signals(NODE_ID):
                    # Signals were lost while it was not listening, so whoever waits for a run must look again.
                    sender, topic, subject = payload.split(" ", 2) if payload else ("", "run", ANY)
                    with _logged("Following another node"):
                        if topic == "changed" or not payload:
                            await self.catch_up()
                        if sender != NODE_ID:
                            await self._handle(topic, subject)
            await asyncio.sleep(1)


@contextlib.contextmanager
def _logged(what: str) -> Iterator[None]:
    try:
        yield
    except StoreUnavailable as problem:
        log.warning("%s failed: %s", what, problem.message.partition(".")[0])
    except Exception:
        log.exception("%s failed", what)
