"""What a review says. Our own words and a file's are kept apart, so that each output can quote the file's."""

from dataclasses import dataclass
from typing import Literal, get_args

from pydantic import BaseModel

from capabilities.harness.values import KeyPath

FindingKind = Literal["unread", "write", "secret", "origin", "check", "removed", "change", "error"]
"""In the order of a review. Errors come last, since one file may have fifty."""
_LONGEST_QUOTE = 400


@dataclass(frozen=True)
class HarnessChange:
    """A finding before it has a file and a line."""

    kind: FindingKind
    place: KeyPath
    message: str
    quote: str = ""
    is_in_old: bool = False
    explains: tuple[KeyPath, ...] | None = None
    """The places whose differences need no further finding. By default, its own."""

    @property
    def explained_places(self) -> tuple[KeyPath, ...]:
        return (self.place,) if self.explains is None else self.explains


class ReviewFinding(BaseModel, frozen=True):
    kind: FindingKind
    file: str
    line: int = 1
    column: int = 1
    side: Literal["old", "new"] = "new"
    """Which version the file and the line are of. What was removed is in the old one."""
    message: str
    """Never holds a file's text."""
    quote: str = ""

    @property
    def order(self) -> tuple[int, str, int, int]:
        return get_args(FindingKind).index(self.kind), self.file, self.line, self.column


class PackReview(BaseModel, frozen=True):
    findings: list[ReviewFinding]
    left_out: list[str]
    """Changed YAML files that are no part of the pack."""

    @property
    def summary(self) -> str:
        count = len(self.findings)
        return f"{count or 'No'} finding{'' if count == 1 else 's'}."


def visible(text: str) -> str:
    """A file's text on one line, with every character spelled out that would hide or reorder others."""
    cut = text if len(text) <= _LONGEST_QUOTE else text[:_LONGEST_QUOTE] + "…"
    return "".join(each if each.isprintable() else each.encode("unicode_escape").decode() for each in cut)
