"""Read the day, and the time of day, that a text shows in any language."""

import re
from datetime import UTC, date, datetime, time

from capabilities.web.dates import UNIX_TIME
from capabilities.web.locales import conventions_of
from capabilities.web.text import fold

ORDER_IN_WORDS = {"dmy": "day/month/year", "mdy": "month/day/year", "ymd": "year/month/day"}
_CLOCK = re.compile(
    r"(?<![\d:])(\d\d?)[:h](\d\d)(?::(\d\d)(?:[.,]\d{1,9})?)?(?: ?([ap])\.? ?m\b\.?)?"
    r"(?: ?(?:z\b|(?:gmt|utc)?[+-]\d\d:?\d\d\b))?"
)
_WHOLE_HOUR = re.compile(r"(?<![\d:])(\d\d?)()() ?([ap])\.?m\b\.?")
_IN_FIGURES = re.compile(r"(?<![\d:])\d\d?[./ -]+\d\d?[./ -]+(?:\d{4}|\d\d)(?![\d:])")
_LONGEST_TEXT = 80
_FIRST_YEAR, _LAST_YEAR = 1000, 2999
_LAST_SHORT_YEAR = 68  # as in POSIX: 69 is 1969


def moment_in(text: str, order: str | None, language: str) -> date | datetime | None:
    """A datetime if the text has a time of day. It is as written, in whichever zone that is. Unix time is in UTC.

    `order` settles 04/05/2031 and 04.05.31. Without it, only a text that has one reading gives a day.
    """
    if UNIX_TIME.fullmatch(digits := re.sub(r"(?<=\d{10})\.\d+$", "", text.strip())):
        return datetime.fromtimestamp(int(digits[:10]), UTC).replace(tzinfo=None)
    if len(text) > _LONGEST_TEXT:
        return None
    text = fold(text)
    clock = _CLOCK.search(text) or _WHOLE_HOUR.search(text)
    day = _day_in(f"{text[: clock.start()]} {text[clock.end() :]}" if clock else text, order, language)
    if day is None or clock is None:
        return day
    hour = int(clock[1]) % 12 + 12 * (clock[4] == "p") if clock[4] else int(clock[1])
    try:
        return datetime.combine(day, time(hour, int(clock[2] or 0), int(clock[3] or 0)))
    except ValueError:
        return None


def orders_fitting(text: str) -> list[str]:
    """Which of dmy and mdy can read the text. Neither, if it names its month or begins with a whole year."""
    if len(text) > _LONGEST_TEXT or not _IN_FIGURES.search(text):
        return []
    return [order for order in ("dmy", "mdy") if moment_in(text, order, "")]


def _day_in(text: str, order: str | None, language: str) -> date | None:
    numbers = re.findall(r"\d+", text)
    if len(numbers) == 1 and len(numbers[0]) == len("YYYYMMDD"):
        numbers = [numbers[0][:4], numbers[0][4:6], numbers[0][6:]]
    if any(len(each) not in (1, 2, 4) for each in numbers):
        return None
    if len(numbers) == 2 and (month := _month_in(text, language)):
        is_year_first = len(numbers[0]) == 4 or order == "ymd"
        day, year = reversed(numbers) if is_year_first else numbers
        return _day(year, str(month), day) if len(year) == 4 or order else None
    if len(numbers) != 3:
        return None
    orders = ["ymd"] if len(numbers[0]) == 4 else [order] if order else ["dmy", "mdy"] * (len(numbers[2]) == 4)
    days = {_day(*(numbers[each.index(part)] for part in "ymd")) for each in orders} - {None}
    return days.pop() if len(days) == 1 else None


def _month_in(text: str, language: str) -> int | None:
    """A weekday may be named like a month, and stands before it. So may a person, who stands after the date."""
    text = text[: max(match.end() for match in re.finditer(r"\d+", text))]
    for conventions in filter(None, map(conventions_of, (language, "en"))):
        months = conventions.months
        for word in reversed(re.findall(r"[^\s\d.,/-]+", text)):
            begun = {number for name, number in months.items() if len(word) > 2 and name.startswith(word)}
            if word in months or len(begun) == 1:
                return months.get(word) or begun.pop()
    return None


def _day(year: str, month: str, day: str) -> date | None:
    whole_year = int(year) if len(year) == 4 else int(year) + (2000 if int(year) <= _LAST_SHORT_YEAR else 1900)
    try:
        return (
            date(whole_year, int(month), int(day))
            if _FIRST_YEAR <= whole_year <= _LAST_YEAR and len(year) > 1
            else None
        )
    except ValueError:
        return None
