"""Open and list the rooms for shared editing."""

from capabilities.basics import Arguments, Json
from mcp_server.collab.paths import SOCKET_PATH
from mcp_server.collab.routes import rooms_of
from mcp_server.collab.sockets import no_such_room
from mcp_server.daemon.common import root_route
from mcp_server.rest.endpoints import ApiCall


class _NewRoom(Arguments):
    capability: str | None = None


def _shown(call: ApiCall, room: Json) -> Json:
    return {
        "room_id": room["room_id"],
        "url": f"ws{call.public_url.removeprefix('http')}{SOCKET_PATH}/{room['room_id']}",
        "capability": room["capability"],
        "peer_count": len(room["peers"]),
        "created_at": room["created_at"],
    }


async def open_room(call: ApiCall) -> Json:
    """Open a room for shared editing, or get the one that `capability` has."""
    asked = _NewRoom.parse(await call.json())
    return _shown(call, await rooms_of(call.request).open(call.caller, asked.capability))


async def list_rooms(call: ApiCall) -> Json:
    """List the rooms."""
    return {"rooms": [_shown(call, room) for room in await rooms_of(call.request).all(call.caller)]}


async def list_peers(call: ApiCall) -> Json:
    """List who is in a room."""
    for room in await rooms_of(call.request).all(call.caller):
        if room["room_id"] == call.id:
            return {"peers": room["peers"]}
    raise no_such_room()


ROUTES = [
    root_route("POST", "/collab/rooms", open_room, status=201),
    root_route("GET", "/collab/rooms", list_rooms),
    root_route("GET", "/collab/rooms/{id}/peers", list_peers),
]
