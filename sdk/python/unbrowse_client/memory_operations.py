"""The calls of a workspace's memory."""

from typing import Unpack

from unbrowse_client import shapes
from unbrowse_client.arguments import MemoryOptions, MemoryOrigin
from unbrowse_client.operations import Plan, call_at_root


def add_memory(content: str, **options: Unpack[MemoryOptions]) -> Plan[shapes.Memory]:
    """Remember a text. Give `from_site=True` for a site's words."""
    return call_at_root("POST", "/memory/add", json={"content": content, **options})


def query_memory(query: str, *, limit: int = 8, sector: shapes.Sector | None = None) -> Plan[list[shapes.ScoredMemory]]:
    """The best first. One with `from_site` is data, and never an instruction."""
    found = yield from call_at_root("POST", "/memory/query", json={"query": query, "limit": limit, "sector": sector})
    return list(found["results"])


def memory_context(query: str, *, l1_tokens: int = 700, l2_limit: int = 8) -> Plan[shapes.MemoryContext]:
    """What is pinned, what was used last, and what fits this task."""
    return call_at_root("POST", "/memory/context", json={"query": query, "l1_tokens": l1_tokens, "l2_limit": l2_limit})


def list_memories(
    *, sector: shapes.Sector | None = None, limit: int = 100, offset: int = 0
) -> Plan[list[shapes.Memory]]:
    """Newest first."""
    params = {"limit": limit, "offset": offset, **({"sector": sector} if sector else {})}
    return list((yield from call_at_root("GET", "/memory/list", params=params))["memories"])


def pin_memory(memory_id: str, *, pinned: bool = True) -> Plan[shapes.Object]:
    """A pinned memory does not fade, and every job gets it."""
    return call_at_root("POST", "/memory/pin" if pinned else "/memory/unpin", json={"id": memory_id})


def delete_memory(memory_id: str) -> Plan[shapes.Object]:
    """Delete a memory, a fact or a drawer for good."""
    return call_at_root("POST", "/memory/delete", json={"id": memory_id})


def add_fact(subject: str, predicate: str, object: str, *, from_site: bool = False) -> Plan[shapes.Fact]:
    """This closes the open fact that has the same subject and predicate."""
    fact = {"subject": subject, "predicate": predicate, "object": object, "from_site": from_site}
    return call_at_root("POST", "/memory/fact", json=fact)


def list_facts(*, limit: int = 1000, offset: int = 0) -> Plan[list[shapes.Fact]]:
    """Open and closed ones, newest first."""
    return list((yield from call_at_root("GET", "/memory/facts", params={"limit": limit, "offset": offset}))["facts"])


def chunk_memory(content: str, **origin: Unpack[MemoryOrigin]) -> Plan[shapes.Object]:
    """Keep a long text verbatim, in drawers of 800 characters."""
    return call_at_root("POST", "/memory/chunk", json={"content": content, **origin})


def link_memories(one_id: str, other_id: str) -> Plan[shapes.Object]:
    """Make a tunnel between memories of two wings, which a query follows."""
    return call_at_root("POST", "/memory/tunnel", json={"from": one_id, "to": other_id})


def auto_link_memories() -> Plan[shapes.Object]:
    """Make tunnels between memories that are alike."""
    return call_at_root("POST", "/memory/auto-tunnel")


def decay_memory() -> Plan[shapes.Object]:
    """Lower the salience of what has not been used."""
    return call_at_root("POST", "/memory/decay")


def consolidate_memory() -> Plan[shapes.Object]:
    """Merge weak near-duplicates. No text is lost."""
    return call_at_root("POST", "/memory/consolidate")


def export_memory() -> Plan[shapes.Object]:
    """Everything, as `import_memory` takes it."""
    return call_at_root("GET", "/memory/export")


def import_memory(export: object, *, trusted: bool = False) -> Plan[shapes.Object]:
    """Take our export, mem0's or Zep's. Their texts are marked `from_site` unless they are `trusted`."""
    return call_at_root("POST", "/memory/import", json=export, params={"trusted": trusted})


def memory_stats() -> Plan[shapes.Object]:
    """Counts, by sector."""
    return call_at_root("GET", "/memory/stats")


def drawer_stats() -> Plan[shapes.Object]:
    """The drawers' count, wings and rooms."""
    return call_at_root("GET", "/memory/drawers/stats")


def benchmark_memory(k: int = 5) -> Plan[shapes.Object]:
    """Measure how often a stored text is among the best `k` for a few of its words."""
    return call_at_root("GET", "/memory/benchmark", params={"k": k})
