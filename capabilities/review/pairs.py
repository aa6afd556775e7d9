"""Match the parts of an old version with those of a new one, and tell where two parts differ."""

import json
from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from typing import Any, TypeVar

from capabilities.harness.model import Harness, Operation
from capabilities.harness.values import KeyPath, Node

T = TypeVar("T")
ABSENT = object()
"""In place of a value that one version lacks. Null is a value."""


def pair_up(old: Sequence[T], new: Sequence[T], *keys: Callable[[T], Hashable]) -> dict[int, int]:
    """For each new position, the old one with the same key. A later key pairs only what the earlier ones left."""
    pairs: dict[int, int] = {}
    for key in keys:
        taken, free = set(pairs.values()), defaultdict(list)
        for index, each in enumerate(old):
            if index not in taken:
                free[key(each)].append(index)
        for index, each in enumerate(new):
            if index not in pairs and (candidates := free[key(each)]):
                pairs[index] = candidates.pop(0)
    return pairs


def document(node: Node, *without: str) -> dict[str, Any]:
    return {key: value for key, value in node.to_document().items() if key not in without}


def spelled(data: object) -> str:
    """Data as text, whatever the order of its keys. Python's own comparison takes true for 1."""
    return json.dumps(data, sort_keys=True, ensure_ascii=False, default=Node.to_document)


def differences(old: object, new: object, path: KeyPath = ()) -> list[KeyPath]:
    if not (isinstance(old, dict) and isinstance(new, dict)):
        return [] if spelled(old) == spelled(new) else [path]
    found: list[KeyPath] = []
    for key in new | old:
        found += differences(old[key], new[key], (*path, key)) if key in old and key in new else [(*path, key)]
    return found


def value_at(data: Any, path: KeyPath) -> object:
    for key in path:
        if key not in data:
            return ABSENT
        data = data[key]
    return data


def described(old: object, new: object) -> str:
    """What became of a value, leaving out the parts that are as they were."""
    if old is ABSENT:
        return f"now {spelled(new)}"
    if new is ABSENT:
        return f"no longer {spelled(old)}"
    if isinstance(old, dict) and isinstance(new, dict):
        paths = differences(old, new)
        return "; ".join(f"{dotted(path)}: {described(value_at(old, path), value_at(new, path))}" for path in paths)
    if isinstance(old, list) and isinstance(new, list):
        return _described_list(old, new)
    return f"{spelled(old)} → {spelled(new)}"


def _described_list(old: list[object], new: list[object]) -> str:
    pairs = pair_up(old, new, spelled)
    kept = set(pairs.values())
    lost = [each for index, each in enumerate(old) if index not in kept]
    gained = [each for index, each in enumerate(new) if index not in pairs]
    if len(lost) == len(gained) == 1:
        return described(lost[0], gained[0])
    parts = [f"{verb} {spelled(items)[1:-1]}" for verb, items in (("loses", lost), ("gains", gained)) if items]
    return ", and ".join(parts) or f"now in the order {spelled(new)}"


def dotted(path: KeyPath) -> str:
    return ".".join(map(str, path))


def requests_of(harness: Harness) -> dict[KeyPath, Operation]:
    """Every operation that a tool may send, by its place."""
    found: dict[KeyPath, Operation] = {("operations", index): each for index, each in enumerate(harness.operations)}
    if harness.sign_in and harness.sign_in.witness:
        found["signIn", "witness"] = harness.sign_in.witness
    if harness.repair:
        found["repair",] = harness.repair
    return found


def address_of(operation: Operation) -> str:
    parts = [each if isinstance(each, str) else spelled(each) for each in (operation.url, *operation.path)]
    return f"{operation.method} {'/'.join(parts)}"
