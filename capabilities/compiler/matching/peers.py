"""Find other real values for an input: those that stand where its example does, in the other rows of a list."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice, zip_longest
from string import punctuation
from urllib.parse import parse_qsl, unquote, urlsplit

from selectolax.lexbor import LexborNode

from capabilities.codecs.tree import as_text
from capabilities.effects.links import may_change_something
from capabilities.web.forms import form_fields
from capabilities.web.messages import Response
from capabilities.web.page import Page, ancestors, label_of
from capabilities.web.text import contains, same, words

Place = tuple[object, ...]
"""Equal for the same cell of each row, in any response."""

_MOST_VALUES = 3000  # of one response
_LONGEST_VALUE = 120  # a longer text is prose, which nobody gives as an input
_PLACE_DEPTH = 3  # the same list may stand in another frame on another page
_SHORTEST_WORD = 3
_LEAST_ADDRESSES = 3  # fewer links of one shape may be commands, and not a list of records
_ROWS = ("tr", "li", "article")


@dataclass(frozen=True)
class Cell:
    text: str
    row_size: int = 0
    """How much its row has filled in."""


@dataclass(frozen=True)
class Position:
    """Where an example stood: its place, and how many words were around it there."""

    place: Place
    words_before: int = 0
    words_after: int = 0

    @property
    def is_whole(self) -> bool:
        return not (self.words_before or self.words_after)


Cells = Mapping[Place, Sequence[Cell]]


def cells_in(responses: Iterable[Response]) -> Cells:
    found: dict[Place, list[Cell]] = defaultdict(list)
    for response in responses:
        for place, cell in islice(_cells(response), _MOST_VALUES):
            if cell.text:
                found[place].append(cell)
    return found


def positions_of(example: str, cells: Cells) -> tuple[Position, ...]:
    short = ((place, cell.text) for place, held in cells.items() for cell in held if len(cell.text) <= _LONGEST_VALUE)
    found = (_position(example, place, text) for place, text in short if contains(text, example))
    return tuple(dict.fromkeys(position for position in found if position))


def peers_of(example: str, positions: Sequence[Position], cells: Cells) -> list[str]:
    """Whole values first, then the like part of each value, and last their commonest words.

    The longest list comes first, and the others take turns with it: any of them may hold the example by chance.
    """
    options = [each for each in positions if each.place[0] == "option" and each.is_whole]
    lists = {each: _distinct_values(each.place, cells) for each in options or positions if each.place[0] != "field"}
    by_length = sorted(lists.items(), key=lambda each: -len(each[1]))
    whole = [values for position, values in by_length if position.is_whole]
    partial = [
        (position, [value.split() for value in values]) for position, values in by_length if not position.is_whole
    ]
    parts = [_like_parts(example, position, values) for position, values in partial]
    counts = Counter(word for _, values in partial for value in values for word in dict.fromkeys(value))
    common = [word for word, _ in counts.most_common() if word.isalpha() and len(word) >= _SHORTEST_WORD]
    ordered = dict.fromkeys([*_in_turns(whole), *_in_turns(parts), *common])
    return [text for text in ordered if text and words(text) not in ([], words(example))]


def _distinct_values(place: Place, cells: Cells) -> list[str]:
    """Those of the fullest rows first."""
    held = sorted(
        (cell for cell in cells.get(place, ()) if len(cell.text) <= _LONGEST_VALUE), key=lambda c: -c.row_size
    )
    values = list(dict.fromkeys(cell.text for cell in held))
    return [] if place[0] == "address" and len(values) < _LEAST_ADDRESSES else values


def _like_parts(example: str, position: Position, values: Sequence[list[str]]) -> list[str]:
    """As many words as the example has, from the end if it stood there, and else from the same word on."""
    length = len(example.split())
    start = -length if position.words_before and not position.words_after else position.words_before
    parts = (" ".join(value[start:][:length]).strip(punctuation) for value in values if len(value) >= length)
    return [part for part, _ in Counter(parts).most_common() if len(part) >= min(len(example), _SHORTEST_WORD)]


def _in_turns(lists: Sequence[Sequence[str]]) -> Iterator[str]:
    return (text for turn in zip_longest(*lists, fillvalue="") for text in turn)


def _position(example: str, place: Place, text: str) -> Position | None:
    if same(text, example):
        return Position(place)
    split, length = text.split(), len(example.split())
    for start in range(len(split) - length + 1 if place[0] != "address" else 0):
        if words(" ".join(split[start : start + length])) == words(example):
            return Position(place, start, len(split) - start - length)
    return None


def _cells(response: Response) -> Iterator[tuple[Place, Cell]]:
    yield from _address_cells(response.url)
    if response.is_page:
        yield from _form_cells(response)
        yield from _page_cells(response.page)
    else:
        yield from _data_cells(response)


def _data_cells(response: Response) -> Iterator[tuple[Place, Cell]]:
    filled = list(islice(((path, value) for path, value in response.leaves() if value), _MOST_VALUES))

    def row_of(path: Sequence[object]) -> Place:
        first_index = next((depth for depth, key in enumerate(path) if isinstance(key, int)), 0)
        return tuple(path[: first_index + 1])

    sizes = Counter(row_of(path) for path, _ in filled)
    for path, value in filled:
        # In a list of lists, the last index is the column.
        keys = (key for depth, key in enumerate(path) if isinstance(key, str) or _is_column(path, depth))
        yield ("data", *keys), Cell(as_text(value), sizes[row_of(path)])


def _is_column(path: Sequence[object], depth: int) -> bool:
    return depth > 0 and isinstance(path[depth - 1], int)


def _form_cells(response: Response) -> Iterator[tuple[Place, Cell]]:
    for select in response.css("select"):
        for option in select.css("option:not([value='']):not([disabled])"):
            yield ("option", select.attributes.get("name") or select.id), Cell(label_of(option))
    for form in response.css("form"):
        for name, values in form_fields(form).items():
            yield ("field", name), Cell(" ".join(values).strip())


def _page_cells(page: Page) -> Iterator[tuple[Place, Cell]]:
    row_sizes: dict[int, int] = {}
    for node in page.content.css("*"):
        link = next((each for each in (node, *ancestors(node)) if each.tag == "a"), None)
        url = page.address(link.attributes.get("href")) if link else None
        if url and may_change_something(url):
            continue
        if url and node.tag == "a":
            yield from _address_cells(url)
        if node.tag == "a" or node.text(deep=False).strip():
            row = next((each for each in ancestors(node) if each.tag in _ROWS), node)
            if row.mem_id not in row_sizes:
                row_sizes[row.mem_id] = len(words(row.text(separator=" ")))
            yield ("page", *_outline(node), _address_shape(url)), Cell(label_of(node), row_sizes[row.mem_id])


def _outline(node: LexborNode) -> Iterator[object]:
    """The tags around a node, with its first class and, in a table, its column."""
    for depth, each in enumerate(islice((node, *ancestors(node)), _PLACE_DEPTH)):
        is_cell = each.tag in ("td", "th")
        yield each.tag, sum(1 for _ in _siblings_before(each)) if is_cell else None
        if depth == 0 and not is_cell:
            yield (each.attributes.get("class") or "").partition(" ")[0]


def _siblings_before(node: LexborNode) -> Iterator[LexborNode]:
    earlier = node.prev
    while earlier is not None:
        if earlier.is_element_node:
            yield earlier
        earlier = earlier.prev


def _address_shape(url: str | None) -> object:
    """Equal for links to records of one kind: the host, the first folder and the query's keys."""
    parts = urlsplit(url or "")
    return parts.netloc, *parts.path.rstrip("/").split("/")[1:-1][:1], *_keys(parts.query)


def _keys(query: str) -> list[str]:
    return sorted(name for name, _ in parse_qsl(query))


def _address_cells(url: str) -> Iterator[tuple[Place, Cell]]:
    """Each value of an address, at a place that holds all the rest of it."""
    parts = urlsplit(url)
    values = [*map(unquote, parts.path.split("/")), *(value for _, value in sorted(parse_qsl(parts.query)))]
    for index, value in enumerate(values):
        yield ("address", parts.netloc, *_keys(parts.query), *values[:index], None, *values[index + 1 :]), Cell(value)
