"""Whether following a link may change a site, or has changed it. A page's markup says more than its words."""

import re
from collections import defaultdict
from collections.abc import Iterator
from urllib.parse import parse_qsl, unquote, urlsplit

from selectolax.lexbor import LexborNode

from capabilities import lexicon
from capabilities.web.messages import Response
from capabilities.web.names import name_words
from capabilities.web.page import label_of
from capabilities.web.text import words
from capabilities.web.urls import origin_of
from vault.recognition import is_credential, is_session_token, looks_random, names_password

_COMMANDS = lexicon.word_set("link_effects.commands")
_COMMAND_FIELDS = lexicon.word_set("link_effects.command_fields")
_SCRIPT_SUFFIXES = lexicon.word_set("link_effects.script_suffixes")
_NOT_AFTER = "".join(f"(?<!{word} )" for word in lexicon.entries("link_effects.before_a_past_change"))
_CHANGE_MESSAGE = re.compile(rf"{_NOT_AFTER}\b({lexicon.alternatives('link_effects.change_messages')})\b", re.I)
# In words. A longer phrase is an article's title.
_LONGEST_COMMAND = 3
_LONGEST_COMMAND_LABEL = 5
# A longer text is content, which may speak of any change.
_LONGEST_MESSAGE_CHARACTERS = 100
_LONGEST_MESSAGE_BYTES = 200
_SHARE_OF_A_SESSION_ID = 0.8


def is_command(text: str) -> bool:
    """Whether a name tells a site to do something, as `delete`, `add-to-cart` and `item_remove` do."""
    parts = [word for word in name_words(text) if word not in _SCRIPT_SUFFIXES]
    return 0 < len(parts) <= _LONGEST_COMMAND and not _COMMANDS.isdisjoint({parts[0], parts[-1], "".join(parts)})


def is_command_label(label: str) -> bool:
    """Whether a link's text is a command. One with only a sign on it, such as a heart, counts as one."""
    parts = words(label)
    return not parts or is_command(label) or (len(parts) <= _LONGEST_COMMAND_LABEL and is_command(parts[0]))


def may_change_something(url: str) -> bool:
    """Whether the address holds a command, or a token: only a write needs to be guarded against forgery."""
    parts = urlsplit(url)
    fields = parse_qsl(parts.query, keep_blank_values=True)
    names = [*unquote(parts.path).split("/"), *(name for name, _ in fields)]
    names += [value for name, value in fields if name.lower().strip("_") in _COMMAND_FIELDS]
    has_secret = any(is_credential(name, value) or names_password(name) for name, value in fields)
    return has_secret or any(map(is_command, names))


def asks_first(link: LexborNode) -> bool:
    """Whether the page has a person confirm the link."""
    attributes = link.attributes
    return "confirm(" in (attributes.get("onclick") or "") or any(name.endswith("-confirm") for name in attributes)


def row_actions(response: Response) -> set[str]:
    """The addresses of links that say the same in each row, such as "Edit". A record's own link has its name."""
    by_label: defaultdict[str, set[str]] = defaultdict(set)
    for link, url in _links(response):
        by_label[label_of(link)].add(url)
    named = {url for label, urls in by_label.items() if label and len(urls) == 1 for url in urls}
    return {url for urls in by_label.values() if len(urls) > 1 for url in urls} - named


def guarded_links(response: Response) -> set[str]:
    """The addresses with a token against forgery. One that most links have is a session's id."""
    fields = response.css("form[method=post i] input[type=hidden][value]")
    tokens = {text for node in fields if looks_random(text := node.attributes["value"] or "")}
    urls = {url for _, url in _links(response) if origin_of(url) == origin_of(response.url)}
    guarded = {url for url in urls if any(_is_token(*each, tokens) for each in parse_qsl(urlsplit(url).query))}
    return guarded if len(guarded) < len(urls) * _SHARE_OF_A_SESSION_ID or len(urls) == 1 else set()


def _is_token(name: str, value: str, form_tokens: set[str]) -> bool:
    return is_session_token(name, value) or (value in form_tokens and not value.startswith(("/", "http")))


def _links(response: Response) -> Iterator[tuple[LexborNode, str]]:
    for link in response.css("a[href]"):
        if url := response.page.address(link.attributes["href"]):
            yield link, url


def reports_a_change(response: Response) -> bool:
    """Whether the response reads as a site's does after a GET that has changed something."""
    if not response.is_page:
        return len(response.body) < _LONGEST_MESSAGE_BYTES and bool(_CHANGE_MESSAGE.search(response.text))
    texts = [response.visible_text, *map(label_of, response.css("h1, [role=status], [role=alert]"))]
    return any(len(text) < _LONGEST_MESSAGE_CHARACTERS and _CHANGE_MESSAGE.search(text) for text in texts)
