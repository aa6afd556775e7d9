"""Check every request before any route sees it: capacity, Host, Origin, key, rate and size, in that order."""

import asyncio
import contextlib
import re
from urllib.parse import urlsplit

from mcp.server.auth.middleware.bearer_auth import AuthenticatedUser
from mcp.server.auth.provider import AccessToken
from starlette.datastructures import Headers, QueryParams
from starlette.responses import RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from capabilities.basics import CONSOLE_PATH, LARGEST_UPLOAD, PUBLIC, Caller
from capabilities.cluster import recordings
from capabilities.cluster.node import ClusterNode
from capabilities.egress.policy import as_address, normal_host
from capabilities.errors import Problem, overloaded
from capabilities.runs.sign_in_links import SIGN_IN_PATH
from mcp_server.auth.audiences import METADATA_PATH, address_as_asked, audience_at, offers_oauth
from mcp_server.auth.keys import Bearer, Keys
from mcp_server.auth.request_rate import RequestRate
from mcp_server.collab.paths import NODE_ROOMS_PATH, SOCKET_PATH
from mcp_server.errors import error_response, is_daemon_path, sanitised
from mcp_server.limits import (
    LARGEST_AUDIO,
    LARGEST_BODY,
    LARGEST_FILE,
    LARGEST_MCP_BODY,
    LARGEST_MEMORY_EXPORT,
    LARGEST_OAUTH_BODY,
    LARGEST_PACK,
    is_recording,
)
from mcp_server.settings import Settings

_BODY_LIMITS = {
    "/mcp": LARGEST_MCP_BODY,
    "/api/mcp": LARGEST_MCP_BODY,
    "/api/v1/batches": LARGEST_MCP_BODY,
    "/api/v1/pack": LARGEST_PACK,
    "/api/v1/learn": LARGEST_UPLOAD,
    "/api/v1/files": LARGEST_FILE,
    "/memory/import": LARGEST_MEMORY_EXPORT,
    **dict.fromkeys(("/authorize", "/register", "/token", "/revoke"), LARGEST_OAUTH_BODY),
}
# These go by no cookie, so a client that runs in any page may call them.
_CROSS_ORIGIN_PATHS = ("/.well-known/", "/register/", "/token/", "/revoke/")
_KEYLESS_PATHS = (
    "//",
    "/health/",
    "/ready/",
    "/favicon.ico/",
    "/authorize/",
    "/pair/",
    "/webhook/github/",
    "/acp/v1/capabilities/",
    f"{SIGN_IN_PATH}/",
    f"{CONSOLE_PATH}/",
    f"{recordings.PATH}/",
    f"{NODE_ROOMS_PATH}/",
    f"{SOCKET_PATH}/",
    *_CROSS_ORIGIN_PATHS,
)
_JOB_PAGE = re.compile(r"/sessions|/(view|share)/(?:acp-)?([0-9a-f]{32})")
_CONSOLE_UPLOAD = re.compile(rf"{CONSOLE_PATH}/@[^/]+/files")
_AUDIO_UPLOAD = re.compile(rf"({CONSOLE_PATH}(/@[^/]+)?)?/voice/transcribe")
_SITE_LISTING = re.compile(r"/api/v1/sites(/[^/]+(/openapi\.json|/skill\.md)?)?")
_STRANGER = Caller(PUBLIC, "stranger", "deny")


def _body_limit(scope: Scope) -> int:
    if _AUDIO_UPLOAD.fullmatch(scope["path"]):
        return LARGEST_AUDIO
    is_console_upload = _CONSOLE_UPLOAD.fullmatch(scope["path"])
    limit = LARGEST_FILE if is_console_upload else _BODY_LIMITS.get(scope["path"], LARGEST_BODY)
    return LARGEST_UPLOAD if limit == LARGEST_FILE and is_recording(QueryParams(scope["query_string"])) else limit


def _too_large(limit: int, path: str) -> Problem:
    advice = ""
    if _AUDIO_UPLOAD.fullmatch(path):
        advice = " Send a shorter recording, or a compressed type such as audio/ogg."
    elif limit == LARGEST_MCP_BODY:
        advice = " Send a large HAR with `unbrowse learn`, or POST it to /api/v1/learn."
    size = f"{limit >> 20} MiB" if limit >> 20 else f"{limit >> 10} KiB"
    return Problem("too_large", f"A request to this route may be {size} at most.{advice}")


class AccessMiddleware:
    def __init__(
        self, app: ASGIApp, settings: Settings, keys: Keys, node: ClusterNode, public_url: str, rate: RequestRate
    ) -> None:
        self._app = app
        self._keys = keys
        self._node = node
        self._public_url = public_url
        self._free_slots = settings.max_requests
        self._own_hosts = {
            "localhost",
            normal_host(settings.host),
            *(urlsplit(url).hostname for url in (public_url, settings.node_url) if url),
        }
        self._rate_limit = settings.rate_limit
        self._rate = rate
        self._lists_sites_to_all = settings.keyless_sites

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def refuse(problem: Problem) -> None:
            await error_response(problem, path=scope["path"])(scope, receive, send)

        if self._free_slots <= 0 and scope["path"] != "/health":
            return await refuse(overloaded("open requests (UNBROWSE_MAX_REQUESTS)"))
        slots = 1 if scope["type"] == "http" else 0  # a socket stays for hours, and rooms have limits of their own
        self._free_slots -= slots
        try:
            await self._serve(scope, receive, send)
        except Problem as problem:  # from before the routes, which answer their own
            await refuse(problem)
        except asyncio.CancelledError:  # only a stop cancels a request
            with contextlib.suppress(RuntimeError):  # its answer had begun
                await refuse(Problem("stopping", "The server stopped before this was done."))
        finally:
            self._free_slots += slots
        return None

    async def _serve(self, scope: Scope, receive: Receive, send: Send) -> None:
        # The router would redirect, and behind a proxy it does not know to which address.
        scope["path"] = scope["path"].rstrip("/") or "/"
        headers, limit = Headers(scope=scope), _body_limit(scope)
        self._check_host_and_origin(scope["path"], headers)
        if refusal := await self._authenticate(scope, headers):
            return await refusal(scope, receive, send)
        if scope["type"] == "websocket":
            return await self._app(scope, receive, send)
        if int(headers.get("content-length") or 0) > limit:
            raise _too_large(limit, scope["path"])
        received = 0

        async def receive_within_limit() -> Message:
            nonlocal received
            message = await receive()
            received += len(message.get("body", b""))
            if received > limit:
                raise _too_large(limit, scope["path"])
            return message

        return await self._app(scope, receive_within_limit, send)

    def _check_host_and_origin(self, path: str, headers: Headers) -> None:
        """Refuse DNS rebinding: a page can aim its own name here, but cannot pose as an address or as our name."""
        host = headers.get("host", "").lower()
        quoted = sanitised if is_daemon_path(path) else repr
        name = normal_host(host if host.endswith("]") else host.rsplit(":", 1)[0])
        if name not in self._own_hosts and not as_address(name):
            advice = "If that name is this server's, set UNBROWSE_PUBLIC_URL."
            raise Problem("misdirected", f"This server does not answer to the Host {quoted(host[:100])}. {advice}")
        origin = None if f"{path}/".startswith(_CROSS_ORIGIN_PATHS) else headers.get("origin")
        if origin is not None and origin.lower() not in (f"http://{host}", f"https://{host}", self._public_url):
            raise Problem("forbidden", f"Pages from {quoted(origin[:100])} may not call this server.")

    async def _authenticate(self, scope: Scope, headers: Headers) -> Response | None:
        scheme, _, token = headers.get("authorization", "").partition(" ")
        if scope["path"] == "/health":
            scheme = ""  # it answers even without the database
        else:
            await self._node.catch_up()
        bearer = await self._keys.bearer(token.strip()) if scheme.lower() == "bearer" else None
        caller = bearer.caller if bearer and _is_meant_for(bearer, scope["path"]) else None
        rate_key = caller.principal_id if caller else (scope.get("client") or ("unknown",))[0]
        if self._rate_limit and (wait := self._rate.seconds_to_wait(rate_key)):
            message = f"More than {self._rate_limit} requests in a minute (UNBROWSE_RATE_LIMIT). Try again in {wait} s."
            return error_response(Problem("rate_limited", message), {"Retry-After": str(wait)}, scope["path"])
        if caller:
            scope["caller"] = caller
            # The SDK ties an MCP session to this user.
            scope["user"] = AuthenticatedUser(AccessToken(token="", client_id=caller.principal_id, scopes=[]))
        elif not token and "text/html" in headers.get("accept", "") and (page := _JOB_PAGE.fullmatch(scope["path"])):
            # A browser has no key, and its cookie is for the console's paths alone.
            target = f"{CONSOLE_PATH}/jobs/{page[2]}" if page[2] else f"{CONSOLE_PATH}/jobs"
            return RedirectResponse(f"{target}/shared" if page[1] == "share" else target, 303)
        elif self._lists_sites_to_all and "authorization" not in headers and _lists_sites(scope):
            scope["caller"] = _STRANGER
        elif not f"{scope['path']}/".startswith(_KEYLESS_PATHS):
            return self._challenge(scope, bool(token), bearer)
        return None

    def _challenge(self, scope: Scope, has_token: bool, bearer: Bearer | None) -> Response:
        path, challenge = scope["path"], 'Bearer realm="unbrowse"'
        cause = "Send a key as `Authorization: Bearer ub_live_…`."
        if has_token:
            challenge += ', error="invalid_token"'
            cause = "That key is unknown, revoked or expired."
        message = f"{cause} The operator makes one with `unbrowse keys create`."
        if bearer:
            message = f"That OAuth token is for {bearer.audience or 'MCP'} alone."
        if audience_at(path) and offers_oauth(self._public_url):
            challenge += f', resource_metadata="{address_as_asked(scope, METADATA_PATH + path, self._public_url)}"'
        return error_response(Problem("unauthorized", message), {"WWW-Authenticate": challenge}, path)


def _lists_sites(scope: Scope) -> bool:
    return scope.get("method") == "GET" and bool(_SITE_LISTING.fullmatch(scope["path"]))


def _is_meant_for(bearer: Bearer, path: str) -> bool:
    if bearer.audience is None:
        return True
    audience = audience_at(path)
    return audience is not None and bearer.audience in ("", audience)


def caller_of(scope: Scope) -> Caller:
    caller: Caller = scope["caller"]
    return caller
