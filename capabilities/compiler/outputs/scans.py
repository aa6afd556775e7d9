"""Let a pick look beyond the first page of its list, as far as the recording shows how that list goes on."""

from collections.abc import Iterable, Mapping, Sequence

from capabilities.compiler.graph.graph import Graph
from capabilities.compiler.graph.operations import operation_of
from capabilities.compiler.graph.step import Step
from capabilities.compiler.outputs.paging import likeliest_paging, recorded_counter
from capabilities.compiler.outputs.shown_pages import pages_up_to
from capabilities.harness.model import Binding, Operation, Pages, Scan
from capabilities.harness.request_fields import field_at, with_field
from capabilities.harness.values import bindings_in, slots_in
from capabilities.replay.next_page import first_position
from capabilities.replay.rows import Rows
from capabilities.web.messages import Response


def picked_rows(operation: Operation, bindings: Iterable[Binding]) -> str | None:
    """The rows among which an input picks, if this operation gives a list that could have more of them."""
    own = [each for each in bindings if each.source == operation.id]
    # A list that a write sends back whole must stay as the site sent it.
    if operation.effect != "read" or operation.actions or any(each.all or each.set for each in own):
        return None
    picked = (each.each for each in own if each.each and slots_in(each.where))
    return next((each for each in picked if not (each.endswith("option") or each.startswith("input"))), None)


def scan_for(response: Response, each: str, operation: Operation) -> Scan | None:
    """A scan of the rows at `each`, if the response or its request names a way to the next page."""
    rows = Rows.of_each(each)
    counted = recorded_counter(operation, response, rows)
    if counted and counted[1] == 1:
        return Scan(each=each, paging=counted[0])
    proposal = likeliest_paging(operation, response, rows)
    return Scan(each=each, paging=proposal.pages) if proposal and proposal.is_declared else None


def with_scans(
    operations: Sequence[Operation], bindings: Mapping[str, Binding], chain: Sequence[Step], graph: Graph
) -> tuple[list[Operation], dict[str, Binding]]:
    """The operations, and the bindings without those that only led to a later page."""
    steps = {step.id: step for step in chain}
    changed = [_with_scan(op, steps[op.id], bindings.values(), graph) if op.id in steps else op for op in operations]
    unused = bindings_in(operations) - bindings_in([changed, list(bindings.values())])
    return changed, {name: binding for name, binding in bindings.items() if name not in unused}


def _with_scan(operation: Operation, step: Step, bindings: Iterable[Binding], graph: Graph) -> Operation:
    """If the teacher went on to a later page to find the record, the operation asks for the first."""
    if (each := picked_rows(operation, bindings)) is None or operation.scan:
        return operation
    shown = pages_up_to(step, graph, lambda _: Rows.of_each(each))
    if shown.paging and (first := _at_the_first(operation, shown.steps[0], shown.paging)):
        operation, scan = first, Scan(each=each, paging=shown.paging)
    elif found := scan_for(step.response, each, operation):
        scan = found
    else:
        return operation
    # A write goes on to the end, so that a namesake on a later page makes it ask.
    return operation.model_copy(update={"scan": scan if graph.is_write else scan.model_copy(update={"until": "match"})})


def _at_the_first(operation: Operation, first: Step, paging: Pages) -> Operation | None:
    recorded = operation_of(first)
    if paging.field and isinstance(operation.url, str):
        value = field_at(recorded, paging.field)
        if value is None and paging.by != "cursor":
            value = first_position(paging)
        return with_field(operation, paging.field, value)
    if recorded.method != "GET" or bindings_in([recorded.url, recorded.path, recorded.query]):
        return None
    return operation.model_copy(update={key: getattr(recorded, key) for key in ("url", "path", "query")})
