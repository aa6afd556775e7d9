"""The agent's loop: ask the model, take its steps, and store each, so that any node can go on from the last."""

import asyncio
import contextlib
import time

from capabilities.basics import Json
from capabilities.codecs.json import as_json
from capabilities.codecs.tree import as_text
from capabilities.errors import Problem, StoreUnavailable
from capabilities.registry.capability import Capability
from capabilities.web.text import contains
from mcp_server.agent import budget, transcript, verdict
from mcp_server.agent.destinations import allowed_for
from mcp_server.agent.models.choosing import Models, Retry
from mcp_server.agent.models.dialogue import Message, Reply, ToolCall
from mcp_server.agent.shift import Shift
from mcp_server.agent.steps import Steps
from mcp_server.agent.tools import FUNCTIONS, THINKING

_ATTEMPTS = 5
_CHUNK_SECONDS = 0.1
_BEST_MATCHES = 3
_LEARN_IT = "The browser is still open. If it shows the answer or the change, call unbrowse_browse_finish."


class Working:
    def __init__(self, shift: Shift, models: Models) -> None:
        self._shift, self._job, self._models, self._steps = shift, shift.job, models, Steps(shift)
        self._progress, self._stretch = shift.job.progress, shift.job.progress.stretch
        self._messages: list[Message] = []

    async def to_the_end(self) -> None:
        shift = self._shift
        self._messages = [Message.from_record(e.content) for e in await shift.store.entries(self._job.id, "message")]
        try:
            try:
                await self._begin()
                said = await self._converse()
            finally:  # first, since its page could still add to the log
                await asyncio.shield(self._steps.browsing.close())
            await self._steps.running.withdraw_questions()
            ending = await self._ending(said)
        except StoreUnavailable:
            raise
        except Problem as problem:
            ending = (verdict.break_off(self._job, problem.message),)
        await shift.save(*transcript.left_out(self._messages), *ending)

    async def _begin(self) -> None:
        shift, was_cut_short = self._shift, self._job.status == "running"
        self._job.status = "running"
        if was_cut_short:
            if self._progress.has_a_browser and any(deed.is_unconfirmed for deed in shift.deeds):
                shift.stop("The server stopped while a write from the browser was unconfirmed.")
            lost = " The browser's page was lost." * self._progress.has_a_browser
            self._progress.has_a_browser, self._stretch.seen = False, []
            await shift.tell_both(f"The job was interrupted, and goes on after step {self._progress.steps}.{lost}")
        await self._steps.running.catch_up()
        if not self._messages:
            await self._say(transcript.opening(self._job, await self._tools_that_may_serve()))
        if (message := self._stretch.briefing) is not None:
            self._stretch.briefing = None
            await self._say(transcript.briefing(self._job, verdict.left_undone(self._job), message))
        await shift.save()

    async def _tools_that_may_serve(self) -> list[Capability]:
        """A task of several parts is like no one tool, so its sites' newest are listed too."""
        core, job = self._shift.core, self._job
        matches = await core.tool_search.matches(job.workspace_id, job.request.task[:2000])
        found = [await core.catalog.find(job.workspace_id, each.tool.id) for each in matches[:_BEST_MATCHES]]
        for site in allowed_for(job)[:_BEST_MATCHES]:
            found += reversed(await core.directory.on_site(job.workspace_id, site))
        return list(filter(None, found))

    async def _converse(self) -> str:
        """Returns the model's last words, unless the job was stopped."""
        while not self._stretch.stops_because:
            if calls := transcript.unanswered(self._messages):
                await self._take(calls[0])
            elif self._messages[-1].role != "assistant":
                await self._ask()
            elif reminder := await self._reminder():
                await self._say(Message("user", reminder), {"type": "system", "content": f"To the model: {reminder}"})
            else:
                return self._messages[-1].content.strip()
        return ""

    async def _reminder(self) -> str:
        """Each kind is given once."""
        left, given = await self._left_undone(), self._stretch.reminders
        was_rejected = any(deed.kind == "page_write" and not deed.has_left for deed in self._shift.deeds)
        advice = (
            "Do what you still can, and mark finished steps with plan. Otherwise call give_up, and say what you found."
        )
        due = {
            "browser": _LEARN_IT * (self._progress.has_a_browser and not was_rejected),
            "left": f"By the server's records this is open: {' | '.join(left)[:2000]} {advice}" * bool(left),
            "answer": "Say what was done, or found." * (not self._messages[-1].content.strip()),
        }
        kind = next((kind for kind, text in due.items() if text and kind not in given), "")
        given += [kind] * bool(kind)
        return due.get(kind, "")

    async def _left_undone(self) -> list[str]:
        await self._steps.running.catch_up()
        return verdict.left_undone(self._job)

    async def _ending(self, said: str) -> tuple[Json, ...]:
        job, left = self._job, await self._left_undone()
        if cause := self._stretch.stops_because or "The model gave no answer." * (not said):
            return (verdict.conclude(job, cause, left or [job.request.task[:300]]),)
        if left:
            return (verdict.conclude(job, f"Not all of the task is done. The model said: {said}", left),)
        caveat = verdict.caveat(job)
        return *[{"type": "system", "content": caveat}] * bool(caveat), verdict.conclude(job, said, [])

    async def _ask(self) -> None:
        await self._shift.caller()  # a revoked key spends no more tokens
        choice = self._models.choose(self._job.request.provider, self._job.request.model)
        shown, unsent, sent_at = transcript.for_the_model(self._job, self._messages), "", 0.0
        async with contextlib.aclosing(self._models.ask(choice, shown, FUNCTIONS, _ATTEMPTS)) as parts:
            async for part in parts:
                unsent += part if isinstance(part, str) else ""
                # Each event is a commit, so quick tokens share one.
                if unsent and not (isinstance(part, str) and time.monotonic() - sent_at < _CHUNK_SECONDS):
                    await self._shift.store.save(
                        self._job, [{"type": "chunk", "content": unsent}], with_checkpoint=False
                    )
                    unsent, sent_at = "", time.monotonic()
                if isinstance(part, Retry):
                    counts = {"attempt": part.attempt, "max_attempts": part.max_attempts, "backoff_ms": part.backoff_ms}
                    await self._shift.save({"type": "retry", "content": part.cause, **counts})
                elif isinstance(part, Reply):
                    self._progress.tokens += part.tokens
                    if part.is_cut:  # its last call may have lost an argument
                        self._shift.stop("The provider cut the model's reply short.")
                    await self._say(part.message)

    async def _take(self, call: ToolCall) -> None:
        shift, progress, stretch = self._shift, self._progress, self._stretch
        if progress.steps >= stretch.step_limit:
            if not budget.extend(stretch, progress.steps, self._job.request.max_step_extensions):
                return
            await shift.tell(f"The job is getting somewhere, so it may take {stretch.step_limit} steps.")
        name = call.name.replace(".", "_")
        answer = await self._steps.take(name, call.parsed)
        if warning := budget.note_step(stretch, progress.steps + 1, name, call.parsed, answer):
            await shift.tell_both(warning)
        progress.steps += 1
        if progress.unmet and name not in THINKING and ("runId" in answer or "error" not in answer):
            handled = as_text([call.parsed, answer])
            progress.unmet = [value for value in progress.unmet if not contains(handled, value)]
        told = answer | ({"fromTheServer": shift.notices} if shift.notices else {})
        shift.notices, has_failed = [], "error" in answer
        event = {"type": "step", "step_num": progress.steps, "tool_name": name[:80], "success": not has_failed}
        why = {"content": answer["error"]["message"][:1000]} if has_failed else {}
        await self._say(Message("tool", as_json(told), answers=call.id, is_error=has_failed), event | why)

    async def _say(self, message: Message, *events: Json) -> None:
        self._messages.append(message)
        await self._shift.save(message, *events)
