"""The routes of a workspace's memory."""

import asyncio
from collections.abc import Awaitable

from starlette.responses import JSONResponse, Response

from capabilities.basics import Json
from capabilities.codecs.json import parse_document
from capabilities.errors import Problem
from capabilities.memory.layers import own_text
from capabilities.memory.requests import (
    BenchmarkQuery,
    ContextQuery,
    ImportOptions,
    MemoryId,
    MemoryPage,
    MemoryQuery,
    NewChunks,
    NewFact,
    NewMemory,
    NewTunnel,
)
from mcp_server.daemon.common import root_route
from mcp_server.rest.endpoints import ApiCall


async def add(call: ApiCall) -> Json:
    """Remember `{content, tags, sector, wing, room, from_site}`."""
    return (await call.core.memories.add(call.caller, NewMemory.parse(await call.json()))).describe()


async def query(call: ApiCall) -> Json:
    """Recall by `{query, limit, sector}`."""
    found = await call.core.memories.query(call.caller, MemoryQuery.parse(await call.json()))
    return {"results": [each.describe() for each in found]}


async def context(call: ApiCall) -> Json:
    """Get a task's context, by `{query, l1_tokens, l2_limit}`."""
    layers = await call.core.memories.context(call.caller, ContextQuery.parse(await call.json()))
    return {
        "l0_identity": own_text(layers.pinned),
        "l1_essential_story": own_text(layers.essential),
        "l2_scoped": [each.describe() for each in layers.scoped],
        "l3_drawers": [each.describe() for each in layers.drawers],
        "total_drawers": (await call.core.memories.totals(call.workspace_id))["total_drawers"],
    }


async def list_memories(call: ApiCall) -> Json:
    """List by `sector`, `limit` and `offset`."""
    found = await call.core.memories.page(call.workspace_id, "memory", MemoryPage.parse(call.query))
    return {"memories": [each.describe() for each in found]}


async def add_fact(call: ApiCall) -> Json:
    """Set `{subject, predicate, object}`, closing the earlier fact."""
    return (await call.core.memories.add_fact(call.caller, NewFact.parse(await call.json()))).describe_as_fact()


async def list_facts(call: ApiCall) -> Json:
    """List facts, by `limit` and `offset`."""
    found = await call.core.memories.page(call.workspace_id, "fact", MemoryPage.parse({"limit": 1000} | call.query))
    return {"facts": [each.describe_as_fact() for each in found]}


async def chunk(call: ApiCall) -> Json:
    """Keep `{content, wing, room}` verbatim, in drawers."""
    return await call.core.memories.add_chunks(call.caller, NewChunks.parse(await call.json()))


async def _id_in(call: ApiCall) -> str:
    return MemoryId.parse(await call.json()).id


async def _acknowledged(change: Awaitable[object]) -> Response:
    try:
        await change
    except Problem as problem:
        if problem.code != "not_found":
            raise
        return JSONResponse({"ok": False, "error": problem.message}, 404)
    return JSONResponse({"ok": True})


async def pin(call: ApiCall) -> Response:
    """Pin `{id}`."""
    return await _acknowledged(call.core.memories.pin(call.caller, await _id_in(call), is_pinned=True))


async def unpin(call: ApiCall) -> Response:
    """Unpin `{id}`."""
    return await _acknowledged(call.core.memories.pin(call.caller, await _id_in(call), is_pinned=False))


async def delete(call: ApiCall) -> Response:
    """Delete `{id}`."""
    return await _acknowledged(call.core.memories.delete(call.caller, await _id_in(call)))


async def tunnel(call: ApiCall) -> Response:
    """Link two wings' memories, `{from, to}`."""
    ends = NewTunnel.parse(await call.json())
    return await _acknowledged(call.core.memories.tunnel(call.workspace_id, ends.from_, ends.to))


async def auto_tunnel(call: ApiCall) -> Json:
    """Link alike memories across wings."""
    return {"tunnels_created": await call.core.memories.auto_tunnel(call.workspace_id)}


async def decay(call: ApiCall) -> Json:
    """Halve salience per 30 unused days."""
    return await call.core.memories.decay(call.workspace_id)


async def consolidate(call: ApiCall) -> Json:
    """Merge weak near-duplicates, losing no text."""
    return await call.core.memories.consolidate(call.workspace_id)


async def export(call: ApiCall) -> Json:
    """Export everything."""
    return await call.core.memories.export(call.workspace_id)


async def import_memories(call: ApiCall) -> Json:
    """Import our export, mem0's or Zep's."""
    options = ImportOptions.parse(call.query)
    document = await asyncio.to_thread(parse_document, await call.request.body(), "The export")
    return await call.core.memories.import_from(call.caller, document, is_trusted=options.trusted)


async def stats(call: ApiCall) -> Json:
    """Count memories."""
    return await call.core.memories.stats(call.workspace_id)


async def drawer_stats(call: ApiCall) -> Json:
    """Count drawers."""
    return await call.core.memories.drawer_stats(call.workspace_id)


async def benchmark(call: ApiCall) -> Json:
    """Measure recall at `k`."""
    return await call.core.memories.benchmark(call.workspace_id, BenchmarkQuery.parse(call.query).k)


ROUTES = [
    root_route("POST", "/memory/add", add),
    root_route("POST", "/memory/query", query, read_key=True),
    root_route("POST", "/memory/context", context, read_key=True),
    root_route("GET", "/memory/list", list_memories),
    root_route("POST", "/memory/fact", add_fact),
    root_route("GET", "/memory/facts", list_facts),
    root_route("POST", "/memory/chunk", chunk),
    root_route("POST", "/memory/pin", pin),
    root_route("POST", "/memory/unpin", unpin),
    root_route("POST", "/memory/delete", delete),
    root_route("POST", "/memory/tunnel", tunnel),
    root_route("POST", "/memory/auto-tunnel", auto_tunnel),
    root_route("POST", "/memory/decay", decay),
    root_route("POST", "/memory/consolidate", consolidate),
    root_route("GET", "/memory/export", export),
    root_route("POST", "/memory/import", import_memories),
    root_route("GET", "/memory/stats", stats),
    root_route("GET", "/memory/drawers/stats", drawer_stats),
    root_route("GET", "/memory/benchmark", benchmark),
]
