"""Make the result of a read whose responses have passed their checks."""

from capabilities.basics import Json
from capabilities.codecs.tree import as_text
from capabilities.harness.model import Harness
from capabilities.replay.checks import is_declared_empty
from capabilities.replay.paging import with_completeness
from capabilities.replay.reader import Reader
from capabilities.replay.record_results import RecordResult, lists_records
from capabilities.replay.results import page_result, result_of
from capabilities.replay.values import Scope
from capabilities.web.messages import Response
from capabilities.web.page import label_of
from capabilities.web.text import same


async def read_result(records: RecordResult, reader: Reader, *, has_jumped: bool) -> Json:
    """The records alone if the tool or its caller asks for that, and else the whole answer."""
    paginator, response = records.paginator, reader.response
    harness, spec = paginator.harness, paginator.harness.answer
    heading = heading_jumped_to(harness, response, paginator.scope) if has_jumped else ""
    is_empty = is_declared_empty(spec, reader, paginator.scope)
    if spec.outputs or (records.extent and lists_records(harness)):
        return await records.read(is_empty=is_empty, jumped_to=heading)
    if heading:
        hit = page_result(response, None) | {"items": [{"title": heading, "href": response.url}]}
        return with_completeness(hit, False) if spec.end else hit
    if is_empty:
        empty: Json = result_of(spec, response) | {"items": []}
        return with_completeness(empty, bool(spec.end.size or spec.end.total)) if spec.end else empty
    if spec.paging or spec.end:
        return await paginator.gather(response)
    return result_of(spec, response)


def heading_jumped_to(harness: Harness, answer: Response, scope: Scope) -> str:
    """The heading of the page that a search went straight to, if it is the very words that were searched for."""
    if not (harness.answer.jumps and answer.is_page):
        return ""
    asked = [as_text(scope.inputs.get(name)) for name, slot in harness.inputs.items() if slot.is_required]
    return next((each for each in map(label_of, answer.css("h1")) if any(same(each, text) for text in asked)), "")
