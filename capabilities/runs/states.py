"""The one table of run statuses and the moves between them."""

from typing import Literal

RunStatus = Literal[
    "accepted", "working", "input_required", "succeeded", "failed", "outcome_unknown", "cancelled", "expired"
]

TRANSITIONS: dict[RunStatus, frozenset[RunStatus]] = {
    "accepted": frozenset({"working", "failed", "cancelled"}),
    "working": frozenset({"input_required", "succeeded", "failed", "outcome_unknown", "cancelled"}),
    "input_required": frozenset({"working", "cancelled", "expired"}),
    "outcome_unknown": frozenset({"succeeded", "failed"}),
    "succeeded": frozenset(),
    "failed": frozenset(),
    "cancelled": frozenset(),
    "expired": frozenset(),
}
IN_PROGRESS = ("accepted", "working")
UNFINISHED: tuple[RunStatus, ...] = ("accepted", "working", "input_required")
FINAL = tuple(status for status, moves in TRANSITIONS.items() if not moves)


class IllegalMove(RuntimeError):
    """A fault in this program, never in a caller's request."""
