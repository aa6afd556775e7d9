"""Tell a sign-in from the other requests that carry a password, which are writes."""

import base64
import re
from collections.abc import Collection, Container

from capabilities import lexicon
from capabilities.effects.classification import destroys
from capabilities.effects.request_facts import RequestFacts
from capabilities.web.fields import is_password
from capabilities.web.messages import Request
from capabilities.web.names import name_words
from vault.recognition import split_scheme

_ENDPOINT = re.compile(f"({lexicon.alternatives('sign_in_requests.endpoints')})( php| aspx)?")
_OTHER_USE = re.compile(lexicon.alternatives("sign_in_requests.other_uses"))
_STILL_A_SIGN_IN = re.compile(lexicon.alternatives("sign_in_requests.despite_other_uses"))
_NEW_PASSWORD = re.compile(lexicon.alternatives("sign_in_requests.new_password"), re.IGNORECASE)
_PURPOSE_FIELDS = lexicon.word_set("sign_in_requests.purpose_fields")


def is_part_of_sign_in(facts: RequestFacts, passwords: Collection[str]) -> bool:
    """Judged from the request alone, before it is sent."""
    if facts.request.method != "POST" or is_other_use_of_a_password(facts):
        return False
    if _ENDPOINT.fullmatch(" ".join(name_words(facts.last_segment))):
        return True
    return not destroys(facts) and any(each.text in passwords for each in facts.fields if each.zone != "headers")


def is_other_use_of_a_password(facts: RequestFacts, password_names: Container[str] = ()) -> bool:
    """Signing up and changing a password are writes, and must never be replayed as a sign-in."""
    passwords = [each for each in facts.fields if is_password(each, password_names) and each.text != "password"]
    if len(passwords) > 1 or any(_NEW_PASSWORD.search(each.name) for each in passwords):
        return True
    purpose = purpose_of(facts)
    says_so = _OTHER_USE.search(purpose) and not _STILL_A_SIGN_IN.search(purpose)
    return bool(says_so) or facts.request.method not in ("GET", "POST")


def purpose_of(facts: RequestFacts) -> str:
    """The words at the end of its path, and in the fields that name its action."""
    stated = (each.text for each in facts.fields if each.name in _PURPOSE_FIELDS)
    return " ".join(name_words(" ".join([*facts.path[-2:], *stated])))


def basic_login(request: Request) -> dict[str, str] | None:
    """The username and password in an HTTP Basic header, or None if there is no such header."""
    scheme, encoded = split_scheme(request.header("authorization"))
    if scheme.lower() != "basic ":
        return None
    try:
        username, _, password = base64.b64decode(encoded, validate=True).decode().partition(":")
    except ValueError:
        return {}
    return {name: value for name, value in (("username", username), ("password", password)) if value}
