"""State shared by a job's loop, browser and runs while one node works on it."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace

from capabilities.agent import held_writes
from capabilities.agent.attempts import Attempt
from capabilities.agent.job import Job
from capabilities.agent.models.chat import ChatMessage
from capabilities.agent.services import AgentServices
from capabilities.agent.store import JobStore
from capabilities.basics import Caller, Json
from capabilities.errors import Problem
from capabilities.registry.discovery.query import ParsedQuery
from capabilities.runs.delegation import Approval


class KeyRevoked(Problem):
    def __init__(self, what_happened: str = "has been revoked") -> None:
        super().__init__("forbidden", f"The key that began this job {what_happened}.")


@dataclass
class JobContext:
    job: Job
    store: JobStore
    services: AgentServices
    notices: list[str] = field(default_factory=list)
    """What the server has decided during this step, for the model to read."""

    @property
    def is_for_a_change(self) -> bool:
        return (
            self.job.progress.is_said_to_ask_for_a_change or ParsedQuery(self.job.request.task).plainly_changes_a_site
        )

    @property
    def attempts(self) -> list[Attempt]:
        return self.job.progress.attempts

    def add_attempt(self, attempt: Attempt) -> Attempt:
        attempt.step = self.job.progress.steps + 1
        self.attempts.append(attempt)
        return attempt

    def stop(self, cause: str) -> None:
        """End the job after this step."""
        self.job.progress.checkpoint.stops_because = cause

    async def caller(self) -> Caller:
        """The job's key, with the rights that it has now."""
        own = Caller(self.job.workspace_id, self.job.principal_id)
        caller = own if own.is_owner else await self.services.find_key(own.principal_id)
        if caller is None:
            raise KeyRevoked
        if caller.only_reads:  # a job learns tools, and keeps sessions
            raise KeyRevoked("may now only read")
        return replace(caller, job_id=self.job.id)

    def approval_for(self, write_id: str) -> Approval:
        """The job's approval, unless its caller has seen and approved this very write."""
        return "full-auto" if held_writes.is_approved(self.job.progress.held, write_id) else self.job.request.approval

    async def note_sending(self, write_id: str, preview: str) -> None:
        """Store that a write is about to leave. This also makes sure that the job has not been cancelled."""
        held = self.job.progress.held
        basis = "as approved" if held_writes.is_approved(held, write_id) else f'under "{self.job.request.approval}"'
        held_writes.release(held, write_id)
        await self.log(f"Sending, {basis}:\n{preview}")

    async def may_send_anything(self) -> bool:
        return self.job.request.approval == "full-auto" and not (await self.caller()).is_restricted

    async def teacher(self) -> Caller:
        """Proving sends what the teacher calls a read, so only a job that may send anything is taken at its word."""
        caller = await self.caller()
        return caller if await self.may_send_anything() else replace(caller, policy="deny")

    async def keep_files(self, files: Iterable[Json]) -> None:
        """Hand files that the server has stored to the job's caller."""
        kept = self.job.progress.files
        for file in files:
            if all(each["id"] != file["id"] for each in kept):
                kept.append(file)
                await self.log(f"The file {file['name']} is at {file['url']}")

    async def save(self, *entries: Json | ChatMessage) -> None:
        await self.store.save(self.job, entries)

    async def log(self, text: str) -> None:
        """Tell whoever follows the job, and store its progress."""
        await self.save({"type": "system", "content": text})

    async def notify(self, text: str) -> None:
        """Tell the model as well, once in a step."""
        if text not in self.notices:
            self.notices.append(text)
            await self.log(text)
