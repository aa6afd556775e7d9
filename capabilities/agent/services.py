"""What the agent is given: parts of the core, and what only the server's edge can supply."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Any, Protocol

from capabilities.accounts.vault import Vault
from capabilities.basics import Arguments, Caller, Json
from capabilities.browser.sessions import BrowserSessions
from capabilities.cluster.node import ClusterNode
from capabilities.learning.session_learner import SessionLearner
from capabilities.memory.service import Memories
from capabilities.registry.catalog import Catalog
from capabilities.registry.directory import ToolDirectory
from capabilities.registry.discovery.search import ToolSearch
from capabilities.runs.engine import DurableEngine
from capabilities.runs.ledger import Ledger
from capabilities.runs.requirement_factory import RequirementFactory
from capabilities.runs.run import Run
from capabilities.runs.runner import Runner
from capabilities.runs.sheets import SheetFormat
from capabilities.runs.waiting_runs import WaitingRuns
from capabilities.web.messages import Transport


class BuiltInTools(Protocol):
    """The tools that the server offers its clients, which the agent's model calls in the same way."""

    def input_schema(self, name: str) -> Json: ...

    def parse(self, name: str, arguments: Json) -> Any:
        """Check a tool's arguments, and return them as its own model."""

    async def call(self, name: str, caller: Caller, arguments: Arguments) -> Json: ...

    async def scrape(self, caller: Caller, request: Any, allowed_destinations: list[str]) -> Json:
        """Read a page once, and reach no other host for it. The answer is not shortened."""

    def schema_of(self, arguments: type[Arguments]) -> Json:
        """Write a schema in the style of the tools' own."""

    def describe_run(self, run: Run, selection: list[str]) -> Json: ...

    def shorten(self, answer: Json) -> Json:
        """Cut an answer to the size that a tool may give."""


@dataclass(frozen=True)
class RowState:
    place: int
    input: Json
    status: str
    run_id: str
    why: str


class JobBatches(Protocol):
    """Batches whose rows each ask the job for approval."""

    async def start(self, caller: Caller, request: Json, allowed_destinations: list[str] | None) -> str: ...

    async def is_working(self, workspace_id: str, batch_id: str) -> bool: ...

    async def row(self, batch_id: str, place: int) -> RowState | None: ...

    async def rows(self, batch_id: str) -> list[RowState]: ...

    async def end_declined(self, workspace_id: str, batch_id: str, place: int, run_id: str, why: str | None) -> None:
        """Show in the batch why a row was not sent. Without a reason it is skipped, as a repeat."""

    async def stop(self, workspace_id: str, principal_id: str, batch_id: str) -> str:
        """Cancel the batch unless it has finished. Return its warning, and why it had paused."""

    async def results(self, workspace_id: str, batch_id: str) -> list[Json]: ...

    async def report(self, workspace_id: str, batch_id: str, kind: SheetFormat) -> Json:
        """Store the batch's report, and describe the file."""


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
    memories: Memories
    ledger: Ledger
    runner: Runner
    waiting_runs: WaitingRuns
    requirement_factory: RequirementFactory
    built_in_tools: BuiltInTools
    batches: JobBatches
    find_key: Callable[[str], Awaitable[Caller | None]]
    """Look up a key by its id, unless it has been revoked."""
