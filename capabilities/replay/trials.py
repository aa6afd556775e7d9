"""One execution's outcome as a value, so that two can be compared."""

import json
import re
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from capabilities.codecs.tree import leaves
from capabilities.errors import Problem
from capabilities.replay.execution import Execution
from capabilities.replay.results import fingerprint, lists_nothing
from capabilities.web.messages import Response

NOT_ASKED = frozenset(
    {"destination_refused", "site_unreachable", "site_timeout", "site_busy", "untrusted_certificate"}
    | {"browser_unavailable", "browser_crashed"}
)
"""These say nothing about the tool: the site could not be asked."""
NOT_ANSWERED = NOT_ASKED - {"destination_refused"}
_ABOUT_THE_REQUEST = re.compile(r"time|took|elapsed|duration|date|now|generated|request|trace|nonce|csrf|_at$", re.I)
_CLOCK = re.compile(r"\d\d?:\d\d(:\d\d)?|\d+(\.\d+)? ?(ms|s|seconds)\b")


@dataclass(frozen=True)
class Trial:
    answer: Response | None
    result: dict[str, Any] = field(default_factory=dict)
    problem: Problem | None = None
    execution: Execution | None = None

    @property
    def code(self) -> str:
        return self.problem.code if self.problem else ""

    @property
    def last_response(self) -> Response | None:
        return next(reversed(self.execution.responses.values()), None) if self.execution else None

    @property
    def is_empty(self) -> bool:
        return lists_nothing(self.result, is_page=self.answer is not None and self.answer.format == "html")

    @cached_property
    def fingerprint(self) -> str:
        return fingerprint(self.result, self.answer) if self.answer and not self.problem else ""

    @property
    def outcome(self) -> str:
        """The failure, or the answer without what changes from one request to the next."""
        if self.problem:
            return self.code
        if self.answer and self.answer.format == "html":
            return _CLOCK.sub("", json.dumps(self.result.get("items") or self.result.get("text")))
        steady = [
            (path, value) for path, value in leaves(self.result)
            if any(isinstance(key, int) for key in path) or not _ABOUT_THE_REQUEST.search(str(path[-1]))
        ]  # fmt: skip
        return json.dumps(steady)


async def run_trial(execution: Execution) -> Trial:
    try:
        result = await execution.run()
    except Problem as problem:
        return Trial(execution.answer, problem=problem, execution=execution)
    return Trial(execution.answer, result, execution=execution)
