"""A write's requests, from the reads that open it to those that confirm it, and the harness that they make."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from capabilities.codecs.tree import FileInput, as_text
from capabilities.compiler.account_values import AccountValues
from capabilities.compiler.assembly import assemble_write
from capabilities.compiler.confirmation import Confirmation, find_confirmations
from capabilities.compiler.controls import control_behind
from capabilities.compiler.effects import verbs_of
from capabilities.compiler.mutations import find_mutations
from capabilities.compiler.selectors import by_attribute
from capabilities.compiler.session_values import trace_chain
from capabilities.compiler.spotting import Inputs
from capabilities.compiler.steps import Step, with_needs
from capabilities.compiler.unexplained import mark_generated, mark_unexplained
from capabilities.harness.model import Check, Harness, Metadata, Slot
from capabilities.harness.values import Scalar, SlotValue, slots_in, walk
from capabilities.recording.model import Recording
from capabilities.web.names import identifier
from capabilities.web.text import excerpt, unique_name
from capabilities.web.urls import identity

_ADDING = frozenset({"add", "create", "new", "insert", "upload"})


def with_files(inputs: Inputs, steps: Sequence[Step]) -> dict[str, Scalar]:
    """An uploaded file is always an input, since a recording does not keep its content."""
    whole = dict(inputs)
    for place in (each for step in steps if not step.is_signed_out for each in step.fields):
        if isinstance(place.value, FileInput) and place.value not in whole.values():
            whole[unique_name(identifier(place.name, "file"), whole)] = str(place.value)
    return whole


@dataclass(frozen=True)
class WriteChain:
    steps: list[Step]
    writes: list[Step]
    confirmations: list[Confirmation]
    inputs: Inputs
    unexplained: Inputs
    dropped: dict[Step, str]
    notes: list[str]
    controls: dict[str, Slot]

    @property
    def opening(self) -> list[Step]:
        return self.steps[: self.steps.index(self.writes[0])]

    def harness(self, metadata: Metadata) -> Harness:
        checks = [*self._opening_checks(), *self._rejections()]
        for each in self.confirmations:
            form = [{"format": each.step.response.format}] if each.step.is_answered else []
            checks += [Check.model_validate({"from": each.step.id, **part}) for part in form]
            checks += [check.model_copy(update={"source": each.step.id}) for check in each.checks]
        marks = {write: {"effect": "write", "additive": self._only_adds(write)} for write in self.writes}
        marks |= {each.step: {"fallback": True} for each in self.confirmations[1:]}
        harness = assemble_write(self.steps, marks, checks, self.inputs, self.unexplained, metadata)
        return harness.model_copy(update={"slots": harness.slots | self.controls})

    def check_notes(self) -> Iterator[str]:
        for name, value in self.unexplained.items():
            advice = "The first run asks whether it is a constant or an input."
            yield f"Nothing explains {name}={excerpt(as_text(value), 60)}. {advice}"
        if not self.confirmations:
            advice = "Teach it again and end on a page that shows the change, or declare `receipt` in the harness."
            yield f"No read shows the write, so every run will end as outcome_unknown. {advice}"
            return
        if not any(each.was_seen for each in self.confirmations):
            yield "No read in the recording showed the write. The one that is expected to show it is untested."
        if not any(each.is_counted for each in self.confirmations):
            yield "Only the write's own answer says where to read, so a lost answer ends as outcome_unknown."
        written = (
            slots_in([v for write in self.writes for where, v in write.values.items() if where[0] != "path"])
            & self.inputs.keys()
        )
        if unchecked := sorted(written - self.confirmations[0].shown - slots_in(self.confirmations[0].step.values)):
            yield f"The confirming read does not show {', '.join(map(repr, unchecked))}, so that goes unchecked."

    def _opening_checks(self) -> Iterator[Check]:
        for read in self.opening[-1:]:
            yield Check.model_validate({"from": read.id, "format": read.response.format})
        if (form := self.writes[0].prefill) and any(read.id == form.source for read in self.opening):
            yield Check(
                source=form.source,
                css=form.css,
                message="The page lacks the form. This account may not be allowed to use it.",
            )
            # A site that has renamed a field might take the form, and leave the input out.
            filled = [str(where[1]) for where in self.writes[0].values if where in self.writes[0].entered]
            if marks := "".join(
                f":has({by_attribute('', 'name', name)})" for name in filled if f'"{name}"' not in form.css
            ):
                yield Check(source=form.source, css=form.css + marks, message="The form lacks a field that was filled.")

    def _rejections(self) -> Iterator[Check]:
        """A site that moved on from its form shows it again only to object."""
        for write in self.writes:
            has_moved_on = write.prefill and write.is_document and write.response.format == "html" and write.is_answered
            if write.prefill and has_moved_on and not write.response.page.document.css_first(write.prefill.css):
                yield Check(source=write.id, css=write.prefill.css, absent=True, code="rejected")
            elif write.prefill and has_moved_on and identity(write.response.url)[:2] != identity(write.request.url)[:2]:
                # The page that it led to has a like form, so only the address tells them apart.
                address = write.url or (None if any(at[0] == "path" for at in write.values) else write.request.url)
                if address and "?" not in write.request.url:
                    yield Check(source=write.id, part="url", equals=address, absent=True, code="rejected")

    def _only_adds(self, write: Step) -> bool:
        kinds = {check.appears for each in self.confirmations for check in each.checks}
        says_so = write.response.status == 201 or any(_ADDING.intersection(verb) for verb in verbs_of(write))
        is_given_an_id = any(not each.is_counted and each.was_seen for each in self.confirmations)
        # A form that no input had to pick, and after which a list has one more row.
        has_new_row = any(check.each and check.appears == "new" for each in self.confirmations for check in each.checks)
        fills_a_blank = write.prefill is not None and has_new_row and not any(page.inputs for page in write.needs)
        return write.request.method == "POST" and (says_so or is_given_an_id or fills_a_blank) and "gone" not in kinds


def chain_of_write(
    steps: Sequence[Step], inputs: Inputs, recording: Recording, scripts: Sequence[str], account: AccountValues
) -> WriteChain:
    writes, dropped = find_mutations(steps, inputs)
    for write in writes:
        mark_generated(write, steps, scripts)
    confirmations = [
        replace(each, step=_copy(each.step, len(steps) + index))
        for index, each in enumerate(find_confirmations(steps, writes, inputs))
    ]
    ends = [*writes, *(each.step for each in confirmations)]
    sources = [
        s
        for s in steps[: writes[-1].number]
        if s.effect == "read" and s.is_answered and not (s.is_signed_out or s.role == "assumed")
    ]
    notes = [note for _, its_notes in trace_chain(ends, sources, scripts, account) for note in its_notes]
    chain = with_needs(ends)
    # The look before the write can also be the read that shows the session to be alive.
    lists = (each.step for each in confirmations if each.is_counted and not (each.step.inputs or each.step.needs))
    if chain[0] in writes and (first := next((step for step in lists if step.role != "assumed"), None)):
        chain.insert(0, _copy(first, -1))
    unexplained = mark_unexplained(chain, writes, steps, recording, inputs)
    controls = _as_controls(writes, steps, unexplained, recording)
    return WriteChain(chain, writes, confirmations, inputs, unexplained, dropped, notes, controls)


def _as_controls(
    writes: Sequence[Step], steps: Sequence[Step], unexplained: dict[str, Scalar], recording: Recording
) -> dict[str, Slot]:
    """An unexplained value from a box or a list takes what a person would choose. Naming a box explains it."""
    slots, used = {}, [each.slot for step in steps for _, each in walk(step.values) if isinstance(each, SlotValue)]
    for write, place in [(each, its) for each in writes for its in each.fields]:
        value = write.values.get(place.where)
        is_open = isinstance(value, SlotValue) and value.slot in unexplained and used.count(value.slot) == 1
        if isinstance(value, SlotValue) and is_open and (control := control_behind(place, write, steps)):
            named = control.name_among(recording.actions)
            del unexplained[value.slot]
            unexplained |= {} if named else {value.slot: control.chosen}
            slots[named or value.slot] = control.slot(example=control.chosen, unexplained=not named)
            write.values[place.where] = control.value(named or value.slot)
    return slots


def _copy(step: Step, number: int) -> Step:
    """The same request at another point in the run."""
    copy = replace(step, number=number, values=dict(step.values), bindings=dict(step.bindings), needs=set(step.needs))
    vars(copy)["tree"] = step.tree
    return copy
