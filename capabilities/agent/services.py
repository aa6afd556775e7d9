"""What the agent is given: parts of the core, and what only the server's edge can supply."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Any, Protocol

from capabilities.accounts.vault import Vault
from capabilities.basics import Arguments, Caller, Json
from capabilities.browser.sessions import BrowserSessions
from capabilities.cluster.node import ClusterNode
from capabilities.learning.session_learner import SessionLearner
from capabilities.registry.catalog import Catalog
from capabilities.registry.directory import ToolDirectory
from capabilities.registry.discovery.search import ToolSearch
from capabilities.runs.engine import DurableEngine
from capabilities.runs.ledger import Ledger
from capabilities.runs.requirement_factory import RequirementFactory
from capabilities.runs.run import Run
from capabilities.runs.runner import Runner
from capabilities.runs.waiting_runs import WaitingRuns
from capabilities.web.messages import Transport


class BuiltInTools(Protocol):
    """The tools that the server offers its clients, which the agent's model calls in the same way."""

    def input_schema(self, name: str) -> Json: ...

    def parse(self, name: str, arguments: Json) -> Any:
        """Check a tool's arguments, and return them as its own model."""

    async def call(self, name: str, caller: Caller, arguments: Arguments) -> Json: ...

    def schema_of(self, arguments: type[Arguments]) -> Json:
        """Write a schema in the style of the tools' own."""

    def describe_run(self, run: Run, selection: list[str]) -> Json: ...

    def shorten(self, answer: Json) -> Json:
        """Cut an answer to the size that a tool may give."""


@dataclass(frozen=True, kw_only=True)
class AgentServices:
    node: ClusterNode
    engine: DurableEngine
    send: Transport
    vault: Vault
    sessions: BrowserSessions
    session_learner: SessionLearner
    catalog: Catalog
    directory: ToolDirectory
    tool_search: ToolSearch
    ledger: Ledger
    runner: Runner
    waiting_runs: WaitingRuns
    requirement_factory: RequirementFactory
    built_in_tools: BuiltInTools
    find_key: Callable[[str], Awaitable[Caller | None]]
    """Look up a key by its id, unless it has been revoked."""
