"""The bases of what a caller sends to the agent."""

from pydantic import ConfigDict, Field

from capabilities.basics import Arguments


class LenientArguments(Arguments):
    """Ignores unknown fields, since the specification's clients also send some that are about files."""

    model_config = ConfigDict(loc_by_alias=False)
    ignores_unknown_fields = True


class ModelArguments(LenientArguments):
    provider: str | None = None
    model: str | None = Field(default=None, max_length=200)
