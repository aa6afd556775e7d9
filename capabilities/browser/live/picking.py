"""Turn a click on a value into a field of the lesson's example record."""

import re
from datetime import date
from pathlib import Path

from capabilities.basics import Json
from capabilities.browser.live.elements import element_at
from capabilities.browser.live.events import PagePoint
from capabilities.browser.session import BrowserSession
from capabilities.errors import Problem
from capabilities.web.amounts import amount_in
from capabilities.web.locales import conventions_of
from capabilities.web.names import identifier
from capabilities.web.shown_numbers import number_in

_LONGEST_TEXT = 300
# With a sign of currency or percent at most. "Room 12" is a name, and 0042 a code.
_ONLY_A_NUMBER = re.compile(r"[^\w#]{0,4}(?!0\d)\d[\d\s.,'\u2019]*[^\w]{0,3}")


async def pick(session: BrowserSession, point: PagePoint) -> Json:
    """The value under the point, in each type that it can be read as, the likeliest first."""
    element, x, y = await element_at(session.page, point.x, point.y)
    script = Path(__file__).with_suffix(".js").read_text(encoding="utf-8")
    found = await element.evaluate(f"(...given) => ({script})(...given)", [x, y]) if element else None
    if not (found and found["text"]):
        raise Problem("not_found", "There is no single value there. Click on the text itself.")
    redact = await session.account.redactor()
    left, top, width, height = found["box"]
    return {
        "name": identifier(redact(found["name"]), "value"),
        "readings": _readings(redact(found["text"]), found["language"]),
        "isInAList": found["isInAList"],
        "box": [point.x + left, point.y + top, width, height],
    }


def _readings(text: str, language: str) -> dict[str, str]:
    as_text = {"text": text if len(text) <= _LONGEST_TEXT else f"{text[:_LONGEST_TEXT].rstrip()}…"}
    if isinstance(day := amount_in(text, language), date):
        return {"date": day.isoformat()} | as_text
    conventions = conventions_of(language)
    if (number := number_in(text, conventions.decimal_sign if conventions else None)) is None:
        return as_text
    as_number = {"number": f"{number.normalize():f}"}
    return as_number | as_text if _ONLY_A_NUMBER.fullmatch(text) else as_text | as_number
