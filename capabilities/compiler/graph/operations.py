"""Write a step as an operation."""

from collections.abc import Mapping
from typing import Any
from urllib.parse import urlsplit

from capabilities.codecs import registry
from capabilities.codecs.base import RAW_ZONE
from capabilities.codecs.tree import Nested
from capabilities.compiler.graph.step import Step
from capabilities.harness.lint import HEADER_NAME
from capabilities.harness.model import Operation
from capabilities.harness.values import NODE_KEYS, Encode, LiteralKeys, Value
from capabilities.web.fields import BODY_ZONES, Where, is_content_type_implied
from capabilities.web.urls import is_web_url, origin_of


def operation_of(step: Step) -> Operation:
    """The recorded request, with each explained value in its place."""
    changed = {where[:depth] for where in (*step.values, *step.left_out) for depth in range(len(where) + 1)}

    def build(tree: Any, where: Where) -> Any:
        if where in step.values:
            return step.values[where]
        if isinstance(tree, Nested):
            if where not in changed:
                return tree.text
            return Encode(encode=tree.encoding, value=build(tree.data, where), via=("base64",) if tree.base64 else ())
        if isinstance(tree, list):
            return [build(item, (*where, n)) for n, item in enumerate(tree) if (*where, n) not in step.left_out]
        if not isinstance(tree, dict):
            return tree
        built = members(tree, where)
        return LiteralKeys(literal=built) if any(key in built for key in NODE_KEYS) else built

    def members(tree: Mapping[str, Any], where: Where) -> dict[str, Any]:
        return {key: build(value, (*where, key)) for key, value in tree.items() if (*where, key) not in step.left_out}

    bodies = {}
    for zone in step.tree.keys() & BODY_ZONES:
        is_flat = zone != RAW_ZONE and registry.for_zone(zone).is_flat
        bodies[zone] = members(step.tree[zone], (zone,)) if is_flat else build(step.tree[zone], (zone,))
    url, path = (step.url, []) if step.url else _split_path(step, build(step.path, ("path",)))
    return Operation.model_validate(
        {
            "id": step.id,
            "effect": "read",
            "method": step.request.method,
            "url": url,
            "path": path,
            "query": {} if step.url else members(step.tree["query"], ("query",)),
            "headers": _headers(step, members(step.tree["headers"], ("headers",))),
            "cookies": {where[1]: value for where, value in step.values.items() if where[0] == "cookies"},
            "embedded": step.embedded,
            "prefill": step.prefill,
            "charset": None if step.url and not step.prefill else step.charset,
            **bodies,
        }
    )


def _split_path(step: Step, segments: list[Value]) -> tuple[str, list[Value]]:
    """The URL keeps its recorded spelling up to the first segment that varies."""
    recorded = urlsplit(step.request.url).path.replace("{", "%7B").split("/")[1:]
    fixed = next((index for index, segment in enumerate(segments) if not isinstance(segment, str)), len(segments))
    return "/".join([step.origin, *recorded[:fixed]]), segments[fixed:]


def _headers(step: Step, recorded: dict[str, Value]) -> dict[str, Value]:
    headers = {name: value for name, value in recorded.items() if HEADER_NAME.fullmatch(name)}
    if step.is_document or headers.get("accept") == "*/*":
        headers.pop("accept", None)
    if is_content_type_implied(step.request, step.tree):
        headers.pop("content-type", None)
    # The page that a request came from may name the example input or a token; its origin is what sites check.
    if is_web_url(referer := str(headers.pop("referer", ""))):
        headers["referer"] = origin_of(referer) + "/"
    return headers
