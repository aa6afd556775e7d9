"""Values that a page makes up for a read: times counted from the clock, request ids and cache-busters."""

import re
from collections.abc import Collection, Sequence
from datetime import UTC, date, datetime, timedelta

from capabilities.compiler.steps import Step
from capabilities.harness.values import DateFormat, Generate, Transform
from capabilities.web.dates import CLOCK_SLACK_MS, ISO, readings_of
from capabilities.web.fields import Field, cookies_sent

UUID = re.compile(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}", re.IGNORECASE)
_EPOCH = re.compile(r"(?P<unix_seconds>\d{10}(\.\d+)?)|(?P<unix_ms>\d{13})")
_ISO_TIME = re.compile(r"\d{4}-\d\d-\d\dT\d\d:\d\d(:\d\d(\.\d+)?)?(Z|[+-]\d\d:\d\d)")
_OF_THE_REQUEST = re.compile(r"req|trace|correlat|nonce|client|search|query|visit|^(uuid|guid|rid|cid|_)$", re.I)
_CACHE_BUSTER = re.compile(r"_+[a-z]{0,2}|cb|r|rnd|rand(om)?|no.?cache|cache.?bust(er)?", re.IGNORECASE)
_RANDOM_FRACTION = re.compile(r"0\.\d{10,}")
_A_DAY = 86_400


def mark_fresh_values(
    chain: Sequence[Step], steps: Sequence[Step], scripts: Sequence[str], typed: Collection[str]
) -> None:
    """`typed` are values that the teacher entered, which mean themselves whatever the clock says."""
    made: dict[str, Generate] = {}
    for step in chain:
        free = [e for e in step.fields if isinstance(step.values.get(e.where), Generate) or e in step.unexplained]
        free = [each for each in free if each.text not in typed]
        found = _times(step, free) | _days(step, [each for each in free if each.zone != "headers"])
        for place in (each for each in free if each not in found):
            if place.text not in made and _is_made_up(place) and not _was_known(place.text, step, steps, scripts):
                is_shared = sum(each.text == place.text for other in chain for each in other.fields) > 1
                kind = Generate(generate="uuid" if UUID.fullmatch(place.text) else "unix_ms")
                made[place.text] = kind.model_copy(update={"shared": f"id{len(made) + 1}" if is_shared else None})
            found |= {place: made[place.text]} if place.text in made else {}
        for place, value in found.items():
            is_text = isinstance(place.value, str) and place.zone == "json" and value.generate.startswith("unix")
            step.values[place.where] = value.model_copy(update={"via": ("text",)}) if is_text else value
            step.left_out.discard(place.where)


def _is_made_up(place: Field) -> bool:
    if UUID.fullmatch(place.text):
        return place.zone != "path" and bool(_OF_THE_REQUEST.search(place.name))
    is_named = _CACHE_BUSTER.fullmatch(place.name) and len(place.text) >= 6 and re.search(r"\d", place.text)
    return place.zone == "query" and bool(is_named or _RANDOM_FRACTION.fullmatch(place.text))


def _was_known(text: str, step: Step, steps: Sequence[Step], scripts: Sequence[str]) -> bool:
    earlier = (each for each in steps[: step.number] if each.hops[0] is not step.hops[0])
    if any(text.encode() in each.response.body or (each.is_document and text in each.request.url) for each in earlier):
        return True
    return any(text in each for each in (*scripts, *cookies_sent(step.request).values()))


def _moment(text: str) -> tuple[str, float] | None:
    if epoch := _EPOCH.fullmatch(text):
        return ("unix_ms", float(text) / 1000) if epoch["unix_ms"] else ("unix_seconds", float(text))
    try:
        return ("iso_utc", datetime.fromisoformat(text).timestamp()) if _ISO_TIME.fullmatch(text) else None
    except ValueError:
        return None


def _times(step: Step, fields: Sequence[Field]) -> dict[Field, Generate]:
    """Now, and what lies a round span away from it."""
    moments = {each: moment for each in fields if (moment := _moment(each.text))}
    sent_at = step.hops[0].at / 1000
    readings = [at for _, at in moments.values() if abs(at - sent_at) * 1000 <= CLOCK_SLACK_MS]
    now, unit, slack = (max(readings), 60, 1.5) if readings else (sent_at, 300, 3)
    found = {}
    for place, (kind, at) in moments.items():
        offset = round((at - now) / unit) * unit
        if at in readings or (abs(at - now - offset) <= slack and abs(offset) <= 400 * _A_DAY):
            found[place] = Generate.model_validate({"generate": kind, "offset": offset})
    return found


def _days(step: Step, fields: Sequence[Field]) -> dict[Field, Generate]:
    """Today, wherever on earth the teacher was, and the other end of a range that has it."""
    sent_at = datetime.fromtimestamp(step.hops[0].at / 1000, UTC)
    dated = {each: readings for each in fields if ":" not in each.text and (readings := readings_of(each.text))}
    possible = [(sent_at + timedelta(hours=hours)).date() for hours in (0, -12, 14)]
    today = next((day for day in possible if any(day in readings for readings in dated.values())), None)
    found = {}
    for place, readings in dated.items() if today else ():
        assert today is not None
        day = min(readings, key=lambda each: abs(each - today))
        offset, layout = _counted_from(today, day, readings[day])
        via: tuple[Transform, ...] = () if layout == ISO else (DateFormat(date=layout),)
        if abs(offset) <= 400:
            found[place] = Generate(generate="today", offset=offset * _A_DAY, via=via)
    return found


def _counted_from(today: date, day: date, layout: str) -> tuple[int, str]:
    """The first of this month or this year stays the first."""
    days = (day - today).days
    if days in (0, -7, -14, -30) or day.day != 1 or day.year != today.year or day.month not in (1, today.month):
        return days, layout
    layout = layout.replace("DD", "01").replace("D", "1")
    return 0, layout if day.month == today.month else re.sub(r"M+", lambda month: "01"[-len(month[0]) :], layout)
