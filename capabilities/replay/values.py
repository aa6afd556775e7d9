"""Turn value nodes into data."""

import re
import secrets
import string
import time
import uuid
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from datetime import UTC, datetime
from urllib.parse import urlencode

from capabilities.codecs.json import to_json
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

_GENERATORS: dict[str, Callable[[float], object]] = {
    "unix_seconds": int,
    "unix_ms": lambda at: int(at * 1000),
    "iso_utc": lambda at: datetime.fromtimestamp(at, UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z"),
    "today": lambda at: datetime.fromtimestamp(at).date().isoformat(),
    "uuid": lambda at: str(uuid.uuid4()),
}


def _token(like: str) -> str:
    alphabet = "0123456789abcdef" if re.fullmatch("[0-9a-f]+", like) else string.ascii_letters + string.digits
    return "".join(secrets.choice(alphabet) for _ in range(len(like) or 20))


def pairs(fields: Mapping[str, object]) -> Iterator[tuple[str, str]]:
    """A list repeats its name."""
    for name, value in fields.items():
        for item in value if isinstance(value, list) else [value]:
            yield name, as_text(item)


@dataclass(frozen=True)
class Scope:
    inputs: Mapping[str, object]
    bind: Callable[[str], object]
    reveal: Callable[[str], str] = lambda name: ""
    made: dict[str, object] = field(default_factory=dict)

    def text(self, value: Data) -> str:
        return as_text(self.data(value))

    def fields(self, fields: Mapping[str, object]) -> dict[str, object]:
        """A field that is an optional input is left out when that is not given."""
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
                is_token = value.generate == "token"
                fresh = _token(value.like) if is_token else _GENERATORS[value.generate](time.time() + value.offset)
                return transform(self.made.setdefault(value.shared, fresh) if value.shared else fresh, value.via)
            case Encode(encode="form", value=dict(fields)):
                return transform(urlencode([*pairs(self.fields(fields))]), value.via)
            case Encode():
                return transform(to_json(self.data(value.value)), value.via)
            case LiteralKeys():
                return self.fields(value.literal)
            case dict():
                return self.fields(value)
            case list():
                return [self.data(item) for item in value]
        return value
