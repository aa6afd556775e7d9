"""What the teacher says about a recording."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Literal

from capabilities.harness.values import Scalar

Inputs = Mapping[str, Scalar]


@dataclass(frozen=True)
class SignedInWith:
    """What the recorded browser had from the vault."""

    fields: Mapping[str, str] = field(default_factory=dict, repr=False)
    hidden: frozenset[str] = field(default=frozenset(), repr=False)
    kept_origin: str = ""
    """The site whose kept session it began with."""
    sign_in_after: float = 0
    """A password that was sent before this time was not the sign-in."""


def unreported(stage: str, done: int, total: int) -> None:
    pass


@dataclass(frozen=True)
class Lesson:
    inputs: Inputs = field(default_factory=dict)
    goal: str = ""
    title: str = ""
    effect: Literal["read", "write"] | None = None
    account: SignedInWith = field(default_factory=SignedInWith)
    report: Callable[[str, int, int], None] = unreported
    """Is told how far the compiler has come."""
    other_inputs: tuple[Inputs, ...] = ()
    """The inputs of the second and each further recording, if they are known."""
