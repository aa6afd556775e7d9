"""Data that a page carries for its own scripts, or for search engines."""

import contextlib
import json
import re
from typing import Any

from capabilities.codecs.json import NOT_JSON, parse_json
from capabilities.web.messages import Response

LINKED_DATA = "ld+json"
_ASSIGNMENT = re.compile(r"(?:window\.|self\.|var |let |const )([\w$]{2,60})\s*=\s*(JSON\.parse\()?(?=[\[{\"])")
_ABOUT_THE_SITE = frozenset({"WebSite", "BreadcrumbList", "SiteNavigationElement"})
_WRAPPERS = ("Reactive", "ShallowReactive", "Ref", "ShallowRef")
_MOST_VALUES = 500_000
_DEEPEST = 100


def data_in(response: Response) -> dict[str, Any]:
    """By the id of its script element, or the name of its variable."""
    found: dict[str, Any] = {}
    for script in response.page.document.css("script:not([src])"):
        kind, text = (script.attributes.get("type") or "").lower(), script.text()
        if kind == "application/json" and (data := parse_json(text)) is not NOT_JSON:
            found.setdefault(script.id or "json", _unflattened(data) if _is_flattened(data) else data)
        elif kind in ("", "module") or "javascript" in kind:
            for match in _ASSIGNMENT.finditer(text):
                with contextlib.suppress(ValueError, RecursionError):
                    literal = text[match.end() : json.JSONDecoder().raw_decode(text, match.end())[1]]
                    data = parse_json(json.loads(literal) if match[2] else literal)
                    found |= {match[1]: data} if isinstance(data, dict | list) else {}
    return found | ({LINKED_DATA: things} if (things := linked_data(response)) else {})


def linked_data(response: Response) -> list[Any]:
    blocks = (parse_json(node.text()) for node in response.page.document.css('script[type="application/ld+json" i]'))
    listed = (block.get("@graph", block) if isinstance(block, dict) else block for block in blocks)
    things = (thing for each in listed for thing in (each if isinstance(each, list) else [each]))
    return [each for each in things if isinstance(each, dict) and str(each.get("@type")) not in _ABOUT_THE_SITE]


def as_response(page: Response, data: object) -> Response:
    """The data, as if it had been the answer."""
    headers = (("content-type", "application/json"), *(each for each in page.headers if each[0] == "set-cookie"))
    return Response(page.url, page.status, headers, json.dumps(data).encode())


def _is_flattened(data: object) -> bool:
    """The devalue format: one list of all values, in which objects and lists hold positions."""
    if not isinstance(data, list) or len(data) < 2:
        return False
    if isinstance(data[0], list):
        return len(data[0]) == 2 and data[0][0] in _WRAPPERS
    return isinstance(data[0], dict) and list(data[0].values())[:1] == [1] and not all(map(_is_record, data))


def _is_record(value: object) -> bool:
    return isinstance(value, dict)


def _unflattened(values: list[Any]) -> Any:
    room = _MOST_VALUES  # shared values could otherwise multiply without end

    def at(position: object, above: tuple[object, ...]) -> Any:
        nonlocal room
        room -= 1
        is_known = isinstance(position, int) and 0 <= position < len(values)
        if not is_known or position in above or room < 0 or len(above) > _DEEPEST:
            return None
        value, above = values[position], (*above, position)  # type: ignore[call-overload]
        if isinstance(value, dict):
            return {key: at(inner, above) for key, inner in value.items()}
        if not isinstance(value, list):
            return value
        if value and isinstance(value[0], str):  # a wrapper, a date or a set
            inner = [each if isinstance(each, str) else at(each, above) for each in value[1:]]
            return inner[0] if len(inner) == 1 and value[0] != "Set" else inner
        return [at(inner, above) for inner in value]

    return at(0, ())
