"""Read and set one field of an operation's request, by the keys that lead to it: `("json", "variables", "after")`."""

from typing import Any
from urllib.parse import unquote, urlsplit

from capabilities.codecs import registry
from capabilities.codecs.tree import Nested
from capabilities.harness.model import Operation
from capabilities.harness.values import Encode, LiteralKeys, Node
from capabilities.web.fields import Where
from capabilities.web.urls import origin_of

ZONES = {"query": "query", "json": "json_body", "form": "form", "multipart": "multipart", "body": "body"}
"""Those whose fields have names, each with its attribute. A segment of the `path` goes by its index."""


def field_at(operation: Operation, where: Where) -> Any:
    """The field's literal or value node, or the node that it is part of. None if the request has no such field."""
    data = _segments(operation) if where[0] == "path" else getattr(operation, ZONES[str(where[0])])
    for key in where[1:]:
        data = _opened(data)
        while isinstance(data, Encode | LiteralKeys):
            data = data.value if isinstance(data, Encode) else data.literal
        if isinstance(data, Node):
            break
        members: Any = dict(enumerate(data)) if isinstance(data, list) else data
        data = members.get(key) if isinstance(members, dict) else None
    return data


def with_field(operation: Operation, where: Where, value: object) -> Operation:
    """Set a field, or with None leave it out. Raises ValueError if the request has no such place."""
    if len(where) < 2:
        raise ValueError("give the zone and the field's name, as in [query, page]")
    if where[0] == "path":
        segments = _with_value(_segments(operation), where[1:], value)
        written = urlsplit(str(operation.url)).path.split("/")[1:][: int(where[1])]
        url = "/".join([origin_of(str(operation.url)), *written])
        return operation.model_copy(update={"url": url, "path": tuple(segments[len(written) :])})
    if (attribute := ZONES.get(str(where[0]))) is None:
        raise ValueError(f"begin with one of: path, {', '.join(ZONES)}")
    return operation.model_copy(update={attribute: _with_value(getattr(operation, attribute), where[1:], value)})


def _segments(operation: Operation) -> list[Any]:
    if not isinstance(operation.url, str):
        return []
    path = urlsplit(operation.url).path
    return [*map(unquote, (path.removesuffix("/") if operation.path else path).split("/")[1:]), *operation.path]


def _opened(data: Any) -> Any:
    """Text that holds structured data, as the node that would write it."""
    nested = registry.read_value(data) if isinstance(data, str) else data
    if not isinstance(nested, Nested):
        return data
    return Encode(encode=nested.encoding, value=nested.data, via=("base64",) if nested.base64 else ())


def _with_value(data: Any, keys: Where, value: object) -> Any:
    if not keys:
        return value
    data, key = _opened(data), keys[0]
    if isinstance(data, Encode):
        return data.model_copy(update={"value": _with_value(data.value, keys, value)})
    if isinstance(data, LiteralKeys):
        return data.model_copy(update={"literal": _with_value(data.literal, keys, value)})
    if isinstance(data, dict) and value is None and len(keys) == 1:
        return {name: each for name, each in data.items() if name != key}
    if isinstance(data, dict):
        return data | {key: _with_value(data.get(key), keys[1:], value)}
    if isinstance(data, list) and isinstance(key, int) and 0 <= key < len(data):
        return [*data[:key], _with_value(data[key], keys[1:], value), *data[key + 1 :]]
    raise ValueError(f"the request has nothing that could hold {key!r}")
