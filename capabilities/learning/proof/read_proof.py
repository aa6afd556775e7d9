"""What the experiments on a read share."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from capabilities.compiler.checks.evidence import Evidence
from capabilities.compiler.draft import Draft
from capabilities.harness.model import Harness
from capabilities.learning.proof.other_inputs import OtherInputs
from capabilities.learning.proof.trials import TrialRunner
from capabilities.recording.model import Recording
from capabilities.replay.trials import Trial
from capabilities.web.messages import Response


@dataclass(frozen=True)
class RepeatedRead:
    """Other inputs and, if the page was driven with them, what it did."""

    inputs: OtherInputs
    recording: Recording | None = None
    telling: frozenset[str] = frozenset()
    """The words that this page showed, and the example's did not."""
    examples_telling: frozenset[str] = frozenset()
    is_real: bool = False
    """The page is known to be an answer, whatever the tool makes of these inputs."""


@dataclass
class ReadProof:
    """One draft's proof so far. An experiment may replace `harness` and `evidence`, and add to `notes`."""

    draft: Draft
    trials: TrialRunner
    example: Trial
    """The draft's run with its examples, which succeeded."""
    harness: Harness
    evidence: Evidence
    notes: list[str] = field(default_factory=list)
    repeated: Sequence[RepeatedRead] = ()
    other_answers: list[tuple[Mapping[str, object], Trial]] = field(default_factory=list)
    """Other inputs that the draft has answered, with that run."""
    further_pages: list[tuple[Mapping[str, object], Response]] = field(default_factory=list)
    """Pages of the list that trials have had, with their inputs."""
    matches_the_page: bool = False
    """For other inputs, it gave what the page gave."""

    async def gives_the_same(self, changed: Harness) -> bool:
        """Whether a changed harness has the very same answers, for the example and for the other inputs."""
        for inputs, trial in [(self.harness.examples, self.example), *self.other_answers]:
            if (await self.trials.run(changed, inputs)).fingerprint != trial.fingerprint:
                return False
        return True
