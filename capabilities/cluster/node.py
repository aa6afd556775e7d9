"""A node that is alone, as on SQLite. The rest of the core is written against this, and `member.py` extends it."""

import asyncio
import contextlib
from collections import defaultdict
from collections.abc import AsyncIterator, Awaitable, Callable
from dataclasses import dataclass, field
from typing import Literal, TypeVar
from weakref import WeakValueDictionary

from sqlalchemy import Connection

from capabilities.basics import PUBLIC
from capabilities.store.database import Database

T = TypeVar("T")
ChangeTopic = Literal[
    "keys", "quotas", "hosts", "catalog", "logins", "login_ready", "sessions", "flows", "repair_failed"
]
"""These are logged, and a node has heard of all of them before it serves a request."""
SignalTopic = Literal["run", "job", "cancel", "code", "recording_used", "node_gone", "lapsed"]
"""These arrive within moments, but not at a node that is cut off."""
ANY = PUBLIC
"""The subject when a node may have missed something."""
TopicHandler = Callable[[str], Awaitable[None]]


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
        """For what other nodes have done. The handler gets the subject, and may get it twice."""
        self._handlers[topic].append(handler)

    async def write(self, change: Callable[[Connection], T], topic: ChangeTopic, subject: str = "") -> T:
        """A change to something that nodes keep in memory."""
        return await self.database.write(change)

    async def announce(self, topic: ChangeTopic, subject: str) -> None:
        """A change that is stored already."""

    async def catch_up(self) -> None:
        """Returns once every change that was stored before this call has been handled."""

    def signal_in(self, connection: Connection, topic: SignalTopic, subject: str) -> None:
        """It is sent when that transaction commits."""

    async def signal(self, topic: SignalTopic, subject: str = "") -> None:
        pass

    @contextlib.asynccontextmanager
    async def lock(self, name: str, on_note: Callable[[str], None] = lambda _: None) -> AsyncIterator[None]:
        """One holder at a time. While another node has it, `on_note` is shown that node's note, and may raise."""
        async with self._locks.setdefault(name, asyncio.Lock()):
            yield

    async def is_locked(self, name: str) -> bool:
        return name in self._locks

    async def set_lock_note(self, name: str, note: str) -> None:
        """On a turn that this node holds."""

    async def lock_note(self, name: str) -> str:
        """If another node holds that turn."""
        return ""

    async def peers(self) -> list[Peer]:
        return []

    async def holder_of(self, held_id: str) -> Peer | None:
        """The other node that made this id, if it is alive."""
        return next((peer for peer in await self.peers() if held_id.endswith(f"_{peer.id}")), None)

    async def may_be_paused(self, node_id: str) -> bool:
        """Whether a node that was given up on could still wake, and finish what it was sending."""
        return False
