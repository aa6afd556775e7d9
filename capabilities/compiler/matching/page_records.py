"""Find a page's repeated records, and name their fields."""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence

from selectolax.lexbor import LexborNode

from capabilities import lexicon
from capabilities.codecs.tree import as_text
from capabilities.compiler.matching.selectors import Selectors
from capabilities.harness.model import Items, Reading
from capabilities.web.names import identifier
from capabilities.web.page import MAIN, TEXT_FIELDS, Page, ancestors, descendants, label_of
from capabilities.web.pairs import read_pairs
from capabilities.web.tables import split_rows
from capabilities.web.text import contains, same, unique_name

_RECORD_TAGS = frozenset({"li", "div", "article", "section", "a", "dl", "details", "figure"})
_RECORD_CLASS = re.compile(lexicon.alternatives("answers.record_classes"), re.IGNORECASE)
_EMPHASIS = frozenset({"b", "em", "i", "mark", "strong", "u"})
_TITLES = ("h2", "h3", "h4", "dt a", "dt", "a[href]")
_MENUS = "[role=menu], [role=menubar], [role=toolbar], [role=tablist]"
_SAMPLE = 20  # rows that are looked into; the rest are alike
_LEAST_SHARE = 0.15  # a list with less of the page's text is a menu
# Capped, so that two long sections do not outweigh the many rows inside one of them.
_LONGEST_COUNTED = 300
_MOST_FIELDS = 12  # more parts are the layout, not the record
_ENOUGH_COVERED = 0.8  # if the fields hold less of a record, its whole text is a field too


def find_items(page: Page, examples: Collection[object], unshown: Sequence[str] = ()) -> Items | None:
    """`unshown` has selectors for the parts of the page that a reader did not see."""
    selectors = Selectors.avoiding(examples)
    phrases = [as_text(example) for example in examples]
    best: tuple[tuple[bool, float], LexborNode, list[LexborNode]] | None = None
    apart = _inside(page.content, [_MENUS, *unshown])
    for container, members in _groups(page.content, selectors, phrases):
        if container.mem_id in apart or _are_controls(members):
            continue
        texts = [label_of(member) for member in members]
        is_new = sum(member.css_first("[data-new]") is not None for member in members) * 2 > len(members)
        matching = sum(any(contains(text, phrase) for phrase in phrases) for text in texts[:_SAMPLE])
        is_a_table_of_hits = container.tag == "table" and matching == len(texts[:_SAMPLE]) > 1
        if sum(map(len, texts)) < _LEAST_SHARE * len(page.text) and not (is_new or is_a_table_of_hits):
            continue
        score = sum(min(len(text), _LONGEST_COUNTED) for text in texts) * (1 + matching / len(texts[:_SAMPLE]))
        if best is None or (is_new, score) > best[0]:
            best = (is_new, score), container, members
    if best is None:
        return None
    _, container, members = best
    if container.tag == "table":
        return Items(table=selectors.covering([container], page.content))
    return Items(each=selectors.covering(members, page.content), fields=_fields(members[:_SAMPLE], selectors))


def _inside(root: LexborNode, selectors: Sequence[str]) -> set[int]:
    outer = descendants(root, ", ".join(selectors)) if selectors else []
    return {node.mem_id for each in outer for node in each.traverse()}


def _are_controls(members: list[LexborNode]) -> bool:
    """A form's rows, and a filter's choices, are little but their captions."""
    if members[0].tag == "tr":
        return False
    captioned = [
        each for each in members[:_SAMPLE] if each.css_first("label") and not each.css_first(", ".join(_TITLES))
    ]
    in_a_form = any(each.tag in ("form", "fieldset") for each in ancestors(members[0]))
    return in_a_form and len(captioned) * 2 > len(members[:_SAMPLE])


def items_for(page: Page, each: str, examples: Collection[object]) -> Items:
    """The rows that a selector is known to find, with the fields that they seem to have."""
    members = page.content.css(each)[:_SAMPLE]
    return Items(each=each, fields=_fields(members, Selectors.avoiding(examples)) if members else {})


def find_records(page: Page, examples: Collection[object], unshown: Sequence[str] = ()) -> Items | None:
    """The page's list, or else its labelled values as one record."""
    listed, selectors = find_items(page, examples, unshown), Selectors.avoiding(examples)
    region = page.document.css_first(MAIN) or page.document.body
    holders = descendants(region, "dl, table:not(:has(thead)), form[method=post i]") if region else []
    apart = _inside(region, unshown) if region else set()
    holders = [node for node in holders if node.mem_id not in apart]
    sizes = {node.mem_id: _size_as_record(node) for node in holders}
    best = max(holders, key=lambda node: sizes[node.mem_id], default=None)
    if best is None or not sizes[best.mem_id]:
        return listed
    rows = page.document.css(rows_selector(listed)) if listed else []
    if listed and listed.table and best.tag == "form" and _repeats(best, examples):
        return listed  # the form is the question, and the table its answer
    own = {node.mem_id for node in best.traverse()}
    are_its_own = all(row.mem_id in own and row.css_first("dt, th, label") for row in rows)
    if not are_its_own and sum(len(label_of(row)) for row in rows) >= sizes[best.mem_id]:
        return listed
    return Items(pairs=selectors.covering([best], page.document.root or best))


def _repeats(form: LexborNode, examples: Collection[object]) -> bool:
    filled = read_pairs(form).values()
    is_a_query = form.css_first("textarea, input[type=file]") is None
    return is_a_query and bool(examples) and all(any(same(each, as_text(e)) for each in filled) for e in examples)


def _size_as_record(node: LexborNode) -> int:
    """In a list that is marked up like this, the labels are data, and are links."""
    headings, _ = split_rows(node) if node.tag == "table" else (None, [])
    filled = {name: value for name, value in read_pairs(node).items() if value not in ("", "false")}
    is_list = headings is not None or 2 * len(node.css("dt a[href], th a[href]")) > len(filled)
    is_a_filter = node.tag != "form" and node.css_first(f"select, {TEXT_FIELDS}") is not None
    if len(filled) < 2 or is_list or is_a_filter or (node.tag == "form" and node.css_first("thead:has(a[href])")):
        return 0
    return sum(len(name) + len(value) for name, value in filled.items())


def rows_selector(items: Items) -> str:
    """A row of one wide cell is no record: it divides them, loads more, or says that there are none."""
    return f"{items.table} > tbody > tr:has(td:not([colspan]:only-child))" if items.table else items.each or ""


def _groups(
    root: LexborNode, selectors: Selectors, phrases: list[str]
) -> Iterator[tuple[LexborNode, list[LexborNode]]]:
    for container in root.traverse():
        if container.tag == "table":
            headings, rows = split_rows(container)
            if len(rows) >= (1 if headings else 2) and not descendants(container, "table"):
                yield container, rows
            continue
        alike: dict[object, list[LexborNode]] = {}
        for child in container.iter():
            if child.tag in _RECORD_TAGS and child.text(strip=True):
                alike.setdefault((child.tag, *selectors.classes(child)[:1]), []).append(child)
        for members in alike.values():
            if _are_records(members, selectors, phrases):
                yield container, members


def _are_records(members: list[LexborNode], selectors: Selectors, phrases: list[str]) -> bool:
    first = members[0]
    classes = selectors.classes(first)
    if len(members) == 1:
        # A search with one hit still has a list, if the hit says that it is one. A page's own heading is no hit.
        is_marked = first.tag == "li" or any(_RECORD_CLASS.search(name) and not name.endswith("s") for name in classes)
        return is_marked and not first.css_first("h1") and any(contains(label_of(first), each) for each in phrases)
    if len(members) == 2 and first.tag not in ("li", "article") and not classes:
        return False
    shapes = [{node.tag for node in member.traverse()} - _EMPHASIS for member in members[:_SAMPLE]]
    similar = sum(len(shape & shapes[0]) * 2 > len(shape | shapes[0]) for shape in shapes)
    return first.tag == "li" or similar * 3 >= len(shapes) * 2


def _labelled_parts(member: LexborNode, selectors: Selectors) -> dict[str, str]:
    """The innermost parts that have a class and some text, as selector and name."""
    parts = {}
    for node in descendants(member, "[class], time"):
        inner = (each for each in descendants(node, "[class], time") if each.tag not in _EMPHASIS)
        names = selectors.classes(node)[:1] or (["time"] if node.tag == "time" else [])
        is_highlight = node.tag in _EMPHASIS and node.parent and node.parent.text(deep=False, strip=True)
        if names and label_of(node) and not is_highlight and not any(label_of(each) for each in inner):
            parts[f".{names[0]}" if selectors.classes(node) else "time"] = identifier(names[0], "field")
    return parts


def _fields(members: Sequence[LexborNode], selectors: Selectors) -> dict[str, Reading]:
    def texts(selector: str) -> list[str]:
        return [label_of(found[0]) if (found := descendants(member, selector)) else "" for member in members]

    def is_usual(selector: str) -> bool:
        return sum(map(bool, texts(selector))) * 2 >= len(members)

    parts = [_labelled_parts(member, selectors) for member in members]
    counts = Counter(part for each in parts for part in each.items())
    named = [part for part, count in counts.items() if count * 2 >= len(members)]
    title = next(filter(is_usual, _TITLES), None)
    fields: dict[str, Reading] = {}
    if title and not any(texts(selector) == texts(title) and name in ("name", "title") for selector, name in named):
        fields["title"] = Reading(css=title)
    for selector, name in named[:_MOST_FIELDS]:
        if "title" not in fields or texts(selector) != texts(title or ""):
            fields[unique_name(name, [*fields, "href", "text"])] = Reading(css=selector)
    covered = sum(len(text) for reading in fields.values() for text in texts(reading.css or ""))
    if covered < _ENOUGH_COVERED * sum(len(label_of(member)) for member in members):
        fields["text"] = Reading()
    if members[0].tag == "a":
        fields["href"] = Reading(attribute="href")
    elif is_usual("a[href]"):
        fields["href"] = Reading(css="a[href]", attribute="href")
    return fields
