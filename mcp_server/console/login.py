"""Signing in to the console, by a one-time link or with a key, and out again."""

import re

from starlette.requests import Request
from starlette.responses import RedirectResponse, Response
from starlette.routing import Route

from capabilities.basics import CONSOLE_PATH, Json
from capabilities.errors import Problem
from mcp_server.auth.keys import Keys
from mcp_server.auth.tickets import SECONDS
from mcp_server.console.page_request import PageRequest, cookie_name, page
from mcp_server.console.responses import HEADERS, form_of, render


def _go_to(path: str) -> Response:
    return RedirectResponse(CONSOLE_PATH + path, 303, HEADERS)


async def _start_session(request: Request, content: Json, key_id: str | None, path: str = "") -> Response:
    session = await request.app.state.keys.tickets.issue("session", content, key_id)
    is_secure = request.app.state.public_url.startswith("https:")
    response = _go_to(path)
    response.set_cookie(
        cookie_name(request), session, SECONDS["session"], path=CONSOLE_PATH, httponly=True, secure=is_secure
    )
    return response


async def by_link(request: Request) -> Response:
    keys: Keys = request.app.state.keys
    if request.method == "GET" and (link := await keys.tickets.use("link", request.path_params["token"])):
        return await _start_session(request, link.content, link.key_id)
    return render("stranger.html", 403, fault="This link has been used, or has expired.")


async def by_key(request: Request) -> Response:
    keys: Keys = request.app.state.keys
    form = await form_of(request)
    caller, back = await keys.holder_of(form.get("key", "")), form.get("back", "")
    if caller is None or caller.site:
        fault = f"That key is for the tools of {caller.site} alone." if caller else "That key is unknown or revoked."
        return render("stranger.html", 403, fault=fault, back=back)
    path = re.fullmatch(rf"{CONSOLE_PATH}((?:/[\w:%@-][\w.:%-]*)+)", back)
    return await _start_session(request, {}, caller.principal_id, path[1] if path else "")


async def switch_workspace(call: PageRequest) -> Response:
    if (workspace_id := call.query.get("workspace", "")) not in call.workspaces:
        raise Problem("not_found", "There is no such workspace.")
    return call.within(workspace_id).go_to("")


async def sign_out(call: PageRequest) -> Response:
    await call.keys.tickets.withdraw("session", call.session)
    response = _go_to("")
    response.delete_cookie(cookie_name(call.request), CONSOLE_PATH)
    return response


async def _to_the_console(_: Request) -> Response:
    return _go_to("")


ROUTES = [
    Route("/", _to_the_console),
    Route(f"{CONSOLE_PATH}/enter/{{token}}", by_link),
    Route(f"{CONSOLE_PATH}/enter", by_key, methods=["POST"]),
    page("GET", "/workspace", switch_workspace),
    page("POST", "/leave", sign_out),
]
