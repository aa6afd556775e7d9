"""Ask the site again, when an answer fails a check that some true answers fail too.

A record may match on what it does not show, or lack a field that is optional. One answer cannot tell that from an
ignored input or a changed site, and a second one can.
"""

from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass

from capabilities import lexicon
from capabilities.codecs.tree import as_text
from capabilities.errors import Problem
from capabilities.harness.inline_slots import without_outputs
from capabilities.harness.model import Check, Harness
from capabilities.harness.phases import sources_of
from capabilities.replay.answer_records import items_fingerprint
from capabilities.replay.checks import faults_of
from capabilities.replay.reader import Reader
from capabilities.replay.values import Scope
from capabilities.web.messages import Response
from capabilities.web.text import words

Rerun = Callable[[Harness, Mapping[str, object]], Awaitable[Mapping[str, Response]]]
"""Runs a harness afresh and gives its responses, or raises a Problem."""
_EVERYTHING = lexicon.word_set("answers.everything")
SITE_TROUBLE = frozenset({"site_error", "site_busy", "site_timeout", "site_unreachable", "error_page"})


def main_answer_only(harness: Harness, checks: tuple[Check, ...], wanted: str = "") -> Harness:
    """The harness with these checks, and without its paging, and its side answers other than `wanted`."""
    side_sources = {part.source for part in harness.answer.also.values()} - {harness.answer.source, wanted}
    side_sources -= {op.id for op in harness.operations if op.until}
    side_sources -= sources_of(harness, [op for op in harness.operations if op.id not in side_sources])
    operations = tuple(op for op in harness.operations if op.id not in side_sources)
    result = harness.answer.model_copy(
        update={"also": {}, "paging": None, "end": None, "empty_when": (), "outputs": None}
    )
    return harness.model_copy(update={"operations": operations, "outcome": checks, "result": result})


@dataclass
class SecondOpinions:
    """For the checks on one response."""

    harness: Harness
    scope: Scope
    rerun: Rerun
    _example: Reader | Problem | None = None

    async def overrule(self, failed: Check, reader: Reader) -> bool:
        """Whether the check asks for second opinions, and each of them bears the answer out."""
        if failed.control and not await self._control_passes(failed):
            return False
        if failed.baseline and not await self._differs_from_baseline(failed, reader):
            return False
        if failed.recheck_example and not await self._example_is_as_taught(failed, reader):
            return False
        return failed.has_second_opinion

    async def _control_passes(self, failed: Check) -> bool:
        """If nonsense finds nothing, the site does heed the input."""
        inputs = {**self.scope.inputs, **failed.control}
        final = failed.model_copy(update={"control": {}, "baseline": {}, "recheck_example": False})
        outcome = tuple(final if c is failed else c for c in self.harness.outcome if c is failed or _is_final(c))
        try:
            await self.rerun(without_outputs(self.harness).model_copy(update={"outcome": outcome}), inputs)
        except Problem as problem:
            return problem.code == "not_found"
        return True

    async def _differs_from_baseline(self, failed: Check, reader: Reader) -> bool:
        """A site may drop a value that it does not know, and answer as if it had been given none."""
        given = (as_text(self.scope.inputs.get(name)) for name in failed.baseline)
        if all(_EVERYTHING.issuperset(words(text)) for text in given):
            return True
        inputs = {name: value for name, value in {**self.scope.inputs, **failed.baseline}.items() if value is not None}
        try:
            responses = await self.rerun(main_answer_only(self.harness, (), failed.source), inputs)
        except Problem as problem:
            return problem.code not in SITE_TROUBLE
        each, baseline = failed.each or "", Reader(responses[failed.source])
        return items_fingerprint(baseline.items(each)) != items_fingerprint(reader.items(each))

    async def _example_is_as_taught(self, failed: Check, reader: Reader) -> bool:
        """What the example's answer has lost too, the site has changed. Anything else is this answer's own."""
        harness, inputs = self.harness, {**self.harness.defaults, **self.harness.examples}
        if inputs == self.scope.inputs:
            return False
        if self._example is None:
            try:
                final = tuple(filter(_is_final, harness.outcome))
                responses = await self.rerun(main_answer_only(harness, final, failed.source), inputs)
                self._example = Reader(responses[failed.source])
            except Problem as problem:
                self._example = problem
        if isinstance(self._example, Problem):
            return self._example.code not in SITE_TROUBLE
        own = faults_of(failed, reader, self.scope, harness.answer)
        return own.isdisjoint(faults_of(failed, self._example, Scope(inputs, self.scope.bind), harness.answer))


def _is_final(check: Check) -> bool:
    return not check.has_second_opinion
