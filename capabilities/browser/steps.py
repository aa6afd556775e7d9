"""Do a teacher's steps in order, each on the page that the one before has left."""

import asyncio
import difflib
import time
from collections.abc import Awaitable, Callable, Sequence

from capabilities.basics import Json
from capabilities.browser.actions import BrowserAction, BrowserStep
from capabilities.browser.elements import label_of, without_icons
from capabilities.browser.session import BrowserSession
from capabilities.browser.snapshot import PageSnapshot
from capabilities.codecs.tree import FileInput
from capabilities.errors import Problem
from capabilities.web.text import contains, excerpt, squeeze

_ELEMENT_SECONDS, _POLL_SECONDS = 5, 0.2
# Clients give up on a call after a minute, and would never learn which steps were done.
_LATEST_START_SECONDS = 35
_MOST_CHOICES, _MOST_SUGGESTIONS, _LONGEST_CHOICE = 10, 5, 80
_NOT_OF_A_PAGE = ("tab", "dialog-")

BeforeStep = Callable[[BrowserStep, Json], Awaitable[FileInput | None]]
"""Is given each step and its element. It may refuse the step, and returns the file that the step uploads."""


class StepRunner:
    def __init__(self, request: BrowserAction, before_step: BeforeStep) -> None:
        self._request, self._before_step = request, before_step
        self.outcome: Json = {}
        """How many of the `steps` are done, and the error that stopped them. A single action's error is raised."""

    async def run(self, session: BrowserSession) -> None:
        if not self._request.steps:
            await _take(session, self._request, self._before_step)
            return
        began, self.outcome["done"] = time.monotonic(), 0
        for number, step in enumerate(self._request.steps, 1):
            try:
                if time.monotonic() - began > _LATEST_START_SECONDS:
                    raise Problem("timeout", "It was not begun, since the call has taken long. Send the rest again.")
                if number > 1 and not step.is_by_label:
                    await session.read()
                await _take(session, step, self._before_step)
            except Problem as problem:
                message = f"Step {number} ({step.action}): {problem.message}"
                self.outcome["error"] = problem.to_json() | {"message": message}
                return
            self.outcome["done"] = number


async def _take(session: BrowserSession, step: BrowserStep, before_step: BeforeStep) -> None:
    ref = await _wait_for_label(session, step) if step.is_by_label else _current_ref(session, step)
    step = step.model_copy(update={"ref": ref or None})
    await session.act(step, await before_step(step, session.elements.get(ref, {})))


def _current_ref(session: BrowserSession, step: BrowserStep) -> str:
    ref = (step.ref or "").removeprefix("@")
    if ref and not ref.startswith(_NOT_OF_A_PAGE) and session.tab != session.known.tab:
        raise Problem("stale_ref", f"The ref {ref} is from another tab. Give `role` and `label`, or take a snapshot.")
    return session.known.current_ref(ref)


async def _wait_for_label(session: BrowserSession, step: BrowserStep) -> str:
    deadline = time.monotonic() + _ELEMENT_SECONDS
    while not (found := _labelled(page := await session.read(), step)):
        if session.has_dialog:
            raise Problem("action_failed", "A dialog is open. Answer it first, with its button OK or Cancel.")
        if time.monotonic() > deadline:
            raise _missing(page, step)
        await asyncio.sleep(_POLL_SECONDS)
    if len(found) > 1:
        raise await _ambiguous(session, step, found)
    return str(found[0]["ref"])


def _labelled(page: PageSnapshot, step: BrowserStep) -> list[Json]:
    """The elements with the step's role and whole label. A part is not enough: "Delete" is not "Delete all"."""
    elements = page.elements
    if step.role:
        elements = [each for each in (*elements, *page.other_elements) if each["role"] == step.role.lower()]
    if step.label is not None:
        wanted = without_icons(squeeze(step.label))
        exact = [each for each in elements if label_of(each) == wanted]
        elements = exact or [each for each in elements if label_of(each).casefold() == wanted.casefold()]
    return [each for each in elements if "ariaHidden" not in each] or elements


def _missing(page: PageSnapshot, step: BrowserStep) -> Problem:
    wanted, labels = step.label or "", [label_of(each)[:_LONGEST_CHOICE] for each in page.elements]
    alike = difflib.get_close_matches(wanted[:_LONGEST_CHOICE], set(labels), _MOST_SUGGESTIONS)
    near = [
        each
        for each, label in zip(page.elements, labels, strict=True)
        if wanted and (label in alike or contains(label_of(each), wanted))
    ]
    choices = "; ".join(map(_described, near[:_MOST_SUGGESTIONS]))
    advice = f"The nearest are: {choices}." if near else "Take a snapshot to see what it has."
    return Problem("action_failed", f"The page has no {_sought(step)}. {advice}")


async def _ambiguous(session: BrowserSession, step: BrowserStep, found: Sequence[Json]) -> Problem:
    choices = []
    for element in found[:_MOST_CHOICES]:
        row = await session.row_of(element["ref"])
        place = f" in {excerpt(row, _LONGEST_CHOICE)}" if row and row != label_of(element) else ""
        choices.append(_described(element) + place)
    if len(found) > _MOST_CHOICES:
        choices.append(f"and {len(found) - _MOST_CHOICES} more, which a snapshot with `find` lists")
    advice = f"Give the `ref` of one: {'; '.join(choices)}."
    return Problem("ambiguous", f"The page has more than one {_sought(step)}. {advice}")


def _sought(step: BrowserStep) -> str:
    called = "" if step.label is None else f" called {excerpt(step.label, _LONGEST_CHOICE)}"
    return f"{step.role or 'element'}{called}"


def _described(element: Json) -> str:
    return f"{element['ref']} {element['role']} {excerpt(label_of(element), _LONGEST_CHOICE)}"
