"""Propose reads that ask for the written record itself, so that no order or later page can hide it.

The recording has none of these requests, but shows how the site would be asked.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from urllib.parse import quote

from capabilities.codecs.tree import as_text
from capabilities.compiler.checks.written import Written
from capabilities.compiler.graph.graph import Graph
from capabilities.compiler.graph.operations import operation_of
from capabilities.compiler.graph.step import Step, new_step
from capabilities.compiler.matching.data_records import core_of, id_key_of, is_outside_lists, objects_in
from capabilities.compiler.matching.recorded import resolved
from capabilities.compiler.matching.search_forms import FIELD_NAMES, searches_on
from capabilities.compiler.matching.spellings import is_short
from capabilities.compiler.outputs.page_fields import names_in_scripts, unsent_fields
from capabilities.compiler.sources.candidate import EvidenceKind, by_address
from capabilities.compiler.sources.tracing import trace_unrecorded
from capabilities.effects.classification import destroys
from capabilities.effects.request_facts import key_of
from capabilities.harness.model import Binding
from capabilities.harness.request_fields import with_field
from capabilities.harness.values import SlotValue, slots_in
from capabilities.recording.model import Exchange, ResourceKind
from capabilities.replay.requests import build_request
from capabilities.replay.values import Scope
from capabilities.web.messages import Request
from capabilities.web.page import label_of
from capabilities.web.text import same
from capabilities.web.urls import origin_of, without_query

# Each search is tried with each input, and each try is a request.
_MOST_SEARCHES, _MOST_INPUTS = 2, 2
_MOST_PAGES = 4  # the latest, whose forms are looked at


@dataclass(frozen=True)
class SearchBox:
    input: str
    held: str
    """What it had in the recording."""


def searches(recorded: Sequence[Step], writes: Sequence[Step], written: Written, graph: Graph) -> dict[Step, SearchBox]:
    """The site's searches. One by an input that picked the record comes before one by what was written."""
    proposed: dict[Step, SearchBox] = {}
    if destroys(writes[-1]):  # a search that finds nothing now may never have found it
        return proposed
    names = [name for name, example in graph.inputs.items() if not is_short(example)]
    picking, carried = ([name for name in names if (name in written.carried) == kind] for kind in (False, True))
    sent = {step.request.url for step in recorded if not step.request.body}
    for name in [*picking[:1], *carried][:_MOST_INPUTS]:
        found = set[str]()
        for source, kind, request, held in _search_requests(recorded, as_text(graph.inputs[name]), graph):
            if len(found) < _MOST_SEARCHES and without_query(request.url) not in found and request.url not in sent:
                step = _traced(kind, request, graph, graph.before(writes[0]), writes[-1])
                # A search within what the inputs picked must not stay that of the example's pick.
                is_within = without_query(request.url).startswith(without_query(source.request.url))
                keeps_the_pick = not is_within or source.inputs - slots_in(source.values) <= step.inputs
                if step.is_task_read and name in slots_in(step.values) and keeps_the_pick:
                    found.add(without_query(request.url))
                    proposed[step] = SearchBox(name, held)
    return proposed


def _search_requests(
    recorded: Sequence[Step], text: str, graph: Graph
) -> Iterator[tuple[Step, ResourceKind, Request, str]]:
    for step in reversed(recorded):
        boxes = [each for each in step.fields if each.zone in ("query", "json") and key_of(each) in FIELD_NAMES]
        # GraphQL's own `query` is no search box.
        boxes = [each for each in boxes if "{" not in each.text and each.text != text]
        if boxes and step.response.has_data and not step.role:
            operation = operation_of(step.as_recorded().edited({boxes[0].where: text}))
            request = build_request(operation, str(operation.url), Scope({}, str))
            yield step, "fetch", replace(step.request, url=request.url, body=request.body), boxes[0].text
    for step in islice(filter(_is_a_plain_list, reversed(recorded)), _MOST_PAGES):
        # The page leaves an empty search out of its request, but its query or its script names the field.
        operation = operation_of(step.as_recorded())
        places = unsent_fields(operation, names_in_scripts([operation], graph)[operation.id])
        for where in [each for each in places if str(each[-1]).lower() in FIELD_NAMES][:1]:
            request = build_request(with_field(operation, where, text), str(operation.url), Scope({}, str))
            yield step, "fetch", replace(step.request, url=request.url, body=request.body), ""
    for page in islice((step for step in reversed(recorded) if step.is_top_page), _MOST_PAGES):
        own = without_query(page.response.url)
        for search in sorted(searches_on(page.response), key=lambda each: without_query(each.template) != own):
            if origin_of(search.template) == page.origin:
                request = Request("GET", search.url_for(text), page.hops[-1].request.headers)
                yield page, "document", request, search.box_held


def _is_a_plain_list(step: Step) -> bool:
    is_data = step.response.has_data and not (step.role or step.inputs or step.embedded)
    return is_data and isinstance(core_of(step.response.data)[1], list)


def own_addresses(recorded: Sequence[Step], last: Step, written: Written, graph: Graph) -> Iterator[Step]:
    """Where the write's answer says that the record is: under a list that was read, or in a message's link."""
    if destroys(last):
        return
    listing = next((step for step in recorded if step.path == last.path and step.request.method == "GET"), None)
    records = (each for path, each in objects_in(last.response.data) if is_outside_lists(path) and id_key_of(each))
    if listing and listing.response.has_data and not listing.role and (record := next(records, None)):
        new_id = as_text(record[id_key_of(record)])
        address = without_query(listing.request.url)
        url = f"{address.removesuffix('/')}/{quote(new_id, safe='')}{'/' if address.endswith('/') else ''}"
        if all(step.request.url != url for step in recorded):
            step = _traced("fetch", replace(listing.request, url=url), graph, graph.steps[: last.number + 1], last)
            if last.number in step.needs:
                yield step
    if last.response.is_page and (slot := longest_input(written)):
        yield from _linked_from_notice(last, slot, graph)


def longest_input(written: Written) -> SlotValue | None:
    lengths = {name: len(as_text(each)) for name, each in written.inputs.items() if name in written.carried}
    return SlotValue(slot=max(lengths, key=lengths.__getitem__)) if lengths else None


def _linked_from_notice(last: Step, slot: SlotValue, graph: Graph) -> Iterator[Step]:
    page, text = last.response.page, as_text(graph.inputs[slot.slot])
    everywhere, outside_notices = (
        sum(same(label_of(link), text) for link in each.document.css("a[href]"))
        for each in (page, page.without_notices)
    )
    link = Binding(source=last.id, link=slot)
    url = resolved(link, last.response, graph.inputs) if everywhere > outside_notices else None
    if url and origin_of(url) == last.origin:
        read = new_step(last.number + 1, [Exchange(last.sent_at, "document", Request("GET", url), None)], effect="read")
        yield by_address(EvidenceKind.LINK, "new_link", link, last).applied_to(read)


def _traced(kind: ResourceKind, request: Request, graph: Graph, earlier: Sequence[Step], last: Step) -> Step:
    return trace_unrecorded(new_step(last.number + 1, [Exchange(last.sent_at, kind, request, None)]), graph, earlier)
