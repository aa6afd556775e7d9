"""Recognise that a recorded list is a later page of one that came before it, so that a tool can start at the first."""

from collections.abc import Callable
from dataclasses import dataclass

from capabilities.codecs.tree import as_text, leaves
from capabilities.compiler.graph.graph import Graph
from capabilities.compiler.graph.step import Step
from capabilities.compiler.matching.derived_values import OFFSETS, PAGES, SIZES
from capabilities.compiler.outputs.next_links import beside_the_rows, linked_pages
from capabilities.compiler.outputs.page_fields import cursors_in, name_at
from capabilities.harness.model import Pages, Reading
from capabilities.harness.queries import to_json_path
from capabilities.harness.request_fields import ZONES
from capabilities.harness.values import slots_in
from capabilities.replay.next_page import next_on
from capabilities.replay.rows import Rows, new_among
from capabilities.web.fields import Where, fields_of
from capabilities.web.text import words
from capabilities.web.urls import identity, resolve

FindRows = Callable[[Step], Rows | None]
_MOST_LOOKED_BACK = 30


@dataclass(frozen=True)
class ShownPages:
    steps: tuple[Step, ...]
    """From the first page to the last."""
    paging: Pages | None = None
    are_added_up: bool = False
    """The last screen had the rows of them all."""
    may_begin_later: bool = False
    """The same address gave other rows before the first of them, and nothing says how the two are related."""


def pages_up_to(last: Step, graph: Graph, rows_in: FindRows) -> ShownPages:
    steps, paging, added_up, is_unexplained = [last], None, False, False
    for earlier in reversed(graph.before(last)[-_MOST_LOOKED_BACK:]):
        if not _is_alike(earlier, steps[0], graph) or (place := rows_in(earlier)) is None:
            continue
        before, after = place.read(earlier.response), place.read(steps[0].response)
        if not (before and after) or len(new_among(after, before)) * 2 < len(after):
            continue
        is_on_screen = is_still_shown(before, after, graph)
        if found := _by_field(earlier, steps[0], place, is_on_screen) or _by_link(earlier, steps[0], place):
            # A HAR has no screen, and a script most often adds to a list where a link replaces it.
            added_up = is_on_screen or (graph.recording.shown is None and not steps[0].is_document)
            steps, paging, is_unexplained = [earlier, *steps], found, False
        elif earlier.path == steps[0].path:
            is_unexplained = is_unexplained or len(before) >= len(after)
    return ShownPages(tuple(steps), paging, added_up, is_unexplained)


def is_still_shown(earlier_rows: list[object], later_rows: list[object], graph: Graph) -> bool:
    """Whether the last screen has as much of the earlier rows as of the later ones."""
    shown = set(words(graph.recording.shown or ""))
    before, after = (set(words(as_text(rows))) for rows in (earlier_rows, later_rows))
    if not (before - after and (after - before) & shown):
        return False
    share_before, share_after = (len(own & shown) / len(own) for own in (before - after, after - before))
    return share_before * 3 > share_after * 2


def _is_alike(earlier: Step, later: Step, graph: Graph) -> bool:
    is_usable = graph.is_repeatable(earlier) and earlier.is_answered and not earlier.is_before_sign_in
    is_same_kind = (earlier.origin, earlier.embedded) == (later.origin, later.embedded)
    is_same_call = earlier.graphql_name == later.graphql_name and earlier.inputs == later.inputs
    return is_usable and is_same_kind and is_same_call and earlier.response.format == later.response.format


def _by_link(earlier: Step, later: Step, place: Rows) -> Pages | None:
    rows = place.read(earlier.response)
    for proposal in linked_pages(earlier.response, rows) if later.request.method == "GET" else ():
        url = resolve(earlier.response.url, next_on(earlier.response, proposal.pages, len(rows)))
        if proposal.is_declared and url and identity(url) == identity(later.request.url):
            return proposal.pages
    return None


def _by_field(earlier: Step, later: Step, place: Rows, is_on_screen: bool) -> Pages | None:
    """The two requests differ in one field, apart from tokens and the like, and that one counts on or is a cursor."""
    if later.is_document and later.request.method == "GET":
        return None
    before, after = _values(earlier), _values(later)
    changed = [where for where in after if before.get(where) != after[where] and name_at(where) not in SIZES]
    if any(slots_in(later.values.get(where)) for where in changed) or earlier.request.method != later.request.method:
        return None
    for where in changed:
        if all(other == where or other in later.values for other in changed):
            was, now = before.get(where, ""), after[where]
            counted = _counted(where, was, now, len(place.read(earlier.response)))
            if counted and (is_on_screen or name_at(where) in PAGES | OFFSETS or counted.by == "offset"):
                return counted
            if cursor := _cursor_with(now, earlier, place, is_on_screen):
                return Pages(by="cursor", next=cursor, field=where)
    return None


def _values(step: Step) -> dict[Where, str]:
    return {each.where: each.text for each in fields_of(step.recorded_tree) if each.zone in (*ZONES, "path")}


def _counted(where: Where, was: str, now: str, row_count: int) -> Pages | None:
    if not (now.isdecimal() and (was.isdecimal() or not was)):
        return None
    for step, by in ((1, "number"), (row_count, "offset")):
        first = int(now) - step
        if first == int(was) if was else first in (0, 1):
            return Pages.model_validate({"by": by, "field": where, "first": first})
    return None


def _cursor_with(text: str, earlier: Step, place: Rows, is_on_screen: bool) -> Reading | None:
    named = (reading for reading, _, said in cursors_in(earlier.response) if said == text)
    elsewhere = (to_json_path(at) for at, value in beside_the_rows(earlier.response).items() if as_text(value) == text)
    if reading := next(named, None) or (is_on_screen and next((Reading(json_path=at) for at in elsewhere), None)):
        return reading
    for name, value in earlier.response.headers:
        if value == text and not text.isdecimal():
            return Reading(header=name.lower())
    last_row = place.read(earlier.response)[-1] if place.json_path else {}
    in_row = (at for at, value in leaves(last_row) if as_text(value) == text)
    return next((Reading(json_path=f"{place.json_path}[-1]{to_json_path(at)[1:]}") for at in in_row), None)
