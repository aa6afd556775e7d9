"""Rank memories for a query: by words, by meaning if there is a model, and along their tunnels."""

import asyncio
from collections import defaultdict
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from sqlalchemy import Connection, Row

from capabilities.basics import now_ms
from capabilities.memory import rows, word_index
from capabilities.memory.addresses import without_addresses
from capabilities.memory.embedder import MemoryEmbedder
from capabilities.memory.memory import Memory, Recalled, freshness
from capabilities.store.database import Database

if TYPE_CHECKING:
    from capabilities.memory.vector_index import SignIndex
    from capabilities.registry.discovery.embedding import Vectors

# Cosines of texts that have nothing in common, and of texts that say the same.
_UNRELATED, _ALIKE = 0.25, 0.9
_MOST_FOLLOWED = 3
_ACROSS_A_TUNNEL = 0.7


def _recalled(memory: Memory, likeness: float) -> Recalled:
    """Salience and recency multiply likeness, so they order what fits and cannot bring up what does not."""
    recency = 1.0 if memory.pinned else freshness(memory.created_at, now_ms())
    return Recalled(memory, likeness, likeness * (0.8 + 0.12 * memory.salience + 0.08 * recency))


def _best(found: Sequence[Recalled], limit: int) -> list[Recalled]:
    return sorted(found, key=lambda each: (each.score, each.memory.id), reverse=True)[:limit]


def _is_current_in(memory: Memory, scopes: Sequence[str]) -> bool:
    return memory.valid_to is None and memory.scope in scopes


class MemorySearch:
    def __init__(self, database: Database, embedder: MemoryEmbedder) -> None:
        self._database = database
        self._embedder = embedder
        self._indexes: dict[tuple[str, str], SignIndex] = {}
        self._turns: defaultdict[str, asyncio.Lock] = defaultdict(asyncio.Lock)

    async def find(
        self, workspace_id: str, query: str, scopes: Sequence[str], limit: int, *, follows_tunnels: bool = True
    ) -> list[Recalled]:
        await self._embedder.catch_up(workspace_id)
        embedded = await self._embedder.vector_of(without_addresses(query)[0].strip() or query)

        def rank(connection: Connection) -> list[Recalled]:
            matches = word_index.search(connection, workspace_id, query, scopes)
            found = {row.id: row for row in rows.rows_by_id(connection, workspace_id, matches.candidates)}
            meanings = self._by_meaning(connection, workspace_id, *embedded, scopes, found) if embedded else {}
            ranked = []
            for memory in map(rows.memory_in, found.values()):
                likeness = matches.likeness(memory)
                if memory.id in meanings:
                    likeness = (likeness + meanings[memory.id]) / 2
                if likeness and _is_current_in(memory, scopes):
                    ranked.append(_recalled(memory, likeness))
            best = _best(ranked, limit)
            return _best(_with_linked(connection, workspace_id, best, scopes), limit) if follows_tunnels else best

        if not embedded:
            return await self._database.read(rank)
        # In turn: a transaction that began before the index's last load would take new memories for deleted ones.
        async with self._turns[workspace_id]:
            return await self._database.read(rank)

    def _by_meaning(
        self,
        connection: Connection,
        workspace_id: str,
        model: str,
        query: "Vectors",
        scopes: Sequence[str],
        found: dict[str, Row[Any]],
    ) -> dict[str, float]:
        """Add the nearest memories to `found`, and return a likeness for each there that has a vector."""
        from capabilities.memory.vector_index import SignIndex, cosines  # it imports the semantic extra

        if (workspace_id, model) not in self._indexes:
            self._indexes[workspace_id, model] = SignIndex(workspace_id, model, len(query))
        index = self._indexes[workspace_id, model]
        while True:
            nearest = set(index.nearest(connection, query, scopes))
            found |= {row.id: row for row in rows.rows_by_id(connection, workspace_id, nearest - found.keys())}
            if not (deleted := nearest - found.keys()):
                break
            index.drop(deleted)
        vectors = {row.id: row.vector for row in found.values() if row.model == model}
        shares = ((cosine - _UNRELATED) / (_ALIKE - _UNRELATED) for cosine in cosines(query, list(vectors.values())))
        return {memory_id: min(max(share, 0.0), 1.0) for memory_id, share in zip(vectors, shares, strict=True)}


def _with_linked(
    connection: Connection, workspace_id: str, found: list[Recalled], scopes: Sequence[str]
) -> list[Recalled]:
    by_id = {each.memory.id: each for each in found}
    for start in found[:_MOST_FOLLOWED]:
        ends = rows.by_id(connection, workspace_id, rows.linked_to(connection, start.memory.id, _MOST_FOLLOWED))
        for memory in ends.values():
            across = _recalled(memory, start.likeness * _ACROSS_A_TUNNEL)
            if _is_current_in(memory, scopes) and across.score > by_id.get(memory.id, _recalled(memory, 0)).score:
                by_id[memory.id] = across
    return list(by_id.values())
