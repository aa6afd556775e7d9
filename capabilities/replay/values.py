"""Turn value nodes into data."""

import re
import secrets
import string
import time
import uuid
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from datetime import UTC, datetime

from capabilities.codecs import registry
from capabilities.codecs.tree import as_text
from capabilities.harness.values import (
    BindingValue,
    Concat,
    Data,
    Encode,
    Generate,
    LiteralKeys,
    SecretValue,
    SlotValue,
    Sum,
)
from capabilities.replay.transforms import as_number, transform

_TOKEN_LENGTH = 20
_GENERATORS: dict[str, Callable[[float], object]] = {
    "unix_seconds": int,
    "unix_ms": lambda at: int(at * 1000),
    "iso_utc": lambda at: datetime.fromtimestamp(at, UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z"),
    "today": lambda at: datetime.fromtimestamp(at).date().isoformat(),
    "uuid": lambda at: str(uuid.uuid4()),
}


def _token(like: str) -> str:
    alphabet = "0123456789abcdef" if re.fullmatch("[0-9a-f]+", like) else string.ascii_letters + string.digits
    return "".join(secrets.choice(alphabet) for _ in range(len(like) or _TOKEN_LENGTH))


@dataclass(frozen=True)
class Scope:
    """What value nodes are resolved against: the inputs, the bindings, the secrets and the time."""

    inputs: Mapping[str, object]
    bind: Callable[[str], object]
    reveal: Callable[[str], str] = lambda name: ""
    now: Callable[[], float] = time.time
    _shared: dict[str, object] = field(default_factory=dict)

    def text(self, value: Data) -> str:
        return as_text(self.data(value))

    def fields(self, fields: Mapping[str, object]) -> dict[str, object]:
        """Resolve a mapping. A field that is an optional input is left out when that is not given."""
        return {
            name: self.data(value)
            for name, value in fields.items()
            if not isinstance(value, SlotValue) or value.slot in self.inputs
        }

    def data(self, value: object) -> object:
        match value:
            case SlotValue():
                return transform(self.inputs[value.slot], value.via) if value.slot in self.inputs else None
            case BindingValue():
                return transform(self.bind(value.binding), value.via)
            case SecretValue():
                return transform(self.reveal(value.secret), value.via)
            case Concat():
                return transform("".join(map(self.text, value.concat)), value.via)
            case Sum():
                return transform(sum(as_number(self.text(each)) for each in value.sum), value.via)
            case Generate():
                return transform(self._generate(value), value.via)
            case Encode():
                return transform(registry.text_codecs()[value.encode].encode(self.data(value.value)), value.via)
            case LiteralKeys():
                return self.fields(value.literal)
            case dict():
                return self.fields(value)
            case list():
                return [self.data(item) for item in value]
        return value

    def _generate(self, node: Generate) -> object:
        fresh = _token(node.like) if node.generate == "token" else _GENERATORS[node.generate](self.now() + node.offset)
        return self._shared.setdefault(node.shared, fresh) if node.shared else fresh
