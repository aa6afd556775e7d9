"""Tell a visitor's preferences, such as a store or a currency, by their names."""

import re

from capabilities import lexicon
from vault.recognition import is_credential, looks_random

_PREFERENCE = re.compile(
    f"(?:^|[^a-z]|{lexicon.alternatives('effects.before_a_preference')})"
    f"({lexicon.alternatives('effects.preferences')})(?:$|[^a-z]|id|code)"
)
_LONGEST_VALUE = 60  # a longer cookie holds state, not a choice


def names_a_preference(name: str) -> bool:
    return bool(_PREFERENCE.search(name.lower()))


def is_plain_cookie(name: str, value: str) -> bool:
    return len(value) <= _LONGEST_VALUE and not (looks_random(value) or is_credential(name, "x" * 20))


def is_preference_cookie(name: str, value: str) -> bool:
    return names_a_preference(name) and is_plain_cookie(name, value)
