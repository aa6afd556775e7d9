"""The experiment on a read that returns a list: how it goes on, and how a run can know that it has all of it."""

from capabilities.compiler.draft import Draft
from capabilities.compiler.outputs.next_links import is_a_later_page
from capabilities.compiler.outputs.paging import answering, offer_paging
from capabilities.errors import Problem
from capabilities.harness.inline_slots import without_paging
from capabilities.harness.model import Harness, ListEnd, Paging
from capabilities.harness.values import SlotValue
from capabilities.learning.proof.list_probe import ListFindings, ListProbe, up_to
from capabilities.learning.proof.read_proof import ReadProof
from capabilities.replay.next_page import first_position
from capabilities.replay.paging import first_page_inputs
from capabilities.replay.rows import Rows, new_among

_QUESTION = "How does the list go on, and how does it end?"
_MOST_FURTHER_PAGES = 3


def with_unproved_paging(draft: Draft, harness: Harness) -> Harness:
    """Without trials, a list keeps the paging that the recording shows, and is never called complete."""
    items = harness.answer.items
    if draft.listed is None:
        is_a_list = harness.is_rendered and not harness.writes and items is not None and not items.pairs
        return _with_end(harness, ListEnd(), Rows()) if is_a_list else harness
    unguessed = without_paging(harness) if draft.listed.is_paging_a_guess else harness
    return _with_end(unguessed, ListEnd(), draft.listed.rows)


async def learn_paging(proof: ReadProof) -> None:
    listed, harness, log = proof.draft.listed, proof.harness, proof.trials.log
    proof.harness = with_unproved_paging(proof.draft, harness)
    if listed is None or proof.trials.uses_browser:
        if proof.harness.answer.end:
            log.untested(_QUESTION, "The list is read in a browser, so it is never called complete.")
        return
    log.begin(_QUESTION)
    proposed, operation = harness.answer.paging, answering(harness)
    names = proof.draft.script_names.get(operation.id, ())
    probe = ListProbe(up_to(harness, operation), listed.rows, proof.trials, proof.evidence.is_surely_read, names)
    inputs = {**harness.examples, **first_page_inputs(harness)}
    if is_an_input := bool(proposed and proposed.start and proposed.start.slot in harness.examples):
        assert proposed and proposed.start
        inputs[proposed.start.slot] = min(1, int(inputs[proposed.start.slot]))
    for sample in proof.evidence.accepted.values():
        if not listed.rows.read(sample.response):
            probe.add_answer(sample.inputs, sample.response)
    was_shown = proposed is not None and bool(proposed.skip or harness.defaults.get(proposed.count.slot) != 1)
    others = [] if is_an_input else [sample.inputs for sample in proof.evidence.other_examples]
    is_fixed, example = is_an_input or was_shown, await probe.first_page(inputs)
    found = await probe.learn(example, proposed, is_fixed=is_fixed, others=others) if example else None
    if found is None:
        log.untested(_QUESTION, "The site did not answer the trials, so no list is called complete.")
        return
    pages = found.walk.pages[:_MOST_FURTHER_PAGES] if found.walk else [found.longest.response]
    proof.further_pages = [(found.longest.inputs, page) for page in pages if found.longest.rows]
    if listed.may_begin_later or await _may_miss_the_first(probe, found, proposed):
        log.untested(_QUESTION, "The lesson's list may not begin at its first row, so it is never called complete.")
        return
    harness = _with_paging(harness, found, listed.rows, is_kept=is_fixed, is_guess=listed.is_paging_a_guess)
    proof.harness = _with_end(harness, found.end, listed.rows)
    (log.passed if found.paging or found.end.total else log.untested)(_QUESTION, found.summary)


async def _may_miss_the_first(probe: ListProbe, found: ListFindings, proposed: Paging | None) -> bool:
    first = found.longest
    if proposed and proposed.skip and proposed.by == "number" and first_position(proposed) == 1:
        # A recording that has only page 3 does not say whether the site counts from 0.
        try:
            at_zero = await probe.rows_at(first, proposed, 0) or []
        except Problem:
            return True
        return len(new_among(at_zero, found.walk.rows if found.walk else first.rows)) >= max(1, len(first.rows))
    return is_a_later_page(first.response, found.paging)


def _with_paging(harness: Harness, found: ListFindings, rows: Rows, *, is_kept: bool, is_guess: bool) -> Harness:
    proposed = harness.answer.paging
    if isinstance(found.paging, Paging):
        return harness.model_copy(update={"result": harness.answer.model_copy(update={"paging": found.paging})})
    if found.paging:
        return offer_paging(without_paging(harness), found.paging, rows)
    # A site that sends its last page again is not told from one that ignores the field, unless that page was short.
    asked = proposed.size if proposed else None
    asked = harness.defaults.get(asked.slot) if isinstance(asked, SlotValue) else asked
    was_short = isinstance(asked, int) and len(found.longest.rows) < asked
    is_useless = is_guess or (found.is_refuted and not was_short)
    return without_paging(harness) if is_useless and not is_kept else harness


def _with_end(harness: Harness, end: ListEnd, rows: Rows) -> Harness:
    placed = end.model_copy(update={"json_path": None if harness.answer.paging else rows.json_path})
    return harness.model_copy(update={"result": harness.answer.model_copy(update={"end": placed})})
