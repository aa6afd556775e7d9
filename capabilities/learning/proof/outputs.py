"""The last step of every proof: the tool gets the outputs that its teacher asked for, or a proposal for them.

It comes last because the experiments compare whole answers: a stranger's may have the same few fields as the account's.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from capabilities.compiler.by_example.field_place import SiteAnswer
from capabilities.compiler.by_example.narrowing import narrowed
from capabilities.compiler.by_example.proposal import OutputProposal
from capabilities.compiler.by_example.suggestion import suggested_outputs
from capabilities.compiler.draft import Draft
from capabilities.compiler.other_fields import with_other_fields
from capabilities.errors import Problem
from capabilities.harness.model import Result
from capabilities.harness.phases import confirming_read
from capabilities.learning.proof.log import ExperimentLog
from capabilities.learning.proof.read_proof import ReadProof
from capabilities.learning.proof.trim import without_unread_parts
from capabilities.registry.capability import Revision
from capabilities.replay.trials import Trial

_QUESTION = "Do the outputs' places hold for other records?"


def with_outputs(
    revision: Revision,
    draft: Draft,
    log: ExperimentLog,
    others: Sequence[SiteAnswer] = (),
    empties: Sequence[SiteAnswer] = (),
) -> Revision:
    harness = with_other_fields(revision.harness, draft.other_fields)
    if isinstance(draft.outputs, Problem):
        raise draft.outputs
    if draft.outputs is None and harness.writes and (source := confirming_read(harness)):
        return replace(revision, harness=harness.model_copy(update={"result": Result(source=source, record=True)}))
    if draft.outputs is None:
        example = draft.evidence.example.response if draft.evidence and not harness.sign_in else None
        example = others[0].responses.get(harness.answer.source) if others else example
        return replace(revision, proposed_outputs=suggested_outputs(harness.answer, example) if example else None)
    chosen = narrowed(harness, draft.outputs, others, empties)
    if chosen.record_count > 1:
        log.passed(_QUESTION, f"They were chosen by {chosen.record_count} records.")
    else:
        log.untested(_QUESTION, "No second record was seen.")
    verdict, *notes = revision.notes
    return replace(
        revision,
        harness=without_unread_parts(chosen.harness),
        notes=[verdict, *chosen.notes, *notes],
        example_result=chosen.result,
    )


def with_tested_outputs(revision: Revision, proof: ReadProof) -> Revision:
    """The example's live answer comes first among the others."""
    others = [_answer_of(proof.harness.examples, proof.example, "")]
    for inputs, trial in proof.other_answers:
        same = (each.recording for each in proof.repeated if each.inputs.values.items() <= inputs.items())
        others.append(_answer_of(inputs, trial, next((each.shown or "" for each in same if each), "")))
    source = proof.harness.answer.source
    if proof.harness.is_rendered:
        others += [SiteAnswer(each.inputs, {source: each.response}) for each in proof.evidence.other_examples]
    if isinstance(proof.draft.outputs, OutputProposal) and proof.draft.outputs.example.is_list:
        others += [SiteAnswer(inputs, {**others[0].responses, source: page}) for inputs, page in proof.further_pages]
    empties = [SiteAnswer(each.inputs, {source: each.response}) for each in proof.evidence.accepted.values()]
    return with_outputs(revision, proof.draft, proof.trials.log, others, empties)


def _answer_of(inputs: Mapping[str, object], trial: Trial, shown: str) -> SiteAnswer:
    assert trial.execution is not None
    return SiteAnswer(inputs, trial.execution.responses, shown)
