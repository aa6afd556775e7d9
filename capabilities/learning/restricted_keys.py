"""A key that may not write by itself must not get a write sent by calling it a read."""

from collections.abc import Mapping
from dataclasses import replace

from capabilities.basics import Caller
from capabilities.compiler.draft import Draft
from capabilities.compiler.effects import is_plain_read
from capabilities.errors import Problem
from capabilities.harness.model import Harness, Operation
from capabilities.harness.values import LiteralKeys, Node
from capabilities.replay.requests import build_request
from capabilities.replay.values import Scope


class _Blank(Scope):
    def data(self, value: object) -> object:
        return "x" if isinstance(value, Node) and not isinstance(value, LiteralKeys) else super().data(value)

    def fields(self, fields: Mapping[str, object]) -> dict[str, object]:
        return {name: self.data(value) for name, value in fields.items()}


def doubtful_read(harness: Harness) -> str | None:
    """Something that the harness calls a read, and that may not be one."""
    extras = filter(None, [harness.sign_in.witness if harness.sign_in else None, harness.repair])
    for operation in (*harness.operations, *extras):
        if operation.effect == "read" and (operation.permits or not _is_surely_read(operation)):
            return operation.permits[0][:100] if operation.permits else f"{operation.method} {operation.id!r}"
    return None


def refuse_disguised_writes(caller: Caller, harness: Harness) -> None:
    if caller.is_restricted and (what := doubtful_read(harness)):
        cause = f"This key may not write, so its word does not make {what} a read."
        raise Problem("forbidden", f"{cause} Teach it as a write, or have the operator teach it.")


def within_rights(caller: Caller, draft: Draft) -> Draft:
    """Proving sends a draft's reads and its witnesses."""
    if not caller.is_restricted:
        return draft
    draft = replace(draft, harness=_without_permits(draft.harness), other_form=_without_permits(draft.other_form))
    refuse_disguised_writes(caller, draft.harness)
    return replace(
        draft, access=replace(draft.access, witnesses=tuple(filter(_is_surely_read, draft.access.witnesses)))
    )


def _without_permits(harness: Harness) -> Harness:
    def plain(operation: Operation) -> Operation:
        return operation.model_copy(update={"permits": ()}) if operation.effect == "read" else operation

    operations, repair = tuple(map(plain, harness.operations)), harness.repair and plain(harness.repair)
    return harness.model_copy(update={"operations": operations, "repair": repair})


def _is_surely_read(operation: Operation) -> bool:
    if not isinstance(operation.url, str):
        return operation.method in ("GET", "HEAD")
    return is_plain_read(build_request(operation, operation.url, _Blank({}, lambda name: "x")))
