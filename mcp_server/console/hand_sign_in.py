"""The console's pages for signing in to a site by hand, or passing its CAPTCHA, in the live view."""

from starlette.responses import Response

from capabilities.accounts.browser_account import BrowserAccount
from capabilities.accounts.sign_in.in_live_view import keep_sign_in
from capabilities.browser.live.view import LiveView, SignInPurpose
from capabilities.browser.storage_state import cookies_of
from capabilities.errors import Problem
from capabilities.harness.model import Harness
from capabilities.runs.run import Run
from capabilities.web.urls import origin_of, require_web_url
from mcp_server.console.live import close_browser, show_view, view_of, viewer_of
from mcp_server.console.page_request import PageRequest, page
from mcp_server.console.runs import repeat, run_of
from mcp_server.console.teach import with_scheme


async def _run_in_need(call: PageRequest) -> Run | None:
    if "id" not in call.request.path_params:
        return None
    run = await run_of(call)
    if not (run.sign_in_requirement or (run.error and run.error["code"] == "challenge")):
        raise Problem("not_found", "That run is not waiting for a sign-in, and has met no CAPTCHA.")
    return run


async def show_form(call: PageRequest, status: int = 200, fault: str = "") -> Response:
    run = await _run_in_need(call)
    return call.show("hand_sign_in.html", status, fault=fault, run=run, asked=run and run.sign_in_requirement)


async def _harness_of(call: PageRequest, run: Run) -> Harness:
    harness = await call.core.catalog.pinned(*run.pinned_revision)
    if not (harness and harness.urls):
        raise Problem("not_found", "That run's tool has been deleted, or is a workflow. Open the run of its step.")
    return harness


async def _purpose_for(call: PageRequest, run: Run) -> tuple[SignInPurpose, str]:
    """What the browser is for, and the page at which it begins."""
    if (asked := run.sign_in_requirement) is None:
        origin = origin_of((await _harness_of(call, run)).urls[0])
        return SignInPurpose(origin, run_id=run.id, is_only_a_captcha=True), origin
    purpose = SignInPurpose(asked.origin, asked.options[0]["value"] if asked.options else "", run.id)
    if flow := await call.core.vault.flows.get(run.workspace_id, asked.origin):
        return purpose, flow.page
    harness = await call.core.catalog.pinned(*run.pinned_revision)
    return purpose, (harness and harness.sign_in and harness.sign_in.page) or asked.origin


async def start(call: PageRequest) -> Response:
    run = await _run_in_need(call)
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


async def _keep_sign_in(call: PageRequest, view: LiveView[BrowserAccount], purpose: SignInPurpose) -> Response:
    async with view.in_use_by(viewer_of(call)) as browser:
        login = await keep_sign_in(call.core.vault, call.caller, browser, purpose)
    if not purpose.run_id:
        return call.go_to("/logins")
    await call.core.waiting_runs.go_on_signed_in(purpose.run_id, login)
    return call.go_to(f"/runs/{purpose.run_id}")


async def _keep_clearance(call: PageRequest, view: LiveView[BrowserAccount], purpose: SignInPurpose) -> Response:
    run = await call.core.ledger.get(call.workspace_id, purpose.run_id)
    async with view.in_use_by(viewer_of(call)) as browser:
        if browser.account.secrets:  # any of the workspace's tools may send these cookies
            raise Problem("invalid_request", "You have signed in here. Cancel, and sign in by hand under Logins.")
        cookies = await cookies_of(browser.context)
    origins = [origin_of(url) for url in (await _harness_of(call, run)).urls]
    call.core.dispatcher.clearances.keep(call.workspace_id, origins, cookies)
    return await repeat(call, run)


async def finish(call: PageRequest) -> Response:
    view = view_of(call)
    try:
        if (purpose := view.sign_in) is None:
            raise Problem("invalid_request", "This browser was not opened for a sign-in.")
        response = await (_keep_clearance if purpose.is_only_a_captcha else _keep_sign_in)(call, view, purpose)
    except Problem as problem:
        return await show_view(call, 409, problem.message)
    await close_browser(call)
    return response


ROUTES = [
    page("GET", "/logins/by-hand", show_form),
    page("POST", "/logins/by-hand", start),
    page("GET", "/runs/{id}/by-hand", show_form),
    page("POST", "/runs/{id}/by-hand", start),
    page("POST", "/live/{id}/done", finish),
]
