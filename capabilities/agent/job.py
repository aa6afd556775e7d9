"""A job, and the checkpoint that is stored with each of its steps."""

import secrets
from dataclasses import asdict, dataclass, field
from typing import Annotated, Literal, Self

from pydantic import Field, StringConstraints

from capabilities.accounts.requests import AccountRefs
from capabilities.agent import cautions
from capabilities.agent.arguments import ModelArguments
from capabilities.agent.attempts import Attempt
from capabilities.agent.held_writes import MOST_HELD, HeldJobWrite
from capabilities.basics import Json, now_ms
from capabilities.runs.delegation import Approval
from capabilities.web.urls import Site

JobStatus = Literal["queued", "running", "complete", "partial", "failed", "cancelled"]
ACTIVE: tuple[JobStatus, ...] = ("queued", "running")
FIRST_STEPS = 50
STEPS_PER_EXTENSION = 25
JobText = Annotated[str, StringConstraints(strip_whitespace=True, max_length=20_000)]


class JobOptions(ModelArguments):
    """What can be set anew when a job is resumed."""

    approval: Approval = "suggest"
    max_step_extensions: int = Field(default=3, ge=0, le=100)
    allowed_destinations: list[Site] | None = Field(default=None, max_length=100)
    account_refs: AccountRefs = Field(default_factory=list)


class JobRequest(JobOptions):
    task: Annotated[JobText, Field(min_length=1)]
    context: JobText = ""
    goal_id: str | None = Field(default=None, max_length=200)
    workspace: JobText = ""
    """Without a `goal_id`, the label whose pinned goal the job is linked to."""


class ResumeJobRequest(JobOptions):
    message: JobText = ""
    outcome: Literal["landed", "not_landed"] | None = None
    approve: list[Annotated[str, Field(max_length=100)]] = Field(default_factory=list, max_length=MOST_HELD)
    """The ids of held writes, each of which may then be sent once, whatever the job's `approval`."""


@dataclass
class Checkpoint:
    """The loop's counters, which begin anew at each start or resume. A job's row holds them by these names."""

    first_entry: int = 0
    """The length of the job's log when it was started or resumed."""
    step_limit: int = FIRST_STEPS
    extensions: int = 0
    last_gain: int = 0
    """The last step that worked, and showed something new."""
    seen: list[str] = field(default_factory=list)
    """A digest of each step so far."""
    repeats: int = 0
    failures: int = 0
    reminders: list[str] = field(default_factory=list)
    briefing: str | None = None
    """The caller's message at a resume, until the model has been told."""
    stops_because: str = ""


@dataclass
class JobProgress:
    steps: int = 0
    tokens: int = 0
    checkpoint: Checkpoint = field(default_factory=Checkpoint)
    plan: list[Json] = field(default_factory=list)
    sites: list[str] = field(default_factory=list)
    has_seen_a_site: bool = False
    """From then on, what the model says may be a page's words."""
    has_a_browser: bool = False
    attempts: list[Attempt] = field(default_factory=list)
    held: list[HeldJobWrite] = field(default_factory=list)
    learned: list[str] = field(default_factory=list)
    unmet: list[str] = field(default_factory=list)
    """The values that the task quotes and the files that it names, and that no step has used or seen."""
    remaining: list[str] = field(default_factory=list)
    is_already_so: bool = False
    """The task asks for records only if they are missing, and a checked read has shown them."""
    files: list[Json] = field(default_factory=list)
    is_said_to_ask_for_a_change: bool = False
    """The model has said so of the task. It cannot take that back, once it has found the change hard to make."""

    @classmethod
    def from_record(cls, record: Json) -> Self:
        fields = dict(record)
        checkpoint = Checkpoint(**fields.pop("stretch"))
        attempts = [Attempt(**each) for each in fields.pop("deeds")]
        held = [HeldJobWrite(**each) for each in fields.pop("held", ())]
        return cls(checkpoint=checkpoint, attempts=attempts, held=held, **fields)

    def to_record(self) -> Json:
        """The stored form, in which two keys differ from the fields' names."""
        record = asdict(self)
        record["stretch"] = record.pop("checkpoint")
        record["deeds"] = record.pop("attempts")
        return record


@dataclass
class Job:
    workspace_id: str
    principal_id: str
    request: JobRequest
    """With the provider and the model that were chosen."""
    id: str = field(default_factory=lambda: secrets.token_hex(16))
    status: JobStatus = "queued"
    summary: str | None = None
    started_at: int = field(default_factory=now_ms)
    finished_at: int | None = None
    epoch: int = 0
    progress: JobProgress = field(default_factory=JobProgress)

    @property
    def run_ids(self) -> list[str]:
        return [attempt.run_id for attempt in self.progress.attempts if attempt.run_id]

    @property
    def caution(self) -> str:
        """What to show with its answer. A job that is not complete says in its summary what is wrong."""
        if self.status != "complete":
            return ""
        return cautions.caution(self.progress.attempts, is_already_so=self.progress.is_already_so)

    def describe(self) -> Json:
        request, progress = self.request, self.progress
        return {
            "session_id": self.id,
            "task": request.task,
            "status": self.status,
            "provider": request.provider,
            "model": request.model,
            "approval": request.approval,
            "started_at": self.started_at,
            "finished_at": self.finished_at,
            "summary": self.summary,
            "caution": self.caution or None,
            "steps": progress.steps,
            "tokens": progress.tokens,
            "learned": progress.learned,
            "run_ids": self.run_ids,
            "files": progress.files,
            "remaining_plan": progress.remaining,
            "held_writes": [{"id": each.id, "what": each.what, "preview": each.preview} for each in progress.held],
        }
