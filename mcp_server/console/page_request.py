"""Who is looking at the console. An agent can see a link, so only a cookie shows that a browser is the owner's."""

import hmac
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, replace

from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from capabilities.basics import CONSOLE_PATH, OWNER, Caller
from capabilities.errors import Problem
from capabilities.web.urls import endpoint_of
from mcp_server.auth.keys import Keys
from mcp_server.console.responses import form_of, render
from mcp_server.rest.endpoints import ApiCall
from vault.tokens import proof_of


@dataclass(frozen=True)
class PageRequest(ApiCall):
    session: str
    workspaces: dict[str, str]
    """The names of those that the viewer may see, by id."""
    form: dict[str, str]

    @property
    def csrf(self) -> str:
        return proof_of(self.session, "csrf")

    def within(self, workspace_id: str) -> "PageRequest":
        return replace(self, caller=replace(self.caller, workspace_id=workspace_id))

    def require_owner(self) -> None:
        if not self.caller.is_owner:
            raise Problem("forbidden", "Only the server's owner may do this. Run `unbrowse open` on its machine.")

    def show(self, template: str, status: int = 200, **content: object) -> Response:
        return render(template, status, leads_elsewhere=False, viewer=self, **content)


def cookie_name(request: Request) -> str:
    """Name the cookie after the port, since servers on one host share its cookies."""
    return f"unbrowse_{endpoint_of(request.app.state.public_url)[1]}"


async def page_request_of(request: Request) -> PageRequest | None:
    keys: Keys = request.app.state.keys
    session = request.cookies.get(cookie_name(request), "")
    if not (ticket := await keys.tickets.find("session", session)):
        return None
    caller = await keys.with_id(ticket.key_id) if ticket.key_id else Caller(ticket.content["workspaceId"], OWNER)
    if caller is None:
        return None
    names = await keys.workspace_names()
    shown = names if caller.is_owner else {caller.workspace_id: names[caller.workspace_id]}
    is_a_form = request.method == "POST" and "workspace" not in request.path_params  # the others are files
    form = await form_of(request) if is_a_form else {}
    call = PageRequest(request, caller, request.app.state.core, keys, session, shown, form)
    given = call.form.pop("csrf", "") or request.headers.get("x-csrf-token", "")
    if request.method == "POST" and not hmac.compare_digest(given.encode(), call.csrf.encode()):
        raise Problem("forbidden", "That form is from an earlier sign-in, or from another site. Load the page again.")
    return call


def page(method: str, path: str, handler: Callable[[PageRequest], Awaitable[Response]]) -> Route:
    async def endpoint(request: Request) -> Response:
        if call := await page_request_of(request):
            return await handler(call)
        if "x-csrf-token" in request.headers:
            raise Problem("forbidden", "You have been signed out. Load the page again.")
        return render("stranger.html", 403, back=request.url.path if method == "GET" else "")

    return Route(CONSOLE_PATH + path, endpoint, methods=[method])
