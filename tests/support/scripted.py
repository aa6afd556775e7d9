"""A site that is one function. A lesson is recorded from it, proved against it and run against it, with no socket."""

import asyncio
import json
from dataclasses import dataclass, field
from urllib.parse import parse_qsl, urlsplit

from capabilities.compiler.lesson import Lesson
from capabilities.harness.lint import lint
from capabilities.harness.yaml_format import dump_harness, load_harness
from capabilities.learning.proof import prove, unproved
from capabilities.learning.proof.log import ExperimentLog
from capabilities.learning.proof.trials import TrialRunner
from capabilities.recording.har import read_har
from capabilities.web.messages import Response
from tests.support.hars import entry, har
from tests.support.in_process import LocalTool
from tests.support.recordings import drafts_of


@dataclass
class ScriptedSite:
    answer: object
    """Takes the path and the request's values, and gives a page or data, or that with a status and headers."""
    entries: list = field(default_factory=list)
    asked: list = field(default_factory=list)
    log: ExperimentLog = field(default_factory=ExperimentLog)

    def visit(self, url, body=None, headers=None):
        """Send a request as the teacher's page would, and record it."""
        answer, status, given = self._ask(url, body or {}, headers or {})
        self.entries.append(entry(url, answer, "POST" if body else "GET", body, status, headers, given))
        return answer

    def learn(self, effect=None, proved=True, **inputs):
        drafts = drafts_of(read_har(har(*self.entries)), Lesson(inputs, effect=effect))
        trials = TrialRunner(self.send, log=self.log)
        revision = asyncio.run(prove(drafts, trials)) if proved else unproved(drafts, "it was turned off.")
        assert lint(revision.harness) == []
        self.asked.clear()
        return LocalTool(load_harness(dump_harness(revision.harness)), self.send)

    async def send(self, request):
        answer, status, headers = self._ask(request.url, json.loads(request.body or "{}"), dict(request.headers))
        is_page = isinstance(answer, str)
        headers = {**headers, "content-type": "text/html; charset=utf-8" if is_page else "application/json"}
        body = answer if is_page else json.dumps(answer)
        return Response(request.url, status, tuple(headers.items()), body.encode())

    def _ask(self, url, body, headers):
        parts = urlsplit(url)
        self.asked.append(parts.path)
        answer = self.answer(parts.path, {**headers, **dict(parse_qsl(parts.query)), **body})
        return (*answer, {})[:3] if isinstance(answer, tuple) else (answer, 200, {})
