"""Prove drafts against the live site in a few requests, and sharpen their checks with what comes back.

This module picks the draft. `reads.py` lists the experiments that a read goes through, and `writes.py` those for a
write. Each sends its requests through a `TrialRunner`.
"""

from collections.abc import Sequence
from dataclasses import replace

from capabilities.compiler.draft import Draft, signed_by_a_script
from capabilities.errors import Problem
from capabilities.learning.proof.example import without_rechecks
from capabilities.learning.proof.paging import with_unproved_paging
from capabilities.learning.proof.reads import prove_read
from capabilities.learning.proof.repeated_reads import UnlikeThePage, repeat_read
from capabilities.learning.proof.trials import TrialRunner
from capabilities.learning.proof.writes import prove_write
from capabilities.registry.capability import Revision
from capabilities.replay.browser_fallback import was_blocked
from capabilities.replay.trials import NOT_ASKED


def unproved(drafts: Sequence[Draft], why: str) -> Revision:
    """Make a candidate of the likeliest draft that can work without a trial."""
    draft = drafts[-1] if drafts[0].is_signed else drafts[0]
    if draft.is_signed:
        raise signed_by_a_script(draft.computed)
    harness = with_unproved_paging(draft, draft.harness)
    notes = [f"Not proved against the site: {why}", *draft.notes, *draft.check_notes]
    return Revision(harness, "candidate", notes, draft.dropped)


async def prove(drafts: Sequence[Draft], trials: TrialRunner) -> Revision:
    """Return the first draft that holds, with the verdict as its first note.

    The next HTTP draft is tried if this one ignores its inputs, or is unlike the page for others. After any other
    failure, only the browser's is.
    """
    if drafts[0].evidence is None:
        return await prove_write(drafts[0], trials)
    drafts, repeated = await repeat_read(drafts, trials)
    trials.log.begin("Trying the tool")
    has_rendered_draft = drafts[-1].harness.is_rendered
    failure: Problem | None = None
    for index, draft in enumerate(drafts):
        assert draft.evidence is not None
        if failure and not isinstance(failure, UnlikeThePage) and not draft.harness.is_rendered:
            continue
        example = await trials.run(without_rechecks(draft.harness))
        if example.problem and example.code in NOT_ASKED and not failure:
            return unproved(drafts[index:], example.problem.message)
        if was_blocked(example, draft.harness) and not (has_rendered_draft or draft.is_signed):
            trials = trials.through_browser()
            retried = await trials.run(without_rechecks(draft.harness))
            if retried.code not in NOT_ASKED:
                example = retried
        try:
            if revision := await prove_read(draft, draft.evidence, example, repeated, trials):
                why = (
                    [f"Plain HTTP was tried first. {failure.message}"] if failure and draft.harness.is_rendered else []
                )
                return replace(revision, notes=[*revision.notes, *why])
        except Problem as problem:
            failure = failure or problem
    advice = "Try an example that finds something and is not the default. If it was one, the page filters by itself."
    raise failure or Problem("typed_input_unused", f"The site gives the same answer whatever the inputs are. {advice}")
