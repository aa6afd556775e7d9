"""Inputs for which a list may be longer than the example's. Each costs a request."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

from capabilities.codecs.tree import as_text
from capabilities.harness.model import Harness
from capabilities.harness.values import slots_in
from capabilities.web.dates import readings_of
from capabilities.web.text import is_number, words

_MOST_QUERIES = 4
_SHORTEST_WORD = 3  # many searches ignore shorter ones
_FAR_BOUNDS = ("0", "999999999")


def wider_inputs(
    harness: Harness, example: Mapping[str, object], rows: Sequence[Any], others: Sequence[Mapping[str, object]]
) -> list[Mapping[str, object]]:
    """The teacher's others, looser queries, no query, and a far bound. None stands for an input that is left out."""
    operation = harness.operations[-1]
    sent = (slots_in([operation.query, operation.bodies]) | slots_in(operation.path[-1:])) - slots_in(harness.bindings)
    free = {name: value for name, value in example.items() if name in sent and not harness.slots[name].enum}
    texts = {
        n: text for n, text in free.items() if isinstance(text, str) and not (is_number(text) or readings_of(text))
    }
    changes: list[Mapping[str, object]] = list(others[:1])
    for name, text in list(texts.items())[:1]:
        changes = [*changes, *({name: query} for query in _looser_queries(text, rows))][:_MOST_QUERIES]
        changes += [dict.fromkeys(texts, ""), dict.fromkeys(texts)]
        # Alone, a number is mostly an id or a page. Beside a text, it is a bound, at one end or the other.
        bounds = [each for each, value in free.items() if is_number(as_text(value)) and each in harness.examples]
        changes += [{bound: far} for bound in bounds[:1] for far in _FAR_BOUNDS]
    wider: list[Mapping[str, object]] = [{**example, **change} for change in changes]
    return [each for index, each in enumerate(wider) if each not in (example, *wider[:index])]


def _looser_queries(query: str, rows: Sequence[Any]) -> list[str]:
    """A common letter, a common word, and the start of the query."""
    cells = [[as_text(each) for each in (row.values() if isinstance(row, dict) else [row])] for row in rows]
    cells = [[cell for cell in row if "://" not in cell] for row in cells]
    said = [word for row in cells for word in words(" ".join(row)) if word.isalpha()]
    # A row's short parts are mostly the site's own labels, which no search finds.
    prose = [word for row in cells for word in words(max(row, key=lambda cell: len(cell.split()), default=""))]
    pools = ([word for word in prose if word.isalpha() and len(word) > _SHORTEST_WORD], [w for w in said if len(w) > 1])
    counted = (Counter(word for word in pool if word not in words(query)).most_common(1) for pool in pools)
    common = [word for top in counted for word, count in top if count > 1][:1]
    letter = [each for each, _ in Counter("".join(dict.fromkeys(said)) or query).most_common(1)]
    return [*letter, *common, *(word[:_SHORTEST_WORD] for word in query.split()[:1])]
