"""A room's socket, on the node that has the room or through another."""

import asyncio
import contextlib
from collections.abc import Coroutine
from typing import TYPE_CHECKING, Any

from starlette.websockets import WebSocket, WebSocketDisconnect

from capabilities.basics import cancel_all
from capabilities.cluster.node import Peer
from capabilities.cluster.recordings import unreachable
from capabilities.errors import Problem
from mcp_server.collab.paths import SOCKET_PATH

if TYPE_CHECKING:
    from mcp_server.collab.room import Room

_CONNECT_SECONDS = 5
_CODES_NEVER_SENT = (1005, 1006)
_TRY_AGAIN = 1013


def no_such_room() -> Problem:
    return Problem("not_found", "There is no such room, or it has ended. POST /collab/rooms gives a new one.")


async def _next_message(socket: WebSocket) -> bytes | None:
    """None once the socket has closed. A text message is as wrong as an empty one."""
    event = await socket.receive()
    if event["type"] == "websocket.disconnect":
        return None
    return event.get("bytes") or b""


async def _until_one_ends(*directions: Coroutine[Any, Any, None]) -> None:
    tasks = [asyncio.create_task(each) for each in directions]
    try:
        done, _ = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
        with contextlib.suppress(WebSocketDisconnect):
            await done.pop()
    finally:
        await cancel_all(tasks)


async def serve_room(socket: WebSocket, room: "Room") -> None:
    peer = room.join()

    async def read() -> None:
        while (message := await _next_message(socket)) is not None:
            room.receive(peer, message)
            await asyncio.sleep(0)  # a burst is queued already, and would hold up every other request

    async def write() -> None:
        while isinstance(message := await peer.next_to_send(), bytes):
            await socket.send_bytes(message)
        await socket.close(message.code, message.reason)

    try:
        await socket.accept()
        await _until_one_ends(read(), write())
    finally:
        room.leave(peer)


async def relay_to(node: Peer, socket: WebSocket, room_id: str) -> None:
    from websockets.asyncio.client import connect
    from websockets.exceptions import ConnectionClosed, InvalidStatus, WebSocketException

    url = f"ws{node.url.removeprefix('http')}{SOCKET_PATH}/{room_id}"
    try:
        holder = await connect(url, proxy=None, compression=None, max_size=None, open_timeout=_CONNECT_SECONDS)
    except InvalidStatus as refusal:
        if refusal.response.status_code == 404:
            raise no_such_room() from None
        raise Problem("overloaded", "The room, or its node, is full. Try again in a moment.") from None
    except (OSError, WebSocketException):
        raise unreachable() from None

    async def read() -> None:
        while (message := await _next_message(socket)) is not None:
            with contextlib.suppress(ConnectionClosed):  # `write` passes the reason on
                await holder.send(message)

    async def write() -> None:
        with contextlib.suppress(ConnectionClosed):
            while True:
                await socket.send_bytes(await holder.recv(decode=False))
        code = holder.close_code or _TRY_AGAIN
        await socket.close(_TRY_AGAIN if code in _CODES_NEVER_SENT else code, holder.close_reason)

    async with holder:
        await socket.accept()
        await _until_one_ends(read(), write())
