"""The three query languages that a harness may use, compiled once. Each raises ValueError on bad syntax."""

import json
import re
from functools import lru_cache
from typing import Any

import jsonpath_rfc9535
import re2
from selectolax.lexbor import LexborHTMLParser, SelectolaxError

from capabilities.codecs.tree import JsonPath

_PLAIN_PATH = re.compile(r"\$(?:\.[A-Za-z_][A-Za-z0-9_]*|\[\*\])*")
_QUIET = re2.Options()
_QUIET.log_errors = False


class _JsonPathWithoutRegexes(jsonpath_rfc9535.JSONPathEnvironment):
    """Leaves out match() and search(), which backtrack, so that one pattern cannot stall the server."""

    def setup_function_extensions(self) -> None:
        super().setup_function_extensions()
        del self.function_extensions["match"], self.function_extensions["search"]


_JSONPATH = _JsonPathWithoutRegexes()


@lru_cache(maxsize=4096)
def json_query(path: str) -> jsonpath_rfc9535.JSONPathQuery:
    try:
        return _JSONPATH.compile(path)
    except jsonpath_rfc9535.JSONPathError as error:
        raise ValueError(f"not a JSONPath such as $.items[*].id: {error.args[0]}") from None


@lru_cache(maxsize=4096)
def _plain_steps(path: str) -> tuple[str | None, ...] | None:
    """Split a path that has only names and wildcards. A step of None is a wildcard."""
    if not _PLAIN_PATH.fullmatch(path):
        return None
    return tuple(name or None for name in re.findall(r"\.(\w+)|\[\*\]", path))


def json_values(path: str, data: Any) -> list[Any]:
    """Find the values at a JSONPath. A plain path is walked here, in a fifth of the library's time."""
    if (steps := _plain_steps(path)) is None:
        return list(json_query(path).find(data).values())
    found = [data]
    for name in steps:
        if name:
            found = [each[name] for each in found if isinstance(each, dict) and name in each]
        else:
            parents, found = found, []
            for each in parents:
                if isinstance(each, dict | list):
                    found += each.values() if isinstance(each, dict) else each
    return found


@lru_cache(maxsize=4096)
def regex(pattern: str) -> Any:
    """RE2 runs in linear time, so no harness's pattern can stall the server."""
    try:
        return re2.compile(pattern, _QUIET)
    except re2.error as error:
        raise ValueError(f"not an RE2 pattern: {error.args[0].decode(errors='replace')}") from None


def check_selector(selector: str) -> None:
    try:
        LexborHTMLParser("").css(selector)
    except SelectolaxError:
        raise ValueError("not a CSS selector such as ul.results > li") from None


def is_json_path(query: str) -> bool:
    return query.startswith("$")


def to_json_path(path: JsonPath) -> str:
    def step(key: str | int) -> str:
        plain = isinstance(key, str) and re.fullmatch(r"[A-Za-z_][A-Za-z0-9_]*", key)
        return f".{key}" if plain else f"[{json.dumps(key, ensure_ascii=False)}]"

    return "$" + "".join(map(step, path))


def every(path: JsonPath) -> str:
    """The JSONPath of this place in each item of the lists on the way."""
    return "$" + "".join("[*]" if isinstance(key, int) else to_json_path((key,))[1:] for key in path)
