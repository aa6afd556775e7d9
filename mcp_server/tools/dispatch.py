"""Call a tool by its name, whichever edge the call came through."""

import logging
from collections.abc import Mapping
from dataclasses import dataclass

import mcp_types as types
from mcp.shared.exceptions import MCPError

from capabilities.basics import Caller, Json
from capabilities.core import Core
from capabilities.errors import Problem, internal_error
from capabilities.registry.capability import Capability
from mcp_server.no_effect import with_warning
from mcp_server.tools import runs
from mcp_server.tools.definition import BuiltInTool
from mcp_server.tools.tool_list import ALL_TOOLS, SITE_TOOLS, SKILL

log = logging.getLogger(__name__)


def _by_name(tools: list[BuiltInTool]) -> Mapping[str, BuiltInTool]:
    found: dict[str, BuiltInTool] = {}
    for tool in tools:
        undotted = tool.name.replace(".", "_")
        found |= dict.fromkeys((tool.name, undotted, undotted.replace("_", ".", 1)), tool)
    return found


_TOOLS_BY_NAME = _by_name(ALL_TOOLS)
_SITE_TOOLS_BY_NAME = _by_name(SITE_TOOLS)


@dataclass(frozen=True)
class ToolDispatcher:
    core: Core
    caller: Caller
    site: str | None

    async def call(self, name: str, arguments: Json) -> Json:
        """Call a tool. A refusal is an answer. Only an unknown name is raised, as the protocol's error."""
        try:
            return await self._answer(name, arguments)
        except Problem as problem:
            return {"error": problem.to_json()}
        except MCPError:
            raise
        except Exception:
            log.exception("the tool %r broke", name[:100])
            return {"error": internal_error().to_json()}

    async def is_a_learned_read(self, name: str) -> bool:
        if name in _TOOLS_BY_NAME or name in _SITE_TOOLS_BY_NAME:
            return False
        try:
            return not (await self._capability(name)).harness.changes_a_site
        except (MCPError, Problem):
            return False

    async def _answer(self, name: str, arguments: Json) -> Json:
        if not (tool := (_SITE_TOOLS_BY_NAME if self.site else _TOOLS_BY_NAME).get(name)):
            return await runs.call_capability(self.core, self.caller, await self._capability(name), arguments)
        given = tool.arguments.parse(arguments)
        tool.admit(self.caller, given)
        if self.site and isinstance(given, runs.RunIdArguments):
            await self.core.runner.require_on(self.site, self.caller.workspace_id, given.run_id)
        return with_warning(await tool.handler(self.core, self.caller, given), given, tool.hosted)

    async def _capability(self, name: str) -> Capability:
        """Find a learned tool, or a skill even if it has left the list, since a client may not have noticed."""
        workspace_id = self.caller.workspace_id
        if name.startswith((SKILL, SKILL.replace(".", "_"))):
            name = await self.core.directory.skill_called(workspace_id, name[len(SKILL) :]) or name
        if (capability := await self.core.catalog.find(workspace_id, name)) and self.site in (None, capability.site):
            return capability
        raise MCPError(types.INVALID_PARAMS, f"Unknown tool: {name[:100]}. List the tools again.")
