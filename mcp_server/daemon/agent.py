"""Put the agent together from the settings, the keys and the MCP tools."""

import logging
from dataclasses import dataclass
from typing import Any

from capabilities.agent.delegate import JobDelegate
from capabilities.agent.job_runner import JobRunner
from capabilities.agent.models.gateway import ModelGateway
from capabilities.agent.models.providers import PROVIDER_NAMES, ModelOptions
from capabilities.agent.services import AgentServices
from capabilities.basics import Arguments, Caller, Json
from capabilities.core import Core
from capabilities.goals.links import link_new_job
from capabilities.pages.requests import ScrapeRequest
from capabilities.runs.run import Run
from mcp_server.auth.keys import Keys
from mcp_server.daemon.job_batches import CoreBatches
from mcp_server.settings import Settings
from mcp_server.tools import answers, definition, runs
from mcp_server.tools.tool_list import TOOLS

log = logging.getLogger(__name__)
_BY_NAME = {tool.name: tool for tool in TOOLS}


@dataclass(frozen=True)
class _McpTools:
    core: Core
    schema_of = staticmethod(definition.schema_of)
    shorten = staticmethod(answers.shortened)

    def describe_run(self, run: Run, selection: list[str]) -> Json:
        return runs.answer_of(None, run, selection)  # every key of the workspace can read a job's conversation

    def input_schema(self, name: str) -> Json:
        return _BY_NAME[name].input_schema

    def parse(self, name: str, arguments: Json) -> Any:
        return _BY_NAME[name].arguments.parse(arguments)

    async def call(self, name: str, caller: Caller, arguments: Arguments) -> Json:
        return await _BY_NAME[name].handler(self.core, caller, arguments)

    async def scrape(self, caller: Caller, request: ScrapeRequest, allowed_destinations: list[str]) -> Json:
        return await self.core.scraper.scrape(caller, request, allowed_destinations)


def model_options(settings: Settings) -> ModelOptions:
    return ModelOptions(
        provider=settings.provider,
        model=settings.model,
        retry_seconds=settings.model_retry_seconds,
        embedding_provider=settings.embedding_provider,
        embedding_model=settings.embedding_model,
        urls={name: getattr(settings, f"{name}_url") for name in PROVIDER_NAMES},
        keys={name: getattr(settings, f"{name}_key") for name in PROVIDER_NAMES},
    )


def create_agent(core: Core, keys: Keys, settings: Settings) -> JobRunner:
    """Create the runner of jobs. If it has a model, runs hand it the tasks that no tool serves."""
    services = AgentServices(
        node=core.node,
        engine=core.engine,
        send=core.send,
        vault=core.vault,
        sessions=core.sessions,
        session_learner=core.session_learner,
        catalog=core.catalog,
        directory=core.directory,
        tool_search=core.tool_search,
        memories=core.memories,
        ledger=core.ledger,
        runner=core.runner,
        waiting_runs=core.waiting_runs,
        requirement_factory=core.requirement_factory,
        built_in_tools=_McpTools(core),
        batches=CoreBatches(core),
        find_key=keys.with_id,
    )
    models = ModelGateway(model_options(settings))
    jobs = JobRunner(services, models, max_jobs=settings.max_jobs, keep_days=settings.keep_runs_days)
    jobs.store.on_add.append(link_new_job)
    if not models.missing_setting:
        core.delegator.agent = JobDelegate(jobs, core.ledger)
    elif settings.provider or settings.model:
        log.warning("The agent has no model yet. Set %s.", models.missing_setting)
    return jobs
