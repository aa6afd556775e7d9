"""The writes that a job has shown in place of sending them. A resume may approve each by itself, for one sending."""

from collections.abc import Sequence
from dataclasses import dataclass

from capabilities.basics import digest_of

MOST_HELD = 100
_LONGEST_PREVIEW = 20_000


@dataclass
class HeldJobWrite:
    """A job's row holds these by their fields' names."""

    id: str
    """A digest of exactly what would be sent, so that an approval fits no other write."""
    what: str
    preview: str
    is_approved: bool = False


def held_id(*exact_write: object) -> str:
    return f"write_{digest_of(*exact_write)[:32]}"


def hold(held: list[HeldJobWrite], write: HeldJobWrite) -> None:
    """What cannot be shown whole cannot be approved. A job's row is stored at each step, so the list is bounded."""
    if len(held) < MOST_HELD and len(write.preview) <= _LONGEST_PREVIEW and all(each.id != write.id for each in held):
        held.append(write)


def is_approved(held: Sequence[HeldJobWrite], write_id: str) -> bool:
    return any(each.id == write_id and each.is_approved for each in held)


def release(held: list[HeldJobWrite], write_id: str) -> None:
    """Forget a write that is being sent, which uses up its approval."""
    held[:] = [each for each in held if each.id != write_id]
