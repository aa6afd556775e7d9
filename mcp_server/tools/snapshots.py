"""A session's page as an answer: in full, or only what the teacher has not been shown yet."""

from collections import defaultdict

from pydantic import Field

from capabilities.basics import Arguments, Json
from capabilities.browser.actions import SnapshotKind
from capabilities.browser.elements import FIELDS, label_of
from capabilities.browser.session import BrowserSession
from capabilities.browser.snapshot import PageSnapshot
from capabilities.web.text import fold, squeeze
from mcp_server.tools.answers import LARGEST_ANSWER, items_within, prefix_within, size

_FULL_TEXT_BYTES = 7000
_NEW_TEXT_BYTES, _REMOVED_TEXT_BYTES = 3000, 200
_NEW_FIELDS_BYTES = 4000
# For each other role. A list repeats these in every row, and most of them can be found by the label in the text.
_NEW_BUTTONS_BYTES, _NEW_OF_A_ROLE_BYTES = 1000, 500
_LONGEST_ELEMENT_NAME = 1000
_ROOM_FOR_THE_NOTE = 300
_GAP = "…"


class SnapshotArguments(Arguments):
    session_id: str
    text_offset: int = Field(default=0, ge=0, description="Go on from a snapshot's nextTextOffset.")
    element_offset: int = Field(default=0, ge=0, description="Go on from a snapshot's nextElementOffset.")
    role: str | None = Field(default=None, description="Only this ARIA role, such as link, textbox or row.")
    find: str | None = Field(default=None, description="Only names that contain this, in any case.")
    snapshot: SnapshotKind = "full"


async def snapshot_of(session: BrowserSession, wanted: SnapshotArguments, outcome: Json | None = None) -> Json:
    """`outcome` is what became of the steps before it. A dialog is always shown, since nothing goes on without it."""
    page, extras = await session.look()
    answer: Json = {"sessionId": session.id, **(outcome or {}), "url": page.url[:2000]}
    if wanted.snapshot == "none" and not session.has_dialog:
        return answer | extras
    answer |= {"title": page.title[:300], **extras}
    if session.has_dialog:
        return _in_full(answer, page, wanted)
    session.known.turn_to(session.tab)
    is_filtered = wanted.element_offset or wanted.role or wanted.find
    if wanted.snapshot == "changes" and not is_filtered:
        return _changes(answer, page, wanted, session)
    answer = _in_full(answer, page, wanted)
    if not (wanted.text_offset or is_filtered):
        session.known.note_full(page, answer["text"], answer["elements"])
    return answer


def _in_full(answer: Json, page: PageSnapshot, wanted: SnapshotArguments) -> Json:
    answer["text"] = text = prefix_within(page.text[wanted.text_offset :], _FULL_TEXT_BYTES)
    if wanted.text_offset + len(text) < len(page.text):
        answer["nextTextOffset"] = wanted.text_offset + len(text)
    elements = _matching(page.elements, wanted)
    if wanted.role or (wanted.find and not elements):
        elements += _matching(page.other_elements, wanted)
    elements = elements[wanted.element_offset :]
    answer["elements"] = shown = items_within(elements, _room_beside(answer))
    if len(shown) < len(elements):
        answer["nextElementOffset"] = wanted.element_offset + len(shown)
        answer["truncated"] = (
            f"{len(elements) - len(shown)} more elements. Take a snapshot with find, role or elementOffset."
        )
    return answer


def _changes(answer: Json, page: PageSnapshot, wanted: SnapshotArguments, session: BrowserSession) -> Json:
    changes = session.known.changes_in(page)
    rest = page.text[wanted.text_offset :]
    numbers = list(range(len(rest.splitlines()))) if wanted.text_offset else changes.lines
    answer["text"], shown_lines, next_offset = _new_text(rest, numbers)
    if next_offset is not None:
        answer["nextTextOffset"] = wanted.text_offset + next_offset
    if changes.removed:
        removed = "\n".join(changes.removed)
        start = prefix_within(removed, _REMOVED_TEXT_BYTES)
        answer["removed"] = start if start == removed else start + _GAP
    elements = _matching(changes.elements, wanted)
    answer["elements"] = shown = items_within(_most_needed(elements, answer["text"]), _room_beside(answer))
    if len(shown) < len(elements):
        answer["truncated"] = f"{len(elements) - len(shown)} more elements. Use their text as `label`, or `find` them."
    if not wanted.text_offset:  # reading on skips any news above that place
        session.known.note_changes(page, shown_lines, shown)
    return answer


def _new_text(text: str, numbers: list[int]) -> tuple[str, list[int], int | None]:
    """These lines of the text, as far as they fit; the numbers of those that did; and where the rest begins."""
    lines, room = text.splitlines(), _NEW_TEXT_BYTES
    parts: list[str] = []
    for count, number in enumerate(numbers):
        if count and numbers[count - 1] != number - 1:
            parts.append(_GAP)
            room -= size(_GAP)
        parts.append(part := prefix_within(lines[number], room))
        if part != lines[number]:
            offset = sum(len(line) + 1 for line in lines[:number]) + len(part)
            return "\n".join(parts), numbers[:count], offset
        room -= size(part)
    return "\n".join(parts), numbers, None


def _most_needed(elements: list[Json], text: str) -> list[Json]:
    """The fields, and the first few of each other role. Those that the text names, and namesakes, give way."""
    by_kind: defaultdict[str, list[Json]] = defaultdict(list)
    for element in elements:
        by_kind["field" if element["role"] in FIELDS else element["role"]].append(element)
    refs = {each["ref"] for each in items_within(by_kind.pop("field", []), _NEW_FIELDS_BYTES)}
    for role, alike in by_kind.items():
        first = {each["name"]: each for each in reversed(alike)}
        alike.sort(key=lambda each: (each is not first[each["name"]], each["name"] in text))
        room = _NEW_BUTTONS_BYTES if role == "button" else _NEW_OF_A_ROLE_BYTES
        refs.update(each["ref"] for each in items_within(alike, room) or alike[:1])
    return [each for each in elements if each["ref"] in refs]


def _room_beside(answer: Json) -> int:
    return LARGEST_ANSWER - size(answer) - _ROOM_FOR_THE_NOTE


def _matching(elements: list[Json], wanted: SnapshotArguments) -> list[Json]:
    sought, found = fold(squeeze(wanted.find or "")), []
    # What a page hides from screen readers is often a copy that is only there to be measured.
    for element in sorted(elements, key=lambda each: "ariaHidden" in each):
        name = label_of(element)
        if element["role"] == (wanted.role or element["role"]).lower() and sought in fold(name):
            own = {key: value for key, value in element.items() if key not in ("caption", "wasNameless")}
            found.append(own | {"name": name[:_LONGEST_ELEMENT_NAME]})
    return found
