"""One execution's outcome as a value, so that two can be compared."""

import json
import re
from dataclasses import dataclass, field
from typing import Any

from capabilities import lexicon
from capabilities.caching import cached_property
from capabilities.codecs.tree import JsonPath, leaves
from capabilities.errors import Problem
from capabilities.harness.model import Harness
from capabilities.harness.queries import is_json_path
from capabilities.replay.execution import Execution
from capabilities.replay.results import fingerprint, lists_nothing, result_of
from capabilities.web.messages import Response

NOT_ASKED = frozenset(
    {"destination_refused", "site_unreachable", "site_timeout", "site_busy", "untrusted_certificate"}
    | {"browser_unavailable", "browser_crashed"}
)
"""These say nothing about the tool: the site could not be asked."""
NOT_ANSWERED = NOT_ASKED - {"destination_refused"}
_VOLATILE_KEY = re.compile(lexicon.alternatives("identifiers.volatile_keys"), re.IGNORECASE)
_CLOCK = re.compile(rf"\d\d?:\d\d(:\d\d)?|(?<!\d)\d++(\.\d++)? ?({lexicon.alternatives('identifiers.timing_units')})\b")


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
        if self._is_records_alone:
            return self.result.get("items") == []
        if self.execution and _gives_one_record(self.execution.harness):
            return False  # its tags may be an empty list
        main = {name: part for name, part in self.result.items() if name != "also"}
        return lists_nothing(main, is_page=self.answer is not None and self.answer.is_page)

    @cached_property
    def fingerprint(self) -> str:
        return fingerprint(self.result, self.answer) if self.answer and not self.problem else ""

    @property
    def outcome(self) -> str:
        """The failure, or the answer without what changes from one request to the next."""
        if self.problem:
            return self.code
        result = self.result
        if self._is_records_alone and self.execution and self.answer:  # these may be the same for a stranger
            result = result_of(self.execution.harness.answer, self.answer)
        if self.answer and self.answer.is_page:
            return _CLOCK.sub("", json.dumps(result.get("items") or result.get("text")))
        return json.dumps([(path, value) for path, value in leaves(result) if not _is_volatile(path)])

    @property
    def _is_records_alone(self) -> bool:
        return self.execution is not None and bool(self.execution.harness.answer.outputs or self.execution.extent)


def _gives_one_record(harness: Harness) -> bool:
    shapes = [each for each in harness.outcome if each.source == harness.answer.source and (each.fields or each.filled)]
    return bool(shapes) and all(is_json_path(each.each or "") and "[*]" not in str(each.each) for each in shapes)


def _is_volatile(path: JsonPath) -> bool:
    is_in_a_list = any(isinstance(key, int) for key in path)
    return not is_in_a_list and bool(_VOLATILE_KEY.search(str(path[-1])))


async def run_trial(execution: Execution) -> Trial:
    try:
        result = await execution.run()
    except Problem as problem:
        # Its traceback would lead to the callers' frames, which hold the trial: a cycle with every parsed page in it.
        return Trial(execution.answer, problem=problem.with_traceback(None), execution=execution)
    return Trial(execution.answer, result, execution=execution)
