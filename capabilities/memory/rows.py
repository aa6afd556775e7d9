"""Memories as rows. Each function works within its caller's transaction."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

from sqlalchemy import Connection, Row, Select, delete, func, insert, select, update

from capabilities.basics import now_ms
from capabilities.memory import word_index
from capabilities.memory.memory import FIELDS, MOST_TAGS, Memory, MemoryKind
from capabilities.store.tables import memories, memory_links, memory_terms

ALL = select(*(memories.c[name] for name in FIELDS))


@dataclass(frozen=True)
class IndexedMemory:
    """A memory with the keys of its words, which are worked out before the one writer is asked."""

    memory: Memory
    keys: set[int]


def indexed(workspace_id: str, given: Iterable[Memory]) -> list[IndexedMemory]:
    return [IndexedMemory(each, set() if each.valid_to else word_index.keys_of(workspace_id, each)) for each in given]


def of(workspace_id: str, kind: MemoryKind) -> Select[Any]:
    return ALL.filter_by(workspace_id=workspace_id, kind=kind)


def memory_in(row: Row[Any]) -> Memory:
    return Memory(**dict(zip(FIELDS, row, strict=False)))


def load(connection: Connection, query: Select[Any]) -> list[Memory]:
    return [memory_in(row) for row in connection.execute(query).all()]


def rows_by_id(connection: Connection, workspace_id: str, ids: Collection[str]) -> list[Row[Any]]:
    """With their vectors. The workspace is compared here: in the query, it would tempt SQLite to read all of it."""
    query = ALL.add_columns(memories.c.workspace_id, memories.c.model, memories.c.vector).where(memories.c.id.in_(ids))
    return [row for row in connection.execute(query).all() if row.workspace_id == workspace_id] if ids else []


def by_id(connection: Connection, workspace_id: str, ids: Collection[str]) -> dict[str, Memory]:
    return {row.id: memory_in(row) for row in rows_by_id(connection, workspace_id, ids)}


def count(connection: Connection, workspace_id: str, kind: MemoryKind) -> int:
    return connection.scalar(select(func.count(memories.c.kind)).filter_by(workspace_id=workspace_id, kind=kind)) or 0


def add(connection: Connection, workspace_id: str, given: Sequence[IndexedMemory]) -> list[Memory]:
    """Store those that are new, and return each as it is stored. A known text keeps its mark and gains tags."""
    digests = [each.memory.digest for each in given]
    known = load(connection, ALL.filter_by(workspace_id=workspace_id).where(memories.c.digest.in_(digests)))
    stored, new = _merged_into(connection, workspace_id, digests) | {each.digest: each for each in known}, []
    for digest, each in zip(digests, given, strict=True):
        if digest not in stored:
            stored[digest] = each.memory
            own = {"workspace_id": workspace_id, "digest": digest, "topic": each.memory.topic_in(workspace_id)}
            new.append(({**vars(each.memory), **own, "repeats": 0}, each))
    if new:
        connection.execute(insert(memories), [row for row, _ in new])
        word_index.add(connection, {each.memory.id: each.keys for _, each in new})
    for topic in {row["topic"] for row, _ in new if row["topic"]}:
        _close_older_facts(connection, topic)
    latest = {each.id: each for each in stored.values()}
    for digest, each in zip(digests, given, strict=True):
        memory_id = stored[digest].id
        latest[memory_id] = _add_tags(connection, workspace_id, latest[memory_id], each.memory)
    return [latest[stored[digest].id] for digest in digests]


def _merged_into(connection: Connection, workspace_id: str, digests: Sequence[str]) -> dict[str, Memory]:
    digest_of = {word_index.merged_key(workspace_id, digest): digest for digest in digests}
    ids = {
        digest_of[row.term]: row.memory_id
        for row in connection.execute(select(memory_terms).where(memory_terms.c.term.in_(digest_of)))
    }
    found = by_id(connection, workspace_id, set(ids.values()))
    return {digest: found[memory_id] for digest, memory_id in ids.items() if memory_id in found}


def _may_change(newer: Memory, older: Memory) -> bool:
    """Marked text never changes or replaces the workspace's own."""
    return older.from_site or not newer.from_site


def _add_tags(connection: Connection, workspace_id: str, stored: Memory, again: Memory) -> Memory:
    tags = list(dict.fromkeys([*stored.tags, *again.tags]))
    if tags == stored.tags or len(tags) > MOST_TAGS or stored.valid_to or not _may_change(again, stored):
        return stored
    tagged = replace(stored, tags=tags)
    connection.execute(update(memories).filter_by(id=stored.id).values(tags=tags))
    word_index.extend(connection, stored.id, word_index.keys_of(workspace_id, tagged))
    return tagged


def open_facts(connection: Connection, topic: str | None) -> list[Memory]:
    query = ALL.filter_by(topic=topic, valid_to=None).order_by(memories.c.created_at, memories.c.id)
    return load(connection, query)


def _close_older_facts(connection: Connection, topic: str) -> None:
    """A pin passes to the fact that takes over. Whoever may replace a fact may also pin its replacement."""
    facts = open_facts(connection, topic)
    pinned = {each.id for each in facts if each.pinned}
    for place, older in enumerate(facts, 1):
        later = (facts[each] for each in range(place, len(facts)))
        if not (newer := next((each for each in later if _may_change(each, older)), None)):
            continue
        connection.execute(update(memories).filter_by(id=older.id).values(valid_to=newer.created_at, pinned=False))
        connection.execute(delete(memory_terms).filter_by(memory_id=older.id))
        if older.id in pinned:
            pinned.add(newer.id)
            connection.execute(update(memories).filter_by(id=newer.id).values(pinned=True))


def note_use(connection: Connection, ids: Collection[str], repeats: int = 0) -> None:
    used = update(memories).where(memories.c.id.in_(ids))
    connection.execute(used.values(used_at=now_ms(), salience=1.0, repeats=memories.c.repeats + repeats))


def linked_to(connection: Connection, memory_id: str, limit: int | None = None) -> list[str]:
    query = select(memory_links.c.to_id).filter_by(from_id=memory_id).order_by(memory_links.c.to_id.desc())
    return list(connection.scalars(query.limit(limit)))


def link(connection: Connection, one: str, other: str) -> bool:
    """Link two memories, in both directions. Return whether that is new."""
    if one == other or connection.scalar(select(memory_links.c.to_id).filter_by(from_id=one, to_id=other)):
        return False
    connection.execute(insert(memory_links), [{"from_id": one, "to_id": other}, {"from_id": other, "to_id": one}])
    return True


def links_of(workspace_id: str) -> Select[Any]:
    """Each link once."""
    query = select(memory_links).join(memories, memories.c.id == memory_links.c.from_id)
    return query.where(memories.c.workspace_id == workspace_id, memory_links.c.from_id < memory_links.c.to_id)
