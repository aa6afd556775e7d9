"""The keyword arguments that several calls share, or that are too many to spell out."""

from collections.abc import Mapping, Sequence
from typing import Any, Literal, Required

from typing_extensions import TypedDict

PageFormat = Literal["markdown", "html", "text", "links", "raw"]
Render = Literal["auto", "always", "never"]


class RunOptions(TypedDict, total=False):
    task: str
    target_url: str
    select: Sequence[str]
    max_items: int
    format: Literal["csv", "xlsx", "jsonl"]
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
