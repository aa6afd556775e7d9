"""Score tools against a task. The weights were fitted to benchmarks/discovery, without its held-out set.

The names of a tool's outputs count, since they put the right tool first for about 3 more tasks in 100. Two rerankers
(ms-marco-MiniLM-L6-v2 and mmarco-mMiniLMv2) and likeness to earlier tasks gained nothing in English and little in other
languages, so neither is used.
"""

import heapq
import math
import re
from collections import Counter
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from statistics import fmean
from typing import TYPE_CHECKING

from capabilities import lexicon
from capabilities.codecs.tree import as_text
from capabilities.registry.discovery.inputs import extract_inputs
from capabilities.registry.discovery.query import QUOTED, ParsedQuery
from capabilities.registry.discovery.summaries import ToolIndex, ToolSummary, typed_example
from capabilities.registry.discovery.typed_values import names_in
from capabilities.registry.discovery.vocabulary import content_words, stem, terms
from capabilities.registry.discovery.write_intent import is_write_wanted
from capabilities.web.text import squeeze, words

if TYPE_CHECKING:
    from capabilities.registry.discovery.embedding import Vectors

Embed = Callable[[Sequence[str]], "Vectors"]


@dataclass(frozen=True, kw_only=True)
class Weights:
    base: float
    site: float
    least_to_fit: float
    bm25: float = 0
    coverage: float = 0
    """Of the share of the task's terms that the tool has."""
    output_coverage: float = 0
    similarity: float = 0
    site_similarity: float = 0
    word_similarity: float = 0
    values: float = 1
    """Of the task's names, numbers and codes, which are found by the rules of English."""


BY_WORDS = Weights(base=-3, site=2.8, least_to_fit=1.5, bm25=7, coverage=5, output_coverage=10)
BY_MEANING = Weights(base=-7.5, site=2.4, least_to_fit=2.6, similarity=13, site_similarity=1, word_similarity=11)
ACROSS_LANGUAGES = Weights(base=-34.5, site=1.3, least_to_fit=2.3, similarity=45, site_similarity=10, values=0.3)
_BM25_K1, _BM25_B = 1.2, 0.75
_BM25_HALF_SCORE = 8
# Added to the count of tools, so that a word is still rare in a workspace with one tool.
_UNSEEN_TOOLS = 30
# A shared word counts no more than a near one, or one such word would outweigh all that the task goes on to say.
_MOST_WORD_SIMILARITY = 0.5
_OTHER_SITE_NAMED = -1.5
_READ_FOR_A_CHANGE, _WRITE_FOR_A_READ, _OTHER_KIND_OF_WRITE, _SAME_VERB = -5.0, -3.0, -2.5, 1.5
_NUMBER, _OTHER_TYPED_VALUE, _CODE_OF_SAME_SHAPE, _MISSING_ID = 1.2, 1.8, 2.5, -1.5
_TAKES_A_NAME, _TAKES_NO_TEXT = 2, -1.5
_USES_THE_WHOLE_TASK, _WOULD_MISLEAD = 1.2, -1.2
_SITE_NAME_ALONE = 3
_OWN_TOOL = 1.0

# A tool this far behind the best is not shown. The costly signals may make up for a little more.
_MOST_BEHIND, _COSTLY_SIGNALS_MARGIN = 4.0, 3
_LEAST_TO_RUN, _CLEAR_LEAD = 4.0, 1.5
_MOST_UNUSED_WORDS = 2
_NOTABLE_SIMILARITY = 0.2
# These bound the work for one task.
_SHORTLIST, _FULLY_SCORED, _MOST_WORDS, _MOST_VALUES = 60, 50, 30, 4
_BEFORE_A_SUBJECT = lexicon.word_set("task_words.before_a_subject")


@dataclass(frozen=True)
class Match:
    tool: ToolSummary
    score: float
    """Above zero."""
    fits: bool
    """Otherwise it is only near the task: worth a look, but neither recommended nor offered."""
    reason: str
    may_run: bool
    """It reads, the task asks for no change, and the two have enough in common for a run with no question."""
    needs_a_read_beside_it: bool = False
    """It writes, and the task does not say whether it asks for that."""

    @property
    def confidence(self) -> float:
        return round(1 / (1 + math.exp(-self.score / 3)), 2)


def is_same_site(one: str, other: str) -> bool:
    """Whether one host is the other or lies under it: wikipedia.org stands for en.wikipedia.org too."""
    return one == other or one.endswith(f".{other}") or other.endswith(f".{one}")


def rank(
    query: ParsedQuery,
    own: ToolIndex,
    public: ToolIndex,
    embed: Embed | None = None,
    site: str | None = None,
    weights: Weights = BY_WORDS,
) -> list[Match]:
    """List the tools that fit or come near, best first. With `site`, only that site's."""
    scorer = _Scorer(query, (own, public), embed, site, weights)
    scores = {tool: scorer.quick_score(tool) for index in (own, public) for tool in scorer.shortlist(index)}
    best = heapq.nlargest(_FULLY_SCORED, scores, scores.__getitem__)
    best = [tool for tool in best if scores[best[0]] - scores[tool] < _MOST_BEHIND + _COSTLY_SIGNALS_MARGIN]
    if embed and weights.word_similarity and (tool_words := list(dict.fromkeys(w for t in best for w in t.words))):
        embed(tool_words)  # which remembers them, so that a provider gets one request and not one for each tool
    matches = [scorer.match(tool, scores[tool]) for tool in best]
    least = max([_MOST_BEHIND, *(match.score for match in matches)]) - _MOST_BEHIND
    matches = best_first([match for match in matches if match.score > least])
    if matches and all(match.needs_a_read_beside_it for match in matches):
        site_tools = [*own.by_site.get(matches[0].tool.site, ()), *public.by_site.get(matches[0].tool.site, ())]
        if reads := [tool for tool in site_tools if not tool.writes]:
            nearest = max(reads, key=scorer.quick_score)
            score = matches[-1].score / 2
            matches.append(Match(nearest, score, fits=False, reason="it reads the same site", may_run=False))
    return matches


def to_offer(matches: Sequence[Match], limit: int) -> list[Match]:
    """Take the first matches. For a task that may only read, one of them reads, or there are none."""
    first = list(matches[:limit])
    if not all(match.needs_a_read_beside_it for match in first):
        return first
    read = next((match for match in matches if not match.tool.writes), None)
    return [*first[: limit - 1], read] if read else []


def best_first(matches: Collection[Match]) -> list[Match]:
    """Sort by score, with page readers behind the other reads of their site that fit."""
    taught = [each for each in matches if each.fits and not (each.tool.is_page_reader or each.tool.writes)]
    lowest = {each.tool.site: each.score for each in sorted(taught, key=lambda each: -each.score)}
    lowered = [
        replace(each, score=min(each.score, lowest.get(each.tool.site, math.inf))) if each.tool.is_page_reader else each
        for each in matches
    ]
    return sorted(lowered, key=lambda each: (-each.score, each.tool.is_page_reader))


def clear_winner(matches: Sequence[Match]) -> Match | None:
    """Return the best match if it may run and is well ahead. Its site's public tools and page readers yield."""
    best, *rivals = matches
    if not best.tool.is_page_reader:
        rivals = [each for each in rivals if not (each.tool.is_page_reader and each.tool.site == best.tool.site)]
    if not best.tool.is_public:
        rivals = [each for each in rivals if not (each.tool.is_public and each.tool.site == best.tool.site)]
    return best if best.may_run and all(best.score - rival.score >= _CLEAR_LEAD for rival in rivals) else None


class _Scorer:
    """Scores tools against one task."""

    def __init__(
        self, query: ParsedQuery, indexes: Sequence[ToolIndex], embed: Embed | None, site: str | None, weights: Weights
    ) -> None:
        self._query = query
        self._indexes = indexes
        self._embed = embed
        self._weights = weights
        self._tool_count = sum(len(index.tools) for index in indexes)
        self._mean_length = sum(index.total_terms for index in indexes) / max(self._tool_count, 1) or 1
        self._named_sites, self._only_named_sites, text = self._find_sites(site)
        self._terms = set(terms(text))
        self._unknown_names = [name for name in names_in(text) if not all(map(self._frequency, terms(name)))]
        values = [*self._unknown_names, *(value.text for value in query.values)]
        self._plain_terms = self._terms - set(terms(" ".join(values)))
        plain_words = [word for word in dict.fromkeys(content_words(text)) if stem(word) in self._plain_terms]
        self._words = (plain_words or content_words(text))[:_MOST_WORDS]
        self._similarity: dict[ToolSummary, float] = {}
        self._site_similarity: dict[str, float] = {}
        vector = embed([text or query.text])[0] if embed else None
        for index in indexes:
            if vector is not None and index.vectors is not None:
                self._similarity |= zip(index.tools, (index.vectors @ vector).tolist(), strict=True)
            for host, tools in index.by_site.items():
                self._site_similarity[host] = fmean(self._similarity.get(tool, 0) for tool in tools)

    def _find_sites(self, given: str | None) -> tuple[set[str], bool, str]:
        """Return the sites that the task names, whether no other will do, and the task without their names."""
        text = self._query.text
        phrases = _possible_brands(text)
        brands = {site: brand for index in self._indexes for site, brand in index.brands.items()}
        by_brand = {site for site, brand in brands.items() if brand in phrases}
        hosts = [given] if given else self._query.hosts
        by_host = {site for site in brands if any(is_same_site(site, host) for host in hosts)}
        for host in self._query.hosts:
            text = re.sub(rf"(https?://)?(www\.)?{re.escape(host)}\S*", "", text, flags=re.I)
        for brand in {brands[site] for site in by_brand}:
            # A site may be called after what its tools are about.
            if not all(self._frequency(stem(word)) for word in phrases[brand]):
                text = re.sub(rf"\b{'.?'.join(phrases[brand])}\b", "", text, flags=re.I)
        if given or by_host or (hosts and not by_brand):
            return by_host, True, squeeze(text)
        return by_brand, False, squeeze(text)

    def _frequency(self, term: str) -> int:
        return sum(len(index.by_term.get(term, ())) for index in self._indexes)

    def _idf(self, term: str) -> float:
        frequency = self._frequency(term)
        return math.log(1 + (self._tool_count + _UNSEEN_TOOLS - frequency + 0.5) / (frequency + 0.5))

    def _bm25(self, tool: ToolSummary, term: str) -> float:
        count = tool.term_counts[term]
        length = tool.term_counts.total() / self._mean_length
        return self._idf(term) * count * (_BM25_K1 + 1) / (count + _BM25_K1 * (1 - _BM25_B + _BM25_B * length))

    def shortlist(self, index: ToolIndex) -> list[ToolSummary]:
        on_named_sites = [tool for site in sorted(self._named_sites) for tool in index.by_site.get(site, ())]
        if self._only_named_sites:
            return on_named_sites
        idf_sums = Counter[ToolSummary]()
        for term in sorted(self._terms):
            tools = [*index.by_term.get(term, ()), *index.by_output_term.get(term, ())]
            idf_sums.update(dict.fromkeys(tools, self._idf(term)))
        by_words = [tool for tool, _ in idf_sums.most_common(_SHORTLIST)]
        embedded = filter(self._similarity.get, index.tools)
        by_meaning = heapq.nlargest(_SHORTLIST, embedded, self._similarity.__getitem__)
        return list(dict.fromkeys([*by_words, *by_meaning, *on_named_sites]))

    def quick_score(self, tool: ToolSummary) -> float:
        shared = self._terms & tool.term_counts.keys()
        is_named = tool.site in self._named_sites
        if shared == {"search"} and tool.is_public and not is_named:
            shared = set()  # that does not say that a stranger's site is meant
        bm25 = sum(self._bm25(tool, term) for term in shared)
        coverage = len(shared & self._plain_terms) / (len(self._plain_terms) or 1)
        output_coverage = len(tool.output_terms & self._plain_terms) / (len(self._plain_terms) or 1)
        weights = self._weights
        score = weights.base + weights.bm25 * (bm25 / (bm25 + _BM25_HALF_SCORE))
        score += weights.coverage * coverage + weights.output_coverage * output_coverage
        score += weights.similarity * self._similarity.get(tool, 0)
        score += weights.site_similarity * self._site_similarity[tool.site]
        if self._named_sites:
            score += weights.site * (1 if is_named else _OTHER_SITE_NAMED)
        return score + self._intent_score(tool) + weights.values * self._value_score(tool)

    def match(self, tool: ToolSummary, quick_score: float) -> Match:
        """Complete a score with the signals that cost too much to work out for every tool."""
        shared = self._terms & tool.term_counts.keys()
        is_named = tool.site in self._named_sites
        extracted = extract_inputs(self._query.text, tool)
        is_complete = tool.required.keys() <= extracted.inputs.keys()
        score = quick_score + self._word_similarity_score(tool)
        if is_complete and not extracted.unused:  # which tells "top stories" from "search stories"
            score += _USES_THE_WHOLE_TASK
        if extracted.would_mislead:
            score += self._weights.values * _WOULD_MISLEAD
        if is_named and not self._terms and score > -math.inf:
            score = max(score, _SITE_NAME_ALONE)
        # A paraphrase is offered and not run: `succeeded` for another question would be a false success.
        most_unused = 0 if is_complete else _MOST_UNUSED_WORDS
        is_plain = bool(shared & tool.title_terms) and len(extracted.unused) <= most_unused
        is_sure = score >= _LEAST_TO_RUN and is_plain and (is_named or not self._named_sites)
        may_run = is_sure and not (tool.writes or self._query.orders_a_change(tool.title_terms))
        fits = score >= self._weights.least_to_fit
        if score > 0 and not (tool.is_public or tool.is_page_reader):
            score += _OWN_TOOL
        is_in_doubt = tool.writes and is_write_wanted(self._query, tool) == "perhaps"
        return Match(tool, score, fits, self._reason(tool, shared), may_run, is_in_doubt)

    def _word_similarity_score(self, tool: ToolSummary) -> float:
        """Score how nearly each word of the task has a word of like meaning in the tool."""
        if not (self._embed and self._weights.word_similarity and self._words and tool.words):
            return 0
        nearest = (self._embed(tool.words) @ self._embed(self._words).T).max(axis=0)
        return self._weights.word_similarity * float(nearest.clip(max=_MOST_WORD_SIMILARITY).mean())

    def _intent_score(self, tool: ToolSummary) -> float:
        wanted = self._query.intent
        if not tool.writes:
            return _READ_FOR_A_CHANGE if self._query.orders_a_change(tool.title_terms) else 0
        if {wanted, tool.intent} == {"add", "remove"} or is_write_wanted(self._query, tool) == "no":
            return -math.inf
        if tool.verb in self._query.verbs:
            return _SAME_VERB
        if wanted == "read":
            return _WRITE_FOR_A_READ
        is_other_kind = wanted != tool.intent and "write" not in (wanted, tool.intent)
        return _OTHER_KIND_OF_WRITE if is_other_kind and self._query.orders_a_change() else 0

    def _value_score(self, tool: ToolSummary) -> float:
        """Score the task's dates, numbers, codes and names, which speak for the tools that take one."""
        values = self._query.values
        kinds_taken = {example.kind for example in tool.typed_examples}
        score = 0.0
        for value in values[:_MOST_VALUES]:
            weight = _NUMBER if value.kind == "number" else _OTHER_TYPED_VALUE
            score += weight if value.kind in kinds_taken else -weight
        code_shapes = {value.shape for value in values if value.kind == "code"}
        if any(example.shape in code_shapes for example in tool.typed_examples):
            score += _CODE_OF_SAME_SHAPE
        kinds_required = {example.kind for example in map(typed_example, tool.required.values()) if example}
        if (kinds_required & {"code", "number"}) - {value.kind for value in values}:
            score += _MISSING_ID
        if self._unknown_names:
            text_slots = [slot for slot in tool.slots.values() if slot.type == "string" and not typed_example(slot)]
            if not text_slots:
                score += _TAKES_NO_TEXT
            elif any(as_text(slot.example)[:1].isupper() for slot in text_slots):
                score += _TAKES_A_NAME
        return score

    def _reason(self, tool: ToolSummary, shared_terms: Collection[str]) -> str:
        reasons = []
        if tool.site in self._named_sites:
            reasons.append("the task is for its site")
        if shared := [word for word in dict.fromkeys(words(self._query.text)) if stem(word) in shared_terms]:
            reasons.append(f"it shares the words {', '.join(shared[:8])}")
        if (similarity := self._similarity.get(tool, 0)) > _NOTABLE_SIMILARITY:
            reasons.append(f"it is close in meaning ({similarity:.2f})")
        return ", and ".join(reasons) or "it takes the kind of value that the task gives"


def _possible_brands(task: str) -> dict[str, list[str]]:
    """Each run of up to three words that may name a site, by its spelling without spaces."""
    task_words = words(QUOTED.sub("", task))
    starts = [at for at in range(len(task_words)) if at == 0 or task_words[at - 1] not in _BEFORE_A_SUBJECT]
    runs = (task_words[start : start + length] for length in (1, 2, 3) for start in starts)
    return {"".join(run): run for run in runs}
