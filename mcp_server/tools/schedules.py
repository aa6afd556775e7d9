"""The tool that makes and follows schedules."""

from typing import Literal

from pydantic import Field

from capabilities.automation.schedules.request import Notify, ScheduleChange, ScheduleRequest, ScheduleSettings
from capabilities.basics import Caller, Json
from capabilities.core import Core
from capabilities.errors import Problem
from mcp_server.tools.answers import LARGEST_ANSWER, items_within, shortened
from mcp_server.tools.definition import BuiltInTool

_WAIT_MS = 50_000
_MOST_LISTED = 50
_ROOM_FOR_THE_CURSOR = 200
_NOT_SETTINGS = {"schedule_id", "action", "cursor"}


class ScheduleArguments(ScheduleSettings):
    notify: Notify | None = None
    schedule_id: str | None = None
    action: Literal["list", "changes", "run", "pause", "resume", "delete"] | None = None
    cursor: str | None = Field(default=None, max_length=200)


async def schedule(core: Core, caller: Caller, request: ScheduleArguments) -> Json:
    schedules, schedule_id = core.schedules, request.schedule_id
    given = request.model_dump(include=request.model_fields_set - _NOT_SETTINGS)
    if request.action == "list" or not (schedule_id or given or request.action):
        found = await schedules.store.page(caller.workspace_id, request.cursor, _MOST_LISTED + 1)
        return _page("schedules", [each.describe() for each in found], "scheduleId")
    if not schedule_id:
        if request.action:
            raise Problem("invalid_request", f"{request.action} needs `scheduleId`. A new schedule takes no `action`.")
        return await schedules.add(caller, ScheduleRequest.parse(given))
    if given and request.action in ("changes", "run", "delete"):
        raise Problem("invalid_request", f"Change the schedule in one call, and {request.action} in another.")
    match request.action:
        case "changes":
            await schedules.store.get(caller.workspace_id, schedule_id)
            changes = await schedules.store.changes(schedule_id, request.cursor, _MOST_LISTED + 1)
            return _page("changes", changes, "runId")
        case "run":
            return shortened(await schedules.run_now(caller, schedule_id, _WAIT_MS), is_a_run=False)
        case "delete":
            await schedules.remove(caller, schedule_id)
            return {"removed": schedule_id}
        case "pause" | "resume":
            given["paused"] = request.action == "pause"
    if given:
        return await schedules.change(caller, schedule_id, ScheduleChange.parse(given))
    return (await schedules.store.get(caller.workspace_id, schedule_id)).describe()


def _only_looks(request: ScheduleArguments) -> bool:
    has_settings = bool(request.model_fields_set.difference(_NOT_SETTINGS))
    return request.action in (None, "list", "changes") and not has_settings


def _page(name: str, found: list[Json], id_key: str) -> Json:
    shown = items_within(found[:_MOST_LISTED], LARGEST_ANSWER - _ROOM_FOR_THE_CURSOR) or found[:1]
    return shortened({name: shown} | ({"nextCursor": shown[-1][id_key]} if len(shown) < len(found) else {}))


TOOLS = [
    BuiltInTool(
        "unbrowse.schedule",
        "Run a capability by `cron` or `everySeconds`, and keep the records that were added, removed or changed; "
        "`notify.url` gets a signed webhook. The first run only takes a look, so start with action run. A write needs "
        "a grant. With scheduleId, other fields change it.",
        ScheduleArguments,
        schedule,
        destructive=True,
        read_key=_only_looks,
        unlisted=("title", "accountRefs", "cursor"),
        undescribed=("select", "cron"),
    )
]
