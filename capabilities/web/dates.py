"""Dates in the ways that people type them and sites send them. A format is written like DD/MM/YYYY."""

import re
from datetime import UTC, date, datetime

from capabilities import lexicon

ISO = "YYYY-MM-DD"
EPOCHS = {"unix_seconds": 1, "unix_ms": 1000}
UNIX_TIME = re.compile(r"\d{10}|\d{13}")
CLOCK_SLACK_MS = 60_000
"""How far a time in a request may be from the recorder's clock, and still mean "now"."""
_TOKEN = re.compile(r"YYYY|MMMM|MMM|MM|DD|M|D|HH|mm|ss")
_MONTHS = lexicon.entries("calendar.months")
_DIRECTIVES = {"YYYY": "%Y", "MMMM": "%B", "MMM": "%b", "MM": "%m", "M": "%m", "DD": "%d", "D": "%d"}
_DIRECTIVES |= {"HH": "%H", "mm": "%M", "ss": "%S"}
_SECONDS_IN = {"seconds": 1, "minutes": 60, "hours": 3600, "days": 86_400, "weeks": 604_800, "years": 31_536_000}
_UNITS = {word: seconds for unit, seconds in _SECONDS_IN.items() for word in lexicon.entries(f"calendar.{unit}")}
_SPAN = re.compile(
    rf"(?:(?:{lexicon.alternatives('calendar.span_prefixes')}) )?(\d{{1,6}}) ?({'|'.join(_UNITS)})",
    re.IGNORECASE | re.ASCII,
)
_SHORTEST_DATE, _LONGEST_DATE = len("YYYYMMDD"), len("YYYY-MM-DDTHH:mm:ss.000Z")
_PADDED = [
    separator.join(order)
    for order in (("YYYY", "MM", "DD"), ("DD", "MM", "YYYY"), ("MM", "DD", "YYYY"))
    for separator in ("-", "/", ".", "")
]
_SEPARATED = [layout for layout in _PADDED if not layout.isalpha()]
_WORDED = ["D MMMM YYYY", "MMMM D, YYYY", "MMMM D YYYY"]
FORMATS = (
    *_PADDED,
    *(each.replace("MM", "M").replace("DD", "D") for each in _SEPARATED),
    *_WORDED,
    *(each.replace("MMMM", "MMM") for each in _WORDED),
    "DD MMM YYYY",
    "DD-MMM-YYYY",
)
ISO_TIMES = tuple(
    ISO + clock for clock in (" HH:mm:ss", " HH:mm", "THH:mm:ss", "THH:mm", "THH:mm:ssZ", "THH:mm:ss.000Z")
)
TIME_FORMATS = (*ISO_TIMES, *(day + clock for day in _SEPARATED if day != ISO for clock in (" HH:mm:ss", " HH:mm")))


def write_date(day: date, layout: str) -> str | int:
    at = day if isinstance(day, datetime) else datetime(day.year, day.month, day.day)
    if layout in EPOCHS:
        return int(at.replace(tzinfo=UTC).timestamp()) * EPOCHS[layout]
    month = _MONTHS[day.month - 1]
    parts = {
        "YYYY": day.year,
        "MMMM": month,
        "MMM": month[:3],
        "MM": f"{day.month:02}",
        "M": day.month,
        "DD": f"{day.day:02}",
        "D": day.day,
        "HH": f"{at.hour:02}",
        "mm": f"{at.minute:02}",
        "ss": f"{at.second:02}",
    }
    return _TOKEN.sub(lambda token: str(parts[token[0]]), layout)


def read_date(text: str, layout: str) -> date | None:
    """Parse a date. The result is a datetime if the format has a time of day."""
    directives = _TOKEN.sub(lambda token: _DIRECTIVES[token[0]], layout.replace("%", "%%"))
    try:
        at = datetime.strptime(text.strip(), directives)
    except (ValueError, re.error):
        return None
    return at if "HH" in layout else at.date()


def readings_of(text: str) -> dict[date, str]:
    """Each date or time that the text can mean, with its format. 04/05/2031 has two."""
    found: dict[date, str] = {}
    if not (_SHORTEST_DATE <= len(text) <= _LONGEST_DATE and re.search(r"(19|20)\d\d", text)):
        return found
    layouts = TIME_FORMATS if ":" in text else FORMATS
    for layout in layouts:
        if (day := read_date(text, layout)) and 1900 < day.year < 2100 and write_date(day, layout) == text:
            found.setdefault(day, layout)
    return found


def seconds_in(text: str) -> int | None:
    """Return the length of a span such as 12h or "last 7 days"."""
    match = _SPAN.fullmatch(text.strip())
    return int(match[1]) * _UNITS[match[2].lower()] if match else None
