"""The draft of a write: the reads that open it, its writes, and the reads that confirm it."""

import contextlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from pydantic import ValidationError

from capabilities.codecs.tree import FileInput, as_text
from capabilities.compiler.by_example.lesson_outputs import outputs_of_a_write
from capabilities.compiler.checks.confirmations import Confirmation, find_confirmations
from capabilities.compiler.checks.form_checks import opening_checks, rejection_checks
from capabilities.compiler.checks.outcome import kind_checks
from capabilities.compiler.checks.reads_around import ReadsAround, request_key
from capabilities.compiler.checks.unchanged import RecordComparison, find_comparison
from capabilities.compiler.draft import ConfirmationReport, Draft, signed_by_a_script
from capabilities.compiler.emit.assembly import assemble, read_operation, revised, without_unused_bindings
from capabilities.compiler.emit.browser_floor import with_write_in_browser
from capabilities.compiler.emit.drafts import finish_draft, redactor_for
from capabilities.compiler.emit.later_reads import plan_later_reads
from capabilities.compiler.emit.naming import metadata_for
from capabilities.compiler.emit.rendered import WRITES_IN_A_BROWSER, draft_rendered_write, goes_over_a_socket
from capabilities.compiler.graph.graph import Graph
from capabilities.compiler.graph.operations import operation_of
from capabilities.compiler.graph.step import Step
from capabilities.compiler.other_fields import other_fields_of
from capabilities.compiler.select.signatures import computed_fields, is_signature
from capabilities.compiler.select.writes import select_writes
from capabilities.compiler.sources.tracing import explain_chain, explain_session, explain_writes, refuse_long_chain
from capabilities.effects.classification import creates
from capabilities.errors import Problem
from capabilities.harness.frozen_content import with_constants_declared
from capabilities.harness.model import Harness, Operation, Slot
from capabilities.harness.phases import is_about_one_field
from capabilities.harness.values import SlotValue, slots_in, walk
from capabilities.web.text import excerpt

_MOST_UNEXPLAINED = 15  # more are the script's own state, which nobody could call constants

UNCHECKED_NOTE = "The confirming read does not show"


@dataclass(frozen=True)
class _WriteChain:
    graph: Graph
    steps: Sequence[Step]
    confirmations: Sequence[Confirmation]
    comparison: RecordComparison | None
    reads: ReadsAround

    @property
    def writes(self) -> list[Step]:
        return [step for step in self.steps if step.is_mutation]

    @property
    def opening(self) -> Sequence[Step]:
        return self.steps[: self.steps.index(self.writes[0])]

    @property
    def new_slots(self) -> dict[str, Slot]:
        """Those that sources have added, less any that a named box has since replaced."""
        used = slots_in([step.values for step in self.steps])
        return {name: slot for name, slot in self.graph.slots.items() if name in used}

    @property
    def unexplained(self) -> dict[str, Slot]:
        return {name: slot for name, slot in self.new_slots.items() if slot.unexplained}


def draft_write(graph: Graph) -> Draft:
    """Over plain HTTP if that can repeat what the page sent, and else in a browser."""
    try:
        writes, drop_reasons = select_writes(graph)
    except Problem as problem:
        sent = [step for step in graph.steps if step.is_mutation]
        is_unreadable = problem.code == "typed_input_unused" if sent else goes_over_a_socket(graph)
        if is_unreadable and (in_browser := draft_rendered_write(graph, sent)):
            return in_browser
        raise
    chain = _chain_around(writes, graph)
    if obstacle := _beyond_http(chain):
        if in_browser := draft_rendered_write(chain.graph, chain.writes):
            draft = _with_reads_over_http(in_browser, chain, drop_reasons) or in_browser
            cause = redactor_for(draft.harness, draft.access, graph)(obstacle.message).partition(". ")[0]
            return replace(draft, notes=[*draft.notes, f"What rules out plain HTTP: {cause}."])
        raise obstacle
    refuse_long_chain(chain.steps)
    return _draft(with_constants_declared(_harness(chain)), chain, drop_reasons)


def _with_reads_over_http(in_browser: Draft, chain: _WriteChain, drop_reasons: Mapping[int, str]) -> Draft | None:
    """For a write that no page confirms, where a plain read does."""
    reads = [step for step in chain.steps if not step.is_mutation]
    if not (in_browser.write_was_unseen and chain.confirmations) or any(computed_fields(reads, chain.graph)):
        return None
    with contextlib.suppress(ValidationError):  # what the write sends may not fit into a harness
        if harness := with_write_in_browser(_harness(chain), in_browser.harness.writes[0]):
            draft = _draft(harness, chain, drop_reasons)
            return replace(draft, notes=[WRITES_IN_A_BROWSER, *draft.notes])
    return None


def _draft(harness: Harness, chain: _WriteChain, drop_reasons: Mapping[int, str]) -> Draft:
    graph, first = chain.graph, chain.writes[0]
    reads = [step for step in graph.before(first) if step.is_task_read and step.is_answered]
    # What shows a live session is the last read before the write, or else the page that the write came from.
    shown_by = next(reversed(chain.opening or [step for step in reads if step.is_top_page]), None)
    draft = finish_draft(
        harness,
        graph,
        chain=chain.steps,
        goal=first,
        reads=reads,
        shown_by=shown_by,
        notes=[*dict.fromkeys(_notes(chain)), *graph.notes],
        drop_reasons=drop_reasons,
    )
    redact = redactor_for(harness, draft.access, graph)
    return replace(
        draft,
        check_notes=list(map(redact, _check_notes(harness, chain))),
        write_was_unseen=not any(each.was_seen for each in chain.confirmations),
        read_plan=None if graph.lesson.findings.later_reads else plan_later_reads(chain.reads, harness.metadata),
        confirming=_report(chain, redact),
        other_fields=other_fields_of(harness, chain.comparison.step.response) if chain.comparison else (),
        outputs=outputs_of_a_write(harness, next((each.sample for each in chain.confirmations), None), graph, redact),
    )


def _chain_around(writes: Sequence[int], graph: Graph) -> _WriteChain:
    graph = explain_writes(graph, writes)
    reads = ReadsAround(graph, [graph[number] for number in writes])
    found = find_confirmations(reads)
    comparison = find_comparison(reads, found)
    # A confirming read comes after the writes, wherever the recording had it.
    confirming = range(len(graph.steps), len(graph.steps) + len(found))
    for number, each in zip(confirming, found, strict=True):
        graph = graph.with_step(replace(each.step, number=number))
    earlier = graph.steps[: writes[-1]]
    sources = [step.number for step in earlier if step.is_task_read and step.is_answered and step.role != "assumed"]
    ends = [*writes, *confirming, *([comparison.step.number] if comparison else [])]
    graph = explain_session(graph, ends, sources)
    # The look before the write can also be the read that shows the session to be alive.
    counted = (graph[number] for number, each in zip(confirming, found, strict=True) if each.is_counted)
    lists = [step for step in counted if not (step.inputs or step.needs or step.role == "assumed")]
    if lists and graph.chain(ends)[0].is_mutation:
        graph, ends = graph.with_step(replace(lists[0], number=-1)), [-1, *ends]
    graph = explain_chain(graph, ends)
    confirmations = [replace(each, step=graph[number]) for number, each in zip(confirming, found, strict=True)]
    return _WriteChain(graph, graph.chain(ends), confirmations, comparison, reads)


def _beyond_http(chain: _WriteChain) -> Problem | None:
    if signed := tuple(each.name for each in computed_fields(chain.writes, chain.graph) if is_signature(each)):
        return signed_by_a_script(signed)
    if cause := next((write.obstacle for write in chain.writes if write.obstacle), ""):
        advice = "Show the task with the browse tools, on a record that has something there; `append` adds to a text."
        return Problem("nothing_learned", f"{cause} Repeating that could lose data. {advice}")
    if len(chain.unexplained) > _MOST_UNEXPLAINED:
        cause = f"{chain.writes[-1].label} sends {len(chain.unexplained)} values that nothing explains."
        return Problem("nothing_learned", f"{cause} Name those that you entered as inputs, or use the browse tools.")
    return None


def _harness(chain: _WriteChain) -> Harness:
    graph, checks = chain.graph, [*opening_checks(chain.opening, chain.writes[0]), *rejection_checks(chain.writes)]
    for each in chain.confirmations:
        if each.sample:
            checks += kind_checks(each.step.id, each.sample)
        checks += [check.model_copy(update={"source": each.step.id}) for check in each.checks]
    checks += [chain.comparison.check] if chain.comparison else []
    operations = [_operation(step, chain) for step in chain.steps]
    harness, _ = assemble(chain.steps, operations, checks, metadata_for(chain.writes[-1], graph), graph)
    uploads = [s.values.get(each.where) for s in chain.steps for each in s.fields if isinstance(each.value, FileInput)]
    uploads += [node for _, node in walk(operations) if isinstance(node, SlotValue) and "file_base64" in node.via]
    files = {name: Slot(type="file", example=graph.inputs[name]) for name in slots_in(uploads) & graph.inputs.keys()}
    return without_unused_bindings(revised(harness, slots=harness.slots | files | chain.unexplained | chain.new_slots))


def _operation(step: Step, chain: _WriteChain) -> Operation:
    if step.is_mutation:
        return operation_of(step).model_copy(update={"effect": "write", "additive": _only_adds(step, chain)})
    if any(step is each.step for each in chain.confirmations[1:]):
        return operation_of(step).model_copy(update={"fallback": True})
    return read_operation(step)


def _only_adds(write: Step, chain: _WriteChain) -> bool:
    checks = [check for each in chain.confirmations for check in each.checks]
    if write.request.method != "POST" or any(check.appears == "gone" for check in checks):
        return False
    is_given_an_id = any(each.was_seen and not each.is_counted for each in chain.confirmations)
    # A form that no input had to pick, and after which a list has one more row.
    is_blank = write.prefill is not None and not any(chain.graph[number].inputs for number in write.needs)
    has_new_row = any(check.each and check.appears == "new" for check in checks)
    return creates(write) or is_given_an_id or (is_blank and has_new_row)


def _notes(chain: _WriteChain) -> Iterator[str]:
    purposes = dict.fromkeys(chain.writes, "it writes")
    for each in chain.confirmations:
        purposes[each.step] = "it confirms the write" if each.was_seen else "it may confirm the write, which is a guess"
    for step in chain.steps:
        yield f"Kept {step.label}: {purposes.get(step, 'it prepares the write')}."
    for write in chain.writes:
        yield from write.remarks
        if write.effect == "doubt" and chain.graph.lesson.effect is None:
            yield f'{write.label} is taken for a write. If it only reads, learn again with effect "read".'


def _report(chain: _WriteChain, redact: Callable[[str], str]) -> ConfirmationReport | None:
    if not chain.confirmations:
        return None
    first, control = chain.confirmations[0], ""
    if first.was_seen and not first.is_removal and chain.reads.later(first.step, is_control=True):
        control = "It fails when the site is asked for a value that nobody wrote."
    elif first.was_seen and (request_key(first.step) in chain.reads.before or first.is_removal):
        control = "It fails on the same read from before the write."
    record_read = redact(chain.comparison.step.label) if chain.comparison else ""
    label = redact(first.step.label)
    return ConfirmationReport(label, first.basis, first.has_failed, first.is_removal, control, record_read)


def _check_notes(harness: Harness, chain: _WriteChain) -> Iterator[str]:
    for name, slot in harness.unexplained.items():
        advice = "The first run asks whether it is a constant or an input."
        yield f"Nothing explains {name}={excerpt(as_text(slot.example), 60)}. {advice}"
    if not chain.confirmations:
        advice = "Teach it again and end on a page that shows the change, or declare `receipt` in the harness."
        yield f"No read shows the write, so every run will end as outcome_unknown. {advice}"
        return
    if not any(each.was_seen for each in chain.confirmations):
        yield "No read has shown the write. If the one that is expected to does not, runs will end as outcome_unknown."
    if not any(each.is_counted for each in chain.confirmations):
        yield "Only the write's own answer says where to read, so a lost answer ends as outcome_unknown."
    sent = slots_in([value for write in chain.writes for where, value in write.values.items() if where[0] != "path"])
    sent |= chain.reads.written.carried  # an option's label is sent as its code
    checked = chain.confirmations[0].shown | slots_in(chain.confirmations[0].step.values)
    checked |= slots_in([c for each in chain.confirmations for c in each.checks if is_about_one_field(c)])
    if unchecked := sorted(sent.intersection(chain.graph.inputs) - checked):
        yield f"{UNCHECKED_NOTE} {', '.join(map(repr, unchecked))}, so that goes unchecked."
