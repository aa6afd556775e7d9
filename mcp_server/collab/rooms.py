"""A workspace's rooms, on all nodes. A room is in the memory of the node that made it, and nowhere else.

A tool has one room, so that those who edit it meet. pycrdt is imported with the first room.
"""

import asyncio
import contextlib
import time
from typing import TYPE_CHECKING

import httpx2

from capabilities.basics import OPERATOR, OWNER, Caller, Json, cancel_all, digest_of
from capabilities.cluster.node import Peer
from capabilities.cluster.recordings import unreachable
from capabilities.core import Core
from capabilities.errors import Problem, StoreUnavailable, only_reads
from capabilities.registry.capability import Capability
from mcp_server.auth.keys import Keys
from mcp_server.collab.paths import NODE_ROOMS_PATH
from mcp_server.limits import LARGEST_ROOM

if TYPE_CHECKING:
    from mcp_server.collab.room import Room

MOST_ROOMS_OF_A_WORKSPACE, _MOST_ROOMS = 32, 256
_LARGEST_HARNESS = LARGEST_ROOM // 4  # a room holds it twice, and its edits
_SWEEP_SECONDS = 2
_NODE_SECONDS = 5


def saved_state(tool: Capability) -> Json:
    """A revision as a room knows it. `version` is what the console's form sends as `seen`."""
    text = tool.yaml.replace("\r\n", "\n").replace("\r", "\n")  # as an editor has it
    return {"revision": tool.revision, "version": digest_of(tool.version), "text": text}


class Rooms:
    def __init__(self, core: Core, keys: Keys, idle_seconds: float, to_peers: httpx2.AsyncClient | None) -> None:
        self._core, self._keys, self._idle_seconds, self._to_peers = core, keys, idle_seconds, to_peers
        self._rooms: dict[str, Room] = {}
        self._sweeping: asyncio.Task[None] | None = None

    async def close(self) -> None:
        await cancel_all([self._sweeping] if self._sweeping else [])

    def find(self, room_id: str) -> "Room | None":
        return self._rooms.get(room_id)

    async def open(self, caller: Caller, capability: str | None, draft: bytes | None = None) -> Json:
        """Describe the tool's room, or a new one.

        A new one begins as `draft`, the document of a room that has ended. A malformed one raises ValueError.
        """
        _require_editor(caller)
        from mcp_server.collab.document import first_update
        from mcp_server.collab.room import Room

        if capability is None:
            return self._add(caller, Room(caller.workspace_id, None, None))
        capability_id = (await self._core.catalog.own(caller.workspace_id, capability)).id
        async with self._core.node.lock(f"room {caller.workspace_id} {capability_id}"):
            if found := await self.all(caller, capability_id):
                return found[0]
            if draft and not await self._is_outdated(room := Room(caller.workspace_id, capability_id, draft)):
                return self._add(caller, room)
            saved = saved_state(await self._core.catalog.own(caller.workspace_id, capability_id))
            if len(saved["text"].encode()) > _LARGEST_HARNESS:
                raise Problem("too_large", f"A harness over {_LARGEST_HARNESS >> 10} KiB cannot be shared.")
            return self._add(caller, Room(caller.workspace_id, capability_id, first_update(saved)))

    async def all(self, caller: Caller, capability_id: str = "") -> list[Json]:
        _require_editor(caller)
        asked = {"workspace_id": caller.workspace_id, "key_id": caller.principal_id, "capability_id": capability_id}
        elsewhere = [self._ask(peer, asked) for peer in await self._core.node.peers()]
        found = await asyncio.gather(self.on_this_node(**asked), *elsewhere)
        return sorted((room for rooms in found for room in rooms), key=lambda room: room["created_at"])

    async def on_this_node(self, workspace_id: str, key_id: str, capability_id: str) -> list[Json]:
        """Describe rooms to a key. One that holds nothing but an earlier revision ends, to make way for a new one."""
        described = []
        for room in self._of(workspace_id):
            if capability_id and room.capability_id != capability_id:
                continue
            if await self._is_outdated(room):
                self._end(room)
            else:
                room.known_to.add(key_id)
                described.append(room.describe())
        return described

    async def _is_outdated(self, room: "Room") -> bool:
        if not room.capability_id:
            return False
        tool = await self._core.catalog.find(room.workspace_id, room.capability_id)
        is_current = tool and room.document.saved.get("version") == digest_of(tool.version)
        return not (is_current or room.document.is_edited)

    async def _ask(self, peer: Peer, asked: Json) -> list[Json]:
        assert self._to_peers
        try:
            answer = await self._to_peers.get(
                peer.url + NODE_ROOMS_PATH, params=asked, headers={"x-node-token": peer.token}, timeout=_NODE_SECONDS
            )
        except httpx2.TransportError:
            return []  # nobody can reach its rooms either
        if answer.status_code != 200:
            raise unreachable()
        return list(answer.json())

    def _of(self, workspace_id: str) -> "list[Room]":
        return [room for room in self._rooms.values() if room.workspace_id == workspace_id]

    def _add(self, caller: Caller, room: "Room") -> Json:
        self._keep_below(MOST_ROOMS_OF_A_WORKSPACE, self._of(caller.workspace_id))
        self._keep_below(_MOST_ROOMS, list(self._rooms.values()))
        room.known_to.add(caller.principal_id)
        self._rooms[room.id] = room
        if self._sweeping is None or self._sweeping.done():
            self._sweeping = asyncio.create_task(self._sweep())
        return room.describe()

    def _keep_below(self, most: int, rooms: "list[Room]") -> None:
        """Each look at a tool's page leaves a room behind, and such a one can go without loss."""
        if len(rooms) < most:
            return
        unused = [room for room in rooms if room.capability_id and not room.peers and not room.document.is_edited]
        if not unused:
            advice = f"One ends {self._idle_seconds:g} s after its last peer has left."
            raise Problem("overloaded", f"There are {most} rooms already. {advice}")
        self._end(min(unused, key=lambda room: room.last_used))

    def _end(self, room: "Room") -> None:
        self._rooms.pop(room.id, None)
        room.end()

    async def _sweep(self) -> None:
        while self._rooms:
            await asyncio.sleep(_SWEEP_SECONDS)
            barred = await self._barred_keys()
            for room in list(self._rooms.values()):
                is_idle = not room.peers and time.monotonic() - room.last_used > self._idle_seconds
                if is_idle or room.known_to & barred:
                    self._end(room)

    async def _barred_keys(self) -> set[str]:
        """Those that know a room's id, and have since been revoked or held to reading."""
        barred = set()
        with contextlib.suppress(StoreUnavailable):
            for key_id in {key_id for room in self._rooms.values() for key_id in room.known_to} - {OPERATOR, OWNER}:
                caller = await self._keys.with_id(key_id)
                if caller is None or caller.only_reads:
                    barred.add(key_id)
        return barred


def _require_editor(caller: Caller) -> None:
    """A room's id is all that it takes to write in it."""
    if caller.site:
        raise caller.beyond_its_site()
    if caller.only_reads:
        raise only_reads("see or join a room")
