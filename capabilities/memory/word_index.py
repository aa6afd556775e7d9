"""Find memories by their words, in a time that does not grow with their number.

Of each word, only the newest memories are read. So an old memory is found by any word that is rare, and may be missed
by a query in which every word is common. The databases' own full-text indexes rank every match, and have no such bound.
"""

import hashlib
import heapq
import math
import re
import unicodedata
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, groupby, pairwise

import snowballstemmer
from sqlalchemy import Connection, insert, select

from capabilities.memory.addresses import without_addresses
from capabilities.memory.memory import Memory
from capabilities.registry.discovery.vocabulary import STOP_WORDS, stem
from capabilities.store.tables import memory_terms
from capabilities.web.text import contains, words

NEWEST_PER_WORD = 200
_MOST_CANDIDATES = 200
_MOST_QUERY_TERMS = 40
_LONGEST_STEMMED = 40
_IDEOGRAPH, _CYRILLIC = re.compile(r"[\u3400-\u9fff]"), re.compile(r"[\u0430-\u044f]")
_FOLDED_SHORT_I = re.compile("(?<=[еиоы])и$")  # dropping accents has changed these endings


@dataclass(frozen=True)
class WordMatches:
    candidates: list[str]
    weights: Mapping[str, float]
    """The query's terms. A rare one weighs more."""
    host_terms: Mapping[str, Sequence[str]]
    """For each of the query's hosts, the terms that count only for a memory which names that host."""

    def likeness(self, memory: Memory) -> float:
        """The share of the query that the memory has, by weight."""
        text = memory.searched_text
        shared = self.weights.keys() & terms_of(text)
        if bound := {term for terms in self.host_terms.values() for term in terms if term in shared}:
            named = {term for host, terms in self.host_terms.items() if contains(text, host) for term in terms}
            shared -= bound - named
        return sum(self.weights[term] for term in shared) / sum(self.weights.values()) if shared else 0.0


def terms_of(text: str) -> list[str]:
    """Discovery's stems, and also numbers, since "account 4471" is the kind of thing that is remembered."""
    found, ideographs = [], []
    for word in words(text):
        runs = [(False, word)] if word.isascii() else [(wide, "".join(run)) for wide, run in groupby(word, _is_wide)]
        for is_wide, run in runs:
            if is_wide:  # such scripts have no spaces, and one ideograph may be a word
                found += [first + second for first, second in pairwise(run)] or [run]
                ideographs += _IDEOGRAPH.findall(run)
            elif run not in STOP_WORDS:
                found.append(_stem(run) if run.isalpha() and len(run) <= _LONGEST_STEMMED else run)
    return list(dict.fromkeys([*found, *ideographs]))


def _is_wide(character: str) -> bool:
    return unicodedata.east_asian_width(character) == "W"


def _stem(word: str) -> str:
    if not _CYRILLIC.match(word):
        return stem(word)
    return str(snowballstemmer.stemmer("russian").stemWord(_FOLDED_SHORT_I.sub("й", word)))


def _key(workspace_id: str, scope: str, term: str) -> int:
    digest = hashlib.blake2b(f"{workspace_id} {scope} {term}".encode(), digest_size=8).digest()
    return int.from_bytes(digest) >> 1


def keys_of(workspace_id: str, memory: Memory) -> set[int]:
    return {_key(workspace_id, memory.scope, term) for term in terms_of(memory.searched_text)}


def merged_key(workspace_id: str, digest: str) -> int:
    """The key that leads from a text to the memory that it was merged into. No query has it."""
    return _key(workspace_id, "merged", digest)


def stored_keys(connection: Connection, memory_id: str) -> set[int]:
    return set(connection.scalars(select(memory_terms.c.term).filter_by(memory_id=memory_id)))


def extend(connection: Connection, memory_id: str, keys: set[int]) -> None:
    add(connection, {memory_id: keys - stored_keys(connection, memory_id)})


def add(connection: Connection, keys_by_id: Mapping[str, set[int]]) -> None:
    if rows := [{"term": key, "memory_id": memory_id} for memory_id, keys in keys_by_id.items() for key in keys]:
        connection.execute(insert(memory_terms), rows)


def search(connection: Connection, workspace_id: str, query: str, scopes: Sequence[str]) -> WordMatches:
    wording, hosts = without_addresses(query)
    own = terms_of(wording)
    host_terms = {host: [term for term in terms_of(host) if term not in own] for host in hosts}
    terms = list(dict.fromkeys(chain(own, *host_terms.values())))[:_MOST_QUERY_TERMS]
    term_of = {_key(workspace_id, scope, term): term for term in terms for scope in scopes}
    postings = [(term_of[key], memory_id) for key, memory_id in _newest_postings(connection, list(term_of))]
    counts = Counter(term for term, _ in postings)
    # A word that no memory has tells none of them apart, so it weighs as little as a common one.
    weights = {term: math.log(1 + 5 * NEWEST_PER_WORD / (counts[term] or NEWEST_PER_WORD)) for term in terms}
    totals: dict[str, float] = {}
    for term, memory_id in postings:
        totals[memory_id] = totals.get(memory_id, 0) + weights[term]
    candidates = heapq.nlargest(_MOST_CANDIDATES, totals, key=lambda each: (totals[each], each))
    return WordMatches(candidates, weights, host_terms)


def _newest_postings(connection: Connection, keys: list[int]) -> list[tuple[int, str]]:
    if not keys:
        return []
    if connection.dialect.name == "postgresql":
        # Its statistics may take a common word for a rare one, and it would then read and sort all of that word's rows.
        connection.exec_driver_sql("SET LOCAL enable_sort = off")
        newest = f"SELECT memory_id FROM memory_terms WHERE term = key ORDER BY memory_id DESC LIMIT {NEWEST_PER_WORD}"
        statement = f"SELECT key, memory_id FROM unnest(ARRAY{keys}::bigint[]) AS key, LATERAL ({newest}) AS newest"
    else:
        newest = f"ORDER BY memory_id DESC LIMIT {NEWEST_PER_WORD}"
        parts = (
            f"SELECT * FROM (SELECT term, memory_id FROM memory_terms WHERE term = {key} {newest})" for key in keys
        )
        statement = " UNION ALL ".join(parts)
    return [(key, memory_id) for key, memory_id in connection.exec_driver_sql(statement).all()]
