"""Recognise a request that sets a preference, such as a currency. It changes the visit, not the site."""

from capabilities import lexicon
from capabilities.effects.request_facts import RequestFacts, key_of
from capabilities.web.names import name_words
from capabilities.web.preferences import names_a_preference
from vault.recognition import names_credential

_CHOOSING = lexicon.word_set("effects.choosing")
_RETURN_FIELDS = lexicon.word_set("effects.return_fields")
_MOST_FIELDS = 2  # such as a country and its currency


def sets_a_preference(facts: RequestFacts) -> bool:
    """Whether a request picks a store, a region or the like for the rest of the visit, and says nothing else."""
    sent = [each for each in facts.fields if each.zone not in ("path", "headers")]
    names = [each.name for each in sent if not names_credential(each.name) and key_of(each) not in _RETURN_FIELDS]
    address = [word for segment in facts.fixed_segments[-2:] for word in name_words(segment)]
    address_names_one = any(map(names_a_preference, address))
    is_for_that = address_names_one and all(names_a_preference(word) or word in _CHOOSING for word in address[-2:])
    if facts.request.method != "GET":
        fields_name_one = bool(names) and all(map(names_a_preference, names)) and _CHOOSING.issuperset(address[-1:])
        return facts.response.status != 201 and len(names) <= _MOST_FIELDS and (is_for_that or fields_name_one)
    texts = {each.text for each in facts.fields}
    is_kept = any(names_a_preference(name) and value in texts for name, value in facts.cookies_set.items())
    switches = is_for_that and not _CHOOSING.isdisjoint(address[-2:]) and facts.was_redirected
    return (address_names_one or any(map(names_a_preference, names))) and (is_kept or switches)
