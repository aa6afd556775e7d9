"""One node's stretch of work on a job: what its parts share."""

from dataclasses import dataclass, field, replace
from functools import cached_property

from capabilities.basics import Caller, Json
from capabilities.core import Core
from capabilities.errors import Problem
from capabilities.registry.discovery.query import ParsedQuery
from mcp_server.agent.deeds import Deed
from mcp_server.agent.job import Job
from mcp_server.agent.models.dialogue import Message
from mcp_server.agent.store import JobStore
from mcp_server.auth.keys import Keys


class Revoked(Problem):
    def __init__(self) -> None:
        super().__init__("forbidden", "The key that began this job has been revoked.")


@dataclass
class Shift:
    job: Job
    store: JobStore
    core: Core
    keys: Keys
    notices: list[str] = field(default_factory=list)
    """What the server has decided during this step, for the model to read."""

    @cached_property
    def is_for_a_change(self) -> bool:
        return ParsedQuery(self.job.request.task).plainly_changes_a_site

    @property
    def deeds(self) -> list[Deed]:
        return self.job.progress.deeds

    def note(self, deed: Deed) -> Deed:
        deed.step = self.job.progress.steps + 1
        self.deeds.append(deed)
        return deed

    def stop(self, cause: str) -> None:
        """After this step."""
        self.job.progress.stretch.stops_because = cause

    async def caller(self) -> Caller:
        """With the key's rights as they are now."""
        own = Caller(self.job.workspace_id, self.job.principal_id)
        if not (caller := own if own.is_owner else await self.keys.with_id(own.principal_id)):
            raise Revoked
        return replace(caller, job_id=self.job.id)

    async def save(self, *entries: Json | Message) -> None:
        await self.store.save(self.job, entries)

    async def tell(self, text: str) -> None:
        await self.save({"type": "system", "content": text})

    async def tell_both(self, text: str) -> None:
        if text not in self.notices:
            self.notices.append(text)
            await self.tell(text)
