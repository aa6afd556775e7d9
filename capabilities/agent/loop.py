"""The agent's loop: ask the model, take its steps, and store each, so that any node can go on from the last."""

import asyncio
import contextlib
import time
from collections.abc import Sequence

from capabilities.agent import budget, known_tools, recall, transcript, verdict
from capabilities.agent.context import JobContext
from capabilities.agent.destinations import allowed_for, are_fixed
from capabilities.agent.models.chat import ChatMessage, FunctionDefinition, ModelReply, ToolCall
from capabilities.agent.models.gateway import ModelGateway, Retry
from capabilities.agent.step_summaries import summary_of
from capabilities.agent.tool_calls import ToolCallHandler
from capabilities.agent.tools import LOCAL_TOOLS
from capabilities.basics import Json
from capabilities.codecs.json import as_json
from capabilities.codecs.tree import as_text
from capabilities.errors import Problem, StoreUnavailable
from capabilities.registry.capability import Capability
from capabilities.web.text import contains

_MODEL_ATTEMPTS = 5
_CHUNK_SECONDS = 0.1
_BEST_MATCHES = 3
_UNDONE_ADVICE = (
    "Do what you still can, and mark finished steps with plan. Otherwise call give_up, and say what you found."
)
_BROWSER_REMINDER = "The browser is still open. If it shows the answer or the change, call unbrowse_browse_finish."


class AgentLoop:
    def __init__(self, context: JobContext, models: ModelGateway, functions: Sequence[FunctionDefinition]) -> None:
        self._context = context
        self._job = context.job
        self._progress = context.job.progress
        self._checkpoint = context.job.progress.checkpoint
        self._models = models
        self._functions = functions
        self._tools = ToolCallHandler(context)
        self._messages: list[ChatMessage] = []

    async def run(self) -> None:
        context = self._context
        self._messages = await context.store.messages(self._job.id)
        try:
            try:
                await self._begin()
                last_words = await self._converse()
            finally:  # first, since its page could still add to the log
                await asyncio.shield(self._tools.browser.close())
            await self._tools.close()
            ending = await self._ending(last_words)
        except StoreUnavailable:
            raise
        except Problem as problem:
            ending = [verdict.abort(self._job, problem.message)]
        # First, so that the next job finds it.
        warnings = await recall.leave_episode(context.services.memories, self._job)
        await context.save(*transcript.results_for_unanswered(self._messages), *warnings, *ending)

    async def _begin(self) -> None:
        context, was_interrupted = self._context, self._job.status == "running"
        self._job.status = "running"
        if was_interrupted:
            if self._progress.has_a_browser and any(attempt.is_unconfirmed for attempt in context.attempts):
                context.stop("The server stopped while a write from the browser was unconfirmed.")
            lost = " The browser's page was lost." if self._progress.has_a_browser else ""
            self._progress.has_a_browser, self._checkpoint.seen = False, []
            await context.notify(f"The job was interrupted, and goes on after step {self._progress.steps}.{lost}")
        await self._tools.catch_up()
        if not self._messages:
            tools, remembered = await self._candidate_tools(), await recall.for_the_opening(context)
            await self._append(known_tools.opening(self._job, tools, remembered))
        if (message := self._checkpoint.briefing) is not None:
            self._checkpoint.briefing = None
            await self._append(transcript.briefing(self._job, verdict.left_undone(self._job), message))
        await context.save()

    async def _candidate_tools(self) -> list[Capability]:
        """The best matches for the task, and its sites' newest tools: a task of several parts is like no one tool."""
        services, job = self._context.services, self._job
        matches = await services.tool_search.matches(job.workspace_id, job.request.task[:2000])
        found = [await services.catalog.find(job.workspace_id, each.tool.id) for each in matches[:_BEST_MATCHES]]
        for site in allowed_for(job)[:_BEST_MATCHES]:
            found += reversed(await services.directory.on_site(job.workspace_id, site))
        return list(filter(None, found))

    async def _converse(self) -> str:
        """Let the model work, and return its last words, unless the job was stopped."""
        while not self._checkpoint.stops_because:
            if calls := transcript.unanswered(self._messages):
                await self._call_tool(calls[0])
            elif self._messages[-1].role != "assistant":
                await self._ask_model()
            elif reminder := await self._reminder():
                await self._append(
                    ChatMessage("user", reminder), {"type": "system", "content": f"To the model: {reminder}"}
                )
            else:
                return self._messages[-1].content.strip()
        return ""

    async def _reminder(self) -> str:
        """What to tell a model that has stopped too soon, if anything. Each kind of reminder is given once."""
        due = {}
        was_rejected = any(attempt.kind == "page_write" and not attempt.has_left for attempt in self._context.attempts)
        if self._progress.has_a_browser and not was_rejected:
            due["browser"] = _BROWSER_REMINDER
        if left := await self._left_undone():
            due["left"] = f"By the server's records this is open: {' | '.join(left)[:2000]} {_UNDONE_ADVICE}"
        if not self._messages[-1].content.strip():
            due["answer"] = "Say what was done, or found."
        for kind, text in due.items():
            if kind not in self._checkpoint.reminders:
                self._checkpoint.reminders.append(kind)
                return text
        return ""

    async def _left_undone(self) -> list[str]:
        await self._tools.catch_up()
        return verdict.left_undone(self._job)

    async def _ending(self, last_words: str) -> list[Json]:
        """End the job, and return its last events."""
        job, left = self._job, await self._left_undone()
        if self._checkpoint.stops_because or not last_words:
            cause = self._checkpoint.stops_because or "The model gave no answer."
            return [verdict.conclude(job, cause, left or [job.request.task[:300]])]
        if left:
            return [verdict.conclude(job, f"Not all of the task is done. The model said: {last_words}", left)]
        ending = verdict.conclude(job, last_words, [])
        return [{"type": "system", "content": job.caution}, ending] if job.caution else [ending]

    async def _ask_model(self) -> None:
        await self._context.caller()  # a revoked key spends no more tokens
        choice = self._models.choose(self._job.request.provider, self._job.request.model)
        shown = transcript.for_the_model(self._job, self._messages, self._models.providers[choice.provider])
        unsent, sent_at = "", 0.0
        async with contextlib.aclosing(self._models.ask(choice, shown, self._functions, _MODEL_ATTEMPTS)) as parts:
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
                    await self._append(part.message)

    async def _call_tool(self, call: ToolCall) -> None:
        context, progress, checkpoint = self._context, self._progress, self._checkpoint
        if progress.steps >= checkpoint.step_limit:
            if not budget.extend(checkpoint, progress.steps, self._job.request.max_step_extensions):
                return
            await context.log(f"The job is getting somewhere, so it may take {checkpoint.step_limit} steps.")
        name = call.name.replace(".", "_")
        summary = await summary_of(context.services.catalog, self._job.workspace_id, name, call.parsed or {})
        were_sites_fixed = are_fixed(self._job)
        answer = await self._tools.handle(name, call.parsed)
        if warning := budget.record_step(checkpoint, progress.steps + 1, name, call.parsed, answer):
            await context.notify(warning)
        progress.steps += 1
        was_begun = "runId" in answer or "batchId" in answer or "error" not in answer
        if progress.unmet and name not in LOCAL_TOOLS and was_begun:
            handled = as_text([call.parsed, answer])
            progress.unmet = [value for value in progress.unmet if not contains(handled, value)]
        if are_fixed(self._job) and not were_sites_fixed and name != "recall":
            answer = answer | await recall.once_sites_are_fixed(context)
        if context.notices:
            answer = answer | {"fromTheServer": context.notices}
            context.notices = []
        has_failed = "error" in answer
        event = {"type": "step", "step_num": progress.steps, "tool_name": name[:80], "success": not has_failed}
        event["summary"] = summary
        if has_failed:
            event["content"] = answer["error"]["message"][:1000]
        await self._append(ChatMessage("tool", as_json(answer), answers=call.id, is_error=has_failed), event)

    async def _append(self, message: ChatMessage, *events: Json) -> None:
        self._messages.append(message)
        await self._context.save(message, *events)
