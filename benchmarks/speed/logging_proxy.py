"""An upstream proxy that notes each request, so that the floor can make the very same ones."""

import contextlib
import select
import socket
import socketserver
import threading

import httptools

_SET_BY_THE_LIBRARY = ("host", "connection", "content-length", "accept-encoding")


class _Tunnel(socketserver.StreamRequestHandler):
    def handle(self):
        self._target = self.rfile.readline().split()[1].decode()
        while self.rfile.readline().strip():
            pass
        host, _, port = self._target.partition(":")
        if host != "127.0.0.1":
            return
        self._parser = httptools.HttpRequestParser(self)
        with contextlib.suppress(OSError), socket.create_connection((host, int(port))) as site:
            self.request.sendall(b"HTTP/1.1 200 OK\r\n\r\n")
            while data := (source := select.select([self.request, site], [], [])[0][0]).recv(1 << 16):
                if source is self.request and self._parser:
                    self._note(data)
                (self.request if source is site else site).sendall(data)

    def _note(self, data):
        try:
            self._parser.feed_data(data)
        except httptools.HttpParserUpgrade:  # a page's WebSocket
            self._parser = None

    def on_message_begin(self):
        self._sent = {"url": f"http://{self._target}", "headers": {}, "body": b""}

    def on_url(self, part):
        self._sent["url"] += part.decode()

    def on_header(self, name, value):
        if name.decode().lower() not in _SET_BY_THE_LIBRARY:
            self._sent["headers"][name.decode()] = value.decode(errors="replace")

    def on_body(self, part):
        self._sent["body"] += part

    def on_message_complete(self):
        method, body = self._parser.get_method().decode(), self._sent["body"].decode(errors="replace")
        self.server.requests.append(self._sent | {"method": method, "body": body})


@contextlib.contextmanager
def tapping():
    """Yields the proxy's URL, and the list that it adds to."""
    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), _Tunnel) as server:
        server.daemon_threads, server.requests = True, []
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_address[1]}", server.requests
        finally:
            server.shutdown()
