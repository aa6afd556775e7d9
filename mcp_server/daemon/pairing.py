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
from mcp_server.console.access import key_in_form
from mcp_server.console.page_request import PageRequest, page
from mcp_server.console.responses import HEADERS, render, wants_a_page
from vault.tokens import KEY_PREFIX, digest, mint, proof_of

_RATE = RateLimitItemPerMinute(20)
_LIMITER = FixedWindowRateLimiter(MemoryStorage())
_COOKIE = "unbrowse_pairing"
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


async def _collect_key(keys: Keys, token: str, browser_secret: str, *, is_head: bool) -> Json:
    """Give a confirmed device its key. The key is made only now, so that no secret waits in the database.

    A browser's key follows from the link and its cookie, so a reload can show it again to that browser alone.
    """
    ticket = await keys.tickets.find("pairing", code := _code_of(token))
    if not ticket or not hmac.compare_digest(ticket.content["digest"], digest(token)):
        raise Problem("not_found", _SPENT)
    if not ticket.used_at and (is_head or "key" not in ticket.content):
        return {"status": "waiting", "code": code}
    key = mint(KEY_PREFIX)
    if browser_secret:
        key = (KEY_PREFIX + proof_of(token, browser_secret))[: len(key)]
    wanted = NewKey.parse(ticket.content["key"])
    if await keys.tickets.use("pairing", code):
        await keys.create(wanted, key)
        return {"status": "paired", "key": key, "workspace": wanted.workspace, "policy": wanted.policy}
    if holder := await keys.holder_of(key):
        return {"status": "paired", "key": key, "workspace": wanted.workspace, "policy": holder.policy}
    raise Problem("not_found", _SPENT)


async def _show_in_a_browser(request: Request, token: str) -> Response:
    app, secret = request.app.state, request.cookies.get(_COOKIE) or mint("")
    try:
        async with app.core.node.lock("pairing"):  # a reload may come while the key is being made
            state = await _collect_key(app.keys, token, secret, is_head=request.method == "HEAD")
    except Problem as problem:
        if problem.code != "not_found":
            raise
        return render("problem.html", 404, fault=problem.message)
    shown = render("pairing.html", url=app.public_url, state=state)
    is_secure = app.public_url.startswith("https:")
    shown.set_cookie(_COOKIE, secret, SECONDS["pairing"], path="/pair", httponly=True, secure=is_secure)
    if state["status"] == "waiting":
        shown.headers["Refresh"] = "3"
    return shown


async def pair(request: Request) -> Response:
    """Pair a device, with no key."""
    keys = request.app.state.keys
    if (token := request.query_params.get("token")) is None:
        link = await _new_link(request, keys)
        if wants_a_page(request):
            return Response(status_code=303, headers=HEADERS | {"Location": f"/pair?token={link['token']}"})
        return JSONResponse(link, headers=HEADERS)
    if wants_a_page(request):
        return await _show_in_a_browser(request, token)
    state = await _collect_key(keys, token, "", is_head=request.method == "HEAD")
    return JSONResponse(state, 202 if state["status"] == "waiting" else 200, HEADERS)


async def show_form(call: PageRequest, status: int = 200, fault: str = "", *, is_done: bool = False) -> Response:
    call.require_owner()
    return call.show("pair.html", status, fault=fault, is_done=is_done)


async def confirm(call: PageRequest) -> Response:
    call.require_owner()
    code, tickets = _as_code(call.form.get("code", "")), call.keys.tickets
    try:
        wanted = key_in_form(call.form)
    except Problem as problem:
        return await show_form(call, 422, problem.message)
    ticket = await tickets.find("pairing", code)
    if not (ticket and await tickets.amend("pairing", code, ticket.content | {"key": wanted.model_dump()})):
        return await show_form(call, 404, "No device is waiting with that code. A code lasts ten minutes.")
    return await show_form(call, is_done=True)


ROUTES = [Route("/pair", pair), page("GET", "/pair", show_form), page("POST", "/pair", confirm)]
