"""Learn how a lapsed session will show, by running a tool's reads with no session."""

from capabilities.compiler.checks.evidence import Sample
from capabilities.compiler.draft import Draft
from capabilities.harness.model import Harness
from capabilities.harness.values import SESSION
from capabilities.learning.proof.trials import TrialRunner
from capabilities.replay.trials import NOT_ANSWERED, NOT_ASKED, Trial
from vault.site_session import ACCOUNT_ID

_QUESTION = "How does the site answer a stranger?"
# A stranger who gets one of these for the example may get an answer for other inputs.
_NO_REFUSAL = ("not_found", "wrong_answer", "unexpected_response")
_PERSONAL_SECRETS = frozenset({"username", "email", SESSION + ACCOUNT_ID})


async def compare_signed_out(
    draft: Draft, reads: Harness, signed_in: Trial, trials: TrialRunner
) -> tuple[Harness, list[str]]:
    """Return the draft's harness with its `sign_in` settled, and notes. `signed_in` is the trial of `reads`."""
    harness = draft.harness
    assert harness.sign_in is not None
    signed_out = await trials.run(reads, harness.examples, is_anonymous=True)
    if signed_out.code in NOT_ANSWERED:
        trials.log.untested(_QUESTION, "The site could not be asked without the session.")
        return harness, []
    shows, page = harness.sign_in.shows, signed_out.last_response
    if shows and page and Sample({}, page).meets(shows):  # a stranger's page has that link too
        harness, shows = _with_sign_in(harness, shows=None), None
    if signed_out.problem and (shows or signed_out.code not in _NO_REFUSAL):
        trials.log.passed(_QUESTION, f"With no session, the run fails as {signed_out.code}.")
        return _with_sign_in(harness, anonymous_view=False), []
    harness = _with_sign_in(harness, shows=None, anonymous_view=True)
    notes = ["The site answers strangers too, so each answer is compared with a stranger's."]
    trials.log.passed(_QUESTION, "With no session, the site does not refuse, so its answers are compared.")
    for witness in draft.access.witnesses:
        with_witness = _with_sign_in(harness, witness=witness)
        if await _witness_shows_the_session(with_witness, trials):
            return with_witness, notes
    is_personal = harness.writes or harness.secrets & _PERSONAL_SECRETS
    if signed_out.outcome == signed_in.outcome and not is_personal:
        advice = "If other inputs need the login, teach it again with one of those."
        note = f"The example gives the same answer without the login, so the tool uses none. {advice}"
        return draft.other_form, [note]
    return harness, notes


def _with_sign_in(harness: Harness, **changes: object) -> Harness:
    assert harness.sign_in is not None
    return harness.model_copy(update={"sign_in": harness.sign_in.model_copy(update=changes)})


async def _witness_shows_the_session(harness: Harness, trials: TrialRunner) -> bool:
    """Whether the witness answers the account otherwise than strangers, who all get the same."""
    witness = harness.of_witness()
    assert witness is not None
    own = await trials.run(witness, {})
    first = await trials.run(witness, {}, is_anonymous=True)
    second = await trials.run(witness, {}, is_anonymous=True)
    return not own.problem and first.code not in NOT_ASKED and own.outcome != first.outcome == second.outcome
