"""Prove drafts against the live site in a few requests, and sharpen their checks with what comes back.

This module picks the draft. `reads.py` lists the experiments that a read goes through, and `writes.py` those for a
write. Each sends its requests through a `TrialRunner`.
"""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from capabilities.compiler.draft import Draft, signed_by_a_script
from capabilities.compiler.output_example import OutputsRefused
from capabilities.errors import Problem
from capabilities.learning.proof.example import without_rechecks
from capabilities.learning.proof.log import ExperimentLog
from capabilities.learning.proof.outputs import with_outputs
from capabilities.learning.proof.paging import with_unproved_paging
from capabilities.learning.proof.plain_pages import drafts_from_plain_pages
from capabilities.learning.proof.read_proof import RepeatedRead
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
    return with_outputs(Revision(harness, "candidate", notes, draft.dropped), draft, ExperimentLog())


async def prove(drafts: Sequence[Draft], trials: TrialRunner) -> Revision:
    """Return the first draft that holds, with the verdict as its first note.

    The next HTTP draft is tried if this one ignores its inputs, or is unlike the page for others. After those come the
    drafts from plain pages, and last the browser's.
    """
    if drafts[0].evidence is None:
        return await prove_write(drafts[0], trials)
    drafts, repeated = await repeat_read(drafts, trials)
    trials.log.begin("Trying the tool")
    over_http = [draft for draft in drafts if not draft.harness.is_rendered]
    in_browser = drafts[len(over_http) :]
    attempt = partial(_first_that_holds, repeated=repeated, trials=trials, rendered=in_browser)
    outcome = await attempt(over_http)
    if over_http and not isinstance(outcome, Revision):
        plain = await attempt(await drafts_from_plain_pages(over_http[0], trials))
        outcome = plain if isinstance(plain, Revision) else outcome
    if isinstance(outcome, Revision):
        return outcome
    if isinstance(rendered := await attempt(in_browser, has_failed=outcome is not None), Revision):
        why = [f"Plain HTTP was tried first. {outcome.message}"] if outcome else []
        return replace(rendered, notes=[*rendered.notes, *why])
    advice = "Try an example that finds something and is not the default. If it was one, the page filters by itself."
    same_answer = Problem("typed_input_unused", f"The site gives the same answer whatever the inputs are. {advice}")
    raise outcome or rendered or same_answer


async def _first_that_holds(
    drafts: Sequence[Draft],
    repeated: Sequence[RepeatedRead],
    trials: TrialRunner,
    *,
    rendered: Sequence[Draft],
    has_failed: bool = False,
) -> Revision | Problem | None:
    """Or else the first failure. None if they all ignore their inputs."""
    failure: Problem | None = None
    for index, draft in enumerate(drafts):
        assert draft.evidence is not None
        if failure and not isinstance(failure, UnlikeThePage):
            break
        example = await trials.run(without_rechecks(draft.harness))
        if example.problem and example.code in NOT_ASKED and not (failure or has_failed):
            return unproved([*drafts[index:], *rendered], example.problem.message)
        if was_blocked(example, draft.harness) and not (rendered or draft.is_signed):
            trials = trials.through_browser()
            retried = await trials.run(without_rechecks(draft.harness))
            if retried.code not in NOT_ASKED:
                example = retried
        try:
            if revision := await prove_read(draft, draft.evidence, example, repeated, trials):
                return revision
        except OutputsRefused:
            raise
        except Problem as problem:
            failure = failure or problem
    return failure
