"""The ways in which a text, or a value in data, may spell one value of the example."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from capabilities.codecs.tree import as_text
from capabilities.compiler.by_example.sentences import Cut, cuts_for, shape_of, stands_alone
from capabilities.compiler.output_example import ISO_DAY, ISO_MOMENT, agrees, plain, start_of
from capabilities.harness.model import Output
from capabilities.replay.output_values import Unreadable, typed_value
from capabilities.web.locales import conventions_of
from capabilities.web.shown_numbers import DIGITS, decimal_sign_in
from capabilities.web.text import squeeze

_SUBUNITS = (100, 1000)
_SEPARATORS = (",", ";", "|", "/", "\u00b7", "\u3001", "\n", " ")
_TICKS = {
    **dict.fromkeys("\u2713\u2714\u2611\u2705", True),
    **dict.fromkeys("\u2715\u2716\u2717\u2718\u2610\u274c", False),
}
# Tried for a month's name on a page that does not say its language, or says the wrong one.
_LANGUAGES = "de fr es pt it nl pl ru tr sv cs uk da nb fi hu ro el id vi th ar he hi ca sk bg hr sl lt lv et sr fa"
_MOST_LANGUAGES, _MOST_SIGHTINGS, _MOST_DATE_WORDS, _MOST_UNIT_WORDS = 4, 3, 8, 2
_LONGEST_SIGN, _LONGEST_SENTENCE = 100, 5000


@dataclass(frozen=True)
class Spelling:
    output: Output
    """With its type and its pattern, and as yet no place."""
    looseness: int = 0
    needs_a_name: bool = False
    """Only a place that is named like the field can bear this out, as for "Yes" or an icon."""

    @property
    def is_part(self) -> bool:
        return self.output.pattern is not None


@dataclass(frozen=True)
class Speller:
    language: str
    is_data: bool
    varying: frozenset[str]
    """The words of the example's inputs and values."""

    def spellings(self, expected: Any, found: Any) -> list[Spelling]:
        """Each that turns what was found into the expected value. For a list, into one of its entries or all."""
        if isinstance(expected, list):
            return list(self._of_a_list(expected, found))
        return [each for each in self._proposed(expected, found) if self.gives(each.output, [found], expected)]

    def gives(self, output: Output, found: list[Any], expected: Any) -> bool:
        try:
            return agrees(expected, typed_value(output, found, self.language, is_data=self.is_data))
        except Unreadable:
            return False

    def _of_a_list(self, expected: list[Any], found: Any) -> Iterator[Spelling]:
        for each in self.spellings(expected[0], found):
            if not each.is_part:
                yield Spelling(each.output.model_copy(update={"all": True}), each.looseness)
        entry = Output() if isinstance(expected[0], str) else Output(type="number")
        for separator in _SEPARATORS if isinstance(found, str) and len(expected) > 1 else ():
            if self.gives(output := entry.model_copy(update={"separator": separator}), [found], expected):
                yield Spelling(output)
                return

    def _proposed(self, expected: Any, found: Any) -> Iterator[Spelling]:
        if isinstance(expected, bool):
            yield from _truths(expected, found, is_data=self.is_data)
        elif isinstance(found, bool | None) or len(text := as_text(found)) == 0:
            return
        elif not isinstance(expected, str):
            yield from self._numbers(expected, found, text)
        elif ISO_DAY.fullmatch(expected) or (ISO_MOMENT.fullmatch(expected) and plain(text) != plain(expected)):
            yield from self._dates(expected, text)
        elif agrees(expected, text):
            is_one_line = text != squeeze(text) and expected == squeeze(expected) and not start_of(expected)
            yield Spelling(Output(one_line=is_one_line), looseness=squeeze(text) != squeeze(expected))
        elif isinstance(found, str):
            yield from self._parts(expected, text)

    def _parts(self, expected: str, text: str) -> Iterator[Spelling]:
        if expected.split()[0].casefold() not in text.casefold() or len(text) > _LONGEST_SENTENCE:
            return
        sightings = re.finditer(r"\s+".join(map(re.escape, expected.split())), text, re.IGNORECASE)
        for start, end in [each.span() for each in sightings if stands_alone(text, *each.span())][:_MOST_SIGHTINGS]:
            cuts = list(cuts_for(text, start, end, self.varying))
            if re.search(r"\d", expected):  # a code is known by its shape, wherever it stands
                shaped = cuts_for(text, start, end, self.varying, shape_of(text[start:end]))
                cuts += [Cut(each.pattern, each.looseness + 3) for each in shaped]
            yield from (Spelling(Output(pattern=each.pattern), each.looseness) for each in cuts)

    def _numbers(self, expected: float, found: Any, text: str) -> Iterator[Spelling]:
        if not isinstance(found, str):
            yield from (
                Spelling(Output(type="number", over=n), 2 * (n > 1)) for n in (1, *_SUBUNITS) if n == 1 or expected
            )
            return
        own_digits, digits = re.sub(r"\D", "", f"{expected:f}").strip("0")[:3], re.sub(r"\D", "", text)
        if not digits or len(text) > _LONGEST_SENTENCE or (digits.isascii() and own_digits not in digits):
            return
        is_bare = len(re.findall(r"[^\W\d_]+", text)) <= _MOST_UNIT_WORDS and not re.search(r"[A-Za-z/=_]\d", text)
        whole = list(self._number_formats(expected, text)) if is_bare else []
        yield from whole or self._numbers_in_a_sentence(expected, text)

    def _numbers_in_a_sentence(self, expected: float, text: str) -> Iterator[Spelling]:
        for number in re.finditer(rf"(?:(?<![\w-])-)?{DIGITS}", text):
            before = text[: number.start()][-1:]
            if before.isascii() and before.isalpha():  # it is part of a code
                continue
            shape = f"-?{DIGITS}" if before in ("", " ", ":") or expected < 0 else DIGITS
            for each in self._number_formats(expected, number[0]):
                for cut in cuts_for(text, *number.span(), self.varying, shape):
                    yield Spelling(each.output.model_copy(update={"pattern": cut.pattern}), cut.looseness)

    def _number_formats(self, expected: float, text: str) -> Iterator[Spelling]:
        signs = [sign] if (sign := decimal_sign_in(text)) else [".", ","] if re.search(r"\d[.,]\d", text) else [None]
        for over in (1, *_SUBUNITS) if text.isdecimal() and expected and (self.is_data or expected % 1) else (1,):
            for sign in signs:
                output = Output.model_validate({"type": "number", "decimal_sign": sign, "over": over})
                if self.gives(output, [text], expected):
                    yield Spelling(output, 2 * (over > 1))

    def _dates(self, expected: str, text: str) -> Iterator[Spelling]:
        is_unix_time = re.fullmatch(r"\d{10}(\d{3}|\.\d+)?", text)
        if not (is_unix_time or expected[2:4] in text or not text.isascii()) or len(text) > _LONGEST_SENTENCE:
            return
        if whole := list(self._date_formats(expected, text)):
            yield from whole
            return
        spans = [each.span() for each in re.finditer(r"\d+|[^\W\d_]+", text)]
        years = [index for index, (start, end) in enumerate(spans) if text[start:end] in (expected[:4], expected[2:4])]
        for length in range(3, _MOST_DATE_WORDS + 1):
            firsts = sorted({n for year in years[:_MOST_SIGHTINGS] for n in range(max(0, year - length + 1), year + 1)})
            for start, end in ((spans[n][0], spans[n + length - 1][1]) for n in firsts if n + length <= len(spans)):
                if formats := list(self._date_formats(expected, text[start:end])):
                    cuts = list(cuts_for(text, start, end, self.varying, shape_of(text[start:end])))
                    for each in formats:
                        for cut in cuts:
                            output = each.output.model_copy(update={"pattern": cut.pattern})
                            yield Spelling(output, cut.looseness + each.looseness)
                    return

    def _date_formats(self, expected: str, text: str) -> Iterator[Spelling]:
        """An order is always named for 13/04/2031, since the next record may have 04/05/2031."""
        base = Output(type="date" if ISO_DAY.fullmatch(expected) else "datetime")
        conventions, numbers = conventions_of(self.language), re.findall(r"\d+", text)
        usual = ("dmy" if conventions.is_day_first else "mdy") if conventions else ""
        ordered = [base.model_copy(update={"date_order": order}) for order in ("dmy", "mdy", "ymd")]
        working = [each for each in ordered if self.gives(each, [text], expected)]
        if len(working) == len(ordered) or (working and self.gives(base, [text], expected) and _names_its_month(text)):
            yield Spelling(base)
        elif working:
            yield from map(Spelling, [each for each in working if each.date_order == usual] or working)
        elif (
            expected[:4] in numbers
            and int(expected[8:10]) in (int(n) for n in numbers if len(n) < 3)
            and _names_its_month(text)
        ):
            spoken = (base.model_copy(update={"language": each}) for each in _LANGUAGES.split())
            yield from [Spelling(each) for each in spoken if self.gives(each, [text], expected)][:_MOST_LANGUAGES]


def _names_its_month(text: str) -> bool:
    return not re.search(r"\d[./-] ?\d\d?[./-] ?\d", text) and bool(re.search(r"[^\W\d_]{3}", text))


def _is_a_figure(text: str) -> bool:
    """A date or a count differs from record to record. The digits in an icon's classes do not stand alone."""
    return bool(re.search(r"(?<![\w-])\d", text))


def _truths(expected: bool, found: Any, *, is_data: bool) -> Iterator[Spelling]:
    sign = squeeze(as_text(found))
    if sign.lower() in ("true", "false", "0", "1"):
        # A tick that the teacher saw is telling. Data has flags that no page shows, and any row may have an empty box.
        yield Spelling(Output(type="boolean"), needs_a_name=is_data or sign.lower() != "true")
    elif isinstance(found, str) and len(sign) <= _LONGEST_SIGN and (sign or not expected) and not _is_a_figure(sign):
        tick = _TICKS.get(sign.rstrip("\ufe0f"))
        if tick in (None, expected):
            yield Spelling(Output(type="boolean", means={sign: expected}), 1, needs_a_name=tick is None)
