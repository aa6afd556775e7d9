"""Choose each field's place by what it gives for the other rows and the other inputs."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from capabilities.caching import cached_property
from capabilities.codecs.tree import as_text
from capabilities.compiler.by_example.field_place import FieldPlace, SiteAnswer
from capabilities.compiler.by_example.neighbours import excluding_neighbours
from capabilities.compiler.by_example.proposal import OutputProposal, reader_for, value_at
from capabilities.compiler.output_example import OutputsRefused, is_blank
from capabilities.harness.model import Output, Outputs, Result
from capabilities.harness.values import slots_in
from capabilities.replay.output_places import Row
from capabilities.replay.output_values import Unreadable
from capabilities.replay.outputs import RecordReader
from capabilities.web.shown_numbers import decimal_sign_in
from capabilities.web.text import excerpt, fold, squeeze

_MOST_ROWS = 60  # of each answer
_SHORTEST_TELLING = 3  # a shorter value stands in two places by chance


@dataclass(frozen=True)
class Choice:
    outputs: Outputs
    record_count: int
    """How many different records the places were tried on."""
    notes: list[str]


@dataclass(frozen=True)
class _SeenRecord:
    reader: RecordReader
    row: Row
    shown: str

    @property
    def headings(self) -> list[str]:
        places = self.reader.places()
        return places.headings(self.row.nodes[0]) if places and self.row.nodes else []


class _Rank(NamedTuple):
    """What speaks for a place, the weightiest first.

    A name counts for more than a value in each record, since a neighbour fills the place of a missing field.
    """

    is_in_the_answer: bool
    likeness: int
    is_in_the_picked_row: bool
    is_labelled: bool
    holds_elsewhere: bool
    is_always_readable: bool
    kind: tuple[bool, bool, bool]
    filled_count: int
    varies: bool
    shown_count: int
    is_not_positional: bool
    is_in_the_main_response: bool
    tightness: int


@dataclass
class _Tried:
    name: str
    candidate: FieldPlace
    records: Sequence[_SeenRecord]
    needs_its_text: bool = True
    """False if the value's own element gives the same, without the text that stands before it."""

    @cached_property
    def values(self) -> list[Any]:
        return [value_at(each.reader, self.candidate.output, each.row) for each in self.records]

    @cached_property
    def filled(self) -> list[Any]:
        return [value for value in self.values if _is_a_value(value)]

    @cached_property
    def likeness(self) -> int:
        return self.candidate.likeness_to(self.name)

    @property
    def holds_elsewhere(self) -> bool:
        return len(self.filled) > 1 or len(self.records) == 1

    @property
    def varies(self) -> bool:
        return len(set(map(as_text, self.filled))) > 1

    @cached_property
    def unshown(self) -> int:
        """How many of its texts the browser's page did not have."""
        pairs = zip(self.values, self.records, strict=True)
        is_text = self.candidate.output.type == "string"
        return sum(
            is_text and _is_a_value(v) and bool(each.shown) and fold(squeeze(as_text(v))) not in each.shown
            for v, each in pairs
        )

    @property
    def kind(self) -> tuple[bool, bool, bool]:
        """Whether it is the whole of a text, is no attribute, and is in whole units."""
        output = self.candidate.output
        return output.pattern is None, output.attribute in (None, "#text", "#key"), output.over == 1

    @cached_property
    def rank(self) -> _Rank:
        candidate, output = self.candidate, self.candidate.output
        is_picked = bool(output.each and not output.key and (not output.where or slots_in(output.where)))
        fails_to_pick = is_picked and any(len(e.reader.items_for(output, e.row)) != 1 for e in self.records)
        lacks_its_column = output.column and any(output.column not in e.headings for e in self.records if e.headings)
        is_always_beside_a_text = bool(output.label) and all(self.kind) and len(self.filled) == len(self.records) > 1
        has_a_plain_label = is_always_beside_a_text and self.needs_its_text
        return _Rank(
            is_in_the_answer=not (candidate.is_around or fails_to_pick),
            likeness=self.likeness,
            is_in_the_picked_row=is_picked and output.source is None,
            is_labelled=(candidate.is_labelled and not lacks_its_column) or has_a_plain_label,
            holds_elsewhere=self.holds_elsewhere,
            is_always_readable=not any(isinstance(value, Unreadable) for value in self.values),
            kind=self.kind,
            filled_count=len(self.filled),
            varies=self.varies,
            shown_count=len(self.filled) - self.unshown,
            is_not_positional=not candidate.is_positional,
            is_in_the_main_response=output.source is None,
            tightness=-candidate.looseness,
        )


def choose(
    proposal: OutputProposal, result: Result, others: Sequence[SiteAnswer] = (), empties: Sequence[SiteAnswer] = ()
) -> Choice:
    """`others` are true answers, and `empties` those with no record. It refuses two places that are as likely."""
    answers = [*proposal.answers, *others]
    each = _list_among(proposal, result, answers, empties)
    each = each and each + _without_rows_for_nonsense(each, result, answers[0], empties)
    records = _records(proposal, result, answers, each)
    fields, notes = {}, []
    for name in proposal.example.names:
        tried = _ranked(name, proposal.candidates[name], records)
        if not tried:
            cause = f"Where {name} may stand, the records have more than two different signs."
            raise OutputsRefused("output_ambiguous", f"{cause} Give it as the text that the page shows.")
        example = next(
            record[name]
            for record in (proposal.example.fullest, *proposal.example.records)
            if not is_blank(record.get(name))
        )
        _refuse_rivals(tried, example)
        best = tried[0]
        is_optional = len(best.filled) < len(records) or bool(best.candidate.output.means)
        kept = {"optional": is_optional, "example": tuple(example) if isinstance(example, list) else example}
        fields[name] = best.candidate.output.model_copy(update=kept)
        if not best.holds_elsewhere or len(best.filled) * 2 < len(records):
            notes.append(
                f"Only {len(best.filled)} of the {len(records)} records that were seen have {name!r}. Check that."
            )
        if each and best.candidate.output.source and not best.candidate.output.key:
            notes.append(f"{name!r} stands outside the rows, so it is the same for every record.")
    return Choice(Outputs(each=each, with_siblings=proposal.with_siblings, fields=fields), len(records), notes)


def _ranked(name: str, candidates: Sequence[FieldPlace], records: Sequence[_SeenRecord]) -> list[_Tried]:
    """The best first."""
    settled = (_with_what_records_show(_without_neighbours(each, records), records) for each in candidates)
    tried = [_Tried(name, each, records) for each in settled if each]
    # A text before the value in every record may be a label, or a value that these few records happen to share.
    by_own_mark = [each.values for each in tried if each.candidate.is_by_own_mark and all(each.kind)]
    for each in tried:
        each.needs_its_text = each.values not in by_own_mark
    return sorted(tried, key=lambda each: each.rank, reverse=True)


def _without_neighbours(candidate: FieldPlace, records: Sequence[_SeenRecord]) -> FieldPlace:
    """Otherwise the place that takes a neighbour for a missing field would win, as it fills the most records."""
    output = candidate.output
    selector = output.element or output.css
    if candidate.element_kind is None or selector is None or output.each or output.source:
        return candidate
    place = output.model_copy(update={"css": None}) if output.element else output
    found = []
    for record in records:
        if places := record.reader.places():
            found.append([each for each in places.holders(place, record.row) if not isinstance(each, str)])
    selector = excluding_neighbours(selector, candidate.element_kind, found)
    return candidate.moved(element=selector) if output.element else candidate.moved(css=selector)


def _is_a_value(value: Any) -> bool:
    return not (is_blank(value) or isinstance(value, Unreadable))


def _list_among(
    proposal: OutputProposal, result: Result, answers: Sequence[SiteAnswer], empties: Sequence[SiteAnswer]
) -> str | None:
    """The first selector that finds the most records, nothing else, and nothing where the site has none."""
    telling = [
        each.output for found in proposal.candidates.values() for each in found[:_MOST_ROWS] if not each.output.source
    ]

    def fit(each: str) -> tuple[int, ...]:
        readers = [reader_for(answer, result, each, with_siblings=proposal.with_siblings) for answer in answers]
        have = [any(reader.found(output, row) for output in telling) for reader in readers for row in reader.rows()]
        return sum(have), -have.count(False), -sum(len(reader_for(answer, result, each).rows()) for answer in empties)

    return max(proposal.lists, key=fit) if len(proposal.lists) > 1 else next(iter(proposal.lists), None)


def _without_rows_for_nonsense(each: str, result: Result, example: SiteAnswer, empties: Sequence[SiteAnswer]) -> str:
    """A few rows with a class of their own, which the site also lists when nothing is found, are advertisements."""

    def classes_in(answer: SiteAnswer) -> list[set[str]]:
        rows = reader_for(answer, result, each).rows()
        return [set((row.nodes[0].attributes.get("class") or "").split()) for row in rows if row.nodes]

    for_nonsense, own = [classes for answer in empties for classes in classes_in(answer)], classes_in(example)
    shared = set.intersection(*for_nonsense) if for_nonsense else set()
    rare = (name for name in sorted(shared) if sum(name in classes for classes in own) * 2 < len(own))
    return "".join(f":not(.{name})" for name in rare if re.fullmatch(r"[A-Za-z][A-Za-z_-]*", name))


def _records(
    proposal: OutputProposal, result: Result, answers: Sequence[SiteAnswer], each: str | None
) -> list[_SeenRecord]:
    """Each record once. One that two answers have would seem to show that a place holds elsewhere."""
    found: dict[str, _SeenRecord] = {}
    for answer in answers:
        reader = reader_for(answer, result, each, with_siblings=proposal.with_siblings)
        rows, shown = reader.rows(), fold(squeeze(answer.shown))
        for row in rows[:: len(rows) // _MOST_ROWS + 1]:
            own = as_text([row.key, row.data, *(node.text() for node in row.nodes)])
            found.setdefault(
                own if each else as_text(sorted(map(as_text, answer.inputs.values()))), _SeenRecord(reader, row, shown)
            )
    return list(found.values())


def _with_what_records_show(candidate: FieldPlace, records: Sequence[_SeenRecord]) -> FieldPlace | None:
    """The other records may show the opposite sign, or which mark stands before the decimals."""
    output = candidate.output
    if not (output.means or (output.type == "number" and output.decimal_sign is None)):
        return candidate
    as_texts = output.model_copy(update={"type": "string", "means": {}})
    texts = {
        squeeze(as_text(v)) for e in records if not isinstance(v := value_at(e.reader, as_texts, e.row), Unreadable)
    }
    if not output.means:
        marks = set(filter(None, map(decimal_sign_in, texts)))
        is_a_bare_number = output.json_path and marks == {"."}
        return candidate.moved(decimal_sign=marks.pop()) if len(marks) == 1 and not is_a_bare_number else candidate
    (sign, meaning), *_ = output.means.items()
    others = texts - {sign, ""}
    if len(others) > 1:
        return None
    return replace(
        candidate, output=output.model_copy(update={"means": output.means | dict.fromkeys(others, not meaning)})
    )


def _refuse_rivals(tried: Sequence[_Tried], example: Any) -> None:
    """Two places have the example's value, and nothing says which is meant."""
    best = tried[0]
    is_chance = isinstance(example, bool) or len(as_text(example)) < _SHORTEST_TELLING
    for rival in tried[1:]:
        is_alike = (rival.likeness, rival.kind) == (best.likeness, best.kind)
        is_as_likely = is_alike and rival.holds_elsewhere and rival.rank.is_in_the_answer
        names = _name_of(best.candidate), _name_of(rival.candidate)
        if not (is_as_likely and all(names) and names[0] != names[1]) or rival.unshown > best.unshown:
            continue
        if best.candidate.is_labelled > rival.candidate.is_labelled or (
            best.likeness == 2 and _place_rank(best) > _place_rank(rival)
        ):
            continue
        pairs = [pair for pair in zip(best.values, rival.values, strict=True) if all(map(_is_a_value, pair))]
        differing = next((pair for pair in pairs if fold(as_text(pair[0])) != fold(as_text(pair[1]))), None)
        if differing and (rival.varies or is_chance):
            seen = f"For another record they are {' and '.join(excerpt(as_text(each), 60) for each in differing)}."
        elif is_chance and not best.likeness and not (best.varies and not differing):
            seen = "No other record tells them apart."
        else:
            continue
        places = " and at ".join(excerpt(name, 60) for name in names)
        cause = f"{best.name} = {excerpt(as_text(example), 60)} stands at {places}."
        advice = "Give a record in which they differ, or name the field as the site does."
        raise OutputsRefused("output_ambiguous", f"{cause} {seen} {advice}")


def _place_rank(tried: _Tried) -> tuple[bool, int]:
    """Of two with the field's very name, the record's own is meant, and not that of a thing inside or beside it."""
    return tried.candidate.output.source is None, -tried.candidate.looseness


def _name_of(candidate: FieldPlace) -> str:
    output: Output = candidate.output
    if output.json_path:
        name = output.json_path.replace("[0]", "[*]").replace("[-1]", "[*]") if candidate.names else output.json_path
        name += f" by {output.key_in_row.json_path}" if output.key_in_row else ""
    else:
        name = next(iter(candidate.names), "")
    return f"{name} as {output.date_order}" if output.date_order else name
