"""What a run is waiting for, and the answers to it."""

from dataclasses import dataclass, field
from typing import Any, Literal, Self

from pydantic import Field, model_validator

from capabilities.basics import Arguments, Json, new_id, now_ms
from capabilities.errors import Problem
from capabilities.signing_in.authenticator import CODE_SECONDS
from capabilities.signing_in.needs import Kind, Needs
from capabilities.web.text import as_text
from vault.tokens import mint

SIGN_IN_PATH = "/sign-in"
State = Literal["open", "answered", "declined", "superseded", "expired"]
_FIELDS = {"authentication": "login", "verification": "code", "choice": "account"}
_LONGEST_CODE = 64


@dataclass(frozen=True)
class Asking:
    """How a run asks for what it lacks."""

    public_url: str
    wait_seconds: float

    @property
    def shortest_wait_seconds(self) -> float:
        return min(self.wait_seconds, CODE_SECONDS)


@dataclass
class Requirement:
    """An answer that is secret is passed on, and never kept here."""

    id: str
    kind: Kind
    reason: str
    situation: str
    """The reason without its advice to the caller."""
    expiration: int
    origin: str
    login_origin: str
    login_field: str
    options: list[Json] = field(default_factory=list)
    """The logins that it is about."""
    url: str = ""
    revision: int = 1
    state: State = "open"
    account: str = ""
    """The login that the answer named."""

    @classmethod
    def of(cls, needs: Needs, run_id: str, asking: Asking) -> Self:
        seconds = asking.shortest_wait_seconds if needs.kind == "verification" else asking.wait_seconds
        return cls(
            new_id("req"),
            needs.kind,
            needs.message,
            needs.situation,
            now_ms() + int(seconds * 1000),
            needs.origin,
            needs.login_origin,
            needs.field,
            [{"id": login.ref, "label": login.caption, "value": login.ref} for login in needs.logins],
            "" if needs.kind == "choice" else f"{asking.public_url}{SIGN_IN_PATH}/{mint(f'{run_id}.')}",
        )

    @property
    def answer_field(self) -> str:
        return _FIELDS[self.kind]

    def describe(self) -> Json:
        is_choice = self.kind == "choice"
        schema: Json = {"type": "null"} if self.kind == "authentication" else {"type": "string"}
        return {
            "id": self.id,
            "revision": self.revision,
            "kind": self.kind,
            "reason": self.reason,
            "affectedAction": self.answer_field,
            "schema": schema | ({"enum": [option["value"] for option in self.options]} if is_choice else {}),
            "sourceAuthority": ["person"] if self.kind == "authentication" else ["person", "caller"],
            "sensitivity": "none" if is_choice else "secret",
            "expiration": self.expiration,
            "state": self.state,
            **({"options": self.options} if is_choice else {}),
            **({"interactionUrl": self.url} if self.url and self.state == "open" else {}),
        }

    def check(self, given: object) -> str:
        """The answer as text. No message repeats it."""
        if self.kind == "authentication":
            if given is not None:
                advice = "Have a person open signIn.url. Once a login is saved, accept with no value."
                raise Problem("invalid_request", f"A login is never passed through a run. {advice}")
            return ""
        text = as_text(given).strip() if isinstance(given, str | int) else ""
        if self.kind == "verification":
            if not (0 < len(text) <= _LONGEST_CODE and text.isprintable()):
                raise Problem("invalid_request", 'Give the code as text, under the name "code".')
            return text.replace(" ", "")
        named = [each["value"] for each in self.options if text in (each["value"], each["label"])]
        if len(named) != 1:
            choices = ", ".join(each["value"] for each in self.options)
            raise Problem("invalid_request", f'Give one of these under the name "account": {choices}.')
        return str(named[0])


class Answer(Arguments):
    requirement_id: str
    expected_revision: int | None = None
    action: Literal["accept", "decline", "clear"] = "accept"
    value: Any = Field(default=None, repr=False)
    values: dict[str, Any] = Field(default_factory=dict, repr=False)


class Answers(Arguments):
    answers: dict[str, Any] = Field(
        default_factory=dict, repr=False, description="Values by the requirement's affectedAction, such as code."
    )
    responses: list[Answer] = Field(default_factory=list, max_length=50)
    expected_state_revision: int | None = None

    @model_validator(mode="after")
    def _is_one_way(self) -> Self:
        if self.answers and self.responses:
            raise ValueError("give either `answers` or `responses`")
        return self

    def to(self, requirement: Requirement) -> tuple[str, object]:
        """The action, and the value."""
        response = next(iter(self.responses), Answer(requirement_id=requirement.id))
        if len(self.responses) > 1:
            raise Problem("invalid_request", f"The run has one open requirement, {requirement.id}. Answer that alone.")
        if response.requirement_id != requirement.id or response.expected_revision not in (None, requirement.revision):
            raise stale(f"Its open requirement is {requirement.id}, at revision {requirement.revision}.")
        values = self.answers or response.values
        if values.keys() - {requirement.answer_field}:
            requirement.check(values)
            raise Problem("invalid_request", f"The run is waiting for {requirement.answer_field!r} alone.")
        return response.action, values.get(requirement.answer_field, response.value)


def stale(detail: str) -> Problem:
    return Problem("stale_revision", f"The run has moved on, so nothing was changed. {detail}")
