"""Capabilities as callers are shown them: each with its health, and as the answer to a search."""

from collections.abc import Iterable
from dataclasses import dataclass

from capabilities.basics import Caller, Json
from capabilities.registry.capability import Capability
from capabilities.registry.directory import by_ids
from capabilities.registry.discovery.ranking import to_offer
from capabilities.registry.discovery.search import Discovery, ToolSearch
from capabilities.registry.health import hints, recent_runs
from capabilities.store.database import Database
from capabilities.web.urls import as_site


@dataclass(frozen=True)
class CapabilityViews:
    database: Database
    tool_search: ToolSearch

    async def describe(self, workspace_id: str, capability: Capability, *, with_notes: bool = True) -> Json:
        runs = await recent_runs(self.database, workspace_id, capability)
        view = capability.describe() | {"hints": hints(capability, runs)}
        if with_notes:
            view["notes"] = list(capability.notes)
        return view

    async def describe_all(self, workspace_id: str, ids: Iterable[str]) -> list[Json]:
        found = await self.database.read(lambda connection: by_ids(connection, workspace_id, list(ids)))
        return [await self.describe(workspace_id, each, with_notes=False) for each in found]

    async def discover(self, caller: Caller, wanted: Discovery) -> Json:
        """List the tools for a task, quarantined ones last, and recommend the best one that fits."""
        site = as_site(wanted.site) if wanted.site else wanted.site
        matches = await self.tool_search.matches(caller.workspace_id, wanted.query, site)
        if not caller.job_id:  # a job's searches must not change the tool list of its key's client
            await self.tool_search.remember(caller, matches)
        shown = {match.tool.id: match for match in to_offer(matches, wanted.limit)}
        described = await self.describe_all(caller.workspace_id, shown)
        found: list[Json] = [each | {"confidence": shown[each["id"]].confidence} for each in described]
        found.sort(key=lambda each: each["lifecycle"] == "quarantined")
        best = next((each for each in found if shown[each["id"]].fits and each["lifecycle"] != "quarantined"), None)
        answer: Json = {
            "capabilities": found,
            "recommended": {"id": best["id"], "confidence": best["confidence"]} if best else None,
            "abstained": best is None,
            "method": self.tool_search.method,
        }
        if best is None:
            answer["next"] = {"tool": "unbrowse.browse.open"}
        return answer
