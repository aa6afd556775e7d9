"""Remember, recall and forget, for every edge and for jobs."""

import asyncio
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, TypeVar

from sqlalchemy import Connection, delete, select, update

from capabilities.accounts.vault import Vault
from capabilities.basics import DAY_MS, Caller, Json, new_id, now_ms
from capabilities.errors import Problem
from capabilities.memory import consolidation, exports, layers, reports, rows
from capabilities.memory.embedder import MemoryEmbedder
from capabilities.memory.intake import MemoryIntake, speaks_for_the_workspace
from capabilities.memory.layers import MemoryLayers
from capabilities.memory.memory import (
    DRAWER_LENGTH,
    DRAWERS,
    MOST_TAGS,
    SCOPES,
    SECTORS,
    Memory,
    MemoryKind,
    Recalled,
    pieces_of,
    sector_for,
)
from capabilities.memory.requests import ContextQuery, MemoryPage, MemoryQuery, NewChunks, NewFact, NewMemory
from capabilities.memory.search import MemorySearch
from capabilities.registry.discovery.search import ToolSearch
from capabilities.store.database import Database
from capabilities.store.tables import memories

T = TypeVar("T")
_WRITTEN_AT_ONCE = 200
_MOST_EPISODES = _MOST_DRAWERS = 3
_MOST_WEIGHED = 200
_EPISODE_LINE = 400
_TUNNELLED_AT_ONCE = 200
_LIKENESS_FOR_A_TUNNEL = 0.4
_NOT_EPISODIC = tuple(sector for sector in SECTORS if sector != "episodic")


def not_found() -> Problem:
    return Problem("not_found", "memory not found")


def _in_parts(items: Sequence[T]) -> Iterator[Sequence[T]]:
    """Short transactions, between which other writes get their turn."""
    return (items[start : start + _WRITTEN_AT_ONCE] for start in range(0, len(items), _WRITTEN_AT_ONCE))


class Memories:
    def __init__(self, database: Database, vault: Vault, tool_search: ToolSearch) -> None:
        self._database = database
        self._vault = vault
        self._embedder = MemoryEmbedder(database, tool_search)
        self._search = MemorySearch(database, self._embedder)

    async def aclose(self) -> None:
        await self._embedder.aclose()

    async def add(self, caller: Caller, given: NewMemory) -> Memory:
        sector = given.sector or sector_for(given.content)
        ((note, stored),) = await self._store(caller, [Memory(sector=sector, **given.model_dump(exclude={"sector"}))])
        if not set(note.tags) <= set(stored.tags):
            rule = f"A note has {MOST_TAGS} at most, and marked text cannot tag the workspace's own."
            raise Problem("invalid_request", f"That text is there as {stored.id}, and the tags were not added. {rule}")
        return stored

    async def add_fact(self, caller: Caller, given: NewFact) -> Memory:
        triple, workspace_id = [given.subject, given.predicate, given.object], caller.workspace_id
        fact = Memory(kind="fact", content="", triple=triple, from_site=given.from_site)
        (fact,) = await self._admitted(caller, [fact])

        def change(connection: Connection) -> Memory:
            # A marked fact may stand beside the workspace's own, until the workspace says which holds.
            standing = rows.open_facts(connection, fact.topic_in(workspace_id))
            current = standing[-1] if standing else None
            if current and current.triple == fact.triple and (fact.from_site or len(standing) == 1):
                return current
            # It comes after the open one, whatever the clock of the node that stored that.
            later = replace(fact, created_at=max(fact.created_at, current.created_at + 1 if current else 0))
            return rows.add(connection, workspace_id, rows.indexed(workspace_id, [later]))[0]

        return await self._database.write(change, workspace_id)

    async def add_chunks(self, caller: Caller, given: NewChunks) -> Json:
        from_site = given.wing is not None if given.from_site is None else given.from_site
        whole = Memory(kind="drawer", from_site=from_site, **given.model_dump(exclude={"from_site"}))
        pairs = await self._store(caller, [whole])
        new = sum(each.id == stored.id for each, stored in pairs)
        is_masked = any(each.is_masked for each, _ in pairs)
        return {"chunks": len(pairs), "new": new, "ids": [stored.id for _, stored in pairs], "masked": is_masked}

    async def add_episode(self, caller: Caller, lines: Sequence[str], wing: str | None) -> None:
        """Keep what the caller's job did, in place of what it left before it was resumed."""
        intake = await MemoryIntake.open(self._vault, caller)
        # Each line is redacted before it is cut, since half of a secret would not be known.
        content = await asyncio.to_thread(lambda: "\n".join(intake.redacted(each)[:_EPISODE_LINE] for each in lines))
        episode = Memory(content=content, sector="episodic", wing=wing, from_site=True, job_id=caller.job_id)
        earlier = delete(memories).where(memories.c.job_id == (caller.job_id or "")).filter_by(pinned=False)
        new = rows.indexed(caller.workspace_id, [intake.admitted(episode)])

        def change(connection: Connection) -> None:
            connection.execute(earlier)
            rows.note_use(connection, [rows.add(connection, caller.workspace_id, new)[0].id])

        await self._database.write(change, caller.workspace_id)

    async def query(self, caller: Caller, asked: MemoryQuery) -> list[Recalled]:
        found = await self.find(
            caller.workspace_id, asked.query, [asked.sector] if asked.sector else SCOPES, asked.limit
        )
        self._note_use(caller, found)
        return found

    async def find(self, workspace_id: str, query: str, scopes: Sequence[str], limit: int) -> list[Recalled]:
        """Search, without counting that as a use of what is found."""
        return await self._search.find(workspace_id, query, scopes, limit)

    async def context(self, caller: Caller, asked: ContextQuery) -> MemoryLayers:
        find = partial(self.find, caller.workspace_id, asked.query)
        # Episodes repeat their tasks, so they would otherwise take every place.
        episodes = await find(["episodic"], min(_MOST_EPISODES, (asked.l2_limit + 1) // 2))
        found = [*episodes, *await find(_NOT_EPISODIC, _MOST_WEIGHED)]
        scoped = layers.best_of(found, asked.l2_limit)
        drawers = await find([DRAWERS], _MOST_DRAWERS)
        standing = await self._database.read(
            lambda db: layers.standing_layers(db, caller.workspace_id, asked.l1_tokens)
        )
        self._note_use(caller, [*scoped, *drawers])
        return MemoryLayers(*standing, scoped, drawers)

    async def page(self, workspace_id: str, kind: MemoryKind, page: MemoryPage) -> list[Memory]:
        query = rows.of(workspace_id, kind).filter_by(**({"sector": page.sector} if page.sector else {}))
        query = query.order_by(memories.c.created_at.desc(), memories.c.id.desc())
        return await self._database.read(lambda db: rows.load(db, query.limit(page.limit).offset(page.offset)))

    async def pin(self, caller: Caller, memory_id: str, *, is_pinned: bool) -> None:
        change = update(memories).values(pinned=is_pinned, salience=1.0, used_at=now_ms())
        await self._change_one(caller, memory_id, change)

    async def delete(self, caller: Caller, memory_id: str) -> None:
        await self._change_one(caller, memory_id, delete(memories))

    async def tunnel(self, workspace_id: str, one: str, other: str) -> bool:
        def change(connection: Connection) -> bool:
            ends = rows.by_id(connection, workspace_id, [one, other])
            if ends.keys() != {one, other}:
                raise not_found()
            if ends[one].wing == ends[other].wing:
                raise Problem("invalid_request", "A tunnel joins two wings. Give each memory its `wing` as you add it.")
            return rows.link(connection, one, other)

        return await self._database.write(change, workspace_id)

    async def auto_tunnel(self, workspace_id: str) -> int:
        """Link each of the newest memories that have a wing to the one most like it in another wing."""
        newest = rows.ALL.filter_by(workspace_id=workspace_id).where(memories.c.wing.is_not(None))
        newest = newest.order_by(memories.c.id.desc()).limit(_TUNNELLED_AT_ONCE)
        pairs = []
        for memory in await self._database.read(lambda connection: rows.load(connection, newest)):
            found = await self._search.find(workspace_id, memory.content, SCOPES, 20, follows_tunnels=False)
            alike = [each.memory for each in found if each.likeness >= _LIKENESS_FOR_A_TUNNEL]
            if other := next((each for each in alike if each.wing not in (None, memory.wing)), None):
                pairs.append((memory.id, other.id))
        return await self._link_all(workspace_id, pairs)

    async def decay(self, workspace_id: str) -> Json:
        falls = await self._database.read(lambda connection: consolidation.falls(connection, workspace_id))
        for part in _in_parts(falls):
            await self._database.write(partial(consolidation.save_falls, found=part), workspace_id)
        remaining = await self._database.read(lambda connection: rows.count(connection, workspace_id, "memory"))
        return {"decayed": len(falls), "remaining": remaining}

    async def consolidate(self, workspace_id: str) -> Json:
        query = rows.of(workspace_id, "memory").filter_by(pinned=False).where(memories.c.salience < consolidation.WEAK)
        weak = await self._database.read(lambda connection: rows.load(connection, query.order_by(memories.c.id)))
        merged = reflections = 0
        for group in await asyncio.to_thread(consolidation.near_duplicates, weak):
            merge = partial(consolidation.merge, workspace_id=workspace_id, group=group)
            if stored := await self._database.write(merge, workspace_id):
                merged += len(group) - 1
                reflections += stored.sector != group[0].sector
        return {"merged": merged, "reflections_created": reflections}

    async def export(self, workspace_id: str) -> Json:
        def read(connection: Connection) -> Json:
            stored = rows.load(connection, rows.ALL.filter_by(workspace_id=workspace_id).order_by(memories.c.id))
            return exports.write_export(stored, connection.execute(rows.links_of(workspace_id)).all())

        return await self._database.read(read)

    async def import_from(self, caller: Caller, document: object, *, is_trusted: bool) -> Json:
        """All of it is checked first. An import that was cut short can be sent again, and doubles nothing."""
        given = await asyncio.to_thread(exports.read_export, document, is_trusted=is_trusted)
        pairs = await self._store(caller, given.memories, counts_as_use=False)
        stored_ids = {each.id: stored.id for each, stored in pairs}
        await self._link_all(
            caller.workspace_id, [(stored_ids[one], stored_ids[other]) for one, other in given.tunnels]
        )
        new = sum(each.id == stored.id for each, stored in pairs)
        return {
            "imported": new,
            "duplicates": len(pairs) - new,
            "skipped": given.skipped,
            "drawers": sum(each.id == stored.id and each.kind == "drawer" for each, stored in pairs),
            "masked": any(each.is_masked for each, _ in pairs),
        }

    async def stats(self, workspace_id: str) -> Json:
        model = await self._embedder.model()
        index = {
            "embedding_dim": await asyncio.to_thread(lambda: model.dimension) if model else 0,
            "embedding_compression_ratio": 4.0 if model else 1.0,  # a byte in place of a float32
            "embedding_backend": "int8" if model else "words",
        }
        return await self._report(reports.stats, workspace_id) | index

    async def drawer_stats(self, workspace_id: str) -> Json:
        return await self._report(reports.drawer_stats, workspace_id)

    async def totals(self, workspace_id: str) -> Json:
        return await self._report(reports.totals, workspace_id)

    async def status(self, workspace_id: str) -> Json:
        """For /health. It counts in an index, and loads no model."""
        totals = await self.totals(workspace_id)
        recall = "meaning" if self._embedder.has_model else "words"
        return {"status": "ready" if any(totals.values()) else "empty", "recall": recall, **totals}

    async def benchmark(self, workspace_id: str, k: int) -> Json:
        return await reports.benchmark(self._database, self._search, workspace_id, k)

    async def prune_episodes(self, before: int) -> None:
        """An episode holds what a job saw, so one that is neither pinned nor recalled goes when runs do."""
        old = select(memories.c.id).where(memories.c.job_id > "", memories.c.used_at < before).filter_by(pinned=False)
        if await self._database.read(lambda connection: connection.scalar(old.limit(1))):
            await self._database.write(lambda db: db.execute(delete(memories).where(memories.c.id.in_(old))))

    async def _report(self, report: Callable[[Connection, str], Json], workspace_id: str) -> Json:
        return await self._database.read(lambda connection: report(connection, workspace_id))

    async def _change_one(self, caller: Caller, memory_id: str, statement: Any) -> None:
        def change(connection: Connection) -> None:
            if not (memory := rows.by_id(connection, caller.workspace_id, [memory_id]).get(memory_id)):
                raise not_found()
            if not (memory.from_site or speaks_for_the_workspace(caller)):
                advice = "Use a key whose policy is `ask` or `allow`."
                raise Problem("forbidden", f"This key may change only memories that are marked as site data. {advice}")
            connection.execute(statement.filter_by(id=memory_id))

        await self._database.write(change, caller.workspace_id)

    async def _admitted(self, caller: Caller, given: Sequence[Memory]) -> list[Memory]:
        intake = await MemoryIntake.open(self._vault, caller)
        return await asyncio.to_thread(lambda: [piece for each in given for piece in _cut(intake.admitted(each))])

    async def _store(
        self, caller: Caller, given: Sequence[Memory], *, counts_as_use: bool = True
    ) -> list[tuple[Memory, Memory]]:
        """Return each memory or piece, with what is stored for it: itself, or an earlier one with its text."""
        workspace_id = caller.workspace_id

        def change(connection: Connection, part: Sequence[rows.IndexedMemory]) -> list[tuple[Memory, Memory]]:
            pairs = list(zip((each.memory for each in part), rows.add(connection, workspace_id, part), strict=True))
            for each, stored in pairs:
                if counts_as_use and each.id != stored.id:
                    rows.note_use(connection, [stored.id], repeats=1)
            return pairs

        pairs = []
        for admitted in _in_parts(await self._admitted(caller, given)):
            part = await asyncio.to_thread(rows.indexed, workspace_id, admitted)
            pairs += await self._database.write(partial(change, part=part), workspace_id)
        await self._embedder.catch_up(workspace_id)
        return pairs

    async def _link_all(self, workspace_id: str, pairs: Sequence[tuple[str, str]]) -> int:
        def change(connection: Connection, part: Sequence[tuple[str, str]]) -> int:
            there = rows.by_id(connection, workspace_id, {end for pair in part for end in pair})
            return sum(rows.link(connection, *pair) for pair in part if there.keys() >= set(pair))

        return sum([await self._database.write(partial(change, part=each), workspace_id) for each in _in_parts(pairs)])

    def _note_use(self, caller: Caller, found: Sequence[Recalled]) -> None:
        """Nobody waits for this, and a memory is written once a day at most."""
        ids = [each.memory.id for each in found if each.memory.used_at < now_ms() - DAY_MS]
        if ids and not caller.only_reads:
            self._database.queue(lambda connection: rows.note_use(connection, ids), caller.workspace_id)


def _cut(memory: Memory) -> list[Memory]:
    """Cut a long text into drawers. That comes after redaction, which would miss a secret that lay across a cut."""
    if memory.kind != "drawer" or len(memory.content) <= DRAWER_LENGTH:
        return [memory]
    first, *others = pieces_of(memory.content)
    return [replace(memory, content=first), *(replace(memory, id=new_id("mem"), content=each) for each in others)]
