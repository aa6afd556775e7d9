"""The tree of values that a codec gives: mappings, lists and scalars."""

import json
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any, Self

JsonPath = tuple[str | int, ...]


class FileInput(str):
    """A file to upload. As text it is its name, which is how a site shows it and a check finds it."""

    media_type: str
    content: bytes

    def __new__(cls, name: str, media_type: str = "application/octet-stream", content: bytes = b"") -> Self:
        file = super().__new__(cls, name)
        file.media_type, file.content = media_type, content
        return file


@dataclass(frozen=True)
class Nested:
    """Text that holds structured data."""

    encoding: str
    """The name of its codec."""
    data: Any
    text: str
    base64: bool = False


def leaves(data: object, path: JsonPath = ()) -> Iterator[tuple[JsonPath, object]]:
    if isinstance(data, dict):
        for key, value in data.items():
            yield from leaves(value, (*path, key))
    elif isinstance(data, list):
        for index, value in enumerate(data):
            yield from leaves(value, (*path, index))
    else:
        yield path, data


def as_text(value: object) -> str:
    """Write a value as it would stand in a URL or on a page."""
    if isinstance(value, str):
        return value
    if isinstance(value, dict | list):
        return " ".join(_leaf_texts(value, []))
    if value is None:
        return ""
    return str(value) if type(value) is int else json.dumps(value)


def _leaf_texts(data: dict[object, object] | list[object], texts: list[str]) -> list[str]:
    """Collect the text of each leaf. Every check comes here, and `leaves` would spend most of the time on paths."""
    for value in data.values() if isinstance(data, dict) else data:
        if isinstance(value, str):
            texts.append(value)
        elif isinstance(value, dict | list):
            _leaf_texts(value, texts)
        else:
            texts.append(as_text(value))
    return texts


def is_blank(value: object) -> bool:
    """Whether it says nothing: null, an empty text, zero, false, or a list or an object with only such values."""
    return not any(leaf for _, leaf in leaves(value))


def to_pairs(fields: Mapping[str, object]) -> Iterator[tuple[str, str]]:
    """List a form's names and values. A list repeats its name."""
    for name, value in fields.items():
        for item in value if isinstance(value, list) else [value]:
            yield name, as_text(item)


def from_pairs(pairs: Iterable[tuple[str, object]]) -> dict[str, object]:
    groups: dict[str, list[object]] = {}
    for name, value in pairs:
        groups.setdefault(name, []).append(value)
    return {name: values[0] if len(values) == 1 else values for name, values in groups.items()}


def as_sent(value: Any) -> Any:
    """A part of a request's tree, with the text that was opened up as text again."""
    if isinstance(value, dict):
        return {key: as_sent(inner) for key, inner in value.items()}
    if isinstance(value, list):
        return [as_sent(inner) for inner in value]
    return value.text if isinstance(value, Nested) else value
