"""Find a recorded action's element again, by its role and name."""

import re
from collections.abc import Callable, Sequence

from patchright.async_api import Locator, Page

from capabilities.basics import Json
from capabilities.browser.elements import read_elements, restore_names, without_icons
from capabilities.errors import Problem
from capabilities.web.rendering import ResolvedAction
from capabilities.web.text import contains, excerpt, same, squeeze

ROW_TEXT = """(element) => {
  let row = element.closest("tr, li, article, [role=row], [role=listitem], [class*=card], [class*=item]");
  // A card's parts are named after it, as card-footer is.
  const blocks = [...(row?.classList ?? [])].flatMap((name) => name.match(/^.*?(card|item)(?=[-_])/)?.[0] ?? []);
  for (const block of blocks) row = row.closest("." + CSS.escape(block)) ?? row;
  return row?.innerText ?? "";
}
"""
CAPTION = """(field) => {
  // The first words of the smallest part of the page that has this field and no other.
  for (let part = field.parentElement; part; part = part.parentElement) {
    const fields = [...part.querySelectorAll("input, textarea, select")];
    if (fields.filter((each) => each.checkVisibility()).length > 1) break;
    if (/\\p{L}/u.test(part.innerText)) return part.innerText.trim().split("\\n")[0].slice(0, 100);
  }
  return "";
}
"""
_MOST_ROWS = 100
_MOST_MATCHES_LISTED = 5


def index_among_namesakes(element: Json, elements: Sequence[Json]) -> int | None:
    """Its index among the elements with its role and name, or None if it is the only one."""
    alike = [each for each in elements if each["role"] == element["role"]]
    # A nameless element is looked for without restoring any names.
    lost = [] if element["name"] else [each for each in alike if each.get("wasNameless")]
    namesakes = [each["ref"] for each in alike if each["name"] == element["name"] or each in lost]
    return namesakes.index(element["ref"]) if len(namesakes) > 1 else None


async def locate(page: Page, action: ResolvedAction) -> Locator | None:
    on_page = read_elements(await page.aria_snapshot(mode="ai"))
    alike = [each for each in (*on_page.actionable, *on_page.others) if each["role"] == action.role]
    if action.name:
        await restore_names(page, alike)
    found = _named(alike, action)
    elements = [page.locator(f"aria-ref={each['ref']}") for each in found]
    labels = [each["name"] for each in found]
    if action.within:
        rows = [await each.evaluate(ROW_TEXT) for each in elements[:_MOST_ROWS]]
        matching = _rows_with(action.within, rows)
        elements, labels = [elements[index] for index in matching], [squeeze(rows[index]) for index in matching]
    if action.is_picked and len(set(labels)) > 1:
        listed = ", ".join(excerpt(label, 60) for label in list(dict.fromkeys(labels))[:_MOST_MATCHES_LISTED])
        raise Problem("ambiguous", f"Several entries on the page match: {listed}. Give a more exact input.")
    return elements[action.nth] if action.nth < len(elements) else None


async def only_button_of_form(page: Page, action: ResolvedAction) -> Locator | None:
    """For a button that has been renamed: if the form that was just filled has one alone, it is that one."""
    if (action.action, action.role) != ("click", "button") or action.is_picked:
        return None
    buttons = page.locator("form:focus-within").get_by_role("button")
    return buttons if await buttons.count() == 1 else None


def _rows_with(text: str, rows: Sequence[str]) -> list[int]:
    """The rows that have the text as a whole cell, or failing that anywhere, since one name may begin another."""
    whole = [index for index, row in enumerate(rows) if any(same(cell, text) for cell in re.split(r"[\t\n]", row))]
    return whole or [index for index, row in enumerate(rows) if contains(row, text)]


def _named(elements: Sequence[Json], action: ResolvedAction) -> list[Json]:
    """The elements with the action's name, by the strictest comparison that finds any."""

    wanted = without_icons(action.name)

    def without_counts(name: str) -> str:
        return squeeze(re.sub(r"\d+", " ", name))

    comparisons: list[Callable[[str], bool]] = [
        lambda name: squeeze(name) == squeeze(wanted),
        lambda name: same(name, wanted),
    ]
    if action.partly:
        comparisons.append(lambda name: contains(name, wanted))
    elif not action.is_picked and re.search(r"[^\W\d]", wanted):
        comparisons.append(lambda name: same(without_counts(name), without_counts(wanted)))
    for is_match in comparisons:
        if found := [each for each in elements if is_match(each["name"])]:
            return found
    return []


def element_missing(action: ResolvedAction) -> Problem:
    named = f"{action.role} called {excerpt(action.name, 60)}"
    if action.within:
        named += f" beside {excerpt(action.within, 60)}"
    if action.is_picked:
        return Problem("not_found", f"The page offers no {named}. Check the inputs.")
    return Problem("unexpected_response", f"The page has no {named}. If the site has changed, teach the task again.")
