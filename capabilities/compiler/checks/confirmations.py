"""Choose the reads that confirm a write. One that was seen to show it comes before one that is only expected to."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from capabilities.codecs.tree import as_text
from capabilities.compiler.checks.data_shape import is_a_list
from capabilities.compiler.checks.write_checks import checks_showing, expected_in
from capabilities.compiler.checks.written import picked_ids, written_by
from capabilities.compiler.graph.graph import Graph
from capabilities.compiler.graph.step import Step, new_step
from capabilities.compiler.matching.ids import holds_a_number, is_stray_id
from capabilities.compiler.matching.recorded import resolved
from capabilities.compiler.sources.candidate import EvidenceKind, by_address
from capabilities.effects.classification import destroys
from capabilities.harness.model import Binding, Check
from capabilities.harness.values import SlotValue, bindings_in, slots_in
from capabilities.recording.model import Exchange
from capabilities.replay.checks import count_matches
from capabilities.replay.reader import Reader
from capabilities.replay.values import Scope
from capabilities.web.dates import UNIX_TIME
from capabilities.web.messages import Request, Response
from capabilities.web.page import label_of
from capabilities.web.text import same
from capabilities.web.urls import identity, origin_of

_MOST_READS = 40  # on each side of the write; each is searched for every input
_SHELL_CHARACTERS = 40  # a page with no more text is only the frame for a script


@dataclass(frozen=True)
class Confirmation:
    step: Step
    checks: list[Check]
    """Their source is "read" until the step has its place in the chain."""
    was_seen: bool

    @property
    def is_counted(self) -> bool:
        """It is compared with a read from before the write, so it can also settle a lost response."""
        return any(check.appears for check in self.checks)

    @property
    def shown(self) -> set[str]:
        return slots_in(self.checks)


def find_confirmations(graph: Graph, writes: Sequence[Step]) -> list[Confirmation]:
    """The best of each kind: one keyed by the inputs, and one of the thing that the write's answer names."""

    def merit(each: Confirmation) -> tuple[bool, int, bool, int]:
        return each.was_seen, len(each.shown), bool(each.checks[0].each), each.step.number

    found = list(_ConfirmationSearch(graph, writes).candidates())
    best = [max((e for e in found if e.is_counted == kind), key=merit, default=None) for kind in (True, False)]
    return sorted(filter(None, best), key=lambda each: not each.was_seen)


def _request_key(step: Step) -> object:
    fields = (each for each in step.fields if each.zone != "headers" and not UNIX_TIME.fullmatch(each.text))
    return step.request.method, step.origin, frozenset((each.where, each.text) for each in fields)


def _is_same_page(before: Step, after: Step) -> bool:
    """A redirect may add to the query, or drop the way back from it. Some sites have one path for every page."""
    one, other = (set(identity(step.request.url)[2]) for step in (before, after))
    return before.path == after.path and (one <= other or other <= one)


class _ConfirmationSearch:
    def __init__(self, graph: Graph, writes: Sequence[Step]) -> None:
        self._graph, self._writes, self._last = graph, writes, writes[-1]
        origins = {step.origin for step in graph.chain(write.number for write in writes)}
        reads = [step for step in graph.steps if step.is_task_read and not step.fault and step.origin in origins]
        earlier = [step for step in reads if step.number < writes[0].number]
        self._before = {_request_key(step): step for step in earlier[-_MOST_READS:]}
        self._known = {place.text for step in (*self._before.values(), *writes) for place in step.unexplained}
        self._after = [step for step in reads if step.number > self._last.number and self._can_follow(step)][
            :_MOST_READS
        ]
        self._picked_ids = picked_ids(writes, graph)
        self._written = written_by(writes, graph.inputs, self._picked_ids)

    def candidates(self) -> Iterator[Confirmation]:
        # A page that was reached by a picked link has to be read again by that link, not by the example's address.
        picked = [step for step in reversed(self._before.values()) if step.url and step.is_answered]
        after = {_request_key(step): step for step in self._after if step.role != "assumed"}
        for step in (step for step in self._after if step.is_answered):
            twin = None if self._is_named(step) else next((each for each in picked if _is_same_page(each, step)), None)
            if twin:
                after[_request_key(twin)] = step
            before = twin or self._before.get(_request_key(step))
            was = before.response if before and before.is_answered else None
            yield from self._seen_in(twin or step, step.response, was, is_where_it_led=bool(step.role))
        for key, step in self._before.items():
            if step.is_answered and (key in after or destroys(self._last)):
                yield from self._gone_from(step, after.get(key))
            elif step.is_answered:
                yield from self._expected_of(step)
        for step in self._after:
            if self._last.request.method == "DELETE" and step.role == "assumed" and not self._is_named(step):
                yield Confirmation(step, [Check(source="read", part="url", appears="gone")], False)
        yield from self._linked_from_notice()

    def _is_named(self, step: Step) -> bool:
        """Whether only a write's answer gives its address."""
        return any(each.is_mutation for each in self._graph.chain(step.needs))

    def _can_follow(self, step: Step) -> bool:
        """Whether it would read the right record after a write with other inputs."""
        if any(is_stray_id(each) and each.text not in self._known for each in step.unexplained):
            return False
        if any(map(holds_a_number, step.values.values())) and _request_key(step) not in self._before:
            return False
        needs = self._graph.chain(step.needs)
        return all(each in self._writes if each.is_mutation else each.number < self._last.number for each in needs)

    def _count(self, checks: list[Check], response: Response) -> int:
        scope = Scope(self._graph.inputs, self._picked_ids.__getitem__)
        return min(count_matches(check, Reader(response), scope) for check in checks)

    def _seen_in(
        self, step: Step, response: Response, before: Response | None, *, is_where_it_led: bool
    ) -> Iterator[Confirmation]:
        # A page repeats what it was asked for, whether or not the site has it, so any other input is a better sign.
        asked, carried = slots_in(step.values), self._written.carried
        tries = [carried - asked, carried] if response.is_page and carried - asked else [carried]
        for names in tries:
            for checks in checks_showing(replace(self._written, carried=names), response, before):
                is_state = checks[0].appears == "changed"
                is_telling = slots_in(checks) & carried or (is_state and _sets_a_state(checks))
                is_echo = slots_in(checks) <= asked and not (checks[0].each or is_where_it_led or before)
                earlier = (
                    [before] if before else [s.response for s in self._before.values() if is_state and s.is_answered]
                )
                had = max((self._count(checks, each) for each in earlier), default=0)
                if not is_telling or is_echo or self._count(checks, response) <= had:
                    continue
                if not self._is_named(step):
                    yield Confirmation(step, checks, step.role != "assumed")
                    return
                # The record's own page did not exist before. There, whatever shows more inputs is better.
                yield Confirmation(
                    step, [e.model_copy(update={"appears": None}) for e in checks], step.role != "assumed"
                )

    def _gone_from(self, step: Step, after: Step | None) -> Iterator[Confirmation]:
        picking = replace(self._written, carried=frozenset(), constants={})
        for checks in (checks for checks in checks_showing(picking, step.response, None) if checks[0].each):
            if self._count(checks, step.response) > (self._count(checks, after.response) if after else 0):
                gone = checks[0].model_copy(update={"appears": "gone"})
                yield Confirmation(step, [gone, *self._is_still_the_list(gone, step.response)], after is not None)
                return

    def _is_still_the_list(self, gone: Check, response: Response) -> Iterator[Check]:
        """Any other page lacks the entry too."""
        if response.has_data:
            yield is_a_list("read", (gone.each or "").removesuffix("[*]"), response)
            return
        title = re.split(r"\d", response.page.title)[0].strip()
        if title and not any(as_text(value) in title for value in self._graph.inputs.values()):
            yield Check(source="read", part="title", contains=title)

    def _expected_of(self, step: Step) -> Iterator[Confirmation]:
        """Guesses, for a read that was made only before the write."""
        last, response = self._last, step.response
        *folder, _ = last.path
        name = last.values.get(("path", len(folder)))
        is_put_under_a_name = isinstance(name, SlotValue) and last.request.method != "PATCH" and not self._written.keys
        if response.has_data and is_put_under_a_name and list(filter(None, step.path)) == folder and not step.inputs:
            # What is put under a name is listed at the address above it.
            yield Confirmation(step, [Check(source="read", part="text", contains=name, appears="new")], False)
        elif response.has_data:
            subject = " ".join(word for write in self._writes for verb in write.verbs for word in verb)
            yield from (Confirmation(step, checks, False) for checks in expected_in(response, self._written, subject))
        elif last.response.is_page and identity(last.response.url)[:2] == identity(response.url)[:2]:
            # The site answered with the page itself, and sent the browser nowhere.
            seen = self._seen_in(step, last.response, response, is_where_it_led=True)
            yield from (replace(each, was_seen=False) for each in seen if each.shown)
        elif not last.is_document and self._is_the_last_page(step) and (longest := self._longest_input()):
            yield Confirmation(step, [Check(source="read", part="text", contains=longest, appears="new")], False)

    def _is_the_last_page(self, step: Step) -> bool:
        """Whether it is the page that the write was sent from, and has text of its own."""
        last = max((each.number for each in self._before.values() if each.is_top_page), default=None)
        return step.number == last and len(step.response.page.text) > _SHELL_CHARACTERS

    def _longest_input(self) -> SlotValue | None:
        lengths = {
            name: len(as_text(each)) for name, each in self._graph.inputs.items() if name in self._written.carried
        }
        return SlotValue(slot=max(lengths, key=lengths.__getitem__)) if lengths else None

    def _linked_from_notice(self) -> Iterator[Confirmation]:
        """A long list may put the new entry on another page, but the site's message links to it."""
        last, slot = self._last, self._longest_input()
        if not (slot and last.response.is_page) or destroys(last):
            return
        page, text = last.response.page, as_text(self._graph.inputs[slot.slot])
        everywhere, outside_notices = (
            sum(same(label_of(link), text) for link in each.document.css("a[href]"))
            for each in (page, page.without_notices)
        )
        link = Binding(source=last.id, link=slot)
        url = resolved(link, last.response, self._graph.inputs) if everywhere > outside_notices else None
        if url and origin_of(url) == last.origin:
            read = new_step(
                last.number + 1, [Exchange(last.sent_at, "document", Request("GET", url), None)], effect="read"
            )
            read = by_address(EvidenceKind.LINK, "new_link", link, last).applied_to(read)
            yield Confirmation(read, [Check(source="read", part="text", contains=slot)], False)


def _sets_a_state(checks: list[Check]) -> bool:
    """A fixed value, or beside the record's own id that of something else that was picked, as in a move."""
    values = [value for check in checks for each in (check, *check.all_of) for value in each.comparisons.values()]
    return any(isinstance(value, str | bool) for value in values) or len(bindings_in(values)) > 1
