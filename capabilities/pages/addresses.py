"""Which addresses a one-off read may open. A GET can change a site too."""

from urllib.parse import parse_qsl, urlencode, urlsplit, urlunsplit

from capabilities.effects.classification import is_plain_read
from capabilities.effects.links import may_change_something
from capabilities.errors import Problem
from capabilities.web.messages import Request
from capabilities.web.urls import without_query
from vault.recognition import is_credential


def may_write(url: str, *, is_signed_in: bool) -> bool:
    """Whether opening the address may change the site.

    A command needs something to act on: an account, a query or an id. For a stranger, /wiki/Star is only a page, and a
    token only admits to a file.
    """
    if not is_plain_read(Request("GET", url)):
        return True
    if is_signed_in:
        return may_change_something(url)
    parts = urlsplit(url)
    has_a_target = bool(parts.query) or any(map(str.isdecimal, parts.path))
    return has_a_target and may_change_something(without_tokens(url))


def at_origin(origin: str, url: str) -> str:
    return urlunsplit((*urlsplit(origin)[:2], *urlsplit(url)[2:]))


def without_tokens(url: str) -> str:
    parts = urlsplit(url)
    fields = [each for each in parse_qsl(parts.query, keep_blank_values=True) if not is_credential(*each)]
    return parts._replace(query=urlencode(fields)).geturl()


def not_a_read(url: str, *, is_signed_in: bool) -> Problem:
    advice = "Open it with unbrowse_browse_open"
    if is_signed_in and not may_write(url, is_signed_in=False):
        advice += ", or read it signed out, with `fresh`"
    return Problem("not_a_read", f"{without_query(url)[:200]} may change something, so it was not opened. {advice}.")
