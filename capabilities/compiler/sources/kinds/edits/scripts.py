"""What the site's own scripts say about a field of a request."""

import re
from functools import cached_property

from capabilities.codecs.json import to_json
from capabilities.compiler.graph.graph import Graph, top_pages

_MOST_MENTIONS = 300  # a name that is used more often means many things
_EXPRESSION = re.compile(r"""["']?\]?\s*(?::|=(?![=>])|(?<=["']),)\s*((?:\([^()]{0,80}\)|\{\}|[^,;(){}\n]){1,120})""")
_MEMBER = re.compile(r"""\.([A-Za-z_$][\w$]*)|\[["']([^"']+)["']\]""")
_VARIABLE = re.compile(r"(?<![\w$.])[A-Za-z_$][\w$]*\.(?:value|checked)\b")
_MINIFIED = {"false": "!1", "true": "!0"}


class Scripts:
    def __init__(self, graph: Graph) -> None:
        self._graph = graph

    @cached_property
    def _text(self) -> str:
        pages = top_pages(self._graph.steps)
        inline = (node.text() for page in pages for node in page.response.css("script:not([src]):not([type*=json])"))
        return "\n".join(dict.fromkeys([*self._graph.recording.scripts, *inline]))

    def mentions(self, name: str) -> bool:
        return bool(self._uses(name))

    def fields_behind(self, name: str) -> set[str]:
        """The members that are read where this name is given a value, as `note` is in `remark: board.note`."""
        expressions = [each for each in self._given(name) if each]
        # A page often puts the value into a field first, and reads it back from there.
        expressions += [e or "" for each in expressions for v in _VARIABLE.findall(each) for e in self._given(v)]
        return {one or other for each in expressions for one, other in _MEMBER.findall(each)}

    def is_constant(self, name: str, value: object) -> bool:
        """Whether the name stands nowhere but with this very value. One use could be a new record's default."""
        text = to_json(value)
        spellings = {text, text.replace('"', "'"), text.strip('"') or text, _MINIFIED.get(text.strip('"'))}
        given = self._given(name)
        return bool(given) and all(each and each.strip() in spellings for each in given)

    def _given(self, name: str) -> list[str | None]:
        """For each use of a name, the expression that it is given there, if any."""
        uses = self._uses(name)
        matches = (_EXPRESSION.match(self._text, end) for end in uses) if len(uses) < _MOST_MENTIONS else ()
        return [match and match[1] for match in matches]

    def _uses(self, name: str) -> list[int]:
        text = self._text
        found = re.finditer(rf"{re.escape(name)}(?![\w$])", text) if name else ()
        return [each.end() for each in found if not re.match(r"[\w$]", text[max(each.start() - 1, 0) : each.start()])]
