"""The console's page on which a person sees, adds, pins and deletes what is remembered."""

from urllib.parse import urlencode

from pydantic import Field
from starlette.responses import Response

from capabilities.errors import Problem
from capabilities.memory.memory import SCOPES, MemoryKind
from capabilities.memory.requests import MemoryArguments, MemoryPage, NewMemory
from mcp_server.console.page_request import PageRequest, page

_PAGE_SIZE = 50


class MemoryFilter(MemoryArguments):
    q: str = Field(default="", max_length=2000)
    kind: MemoryKind = "memory"
    offset: int = Field(default=0, ge=0, lt=1 << 30)


async def show_memory(call: PageRequest, status: int = 200, fault: str = "") -> Response:
    wanted, memories = MemoryFilter.parse(call.query), call.core.memories
    if wanted.q.strip():
        found = [each.memory for each in await memories.find(call.workspace_id, wanted.q, SCOPES, _PAGE_SIZE)]
    else:
        found = await memories.page(
            call.workspace_id, wanted.kind, MemoryPage(limit=_PAGE_SIZE + 1, offset=wanted.offset)
        )
    older = urlencode({"kind": wanted.kind, "offset": wanted.offset + _PAGE_SIZE}) if len(found) > _PAGE_SIZE else ""
    shown = {"found": found[:_PAGE_SIZE], "wanted": wanted, "older": older, "here": _query_of(wanted)}
    return call.show("memory.html", status, fault=fault, totals=await memories.totals(call.workspace_id), **shown)


def _query_of(wanted: MemoryFilter) -> str:
    query = urlencode(wanted.model_dump(exclude_defaults=True))
    return f"?{query}" if query else ""


async def change_memory(call: PageRequest) -> Response:
    memories, action, memory_id = call.core.memories, call.form.get("action"), call.form.get("id", "")
    try:
        if action == "delete":
            await memories.delete(call.caller, memory_id)
        elif action in ("pin", "unpin"):
            await memories.pin(call.caller, memory_id, is_pinned=action == "pin")
        else:
            await memories.add(call.caller, NewMemory.parse({"content": call.form.get("content")}))
    except Problem as problem:
        is_gone = problem.code == "not_found"
        return await show_memory(call, 422, "That memory is no longer there." if is_gone else problem.message)
    return call.go_to(f"/memory{_query_of(MemoryFilter.parse(call.query))}")


ROUTES = [page("GET", "/memory", show_memory), page("POST", "/memory", change_memory)]
