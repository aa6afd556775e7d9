"""The page on which a person lets an OAuth client in. They show who they are by the console's cookie, or a key."""

from urllib.parse import urlsplit

from starlette.requests import Request
from starlette.responses import RedirectResponse, Response
from starlette.routing import Route

from capabilities.basics import CONSOLE_PATH
from capabilities.errors import Problem
from mcp_server.auth.audiences import is_loopback
from mcp_server.auth.keys import Keys, NewKey
from mcp_server.console.form_fields import parse_form
from mcp_server.console.page_request import PageRequest, page_request_of
from mcp_server.console.responses import HEADERS, form_of, render
from mcp_server.oauth.provider import Consent, OAuthProvider


def _page(consent: Consent, call: PageRequest | None, status: int = 200, fault: str = "") -> Response:
    redirect = urlsplit(str(consent.asked.redirect_uri))
    is_local = redirect.scheme != "https" or is_loopback(redirect.geturl())
    where = redirect.netloc if redirect.scheme in ("http", "https") else f"{redirect.scheme}://{redirect.netloc}"
    shown = {"consent": consent, "person": call, "where": where, "is_local": is_local, "fault": fault}
    return render("consent.html", status, leads_elsewhere=True, typed=call.form if call else {}, **shown)


async def _key_for(
    consent: Consent, call: PageRequest | None, keys: Keys, form: dict[str, str]
) -> tuple[NewKey, str | None]:
    """Describe the client's key, and name the key that it stems from, whose rights it cannot exceed."""
    wanted = {"name": consent.client.name, "site": consent.site}
    if call and call.caller.is_owner:
        if not (workspace := call.workspaces.get(form.get("workspace", ""))):
            raise Problem("invalid_request", "Workspace: choose one of the options.")
        chosen = {"workspace": workspace, "policy": form.get("policy")}
        return parse_form(NewKey, wanted | chosen, {"policy": "What it may do"}), None
    parent = call.caller if call else await keys.holder_of(form.get("key", ""))
    if not parent:
        raise Problem("forbidden", "That key is unknown or revoked.")
    if parent.site not in (None, consent.site):
        raise Problem("forbidden", f"That key is for the tools of {parent.site} alone, and this asks for others.")
    inherited = {"workspace": (await keys.workspace_names())[parent.workspace_id], "policy": parent.policy}
    return NewKey.parse(wanted | inherited), parent.principal_id


async def ask(request: Request) -> Response:
    provider: OAuthProvider = request.app.state.oauth
    consent = await provider.consent(request.path_params["token"])
    call = await page_request_of(request)
    if request.method != "POST":
        return _page(consent, call)
    form = await form_of(request)
    key, parent_id = None, None
    if form.get("action") == "allow":
        try:
            key, parent_id = await _key_for(consent, call, request.app.state.keys, form)
        except Problem as problem:
            return _page(consent, call, 403, problem.message)
    return RedirectResponse(await provider.decide(consent, key, parent_id), 303, HEADERS)


ROUTES = [Route(f"{CONSOLE_PATH}/consent/{{token}}", ask, methods=["GET", "POST"])]
