"""Work out, for every step in turn, which inputs it depends on and how."""

import re
from collections.abc import Mapping, Sequence

from capabilities.codecs.tree import as_text
from capabilities.compiler.choices import Choices
from capabilities.compiler.copies import explain_by_list
from capabilities.compiler.edits import explain_by_record
from capabilities.compiler.effects import classify
from capabilities.compiler.forms import explain_by_form
from capabilities.compiler.leftovers import made_by
from capabilities.compiler.lesson import Lesson
from capabilities.compiler.links import Links
from capabilities.compiler.mutations import is_mutation, was_turned_down
from capabilities.compiler.picks import Picks
from capabilities.compiler.receipts import Receipts
from capabilities.compiler.spotting import Inputs, Spotter
from capabilities.compiler.steps import Step
from capabilities.harness.values import slots_in
from capabilities.web.fields import password_fields

_FIRST_STEPS, _LAST_STEPS = 50, 150


def _may_be_a_source(step: Step, count: int, inputs: Inputs) -> bool:
    """In the middle of a long recording, only a response that has to do with an input is worth parsing."""
    if step.inputs or not _FIRST_STEPS <= step.number < count - _LAST_STEPS:
        return True
    # What a page or JSON may escape or fold is left out of the comparison.
    marks = (max(re.findall("[a-z0-9]*", as_text(each).lower()), key=len).encode() for each in inputs.values())
    body = step.response.body.lower()
    return any(mark in body for mark in marks if len(mark) > 2)


def trace_inputs(
    steps: Sequence[Step], inputs: Inputs, lesson: Lesson, used_at: Mapping[str, float] | None = None
) -> None:
    taught_as_read, password_names = lesson.effect == "read", password_fields(step.response for step in steps)
    spotter = Spotter(inputs, used_at or {})
    links, picks = Links(inputs, spotter), Picks(inputs)
    choices, creations = Choices(inputs, picks), list[Step]()
    for step in steps:
        lesson.report("tracing", step.number, len(steps))
        _spot(step, spotter, password_names)
        if step.effect in ("read", "doubt"):
            if inputs:
                links.explain(step)
                made = (each for maker in creations[-_FIRST_STEPS:] for each in made_by(maker, step))
                picks.explain(step, spared={each.where for each in made if each.zone != "path"})
            step.inputs |= slots_in(step.values)
            choices.explain(step)
        step.inputs |= slots_in(step.values)
        creations += [step] * (step.response.status == 201)
        choices.remember(step, is_repeatable=is_repeatable(step, taught_as_read) and not step.is_signed_out)
        if (
            inputs
            and is_repeatable(step, taught_as_read)
            and step.is_answered
            and _may_be_a_source(step, len(steps), inputs)
        ):
            for memory in (spotter, links, picks):
                memory.remember(step)


def trace_write(steps: Sequence[Step], inputs: Inputs, lesson: Lesson) -> None:
    """A write is also explained by the form or the record that it came from, and explains what comes after it."""
    spotter, receipts = Spotter(inputs), Receipts()
    links, picks = Links(inputs, spotter), Picks(inputs)
    password_names = password_fields(step.response for step in steps)
    answered: list[Step] = []
    for step in steps:
        lesson.report("tracing", step.number, len(steps))
        _spot(step, spotter, password_names)
        if step.is_signed_out:
            continue
        is_taken = is_mutation(step) and not was_turned_down(step, steps) and bool(step.sent)
        receipts.explain(step)
        if is_mutation(step):
            explain_by_form(step, [each for each in answered[-_LAST_STEPS:] if each.response.format == "html"], inputs)
            reads = [each for each in answered[-_LAST_STEPS:] if each.effect == "read"]
            explain_by_list(step, reads, inputs)
            explain_by_record(step, reads, inputs)
        if inputs and step.effect in ("read", "doubt", "write"):
            if not (step.role or step.bindings):
                links.explain(step)
            picks.explain(step, must_be_picked=step.effect == "read")
        if step.effect == "read":
            receipts.explain_by_target(step, inputs)
        step.inputs |= slots_in(step.values)
        receipts.remember(step, is_write=is_taken)
        if (
            step.is_answered
            and step.role in ("", "landing")
            and (step.effect == "read" or (is_taken and len(step.hops) == 1))
        ):
            answered.append(step)
            for memory in (
                (spotter, links, picks)
                if inputs and step.effect != "write" and _may_be_a_source(step, len(steps), inputs)
                else ()
            ):
                memory.remember(step)


def _spot(step: Step, spotter: Spotter, password_names: set[str]) -> None:
    step.values = spotter.spot(step)
    step.effect = classify(step, password_names)
    if step.is_signed_out and step.effect in ("write", "doubt") and not slots_in(step.values):
        step.effect = "sign_in"


def is_repeatable(step: Step, taught_as_read: bool) -> bool:
    """With no word from the teacher, a request in doubt is a write."""
    return step.effect == "read" or (step.effect == "doubt" and taught_as_read)
