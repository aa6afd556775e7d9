"""What a caller may ask of memory."""

from typing import Annotated

from pydantic import ConfigDict, Field, StringConstraints

from capabilities.basics import Arguments
from capabilities.memory.memory import LONGEST_CONTENT, MOST_TAGS, Sector

MemoryText = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=LONGEST_CONTENT)]
Label = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=300)]
FactPart = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=2000)]


class MemoryArguments(Arguments):
    """Unknown fields are refused, since a misspelled `from_site` would leave a site's text unmarked."""

    model_config = ConfigDict(loc_by_alias=False, defer_build=True)  # not at the server's start


class NewMemory(MemoryArguments):
    content: MemoryText
    tags: list[Label] = Field(default_factory=list, max_length=MOST_TAGS)
    sector: Sector | None = None
    wing: Label | None = None
    room: Label | None = None
    from_site: bool = False


class NewFact(MemoryArguments):
    subject: FactPart
    predicate: FactPart
    object: FactPart
    from_site: bool = False


class NewChunks(MemoryArguments):
    content: str = Field(min_length=1)
    wing: Label | None = None
    room: Label | None = None
    from_site: bool | None = None
    """By default, a text with a wing is that site's."""


class MemoryQuery(MemoryArguments):
    query: MemoryText
    limit: int = Field(default=8, ge=1, le=100)
    sector: Sector | None = None


class MemoryPage(MemoryArguments):
    sector: Sector | None = None
    limit: int = Field(default=100, ge=1, le=1000)
    offset: int = Field(default=0, ge=0, lt=1 << 31)


class ContextQuery(MemoryArguments):
    query: MemoryText
    l1_tokens: int = Field(default=700, ge=0, le=20_000)
    l2_limit: int = Field(default=8, ge=1, le=100)


class MemoryId(MemoryArguments):
    id: str = Field(max_length=200)


class NewTunnel(MemoryArguments):
    from_: str = Field(alias="from", max_length=200)
    to: str = Field(max_length=200)


class BenchmarkQuery(MemoryArguments):
    k: int = Field(default=5, ge=1, le=100)


class ImportOptions(MemoryArguments):
    trusted: bool = False
    """Take another product's memories as the workspace's own words."""
