"""Pair a device. Anyone may ask for a link, and it grants nothing until the owner types its code in the console."""

import base64
import hmac
import re

from limits import RateLimitItemPerMinute
from limits.storage import MemoryStorage
from limits.strategies import FixedWindowRateLimiter
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from capabilities.basics import CONSOLE_PATH, Json
from capabilities.errors import Problem
from mcp_server.auth.keys import Keys, NewKey
from mcp_server.auth.tickets import SECONDS
from mcp_server.console.page_request import PageRequest, page
from mcp_server.console.responses import HEADERS, render
from vault.tokens import digest, mint

_RATE = RateLimitItemPerMinute(20)
_LIMITER = FixedWindowRateLimiter(MemoryStorage())
_SPENT = "This pairing link has been used, or has expired. Get a new one from /pair."


def _code_of(token: str) -> str:
    letters = base64.b32encode(bytes.fromhex(digest(token)))[:8].decode()
    return f"{letters[:4]}-{letters[4:]}"


def _as_code(typed: str) -> str:
    letters = re.sub(r"[\s-]", "", typed.upper()).translate(str.maketrans("018", "OIB"))
    return f"{letters[:4]}-{letters[4:]}"


async def _new_link(request: Request, keys: Keys) -> Json:
    if not _LIMITER.hit(_RATE, request.client.host if request.client else ""):
        raise Problem("rate_limited", "Too many pairing links.")
    token, url = mint(""), request.app.state.public_url
    await keys.tickets.issue("pairing", {"digest": digest(token)}, token=_code_of(token))
    advice = f"The server's owner then types its code at {url}{CONSOLE_PATH}/pair, and the device is shown its key."
    return {
        "url": f"{url}/pair?token={token}",
        "token": token,
        "code": _code_of(token),
        "expires_in": SECONDS["pairing"],
        "instructions": f"Open this URL on the device. {advice}",
    }


async def _collect_key(keys: Keys, token: str, *, is_head: bool) -> Json:
    """Give a confirmed device its key. The key is made only now, so that no secret waits in the database."""
    ticket = await keys.tickets.find("pairing", code := _code_of(token))
    if not ticket or ticket.used_at or not hmac.compare_digest(ticket.content["digest"], digest(token)):
        raise Problem("not_found", _SPENT)
    if is_head or "key" not in ticket.content:
        return {"status": "waiting", "code": code}
    if not await keys.tickets.use("pairing", code):
        raise Problem("not_found", _SPENT)
    made = await keys.create(NewKey.parse(ticket.content["key"]))
    return {"status": "paired", **{name: made[name] for name in ("key", "workspace", "policy")}}


async def pair(request: Request) -> Response:
    keys = request.app.state.keys
    is_a_browser = "text/html" in request.headers.get("accept", "")
    if (token := request.query_params.get("token")) is None:
        link = await _new_link(request, keys)
        if is_a_browser:
            return Response(status_code=303, headers=HEADERS | {"Location": f"/pair?token={link['token']}"})
        return JSONResponse(link, headers=HEADERS)
    try:
        state = await _collect_key(keys, token, is_head=request.method == "HEAD")
    except Problem as problem:
        if is_a_browser and problem.code == "not_found":
            return render("problem.html", 404, fault=problem.message)
        raise
    is_waiting = state["status"] == "waiting"
    if not is_a_browser:
        return JSONResponse(state, 202 if is_waiting else 200, HEADERS)
    shown = render("pairing.html", url=request.app.state.public_url, state=state)
    if is_waiting:
        shown.headers["Refresh"] = "3"
    return shown


async def show_form(call: PageRequest, status: int = 200, fault: str = "", *, is_done: bool = False) -> Response:
    call.require_owner()
    return call.show("pair.html", status, fault=fault, is_done=is_done)


async def confirm(call: PageRequest) -> Response:
    call.require_owner()
    code, tickets = _as_code(call.form.get("code", "")), call.keys.tickets
    try:
        wanted = NewKey.parse({name: value for name, value in call.form.items() if name != "code"})
    except Problem as problem:
        return await show_form(call, 422, problem.message)
    ticket = await tickets.find("pairing", code)
    if not (ticket and await tickets.amend("pairing", code, ticket.content | {"key": wanted.model_dump()})):
        return await show_form(call, 404, "No device is waiting with that code. A code lasts ten minutes.")
    return await show_form(call, is_done=True)


ROUTES = [Route("/pair", pair), page("GET", "/pair", show_form), page("POST", "/pair", confirm)]
