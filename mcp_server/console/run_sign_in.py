"""The one-time page on which a person gives a waiting run its login or its code."""

from functools import partial

from starlette.requests import Request
from starlette.responses import RedirectResponse, Response
from starlette.routing import Route

from capabilities.core import Core
from capabilities.errors import Problem
from capabilities.runs.sign_in_links import SIGN_IN_PATH, run_page_for
from mcp_server.console.responses import HEADERS, form_of, render

_FIELDS = ("username", "password", "totp", "token", "code")
_page = partial(render, "sign_in.html")


async def sign_in(request: Request) -> Response:
    core: Core = request.app.state.core
    token = request.path_params["token"]
    try:
        run, asked = await core.waiting_runs.find_by_link(token)
    except Problem as problem:
        return _page(404, notice=problem.message)
    if request.method != "POST":
        return _page(run=run, asked=asked)
    form = await form_of(request)
    typed = {name: value for name, value in form.items() if name in _FIELDS}
    try:
        if "takes_a_name" in form and not typed.get("username", "").strip():
            raise Problem("invalid_request", "Give the username, or untick that the site takes one.")
        run = await core.waiting_runs.answer_link(token, typed)
    except Problem as problem:
        return _page(422, run=run, asked=asked, fault=problem.message)
    if following := run.sign_in_requirement:
        # A site's key is given the link for a code, which must not lead it to one that saves a login.
        if run.allowed_site and (asked.kind, following.kind) == ("verification", "authentication"):
            return RedirectResponse(run_page_for(following.url), 303, HEADERS)
        return RedirectResponse(following.url.rpartition("/")[2], 303, HEADERS)
    return _page(run=run)


ROUTES = [Route(f"{SIGN_IN_PATH}/{{token}}", sign_in, methods=["GET", "POST"])]
