"""The searches that a page offers, in its forms and its linked data."""

import re
from dataclasses import dataclass, replace
from urllib.parse import parse_qsl, quote, urlencode, urlsplit

from selectolax.lexbor import LexborNode

from capabilities import lexicon
from capabilities.codecs.body import python_charset
from capabilities.codecs.tree import leaves
from capabilities.effects.classification import SEARCH_FIELDS
from capabilities.effects.links import is_command
from capabilities.web.embedded import linked_data
from capabilities.web.forms import form_fields
from capabilities.web.messages import Response
from capabilities.web.page import TEXT_FIELDS, label_of
from capabilities.web.urls import resolve, site_of, without_query

PLACEHOLDER = "unbrowsesearchterms"
_SEARCH_LABEL = re.compile(lexicon.alternatives("indexing.search_labels"), re.I)
FIELD_NAMES = SEARCH_FIELDS | lexicon.word_set("indexing.search_fields")
_NEUTRAL_BUTTONS = lexicon.word_set("indexing.neutral_buttons")
_BUTTONS = "button:not([type=button], [type=reset]), input[type=submit]"


@dataclass(frozen=True)
class SiteSearch:
    template: str
    """An address, with a placeholder where the words go."""
    charset: str = "utf-8"
    box_held: str = ""

    def url_for(self, query: str) -> str:
        return self.template.replace(PLACEHOLDER, quote(query, "", python_charset(self.charset), "xmlcharrefreplace"))

    @property
    def key(self) -> tuple[str, tuple[str, ...]]:
        """Equal for a form and a description of the same search."""
        fields = parse_qsl(urlsplit(self.template).query)
        return without_query(self.template), tuple(name for name, value in fields if PLACEHOLDER in value)


def query_in(url: str) -> str:
    """What an address searches for, if it is that of a search."""
    return next((value for name, value in parse_qsl(urlsplit(url).query) if name.lower() in FIELD_NAMES), "")


def searches_on(response: Response) -> list[SiteSearch]:
    """List the searches in a page's forms and its linked data."""
    found = [search for form in response.css("form") if (search := _form_search(form, response))]
    for data in linked_data(response):
        for path, value in leaves(data):
            if "potentialAction" in path and {"target", "urlTemplate"} & set(path) and isinstance(value, str):
                found.append(SiteSearch(re.sub(r"\{\w+\}", PLACEHOLDER, value)))
    return on_the_same_site(found, response)


def on_the_same_site(searches: list[SiteSearch], source: Response) -> list[SiteSearch]:
    kept = []
    for search in searches:
        url = resolve(source.url, search.template)
        if url and PLACEHOLDER in url and site_of(url) == site_of(source.url):
            kept.append(replace(search, template=url))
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
    fields = form_fields(form) | {box.attributes["name"] or "": [PLACEHOLDER]}
    if button and (name := button.attributes.get("name")):
        fields[name] = [button.attributes.get("value") or ""]
    action = response.page.address(form.attributes.get("action")) or response.url
    return SiteSearch(f"{without_query(action)}?{urlencode(fields, doseq=True)}", response.charset, label_of(box))


def _search_box(form: LexborNode, button_label: str) -> LexborNode | None:
    """Find the field that is named as a search's, or else the only one of a form that says it searches."""
    boxes = form.css(f":is({TEXT_FIELDS})[name]:not([disabled], [hidden])")
    for box in boxes:
        if box.attributes.get("type") == "search" or (box.attributes["name"] or "").lower() in FIELD_NAMES:
            return box
    if len(boxes) != 1:
        return None
    texts = [*filter(None, [*form.attributes.values(), *boxes[0].attributes.values()]), button_label]
    return boxes[0] if _SEARCH_LABEL.search(" ".join(texts)) else None
