"""Forward a request to the node that holds what it is about: a browser, a lesson, a held write or an MCP session.

It goes with the caller's own key or cookie, so the other node checks it as it would any request.
"""

import asyncio
import contextlib
import hmac
import re
import socket
from collections.abc import AsyncIterator
from urllib.parse import quote

import httpx2
from sse_starlette.sse import AppStatus
from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.responses import Response, StreamingResponse
from starlette.routing import Route
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from capabilities.basics import NODE_ID, cancel_all
from capabilities.cluster import recordings
from capabilities.cluster.node import ClusterNode, Peer
from capabilities.egress.gate import own_address_towards
from capabilities.egress.policy import show
from capabilities.errors import Problem, StoreUnavailable
from capabilities.store.spool import Spool
from capabilities.web.urls import endpoint_of
from mcp_server.auth.audiences import audience_at
from mcp_server.errors import error_response
from mcp_server.request_bodies import replaying
from mcp_server.settings import Settings

_SESSION, _FORWARDED = "mcp-session-id", "x-unbrowse-passed-on"
_ID_IN_PATH = re.compile(r"/(?:api/v1/learn|console(?:/@[^/]+)?/(?:learn|held|live))/(\w+)(?:/\w+)*")
_ID_IN_CALL = re.compile(rb'"session(?:Id|_id)"\s*:\s*"(session_\w+)"')
_HOP_BY_HOP_HEADERS = (b"connection", b"keep-alive", b"transfer-encoding", b"expect", b"date")
_CHECK_SECONDS = 2
_TIMEOUTS = {"timeout": httpx2.Timeout(None, connect=5).as_dict()}


def own_url(settings: Settings, url: str) -> str:
    """The URL that other nodes use.

    One that listens everywhere gives the address from which it reaches the database.
    """
    if settings.node_url or not settings.is_on_postgres or settings.host not in ("0.0.0.0", "::"):
        return settings.node_url or url
    family = socket.AF_INET6 if ":" in settings.host else socket.AF_INET
    with contextlib.suppress(OSError):
        return f"http://{show(own_address_towards(settings.database.host or 'localhost', family), endpoint_of(url)[1])}"
    return url


def is_from_a_node(request: Request, token: str) -> bool:
    return hmac.compare_digest(request.headers.get("x-node-token", "").encode(), token.encode())


def recordings_route(spool: Spool, token: str) -> Route:
    async def download(request: Request) -> Response:
        is_a_peer = is_from_a_node(request, token)
        found = spool.find(request.query_params.get("workspace", ""), request.query_params.get("id", ""))
        if not (is_a_peer and found):
            raise Problem("not_found", "There is no such recording.")
        return Response(await asyncio.to_thread(found.read), headers={"x-name": quote(found.name)})

    return Route(recordings.PATH, download)


class PeerProxy:
    def __init__(self, app: ASGIApp, node: ClusterNode, http: httpx2.AsyncClient) -> None:
        self._app, self._node, self._http = app, node, http

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":  # a room's socket has a relay of its own
            return await self._app(scope, receive, send)
        path, headers = scope["path"], MutableHeaders(scope=scope)
        is_for_tools = audience_at(path) or path.startswith("/api/v1/functions/")
        in_path = _ID_IN_PATH.fullmatch(path)
        if not (is_for_tools or in_path):
            return await self._app(scope, receive, send)
        body = await Request(scope, receive).body()
        local_id = in_path[1] if in_path else headers.get(_SESSION, "")
        if (browser := _ID_IN_CALL.search(body)) and local_id[-len(NODE_ID) :] != browser[1].decode()[-len(NODE_ID) :]:
            local_id = browser[1].decode()
            del headers[_SESSION]  # a call needs none
        is_elsewhere = local_id and not local_id.endswith(NODE_ID) and _FORWARDED not in headers
        if is_elsewhere and (peer := await self._node.holder_of(local_id)):
            return await self._forward(peer, scope, body, receive, send)
        if _SESSION in headers:
            headers[_SESSION] = headers[_SESSION].removesuffix(f"_{NODE_ID}")

        async def send_as_ours(message: Message) -> None:
            if message["type"] == "http.response.start" and _SESSION in (answered := MutableHeaders(scope=message)):
                answered[_SESSION] += f"_{NODE_ID}"
            await send(message)

        return await self._app(scope, replaying(body, receive), send_as_ours)

    async def _forward(self, peer: Peer, scope: Scope, body: bytes, receive: Receive, send: Send) -> None:
        headers = [
            *(each for each in scope["headers"] if each[0] not in _HOP_BY_HOP_HEADERS),
            (_FORWARDED.encode(), b"1"),
        ]
        url = httpx2.URL(peer.url + quote(scope["path"], "/:@"), query=scope["query_string"] or None)
        has_begun = False

        async def relay() -> None:
            nonlocal has_begun
            # A request of its own making would get the client's cookies and default headers.
            answer = await self._http.send(
                httpx2.Request(scope["method"], url, headers=headers, content=body, extensions=_TIMEOUTS), stream=True
            )
            async with contextlib.aclosing(answer):
                response = StreamingResponse(_until_it_breaks(answer), answer.status_code)
                response.raw_headers = [
                    each for each in answer.headers.raw if each[0].lower() not in _HOP_BY_HOP_HEADERS
                ]
                has_begun = True
                await response(scope, receive, send)

        relaying = asyncio.create_task(relay())
        try:
            while not (await asyncio.wait([relaying], timeout=_CHECK_SECONDS))[0]:
                with contextlib.suppress(StoreUnavailable):
                    if (AppStatus.should_exit and scope["method"] == "GET") or peer not in await self._node.peers():
                        break
        finally:
            await cancel_all([relaying])
        if not has_begun:
            await error_response(recordings.unreachable())(scope, receive, send)


async def _until_it_breaks(answer: httpx2.Response) -> AsyncIterator[bytes]:
    with contextlib.suppress(httpx2.HTTPError):
        async for chunk in answer.aiter_raw():
            yield chunk
