"""Data that a page carries for its own scripts, or for search engines."""

import contextlib
import json
import re
from collections.abc import Iterator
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
    """Find the data in a page's scripts, each by the id of its element or the name of its variable."""
    found: dict[str, Any] = {}
    for script in response.page.document.css("script:not([src])"):
        kind, text = (script.attributes.get("type") or "").lower(), script.text()
        if kind == "application/json" and (data := parse_json(text)) is not NOT_JSON:
            found.setdefault(script.id or "json", _unflattened(data) if _is_flattened(data) else data)
        elif kind in ("", "module") or "javascript" in kind:
            found.update(_assignments(text))
    if things := linked_data(response):
        found[LINKED_DATA] = things
    return found


def _assignments(script: str) -> Iterator[tuple[str, Any]]:
    for match in _ASSIGNMENT.finditer(script):
        name, is_quoted = match[1], match[2]
        with contextlib.suppress(ValueError, RecursionError):
            end = json.JSONDecoder().raw_decode(script, match.end())[1]
            literal = script[match.end() : end]
            data = parse_json(json.loads(literal) if is_quoted else literal)
            if isinstance(data, dict | list):
                yield name, data


def linked_data(response: Response) -> list[Any]:
    """The things that a page describes in JSON-LD, apart from the site itself."""
    things = []
    for script in response.page.document.css('script[type="application/ld+json" i]'):
        block = parse_json(script.text())
        if isinstance(block, dict):
            block = block.get("@graph", block)
        things += block if isinstance(block, list) else [block]
    return [each for each in things if isinstance(each, dict) and str(each.get("@type")) not in _ABOUT_THE_SITE]


def as_response(page: Response, data: object) -> Response:
    """Make a response that holds this data, as if it had been the answer."""
    headers = (("content-type", "application/json"), *(each for each in page.headers if each[0] == "set-cookie"))
    return Response(page.url, page.status, headers, json.dumps(data).encode())


def _is_flattened(data: object) -> bool:
    """Whether this is in the devalue format: one list of all values, in which objects and lists hold positions."""
    if not isinstance(data, list) or len(data) < 2:
        return False
    if isinstance(data[0], list):
        return len(data[0]) == 2 and data[0][0] in _WRAPPERS
    is_list_of_records = all(isinstance(each, dict) for each in data)
    return isinstance(data[0], dict) and list(data[0].values())[:1] == [1] and not is_list_of_records


def _unflattened(values: list[Any]) -> Any:
    budget = _MOST_VALUES  # shared values could otherwise multiply without end

    def at(position: object, above: tuple[object, ...]) -> Any:
        nonlocal budget
        budget -= 1
        is_known = isinstance(position, int) and 0 <= position < len(values)
        if not is_known or position in above or budget < 0 or len(above) > _DEEPEST:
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
