"""Numbers that a page works out from an input: an offset from a page, cents from a price, a time from a date."""

from collections.abc import Iterator, Mapping, Sequence
from decimal import Decimal
from itertools import permutations

from capabilities.codecs.tree import as_text
from capabilities.harness.values import Arithmetic, DateFormat, Generate, Scalar, SlotValue, Sum, Transform, Value
from capabilities.web.dates import CLOCK_SLACK_MS, EPOCHS, ISO, readings_of, seconds_in, write_date
from capabilities.web.fields import Field, Where
from capabilities.web.names import name_words, related
from capabilities.web.text import is_number

SIZES = frozenset(
    "limit take size first top rows count num max length perpage pagesize pagelimit maxresults hitsperpage "  # noqa: SIM905
    "itemsperpage resultsperpage".split()
)
OFFSETS = frozenset({"offset", "skip", "start", "from", "startindex", "startat", "pageoffset", "firstresult"})
PAGES = frozenset({"page", "p", "pg", "pageno", "pagenum", "pagenumber", "pageindex", "currentpage"})
_A_DAY = 86_400
Derived = dict[Field, SlotValue]


def key_of(place: Field) -> str:
    return "".join(name_words(place.name))


def is_count(place: Field, names: frozenset[str]) -> bool:
    return place.zone != "headers" and key_of(place) in names and place.text.isdecimal() and len(place.text) < 10


def date_format(layout: str, given: str) -> DateFormat:
    return DateFormat(date=layout, given=None if given == ISO else given)


def as_position(name: str, example: Scalar, fields: Sequence[Field]) -> Derived:
    """The example as the number of a page, for a site that counts records, or pages from 0."""
    if not (as_text(example).isdecimal() and (page := int(example))):
        return {}
    sizes = [int(each.text) for each in fields if is_count(each, SIZES)]
    for place in fields:
        if is_count(place, OFFSETS):
            value = int(place.text)
            guesses = [value // (page - 1)] if page > 1 and value % (page - 1) == 0 and not sizes else []
            for size in (size for size in (*sizes, *guesses) if size > 1 and value - size * (page - 1) in (0, 1)):
                return {place: SlotValue(slot=name, via=(Arithmetic(times=size, plus=value - size * page),))}
    from_zero = (each for each in fields if is_count(each, PAGES) and int(each.text) == page - 1)
    return {each: SlotValue(slot=name, via=(Arithmetic(plus=-1),)) for each in from_zero if related(name, "page")}


def as_amount(name: str, example: Scalar, fields: Sequence[Field]) -> Derived:
    """The same number with other decimals, or in hundredths."""
    if not is_number(as_text(example)) or not (amount := Decimal(as_text(example))):
        return {}
    found = {}
    for place in (each for each in fields if each.zone != "headers" and is_number(each.text)):
        is_plausible = related(place.name, f"{name} price amount cent total") or amount != int(amount)
        if is_plausible and Decimal(place.text) in (amount, amount * 100):
            found[place] = SlotValue(slot=name, via=() if Decimal(place.text) == amount else (Arithmetic(times=100),))
    return found


def as_moment(name: str, example: Scalar, fields: Sequence[Field]) -> Derived:
    """A date as the time at which it begins or ends, in any time zone."""
    for day, given in readings_of(as_text(example)).items():
        for unit, scale in EPOCHS.items():
            numbers = (each for each in fields if each.text.isdecimal() and len(each.text) in (10, 13))
            gaps = {each: int(each.text) - int(write_date(day, unit)) for each in numbers}
            latest = 12 * 3600 + (0 if "HH" in given else _A_DAY)
            near = [
                each for each, gap in gaps.items()
                if -14 * 3600 <= gap / scale <= latest and -gap % (900 * scale) in (0, 1, scale)
            ]  # fmt: skip
            if near:
                place = min(near, key=lambda each: min(abs(gaps[each]), abs(gaps[each] + 1 - _A_DAY * scale)))
                shift: tuple[Transform, ...] = (Arithmetic(plus=gaps[place]),) if gaps[place] else ()
                return {place: SlotValue(slot=name, via=(date_format(unit, given), *shift))}
    return {}


def as_span(
    name: str, example: Scalar, fields: Sequence[Field], known: Mapping[Where, Value], sent_at_ms: float
) -> dict[Where, Value]:
    """A span such as 12h: in seconds, or as the start of a range that ends now or at another input."""
    if not (seconds := seconds_in(as_text(example))):
        return {}
    numbers = {each: float(each.text) for each in fields if each.zone != "headers" and is_number(each.text)}
    for unit, scale in EPOCHS.items():
        for (start, begins), (end, ends) in permutations(
            [e for e in numbers.items() if 1e9 < e[1] / scale < 1e10][:10], 2
        ):
            is_now = abs(ends / scale * 1000 - sent_at_ms) < CLOCK_SLACK_MS
            until = known.get(end.where) or (Generate.model_validate({"generate": unit}) if is_now else None)
            if until and start.where not in known and abs(ends - begins - seconds * scale) <= 2 * scale:
                back = SlotValue(slot=name, via=("seconds", Arithmetic(times=-scale)))
                as_sent: tuple[Transform, ...] = (
                    ("text",) if start.zone == "json" and isinstance(start.value, str) else ()
                )
                return {start.where: Sum(sum=(until, back), via=as_sent)}
    return {each.where: SlotValue(slot=name, via=("seconds",)) for each, n in numbers.items() if n == seconds > 59}


def as_date_parts(name: str, example: Scalar, fields: Sequence[Field]) -> Derived:
    """A date as three fields or segments."""
    for day, given in readings_of(as_text(example)).items():
        found: Derived = {}
        for layouts in (("YYYY",), ("MM", "M"), ("DD", "D")):
            free = [each for each in fields if each not in found and each.zone != "headers"]
            for place, layout in list(_holding(free, {str(write_date(day, each)): each for each in layouts[::-1]}))[:1]:
                found[place] = SlotValue(slot=name, via=(date_format(layout, given),))
        if len(found) == 3:
            return found
    return {}


def _holding(fields: Sequence[Field], layouts: dict[str, str]) -> Iterator[tuple[Field, str]]:
    for place in fields:
        if place.text in layouts and (place.zone == "path" or related(place.name, "year month day y m d")):
            is_padded = len(place.text) == 2 and place.zone == "path"
            layout = layouts[place.text]
            yield place, layout[0] * 2 if is_padded else layout
