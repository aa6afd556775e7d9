"""A site's sign-in, which all of its tools share. Flows are learned, never imported.

A flow is the only thing that is given the password.
"""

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


class Renewal(Node):
    """The request that trades a refresh token, in a cookie or a field, for new tokens."""

    operation: Operation
    bindings: dict[str, Binding]
    tokens: tuple[Token, ...]

    @property
    def names(self) -> set[str]:
        return {token.name for token in self.tokens}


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
    renewal: Renewal | None = None
    is_witnessed: bool = False
    """The server's own browser saw the site send its tokens to their origins. An uploaded file could name any."""

    @property
    def secrets(self) -> set[str]:
        """What a tool can ask for after this flow."""
        names = {token.name for token in self.tokens} | (self.renewal.names if self.renewal else set())
        return {*(SESSION + name for name in names), "username", "email", "basic"}

    @property
    def origins(self) -> set[str]:
        """Where its requests, and the tools after it, take a secret."""
        targets = {origin_of(op.url) for op in self.operations if isinstance(op.url, str) and secrets_in(op)}
        return {self.login_origin, *targets, *(origin for token in self.tokens for origin in token.origins)}

    @property
    def origins_to_list(self) -> set[str]:
        """Those of them that a login must have among its own."""
        return self.model_copy(update={"tokens": ()}).origins if self.is_witnessed else self.origins

    def for_browser_only(self) -> "Flow":
        return self.model_copy(update={"operations": (), "bindings": {}, "tokens": (), "outcome": ()})
