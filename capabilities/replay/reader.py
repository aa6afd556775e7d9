"""Read places in a response, and test conditions on them."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial
from typing import Any

from selectolax.lexbor import LexborNode

from capabilities.codecs.body import python_charset
from capabilities.codecs.form import unescape
from capabilities.codecs.tree import as_text
from capabilities.harness.model import Condition, Reading
from capabilities.harness.queries import is_json_path, json_values, regex
from capabilities.replay.values import Scope
from capabilities.web import text
from capabilities.web.amounts import at_least, at_most, writes_number
from capabilities.web.messages import Response
from capabilities.web.page import CHECKED, OWN_TEXT, descendants, label_of, own_text
from capabilities.web.pairs import caption_of

WHOLE: Any = object()
"""In place of an item: the whole response."""
_COMPARERS: dict[str, Callable[[str, str], bool]] = {
    "equals": text.same,
    "contains": text.contains,
    "mentions": text.mentions,
}
_BOUNDS = {"at_least": at_least, "at_most": at_most}
_EXACT_COMPARERS: dict[str, Callable[[str, str], bool]] = _COMPARERS | {
    "equals": lambda found, wanted: text.squeeze(found) == text.squeeze(wanted),
    "contains": lambda found, wanted: text.contains(found, wanted) and text.squeeze(wanted) in text.squeeze(found),
}
_ADDRESS_ATTRIBUTES = frozenset({"href", "src", "action"})


@dataclass(frozen=True)
class Reader:
    response: Response
    cookies: Callable[[str], list[str]] = lambda name: []
    is_exact: bool = False
    """Compare letter for letter."""

    def items(self, each: str) -> list[Any]:
        return self._data_at(each, WHOLE) if is_json_path(each) else self._elements(each, WHOLE)

    def matching(self, each: str, where: Condition | None, scope: Scope) -> list[Any]:
        items = self.items(each)
        return list(filter(self.test_of(where, scope), items)) if where and items else items

    def read(self, reading: Reading, item: Any = WHOLE) -> list[Any]:
        """Everything at a place in the response, or in one of its items. A null counts as nothing."""
        return list(self._values(reading, item))

    def _values(self, reading: Reading, item: Any) -> Iterable[Any]:
        """A pattern's matches come one by one, since a condition may need only the first of very many."""
        found = [value for value in self._find(reading, item) if value is not None]
        if reading.pattern is None:
            return found
        pattern = regex(reading.pattern)
        matches = (match for value in found for match in pattern.finditer(as_text(value)))
        return (value for match in matches if (value := match.group(1 if pattern.groups else 0)) is not None)

    def holds(self, condition: Condition, scope: Scope, item: Any = WHOLE) -> bool:
        return self.test_of(condition, scope)(item)

    def test_of(self, condition: Condition, scope: Scope) -> Callable[[Any], bool]:
        """The condition as a function of an item. What is the same for all items is worked out once."""
        absent, comparisons = condition.absent, condition.comparisons
        if not comparisons:
            return lambda item: (next(iter(self._values(condition, item)), None) is not None) != absent
        key, wanted = next(iter(comparisons.items()))
        compares, phrase = self._comparer(key), scope.text(wanted)
        is_an_address = condition.part == "url" and not condition.pattern and key not in _BOUNDS

        def test(item: Any) -> bool:
            found = self.read(condition, item)
            if is_an_address:  # It may carry another one, such as the search to go back to, which is escaped twice.
                found += [unescape(url, python_charset(self.response.charset)) for url in found]
            for value in found:
                if compares(as_text(value), phrase):
                    return not absent
            return absent

        return test

    def _comparer(self, key: str) -> Callable[[str, str], bool]:
        if key in _BOUNDS:
            return partial(_BOUNDS[key], language=self.response.language)
        if self.is_exact or not self.response.is_page:
            return (_EXACT_COMPARERS if self.is_exact else _COMPARERS)[key]
        as_a_number = partial(writes_number, language=self.response.language, is_alone=key == "equals")
        return lambda found, wanted: _COMPARERS[key](found, wanted) or as_a_number(found, wanted)

    def _find(self, reading: Reading, item: Any) -> list[Any]:
        response = self.response
        if reading.json_path:
            return self._data_at(reading.json_path, item)
        if reading.css:
            return [self.value_of(node, reading) for node in self._elements(reading.css, item)]
        if reading.header:
            return response.header_values(reading.header)
        if reading.cookie:
            return self.cookies(reading.cookie)
        match reading.part:
            case "text":
                return [response.visible_text]
            case "title":
                return [response.page.title] if response.is_page else []
            case "url":
                return [unescape(response.url, python_charset(response.charset))]
        if item is WHOLE or reading.part == "body":
            return [response.text]
        return [self.value_of(item, reading) if isinstance(item, LexborNode) else item]

    def _data_at(self, path: str, item: Any) -> list[Any]:
        if isinstance(item, LexborNode) or not (self.response.has_data or self.response.any_data):
            return []
        return json_values(path, self.response.any_data if item is WHOLE else item)

    def _elements(self, selector: str, item: Any) -> list[LexborNode]:
        if isinstance(item, LexborNode):
            return descendants(item, selector)
        return self.response.css(selector)

    def value_of(self, node: LexborNode, reading: Reading) -> str | None:
        if (attribute := reading.attribute) is None:
            return node.text() if node.tag == "textarea" else label_of(node)
        if attribute == OWN_TEXT:
            return own_text(node)
        if attribute == CHECKED:
            return as_text("checked" in node.attributes)
        if (node.tag, attribute) == ("form", "action") and not (node.attributes.get("action") or "").partition("#")[0]:
            return self.response.url
        if (node.tag, attribute) == ("input", "label"):
            return caption_of(node)
        if attribute not in node.attributes:
            return label_of(node) if (node.tag, attribute) == ("option", "value") else None
        value = node.attributes[attribute] or ""
        if attribute not in _ADDRESS_ATTRIBUTES:
            return value
        # A pattern may be after the id in "javascript:remove(41)" or "#/games/41".
        return self.response.page.address(value) or (value if reading.pattern else None)
