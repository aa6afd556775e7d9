"""The one-time page on which a person saves a login that an agent has asked for."""

from functools import partial

from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from capabilities.accounts.login_requests import LoginRequests
from capabilities.accounts.requests import NewLogin
from capabilities.core import Core
from capabilities.errors import Problem
from capabilities.runs.sign_in_links import SIGN_IN_PATH
from mcp_server.console.form_fields import parse_form
from mcp_server.console.responses import form_of, render
from mcp_server.console.saved_logins import LOGIN_LABELS
from vault.login import FIELDS

_page = partial(render, "requested_login.html")


async def answer_request(request: Request) -> Response:
    core: Core = request.app.state.core
    requests = LoginRequests(core.database, core.vault)
    try:
        asked = await requests.by_link(request.path_params["token"])
    except Problem as problem:
        return render("sign_in.html", 404, notice=problem.message)
    if request.method != "POST":
        return _page(asked=asked)
    form = await form_of(request)
    try:
        if form.get("action") == "decline":
            await requests.decline(asked)
            return _page(outcome="Declined")
        typed = {name: value for name, value in form.items() if name in FIELDS}
        await requests.fulfil(asked, parse_form(NewLogin, typed | {"origin": asked.origin}, LOGIN_LABELS))
    except Problem as problem:
        return _page(
            422, asked=asked, fault=problem.message, username=form.get("username", ""), email=form.get("email", "")
        )
    return _page(outcome="Saved")


ROUTES = [Route(f"{SIGN_IN_PATH}/request/{{token}}", answer_request, methods=["GET", "POST"])]
