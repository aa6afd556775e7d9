"""Count what a workspace remembers, and measure how well it is recalled."""

from collections.abc import Sequence

from sqlalchemy import Connection, Integer, cast, func, select

from capabilities.basics import Json
from capabilities.memory import rows
from capabilities.memory.memory import DRAWERS, SECTORS, Memory, MemoryKind, Recalled
from capabilities.memory.search import MemorySearch
from capabilities.memory.word_index import terms_of
from capabilities.store.database import Database
from capabilities.store.tables import memories
from capabilities.web.text import words

_MOST_PROBES = 20
_WORDS_PER_PROBE = 4


def totals(connection: Connection, workspace_id: str) -> Json:
    kinds: dict[str, MemoryKind] = {"total_memories": "memory", "total_facts": "fact", "total_drawers": "drawer"}
    return {name: rows.count(connection, workspace_id, kind) for name, kind in kinds.items()}


def stats(connection: Connection, workspace_id: str) -> Json:
    figures = (func.count(), func.avg(memories.c.salience), func.sum(cast(memories.c.pinned, Integer)))
    query = select(memories.c.sector, *figures).filter_by(workspace_id=workspace_id, kind="memory")
    found = {sector: rest for sector, *rest in connection.execute(query.group_by(memories.c.sector))}
    sectors = []
    for sector in SECTORS:
        count, salience, pinned = found.get(sector, (0, 0.0, 0))
        named = {"count": count, "avg_salience": round(salience, 4), "pinned_count": pinned}
        sectors.append({"sector": sector.capitalize(), **named})
    links = connection.scalar(select(func.count()).select_from(rows.links_of(workspace_id).subquery()))
    return totals(connection, workspace_id) | {"total_waypoints": links, "encryption": False, "sectors": sectors}


def drawer_stats(connection: Connection, workspace_id: str) -> Json:
    query = select(memories.c.wing, memories.c.room, func.count(), func.sum(memories.c.repeats))
    query = query.filter_by(workspace_id=workspace_id, kind="drawer").group_by(memories.c.wing, memories.c.room)
    groups = connection.execute(query).all()
    total, repeats = sum(each[2] for each in groups), sum(each[3] for each in groups)
    return {
        "total_drawers": total,
        "wings": sorted({each.wing for each in groups if each.wing}),
        "rooms": sorted({each.room for each in groups if each.room}),
        "dedup_hit_rate": round(repeats / (total + repeats), 4) if total else 0.0,
    }


async def benchmark(database: Database, search: MemorySearch, workspace_id: str, k: int) -> Json:
    """Ask for stored texts by a few of their words, in the layer of memories and in that of drawers."""
    counts, sources = await database.read(lambda db: (totals(db, workspace_id), _spread(db, workspace_id)))
    cases = []
    for source in sources:
        if not (query := _probe(source.content)):
            continue
        case: Json = {"sector": source.sector, "query": query, "from_site": source.from_site}
        for name, scopes in (("found_cognitive", SECTORS), ("found_verbatim", (DRAWERS,))):
            case[name] = _has_text_of(source, await search.find(workspace_id, query, scopes, k))
        cases.append(case)
    hits = {layer: sum(case[f"found_{layer}"] for case in cases) for layer in ("cognitive", "verbatim")}
    combined = sum(case["found_cognitive"] or case["found_verbatim"] for case in cases)
    recall = {layer: round(count / max(len(cases), 1), 4) for layer, count in (hits | {"combined": combined}).items()}
    return {
        "k": k,
        **counts,
        "probes": len(cases),
        **{f"hits_{layer}": count for layer, count in hits.items()},
        **{f"recall_{layer}": share for layer, share in recall.items()},
        "cases": cases,
    }


def _spread(connection: Connection, workspace_id: str) -> list[Memory]:
    """Memories and drawers of every age."""
    query = select(memories.c.id).filter_by(workspace_id=workspace_id).where(memories.c.kind != "fact")
    ids = list(connection.scalars(query.order_by(memories.c.id)))
    return list(rows.by_id(connection, workspace_id, _evenly(ids, _MOST_PROBES)).values())


def _evenly(items: Sequence[str], most: int) -> list[str]:
    count = min(most, len(items))
    return [items[place * len(items) // count] for place in range(count)]


def _probe(text: str) -> str:
    """At most half of the words, so that the text is not asked for by itself."""
    telling = [word for word in dict.fromkeys(words(text)) if terms_of(word)]
    return " ".join(_evenly(telling, min(_WORDS_PER_PROBE, (len(telling) + 1) // 2)))


def _has_text_of(source: Memory, found: Sequence[Recalled]) -> bool:
    """Whether the source is among them, or the same text in the other layer."""
    texts = (each.memory.content for each in found if each.memory.kind != source.kind)
    is_there = any(each.memory.id == source.id for each in found)
    return is_there or any(source.content in text or text in source.content for text in texts)
