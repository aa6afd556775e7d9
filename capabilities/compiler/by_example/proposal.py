"""Find the example in an answer: its row, and every place that gives each of its values."""

import difflib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any

from capabilities.caching import cached_property
from capabilities.codecs.tree import as_text, leaves
from capabilities.compiler.by_example.field_place import FieldPlace, SiteAnswer
from capabilities.compiler.by_example.search import ResponseSearch
from capabilities.compiler.matching.recorded import recorded_scope
from capabilities.compiler.output_example import Example, agrees, is_blank
from capabilities.errors import Problem
from capabilities.harness.model import Output, Outputs, Result
from capabilities.replay.output_places import Row
from capabilities.replay.output_values import Unreadable
from capabilities.replay.outputs import RecordReader
from capabilities.web.text import excerpt

_MOST_LISTS, _MOST_NEAREST, _MOST_COMPARED, _LONGEST_COMPARED = 3, 4, 5000, 200
_MOST_CANDIDATES, _MOST_FLAGS = 400, 12


@dataclass(frozen=True)
class OutputProposal:
    """All that the example alone leaves open. Other records settle it."""

    example: Example
    lists: Sequence[str]
    """Ways to find the rows. Empty for one record."""
    with_siblings: bool
    candidates: Mapping[str, Sequence[FieldPlace]]
    answers: Sequence[SiteAnswer]
    """The first has the example."""


def reader_for(answer: SiteAnswer, result: Result, each: str | None, *, with_siblings: bool = False) -> RecordReader:
    """A reader of the rows, for fields that are yet to be chosen."""
    outputs = Outputs.model_construct(each=each, with_siblings=with_siblings, fields={})
    return RecordReader(outputs, result, answer.responses, recorded_scope(answer.inputs))


def value_at(reader: RecordReader, output: Output, row: Row) -> Any:
    """An Unreadable stands for itself."""
    try:
        return reader.value(output, reader.found(output, row))
    except Unreadable as unreadable:
        return unreadable


def propose(example: Example, result: Result, answers: Sequence[SiteAnswer]) -> OutputProposal:
    """Raises a Problem that names the values that no answer has."""
    finders = [_Finder(example, result, answer) for answer in answers]
    attempts: list[tuple[_Finder, OutputProposal]] = []
    for finder in finders:
        for proposal in finder.proposals():
            if all(proposal.candidates.values()):
                ordered = [finder.answer, *(each for each in answers if each is not finder.answer)]
                return _held_to_every_record(replace(proposal, answers=ordered), finders)
            attempts.append((finder, proposal))
    finder, nearest = max(attempts, key=lambda each: sum(map(bool, each[1].candidates.values())))
    raise finder.refusal([name for name, found in nearest.candidates.items() if not found])


@dataclass
class _Finder:
    example: Example
    result: Result
    answer: SiteAnswer

    @cached_property
    def searches(self) -> dict[str, ResponseSearch]:
        """By operation, the result's own first."""
        reader = reader_for(self.answer, self.result, None)
        sources = dict.fromkeys([self.result.source, *reversed(list(self.answer.responses))])
        return {
            source: ResponseSearch.of(
                places, self.example, self.answer.inputs, self.result if index == 0 else None, self.answer.shown
            )
            for index, source in enumerate(sources)
            if (places := reader.places(source)) and not places.response.is_binary
        }

    def proposals(self) -> Iterator[OutputProposal]:
        record, own = self.example.fullest, self.searches.get(self.result.source)
        if not self.example.is_list or own is None:
            reader = reader_for(self.answer, self.result, None)
            found = {name: self.candidates(name, value, reader, reader.rows()[0]) for name, value in record.items()}
            yield OutputProposal(self.example, (), False, found, ())
            return
        for listed in own.lists(record)[:_MOST_LISTS]:
            reader = reader_for(self.answer, self.result, listed.selectors[0], with_siblings=listed.with_siblings)
            found = {name: self.candidates(name, value, reader, listed.row) for name, value in record.items()}
            yield OutputProposal(self.example, listed.selectors, listed.with_siblings, found, ())
        yield OutputProposal(self.example, (), False, dict.fromkeys(record, ()), ())

    def candidates(self, name: str, value: Any, reader: RecordReader, row: Row) -> list[FieldPlace]:
        """For a list, the other responses and the rest of the page count only if the row does not have the value."""

        def holding(proposed: Iterator[FieldPlace]) -> list[FieldPlace]:
            apt = (each for each in proposed if not each.needs_a_name or each.likeness_to(name) or self._has_both(name))
            return list(islice((e for e in apt if agrees(value, value_at(reader, e.output, row))), _MOST_CANDIDATES))

        own = self.searches.get(self.result.source)
        if self.example.is_list and own:
            found = holding(own.candidates(value, row))
            return found or holding(
                each.moved(source=source)
                for source, search in self.searches.items()
                for each in search.candidates_beside(value, row, reader.rows())
            )
        return [
            each
            for source, search in self.searches.items()
            for each in holding(
                each.moved(source=None if search is own else source) for each in search.candidates_for_one(value)
            )
        ]

    def _has_both(self, name: str) -> bool:
        return {True, False} <= {
            record.get(name) for record in self.example.records if not isinstance(record.get(name), list)
        }

    def refusal(self, names: Sequence[str], record: Mapping[str, Any] | None = None) -> Problem:
        record = record or self.example.fullest
        absent = [name for name in names if not any(each.has(record[name]) for each in self.searches.values())]
        nearest = {name: self._nearest(name, record[name]) for name in absent or names}
        said = [self._said_of(name, record[name], near, is_there=not absent) for name, near in nearest.items()]
        advice = "Give each value as the page shows it, all from one record, or leave the field out."
        return Problem("output_not_found", " ".join([*said[:_MOST_NEAREST], advice]), {"nearest": nearest})

    def _said_of(self, name: str, value: Any, near: list[str], *, is_there: bool) -> str:
        given = f"{name} = {excerpt(as_text(value), 80)}"
        if isinstance(value, bool):
            named = f" It has these names for flags: {', '.join(near)}." if near else ""
            advice = "Name the field as the site does, or give a true and a false record."
            return f"Nothing is seen to say {given}. {advice}{named}"
        if is_there and self.example.is_list:
            return f"{given} is there, but not in one row of a list with the other values."
        if is_there:
            return f"{given} is there, but at no place that another answer would have. For a list, give [{{…}}]."
        return f"The site's answer does not have {given}." + (
            f" The nearest are: {', '.join(excerpt(e, 80) for e in near)}." if near else ""
        )

    def _nearest(self, name: str, value: Any) -> list[str]:
        """The texts that are most like the value, and those that stand under a name like the field's."""
        if isinstance(value, bool):
            labelled = (each for search in self.searches.values() for each in islice(search.texts(), _MOST_COMPARED))
            return list(dict.fromkeys(called[:60] for called, text in labelled if called and text == as_text(value)))[
                :_MOST_FLAGS
            ]
        texts: dict[str, bool] = {}
        for search in self.searches.values():
            for called, text in islice(search.texts(), _MOST_COMPARED):
                if 0 < len(text) <= _LONGEST_COMPARED:
                    texts[text] = texts.get(text, False) or FieldPlace(Output(), (called,)).likeness_to(name) > 0
        wanted = next((as_text(leaf) for _, leaf in leaves(value)), "")[:_LONGEST_COMPARED]
        alike = difflib.get_close_matches(wanted, texts, _MOST_NEAREST, cutoff=0.4)
        named = difflib.get_close_matches(wanted, [text for text in texts if texts[text]], 2, cutoff=0)
        return list(dict.fromkeys([*named, *alike]))[:_MOST_NEAREST]


def _held_to_every_record(proposal: OutputProposal, finders: Sequence[_Finder]) -> OutputProposal:
    """Keep the candidates that also give the other records, which may have fields that the first lacks."""
    example, candidates = proposal.example, dict(proposal.candidates)
    if len(example.records) == 1:
        return proposal
    readers = [
        (f, reader_for(f.answer, f.result, proposal.lists[0], with_siblings=proposal.with_siblings)) for f in finders
    ]
    rows = [(finder, reader, row) for finder, reader in readers for row in reader.rows()]
    for record in example.records:
        compared = {n: value for n, value in record.items() if n in candidates and not is_blank(value)}
        fits = [
            {
                n: [e for e in candidates[n] if agrees(value, value_at(reader, e.output, row))]
                for n, value in compared.items()
            }
            for _, reader, row in rows
        ]
        index = max(range(len(rows)), key=lambda n: sum(map(bool, fits[n].values())))
        finder, reader, row = rows[index]
        found = fits[index] | {
            n: finder.candidates(n, value, reader, row)
            for n, value in record.items()
            if n not in candidates and not is_blank(value)
        }
        for name in (name for name, value in record.items() if is_blank(value) and name in candidates):
            found[name] = [e for e in candidates[name] if is_blank(value_at(reader, e.output, row))] or list(
                candidates[name]
            )
        if missing := [name for name, each in found.items() if not each]:
            if all(finder.candidates(name, record[name], reader, row) for name in missing):
                cause = (
                    f"In {excerpt(as_text(dict(record)))}, {', '.join(missing)} has another place than in the first."
                )
                raise Problem("output_not_found", f"{cause} Give the two places a field each.")
            raise finder.refusal(missing, record)
        candidates |= found
    return replace(proposal, candidates={name: candidates[name] for name in example.names})
