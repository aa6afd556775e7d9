"""Choose the reads that confirm a write: by what the site shows now, else by what the recording showed."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import chain
from typing import Literal

from capabilities.codecs.tree import as_text
from capabilities.compiler.checks.data_shape import is_a_list
from capabilities.compiler.checks.keyed_reads import longest_input
from capabilities.compiler.checks.reads_around import ReadsAround, request_key
from capabilities.compiler.checks.write_checks import checks_showing, expected_in, fields_holding
from capabilities.compiler.graph.step import Step
from capabilities.compiler.matching.ids import is_a_slug
from capabilities.effects.classification import destroys
from capabilities.harness.model import Check
from capabilities.harness.values import SlotValue, bindings_in, slots_in
from capabilities.replay.checks import count_matches
from capabilities.replay.error_responses import detect_error
from capabilities.replay.reader import Reader
from capabilities.replay.values import Scope
from capabilities.web.messages import Response
from capabilities.web.text import contains
from capabilities.web.urls import identity

Basis = Literal["site", "recording", "guess"]
"""Where a read was seen to show the demonstration's write, if it was."""
_SHELL_CHARACTERS = 40  # a page with no more text is only the frame for a script
_FRESH_SECONDS = 600  # for this long, what our own browser wrote is taken to be still there
_IS_GONE = Check(source="read", part="url", appears="gone")


@dataclass(frozen=True)
class Confirmation:
    step: Step
    checks: list[Check]
    """Their source is "read" until the step has its place in the chain."""
    basis: Basis
    sample: Response | None
    """An answer to it, if one is known."""
    has_failed: bool = False
    """It was sent again, and did not show the write."""

    @property
    def was_seen(self) -> bool:
        return self.basis != "guess"

    @property
    def is_counted(self) -> bool:
        """It is compared with a read from before the write, so it can also settle a lost response."""
        return any(check.appears for check in self.checks)

    @property
    def is_removal(self) -> bool:
        return self.checks[0].appears == "gone"

    @property
    def shown(self) -> set[str]:
        return slots_in(self.checks)

    @property
    def is_precise(self) -> bool:
        """It looks at a record or its fields, and does not only count words on a page."""
        return self.checks[0].part != "text"

    @property
    def is_keyed(self) -> bool:
        """It asks for the record itself, so no order or later page can hide that."""
        if self.checks[0].each:
            return bool(slots_in(self.step.values) & self.shown)
        return bool(self.step.inputs)


def find_confirmations(reads: ReadsAround) -> list[Confirmation]:
    """The best of each kind: one that the inputs ask for, and one of the thing that the write's answer names."""
    taught = {request_key(step) for step in reads.after if step.role != "assumed"}

    is_linked = any(step.url for step in reads.chain)

    def merit(each: Confirmation) -> tuple[int, ...]:
        is_taught, is_keyed = request_key(each.step) in taught, each.is_keyed and each.was_seen
        told = len(each.shown & reads.written.carried)
        likeness = len(each.shown), bool(each.checks[0].each), each.basis == "site", each.step.number
        # Only the site knows another record's slug, so an address that was reached by a link is surer.
        is_sure_address = not any(map(is_a_slug, each.step.values.values())) or not is_linked
        fit = is_taught and is_keyed, each.is_precise, is_keyed, is_taught
        return each.was_seen, told, is_sure_address, *fit, *likeness

    found = _ConfirmationSearch(reads).candidates()
    counted = sorted((each for each in found if each.is_counted), key=merit, reverse=True)
    best = [*counted[:1], *sorted((each for each in found if not each.is_counted), key=merit, reverse=True)[:1]]
    if counted and counted[0].step in reads.searches:
        # A search may lag, or stumble over some words, so a list that shows as much stays in reserve.
        lists = (each for each in counted if each.step not in reads.searches and each.is_precise)
        best += [each for each in lists if merit(each)[:2] == merit(counted[0])[:2]][:1]
    return sorted((_with_its_form(each, reads) for each in best), key=lambda each: not each.was_seen)


def _with_its_form(found: Confirmation, reads: ReadsAround) -> Confirmation:
    """Also check the fields of the record's form. A page's other text, such as its history, has former values too."""
    if not (found.was_seen and found.sample and found.sample.is_page) or found.is_removal:
        return found
    written, earlier = reads.written, [Reader(each.response) for each in reads.before.values() if each.is_answered]
    exact = slots_in([each.equals for check in found.checks for each in (check, *check.all_of)])
    held = [each for each in fields_holding(found.sample, written) if not slots_in(each) <= exact]
    # A field that had the example's value before the write may be a blank form's default.
    held = [each for each in held if not any(page.holds(each, reads.scope) for page in earlier)]
    is_an_edit = found.is_counted and bool(written.inputs.keys() - written.carried)
    if held and is_an_edit and slots_in(held) == written.carried:
        return replace(found, checks=[Check(source="read", all_of=tuple(held), appears="changed")])
    checks = [
        Check(source="read", css=each.css, equals=each.equals, message=f"The site has another value for {name!r}.")
        for each in held
        for name in slots_in(each)
    ]
    return replace(found, checks=[*found.checks, *checks])


def _is_same_page(before: Step, after: Step) -> bool:
    """A redirect may add to the query, or drop the way back from it. Some sites have one path for every page."""
    one, other = (set(identity(step.request.url)[2]) for step in (before, after))
    return before.path == after.path and (one <= other or other <= one)


class _ConfirmationSearch:
    def __init__(self, reads: ReadsAround) -> None:
        self._reads, self._graph, self._last, self._written = reads, reads.graph, reads.last, reads.written
        self._before = [step for step in reads.before.values() if step.is_answered]

    def candidates(self) -> list[Confirmation]:
        recorded, live = list(self._from_the_recording()), list(self._from_the_site())
        # A record can be missing for other reasons, if the recording is old.
        if not any(each.was_seen and not each.is_removal for each in recorded):
            live += self._gone_from_the_site()
        standing = []
        for each in recorded:
            if any(other.step is each.step for other in live) or self._holds_for_a_control(each.step, each.checks):
                continue
            standing.append(self._tried(each))
        is_on_the_site = any(each.basis == "site" for each in (*live, *standing))
        standing = [each for each in standing if not (each.has_failed and self._is_refuted(each, is_on_the_site))]
        return [each for each in (*live, *standing) if not self._fits_other_records(each)]

    def _fits_other_records(self, candidate: Confirmation) -> bool:
        """Whether it counts only by a chosen option, such as a category, which anyone's new record may have too."""
        chosen, known_by = self._written.chosen, candidate.shown | candidate.step.inputs
        is_one_more = any(check.appears == "new" for check in candidate.checks)
        return is_one_more and bool(known_by) and known_by <= chosen and bool(self._written.carried - chosen)

    def _tried(self, candidate: Confirmation) -> Confirmation:
        """What the recording suggests, with what the site has answered to its read since."""
        if (now := self._reads.answer_now(candidate.step)) is None:
            return replace(
                candidate, has_failed=self._reads.is_missing_now(candidate.step) and not candidate.is_removal
            )
        before = self._reads.before.get(request_key(candidate.step))
        had = self._count(candidate.checks, before.response) if before else 0
        if not candidate.is_removal and self._count(candidate.checks, now) > had:
            return replace(candidate, basis="site", sample=now)
        return replace(candidate, has_failed=True)

    def _is_refuted(self, failed: Confirmation, is_on_the_site: bool) -> bool:
        """A read that does not show the write now is wrong only if the write is known to be still there."""
        if failed.was_seen and failed.sample and failed.sample.has_data:
            return False  # data holds no flash message
        later = self._reads.later(failed.step)
        assert later is not None
        is_fresh = self._graph.recording.shown is not None and 0 <= later.at - self._last.sent_at < _FRESH_SECONDS
        return is_on_the_site or (is_fresh and failed.was_seen and not failed.is_precise)

    def _recorded_after(self) -> Iterator[tuple[Step, Step, Response | None]]:
        """Each read after the write, with the step by which a tool would send it and its answer before the write."""
        # A page that was reached by a picked link has to be read again by that link, not by the example's address.
        picked = [step for step in reversed(self._before) if step.url]
        for step in (step for step in self._reads.after if step.is_answered):
            twins = () if self._reads.is_named(step) else (each for each in picked if _is_same_page(each, step))
            twin = next(iter(twins), None)
            before = twin or self._reads.before.get(request_key(step))
            yield step, twin or step, before.response if before and before.is_answered else None

    def _from_the_recording(self) -> Iterator[Confirmation]:
        after: dict[object, Response] = {}
        for step, sent_as, before in self._recorded_after():
            if step.role != "assumed":
                after[request_key(step)] = after[request_key(sent_as)] = step.response
            for checks in self._seen_in(sent_as, step.response, before, is_where_it_led=bool(step.role)):
                yield Confirmation(sent_as, checks, "guess" if step.role == "assumed" else "recording", step.response)
        for step in self._before:
            now = after.get(request_key(step))
            if now or destroys(self._last):
                for checks in self._gone_from(step.response, now):
                    yield Confirmation(step, checks, "recording" if now else "guess", step.response)
            else:
                yield from (Confirmation(step, checks, "guess", step.response) for checks in self._expected_of(step))
        for step in self._reads.after:
            if self._last.request.method == "DELETE" and step.role == "assumed" and not self._reads.is_named(step):
                yield Confirmation(step, [_IS_GONE], "guess", step.response if step.is_answered else None)
        for step in (step for step in self._reads.addresses if step.is_document):
            linked = Check(source="read", part="text", contains=longest_input(self._written))
            yield Confirmation(step, [linked], "guess", None)

    def _from_the_site(self) -> Iterator[Confirmation]:
        reads = self._reads
        asked: list[tuple[Step, Step, Response | None]] = [*self._recorded_after()]
        asked += [(step, step, step.response) for step in self._before]
        asked += [(step, step, None) for step in reads.addresses]
        for step in reads.searches:  # before the write, its list stands for it
            asked.append((step, step, next((each.response for each in self._before if each.path == step.path), None)))
        for step, sent_as, before in asked:
            if (now := reads.answer_now(step)) is None:
                continue
            for checks in self._seen_in(sent_as, now, before, is_where_it_led=bool(step.role)):
                # Much else on a site changes by itself, so the read or the check has to be about the record.
                is_about_it = slots_in(checks) or sent_as.inputs or not self._graph.inputs
                if is_about_it and (step not in reads.searches or self._finds_by_input(step, checks)):
                    yield Confirmation(sent_as, checks, "site", now)

    def _gone_from_the_site(self) -> Iterator[Confirmation]:
        """A renamed record is gone from its old place too, so an input that was not there before rules this out."""
        carried = set() if destroys(self._last) else self._written.carried
        for step in self._before:
            if now := self._reads.answer_now(step):
                found = self._gone_from(step.response, now, is_own_address=bool(step.inputs))
                yield from (Confirmation(step, each, "site", now) for each in found if carried <= slots_in(each))
            elif self._reads.is_missing_now(step) and step.inputs and carried <= step.inputs:
                named = (as_text(self._graph.inputs[name]) for name in step.inputs)
                if all(contains(step.response.visible_text, text) for text in named):
                    yield Confirmation(step, [_IS_GONE], "site", step.response)

    def _count(self, checks: list[Check], response: Response, scope: Scope | None = None) -> int:
        return min(count_matches(check, Reader(response), scope or self._reads.scope) for check in checks)

    def _holds_for_a_control(self, step: Step, checks: list[Check]) -> bool:
        """Whether the checks also hold for values that nobody wrote, as on a page that repeats its query."""
        control = self._reads.later(step, is_control=True)
        if not control or slots_in(checks).isdisjoint(control.control) or checks[0].appears == "gone":
            return False
        if detect_error(control.response, control.control.values()):
            return False
        scope = replace(self._reads.scope, inputs={**self._graph.inputs, **control.control})
        return self._count(checks, control.response, scope) > 0

    def _finds_by_input(self, search: Step, checks: list[Check]) -> bool:
        """Whether the record is one of the search's hits, and is not listed whatever is searched for."""
        control = self._reads.later(search, is_control=True)
        return bool(checks[0].each and control and not self._count(checks, control.response))

    def _seen_in(
        self, step: Step, response: Response, before: Response | None, *, is_where_it_led: bool
    ) -> Iterator[list[Check]]:
        # A page repeats what it was asked for, whether or not the site has it, so any other input is a better sign.
        asked, carried = slots_in(step.values), self._written.carried
        tries = [carried - asked, carried] if response.is_page and carried - asked else [carried]
        has_a_control = self._reads.later(step, is_control=True) is not None
        for names in tries:
            for checks in checks_showing(replace(self._written, carried=names), response, before):
                is_state = checks[0].appears == "changed"
                is_telling = slots_in(checks) & carried or (is_state and self._sets_a_state(checks))
                if has_a_control:
                    is_echo = self._holds_for_a_control(step, checks)
                else:
                    is_echo = slots_in(checks) <= asked and not (checks[0].each or is_where_it_led or before)
                earlier = [before] if before else [each.response for each in self._before if is_state]
                had = max((self._count(checks, each) for each in earlier), default=0)
                if not is_telling or is_echo or self._count(checks, response) <= had:
                    continue
                if not self._reads.is_named(step):
                    yield checks
                    return
                # The record's own page did not exist before. There, whatever shows more inputs is better.
                yield [each.model_copy(update={"appears": None}) for each in checks]

    def _gone_from(
        self, before: Response, after: Response | None, *, is_own_address: bool = False
    ) -> Iterator[list[Check]]:
        picking = replace(self._written, carried=frozenset(), constants={})
        picks = (each for step in self._reads.chain for each in step.bindings.values() if not bindings_in(each))
        as_picked = ([Check(source="read", each=each.each, all_of=(each.where,))] for each in picks if each.where)
        for checks in chain(checks_showing(picking, before, None), as_picked):
            is_a_record = checks[0].each or (is_own_address and before.has_data)
            if is_a_record and self._count(checks, before) > (self._count(checks, after) if after else 0):
                gone = checks[0].model_copy(update={"appears": "gone"})
                yield [gone, *self._is_still_the_list(gone, before)]
                return

    def _is_still_the_list(self, gone: Check, response: Response) -> Iterator[Check]:
        """Any other page lacks the entry too."""
        if not response.has_data:
            title = re.split(r"\d", response.page.title)[0].strip()
            if title and not any(as_text(value) in title for value in self._graph.inputs.values()):
                yield Check(source="read", part="title", contains=title)
        elif gone.each:
            yield is_a_list("read", gone.each.removesuffix("[*]"), response)

    def _expected_of(self, step: Step) -> Iterator[list[Check]]:
        """Guesses, for a read that was made only before the write. They count if the site cannot show the write."""
        last, response, longest = self._last, step.response, longest_input(self._written)
        *folder, _ = last.path
        name = last.values.get(("path", len(folder)))
        is_put_under_a_name = isinstance(name, SlotValue) and last.request.method != "PATCH" and not self._written.keys
        if response.has_data and is_put_under_a_name and list(filter(None, step.path)) == folder and not step.inputs:
            # What is put under a name is listed at the address above it.
            yield [Check(source="read", part="text", contains=name, appears="new")]
        elif response.has_data:
            subject = " ".join(word for write in self._reads.writes for verb in write.verbs for word in verb)
            yield from expected_in(response, self._written, subject)
        elif last.response.is_page and identity(last.response.url)[:2] == identity(response.url)[:2]:
            # The site answered with the page itself, and sent the browser nowhere.
            yield from filter(slots_in, self._seen_in(step, last.response, response, is_where_it_led=True))
        elif longest and not last.is_document and self._is_the_last_page(step):
            yield [Check(source="read", part="text", contains=longest, appears="new")]

    def _is_the_last_page(self, step: Step) -> bool:
        """Whether it is the page that the write was sent from, and has text of its own."""
        last = max((each.number for each in self._before if each.is_top_page), default=None)
        return step.number == last and len(step.response.page.text) > _SHELL_CHARACTERS

    def _sets_a_state(self, checks: list[Check]) -> bool:
        """A fixed value, a field that is filled or emptied, or the id of something else that was picked."""
        conditions = [each for check in checks for each in (check, *check.all_of) if each.comparisons or each.json_path]
        used = bindings_in(checks)
        picks = [binding for write in self._reads.writes for name, binding in write.bindings.items() if name in used]
        has_another_pick = len(used) > 1 or bool(slots_in(checks) and slots_in(picks) - slots_in(checks))
        return has_another_pick or any(not (slots_in(each) or bindings_in(each)) for each in conditions)
