"""What a run can wait for, and what counts as an answer to it."""

from dataclasses import dataclass, field
from typing import Any, Literal

from capabilities.basics import Caller, Json, new_id
from capabilities.codecs.tree import as_text
from capabilities.errors import Problem
from capabilities.harness.model import Slot
from capabilities.harness.slots import fit, slot_schema
from capabilities.runs.sign_in_links import run_page_for
from capabilities.web.text import excerpt

RequirementState = Literal["open", "answered", "declined", "superseded", "expired"]
RequirementKind = Literal["data", "choice", "authentication", "verification", "approval"]
RequirementSubject = Literal["capability", "login", "slot", "binding", "unexplained", "write"]
_LOGIN_FIELDS = {"authentication": "login", "verification": "code", "choice": "account"}
_LONGEST_CODE = 64


@dataclass
class Requirement:
    """One question that a run waits on. A secret answer is passed on, and never kept here.

    A run's row holds these by their fields' names.
    """

    kind: RequirementKind
    reason: str
    situation: str
    """The reason without its advice to the caller."""
    expiration: int
    about: RequirementSubject = "login"
    name: str = ""
    """The slot or the binding that it is about."""
    id: str = field(default_factory=lambda: new_id("req"))
    revision: int = 1
    state: RequirementState = "open"
    value: Any = None
    """The answer. For a write, a digest of what is to be approved."""
    options: list[Json] = field(default_factory=list)
    url: str = ""
    is_owners: bool = False
    """Only the server's owner may answer."""
    slot: Json = field(default_factory=dict)
    feeds: list[str] = field(default_factory=list)
    """The bindings that another answer would change."""
    writes: list[Json] = field(default_factory=list)
    details: str = ""
    origin: str = ""
    login_origin: str = ""
    login_field: str = ""
    account: str = ""
    """The login that the answer named."""

    @property
    def answer_field(self) -> str:
        return self.name or _LOGIN_FIELDS.get(self.kind, self.kind)

    @property
    def is_sign_in(self) -> bool:
        return self.kind in ("authentication", "verification")

    @property
    def schema(self) -> Json:
        if self.kind == "data":
            return slot_schema(Slot.model_validate(self.slot))
        if self.kind == "choice":
            return {"type": "string", "enum": [option["value"] for option in self.options]}
        return {"type": {"authentication": "null", "verification": "string", "approval": "boolean"}[self.kind]}

    def url_for(self, viewer: Caller | None, asker_id: str) -> str:
        """The address to show. Whoever may not use a sign-in link gets the run's page, for someone who may."""
        if not self.is_sign_in:
            return self.url
        if viewer and (viewer.may_change_logins or (self.kind == "verification" and viewer.principal_id == asker_id)):
            return self.url
        return run_page_for(self.url)

    def describe(self, viewer: Caller | None, asker_id: str) -> Json:
        """`asker_id` is the key whose run or batch this is."""
        if self.is_owners:
            authority = ["owner"]
        elif self.kind == "authentication":
            authority = ["person"]
        else:
            authority = ["person", "caller"]
        return {
            "id": self.id,
            "revision": self.revision,
            "kind": self.kind,
            "reason": self.reason,
            "affectedAction": self.answer_field,
            "schema": self.schema,
            "sourceAuthority": authority,
            "sensitivity": "secret" if self.is_sign_in else "none",
            "expiration": self.expiration,
            "state": self.state,
            **({"options": self.options} if self.kind == "choice" else {}),
            **({"writes": self.writes} if self.writes else {}),
            **({"interactionUrl": self.url_for(viewer, asker_id)} if self.url and self.state == "open" else {}),
        }

    def check(self, given: object) -> Any:
        """Validate an answer, and return it as it is used. No message repeats a secret one."""
        match self.kind:
            case "authentication" if given is not None:
                advice = "Have a person open signIn.url. Once a login is saved, accept with no value."
                raise Problem("invalid_request", f"A login is never passed through a run. {advice}")
            case "approval" if given not in (None, True, "true"):
                raise Problem("invalid_request", "An approval takes no value: accept it, or decline it.")
            case "authentication" | "approval":
                return ""
            case "data":
                try:
                    return fit(Slot.model_validate(self.slot), given)
                except ValueError as error:
                    raise Problem("invalid_request", f'"{self.name}" {error}.') from None
        text = as_text(given).strip() if isinstance(given, str | int | float) else ""
        if self.kind == "verification":
            if not (0 < len(text) <= _LONGEST_CODE and text.isprintable()):
                raise Problem("invalid_request", 'Give the code as text, under the name "code".')
            return text.replace(" ", "")
        values = [each["value"] for each in self.options]
        named = [text] if text in values else [each["value"] for each in self.options if text == each["label"]]
        if len(named) != 1:
            choices = ", ".join(excerpt(value, 200) for value in values)
            raise Problem("invalid_request", f'Give one of these under the name "{self.answer_field}": {choices}.')
        return named[0]
