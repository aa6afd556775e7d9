"""Find numbers that a page works out from an input: an offset from a page, cents from a price, a time from a date."""

from collections.abc import Mapping, Sequence
from decimal import Decimal
from itertools import permutations

from capabilities import lexicon
from capabilities.codecs.tree import as_text
from capabilities.compiler.matching.spellings import Via, date_format
from capabilities.effects.request_facts import key_of
from capabilities.harness.values import Arithmetic, Generate, Scalar, SlotValue, Sum, Value
from capabilities.web.dates import CLOCK_SLACK_MS, EPOCHS, readings_of, seconds_in, write_date
from capabilities.web.fields import Field, Where
from capabilities.web.names import related
from capabilities.web.text import is_number

SIZES = lexicon.word_set("paging.sizes")
OFFSETS = lexicon.word_set("paging.offsets")
PAGES = lexicon.word_set("paging.pages")
PAGE = lexicon.phrase("paging.page")
_AMOUNTS = lexicon.phrase("fields.amounts")
_DATE_PARTS = lexicon.phrase("fields.date_parts")
DAY_SECONDS = 86_400
# Time zones run from 14 hours ahead of UTC to 12 behind, in quarters of an hour.
HOURS_AHEAD, HOURS_BEHIND, _ZONE_STEP_SECONDS = 14, 12, 900
_LONGEST_COUNT = 9  # ten digits are a time
_MOST_TIMES = 10  # each pair of them is tried
_SPAN_SLACK_SECONDS = 2  # a page reads the clock once for each end
_SHORTEST_SPAN_SECONDS = 60  # a smaller number is there by chance
Derived = dict[Field, SlotValue]


def is_count(place: Field, names: frozenset[str]) -> bool:
    is_whole = place.text.isdecimal() and len(place.text) <= _LONGEST_COUNT
    return is_whole and place.zone != "headers" and key_of(place) in names


def number_as_sent(place: Field) -> Via:
    """The transform that a computed number needs in order to have this field's type."""
    return ("text",) if place.zone == "json" and isinstance(place.value, str) else ()


def derive(name: str, example: Scalar, fields: Sequence[Field]) -> Derived:
    """The fields that are worked out from an input, in the first way that fits."""
    ways = (_as_position, _as_amount, _as_moment, _as_date_parts)
    return next(filter(None, (way(name, example, fields) for way in ways)), {})


def _as_position(name: str, example: Scalar, fields: Sequence[Field]) -> Derived:
    """The example as the number of a page, for a site that counts records, or pages from 0."""
    if not (as_text(example).isdecimal() and (page := int(example))):
        return {}
    sizes = [int(each.text) for each in fields if is_count(each, SIZES)]
    for place in (each for each in fields if is_count(each, OFFSETS)):
        offset = int(place.text)
        guesses = [offset // (page - 1)] if page > 1 and offset % (page - 1) == 0 else []
        for size in sizes or guesses:
            if size > 1 and offset - size * (page - 1) in (0, 1):
                return {place: SlotValue(slot=name, via=(Arithmetic(times=size, plus=offset - size * page),))}
    from_zero = (each for each in fields if is_count(each, PAGES) and int(each.text) == page - 1)
    return {each: SlotValue(slot=name, via=(Arithmetic(plus=-1),)) for each in from_zero if related(name, PAGE)}


def _as_amount(name: str, example: Scalar, fields: Sequence[Field]) -> Derived:
    """The same number with other decimals, or in hundredths."""
    if not is_number(as_text(example)) or not (amount := Decimal(as_text(example))):
        return {}
    found = {}
    for place in (each for each in fields if each.zone != "headers" and is_number(each.text)):
        is_plausible = related(place.name, f"{name} {_AMOUNTS}") or amount != int(amount)
        if is_plausible and Decimal(place.text) in (amount, amount * 100):
            found[place] = SlotValue(slot=name, via=() if Decimal(place.text) == amount else (Arithmetic(times=100),))
    return found


def _as_moment(name: str, example: Scalar, fields: Sequence[Field]) -> Derived:
    """A date as the time at which it begins or ends, in any time zone."""
    times = [each for each in fields if each.text.isdecimal() and len(each.text) in (10, 13)]
    for day, given in readings_of(as_text(example)).items():
        latest = HOURS_BEHIND * 3600 + (0 if "HH" in given else DAY_SECONDS)
        for unit, scale in EPOCHS.items():
            gaps = {each: int(each.text) - int(write_date(day, unit)) for each in times}
            in_range = [each for each, gap in gaps.items() if -HOURS_AHEAD * 3600 <= gap / scale <= latest]
            # A day's last moment is a second or a millisecond short of a round time.
            if near := [each for each in in_range if -gaps[each] % (_ZONE_STEP_SECONDS * scale) in (0, 1, scale)]:
                place = min(near, key=lambda each: min(abs(gaps[each]), abs(gaps[each] + 1 - DAY_SECONDS * scale)))
                shift: Via = (Arithmetic(plus=gaps[place]),) if gaps[place] else ()
                return {place: SlotValue(slot=name, via=(date_format(unit, given), *shift))}
    return {}


def _as_date_parts(name: str, example: Scalar, fields: Sequence[Field]) -> Derived:
    """A date as three fields or segments."""
    apt = [
        each for each in fields if each.zone == "path" or (each.zone != "headers" and related(each.name, _DATE_PARTS))
    ]
    for day, given in readings_of(as_text(example)).items():
        found: Derived = {}
        for layouts in (("YYYY",), ("M", "MM"), ("D", "DD")):
            spelled = {str(write_date(day, layout)): layout for layout in layouts}
            if place := next((each for each in apt if each not in found and each.text in spelled), None):
                found[place] = SlotValue(slot=name, via=(date_format(spelled[place.text], given),))
        if len(found) == 3:
            return found
    return {}


def as_span(
    name: str, example: Scalar, fields: Sequence[Field], known: Mapping[Where, Value], sent_at_ms: float
) -> dict[Where, Value]:
    """A span such as 12h: in seconds, or as the start of a range that ends now or at another input."""
    if not (seconds := seconds_in(as_text(example))):
        return {}
    numbers = {each: float(each.text) for each in fields if each.zone != "headers" and is_number(each.text)}
    for unit, scale in EPOCHS.items():
        times = [each for each, number in numbers.items() if 1e9 < number / scale < 1e10][:_MOST_TIMES]
        for start, end in permutations(times, 2):
            is_now = abs(numbers[end] / scale * 1000 - sent_at_ms) < CLOCK_SLACK_MS
            until = known.get(end.where) or (Generate.model_validate({"generate": unit}) if is_now else None)
            fits = abs(numbers[end] - numbers[start] - seconds * scale) <= _SPAN_SLACK_SECONDS * scale
            if until and fits and start.where not in known:
                back = SlotValue(slot=name, via=("seconds", Arithmetic(times=-scale)))
                return {start.where: Sum(sum=(until, back), via=number_as_sent(start))}
    in_seconds = [each for each, number in numbers.items() if number == seconds >= _SHORTEST_SPAN_SECONDS]
    return {each.where: SlotValue(slot=name, via=("seconds",)) for each in in_seconds}
