"""Find the tool that fetches a given address, and the inputs with which it does."""

import contextlib
from collections.abc import Iterable
from itertools import permutations
from urllib.parse import parse_qsl, unquote, urlsplit

from capabilities.errors import Problem
from capabilities.harness.slots import check_inputs
from capabilities.harness.values import Scalar, bindings_in
from capabilities.registry.capability import Capability
from capabilities.replay.requests import build_request
from capabilities.replay.values import Scope
from capabilities.web.urls import identity, origin_of

_MOST_INPUTS, _MOST_VALUES = 2, 8


def tool_for_url(url: str, capabilities: Iterable[Capability]) -> tuple[Capability, dict[str, Scalar]] | None:
    parts = urlsplit(url)
    segments = unquote(parts.path).split("/")
    values = [*(value for _, value in parse_qsl(parts.query)), *reversed(segments), segments[-1].rpartition(".")[0]]
    for capability in capabilities:
        harness, (operation, *others) = capability.harness, capability.harness.operations
        needed = [name for name, slot in harness.inputs.items() if slot.is_required]
        is_plain = operation.method == "GET" and not (
            others or harness.writes or operation.actions or bindings_in(operation)
        )
        if (
            not is_plain
            or capability.quarantine
            or len(needed) > _MOST_INPUTS
            or origin_of(str(operation.url)) != origin_of(url)
        ):
            continue
        for chosen in permutations(list(dict.fromkeys(filter(None, values)))[:_MOST_VALUES], len(needed)):
            with contextlib.suppress(Problem):
                inputs = check_inputs(harness.inputs, dict(zip(needed, chosen, strict=True)))
                if identity(build_request(operation, str(operation.url), Scope(inputs, str)).url) == identity(url):
                    return capability, {name: inputs[name] for name in needed}
    return None
