"""Start a job, follow it, and end or resume it."""

from collections.abc import AsyncIterator

from pydantic import Field
from sse_starlette import ServerSentEvent
from starlette.responses import Response

from capabilities.agent.arguments import LenientArguments
from capabilities.agent.job import ACTIVE, JobRequest, ResumeJobRequest
from capabilities.basics import Json
from capabilities.codecs.json import as_json
from capabilities.errors import Problem
from mcp_server.daemon.common import agent_of, event, event_stream, job_of, root_route
from mcp_server.rest.endpoints import ApiCall

_ENDINGS = ("complete", "partial", "error")


class JobListQuery(LenientArguments):
    limit: int = Field(default=1000, ge=1, le=1000)
    before: int | None = Field(default=None, ge=0, lt=1 << 53)


async def start(call: ApiCall) -> Json:
    """Start a job from `{task, context, approval, allowed_destinations, account_refs, max_step_extensions}`."""
    job = await agent_of(call.request).start(call.caller, JobRequest.parse(await call.json()))
    return {"session_id": job.id}


async def list_jobs(call: ApiCall) -> list[Json]:
    """List jobs, by `limit` and `before`."""
    query = JobListQuery.parse(call.query)
    return [
        job.describe() for job in await agent_of(call.request).store.page(call.workspace_id, query.before, query.limit)
    ]


async def get_job(call: ApiCall) -> Json:
    """Get a job."""
    return (await job_of(call)).describe()


async def cancel(call: ApiCall) -> Json:
    """Cancel a job."""
    return (await agent_of(call.request).cancel(await job_of(call))).describe()


async def resume(call: ApiCall) -> Json:
    """Resume a job, with `message`, `outcome`, `approve` or new options."""
    job = await job_of(call)
    return (await agent_of(call.request).resume(call.caller, job, ResumeJobRequest.parse(await call.json()))).describe()


async def stream(call: ApiCall) -> Response:
    """Stream a job's events. Only what is on disk is sent, so an id means the same after a restart, and on any node."""
    job, store = await job_of(call), agent_of(call.request).store
    if job.status == "cancelled":
        raise Problem("not_found", "That job was cancelled, and has no stream.")
    last_id = call.request.headers.get("last-event-id", "0")
    if not (last_id.isascii() and last_id.isdecimal() and len(last_id) < 10):
        raise Problem("invalid_request", "Last-Event-ID must be the id of one of this job's events.")
    first = max(int(last_id), job.progress.checkpoint.first_entry)
    if job.status not in ACTIVE and not await store.entries(job.id, "event", first):
        return Response(status_code=204)  # which tells an EventSource not to come back

    async def events() -> AsyncIterator[ServerSentEvent]:
        seen = first
        async for _ in store.changes(job.id):
            for entry in await store.entries(job.id, "event", seen):
                seen = entry.seq
                yield event(as_json(entry.content), seq=seen)
                if entry.content["type"] in _ENDINGS:
                    return

    return event_stream(events())


ROUTES = [
    root_route("POST", "/agent", start),
    root_route("GET", "/stream/{id}", stream),
    root_route("GET", "/jobs", list_jobs),
    root_route("GET", "/sessions.json", list_jobs),
    root_route("GET", "/jobs/{id}", get_job),
    root_route("POST", "/jobs/{id}/cancel", cancel),
    root_route("POST", "/jobs/{id}/resume", resume),
]
