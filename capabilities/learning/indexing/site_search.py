"""The ways in which a page offers to search its site, and words that should find something there."""

import re
from collections import Counter
from dataclasses import dataclass
from urllib.parse import parse_qsl, quote, urlencode, urlsplit

from selectolax.lexbor import LexborHTMLParser, LexborNode

from capabilities import lexicon
from capabilities.codecs.body import python_charset
from capabilities.codecs.tree import leaves
from capabilities.compiler.matching.page_records import find_items
from capabilities.effects.classification import SEARCH_FIELDS
from capabilities.effects.links import is_command
from capabilities.registry.discovery.vocabulary import STOP_WORDS, intent_of
from capabilities.replay.results import read_items
from capabilities.web.embedded import linked_data
from capabilities.web.forms import form_fields
from capabilities.web.messages import Response
from capabilities.web.page import TEXT_FIELDS, label_of
from capabilities.web.text import words
from capabilities.web.urls import resolve, site_of, without_query

_PLACEHOLDER = "unbrowsesearchterms"
_SEARCH_LABEL = re.compile(lexicon.alternatives("indexing.search_labels"), re.I)
_FIELD_NAMES = SEARCH_FIELDS | lexicon.word_set("indexing.search_fields")
_NEUTRAL_BUTTONS = lexicon.word_set("indexing.neutral_buttons")
_BUTTONS = "button:not([type=button], [type=reset]), input[type=submit]"
# Many searches ignore shorter words.
_SHORTEST_TRIAL_WORD = 4
# A word that is in more records than this is no likelier to find a list.
_ENOUGH_RECORDS = 5


@dataclass(frozen=True)
class SiteSearch:
    template: str
    """An address, with a placeholder where the words go."""
    charset: str = "utf-8"

    def url_for(self, query: str) -> str:
        return self.template.replace(_PLACEHOLDER, quote(query, "", python_charset(self.charset), "xmlcharrefreplace"))

    @property
    def key(self) -> tuple[str, tuple[str, ...]]:
        """Equal for a form and a description of the same search."""
        fields = parse_qsl(urlsplit(self.template).query)
        return without_query(self.template), tuple(name for name, value in fields if _PLACEHOLDER in value)


def query_in(url: str) -> str:
    """What an address searches for, if it is that of a search."""
    return next((value for name, value in parse_qsl(urlsplit(url).query) if name.lower() in _FIELD_NAMES), "")


def searches_on(response: Response) -> list[SiteSearch]:
    """List the searches in a page's forms and its linked data."""
    found = [search for form in response.css("form") if (search := _form_search(form, response))]
    for data in linked_data(response):
        for path, value in leaves(data):
            if "potentialAction" in path and {"target", "urlTemplate"} & set(path) and isinstance(value, str):
                found.append(SiteSearch(re.sub(r"\{\w+\}", _PLACEHOLDER, value)))
    return _on_the_same_site(found, response)


def opensearch_url(response: Response) -> str | None:
    """The address of the site's OpenSearch description."""
    links = response.css("link[rel~=search i][type*=opensearchdescription i][href]")
    url = response.page.address(links[0].attributes["href"]) if links else None
    return url if url and site_of(url) == site_of(response.url) else None


def opensearch_searches(description: Response) -> list[SiteSearch]:
    """List the searches in an OpenSearch description. It is read as HTML, which expands no entities."""
    found = []
    for node in LexborHTMLParser(description.text).css("url[template]:not([method=post i], [type*=suggestions])"):
        if node.attributes.get("type") not in ("text/html", "application/json", None):
            continue
        template = node.attributes["template"] or ""
        if params := [param.attributes for param in node.css("param") if param.parent == node]:
            template += "&" if "?" in template else "?"
            template += "&".join(f"{param.get('name')}={param.get('value')}" for param in params)
        template = template.replace("{searchTerms}", _PLACEHOLDER)
        template = re.sub(r"[^?&]*=\{[\w:]+\?\}&?", "", template)  # the optional parameters
        template = re.sub(r"\{start(Page|Index)\}", "1", template).rstrip("&")
        if "{" not in template:
            found.append(SiteSearch(template))
    return _on_the_same_site(found, description)


def trial_words(*responses: Response) -> list[str]:
    """List words to search for, likeliest first: one in several of a list's records, and not in most, finds a list."""
    counts = Counter[str]()
    all_words: list[str] = []
    for entries in (_entries_of(response) for response in responses if response.is_page):
        here = Counter(word for entry in entries for word in dict.fromkeys(words(entry)))
        most = max(2, len(entries) * 2 // 3)
        counts.update({word: count for word, count in here.items() if 1 < count <= most})
        all_words += here
    usable = filter(_is_usable_word, dict.fromkeys([*counts, *all_words]))
    return sorted(usable, key=lambda word: -min(counts[word], _ENOUGH_RECORDS))


def _is_usable_word(word: str) -> bool:
    is_plain = word.isalpha() and len(word) >= _SHORTEST_TRIAL_WORD
    return is_plain and not (word in STOP_WORDS or intent_of(word) or is_command(word))


def _entries_of(response: Response) -> list[str]:
    """The text of each of the page's records, or else of each link and line."""
    page = response.page
    items = find_items(page, ())
    records = read_items(items, response) if items else []
    listed = [" ".join(text for text in record.values() if "://" not in text) for record in records]
    return listed or [*(link["text"] for link in page.links), *page.text.splitlines()]


def _on_the_same_site(searches: list[SiteSearch], source: Response) -> list[SiteSearch]:
    kept = []
    for search in searches:
        url = resolve(source.url, search.template)
        if url and _PLACEHOLDER in url and site_of(url) == site_of(source.url):
            kept.append(SiteSearch(url, search.charset))
    return kept


def _form_search(form: LexborNode, response: Response) -> SiteSearch | None:
    """Read a form as a search. One that is sent by POST may write, whatever it looks like."""
    is_get = (form.attributes.get("method") or "get").lower() == "get"
    if not is_get or form.css_first("textarea, [type=password], [type=file]"):
        return None
    button = form.css_first(_BUTTONS)
    label = label_of(button) if button else ""
    box = _search_box(form, label)
    if box is None or (is_command(label) and label.lower() not in _NEUTRAL_BUTTONS):
        return None
    fields = form_fields(form) | {box.attributes["name"] or "": [_PLACEHOLDER]}
    if button and (name := button.attributes.get("name")):
        fields[name] = [button.attributes.get("value") or ""]
    action = response.page.address(form.attributes.get("action")) or response.url
    return SiteSearch(f"{without_query(action)}?{urlencode(fields, doseq=True)}", response.charset)


def _search_box(form: LexborNode, button_label: str) -> LexborNode | None:
    """Find the field that is named as a search's, or else the only one of a form that says it searches."""
    boxes = form.css(f":is({TEXT_FIELDS})[name]:not([disabled], [hidden])")
    for box in boxes:
        if box.attributes.get("type") == "search" or (box.attributes["name"] or "").lower() in _FIELD_NAMES:
            return box
    if len(boxes) != 1:
        return None
    texts = [*filter(None, [*form.attributes.values(), *boxes[0].attributes.values()]), button_label]
    return boxes[0] if _SEARCH_LABEL.search(" ".join(texts)) else None
