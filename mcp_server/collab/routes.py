"""The routes that take no key: a room's socket, for whoever has its id, and the list of rooms, for other nodes."""

import re

from starlette.requests import HTTPConnection, Request
from starlette.responses import JSONResponse, Response
from starlette.routing import BaseRoute, Route, WebSocketRoute
from starlette.websockets import WebSocket

from capabilities.errors import Problem
from mcp_server.collab.paths import NODE_ROOMS_PATH, SOCKET_PATH
from mcp_server.collab.rooms import Rooms
from mcp_server.collab.sockets import no_such_room, relay_to, serve_room
from mcp_server.errors import error_response
from mcp_server.peers import is_from_a_node

_ROOM_ID = re.compile(r"room_[0-9a-f]{32}_[0-9a-f]+")


def rooms_of(connection: HTTPConnection) -> Rooms:
    rooms: Rooms = connection.app.state.rooms
    return rooms


async def _join(socket: WebSocket) -> None:
    """Join a room, as a Yjs client with no key."""
    room_id = socket.path_params["id"]
    try:
        if room := rooms_of(socket).find(room_id):
            await serve_room(socket, room)
        elif _ROOM_ID.fullmatch(room_id) and (node := await socket.app.state.core.node.holder_of(room_id)):
            await relay_to(node, socket, room_id)
        else:
            raise no_such_room()
    except Problem as problem:
        await socket.send_denial_response(error_response(problem, path=SOCKET_PATH))


async def _refuse_plain_http(request: Request) -> Response:
    advice = "A proxy in front of the server must pass the Upgrade and Connection headers on."
    raise Problem("invalid_request", f"This is a room's WebSocket. {advice}")


def keyless_room_routes(node_token: str) -> list[BaseRoute]:
    async def list_for_a_node(request: Request) -> Response:
        if not is_from_a_node(request, node_token):
            raise Problem("not_found", "Only the other nodes may ask this.")
        return JSONResponse(await rooms_of(request).on_this_node(**request.query_params))

    return [
        WebSocketRoute(f"{SOCKET_PATH}/{{id:path}}", _join),
        Route(f"{SOCKET_PATH}/{{id}}", _refuse_plain_http),
        Route(NODE_ROOMS_PATH, list_for_a_node),
    ]
