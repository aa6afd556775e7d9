"""A goal, and what callers send about one."""

from dataclasses import asdict, dataclass, field, replace
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, ConfigDict, Field, StringConstraints

from capabilities.agent.arguments import LenientArguments
from capabilities.agent.job import JobOptions, JobRequest, JobText
from capabilities.basics import Json, new_id, now_ms
from capabilities.memory.masking import SecretMask
from capabilities.web.text import squeeze
from vault.redaction import MASK

GoalStatus = Literal["active", "paused", "done", "abandoned"]
LinkKind = Literal["session", "job", "run", "batch", "schedule", "recap", "note"]


def _without_nul(text: str) -> str:
    if "\0" in text:  # which PostgreSQL's text cannot hold
        raise ValueError("must not hold a NUL character")
    return text


# A length comes before the validators, after which it would be reported in "items".
_Stripped = Annotated[str, StringConstraints(strip_whitespace=True)]
_NO_NUL = AfterValidator(_without_nul)
_Name = Annotated[_Stripped, Field(max_length=200), _NO_NUL]
_Title = Annotated[_Stripped, Field(min_length=1, max_length=120), _NO_NUL, AfterValidator(squeeze)]
_Criterion = Annotated[_Stripped, Field(min_length=1, max_length=400), _NO_NUL]
_Tag = Annotated[_Stripped, Field(min_length=1, max_length=50), _NO_NUL]


class _GoalArguments(LenientArguments):
    model_config = ConfigDict(defer_build=True)  # until first used, which spares the server's start


class GoalLabel(_GoalArguments):
    workspace: _Name = ""
    """A free label within the key's workspace. It never selects another one."""


class NewGoal(GoalLabel):
    title: _Title
    statement: Annotated[_Stripped, Field(max_length=10_000), _NO_NUL] = ""
    status: GoalStatus = "active"
    success_criteria: list[_Criterion] = Field(default_factory=list, max_length=20)
    tags: list[_Tag] = Field(default_factory=list, max_length=20)
    parent_goal_id: _Name = ""


class GoalFilter(GoalLabel):
    status: GoalStatus | None = None
    tag: _Name = ""
    limit: int = Field(default=50, ge=1, le=1000)
    offset: int = Field(default=0, ge=0, le=1_000_000)


class GoalPinRequest(GoalLabel):
    goal_id: _Name


class GoalTreeQuery(_GoalArguments):
    depth: int = Field(default=3, ge=1, le=10)


class GoalLinkRequest(_GoalArguments):
    kind: LinkKind
    target_id: _Name = ""
    note: Annotated[_Stripped, Field(max_length=2000), _NO_NUL] = ""


class GoalJobRequest(JobOptions, _GoalArguments):
    task: JobText = ""


@dataclass(frozen=True, kw_only=True)
class Goal:
    workspace_id: str
    title: str
    statement: str
    status: GoalStatus
    workspace: str
    success_criteria: list[str]
    tags: list[str]
    parent_goal_id: str
    id: str = field(default_factory=lambda: new_id("goal"))
    current_plan: Json | None = None
    created_at: int = field(default_factory=now_ms)
    updated_at: int = field(default_factory=now_ms)

    @classmethod
    def of(cls, workspace_id: str, wanted: NewGoal) -> Self:
        return cls(workspace_id=workspace_id, **wanted.model_dump())

    @property
    def editable(self) -> Json:
        return {name: getattr(self, name) for name in NewGoal.model_fields}

    @property
    def has_ended(self) -> bool:
        return self.status in ("done", "abandoned")

    @property
    def texts(self) -> set[str]:
        return {self.title, self.statement, self.workspace, *self.success_criteria, *self.tags} - {""}

    @property
    def is_masked(self) -> bool:
        return any(MASK in each for each in self.texts)

    def masked(self, mask: SecretMask) -> Self:
        plan = self.current_plan
        if plan:
            plan = plan | {"steps": [step | {"description": mask(step["description"])} for step in plan["steps"]]}
        return replace(
            self,
            title=mask(self.title),
            statement=mask(self.statement),
            workspace=mask.redact(self.workspace),  # callers find goals by it, so it may look like a credential
            success_criteria=list(map(mask, self.success_criteria)),
            tags=list(map(mask, self.tags)),
            current_plan=plan,
        )

    def asks_the_same_as(self, other: "Goal") -> bool:
        """Whether a plan for one holds for the other."""
        return (self.statement, self.success_criteria) == (other.statement, other.success_criteria)

    def in_words(self) -> str:
        criteria = [f"Success criterion: {each}" for each in self.success_criteria]
        return "\n".join(filter(None, [f"Goal: {self.title}", self.statement, *criteria]))

    def job_request(self, wanted: GoalJobRequest) -> JobRequest:
        """The plan stays out of the context: a job may visit each site that is named there, and a model wrote it."""
        task = wanted.task or self.statement or self.title
        return JobRequest.parse(wanted.model_dump() | {"task": task, "context": self.in_words(), "goal_id": self.id})

    def describe(self) -> Json:
        fields = asdict(self) | {"workspace": self.workspace or None, "parent_goal_id": self.parent_goal_id or None}
        del fields["workspace_id"]
        return {"id": self.id, **fields, "masked": self.is_masked}
