"""Find the rows of a page's list from the place of one record in it."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice, takewhile

from selectolax.lexbor import LexborNode

from capabilities.compiler.matching.selectors import Selectors, tag_of
from capabilities.web.page import MAIN, ancestors, label_of
from capabilities.web.tables import headings_of, split_rows, table_around
from capabilities.web.text import fold, squeeze

_ROW_TAGS = frozenset({"tr", "li", "article"})
_LIST_TAGS = frozenset({"ul", "ol", "tbody"})
_MOST_SIGHTINGS, _DEEPEST_IN_A_ROW, _MOST_COMPARED = 8, 8, 50
_LONGEST_COUNTED = 300
_FEWEST_IN_A_GROUP, _SHORTEST_TELLING = 3, 3


@dataclass(frozen=True)
class PageList:
    row: LexborNode
    """The example's."""
    rows: Sequence[LexborNode]
    field_count: int
    with_siblings: bool = False


@dataclass(frozen=True)
class RowFinder:
    root: LexborNode
    selectors: Selectors
    known_rows: frozenset[int] = frozenset()
    """The elements that look most like the page's records, with no example to go by."""
    shown: str = ""
    """The page's text as a browser showed it, if one did."""

    def lists(self, sightings: Mapping[str, Sequence[LexborNode]]) -> list[PageList]:
        """The lists that have a row with the most of the fields, the likeliest first."""
        found = [self._list_around(node, sightings) for node in self._innermost_holders(sightings)]
        main = self.root.css_first(MAIN)

        def likelihood(listed: PageList) -> tuple[float, ...]:
            is_in_main = main is None or any(each.mem_id == main.mem_id for each in ancestors(listed.row))
            size = sum(min(len(label_of(row)), _LONGEST_COUNTED) for row in listed.rows[:_MOST_COMPARED])
            return listed.field_count, listed.row.mem_id in self.known_rows, is_in_main, len(listed.rows) > 1, size

        return sorted(found, key=likelihood, reverse=True)

    def _innermost_holders(self, sightings: Mapping[str, Sequence[LexborNode]]) -> list[LexborNode]:
        """A field may stand outside the rows, as a heading does. The element around both is then no row."""
        holders: dict[int, LexborNode] = {}
        counts = Counter[int]()
        for nodes in sightings.values():
            own = {each.mem_id: each for node in nodes for each in (node, *ancestors(node)) if _is_in_the_body(each)}
            holders |= own
            counts.update(own.keys())
        for wanted in range(len(sightings), 0, -1):
            full = [holders[key] for key, count in counts.items() if count >= wanted]
            parents = {node.parent.mem_id for node in full if node.parent}
            innermost = [node for node in full if node.mem_id not in parents]
            innermost.sort(key=lambda node: not any(e.mem_id in self.known_rows for e in (node, *ancestors(node))))
            if rows := [node for node in innermost[:_MOST_SIGHTINGS] if not self._is_a_group(node, sightings)]:
                return rows
        return []

    def _is_a_group(self, holder: LexborNode, sightings: Mapping[str, Sequence[LexborNode]]) -> bool:
        """Whether it holds several records, of which one has some of the fields."""
        if self._head_of_a_run(holder, sightings):
            return False
        inner: dict[int, tuple[LexborNode, set[str]]] = {}
        for name, nodes in sightings.items():
            for node in nodes:
                for each in _below(holder, node):
                    inner.setdefault(each.mem_id, (each, set()))[1].add(name)
        is_alone = len(self.kin_of(holder)) == 1
        for node, names in inner.values():
            is_known = node.mem_id in self.known_rows and holder.tag not in _ROW_TAGS
            if node.tag not in ("td", "th") and (is_known or len(names) > 1 or (is_alone and node.tag == "tr")):
                alike = [each for each in node.parent.iter() if self._are_alike(node, each)] if node.parent else []
                if len(alike) >= (2 if is_known else _FEWEST_IN_A_GROUP):
                    return True
        return False

    def _head_of_a_run(self, holder: LexborNode, sightings: Mapping[str, Sequence[LexborNode]]) -> PageList | None:
        """A record may be a run of siblings, as a term with its descriptions, or two rows of a table."""
        children = list(holder.iter())
        places = {each.mem_id: index for index, each in enumerate(children)}
        by_field = [
            {places[path[-1].mem_id] for node in nodes if (path := _below(holder, node))}
            for nodes in sightings.values()
        ]
        by_field = [each for each in by_field if each]
        if len(by_field) < 2:
            return None
        for start in sorted({index for each in by_field for index in each}):
            head = children[start]
            heads = self.kin_of(head, is_strict=True)
            starts = {each.mem_id for each in heads}
            length = 1 + sum(1 for _ in takewhile(lambda each: each.mem_id not in starts, children[start + 1 :]))  # noqa: B023
            is_repeated = sum(each.mem_id in starts for each in children) > 1 or head.tag in ("dt", "tr")
            if is_repeated and length > 1 and all(any(start <= n < start + length for n in each) for each in by_field):
                return PageList(head, heads, len(by_field), with_siblings=True)
        return None

    def _list_around(self, holder: LexborNode, sightings: Mapping[str, Sequence[LexborNode]]) -> PageList:
        if run := self._head_of_a_run(holder, sightings):
            return run
        row = self.row_around(holder)
        count = sum(
            any(node.mem_id == row.mem_id or _below(row, node) for node in nodes) for nodes in sightings.values()
        )
        return PageList(row, self.kin_of(row), count)

    def row_around(self, holder: LexborNode) -> LexborNode:
        """The largest element around the holder that still has only one record."""
        row = holder
        for parent in islice(ancestors(holder), _DEEPEST_IN_A_ROW):
            if row.tag == "tr" or parent.tag in ("body", "main"):
                break
            rows = self.kin_of(row)
            counts = Counter(each.parent.mem_id for each in rows if each.parent).values()
            if len(rows) == 1 and (row.tag in _ROW_TAGS or row.mem_id in self.known_rows):
                return row
            if row.tag == "li" and not _is_one_value(row, holder):
                return row  # each group may happen to have one
            if max(counts, default=1) > 1 and not _is_a_cell(row, holder, list(counts)):
                return row
            row = parent
        if row.tag == "tr" or len(self.kin_of(row)) > 1:
            return row
        return (
            holder
            if self.selectors.classes(holder) or holder.parent is None or not _is_in_the_body(holder.parent)
            else holder.parent
        )

    def kin_of(self, node: LexborNode, *, is_strict: bool = False) -> list[LexborNode]:
        """The elements that stand where this one does, under its parent or under those that are like its parent."""
        level = [self.root]
        for step in list(reversed([node, *ancestors(node)]))[1:]:
            children = (child for each in level for child in each.iter() if child.tag == step.tag)
            if step.mem_id == node.mem_id and is_strict:
                level = [
                    each for each in children if self.selectors.classes(each)[:1] == self.selectors.classes(step)[:1]
                ]
            else:
                level = [each for each in children if self._are_alike(step, each)]
        if node.tag == "tr" and (table := table_around(node)):
            tables = {each.mem_id: each for row in level if (each := table_around(row))}.values()
            data = {
                row.mem_id for each in tables if headings_of(each) == headings_of(table) for row in split_rows(each)[1]
            }
            level = [row for row in level if row.mem_id in data or row.mem_id == node.mem_id]
        return level

    def _are_alike(self, one: LexborNode, other: LexborNode) -> bool:
        if one.tag != other.tag or one.tag in ("tr", "li", "tbody") or one.mem_id == other.mem_id:
            return one.tag == other.tag
        own, theirs = self.selectors.classes(one), self.selectors.classes(other)
        if any(self.selectors.is_stable(each.id or "") for each in (one, other)) and not (own and own == theirs):
            return False
        if own or theirs:
            return own[:1] == theirs[:1] or 2 * len(set(own) & set(theirs)) > len({*own, *theirs})
        shapes = [{child.tag for child in each.iter()} for each in (one, other)]
        return 2 * len(shapes[0] & shapes[1]) >= len(shapes[0] | shapes[1])

    def selectors_for(self, listed: PageList) -> list[str]:
        """Those that find just these rows here. Which of them holds for other answers is seen later."""
        rows, wanted = listed.rows, {row.mem_id for row in listed.rows}
        proposed = list(dict.fromkeys(self._proposed_selectors(listed)))
        matches = {each: {node.mem_id for node in self.root.css(each)} for each in proposed}
        exact = [each + self._without_unshown_kinds(listed) for each in proposed if matches[each] == wanted]
        return (
            exact
            or sorted(
                (each for each in proposed if rows[0].mem_id in matches[each]),
                key=lambda each: len(matches[each] ^ wanted),
            )[:1]
        )

    def _without_unshown_kinds(self, listed: PageList) -> str:
        """A page may hide rows of some classes. Those like the shown ones that come last may wait for a click."""
        shown = fold(squeeze(self.shown))
        seen = [index for index, row in enumerate(listed.rows) if shown and _is_shown(row, shown)]
        if len(seen) < 2:
            return ""
        classes = [set((row.attributes.get("class") or "").split()) for row in listed.rows]
        usual = set.intersection(*(classes[index] for index in seen))
        waiting = [index for index in range(seen[-1], len(classes)) if not usual or usual & classes[index]]
        kept = {name for index in (*seen, *waiting) for name in classes[index]}
        hidden = {name for own in classes for name in own if name.isascii() and name.isalpha()} - kept
        return "".join(f":not(.{name})" for name in sorted(hidden))

    def _proposed_selectors(self, listed: PageList) -> Iterator[str]:
        row, rows = listed.row, listed.rows
        parents = _parents_of(rows)
        is_in_a_table = row.tag == "tr"
        base = self.selectors.covering(_parents_of(parents) if is_in_a_table else parents, self.root)
        bare = "tbody > tr:has(td:not([colspan]:only-child))" if is_in_a_table else tag_of(row)
        classed = ("tbody > " if is_in_a_table else "") + self.selectors.signature(rows).partition("#")[0]
        # A class may say which state a row is in, and the next answer has rows in other states.
        own = [bare, classed] if parents[0].tag in _LIST_TAGS and not listed.with_siblings else [classed, bare]
        path = [
            self.selectors.signature([each]) for each in reversed(list(ancestors(parents[0] if is_in_a_table else row)))
        ][1:]
        inner = [f":has({self.selectors.signature([each]).partition('#')[0]})" for each in islice(row.iter(), 2)]
        for start in (base, " > ".join(path), " > ".join(each.partition("#")[0] for each in path)):
            yield from (f"{start} > {each}{has}" for has in ("", *inner) for each in own)


def _is_shown(row: LexborNode, shown: str) -> bool:
    texts = (fold(squeeze(node.text_content or "")) for node in row.traverse(include_text=True) if node.is_text_node)
    first = list(islice((text for text in texts if len(text) > _SHORTEST_TELLING), 3))
    return sum(text in shown for text in first) * 2 > len(first) or not first


def _parents_of(nodes: Iterable[LexborNode]) -> list[LexborNode]:
    return list({node.parent.mem_id: node.parent for node in nodes if node.parent}.values())


def _is_in_the_body(node: LexborNode) -> bool:
    return any(each.tag == "body" for each in ancestors(node))


def _below(holder: LexborNode, node: LexborNode) -> list[LexborNode]:
    """The node and its ancestors, up to a child of the holder. Empty if it is not inside."""
    path: list[LexborNode] = []
    for each in (node, *ancestors(node)):
        if each.mem_id == holder.mem_id:
            return path
        path.append(each)
    return []


def _is_one_value(node: LexborNode, holder: LexborNode) -> bool:
    return label_of(node) == label_of(holder) and sum(bool(label_of(each)) for each in holder.iter()) <= 1


def _is_a_cell(node: LexborNode, holder: LexborNode, counts: list[int]) -> bool:
    """Siblings that are alike may be the values of one record. There are then as many in each record."""
    if node.tag in ("td", "th"):
        return True
    is_in_a_row = node.parent is not None and node.parent.tag in _ROW_TAGS
    return _is_one_value(node, holder) and (max(counts) - min(counts) <= 1 if len(counts) > 1 else is_in_a_row)
