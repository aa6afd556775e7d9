"""The console's list of runs, by tool, key, status and time."""

from typing import Literal
from urllib.parse import urlencode

from starlette.responses import Response

from capabilities.basics import DAY_MS, now_ms
from capabilities.runs.listing import RunPeriodFilter
from capabilities.runs.states import TRANSITIONS
from mcp_server.console.page_request import PageRequest, page
from mcp_server.console.pending import pending_decisions
from mcp_server.console.titles import titles_of

_PERIODS_MS = {"hour": DAY_MS // 24, "day": DAY_MS, "week": 7 * DAY_MS, "month": 30 * DAY_MS}


class _RunsShown(RunPeriodFilter):
    last: Literal["hour", "day", "week", "month"] | None = None


async def list_runs(call: PageRequest) -> Response:
    core, given = call.core, {name: value for name, value in call.query.items() if value}
    asked = _RunsShown.parse(given)
    if asked.last:
        asked = asked.model_copy(update={"since": now_ms() - _PERIODS_MS[asked.last]})
    runs, has_more = await core.run_lister.newest(call.workspace_id, asked)
    titles = {tool.id: tool.harness.metadata.title for tool in await core.catalog.all(call.workspace_id)}
    titles |= await titles_of(core, call.workspace_id, [asked.capability, *(run.capability_id for run in runs)])
    return call.show(
        "runs.html",
        runs=runs,
        given=given,
        older=urlencode(given | {"cursor": runs[-1].id}) if has_more else "",
        titles=titles,
        key_names=await core.run_lister.key_names(call.workspace_id),
        statuses=TRANSITIONS,
        periods=_PERIODS_MS,
        waiting=await pending_decisions(call),
    )


ROUTES = [page("GET", "/runs", list_runs)]
