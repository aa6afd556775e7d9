"""Read a site's answer to a password or a code."""

import re
from urllib.parse import urlsplit

from capabilities.codecs.tree import leaves
from capabilities.replay.error_responses import LOGIN_WORDS, asks_for_password, detect_error
from capabilities.web.messages import Response
from capabilities.web.page import TEXT_FIELDS
from vault.recognition import CODE_NAME, USERNAME_NAME

_SECOND_FACTOR = re.compile(r"otp|mfa|2fa|two.?factor|second.?factor", re.IGNORECASE)
_DEMAND = re.compile(r"requir|need|challenge|pending", re.IGNORECASE)


def asks_for_code(response: Response) -> bool:
    if response.format == "json":
        said = (f"{path[-1]} {value}" for path, value in leaves(response.json) if path and value)
        return any(_SECOND_FACTOR.search(each[:100]) and _DEMAND.search(each[:100]) for each in said)
    if response.format != "html":
        return False
    # A page with many fields is a page of the site, whatever one of them is called.
    fields = response.page.document.css("input:not([type=hidden], [type=checkbox], [type=submit], [type=search])")
    return (
        len(fields) < 3
        and any(
            field.attributes.get("autocomplete") == "one-time-code"
            or re.search(CODE_NAME, field.attributes.get("name") or "", re.IGNORECASE)
            for field in fields
        )
        and not (len(fields) > 1 and asks_for_password(response))
    )


def _asks_who(response: Response) -> bool:
    """The first page of a sign-in that asks for the name and the password in turn."""
    if response.format != "html":
        return False
    page = response.page
    names = [
        field.attributes.get("name") or "" for field in page.document.css(f"form[method=post i] :is({TEXT_FIELDS})")
    ]
    is_named = len(names) == 1 and re.search(USERNAME_NAME, names[0], re.IGNORECASE)
    return bool(is_named and LOGIN_WORDS.search(f"{page.title} {urlsplit(page.url).path} {page.text[:100]}"))


def is_refusal(response: Response, was_redirected: bool) -> bool:
    """After a redirect, an error is about the page that it led to, and says nothing of the login."""
    symptom = detect_error(response)
    if was_redirected:
        return (symptom is not None and symptom.code == "login_required") or _asks_who(response)
    refusing = ("login_required", "site_refused", "error_page")
    return asks_for_password(response) or (symptom is not None and symptom.code in refusing)
