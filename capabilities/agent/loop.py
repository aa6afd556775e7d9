"""The agent's loop: ask the model, take its steps, and store each, so that any node can go on from the last."""

import asyncio
import contextlib
import time

from capabilities.agent import budget, transcript, verdict
from capabilities.agent.context import JobContext
from capabilities.agent.destinations import allowed_for
from capabilities.agent.models.chat import ChatMessage, ModelReply, ToolCall
from capabilities.agent.models.gateway import ModelGateway, Retry
from capabilities.agent.tool_calls import ToolCallHandler
from capabilities.agent.tools import FUNCTIONS, THINKING
from capabilities.basics import Json
from capabilities.codecs.json import as_json
from capabilities.codecs.tree import as_text
from capabilities.errors import Problem, StoreUnavailable
from capabilities.registry.capability import Capability
from capabilities.web.text import contains

_ATTEMPTS = 5
_CHUNK_SECONDS = 0.1
_BEST_MATCHES = 3
_LEARN_IT = "The browser is still open. If it shows the answer or the change, call unbrowse_browse_finish."


class AgentLoop:
    def __init__(self, context: JobContext, models: ModelGateway) -> None:
        self._context, self._job, self._models, self._steps = context, context.job, models, ToolCallHandler(context)
        self._progress, self._checkpoint = context.job.progress, context.job.progress.checkpoint
        self._messages: list[ChatMessage] = []

    async def to_the_end(self) -> None:
        context = self._context
        self._messages = [
            ChatMessage.from_record(e.content) for e in await context.store.entries(self._job.id, "message")
        ]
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
        await context.save(*transcript.left_out(self._messages), *ending)

    async def _begin(self) -> None:
        context, was_cut_short = self._context, self._job.status == "running"
        self._job.status = "running"
        if was_cut_short:
            if self._progress.has_a_browser and any(attempt.is_unconfirmed for attempt in context.attempts):
                context.stop("The server stopped while a write from the browser was unconfirmed.")
            lost = " The browser's page was lost." * self._progress.has_a_browser
            self._progress.has_a_browser, self._checkpoint.seen = False, []
            await context.notify(f"The job was interrupted, and goes on after step {self._progress.steps}.{lost}")
        await self._steps.running.catch_up()
        if not self._messages:
            await self._say(transcript.opening(self._job, await self._tools_that_may_serve()))
        if (message := self._checkpoint.briefing) is not None:
            self._checkpoint.briefing = None
            await self._say(transcript.briefing(self._job, verdict.left_undone(self._job), message))
        await context.save()

    async def _tools_that_may_serve(self) -> list[Capability]:
        """A task of several parts is like no one tool, so its sites' newest are listed too."""
        core, job = self._context.services, self._job
        matches = await core.tool_search.matches(job.workspace_id, job.request.task[:2000])
        found = [await core.catalog.find(job.workspace_id, each.tool.id) for each in matches[:_BEST_MATCHES]]
        for site in allowed_for(job)[:_BEST_MATCHES]:
            found += reversed(await core.directory.on_site(job.workspace_id, site))
        return list(filter(None, found))

    async def _converse(self) -> str:
        """Returns the model's last words, unless the job was stopped."""
        while not self._checkpoint.stops_because:
            if calls := transcript.unanswered(self._messages):
                await self._take(calls[0])
            elif self._messages[-1].role != "assistant":
                await self._ask()
            elif reminder := await self._reminder():
                await self._say(
                    ChatMessage("user", reminder), {"type": "system", "content": f"To the model: {reminder}"}
                )
            else:
                return self._messages[-1].content.strip()
        return ""

    async def _reminder(self) -> str:
        """Each kind is given once."""
        left, given = await self._left_undone(), self._checkpoint.reminders
        was_rejected = any(attempt.kind == "page_write" and not attempt.has_left for attempt in self._context.attempts)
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
        if cause := self._checkpoint.stops_because or "The model gave no answer." * (not said):
            return (verdict.conclude(job, cause, left or [job.request.task[:300]]),)
        if left:
            return (verdict.conclude(job, f"Not all of the task is done. The model said: {said}", left),)
        caveat = verdict.caveat(job)
        return *[{"type": "system", "content": caveat}] * bool(caveat), verdict.conclude(job, said, [])

    async def _ask(self) -> None:
        await self._context.caller()  # a revoked key spends no more tokens
        choice = self._models.choose(self._job.request.provider, self._job.request.model)
        shown, unsent, sent_at = transcript.for_the_model(self._job, self._messages), "", 0.0
        async with contextlib.aclosing(self._models.ask(choice, shown, FUNCTIONS, _ATTEMPTS)) as parts:
            async for part in parts:
                unsent += part if isinstance(part, str) else ""
                # Each event is a commit, so quick tokens share one.
                if unsent and not (isinstance(part, str) and time.monotonic() - sent_at < _CHUNK_SECONDS):
                    await self._context.store.save(
                        self._job, [{"type": "chunk", "content": unsent}], with_checkpoint=False
                    )
                    unsent, sent_at = "", time.monotonic()
                if isinstance(part, Retry):
                    counts = {"attempt": part.attempt, "max_attempts": part.max_attempts, "backoff_ms": part.backoff_ms}
                    await self._context.save({"type": "retry", "content": part.cause, **counts})
                elif isinstance(part, ModelReply):
                    self._progress.tokens += part.tokens
                    if part.is_cut:  # its last call may have lost an argument
                        self._context.stop("The provider cut the model's reply short.")
                    await self._say(part.message)

    async def _take(self, call: ToolCall) -> None:
        context, progress, checkpoint = self._context, self._progress, self._checkpoint
        if progress.steps >= checkpoint.step_limit:
            if not budget.extend(checkpoint, progress.steps, self._job.request.max_step_extensions):
                return
            await context.log(f"The job is getting somewhere, so it may take {checkpoint.step_limit} steps.")
        name = call.name.replace(".", "_")
        answer = await self._steps.take(name, call.parsed)
        if warning := budget.note_step(checkpoint, progress.steps + 1, name, call.parsed, answer):
            await context.notify(warning)
        progress.steps += 1
        if progress.unmet and name not in THINKING and ("runId" in answer or "error" not in answer):
            handled = as_text([call.parsed, answer])
            progress.unmet = [value for value in progress.unmet if not contains(handled, value)]
        told = answer | ({"fromTheServer": context.notices} if context.notices else {})
        context.notices, has_failed = [], "error" in answer
        event = {"type": "step", "step_num": progress.steps, "tool_name": name[:80], "success": not has_failed}
        why = {"content": answer["error"]["message"][:1000]} if has_failed else {}
        await self._say(ChatMessage("tool", as_json(told), answers=call.id, is_error=has_failed), event | why)

    async def _say(self, message: ChatMessage, *events: Json) -> None:
        self._messages.append(message)
        await self._context.save(message, *events)
