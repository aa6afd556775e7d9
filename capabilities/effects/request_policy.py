"""Decides which of a page's requests may leave the browser. `browser/request_filter.py` carries the decisions out."""

import re
from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import Literal

from capabilities.effects.classification import classify, is_plain_read
from capabilities.effects.request_facts import RequestEffect, RequestFacts
from capabilities.effects.sign_in import is_part_of_sign_in
from capabilities.web.messages import Request
from capabilities.web.urls import without_query

PolicyDecision = Literal["allow", "block", "review"]
"""`review` marks a request that may write. Whoever applies the policy says what becomes of it."""


@dataclass(frozen=True)
class RequestPolicy:
    """The settings are in the order in which `decide` applies them. A plain read comes second, and is allowed."""

    blocked_resources: Collection[str] = ()
    """Chromium's resource types."""
    allows_sign_in: bool = False
    permits: Collection[str] | None = None
    """If set, any other request is blocked. Each is a method and a URL, in which `*` stands for one path segment."""
    allowed_effects: tuple[RequestEffect, ...] = ()
    blocked_effects: tuple[RequestEffect, ...] = ()
    allows_sockets: bool = False
    """All or none: the browser library cannot stop a single WebSocket."""

    def decide(self, request: Request, resource_type: str, passwords: Collection[str] = ()) -> PolicyDecision:
        if resource_type in self.blocked_resources:
            return "block"
        if is_plain_read(request):
            return "allow"
        facts = RequestFacts.of(request)
        if self.allows_sign_in and is_part_of_sign_in(facts, passwords):
            return "allow"
        if not self._is_permitted(request):
            return "block"
        effect = classify(facts)
        if effect in self.allowed_effects:
            return "allow"
        return "block" if effect in self.blocked_effects else "review"

    def _is_permitted(self, request: Request) -> bool:
        if self.permits is None:
            return True
        asked = f"{request.method} {without_query(request.url)}"
        return any(re.fullmatch(re.escape(permit).replace(r"\*", "[^/]*"), asked) for permit in self.permits)


RENDERED_READ = RequestPolicy(
    blocked_resources=("media", "font"),
    permits=(),
    allowed_effects=("read", "sign_in", "doubt"),
    blocked_effects=("write", "telemetry"),
)
"""For a tool that runs in the browser, while it may not write. The tool's harness gives the permits."""
RENDERED_WRITE = replace(RENDERED_READ, allowed_effects=("read", "sign_in"), blocked_effects=())
"""For the actions of such a tool that do write. A request in doubt may now be the write."""
RESTRICTED_SESSION = RequestPolicy(allows_sign_in=True, blocked_effects=("telemetry",))
"""For a session whose key or job may not write freely. No effect is trusted: the key's holder can choose it."""
