"""Prove a draft against the live site, in a few polite requests, and sharpen its checks with what comes back."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from capabilities.compiler.assembly import without_unused_bindings
from capabilities.compiler.evidence import Evidence, Sample, nonsense_like
from capabilities.compiler.outcome import ignores_inputs, with_outcome
from capabilities.compiler.pipeline import Draft
from capabilities.errors import Problem
from capabilities.harness.model import Harness
from capabilities.harness.values import bindings_in, slots_in
from capabilities.replay.execution import Execution
from capabilities.replay.results import fingerprint
from capabilities.web.messages import Response, Transport

_MOST_PROBES = 4
# These say nothing about the tool: the site could not be asked.
_NOT_ASKED = frozenset(
    {"destination_refused", "site_unreachable", "site_timeout", "site_busy", "untrusted_certificate"}
)


@dataclass(frozen=True)
class Verdict:
    harness: Harness
    is_proved: bool
    notes: list[str]


@dataclass(frozen=True)
class _Trial:
    answer: Response | None
    fingerprint: str = ""
    problem: Problem | None = None


async def _try(harness: Harness, inputs: Mapping[str, object], send: Transport) -> _Trial:
    execution = Execution(harness, inputs, send)
    try:
        result = await execution.run()
    except Problem as problem:
        return _Trial(execution.responses.get(harness.answer.source), problem=problem)
    answer = execution.responses[harness.answer.source]
    return _Trial(answer, fingerprint(result, answer))


def unproved(draft: Draft, why: str) -> Verdict:
    return Verdict(draft.harness, False, [f"Not proved against the site: {why}", *draft.notes, *draft.check_notes])


async def prove(drafts: list[Draft], send: Transport) -> Verdict:
    for draft in drafts:
        example = await _try(draft.harness, draft.harness.examples, send)
        if example.problem and example.problem.code in _NOT_ASKED:
            return unproved(draft, example.problem.message)
        if example.problem:
            cause = f"The example did not work in a clean session: {example.problem.message}"
            raise Problem(example.problem.code if example.problem.code != "not_found" else "proof_failed", cause)
        harness, notes = await _trimmed(draft.harness, example.fingerprint, send)
        evidence = await _probed(harness, draft.evidence, send) if draft.evidence.is_surely_read else draft.evidence
        if ignores_inputs(evidence):
            continue
        harness, check_notes = with_outcome(harness, evidence)
        return Verdict(
            harness, True, ["Proved: the example works in a clean session.", *draft.notes, *notes, *check_notes]
        )
    advice = "Try an example that finds something and is not the default. If it was one, the page filters by itself."
    raise Problem("typed_input_unused", f"The site gives the same answer whatever the inputs are. {advice}")


def _without_headers(harness: Harness) -> Harness:
    kept = ("accept", "content-type")
    picks = {name for name, binding in harness.bindings.items() if not binding.secret}
    operations = tuple(
        op.model_copy(
            update={
                "headers": {n: v for n, v in op.headers.items() if n in kept or slots_in(v) or bindings_in(v) & picks}
            }
        )
        for op in harness.operations
    )
    return without_unused_bindings(harness.model_copy(update={"operations": operations}))


def _without_warm_up(harness: Harness) -> Harness:
    """Operations that nothing reads from. One that carries an input makes a choice, and stays."""
    read = {harness.answer.source, *(binding.source for binding in harness.bindings.values())}
    operations = tuple(op for op in harness.operations if op.id in read or slots_in(op) or bindings_in(op))
    return harness.model_copy(update={"operations": operations})


async def _trimmed(harness: Harness, expected: str, send: Transport) -> tuple[Harness, list[str]]:
    """Something is needless only if the very same answer comes back without it."""
    tried = [harness]
    for lighter in (_without_warm_up(_without_headers(harness)), _without_warm_up(harness), _without_headers(harness)):
        if lighter not in tried:
            tried.append(lighter)
            if (await _try(lighter, harness.examples, send)).fingerprint == expected:
                dropped = len(harness.operations) - len(lighter.operations)
                return lighter, [
                    f"Dropped {dropped} of the kept requests: the answer is the same without."
                ] if dropped else []
    return harness, []


async def _probed(harness: Harness, evidence: Evidence, send: Transport) -> Evidence:
    """How the site answers an input that it cannot know."""
    format_only = harness.model_copy(update={"outcome": harness.outcome[:1]})
    accepted, error_pages = {}, []
    for name, example in [entry for entry in harness.examples.items() if not isinstance(entry[1], bool)][:_MOST_PROBES]:
        inputs = {**harness.examples, name: nonsense_like(example)}
        trial = await _try(format_only, inputs, send)
        if trial.answer and trial.problem:
            error_pages.append(trial.answer)
        elif trial.answer:
            accepted[name] = Sample(inputs, trial.answer)
    return replace(evidence, accepted=accepted, error_pages=tuple(error_pages))
