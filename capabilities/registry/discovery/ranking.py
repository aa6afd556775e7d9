"""Score tools against a task. The weights were fitted to benchmarks/discovery/tuning, and rounded."""

import heapq
import math
import re
from collections import Counter
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import TYPE_CHECKING

from capabilities.codecs.tree import as_text
from capabilities.registry.discovery.inputs import extract_inputs
from capabilities.registry.discovery.query import QUOTED, ParsedQuery
from capabilities.registry.discovery.summaries import ToolIndex, ToolSummary, kind_of
from capabilities.registry.discovery.typed_values import names_in
from capabilities.registry.discovery.vocabulary import stem, telling_words, terms
from capabilities.web.text import words

if TYPE_CHECKING:
    from capabilities.registry.discovery.embedding import Vectors

Embed = Callable[[Sequence[str]], "Vectors"]
_SHORTLIST, _LOOKED_INTO = 60, 50
_UNSEEN_TOOLS = 30
"""Added to the count, so that a word is still rare in a workspace with one tool."""
_BY_WORDS = {"base": -3.0, "bm25": 7.0, "covered": 5.0, "meaning": 0.0, "site": 2.8, "fits": 1.5}
_BY_MEANING = {"base": -9.5, "bm25": 1.5, "covered": 0.5, "meaning": 23.0, "site": 2.5, "fits": 3.0}
_BY_LIKE_WORDS = {"of the task": 7.5, "of the title": 2.5}
_OWN_HEAD_START, _OUTCLASSED = 1.0, 5.0
_SURE, _CLEAR_LEAD = 4.0, 1.5
_MOST_WORDS = 30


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

    @property
    def confidence(self) -> float:
        return round(1 / (1 + math.exp(-self.score / 3)), 2)


def is_same_site(one: str, other: str) -> bool:
    """wikipedia.org stands for en.wikipedia.org too."""
    return one == other or one.endswith(f".{other}") or other.endswith(f".{one}")


def rank(
    wish: ParsedQuery, own: ToolIndex, public: ToolIndex, embed: Embed | None = None, site: str | None = None
) -> list[Match]:
    """The tools that fit or come near, best first. With `site`, only that site's."""
    search = _Scorer(wish, (own, public), embed, site)
    scores = {card: search.score(card) for shelf in (own, public) for card in search.shortlist(shelf)}
    likeliest = heapq.nlargest(_LOOKED_INTO, scores, scores.__getitem__)
    likeliest = [card for card in likeliest if scores[likeliest[0]] - scores[card] < _OUTCLASSED + 2]
    if embed and (asked_next := list(dict.fromkeys(word for card in likeliest for word in card.words))):
        embed(asked_next)  # which remembers them, so that a provider gets one request and not one for each tool
    matches = [search.match(card, scores[card]) for card in likeliest]
    matches = sorted((match for match in matches if match.score > 0), key=lambda match: -match.score)
    return [match for match in matches if matches[0].score - match.score < _OUTCLASSED]


def clear_winner(matches: Sequence[Match]) -> Match | None:
    """A public tool for the same site is no rival to the workspace's own."""
    best, *others = matches
    rivals = (m for m in others if best.tool.is_public or not (m.tool.is_public and m.tool.site == best.tool.site))
    return best if best.may_run and all(best.score - rival.score >= _CLEAR_LEAD for rival in rivals) else None


class _Scorer:
    def __init__(self, wish: ParsedQuery, shelves: Sequence[ToolIndex], embed: Embed | None, site: str | None) -> None:
        self._wish, self._shelves = wish, shelves
        self._count = sum(len(shelf.cards) for shelf in shelves)
        self._usual_length = sum(shelf.length for shelf in shelves) / max(self._count, 1) or 1
        self._named, self._only, text = self._sites(site)
        self._terms = set(terms(text))
        self._names = [name for name in names_in(text) if not all(map(self._frequency, terms(name)))]
        self._plain_terms = self._terms - set(terms(" ".join([*self._names, *(v.text for v in wish.values)])))
        self._words = [word for word in dict.fromkeys(telling_words(text)) if stem(word) in self._plain_terms][
            :_MOST_WORDS
        ]
        self._words = self._words or telling_words(text)[:_MOST_WORDS]
        self._embed = embed
        self._weights = _BY_MEANING if embed else _BY_WORDS
        self._closeness: dict[ToolSummary, float] = {}
        vector = embed([text or wish.text])[0] if embed else None
        for shelf in shelves:
            if vector is not None and shelf.vectors is not None:
                self._closeness |= zip(shelf.cards, (shelf.vectors @ vector).tolist(), strict=True)
        self._of_site = {
            site: fmean(self._closeness.get(card, 0) for card in cards)
            for shelf in shelves
            for site, cards in shelf.by_site.items()
        }

    def _sites(self, given: str | None) -> tuple[set[str], bool, str]:
        """The sites that the task names, whether no other will do, and the task without their names."""
        text, spoken = self._wish.text, words(QUOTED.sub("", self._wish.text))
        starts = [at for at in range(len(spoken)) if at == 0 or spoken[at - 1] not in ("about", "for", "mentioning")]
        phrases = {"".join(spoken[at : at + n]): spoken[at : at + n] for n in (1, 2, 3) for at in starts}
        brands = {site: brand for shelf in self._shelves for site, brand in shelf.brands.items()}
        by_brand = {site for site, brand in brands.items() if brand in phrases}
        hosts = [given] if given else self._wish.hosts
        by_host = {site for site in brands if any(is_same_site(site, host) for host in hosts)}
        for host in self._wish.hosts:
            text = re.sub(rf"(https?://)?(www\.)?{re.escape(host)}\S*", "", text, flags=re.I)
        for brand in {brands[site] for site in by_brand}:
            # A site may be called after what its tools are about.
            if not all(self._frequency(stem(word)) for word in phrases[brand]):
                text = re.sub(rf"\b{'.?'.join(phrases[brand])}\b", "", text, flags=re.I)
        is_bound = bool(given or by_host or (hosts and not by_brand))
        return by_host if is_bound else by_brand, is_bound, " ".join(text.split())

    def _frequency(self, term: str) -> int:
        return sum(len(shelf.by_term.get(term, ())) for shelf in self._shelves)

    def _rarity(self, term: str) -> float:
        frequency = self._frequency(term)
        return math.log(1 + (self._count + _UNSEEN_TOOLS - frequency + 0.5) / (frequency + 0.5))

    def _bm25(self, card: ToolSummary, term: str) -> float:
        count, length = card.counts[term], card.counts.total() / self._usual_length
        return self._rarity(term) * count * 2.2 / (count + 1.2 * (0.25 + 0.75 * length))

    def shortlist(self, shelf: ToolIndex) -> list[ToolSummary]:
        on_site = [card for site in sorted(self._named) for card in shelf.by_site.get(site, ())]
        if self._only:
            return on_site
        by_words = Counter[ToolSummary]()
        for term in sorted(self._terms):
            by_words.update(dict.fromkeys(shelf.by_term.get(term, ()), self._rarity(term)))
        closest = heapq.nlargest(_SHORTLIST, filter(self._closeness.get, shelf.cards), self._closeness.__getitem__)
        return list(dict.fromkeys([*(card for card, _ in by_words.most_common(_SHORTLIST)), *closest, *on_site]))

    def score(self, card: ToolSummary) -> float:
        shared, closeness = self._terms & card.counts.keys(), self._closeness.get(card, 0)
        is_named = card.site in self._named
        if shared == {"search"} and card.is_public and not is_named:
            shared = set()  # that does not say that a stranger's site is meant
        bm25 = sum(self._bm25(card, term) for term in shared)
        signs = {
            "base": 1,
            "bm25": bm25 / (bm25 + 8),
            "covered": len(shared & self._plain_terms) / (len(self._plain_terms) or 1),
            "meaning": 0.7 * closeness + 0.3 * self._of_site[card.site],
            "site": 1 if is_named else -1.5 * bool(self._named),
        }
        relevance = sum(self._weights[name] * sign for name, sign in signs.items())
        is_change = self._wish.orders_a_change(() if card.writes else card.title_terms)
        return relevance + self._by_action(card, is_change) + self._by_values(card)

    def match(self, card: ToolSummary, score: float) -> Match:
        """With the signs that cost too much to work out for every tool."""
        shared, is_named = self._terms & card.counts.keys(), card.site in self._named
        filled = extract_inputs(self._wish.text, card)
        is_complete = card.required.keys() <= filled.inputs.keys()
        # Between "top stories" and "search stories", the one that has a use for the task's other words.
        score += 1.2 * (is_complete and not filled.unused) - 1.2 * filled.would_mislead + self._by_like_words(card)
        score = max(score, 3) if is_named and not self._terms else score  # the site's name alone asks for its tools
        # A paraphrase is offered and not run: `succeeded` for another question would be a false success.
        is_plain = bool(shared & card.title_terms) and len(filled.unused) <= (0 if is_complete else 2)
        is_sure = score >= _SURE and is_plain and is_named >= bool(self._named)
        may_run = is_sure and not (card.writes or self._wish.orders_a_change(card.title_terms))
        reason = self._reason(shared, is_named, self._closeness.get(card, 0))
        head_start = _OWN_HEAD_START if score > 0 and not card.is_public else 0
        return Match(card, score + head_start, score >= self._weights["fits"], reason, may_run)

    def _by_like_words(self, card: ToolSummary) -> float:
        """How nearly each word on one side has a word of like meaning on the other."""
        if not (self._embed and self._words and card.words):
            return 0
        likeness = self._embed(card.words) @ self._embed(self._words).T
        of_the_title = likeness[: len(set(telling_words(card.title))) or 1].max(axis=1).mean()
        return float(
            _BY_LIKE_WORDS["of the task"] * likeness.max(axis=0).mean() + _BY_LIKE_WORDS["of the title"] * of_the_title
        )

    def _by_action(self, card: ToolSummary, is_change: bool) -> float:
        wanted = self._wish.action
        if not card.writes:
            return -5.0 * is_change
        if {wanted, card.action} == {"add", "remove"}:
            return -math.inf
        if card.verb in self._wish.verbs:
            return 1.5
        is_other = is_change and "write" not in (wanted, card.action) and wanted != card.action
        return -3.0 if wanted == "read" else -2.5 * is_other

    def _by_values(self, card: ToolSummary) -> float:
        """A date or an order number in the task speaks for the tools that take one."""
        given, taken = self._wish.values, {each.kind for each in card.kinds}
        score = sum((1.2 if v.kind == "number" else 1.8) * (1 if v.kind in taken else -1) for v in given[:4])
        score += 2.5 * any(v.kind == "code" and v.shape == k.shape for v in given for k in card.kinds)
        needed = [kind_of(slot) for slot in card.required.values()]
        score -= 1.5 * any(k and k.kind in ("code", "number") and k.kind not in {v.kind for v in given} for k in needed)
        texts = [as_text(slot.example) for slot in card.slots.values() if slot.type == "string" and not kind_of(slot)]
        if self._names:
            score += 2 if any(text[:1].isupper() for text in texts) else 0 if texts else -1.5
        return score

    def _reason(self, shared: Collection[str], is_named: bool, closeness: float) -> str:
        said = list(dict.fromkeys(word for word in words(self._wish.text) if stem(word) in shared))[:8]
        parts = ["the task is for its site"] * is_named + [f"it shares the words {', '.join(said)}"] * bool(said)
        parts += [f"it is close in meaning ({closeness:.2f})"] * (closeness > 0.2)
        return ", and ".join(parts) or "it takes the kind of value that the task gives"
