"""The ASGI application: every route, behind one check of access."""

import contextlib
from collections.abc import AsyncIterator, Callable
from dataclasses import dataclass

import httpx2
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.routing import Route

from capabilities.agent.embedding_indexes import EmbeddingIndexes
from capabilities.basics import CONSOLE_PATH, NODE_ID, PUBLIC
from capabilities.cluster.node import Peer
from capabilities.core import CoreOptions, open_core
from capabilities.errors import Problem, internal_error
from capabilities.harness.pack_files import read_pack
from capabilities.registry.packs import STARTER_PACK
from capabilities.runs.requirement_factory import RequirementFactory
from capabilities.runs.usage import UsageOptions
from capabilities.voice.transcriber import Transcriber
from capabilities.web.urls import endpoint_of
from mcp_server.auth.keys import Keys
from mcp_server.auth.middleware import AccessMiddleware
from mcp_server.auth.request_rate import RequestRate
from mcp_server.collab.rooms import Rooms
from mcp_server.collab.routes import keyless_room_routes
from mcp_server.console.page_request import with_workspaces
from mcp_server.console.repeated_forms import RepeatedForms
from mcp_server.console.responses import STATIC, render, wants_a_page
from mcp_server.console.routes import PAGE_ROUTES
from mcp_server.daemon.agent import create_agent, model_options
from mcp_server.daemon.github import open_reviewer
from mcp_server.daemon.routes import DAEMON_ROUTES
from mcp_server.daemon.voice import voice_options
from mcp_server.descriptions.own_api import document_route
from mcp_server.errors import error_response, is_daemon_path
from mcp_server.health import Health
from mcp_server.metrics import Monitor
from mcp_server.oauth.clients import OAuthClients
from mcp_server.oauth.provider import OAuthProvider
from mcp_server.oauth.routes import oauth_routes
from mcp_server.outbound import browser_for, dialer_for
from mcp_server.peers import PeerProxy, own_url, recordings_route
from mcp_server.rest import access, batches, files, functions, learned, logins, pages, registry, runs, schedules, sites
from mcp_server.settings import Settings
from mcp_server.tools.endpoints import McpEndpoint
from mcp_server.tools.notifications import ToolListNotifier
from mcp_server.tools.server import build_server
from vault.tokens import mint

_PARTS = (runs, batches, schedules, pages, registry, sites, functions, learned, files, logins, access)
_ROUTES = [route for part in _PARTS for route in part.ROUTES]
REST_ROUTES = [*_ROUTES, document_route(_ROUTES)]


@dataclass(frozen=True)
class Application:
    asgi: Starlette
    keys: Keys
    notifier: ToolListNotifier
    release_callers: Callable[[], None]


def _core_options(settings: Settings, url: str, node_token: str) -> CoreOptions:
    pack = settings.starter_pack
    return CoreOptions(
        database_url=settings.database,
        vault_key=settings.key_source,
        uploads_folder=settings.home / "uploads",
        requirement_factory=RequirementFactory(settings.public_url or url, settings.input_wait_seconds),
        dialer=dialer_for(settings, own_ports={endpoint_of(url)[1]}),
        browser=browser_for(settings),
        site_rate=settings.site_rate,
        contact=settings.contact_address,
        max_sessions=settings.max_sessions,
        session_idle_seconds=settings.session_idle_seconds,
        keep_runs_days=settings.keep_runs_days,
        usage=UsageOptions(settings.quota, settings.render_price, settings.currency),
        starter_pack={} if pack == "none" else read_pack(STARTER_PACK if pack == "bundled" else pack),
        reverify_hours=settings.reverify_hours,
        model_folder=settings.model_path,
        max_runs=settings.max_runs,
        as_peer=Peer(NODE_ID, own_url(settings, url), node_token),
        node_timeout_seconds=settings.node_timeout_seconds,
    )


async def _on_error(request: Request, error: Exception) -> Response:
    path = request.scope["path"]
    if isinstance(error, HTTPException) and error.status_code == 400:
        error = Problem("invalid_request", "The request's form cannot be read.")
    if isinstance(error, HTTPException):
        code = "method_not_allowed" if error.status_code == 405 else "not_found"
        asked = f"{request.method} {request.url.path[:200]}. MCP is at /mcp, and REST under /api/v1"
        error = Problem(code, f"There is no route {'for that method and path' if is_daemon_path(path) else asked}.")
    if isinstance(error, ClientDisconnect):
        error = Problem("invalid_request", "The request's body ended early.")
    problem = error if isinstance(error, Problem) else internal_error()
    answer = error_response(problem, path=path)
    if path.startswith((CONSOLE_PATH, "/authorize")) and wants_a_page(request):
        return render("problem.html", answer.status_code, fault=problem.message)
    return answer


@contextlib.asynccontextmanager
async def open_application(
    settings: Settings, url: str, operator_token: str, stop: Callable[[], None]
) -> AsyncIterator[Application]:
    node_token = mint("")
    async with open_core(_core_options(settings, url, node_token)) as core, contextlib.AsyncExitStack() as stack:
        keys = await Keys.open(core.node, operator_token)
        keys.on_revoked.append(core.waiting_runs.cancel_those_of)
        notifier = ToolListNotifier()
        core.catalog.listeners.append(notifier.announce)
        agent = create_agent(core, keys, settings)
        indexes = EmbeddingIndexes(core.tool_search, model_options(settings))
        await core.tool_search.stored(PUBLIC)  # so that /health knows of the index
        await stack.enter_async_context(core.running())
        await stack.enter_async_context(agent.running())
        transcriber = Transcriber(voice_options(settings))
        health = Health(operator_token, core, keys, indexes, agent.models, transcriber, settings.home)
        mcp = McpEndpoint(core, build_server(core, notifier, for_a_site=False))
        site_mcp = McpEndpoint(core, build_server(core, notifier, for_a_site=True))
        public_url = settings.public_url or url
        oauth = OAuthProvider(keys, OAuthClients(keys.tickets, core.send), public_url)
        rate = RequestRate(settings.rate_limit, core.node)
        middleware = [Middleware(AccessMiddleware, settings, keys, core.node, public_url, rate)]
        to_peers = None
        if core.database.is_shared:
            to_peers = httpx2.AsyncClient(
                trust_env=False, limits=httpx2.Limits(max_connections=None, max_keepalive_connections=20)
            )
            middleware.append(Middleware(PeerProxy, node=core.node, http=await stack.enter_async_context(to_peers)))
        middleware.append(Middleware(RepeatedForms, keys.tickets))
        asgi = Starlette(
            routes=[
                Route("/mcp", mcp),
                Route("/api/mcp", mcp),
                Route("/api/v1/sites/{host}/mcp", site_mcp),
                Route("/health", health.report),
                Route("/ready", health.readiness),
                *REST_ROUTES,
                Route("/metrics", Monitor(core).metrics),
                *oauth_routes(oauth),
                *with_workspaces([*PAGE_ROUTES, *DAEMON_ROUTES]),
                STATIC,
                recordings_route(core.files.spool, node_token),
                *keyless_room_routes(node_token),
            ],
            middleware=middleware,
            exception_handlers=dict.fromkeys((Problem, ClientDisconnect, HTTPException, Exception), _on_error),
        )
        asgi.state.core, asgi.state.keys, asgi.state.stop = core, keys, stop
        asgi.state.oauth, asgi.state.public_url = oauth, public_url
        asgi.state.agent, asgi.state.indexes = agent, indexes
        asgi.state.transcriber = transcriber
        asgi.state.reviewer = await stack.enter_async_context(open_reviewer(core, settings))
        asgi.state.rooms = Rooms(core, keys, settings.room_idle_seconds, to_peers)
        stack.push_async_callback(asgi.state.rooms.close)
        asgi.router.redirect_slashes = False
        async with mcp.running(), site_mcp.running():
            yield Application(asgi, keys, notifier, core.ledger.release_callers)
