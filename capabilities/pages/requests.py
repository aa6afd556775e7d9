"""What a caller sends for a one-off read."""

from typing import Annotated, Literal

from pydantic import AfterValidator, BeforeValidator, Field

from capabilities.accounts.requests import AccountRefs
from capabilities.basics import Arguments
from capabilities.pages.addresses import at_origin
from capabilities.web.urls import as_origin

PageFormat = Literal["markdown", "html", "text", "links", "raw"]
RenderMode = Literal["auto", "always", "never"]


def _check_address(url: str) -> str:
    """Return it with its origin spelled as a login's is."""
    if not url.strip().isprintable():
        raise ValueError("holds a line break or another character that no address has")
    return at_origin(as_origin(url), url.strip())


class OneOffRequest(Arguments):
    url: Annotated[str, Field(max_length=4000), AfterValidator(_check_address)]
    render: RenderMode = Field(default="auto", description="Use of a browser.")
    fresh: bool = Field(default=False, description="Use no saved login.")
    account_refs: AccountRefs = Field(default_factory=list)
    deadline_ms: int = Field(default=50_000, ge=1, le=600_000, description="When to give up.")


class ScrapeRequest(OneOffRequest):
    formats: Annotated[
        list[PageFormat], BeforeValidator(lambda given: [given] if isinstance(given, str) else given)
    ] = Field(default=["markdown"], min_length=1, max_length=5)
    only_main_content: bool = True


class MapRequest(OneOffRequest):
    search: str = Field(default="", max_length=200, description="Words in the address or link.")
    limit: int = Field(default=200, ge=1, le=10_000)
