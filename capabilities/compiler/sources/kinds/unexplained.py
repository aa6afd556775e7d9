"""Source of last resort for a write: a slot for the owner to decide on. Frozen, the value would go out for everyone."""

import re
from collections.abc import Iterator, Sequence

from capabilities import lexicon
from capabilities.compiler.graph.graph import Graph, top_pages
from capabilities.compiler.graph.step import Step
from capabilities.compiler.matching.data_records import is_outside_lists
from capabilities.compiler.matching.ids import is_stray_id
from capabilities.compiler.matching.selectors import by_attribute
from capabilities.compiler.matching.slots import slot_for
from capabilities.compiler.matching.spellings import Via, is_short
from capabilities.compiler.sources.candidate import Candidate, EvidenceKind
from capabilities.compiler.sources.context import SourceContext
from capabilities.compiler.sources.kinds.edits.samples import samples_of
from capabilities.harness.values import Scalar, SlotValue
from capabilities.web.fields import Field
from capabilities.web.names import identifier, related
from capabilities.web.page import ancestors
from capabilities.web.text import same, unique_name
from capabilities.web.urls import origin_of
from vault.recognition import looks_random

_PROTOCOL = lexicon.phrase("fields.protocol")
_DURATIONS = lexicon.phrase("fields.durations")
_COLUMNS = lexicon.phrase("fields.columns")
_MEASURED = re.compile(r"\d+\.(?!25$|75$)\d{2,}")
_DATED = re.compile(r"\d{4}")  # a year or a clock, which two tries on one day share
_KEYWORD = re.compile(r"[A-Za-z_][\w./:-]*")
_LONGEST_LONE_RECORD = 500
_LONGEST_CHANCE_ID = 8  # a shorter one stands in some script by chance


def propose(step: Step, context: SourceContext) -> Iterator[Candidate]:
    graph = context.graph
    if not graph.is_write:
        return
    writes = [each for each in context.chain if each.is_mutation]
    reads = [each for each in graph.before(writes[0]) if each.effect == "read"]
    usual = {(each.name, each.text) for read in reads for each in read.fields if not is_stray_id(each)}
    usual |= {(e.name, text) for write in writes for e in write.fields for text in write.path if not text.isdigit()}
    asked, fixed = _settled_before(step, reads, context)
    for place in _open_fields(step):
        key = _identity_of(place, context.chain)
        if step.is_mutation and place.zone not in ("path", "headers"):
            is_entered = place.where in step.entered or any(same(place.text, e) for e in graph.entered_values if e)
            is_usual = (place.name, place.text) in usual or _is_boilerplate(place, reads, graph)
            is_open = is_entered or not _is_constant(place, step, reads, graph, is_usual=is_usual)
        else:  # a record's id in an address decides what is written to, also where it is only read
            if _is_on_the_way(place, step, reads):
                fixed.add(key)
            is_open = is_stray_id(place) and key not in fixed and (step.number <= writes[-1].number or key in asked)
        if step.is_mutation and _is_the_only_option(place, reads):
            continue
        if not (is_open and isinstance(place.value, str | int | float)):
            continue
        slots = {}
        if key not in asked:
            name = unique_name(_name_for(place, step), [*graph.inputs, *(name for name, _ in asked.values())])
            asked[key] = name, place.value
            slots[name] = slot_for(name, place.value, []).model_copy(update={"unexplained": True})
        name, first = asked[key]
        via: Via = ()
        if type(first) is not type(place.value) and place.zone == "json":
            via = ("text",) if isinstance(place.value, str) else ("number",)
        yield Candidate(EvidenceKind.NONE, (place.where,), {place.where: SlotValue(slot=name, via=via)}, slots=slots)


def _is_the_only_option(place: Field, reads: Sequence[Step]) -> bool:
    """Whether it comes from a list with nothing else to choose, on a page that is the same for every input."""
    options = f"{by_attribute('select', 'name', place.name)} option[value]:not([value=''])"
    pages = (page for page in top_pages(reads)[-1:] if not page.inputs)
    return any([each.attributes["value"] for each in page.response.css(options)] == [place.text] for page in pages)


def _open_fields(step: Step) -> list[Field]:
    return [each for each in step.unexplained if each.where not in step.left_out and each.where not in step.buttons]


def _identity_of(place: Field, chain: Sequence[Step]) -> object:
    """Fields with the same identity share a slot. An id is the same thing under any name, unless it is so by chance."""
    is_by_chance = is_short(place.text) and any(_has_twice(step, place.text) for step in chain)
    return place.text if is_stray_id(place) and not is_by_chance else (place.name, place.text)


def _has_twice(step: Step, text: str) -> bool:
    """An address has no reason to name one thing twice."""
    return (
        len({each.name for each in step.fields if each.zone == "query" and each.text == text and is_stray_id(each)}) > 1
    )


def _settled_before(
    step: Step, reads: Sequence[Step], context: SourceContext
) -> tuple[dict[object, tuple[str, Scalar]], set[object]]:
    """From the chain's earlier steps: the slot and the value of what is asked already, and the ids that stay."""
    asked: dict[object, tuple[str, Scalar]] = {}
    fixed = set()
    for earlier in (each for each in context.chain if each.number < step.number):
        for place in earlier.fields:
            value = earlier.values.get(place.where)
            is_asked = isinstance(value, SlotValue) and value.slot in context.graph.slots
            if is_asked and isinstance(value, SlotValue) and isinstance(place.value, str | int | float):
                asked.setdefault(_identity_of(place, context.chain), (value.slot, place.value))
        in_addresses = (e for e in _open_fields(earlier) if not earlier.is_mutation or e.zone in ("path", "headers"))
        fixed |= {_identity_of(place, context.chain) for place in in_addresses if _is_on_the_way(place, earlier, reads)}
    return asked, fixed


def _is_on_the_way(place: Field, step: Step, reads: Sequence[Step]) -> bool:
    """Whether a page that no input changes links to the address with this id, and to none like it with another."""
    if not is_stray_id(place) or step.request.method != "GET" or step.inputs:
        return False
    if not (pages := [each for each in top_pages(reads) if each.number < step.number and not each.inputs]):
        return False
    around = re.split(rf"(?<=[/=]){re.escape(place.text)}(?![\w.:-])", step.request.url)
    with_any_id, response = re.compile(r"[\w-]+".join(map(re.escape, around))), pages[-1].response
    addresses = set()
    for link in response.css("a[href]"):
        url = response.page.address(link.attributes["href"]) or ""
        if with_any_id.fullmatch(url) and re.search(r"\d", url.removeprefix(origin_of(url))):
            if any(outer.tag in ("tr", "article") for outer in ancestors(link)):
                return False  # a list may have more entries tomorrow
            addresses.add(url)
    return addresses == {step.request.url}


def _is_constant(place: Field, step: Step, reads: Sequence[Step], graph: Graph, *, is_usual: bool) -> bool:
    """By the repetitions if there are any, and else by its look."""
    twins = (each.write for each in samples_of(step, graph) if each.graph.inputs != graph.inputs)
    again = [each.text for twin in twins for each in twin.fields if each.where == place.where]
    if any(text != place.text for text in again):
        return _is_measured(place)
    # What the site has shown may stay the same only because both times were about the same record.
    was_shown = any(_shows(read, place) for read in reads)
    return is_usual or (bool(again) and not (was_shown or is_stray_id(place) or _DATED.search(place.text)))


def _shows(read: Step, place: Field) -> bool:
    """A short value is in any response, so it counts only under a like name, and not in one of a list's rows."""
    response = read.response
    if not is_short(place.text) or not response.is_structured:
        return place.text.encode() in response.body or place.text in read.sent
    if response.is_page:
        return bool(read.inputs or response.css(by_attribute("", "name", place.name))) and place.text in response.text
    is_one_record = bool(read.inputs) or len(response.body) < _LONGEST_LONE_RECORD
    own = ((path, value) for path, value in response.leaves() if path and (is_one_record or is_outside_lists(path)))
    return any(related(str(path[-1]), place.name) for path, _ in own)


def _is_measured(place: Field) -> bool:
    return related(place.name, _DURATIONS) and bool(_MEASURED.fullmatch(place.text))


def _is_boilerplate(place: Field, reads: Sequence[Step], graph: Graph) -> bool:
    """Whether it is part of how the site is spoken to, rather than something that the teacher said."""
    text = place.text
    # A word that the site's JSON has as a key is part of its schema.
    names_a_column = related(place.name, _COLUMNS) and re.fullmatch("[a-z_]{3,30}", text)
    if names_a_column and any(f'"{text}":'.encode() in read.response.body for read in reads):
        return True
    if is_stray_id(place) or looks_random(text):
        return "extensions" in place.where or (len(text) > _LONGEST_CHANCE_ID and graph.is_in_a_script(text))
    if text in ("", "0", "1", "true", "false") or related(place.name, _PROTOCOL) or _is_measured(place):
        return True
    return bool(_KEYWORD.fullmatch(text)) and any(graph.is_in_a_script(f"{mark}{text}{mark}") for mark in "\"'`")


def _name_for(place: Field, step: Step) -> str:
    return identifier(f"{step.name_of(place).removesuffix('s')} id" if place.zone == "path" else place.name, "value")
