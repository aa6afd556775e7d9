"""Learn which part of a response a read returns."""

from collections.abc import Iterator

from capabilities import lexicon
from capabilities.codecs.tree import as_text
from capabilities.compiler.graph.counterparts import counterparts
from capabilities.compiler.graph.graph import Graph
from capabilities.compiler.graph.step import Step
from capabilities.compiler.matching.data_records import is_batch, is_graphql_envelope
from capabilities.compiler.matching.page_records import find_records
from capabilities.compiler.outputs.hidden_text import hiding_selectors, records_shown
from capabilities.harness.model import Result
from capabilities.harness.queries import to_json_path
from capabilities.harness.result_schemas import loose_schema
from capabilities.replay.results import read_items, result_of
from capabilities.web.messages import Response

_PAGE_STATE = lexicon.word_set("fields.page_state")
_DEEPEST_STATE = 2  # as in props.pageProps


def learn_result(source: str, step: Step, graph: Graph) -> Result:
    """`source` is the id of the step's operation."""
    response = step.response
    if step.is_download:
        return Result(source=source, file=True)
    if not response.is_page:
        result = Result(source=source, json_path=_part_that_matters(step))
        return result.model_copy(update={"json_schema": loose_schema(result_of(result, response))})
    asked = graph.asked_rows.items if graph.asked_rows and graph.asked_rows.read(response) else None
    items = asked or records_shown(response, graph)
    # Where another recording's page has records too, they must be in the same place.
    if items and not asked and any(not read_items(items, page) for page in _other_pages_with_records(step, graph)):
        items = None
    # These fields are named only by the page, so the schema is where a caller learns of them.
    columns = loose_schema({"items": read_items(items, response)}) if items and not items.each else None
    return Result(source=source, items=items, hidden=hiding_selectors(response, graph), json_schema=columns)


def _other_pages_with_records(step: Step, graph: Graph) -> Iterator[Response]:
    for other in graph.others:
        for twin in counterparts(step, other.steps)[-1:]:
            if twin.response.is_page and find_records(twin.response.page, other.inputs.values()):
                yield twin.response


def _part_that_matters(step: Step) -> str | None:
    data = step.response.data
    if is_batch(data):
        return "$[0].data"
    if is_graphql_envelope(data):
        return "$.data"
    path: list[str] = []
    # A page's state also holds its build, its routes and its settings.
    while step.embedded and isinstance(data, dict) and data and len(path) < _DEEPEST_STATE:
        sizes = {key: len(as_text(value)) for key, value in data.items()}
        key = max(sizes, key=sizes.__getitem__)
        if key not in _PAGE_STATE or not isinstance(data[key], dict):
            break
        data, path = data[key], [*path, key]
    return to_json_path(tuple(path)) if path else None
