"""Choose the reads that confirm a write. One that was seen to show it comes before one that is only expected to."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from capabilities.codecs.tree import as_text, leaves
from capabilities.compiler.effects import destroys, verbs_of
from capabilities.compiler.links import resolves
from capabilities.compiler.mutations import is_mutation
from capabilities.compiler.receipts import holds_a_number
from capabilities.compiler.signs import Sought, expected_in, signs_in
from capabilities.compiler.spotting import Inputs
from capabilities.compiler.steps import Step, with_needs
from capabilities.compiler.unexplained import is_stray_id
from capabilities.harness.model import Binding, Check
from capabilities.harness.values import BindingValue, SlotValue, bindings_in, slots_in
from capabilities.recording.model import Exchange
from capabilities.replay.checks import count_matches
from capabilities.replay.reader import Reader
from capabilities.replay.values import Scope
from capabilities.web.dates import UNIX_TIME
from capabilities.web.messages import Request, Response
from capabilities.web.page import label_of
from capabilities.web.text import same
from capabilities.web.urls import identity, origin_of

_MOST_READS = 40


@dataclass(frozen=True)
class Confirmation:
    step: Step
    checks: list[Check]
    was_seen: bool

    @property
    def is_counted(self) -> bool:
        """It is compared with a read from before the write, so it can also settle a lost response."""
        return any(check.appears for check in self.checks)

    @property
    def shown(self) -> set[str]:
        return slots_in(self.checks)


def find_confirmations(steps: Sequence[Step], writes: Sequence[Step], inputs: Inputs) -> list[Confirmation]:
    """The best of each kind: one keyed by the inputs, and one of the thing that the write's answer names."""
    found = list(_Search(steps, writes, inputs).candidates())
    found.sort(
        key=lambda each: (each.was_seen, len(each.shown), bool(each.checks[0].each), each.step.number), reverse=True
    )
    best = [next((each for each in found if each.is_counted == kind), None) for kind in (True, False)]
    return sorted(filter(None, best), key=lambda each: not each.was_seen)


def _request_key(step: Step) -> object:
    fields = (each for each in step.fields if each.zone != "headers" and not UNIX_TIME.fullmatch(each.text))
    return step.request.method, origin_of(step.request.url), frozenset((each.where, each.text) for each in fields)


def _is_same_page(before: Step, after: Step) -> bool:
    """A redirect may add to the query, or drop the way back from it. Some sites have one path for every page."""
    one, other = (set(identity(step.request.url)[2]) for step in (before, after))
    return before.tree["path"] == after.tree["path"] and (one <= other or other <= one)


class _Search:
    def __init__(self, steps: Sequence[Step], writes: Sequence[Step], inputs: Inputs) -> None:
        self._writes, self._last = writes, writes[-1]
        origins = {origin_of(step.request.url) for step in with_needs(writes)}
        reads = [
            s
            for s in steps
            if s.effect == "read" and not (s.fault or s.is_signed_out) and origin_of(s.request.url) in origins
        ]
        self._before = {_request_key(s): s for s in [s for s in reads if s.number < writes[0].number][-_MOST_READS:]}
        self._after = [step for step in reads if step.number > self._last.number and self._can_follow(step)][
            :_MOST_READS
        ]
        self._bound = {
            name: text
            for write in writes
            for name, binding in write.bindings.items()
            for source in write.needs
            if binding.each and source.id == binding.source and (text := _resolved(binding, source, inputs))
        }
        self._sought = _sought(writes, inputs, self._bound)

    def candidates(self) -> Iterator[Confirmation]:
        # A page that was reached by a picked link has to be read again by that link, not by the example's address.
        picked = [step for step in reversed(self._before.values()) if step.url and step.is_answered]
        after = {_request_key(step): step for step in self._after if step.role != "assumed"}
        for step in (step for step in self._after if step.is_answered):
            twin = None if self._is_named(step) else next((each for each in picked if _is_same_page(each, step)), None)
            before = twin or self._before.get(_request_key(step))
            after |= {_request_key(twin): step} if twin else {}
            yield from self._seen_in(
                twin or step, step.response, before.response if before and before.is_answered else None, bool(step.role)
            )
        for key, step in ((key, step) for key, step in self._before.items() if step.is_answered):
            if key in after or destroys(self._last):
                yield from self._gone_from(step, after.get(key))
            if key not in after and not destroys(self._last):
                yield from self._expected_of(step)
        if self._last.request.method == "DELETE":
            assumed = (step for step in self._after if step.role == "assumed" and not self._is_named(step))
            yield from (
                Confirmation(step, [Check(source="read", part="url", appears="gone")], False) for step in assumed
            )
        yield from self._linked_from_notice()

    def _is_named(self, step: Step) -> bool:
        return any(map(is_mutation, with_needs(step.needs)))

    def _can_follow(self, step: Step) -> bool:
        known = {
            text
            for each in (*self._before.values(), *self._writes)
            for text in (place.text for place in each.unexplained)
        }
        has_stray_id = any(is_stray_id(each) and each.text not in known for each in step.unexplained)
        has_stray_id |= any(map(holds_a_number, step.values.values())) and _request_key(step) not in self._before
        needs = with_needs(step.needs)
        return not has_stray_id and all(
            s in self._writes if is_mutation(s) else s.number < self._last.number for s in needs
        )

    def _tally(self, checks: list[Check], response: Response) -> int:
        scope = Scope(self._sought.inputs, self._bound.__getitem__)
        return min(count_matches(check, Reader(response), scope) for check in checks)

    def _seen_in(
        self, step: Step, response: Response, before: Response | None, is_where_it_led: bool
    ) -> Iterator[Confirmation]:
        # A page repeats what it was asked for, whether or not the site has it, so any other input is a better sign.
        asked, written = frozenset(slots_in(step.values)), self._sought.written
        tries = [written - asked] * (response.format == "html" and bool(written - asked)) + [written]
        for checks in (
            each for names in tries for each in signs_in(response, before, replace(self._sought, written=names))
        ):
            is_telling = slots_in(checks) & written or (checks[0].appears == "changed" and _sets_a_state(checks))
            is_echo = slots_in(checks) <= asked and not (checks[0].each or is_where_it_led or before)
            is_state = checks[0].appears == "changed"
            earlier = [before] if before else [s.response for s in self._before.values() if is_state and s.is_answered]
            had = max((self._tally(checks, each) for each in earlier), default=0)
            if is_telling and not is_echo and self._tally(checks, response) > had:
                once = [check.model_copy(update={"appears": None}) for check in checks]
                yield Confirmation(step, once if self._is_named(step) else checks, was_seen=step.role != "assumed")
                if not self._is_named(step):  # on the record's own page, whatever shows more inputs is better
                    return

    def _gone_from(self, step: Step, after: Step | None) -> Iterator[Confirmation]:
        picking = replace(self._sought, written=frozenset(), constants={})
        for checks in (checks for checks in signs_in(step.response, None, picking) if checks[0].each):
            if self._tally(checks, step.response) > (self._tally(checks, after.response) if after else 0):
                gone = checks[0].model_copy(update={"appears": "gone"})
                yield Confirmation(
                    step, [gone, *_is_still_the_list(gone, step, self._sought.inputs)], after is not None
                )
                return

    def _expected_of(self, step: Step) -> Iterator[Confirmation]:
        last = self._last
        *folder, _ = last.tree["path"]
        named = last.values.get(("path", len(folder)))
        if (
            isinstance(named, SlotValue)
            and last.request.method != "PATCH"
            and step.response.format == "json"
            and not self._sought.keys
            and list(filter(None, step.tree["path"])) == folder
            and not step.inputs
        ):
            # What is put under a name is listed at the address above it.
            yield Confirmation(step, [Check(source="read", part="text", contains=named, appears="new")], False)
        elif step.response.format == "json":
            subject = " ".join(word for write in self._writes for verb in verbs_of(write) for word in verb)
            yield from (
                Confirmation(step, checks, False) for checks in expected_in(step.response, self._sought, subject)
            )
        elif last.response.format == "html" and identity(last.response.url)[:2] == identity(step.response.url)[:2]:
            # The site answered with the page itself, and sent the browser nowhere.
            yield from (
                replace(each, was_seen=False)
                for each in self._seen_in(step, last.response, step.response, True)
                if each.shown
            )
        elif not last.is_document and step is max(
            (s for s in self._before.values() if s.is_top_page), key=lambda s: s.number, default=None
        ):
            shown = (
                Check(source="read", part="text", contains=SlotValue(slot=n), appears="new") for n in self._longest()
            )
            yield from (Confirmation(step, [check], False) for check in shown if len(step.response.page.text) > 40)

    def _longest(self) -> list[str]:
        return sorted(self._sought.written, key=lambda name: -len(as_text(self._sought.inputs[name])))[:1]

    def _linked_from_notice(self) -> Iterator[Confirmation]:
        """A long list may put the new entry on another page, but the site's message links to it."""
        last = self._last
        if last.response.format != "html" or destroys(last):
            return
        page, steady = last.response.page, last.response.page.without_notices
        for name in self._longest():
            text, slot = as_text(self._sought.inputs[name]), SlotValue(slot=name)
            everywhere, outside = (
                [a for a in p.document.css("a[href]") if same(label_of(a), text)] for p in (page, steady)
            )
            link = Binding(source=last.id, link=slot)
            url = resolves(link, last, self._sought.inputs) if len(everywhere) > len(outside) else None
            if url and origin_of(url) == origin_of(last.request.url):
                step = Step(
                    last.number + 1, [Exchange(last.hops[0].at, "document", Request("GET", url), None)], effect="read"
                )
                step.url = BindingValue(binding=step.bind("new_link", link, last))
                yield Confirmation(step, [Check(source="read", part="text", contains=slot)], False)


def _resolved(binding: Binding, source: Step, inputs: Inputs) -> str | None:
    return None if binding.optional or binding.all or binding.set else resolves(binding, source, inputs)


def _is_an_option(binding: Binding | None) -> bool:
    return binding is not None and (binding.each or "").endswith("option")


def _sets_a_state(checks: list[Check]) -> bool:
    """A fixed value, or beside the record's own id that of something else that was picked, as in a move."""
    values = [v for check in checks for each in (check, *check.all_of) for v in each.comparisons.values()]
    return any(isinstance(value, str | bool) for value in values) or len(bindings_in(values)) > 1


def _is_still_the_list(gone: Check, step: Step, inputs: Inputs) -> Iterator[Check]:
    """Any other page lacks the entry too."""
    if step.response.format == "json":
        path = (gone.each or "").removesuffix("[*]")
        yield Check(source="read", json_path=path) if path != "$" else Check(source="read", pattern=r"^\s*\[")
        return
    title = re.split(r"\d", step.response.page.title)[0].strip()
    if title and not any(as_text(value) in title for value in inputs.values()):
        yield Check(source="read", part="title", contains=title)


def _sought(writes: Sequence[Step], inputs: Inputs, bound: dict[str, str]) -> Sought:
    keys: dict[str, set[str]] = {}
    picked: dict[str, tuple[str, str]] = {}
    constants: dict[str, object] = {}
    in_bodies, in_addresses = set[str](), set[str]()
    for write in writes:
        for name, change in (entry for binding in write.bindings.values() for entry in binding.set.items()):
            keys |= {slot: {name} for slot in slots_in(change)}
            in_bodies |= slots_in(change)
        for each in (each for each in write.fields if each.zone != "headers"):
            value = write.values.get(each.where)
            (in_addresses if each.zone == "path" else in_bodies).update(slots_in(value))
            if isinstance(value, SlotValue) and each.name:
                keys.setdefault(value.slot, set()).add(each.name)
            elif isinstance(value, BindingValue) and _is_an_option(binding := write.bindings.get(value.binding)):
                for name in slots_in(binding):
                    keys.setdefault(name, set()).add(each.name)
                    in_bodies.add(name)
            elif isinstance(value, BindingValue) and value.binding in bound:
                picked[bound[value.binding]] = value.binding, each.name
            elif value is None:
                constants[each.name] = each.value
    written = frozenset(in_bodies or (in_addresses if writes[-1].request.method == "PUT" else ()))
    for path, leaf in leaves(writes[-1].response.json) if writes[-1].response.format == "json" else ():
        for name in (name for name in written - keys.keys() if path and same(as_text(leaf), as_text(inputs[name]))):
            keys[name] = {str(path[-1])}
    return Sought(inputs, written, keys, picked, constants)
