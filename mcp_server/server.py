"""The server process: its lock, its socket, its first key and its stop."""

import asyncio
import contextlib
import logging
import mimetypes
import os
import signal
import socket
import sys
from collections.abc import AsyncIterator, Coroutine, Iterator
from dataclasses import dataclass
from typing import Any, TypeVar

import uvicorn
from sse_starlette.sse import AppStatus
from starlette.types import ASGIApp

from capabilities import __version__
from capabilities.basics import NODE_ID
from capabilities.egress.policy import show
from capabilities.errors import Problem
from capabilities.store.engines import shown
from mcp_server import home
from mcp_server.app import open_application
from mcp_server.auth.keys import Keys
from mcp_server.client_setup import ConnectionTarget, connection_advice
from mcp_server.collab.upgrade import UpgradeOnlyForRooms, socket_protocol
from mcp_server.limits import LARGEST_ROOM_MESSAGE
from mcp_server.settings import POSTGRES_MARK, Settings
from vault.private_files import write_private
from vault.tokens import OPERATOR_PREFIX, mint

log = logging.getLogger(__name__)
T = TypeVar("T")
_GRACE_SECONDS = 5
_LOOPBACK_FOR = {"0.0.0.0": "127.0.0.1", "::": "::1"}


def run_async(main: Coroutine[Any, Any, T]) -> T:
    if sys.platform == "win32":
        return asyncio.run(main)  # the default loop, since the other cannot start processes
    import uvloop

    return uvloop.run(main)


def use_standard_media_types() -> None:
    """Windows' registry may call a script text/plain, which the console's pages refuse, and a CSV file Excel's."""
    for extension, media_type in mimetypes.MimeTypes().types_map[True].items():  # Python's own table
        mimetypes.add_type(media_type, extension)


def listen(host: str, port: int) -> socket.socket:
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        # The error's own words, since os.strerror does not know the socket errors of Windows.
        cause = (error.strerror or "").partition(" (while")[0].rstrip(".").lower()
        if not error.errno or error.errno < 0:
            cause = "no such address"
        raise Problem(
            "cannot_listen", f"Cannot listen on {show(host, port)}: {cause}. Choose another with --port or --host."
        ) from None


class _Embedded(uvicorn.Server):
    @contextlib.contextmanager
    def capture_signals(self) -> Iterator[None]:
        yield  # uvicorn would raise the signal again before the browser and the database had been closed


@contextlib.asynccontextmanager
async def serving(app: ASGIApp, listener: socket.socket) -> AsyncIterator[None]:
    config = uvicorn.Config(
        app, lifespan="off", log_config=None, access_log=False, server_header=False, http=UpgradeOnlyForRooms,
        ws=socket_protocol,  # type: ignore[arg-type]
        ws_max_size=LARGEST_ROOM_MESSAGE, ws_per_message_deflate=False,
        timeout_keep_alive=75, timeout_graceful_shutdown=_GRACE_SECONDS,
    )  # fmt: skip
    server = _Embedded(config)
    task = asyncio.create_task(server.serve([listener]))
    try:
        yield
    finally:
        server.should_exit = True
        await task


@dataclass(frozen=True)
class RunningServer:
    url: str
    keys: Keys
    asked_to_stop: asyncio.Event
    first_key: str | None
    """Set if this start made it."""


@contextlib.asynccontextmanager
async def start_server(settings: Settings, *, make_first_key: bool = True) -> AsyncIterator[RunningServer]:
    if settings.is_on_postgres and not settings.vault_key:
        advice = "Give every node the same one: at least 32 random characters, or the text of an earlier vault.key."
        raise Problem("invalid_settings", f"On PostgreSQL, the vault's key must be in UNBROWSE_VAULT_KEY. {advice}")
    with home.occupy(settings.home), listen(settings.host, settings.port) as listener:
        token = mint(OPERATOR_PREFIX)
        asked_to_stop = asyncio.Event()
        host = _LOOPBACK_FOR.get(settings.host, settings.host)
        url = f"http://{show(host, listener.getsockname()[1])}"
        async with open_application(settings, url, token, asked_to_stop.set) as application:
            if settings.is_on_postgres:
                write_private(settings.home / POSTGRES_MARK, shown(settings.database))
            wants_a_key = make_first_key or settings.api_key
            first_key = await application.keys.create_the_first(settings.api_key) if wants_a_key else None
            async with serving(application.asgi, listener):
                home.publish_address(settings.home, home.ServerAddress(url, os.getpid(), token))
                try:
                    yield RunningServer(url, application.keys, asked_to_stop, first_key)
                finally:
                    application.notifier.close()
                    asyncio.get_running_loop().call_later(_GRACE_SECONDS - 1, application.release_callers)


async def _greeting(settings: Settings, server: RunningServer) -> str:
    url, first_key = settings.public_url or server.url, server.first_key
    lines = [
        f"Unbrowse {__version__} is serving MCP at {url}/mcp and REST at {url}/api/v1. Its data is in {settings.home}."
    ]
    if settings.provider and settings.model:
        lines.append(f"The agent's model is {settings.model}, from {settings.provider}. Try: unbrowse agent TASK")
    if first_key and settings.api_key:
        lines += [
            "The first key is the one in UNBROWSE_API_KEY. Put it in place of YOUR_KEY:",
            connection_advice(ConnectionTarget(url, "YOUR_KEY")),
        ]
    elif first_key:
        lines += [
            f"\nYour key, which is shown only this once:\n  {first_key}",
            connection_advice(ConnectionTarget(url, first_key)),
        ]
    elif settings.api_key and not await server.keys.holder_of(settings.api_key):
        lines.append("UNBROWSE_API_KEY is not one of this server's keys: it makes a key only on the first start.")
    else:
        lines.append("To connect a client: unbrowse connect CLIENT. For the console: unbrowse open")
    return "\n".join(lines)


async def serve(settings: Settings, *, is_background: bool) -> None:
    if sys.platform == "win32":
        use_standard_media_types()
    # A background server writes to a log file, where no key may stand.
    async with start_server(settings, make_first_key=not is_background) as server:
        loop = asyncio.get_running_loop()
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, lambda *_: loop.call_soon_threadsafe(server.asked_to_stop.set))
        log.info("serving", extra={"url": server.url, "nodeId": NODE_ID, "version": __version__})
        # Where the output is a log for machines, only a new key is worth breaking it for.
        if settings.log_format == "text" or (server.first_key and not settings.api_key):
            print(await _greeting(settings, server), file=sys.stderr, flush=True)
        await server.asked_to_stop.wait()
        log.info("stopping")
        AppStatus.should_exit = True  # ends the event streams
    log.info("stopped")
