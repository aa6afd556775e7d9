"""Ids, time, the caller, and the base of every request model."""

import asyncio
import hashlib
import json
import secrets
import threading
import time
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, ClassVar, Literal, Self

from pydantic import BaseModel, ConfigDict, ValidationError, model_validator
from pydantic.alias_generators import to_camel

from capabilities.errors import Problem, describe_invalid, only_reads

Json = dict[str, Any]
Policy = Literal["ask", "owner", "allow", "deny", "read"]
Approver = Literal["caller", "owner", "grant"]
OPERATOR, OWNER = "operator", "owner"
"""The principals of the operator's token, and of a person who has opened the console with it."""
CONSOLE_PATH = "/console"
PUBLIC = "public"
"""The id of the workspace that holds the public registry. It has no keys."""
PUBLIC_PREFIX = "public."
NODE_ID = secrets.token_hex(4)
"""This process, among those that share a database."""
LARGEST_UPLOAD = 256 << 20
"""The size limit on one lesson's recordings, once they are unpacked."""
DAY_MS = 86_400_000


def now_ms() -> int:
    return time.time_ns() // 1_000_000


class _RisingClock:
    """Microseconds that never repeat. On Windows, before Python 3.13, the clock stands still for 16 ms at a time."""

    def __init__(self) -> None:
        self._last, self._lock = 0, threading.Lock()

    def read(self) -> int:
        with self._lock:
            self._last = max(self._last + 1, time.time_ns() // 1000)
            return self._last


_ID_CLOCK = _RisingClock()


def new_id(kind: str) -> str:
    """An id that sorts by age."""
    return f"{kind}_{_ID_CLOCK.read():014x}{secrets.token_hex(5)}"


def node_local_id(kind: str) -> str:
    """An id for something that only this process has. Other nodes can tell from it whom to ask."""
    return f"{new_id(kind)}_{NODE_ID}"


def digest_of(*parts: object) -> str:
    """A hash of JSON data. Some are stored, so it must never change."""
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()


async def cancel_all(tasks: Iterable[asyncio.Task[Any]]) -> None:
    """Cancel the tasks, and wait until they have ended."""
    tasks = list(tasks)
    for task in tasks:
        task.cancel()
    await asyncio.gather(*tasks, return_exceptions=True)


@dataclass(frozen=True)
class Parent:
    """The batch, workflow run or schedule that a run is a part of. A run's row holds these by their fields' names."""

    id: str
    row: int | None = None
    approved_by: Approver | None = None
    approved_tools: str = ""
    """A digest of the revisions that the approval was for."""
    is_dry_run: bool = False


@dataclass(frozen=True)
class Caller:
    """Whose request this is. It comes from the key, never from the request."""

    workspace_id: str
    principal_id: str
    policy: Policy = "ask"
    site: str | None = None
    """The only site that the key may reach, if it is limited to one."""
    job_id: str | None = None
    """The job that makes the call on the key's behalf, if the agent makes it."""
    parent: Parent | None = None

    @property
    def is_owner(self) -> bool:
        return self.principal_id in (OPERATOR, OWNER)

    @property
    def is_restricted(self) -> bool:
        """Whether the key is barred from approving a write by itself."""
        return self.policy not in ("ask", "allow")

    @property
    def only_reads(self) -> bool:
        """Whether the key is barred from changing the workspace, as well as any site."""
        return self.policy == "read"

    @property
    def may_write(self) -> bool:
        """Whether the key can begin a write without a grant."""
        return self.policy not in ("deny", "read")

    @property
    def may_change_logins(self) -> bool:
        return not (self.only_reads or self.site)

    def may_act_for(self, principal_id: str) -> bool:
        """A restricted key has no say in what another key may write."""
        return not self.is_restricted or principal_id == self.principal_id

    def controls(self, principal_id: str) -> bool:
        """A key that only reads may not answer or stop what somebody else began."""
        return not self.only_reads or principal_id == self.principal_id

    def require_control_of(self, principal_id: str) -> None:
        if not self.controls(principal_id):
            raise only_reads("answer or stop what another key began")

    def beyond_its_site(self) -> Problem:
        return Problem("forbidden", f"This key reaches only the tools of {self.site}, under /api/v1/sites/{self.site}.")


class Arguments(BaseModel):
    """What a caller sends: read in camelCase and snake_case alike, with unknown fields refused by name."""

    model_config = ConfigDict(alias_generator=to_camel, validate_by_name=True, frozen=True)
    ignores_unknown_fields: ClassVar[bool] = False

    @model_validator(mode="before")
    @classmethod
    def _refuse_unknown_fields(cls, data: Any) -> Any:
        if not isinstance(data, dict):
            raise ValueError("expected a JSON object")
        known = [field.alias or name for name, field in cls.model_fields.items()]
        accepted = {*known, *cls.model_fields, "workspaceId", "workspace_id"}
        unknown = [name for name in data if name not in accepted]
        if unknown and not cls.ignores_unknown_fields:
            raise ValueError(f"unknown field {unknown[0][:80]!r}; the fields are {', '.join(known)}")
        # Models often send null for "not given".
        return {name: value for name, value in data.items() if value is not None}

    @classmethod
    def parse(cls, data: object) -> Self:
        try:
            return cls.model_validate(data)
        except ValidationError as error:
            raise Problem("invalid_request", describe_invalid(error)) from None
