"""Signs that a response stands in for the page: a demand to sign in, or a shell that scripts have yet to fill."""

import re
from typing import Literal
from urllib.parse import parse_qsl, unquote, urlencode, urlsplit

from selectolax.lexbor import LexborNode

from capabilities.accounts.sign_in.forms import SIGN_IN_WORDS
from capabilities.replay.error_responses import asks_for_password
from capabilities.web.messages import Response
from capabilities.web.page import Page, label_of
from capabilities.web.rendering import BUSY
from capabilities.web.urls import origin_of, resolve

Filling = Literal["whole", "doubtful", "empty"]
"""How much of a page is there. A browser may show more of a doubtful one."""
BRIEF_PAGE = 600
# In characters. A page this short is little more than a heading.
_BARE_PAGE = 200
_LEAST_TEXT = 20
# With its small print, a login page is longer than an error page.
_LONGEST_LOGIN_PAGE = 1500
_MOST_LABEL_WORDS = 5
_SCRIPTS = "script:is(:not([type]), [type=''], [type=module], [type*=javascript i])"
_OTHER_PAGES = "meta[http-equiv=refresh i], iframe, frame"
_CONTAINERS = ":is(div, main, section, article, ul, ol, table, p, pre)[id], main, tbody"
_QUOTED_NAME = re.compile(r"""["'`]#?([\w-]{1,60})["'`]""")


def is_login_wall(asked: str, response: Response) -> bool:
    """Whether a redirect has led to a demand to sign in, in whatever language."""
    if not response.is_page or is_same_page(asked, response.url):
        return False
    is_brief = len(response.page.text) < _LONGEST_LOGIN_PAGE
    names_the_way_back = any(_leads_to(asked, response.url, value) for _, value in _fields(response.url))
    has_password = asks_for_password(response)
    has_controls = response.page.content.css_first("form, button, a[href]") is not None
    return (has_password and (is_brief or names_the_way_back)) or (names_the_way_back and is_brief and has_controls)


def is_same_page(one: str, other: str) -> bool:
    return _place(one) == _place(other)


def without_way_back(asked: str, login_url: str) -> str:
    kept = [(name, value) for name, value in _fields(login_url) if not _leads_to(asked, login_url, value)]
    return urlsplit(login_url)._replace(query=urlencode(kept)).geturl()


def _fields(url: str) -> list[tuple[str, str]]:
    return parse_qsl(urlsplit(url).query, keep_blank_values=True)


def _place(url: str) -> tuple[str, list[tuple[str, str]]]:
    return unquote(urlsplit(url).path).strip("/"), sorted(_fields(url))


def _leads_to(asked: str, base: str, reference: str) -> bool:
    url = resolve(base, reference) if "/" in reference else None
    return url is not None and _place(url)[0] == _place(asked)[0]


def addresses_a_stranger(asked: str, response: Response) -> bool:
    """Whether a page may be what the site shows in place of an account's: it offers a sign-in, or is the front page."""
    front = f"{origin_of(response.url)}/"
    if is_same_page(response.url, front) and not is_same_page(asked, front):
        return True
    labels = map(label_of, response.css("a[href], button"))
    short_labels = (label for label in labels if len(label.split()) <= _MOST_LABEL_WORDS)
    return bool(response.css("input[type=password]")) or any(map(SIGN_IN_WORDS.search, short_labels))


def filling_of(page: Page) -> Filling:
    """Judge a page as the site sent it."""
    text = page.text
    has_scripts = page.document.css_first(_SCRIPTS) is not None
    if not (has_scripts or page.document.css_first(_OTHER_PAGES)):
        return "whole" if page.whole_text or page.content.css_first("img") else "empty"
    gaps = [node for node in page.content.css(_CONTAINERS) if _is_empty(node)] if has_scripts else []
    is_busy = bool(re.search(BUSY, text)) or page.content.css_first("[aria-busy=true]") is not None
    if len(text) < _BARE_PAGE:
        moves_on = page.document.css_first("meta[http-equiv=refresh i][content*=url i]") is not None
        return "empty" if len(text) < _LEAST_TEXT or gaps or is_busy or moves_on else "doubtful"
    if is_busy or (gaps and len(text) < BRIEF_PAGE):
        return "doubtful"
    named = {name for script in page.document.css(_SCRIPTS) for name in _QUOTED_NAME.findall(script.text())}
    return "doubtful" if any(node.tag in ("tbody", "main") or node.id in named for node in gaps) else "whole"


def shows_nothing(page: Page, text_as_sent: str) -> bool:
    """Judge a page as the browser left it: it is blank, is still loading, or its scripts have filled no gap."""
    if len(page.text) >= _BARE_PAGE:
        return False
    if not page.whole_text or re.search(BUSY, page.text):
        return True
    return page.text == text_as_sent and any(map(_is_empty, page.content.css(_CONTAINERS)))


def _is_empty(node: LexborNode) -> bool:
    return all(child.is_comment_node or (child.is_text_node and not child.text().strip()) for child in node.iter(True))
