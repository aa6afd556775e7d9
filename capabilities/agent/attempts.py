"""What a job has tried on sites, as the server saw it. This, and not the model's word, says what is left undone."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

from capabilities.basics import Json
from capabilities.codecs.tree import as_text
from capabilities.web.text import comparable

AttemptState = Literal["done", "sent", "in_doubt", "waiting", "failed", "misformed", "aside"]
"""`sent` was answered and is not confirmed yet. `misformed` was refused before it began, and can be put right.
`aside` was refused and is no part of the task, so it counts only against a job that has done nothing else."""


@dataclass
class Attempt:
    kind: Literal["run", "visit", "page_write", "lesson"]
    state: AttemptState
    what: str
    site: str = ""
    writes: bool = False
    why: str = ""
    step: int = 0
    run_id: str = ""
    capability: str = ""
    inputs: dict[str, str] = field(default_factory=dict)
    requests: list[str] = field(default_factory=list)
    """Of its writes, each as a method and an address."""
    fingerprints: list[str] = field(default_factory=list)
    has_left: bool = False
    """A write of its own may have reached the site."""
    is_declared: bool = False
    """It is done on the caller's word."""
    answer: Json | None = None
    """Of a lesson: its `input` and `result`. A run's are in the ledger."""

    @property
    def is_unconfirmed(self) -> bool:
        """A write from the browser. No run stands for it, so only a lesson or the caller can settle it."""
        return self.kind == "page_write" and self.state in ("sent", "in_doubt")

    @property
    def may_have_landed(self) -> bool:
        return self.has_left and not (self.kind == "page_write" and self.state == "failed")

    def declare(self, *, has_landed: bool) -> None:
        self.state, self.has_left, self.is_declared = "done" if has_landed else "failed", has_landed, has_landed
        self.why = "the caller says that it did not land, so it can be sent again."

    def makes_good(self, earlier: "Attempt") -> bool:
        """A success with other values is another part of the task, and leaves that failure standing."""
        if self.state != "done" or earlier.site not in ("", self.site):
            return False
        if earlier.kind == "visit" or not earlier.site:
            return True
        if self.kind == "visit" or self.writes != earlier.writes:
            return False
        if earlier.kind == "page_write" or (self.kind == "page_write" and earlier.state != "misformed"):
            return bool(earlier.requests) and set(earlier.requests) <= set(self.requests) and self._is_like(earlier)
        if earlier.state == "misformed":
            return self.kind != "run" or self.capability == earlier.capability or not self.writes
        is_that_write = not self.writes or self.kind == "lesson" or self.capability == earlier.capability
        return is_that_write and set(earlier.inputs.values()) <= set(self.inputs.values())

    def _is_like(self, earlier: "Attempt") -> bool:
        """What the site itself refused may be corrected. What was held back has to be sent as it was."""
        return earlier.has_left or set(earlier.fingerprints) <= set(self.fingerprints)


def compared(inputs: Mapping[str, object]) -> dict[str, str]:
    return {name: comparable(as_text(value)) for name, value in inputs.items() if value is not None}


def unresolved(attempts: Sequence[Attempt]) -> list[str]:
    has_done_any = any(attempt.state == "done" for attempt in attempts)
    ends = []
    for place, attempt in enumerate(attempts):
        if attempt.state == "done" or (attempt.state == "aside" and has_done_any):
            continue
        if attempt.state in ("sent", "in_doubt") or not any(
            later.makes_good(attempt) for later in attempts[place + 1 :]
        ):
            ends.append(f"{attempt.what}: {attempt.why}")
    return list(dict.fromkeys(ends))


def was_sent_before(attempts: Sequence[Attempt], fingerprints: Sequence[str]) -> bool:
    sent = {each for attempt in attempts if attempt.may_have_landed for each in attempt.fingerprints}
    return bool(fingerprints) and sent.issuperset(fingerprints)


def same_write_in(attempts: Sequence[Attempt], capability: str, inputs: Mapping[str, str]) -> Attempt | None:
    """A demonstration counts: it was really sent."""
    like = (
        attempt
        for attempt in attempts
        if attempt.writes and (attempt.capability, attempt.inputs) == (capability, inputs)
    )
    return next((attempt for attempt in like if attempt.state == "waiting" or attempt.may_have_landed), None)
