"""Learn a tool from a committed recording and run it against a test site, with no server, socket or waiting."""

import asyncio
import io
from dataclasses import dataclass, field
from types import SimpleNamespace
from urllib.parse import urlsplit

import httpx2
import pytest

from capabilities.errors import Problem
from capabilities.harness.lint import lint
from capabilities.harness.model import Harness
from capabilities.harness.phases import opening_of
from capabilities.harness.slots import check_inputs
from capabilities.learning.proof import prove
from capabilities.learning.proof.trials import TrialRunner
from capabilities.replay.clock import Clock
from capabilities.replay.execution import Execution
from capabilities.replay.journal import Journal
from capabilities.replay.write_sender import WriteSender, mark_confirmed
from capabilities.web.messages import Response, Transport
from tests.support.recordings import drafts_of, load

NOW = 2_000_000_000
CLOCK = Clock(now=lambda: NOW, sleep=lambda seconds: asyncio.sleep(0))


def transport_to(site):
    """Hands every request to the site, whatever its host. A site is an ASGI application, or has a `handler`."""

    async def send(request):
        if callable(site):
            return await _ask_asgi(site, request)
        return _ask_handler(site, request)

    return send


async def _ask_asgi(app, request):
    outgoing = httpx2.Request(request.method, request.url, headers=request.headers, content=request.body)
    answer = await httpx2.ASGITransport(app).handle_async_request(outgoing)
    return Response(request.url, answer.status_code, tuple(answer.headers.multi_items()), await answer.aread())


def _ask_handler(site, request):
    """Runs an `http.server` handler on buffers. Its constructor is left out, since that needs a socket."""
    target = urlsplit(request.url)._replace(scheme="", netloc="").geturl()
    headers = "".join(f"{name}: {value}\r\n" for name, value in request.headers)
    head = f"{request.method} {target} HTTP/1.1\r\n{headers}content-length: {len(request.body)}\r\n\r\n"
    handler = object.__new__(site.handler)
    handler.server = SimpleNamespace(site=site)
    handler.rfile, handler.wfile = io.BytesIO(head.encode() + request.body), io.BytesIO()
    handler.handle_one_request()
    answer_head, _, body = handler.wfile.getvalue().partition(b"\r\n\r\n")
    status_line, *lines = answer_head.decode("latin-1").split("\r\n")
    received = tuple((name.lower(), value) for name, _, value in (line.partition(": ") for line in lines))
    return Response(request.url, int(status_line.split()[1]), received, body)


class _UnsavedJournal:
    async def record_intent(self, effect):
        pass

    async def commit(self):
        pass


async def _is_alone(inputs):
    return True


@dataclass
class LocalTool:
    harness: Harness
    send: Transport
    journal: Journal = field(default_factory=Journal)
    """Of the last run."""

    @property
    def effects(self):
        return [effect.state for effect in self.journal.effects]

    def run(self, **inputs):
        """The result, which has passed every check."""
        return asyncio.run(self._run(check_inputs(self.harness.inputs, inputs)))

    def failure(self, **inputs):
        with pytest.raises(Problem) as raised:
            self.run(**inputs)
        return raised.value

    async def _run(self, inputs):
        if not self.harness.writes:
            return await Execution(self.harness, inputs, self.send, clock=CLOCK).run()
        self.journal, opening = Journal.for_harness(self.harness), opening_of(self.harness)
        execution = Execution(opening or self.harness, inputs, self.send, clock=CLOCK)
        if opening:
            await execution.run()
        sender = WriteSender(self.harness, execution, self.journal, _UnsavedJournal())
        await sender.prepare()
        return mark_confirmed(self.journal, await sender.send(_is_alone))


def learned(site, name):
    """The tool that the recording of this name teaches, proved against the site."""
    drafts, send = drafts_of(*load(name)), transport_to(site)
    assert lint(drafts[0].harness) == []
    return LocalTool(asyncio.run(prove(drafts, TrialRunner(send))).harness, send)
