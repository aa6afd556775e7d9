"""The one-time page on which a person gives a waiting run its login or its code."""

import secrets
from urllib.parse import parse_qsl

from jinja2 import Environment, PackageLoader
from starlette.requests import Request
from starlette.responses import HTMLResponse, RedirectResponse, Response
from starlette.routing import Route

from capabilities.core import Core
from capabilities.errors import Problem
from capabilities.runs.requirements import SIGN_IN_PATH

_TEMPLATES = Environment(loader=PackageLoader("mcp_server", "pages"), autoescape=True)
_FIELDS = ("username", "password", "totp", "token", "code")
_HEADERS = {"Cache-Control": "no-store", "Referrer-Policy": "same-origin", "X-Content-Type-Options": "nosniff"}


def _page(status: int = 200, **content: object) -> Response:
    nonce = secrets.token_urlsafe()
    policy = (
        f"default-src 'none'; style-src 'nonce-{nonce}'; form-action 'self'; frame-ancestors 'none'; base-uri 'none'"
    )
    html = _TEMPLATES.get_template("sign_in.html").render(nonce=nonce, **content)
    return HTMLResponse(html, status, _HEADERS | {"Content-Security-Policy": policy})


async def sign_in(request: Request) -> Response:
    core: Core = request.app.state.core
    token = request.path_params["token"]
    try:
        run, asked = await core.waiting.behind_link(token)
    except Problem as problem:
        return _page(404, notice=problem.message)
    if request.method != "POST":
        return _page(run=run, asked=asked)
    typed = {
        name: value for name, value in parse_qsl((await request.body()).decode(errors="replace")) if name in _FIELDS
    }
    try:
        run = await core.waiting.answer_link(token, typed)
    except Problem as problem:
        return _page(422, run=run, asked=asked, fault=problem.message)
    if (following := run.open_requirement) and following.url:
        return RedirectResponse(following.url.rpartition("/")[2], 303, _HEADERS)
    return _page(run=run)


ROUTES = [Route(f"{SIGN_IN_PATH}/{{token}}", sign_in, methods=["GET", "POST"])]
