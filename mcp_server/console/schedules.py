"""The console's pages for schedules: running, pausing and deleting one, and what it has found."""

import asyncio
from datetime import UTC, datetime
from typing import Literal

from cronsim import CronSim
from starlette.responses import Response

from capabilities.automation.samples import counted
from capabilities.automation.schedules.request import ScheduleChange, ScheduleSettings
from capabilities.automation.schedules.store import Schedule, ScheduleStore
from capabilities.basics import Arguments, Json
from capabilities.errors import Problem
from mcp_server.console.history_plot import history_plot_of
from mcp_server.console.number_history import history_of
from mcp_server.console.page_request import PageRequest, page
from mcp_server.console.polling import polled_stream
from mcp_server.console.record_changes import shown_change
from mcp_server.console.runs import RUN_WAIT_MS
from mcp_server.console.titles import titles_of
from mcp_server.rest.endpoints import PageQuery

_CHANGES_ON_A_PAGE = 10
_MOST_PLOTTED_CHANGES = 200
_MOST_PLOTTED_RECORDS = 20_000
_UNITS = {"day": 86_400, "hour": 3600, "minute": 60, "second": 1}


class _ScheduleDecision(Arguments):
    action: Literal["run", "pause", "resume", "delete"]
    last_at: int = 0
    """When the last outcome that the page showed came about."""


def timing_in_words(settings: ScheduleSettings) -> str:
    if not (seconds := settings.every_seconds):
        return f"{CronSim(settings.cron or '', datetime.now(UTC)).explain()} ({settings.timezone})"
    unit, length = next((unit, length) for unit, length in _UNITS.items() if seconds % length == 0)
    return f"Every {unit if seconds == length else counted(seconds // length, unit)}"


async def list_schedules(call: PageRequest) -> Response:
    asked = PageQuery.parse(call.query)
    found = await call.core.schedules.store.page(call.workspace_id, asked.cursor, asked.limit + 1)
    shown = [(schedule, timing_in_words(schedule.settings)) for schedule in found[: asked.limit]]
    titles = await titles_of(call.core, call.workspace_id, (schedule.settings.capability for schedule in found))
    following = found[-2].id if len(found) > asked.limit else None
    return call.show("schedules.html", schedules=shown, titles=titles, following=following)


async def _schedule_of(call: PageRequest) -> Schedule:
    schedule = await call.core.schedules.store.find(id=call.id)
    if schedule is None or schedule.workspace_id not in call.workspaces:
        raise Problem("not_found", "There is no such schedule. It may have been deleted.")
    call.move_to(schedule.workspace_id)
    return schedule


def _last_at(schedule: Schedule) -> int:
    return int(schedule.last["at"]) if schedule.last else 0


def _version(schedule: Schedule) -> object:
    """What a person decides by: the schedule's settings, and whether it is paused."""
    return [schedule.options, schedule.next_at is None]


def _stage(schedule: Schedule | None) -> str:
    """A key for the firing that is under way. It is empty while there is none."""
    return f"firing {_last_at(schedule)}" if schedule and (schedule.run_id or schedule.due_at) else ""


async def _changes_to_plot(store: ScheduleStore, schedule: Schedule) -> tuple[list[Json], int]:
    """The latest changes, oldest first, and the time from which they are all that there were."""
    changes, records = list[Json](), 0
    while some := await store.changes(schedule.id, changes[-1]["runId"] if changes else None, _CHANGES_ON_A_PAGE):
        for change in some:
            if len(changes) >= _MOST_PLOTTED_CHANGES or records >= _MOST_PLOTTED_RECORDS:
                return changes[::-1], change["at"]
            changes.append(change)
            records += len(change["changed"]) + len(change["added"]) + len(change["removed"])
    return changes[::-1], schedule.created_at


async def _plots(store: ScheduleStore, schedule: Schedule) -> Json:
    changes, start = await _changes_to_plot(store, schedule)
    if not any(change["changed"] for change in changes):
        return {}
    baseline, end = await store.baseline(schedule.id), changes[-1]["at"]
    if schedule.last and schedule.last["status"] == "succeeded":  # a run that failed has seen nothing
        end = max(end, _last_at(schedule))
    present = baseline.records if baseline else []
    history = await asyncio.to_thread(history_of, changes, present, schedule.settings, start, end)
    plots = [history_plot_of(field, series, start, end) for field, series in history.by_field.items()]
    return {"plots": plots, "series_left_out": history.series_left_out}


async def show_schedule(call: PageRequest, status: int = 200, fault: str = "") -> Response:
    schedule, store = await _schedule_of(call), call.core.schedules.store
    cursor, settings = PageQuery.parse(call.query).cursor, schedule.settings
    found = await store.changes(schedule.id, cursor, _CHANGES_ON_A_PAGE + 1)
    return call.show(
        "schedule.html",
        status,
        fault=fault,
        schedule=schedule,
        settings=settings,
        titles=await titles_of(call.core, schedule.workspace_id, [settings.capability]),
        seen=_version(schedule),
        timing=timing_in_words(settings),
        stage=_stage(schedule),
        changes=await asyncio.to_thread(lambda: [shown_change(each, settings) for each in found[:_CHANGES_ON_A_PAGE]]),
        has_more=len(found) > _CHANGES_ON_A_PAGE,
        **({} if cursor else await _plots(store, schedule)),
    )


async def decide(call: PageRequest) -> Response:
    schedule, schedules = await _schedule_of(call), call.core.schedules
    try:
        decision = _ScheduleDecision.parse(call.form)
        call.require_unchanged(_version(schedule))
        if decision.action == "delete":
            await schedules.remove(call.caller, schedule.id)
            return call.go_to("/schedules")
        if decision.action != "run":
            await schedules.change(call.caller, schedule.id, ScheduleChange(paused=decision.action == "pause"))
        elif schedule.settings.authorization_ref and decision.last_at != _last_at(schedule):
            # It may have written since, unseen by whoever asks for a run now.
            raise Problem("stale_revision", "It has run since that page was drawn, so it was not run again.")
        else:
            await schedules.run_now(call.caller, schedule.id, RUN_WAIT_MS)
    except Problem as problem:
        return await show_schedule(call, 409, problem.message)
    return call.go_to(f"/schedules/{schedule.id}")


async def follow(call: PageRequest) -> Response:
    await _schedule_of(call)

    async def look() -> Json:
        return {"stage": _stage(await call.core.schedules.store.find(id=call.id))}

    return polled_stream(look)


ROUTES = [
    page("GET", "/schedules", list_schedules),
    page("GET", "/schedules/{id}", show_schedule),
    page("POST", "/schedules/{id}", decide),
    page("GET", "/schedules/{id}/events", follow),
]
