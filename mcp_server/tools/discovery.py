"""Tools that find a capability, and say what has been used."""

from capabilities.basics import Arguments, Caller, Json
from capabilities.core import Core
from capabilities.registry.discovery.search import Discovery
from mcp_server.tools.answers import shortened
from mcp_server.tools.definition import BuiltInTool


class NoArguments(Arguments):
    pass


async def discover(core: Core, caller: Caller, request: Discovery) -> Json:
    return shortened(await core.views.discover(caller, request))


async def usage(core: Core, caller: Caller, _: NoArguments) -> Json:
    return await core.meter.describe(caller.workspace_id)


TOOLS = [
    BuiltInTool(
        "unbrowse.discover",
        "Find the tools for a task: this workspace's first, then the public ones. Each has its inputs, and `hints` on "
        "its health and speed. Run one with unbrowse.run. The match is by similarity, so check "
        "it. If `abstained`, none is sure to fit.",
        Discovery,
        discover,
        hosted=("minVersion",),
        read_only=True,
        read_key=True,
    ),
    BuiltInTool(
        "unbrowse.usage",
        "This month's verified calls, rendered runs and their cost, and the quota that is left.",
        NoArguments,
        usage,
        read_only=True,
        read_key=True,
    ),
]
