"""Who is looking at the console, and at which workspace.

An agent can see a link, so only a cookie shows that a browser is the owner's. The workspace is in the address, never
in the cookie, which all tabs share.
"""

import hmac
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, replace
from urllib.parse import quote

from starlette.requests import Request
from starlette.responses import RedirectResponse, Response
from starlette.routing import BaseRoute, Route

from capabilities.basics import CONSOLE_PATH, OWNER, Caller, digest_of
from capabilities.errors import Problem
from capabilities.web.urls import endpoint_of
from mcp_server.auth.keys import Keys
from mcp_server.console.responses import HEADERS, form_of, is_form, render, wants_a_page
from mcp_server.rest.endpoints import ApiCall
from vault.tokens import proof_of

# The only forms that a key which only reads may send. The core holds it to reads, and to its own runs and batches.
_FORMS_FOR_READ_KEYS = ("/tools/{id}", "/runs/{id}", "/runs/{id}/again", "/batches/{id}", "/leave")


class _InAnotherWorkspace(Exception):
    def __init__(self, workspace_id: str) -> None:
        self.workspace_id = workspace_id


@dataclass(frozen=True)
class PageRequest(ApiCall):
    session: str
    workspaces: dict[str, str]
    """The names of those that the viewer may see, by id."""
    form: dict[str, str]
    seen: str = ""
    """A digest of the version that the form's page showed."""

    @property
    def csrf(self) -> str:
        return proof_of(self.session, "csrf")

    @property
    def console(self) -> str:
        """The path under which this workspace's pages are."""
        return f"{CONSOLE_PATH}/@{quote(self.workspaces[self.workspace_id])}"

    def within(self, workspace_id: str) -> "PageRequest":
        return replace(self, caller=replace(self.caller, workspace_id=workspace_id))

    def move_to(self, workspace_id: str) -> None:
        """Answer in the workspace that holds what was asked for. A link to a run names none."""
        if workspace_id != self.workspace_id:
            raise _InAnotherWorkspace(workspace_id)

    def require_owner(self) -> None:
        if not self.caller.is_owner:
            raise Problem("forbidden", "Only the server's owner may do this. Run `unbrowse open` on its machine.")

    def require_unchanged(self, version: object) -> None:
        """Refuse a form that was drawn for another version, which its page gave to `parts.seen`."""
        if self.seen != digest_of(version):
            message = "This has changed since the page was drawn, so nothing was done. Here is how it stands now."
            raise Problem("stale_revision", message)

    def show(self, template: str, status: int = 200, **content: object) -> Response:
        return render(template, status, leads_elsewhere=False, viewer=self, console=self.console, **content)

    def go_to(self, path: str) -> Response:
        return RedirectResponse(self.console + path, 303, HEADERS)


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
    keys.note_use(caller)
    names = await keys.workspace_names()
    shown = names if caller.is_owner else {caller.workspace_id: names[caller.workspace_id]}
    form = await form_of(request) if is_form(request) else {}
    given, seen = form.pop("csrf", "") or request.headers.get("x-csrf-token", ""), form.pop("seen", "")
    call = PageRequest(request, caller, request.app.state.core, keys, session, shown, form, seen)
    if request.method == "POST" and not hmac.compare_digest(given.encode(), call.csrf.encode()):
        raise Problem("forbidden", "That form is from an earlier sign-in, or from another site. Load the page again.")
    return call


def _in_the_workspace_named(call: PageRequest, name: str) -> PageRequest:
    for workspace_id, its_name in call.workspaces.items():
        if its_name == name:
            return call.within(workspace_id)
    raise Problem("not_found", "You are not signed in to a workspace of that name.")


def _to_its_own_address(call: PageRequest, name: str | None) -> Response:
    path = call.request.scope["path"].removeprefix(CONSOLE_PATH if name is None else f"{CONSOLE_PATH}/@{name}")
    query = call.request.url.query
    return call.go_to(quote(path, "/:") + (f"?{query}" if query else ""))


def page(method: str, path: str, handler: Callable[[PageRequest], Awaitable[Response]]) -> Route:
    async def endpoint(request: Request) -> Response:
        if not (call := await page_request_of(request)):
            if "x-csrf-token" in request.headers:
                raise Problem("forbidden", "You have been signed out. Load the page again.")
            return render("stranger.html", 403, back=request.url.path if method == "GET" else "")
        call.admit(method, read_key=path in _FORMS_FOR_READ_KEYS)
        name, is_a_visit = request.path_params.get("workspace"), method == "GET" and wants_a_page(request)
        if name is not None:
            call = _in_the_workspace_named(call, name)
        elif is_a_visit:
            return _to_its_own_address(call, name)
        try:
            return await handler(call)
        except _InAnotherWorkspace as found:
            call = call.within(found.workspace_id)
            return _to_its_own_address(call, name) if is_a_visit else await handler(call)

    return _PageRoute(path, endpoint, method)


class _PageRoute(Route):
    """A page at its address without a workspace, which stands for the one that the viewer signed in to."""

    def __init__(self, path: str, endpoint: Callable[[Request], Awaitable[Response]], method: str) -> None:
        super().__init__(CONSOLE_PATH + path, endpoint, methods=[method])
        self.in_a_workspace = Route(f"{CONSOLE_PATH}/@{{workspace}}{path}", endpoint, methods=[method])


def with_workspaces(routes: list[Route]) -> list[BaseRoute]:
    return [*routes, *(route.in_a_workspace for route in routes if isinstance(route, _PageRoute))]
