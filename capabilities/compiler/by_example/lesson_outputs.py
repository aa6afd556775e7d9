"""Bring the teacher's example into a draft."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from capabilities.compiler.by_example.field_place import SiteAnswer
from capabilities.compiler.by_example.proposal import OutputProposal, propose
from capabilities.compiler.by_example.search import ResponseSearch
from capabilities.compiler.graph.graph import Graph
from capabilities.compiler.graph.step import Step
from capabilities.compiler.matching.page_records import find_records, items_for, rows_selector
from capabilities.compiler.output_example import Example
from capabilities.errors import Problem
from capabilities.harness.model import Harness
from capabilities.harness.phases import confirming_read
from capabilities.harness.queries import is_json_path, json_query
from capabilities.replay.output_places import Places
from capabilities.replay.rows import Rows
from capabilities.web.messages import Response
from vault.redaction import Redactor

_MOST_SEARCHED = 30  # the last screen came from these


def _search(response: Response, example: Example, graph: Graph) -> ResponseSearch:
    return ResponseSearch.of(Places(response), example, graph.inputs, shown=graph.recording.shown or "")


def with_asked_rows(graph: Graph, responses: Iterable[Response]) -> Graph:
    """Checks and paging are learned for the list that has the example, whichever looks most like the answer."""
    example = graph.lesson.outputs
    for response in responses if example and example.is_list else ():
        assert example is not None
        if not response.is_structured or not (found := _search(response, example, graph).lists(example.fullest)):
            continue
        each = found[0].selectors[0]
        if is_json_path(each):
            path = each.removesuffix("[*]")
            rows = Rows(json_path=path) if json_query(path).singular_query() else None
        else:
            own = find_records(response.page, graph.inputs.values())
            is_own = own and not own.pairs and _ids(response, rows_selector(own)) == _ids(response, each)
            rows = Rows(items=own if is_own else items_for(response.page, each, graph.inputs.values()))
        return replace(graph, asked_rows=rows) if rows and rows.read(response) else graph
    return graph


def _ids(response: Response, selector: str) -> set[int]:
    return {node.mem_id for node in response.page.visible.css(selector)}


def steps_with_missing_values(answers: Sequence[Step], repeatable: Sequence[Step], graph: Graph) -> list[Step]:
    """Further responses that the example's values come from. A single record's must depend on the inputs."""
    if not (example := graph.lesson.outputs):
        return []
    steps, found = list(answers), list[Step]()
    last_load = max((step.sent_at for step in repeatable if step.is_top_page), default=0)
    usable = [step for step in repeatable[-_MOST_SEARCHED:] if not (step.fault or step.response.is_binary)]
    searches = {step.number: _search(step.response, example, graph) for step in (*answers, *usable)}
    if not any(searches[answers[0].number].has(value) for value in example.fullest.values()):
        return []
    for value in example.fullest.values():
        if isinstance(value, bool) or any(searches[step.number].has(value) for step in steps):
            continue
        for step in reversed(usable):
            is_apt = (
                step.sent_at >= last_load and not step.is_document
                if example.is_list
                else step.inputs or not graph.inputs
            )
            if is_apt and step.endpoint != answers[0].endpoint and searches[step.number].has(value):
                steps.append(step)
                found.append(step)
                break
    return found


def proposal_for(
    harness: Harness, responses: Sequence[Mapping[str, Response]], graph: Graph, redact: Redactor, source: str = ""
) -> OutputProposal | Problem | None:
    """`responses` are by operation, once for each page that the lesson showed. None if it has no `outputs`."""
    if not (example := graph.lesson.outputs):
        return None
    if harness.answer.file:
        return Problem("output_not_found", "The task ends in a file, which has no fields. Leave out `outputs`.")
    shown = graph.recording.shown or ""
    answers = [
        SiteAnswer(graph.inputs, {name: _masked(each, redact) for name, each in by_operation.items()}, shown)
        for by_operation in responses
    ]
    try:
        return propose(example, harness.answer.model_copy(update={"source": source or harness.answer.source}), answers)
    except Problem as problem:
        return problem


def outputs_of_a_write(
    harness: Harness, shown: Response | None, graph: Graph, redact: Redactor
) -> OutputProposal | Problem | None:
    """`shown` is what the first confirming read gave after the lesson's write."""
    if not (example := graph.lesson.outputs):
        return None
    if shown is None or not (source := confirming_read(harness)):
        advice = "Go to a page that shows it and finish again, or leave out `outputs`. Do not send it again."
        return Problem("output_not_found", f"No read shows the record after the write. {advice}")
    one = replace(graph, lesson=replace(graph.lesson, outputs=Example(example.records[:1], is_list=False)))
    return proposal_for(harness, [{source: shown}], one, redact, source)


def _masked(response: Response, redact: Redactor) -> Response:
    """A refusal quotes the response, and a pattern is made of its words."""
    if response.is_binary or not redact.finds(response.body):
        return response
    return replace(response, body=redact(response.text).encode(), is_recoded=True)
