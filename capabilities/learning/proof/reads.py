"""The experiments that prove a read. To add one, write a function of a `ReadProof` and list it in `EXPERIMENTS`."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import replace

from capabilities.compiler.checks.evidence import Evidence, Sample
from capabilities.compiler.draft import Draft, signed_by_a_script
from capabilities.errors import Problem
from capabilities.learning.proof.example import compare_with_recording, drop_outdated_checks, settle_polls
from capabilities.learning.proof.frozen_values import settle_unexplained_values
from capabilities.learning.proof.outputs import with_tested_outputs
from capabilities.learning.proof.paging import learn_paging
from capabilities.learning.proof.probes import (
    InputsIgnored,
    learn_checks,
    probe_with_nonsense,
    probe_without_filters,
    refuse_signed_requests,
)
from capabilities.learning.proof.read_proof import ReadProof, RepeatedRead
from capabilities.learning.proof.repeated_reads import accept_other_answers, compare_with_the_page, widen_part_checks
from capabilities.learning.proof.scans import learn_picks
from capabilities.learning.proof.signed_out import compare_signed_out
from capabilities.learning.proof.trials import TrialRunner
from capabilities.learning.proof.trim import drop_needless_parts
from capabilities.registry.capability import Revision
from capabilities.replay.trials import Trial


async def _detect_lapses(proof: ReadProof) -> None:
    if proof.harness.sign_in:
        proof.harness, notes = await compare_signed_out(proof.draft, proof.harness, proof.example, proof.trials)
        proof.notes += notes


async def _use_live_example(proof: ReadProof) -> None:
    """Learn from the live answer where the recording seldom has it: a file, or a page as it is replayed."""
    assert proof.example.answer is not None
    if proof.harness.answer.file or proof.harness.is_rendered:
        proof.evidence = replace(proof.evidence, example=Sample(proof.evidence.example.inputs, proof.example.answer))


EXPERIMENTS: tuple[Callable[[ReadProof], Awaitable[None]], ...] = (
    drop_outdated_checks,
    _detect_lapses,
    learn_picks,
    settle_polls,
    compare_with_recording,
    widen_part_checks,
    compare_with_the_page,
    settle_unexplained_values,
    drop_needless_parts,
    _use_live_example,
    probe_with_nonsense,
    probe_without_filters,
    refuse_signed_requests,
    learn_checks,
    accept_other_answers,
    learn_paging,
)
"""In order. One that raises a Problem fails the draft."""


async def prove_read(
    draft: Draft, evidence: Evidence, example: Trial, repeated: Sequence[RepeatedRead], trials: TrialRunner
) -> Revision | None:
    """Run the experiments on a draft. Return None if its answer does not depend on the inputs."""
    if example.problem and draft.is_signed:
        raise signed_by_a_script(draft.computed)
    if example.problem or not example.answer:
        code = "proof_failed" if example.code == "not_found" else example.code
        raise Problem(code, f"The example did not work in a clean session: {example.problem}")
    proof = ReadProof(draft, trials, example, draft.harness, evidence, repeated=repeated)
    try:
        for experiment in EXPERIMENTS:
            await experiment(proof)
    except InputsIgnored:
        return None
    verdict = "Proved: the example works " + ("signed in." if proof.harness.sign_in else "in a clean session.")
    if proof.matches_the_page:
        verdict += " For other inputs it gave what the page gave."
    revision = Revision(proof.harness, "validated", [verdict, *draft.notes, *proof.notes], draft.dropped)
    return with_tested_outputs(revision, proof)
