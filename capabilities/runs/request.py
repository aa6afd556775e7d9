"""What a caller sends to start a run."""

from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BeforeValidator, ConfigDict, Field, WithJsonSchema, model_validator

from capabilities.accounts.requests import AccountRefs
from capabilities.basics import Arguments, Json
from capabilities.harness.selection import check_selection
from capabilities.replay.record_lists import MOST_ITEMS
from capabilities.runs.sheets import SheetFormat

_LONGEST_RUN_MS = 3_600_000
_WITHOUT_EFFECT = WithJsonSchema({"type": "string", "description": "Has no effect."})
Selection = Annotated[
    list[str],
    BeforeValidator(lambda given: [given] if isinstance(given, str) else given),
    AfterValidator(check_selection),
    Field(
        max_length=50,
        description='Keep only these parts of the result, e.g. ["title", "items[].{name,price}", "items[20:40]"].',
    ),
]


def _require_nothing(schema: Json) -> None:
    del schema["required"]


class Budget(Arguments):
    # An empty one is allowed, and is read as none.
    model_config = ConfigDict(json_schema_extra=_require_nothing)

    max_operations: int = Field(ge=0)


def _unless_empty(budget: Any) -> Any:
    return None if budget in ({}, {"maxOperations": None}, {"max_operations": None}) else budget


class RunRequest(Arguments):
    capability: str | None = Field(default=None, max_length=400, description="A capability's id, or its tool's name.")
    input: dict[str, Any] = Field(default_factory=dict, description="The capability's inputs, by name.")
    select: Selection = Field(default_factory=list)
    max_items: int | None = Field(
        default=None, ge=1, le=MOST_ITEMS, description="For a list: read pages up to this many records."
    )
    format: SheetFormat | None = Field(default=None, description="Give the records as a file.")
    task: str | None = Field(
        default=None,
        max_length=2000,
        description="Put exact values in quotes.",
    )
    target_url: str | None = Field(default=None, max_length=4000, description="The page or site that the task is for.")
    idempotency_key: str | None = Field(
        default=None,
        min_length=1,
        max_length=200,
        description="A repeat returns the first run. Give one with a write.",
    )
    deadline_ms: int = Field(default=50_000, ge=0, le=600_000, description="How long to wait. The run goes on.")
    timeout_ms: int = Field(default=120_000, ge=1, le=_LONGEST_RUN_MS, description="When the run gives up.")
    allowed_destinations: list[str] | None = Field(
        default=None, max_length=100, description="The only hosts or origins that the run may reach."
    )
    budget: Annotated[Budget | None, BeforeValidator(_unless_empty)] = None
    interaction_mode: Literal["interactive", "unattended", "external_handler"] = Field(
        default="interactive", description="Only interactive asks the user through the client."
    )
    account_refs: AccountRefs = Field(default_factory=list)
    authorization_ref: str | None = Field(
        default=None, max_length=200, description="An operator's grant, in place of approval."
    )
    egress: Annotated[Any, _WITHOUT_EFFECT] = None
    execution_plane: Annotated[Any, _WITHOUT_EFFECT] = None

    @model_validator(mode="before")
    @classmethod
    def _gives_a_long_list_time(cls, data: Any) -> Any:
        if not isinstance(data, dict) or not (data.get("maxItems") or data.get("max_items")):
            return data
        return data if data.get("timeoutMs") or data.get("timeout_ms") else data | {"timeoutMs": _LONGEST_RUN_MS}

    def to_record(self) -> Json:
        return self.model_dump(
            mode="json", exclude_defaults=True, exclude={"select", "deadline_ms", "egress", "execution_plane"}
        )

    def asks_the_same_as(self, other: "RunRequest") -> bool:
        return all(
            getattr(self, name) == getattr(other, name)
            for name in ("capability", "input", "task", "target_url", "account_refs", "max_items", "format")
        )
