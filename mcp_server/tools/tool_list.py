"""The tool list of the main server, and of one site's."""

from collections.abc import Callable
from dataclasses import dataclass

import mcp_types as types

from capabilities.basics import Caller
from capabilities.core import Core
from capabilities.registry.capability import Capability
from capabilities.registry.tool_names import flat
from mcp_server.descriptions.tool_schemas import description_of, input_schema_of, output_schema_of
from mcp_server.tools import (
    batches,
    credentials,
    discovery,
    files,
    indexing,
    manage,
    memory,
    pages,
    run_list,
    runs,
    schedules,
    sites,
    teach,
)
from mcp_server.tools.definition import BuiltInTool

_FAMILIES = (runs, run_list, discovery, pages, files, batches, schedules, teach, manage, memory)
TOOLS: list[BuiltInTool] = [tool for family in _FAMILIES for tool in family.TOOLS]
# Prompts written for the hosted Unbrowse call these. They are always accepted, but listed only on request.
ALL_TOOLS = [*TOOLS, manage.FORGET, *sites.TOOLS, *indexing.TOOLS, *credentials.TOOLS]
SITE_TOOLS = [tool for tool in runs.TOOLS if tool.name != "unbrowse.run"]
SKILL = "unbrowse.skill."
# Large, since some clients read only the first page.
_PAGE_SIZE = 200


@dataclass(frozen=True)
class ToolList:
    core: Core
    caller: Caller
    site: str | None
    style: str | None
    query: str | None
    lists_all: bool = False

    async def page(self, cursor: str | None) -> types.ListToolsResult:
        """List one page. Skills change most often, so they come after the first page's other tools."""
        found, next_cursor = await self.core.directory.tools(self.caller.workspace_id, self.site, cursor, _PAGE_SIZE)
        tools = [
            _capability_tool(each, flat(each.tool_name) if self.style == "flat" else each.tool_name) for each in found
        ]
        if not cursor:
            general = ALL_TOOLS if self.lists_all else TOOLS
            offered = SITE_TOOLS if self.site else general
            built_in = [self._built_in(tool) for tool in offered if tool.read_key or not self.caller.only_reads]
            skills = [] if self.site else await self._skills()
            tools = [*built_in, *tools, *skills]
        return types.ListToolsResult(tools=tools, next_cursor=next_cursor)

    async def _skills(self) -> list[types.Tool]:
        listed = []
        for each in await self.core.tool_search.skills(self.caller, self.query):
            name = SKILL + await self.core.directory.skill_name(self.caller.workspace_id, each.id)
            listed.append(_capability_tool(each, name if self.style == "dotted" else name.replace(".", "_"), name))
        return listed

    def _built_in(self, tool: BuiltInTool) -> types.Tool:
        # A dot in a tool's name makes several clients refuse the whole server.
        spell: Callable[[str], str] = str if self.style == "dotted" else _undotted
        return types.Tool(
            name=spell(tool.name),
            title=tool.name,
            description=spell(tool.description),
            input_schema=tool.hosted_input_schema if self.lists_all else tool.input_schema,
            annotations=types.ToolAnnotations(read_only_hint=tool.read_only, destructive_hint=tool.destructive),
        )


def _undotted(text: str) -> str:
    for tool in sorted(ALL_TOOLS, key=lambda tool: -len(tool.name)):  # one name may begin another
        text = text.replace(tool.name, tool.name.replace(".", "_"))
    return text


def _capability_tool(capability: Capability, name: str, title: str = "") -> types.Tool:
    is_read = not capability.harness.changes_a_site
    return types.Tool(
        name=name,
        title=title or capability.harness.metadata.title,
        description=f"{description_of(capability)} Capability: {capability.id}",
        input_schema=input_schema_of(capability),
        output_schema=output_schema_of(capability),
        annotations=types.ToolAnnotations(
            read_only_hint=is_read, destructive_hint=capability.is_destructive, idempotent_hint=is_read
        ),
    )
