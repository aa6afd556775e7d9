"""The ways in which a page offers to search its site, and words that should find something there."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from urllib.parse import parse_qsl, quote, urlencode, urlsplit

from selectolax.lexbor import LexborHTMLParser, LexborNode

from capabilities.codecs.body import python_charset
from capabilities.codecs.tree import leaves
from capabilities.compiler.effects import SEARCH_FIELDS
from capabilities.compiler.records import find_items
from capabilities.learning.indexing.crawl_policy import gives_an_order
from capabilities.registry.discovery.vocabulary import STOP_WORDS, action_of
from capabilities.replay.results import read_items
from capabilities.web.embedded import linked_data
from capabilities.web.forms import form_fields
from capabilities.web.messages import Response
from capabilities.web.page import TEXT_FIELDS, label_of
from capabilities.web.text import words
from capabilities.web.urls import resolve, site_of, without_query

_MARK = "unbrowsesearchterms"
_SAYS_SEARCH = re.compile(r"search|find|look ?up|filter|such|cherch|busca|cerca|zoek|s[oö]k|検索|搜索|поиск", re.I)
_FIELD_NAMES = SEARCH_FIELDS | {"s", "k", "query", "term", "terms"}
_BUTTONS = "button:not([type=button], [type=reset]), input[type=submit]"


@dataclass(frozen=True)
class SiteSearch:
    template: str
    """An address, with a mark where the words go."""
    charset: str = "utf-8"

    def url_for(self, query: str) -> str:
        return self.template.replace(_MARK, quote(query, "", python_charset(self.charset), "xmlcharrefreplace"))

    @property
    def place(self) -> tuple[str, tuple[str, ...]]:
        """Equal for a form and a description of the same search."""
        fields = parse_qsl(urlsplit(self.template).query)
        return without_query(self.template), tuple(name for name, value in fields if _MARK in value)


def query_in(url: str) -> str:
    """What an address searches for, if it is that of a search."""
    return next((value for name, value in parse_qsl(urlsplit(url).query) if name.lower() in _FIELD_NAMES), "")


def searches_on(page: Response) -> list[SiteSearch]:
    """From its forms and its linked data."""
    in_forms = filter(None, (_of_form(form, page) for form in page.page.document.css("form")))
    stated = (
        value for data in linked_data(page) for path, value in leaves(data)
        if "potentialAction" in path and {"target", "urlTemplate"} & set(path) and isinstance(value, str)
    )  # fmt: skip
    return _on_site([*in_forms, *(SiteSearch(re.sub(r"\{\w+\}", _MARK, each)) for each in stated)], page)


def description_of(page: Response) -> str | None:
    """The address of the site's OpenSearch description."""
    link = page.page.document.css_first("link[rel~=search i][type*=opensearchdescription i][href]")
    url = link and page.page.address(link.attributes["href"])
    return url if url and site_of(url) == site_of(page.url) else None


def searches_described(description: Response) -> list[SiteSearch]:
    """Read as HTML, which expands no entities. Optional parameters are left empty."""

    def templates() -> Iterator[str]:
        for node in LexborHTMLParser(description.text).css("url[template]:not([method=post i], [type*=suggestions])"):
            given, template = node.attributes, node.attributes["template"] or ""
            extra = "&".join(
                f"{p.attributes.get('name')}={p.attributes.get('value')}" for p in node.css("param") if p.parent == node
            )
            if given.get("type") in ("text/html", "application/json", None):
                yield template + ("&" if "?" in template else "?") * bool(extra) + extra

    filled = (re.sub(r"[^?&]*=\{[\w:]+\?\}&?", "", each.replace("{searchTerms}", _MARK)) for each in templates())
    filled = (re.sub(r"\{start(Page|Index)\}", "1", each).rstrip("&") for each in filled)
    return _on_site([SiteSearch(each) for each in filled if "{" not in each], description)


def _on_site(found: list[SiteSearch], source: Response) -> list[SiteSearch]:
    whole = ((resolve(source.url, each.template), each.charset) for each in found)
    return [
        SiteSearch(url, charset)
        for url, charset in whole
        if url and _MARK in url and site_of(url) == site_of(source.url)
    ]


def _of_form(form: LexborNode, page: Response) -> SiteSearch | None:
    """A form that is sent by POST may write, whatever it looks like."""
    boxes, button = form.css(f":is({TEXT_FIELDS})[name]:not([disabled], [hidden])"), form.css_first(_BUTTONS)
    if (form.attributes.get("method") or "get").lower() != "get" or form.css_first(
        "textarea, [type=password], [type=file]"
    ):
        return None
    named = [
        box
        for box in boxes
        if box.attributes.get("type") == "search" or (box.attributes["name"] or "").lower() in _FIELD_NAMES
    ]
    around = [*form.attributes.values(), *(value for box in boxes for value in box.attributes.values())]
    says_so = _SAYS_SEARCH.search(" ".join([*filter(None, around), label_of(button) if button else ""]))
    box = next(iter(named or (boxes if says_so and len(boxes) == 1 else ())), None)
    if box is None or (button and (gives_an_order(label_of(button)) and label_of(button).lower() != "submit")):
        return None
    pressed = (
        {button.attributes["name"] or "": [button.attributes.get("value") or ""]}
        if button and button.attributes.get("name")
        else {}
    )
    fields = form_fields(form) | {box.attributes["name"] or "": [_MARK]} | pressed
    action = page.page.address(form.attributes.get("action")) or page.url
    return SiteSearch(f"{without_query(action)}?{urlencode(fields, doseq=True)}", page.charset)


def trial_words(*pages: Response) -> list[str]:
    """Likeliest first: a word in several of a list's records, and not in most, should find a list."""
    texts = [_entries_of(page) for page in pages if page.format == "html"]
    counts = Counter[str]()
    for entries in texts:
        here = Counter(word for entry in entries for word in dict.fromkeys(words(entry)))
        counts.update({word: count for word, count in here.items() if 1 < count <= max(2, len(entries) * 2 // 3)})
    anywhere = (word for entries in texts for entry in entries for word in words(entry))
    usable = (w for w in dict.fromkeys([*counts, *anywhere]) if w.isalpha() and len(w) > 3 and w not in STOP_WORDS)
    return sorted(
        (w for w in usable if not (action_of(w) or gives_an_order(w))), key=lambda word: -min(counts[word], 5)
    )


def _entries_of(page: Response) -> list[str]:
    items = find_items(page.page, ())
    records = read_items(items, page) if items else []
    listed = [" ".join(text for text in record.values() if "://" not in text) for record in records]
    return listed or [*(link["text"] for link in page.page.links), *page.page.text.splitlines()]
