"""The drafts of a read: over plain HTTP for each likely goal, and last in a browser."""

from collections.abc import Sequence
from dataclasses import replace

from capabilities.compiler.by_example.lesson_outputs import proposal_for, steps_with_missing_values, with_asked_rows
from capabilities.compiler.by_example.proposal import OutputProposal
from capabilities.compiler.checks.evidence import Sample
from capabilities.compiler.checks.example_evidence import gather_evidence
from capabilities.compiler.checks.operation_evidence import with_operations
from capabilities.compiler.checks.outcome import kind_checks, part_checks, with_outcome
from capabilities.compiler.checks.polling import end_of_polling, poll_checks, with_status_polls
from capabilities.compiler.draft import Draft, signed_by_a_script
from capabilities.compiler.emit.assembly import assemble, read_operation, revised
from capabilities.compiler.emit.drafts import finish_draft, redactor_for
from capabilities.compiler.emit.naming import metadata_for
from capabilities.compiler.emit.omissions import with_omissions
from capabilities.compiler.emit.rendered import draft_rendered_read, reading_visit
from capabilities.compiler.graph.graph import Graph
from capabilities.compiler.graph.step import Step
from capabilities.compiler.outputs.coverage import misses_most, misses_the_list, with_all_that_was_shown
from capabilities.compiler.outputs.options import options_for
from capabilities.compiler.outputs.paging import shown_pages, with_paging
from capabilities.compiler.outputs.results import learn_result
from capabilities.compiler.select.companions import companions_of
from capabilities.compiler.select.goals import rank_goals, repeatable_reads
from capabilities.compiler.select.jumps import after_a_jump, allowing_jumps
from capabilities.compiler.select.signatures import computed_fields, is_signature
from capabilities.compiler.sources.tracing import explain_chain, explain_session
from capabilities.effects.preferences import sets_a_preference
from capabilities.errors import Problem
from capabilities.harness.model import Harness, Operation, Part
from capabilities.web.soft_navigation import page_address

_BEYOND_HTTP = ("typed_input_unused", "nothing_learned", "missing_body")


def draft_reads(graph: Graph) -> list[Draft]:
    """Those that have the teacher's record, if one was given."""
    drafts = _draft_reads(graph)
    refusals = [draft.outputs for draft in drafts if isinstance(draft.outputs, Problem)]
    if not (kept := [draft for draft in drafts if not isinstance(draft.outputs, Problem)]):
        raise refusals[0]
    if refusals and kept[0].harness.is_rendered:
        why = f"Without the value that only the page has, plain HTTP would do. {refusals[0].message}"
        return [replace(kept[0], notes=[*kept[0].notes, why])]
    return kept


def _draft_reads(graph: Graph) -> list[Draft]:
    visit = reading_visit(graph)
    # In a browser, the answer would be the page that the file was fetched from.
    last_action = max((action.at for action in graph.recording.actions), default=0)
    ends_in_a_file = any(step.is_download and step.sent_at >= last_action for step in graph.steps)
    in_browser = draft_rendered_read(graph, visit) if visit and not ends_in_a_file else None
    try:
        drafts = _over_http(graph, visit)
    except Problem as problem:
        if in_browser and problem.code in _BEYOND_HTTP:
            return [in_browser]
        raise
    best = drafts[0]
    # Sent without its signature, a request would look like a lapsed session, and cost a sign-in.
    is_hopeless = best.is_signed and best.access.need == "certain"
    if in_browser:
        has_the_outputs = any(isinstance(draft.outputs, OutputProposal) for draft in drafts)
        misses_most = best.picks_in_the_page or (best.misses_most and not has_the_outputs)
        return [in_browser] if is_hopeless or misses_most else [*drafts, in_browser]
    if is_hopeless:
        raise signed_by_a_script(best.computed)
    return drafts


def _over_http(graph: Graph, repair: Operation | None) -> list[Draft]:
    repeatable, drafts = repeatable_reads(graph), list[Draft]()
    for goal in rank_goals(graph):
        try:
            drafts.append(_draft(goal, repeatable, repair, graph))
        except Problem:
            if not drafts:
                raise
    return drafts


def _draft(found: Step, repeatable: Sequence[Step], repair: Operation | None, graph: Graph) -> Draft:
    if graph.lesson.outputs:
        graph = with_asked_rows(graph, [step.response for step in (found, *shown_pages(found, graph).steps[:-1])])
    pages = shown_pages(found, graph)
    found, others = pages.steps[0], [step for step in repeatable if step not in pages.steps]
    companions = companions_of(found, others, graph)
    companions += steps_with_missing_values([*pages.steps, *companions], others, graph)
    beside = [step.number for step in companions]
    match = None if beside else after_a_jump(found, graph)
    sources = [step.number for step in repeatable if not step.embedded]
    graph = explain_session(graph.with_step(match) if match else graph, [found.number, *beside], sources)
    ends = [(match or found).number, *beside]
    graph = with_status_polls(graph, ends, sources)
    graph = explain_chain(graph, ends)

    chain, answers = graph.chain(ends), [graph[number] for number in ends]
    goal = answers[0]
    harness, listed = with_paging(_harness(chain, answers, graph[found.number], graph), goal, pages, graph)
    evidence = with_operations(gather_evidence(harness, goal, graph), harness, chain, graph)
    harness, check_notes = with_outcome(harness.model_copy(update={"repair": repair}), evidence)

    preferences = [step for step in chain if sets_a_preference(step)]
    purposes = dict.fromkeys(preferences, "it makes a choice that lasts")
    purposes |= dict.fromkeys(answers, "it is part of the answer") | {goal: "it is the answer"}
    kept = [f"Kept {step.label}: {purposes.get(step, 'a later request needs it')}." for step in chain]
    computed = sorted(computed_fields(chain, graph), key=is_signature, reverse=True)
    draft = finish_draft(
        allowing_jumps(harness, goal, graph),
        graph,
        chain=chain,
        goal=goal,
        reads=[graph[number] for number in sources],
        shown_by=goal,
        notes=[*kept, *graph.notes],
    )
    draft = replace(
        draft,
        evidence=evidence,
        check_notes=check_notes,
        computed=tuple(each.name for each in computed),
        is_signed=any(map(is_signature, computed)),
        misses_most=misses_most([*answers, *pages.steps], goal, graph)
        or misses_the_list(harness, pages.steps[-1].response, graph),
        listed=listed,
        plain_pages=tuple(filter(None, (page_address(step.request, step.response) for step in chain))),
        choices=frozenset(op.id for op, step in zip(harness.operations, chain, strict=True) if step in preferences),
    )
    parts = {harness.answer.source, *(part.source for part in harness.answer.also.values())}
    responses = {op.id: step.response for op, step in zip(harness.operations, chain, strict=True) if op.id in parts}
    by_page = [responses, *(responses | {harness.answer.source: page.response} for page in pages.steps[1:])]
    draft = replace(draft, outputs=proposal_for(harness, by_page, graph, redactor_for(harness, draft.access, graph)))
    return with_omissions(draft, chain, pages.steps, graph)


def _harness(chain: Sequence[Step], answers: Sequence[Step], named_after: Step, graph: Graph) -> Harness:
    """The harness with no checks on its goal but the format."""
    goal, *companions = answers
    result = with_all_that_was_shown(learn_result(goal.id, goal, graph), goal, graph)
    options = options_for(goal, result.items, graph)
    operations = [
        read_operation(options.goal if step is goal else step).model_copy(update={"until": end_of_polling(step, graph)})
        for step in chain
    ]
    checks = [kind_checks(step.id, step.response, step.is_download)[0] for step in answers]
    parts = [learn_result(step.id, step, graph) for step in companions]
    for part, step in zip(parts, companions, strict=True):
        checks += part_checks(part, Sample(graph.inputs, step.response))
    harness, names = assemble(
        chain, operations, [*checks, *poll_checks(chain, operations)], metadata_for(named_after, graph), graph
    )
    also = {names[e.source]: Part(source=names[e.source], json_path=e.json_path, items=e.items) for e in parts}
    result = result.model_copy(update={"source": names[goal.id], "also": also})
    return revised(harness, slots={**harness.slots, **options.slots}, result=result)
