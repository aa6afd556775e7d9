"""The keyword arguments that several calls share, or that are too many to spell out."""

from collections.abc import Mapping, Sequence
from typing import Any, Literal, Required

from typing_extensions import TypedDict

PageFormat = Literal["markdown", "html", "text", "links", "raw"]
SheetFormat = Literal["csv", "xlsx", "jsonl"]
RowStatus = Literal["pending", "succeeded", "failed", "outcome_unknown", "skipped"]
Render = Literal["auto", "always", "never"]


class RunOptions(TypedDict, total=False):
    task: str
    target_url: str
    select: Sequence[str]
    max_items: int
    format: SheetFormat
    idempotency_key: str
    deadline_ms: int
    timeout_ms: int
    allowed_destinations: Sequence[str]
    budget: Mapping[str, int]
    interaction_mode: Literal["interactive", "unattended", "external_handler"]
    account_refs: Sequence[str]
    authorization_ref: str


class PageOptions(TypedDict, total=False):
    render: Render
    fresh: bool
    account_refs: Sequence[str]
    deadline_ms: int


class ScrapeOptions(PageOptions, total=False):
    formats: Sequence[PageFormat]
    only_main_content: bool


class MapOptions(PageOptions, total=False):
    search: str
    limit: int


class Response(TypedDict, total=False):
    requirementId: Required[str]
    expectedRevision: int
    action: Literal["accept", "decline", "clear"]
    values: Mapping[str, Any]


class Lesson(TypedDict, total=False):
    inputs: Mapping[str, str | int | float | bool]
    examples: Sequence[Mapping[str, str | int | float | bool]]
    title: str
    goal: str
    effect: Literal["read", "write"]
    outputs: Mapping[str, Any] | Sequence[Mapping[str, Any]]
    replace: str
    extend: str
    prove: bool
    har: object
    traces: object


class Account(TypedDict, total=False):
    username: str
    email: str
    other_origins: Sequence[str]
    label: str


class Credentials(Account, total=False):
    password: str
    totp: str
    token: str


class FromRun(TypedDict, total=False):
    run_id: Required[str]
    map: Mapping[str, str]
    """{input: field}. By default, each input takes the field of its own name."""


class BatchOptions(TypedDict, total=False):
    file_id: str
    from_run: FromRun
    input: Mapping[str, Any]
    """Inputs that all rows share."""
    key: Sequence[str]
    """Inputs that identify a row. For a write, by default all."""
    resend: bool
    dry_run: bool
    concurrency: int
    select: Sequence[str]
    max_items: int
    account_refs: Sequence[str]
    idempotency_key: str
    authorization_ref: str
    deadline_ms: int
    columns: Mapping[str, str | None]
    """{heading: input}, or None to leave a column out."""
    date_order: Literal["dmy", "mdy", "ymd"]
    decimal_sign: Literal[".", ","]
    sheet: str
    encoding: str


class Notify(TypedDict, total=False):
    url: Required[str]
    when: Literal["changed", "always", "failed"]


class _ScheduleSettings(TypedDict, total=False):
    title: str
    cron: str
    every_seconds: int
    timezone: str
    select: Sequence[str]
    max_items: int
    key: Sequence[str]
    """Fields that identify a record."""
    ignore: Sequence[str]
    """Fields not to compare."""
    account_refs: Sequence[str]
    authorization_ref: str


class ScheduleOptions(_ScheduleSettings, total=False):
    notify: Notify


class ScheduleUpdate(_ScheduleSettings, total=False):
    capability: str
    input: Mapping[str, Any]
    notify: Notify | Literal[False]
    """False ends the notifications."""
    paused: bool


class MemoryOrigin(TypedDict, total=False):
    wing: str
    room: str
    from_site: bool


class MemoryOptions(MemoryOrigin, total=False):
    tags: Sequence[str]
    sector: Literal["episodic", "semantic", "procedural", "emotional", "reflective"]


class ModelChoice(TypedDict, total=False):
    provider: str
    model: str


class JobOptions(ModelChoice, total=False):
    approval: Literal["suggest", "auto-edit", "full-auto"]
    max_step_extensions: int
    allowed_destinations: Sequence[str]
    account_refs: Sequence[str]


class GoalFields(TypedDict, total=False):
    statement: str | None
    workspace: str | None
    success_criteria: Sequence[str] | None
    tags: Sequence[str] | None
    parent_goal_id: str | None


class GoalUpdate(GoalFields, total=False):
    title: str
    status: Literal["active", "paused", "done", "abandoned"]


class GoalFilter(TypedDict, total=False):
    status: Literal["active", "paused", "done", "abandoned"]
    workspace: str
    tag: str
    limit: int
    offset: int
