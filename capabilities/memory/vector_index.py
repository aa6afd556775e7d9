"""Find memories by their meaning. This module imports the `semantic` extra.

A node holds only the sign of each number of a vector: 48 bytes for a memory, so that 100,000 are compared in about a
millisecond. The nearest are then scored by their stored vectors.
"""

import threading
from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
from sqlalchemy import Connection, select

from capabilities.memory.memory import SCOPES, scope_of
from capabilities.store.tables import memories

if TYPE_CHECKING:
    from capabilities.registry.discovery.embedding import Vectors

_MOST_CANDIDATES = 100
_LOADED_AT_ONCE = 5000
_OUT_OF_SCOPE = 0xFFFF


def packed(vector: "Vectors") -> bytes:
    """One byte for each number. The length is lost, and only the direction is needed."""
    return bytes(np.round(vector * (127 / max(float(np.abs(vector).max()), 1e-9))).astype(np.int8).tobytes())


def cosines(query: "Vectors", vectors: Sequence[bytes]) -> list[float]:
    stacked = _stacked(vectors, len(query)).astype(np.float32)
    return [float(each) for each in stacked @ query / np.maximum(np.linalg.norm(stacked, axis=1), 1e-9)]


def _stacked(vectors: Sequence[bytes], dimension: int) -> np.typing.NDArray[np.int8]:
    return np.frombuffer(b"".join(vectors), np.int8).reshape(len(vectors), dimension)


def _signs(vectors: np.typing.NDArray[np.int8]) -> np.typing.NDArray[np.uint64]:
    """A column for each vector, and a row for each 64 of its numbers."""
    padded = np.pad(vectors > 0, ((0, 0), (0, -vectors.shape[1] % 64)))
    return np.ascontiguousarray(np.packbits(padded, axis=1).view(np.uint64).T)


class SignIndex:
    """One workspace's vectors from one model. It follows the table, whichever node writes there."""

    def __init__(self, workspace_id: str, model: str, dimension: int) -> None:
        columns = select(memories.c.id, memories.c.kind, memories.c.sector, memories.c.vector, memories.c.vector_seq)
        self._rows = columns.filter_by(workspace_id=workspace_id, model=model).order_by(memories.c.vector_seq)
        self._dimension = dimension
        self._ids: list[str] = []
        self._scopes = np.zeros(0, np.uint8)
        self._signs = _signs(_stacked([], dimension))
        self._last_seq = 0
        self._lock = threading.Lock()

    def nearest(self, connection: Connection, query: "Vectors", scopes: Sequence[str]) -> list[str]:
        with self._lock:
            self._load_new(connection)
            distances = np.zeros(len(self._ids), np.uint16)
            for row, wanted in zip(self._signs, _signs(_stacked([packed(query)], self._dimension)), strict=True):
                distances += np.bitwise_count(row ^ wanted)
            for number, scope in enumerate(SCOPES):
                if scope not in scopes:
                    distances[self._scopes == number] = _OUT_OF_SCOPE
            places = np.arange(len(distances))
            if len(distances) > _MOST_CANDIDATES:
                places = np.argpartition(distances, _MOST_CANDIDATES)[:_MOST_CANDIDATES]
            return [self._ids[place] for place in places if distances[place] != _OUT_OF_SCOPE]

    def drop(self, ids: set[str]) -> None:
        """Leave out memories that have been deleted, which would otherwise take the places of others."""
        with self._lock:
            kept = [place for place, each in enumerate(self._ids) if each not in ids]
            self._ids = [self._ids[place] for place in kept]
            self._scopes, self._signs = self._scopes[kept], np.ascontiguousarray(self._signs[:, kept])

    def _load_new(self, connection: Connection) -> None:
        while rows := connection.execute(
            self._rows.where(memories.c.vector_seq > self._last_seq).limit(_LOADED_AT_ONCE)
        ).all():
            scopes = np.array([SCOPES.index(scope_of(row.kind, row.sector)) for row in rows], np.uint8)
            signs = _signs(_stacked([row.vector for row in rows], self._dimension))
            self._ids += [row.id for row in rows]
            self._scopes, self._signs = np.concatenate([self._scopes, scopes]), np.hstack([self._signs, signs])
            self._last_seq = rows[-1].vector_seq
