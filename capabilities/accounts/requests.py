"""What a caller sends about logins."""

from typing import Annotated, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator
from pydantic.json_schema import SkipJsonSchema

from capabilities.basics import Arguments
from capabilities.harness.model import Origin
from vault.login import FIELDS, totp_generator
from vault.site_session import SiteSession


def _check_seed(seed: str) -> str:
    if seed:
        totp_generator(seed)
    return seed


def _check_characters(text: str) -> str:
    if any(character < " " or "\ud800" <= character <= "\udfff" for character in text):
        raise ValueError("holds a line break, a tab or another character that no login form can take")
    return text


_Secret = Annotated[str, Field(max_length=4096, repr=False), AfterValidator(_check_characters)]
# A password may really begin or end with a space. In the others, that is a slip in pasting.
_Trimmed = Annotated[
    str, Field(max_length=4096, repr=False), AfterValidator(str.strip), AfterValidator(_check_characters)
]

AccountRefs = Annotated[
    list[str],
    BeforeValidator(lambda given: [given] if isinstance(given, str) else given),
    Field(max_length=20, description="Picks among a site's logins, by vault:// ref or label."),
]


class AccountDetails(Arguments):
    origin: Origin
    username: _Trimmed = ""
    email: _Trimmed = ""
    other_origins: list[Origin] = Field(default_factory=list, max_length=20)
    label: str = Field(default="", max_length=100)

    @property
    def secrets(self) -> dict[str, str]:
        return {name: value for name in FIELDS if (value := getattr(self, name, ""))}


class Registration(AccountDetails):
    @model_validator(mode="after")
    def _names_someone(self) -> Self:
        if not self.secrets:
            raise ValueError("give the new account's username or email")
        return self


class NewLogin(AccountDetails):
    password: _Secret = ""
    totp: Annotated[_Trimmed, AfterValidator(_check_seed)] = ""
    token: _Trimmed = ""
    session: SkipJsonSchema[SiteSession | None] = Field(default=None, repr=False)

    @model_validator(mode="after")
    def _holds_something(self) -> Self:
        if not (self.secrets or self.session):
            raise ValueError(f"give at least one of: {', '.join(FIELDS)}")
        return self


class RecordedLogin(NewLogin):
    """A login from an uploaded recording, whose origins no person has chosen."""


class Removal(Arguments):
    origin: Origin | None = None
    ref: str | None = None

    @model_validator(mode="after")
    def _names_one(self) -> Self:
        if bool(self.origin) == bool(self.ref):
            raise ValueError("give either `origin` or `ref`")
        return self


class WantedLogin(Arguments):
    origin: Origin = Field(description="Where the password is typed, such as https://example.com.")
    fields: list[Literal["username", "email", "password", "totp", "token"]] = Field(
        default=["username", "password"], min_length=1, max_length=10
    )
    reason: str = Field(default="", max_length=300, description="What the login is for. The user reads it.")
