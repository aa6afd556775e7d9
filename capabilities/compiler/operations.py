"""Write a traced step as an operation."""

from collections.abc import Callable
from typing import Any
from urllib.parse import urlsplit

from capabilities.compiler.steps import Step
from capabilities.harness.lint import HEADER_NAME
from capabilities.harness.model import Operation
from capabilities.harness.values import NODE_KEYS, Encode, LiteralKeys, Value
from capabilities.web.fields import Nested, Where
from capabilities.web.urls import is_web_url, origin_of

_IMPLIED_CONTENT_TYPES = ("application/json", "application/x-www-form-urlencoded", "multipart/form-data")


def operation_of(step: Step, values: dict[Where, Value]) -> Operation:
    changed = {where[:depth] for where in (*values, *step.left_out) for depth in range(len(where) + 1)}

    def build(tree: Any, where: Where) -> Any:
        if where in values:
            return values[where]
        if isinstance(tree, Nested):
            if where not in changed:
                return tree.text
            inner = fields(tree.data, where) if tree.encoding == "form" else build(tree.data, where)
            return Encode(encode=tree.encoding, value=_escaped(inner), via=("base64",) if tree.base64 else ())
        if isinstance(tree, list):
            return [build(item, (*where, i)) for i, item in enumerate(tree) if (*where, i) not in step.left_out]
        return _escaped(fields(tree, where)) if isinstance(tree, dict) else tree

    def fields(tree: dict[str, Any], where: Where) -> dict[str, Any]:
        return {key: build(value, (*where, key)) for key, value in tree.items() if (*where, key) not in step.left_out}

    def zone(name: str, builder: Callable[[Any, Where], Any]) -> Any:
        return builder(step.tree[name], (name,)) if name in step.tree else None

    url, path = (step.url, []) if step.url else _split_path(step, zone("path", build))
    return Operation.model_validate(
        {
            "id": step.id,
            "effect": "read",
            "method": step.request.method,
            "url": url,
            "path": path,
            "query": {} if step.url else zone("query", fields),
            "headers": _headers(step, zone("headers", fields)),
            "cookies": {where[1]: value for where, value in values.items() if where[0] == "cookies"},
            "embedded": step.embedded,
            "json": zone("json", build),
            "form": zone("form", fields),
            "multipart": zone("multipart", fields),
            "body": zone("body", build),
            "prefill": step.prefill,
            "charset": None if step.url and not step.prefill else step.charset,
        }
    )


def _escaped(data: Any) -> Any:
    return LiteralKeys(literal=data) if isinstance(data, dict) and any(key in data for key in NODE_KEYS) else data


def _split_path(step: Step, segments: list[Value]) -> tuple[str, list[Value]]:
    """The URL keeps its recorded spelling up to the first segment that varies."""
    recorded = urlsplit(step.request.url).path.replace("{", "%7B").split("/")[1:]
    fixed = next((index for index, segment in enumerate(segments) if not isinstance(segment, str)), len(segments))
    return "/".join([origin_of(step.request.url), *recorded[:fixed]]), segments[fixed:]


def _headers(step: Step, recorded: dict[str, Value]) -> dict[str, Value]:
    headers = {name: value for name, value in recorded.items() if HEADER_NAME.fullmatch(name)}
    if step.is_document or headers.get("accept") == "*/*":
        headers.pop("accept", None)
    media_type = step.request.media_type
    is_mislabelled = "json" in step.tree and media_type != "application/json"
    if not step.request.body or (media_type in _IMPLIED_CONTENT_TYPES and not is_mislabelled):
        headers.pop("content-type", None)
    # The page that a request came from may name the example input or a token; its origin is what sites check.
    if is_web_url(referer := str(headers.pop("referer", ""))):
        headers["referer"] = origin_of(referer) + "/"
    return headers
