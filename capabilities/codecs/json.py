"""JSON."""

import json
from typing import Any

import pydantic_core

from capabilities.errors import Problem

NOT_JSON: Any = object()


def parse_json(text: str | bytes) -> Any:
    """The JSON in some text, or NOT_JSON. The parser bounds nesting, so that walking the value is safe."""
    try:
        return pydantic_core.from_json(text, allow_inf_nan=False)
    except (ValueError, TypeError):
        return NOT_JSON


def parse_document(data: bytes, what: str) -> Any:
    """JSON that a person sent or saved. A mistake is reported with its place."""
    if (document := parse_json(data)) is not NOT_JSON:
        return document
    try:
        # The slower parser also reads a BOM, UTF-16, and the half characters that end a cut body.
        return pydantic_core.from_json(
            json.dumps(json.loads(data), ensure_ascii=False).encode(errors="replace"), allow_inf_nan=False
        )
    except json.JSONDecodeError as error:
        is_cut = error.pos >= len(error.doc.rstrip()) or error.msg.startswith("Unterminated")
        cause = "it is empty" if not error.doc.strip() else "it ends early" if is_cut else error.msg.lower()
        raise Problem(
            "invalid_request", f"{what} is not valid JSON: {cause} (line {error.lineno}, column {error.colno})."
        ) from None
    except (ValueError, RecursionError):
        raise Problem("invalid_request", f"{what} is not JSON text, or is nested too deeply.") from None


def as_json(value: object) -> str:
    """A site's number can overflow a float, which JSON then has no way to write."""
    return pydantic_core.to_json(value, inf_nan_mode="null").decode()


def to_json(data: object) -> str:
    return json.dumps(data, ensure_ascii=False, separators=(",", ":"))
