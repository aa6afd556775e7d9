"""An upstream proxy that leads fixed addresses to sites on ports of their own.

Stored data names its sites by origin, partly in sealed rows. With this, the origins can stay the same in every run.
"""

import contextlib
import select
import socket
import socketserver
import threading
from urllib.parse import urlsplit


def pipe(one, other):
    """Copy bytes both ways, until one socket closes or both have been silent for ten seconds."""
    opposite = {one: other, other: one}
    with contextlib.suppress(OSError):
        while (ready := select.select(list(opposite), [], [], 10)[0]) and (data := ready[0].recv(1 << 16)):
            opposite[ready[0]].sendall(data)


class _ConnectHandler(socketserver.StreamRequestHandler):
    rbufsize = 0

    def handle(self):
        request_line, *_ = iter(lambda: self.rfile.readline().decode().strip(), "")
        with socket.create_connection(("127.0.0.1", self.server.ports[request_line.split()[1]])) as site:
            self.wfile.write(b"HTTP/1.1 200 OK\r\n\r\n")
            pipe(site, self.connection)


@contextlib.contextmanager
def forwarding_proxy(real_urls):
    """Yields the proxy's URL. `real_urls` says where each fixed origin is really served."""
    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), _ConnectHandler) as proxy:
        proxy.daemon_threads = True
        proxy.ports = {urlsplit(fixed).netloc: urlsplit(real).port for fixed, real in real_urls.items()}
        threading.Thread(target=proxy.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{proxy.server_address[1]}"
        finally:
            proxy.shutdown()
