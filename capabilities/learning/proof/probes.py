"""The experiments that show what a site's true answers, empty answers and refusals look like."""

from dataclasses import replace

from capabilities.compiler.checks.evidence import Sample, nonsense_like
from capabilities.compiler.checks.outcome import ignores_inputs, with_outcome
from capabilities.compiler.draft import signed_by_a_script
from capabilities.harness.model import Harness
from capabilities.harness.phases import sources_of
from capabilities.learning.proof.read_proof import ReadProof

# Each probed input costs the site one run of the tool.
_MOST_PROBED_INPUTS = 4


class InputsIgnored(Exception):
    """The answer does not depend on the inputs, so the next draft may be the right one."""


async def probe_with_nonsense(proof: ReadProof) -> None:
    """Find out how the site answers an input that it cannot know."""
    if not proof.evidence.is_surely_read:
        return
    probe = _main_answer_only(proof.harness)
    examples = [(name, value) for name, value in proof.evidence.example.inputs.items() if not isinstance(value, bool)]
    accepted, error_pages = {}, []
    for name, value in examples[:_MOST_PROBED_INPUTS]:
        inputs = {**proof.harness.examples, name: nonsense_like(value)}
        trial = await proof.trials.run(probe, inputs)
        if trial.answer and trial.problem:
            error_pages.append(trial.answer)
        elif trial.answer:
            accepted[name] = Sample(inputs, trial.answer)
    proof.evidence = replace(proof.evidence, accepted=accepted, error_pages=tuple(error_pages))


async def refuse_signed_requests(proof: ReadProof) -> None:
    """Fail if the probes show that a field which a script works out fits only the example."""
    draft, statuses = proof.draft, {page.status for page in proof.evidence.error_pages}
    is_refused = bool(statuses & {401, 403})
    if draft.is_signed:
        # What may be a write was not probed, and nothing else may be sent to find out.
        is_refused = bool(statuses - {404}) or not proof.evidence.is_surely_read
    if draft.computed and is_refused:
        raise signed_by_a_script(draft.computed)


async def learn_checks(proof: ReadProof) -> None:
    if ignores_inputs(proof.evidence):
        raise InputsIgnored
    proof.harness, notes = with_outcome(proof.harness, proof.evidence)
    proof.notes += notes


def _main_answer_only(harness: Harness) -> Harness:
    """The harness without its side answers and its paging, and with no check but that of the format."""
    side_sources = {part.source for part in harness.answer.also.values()}
    side_sources -= sources_of(harness, [op for op in harness.operations if op.id not in side_sources])
    operations = tuple(op for op in harness.operations if op.id not in side_sources)
    result = harness.answer.model_copy(update={"also": {}, "paging": None, "empty_when": ()})
    return harness.model_copy(update={"operations": operations, "outcome": harness.outcome[:1], "result": result})
