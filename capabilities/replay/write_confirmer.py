"""Confirm a write by separate reads: what they show now, against what they showed before it."""

import contextlib
from collections.abc import Awaitable, Callable, Iterable
from dataclasses import dataclass, replace

from capabilities.basics import Json
from capabilities.errors import Problem
from capabilities.harness.model import Check, Harness, Operation
from capabilities.harness.phases import Phases, Reads, checks_on, is_about_one_field, rests_on_a_write, sources_of
from capabilities.harness.values import slots_in
from capabilities.replay.check_failures import failure_of
from capabilities.replay.checks import count_matches, matching_items, passes
from capabilities.replay.execution import Execution
from capabilities.replay.journal import Journal
from capabilities.replay.record_fields import record_fields, unintended_changes
from capabilities.replay.results import result_of
from capabilities.replay.written_records import outputs_of, record_in_a_list, written_record
from capabilities.web.messages import Response
from capabilities.web.urls import site_of, without_query

IsAlone = Callable[[set[str]], Awaitable[bool]]
"""Whether no other write could have made what a check on these slots sees."""
_ROWS_SUFFIX = ".rows"
_REASONS = dict.fromkeys(("not_found", "wrong_answer", "unexpected_response"), "A read of the site does not show it.")
_REASONS["interrupted"] = "Its answer named nothing to read."


class _NotConfirmed(Problem):
    def __init__(self, why: str) -> None:
        super().__init__("outcome_unknown", why)


@dataclass(frozen=True)
class ConfirmedWrite:
    result: Json
    resource_ref: str
    other_changes: tuple[Json, ...] = ()
    """The fields that differ, and that the write was not meant to change."""


class WriteConfirmer:
    def __init__(self, harness: Harness, execution: Execution, journal: Journal) -> None:
        self.why_not = "The tool has no read that could confirm it."
        self.has_seen_it = False
        """A read has shown the write, though the record's other fields could not be compared."""
        self._harness, self._execution, self._journal = harness, execution, journal
        self._phases = Phases.of(harness)

    @staticmethod
    def is_possible(harness: Harness, journal: Journal) -> bool:
        """Whether any read could tell. None can for a flow that stopped before its last write."""
        last = journal.effects[-1]
        if not last.may_have_landed or not Phases.of(harness).confirmations:
            return False
        return bool(journal.before) or last.is_acknowledged

    async def count_before(self) -> bool:
        """Note in the journal what the confirming reads show before the write. Returns whether that took a request."""
        execution, journal = self._execution.continued(self._harness), self._journal
        journal.before, journal.looked_at = {}, int(execution.clock.now() * 1000)
        opened = {_request_key(op): execution.responses[op.id] for op in self._phases.opening}
        for reads in self._phases.confirmations:
            counted = self._counted(reads)
            needed = {check.source for check in counted} | sources_of(self._harness, counted)
            needed |= sources_of(self._harness, [read for read in reads if read.id in needed])
            try:
                await self._read([read for read in reads if read.id in needed], execution, opened)
            except Problem:
                if reads is self._phases.confirmations[0]:
                    raise
                continue
            for check in counted:
                journal.before[self._key(check)] = self._count(check, execution)
                if check.appears == "gone":
                    journal.before[self._key(check) + _ROWS_SUFFIX] = self._rows(check, execution)
        self._refuse_if_done()
        return execution.requests_sent > 0

    def note_fields(self) -> None:
        """Note in the journal the records that the opening reads show, for the `unchanged` checks."""
        execution, self._journal.fields = self._execution, {}
        for check in (check for check in self._harness.outcome if check.unchanged):
            if fields := record_fields(check, execution.reader_of(check.source), execution.scope):
                self._journal.fields[self._key(check)] = execution.session_secrets.shown(fields)

    async def evidence(self, is_alone: IsAlone | None) -> ConfirmedWrite | None:
        """Try each way to confirm the write. `is_alone` is for a write that the site has not just acknowledged."""
        reasons = []
        for reads in self._phases.confirmations:
            execution = self._execution.continued(self._harness, self._journal.bindings)
            try:
                if self._counted(reads):
                    confirmed = await self._by_counting(reads, execution, is_alone)
                elif self._journal.effects[-1].is_acknowledged:
                    confirmed = await self._by_name(reads, execution)
                else:
                    continue
            except _NotConfirmed as problem:
                reasons.append(problem.message)
            except Problem as problem:
                failed = self._failed(checks_on(self._harness, *reads), execution)
                if failed and all(map(is_about_one_field, failed)):
                    self._note_seen_in_part(failed)
                    return None  # a read that shows less cannot overrule this one
                failure = execution.session_secrets.shown(f"The read that would show it failed: {problem.message}")
                reasons.append(_REASONS.get(problem.code, failure))
            else:
                if failed := await self._failed_on_its_own_page(reads):
                    self._note_seen_in_part(failed)
                    return None
                return await self._with_other_changes(confirmed, reads, execution)
        self.why_not = next(iter(reasons), self.why_not)
        return None

    async def _failed_on_its_own_page(self, confirming: Reads) -> list[Check]:
        """A list may show only a new record's title. The page that the site's answer named has its other fields."""
        seen, failed = slots_in(checks_on(self._harness, *confirming)), []
        for reads in self._phases.confirmations if self._journal.effects[-1].is_acknowledged else ():
            more = [each for each in checks_on(self._harness, *reads) if is_about_one_field(each)]
            if slots_in(more) - seen and not self._counted(reads):
                execution = self._execution.continued(self._harness, self._journal.bindings)
                with contextlib.suppress(Problem):  # the write has been seen, so only a wrong value counts against it
                    await self._read(reads, execution, {})
                    failed += self._failed(more, execution)
        return failed

    def _failed(self, checks: Iterable[Check], execution: Execution) -> list[Check]:
        answered = (each for each in checks if not each.appears and each.source in execution.responses)
        answer = self._harness.answer
        return [
            each for each in answered if not passes(each, execution.reader_of(each.source), execution.scope, answer)
        ]

    def _note_seen_in_part(self, failed: list[Check]) -> None:
        self.has_seen_it = True
        self.why_not = " ".join(["A read of the site shows it only in part.", *(each.message or "" for each in failed)])

    async def _with_other_changes(
        self, confirmed: ConfirmedWrite, reads: Reads, execution: Execution
    ) -> ConfirmedWrite | None:
        """Read the edited record again, and compare it with the journal's. None if it cannot be read."""
        self.has_seen_it = True
        fresh = {_request_key(read): execution.responses[read.id] for read in reads if read.id in execution.responses}
        changes: list[Json] = []
        for key, before in self._journal.fields.items():
            check = self._harness.outcome[int(key)]
            assert check.unchanged is not None
            read = next(each for each in self._phases.opening if each.id == check.source)
            try:
                execution.responses[read.id] = fresh.get(_request_key(read)) or await execution.fetch(read)
                after = record_fields(check, execution.reader_of(read.id), execution.scope)
            except Problem:
                after = None
            if after is None:
                self.why_not = "The site shows it, but the record could not be read to see that the rest is as it was."
                return None
            period = self._journal.looked_at / 1000, execution.clock.now()
            changes += unintended_changes(check.unchanged, before, execution.session_secrets.shown(after), period)
        return replace(confirmed, other_changes=tuple(changes))

    async def _by_name(self, reads: Reads, execution: Execution) -> ConfirmedWrite:
        """Confirm by reading the thing that the write's response named."""
        # A site may answer a duplicate with the record that it already has.
        if any(self._journal.before.get(self._key(c)) for c in self._harness.outcome if c.appears != "gone"):
            raise _NotConfirmed("The thing that the site named may be one that was there before.")
        for read in reads:
            await execution.read(read)
        return self._confirmed(reads, execution)

    async def _by_counting(self, reads: Reads, execution: Execution, is_alone: IsAlone | None) -> ConfirmedWrite:
        counted, before = self._counted(reads), self._journal.before
        if any(self._key(check) not in before for check in counted):
            raise _NotConfirmed("The site could not be read before the write.")
        was_answered = self._journal.effects[-1].is_acknowledged
        sendable = [read for read in reads if was_answered or not rests_on_a_write(self._harness, read)]
        await self._read(sendable, execution, {})
        self._require_a_change(reads, execution)
        if self._may_show_a_message(counted, execution):
            await self._read(sendable, execution, {})
            self._require_a_change(reads, execution)
        if not was_answered:
            self._require_more_without_an_answer(counted, execution)
        for read in reads:
            if read.id in execution.responses:
                await execution.verify(read)
            elif any(not (check.appears or check.format) for check in checks_on(self._harness, read)):
                raise _NotConfirmed(f"The read {read.id!r} found nothing.")
        if is_alone and not await is_alone(slots_in(counted)):
            raise _NotConfirmed("The site shows it, but another run has sent a write that looks the same.")
        return self._confirmed(reads, execution)

    def _require_a_change(self, reads: Reads, execution: Execution) -> None:
        before = self._journal.before
        now = [(check, before[self._key(check)], self._count(check, execution)) for check in self._counted(reads)]
        for check, _, count in now:
            if check.appears != "gone" and not count and all(map(execution.scope.text, check.comparisons.values())):
                raise _NotConfirmed("A read of the site does not show it.")
        if not any(_has_changed(check, was, count, reads) for check, was, count in now):
            raise _NotConfirmed("A read of the site shows the same as it did before.")

    def _may_show_a_message(self, counted: list[Check], execution: Execution) -> bool:
        """Whether this may be the first page since the write, on which a site quotes even what it did not keep."""
        last = self._harness.writes[-1]
        landing = execution.responses.get(last.id)
        if self._journal.effects[-1].is_acknowledged and landing and landing.is_page and landing.is_success:
            return False
        shown = (execution.responses.get(check.source) for check in counted if check.appears != "gone")
        return any(response and response.is_page for response in shown)

    def _require_more_without_an_answer(self, counted: list[Check], execution: Execution) -> None:
        *earlier, last = self._harness.writes
        if earlier and not slots_in(counted) & (slots_in(last) - slots_in(earlier)):
            raise _NotConfirmed("What a read of the site shows may be the work of the earlier writes alone.")
        scanned = {op.id for op in self._harness.operations if op.scan and (op.scan.paging or op.scan.search)}
        for check in counted:
            is_removal = check.appears == "gone" and check.each and check.source not in scanned
            if is_removal and self._rows(check, execution) >= self._journal.before[self._key(check) + _ROWS_SUFFIX]:
                raise _NotConfirmed("The list is no shorter, so the entry may only have moved to another page.")

    def _rows(self, check: Check, execution: Execution) -> int:
        is_there = check.each and check.source in execution.responses
        return len(execution.reader_of(check.source).items(check.each or "")) if is_there else 0

    async def _read(self, reads: Iterable[Operation], execution: Execution, fetched: dict[str, Response]) -> None:
        """Send reads. A page or a record that is not there is an answer too, and leaves no response."""
        for read in reads:
            try:
                response = execution.responses[read.id] = fetched.get(_request_key(read)) or await execution.fetch(read)
            except Problem as problem:
                execution.responses.pop(read.id, None)
                if problem.code != "not_found":
                    raise
                return
            for check in checks_on(self._harness, read):
                if check.format not in (None, response.format):
                    raise failure_of(check, response, execution.scope)

    def _refuse_if_done(self) -> None:
        """Refuse a write whose state holds already, since it could never be seen to come about."""
        counted = self._counted(next(iter(self._phases.confirmations), ()))
        if counted and all(_holds_already(check, self._journal.before[self._key(check)]) for check in counted):
            site = site_of(self._harness.urls[0])
            if counted[0].appears == "gone":
                raise Problem("not_found", f"{site} shows nothing to remove for these inputs, so nothing was sent.")
            raise Problem("already_done", f"{site} already shows what this write would do, so nothing was sent.")

    def _counted(self, reads: Reads) -> list[Check]:
        return [check for check in checks_on(self._harness, *reads) if check.appears]

    def _key(self, check: Check) -> str:
        """Where the journal keeps this check's count."""
        return str(self._harness.outcome.index(check))

    def _count(self, check: Check, execution: Execution) -> int:
        is_there = check.source in execution.responses
        return count_matches(check, execution.reader_of(check.source), execution.scope) if is_there else 0

    def _confirmed(self, reads: Reads, execution: Execution) -> ConfirmedWrite:
        declared, checks = self._harness.result, checks_on(self._harness, *reads)
        checks = [check for check in checks if not check.if_given] or checks  # the result has one shape for all inputs
        listed = next((check for check in checks if check.each and check.appears != "gone"), None)
        response = execution.responses.get((listed or checks[-1]).source)
        ref = without_query(response.url) if response and not listed and reads[-1].method == "GET" else ""
        is_declared = declared is not None and declared.source in execution.responses
        if declared and declared.outputs and is_declared:
            result = outputs_of(declared, execution.responses, execution.scope)
        elif declared and not declared.record and is_declared:
            result = result_of(declared, execution.responses[declared.source])
        elif response is None or any(check.appears == "gone" for check in checks):
            result, ref = {"removed": True}, ""
        elif declared and declared.outputs:  # another read has confirmed it, and that has other places
            result = {"record": dict.fromkeys(declared.outputs.fields)}
        elif listed:
            found = matching_items(listed, execution.reader_of(listed.source), execution.scope)
            records = [record_in_a_list(item, response) for item in found]
            result = {"record": records[0]} if len(records) == 1 else {"records": records}
        elif declared and declared.record:
            result = written_record(checks, response, execution.scope)
        else:
            result = result_of(self._harness.answer.unnarrowed(), response)
        return ConfirmedWrite(*execution.session_secrets.shown([result, ref]))


def _has_changed(check: Check, was: int, now: int, reads: Reads) -> bool:
    if check.appears == "gone":
        return now < was
    # A page that repeats its own address may do so once more on a second visit, in a trail of recent pages.
    may_echo = check.contains is not None and not check.each and slots_in(check) and slots_in(check) <= slots_in(reads)
    return now > was and not (was and may_echo)


def _holds_already(check: Check, count: int) -> bool:
    if check.appears == "gone":
        return count == 0
    # One more record in a list could still be seen. A count of 1 is a match that is not letter for letter.
    is_a_state = check.appears == "changed" or not (check.each or check.contains is not None)
    return is_a_state and count > 1


def _request_key(read: Operation) -> str:
    return read.model_dump_json(exclude={"id", "fallback", "tolerate"})
