"""Find the tool that fetches a given address, and the inputs with which it does."""

import contextlib
from collections.abc import Iterable
from itertools import permutations
from urllib.parse import parse_qsl, unquote, urlsplit

from capabilities.errors import Problem
from capabilities.harness.model import Harness
from capabilities.harness.slots import check_inputs
from capabilities.harness.values import Scalar, bindings_in
from capabilities.registry.capability import Capability
from capabilities.replay.requests import build_request
from capabilities.replay.values import Scope
from capabilities.web.urls import identity, origin_of

# Every way to give the values to the inputs is tried, so both are few.
_MOST_INPUTS = 2
_MOST_VALUES = 8


def tool_for_url(url: str, capabilities: Iterable[Capability]) -> tuple[Capability, dict[str, Scalar]] | None:
    values = _values_in(url)[:_MOST_VALUES]
    for capability in capabilities:
        harness = capability.harness
        required = [name for name, slot in harness.inputs.items() if slot.is_required]
        if capability.quarantine or len(required) > _MOST_INPUTS or not _is_one_get(harness, origin_of(url)):
            continue
        operation = harness.operations[0]
        for chosen in permutations(values, len(required)):
            with contextlib.suppress(Problem):
                inputs = check_inputs(harness.inputs, dict(zip(required, chosen, strict=True)))
                request = build_request(operation, str(operation.url), Scope(inputs, str))
                if identity(request.url) == identity(url):
                    return capability, {name: inputs[name] for name in required}
    return None


def _values_in(url: str) -> list[str]:
    """The parts of an address that may be inputs, likeliest first."""
    parts = urlsplit(url)
    segments = unquote(parts.path).split("/")
    values = [*(value for _, value in parse_qsl(parts.query)), *reversed(segments), segments[-1].rpartition(".")[0]]
    return [value for value in dict.fromkeys(values) if value]


def _is_one_get(harness: Harness, origin: str) -> bool:
    operation, *others = harness.operations
    if others or harness.writes or operation.actions or bindings_in(operation):
        return False
    return operation.method == "GET" and origin_of(str(operation.url)) == origin
