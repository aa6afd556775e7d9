"""Check a delivery's signature, and read which pull request it asks to have reviewed."""

import hmac
from typing import Annotated
from urllib.parse import parse_qs

from pydantic import AliasPath, BaseModel, Field, ValidationError

from capabilities.codecs.json import parse_document
from capabilities.errors import Problem, describe_invalid

ObjectId = Annotated[str, Field(pattern=r"^[0-9a-f]{40,64}$")]
_NEW_COMMITS = ("opened", "reopened", "synchronize")


class PullRequest(BaseModel, frozen=True, validate_by_name=True):
    """All that is taken from a payload. None of its addresses is, and these parts cannot lead out of a path."""

    repository: str = Field(
        validation_alias=AliasPath("repository", "full_name"),
        pattern=r"^[A-Za-z0-9_][A-Za-z0-9_.-]*/\.*[A-Za-z0-9_-][A-Za-z0-9_.-]*$",
        max_length=200,
    )
    """The one that is merged into. It also serves a fork's commits."""
    number: int = Field(validation_alias=AliasPath("pull_request", "number"), ge=1, lt=1 << 53)
    base: ObjectId = Field(validation_alias=AliasPath("pull_request", "base", "sha"))
    head: ObjectId = Field(validation_alias=AliasPath("pull_request", "head", "sha"))
    installation_id: int | None = Field(default=None, validation_alias=AliasPath("installation", "id"), ge=1)
    updated_at: str | None = Field(default=None, validation_alias=AliasPath("pull_request", "updated_at"))
    """It tells a push back to an earlier commit from that commit's first one."""
    action: str = ""

    @property
    def path(self) -> str:
        return f"/repos/{self.repository}/pulls/{self.number}"


def is_signed(secret: str, body: bytes, signature: str) -> bool:
    expected = "sha256=" + hmac.new(secret.encode(), body, "sha256").hexdigest()
    return hmac.compare_digest(expected.encode(), signature.encode())


def pull_request_in(body: bytes) -> PullRequest | None:
    """Read a `pull_request` event. One that leaves the changes as they were, as a new label does, gives None."""
    if body.startswith(b"payload="):  # a webhook whose content type is a form
        body = parse_qs(body.decode(errors="replace")).get("payload", [""])[0].encode()
    if not isinstance(event := parse_document(body, "The payload"), dict):
        raise Problem("invalid_request", "The payload must be a JSON object.")
    changes = event.get("changes")
    has_another_base = event.get("action") == "edited" and isinstance(changes, dict) and "base" in changes
    if event.get("action") not in _NEW_COMMITS and not has_another_base:
        return None
    try:
        return PullRequest.model_validate(event, by_name=False)
    except ValidationError as error:
        raise Problem("invalid_request", f"The payload is not a pull request's. {describe_invalid(error)}") from None
