"""The console's pages for signing in to a site by hand, in the live view: for a waiting run, or ahead of any."""

from starlette.responses import Response

from capabilities.accounts.sign_in.in_live_view import keep_sign_in
from capabilities.browser.live.view import SignInPurpose
from capabilities.errors import Problem
from capabilities.runs.run import Run
from capabilities.web.urls import origin_of, require_web_url
from mcp_server.console.live import close_browser, show_view, view_of, viewer_of
from mcp_server.console.page_request import PageRequest, page
from mcp_server.console.teach import with_scheme


async def show_form(call: PageRequest, status: int = 200, fault: str = "") -> Response:
    run = await _waiting_run(call) if "id" in call.request.path_params else None
    return call.show("hand_sign_in.html", status, fault=fault, asked=run and run.sign_in_requirement)


async def _waiting_run(call: PageRequest) -> Run:
    run = await call.core.ledger.find_anywhere(call.id)
    if run is None or run.workspace_id not in call.workspaces or not run.sign_in_requirement:
        raise Problem("not_found", "No run of that id is waiting for a sign-in.")
    call.move_to(run.workspace_id)
    return run


async def _purpose_for(call: PageRequest, run: Run) -> tuple[SignInPurpose, str]:
    """What the sign-in is for, and the page at which it begins."""
    asked = run.sign_in_requirement
    assert asked is not None
    flow = await call.core.vault.flows.get(run.workspace_id, asked.origin)
    login_ref = asked.options[0]["value"] if asked.options else ""
    harness = await call.core.catalog.pinned(*run.pinned_revision)
    tools_page = harness.sign_in.page if harness and harness.sign_in else None
    return SignInPurpose(asked.origin, login_ref, run.id), flow.page if flow else tools_page or asked.origin


async def start(call: PageRequest) -> Response:
    run = await _waiting_run(call) if "id" in call.request.path_params else None
    try:
        if run:
            purpose, url = await _purpose_for(call, run)
        else:
            url = require_web_url(with_scheme(call.form.get("url", "")))
            purpose = SignInPurpose(origin_of(url))
        refs = [purpose.login_ref] if purpose.login_ref else []
        view = await call.core.live_views.open(viewer_of(call), url, refs, is_fresh=True, sign_in=purpose)
    except Problem as problem:
        return await show_form(call, 422, problem.message)
    return call.go_to(f"/live/{view.session.id}")


async def finish(call: PageRequest) -> Response:
    view, core = view_of(call), call.core
    try:
        if (purpose := view.sign_in) is None:
            raise Problem("invalid_request", "This browser was not opened for a sign-in.")
        async with view.in_use_by(viewer_of(call)) as browser:
            login = await keep_sign_in(core.vault, call.caller, browser, purpose)
    except Problem as problem:
        return await show_view(call, 409, problem.message)
    await close_browser(call)
    if not purpose.run_id:
        return call.go_to("/logins")
    await core.waiting_runs.go_on_signed_in(purpose.run_id, login)
    return call.go_to(f"/runs/{purpose.run_id}")


ROUTES = [
    page("GET", "/logins/by-hand", show_form),
    page("POST", "/logins/by-hand", start),
    page("GET", "/runs/{id}/by-hand", show_form),
    page("POST", "/runs/{id}/by-hand", start),
    page("POST", "/live/{id}/done", finish),
]
