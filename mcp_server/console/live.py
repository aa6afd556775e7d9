"""The console's live view of a browser on the server: its page, its pictures, and a person's input."""

from starlette.responses import JSONResponse, Response

from capabilities.accounts.browser_account import BrowserAccount
from capabilities.browser.live.events import Events, PagePoint
from capabilities.browser.live.view import LiveView, Viewer
from capabilities.errors import Problem
from mcp_server.console.lesson_form import LessonForm, suggested_inputs
from mcp_server.console.page_request import PageRequest, page
from mcp_server.console.responses import HEADERS
from vault.tokens import digest

_ADVICE = {
    "output_not_found": "Check the values under step 3, and whether the page shows a list or one record.",
    "not_a_read": "Say which it is under step 1.",
    "unexplained_choice": "Tick it under step 2.",
}


def viewer_of(call: PageRequest) -> Viewer:
    return Viewer(call.caller, digest(call.session))


def view_of(call: PageRequest) -> LiveView[BrowserAccount]:
    return call.core.live_views.find(viewer_of(call), call.id)


async def show_view(call: PageRequest, status: int = 200, fault: str = "") -> Response:
    view, viewer = view_of(call), viewer_of(call)
    lesson = call.core.live_lessons.find(viewer, call.id)
    if lesson and isinstance(lesson.outcome, Problem):
        fault = fault or f"{lesson.outcome.message}\n{_ADVICE.get(lesson.outcome.code, '')}".strip()
    return call.show(
        "live.html",
        status,
        fault=fault,
        session=view.session,
        sign_in=view.sign_in,
        is_in_control=view.session.controlled_by == viewer.id,
        lesson=LessonForm.of(call.form or (lesson.form if lesson else {})),
    )


async def find_jobs_browser(call: PageRequest) -> Response:
    for session in call.core.sessions.of(call.workspace_id):
        if session.job_id == call.id:
            return call.go_to(f"/live/{session.id}")
    raise Problem("not_found", "That job has no browser open just now, or has it on another node.")


async def follow(call: PageRequest) -> Response:
    """A request for each picture: a slow link then skips some, and a revoked key sees no more."""
    view, seen = view_of(call), call.query.get("picture", "")
    number = int(seen) if seen.isascii() and seen.isdecimal() and len(seen) < 12 else 0
    state = await view.state(viewer_of(call), number, call.query.get("version", ""))
    if view.session.opened_by and not view.sign_in:
        state["inputs"] = suggested_inputs(view.controls.by_hand, view.session.account.secrets)
    return JSONResponse(state, headers=HEADERS)


async def take_input(call: PageRequest) -> Response:
    view, events = view_of(call), Events.parse(await call.json()).events
    await view.perform(viewer_of(call), events, lambda file_id: call.core.files.use(call.workspace_id, file_id, None))
    return JSONResponse({"isTyping": view.controls.is_typing})


async def pick(call: PageRequest) -> Response:
    return JSONResponse(await view_of(call).pick(viewer_of(call), PagePoint.parse(await call.json())))


async def change_control(call: PageRequest) -> Response:
    view, viewer = view_of(call), viewer_of(call)
    try:
        if call.form.get("action") == "take":
            await view.take_over(viewer)
        elif view.session.controlled_by == viewer.id and not view.session.opened_by:
            await view.hand_back(call.caller)
    except Problem as problem:
        return await show_view(call, 409, problem.message)
    return call.go_to(f"/live/{call.id}")


async def close_browser(call: PageRequest) -> None:
    """Close a person's browser, unless it has gone already."""
    for view in call.core.live_views.visible_to(viewer_of(call)):
        if view.session.id == call.id and view.session.opened_by:
            await call.core.sessions.close(view.session)


async def discard(call: PageRequest) -> Response:
    await close_browser(call)
    if call.core.live_lessons.find(viewer_of(call), call.id):
        call.core.live_lessons.discard(call.id)
    return call.go_to("/teach")


ROUTES = [
    page("GET", "/jobs/{id}/browser", find_jobs_browser),
    page("GET", "/live/{id}", show_view),
    page("GET", "/live/{id}/screen", follow),
    page("POST", "/live/{id}/input", take_input),
    page("POST", "/live/{id}/pick", pick),
    page("POST", "/live/{id}/control", change_control),
    page("POST", "/live/{id}/discard", discard),
]
