"""A node that is alone, as on SQLite. The rest of the core is written against it, and PostgresNode extends it."""

import asyncio
import contextlib
from collections import defaultdict
from collections.abc import AsyncIterator, Awaitable, Callable
from dataclasses import dataclass, field
from typing import Literal, TypeVar
from weakref import WeakValueDictionary

from sqlalchemy import ColumnElement, Connection, or_, select

from capabilities.basics import NODE_ID, PUBLIC
from capabilities.store.database import Database
from capabilities.store.tables import nodes

T = TypeVar("T")
ChangeTopic = Literal[
    "keys", "quotas", "hosts", "catalog", "logins", "sign_in_answered", "sessions", "flows", "repair_failed"
]
"""These are logged, and a node has heard of all of them before it serves a request."""
SignalTopic = Literal["run", "job", "cancel", "code", "recording_used", "node_gone", "lapsed", "requests"]
"""These arrive within moments, but not at a node that is cut off."""
ANY = PUBLIC
"""The subject when a node may have missed something."""
TopicHandler = Callable[[str], Awaitable[None]]


def is_unclaimed(node_id: ColumnElement[str]) -> ColumnElement[bool]:
    """The condition that no other live node has the row whose column this is."""
    return or_(node_id.is_(None), node_id == NODE_ID, node_id.not_in(select(nodes.c.id)))


@dataclass(frozen=True)
class Peer:
    id: str
    url: str
    token: str = field(repr=False)


class ClusterNode:
    def __init__(self, database: Database) -> None:
        self.database = database
        self._handlers: defaultdict[str, list[TopicHandler]] = defaultdict(list)
        self._locks: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()

    @contextlib.asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        yield

    def on(self, topic: ChangeTopic | SignalTopic, handler: TopicHandler) -> None:
        """Subscribe to what other nodes do. The handler gets the subject, and may get it twice."""
        self._handlers[topic].append(handler)

    async def write(self, change: Callable[[Connection], T], topic: ChangeTopic, subject: str = "") -> T:
        """Store a change to something that nodes keep in memory, and tell the others."""
        return await self.database.write(change)

    async def announce(self, topic: ChangeTopic, subject: str) -> None:
        """Tell the others of a change that is stored already."""

    async def catch_up(self) -> None:
        """Return once every change that was stored before this call has been handled.

        Each request calls this. A notification alone would let a revoked key, or an old revision, serve one more call.
        """

    def signal_in(self, connection: Connection, topic: SignalTopic, subject: str) -> None:
        """Send a signal when the connection's transaction commits."""

    async def signal(self, topic: SignalTopic, subject: str = "") -> None:
        pass

    @contextlib.asynccontextmanager
    async def lock(self, name: str, on_note: Callable[[str], None] = lambda _: None) -> AsyncIterator[None]:
        """Hold a lock across all nodes. While another has it, `on_note` is shown that node's note, and may raise."""
        async with self._locks.setdefault(name, asyncio.Lock()):
            yield

    async def is_locked(self, name: str) -> bool:
        return name in self._locks

    async def set_lock_note(self, name: str, note: str) -> None:
        """Put a note, for other nodes to read, on a lock that this node holds."""

    async def lock_note(self, name: str) -> str:
        """The note on a lock, if another node holds it."""
        return ""

    async def peers(self) -> list[Peer]:
        return []

    async def holder_of(self, local_id: str) -> Peer | None:
        """The other node that made this id, if it is alive."""
        return next((peer for peer in await self.peers() if local_id.endswith(f"_{peer.id}")), None)

    async def may_be_paused(self, node_id: str) -> bool:
        """Whether a node that was given up on could still wake, and finish what it was sending."""
        return False
