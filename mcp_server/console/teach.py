"""The console's pages for teaching in the live view: starting, learning, trying the tool out, and saving it."""

import re
from collections.abc import Collection, Iterator

from starlette.responses import Response

from capabilities.basics import Json
from capabilities.errors import Problem
from capabilities.harness.slots import input_schema
from capabilities.learning.live_lessons import LiveLesson, ProvedLesson
from capabilities.registry.capability import Capability
from mcp_server.console.lesson_form import LessonForm
from mcp_server.console.live import close_browser, show_view, view_of, viewer_of
from mcp_server.console.page_request import PageRequest, page
from mcp_server.console.polling import polled_stream
from mcp_server.console.record_tables import RecordTable, list_warnings, result_table, unread_in, unread_warnings
from mcp_server.console.request_diagram import diagram_of
from mcp_server.console.tools import inputs_in, path_after_teaching


def with_scheme(address: str) -> str:
    """People type example.com, as they would in an address bar. There too, a port of its own means plain HTTP."""
    address = address.strip()
    scheme = "http" if re.match(r"[^/]*:\d+(/|$)", address) else "https"
    return address if "://" in address else f"{scheme}://{address}"


async def show_start(call: PageRequest, status: int = 200, fault: str = "") -> Response:
    views = call.core.live_views.visible_to(viewer_of(call))
    logins = await call.core.vault.logins.describe_all(call.workspace_id)
    return call.show("teach.html", status, fault=fault, views=views, logins=logins)


async def start(call: PageRequest) -> Response:
    account = call.form.get("account", "")
    refs = [account] if account not in ("", "none") else []
    try:
        url = with_scheme(call.form.get("url", ""))
        view = await call.core.live_views.open(viewer_of(call), url, refs, is_fresh=account == "none")
    except Problem as problem:
        return await show_start(call, 422, problem.message)
    return call.go_to(f"/live/{view.session.id}")


async def learn(call: PageRequest) -> Response:
    view = view_of(call)
    try:
        if view.sign_in or not view.session.opened_by:
            raise Problem("invalid_request", "This browser was not opened for teaching.")
        call.core.live_lessons.begin(viewer_of(call), view, LessonForm.of(call.form).teaching, call.form)
    except Problem as problem:
        return await show_view(call, 422, problem.message)
    return call.go_to(f"/live/{call.id}/lesson")


def _lesson_of(call: PageRequest) -> LiveLesson:
    if not (lesson := call.core.live_lessons.find(viewer_of(call), call.id)):
        raise Problem("not_found", "There is no such lesson. It has been saved or discarded, or is over an hour old.")
    return lesson


def _proved(call: PageRequest) -> ProvedLesson:
    if not isinstance(proved := _lesson_of(call).outcome, ProvedLesson):
        raise Problem("invalid_request", "Nothing has been learned yet.")
    return proved


def _version(proved: ProvedLesson, replaced: Capability | None) -> object:
    return proved.revision.trace_id, replaced and (replaced.id, replaced.revision)


def _mostly_blank(table: RecordTable | None, unread: Collection[str]) -> Iterator[str]:
    """A field that only the example has was probably picked in part."""
    if table is None:
        return
    for place, name in enumerate(table.columns):
        if name not in unread and (blank := sum(not row[place] for row in table.rows)) * 2 > len(table.rows):
            advice = "If the site shows it for them, go back and pick the whole value, or type it."
            yield f"“{name}” is empty in {blank} of {len(table.rows)} records. {advice}"


def _warnings(result: Json, table: RecordTable | None) -> list[str]:
    return [*unread_warnings(result), *_mostly_blank(table, unread_in(result)), *list_warnings(result)]


async def show_lesson(call: PageRequest, status: int = 200, fault: str = "", tried: Json | None = None) -> Response:
    lesson = _lesson_of(call)
    has_browser = call.core.sessions.is_open(call.id)
    if lesson.outcome is None:
        return call.show("lesson.html", stage=lesson.stage)
    if isinstance(proved := lesson.outcome, Problem):
        if has_browser:
            return call.go_to(f"/live/{call.id}")
        raise proved
    harness, replaced = proved.revision.harness, await call.core.live_lessons.would_replace(proved)
    result = proved.result if tried is None and not fault else tried
    table = result_table(result, harness.answer)
    return call.show(
        "lesson.html",
        status,
        fault=fault,
        revision=proved.revision,
        harness=harness,
        schema=input_schema(harness.inputs),
        result=result,
        table=table,
        warnings=_warnings(result or {}, table),
        diagram=diagram_of(harness),
        replaced=replaced,
        edited_tool=await call.core.catalog.edited_for_same_task(call.workspace_id, harness),
        seen=_version(proved, replaced),
        has_browser=has_browser,
    )


async def follow(call: PageRequest) -> Response:
    lesson = _lesson_of(call)

    async def look() -> Json:
        return {"stage": "" if lesson.outcome else lesson.stage}

    return polled_stream(look)


async def try_out(call: PageRequest) -> Response:
    try:
        result = await call.core.live_lessons.try_out(_proved(call), inputs_in(call.form))
    except Problem as problem:
        return await show_lesson(call, 422, problem.message)
    return await show_lesson(call, tried=result)


async def save(call: PageRequest) -> Response:
    lessons, proved = call.core.live_lessons, _proved(call)
    try:
        call.require_unchanged(_version(proved, await lessons.would_replace(proved)))
        saved = await lessons.save(call.id, proved)
    except Problem as problem:
        return await show_lesson(call, 409, problem.message, proved.result)
    await close_browser(call)
    return call.go_to(path_after_teaching(saved))


ROUTES = [
    page("GET", "/teach", show_start),
    page("POST", "/teach", start),
    page("POST", "/live/{id}/learn", learn),
    page("GET", "/live/{id}/lesson", show_lesson),
    page("POST", "/live/{id}/lesson", try_out),
    page("GET", "/live/{id}/lesson/events", follow),
    page("POST", "/live/{id}/save", save),
]
