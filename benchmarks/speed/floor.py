"""The floor: a bare MCP SDK tool that makes the given requests and returns a body. It checks and keeps nothing.

It has a process of its own, with uvicorn, uvloop, stateless JSON answers and wreq.
"""

import json
import sys
from datetime import timedelta
from pathlib import Path

import mcp_types as types
import wreq
from mcp.server.lowlevel.server import Server
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from starlette.applications import Starlette
from starlette.routing import Route

from benchmarks.speed.processes import serve


class Floor:
    def __init__(self, plans):
        """Each plan is a list of requests, by name."""
        self._plans = plans
        self._http = wreq.Client(
            emulation=wreq.Emulation.Chrome154,
            no_proxy=True,
            redirect=wreq.redirect.Policy.none(),
            pool_idle_timeout=timedelta(seconds=4),
        )
        server = Server("floor", on_call_tool=self._call, get_tool_input_schema=lambda name: None)
        self.manager = StreamableHTTPSessionManager(server, stateless=True, json_response=True)

    async def __call__(self, scope, receive, send):
        await self.manager.handle_request(scope, receive, send)

    async def _call(self, context, params):
        given, bodies = params.arguments, []
        for request in self._plans[given["plan"]]:
            method, url = getattr(wreq.Method, request["method"]), request["url"] + given.get("query", "")
            content = {"body": request["body"].encode()} if request["body"] else {}
            answer = await self._http.request(method, url, headers=request["headers"], **content)
            bodies.append(await answer.text())
        return types.CallToolResult(content=[types.TextContent(text=bodies[given.get("body", -1)])])


if __name__ == "__main__":
    floor = Floor(json.loads(Path(sys.argv[1]).read_text()))
    serve(Starlette(routes=[Route("/mcp", floor)], lifespan=lambda _: floor.manager.run()), lifespan="on")
