"""Carry out one of the model's calls. A refusal is an answer, and is noted against the job."""

from collections.abc import Awaitable, Callable

from pydantic.alias_generators import to_snake

from capabilities.agent import destinations, existing_records, known_tools, mending, page_tools, recall
from capabilities.agent.attempts import Attempt, AttemptState
from capabilities.agent.batch_tools import BatchTools
from capabilities.agent.browser_tools import BrowserTools
from capabilities.agent.context import JobContext, KeyRevoked
from capabilities.agent.run_tools import RunTools
from capabilities.agent.tools import (
    ASKS_FOR_A_CHANGE,
    BatchCall,
    GiveUpCall,
    InspectCall,
    ManageCall,
    PlanCall,
    RecallCall,
    RememberCall,
    ResumeCall,
    RunCall,
)
from capabilities.basics import Json
from capabilities.errors import Problem, StoreUnavailable
from capabilities.registry.discovery.search import Discovery
from capabilities.web.text import excerpt
from capabilities.web.urls import as_site

_BROWSING_SLIPS = ("stale_ref", "action_failed", "invalid_request")
_TOOLS_THAT_REACH_A_SITE = (
    "unbrowse_run",
    "unbrowse_batch",
    "unbrowse_scrape",
    "unbrowse_browse_open",
    "unbrowse_browse_act",
)


class ToolCallHandler:
    def __init__(self, context: JobContext) -> None:
        self._runs = RunTools(context)
        self._batches = BatchTools(context, self._runs)
        self.browser = BrowserTools(context)
        self._context = context
        self._handlers: dict[str, Callable[[Json], Awaitable[Json]]] = {
            "unbrowse_run": lambda given: self._runs.start(RunCall.parse(given)),
            "unbrowse_discover": self._discover,
            "unbrowse_resume": lambda given: self._runs.answer(ResumeCall.parse(given)),
            "unbrowse_inspect": lambda given: self._runs.read(InspectCall.parse(given)),
            "unbrowse_batch": lambda given: self._batches.run(BatchCall.parse(given)),
            "unbrowse_manage": lambda given: mending.manage(context, ManageCall.parse(given)),
            "unbrowse_scrape": lambda given: page_tools.scrape(context, given),
            "unbrowse_browse_open": self.browser.open,
            "unbrowse_browse_act": self.browser.act,
            "unbrowse_browse_snapshot": self.browser.look,
            "unbrowse_browse_finish": self._finish,
            "recall": lambda given: recall.recall(context, RecallCall.parse(given)),
            "remember": lambda given: recall.remember(context, RememberCall.parse(given)),
            "plan": self._plan,
            "give_up": self._give_up,
        }

    async def handle(self, name: str, arguments: Json | None) -> Json:
        try:
            if name not in self._handlers:
                raise Problem("not_found", f"There is no such tool. The tools are {', '.join(self._handlers)}.")
            if arguments is None:
                raise Problem("invalid_request", "The arguments are not a JSON object.")
            return await self._handlers[name](self._take_declaration(arguments))
        except (KeyRevoked, StoreUnavailable):
            raise
        except Problem as problem:
            if problem.code == "destination_refused":
                await self._context.notify(problem.message)
            is_a_slip = name == "unbrowse_browse_act" and problem.code in _BROWSING_SLIPS
            if not is_a_slip and name not in ("plan", "recall", "remember", "give_up"):
                is_a_try = name in _TOOLS_THAT_REACH_A_SITE and problem.code != "destination_refused"
                state: AttemptState = "misformed" if is_a_try else "aside"
                self._context.add_attempt(
                    Attempt("visit", state, f"Call {name[:80]}", why=excerpt(problem.message, 300))
                )
            return {"error": problem.to_json()}

    def _take_declaration(self, arguments: Json) -> Json:
        """Note what the model says of the task, and return the call's own arguments."""
        own = dict(arguments)
        for name in (ASKS_FOR_A_CHANGE, to_snake(ASKS_FOR_A_CHANGE)):
            if str(own.pop(name, "")).lower() == "true":  # small models give it as a text
                self._context.job.progress.is_said_to_ask_for_a_change = True
        return own

    async def catch_up(self) -> None:
        """Bring the job's attempts up to date with the server's records."""
        await self._batches.close_up_to(self._context.job.progress.steps)
        await self._runs.catch_up()
        await existing_records.settle(self._context)

    async def close(self) -> None:
        """End what only this job would have gone on with."""
        await self._batches.close_up_to(self._context.job.progress.steps + 1)
        await self._runs.withdraw_questions()

    async def _finish(self, arguments: Json) -> Json:
        """Learn a tool. The browser keeps no download, so a tool that gives one is run for the job's caller."""
        context, answer = self._context, await self.browser.finish(arguments)
        learned = answer.get("capability", {}).get("id", "")
        tool = await context.services.catalog.find(context.job.workspace_id, learned) if learned else None
        if tool and tool.harness.answer.file and not tool.harness.writes:
            run = await self._runs.start(RunCall(capability=tool.id, input=dict(tool.harness.examples)))
            answer |= {name: run[name] for name in ("result", "error") if name in run}
        return answer

    async def _discover(self, arguments: Json) -> Json:
        services, caller = self._context.services, await self._context.caller()
        answer = await services.built_in_tools.call("unbrowse.discover", caller, Discovery.parse(arguments))
        for found in answer.get("capabilities", ()):
            if tool := await services.catalog.find(caller.workspace_id, found.get("id", "")):
                found.update(known_tools.result_fields(tool))
        return answer

    async def _plan(self, arguments: Json) -> Json:
        steps = arguments.get("steps")
        if isinstance(steps, list):  # models often give bare texts
            arguments = arguments | {"steps": [{"step": each} if isinstance(each, str) else each for each in steps]}
        plan, job = PlanCall.parse(arguments), self._context.job
        job.progress.plan = [each.model_dump() for each in plan.steps]
        for site in plan.sites:
            destinations.admit(job, as_site(site))
        return {"plan": job.progress.plan, "sites": destinations.allowed_for(job)}

    async def _give_up(self, arguments: Json) -> Json:
        self._context.stop(GiveUpCall.parse(arguments).reason)
        return {"status": "given_up"}
