"""Ids, time and the base of every request model."""

import secrets
import time
from dataclasses import dataclass
from typing import Any, ClassVar, Literal, Self

from pydantic import BaseModel, ConfigDict, ValidationError, model_validator
from pydantic.alias_generators import to_camel

from capabilities.errors import Problem, describe_invalid

Json = dict[str, Any]
Policy = Literal["ask", "owner", "allow", "deny"]
OPERATOR, OWNER = "operator", "owner"
"""The principals of the operator's token, and of a person who has opened the console with it."""
CONSOLE_PATH = "/console"
PUBLIC = "public"
"""The id of the workspace that holds the public registry. It has no keys."""
PUBLIC_PREFIX = "public."
NODE_ID = secrets.token_hex(4)
"""This process, among those that share a database."""
LARGEST_UPLOAD = 256 << 20
"""Of the recordings of one lesson, once they are unpacked."""


def now_ms() -> int:
    return time.time_ns() // 1_000_000


def new_id(kind: str) -> str:
    """An id that sorts by age."""
    return f"{kind}_{time.time_ns() // 1000:014x}{secrets.token_hex(5)}"


def node_local_id(kind: str) -> str:
    """For what only this process has. Other nodes can tell from the id whom to ask."""
    return f"{new_id(kind)}_{NODE_ID}"


@dataclass(frozen=True)
class Caller:
    """Whose request this is. It comes from the key, never from the request."""

    workspace_id: str
    principal_id: str
    policy: Policy = "ask"
    site: str | None = None
    """The only one that it may reach."""
    job_id: str | None = None
    """If the agent makes the call, on the key's behalf."""

    @property
    def is_owner(self) -> bool:
        return self.principal_id in (OPERATOR, OWNER)

    @property
    def is_restricted(self) -> bool:
        """It may not let a write go out on its own word."""
        return self.policy in ("owner", "deny")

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
        for name in () if cls.ignores_unknown_fields else data:
            if name not in known and name not in cls.model_fields and name not in ("workspaceId", "workspace_id"):
                raise ValueError(f"unknown field {name[:80]!r}; the fields are {', '.join(known)}")
        # Models often send null for "not given".
        return {name: value for name, value in data.items() if value is not None}

    @classmethod
    def parse(cls, data: object) -> Self:
        try:
            return cls.model_validate(data)
        except ValidationError as error:
            raise Problem("invalid_request", describe_invalid(error)) from None
