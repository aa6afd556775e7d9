"""Values in a write that nothing accounts for. Frozen in silence, they would be sent for every caller."""

import re
from collections.abc import Sequence
from datetime import datetime

from capabilities.compiler.generated import UUID
from capabilities.compiler.spotting import Inputs
from capabilities.compiler.steps import Step
from capabilities.harness.values import Generate, Scalar, SlotValue
from capabilities.recording.model import Recording
from capabilities.web.dates import CLOCK_SLACK_MS
from capabilities.web.fields import Field
from capabilities.web.names import identifier, related
from capabilities.web.page import ancestors
from capabilities.web.text import same, unique_name
from capabilities.web.urls import origin_of
from vault.recognition import looks_random

_UTC_TIME = re.compile(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d+)?Z")
_ID_IN_PATH = re.compile(r"\d+|(?=.*\d)[\w-]{8,}")
_PROTOCOL = (
    "type typename kind action act do op cmd command call method operation query extension jsonrpc format lang "
    "language locale version v mode source submit redirect next return encoding utf8 timezone tz"
)
_ID_KEYS = (
    "id",
    "_id",
    "uid",
    "key",
    "_key",
    "nonce",
    "clientid",
    "client_id",
    "clientmutationid",
    "tempid",
    "temp_id",
)
_SHORT_ID = re.compile(r"(?=.*[a-z])(?=.+[A-Z\d])[A-Za-z\d_-]{8,40}")
_MEASURED = re.compile(r"\d+\.(?!25$|75$)\d{2,}")
_KEYWORD = re.compile(r"[A-Za-z_][\w./:-]*")


def mark_generated(write: Step, steps: Sequence[Step], scripts: Sequence[str]) -> None:
    """An id or a time that the page made up for this one request."""
    earlier = [each for each in steps[: write.number] if not each.role]
    for place in write.unexplained:
        text = place.text
        is_an_id = UUID.fullmatch(text) or (place.name.lower() in _ID_KEYS and _SHORT_ID.fullmatch(text))
        if is_an_id and (place.zone != "path" or write.request.method == "PUT"):
            is_known = any(text in each.sent or text.encode() in each.response.body for each in earlier)
            if not is_known and sum(e.text == text for e in write.fields) == 1 and not any(text in s for s in scripts):
                write.values[place.where] = (
                    Generate(generate="uuid") if UUID.fullmatch(text) else Generate(generate="token", like=text)
                )
        elif _UTC_TIME.fullmatch(text) and _is_now(text, write):
            write.values[place.where] = Generate(generate="iso_utc")


def _is_now(text: str, write: Step) -> bool:
    try:
        return abs(datetime.fromisoformat(text).timestamp() * 1000 - write.hops[0].at) < CLOCK_SLACK_MS
    except ValueError:
        return False


def is_stray_id(place: Field) -> bool:
    is_named = place.zone != "headers" and related(place.name, "id pk uuid") and re.search(r"[1-9]", place.text)
    return bool(_ID_IN_PATH.fullmatch(place.text) if place.zone == "path" else is_named)


def mark_unexplained(
    chain: Sequence[Step], writes: Sequence[Step], steps: Sequence[Step], recording: Recording, inputs: Inputs
) -> dict[str, Scalar]:
    """Each becomes a slot for the owner to decide on. Returns them with their recorded values."""
    found: dict[str, Scalar] = {}
    names: dict[object, str] = {}
    fixed: set[object] = set()
    entered = [action.value for action in recording.actions if action.action in ("fill", "select")]
    scripts = recording.scripts
    reads = [each for each in steps[: writes[0].number] if each.effect == "read"]
    usual = {(each.name, each.text) for step in reads for each in step.fields if not is_stray_id(each)}
    usual |= {
        (each.name, text) for step in writes for each in step.fields for text in step.tree["path"] if not text.isdigit()
    }
    for step in chain:
        for place in (each for each in step.unexplained if each.where not in step.left_out | step.buttons):
            key = place.text if is_stray_id(place) else (place.name, place.text)
            if step in writes and place.zone not in ("path", "headers"):
                is_entered = place.where in step.entered or any(same(place.text, value) for value in entered if value)
                is_usual = (place.name, place.text) in usual or _is_a_key_in(reads, place)
                is_open = is_entered or not (is_usual or _is_boilerplate(place, scripts))
            else:  # a record's id in an address decides what is written to, also where it is only read
                fixed |= {key} if is_stray_id(place) and _is_on_the_way(place, step, reads) else set()
                is_open = is_stray_id(place) and key not in fixed and (step.number <= writes[-1].number or key in names)
            if is_open and isinstance(place.value, str | int | float):
                if key not in names:
                    names[key] = unique_name(identifier(_called(place, step), "value"), [*inputs, *found])
                    found[names[key]] = place.value
                is_retyped = type(found[names[key]]) is not type(place.value) and place.zone == "json"
                via = "text" if isinstance(place.value, str) else "number"
                step.values[place.where] = SlotValue.model_validate({"slot": names[key], "via": [via] * is_retyped})
    return found


def _is_a_key_in(reads: Sequence[Step], place: Field) -> bool:
    """A word that the site's JSON has as a key is part of its schema."""
    key, is_a_word = f'"{place.text}":'.encode(), re.fullmatch("[a-z_]{3,30}", place.text)
    return bool(is_a_word) and related(place.name, "name field column") and any(key in s.response.body for s in reads)


def _is_on_the_way(place: Field, step: Step, reads: Sequence[Step]) -> bool:
    """A page that no input changes links to this address, and to none like it with another id."""
    pages = [
        s for s in reads if s.number < step.number and s.is_top_page and s.response.format == "html" and not s.inputs
    ]
    if step.request.method != "GET" or step.inputs or not pages:
        return False
    page, like = (
        pages[-1].response.page,
        re.compile(r"[\w-]+".join(map(re.escape, _around(place.text, step.request.url)))),
    )
    links = [(page.address(link.attributes["href"]) or "", link) for link in page.document.css("a[href]")]
    alike = [
        (url, link) for url, link in links if like.fullmatch(url) and re.search(r"\d", url.removeprefix(origin_of(url)))
    ]
    is_listed = any(outer.tag in ("tr", "article") for _, link in alike for outer in ancestors(link))
    return {url for url, _ in alike} == {step.request.url} and not is_listed


def _around(text: str, url: str) -> list[str]:
    return re.split(rf"(?<=[/=]){re.escape(text)}(?![\w.:-])", url)


def _is_boilerplate(place: Field, scripts: Sequence[str]) -> bool:
    text = place.text
    if is_stray_id(place) or looks_random(text):
        return any(text in script for script in scripts if len(text) > 8) or "extensions" in place.where
    if (
        not text
        or isinstance(place.value, bool)
        or text in ("0", "1", "true", "false")
        or related(place.name, _PROTOCOL)
        or (related(place.name, "time duration elapsed") and _MEASURED.fullmatch(text))
    ):
        return True
    quoted = (f"{mark}{text}{mark}" for mark in "\"'`")
    return bool(_KEYWORD.fullmatch(text)) and any(each in script for each in quoted for script in scripts)


def _called(place: Field, step: Step) -> str:
    index = place.where[1] if place.zone == "path" else None
    if isinstance(index, int):
        return f"{step.tree['path'][index - 1].removesuffix('s') if index else ''} id"
    return place.name
