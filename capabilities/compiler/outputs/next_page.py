"""Find where a list's response says how it goes on, and where its request would take a cursor."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import reduce
from typing import Any

from capabilities import lexicon
from capabilities.codecs.tree import Nested, as_text
from capabilities.compiler.graph.step import Step
from capabilities.effects.request_facts import key_of
from capabilities.harness.model import Reading
from capabilities.harness.queries import to_json_path
from capabilities.replay.paging import NEXT_IN_HEADER, next_on
from capabilities.web.fields import Where
from capabilities.web.messages import Response
from capabilities.web.names import plain_name

UNSEEN_NEXT_LINK = Reading(css=", ".join(lexicon.entries("paging.unseen_next_links")), attribute="href")
_NEXT_LINKS = lexicon.entries("paging.next_links")
_NEXT_KEY = re.compile(lexicon.alternatives("paging.next_keys"))
_CURSORS = lexicon.word_set("paging.cursors")
_CURRENT = ":is([aria-current], [class*=current], [class*=this-page], .active)"
_NEXT_NUMBERS = (f"{_CURRENT} + a", f"{_CURRENT} + * > a", f":has(> {_CURRENT}) + * > a")
_DEEPEST_KEY = 6  # anything deeper belongs to a record


@dataclass(frozen=True)
class NextInData:
    place: Reading
    said: str
    key: str


def next_link(page: Response) -> Reading | None:
    """The link that says "next", or else the number after the current one."""
    numbers = (css for css in _NEXT_NUMBERS if all(node.text(strip=True).isdecimal() for node in page.css(css)))
    links = (Reading(css=css, attribute="href") for css in (*_NEXT_LINKS, *numbers))
    return next((link for link in links if next_on(page, link)), None)


def next_in_data(response: Response) -> NextInData | None:
    if match := re.search(NEXT_IN_HEADER, response.header("link")):
        return NextInData(Reading(header="link", pattern=NEXT_IN_HEADER), match[1], "")
    said = {
        at: value for at, value in response.leaves() if 0 < len(at) <= _DEEPEST_KEY and int not in map(type, at[1:])
    }
    for path in sorted(said, key=lambda path: not said[path]):
        key = str(path[-2] if path[-1] == "href" and len(path) > 1 else path[-1])
        if _NEXT_KEY.fullmatch(plain_name(key)) and not isinstance(said[path], bool):
            at = to_json_path(path)
            if (*path[:-1], "hasNextPage") in said and len(path) > 1:
                at = f"{to_json_path(path[:-2])}[?@.hasNextPage == true]{to_json_path(path[-1:])[1:]}"
            return NextInData(Reading(json_path=at), as_text(said[path]), key)
    return None


def cursor_place(goal: Step, key: str) -> tuple[Where, bool] | None:
    """Where the request would take a cursor, and whether that is only a guess from the response's key."""
    if goal.url or any(key_of(each) in _CURSORS and each.text for each in goal.fields):
        return None
    for where in _empty_places(goal.tree, ()):
        if plain_name(str(where[-1])) in _CURSORS:
            return where, False
    for query in (each for each in goal.fields if each.name == "query" and each.zone == "json"):
        declared = re.search(r"\$(after|cursor)\s*:", query.text)
        if declared and isinstance(reduce(_child, query.where[:-1], goal.tree).get("variables"), dict):
            return (*query.where[:-1], "variables", declared[1]), False
    name = re.sub(r"^next_?(.)", lambda match: match[1].lower(), key)
    zone = "json" if isinstance(goal.tree.get("json"), dict) and "query" not in goal.tree["json"] else "query"
    if plain_name(name) in _CURSORS and (zone == "json" or goal.request.method == "GET"):
        return (zone, name), True
    return None


def _child(tree: Any, key: str | int) -> Any:
    return tree[key].data if isinstance(tree[key], Nested) else tree[key]


def _empty_places(tree: Any, where: Where) -> Iterator[Where]:
    if isinstance(tree, dict | list):
        for key in tree if isinstance(tree, dict) else range(len(tree)):
            yield from _empty_places(_child(tree, key), (*where, key))
    elif tree in (None, "") and where[0] != "path":
        yield where
