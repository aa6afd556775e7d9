"""Is a read right for other inputs? The page is driven again with them, and the tool must give what it gave."""

import asyncio
from collections.abc import Sequence
from dataclasses import replace

from capabilities.compiler.checks.evidence import Sample
from capabilities.compiler.draft import Draft
from capabilities.compiler.lesson import Repetition
from capabilities.compiler.repetition import RepetitionPlan
from capabilities.errors import Problem
from capabilities.learning.proof.other_inputs import OtherInputs, choose_other_inputs
from capabilities.learning.proof.page_comparison import (
    FEW_WORDS,
    Showing,
    coverage,
    falls_short,
    looks_answered,
    telling_words,
)
from capabilities.learning.proof.read_proof import ReadProof, RepeatedRead
from capabilities.learning.proof.trials import TrialRunner
from capabilities.replay.error_responses import detect_error
from capabilities.replay.trials import NOT_ASKED, Trial
from capabilities.web.text import excerpt
from capabilities.web.urls import identity

QUESTION = "Is this read right for other inputs?"
_OFFER = "Give `examples` with other real values."


class UnlikeThePage(Problem):
    """The draft works for the example alone, so the next one may be the right one."""

    def __init__(self, cause: str) -> None:
        super().__init__("proof_failed", cause)


async def repeat_read(drafts: Sequence[Draft], trials: TrialRunner) -> tuple[Sequence[Draft], list[RepeatedRead]]:
    """The drafts that also explain what the page did for other inputs, and what it showed for those."""
    first, plan = drafts[0], drafts[0].plan
    if plan is None or trials.recompiler is None:
        return drafts, []
    if not (plan.offered or (first.evidence and first.evidence.is_surely_read)):
        trials.log.untested(QUESTION, f"It may not be a read, so no other value was sent. {_OFFER}")
        return drafts, []
    trials.log.begin("Looking for another input")
    over_http = None if first.harness.is_rendered or first.is_signed else first.harness
    others = await choose_other_inputs(plan, over_http, trials)
    if not others:
        trials.log.untested(QUESTION, f"The site showed no other value. {_OFFER}")
    repeated = [each for other in others if (each := await _repeat(other, first, plan, trials))]
    if added := tuple(
        Repetition(each.inputs.values, each.recording)
        for each in repeated
        if each.recording and each.inputs.changes_all
    ):
        try:
            drafts = await trials.recompiler.with_findings(replace(trials.recompiler.findings, repetitions=added))
        except Problem as problem:
            trials.log.failed("Does one tool explain both recordings?", problem.message)
    return drafts, repeated


async def _repeat(other: OtherInputs, draft: Draft, plan: RepetitionPlan, trials: TrialRunner) -> RepeatedRead | None:
    if other.why_unusable:
        trials.log.untested(QUESTION, f"{other}: {other.why_unusable.message} {_OFFER}")
        return None
    if plan.visit is None or draft.harness.answer.file:
        return RepeatedRead(other)
    trials.log.begin(f"Doing the task again with {other}")
    try:
        recording = (await trials.repeat(draft.harness, plan.visit, other.values)).recording
        assert recording.page is not None
        if error := detect_error(recording.page, other.values.values()):
            raise error
    except Problem as problem:
        trials.log.untested("What does the page give for other inputs?", f"{other}: {problem.message}")
        return None if problem.code == "not_found" else RepeatedRead(other)
    examples = {name: each.example for name, each in plan.inputs.items()}
    shown = Showing(examples, plan.visit.last_page, tuple(each.exchange for each in plan.visit.rehearsal.requests))
    again = Showing(other.values, recording.page, recording.exchanges)
    telling, examples_telling = await asyncio.to_thread(
        lambda: (telling_words(again, shown), telling_words(shown, again))
    )
    is_real = other.is_offered or looks_answered(telling, examples_telling)
    if not (other.work or is_real):
        return RepeatedRead(other)
    return RepeatedRead(other, recording, telling, examples_telling, is_real)


async def widen_part_checks(proof: ReadProof) -> None:
    """Drop a check on a further response if a true answer fails it, as one for a record with no comments may."""
    parts = {part.source for part in proof.harness.answer.also.values()} - {proof.harness.answer.source}
    for repeated in (each for each in proof.repeated if parts and (each.is_real or each.inputs.is_offered)):
        outcome, inputs = proof.harness.outcome, {**proof.harness.examples, **repeated.inputs.values}
        doubtful = [check for check in outcome if check.source in parts and not (check.format or check.forbids)]
        lenient = proof.harness.model_copy(update={"outcome": tuple(c for c in outcome if c not in doubtful)})
        trial = await proof.trials.run(lenient, inputs)
        if trial.execution and not trial.problem:
            answers = {name: Sample(inputs, each) for name, each in trial.execution.responses.items()}
            failed = [c for c in doubtful if c.source in answers and not answers[c.source].passes(c, lenient.answer)]
            proof.harness = proof.harness.model_copy(update={"outcome": tuple(c for c in outcome if c not in failed)})


async def compare_with_the_page(proof: ReadProof) -> None:
    if proof.harness.is_rendered:
        for repeated in (each for each in proof.repeated if each.recording):
            proof.trials.log.passed(QUESTION, f"{repeated.inputs}: the actions led to an answer.")
        return
    for repeated in proof.repeated:
        inputs = {**proof.harness.examples, **repeated.inputs.values}
        trial = await proof.trials.run(proof.harness, inputs)
        try:
            judge = _compare if repeated.recording else _judge_alone
            has_passed = judge(proof, repeated, trial)
        except UnlikeThePage as problem:
            proof.trials.log.failed(QUESTION, problem.message)
            raise
        if has_passed:
            proof.other_answers.append((inputs, trial))


def _compare(proof: ReadProof, repeated: RepeatedRead, trial: Trial) -> bool:
    other, log = repeated.inputs, proof.trials.log
    is_shared = trial.problem and (not repeated.is_real or _page_got_the_same(trial, repeated))
    if trial.code in (*NOT_ASKED, "ambiguous") or is_shared:
        log.untested(QUESTION, f"{other}: {trial.problem}")
        return False
    if trial.problem:
        raise UnlikeThePage(f"The page answers {other}, and the tool's requests do not: {trial.problem.message}")
    covered, for_example = (
        coverage(repeated.telling, trial.result),
        coverage(repeated.examples_telling, proof.example.result),
    )
    missed = _quoted(sorted(covered.missed), trial)
    if falls_short(covered, for_example, has_more_pages="nextInputs" in trial.result):
        raise UnlikeThePage(f"For {other}, the tool's requests miss what the page shows: {missed}.")
    if covered.missed and trial.outcome == proof.example.outcome:
        raise UnlikeThePage(f"For {other}, the tool's requests give the example's answer, and the page another.")
    proof.matches_the_page |= bool(covered.found)
    if not covered.size:
        log.untested(QUESTION, f"{other}: the page showed no words that the example's lacks, so nothing was compared.")
        return True
    said = f"{other}: the result has {len(covered.found)} of the {covered.size} words that only this page shows."
    if len(covered.missed) >= FEW_WORDS and "nextInputs" not in trial.result:
        proof.notes.append(f"The tool leaves out part of what the page shows. For {other}, that is {missed}.")
    log.passed(QUESTION, f"{said} It lacks {missed}." if covered.missed else said)
    return True


def _page_got_the_same(trial: Trial, repeated: RepeatedRead) -> bool:
    """Whether the site turned the page's own request down as it did the tool's, whatever the page made of that."""
    last, exchanges = trial.last_response, repeated.recording.exchanges if repeated.recording else ()
    if last is None or last.is_success:
        return False
    answers = (each.response for each in exchanges if each.response and each.response.status == last.status)
    return any(identity(each.url)[:2] == identity(last.url)[:2] for each in answers)


def _judge_alone(proof: ReadProof, repeated: RepeatedRead, trial: Trial) -> bool:
    """With no page to compare, all that can be seen is whether the tool gives another answer."""
    other, log = repeated.inputs, proof.trials.log
    if trial.problem and other.is_offered and trial.code not in NOT_ASKED:
        raise UnlikeThePage(f"The tool's requests fail for the further example {other}: {trial.problem.message}")
    if trial.problem or trial.is_empty or trial.outcome == proof.example.outcome:
        why = trial.problem or ("it found nothing." if trial.is_empty else "it gave the example's answer.")
        log.untested(QUESTION, f"{other}: {why} {_OFFER}")
        return False
    log.passed("Does the tool answer other inputs?", f"{other}: it gave another answer, which passed the checks.")
    log.untested(QUESTION, "No page was driven with them, so the answer was compared with none.")
    return True


async def accept_other_answers(proof: ReadProof) -> None:
    """The checks have been sharpened since, and must still let a true answer pass."""
    for inputs, _ in proof.other_answers if proof.matches_the_page else ():
        trial = await proof.trials.run(proof.harness, inputs)
        if trial.problem and trial.code not in NOT_ASKED:
            proof.trials.log.failed("Do the checks accept another true answer?", trial.problem.message)
            raise UnlikeThePage(f"The tool's checks refuse a true answer: {trial.problem.message}")


def _quoted(missed: Sequence[str], trial: Trial) -> str:
    assert trial.execution is not None
    return excerpt(trial.execution.session_secrets.shown(", ".join(missed)), 120)
