"""Find the number in a list's answers that is the count of its rows on all pages."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import re2

from capabilities import lexicon
from capabilities.compiler.matching.selectors import Selectors
from capabilities.compiler.outputs.next_links import beside_the_rows
from capabilities.harness.model import Reading
from capabilities.harness.queries import to_json_path
from capabilities.replay.page_walk import is_round, total_on
from capabilities.web.messages import Response
from capabilities.web.names import plain_name
from capabilities.web.page import label_of

_TOTALS = lexicon.word_set("paging.totals")
# The second is for a count that follows another number, as in a pager's "5 6 120 users".
_NUMBERS = r"(\d{1,3}(?:[.,' ]\d{3})+|\d+)", r"(\d{1,3}(?:[.,']\d{3})+|\d+)"
_NUMBER_IN_TEXT = re.compile(r"(?:([^\W\d]{1,60}+|/)[\s:(]{0,20}+)?(?<![\w.,-])(\d[\d.,]*)(?:\s*([^\W\d]{1,4}))?")
_LONGEST_TEXT = 200
_MOST_CANDIDATES = 60


@dataclass(frozen=True)
class CountedList:
    """The pages that were read of one list."""

    pages: Sequence[Response]
    first_length: int
    row_count: int
    has_ended: bool
    """Its end was seen, or it is shorter than another list of the site."""


def find_total(lists: Sequence[CountedList], selectors: Selectors) -> Reading | None:
    longest = max(lists, key=lambda each: each.row_count)
    candidates = dict(_candidates(longest, selectors))
    ordered = sorted(candidates, key=lambda place: not candidates[place])[:_MOST_CANDIDATES]
    possible = (place for place in ordered if _is_the_total(place, candidates[place], lists))
    ended = [each for each in lists if each.has_ended and len(each.pages) > 1]
    return min(
        possible, key=lambda at: any(total_on(each.pages[0], at) != each.row_count for each in ended), default=None
    )


def _candidates(listed: CountedList, selectors: Selectors) -> Iterator[tuple[Reading, bool]]:
    """Each place with a number that is large enough, and whether its name calls it a total."""
    page = listed.pages[0]
    for place, name in (*_in_headers(page), *_in_data(page), *_in_text(page, listed.row_count, selectors)):
        if (total_on(page, place) or 0) >= listed.row_count:
            yield place, plain_name(name) in _TOTALS


def _in_headers(page: Response) -> Iterator[tuple[Reading, str]]:
    for name in dict.fromkeys(name.lower() for name, _ in page.headers):
        if name == "content-range":
            yield Reading(header=name, pattern=r"/(\d+)$"), "total"
        elif name != "content-length":
            yield Reading(header=name), name


def _in_data(page: Response) -> Iterator[tuple[Reading, str]]:
    for path in beside_the_rows(page):
        yield Reading(json_path=to_json_path(path)), str(path[-1])


def _in_text(page: Response, least: int, selectors: Selectors) -> Iterator[tuple[Reading, str]]:
    """A number is known again by its element, and by the word before it or the start of the word after it."""
    root = page.page.document.body if page.is_page else None
    for node in root.traverse() if root else ():
        numbers = re.findall(r"\d[\d.,]*", node.text(deep=False)) if node.tag not in ("td", "a", "script") else []
        if root is None or not any(len(each) < 16 and int(re.sub(r"\D", "", each)) >= least for each in numbers):
            continue
        css = selectors.covering([node], root)
        for before, _, after in _NUMBER_IN_TEXT.findall(label_of(node)[-_LONGEST_TEXT:]):
            if after and after.lower() not in selectors.avoid:
                yield from ((Reading(css=css, pattern=rf"{each}\s*{re2.escape(after)}"), "") for each in _NUMBERS)
            if before and before.lower() not in selectors.avoid:
                yield Reading(css=css, pattern=rf"{re2.escape(before)}[\s:(]*{_NUMBERS[0]}"), ""
            if not (before or after):
                yield Reading(css=css, pattern=rf"^\D*{_NUMBERS[0]}\D*$"), ""


def _is_the_total(place: Reading, is_named: bool, lists: Sequence[CountedList]) -> bool:
    """It is the count of each list that ended, and more than a page's own length in some list that went on."""
    has_matched = exceeds_a_page = False
    for each in lists:
        total, *later = (total_on(page, place) for page in each.pages)
        if total is None and each.row_count <= 1:
            continue  # "no results" and "one result" are often put in other words
        if total is None or total < each.row_count or any(other not in (total, None) for other in later):
            return False
        if total > each.row_count and each.has_ended and len(each.pages) == 1:
            return False
        has_matched = has_matched or total == each.row_count > 1
        exceeds_a_page = exceeds_a_page or total > each.first_length
    if exceeds_a_page:
        return has_matched or is_named
    # It may only count the rows that were sent, which would hide a cap.
    longest = max(each.row_count for each in lists)
    return is_named and not is_round(longest) and sum(each.row_count == longest for each in lists) == 1
