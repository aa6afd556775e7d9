"""Find a recorded action's element again, by its role and name."""

import re
from collections.abc import Callable, Sequence

from patchright.async_api import Locator, Page

from capabilities.basics import Json
from capabilities.browser.elements import read_elements
from capabilities.errors import Problem
from capabilities.web.rendering import ResolvedAction
from capabilities.web.text import contains, excerpt, same, squeeze

ROW_TEXT = """(element) =>
  element.closest("tr, li, article, [role=row], [role=listitem], [class*=card], [class*=item]")?.innerText ?? ""
"""
_MOST_ROWS = 100


def position_among_twins(element: Json, elements: Sequence[Json]) -> int | None:
    """None if no other element has its role and name."""
    twins = [each["ref"] for each in elements if (each["role"], each["name"]) == (element["role"], element["name"])]
    return twins.index(element["ref"]) if len(twins) > 1 else None


async def locate(page: Page, move: ResolvedAction) -> Locator | None:
    of_role = [each for each in read_elements(await page.aria_snapshot(mode="ai")) if each["role"] == move.role]
    found = _named(of_role, move)
    elements = [page.locator(f"aria-ref={each['ref']}") for each in found]
    labels = [each["name"] for each in found]
    if move.within:
        rows = [squeeze(await each.evaluate(ROW_TEXT)) for each in elements[:_MOST_ROWS]]
        matching = [index for index, row in enumerate(rows) if contains(row, move.within)]
        elements, labels = [elements[index] for index in matching], [rows[index] for index in matching]
    if move.is_picked and len(set(labels)) > 1:
        listed = ", ".join(excerpt(label, 60) for label in list(dict.fromkeys(labels))[:5])
        raise Problem("ambiguous", f"Several entries on the page match: {listed}. Give a more exact input.")
    return elements[move.nth] if move.nth < len(elements) else None


def _named(elements: Sequence[Json], move: ResolvedAction) -> list[Json]:
    def without_counts(name: str) -> str:
        return squeeze(re.sub(r"\d+", " ", name))

    ways: list[Callable[[str], bool]] = [
        lambda name: squeeze(name) == squeeze(move.name),
        lambda name: same(name, move.name),
    ]
    if move.partly:
        ways.append(lambda name: contains(name, move.name))
    elif not move.is_picked and re.search(r"[^\W\d]", move.name):
        ways.append(lambda name: same(without_counts(name), without_counts(move.name)))
    return next(filter(None, ([each for each in elements if fits(each["name"])] for fits in ways)), [])


def not_there(move: ResolvedAction) -> Problem:
    named = f"{move.role} called {excerpt(move.name, 60)}" + (
        f" beside {excerpt(move.within, 60)}" if move.within else ""
    )
    if move.is_picked:
        return Problem("not_found", f"The page offers no {named}. Check the inputs.")
    return Problem("unexpected_response", f"The page has no {named}. If the site has changed, teach the task again.")
