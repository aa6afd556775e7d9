"""A form that is sent twice, by a double click or a reload, has one effect, and gets its first answer again.

Each form carries a nonce. The answer is kept in the database, so that any node can repeat it. It may hold a new key or
an OAuth code, so it is encrypted under the form itself, of which only a digest is stored.
"""

import asyncio
import base64
import hashlib
import json
from urllib.parse import parse_qs

from cryptography.fernet import Fernet
from starlette.requests import Request
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from capabilities.basics import CONSOLE_PATH
from capabilities.runs.sign_in_links import SIGN_IN_PATH
from mcp_server.auth.tickets import Tickets
from mcp_server.console.responses import NONCE_FIELD, is_form, render
from mcp_server.request_bodies import replaying

_POLL_SECONDS = 0.1
_MOST_POLLS = 1200
_UNANSWERED = "That form was sent before, and was not sent again. Look at what came of it before you repeat it."


class RepeatedForms:
    def __init__(self, app: ASGIApp, tickets: Tickets) -> None:
        self._app, self._tickets = app, tickets

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        is_for_a_page = scope["type"] == "http" and scope["path"].startswith((CONSOLE_PATH, SIGN_IN_PATH))
        if not (is_for_a_page and is_form(Request(scope))):
            return await self._app(scope, receive, send)
        request = Request(scope, receive)
        body = await request.body()
        if NONCE_FIELD not in parse_qs(body.decode(errors="replace")):
            return await self._app(scope, replaying(body, receive), send)
        secret = base64.urlsafe_b64encode(hashlib.sha256(request.url.path.encode() + b"\n" + body).digest())
        response = await self._answer(scope, replaying(body, receive), secret.decode())
        return await response(scope, receive, send)

    async def _answer(self, scope: Scope, receive: Receive, secret: str) -> Response:
        for _ in range(_MOST_POLLS):
            if not (ticket := await self._tickets.find("form", secret)):
                if await self._tickets.claim("form", secret):
                    return await self._first_answer(scope, receive, secret)
            elif ticket.content:
                return _opened(ticket.content["answer"], secret)
            await asyncio.sleep(_POLL_SECONDS)
        return render("problem.html", 409, fault=_UNANSWERED)

    async def _first_answer(self, scope: Scope, receive: Receive, secret: str) -> Response:
        response = Response()

        async def collect(message: Message) -> None:
            if message["type"] == "http.response.start":
                response.status_code, response.raw_headers = message["status"], list(message["headers"])
            else:
                response.body = bytes(response.body) + message.get("body", b"")

        try:
            await self._app(scope, receive, collect)
        except Exception:  # it may have had its effect
            unknown = render("problem.html", 409, fault=_UNANSWERED)
            await self._tickets.amend("form", secret, {"answer": _sealed(unknown, secret)})
            raise
        if response.status_code >= 400:  # a form that was refused may be tried again
            await self._tickets.withdraw("form", secret)
        else:
            await self._tickets.amend("form", secret, {"answer": _sealed(response, secret)})
        return response


def _sealed(response: Response, secret: str) -> str:
    plain = [response.status_code, response.headers.items(), bytes(response.body).decode()]
    return Fernet(secret).encrypt(json.dumps(plain).encode()).decode()


def _opened(sealed: str, secret: str) -> Response:
    status, headers, body = json.loads(Fernet(secret).decrypt(sealed))
    return Response(body, status, dict(headers))
