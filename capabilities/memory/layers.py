"""The context for a task, in four layers. The first two are plain text, and so hold nothing of a site's."""

from collections.abc import Iterable
from dataclasses import dataclass

from sqlalchemy import Connection

from capabilities.memory import rows
from capabilities.memory.memory import Memory, MemoryKind, Recalled
from capabilities.store.tables import memories

_CHARACTERS_PER_TOKEN = 4
_ROOM_FOR_PINNED = 8000
_MOST_READ = 100
_KINDS: tuple[MemoryKind, ...] = ("memory", "fact", "drawer")


@dataclass(frozen=True)
class MemoryLayers:
    pinned: list[Memory]
    """Those of a site are among them."""
    essential: list[Memory]
    """The workspace's own words that were used last, whatever the task is."""
    scoped: list[Recalled]
    drawers: list[Recalled]

    @property
    def memories(self) -> list[Memory]:
        """Each once, the most important first."""
        found = [each.memory for each in (*self.scoped, *self.drawers)]
        return list({each.id: each for each in (*self.pinned, *found, *self.essential)}.values())


def own_text(given: Iterable[Memory]) -> str:
    return "\n".join(each.content for each in given if not each.from_site)


def best_of(found: Iterable[Recalled], limit: int) -> list[Recalled]:
    """Half of the places are kept for the workspace's own words, so that marked text cannot crowd them out."""
    ranked = sorted(found, key=lambda each: each.score, reverse=True)
    own = [each.memory.id for each in ranked if not each.memory.from_site][: limit // 2]
    others = [each.memory.id for each in ranked if each.memory.id not in own][: limit - len(own)]
    return [each for each in ranked if each.memory.id in own or each.memory.id in others]


def standing_layers(connection: Connection, workspace_id: str, tokens: int) -> tuple[list[Memory], list[Memory]]:
    """The pinned and the essential memories."""

    def last_used(kinds: Iterable[MemoryKind], *, pinned: bool, from_site: bool) -> list[Memory]:
        found = []
        for kind in kinds:
            query = rows.of(workspace_id, kind).filter_by(pinned=pinned, from_site=from_site, valid_to=None)
            found += rows.load(connection, query.order_by(memories.c.used_at.desc()).limit(_MOST_READ))
        return sorted(found, key=lambda each: (each.used_at, each.id), reverse=True)

    pinned = [each for mark in (False, True) for each in last_used(_KINDS, pinned=True, from_site=mark)]
    essential = last_used(("memory", "fact"), pinned=False, from_site=False)
    return _within(pinned, _ROOM_FOR_PINNED), _within(essential, tokens * _CHARACTERS_PER_TOKEN)


def _within(given: Iterable[Memory], room: int) -> list[Memory]:
    kept = []
    for memory in given:
        if len(memory.content) <= room:
            kept.append(memory)
            room -= len(memory.content) + 1
    return kept
