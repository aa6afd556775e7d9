"""Turn a click on a value into a field of the lesson's example record."""

import re
from collections.abc import Sequence
from datetime import date
from pathlib import Path

from capabilities.basics import Json
from capabilities.browser.live.elements import element_at
from capabilities.browser.live.events import PagePoint
from capabilities.browser.locators import CAPTION
from capabilities.browser.session import BrowserSession
from capabilities.errors import Problem
from capabilities.recording.model import TYPING
from capabilities.web.amounts import amount_in
from capabilities.web.dates import readings_of
from capabilities.web.locales import conventions_of
from capabilities.web.names import identifier, name_words
from capabilities.web.shown_numbers import number_in
from capabilities.web.text import is_number

_LONGEST_TEXT, _MOST_NAME_WORDS = 300, 4
# With a sign of currency or percent at most. "Room 12" is a name, and 0042 a code.
_ONLY_A_NUMBER = re.compile(r"[^\w#]{0,4}(?!0\d)\d[\d\s.,'\u2019]*[^\w]{0,3}")
_YEAR_LAST = re.compile(r"(\d\d?)([./-])(\d\d?)\2\d{4}")


async def pick(session: BrowserSession, point: PagePoint) -> Json:
    """The value under the point, in each type that it can be read as, the likeliest first.

    A date that can be two days has both as `days`. Its reading is empty unless the page's other dates tell which.
    """
    element, x, y = await element_at(session.page, point.x, point.y)
    script = Path(__file__).with_suffix(".js").read_text(encoding="utf-8")
    typed = [each.value for each in session.actions if each.action in TYPING and not each.vault]
    call = f"(...given) => {{ const captionOf = {CAPTION}; return ({script})(...given) }}"
    found = await element.evaluate(call, [x, y, typed]) if element else None
    if not (found and found["text"]):
        raise Problem("not_found", "There is no single value there. Click on the text itself.")
    redact = await session.account.redactor()
    left, top, width, height = found["box"]
    text = redact(found["text"])
    days = _days_by_order(text)
    is_ambiguous = len(days) > 1
    return {
        "name": suggested_name([redact(each) for each in found["names"]], "value"),
        "readings": (
            {"date": days.get(_order_among(found["dates"], like=text), ""), "text": text}
            if is_ambiguous
            else _readings(text, found["language"])
        ),
        "days": sorted(days.values()) if is_ambiguous else [],
        "box": [point.x + left, point.y + top, width, height],
    }


def suggested_name(captions: Sequence[str], fallback: str) -> str:
    """From the first caption that is short enough to be a name. What follows a colon or a bracket is advice."""
    starts = (re.split(r"[:(\n]", each)[0] for each in captions)
    return identifier(next((each for each in starts if 0 < len(name_words(each)) <= _MOST_NAME_WORDS), ""), fallback)


def _days_by_order(text: str) -> dict[str, str]:
    """Each day that the text can be, by the first letter of its layout."""
    readings = {} if is_number(text) else readings_of(text)
    return {layout[0]: f"{day:%Y-%m-%d}" for day, layout in readings.items()}


def _order_among(texts: Sequence[str], *, like: str) -> str:
    """The order that all the telling dates with the same separator have. A page's language is no evidence of it."""
    orders = set[str]()
    for text in texts:
        if day := _YEAR_LAST.match(text):
            is_telling = int(day[1]) != int(day[3]) and len(days := _days_by_order(text)) == 1
            if is_telling and day[2] in like:
                orders.update(days)
    return orders.pop() if len(orders) == 1 else ""


def _readings(text: str, language: str) -> dict[str, str]:
    as_text = {"text": text if len(text) <= _LONGEST_TEXT else f"{text[:_LONGEST_TEXT].rstrip()}…"}
    if isinstance(day := amount_in(text, language), date):
        return {"date": day.isoformat()} | as_text
    conventions = conventions_of(language)
    if (number := number_in(text, conventions.decimal_sign if conventions else None)) is None:
        return as_text
    as_number = {"number": f"{number.normalize():f}"}
    return as_number | as_text if _ONLY_A_NUMBER.fullmatch(text) else as_text | as_number
