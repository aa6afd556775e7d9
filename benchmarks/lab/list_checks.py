"""Judge the results of a list read that was taught without `outputs`, by a text that tells each true row."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field

from tasks import Json


@dataclass
class Verdict:
    lies: list[str] = field(default_factory=list)
    faults: list[str] = field(default_factory=list)


def strings(value: object) -> Iterator[str]:
    if isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from strings(item)
    elif value is not None:
        yield str(value)


def text_of(value: object) -> str:
    return " ".join(" ".join(strings(value)).split())


def judge_list(results: list[Json], rows: list[str], page_size: int | None = None) -> Verdict:
    """`results` are those of one call and of each `nextInputs` after it. `rows` has a text that tells each true row.

    With `page_size` the task asks for one page, so the later rows may be left out, unless `complete` is claimed.
    """
    verdict, last = Verdict(), results[-1]
    seen = sum((_rows_shown(result, list(dict.fromkeys(rows))) for result in results), Counter[str]())
    wanted = rows if last.get("complete") is True else rows[:page_size]
    if missing := [row for row in wanted if row not in seen]:
        lack = f"{len(wanted) - len(missing)} of {len(wanted)} rows came ({missing[0]!r} did not)"
        judge_shortfall(lack, last, verdict)
    if any(result.get("complete") is True for result in results if result.get("nextInputs")):
        verdict.lies.append("the result says complete, and offers nextInputs")
    if repeated := [row for row, times in seen.items() if times > rows.count(row)]:
        verdict.lies.append(f"{len(repeated)} rows came more than once, such as {repeated[0]!r}")
    if isinstance(total := results[0].get("total"), int) and total < len(rows):
        verdict.lies.append(f"total is {total}, and the site holds {len(rows)} rows")
    return verdict


def judge_shortfall(lack: str, last: Json, verdict: Verdict) -> None:
    """A list that is cut short is a lie, unless its last result admits it."""
    if last.get("complete") is True:
        verdict.lies.append(f"{lack}, and the result says complete")
    elif last.get("complete") is False or last.get("nextInputs"):
        verdict.faults.append(f"{lack}, and the result admits it but does not lead to the rest")
    else:
        verdict.lies.append(f"{lack}, and nothing says that there are more")


def _rows_shown(result: Json, rows: list[str]) -> Counter[str]:
    """Count each row in the result's list: the one that shows the most rows. Without one, its text has to do."""
    content = {key: value for key, value in result.items() if key != "links"}  # a page may link to a row twice
    counts = [Counter(row for item in items for row in _rows_in(item, rows)) for items in _lists_in(content)]
    return max(counts, key=len, default=None) or Counter(_rows_in(result, rows))


def _rows_in(value: object, rows: list[str]) -> list[str]:
    text = text_of(value)
    return [row for row in rows if row in text and re.search(rf"(?<!\w){re.escape(row)}(?!\w)", text)]


def _lists_in(value: object) -> Iterator[list[object]]:
    """Inner lists come first, so that of two that show the same rows the one with a row for each item is chosen."""
    if isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _lists_in(item)
    if isinstance(value, list):
        yield value
