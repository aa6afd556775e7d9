"""The elements that a page's stylesheets hide, whatever the screen."""

import contextlib
import re
from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import Any

import tinycss2
from selectolax.lexbor import LexborNode, SelectolaxError

from capabilities.recording.model import Recording
from capabilities.web.messages import Response

_HIDING = {("display", "none"), ("visibility", "hidden")}
_CLIPPED = re.compile(r"clip:rect\([01](px)?,?([01](px)?,?){3}\)|clip-path:inset\((50|100)%\)")
_BlockTest = Callable[[list[Any]], bool]


def hidden_by_styles(page: Response, recording: Recording) -> dict[str, list[LexborNode]]:
    """By the selector of the rule that hides them."""
    return _matched(page, recording, _hides)


def only_read_aloud(page: Response, recording: Recording) -> dict[str, list[LexborNode]]:
    """Those that a rule clips to nothing, so that only a screen reader has them."""
    return _matched(page, recording, _clips)


def _matched(page: Response, recording: Recording, applies: _BlockTest) -> dict[str, list[LexborNode]]:
    recorded = (each.response for each in recording.exchanges if each.response)
    sheets = [*(node.text() for node in page.css("style")), *(e.text for e in recorded if e.media_type == "text/css")]
    found = {}
    for selector in dict.fromkeys(selector for sheet in set(sheets) for selector in _selectors_in(sheet)[applies]):
        with contextlib.suppress(SelectolaxError):
            if nodes := page.css(selector):
                found[selector] = nodes
    return dict(sorted(found.items()))


@lru_cache(maxsize=32)
def _selectors_in(sheet: str) -> dict[_BlockTest, tuple[str, ...]]:
    rules = tinycss2.parse_stylesheet(sheet, skip_comments=True)
    return {applies: tuple(_in_rules(rules, applies)) for applies in (_hides, _clips)}


def _in_rules(rules: list[Any], applies: _BlockTest) -> Iterator[str]:
    for rule in rules:
        if rule.type == "at-rule" and rule.lower_at_keyword == "layer" and rule.content:
            yield from _in_rules(tinycss2.parse_rule_list(rule.content), applies)
        elif rule.type == "qualified-rule" and applies(rule.content):
            selectors = tinycss2.serialize(rule.prelude)
            parts = [selectors] if "(" in selectors else selectors.split(",")
            yield from (" ".join(each.split()) for each in parts if "::" not in each)


def _hides(block: list[Any]) -> bool:
    if not any(token.type == "ident" and token.lower_value in ("none", "hidden") for token in block):
        return False
    declarations = (each for each in tinycss2.parse_blocks_contents(block) if each.type == "declaration")
    return any((each.lower_name, tinycss2.serialize(each.value).strip().lower()) in _HIDING for each in declarations)


def _clips(block: list[Any]) -> bool:
    if not any(token.type == "ident" and token.lower_value in ("clip", "clip-path") for token in block):
        return False
    return bool(_CLIPPED.search("".join(tinycss2.serialize(block).lower().split())))
