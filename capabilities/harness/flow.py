"""A site's sign-in, which all of its tools share. Flows are learned, never imported."""

from pydantic import Field

from capabilities.harness.model import Binding, Check, Condition, Operation
from capabilities.harness.values import SESSION, Node, Value, secrets_in
from capabilities.web.urls import origin_of


class FlowOperation(Operation):
    when: Condition | None = None
    """Sent only if this holds for the response before it: a remembered device is not asked for a code."""


class Token(Node):
    """A value that the site's pages send with their requests once they are signed in."""

    name: str
    value: Value
    origins: tuple[str, ...]


class Flow(Node):
    origin: str
    login_origin: str
    """Where the password is typed. With single sign-on, that is the identity provider."""
    page: str
    clicks: tuple[str, ...] = ()
    """What a browser clicks on `page` to reach the form."""
    operations: tuple[FlowOperation, ...] = ()
    """With none, only a browser can sign in."""
    bindings: dict[str, Binding] = Field(default_factory=dict)
    tokens: tuple[Token, ...] = ()
    outcome: tuple[Check, ...] = ()

    @property
    def secrets(self) -> set[str]:
        """What a tool can ask for after this flow."""
        return {*(SESSION + token.name for token in self.tokens), "username", "email", "basic"}

    @property
    def origins(self) -> set[str]:
        """Where its requests, and the tools after it, take a secret."""
        targets = {origin_of(op.url) for op in self.operations if isinstance(op.url, str) and secrets_in(op)}
        return {self.login_origin, *targets, *(origin for token in self.tokens for origin in token.origins)}

    def for_browser_only(self) -> "Flow":
        return Flow(origin=self.origin, login_origin=self.login_origin, page=self.page, clicks=self.clicks)
