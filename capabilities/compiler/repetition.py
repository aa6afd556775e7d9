"""What the experiments need in order to do a task again with other inputs."""

from collections.abc import Mapping
from dataclasses import dataclass

from capabilities.compiler.lesson import Inputs
from capabilities.compiler.matching.peers import Place, Position
from capabilities.effects.rehearsal import Rehearsal
from capabilities.harness.model import Operation
from capabilities.harness.values import Scalar
from capabilities.web.messages import Response


@dataclass(frozen=True)
class InputPlan:
    example: Scalar
    others: tuple[Scalar, ...]
    """Other values that the recording suggests, the likeliest first."""
    positions: tuple[Position, ...] = ()
    """Where to look for more in the site's live answers."""
    is_made_up: bool = False
    """Only the write carries it, so any value will do."""


@dataclass(frozen=True)
class VisitPlan:
    operation: Operation
    """The teacher's actions, as a read."""
    rehearsal: Rehearsal
    last_page: Response
    as_write: Operation | None = None
    """For a write that a browser can count and send once."""


@dataclass(frozen=True)
class RepetitionPlan:
    inputs: Mapping[str, InputPlan]
    offered: tuple[Inputs, ...]
    """The teacher's further examples."""
    filled_places: frozenset[Place]
    """Those that had a value in the demonstration. A record that fills others tests more."""
    visit: VisitPlan | None
    """None if the recording has no actions that can be repeated."""
