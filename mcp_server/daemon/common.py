"""What the daemon's routes share."""

from collections.abc import AsyncIterator
from functools import partial

from sse_starlette import EventSourceResponse, ServerSentEvent
from starlette.requests import Request
from starlette.responses import Response

from capabilities.agent.job import Job
from capabilities.agent.job_runner import JobRunner
from capabilities.errors import Problem
from mcp_server.errors import sanitised
from mcp_server.rest.endpoints import ApiCall, route

ACP_PREFIX = "acp-"
_KEEP_ALIVE_SECONDS = 15
root_route = partial(route, prefix="")


def agent_of(request: Request) -> JobRunner:
    agent: JobRunner = request.app.state.agent
    return agent


async def job_of(call: ApiCall) -> Job:
    job_id = call.id.removeprefix(ACP_PREFIX)
    job = await agent_of(call.request).store.find(job_id) if job_id.isalnum() else None
    if job is None or job.workspace_id != call.workspace_id:
        raise Problem("not_found", f"No job has the id {sanitised(call.id)}.")
    return job


def event_stream(events: AsyncIterator[ServerSentEvent]) -> Response:
    return EventSourceResponse(events, ping=_KEEP_ALIVE_SECONDS, sep="\n")


def event(data: str, name: str | None = None, seq: int | None = None) -> ServerSentEvent:
    return ServerSentEvent(data, event=name, id=None if seq is None else str(seq), sep="\n")
