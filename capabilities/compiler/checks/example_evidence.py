"""Gather what the recordings show about each input of a read, for learning its checks."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from capabilities.codecs.tree import as_text
from capabilities.compiler.checks.evidence import Evidence, Sample
from capabilities.compiler.checks.outcome import answers_like_a_search
from capabilities.compiler.graph.counterparts import counterparts
from capabilities.compiler.graph.graph import RECENT_PAGES, Graph
from capabilities.compiler.graph.step import Step
from capabilities.compiler.lesson import Inputs
from capabilities.harness.model import Binding, Harness
from capabilities.harness.values import slots_in
from capabilities.web.fields import Field
from capabilities.web.page import TEXT_FIELDS, label_of
from capabilities.web.text import same


def gather_evidence(harness: Harness, goal: Step, graph: Graph) -> Evidence:
    chain = graph.chain([goal.number])
    inputs = {name: example for name, example in harness.examples.items() if name in goal.inputs}
    carriers = {
        name: Field(at, "").name for step in chain for at, value in step.values.items() for name in slots_in(value)
    }
    twins = [(other, twin) for other in graph.others for twin in counterparts(goal, other.steps)[-1:]]
    evidence = Evidence(
        harness.answer,
        Sample(inputs, goal.response),
        carriers,
        _typed(inputs, carriers, goal, graph),
        _titles(chain, inputs),
        is_surely_read=True,
        is_picked=bool(slots_in([each for each in _picks(goal) if each.each])) and not slots_in(goal.values),
        other_examples=tuple(Sample(other.inputs, twin.response) for other, twin in twins if twin.is_answered),
    )
    in_doubt = [step.number for step in chain if step.effect != "read"]
    if in_doubt and not (in_doubt == [goal.number] and not goal.change_sign and answers_like_a_search(evidence)):
        return replace(evidence, is_surely_read=False)
    return evidence


def _typed(inputs: Inputs, carriers: Mapping[str, str], goal: Step, graph: Graph) -> frozenset[str]:
    pages = [step for step in graph.steps[: goal.number + 1] if step.is_document and step.response.is_page]
    fields = [node for page in pages[-RECENT_PAGES:] for node in page.response.css(f"select, {TEXT_FIELDS}")]
    field_names = {node.attributes.get("name") or None for node in fields}
    entered = [*graph.entered_values, *(label_of(node) for node in fields if node.attributes.get("type") == "search")]
    return frozenset(
        name
        for name, example in inputs.items()
        if carriers.get(name, "") in field_names or any(same(value, as_text(example)) for value in entered)
    )


def _picks(step: Step) -> list[Binding]:
    """Its bindings, apart from those that choose an option or a box in a form."""
    chosen_from = {name: binding.each or "" for name, binding in step.bindings.items()}
    return [
        step.bindings[n] for n, each in chosen_from.items() if not (each.endswith("option") or each.startswith("input"))
    ]


def _titles(chain: Sequence[Step], inputs: Inputs) -> frozenset[str]:
    """A one-word entry of a fixed menu is left out: "FAQ" may well open "Common questions"."""
    result_lists = {step.id for step in chain if step.inputs}
    picks = (pick for step in chain for pick in _picks(step))
    return frozenset(
        name for pick in picks for name in slots_in(pick) if pick.source in result_lists or " " in as_text(inputs[name])
    )
