"""Prove what can be proved of a write without sending it: the reads that come before it."""

from capabilities.compiler.draft import Draft
from capabilities.compiler.emit.browser_floor import with_write_in_browser
from capabilities.compiler.repetition import VisitPlan
from capabilities.errors import Problem
from capabilities.harness.model import Harness
from capabilities.harness.phases import opening_of
from capabilities.learning.proof.confirming_read import try_confirming_read
from capabilities.learning.proof.outputs import with_outputs
from capabilities.learning.proof.rehearsed_writes import Mismatch, find_mismatch, rehearse
from capabilities.learning.proof.scans import with_scans
from capabilities.learning.proof.signed_out import compare_signed_out
from capabilities.learning.proof.trials import TrialRunner
from capabilities.registry.capability import Revision


async def prove_write(draft: Draft, trials: TrialRunner) -> Revision:
    """Return a candidate, whatever the reads show: the tool's first run is its first test."""
    draft, rehearsed = await rehearse(draft, trials)
    draft = await try_confirming_read(draft, trials)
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
        harness = await with_scans(harness, opening_of(harness) or reads, trials, draft.script_names)
    if not rehearsed:
        notes.append("It was not rehearsed on another record. `explain` says why.")
    if mismatch := await find_mismatch(harness, rehearsed, trials):
        harness, note = _instead_of_http(harness, mismatch, rehearsed[0].visit)
        notes.insert(0, note)
    revision = Revision(harness, "candidate", [verdict, *draft.check_notes, *notes, *draft.notes], draft.dropped)
    return with_outputs(revision, draft, trials.log)


def _instead_of_http(harness: Harness, mismatch: Mismatch, visit: VisitPlan) -> tuple[Harness, str]:
    if visit.as_write and (rendered := with_write_in_browser(harness, visit.as_write)):
        return rendered, f"It writes in a browser, which takes seconds. {mismatch.cause}"
    if mismatch.may_do_harm:
        advice = "Name those values as inputs, or do this task in the browser each time."
        raise Problem("proof_failed", f"{mismatch.cause} No tool was kept, since it could lose data. {advice}")
    return harness, mismatch.cause
