"""The MCP tools as function definitions, for a model that is called through its maker's API."""

from typing import Literal

import mcp_types as types
from mcp.shared.exceptions import MCPError
from pydantic import Field

from capabilities.basics import Arguments, Json
from capabilities.errors import Problem
from mcp_server.rest.endpoints import ApiCall, Contract, always, route
from mcp_server.tools.dispatch import ToolDispatcher
from mcp_server.tools.notifications import INSTRUCTIONS, SITE_INSTRUCTIONS
from mcp_server.tools.tool_list import ToolList
from unbrowse_client import shapes

# The lowest limit among the makers. The others can still be found, and run by their id.
_MOST_FUNCTIONS = 128


class _FunctionCallQuery(Arguments):
    site: str | None = Field(default=None, max_length=300, description="Only this site's tools.")


class _FunctionListQuery(_FunctionCallQuery):
    format: Literal["chat", "responses", "anthropic"] = Field(default="chat", description="The API that they are for.")


async def _site(call: ApiCall, asked: _FunctionCallQuery) -> str | None:
    return await call.core.directory.site_for(call.caller, asked.site or call.caller.site)


def _definition(tool: types.Tool, style: str) -> Json:
    named = {"name": tool.name, "description": tool.description}
    if style == "anthropic":
        return named | {"input_schema": tool.input_schema}
    function = named | {"parameters": tool.input_schema}
    if style == "chat":
        return {"type": "function", "function": function}
    # The Responses API is strict unless told, and would then demand every optional argument.
    return {"type": "function", **function, "strict": False}


async def list_functions(call: ApiCall) -> Json:
    asked = _FunctionListQuery.parse(call.query)
    site = await _site(call, asked)
    tools = (await ToolList(call.core, call.caller, site, None, None).page(None)).tools[:_MOST_FUNCTIONS]
    return {
        "instructions": SITE_INSTRUCTIONS if site else INSTRUCTIONS,
        "tools": [_definition(tool, asked.format) for tool in tools],
    }


async def call_function(call: ApiCall) -> Json:
    """Make a model's function call. What the model got wrong is an answer like any other, for it to read."""
    toolbox = ToolDispatcher(call.core, call.caller, await _site(call, _FunctionCallQuery.parse(call.query)))
    try:
        if not isinstance(arguments := await call.json(), dict):
            raise Problem("invalid_request", "Give the function's arguments as a JSON object.")
        return await toolbox.call(call.request.path_params["name"], arguments)
    except Problem as problem:
        return {"error": problem.to_json()}
    except MCPError as unknown:
        return {"error": Problem("not_found", unknown.message).to_json()}


_LIST = Contract("List the tools as function definitions", shapes.Functions, query=_FunctionListQuery)
_CALL = Contract("Make a model's function call", shapes.Object, shapes.Object, query=_FunctionCallQuery)
ROUTES = [
    route("GET", "/functions", list_functions, _LIST, site_key=always),
    route("POST", "/functions/{name}", call_function, _CALL, site_key=always, read_key=True),
]
