"""Read the number or the day that a text states, so that it can be compared with a bound."""

import re
from datetime import date
from decimal import Decimal

from capabilities.web.dates import readings_of
from capabilities.web.text import LONGEST_NUMBER, is_number

_ISO_DAY = re.compile(r"\d{4}-\d\d-\d\d")
_AMOUNT = re.compile(r"\D{0,6}?(-?\d{1,3}(?:[ ,.'\u00a0\u202f]\d{3})+|-?\d+)(?:[.,](\d+))?\D{0,12}")


def amount_in(text: str) -> Decimal | date | None:
    """A number, also with its unit and its separators, or a day. A text that says more states none."""
    text = text.strip()
    if len(text) > LONGEST_NUMBER:
        return None
    if is_number(text):
        return Decimal(text)
    days = list(readings_of(day[0] if (day := _ISO_DAY.match(text)) else text))
    if days:
        return date(days[0].year, days[0].month, days[0].day) if len(days) == 1 else None
    if match := _AMOUNT.fullmatch(text):
        whole = re.sub(r"[^\d-]", "", match[1])
        return Decimal(f"{whole}.{match[2] or 0}")
    return None


def at_least(text: str, bound: str) -> bool:
    found, least = amount_in(text), amount_in(bound)
    if isinstance(found, Decimal) and isinstance(least, Decimal):
        return found >= least
    return isinstance(found, date) and isinstance(least, date) and found >= least


def at_most(text: str, bound: str) -> bool:
    return at_least(bound, text)
