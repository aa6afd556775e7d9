"""One room: its document, its peers, and what each message does. It never waits for a peer."""

import asyncio
import secrets
import time
from dataclasses import dataclass, replace

from pycrdt import (
    YMessageType,
    YSyncMessageType,
    create_awareness_message,
    create_update_message,
    write_message,
    write_var_uint,
)

from capabilities.basics import NODE_ID, Json, now_ms
from capabilities.errors import Problem
from mcp_server.collab.document import SharedDocument
from mcp_server.collab.messages import MessageReader, Presence, read_presences
from mcp_server.limits import LARGEST_ROOM

MOST_PEERS = 16
MESSAGES_A_SECOND, MESSAGES_AT_ONCE = 100, 1000
_BYTES_A_MESSAGE = 4096  # a longer one counts as several
_MOST_UNSENT = 4 * LARGEST_ROOM
_MOST_PRESENCES_OF_A_PEER = 8  # a client also speaks for its browser's other tabs
_MOST_DEPARTURES = 256
_QUERY_AWARENESS = 3


@dataclass(frozen=True)
class SocketClose:
    code: int
    reason: str


# y-websocket connects again after any code but 4400 to 4499.
ROOM_ENDED = SocketClose(4404, "The room has ended. Ask for a new one.")
_TOO_FAST = SocketClose(1013, f"A peer may send {MESSAGES_A_SECOND} messages a second.")
_TOO_SLOW = SocketClose(1013, "This peer does not read its messages.")


class RoomPeer:
    def __init__(self) -> None:
        self.id, self.joined_at = secrets.token_hex(4), now_ms()
        self.presences: dict[int, Presence] = {}
        self.closed_with: SocketClose | None = None
        self._outbox: asyncio.Queue[bytes | SocketClose] = asyncio.Queue()
        self._unsent = 0
        self._allowance, self._counted_at = float(MESSAGES_AT_ONCE), time.monotonic()

    def send(self, message: bytes) -> None:
        self._unsent += len(message)
        if self._unsent > _MOST_UNSENT:
            self.close(_TOO_SLOW)
        if not self.closed_with:
            self._outbox.put_nowait(message)

    def close(self, close: SocketClose) -> None:
        if not self.closed_with:
            self.closed_with = close
            self._outbox.put_nowait(close)

    async def next_to_send(self) -> bytes | SocketClose:
        message = await self._outbox.get()
        if isinstance(message, bytes):
            self._unsent -= len(message)
        return message

    def count(self, message: bytes) -> None:
        now = time.monotonic()
        earned = (now - self._counted_at) * MESSAGES_A_SECOND
        self._allowance = max(self._allowance, min(self._allowance + earned, MESSAGES_AT_ONCE)) - _cost_of(message)
        self._counted_at = now
        if self._allowance < 0:
            self.close(_TOO_FAST)

    def expect_back(self, message: bytes) -> None:
        """y-websocket repeats each presence that it is told, so another's haste must not count against it."""
        self._allowance = min(self._allowance + _cost_of(message), MESSAGES_AT_ONCE * MOST_PEERS)

    def describe(self) -> Json:
        name = next((each.name for each in self.presences.values()), None)
        return {"peer_id": self.id, "name": name, "joined_at": self.joined_at}


def _cost_of(message: bytes) -> int:
    return 1 + len(message) // _BYTES_A_MESSAGE


def _sync_message(step: YSyncMessageType, content: bytes) -> bytes:
    return bytes([YMessageType.SYNC, step]) + write_message(content)


def _awareness_message(presences: list[Presence]) -> bytes:
    parts = [write_var_uint(len(presences))]
    for each in presences:
        parts += [write_var_uint(each.client_id), write_var_uint(each.clock), write_message(each.state.encode())]
    return create_awareness_message(b"".join(parts))


class Room:
    def __init__(self, workspace_id: str, capability_id: str | None, first_update: bytes | None) -> None:
        self.id = f"room_{secrets.token_hex(16)}_{NODE_ID}"
        self.workspace_id, self.capability_id, self.created_at = workspace_id, capability_id, now_ms()
        self.document = SharedDocument()
        if first_update:
            self.document.apply(first_update)
        self.peers: list[RoomPeer] = []
        self.known_to: set[str] = set()
        """The keys that have been told its id."""
        self.last_used = time.monotonic()
        self._departures: dict[int, int] = {}
        """The last clock of each client that has left, so that a late repeat does not bring it back."""

    def join(self) -> RoomPeer:
        if len(self.peers) >= MOST_PEERS:
            raise Problem("overloaded", f"The room has {MOST_PEERS} peers already. Try again when one has left.")
        peer = RoomPeer()
        peer.send(_sync_message(YSyncMessageType.SYNC_STEP1, self.document.state_vector()))
        if presences := self._presences():
            peer.send(_awareness_message(presences))
        self.peers.append(peer)
        return peer

    def leave(self, peer: RoomPeer) -> None:
        self.peers.remove(peer)
        self.last_used = time.monotonic()
        self._update_presences(peer, [replace(each, state="null") for each in peer.presences.values()])

    def end(self) -> None:
        for peer in self.peers:
            peer.close(ROOM_ENDED)

    def receive(self, peer: RoomPeer, message: bytes) -> None:
        """A message that is refused closes its sender's socket, and changes nothing."""
        peer.count(message)
        if peer.closed_with:
            return
        try:
            self._handle(peer, MessageReader(message))
        except ValueError as error:
            peer.close(SocketClose(4400, f"That is no Yjs message for this room: {error}"[:120]))
        except Problem as problem:
            peer.close(SocketClose(4413, problem.message))

    def _handle(self, peer: RoomPeer, reader: MessageReader) -> None:
        kind = reader.number()
        if kind == _QUERY_AWARENESS:
            self._reply(peer, _awareness_message(self._presences()))
        elif kind == YMessageType.AWARENESS:
            self._update_presences(peer, read_presences(reader.block()))
        elif kind != YMessageType.SYNC:
            raise ValueError("its type is unknown")
        elif YSyncMessageType(reader.number()) == YSyncMessageType.SYNC_STEP1:
            self._reply(peer, _sync_message(YSyncMessageType.SYNC_STEP2, self.document.update_since(reader.block())))
        else:
            for change in self.document.apply(reader.block()):
                message = create_update_message(change)
                for each in self.peers:
                    each.send(message)

    def _reply(self, peer: RoomPeer, message: bytes) -> None:
        peer.count(message)  # a short question can have a long answer
        peer.send(message)

    def _presences(self) -> list[Presence]:
        return [presence for peer in self.peers for presence in peer.presences.values()]

    def _update_presences(self, sender: RoomPeer, presences: list[Presence]) -> None:
        news = [each for each in presences if self._take_presence(sender, each)]
        if news:
            message = _awareness_message(news)
            for peer in self.peers:  # the sender too: y-websocket gives up on a socket that stays silent
                peer.expect_back(message)
                peer.send(message)

    def _take_presence(self, sender: RoomPeer, presence: Presence) -> bool:
        """Keep it if it is news. A later clock moves a client to the socket that it has connected again on."""
        client_id = presence.client_id
        holder = next((peer for peer in (sender, *self.peers) if client_id in peer.presences), None)
        clock = holder.presences[client_id].clock if holder else self._departures.get(client_id, -1)
        if presence.has_left:
            if holder is not sender:
                return False
            del sender.presences[client_id]
            self._departures[client_id] = presence.clock
            if len(self._departures) > _MOST_DEPARTURES:
                del self._departures[next(iter(self._departures))]
            return True
        if presence.clock <= clock or (holder is not sender and len(sender.presences) >= _MOST_PRESENCES_OF_A_PEER):
            return False
        if holder and holder is not sender:
            del holder.presences[client_id]
        sender.presences[client_id] = presence
        return True

    def describe(self) -> Json:
        return {
            "room_id": self.id,
            "capability": self.capability_id,
            "draft_id": self.document.draft_id,
            "created_at": self.created_at,
            "peers": [peer.describe() for peer in self.peers],
        }
