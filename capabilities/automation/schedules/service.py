"""What callers do with schedules, and the clock that fires them.

A schedule's next time is a column, and not one of DBOS's schedules. Backups then carry it, a test can pass the clock
in, and a server that only reads is spared DBOS's start.
"""

import asyncio
import contextlib
from collections.abc import AsyncIterator, Callable

from capabilities.automation.schedules import channels
from capabilities.automation.schedules.firing import Firing, require_grant_for
from capabilities.automation.schedules.notifier import Notifier, new_secret, seal_target
from capabilities.automation.schedules.request import Notify, ScheduleChange, ScheduleRequest, ScheduleSettings
from capabilities.automation.schedules.store import Schedule, ScheduleStore, StaleSchedule, step
from capabilities.automation.services import Services
from capabilities.basics import Caller, Json, new_id, now_ms
from capabilities.errors import Problem
from capabilities.harness.choices import choose_from
from capabilities.harness.slots import checked_whole
from capabilities.runs.engine import DurableEngine
from capabilities.runs.periodic import repeat
from capabilities.runs.run import Run
from capabilities.runs.supervisor import Supervisor, WorkKind
from capabilities.runs.watchers import wait_until_set
from capabilities.web.messages import Transport
from capabilities.web.urls import is_web_url, origin_of

_FIRINGS_AT_ONCE = 16
_LONGEST_SLEEP_SECONDS = 5  # another node may add a schedule and die, and the machine may be suspended
_POLL_SECONDS = 0.05
_WHAT_IS_READ = {"capability", "input", "select", "max_items", "account_refs"}
_WHAT_IS_SENT = {"capability", "input", "account_refs", "authorization_ref", "cron", "every_seconds", "timezone"}


class Schedules:
    def __init__(
        self, services: Services, engine: DurableEngine, send: Transport, now: Callable[[], int] = now_ms
    ) -> None:
        database = services.ledger.node.database
        self._services, self._now = services, now
        self.store = ScheduleStore(database)
        self._notifier = Notifier(database, services.vault.keyring, send, now)
        kind = WorkKind(
            name="schedule",
            concurrency=_FIRINGS_AT_ONCE,
            advance=Firing(services, self.store, self._notifier, now).advance,
            conflict=StaleSchedule,
            unclaimed_ids=self.store.busy_ids,
        )
        self._supervisor = Supervisor(kind, engine, services.ledger.node)
        self._times_changed = asyncio.Event()
        services.ledger.listeners.append(self._on_run_stopped)

    @contextlib.asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        async with self._supervisor.running():
            self._supervisor.in_background(repeat(self._fire_when_due, 0))
            self._supervisor.in_background(repeat(self._notifier.deliver_when_due, 0))
            yield

    async def add(self, caller: Caller, request: ScheduleRequest) -> Json:
        """Make a schedule. Its `secret` is shown here, and never again."""
        settings = await self._checked(caller, request.model_dump(exclude={"notify"}))
        notify = {"notify": await _described(caller, request.notify)} if request.notify else {}
        schedule = Schedule(
            id=new_id("schedule"),
            workspace_id=caller.workspace_id,
            principal_id=caller.principal_id,
            options={"settings": settings.model_dump(mode="json", exclude_defaults=True)} | notify,
            next_at=settings.timing.after(self._now()),
            created_at=self._now(),
        )
        secret, url = new_secret(), request.notify.url if request.notify else ""
        async with self._services.vault.keyring.key() as key:
            await self.store.add(schedule, seal_target(key, caller.workspace_id, schedule.id, url, secret))
        self._times_changed.set()
        return schedule.describe() | {"secret": secret}

    async def change(self, caller: Caller, schedule_id: str, change: ScheduleChange) -> Json:
        schedule = await self._for_a_change(caller, schedule_id)
        given = change.model_dump(include=change.model_fields_set - {"notify", "paused"})
        old, options, values = schedule.settings, dict(schedule.options), dict[str, object]()
        if given.keys() & {"cron", "every_seconds"}:
            given = {"cron": None, "every_seconds": None} | given
        settings = ScheduleSettings.parse(old.model_dump() | given)
        differing = {name for name in given if getattr(settings, name) != getattr(old, name)}
        if differing & _WHAT_IS_SENT and settings.authorization_ref:  # a grant is its key's alone
            values["principal_id"] = caller.principal_id
        if differing:
            is_callers = "principal_id" in values
            owner = caller if is_callers else Caller(schedule.workspace_id, schedule.principal_id)
            settings = await self._checked(owner, settings.model_dump())
            options["settings"] = settings.model_dump(mode="json", exclude_defaults=True)
        if differing & _WHAT_IS_READ:  # the records of another question are no change
            values |= {"baseline": None, "run_id": None, "is_waiting": False}
        is_paused = schedule.next_at is None if change.paused is None else change.paused
        if is_paused:
            values |= {"next_at": None, "due_at": None}
        elif schedule.next_at is None or settings.timing != old.timing:
            values["next_at"] = settings.timing.after(self._now())
        if change.notify is False:
            options.pop("notify", None)
        elif change.notify:
            options["notify"] = await _described(caller, change.notify)
        await self._set(schedule, values | {"options": options}, change.notify or None)
        if is_paused or "run_id" in values:
            await self._cancel_run_of(caller, schedule)
        self._times_changed.set()
        return (await self.store.get(caller.workspace_id, schedule_id)).describe()

    async def remove(self, caller: Caller, schedule_id: str) -> None:
        schedule = await self._for_a_change(caller, schedule_id)
        await self.store.remove(schedule)
        await self._cancel_run_of(caller, schedule)

    async def run_now(self, caller: Caller, schedule_id: str, deadline_ms: int) -> Json:
        """Fire a schedule, unless it is firing, and return the comparison. At the deadline, it is still `working`."""
        schedule = await self._for_a_change(caller, schedule_id)
        if schedule.settings.authorization_ref and not (
            caller.is_owner or caller.principal_id == schedule.principal_id
        ):
            raise Problem("forbidden", "This schedule writes under another key's grant, so only that key can run it.")
        last = schedule.last
        if not (schedule.run_id or schedule.due_at):
            with contextlib.suppress(StaleSchedule):
                await self.store.apply(schedule, [step(schedule, due_at=self._now())])
        self._supervisor.advance_here(schedule_id)
        nothing: Json = {"scheduleId": schedule_id, "added": [], "removed": [], "changed": []}
        clock = asyncio.get_running_loop().time
        deadline = clock() + deadline_ms / 1000
        while schedule.last == last and not schedule.is_waiting:
            if clock() >= deadline or self._services.ledger.is_closing:
                return nothing | {"runId": schedule.run_id, "status": "working"}
            await asyncio.sleep(_POLL_SECONDS)
            schedule = await self.store.get(caller.workspace_id, schedule_id)
        outcome = {name: value for name, value in (schedule.last or {}).items() if name != "counts"}
        newest = await self.store.changes(schedule_id, None, 1)
        found = newest[0] if newest and newest[0]["runId"] == outcome["runId"] else {}
        return nothing | outcome | found

    async def fire_due(self) -> None:
        for schedule_id in await self.store.take_due(self._now()):
            await self._supervisor.enqueue(schedule_id)

    async def _fire_when_due(self) -> None:
        self._times_changed.clear()
        soonest = await self.store.soonest()
        seconds = _LONGEST_SLEEP_SECONDS if soonest is None else (soonest - self._now()) / 1000
        if seconds <= 0:
            await self.fire_due()
        else:
            until = asyncio.get_running_loop().time() + min(seconds, _LONGEST_SLEEP_SECONDS)
            await wait_until_set(self._times_changed, until)

    def _on_run_stopped(self, run: Run) -> None:
        if run.requirements and (parent := run.parent) and parent.id.startswith("schedule_"):
            self._supervisor.advance_here(parent.id)

    async def _for_a_change(self, caller: Caller, schedule_id: str) -> Schedule:
        schedule = await self.store.get(caller.workspace_id, schedule_id)
        if not caller.may_act_for(schedule.principal_id):
            raise Problem("forbidden", "This key may not write by itself, so it cannot act on another key's schedule.")
        return schedule

    async def _checked(self, caller: Caller, given: Json) -> ScheduleSettings:
        """Refuse now what would fail at night."""
        services, settings = self._services, ScheduleSettings.parse(given)
        if (settings.cron is None) == (settings.every_seconds is None):
            raise Problem("invalid_request", "Give one of `cron` and `everySeconds`.")
        settings.timing.after(self._now())
        tool = await services.catalog.get(caller.workspace_id, settings.capability or "")
        harness = tool.harness
        checked_whole(harness.inputs, settings.input)
        require_grant_for(tool, settings)
        if ref := settings.authorization_ref:
            await services.permissions.require_grant(
                ref, caller.principal_id, caller.workspace_id, tool.id, tool.revision
            )
        await services.require_one_login(caller.workspace_id, harness, settings.account_refs)
        if outputs := harness.answer.outputs:
            for name in (*settings.key, *settings.ignore):
                if name not in outputs.fields:
                    raise Problem("invalid_request", f"No record has {name!r}; {choose_from(name, outputs.fields)}.")
        return settings.model_copy(update={"capability": tool.id})

    async def _set(self, schedule: Schedule, values: Json, notify: Notify | None) -> None:
        if notify is None:
            await self.store.set(schedule, values)
            return
        if not (target := await self._notifier.target_of(schedule.id)):
            raise Problem("not_found", "The schedule has been deleted.")
        secret = target["secret"]
        async with self._services.vault.keyring.key() as key:
            sealed = seal_target(key, schedule.workspace_id, schedule.id, notify.url, secret)
            await self.store.set(schedule, values | sealed | {"delivery_error": None})

    async def _cancel_run_of(self, caller: Caller, schedule: Schedule) -> None:
        if schedule.run_id and await self._services.ledger.find(schedule.workspace_id, id=schedule.run_id):
            await self._services.waiting_runs.cancel(caller, schedule.run_id)


async def _described(caller: Caller, notify: Notify) -> Json:
    """Check where notifications are to go, and return what may be shown of it."""
    if caller.is_restricted:
        cause = "A notification is a POST to any address, and this key may not write by itself."
        raise Problem("forbidden", f"{cause} Leave out `notify`, or have the operator set it.")
    if is_web_url(notify.url):
        return {"to": origin_of(notify.url), "when": notify.when}
    if not caller.is_owner:
        cause = "Mail and chat do not pass the gate, so only the operator can set them up, with `unbrowse schedules`."
        raise Problem("forbidden", f"notify.url must be an http(s) address. {cause}")
    await asyncio.to_thread(channels.check, notify.url)
    return {"to": f"{notify.url.partition(':')[0]}://", "when": notify.when}
