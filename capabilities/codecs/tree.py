"""The tree of values that a codec gives: mappings, lists and scalars."""

import json
from collections.abc import Iterator
from typing import Self

JsonPath = tuple[str | int, ...]


class FileInput(str):
    """As text it is its name, which is how a site shows it and a check finds it."""

    media_type: str
    content: bytes

    def __new__(cls, name: str, media_type: str = "application/octet-stream", content: bytes = b"") -> Self:
        file = super().__new__(cls, name)
        file.media_type, file.content = media_type, content
        return file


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
    """A JSON value as it would stand in a URL or on a page."""
    if isinstance(value, str):
        return value
    if isinstance(value, dict | list):
        return " ".join(_leaf_texts(value, []))
    return "" if value is None else str(value) if type(value) is int else json.dumps(value)


def _leaf_texts(data: dict[object, object] | list[object], texts: list[str]) -> list[str]:
    """Every check goes through here, and `leaves` would spend most of the time on paths."""
    for value in data.values() if isinstance(data, dict) else data:
        if isinstance(value, str):
            texts.append(value)
        elif isinstance(value, dict | list):
            _leaf_texts(value, texts)
        else:
            texts.append(as_text(value))
    return texts
