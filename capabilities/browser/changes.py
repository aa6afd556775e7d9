"""What the teacher has been shown of a session's page, so that an answer can leave that out."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from itertools import groupby

from capabilities.basics import Json
from capabilities.browser.snapshot import PageSnapshot

# A line counts as old only with its neighbours. By itself it may be a new record's value, which another had too.
_RUN = 3
_SHORTEST_INNER_MENU = 10
_Run = tuple[str, ...]


@dataclass(frozen=True)
class Changes:
    lines: list[int]
    """The numbers of the new lines of the page's text."""
    elements: list[Json]
    removed: list[str]
    """The lines that have gone, if the address is the same."""


class KnownPage:
    def __init__(self) -> None:
        self.tab = 0
        """The tab that the teacher's refs are from. Another tab has the same refs for other elements."""
        self._forget()

    def _forget(self) -> None:
        self._page = PageSnapshot("")
        self._runs: set[_Run] = set()
        self._refs: set[str] = set()
        """Of the page's elements that were shown, here or on an earlier page."""
        self._renamed: dict[str, str] = {}

    def turn_to(self, tab: int) -> None:
        if tab != self.tab:
            self.tab = tab
            self._forget()

    def current_ref(self, ref: str) -> str:
        """An element that was left out, because the page before had it too, still answers to its ref from there."""
        return self._renamed.get(ref, ref)

    def changes_in(self, page: PageSnapshot) -> Changes:
        lines, earlier = page.text.splitlines(), self._page.text.splitlines()
        is_same_address = page.url == self._page.url
        removed = list((Counter(earlier) - Counter(lines)).elements()) if is_same_address else []
        # What did not fit into the last answer is no news, until it is among the little that is left.
        has_stayed = is_same_address and len(removed) * 2 <= len(earlier)
        old_lines = _lines_in(set(_runs_of(earlier)), lines) if has_stayed else _frame_of(lines, self._runs)
        before = {each["ref"]: each for each in self._page.elements if has_stayed or each["ref"] in self._refs}
        moved = set(self._moves_to(page).values())
        elements = [
            _without_old_options(each, before.get(each["ref"], {}))
            for each in page.elements
            if each != before.get(each["ref"]) and each["ref"] not in moved
        ]
        return Changes([number for number in range(len(lines)) if number not in old_lines], elements, removed)

    def note_changes(self, page: PageSnapshot, shown_lines: Collection[int], shown: Iterable[Json]) -> None:
        """Note an answer that had these lines and elements, beside what the teacher knew."""
        lines, moves = page.text.splitlines(), self._moves_to(page)
        known_lines = _lines_in(self._runs, lines) | set(shown_lines)
        unknown = set(range(len(lines))) - known_lines
        self._runs = {run for start, run in enumerate(_runs_of(lines)) if unknown.isdisjoint(_numbers_in_run(start))}
        present = {each["ref"] for each in page.elements}
        renamed = {told: moves.get(ref, ref) for told, ref in self._renamed.items()} | moves
        self._renamed = {told: ref for told, ref in renamed.items() if ref in present}
        self._refs = {*self._refs, *moves.values(), *(each["ref"] for each in shown)} & present
        self._page = page

    def note_full(self, page: PageSnapshot, shown_text: str, shown: Iterable[Json]) -> None:
        """Note an answer that began at the top of the page, and left nothing out until it was full."""
        self._forget()
        whole_lines = shown_text.count("\n") + (shown_text == page.text)
        self.note_changes(page, range(whole_lines), shown)

    def _moves_to(self, page: PageSnapshot) -> dict[str, str]:
        """New refs by old ones, for the known elements that were made anew. Namesakes cannot be told apart."""
        before, now = _unique_by_label(self._page.elements), _unique_by_label(page.elements)
        moves = {}
        for label, old in before.items():
            new = now.get(label)
            if new and old["ref"] in self._refs and old["ref"] != new["ref"] and old | {"ref": new["ref"]} == new:
                moves[old["ref"]] = new["ref"]
        return moves


def _runs_of(lines: Sequence[str]) -> list[_Run]:
    """Each line with those before it. Blanks stand beyond the page's two ends."""
    edge = [""] * (_RUN - 1)
    padded = [*edge, *lines, *edge]
    return [tuple(padded[start : start + _RUN]) for start in range(len(lines) + _RUN - 1)]


def _numbers_in_run(start: int) -> range:
    return range(start - _RUN + 1, start + 1)


def _lines_in(runs: set[_Run], lines: Sequence[str]) -> set[int]:
    return {number for start, run in enumerate(_runs_of(lines)) if run in runs for number in _numbers_in_run(start)}


def _frame_of(lines: Sequence[str], runs: set[_Run]) -> set[int]:
    """The known lines of a new page, less those that may be records: a search shows again some that a list has shown.

    Those are a table's rows, which have tabs, and short blocks in the midst of new text.
    """
    known, frame = _lines_in(runs, lines), set[int]()
    for is_known, numbers in groupby(range(len(lines)), known.__contains__):
        block = list(numbers)
        if is_known and (len(block) >= _SHORTEST_INNER_MENU or block[0] == 0 or block[-1] == len(lines) - 1):
            frame.update(number for number in block if "\t" not in lines[number])
    return frame


def _unique_by_label(elements: Sequence[Json]) -> dict[tuple[str, str], Json]:
    labels = [(each["role"], each["name"]) for each in elements]
    counts = Counter(labels)
    return {label: each for label, each in zip(labels, elements, strict=True) if counts[label] == 1}


def _without_old_options(element: Json, before: Json) -> Json:
    return {key: value for key, value in element.items() if key != "options" or value != before.get("options")}
