"""Two texts compared line by line, for a page."""

import difflib
from dataclasses import dataclass
from typing import Literal

_CONTEXT_LINES = 3
_MOST_LINES = 5000  # comparing takes quadratic time


@dataclass(frozen=True)
class DiffLine:
    kind: Literal["same", "removed", "added"]
    number: int
    """In the old text if it was removed, and otherwise in the new."""
    text: str


def hunks_between(old: str, new: str) -> list[list[DiffLine]] | None:
    """Each group of changed lines, with a few around it. None if the texts are too long to compare."""
    before, after = (text.replace("\r\n", "\n").removesuffix("\n").split("\n") for text in (old, new))
    if max(len(before), len(after)) > _MOST_LINES:
        return None
    hunks = []
    for group in difflib.SequenceMatcher(None, before, after).get_grouped_opcodes(_CONTEXT_LINES):
        lines = []
        for tag, old_start, old_end, new_start, new_end in group:
            if tag == "equal":
                lines += [DiffLine("same", index + 1, after[index]) for index in range(new_start, new_end)]
            else:
                lines += [DiffLine("removed", index + 1, before[index]) for index in range(old_start, old_end)]
                lines += [DiffLine("added", index + 1, after[index]) for index in range(new_start, new_end)]
        hunks.append(lines)
    return hunks
