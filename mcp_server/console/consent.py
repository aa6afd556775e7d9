"""The page on which a person lets an OAuth client in. They show who they are by the console's cookie, or a key."""

from urllib.parse import urlsplit

from starlette.requests import Request
from starlette.responses import RedirectResponse, Response
from starlette.routing import Route

from capabilities.basics import CONSOLE_PATH
from capabilities.errors import Problem
from mcp_server.auth.audiences import is_loopback
from mcp_server.auth.keys import Keys, NewKey
from mcp_server.console.page_request import PageRequest, visit_of
from mcp_server.console.responses import HEADERS, form_of, render
from mcp_server.oauth.provider import Consent, OAuthProvider


def _page(consent: Consent, visit: PageRequest | None, status: int = 200, fault: str = "") -> Response:
    back = urlsplit(str(consent.asked.redirect_uri))
    is_local = back.scheme != "https" or is_loopback(back.geturl())
    where = back.netloc if back.scheme in ("http", "https") else f"{back.scheme}://{back.netloc}"
    shown = {"consent": consent, "person": visit, "where": where, "is_local": is_local, "fault": fault}
    return render("consent.html", status, leads_elsewhere=True, **shown)


async def _key_for(
    consent: Consent, visit: PageRequest | None, keys: Keys, form: dict[str, str]
) -> tuple[NewKey, str | None]:
    """The client's key, and the one that it stems from. It gets no right that that one lacks."""
    wanted = {"name": consent.client.name, "site": consent.site}
    if visit and visit.caller.is_owner:
        chosen = {"workspace": visit.workspaces.get(form.get("workspace", ""), ""), "policy": form.get("policy")}
        return NewKey.parse(wanted | chosen), None
    if not (giver := visit.caller if visit else await keys.holder_of(form.get("key", ""))):
        raise Problem("forbidden", "That key is unknown or revoked.")
    if giver.site not in (None, consent.site):
        raise Problem("forbidden", f"That key is for the tools of {giver.site} alone, and this asks for others.")
    inherited = {"workspace": (await keys.workspace_names())[giver.workspace_id], "policy": giver.policy}
    return NewKey.parse(wanted | inherited), giver.principal_id


async def ask(request: Request) -> Response:
    provider: OAuthProvider = request.app.state.oauth
    consent, visit = await provider.consent(request.path_params["token"]), await visit_of(request)
    if request.method != "POST":
        return _page(consent, visit)
    form, key, parent_id = await form_of(request), None, None
    if form.get("action") == "allow":
        try:
            key, parent_id = await _key_for(consent, visit, request.app.state.keys, form)
        except Problem as problem:
            return _page(consent, visit, 403, problem.message)
    return RedirectResponse(await provider.decide(consent, key, parent_id), 303, HEADERS)


ROUTES = [Route(f"{CONSOLE_PATH}/consent/{{token}}", ask, methods=["GET", "POST"])]
