"""/mcp, /api/mcp and each site's own server, on the SDK's session managers."""

import contextlib
from collections.abc import AsyncIterator
from functools import partial
from typing import Any

from mcp.server.lowlevel.server import Server
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from starlette.requests import Request
from starlette.responses import Response
from starlette.types import Receive, Scope, Send

from capabilities.codecs.json import parse_json
from capabilities.core import Core
from mcp_server.auth.middleware import caller_of
from mcp_server.limits import LARGEST_MCP_BODY
from mcp_server.request_bodies import replaying
from mcp_server.tools.direct_calls import direct_reply

_LARGEST_INITIALIZE_BODY = 1 << 16


class McpEndpoint:
    """Except on /api/mcp, a client that asks for a session or for progress gets it. The rest is answered in JSON."""

    def __init__(self, core: Core, server: Server[Any]) -> None:
        self._core = core
        manager = partial(StreamableHTTPSessionManager, server, max_request_body_size=LARGEST_MCP_BODY)
        self._sessions = manager()
        self._streamed = manager(stateless=True)
        self._plain_json = manager(stateless=True, json_response=True)

    @contextlib.asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        async with self._sessions.run(), self._streamed.run(), self._plain_json.run():
            yield

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request = Request(scope, receive)
        scope["site"] = await self._core.directory.site_for(caller_of(scope), request.path_params.get("host"))
        body = await request.body()
        manager = self._manager_for(request, body)
        if manager is self._plain_json and (reply := await direct_reply(self._core, scope, body)):
            await Response(reply, media_type="application/json")(scope, receive, send)
            return
        await manager.handle_request(scope, replaying(body, receive), send)

    def _manager_for(self, request: Request, body: bytes) -> StreamableHTTPSessionManager:
        if request.scope["path"] == "/api/mcp":
            return self._plain_json
        takes_streams = "event-stream" in request.headers.get("accept", "")
        if "mcp-session-id" in request.headers or (takes_streams and _opens_a_session(body)):
            return self._sessions
        return self._streamed if takes_streams and b'"progressToken"' in body else self._plain_json


def _opens_a_session(body: bytes) -> bool:
    message = parse_json(body) if len(body) <= _LARGEST_INITIALIZE_BODY and b"initialize" in body else None
    return isinstance(message, dict) and message.get("method") == "initialize"
