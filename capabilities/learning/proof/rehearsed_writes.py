"""Is a write right? The page does it again with its sending stopped, and the tool's request must equal the page's."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

from capabilities.browser.rehearsed_requests import Rehearsed
from capabilities.compiler.draft import Draft
from capabilities.compiler.lesson import Repetition
from capabilities.compiler.repetition import VisitPlan
from capabilities.compiler.sources.kinds.edits.intent import UNSURE_WHETHER_TO_ADD
from capabilities.errors import Problem
from capabilities.harness.model import Harness
from capabilities.learning.proof.other_inputs import OtherInputs, choose_other_inputs
from capabilities.learning.proof.request_comparison import (
    Difference,
    differences,
    inputs_left_out,
    writes_that_it_would_send,
)
from capabilities.learning.proof.trials import TrialRunner
from capabilities.replay.trials import NOT_ASKED
from capabilities.web.text import excerpt

QUESTION = "Would the tool send what the page sends?"


@dataclass(frozen=True)
class RehearsedWrite:
    inputs: OtherInputs
    visit: VisitPlan
    outcome: Rehearsed

    @property
    def is_wholly_real(self) -> bool:
        """Whether no write rests on an answer that the site gave for the example."""
        return len(self.outcome.writes) == 1 and not self.outcome.was_misled


@dataclass(frozen=True)
class Mismatch:
    cause: str
    may_do_harm: bool
    """Otherwise the tool stops before it writes."""


async def rehearse(draft: Draft, trials: TrialRunner) -> tuple[Draft, list[RehearsedWrite]]:
    """The draft that also explains what the page would have sent for other inputs, and those rehearsals."""
    plan, harness = draft.plan, draft.harness
    if plan is None or plan.visit is None or trials.recompiler is None:
        trials.log.untested(QUESTION, "The recording has no actions that can be repeated with other inputs.")
        return draft, []
    trials.log.begin("Looking for another record")
    others = await choose_other_inputs(plan, None if harness.is_rendered else harness, trials)
    if not others:
        trials.log.untested(QUESTION, "The site showed no other record. Give `examples` with other real values.")
    rehearsed = []
    for other in others:
        if other.why_unusable:
            trials.log.untested(QUESTION, f"{other}: {other.why_unusable.message}")
            continue
        trials.log.begin(f"Rehearsing the write with {other}")
        try:
            outcome = await trials.repeat(harness, plan.visit, other.values)
        except Problem as problem:
            trials.log.untested(QUESTION, f"The page could not be driven with {other}: {problem.message}")
            continue
        shown = [each.request for each in plan.visit.rehearsal.writes]
        if lacking := inputs_left_out(shown, outcome.writes, plan.inputs, other.values):
            cause = f"With the actions repeated for {other}, the page's write lacked {', '.join(map(repr, lacking))}."
            if harness.is_rendered:
                advice = "Show the task again, and type each input into a field that stays in its place."
                raise Problem("proof_failed", f"{cause} No tool was kept, since it could lose data. {advice}")
            trials.log.untested(QUESTION, cause)
        else:
            rehearsed.append(RehearsedWrite(other, plan.visit, outcome))
    telling = (each for each in rehearsed if each.inputs.changes_all and each.is_wholly_real)
    if added := tuple(Repetition(each.inputs.values, each.outcome.recording) for each in telling):
        try:
            draft = (await trials.recompiler.with_findings(replace(trials.recompiler.findings, repetitions=added)))[0]
        except Problem as problem:
            trials.log.failed("Does one tool explain both recordings?", problem.message)
    return draft, rehearsed


async def find_mismatch(harness: Harness, rehearsed: Sequence[RehearsedWrite], trials: TrialRunner) -> Mismatch | None:
    for each in rehearsed:
        if harness.is_rendered:
            trials.log.passed(QUESTION, f"{each.inputs}: the actions led to the write, which was stopped.")
            continue
        try:
            mismatch = await _compare(harness, each, trials)
        except Problem as problem:
            # The page would type over the record's content there, so it is no better in a browser.
            if problem.code in (*NOT_ASKED, "ambiguous") or UNSURE_WHETHER_TO_ADD in problem.message:
                trials.log.untested(QUESTION, f"{each.inputs}: {problem.message}")
                continue
            mismatch = Mismatch(f"For {each.inputs}, the page writes and the tool stops: {problem.message}", False)
        if mismatch is None:
            trials.log.passed(QUESTION, f"{each.inputs}: the two requests were equal, apart from fresh values.")
            if len(each.outcome.writes) > 1:
                trials.log.untested(QUESTION, "The writes after the first rested on the answers for the example.")
        elif each.outcome.was_misled:
            trials.log.untested(QUESTION, f"{each.inputs}: the last action also reads, and that was stopped too.")
        else:
            trials.log.failed(QUESTION, mismatch.cause)
            return mismatch
    return None


async def _compare(harness: Harness, rehearsed: RehearsedWrite, trials: TrialRunner) -> Mismatch | None:
    inputs, shown, outcome = rehearsed.inputs, rehearsed.visit.rehearsal.writes, rehearsed.outcome
    by_tool = await writes_that_it_would_send(harness, inputs.values, outcome.recording.exchanges, shown, trials)
    # After the first write the page has the example's answers, so what it repeats from those says nothing.
    own = differences([each.request for each in shown], outcome.writes)
    comparable = outcome.writes if len(by_tool) == len(harness.writes) else outcome.writes[: len(by_tool)]
    found = {each for each in differences(by_tool, comparable) if each[0] == 0 or each in own}
    if found:
        found -= await _differences_on_the_example(harness, rehearsed.visit, trials)
    if found:
        trials.log.begin(f"Rehearsing again with {inputs}, to see which values are fresh each time")
        found -= differences((await trials.repeat(harness, rehearsed.visit, inputs.values)).writes, outcome.writes)
    return (
        Mismatch(f"For {inputs}, the tool's request differs from the page's in {_named(found)}.", True)
        if found
        else None
    )


async def _differences_on_the_example(harness: Harness, visit: VisitPlan, trials: TrialRunner) -> set[Difference]:
    """The clock, a new id, and what the compiler has left out on purpose. Those differ for the example too."""
    shown = visit.rehearsal.writes
    seen = [
        each.exchange for each in visit.rehearsal.requests if each.role == "read" and each.exchange.at < shown[-1].at
    ]
    try:
        by_tool = await writes_that_it_would_send(harness, harness.examples, seen, shown, trials)
    except Problem:
        return set()
    return differences(by_tool, [each.request for each in shown])


def _named(found: Collection[Difference]) -> str:
    return excerpt(", ".join(sorted({".".join(map(str, where[1:] or where)) for _, where in found})), 200)
