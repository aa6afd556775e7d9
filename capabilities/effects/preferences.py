"""Tell a visitor's standing choices, such as a store or a currency, by their names."""

import re

from vault.recognition import is_credential, looks_random

_CHOICE = re.compile(
    r"(?:^|[^a-z]|set|user|selected|current|preferred|my)"
    r"(store|shop|branch|warehouse|region|country|market|location|city|zip|postcode|postal|currency|cur|locale|"
    r"language|lang|units?|timezone|tz)(?:$|[^a-z]|id|code)"
)
_LONGEST_CHOICE = 60


def names_a_preference(name: str) -> bool:
    return bool(_CHOICE.search(name.lower()))


def is_plain_cookie(name: str, value: str) -> bool:
    return len(value) <= _LONGEST_CHOICE and not (looks_random(value) or is_credential(name, "x" * 20))


def is_preference_cookie(name: str, value: str) -> bool:
    return names_a_preference(name) and is_plain_cookie(name, value)
