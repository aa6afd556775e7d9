"""Build an operation's request with no inputs and no site, to see what kind of request it is."""

from collections.abc import Mapping

from capabilities.harness.model import Operation
from capabilities.harness.values import LiteralKeys, Node
from capabilities.replay.requests import build_request
from capabilities.replay.values import Scope
from capabilities.web.messages import Request

_PLACEHOLDER = "x"


class _PlaceholderScope(Scope):
    def data(self, value: object) -> object:
        if isinstance(value, Node) and not isinstance(value, LiteralKeys):
            return _PLACEHOLDER
        return super().data(value)

    def fields(self, fields: Mapping[str, object]) -> dict[str, object]:
        return {name: self.data(value) for name, value in fields.items()}


def sample_request(operation: Operation, url: str) -> Request:
    return build_request(operation, url, _PlaceholderScope({}, lambda name: _PLACEHOLDER))
