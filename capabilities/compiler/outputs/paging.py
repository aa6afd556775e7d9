"""Give a read that returns a list the paging that its recording shows, and the inputs to ask for it."""

from dataclasses import dataclass, replace
from typing import Any

from capabilities.codecs.tree import as_text
from capabilities.compiler.graph.graph import Graph
from capabilities.compiler.graph.step import Step
from capabilities.compiler.matching.data_records import IDENTIFYING_KEYS, core_of, id_key_of
from capabilities.compiler.matching.derived_values import OFFSETS, PAGE, PAGES, SIZES
from capabilities.compiler.matching.spellings import is_short
from capabilities.compiler.outputs.hidden_text import records_shown
from capabilities.compiler.outputs.next_links import CURSORS, NEXT_KEY, UNSEEN_NEXT_LINK, Proposal, linked_pages
from capabilities.compiler.outputs.page_fields import constants_of, cursor_pages, cursors_in, name_at
from capabilities.compiler.outputs.shown_pages import ShownPages, is_still_shown, pages_up_to
from capabilities.harness.model import Harness, Operation, Pages, Paging, Slot
from capabilities.harness.queries import to_json_path
from capabilities.harness.request_fields import field_at, with_field
from capabilities.harness.values import SlotValue, Value, slots_in
from capabilities.replay.next_page import first_position
from capabilities.replay.page_walk import MOST_PAGES
from capabilities.replay.rows import Rows
from capabilities.web.messages import Response
from capabilities.web.names import plain_name, related
from capabilities.web.text import contains, unique_name, whole_number

_MOST_SKIPPED = 10  # each is a request in every run
_STARTS = {
    "link": ("page", "Which page to begin with."),
    "number": ("page", "Which page to begin with."),
    "offset": ("offset", "Where the list begins."),
    "cursor": ("cursor", "From an earlier result's nextInputs."),
}


@dataclass(frozen=True)
class ListAnswer:
    """What proving needs to know of an answer that is a list."""

    rows: Rows
    is_paging_a_guess: bool = False
    """The recording does not have the field that asks for another page, so only a trial can show that it works."""
    may_begin_later: bool = False


def rows_in(step: Step, graph: Graph) -> Rows | None:
    """Where the rows are, if the step's answer is a list."""
    if step.is_download or not step.response.is_structured:
        return None
    if graph.asked_rows and graph.asked_rows.read(step.response):
        return graph.asked_rows
    if step.response.is_page:
        items = records_shown(step.response, graph)
        return Rows(items=items) if items and not items.pairs else None
    path, core = core_of(step.response.data)
    if isinstance(core, dict) and IDENTIFYING_KEYS.isdisjoint(core):
        # A single hit may be smaller than the envelope around it.
        lists = [key for key, each in core.items() if isinstance(each, list) and each and isinstance(each[0], dict)]
        if len(lists) == 1 and len(core[lists[0]]) == 1:
            path, core = (*path, lists[0]), core[lists[0]]
    elif isinstance(core, dict) and (hits := _key_of_hits(core, step, graph)):
        path, core = (*path, hits), core[hits]
    return Rows(json_path=to_json_path(path)) if isinstance(core, list) else None


def _key_of_hits(record: dict[str, Any], step: Step, graph: Graph) -> str | None:
    """In a thing with an id, such as a folder, the list that an input has searched: each of its entries holds that."""
    typed = [text for name in slots_in(list(step.values.values())) if not is_short(text := as_text(graph.inputs[name]))]
    for key, entries in record.items():
        are_records = isinstance(entries, list) and entries and all(type(e) is dict and id_key_of(e) for e in entries)
        if are_records and any(all(contains(as_text(entry), text) for entry in entries) for text in typed):
            return key
    return None


def shown_pages(goal: Step, graph: Graph) -> ShownPages:
    """The pages of the goal's list that the lesson went through. The first of them is what a tool asks for."""
    return pages_up_to(goal, graph, lambda step: rows_in(step, graph))


def with_paging(harness: Harness, goal: Step, shown: ShownPages, graph: Graph) -> tuple[Harness, ListAnswer | None]:
    items = harness.answer.items
    rows = (Rows(items=items) if items and not items.pairs else None) if goal.response.is_page else rows_in(goal, graph)
    if rows is None or harness.answer.file:
        return harness, None
    answer = ListAnswer(rows, may_begin_later=shown.may_begin_later)
    operation = answering(harness)
    if page_input := _page_input(goal, graph):
        sign = _sign_of_more(goal.response, rows)
        return offer_paging(harness, sign.model_copy(update={"by": "number"}), rows, start=page_input), answer
    if shown.paging:
        seen = _with_sign(shown.paging, goal.response, rows)
        return offer_paging(harness, seen, rows, shown=len(shown.steps), are_added_up=shown.are_added_up), answer
    if counted := recorded_counter(operation, goal.response, rows):
        pages, number = counted
        is_added = number > 1 and _follows_a_page_on_screen(goal, rows, graph)
        return offer_paging(harness, pages, rows, shown=number, are_added_up=is_added), answer
    if proposal := likeliest_paging(operation, goal.response, rows) or _unseen_paging(goal):
        return offer_paging(harness, proposal.pages, rows), replace(answer, is_paging_a_guess=not proposal.is_declared)
    return harness, answer


def answering(harness: Harness) -> Operation:
    return next(each for each in harness.operations if each.id == harness.answer.source)


def likeliest_paging(operation: Operation, response: Response, place: Rows) -> Proposal | None:
    """By a link or a cursor that the site names as the next page's."""
    rows = place.read(response)
    if linked := [each for each in linked_pages(response, rows) if each.is_declared]:
        return linked[0]
    named = [each for each, key, _ in cursors_in(response) if NEXT_KEY.fullmatch(plain_name(key))]
    for proposal in cursor_pages(operation, response, rows, place.json_path or "$"):
        if proposal.pages.next in named and name_at(proposal.pages.field) in CURSORS:
            is_bare = [key for each, key, _ in cursors_in(response) if each == proposal.pages.next] == ["next"]
            if proposal.is_declared or not is_bare:
                return proposal
    return None


def _unseen_paging(goal: Step) -> Proposal | None:
    """Where a longer list would most likely link to its next page."""
    if goal.response.is_page:
        is_search = any(where[0] in ("query", "form") for where in goal.values)
        return Proposal(Pages(by="link", next=UNSEEN_NEXT_LINK), True) if is_search else None
    empty = (each for each, key, text in cursors_in(goal.response) if not text)
    return next((Proposal(Pages(by="link", next=each), True) for each in empty), None)


def _page_input(goal: Step, graph: Graph) -> str | None:
    sent = (value.slot for value in goal.values.values() if isinstance(value, SlotValue) and related(value.slot, PAGE))
    return next((name for name in sent if as_text(graph.inputs.get(name)).isdecimal()), None)


def _sign_of_more(response: Response, rows: Rows) -> Pages:
    """Paging by a link or a cursor, of which only `next` is wanted: it is there while the list goes on."""
    if linked := [each.pages for each in linked_pages(response, rows.read(response)) if each.is_declared]:
        return linked[0]
    named = (each for each, key, _ in cursors_in(response) if NEXT_KEY.fullmatch(plain_name(key)))
    return Pages(by="cursor", next=next(named, None))


def _with_sign(pages: Pages, response: Response, rows: Rows) -> Pages:
    sign = _sign_of_more(response, rows)
    return pages if pages.next or sign.numbered else pages.model_copy(update={"next": sign.next})


def recorded_counter(operation: Operation, response: Response, rows: Rows) -> tuple[Pages, int] | None:
    """Paging by a field that is named as a page's number or an offset, and which page the lesson had."""
    counts = {at: n for at, each in constants_of(operation).items() if (n := whole_number(as_text(each))) is not None}
    size = _asked_size(operation, {})
    size = size if isinstance(size, int) else len(rows.read(response))
    for by, names, step in (("number", PAGES, 1), ("offset", OFFSETS, size)):
        for where, value in counts.items():
            first = min(value, 1) if by == "number" else value % max(step, 2)
            before = (value - first) // max(step, 1)
            if name_at(where) in names and first <= 1 and before <= _MOST_SKIPPED:
                pages = Pages.model_validate({"by": by, "field": where, "first": first})
                return _with_sign(pages, response, rows), before + 1
    return None


def _follows_a_page_on_screen(goal: Step, rows: Rows, graph: Graph) -> bool:
    """Whether the first rows came with the page itself, and the goal's were added to them."""
    page = next((each for each in reversed(graph.before(goal)) if each.is_top_page), None)
    if page is None or goal.is_document or (own := rows_in(page, graph)) is None:
        return False
    return is_still_shown(own.read(page.response), rows.read(goal.response), graph)


def _asked_size(operation: Operation, slots: dict[str, Slot]) -> Value | None:
    """How many rows the request asks for: a number, or the input that has taken its place."""
    for where, value in constants_of(operation).items():
        if name_at(where) in SIZES and (size := whole_number(as_text(value))):
            return size
    sizes = (name for name, slot in slots.items() if plain_name(name) in SIZES and slot.type == "integer")
    return next((SlotValue(slot=name) for name in sizes), None)


def offer_paging(
    harness: Harness, pages: Pages, rows: Rows, *, start: str | None = None, shown: int = 1, are_added_up: bool = False
) -> Harness:
    """Add the inputs for paging. With neither of them, a run gives the pages that the lesson ended on.

    `start` is the teacher's own input for the page. `shown` counts the pages that the lesson went through.
    """
    operation, slots = answering(harness), dict(harness.slots)
    skip = 0 if are_added_up else shown - 1
    size = _asked_size(operation, slots) if rows.json_path else None

    def add(name: str, slot: Slot) -> SlotValue:
        name = unique_name(name, [*slots, "select"])
        slots[name] = slot
        return SlotValue(slot=name)

    begin = SlotValue(slot=start) if start else None
    if not start and (pages.by != "link" or isinstance(operation.url, str)):
        recorded = field_at(operation, pages.field) if pages.field else None
        has_default = not skip and (pages.by == "link" or recorded not in (None, ""))
        begin = add(_STARTS[pages.by][0], _start_slot(pages, has_default=has_default))
        if pages.field:
            is_text = pages.field[0] == "json" and isinstance(recorded, str) and pages.by != "cursor"
            operation = with_field(operation, pages.field, SlotValue(slot=begin.slot, via=("text",) if is_text else ()))
    count = Slot(type="integer", minimum=1, maximum=MOST_PAGES, description="How many pages to gather.")
    if skip:
        told = f"How many pages to gather, from the first. Without this or a start, the result is page {shown}."
        count = count.model_copy(update={"optional": True, "description": told})
    else:
        count = count.model_copy(update={"default": min(shown, MOST_PAGES)})
    parts = {**dict(pages), "field": (), "json_path": rows.json_path, "size": size, "start": begin, "skip": skip}
    if pages.first == int(pages.by != "offset"):
        parts["first"] = None
    result = harness.answer.model_copy(update={"paging": Paging(**parts, count=add("pages", count))})
    operations = tuple(operation if each.id == operation.id else each for each in harness.operations)
    return Harness.model_validate({**dict(harness), "slots": slots, "operations": operations, "result": result})


def _start_slot(pages: Pages, *, has_default: bool) -> Slot:
    description = _STARTS[pages.by][1]
    if pages.by == "cursor":
        return Slot(optional=True, description=description)
    first, most = (1, MOST_PAGES) if pages.by == "link" else (first_position(pages), None)
    given = {"default": first} if has_default else {"optional": True}
    return Slot.model_validate(
        {"type": "integer", "minimum": first, "maximum": most, "description": description} | given
    )
