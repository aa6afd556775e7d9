"""Hints at the names of accounts. Each shows as little as tells it from the others, and never most of a name."""

import re
from collections.abc import Sequence

_EMAIL = re.compile(r"[^@\s]+@[\w-]+(\.[\w-]+)+")
# How many characters are shown from the start and from the end, beside an email's domain. Fewest first.
_FORMS = ((1, 0), (1, 1), (2, 1), (3, 1), (3, 2), (4, 3))


def _masked(name: str, head: int, tail: int) -> str:
    own, at, domain = name.partition("@") if _EMAIL.fullmatch(name) else (name, "", "")
    most = max(1, len(own) // 2)
    tail = min(tail, most - 1)
    head = min(head, most - tail)
    return f"{own[:head]}…{own[len(own) - tail :]}{at}{domain}"


def first_letter(name: str) -> str:
    return f"{name[0]}…"


def distinct_hints(names: Sequence[str]) -> list[str]:
    """A hint for each name. Those that no mask tells apart are numbered in their order."""
    alike: dict[str, list[int]] = {}
    for place, name in enumerate(names):
        alike.setdefault(name[0].casefold(), []).append(place)
    hints: dict[int, str] = {}
    for places in alike.values():
        hints |= dict(zip(places, _told_apart([names[place] for place in places]), strict=True))
    return [hints[place] for place in range(len(names))]


def _told_apart(names: list[str]) -> list[str]:
    if len(names) == 1:
        return [first_letter(names[0])]
    for form in _FORMS:
        hints = [_masked(name, *form) for name in names]
        if len({hint.casefold() for hint in hints}) == len(names):
            return hints
    return [f"{first_letter(name)} #{number}" for number, name in enumerate(names, 1)]
