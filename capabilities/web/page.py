"""An HTML page as a reader sees it: its title, and the text and links of its main content."""

from collections.abc import Iterator, Sequence
from itertools import islice

from selectolax.lexbor import LexborHTMLParser, LexborNode

from capabilities import lexicon
from capabilities.caching import cached_property
from capabilities.web.plain_text import plain_text
from capabilities.web.text import squeeze
from capabilities.web.urls import resolve

MAIN = "main, [role=main]"
OWN_TEXT = "#text"
"""In place of an attribute's name: see `own_text`."""
CHECKED = "#checked"
"""In place of an attribute's name: whether a box is ticked, as "true" or "false"."""
_NO_TEXT = "script, style, template, noscript, svg, iframe, input[type=hidden]"
# A tab that is not in front is still part of the page, and a script may not have brought any to the front yet.
TABS = ", ".join(["[role=tabpanel]", *lexicon.entries("markup.tabs")])
HIDDEN = (
    ":is(dialog:not([open]), [hidden], [aria-hidden=true], [style*='display:none'], [style*='display: none'])"
    f":not([hidden=until-found], {TABS})"
)
_NOT_DISPLAYED = HIDDEN.replace("[aria-hidden=true], ", "")
_UNSEEN = f"{_NO_TEXT}, {HIDDEN}"
_MAY_BE_SURROUNDINGS = ", ".join(lexicon.entries("markup.surroundings"))
_SURROUNDINGS = "nav, [role=navigation], [role=banner], [role=contentinfo], [role=complementary]"
_SURROUNDINGS_UNLESS_NESTED = "header, footer, aside"
_ASIDES = "aside, [role=complementary]"
_LONGEST_NOTICE = 600
_NOTICES = ", ".join(["[role=alert]", "[role=status]", *lexicon.entries("markup.notices")])
_BLOCKS = frozenset({"div", "p", "li", "td", "th", "dd", "br", "h1", "h2", "h3", "h4"})
_SECTIONS = frozenset({"article", "section", "main", "li"})
_SEARCH_FORMS = "form[role=search], form[method=get i], form:has(input[type=search])"
_CONTENT = "table, h1, h2, h3, article, li a"
TEXT_FIELDS = (
    "textarea, input:not([type=hidden], [type=password], [type=checkbox], [type=radio], [type=submit], "
    "[type=button], [type=reset], [type=image], [type=file])"
)


def ancestors(node: LexborNode) -> Iterator[LexborNode]:
    parent = node.parent
    while parent is not None and parent.is_element_node:
        yield parent
        parent = parent.parent


def descendants(node: LexborNode, selector: str) -> list[LexborNode]:
    """Like querySelectorAll: the library's own search also matches the node itself."""
    return [found for found in node.css(selector) if found.mem_id != node.mem_id]


def _holds_blocks(node: LexborNode) -> bool:
    """Whether a block is inside. It walks the tree, since a selector would be parsed anew for each cell and link."""
    return any(inner.tag in _BLOCKS for inner in islice(node.traverse(), 1, None))


def selected_options(select: LexborNode) -> list[LexborNode]:
    if chosen := select.css("option[selected]"):
        return chosen
    return [] if "multiple" in select.attributes else select.css("option")[:1]


def label_of(node: LexborNode) -> str:
    """What an element says: a field's value, its text, or failing that what a screen reader would say."""
    if node.tag == "input":
        return node.attributes.get("value") or ""
    if node.tag == "select":
        return ", ".join(map(label_of, selected_options(node)))
    # Blocks need a space between them, and a word with one bold letter must stay whole.
    separator = " " if _holds_blocks(node) else ""
    if text := squeeze(node.text(separator=separator)):
        return text
    image = node.css_first("img[alt]")
    alt = image.attributes["alt"] if image else None
    return squeeze(node.attributes.get("aria-label") or node.attributes.get("title") or alt or "")


def without_struck_text(node: LexborNode) -> str:
    """An element's text without what is struck out in it, as an old price is."""
    text = label_of(node)
    for struck in descendants(node, "del, s, strike"):
        text = text.replace(label_of(struck), "", 1)
    return squeeze(text)


def own_text(node: LexborNode) -> str:
    """An element's text without that of the elements inside it."""
    return squeeze(node.text(deep=False, separator=" "))


def text_of(node: LexborNode) -> str:
    """Like `label_of`, without the text of any scripts and styles inside."""
    text = label_of(node)
    for code in descendants(node, "script, style"):
        text = text.replace(squeeze(code.text()), "")
    return squeeze(text)


def _remove(nodes: list[LexborNode]) -> None:
    for node in reversed(nodes):
        node.decompose(recursive=False)


def _linked_length(node: LexborNode) -> int:
    return sum(len(label_of(link)) for link in node.css("a[href]"))


def _is_mostly_links(node: LexborNode) -> bool:
    return _linked_length(node) * 2 >= len(label_of(node)) and not node.css_first("table, article")


def _inline_fields(root: LexborNode) -> LexborNode:
    for field in descendants(root, f"select, {TEXT_FIELDS}"):
        field.replace_with(f" {label_of(field)} ")
    for name in ("hidden", "style", "aria-hidden"):  # the converter would leave out what has been kept on purpose
        for node in root.css(f"[{name}]"):
            del node.attrs[name]
    return root


class Page:
    def __init__(self, url: str, document: LexborHTMLParser) -> None:
        self.url = url
        self.document = document

    @cached_property
    def title(self) -> str:
        node = self.document.css_first("head > title") or self.document.css_first("h1")
        return label_of(node) if node else ""

    @cached_property
    def _base(self) -> str:
        base = self.document.css_first("base[href]")
        declared = resolve(self.url, base.attributes["href"] or "") if base else None
        return declared or self.url

    def address(self, reference: str | None) -> str | None:
        """Where an href on this page leads, unless it only points into the page."""
        return resolve(self._base, reference) if reference and not reference.startswith("#") else None

    @cached_property
    def content(self) -> LexborNode:
        """A copy of the main content: no navigation, nothing hidden, and filled fields as their values."""
        copy = self.document.clone()
        body = copy.body or copy.create_node("body")
        _remove(descendants(body, _UNSEEN))
        main = body.css_first(MAIN) or body
        _remove(descendants(main, _SURROUNDINGS))
        framing = descendants(main, _SURROUNDINGS_UNLESS_NESTED)
        _remove([node for node in framing if not any(outer.tag in _SECTIONS for outer in ancestors(node))])
        if main is body:
            _remove([node for node in descendants(main, _MAY_BE_SURROUNDINGS) if _is_mostly_links(node)])
        _remove([form for form in descendants(main, _SEARCH_FORMS) if not form.css_first(_CONTENT)])
        return _inline_fields(main)

    @cached_property
    def visible(self) -> LexborNode:
        """A copy of the whole document without its code and what is hidden. Icons and form fields stay."""
        copy = self.document.clone()
        _remove(copy.css(f"script, style, template, noscript, body :is({_NOT_DISPLAYED})"))
        return copy.root or copy.create_node("html")

    @cached_property
    def text(self) -> str:
        return plain_text(self.content)

    @cached_property
    def whole_text(self) -> str:
        """The text, with what is hidden and what stands around the main content."""
        copy = self.document.clone()
        body = copy.body or copy.create_node("body")
        _remove(descendants(body, _NO_TEXT))
        return plain_text(_inline_fields(body))

    @cached_property
    def aside(self) -> str:
        """What stands beside the main content and is not mostly links, as a record's status and owner often do."""
        if not self.document.css_first(_ASIDES):
            return ""
        copy, kept = self.document.clone(), list[str]()
        _remove(copy.css(f"body :is({_UNSEEN}, nav, form[role=search], select, button)"))
        for node in copy.css(_ASIDES):
            text = label_of(node)
            is_prose = _linked_length(node) * 2 < len(text)
            if is_prose and not any(text in other for other in (label_of(self.content), *kept)):
                kept.append(text)
        return "\n".join(kept)

    @cached_property
    def without_notices(self) -> "Page":
        """A copy without messages about the last request, which repeat its inputs even if they were not stored."""
        copy = self.document.clone()
        brief = (node for node in copy.css(f"body :is({_NOTICES})") if len(label_of(node)) < _LONGEST_NOTICE)
        _remove([node for node in brief if not node.css_first("form, table, h1")])
        return Page(self.url, copy)

    def without(self, selectors: Sequence[str]) -> "Page":
        """A copy without what these match. They are tried on the whole page, since they come from its stylesheets."""
        copy = self.document.clone()
        _remove([node for node in copy.css(", ".join(selectors)) if node.tag not in ("html", "body")])
        return Page(self.url, copy)

    @cached_property
    def links(self) -> list[dict[str, str]]:
        found = ((label_of(link), self.address(link.attributes["href"])) for link in self.content.css("a[href]"))
        return [{"text": text, "href": href} for text, href in dict.fromkeys(found) if href]
