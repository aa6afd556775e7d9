"""Links that differ in one place, and so lead to pages of one kind."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from urllib.parse import parse_qsl, unquote, urlsplit

from capabilities.learning.indexing.crawl_policy import is_labelled_as_an_order, may_change_something
from capabilities.web.messages import Response
from capabilities.web.names import identifier
from capabilities.web.page import label_of
from capabilities.web.text import words
from capabilities.web.urls import origin_of, site_of

_PLAIN_LINKS = (
    "a[href]:not([rel~=nofollow i], [download], [role=button], [onclick], [data-method], [data-turbo-method], "
    "[data-confirm])"
)
_FILES = re.compile(r"\.(css|csv|docx?|gif|gz|ico|jpe?g|js|mp[34]|pdf|png|rss|atom|svg|tar|webp|xlsx?|xml|zip)$", re.I)
_NO_READING = frozenset(words("admin auth edit history login new register signin signup"))
_VIEWS = frozenset(words("dir format lang language locale limit offset order page per_page size sort sort_desc view"))
_LEAST_LINKS, _LEAST_AT_THE_ROOT = 3, 6


@dataclass(frozen=True)
class UrlPattern:
    template: str
    """For people: /goods/{id}."""
    subject: str
    slot: str
    urls: dict[str, str]
    """By the value that each has in the one place."""


def without_scripts(path: str) -> str:
    """index.php says nothing of what its pages are about."""
    return re.sub(r"[\w-]+\.(php|aspx?|jsp|cgi|html?|do)\b", "", path)


def links_on(page: Response, *, in_content: bool = False) -> list[str]:
    """Those within the site that surely only show a page."""
    if page.format != "html" or page.page.document.css_first("meta[name=robots i][content*=nofollow i]"):
        return []
    nodes = (page.page.content if in_content else page.page.document).css(_PLAIN_LINKS)
    urls = (page.page.address(node.attributes["href"]) for node in nodes if not is_labelled_as_an_order(label_of(node)))
    return [url for url in dict.fromkeys(urls) if url and site_of(url) == site_of(page.url) and _is_a_page(url)]


def _is_a_page(url: str) -> bool:
    parts = urlsplit(url)
    named = [*parts.path.lower().split("/"), *(value.lower() for _, value in parse_qsl(parts.query))]
    return not (may_change_something(url) or _FILES.search(parts.path) or _NO_READING.intersection(named))


def _places(url: str) -> Iterator[tuple[tuple[str, str, str, str], str]]:
    """Each way to leave one place open: as origin, template, subject and slot, with the value that was there."""
    parts = urlsplit(url)
    segments, fields = unquote(parts.path).split("/"), parse_qsl(parts.query)
    for index in () if fields else (at for at, segment in enumerate(segments) if segment):
        value, suffix = re.split(r"(?=\.(?:html?|php|aspx?)$)|$", segments[index])[:2]
        slot, before = "id" if value.isdecimal() else "name", segments[index - 1]
        template = "/".join([*segments[:index], f"{{{slot}}}{suffix}", *segments[index + 1 :]])
        if before not in ("page", "p") and not any(map(str.isdecimal, segments[:index])):
            yield (origin_of(url), template, " ".join([before, *segments[index + 1 :]]), slot), value
    for name, value in (each for each in fields if each[0].lower().strip("_") not in _VIEWS):
        slot = identifier(name, "value")
        query = "&".join(f"{other}={f'{{{slot}}}' if other == name else its}" for other, its in fields)
        subject = next(filter(None, reversed(segments)), "")
        yield (origin_of(url), f"{parts.path}?{query}", subject or name, slot), value


def patterns_in(urls: Iterable[str]) -> list[UrlPattern]:
    """The largest first. An address belongs to one pattern."""
    groups: defaultdict[tuple[str, str, str, str], dict[str, str]] = defaultdict(dict)
    for url in urls:
        for place, value in _places(url):
            groups[place].setdefault(value, url)
    found, taken = [], set[str]()
    for (_, template, subject, slot), members in sorted(groups.items(), key=lambda group: -len(group[1])):
        free = {value: url for value, url in members.items() if url not in taken}
        if len(free) >= (_LEAST_LINKS if subject.strip() else _LEAST_AT_THE_ROOT):
            found.append(UrlPattern(template, subject, slot, free))
            taken.update(free.values())
    return found
