"""Let uvicorn take a WebSocket on a room's path alone, and load the library for it with the first one."""

import asyncio
import sys
from typing import Any

import httptools
from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

from mcp_server.collab.paths import SOCKET_PATH

_PREFIX = f"{SOCKET_PATH}/".encode()


class UpgradeOnlyForRooms(HttpToolsProtocol):
    """Some clients and proxies put an Upgrade header on every request. Elsewhere, that is served as plain HTTP.

    The parser skips the body of a request that has the header, so such a request is parsed again without it.
    """

    _declined: tuple[bytes, int] | None = None
    """The request's head without the header, and where in the received data its body begins."""

    def data_received(self, data: bytes) -> None:
        super().data_received(data)
        while self._declined:
            (head, body_at), self._declined = self._declined, None
            data = head + data[body_at:]
            self.parser = httptools.HttpRequestParser(self)
            super().data_received(data)

    def _should_upgrade(self) -> bool:
        return self._get_upgrade() is not None

    def handle_websocket_upgrade(self) -> None:
        if self.url.startswith(_PREFIX) and super()._should_upgrade():
            return super().handle_websocket_upgrade()
        stopped = sys.exception()  # uvicorn calls this while it handles that
        assert isinstance(stopped, httptools.HttpParserUpgrade)
        first_line = b"%s %s HTTP/%s" % (self.parser.get_method(), self.url, self.parser.get_http_version().encode())
        headers = [b"%s: %s" % header for header in self.headers if header[0] != b"upgrade"]
        self._declined = b"\r\n".join([first_line, *headers, b"", b""]), stopped.args[0]
        return None


def socket_protocol(**arguments: Any) -> asyncio.Protocol:
    from uvicorn.protocols.websockets.websockets_sansio_impl import WebSocketsSansIOProtocol

    return WebSocketsSansIOProtocol(**arguments)
