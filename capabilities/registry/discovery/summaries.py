"""What discovery knows of a tool, and of a workspace's tools together."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Self

from capabilities.basics import PUBLIC_PREFIX
from capabilities.codecs.tree import as_text
from capabilities.harness.model import Harness, Slot
from capabilities.registry.discovery.typed_values import TypedValue, as_typed
from capabilities.registry.discovery.vocabulary import Intent, action_of, telling_words, terms
from capabilities.web.text import words

if TYPE_CHECKING:
    from capabilities.registry.discovery.embedding import Vectors

_SECOND_LEVELS = frozenset(words("ac co com edu gov net or org"))
_MOST_WORDS = 40


def brand_of(site: str) -> str:
    """The word that people call a site by: wikipedia for en.wikipedia.org. An address has none."""
    labels = re.sub(r":\d+$", "", site).split(".")
    labels = labels[:-2] if len(labels) > 2 and labels[-2] in _SECOND_LEVELS else labels[:-1] or labels
    return "" if labels[-1].isdigit() or "[" in site else "".join(words(labels[-1]))


def spaced(name: str) -> str:
    return re.sub(r"_|(?<=[a-z])(?=[A-Z])", " ", name).lower()


def kind_of(slot: Slot) -> TypedValue | None:
    if slot.type in ("integer", "number"):
        return TypedValue("number", as_text(slot.example), 0, 0)
    return as_typed(as_text(slot.example)) if slot.type == "string" else None


@dataclass(frozen=True, eq=False)
class ToolSummary:
    id: str
    site: str
    title: str
    description: str
    slots: Mapping[str, Slot]
    writes: bool

    @classmethod
    def of(cls, capability_id: str, harness: Harness) -> Self:
        about = harness.metadata
        return cls(capability_id, about.site, about.title, about.description, harness.inputs, bool(harness.writes))

    @property
    def is_public(self) -> bool:
        return self.id.startswith(PUBLIC_PREFIX)

    @cached_property
    def required(self) -> dict[str, Slot]:
        return {name: slot for name, slot in self.slots.items() if slot.is_required}

    @cached_property
    def title_terms(self) -> frozenset[str]:
        return frozenset(terms(self.title))

    @cached_property
    def counts(self) -> Counter[str]:
        """The title counts twice."""
        names = spaced(" ".join([self.id.rpartition(".")[2], *self.required]))
        return Counter(terms(f"{self.title} {self.title} {self.description} {names}"))

    @cached_property
    def words(self) -> list[str]:
        """The title's come first."""
        return list(dict.fromkeys(telling_words(self.texts[0])))[:_MOST_WORDS]

    @property
    def verb(self) -> str:
        return next(iter(words(self.title)), "")

    @property
    def action(self) -> Intent:
        stated = "add" if self.verb in ("open", "new") else action_of(self.verb)
        return "read" if not self.writes else stated if stated and stated != "read" else "write"

    @cached_property
    def kinds(self) -> list[TypedValue]:
        return list(filter(None, map(kind_of, self.slots.values())))

    @property
    def texts(self) -> list[str]:
        """Its vector is the mean of theirs. An example shows what the tool is about where its words do not."""
        examples = {name: as_text(slot.example)[:60] for name, slot in self.required.items()}
        prose = f"{self.title}. {self.description}"
        whole = f"{prose} " + ", ".join(f"{spaced(name)}: {value}" for name, value in examples.items())
        return [whole, whole, prose, " ".join([self.title, *examples.values()])]


class ToolIndex:
    """One workspace's cards, or the public ones, indexed. `vectors` has a row for each."""

    def __init__(self, cards: Iterable[ToolSummary], vectors: "Vectors | None" = None) -> None:
        self.cards: Sequence[ToolSummary] = list(cards)
        self.vectors = vectors
        self.length = sum(card.counts.total() for card in self.cards)
        self.by_term: defaultdict[str, list[ToolSummary]] = defaultdict(list)
        self.by_site: defaultdict[str, list[ToolSummary]] = defaultdict(list)
        for card in self.cards:
            self.by_site[card.site].append(card)
            for term in card.counts:
                self.by_term[term].append(card)
        self.brands = {site: brand_of(site) for site in self.by_site}
