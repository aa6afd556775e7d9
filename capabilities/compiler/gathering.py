"""Gather what a recording shows about each input, for learning the checks."""

from collections.abc import Sequence
from dataclasses import replace

from capabilities.codecs.tree import as_text
from capabilities.compiler.evidence import Evidence, Sample
from capabilities.compiler.outcome import answers_like_a_search
from capabilities.compiler.spotting import Inputs
from capabilities.compiler.steps import Step, with_needs
from capabilities.harness.model import Binding, Harness
from capabilities.harness.values import slots_in
from capabilities.recording.model import Recording
from capabilities.web.fields import Field
from capabilities.web.page import TEXT_FIELDS, label_of
from capabilities.web.text import same


def gather_evidence(harness: Harness, goal: Step, steps: Sequence[Step], recording: Recording) -> Evidence:
    chain = with_needs([goal])
    inputs = {name: example for name, example in harness.examples.items() if name in goal.inputs}
    carriers = {
        name: Field(where, "").name for s in chain for where, value in s.values.items() for name in slots_in(value)
    }
    typed = _typed(inputs, carriers, [step for step in steps if step.number <= goal.number], recording)
    example = Sample(inputs, goal.response)
    evidence = Evidence(harness.answer, example, carriers, typed, _titles(chain, inputs), is_surely_read=True)
    picks = [each for each in goal.bindings.values() if each.each and not _is_an_option(each)]
    evidence = replace(evidence, is_picked=bool(slots_in(picks)) and not slots_in(goal.values))
    doubted = [step for step in chain if step.effect != "read"]
    if doubted and not (doubted == [goal] and answers_like_a_search(evidence)):
        evidence = replace(evidence, is_surely_read=False)
    return evidence


def _typed(inputs: Inputs, carriers: dict[str, str], steps: Sequence[Step], recording: Recording) -> frozenset[str]:
    entered = [action.value for action in recording.actions if action.action in ("fill", "select")]
    field_names = set()
    for step in [step for step in steps if step.is_document and step.response.format == "html"][-5:]:
        for node in step.response.page.document.css(f"select, {TEXT_FIELDS}"):
            field_names.add(node.attributes.get("name") or None)
            entered += [label_of(node)] if node.attributes.get("type") == "search" else []
    return frozenset(
        name for name, example in inputs.items()
        if carriers.get(name, "") in field_names or any(same(value, as_text(example)) for value in entered)
    )  # fmt: skip


def _is_an_option(binding: Binding) -> bool:
    return (binding.each or "").endswith("option") or (binding.each or "").startswith("input")


def _titles(chain: Sequence[Step], inputs: Inputs) -> frozenset[str]:
    """A one-word entry of a fixed menu is left out: "FAQ" may well open "Common questions"."""
    result_lists = {step.id for step in chain if step.inputs}
    picks = (each for step in chain for each in step.bindings.values() if not _is_an_option(each))
    return frozenset(
        name for pick in picks for name in slots_in(pick) if pick.source in result_lists or " " in as_text(inputs[name])
    )
