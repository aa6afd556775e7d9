"""An MCP client on a plain socket. The SDK's client costs as much as the floor, and would hide half of any gap.

It is the same for the server and the floor. With 32 connections it uses about 9% of a core.
"""

import json
import selectors
import socket
import time
from urllib.parse import urlsplit

import httptools

_VERSION = "2026-07-28"
_META = {"io.modelcontextprotocol/protocolVersion": _VERSION, "io.modelcontextprotocol/clientCapabilities": {}}
_PATIENCE = 300


def text_in(result):
    """What a model is given."""
    return "".join(part.get("text", "") for part in result["content"])


class Client:
    def __init__(self, url, key=""):
        address = urlsplit(url)
        self.socket = socket.create_connection((address.hostname, address.port), _PATIENCE)
        self.socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self._head = (
            f"POST /mcp HTTP/1.1\r\nhost: {address.netloc}\r\nauthorization: Bearer {key}\r\n"
            "content-type: application/json\r\naccept: application/json, text/event-stream\r\n"
            f"mcp-protocol-version: {_VERSION}\r\n"
        )
        self._parser, self._body, self._is_whole = httptools.HttpResponseParser(self), b"", False

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.socket.close()

    def on_body(self, chunk):
        self._body += chunk

    def on_message_complete(self):
        self._is_whole = True

    def send(self, method, **params):
        body = json.dumps({"jsonrpc": "2.0", "id": 1, "method": method, "params": params | {"_meta": _META}})
        name = f"mcp-name: {params['name']}\r\n" if "name" in params else ""
        self._body, self._is_whole = b"", False
        head = f"{self._head}mcp-method: {method}\r\n{name}content-length: {len(body)}\r\n\r\n"
        self.socket.sendall((head + body).encode())

    def receive(self):
        """The result, or None if more is to come."""
        if not (data := self.socket.recv(1 << 18)):
            raise ConnectionError("the server closed the connection")
        self._parser.feed_data(data)
        if not self._is_whole:
            return None
        answer = json.loads(self._body)
        assert "result" in answer, answer
        return answer["result"]

    def request(self, method, **params):
        self.send(method, **params)
        while (result := self.receive()) is None:
            pass
        return result

    def call(self, tool, /, **arguments):
        return self.request("tools/call", name=tool, arguments=arguments)


def calls_a_second(clients, count, next_call):
    """Each client calls again as soon as it is answered. `next_call` gives a tool, its arguments and a check."""
    checks, began = {}, time.perf_counter()

    def start(client):
        tool, arguments, checks[client] = next_call()
        client.send("tools/call", name=tool, arguments=arguments)

    with selectors.DefaultSelector() as selector:
        for client in clients[:count]:
            selector.register(client.socket, selectors.EVENT_READ, client)
            start(client)
        unsent = count - len(checks)
        while checks:
            ready = selector.select(_PATIENCE)
            assert ready, "the server stopped answering"
            for key, _ in ready:
                if (result := key.data.receive()) is not None:
                    checks.pop(key.data)(result)
                    if unsent:
                        unsent -= 1
                        start(key.data)
    return count / (time.perf_counter() - began)
