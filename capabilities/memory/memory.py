"""One remembered text: a note or an episode, a fact, or a drawer, which is a verbatim piece of a longer text."""

import re
from dataclasses import dataclass, field, fields
from typing import Literal, get_args

from capabilities import lexicon
from capabilities.basics import DAY_MS, Json, digest_of, new_id, now_ms
from capabilities.web.text import comparable, fold
from vault.redaction import MASK

MemoryKind = Literal["memory", "fact", "drawer"]
Sector = Literal["episodic", "semantic", "procedural", "emotional", "reflective"]
SECTORS: tuple[Sector, ...] = get_args(Sector)
DRAWERS = "drawers"
SCOPES: tuple[str, ...] = (*SECTORS, DRAWERS)
"""Each is indexed apart, so that a thousand episodes cannot crowd out one note."""
LONGEST_CONTENT = 8000
MOST_TAGS = 20
DRAWER_LENGTH = 800
_LONGEST_KEPT_WHOLE = 100
# Where to cut, the best first: at a space, at a sign, or anywhere but within a number or a word in Latin letters.
_CUTS = tuple(map(re.compile, (r"(?s).*\s", r"(?s).*[^\w.,-]", r"(?s).*[^A-Za-z\d.,-]")))
_HALF_LIFE_MS = 30 * DAY_MS
_SECTOR_SIGNS = {
    sector: re.compile(rf"\b(?:{lexicon.alternatives(f'memory_sectors.{sector}')})\b")
    for sector in ("reflective", "emotional", "procedural", "episodic")
}


@dataclass(frozen=True, kw_only=True)
class Memory:
    """A row of `memories` holds these by their names."""

    content: str
    from_site: bool
    """Whether a site may have had a say in the text. It never changes once the memory is stored."""
    id: str = field(default_factory=lambda: new_id("mem"))
    kind: MemoryKind = "memory"
    sector: Sector = "semantic"
    tags: list[str] = field(default_factory=list)
    wing: str | None = None
    room: str | None = None
    pinned: bool = False
    salience: float = 1.0
    created_at: int = field(default_factory=now_ms)
    used_at: int = field(default_factory=now_ms)
    job_id: str | None = None
    """The job whose episode this is."""
    triple: list[str] = field(default_factory=list)
    """A fact's subject, predicate and object."""
    valid_to: int | None = None

    @property
    def scope(self) -> str:
        return scope_of(self.kind, self.sector)

    @property
    def digest(self) -> str:
        """Memories with one digest are kept once. A fact may hold twice, at different times."""
        if self.kind == "fact":
            return digest_of(self.kind, self.triple, self.created_at)[:32]
        return digest_of(self.kind, self.content, self.wing if self.kind == "memory" else None)[:32]

    @property
    def searched_text(self) -> str:
        return " ".join([self.content, *self.tags, self.wing or "", self.room or ""])

    @property
    def is_masked(self) -> bool:
        return MASK in self.searched_text

    def topic_in(self, workspace_id: str) -> str | None:
        """What the facts that replace each other have in common."""
        return digest_of(workspace_id, *map(comparable, self.triple[:2]))[:32] if self.triple else None

    def describe(self) -> Json:
        shown = ("id", "kind", "content", "from_site", "sector", "tags", "wing", "room", "pinned", "created_at")
        derived = {"salience": round(self.salience, 4), "masked": self.is_masked}
        return {name: getattr(self, name) for name in shown} | derived

    def describe_as_fact(self) -> Json:
        parts = dict(zip(("subject", "predicate", "object"), self.triple, strict=True))
        times = {"valid_from": self.created_at, "valid_to": self.valid_to}
        return {"id": self.id, **parts, **times, "from_site": self.from_site, "masked": self.is_masked}


FIELDS = tuple(each.name for each in fields(Memory))


@dataclass(frozen=True)
class Recalled:
    memory: Memory
    likeness: float
    score: float

    def describe(self) -> Json:
        return self.memory.describe() | {"score": round(self.score, 4)}


def scope_of(kind: str, sector: str) -> str:
    return DRAWERS if kind == "drawer" else sector


def sector_for(content: str) -> Sector:
    text = fold(content)
    signs = {sector: len(sign.findall(text)) for sector, sign in _SECTOR_SIGNS.items()}
    best = max(SECTORS, key=lambda sector: signs.get(sector, 0))
    return best if signs.get(best) else "semantic"


def freshness(since: int, now: int) -> float:
    """One at first, and half as much after each 30 days."""
    return float(0.5 ** (max(now - since, 0) / _HALF_LIFE_MS))


def pieces_of(text: str) -> list[str]:
    """Verbatim pieces, each ending early if that keeps a word whole, since half of one could not be found."""
    pieces, start = [], 0
    while start < len(text):
        end = start + DRAWER_LENGTH
        if end < len(text) and not text[end].isspace():
            cuts = (cut.match(text, end - _LONGEST_KEPT_WHOLE, end) for cut in _CUTS)
            end = next((found.end() for found in cuts if found), end)
        pieces.append(text[start:end])
        start = end
    return pieces
