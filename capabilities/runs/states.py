"""The one table of run statuses and the moves between them."""

from typing import Literal

Status = Literal["accepted", "working", "succeeded", "failed", "cancelled"]

TRANSITIONS: dict[Status, frozenset[Status]] = {
    "accepted": frozenset({"working", "failed", "cancelled"}),
    "working": frozenset({"succeeded", "failed", "cancelled"}),
    "succeeded": frozenset(),
    "failed": frozenset(),
    "cancelled": frozenset(),
}
UNFINISHED = tuple(status for status, moves in TRANSITIONS.items() if moves)


class IllegalMove(RuntimeError):
    """A fault in this program, never in a caller's request."""
