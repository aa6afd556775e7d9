"""What the editor's script asks for, so that everyone on a tool's page edits one text."""

import asyncio
import base64
from dataclasses import asdict

from starlette.responses import JSONResponse, Response

from capabilities.errors import Problem
from mcp_server.collab.paths import SOCKET_PATH
from mcp_server.collab.rooms import saved_state
from mcp_server.collab.routes import rooms_of
from mcp_server.console.line_diff import hunks_between
from mcp_server.console.page_request import PageRequest, page
from mcp_server.console.responses import HEADERS


async def _name_of_viewer(call: PageRequest) -> str:
    if call.caller.is_owner:
        return "Owner"
    names = {key["id"]: key["name"] for key in await call.keys.all()}
    return str(names.get(call.caller.principal_id) or "Guest")


async def open_room(call: PageRequest) -> Response:
    try:
        draft = base64.b64decode(call.form.get("draft", ""), validate=True)
        room = await rooms_of(call.request).open(call.caller, call.id, draft)
    except ValueError as error:
        raise Problem("invalid_request", f"The draft is no Yjs update in base64: {error}.") from None
    answer = {"path": SOCKET_PATH, "roomId": room["room_id"], "draftId": room["draft_id"]}
    stored = saved_state(await call.core.catalog.own(call.workspace_id, call.id))
    return JSONResponse(answer | {"stored": stored, "name": await _name_of_viewer(call)}, headers=HEADERS)


async def get_stored(call: PageRequest) -> Response:
    return JSONResponse(saved_state(await call.core.catalog.own(call.workspace_id, call.id)), headers=HEADERS)


async def save_draft(call: PageRequest) -> Response:
    """Save as the form does, and answer with the new revision, which the script then tells the room."""
    tool, text = await call.core.catalog.own(call.workspace_id, call.id), call.form.get("harness", "")
    if text != saved_state(tool)["text"]:  # or somebody else has just saved the same
        call.require_unchanged(tool.version)
        tool = await call.core.editor.update(call.caller, tool.id, text.encode(), based_on=tool)
    return JSONResponse(saved_state(tool), headers=HEADERS)


async def compare_texts(call: PageRequest) -> Response:
    hunks = await asyncio.to_thread(hunks_between, call.form.get("before", ""), call.form.get("after", ""))
    return JSONResponse({"hunks": hunks and [[asdict(line) for line in lines] for lines in hunks]}, headers=HEADERS)


ROUTES = [
    page("POST", "/tools/{id}/room/changes", compare_texts),
    page("POST", "/tools/{id}/room", open_room),
    page("GET", "/tools/{id}/room/stored", get_stored),
    page("POST", "/tools/{id}/room/stored", save_draft),
]
