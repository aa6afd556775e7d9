"""Check a harness's claim that an operation only reads, where its author's word is not enough."""

from collections.abc import Callable

from capabilities.effects.classification import is_plain_read
from capabilities.harness.model import Harness, Operation
from capabilities.web.messages import Request

RequestBuilder = Callable[[Operation, str], Request]
"""Gives an operation's request to a URL, with placeholders for its values. Replay does that, and lies above this."""


def doubtful_read(harness: Harness, build: RequestBuilder) -> str | None:
    """Name the first thing that the harness calls a read and that may not be one."""
    witness = harness.sign_in.witness if harness.sign_in else None
    for operation in (*harness.operations, witness, harness.repair):
        if operation is None or operation.effect != "read":
            continue
        if operation.permits:
            return operation.permits[0][:100]
        if not is_surely_read(operation, build):
            return f"{operation.method} {operation.id!r}"
    return None


def is_surely_read(operation: Operation, build: RequestBuilder) -> bool:
    if not isinstance(operation.url, str):  # the site gives the address, so only the method is known
        return operation.method in ("GET", "HEAD")
    return is_plain_read(build(operation, operation.url))
