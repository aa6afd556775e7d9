"""What the teacher says about a recording, and what experiments have found since."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Literal

from capabilities.compiler.output_example import Example
from capabilities.harness.values import Scalar
from capabilities.recording.model import Recording
from capabilities.web.messages import Request, Response

Inputs = Mapping[str, Scalar]
Report = Callable[[str, int, int], None]
"""Is told a stage, and how much of how much is done."""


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
class Repetition:
    """The task, done again with other inputs. A write was stopped, and the page given the demonstration's answer."""

    inputs: Inputs
    recording: Recording


@dataclass(frozen=True)
class LaterRead:
    """What the site answered to a read that was sent after the demonstration's write."""

    request: Request
    """As it was recorded, or as the compiler proposed it."""
    response: Response
    at: float
    control: Inputs = field(default_factory=dict)
    """If given, it was sent with these values, which nobody has written, in place of the examples."""


@dataclass(frozen=True)
class Findings:
    """What experiments have added to the demonstration."""

    repetitions: tuple[Repetition, ...] = ()
    later_reads: tuple[LaterRead, ...] = ()
    """Reads that were sent after the demonstration's write, to see which of them shows it."""
    plain_pages: tuple[tuple[str, Response], ...] = ()
    """The address of each page that the recording has only in a framework's format, with the plain page there."""


@dataclass(frozen=True)
class Lesson:
    inputs: Inputs = field(default_factory=dict)
    goal: str = ""
    title: str = ""
    effect: Literal["read", "write"] | None = None
    account: SignedInWith = field(default_factory=SignedInWith)
    report: Report = unreported
    findings: Findings = field(default_factory=Findings)
    examples: tuple[Inputs, ...] = ()
    """Other real inputs that the teacher offers for the experiments."""
    outputs: Example | None = None
