"""Read the words of tasks and titles: their stems, and what their verbs ask for."""

from functools import lru_cache
from typing import Literal, get_args

import snowballstemmer

from capabilities import lexicon
from capabilities.web.text import words

Intent = Literal["read", "add", "remove", "change", "write"]
"""`write` is any write that is none of the other three."""

STOP_WORDS = lexicon.word_set("task_words.stop_words")
DRASTIC = lexicon.word_set("task_words.drastic_words")
_INTENTS: dict[str, Intent] = {
    verb: intent for intent in get_args(Intent) for verb in lexicon.entries(f"task_words.{intent}_verbs")
}
_WRITE_VERBS = {verb for verb, intent in _INTENTS.items() if intent != "read"}
_PREFIXED_VERBS = frozenset(
    prefix + verb
    for prefix in lexicon.entries("task_words.change_prefixes")
    for verb in _WRITE_VERBS | lexicon.word_set("task_words.prefixed_only_verbs")
)
_SEARCH_VERBS = lexicon.word_set("task_words.search_verbs")


def intent_of(verb: str) -> Intent | None:
    return _INTENTS.get(verb) or ("change" if verb in _PREFIXED_VERBS else None)


@lru_cache(maxsize=50_000)
def stem(word: str) -> str:
    # A stemmer keeps state, so threads cannot share one.
    return "search" if word in _SEARCH_VERBS else str(snowballstemmer.stemmer("english").stemWord(word))


def content_words(text: str) -> list[str]:
    return [word for word in words(text) if word not in STOP_WORDS and not any(map(str.isdigit, word))]


def terms(text: str) -> list[str]:
    return [stem(word) for word in content_words(text)]
