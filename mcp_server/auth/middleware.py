"""What every request passes before any route sees it: room, Host, Origin, key, rate and size, in that order."""

import asyncio
import contextlib
import math
import re
import time
from urllib.parse import quote, urlsplit

from limits import RateLimitItemPerMinute
from limits.storage import MemoryStorage
from limits.strategies import FixedWindowRateLimiter
from mcp.server.auth.middleware.bearer_auth import AuthenticatedUser
from mcp.server.auth.provider import AccessToken
from starlette.datastructures import Headers, QueryParams
from starlette.responses import RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from capabilities.basics import CONSOLE_PATH, LARGEST_UPLOAD, Caller
from capabilities.cluster import recordings
from capabilities.cluster.node import ClusterNode
from capabilities.egress.policy import as_address, normal_host
from capabilities.errors import Problem, overloaded
from capabilities.runs.requirement_factory import SIGN_IN_PATH
from mcp_server.auth.audiences import METADATA_PATH, audience_at, offers_oauth
from mcp_server.auth.keys import Bearer, Keys
from mcp_server.errors import error_response, is_daemon_path, sanitised
from mcp_server.limits import (
    LARGEST_BODY,
    LARGEST_FILE,
    LARGEST_MCP_BODY,
    LARGEST_OAUTH_BODY,
    LARGEST_PACK,
    is_recording,
)
from mcp_server.settings import Settings

_BODY_LIMITS = {
    "/mcp": LARGEST_MCP_BODY,
    "/api/mcp": LARGEST_MCP_BODY,
    "/api/v1/pack": LARGEST_PACK,
    "/api/v1/learn": LARGEST_UPLOAD,
    "/api/v1/files": LARGEST_FILE,
    **dict.fromkeys(("/authorize", "/register", "/token", "/revoke"), LARGEST_OAUTH_BODY),
}
# These go by no cookie, so a client that runs in any page may call them.
_FOR_ANY_PAGE = ("/.well-known/", "/register/", "/token/", "/revoke/")
_KEYLESS = (
    "//",
    "/health/",
    "/ready/",
    "/favicon.ico/",
    "/authorize/",
    "/pair/",
    "/acp/v1/capabilities/",
    f"{SIGN_IN_PATH}/",
    f"{CONSOLE_PATH}/",
    f"{recordings.PATH}/",
    *_FOR_ANY_PAGE,
)
_JOB_PAGE = re.compile(r"/sessions|/(view|share)/(?:acp-)?([0-9a-f]{32})")


def _too_large(limit: int) -> Problem:
    advice = (
        " Send a large HAR with `unbrowse learn`, or POST it to /api/v1/learn." if limit == LARGEST_MCP_BODY else ""
    )
    size = f"{limit >> 20} MiB" if limit >> 20 else f"{limit >> 10} KiB"
    return Problem("too_large", f"A request to this route may be {size} at most.{advice}")


class AccessMiddleware:
    def __init__(self, app: ASGIApp, settings: Settings, keys: Keys, node: ClusterNode, public_url: str) -> None:
        self._app, self._keys, self._node, self._public_url = app, keys, node, public_url
        self._room = settings.max_requests
        self._names = {
            "localhost",
            normal_host(settings.host),
            *(urlsplit(url).hostname for url in (public_url, settings.node_url) if url),
        }
        self._rate = RateLimitItemPerMinute(settings.rate_limit) if settings.rate_limit else None
        self._limiter = FixedWindowRateLimiter(MemoryStorage())

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def refuse(problem: Problem) -> None:
            await error_response(problem, path=scope["path"])(scope, receive, send)

        if self._room <= 0 and scope["path"] != "/health":
            return await refuse(overloaded("open requests (UNBROWSE_MAX_REQUESTS)"))
        self._room -= 1
        try:
            await self._serve(scope, receive, send)
        except Problem as problem:  # from before the routes, which answer their own
            await refuse(problem)
        except asyncio.CancelledError:  # only a stop cancels a request
            with contextlib.suppress(RuntimeError):  # its answer had begun
                await refuse(Problem("stopping", "The server stopped before this was done."))
        finally:
            self._room += 1
        return None

    async def _serve(self, scope: Scope, receive: Receive, send: Send) -> None:
        # The router would redirect, and behind a proxy it does not know to which address.
        headers, scope["path"] = Headers(scope=scope), scope["path"].rstrip("/") or "/"
        is_from_console = scope["path"].startswith(f"{CONSOLE_PATH}/files/")
        limit = LARGEST_FILE if is_from_console else _BODY_LIMITS.get(scope["path"], LARGEST_BODY)
        if limit == LARGEST_FILE and is_recording(QueryParams(scope["query_string"])):
            limit = LARGEST_UPLOAD
        self._check_addressing(scope["path"], headers)
        if refusal := await self._admit(scope, headers):
            return await refusal(scope, receive, send)
        if int(headers.get("content-length") or 0) > limit:
            raise _too_large(limit)
        received = 0

        async def receive_within_limit() -> Message:
            nonlocal received
            message = await receive()
            received += len(message.get("body", b""))
            if received > limit:
                raise _too_large(limit)
            return message

        return await self._app(scope, receive_within_limit, send)

    def _check_addressing(self, path: str, headers: Headers) -> None:
        """A web page can aim its own name at this port, but it cannot pose as an address or as one of our names."""
        host, quoted = headers.get("host", "").lower(), sanitised if is_daemon_path(path) else repr
        name = normal_host(host if host.endswith("]") else host.rsplit(":", 1)[0])
        if name not in self._names and not as_address(name):
            advice = "If that name is this server's, set UNBROWSE_PUBLIC_URL."
            raise Problem("misdirected", f"This server does not answer to the Host {quoted(host[:100])}. {advice}")
        origin = None if f"{path}/".startswith(_FOR_ANY_PAGE) else headers.get("origin")
        if origin is not None and origin.lower() not in (f"http://{host}", f"https://{host}", self._public_url):
            raise Problem("forbidden", f"Pages from {quoted(origin[:100])} may not call this server.")

    async def _admit(self, scope: Scope, headers: Headers) -> Response | None:
        scheme, _, token = headers.get("authorization", "").partition(" ")
        if scope["path"] == "/health":
            scheme = ""  # it answers even without the database
        else:
            await self._node.catch_up()
        bearer = await self._keys.bearer(token.strip()) if scheme.lower() == "bearer" else None
        caller = bearer.caller if bearer and _is_meant_for(bearer, scope["path"]) else None
        who = caller.principal_id if caller else (scope.get("client") or ("unknown",))[0]
        if self._rate and not self._limiter.hit(self._rate, who):
            wait = max(1, math.ceil(self._limiter.get_window_stats(self._rate, who).reset_time - time.time()))
            message = (
                f"More than {self._rate.amount} requests in a minute (UNBROWSE_RATE_LIMIT). Try again in {wait} s."
            )
            return error_response(Problem("rate_limited", message), {"Retry-After": str(wait)}, scope["path"])
        if caller:
            scope["caller"] = caller
            # The SDK ties an MCP session to this user.
            scope["user"] = AuthenticatedUser(AccessToken(token="", client_id=caller.principal_id, scopes=[]))
        elif not token and "text/html" in headers.get("accept", "") and (page := _JOB_PAGE.fullmatch(scope["path"])):
            # A browser has no key, and its cookie is for the console's paths alone.
            inside = "/jobs" + (f"/{page[2]}" if page[2] else "") + "/shared" * (page[1] == "share")
            return RedirectResponse(CONSOLE_PATH + inside, 303)
        elif not f"{scope['path']}/".startswith(_KEYLESS):
            return self._challenge(scope["path"], bool(token), bearer)
        return None

    def _challenge(self, path: str, has_token: bool, bearer: Bearer | None) -> Response:
        cause = (
            "That key is unknown, revoked or expired."
            if has_token
            else "Send a key as `Authorization: Bearer ub_live_…`."
        )
        message = f"{cause} The operator makes one with `unbrowse keys create`."
        if bearer:
            message = f"That OAuth token is for {bearer.audience or 'MCP'} alone."
        challenge = 'Bearer realm="unbrowse"' + ', error="invalid_token"' * has_token
        if audience_at(path) and offers_oauth(self._public_url):
            challenge += f', resource_metadata="{self._public_url}{METADATA_PATH}{quote(path, "/:")}"'
        return error_response(Problem("unauthorized", message), {"WWW-Authenticate": challenge}, path)


def _is_meant_for(bearer: Bearer, path: str) -> bool:
    return bearer.audience is None or bool((here := audience_at(path)) and bearer.audience in ("", here))


def caller_of(scope: Scope) -> Caller:
    caller: Caller = scope["caller"]
    return caller
