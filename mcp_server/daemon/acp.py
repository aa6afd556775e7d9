"""Jobs as tasks of the Agent Client Protocol."""

from typing import Any

from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from capabilities import __version__
from capabilities.agent.arguments import LenientArguments
from capabilities.agent.job import Job, JobRequest
from capabilities.basics import Json
from capabilities.codecs.json import as_json
from mcp_server.daemon.common import ACP_PREFIX, agent_of, job_of, root_route
from mcp_server.rest.endpoints import ApiCall


class NewTask(LenientArguments):
    task: Any = None
    context: Any = ""


def _as_task(job: Job) -> Json:
    meanwhile = f"Task {'queued' if job.status == 'queued' else 'running'}: {job.request.task}"
    return {
        "id": ACP_PREFIX + job.id,
        "status": "pending" if job.status == "queued" else job.status,
        "summary": f"{job.summary}\n\n{job.caution}" if job.caution else job.summary or meanwhile,
        "files_modified": [],
        "steps_completed": job.progress.steps,
    }


async def capabilities(request: Request) -> Response:
    """Get the agent's name and tools, with no key."""
    about = {"protocol_version": "1.0", "agent_name": "unbrowse", "agent_version": __version__}
    return JSONResponse(
        {**about, "supported_tools": [each.name for each in agent_of(request).functions], "features": ["streaming"]}
    )


async def create_task(call: ApiCall) -> Json:
    """Start a job in `full-auto` from `{task, context}`."""
    asked = NewTask.parse(await call.json())
    context = asked.context if isinstance(asked.context, str) else as_json(asked.context)
    request = JobRequest.parse({"task": asked.task, "context": context, "approval": "full-auto"})
    return _as_task(await agent_of(call.request).start(call.caller, request))


async def get_task(call: ApiCall) -> Json:
    """Get it as `{id, status, summary, files_modified, steps_completed}`."""
    return _as_task(await job_of(call))


ROUTES = [
    Route("/acp/v1/capabilities", capabilities),
    root_route("POST", "/acp/v1/tasks", create_task, status=201),
    root_route("GET", "/acp/v1/tasks/{id}", get_task),
]
