"""Prove what can be proved of a write without sending it: the reads that come before it."""

from capabilities.compiler.draft import Draft
from capabilities.harness.phases import opening_of
from capabilities.learning.proof.signed_out import compare_signed_out
from capabilities.learning.proof.trials import TrialRunner
from capabilities.registry.capability import Revision


async def prove_write(draft: Draft, trials: TrialRunner) -> Revision:
    """Return a candidate, whatever the reads show: the tool's first run is its first test."""
    harness = draft.harness
    verdict = "Learning sends no write, so the first run will be its first test."
    notes: list[str] = []
    if reads := opening_of(harness):
        example = await trials.run(reads)
        if example.problem:
            verdict += " The reads before it did not work for the example, which may be used up: "
            verdict += example.problem.message
        elif reads.sign_in:
            harness, notes = await compare_signed_out(draft, reads, example, trials)
    return Revision(harness, "candidate", [verdict, *draft.check_notes, *notes, *draft.notes], draft.dropped)
