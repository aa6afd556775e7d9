"""The tool that lists runs."""

from capabilities.basics import Caller, Json
from capabilities.core import Core
from capabilities.runs.listing import RunFilter
from capabilities.runs.run import Run
from capabilities.web.text import excerpt
from capabilities.web.urls import is_web_url, without_query
from mcp_server.tools.answers import LARGEST_ANSWER, items_within
from mcp_server.tools.definition import BuiltInTool

_ROOM_FOR_THE_CURSOR = 100


def _summary(run: Run) -> Json:
    task, url = run.request.task, run.request.target_url
    summary = {
        "runId": run.id,
        "status": run.status,
        "createdAt": run.created_at,
        "capabilityId": run.capability_id,
        "task": task and excerpt(task),
        "targetUrl": without_query(url)[:200] if url and is_web_url(url) else None,
        "error": run.error and {"code": run.error["code"], "message": run.error["message"][:200]},
    }
    return {name: value for name, value in summary.items() if value}


async def list_runs(core: Core, caller: Caller, asked: RunFilter) -> Json:
    runs, has_more = await core.run_lister.newest(caller.workspace_id, asked)
    shown = items_within([_summary(run) for run in runs], LARGEST_ANSWER - _ROOM_FOR_THE_CURSOR)
    return {"runs": shown} | ({"nextCursor": shown[-1]["runId"]} if has_more or len(shown) < len(runs) else {})


TOOLS = [
    BuiltInTool(
        "unbrowse.runs",
        "List runs, newest first, without their results.",
        RunFilter,
        list_runs,
        read_only=True,
        read_key=True,
        unlisted=("keyId",),
    )
]
