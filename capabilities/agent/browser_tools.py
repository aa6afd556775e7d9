"""The model's one browser session, and the tool that is learned from it."""

import contextlib
from dataclasses import replace

from capabilities.agent import destinations
from capabilities.agent.attempts import Attempt, compared
from capabilities.agent.browser_rules import Leash
from capabilities.agent.context import JobContext
from capabilities.basics import Json
from capabilities.browser.actions import BrowserAction
from capabilities.errors import Problem
from capabilities.web.urls import is_web_url, require_web_url, site_of
from mcp_server.tools import teach as teaching

_WITH_NO_AIM = ("goto", "back", "wait", "hover", "scroll")
_OF_A_TOOL = ("id", "title", "inputSchema", "readOnly", "lifecycle")


class BrowserTools:
    def __init__(self, context: JobContext) -> None:
        self._context, self._core = context, context.services
        self._session_id, self._leash = "", Leash(context, "", is_free=False)
        self._elements: dict[str, Json] = {}
        self._first_attempt = 0

    async def open(self, arguments: Json) -> Json:
        context, job, wanted = self._context, self._context.job, teaching.Open.parse(arguments)
        site = site_of(require_web_url(wanted.url))
        destinations.admit(job, site)
        if any(attempt.state == "sent" for attempt in self._own_writes()):
            advice = "Call unbrowse_browse_finish first, or go on in this browser with the action goto."
            raise Problem("invalid_request", f"The write that this browser sent is not confirmed yet. {advice}")
        await self.close()
        caller = await context.caller()
        self._leash = Leash(context, site, is_free=job.request.approval == "full-auto" and not caller.is_restricted)
        self._first_attempt = len(context.attempts)
        job.progress.has_seen_a_site = job.progress.has_a_browser = True
        task = wanted.task or job.request.task[:1000]
        try:
            self._session_id = await self._core.sessions.open(
                caller, wanted.url, task, job.request.account_refs, wanted.fresh, self._leash
            )
        except Problem as problem:
            job.progress.has_a_browser = False
            raise self._leash.refusal or problem from None
        context.add_attempt(Attempt("visit", "done", f"Open {site}", site))
        return await self.look({})

    async def look(self, arguments: Json) -> Json:
        wanted = teaching.Look.parse(self._in_session(arguments))
        return self._noted(await teaching.look(self._core, await self._context.caller(), wanted))

    async def act(self, arguments: Json) -> Json:
        act = BrowserAction.parse(self._in_session(arguments))
        if act.action == "upload":
            raise Problem("invalid_request", "The agent has no files to upload.")
        if (
            act.action == "goto"
            and is_web_url(act.value or "")
            and (refusal := await self._leash.objection_to(act.value or ""))
        ):
            raise refusal
        if act.action != "wait":  # what comes during a wait is the last action's doing
            self._leash.touch(None if act.action in _WITH_NO_AIM else self._touched(act))
        return self._noted(await teaching.act(self._core, await self._context.caller(), act))

    async def finish(self, arguments: Json) -> Json:
        context, caller = self._context, await self._context.caller()
        lesson = teaching.Finish.parse(self._in_session(arguments) | {"replace": None})
        # Proving sends what the teacher calls a read, so only a job that may send anything is taken at its word.
        teacher = caller if self._leash.permits_sockets else replace(caller, policy="deny")
        if lesson.effect == "read" and context.is_for_a_change and self._own_writes():
            lesson = lesson.model_copy(update={"effect": None})
        answer = await teaching.finish(self._core, teacher, lesson)
        if not (learned := answer["capability"]):
            return {"result": answer["result"], "error": answer["learnError"]}
        tool = await self._core.catalog.get(caller.workspace_id, learned["id"])
        writes = bool(tool.harness.writes)
        for attempt in (each for each in self._own_writes() if each.state == "sent"):
            if writes:
                attempt.state = "done"
            elif attempt in self._leash.guesses or not context.is_for_a_change:
                context.attempts.remove(attempt)
        inputs = {name: value for name, value in tool.harness.examples.items() if tool.harness.slots[name].is_required}
        inputs |= {name: value for name, value in lesson.inputs.items() if name in tool.harness.inputs}
        taught = Attempt("lesson", "done", f"Learn {tool.id}", tool.site, writes, capability=tool.id, has_left=writes)
        taught.inputs = compared(inputs)
        taught.answer, progress = {"input": inputs, "result": answer["result"]}, context.job.progress
        context.add_attempt(taught)
        progress.learned = list(dict.fromkeys([*progress.learned, tool.id]))
        self._session_id, progress.has_a_browser = "", False
        await context.log(f"Learned the tool {tool.id}.")
        return {"result": answer["result"], "capability": {name: learned[name] for name in _OF_A_TOOL}}

    async def close(self) -> None:
        session_id, self._session_id, self._context.job.progress.has_a_browser = self._session_id, "", False
        with contextlib.suppress(Problem):  # there is none, or it has crashed
            await self._core.sessions.discard(self._context.job.workspace_id, session_id)

    def _own_writes(self) -> list[Attempt]:
        since = self._context.attempts[self._first_attempt :] if self._session_id else []
        return [attempt for attempt in since if attempt.kind == "page_write"]

    def _in_session(self, arguments: Json) -> Json:
        if not self._session_id:
            raise Problem("invalid_request", "No browser is open. Call unbrowse_browse_open.")
        return arguments | {"sessionId": self._session_id}

    def _touched(self, act: BrowserAction) -> Json:
        """A dialog's OK stands for the button that opened it."""
        ref = (act.ref or "").removeprefix("@")
        return (self._leash.touched or {}) if ref.startswith("dialog-") else self._elements.get(ref, {})

    def _noted(self, snapshot: Json) -> Json:
        self._elements |= {element["ref"]: element for element in snapshot["elements"]}
        return {name: value for name, value in snapshot.items() if name != "sessionId"}
