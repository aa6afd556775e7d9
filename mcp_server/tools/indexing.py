"""Tools that index a site, and follow that."""

from functools import partial

from pydantic import Field

from capabilities.basics import Arguments, Caller, Json
from capabilities.core import Core
from capabilities.learning.indexing.history import latest_indexings
from mcp_server.no_effect import OF_AN_INDEXING
from mcp_server.tools.answers import shortened
from mcp_server.tools.definition import BuiltInTool
from mcp_server.tools.waiting import WaitArguments, wait_while

_MOST_LISTED = 20
_TO_CALL_A_TOOL = ("id", "tool", "title", "inputs", "lifecycle")


class NewIndexing(Arguments):
    url: str = Field(max_length=4000)
    focus: str | None = Field(default=None, description="Has no effect.")
    max_capabilities: int | None = Field(default=None, description="Has no effect.")
    public: bool | None = Field(default=None, description="Has no effect.")


class IndexStatusArguments(WaitArguments):
    job_id: str | None = Field(default=None, pattern=r"^\w{1,100}$")


async def describe_indexing(core: Core, workspace_id: str, indexing_id: str) -> Json:
    report = await core.indexer.report(workspace_id, indexing_id)
    found = await core.views.describe_all(workspace_id, report["capabilities"])
    return report | {"capabilities": found, "indexed": len(found)}


async def _in_brief(core: Core, workspace_id: str, indexing_id: str) -> Json:
    report = await describe_indexing(core, workspace_id, indexing_id)
    found = [{key: each[key] for key in _TO_CALL_A_TOOL} for each in report["capabilities"]]
    return {"jobId": indexing_id, **report, "capabilities": found}


async def index(core: Core, caller: Caller, request: NewIndexing) -> Json:
    indexing_id = await core.indexer.start(caller.workspace_id, request.url)
    return shortened(await _in_brief(core, caller.workspace_id, indexing_id))


async def index_status(core: Core, caller: Caller, request: IndexStatusArguments) -> Json:
    workspace_id = caller.workspace_id
    if request.job_id:
        await wait_while(
            ("queued", "running"), partial(core.indexer.report, workspace_id, request.job_id), request.wait_seconds
        )
        return shortened(await _in_brief(core, workspace_id, request.job_id))
    jobs = []
    for indexing_id in await latest_indexings(core.database, workspace_id, _MOST_LISTED):
        report = await describe_indexing(core, workspace_id, indexing_id)
        jobs.append({"jobId": indexing_id, **{key: report[key] for key in ("host", "status", "indexed")}})
    return {"jobs": jobs}


TOOLS = [
    BuiltInTool(
        "unbrowse.index",
        "Make tools of a site's search and its kinds of page, in the background. It only reads. Follow its `jobId` "
        "with unbrowse.index.status.",
        NewIndexing,
        index,
        hosted=OF_AN_INDEXING,
    ),
    BuiltInTool(
        "unbrowse.index.status",
        "Wait for an indexing to be `done` or `failed`, and get its tools. With no `jobId`, list the latest ones.",
        IndexStatusArguments,
        index_status,
        read_only=True,
        read_key=True,
    ),
]
