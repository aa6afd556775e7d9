"""What the daemon's routes share."""

from collections.abc import AsyncIterator, Awaitable, Callable

from sse_starlette import EventSourceResponse, ServerSentEvent
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from capabilities.agent.job import Job
from capabilities.agent.job_runner import JobRunner
from capabilities.codecs.json import as_json
from capabilities.errors import Problem
from mcp_server.auth.middleware import caller_of
from mcp_server.errors import sanitised
from mcp_server.rest.endpoints import ApiCall

ACP_PREFIX = "acp-"
_KEEP_ALIVE_SECONDS = 15


def daemon_of(call: ApiCall) -> JobRunner:
    daemon: JobRunner = call.request.app.state.daemon
    return daemon


async def job_of(call: ApiCall) -> Job:
    job_id = call.id.removeprefix(ACP_PREFIX)
    job = await daemon_of(call).store.find(job_id) if job_id.isalnum() else None
    if job is None or job.workspace_id != call.workspace_id:
        raise Problem("not_found", f"No job has the id {sanitised(call.id)}.")
    return job


def event_stream(events: AsyncIterator[ServerSentEvent]) -> Response:
    return EventSourceResponse(events, ping=_KEEP_ALIVE_SECONDS, sep="\n")


def event(data: str, name: str | None = None, seq: int | None = None) -> ServerSentEvent:
    return ServerSentEvent(data, event=name, id=None if seq is None else str(seq), sep="\n")


def route(
    method: str,
    path: str,
    handler: Callable[[ApiCall], Awaitable[object]],
    status: int = 200,
    *,
    for_site_keys: bool = False,
) -> Route:
    async def endpoint(request: Request) -> Response:
        call = ApiCall(request, caller_of(request.scope), request.app.state.core, request.app.state.keys)
        if call.caller.site and not for_site_keys:
            raise call.caller.beyond_its_site()
        answer = await handler(call)
        return (
            answer if isinstance(answer, Response) else Response(as_json(answer), status, media_type="application/json")
        )

    return Route(path, endpoint, methods=[method])
