"""Carry out one of the model's calls. A refusal is an answer, and is noted against the job."""

from collections.abc import Awaitable, Callable

from capabilities.agent import destinations
from capabilities.agent.attempts import Attempt, AttemptState
from capabilities.agent.browser_tools import BrowserTools
from capabilities.agent.context import JobContext, KeyRevoked
from capabilities.agent.run_tools import RunTools
from capabilities.agent.tools import GiveUpCall, InspectCall, PlanCall, ResumeCall, RunCall
from capabilities.basics import Json
from capabilities.errors import Problem, StoreUnavailable
from capabilities.registry.discovery.search import Discovery
from capabilities.web.text import excerpt
from capabilities.web.urls import as_site

_BROWSING_SLIPS = ("stale_ref", "action_failed", "invalid_request")
_TOOLS_THAT_REACH_A_SITE = ("unbrowse_run", "unbrowse_browse_open", "unbrowse_browse_act")


class ToolCallHandler:
    def __init__(self, context: JobContext) -> None:
        self.runs = RunTools(context)
        self.browser = BrowserTools(context)
        self._context = context
        self._handlers: dict[str, Callable[[Json], Awaitable[Json]]] = {
            "unbrowse_run": lambda given: self.runs.start(RunCall.parse(given)),
            "unbrowse_discover": self._discover,
            "unbrowse_resume": lambda given: self.runs.answer(ResumeCall.parse(given)),
            "unbrowse_inspect": lambda given: self.runs.read(InspectCall.parse(given)),
            "unbrowse_browse_open": self.browser.open,
            "unbrowse_browse_act": self.browser.act,
            "unbrowse_browse_snapshot": self.browser.look,
            "unbrowse_browse_finish": self.browser.finish,
            "plan": self._plan,
            "give_up": self._give_up,
        }

    async def handle(self, name: str, arguments: Json | None) -> Json:
        try:
            if name not in self._handlers:
                raise Problem("not_found", f"There is no such tool. The tools are {', '.join(self._handlers)}.")
            if arguments is None:
                raise Problem("invalid_request", "The arguments are not a JSON object.")
            return await self._handlers[name](arguments)
        except (KeyRevoked, StoreUnavailable):
            raise
        except Problem as problem:
            if problem.code == "destination_refused":
                await self._context.notify(problem.message)
            is_a_slip = name == "unbrowse_browse_act" and problem.code in _BROWSING_SLIPS
            if not is_a_slip and name not in ("plan", "give_up"):
                is_a_try = name in _TOOLS_THAT_REACH_A_SITE and problem.code != "destination_refused"
                state: AttemptState = "misformed" if is_a_try else "aside"
                self._context.add_attempt(
                    Attempt("visit", state, f"Call {name[:80]}", why=excerpt(problem.message, 300))
                )
            return {"error": problem.to_json()}

    async def _discover(self, arguments: Json) -> Json:
        built_in = self._context.services.built_in_tools
        return await built_in.call("unbrowse.discover", await self._context.caller(), Discovery.parse(arguments))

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
