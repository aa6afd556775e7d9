"""Jobs as pages: for a caller with a key, and in the console, where they can also be started and resumed."""

import json
from collections.abc import AsyncIterator, Sequence

from sse_starlette import ServerSentEvent
from starlette.responses import Response

from capabilities.agent.job import ACTIVE, Job, JobRequest, ResumeJobRequest
from capabilities.agent.models.chat import ChatMessage
from capabilities.agent.step_summaries import summary_of
from capabilities.agent.store import JobLogEntry
from capabilities.agent.transcript import KNOWN_TOOLS, unanswered
from capabilities.automation.samples import counted
from capabilities.basics import Json
from capabilities.errors import Problem
from mcp_server.console.page_request import PageRequest, page
from mcp_server.console.responses import duration, render
from mcp_server.console.titles import titles_of
from mcp_server.daemon.common import agent_of, event, event_stream, job_of, root_route
from mcp_server.daemon.voice import transcriber_of
from mcp_server.rest.endpoints import ApiCall

_PAGE_SIZE = 100
_TICKED = "approve."


def _show(call: ApiCall, template: str, status: int = 200, **content: object) -> Response:
    if isinstance(call, PageRequest):
        return call.show(template, status, **content)
    return render(template, status, leads_elsewhere=False, viewer=None, **content)


def _timeline(job: Job, entries: Sequence[JobLogEntry]) -> list[Json]:
    """A line for each entry that is worth showing. The list only grows, which the page that follows it relies on."""
    texts = [(entry.at, _as_line(entry.content)) for entry in entries]
    return [{"after": duration(at - job.started_at), "text": text} for at, text in texts if text]


def _as_line(entry: Json) -> str:
    match entry.get("type") or entry["role"]:
        case "step":
            step = f"{entry['step_num']}. {entry.get('summary') or entry['tool_name']}"
            return step if entry["success"] else f"{step} failed: {entry['content']}"
        case "retry":
            return f"{entry['content']} Trying again in {duration(entry['backoff_ms'])}."
        case "assistant" if entry["content"].strip():
            return f"The model: {entry['content'].strip()}"
        case "system" | "error":
            return str(entry["content"])
        case "complete":
            return "Complete."
        case "partial":
            return "Stopped unfinished."
    return ""


def _stage(job: Job) -> str:
    return f"{job.status} {job.progress.checkpoint.first_entry}"


def _with_titles(summary: str, titles: dict[str, str]) -> str:
    """A summary lists the runs that are left by their tools' ids, which the model and programs need."""
    for capability_id, title in titles.items():
        for after in " :":
            summary = summary.replace(f"Run {capability_id}{after}", f"Run “{title}”{after}")
    return summary


def _messages_in(entries: Sequence[JobLogEntry]) -> list[ChatMessage]:
    return [ChatMessage.from_record(each.content) for each in entries if each.kind == "message"]


async def _live_texts(call: ApiCall, job: Job, messages: Sequence[ChatMessage]) -> dict[str, str]:
    """What the page says of the job as it stands. A step is in the timeline only once it has ended."""
    doing = "It waits for its turn." if job.status == "queued" else "It waits for the model."
    if calls := unanswered(messages):
        name, arguments = calls[0].name.replace(".", "_"), calls[0].parsed or {}
        doing = f"Now: {await summary_of(call.core.catalog, job.workspace_id, name, arguments)}"
    return {"doing": doing, "spent": f"{counted(job.progress.steps, 'step')} · {counted(job.progress.tokens, 'token')}"}


async def list_jobs(call: ApiCall, status: int = 200, fault: str = "") -> Response:
    """Show the jobs as a page."""
    before, agent = call.query.get("before", ""), agent_of(call.request)
    cursor = int(before) if before.isascii() and before.isdecimal() and len(before) < 16 else None
    jobs = await agent.store.page(call.workspace_id, cursor, _PAGE_SIZE)
    shown = {"jobs": jobs, "has_more": len(jobs) == _PAGE_SIZE, "lacks": agent.models.missing_setting}
    shown["can_transcribe"] = bool(transcriber_of(call).engines)
    pin = await call.core.goals.pinned(call.workspace_id)
    return _show(call, "jobs.html", status, fault=fault, pin=pin, **shown)


async def _job_for(call: ApiCall) -> Job:
    """Find the job in any workspace that the visitor sees. The owner sees them all."""
    if (
        isinstance(call, PageRequest)
        and call.id.isalnum()
        and (job := await agent_of(call.request).store.find(call.id))
        and job.workspace_id in call.workspaces
    ):
        call.move_to(job.workspace_id)
    return await job_of(call)


async def show_job(call: ApiCall, status: int = 200, fault: str = "", *, is_shared: bool = False) -> Response:
    """Show a job as a page."""
    job = await _job_for(call)
    entries = await agent_of(call.request).store.entries(job.id)
    messages, tools = (
        _messages_in(entries),
        [*job.progress.learned, *(each.capability for each in job.progress.attempts)],
    )
    shown = {"job": job, "timeline": _timeline(job, entries), "messages": messages, "is_shared": is_shared}
    shown |= {"known_tools": KNOWN_TOOLS, "texts": await _live_texts(call, job, messages)}
    titles = await titles_of(call.core, job.workspace_id, tools)
    shown |= {"titles": titles, "summary": _with_titles(job.summary or "", titles)}
    shown["goals"] = await call.core.goals.served_by(job.workspace_id, job.id)
    return _show(call, "job.html", status, fault=fault, stage=_stage(job) if job.status in ACTIVE else "", **shown)


async def share_job(call: ApiCall) -> Response:
    """Show it read-only, which still needs a key."""
    return await show_job(call, is_shared=True)


async def start(call: PageRequest) -> Response:
    try:
        job = await agent_of(call.request).start(call.caller, JobRequest.parse(call.form))
    except Problem as problem:
        return await list_jobs(call, 422, problem.message)
    return call.go_to(f"/jobs/{job.id}")


def _resume_request(form: dict[str, str]) -> ResumeJobRequest:
    if form.get("action") != "approve":
        return ResumeJobRequest.parse(form)
    if not (ticked := [name.removeprefix(_TICKED) for name in form if name.startswith(_TICKED)]):
        raise Problem("invalid_request", "Tick each write that may be sent.")
    return ResumeJobRequest.parse({"approve": ticked})


async def decide(call: PageRequest) -> Response:
    job, agent = await _job_for(call), agent_of(call.request)
    try:
        call.require_unchanged(job.progress.checkpoint.first_entry)  # which each resume moves on
        if call.form.get("action") == "cancel":
            await agent.cancel(job)
        else:
            await agent.resume(call.caller, job, _resume_request(call.form))
    except Problem as problem:
        return await show_job(call, 409, problem.message)
    return call.go_to(f"/jobs/{job.id}")


async def follow(call: PageRequest) -> Response:
    job, store = await _job_for(call), agent_of(call.request).store

    async def changes() -> AsyncIterator[ServerSentEvent]:
        seen, lines, messages = 0, list[Json](), list[ChatMessage]()
        async for now in store.changes(job.id):
            if new_entries := await store.entries(job.id, after=seen):
                seen = new_entries[-1].seq
                lines += _timeline(job, new_entries)
                messages += _messages_in(new_entries)
            texts = await _live_texts(call, now, messages)
            yield event(json.dumps({"stage": _stage(now), "timeline": lines, "texts": texts}))

    return event_stream(changes())


ROUTES = [
    root_route("GET", "/sessions", list_jobs),
    root_route("GET", "/view/{id}", show_job),
    root_route("GET", "/share/{id}", share_job),
    page("GET", "/jobs", list_jobs),
    page("POST", "/jobs", start),
    page("GET", "/jobs/{id}", show_job),
    page("POST", "/jobs/{id}", decide),
    page("GET", "/jobs/{id}/shared", share_job),
    page("GET", "/jobs/{id}/events", follow),
]
