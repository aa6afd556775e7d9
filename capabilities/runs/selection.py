"""`select`: trim a result to some of its parts, keeping its shape."""

import re
from typing import Any

from capabilities.basics import Json

_SelectStep = str | slice
_SelectPath = tuple[_SelectStep, ...]
_NOTHING: Any = object()
_TOKEN = re.compile(r"\.?(?:([^.\[\]{},]+)|\[(\*|-?\d{0,9}:-?\d{0,9}|-?\d{0,9})\]|\{([^{}]+)\}$)")


def _slice(text: str) -> slice:
    if ":" in text:
        return slice(*(int(bound) if bound else None for bound in text.split(":")))
    return slice(None) if text in ("", "*") else slice(int(text), int(text) + 1 or None)


def _parse(expression: str) -> list[_SelectPath]:
    text, path = expression.strip().removeprefix("$"), list[_SelectStep]()
    while text:
        token = _TOKEN.match(text)
        if not token:
            break
        name, bounds, group = token.groups()
        if group:
            return [(*path, *rest) for member in group.split(",") for rest in _parse(member)]
        path.append(name.strip() if name else _slice(bounds))
        text = text[token.end() :]
    if text or not path or len(expression) > 500:
        raise ValueError(
            f"cannot read {expression[:80]!r}; write paths such as title, items[].{{name,price}} or text[0:2000]"
        )
    return [tuple(path)]


def check_selection(expressions: list[str]) -> list[str]:
    for expression in expressions:
        _parse(expression)
    return expressions


def _pick(data: Any, paths: list[_SelectPath]) -> Any:
    if () in paths:
        return data
    if isinstance(data, dict):
        picked = {
            key: _pick(value, rest) for key, value in data.items() if (rest := [p[1:] for p in paths if p[0] == key])
        }
        return {key: value for key, value in picked.items() if value is not _NOTHING} or _NOTHING
    if isinstance(data, str):
        return next((data[path[0]] for path in paths if len(path) == 1 and isinstance(path[0], slice)), _NOTHING)
    if not isinstance(data, list):
        return _NOTHING
    wanted: dict[int, list[_SelectPath]] = {}
    for path in paths:
        # `items.name` can only mean `items[].name`.
        bounds, inner = (path[0], path[1:]) if isinstance(path[0], slice) else (slice(None), path)
        for index in range(len(data))[bounds]:
            wanted.setdefault(index, []).append(inner)
    items = [_pick(data[index], wanted[index]) for index in sorted(wanted)]
    if items and all(item is _NOTHING for item in items):
        return _NOTHING
    return [{} if item is _NOTHING else item for item in items]


def _miss(result: Json, path: _SelectPath) -> str:
    """The first name on the path that is not there, and the names that are."""
    level: list[Any] = [result]
    names = [step for step in path if isinstance(step, str)]
    for name in names:
        while any(isinstance(each, list) for each in level):
            level = [item for each in level for item in (each if isinstance(each, list) else [each])]
        known = {key: None for each in level if isinstance(each, dict) for key in each}
        if name not in known:
            return f"{'.'.join(names)} (there is: {', '.join(list(known)[:30])[:400] or 'no field'})"
        level = [each[name] for each in level if isinstance(each, dict) and name in each]
    return f"{'.'.join(names)} (it is not a list)"


def select(result: Json, expressions: list[str]) -> tuple[Json, list[str]]:
    """The trimmed result, and a remark on each path that found nothing."""
    paths = [path for expression in expressions for path in _parse(expression)]
    picked = _pick(result, paths)
    return ({} if picked is _NOTHING else picked), [_miss(result, p) for p in paths if _pick(result, [p]) is _NOTHING]
