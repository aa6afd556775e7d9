"""What the experiments on a read share."""

from dataclasses import dataclass, field

from capabilities.compiler.checks.evidence import Evidence
from capabilities.compiler.draft import Draft
from capabilities.harness.model import Harness
from capabilities.learning.proof.trials import TrialRunner
from capabilities.replay.trials import Trial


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
