"""The experiments that show what a site's true answers, empty answers and refusals look like."""

from collections.abc import Iterator
from dataclasses import replace

from capabilities.codecs.tree import as_text, leaves
from capabilities.compiler.checks.evidence import Evidence, Sample, nonsense_like
from capabilities.compiler.checks.outcome import ignores_input, shape_of, with_outcome
from capabilities.compiler.checks.row_checks import may_filter, rows_of
from capabilities.compiler.draft import signed_by_a_script
from capabilities.compiler.lesson import Inputs
from capabilities.harness.model import Harness
from capabilities.learning.proof.read_proof import ReadProof
from capabilities.replay.answer_records import text_of_item
from capabilities.replay.second_opinions import main_answer_only
from capabilities.replay.trials import NOT_ASKED
from capabilities.web.text import mentions, same, words

_NOTHING = 'How does the site say "nothing"?'
_HEEDED = "Does the site heed this input?"
_SIGNED = "Does a value that a script made fit other inputs?"
# Each probed input costs the site two or three runs of the tool.
_MOST_PROBED_INPUTS = 4
_MOST_VARIANTS = 4


class InputsIgnored(Exception):
    """The answer does not depend on the inputs, so the next draft may be the right one."""


async def probe_with_nonsense(proof: ReadProof) -> None:
    """Find out how the site answers an input that it cannot know."""
    log = proof.trials.log
    names = [name for name, value in proof.evidence.example.inputs.items() if not isinstance(value, bool)]
    if not proof.evidence.is_surely_read:
        log.untested(_NOTHING, "Nonsense is sent only to what is surely a read.")
        return
    if unprobed := names[_MOST_PROBED_INPUTS:]:
        log.untested(_NOTHING, f"Only {_MOST_PROBED_INPUTS} inputs are tried, so not: {', '.join(unprobed)}.")
    accepted, error_pages, refused = {}, [], set()
    for name in names[:_MOST_PROBED_INPUTS]:
        log.begin(_NOTHING)
        inputs = {**proof.harness.examples, name: nonsense_like(proof.evidence.example.inputs[name])}
        trial = await proof.trials.run(_probe(proof.harness), inputs)
        if trial.code in NOT_ASKED:
            log.untested(_NOTHING, f"Nonsense for {name!r} got no answer: {trial.code}.")
        elif trial.problem:
            log.passed(_NOTHING, f"Nonsense for {name!r} ends as {trial.code}.")
        if trial.answer and trial.problem:
            error_pages.append(trial.answer)
            if trial.code != "not_found":
                refused.add(name)
        elif trial.answer:
            accepted[name] = Sample(inputs, trial.answer)
    proof.evidence = replace(
        proof.evidence, accepted=accepted, error_pages=tuple(error_pages), refused=frozenset(refused)
    )
    empties = shape_of(proof.evidence).empties
    for name, sample in accepted.items():
        got = "an empty list" if sample in empties else "an answer of another kind than an empty list"
        log.passed(_NOTHING, f"Nonsense for {name!r} gets {got}.")


async def probe_without_filters(proof: ReadProof) -> None:
    """Find the list that the site gives without each input, to know it when the site drops a value."""
    evidence, shape, unfiltered = proof.evidence, shape_of(proof.evidence), {}
    if not evidence.is_surely_read or evidence.is_rendered:
        return
    # A path without one of its segments is another address, which may not be a read.
    names = [name for name in evidence.example.inputs if evidence.carriers.get(name) and name not in evidence.in_paths]
    for name in [name for name in names if may_filter(name, evidence, shape)][:_MOST_PROBED_INPUTS]:
        proof.trials.log.begin(_HEEDED)
        without = {other: value for other, value in proof.harness.examples.items() if other != name}
        for inputs in (without, {**without, name: ""}):
            trial = await proof.trials.run(_probe(proof.harness), inputs)
            if trial.answer and not trial.problem:
                if rows_of(sample := Sample(inputs, trial.answer), shape):
                    unfiltered[name] = sample
                break
    proof.evidence = replace(evidence, unfiltered=unfiltered)


async def refuse_signed_requests(proof: ReadProof) -> None:
    """Fail if the probes show that a field which a script works out fits only the example."""
    draft, evidence, log = proof.draft, proof.evidence, proof.trials.log
    if not draft.computed:
        return
    statuses = {page.status for page in evidence.error_pages}
    is_refused = bool(statuses & {401, 403})
    if draft.is_signed:
        # What may be a write was not probed, and nothing else may be sent to find out.
        is_refused = bool(statuses - {404}) or not evidence.is_surely_read
    if is_refused or await _only_the_example_finds_anything(proof):
        log.failed(_SIGNED, f"No: with {draft.computed[0][:40]!r} as it was recorded, only the example is answered.")
        raise signed_by_a_script(draft.computed)
    if evidence.is_surely_read:
        log.passed(_SIGNED, "The site did not turn another input away.")
    else:
        log.untested(_SIGNED, "Other inputs are sent only to what is surely a read.")


async def learn_checks(proof: ReadProof) -> None:
    evidence, log = proof.evidence, proof.trials.log
    ignored = [name for name in evidence.accepted if ignores_input(name, evidence)]
    for name in evidence.accepted:
        if name in ignored:
            log.failed(_HEEDED, f"Nonsense for {name!r} gets the same answer as the example.")
        else:
            log.passed(_HEEDED, f"Nonsense for {name!r} changes the answer.")
    if ignored and len(ignored) == len(evidence.example.inputs):
        raise InputsIgnored
    proof.harness, notes = with_outcome(proof.harness, evidence)
    proof.notes += [
        f"The site gave the example's answer for nonsense in {name!r}, so may ignore it." for name in ignored
    ]
    proof.notes += notes


def _probe(harness: Harness) -> Harness:
    """The harness with no check but that of the format."""
    return main_answer_only(harness, harness.outcome[:1])


async def _only_the_example_finds_anything(proof: ReadProof) -> bool:
    """A wrong signature may get an empty list, as nonsense does. So ask for something that must be found."""
    evidence, shape = proof.evidence, shape_of(proof.evidence)
    sent = proof.harness.model_dump_json(include={"operations"})
    if not (shape.empties and rows_of(evidence.example, shape) and any(name in sent for name in proof.draft.computed)):
        return False
    answered = [Sample({}, trial.answer) for _, trial in proof.other_answers if trial.answer]
    if any(rows_of(each, shape) for each in (*answered, *evidence.accepted.values(), *evidence.unfiltered.values())):
        return False
    others = [sample.inputs for sample in evidence.other_examples if rows_of(sample, shape)]
    variants = [*others, *_variants(evidence, rows_of(evidence.example, shape))][:_MOST_VARIANTS]
    for inputs in variants:
        proof.trials.log.begin(_SIGNED)
        trial = await proof.trials.run(_probe(proof.harness), {**proof.harness.examples, **inputs})
        if trial.answer and not trial.problem and rows_of(Sample(inputs, trial.answer), shape):
            return False
    return bool(variants)


def _variants(evidence: Evidence, rows: list[object]) -> Iterator[Inputs]:
    """Other inputs that are likely to find the example's records too."""
    for name, value in evidence.example.inputs.items():
        text = as_text(value)
        if evidence.is_ordered(name) and text.isdecimal():
            yield {name: str(int(text) + 1) if isinstance(value, str) else int(text) + 1}
        if evidence.is_ordered(name) or not isinstance(value, str):
            continue
        cells = (text_of_item(cell) for _, cell in leaves(rows[0]))
        beside = (word for cell in cells if mentions(cell, text) for word in words(cell) if not same(word, text))
        variants = (max(filter(str.isalpha, beside), key=len, default=""), text[:-1], text.swapcase())
        yield from ({name: variant} for variant in variants if variant not in ("", text))
