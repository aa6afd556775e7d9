"""Read what a peer sends, strictly. Whatever is malformed raises ValueError.

An update is walked here before pycrdt sees it. Its native decoder trusts lengths, nesting and UTF-8, and a fault there
would end the whole process.
"""

import json
from dataclasses import dataclass
from typing import NoReturn

_LARGEST_CLIENT_ID = (1 << 53) - 1
_LARGEST_COUNT = (1 << 30) - 1  # pycrdt adds clocks and lengths in 32 bits
_DEEPEST = 16
_LARGEST_STATE = 2048

# The numbers of Yjs's first update format, and of lib0's values.
_COLLECTED, _DELETED, _BINARY, _STRING, _VALUES, _SKIPPED = 0, 1, 3, 4, 8, 10
_HAS_LEFT, _HAS_RIGHT, _HAS_KEY, _CONTENT_BITS = 0x80, 0x40, 0x20, 0x1F
_FIXED_SIZES = {127: 0, 126: 0, 124: 4, 123: 8, 122: 8, 121: 0, 120: 0}
_INTEGER, _TEXT, _OBJECT, _ARRAY, _BYTES = 125, 119, 118, 117, 116


class MessageReader:
    def __init__(self, data: bytes) -> None:
        self._data, self._position = data, 0

    def take(self, size: int) -> bytes:
        start, self._position = self._position, self._position + size
        if self._position > len(self._data):
            raise ValueError("it ends early")
        return self._data[start : self._position]

    def byte(self) -> int:
        return self.take(1)[0]

    def number(self, largest: int = _LARGEST_COUNT) -> int:
        value = 0
        for shift in range(0, largest.bit_length(), 7):
            byte = self.byte()
            value |= (byte & 0x7F) << shift
            if byte < 0x80 and value <= largest:
                return value
        raise ValueError("a number is too large")

    def client_id(self) -> int:
        return self.number(_LARGEST_CLIENT_ID)

    def block(self) -> bytes:
        return self.take(self.number())

    def text(self) -> str:
        return self.block().decode()

    def end(self) -> None:
        if self._position != len(self._data):
            raise ValueError("it goes on after its end")


@dataclass(frozen=True)
class Presence:
    """What one client tells the others of itself, such as its name and cursor."""

    client_id: int
    clock: int
    state: str
    """A JSON object, or "null" once it has left."""

    @property
    def has_left(self) -> bool:
        return self.state == "null"

    @property
    def name(self) -> str | None:
        user = json.loads(self.state).get("user")
        name = user.get("name") if isinstance(user, dict) else None
        return name.encode(errors="replace").decode() if isinstance(name, str) else None


def read_presences(data: bytes) -> list[Presence]:
    reader = MessageReader(data)
    presences = [Presence(reader.client_id(), reader.number(), reader.text()) for _ in range(reader.number())]
    reader.end()
    for presence in presences:
        if len(presence.state) > _LARGEST_STATE:
            raise ValueError(f"an awareness state may have {_LARGEST_STATE} characters at most")
        if not (presence.has_left or _is_json_object(presence.state)):
            raise ValueError("an awareness state must be a JSON object")
    return presences


def _is_json_object(text: str) -> bool:
    def refuse(constant: str) -> NoReturn:
        raise ValueError(f"{constant} is not JSON")

    try:
        return isinstance(json.loads(text, parse_constant=refuse), dict)
    except RecursionError:
        return False


def check_state_vector(data: bytes) -> None:
    reader = MessageReader(data)
    for _ in range(reader.number()):
        reader.client_id()
        reader.number()
    reader.end()


def check_update(data: bytes) -> None:
    reader = MessageReader(data)
    for _ in range(reader.number()):
        items = reader.number()
        reader.client_id()
        clock = reader.number()
        for _ in range(items):
            length = _read_item(reader)
            clock += length
            if not length or clock > _LARGEST_COUNT:
                raise ValueError("an item has an impossible length")
    for _ in range(reader.number()):  # the deleted ranges of each client
        reader.client_id()
        for _ in range(reader.number()):
            reader.number()
            if not reader.number():
                raise ValueError("a deletion is empty")
    reader.end()


def _read_item(reader: MessageReader) -> int:
    """Return its length."""
    flags = reader.byte()
    if flags in (_COLLECTED, _SKIPPED):
        return reader.number()
    for neighbour in (_HAS_LEFT, _HAS_RIGHT):
        if flags & neighbour:
            reader.client_id()
            reader.number()
    if not flags & (_HAS_LEFT | _HAS_RIGHT):
        if reader.number() != 1:
            raise ValueError("a room holds no nested types")
        reader.text()  # the name of its text, map or array
        if flags & _HAS_KEY:
            reader.text()
    return _read_content(reader, flags & _CONTENT_BITS)


def _read_content(reader: MessageReader, kind: int) -> int:
    if kind == _DELETED:
        return reader.number()
    if kind == _STRING:
        return len(reader.text().encode("utf-16-le")) // 2
    if kind == _BINARY:
        reader.block()
        return 1
    if kind != _VALUES:
        raise ValueError("a room holds only plain text and plain values")
    count = reader.number()
    for _ in range(count):
        _read_value(reader, 0)
    return count


def _read_value(reader: MessageReader, depth: int) -> None:
    kind = reader.byte()
    if kind in _FIXED_SIZES:
        reader.take(_FIXED_SIZES[kind])
    elif kind == _INTEGER:
        reader.number((1 << 56) - 1)
    elif kind == _TEXT:
        reader.text()
    elif kind == _BYTES:
        reader.block()
    elif kind in (_OBJECT, _ARRAY) and depth < _DEEPEST:
        for _ in range(reader.number()):
            if kind == _OBJECT:
                reader.text()
            _read_value(reader, depth + 1)
    else:
        raise ValueError("a value is unknown, or nested too deeply")
