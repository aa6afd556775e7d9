"""Requests and responses, and a server on loopback that hands them to a function."""

import contextlib
import email.policy
import json
import threading
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, parse_qsl, unquote, urlsplit


@dataclass
class Request:
    method: str
    target: str
    headers: dict[str, str]  # by names in lower case
    body: bytes = b""

    @cached_property
    def segments(self) -> list[str]:
        return [unquote(each) for each in urlsplit(self.target).path.split("/") if each]

    @cached_property
    def query(self) -> dict[str, str]:
        return dict(parse_qsl(urlsplit(self.target).query, keep_blank_values=True))

    @cached_property
    def cookies(self) -> dict[str, str]:
        pairs = (each.strip().partition("=") for each in self.headers.get("cookie", "").split(";"))
        return {name: value for name, _, value in pairs}

    @cached_property
    def form(self) -> dict[str, list[str]]:
        content_type = self.headers.get("content-type", "")
        if not content_type.startswith("multipart/"):
            return parse_qs(self.body.decode(errors="replace"), keep_blank_values=True)
        head = f"Content-Type: {content_type}\r\n\r\n".encode()
        form: dict[str, list[str]] = {}
        for part in email.message_from_bytes(head + self.body, policy=email.policy.HTTP).iter_parts():
            name = part.get_param("name", header="content-disposition")
            form.setdefault(name, []).append(part.get_payload(decode=True).decode(errors="replace"))
        return form

    def field(self, name: str) -> str:
        return self.form.get(name, [""])[-1]

    @cached_property
    def json(self) -> dict:
        with contextlib.suppress(ValueError):
            if isinstance(value := json.loads(self.body), dict):
                return value
        return {}


@dataclass
class Response:
    text: str = ""
    status: int = 200
    media_type: str = "text/html"
    headers: list[tuple[str, str]] = field(default_factory=list)

    @property
    def all_headers(self) -> list[tuple[str, str]]:
        content = [("Content-Type", f"{self.media_type}; charset=utf-8")]
        return [*content, ("Content-Length", str(len(self.text.encode()))), *self.headers]


def json_response(value: object, status: int = 200, headers: dict[str, str] | None = None) -> Response:
    return Response(json.dumps(value, ensure_ascii=False), status, "application/json", list((headers or {}).items()))


def redirect(target: str) -> Response:
    return Response(status=303, headers=[("Location", target)])


@contextlib.contextmanager
def serving(respond: Callable[[Request], Response]) -> Iterator[str]:
    """Yields the origin."""

    class Handler(BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"
        disable_nagle_algorithm = True
        timeout = 60

        def handle(self):
            with contextlib.suppress(ConnectionError):
                super().handle()

        def answer(self):
            headers = {name.lower(): value for name, value in self.headers.items()}
            body = self.rfile.read(int(headers.get("content-length", 0)))
            response = respond(Request(self.command, self.path, headers, body))
            self.send_response(response.status)
            for name, value in response.all_headers:
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(response.text.encode())

        do_GET = do_POST = do_PUT = do_PATCH = do_DELETE = answer

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.1,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()
