"""The one table of run statuses and the moves between them."""

from typing import Literal

Status = Literal["accepted", "working", "input_required", "succeeded", "failed", "cancelled", "expired"]

TRANSITIONS: dict[Status, frozenset[Status]] = {
    "accepted": frozenset({"working", "failed", "cancelled"}),
    "working": frozenset({"input_required", "succeeded", "failed", "cancelled"}),
    "input_required": frozenset({"working", "cancelled", "expired"}),
    "succeeded": frozenset(),
    "failed": frozenset(),
    "cancelled": frozenset(),
    "expired": frozenset(),
}
IN_MOTION = ("accepted", "working")


class IllegalMove(RuntimeError):
    """A fault in this program, never in a caller's request."""
