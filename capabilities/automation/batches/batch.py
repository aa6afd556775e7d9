"""A batch, and how it is shown to callers."""

from dataclasses import dataclass, field
from typing import Literal

from capabilities.basics import Approver, Caller, Json, new_id, now_ms
from capabilities.runs.requirements import Requirement

BatchStatus = Literal["input_required", "working", "finished", "cancelled"]


@dataclass(frozen=True, kw_only=True)
class BatchOptions:
    """What was asked for, apart from the rows. A batch's row holds these by their fields' names."""

    key: list[str]
    resend: bool
    is_dry_run: bool
    is_workflow: bool
    writes: bool
    concurrency: int
    select: list[str]
    max_items: int | None
    account_refs: list[str]
    authorization_ref: str | None
    headings: list[str]
    """Of its file, if it had one."""
    warning: str
    digest: str
    """Of the request, to tell a repeat from another use of its idempotency key."""
    job_id: str | None = None
    """The agent's job that began it. Such a batch has no approval of its own: the job answers each row's run."""
    allowed_destinations: list[str] | None = None


@dataclass
class BatchProgress:
    """A batch's row holds these by their fields' names."""

    requirements: list[Requirement] = field(default_factory=list)
    """What it waits for."""
    approved_by: Approver | None = None
    approved_tools: str = ""
    accepted_failures: list[str] = field(default_factory=list)
    """The error codes that it has been told to go on in spite of."""


@dataclass(kw_only=True)
class Batch:
    workspace_id: str
    principal_id: str
    capability_id: str
    options: BatchOptions
    idempotency_key: str | None = None
    id: str = field(default_factory=lambda: new_id("batch"))
    status: BatchStatus = "working"
    state_revision: int = 0
    progress: BatchProgress = field(default_factory=BatchProgress)
    created_at: int = field(default_factory=now_ms)
    updated_at: int = field(default_factory=now_ms)

    def move_to(self, status: BatchStatus, *requirements: Requirement) -> None:
        self.status, self.progress.requirements = status, list(requirements)

    def describe(self, viewer: Caller, counts: Json) -> Json:
        optional = {"dryRun": self.options.is_dry_run, "warning": self.options.warning}
        return {
            "batchId": self.id,
            "capabilityId": self.capability_id,
            "status": self.status,
            "stateRevision": self.state_revision,
            "requirements": [each.describe(viewer, self.principal_id) for each in self.progress.requirements],
            "counts": counts,
            "createdAt": self.created_at,
            **{name: value for name, value in optional.items() if value},
        }
