"""Match the parts of an old version with those of a new one, and tell where two parts differ."""

import json
from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from typing import Any, TypeVar

from capabilities.harness.model import Harness, Operation
from capabilities.harness.values import KeyPath, Node

T = TypeVar("T")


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


def with_ids_of(new: Harness, old: Harness) -> Harness:
    """The old harness, with each operation under the id that it has in the new one."""
    pairs = pair_up(
        old.operations, new.operations, lambda op: op.id, lambda op: spelled(document(op, "id")), address_of
    )
    ids = {old.operations[was].id: new.operations[now].id for now, was in pairs.items()}

    def renamed(node: Any, key: str) -> Any:
        return node and node.model_copy(update={key: ids.get(getattr(node, key), getattr(node, key))})

    operations = [op.model_copy(update={"prefill": renamed(op.prefill, "source")}) for op in old.operations]
    parts = {
        "operations": tuple(renamed(each, "id") for each in operations),
        "bindings": {name: renamed(each, "source") for name, each in old.bindings.items()},
        "guards": tuple(renamed(each, "before") for each in old.guards),
        "outcome": tuple(renamed(each, "source") for each in old.outcome),
    }
    return old.model_copy(update=parts)
