"""Jobs as pages: for a caller with a key, and in the console, where they can also be started and resumed."""

import json
from collections.abc import AsyncIterator, Sequence
from functools import partial

from sse_starlette import ServerSentEvent
from starlette.responses import Response

from capabilities.agent.job import ACTIVE, Job, JobRequest, ResumeJobRequest
from capabilities.agent.models.chat import ChatMessage
from capabilities.agent.store import JobLogEntry
from capabilities.agent.transcript import KNOWN_TOOLS
from capabilities.basics import Json
from capabilities.errors import Problem
from mcp_server.console.page_request import PageRequest, page
from mcp_server.console.responses import duration, go_to, render
from mcp_server.daemon.common import daemon_of, event, event_stream, job_of, route
from mcp_server.rest.endpoints import ApiCall

_ON_A_PAGE = 100


def _show(call: ApiCall, template: str, status: int = 200, **content: object) -> Response:
    return render(
        template, status, leads_elsewhere=False, visit=call if isinstance(call, PageRequest) else None, **content
    )


def _timeline(job: Job, entries: Sequence[JobLogEntry]) -> list[Json]:
    """It only grows, which the page that follows it relies on."""
    lines = []
    for entry in entries:
        said, kind = entry.content, entry.content.get("type") or entry.content["role"]
        if kind == "step":
            text = f"{said['step_num']}. {said['tool_name']}" + (
                "" if said["success"] else f" failed: {said['content']}"
            )
        elif kind == "retry":
            text = f"{said['content']} Trying again in {duration(said['backoff_ms'])}."
        elif kind == "assistant":
            text = said["content"].strip() and f"The model: {said['content'].strip()}"
        else:
            text = {
                "system": said["content"],
                "complete": "Complete.",
                "partial": "Stopped unfinished.",
                "error": said["content"],
            }.get(kind, "")
        lines += [{"after": duration(entry.at - job.started_at), "text": text}] * bool(text)
    return lines


def _stage(job: Job) -> str:
    return f"{job.status} {job.progress.checkpoint.first_entry}"


async def list_jobs(call: ApiCall, status: int = 200, fault: str = "") -> Response:
    before, daemon = call.query.get("before", ""), daemon_of(call)
    cursor = int(before) if before.isascii() and before.isdecimal() and len(before) < 16 else None
    jobs = await daemon.store.page(call.workspace_id, cursor, _ON_A_PAGE)
    shown = {"jobs": jobs, "has_more": len(jobs) == _ON_A_PAGE, "lacks": daemon.models.lacks}
    return _show(call, "jobs.html", status, fault=fault, **shown)


async def _job_for(call: ApiCall) -> Job:
    """The owner sees every workspace's."""
    if isinstance(call, PageRequest) and call.id.isalnum() and (job := await daemon_of(call).store.find(call.id)):
        return job if job.workspace_id in call.workspaces else await job_of(call)
    return await job_of(call)


async def show_job(call: ApiCall, status: int = 200, fault: str = "", *, is_shared: bool = False) -> Response:
    job = await _job_for(call)
    entries = await daemon_of(call).store.entries(job.id)
    messages = [ChatMessage.from_record(each.content) for each in entries if each.kind == "message"]
    shown = {"job": job, "timeline": _timeline(job, entries), "messages": messages, "is_shared": is_shared}
    shown["known_tools"] = KNOWN_TOOLS
    return _show(call, "job.html", status, fault=fault, stage=_stage(job) if job.status in ACTIVE else "", **shown)


async def start(visit: PageRequest) -> Response:
    try:
        job = await daemon_of(visit).start(visit.caller, JobRequest.parse(visit.form))
    except Problem as problem:
        return await list_jobs(visit, 422, problem.message)
    return go_to(f"/jobs/{job.id}")


async def decide(visit: PageRequest) -> Response:
    job, daemon = await _job_for(visit), daemon_of(visit)
    try:
        if visit.form.get("action") == "cancel":
            await daemon.cancel(job)
        else:
            await daemon.resume(visit.within(job.workspace_id).caller, job, ResumeJobRequest.parse(visit.form))
    except Problem as problem:
        return await show_job(visit, 409, problem.message)
    return go_to(f"/jobs/{job.id}")


async def follow(visit: PageRequest) -> Response:
    job, store = await _job_for(visit), daemon_of(visit).store

    async def changes() -> AsyncIterator[ServerSentEvent]:
        seen, lines = 0, list[Json]()
        async for now in store.changes(job.id):
            news = await store.entries(job.id, after=seen)
            seen, lines = news[-1].seq if news else seen, lines + _timeline(job, news)
            yield event(json.dumps({"stage": _stage(now), "timeline": lines}))

    return event_stream(changes())


ROUTES = [
    route("GET", "/sessions", list_jobs),
    route("GET", "/view/{id}", show_job),
    route("GET", "/share/{id}", partial(show_job, is_shared=True)),
    page("GET", "/jobs", list_jobs),
    page("POST", "/jobs", start),
    page("GET", "/jobs/{id}", show_job),
    page("POST", "/jobs/{id}", decide),
    page("GET", "/jobs/{id}/shared", partial(show_job, is_shared=True)),
    page("GET", "/jobs/{id}/events", follow),
]
