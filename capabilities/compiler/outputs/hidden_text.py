"""Learn which of a stylesheet's rules hide text that is no part of the answer.

A script or a later rule may show what one rule hides, so a rule counts only with evidence that nothing does.
"""

import re

from selectolax.lexbor import LexborNode

from capabilities.compiler.graph.graph import Graph
from capabilities.compiler.matching.page_records import find_records
from capabilities.compiler.matching.style_rules import hidden_by_styles, only_read_aloud
from capabilities.harness.model import Items
from capabilities.web.messages import Response
from capabilities.web.page import TABS, ancestors, text_of
from capabilities.web.text import contains, words

_ONE_CLASS = re.compile(r"[a-z0-9]*[.#]([\w-]+)")
_MOST_SELECTORS = 20
_RECORDS = f"{TABS}, tr, h1, form"


def hiding_selectors(page: Response, graph: Graph) -> tuple[str, ...]:
    found = []
    for selector, nodes in hidden_by_styles(page, graph.recording).items():
        texts = [text for text in map(text_of, nodes) if text]
        # Rows and tabs are hidden to be shown later, by a pager or a click.
        if not any(contains(page.page.text, text) for text in texts) or any(e.css_first(_RECORDS) for e in nodes):
            continue
        if _was_not_shown(texts, graph) if graph.recording.shown else _is_never_shown(selector, nodes, page, graph):
            found.append(selector)
    for selector, nodes in only_read_aloud(page, graph.recording).items():
        cells = [(node, cell) for node in nodes if (cell := next((e for e in ancestors(node) if e.tag == "td"), None))]
        # Beside an icon, it is all that the cell says.
        if cells and all(text_of(cell) != text_of(node) or cell.css_first("input, button") for node, cell in cells):
            found.append(f"td :is({selector})")
    return tuple(found[:_MOST_SELECTORS])


def records_shown(page: Response, graph: Graph) -> Items | None:
    """The page's records, which are not those of a closed dialog or menu."""
    unshown, tabs = [], {node.mem_id for node in page.css(TABS)}
    shown = set(words(graph.recording.shown or ""))
    for selector, nodes in hidden_by_styles(page, graph.recording).items():
        if graph.recording.shown:
            is_closed = not any(_is_mostly_in(shown, text_of(node)) for node in nodes)
        else:  # a pager or a tab hides rows too, but those ask for nothing
            is_closed = all(node.css_first("form, select, label") for node in nodes)
        if is_closed and not any(node.css_first("h1") or node.mem_id in tabs for node in nodes):
            unshown.append(selector)
    return find_records(page.page, graph.inputs.values(), unshown)


def _is_mostly_in(shown: set[str], text: str) -> bool:
    own = set(words(text))
    return len(own & shown) * 2 > len(own)


def _was_not_shown(texts: list[str], graph: Graph) -> bool:
    return not any(contains(graph.recording.shown or "", text) for text in texts)


def _is_never_shown(selector: str, nodes: list[LexborNode], page: Response, graph: Graph) -> bool:
    """For a HAR: the rule is all that styles these elements, and no script knows of it."""
    if not (match := _ONE_CLASS.fullmatch(selector)):
        return False
    is_their_only_mark = all(
        set(f"{e.attributes.get('class') or ''} {e.id or ''}".split()) == {match[1]} for e in nodes
    )
    return is_their_only_mark and page.text.count(match[1]) <= len(nodes) + 1 and not graph.is_in_a_script(match[1])
