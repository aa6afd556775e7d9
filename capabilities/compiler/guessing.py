"""Find the inputs of a task whose teacher has named none: what was typed, or what differs between two recordings."""

import re
from collections.abc import Iterator, Sequence
from itertools import takewhile

from selectolax.lexbor import LexborNode

from capabilities.codecs.tree import as_text, leaves
from capabilities.compiler.effects import SEARCH_FIELDS, classify
from capabilities.compiler.selectors import by_attribute
from capabilities.compiler.spotting import template
from capabilities.compiler.steps import Step
from capabilities.harness.values import Scalar
from capabilities.web.dates import UNIX_TIME
from capabilities.web.fields import Field, is_password
from capabilities.web.names import identifier, name_words
from capabilities.web.page import TEXT_FIELDS, label_of
from capabilities.web.pairs import caption_of
from capabilities.web.text import contains, same, unique_name
from vault.recognition import is_credential, looks_random

_MOST_GUESSES = 10
_MOST_STEPS = 300


class _Guesses:
    def __init__(self, steps: Sequence[Step]) -> None:
        self.inputs: dict[str, Scalar] = {}
        own = [step for step in steps if not step.is_signed_out][-_MOST_STEPS:]
        self.steps = [step for step in own if classify(step, set()) not in ("sign_in", "telemetry")]

    def control_for(self, place: Field, step: Step) -> LexborNode | None:
        """The field of the last page that this value was entered in."""
        pages = (s for s in reversed(self.steps) if s.number < step.number and s.is_top_page)
        page = next((each.response.page for each in pages if each.response.format == "html"), None)
        if page is None or not place.name:
            return None
        named = f"{by_attribute('', 'name', place.name)}, {by_attribute('', 'id', place.name)}"
        found = page.document.css_first(f":is(select, {TEXT_FIELDS}):is({named})")
        searches = page.document.css("input[type=search i]") if _is_a_search(place) else []
        return found or next(iter(searches), None)

    def add(self, value: str, place: Field, step: Step) -> None:
        control = self.control_for(place, step)
        for option in control.css("option") if control else ():
            if option.attributes.get("value") == value:
                value = label_of(option)
                break
        if any(same(value, as_text(each)) for each in self.inputs.values()) or len(self.inputs) >= _MOST_GUESSES:
            return
        called = (control and caption_of(control)) or ("query" if _is_a_search(place) else place.name)
        if isinstance(index := place.where[1], int) and place.zone == "path":
            called = "id" if value.isdecimal() else step.tree["path"][index - 1].removesuffix("s") if index else "name"
        self.inputs[unique_name(identifier(called, "query"), self.inputs)] = value


def _is_a_search(place: Field) -> bool:
    key = "".join(name_words(place.name))
    return key in (*SEARCH_FIELDS, "term") or (key == "query" and "{" not in place.text)


def _by_a_person(step: Step) -> Iterator[Field]:
    for place in step.fields:
        is_secret = is_password(place, ()) or is_credential(place.name, place.text)
        is_machines = place.zone == "headers" or isinstance(place.value, bool) or UNIX_TIME.fullmatch(place.text)
        if place.text.strip() and not (is_secret or is_machines):
            yield place


def typed_in(steps: Sequence[Step]) -> dict[str, Scalar]:
    """Text that a form did not have when it came, and the last words that were searched for."""
    guesses, latest = _Guesses(steps), dict[str, tuple[Field, Step]]()
    for step in guesses.steps:
        for place in _by_a_person(step):
            control = guesses.control_for(place, step)
            is_typed = control.tag != "select" and not same(label_of(control), place.text) if control else False
            if is_typed or (_is_a_search(place) and not control and place.text != "*"):
                latest["" if _is_a_search(place) else place.name] = place, step
    for place, step in list(latest.values()) or _looked_up(guesses.steps):
        guesses.add(place.text, place, step)
    return guesses.inputs


def repeated_call(steps: Sequence[Step]) -> list[Step]:
    """Where a recording has no page, and is mostly one call over and over."""
    calls: dict[object, list[Step]] = {}
    for step in steps:
        path = tuple(re.sub(r".*\d.*", "", part) for part in step.tree["path"])
        calls.setdefault((*_layout(step)[:-1], path), []).append(step)
    alike = max(calls.values(), key=len, default=[])
    return alike if len(alike) >= max(3, len(steps) / 2) and not any(step.is_document for step in steps) else []


def _looked_up(steps: Sequence[Step]) -> list[tuple[Field, Step]]:
    if not (alike := repeated_call(steps)):
        return []
    first, last = {each.where: each.text for each in alike[0].fields}, alike[-1]
    varying = [each for each in _by_a_person(last) if first.get(each.where) != each.text]
    return [(varying[0], last)] if len(varying) == 1 else []


def differences(first: Sequence[Step], second: Sequence[Step]) -> dict[str, Scalar]:
    """With the first recording's values. What follows from an earlier difference, as an id does, is left out."""
    guesses = _Guesses(first)
    twins = {_layout(step): step for step in _Guesses(second).steps}
    answered: list[Step] = []
    for step in sorted({_layout(step): step for step in guesses.steps}.values(), key=lambda step: step.number):
        twin = twins.get(_layout(step)) or _at_a_like_path(step, twins)
        theirs = {each.where: each.text for each in twin.fields} if twin else {}
        differing = [each for each in _by_a_person(step) if theirs.get(each.where, each.text) != each.text]
        for place in differing:
            value = _what_differs(place.text, theirs[place.where])
            is_shown = place.zone == "path" or contains(step.response.text, value) or step.request.method != "GET"
            is_entered = guesses.control_for(place, step) is not None or _is_a_search(place)
            follows = template(place.text, guesses.inputs) or any(_offers(each, value) for each in answered)
            if is_entered or (not follows and is_shown and (place.zone == "path" or not looks_random(value))):
                guesses.add(value, place, step)
        answered += [step] * bool(differing)
    return guesses.inputs


def _layout(step: Step) -> tuple[object, ...]:
    names = frozenset(each.where for each in step.fields if each.zone not in ("headers", "path"))
    name = next((each.text for each in step.fields if each.name == "operationName"), "")
    return step.request.method, step.is_document, name, names, tuple(step.tree["path"])


def _at_a_like_path(step: Step, twins: dict[tuple[object, ...], Step]) -> Step | None:
    def distance(other: Step) -> int:
        return sum(one != two for one, two in zip(step.tree["path"], other.tree["path"], strict=True))

    length = len(step.tree["path"])
    alike = [s for key, s in twins.items() if key[:-1] == _layout(step)[:-1] and len(s.tree["path"]) == length]
    return min((each for each in reversed(alike) if distance(each) < max(2, length)), key=distance, default=None)


def _what_differs(own: str, other: str) -> str:
    """Without the syntax that both have around it, as in `is:open kettle` or `kettle.html`."""
    before = re.match(r"""(.*[:=(]\S*\s|.*[:=("'%])?""", _common_start(own, other))
    rest = own[before.end() if before else 0 :]
    after = re.search(r"""([)"'%*].*|\s\S+[:=].*|\.[a-z]{2,5})?$""", _common_start(rest[::-1], other[::-1])[::-1])
    return rest[: len(rest) - len(after[0] if after else "")] or own


def _common_start(one: str, other: str) -> str:
    return "".join(sign for sign, _ in takewhile(lambda pair: pair[0] == pair[1], zip(one, other, strict=False)))


def _offers(step: Step, value: str) -> bool:
    if step.response.format == "json":
        return any(as_text(leaf) == value for _, leaf in leaves(step.response.json))
    links = step.response.page.document.css("a[href]") if step.response.format == "html" else []
    return any(contains(link.attributes["href"] or "", value) for link in links)
